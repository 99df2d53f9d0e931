//! From a [`Turn`] to the torque to ask for. Vectors are in the ship's frame.

use core::f32::consts::PI;

use super::servo::Servo;
use super::simplex::MAX_STEPS;
use super::{Mode, Ship, Turn, wrench};
use crate::InvalidValue;
use crate::dynamics::{MAX_SPIN, Motion};
use crate::math::{Quat, Vec3, atan2, min};

/// The share of its braking that a ship plans to use. The rest corrects errors on the way.
const BRAKING_SHARE: f32 = 0.8;
/// Within this angle, in radians, a braking ship spins too slowly for gyroscopic torque to matter.
const GYROSCOPIC_ANGLE: f32 = 0.05;
/// Directions with a sine under this between them are parallel, and rounding picks their normal.
const PARALLEL: f32 = 1e-3;

/// Which way a ship faces, as perpendicular unit vectors.
#[derive(Clone, Copy)]
pub(super) struct Facing {
    pub(super) nose: Vec3,
    pub(super) top: Vec3,
}

impl Facing {
    /// The facing whose top is nearest to `up`, unless that is along `nose`. Both are unit vectors.
    pub(super) fn new(nose: Vec3, up: Vec3) -> Option<Self> {
        let top = up.reject_from(nose);
        (top.length() >= PARALLEL).then(|| Self { nose, top: top.normalize_or(top) })
    }
}

pub(super) struct Steering {
    pub(super) torque: Vec3,
    /// The torque of a turn that is not begun, because the ship could not stop it.
    pub(super) withheld: Vec3,
    /// The plan counts on torque that comes only with some force, or about a nearby axis.
    pub(super) is_impure: bool,
}

pub(super) fn steer(
    ship: &Ship,
    motion: &Motion,
    turn: Turn,
    facing: Facing,
    servo: &Servo,
) -> Result<Steering, InvalidValue> {
    let to_ship = motion.rotation.inverse();
    let local = |direction: Vec3, name| direction.checked_direction(name).map(|it| to_ship * it);
    let mut wanted_spin = Vec3::ZERO;
    let error = match turn {
        Turn::Spin(spin) => {
            InvalidValue::require(
                spin.length() <= MAX_SPIN,
                "spin",
                "finite and at most 1e6 rad/s",
            )?;
            wanted_spin = to_ship * spin;
            Vec3::ZERO
        }
        Turn::Aim(aim) => swing(ship, facing, local(aim, "aim")?),
        Turn::AimUpright { aim, up } => {
            let aim = local(aim, "aim")?;
            let upright = Facing::new(aim, local(up, "up")?);
            upright.map_or_else(|| swing(ship, facing, aim), |goal| swing_and_roll(facing, goal))
        }
        Turn::Orient(rotation) => {
            rotation.check_unit("orientation")?;
            (to_ship * rotation).to_scaled_axis()
        }
    };

    let mass = ship.mass_properties();
    let (mut withheld, mut is_impure) = (Vec3::ZERO, false);
    if let Some(axis) = error.try_normalize() {
        let angle = error.length();
        let pure = pure_braking(ship, axis, angle);
        is_impure = pure.is_none();
        let braking = pure.unwrap_or_else(|| impure_braking(ship, axis));
        wanted_spin = axis * servo.approach_speed(angle, BRAKING_SHARE * braking);
        if braking <= 0.0 {
            let unbraked = axis * servo.approach_speed(angle, f32::INFINITY);
            withheld = mass.inertia() * servo.acceleration(unbraked, Vec3::ZERO);
        }
    }
    let spin = to_ship * motion.spin;
    let torque = mass.local_torque_for(spin, servo.acceleration(wanted_spin, spin));
    Ok(Steering { torque: torque.checked_load("torque")?, withheld, is_impure })
}

/// The shortest turn that takes the nose to `aim`, as a scaled axis.
fn swing(ship: &Ship, Facing { nose, top }: Facing, aim: Vec3) -> Vec3 {
    let (normal, cosine) = (nose.cross(aim), nose.dot(aim));
    if cosine > 0.0 || normal.length() >= PARALLEL {
        return normal.normalize_or(Vec3::ZERO) * atan2(normal.length(), cosine);
    }
    // Every way round is as short. Yaw keeps the ship level, so pitch only if it cannot yaw.
    let can_yaw = pure_braking(ship, top, 0.0).unwrap_or_else(|| impure_braking(ship, top)) > 0.0;
    if can_yaw { top * PI } else { nose.cross(top) * PI }
}

/// The single turn that takes one facing to another, as a scaled axis.
fn swing_and_roll(from: Facing, to: Facing) -> Vec3 {
    let swing = Quat::from_rotation_arc(from.nose, to.nose);
    let top = swing * from.top;
    let roll = atan2(top.cross(to.top).dot(to.nose), top.dot(to.top));
    (Quat::from_scaled_axis(to.nose * roll) * swing).to_scaled_axis()
}

/// The steady deceleration, in rad/s², that can stop a turn about `axis` within `angle`.
///
/// Braking at `b`, the spin is `w² = 2 b e` with the angle `e` to go, so Euler's equation asks for
/// the torque `b (2 e n x I n - I n)` about the axis `n`. That is a straight line in `e`, and what
/// engines can give is convex, so it is enough that they can give both ends.
fn pure_braking(ship: &Ship, axis: Vec3, angle: f32) -> Option<f32> {
    let allocator = ship.allocator();
    let reach = |torque| allocator.reach(&allocator.wrench(Vec3::ZERO, torque), &wrench::ZERO);
    let momentum = ship.mass_properties().inertia() * axis;
    let at_the_end = reach(-momentum)?;
    if angle < GYROSCOPIC_ANGLE {
        return Some(at_the_end);
    }
    let at_the_start = reach(axis.cross(momentum) * (2.0 * angle) - momentum);
    Some(min(at_the_start.unwrap_or(at_the_end), at_the_end))
}

/// The deceleration about `axis`, in rad/s², of a ship that brakes as well as it can, whatever
/// else that does to it.
fn impure_braking(ship: &Ship, axis: Vec3) -> f32 {
    let (allocator, mass) = (ship.allocator(), ship.mass_properties());
    let torque = -(mass.inertia() * axis);
    let wish = allocator.wrench(Vec3::ZERO, torque);
    let bound = allocator.upper_bound(&wish) as f32;
    let best = allocator.allocate_within(MAX_STEPS, Vec3::ZERO, torque * bound, Mode::TorqueFirst);
    let braking = -mass.local_angular_acceleration(Vec3::ZERO, best.torque()).dot(axis);
    if allocator.is_negligible(&wish, braking) { 0.0 } else { braking }
}
