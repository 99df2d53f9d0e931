//! One swept body on parry's collision, and what its scenes are built from.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::Shape;
use backspin::math::{Quat, Vec3};
use backspin::net::{PacketError, PartError};
use backspin::world::{BodyBuilder, BodyId, Sweeper, SweptBody, WorldConfig};

pub use crate::collision::{Collider, Colliders, solid};

pub const G: f32 = 9.81;
pub const DT: f32 = 1.0 / 60.0;
pub const BALL: Shape = Shape::Sphere { radius: 0.5 };
pub const CAPSULE: Shape = Shape::Capsule { radius: 0.3, half_height: 0.2 };
pub const BOX: Shape = Shape::Cuboid { half_extents: Vec3::splat(0.5) };

pub fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

/// A grid of square cells, which goes `half` of them each way from the origin.
pub fn grid(half: u32, cell: f32, height: impl Fn(f32, f32) -> f32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let side = 2 * half + 1;
    let place = |index: u32| (index as f32 - half as f32) * cell;
    let vertex = |i| v(place(i % side), height(place(i % side), place(i / side)), place(i / side));
    let corners = (0..side * (side - 1)).filter(|i| (i + 1) % side != 0);
    let halves = |i| [[i, i + side, i + 1], [i + 1, i + side, i + side + 1]];
    ((0..side * side).map(vertex).collect(), corners.flat_map(halves).collect())
}

/// A mesh at y = 0.
pub fn floor(half: u32, cell: f32, material: Material) -> Collider {
    let (vertices, triangles) = grid(half, cell, |_, _| 0.0);
    Collider::mesh(&vertices, &triangles, material)
}

/// A mesh through the origin that falls towards +x, and the rotation that takes a level floor to it.
pub fn slope(degrees: f32, material: Material) -> (Collider, Quat) {
    let tilt = Quat::from_axis_angle(Vec3::Z, -degrees.to_radians());
    (Collider { motion: Motion::REST.with_rotation(tilt), ..floor(20, 25.0, material) }, tilt)
}

pub fn block(center: Vec3, half_extents: Vec3, material: Material) -> Collider {
    Collider::new(solid(&Shape::Cuboid { half_extents }), Motion::at(center), material)
}

pub fn body(id: u32, shape: Shape, material: Material, motion: Motion) -> SweptBody {
    SweptBody::new(BodyId(id), BodyBuilder::new().shape(shape).material(material), motion).unwrap()
}

pub struct Yard {
    pub colliders: Colliders,
    pub sweeper: Sweeper<'static>,
    pub body: SweptBody,
}

impl Yard {
    /// The body is of the first collider's material.
    pub fn new(colliders: impl Into<Vec<Collider>>, shape: Shape, motion: Motion) -> Self {
        Self::with(WorldConfig::new(), colliders, shape, motion)
    }

    pub fn with(
        config: WorldConfig,
        colliders: impl Into<Vec<Collider>>,
        shape: Shape,
        motion: Motion,
    ) -> Self {
        let colliders = Colliders(colliders.into());
        let body = body(0, shape, colliders.0[0].material, motion);
        Self { colliders, sweeper: Sweeper::new(config, 1).unwrap(), body }
    }

    /// Moves the body, and then the colliders.
    pub fn tick(&mut self) {
        self.sweeper.advance(&self.colliders, &mut [&mut self.body], |_, _| Ok(())).unwrap();
        for Collider { motion, .. } in &mut self.colliders.0 {
            motion.position += motion.velocity * DT;
            let turned = Quat::from_scaled_axis(motion.spin * DT) * motion.rotation;
            motion.rotation = turned.try_normalize().unwrap();
        }
    }

    pub fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.tick());
    }

    pub fn position(&self) -> Vec3 {
        self.body.position().to_vec3()
    }
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    let is_near = (actual - expected).abs() <= tolerance;
    assert!(is_near, "{actual} is not within {tolerance} of {expected}");
}

/// A true datagram is refused only if it is of an earlier connection.
#[track_caller]
pub fn expect_fair(outcome: Result<(), PartError>) {
    assert!(
        matches!(outcome, Ok(()) | Err(PartError::Packet(PacketError::WrongSession))),
        "{outcome:?}"
    );
}
