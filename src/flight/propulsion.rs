//! From a [`Travel`] to the force to ask for. Forces are in the ship's frame.

use super::servo::Servo;
use super::simplex::MAX_STEPS;
use super::wrench::Wrench;
use super::{Mode, Ship, Travel};
use crate::InvalidValue;
use crate::dynamics::{MAX_SPEED, Motion};
use crate::invalid::Allowed;
use crate::math::{Vec3, clamp, max, min};

const SPEED: Allowed = Allowed(0.0..=MAX_SPEED, "from 0 to 1e4 m/s");
/// The share of its braking that a ship plans to use. It is low because the ship may turn on the
/// way, which takes engines and brings others to face the goal.
const BRAKING_SHARE: f32 = 0.6;
/// A stick this near to one of the 26 directions of a keypad, or to full length, is taken as exactly
/// there. At the edge of what a ship can do, a tremor of 1e-4 would swing whole engines.
const DETENT: f32 = 1e-3;
/// Drift within this angle of the stick, in radians, is left alone. At high speed, the least tremor
/// of the stick would otherwise be a large sideways velocity to correct.
const DRIFT_DEAD_ZONE: f32 = 5e-4;

/// The force to add to `hover`, which is the force that holds the ship up.
pub(super) fn propel(
    ship: &Ship,
    motion: &Motion,
    travel: Travel,
    hover: Vec3,
    servo: &Servo,
) -> Result<Vec3, InvalidValue> {
    let (mass, to_ship) = (ship.mass_properties(), motion.rotation.inverse());
    let chase = |velocity| to_ship * servo.acceleration(velocity, motion.velocity) * mass.mass();
    let force = match travel {
        Travel::Thrust(stick) => thrust(ship, steadied(stick)?, hover),
        Travel::Damped(stick) => {
            let stick = steadied(stick)?;
            match stick.try_normalize() {
                None => chase(Vec3::ZERO),
                Some(ahead) => {
                    let across = sideways(chase(Vec3::ZERO), ahead);
                    // A fast drift would drown the stick, if it were not first cut down to size.
                    let share = reach(ship, across, hover).map_or(1.0, |most| min(most, 1.0));
                    thrust(ship, stick, hover) + across * share
                }
            }
        }
        Travel::Velocity(velocity) => {
            SPEED.check("velocity", velocity.length())?;
            chase(velocity)
        }
        Travel::To { point, max_speed } => {
            point.check("point")?;
            SPEED.check("max speed", max_speed)?;
            let offset = mass.lever_arm(&motion.pose(), point);
            let ahead = offset.normalize_or(Vec3::ZERO);
            let braking = BRAKING_SHARE * brake_force(ship, to_ship * -ahead, hover) / mass.mass();
            chase(ahead * min(servo.approach_speed(offset.length(), braking), max_speed))
        }
    };
    force.checked_load("force")
}

/// The stick with a length of at most 1, and settled into any detent that it is near.
fn steadied(stick: Vec3) -> Result<Vec3, InvalidValue> {
    stick.check_finite("stick")?;
    let stick = stick.clamp_length(1.0);
    let length = detent(stick.length());
    if length == 0.0 {
        return Ok(Vec3::ZERO);
    }
    let on_cube = (stick / stick.abs().max_element()).to_array().map(detent);
    Ok(Vec3::from(on_cube).normalize_or(Vec3::ZERO) * length)
}

/// Nearly the identity from -1 to 1, and continuous, but flat around -1, 0 and 1.
fn detent(value: f32) -> f32 {
    clamp((value.abs() - DETENT) / (1.0 - 2.0 * DETENT), 0.0, 1.0).copysign(value)
}

/// The part of `braking` that is across `ahead`, beyond the dead zone.
fn sideways(braking: Vec3, ahead: Vec3) -> Vec3 {
    let across = braking.reject_from(ahead);
    across - across.clamp_length(DRIFT_DEAD_ZONE * braking.dot(ahead).abs())
}

fn push(ship: &Ship, force: Vec3) -> Wrench {
    ship.allocator().wrench(force, Vec3::ZERO)
}

fn reach(ship: &Ship, force: Vec3, hover: Vec3) -> Option<f32> {
    ship.allocator().reach(&push(ship, force), &push(ship, hover))
}

fn thrust(ship: &Ship, stick: Vec3, hover: Vec3) -> Vec3 {
    let Some(direction) = stick.try_normalize() else { return Vec3::ZERO };
    stick * reach(ship, direction, hover).unwrap_or_else(|| all_there_is(ship, direction))
}

/// What to ask for, in newtons, along a direction that the ship cannot push exactly in. It is never
/// zero, so that the shortfall shows.
fn all_there_is(ship: &Ship, direction: Vec3) -> f32 {
    let allocator = ship.allocator();
    max(allocator.upper_bound(&push(ship, direction)) as f32, allocator.weakest_thrust() as f32)
}

/// The greatest force along `direction`, in newtons, with some sideways force if it must be.
fn brake_force(ship: &Ship, direction: Vec3, hover: Vec3) -> f32 {
    reach(ship, direction, hover).unwrap_or_else(|| {
        let force = hover + direction * all_there_is(ship, direction);
        let best =
            ship.allocator().allocate_within(MAX_STEPS, force, Vec3::ZERO, Mode::TorqueFirst);
        (best.force() - hover).dot(direction)
    })
}
