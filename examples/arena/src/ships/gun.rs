//! The gun in each ship's nose, and its shots.

use backspin::dynamics::Motion;
use backspin::game::{Control, Quota};
use backspin::math::Vec3;
use backspin::world::BodyBuilder;

use super::layers;
use super::types::{Kind, Ships, State};

const RELOAD_TICKS: u32 = 10;
const FLIGHT_TICKS: u32 = 45;
/// The quota is the gun's rate of fire, so no state counts down to the next shot.
pub(super) const QUOTA: Quota =
    Quota::new(1).with_interval(RELOAD_TICKS).with_lifetime(FLIGHT_TICKS);
pub(super) const MOST_ALIVE: usize = FLIGHT_TICKS.div_ceil(RELOAD_TICKS) as usize;

/// In the ship's frame, clear of every module.
const MUZZLE: Vec3 = Vec3::new(0.0, 0.0, 1.4);

pub(super) fn describe_shot(out: &mut BodyBuilder) {
    out.sphere(0.12).mass(0.1).layers(layers::SHOT);
}

/// Fires along the nose, unless the gun is reloading.
pub(super) fn fire(cx: &mut Control<Ships>) {
    let (pose, velocity) = (cx.body().pose(), cx.body().velocity());
    let launch = Motion::at(pose.to_world(MUZZLE))
        .with_rotation(pose.rotation)
        .with_velocity(velocity + pose.rotation * Vec3::Z * Ships::MUZZLE_SPEED);
    // It is refused while the quota is empty.
    _ = cx.spawn(&Kind::Shot, State::Shot, launch);
}
