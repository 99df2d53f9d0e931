//! A circle on the rolling ground, for one character to go round.

use backspin::geometry::{Level, Piece};
use backspin::math::Vec3;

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

pub fn level() -> Level<'static> {
    let (vertices, triangles) = terrain::mesh();
    Level::new(&[Piece::mesh(&vertices, &triangles)]).unwrap()
}

/// An engine that moves the character.
pub trait Circuit {
    fn new() -> Self;

    /// Puts the character back at the start.
    fn restart(&mut self);

    /// Runs one whole tick, and returns where the character is and whether it is on the ground.
    fn tick(&mut self) -> (Vec3, bool);
}
