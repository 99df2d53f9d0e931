//! A circle on the rolling ground, for one character to go round.

use backspin::dynamics::Material;
use backspin::geometry::Shape;
use backspin::math::Vec3;

use super::shoved::{Form, Layout};
use super::terrain::{self, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS};

/// The circle's radius, in metres.
pub const CIRCLE: f32 = 30.0;
/// On the circle, where the way round is +z, with the capsule 0.4 m above the ground.
pub const START: Vec3 = Vec3::new(CIRCLE, CAPSULE_RADIUS + CAPSULE_HALF_HEIGHT, 0.0);

/// How sharply a character that has strayed heads back, in radians a metre.
const HOMING: f32 = 0.2;

/// The level unit vector that leads round the circle from `position`.
pub fn course(position: Vec3) -> Vec3 {
    let outward = Vec3::new(position.x, 0.0, position.z);
    let (radius, outward) = (outward.length(), outward.normalize_or(Vec3::X));
    (outward.cross(Vec3::Y) + outward * (HOMING * (CIRCLE - radius))).normalize_or(Vec3::Z)
}

/// The ground alone, and the capsule that a peer's character is given.
pub fn layout() -> Layout {
    Layout {
        side: 2.0 * terrain::HALF_SIDE,
        solids: Vec::new(),
        mesh: Some(terrain::mesh()),
        form: Form::Shape(Shape::Capsule {
            radius: CAPSULE_RADIUS,
            half_height: CAPSULE_HALF_HEIGHT,
        }),
        material: Material::DEFAULT,
        starts: Vec::new(),
        is_shoved: false,
    }
}

/// An engine that moves the character.
pub trait Circuit {
    fn new() -> Self;

    /// Puts the character back at the start.
    fn restart(&mut self);

    /// Runs one whole tick, and returns where the character is and whether it is on the ground.
    fn tick(&mut self) -> (Vec3, bool);
}
