//! What the tests build their worlds from.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Part, Piece, Shape};
use backspin::math::{Pose, Position, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, Event, World, WorldConfig};

pub const G: f32 = 9.81;
pub const DT: f32 = 1.0 / 60.0;
pub const BALL: BodyId = BodyId(0);
pub const ICE: Material = Material::new(0.0, 0.0);
pub const ELASTIC: Material = Material::new(1.0, 0.0);

pub fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

pub fn ball(radius: f32, material: Material) -> BodyBuilder {
    BodyBuilder::new().sphere(radius).material(material).clone()
}

pub fn weightless() -> WorldConfig {
    WorldConfig::new().with_gravity(Vec3::ZERO)
}

/// A world of equal bodies, with ids counting from zero.
pub fn world_of(config: WorldConfig, body: &BodyBuilder, motions: &[Motion]) -> World<'static> {
    let mut world = World::new_with_parts(config, motions.len() + 1, 256).unwrap();
    for (motion, id) in motions.iter().zip(0..) {
        world.insert(BodyId(id), body, *motion).unwrap();
    }
    world
}

pub fn lone(body: &BodyBuilder, motion: Motion) -> World<'static> {
    world_of(WorldConfig::new(), body, &[motion])
}

pub fn motion(world: &World<'_>, id: u32) -> Motion {
    world.body(BodyId(id)).unwrap().motion()
}

pub fn run(world: &mut World<'_>, level: &Level<'_>, ticks: u32) {
    (0..ticks).for_each(|_| world.step(level));
}

pub fn cuboid(center: Vec3, half_extents: Vec3) -> Piece<'static> {
    Piece::solid(Shape::Cuboid { half_extents }, Pose::at(center))
}

/// A closed room of planes, from the floor at y = 0 up to twice its half width.
pub fn room(half_width: f32, material: Material) -> Level<'static> {
    let middle = Vec3::Y * half_width;
    let walls = [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z]
        .map(|normal| Piece::plane(middle - normal * half_width, normal).with_material(material));
    Level::new(&walls).unwrap()
}

#[derive(Default, Clone)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Unit cells from `-half` to `half` on x and z.
    pub fn grid(half: i32, height: impl Fn(f32, f32) -> f32) -> Self {
        let mut mesh = Self::default();
        for (x, z) in (-half..half).flat_map(|x| (-half..half).map(move |z| (x as f32, z as f32))) {
            let corners = [(x, z), (x + 1.0, z), (x + 1.0, z + 1.0), (x, z + 1.0)];
            mesh.quad(corners.map(|(x, z)| v(x, height(x, z), z)));
        }
        mesh
    }

    pub fn triangle(&mut self, corners: [Vec3; 3]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.triangles.push([first, first + 1, first + 2]);
    }

    pub fn quad(&mut self, [a, b, c, d]: [Vec3; 4]) {
        self.triangle([a, b, c]);
        self.triangle([a, c, d]);
    }

    pub fn moved(mut self, pose: Pose) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex = pose.to_world(*vertex));
        self
    }

    pub fn piece(&self) -> Piece<'_> {
        Piece::mesh(&self.vertices, &self.triangles)
    }

    pub fn level(&self, material: Material) -> Level<'static> {
        Level::new(&[self.piece().with_material(material)]).unwrap()
    }
}

pub fn point_within(rng: &mut Rng, reach: f32) -> Vec3 {
    v(rng.range(-reach, reach), rng.range(-reach, reach), rng.range(-reach, reach))
}

pub fn rotation(rng: &mut Rng) -> Quat {
    Quat::from_axis_angle(rng.direction(), rng.range(0.0, std::f32::consts::TAU))
}

#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: impl Into<f64>, tolerance: f32) {
    let (actual, expected, tolerance) = (actual.into(), expected.into(), f64::from(tolerance));
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
pub fn assert_close(actual: impl Into<Position>, expected: impl Into<Position>, tolerance: f32) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!(
        actual.distance(expected) <= tolerance,
        "{actual:?} is not within {tolerance} of {expected:?}"
    );
}

pub fn block(half_extents: Vec3) -> BodyBuilder {
    BodyBuilder::new().cuboid(half_extents).clone()
}

/// A cube with sides of 1 m.
pub fn cube() -> BodyBuilder {
    block(Vec3::splat(0.5))
}

/// A ball and a box on the ends of a thin rod, with its centre of mass off its origin.
pub fn hammer() -> BodyBuilder {
    let parts = [
        Part::new(Shape::Capsule { radius: 0.08, half_height: 0.5 }, Pose::IDENTITY, 0.5),
        Part::new(Shape::Sphere { radius: 0.15 }, Pose::at(Vec3::Y * -0.5), 0.5),
        Part::new(Shape::Cuboid { half_extents: v(0.3, 0.12, 0.12) }, Pose::at(Vec3::Y * 0.5), 2.0),
    ];
    BodyBuilder::new().compound(parts).clone()
}

pub fn floor() -> Level<'static> {
    Level::floor(Material::DEFAULT).unwrap()
}

pub fn awake() -> WorldConfig {
    WorldConfig::new().with_sleeping(false)
}

/// Steps, and returns the events.
pub fn collect(world: &mut World<'_>, level: &Level<'_>, ticks: u32) -> Vec<Event> {
    let step = |_| {
        world.step(level);
        world.events().collect::<Vec<_>>()
    };
    (0..ticks).flat_map(step).collect()
}
