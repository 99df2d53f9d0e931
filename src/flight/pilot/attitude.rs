//! From a [`Turn`] to the torque to ask for. Vectors are in the ship's frame.

use core::f32::consts::PI;

use super::command::Turn;
use super::mixer::Mixer;
use super::servo::Servo;
use crate::InvalidValue;
use crate::dynamics::{MAX_SPIN, Motion};
use crate::math::{Quat, Vec3, atan2, clamp, min, sqrt};

/// The fastest that a ship swings towards its aim, in rad/s: just under a turn a second.
const MAX_SWING: f32 = 5.8;
/// A ship that is spinning other than towards its aim swings less, and from this many rad/s on only
/// stops its spin. One that lacks an axis would otherwise pump up a tumble by chasing its aim.
const TUMBLE: f32 = 3.0;
/// The fastest that a ship without pure torque swings, as a spin about its lightest axis, in rad/s.
/// A tumble can move all of its energy there.
const MAX_IMPURE_SWING: f32 = 3.0;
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
    /// The turn that is still to be made, as a scaled axis.
    pub(super) error: Vec3,
    /// The spin to have at the end of it.
    pub(super) goal_spin: Vec3,
}

/// The torque is `I kd (w - s) + w x I s`, for the spin `s` and the wanted spin `w`. Its last term is
/// gyroscopic once `s` is `w`, and never adds to the kinetic energy of `s - w`. With `w` zero it
/// vanishes, so a ship that stops its spin spends no torque on steadying a tumble.
pub(super) fn steer(
    mixer: Mixer<'_>,
    motion: &Motion,
    turn: Turn,
    facing: Facing,
    servo: &Servo,
) -> Result<Steering, InvalidValue> {
    let (to_ship, inertia) = (motion.rotation.inverse(), mixer.ship.mass_properties().inertia());
    let (error, goal_spin) = goal(mixer, to_ship, turn, facing)?;
    let spin = to_ship * motion.spin;
    let (mut wanted, mut withheld) = (goal_spin, Vec3::ZERO);
    if let Some(axis) = error.try_normalize() {
        let (angle, relative) = (error.length(), spin - goal_spin);
        let speed = swing_speed(mixer, axis, angle, servo);
        let calm = clamp(2.0 - 2.0 * relative.reject_from(axis).length() / TUMBLE, 0.0, 1.0);
        wanted += axis * (speed * calm);
        if speed <= 0.0 {
            let unbraked = axis * servo.approach_speed(angle, f32::INFINITY);
            withheld = inertia * servo.acceleration(unbraked, Vec3::ZERO);
        }
    }
    let torque = inertia * servo.acceleration(wanted, spin) + wanted.cross(inertia * spin);
    Ok(Steering { torque: torque.checked_load("torque")?, withheld, error, goal_spin })
}

/// The turn to make, as a scaled axis, and the spin to end it with.
fn goal(
    mixer: Mixer<'_>,
    to_ship: Quat,
    turn: Turn,
    facing: Facing,
) -> Result<(Vec3, Vec3), InvalidValue> {
    let local = |direction: Vec3, name| direction.checked_direction(name).map(|it| to_ship * it);
    let local_spin = |spin: Vec3| {
        InvalidValue::require(spin.length() <= MAX_SPIN, "spin", "finite and at most 1e6 rad/s")
            .map(|()| to_ship * spin)
    };
    let turn_to = |rotation: Quat| {
        rotation.check_unit("orientation").map(|()| (to_ship * rotation).to_scaled_axis())
    };
    Ok(match turn {
        Turn::Spin(spin) => (Vec3::ZERO, local_spin(spin)?),
        Turn::Aim(aim) => (swing(mixer, facing, local(aim, "aim")?), Vec3::ZERO),
        Turn::AimUpright { aim, up } => {
            let aim = local(aim, "aim")?;
            let upright = Facing::new(aim, local(up, "up")?);
            (
                upright
                    .map_or_else(|| swing(mixer, facing, aim), |goal| swing_and_roll(facing, goal)),
                Vec3::ZERO,
            )
        }
        Turn::Orient(rotation) => (turn_to(rotation)?, Vec3::ZERO),
        Turn::Track { rotation, spin } => (turn_to(rotation)?, local_spin(spin)?),
    })
}

/// The spin about `axis` from which the ship can stop within `angle`.
fn swing_speed(mixer: Mixer<'_>, axis: Vec3, angle: f32, servo: &Servo) -> f32 {
    let inertia = mixer.ship.mass_properties().inertia();
    let bound = mixer.torque_bound(-(inertia * axis));
    let (braking, most) = if servo.is_nearly_there(angle, bound as f32) {
        (bound as f32, MAX_SWING)
    } else if let Some(braking) = pure_braking(mixer, axis, angle, bound) {
        (braking, MAX_SWING)
    } else {
        let lightness = inertia.diagonal().min_element() / axis.dot(inertia * axis);
        (impure_braking(mixer, axis), MAX_IMPURE_SWING * sqrt(lightness))
    };
    min(servo.approach_speed(angle, BRAKING_SHARE * braking), most)
}

/// The shortest turn that takes the nose to `aim`, as a scaled axis.
fn swing(mixer: Mixer<'_>, Facing { nose, top }: Facing, aim: Vec3) -> Vec3 {
    let (normal, cosine) = (nose.cross(aim), nose.dot(aim));
    if cosine > 0.0 || normal.length() >= PARALLEL {
        return normal.normalize_or(Vec3::ZERO) * atan2(normal.length(), cosine);
    }
    // Every way round is as short. Yaw keeps the ship level, so pitch only if it cannot yaw.
    let can_yaw = impure_braking(mixer, top) > 0.0;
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
/// engines can give is convex, so it is enough that they can give both ends. Only the end that looks
/// weaker is solved for. `bound` is the upper bound at the end of the turn.
fn pure_braking(mixer: Mixer<'_>, axis: Vec3, angle: f32, bound: f64) -> Option<f32> {
    let momentum = mixer.ship.mass_properties().inertia() * axis;
    let at_the_start = axis.cross(momentum) * (2.0 * angle) - momentum;
    let start_bound = (angle >= GYROSCOPIC_ANGLE).then(|| mixer.torque_bound(at_the_start));
    let weaker =
        start_bound.filter(|&it| it < bound).and_then(|it| mixer.pure_reach(at_the_start, it));
    weaker.or_else(|| mixer.pure_reach(-momentum, bound))
}

/// The deceleration about `axis`, in rad/s², of a ship that brakes as well as it can, whatever
/// else that does to it.
fn impure_braking(mixer: Mixer<'_>, axis: Vec3) -> f32 {
    let (layout, mass) = (mixer.ship.layout(), mixer.ship.mass_properties());
    let torque = -(mass.inertia() * axis);
    let best = mixer.nearest((torque * mixer.torque_bound(torque) as f32).limited_load());
    let braking = -(mass.inverse_inertia() * best).dot(axis);
    if layout.is_negligible(&layout.wrench(Vec3::ZERO, torque), braking.into()) {
        0.0
    } else {
        braking
    }
}
