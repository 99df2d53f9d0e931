//! A board that lies along x, and is hinged to the level over a log. Lengths are in metres.

use core::f32::consts::FRAC_PI_2;

use backspin::dynamics::Motion;
use backspin::geometry::Shape;
use backspin::math::{Pose, Position, Quat, Vec3, WorldPose};
use backspin::world::{Anchor, BodyBuilder, BodyId, Joint};

use super::bridge::PLANKS;
use super::yard::TIMBER;
use crate::Prop;

/// It is spawned after the planks.
pub(super) const ID: BodyId = BodyId(PLANKS as u32);
pub(super) const PIVOT: Vec3 = Vec3::new(0.0, 0.55, -7.0);
pub(super) const HALF_EXTENTS: Vec3 = Vec3::new(3.0, 0.05, 0.7);
/// In radians. One end is then just off the floor.
const FIRST_TILT: f32 = 0.16;
/// The board clears it at any tilt.
const LOG_RADIUS: f32 = 0.235;

pub(super) fn board(origin: Position, out: &mut BodyBuilder) {
    let hinge = Joint::hinge(Pose::IDENTITY, Anchor::Level(WorldPose::at(origin + PIVOT)), Vec3::Z);
    out.cuboid(HALF_EXTENTS).mass(60.0).material(TIMBER).damping(0.0, 0.5).joint(hinge);
}

pub(super) fn start() -> Motion {
    Motion::at(PIVOT).with_rotation(Quat::from_axis_angle(Vec3::Z, FIRST_TILT))
}

pub(super) fn log() -> Prop {
    let lying = Quat::from_axis_angle(Vec3::X, FRAC_PI_2);
    let shape = Shape::Cylinder { radius: LOG_RADIUS, half_height: HALF_EXTENTS.z + 0.1 };
    Prop::solid(shape, Pose::new(Vec3 { y: LOG_RADIUS, ..PIVOT }, lying), TIMBER)
}
