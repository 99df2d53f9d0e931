//! From a [`Travel`] to the force to ask for. Forces are in the ship's frame.

use core::f32::consts::TAU;

use super::attitude::Steering;
use super::command::Travel;
use super::hover::Hover;
use super::mixer::Mixer;
use super::servo::Servo;
use super::stick::{full_push, push_askew, steadied};
use crate::InvalidValue;
use crate::dynamics::{MAX_SPEED, Motion};
use crate::flight::allocator::wrench;
use crate::invalid::Allowed;
use crate::math::{Position, Quat, Vec3, max, min, sqrt};

const SPEED: Allowed = Allowed(0.0..=MAX_SPEED, "from 0 to 1e4 m/s");
/// The share of its braking that a ship plans to use. It is low because the ship may turn on the
/// way, which takes engines.
const BRAKING_SHARE: f32 = 0.6;
/// A ship whose goal accelerates nearly as hard as it can still counts on this share of its braking.
const LEAST_BRAKING_SHARE: f32 = 0.1;
/// A turn of less than this, in radians, brings no other engines to face the goal.
const SLIGHT_TURN: f32 = 0.05;
/// How many attitudes of a spinning ship are searched for the one in which it brakes worst.
const SPIN_SAMPLES: u8 = 8;
/// Drift within this angle of the stick, in radians, is left alone. At high speed, the least tremor
/// of the stick would otherwise be a large sideways velocity to correct.
const DRIFT_DEAD_ZONE: f32 = 5e-4;

/// The force to add to the one that holds the ship up.
#[derive(Default)]
pub(super) struct Push {
    pub(super) force: Vec3,
    /// What a stick asks for in a direction that the ship cannot push in.
    pub(super) withheld: Vec3,
}

pub(super) struct Propulsion<'a> {
    pub(super) mixer: Mixer<'a>,
    pub(super) motion: &'a Motion,
    pub(super) steering: &'a Steering,
    pub(super) servo: Servo,
}

impl Propulsion<'_> {
    pub(super) fn push(&self, travel: Travel) -> Result<Push, InvalidValue> {
        let pushing = |force| Push { force, withheld: Vec3::ZERO };
        let push = match travel {
            Travel::Thrust(stick) => self.thrust(steadied(stick)?),
            Travel::Damped(stick) => self.damped(steadied(stick)?),
            Travel::Velocity(velocity) => {
                SPEED.check("velocity", velocity.length())?;
                pushing(self.chase(velocity, Vec3::ZERO))
            }
            Travel::To { point, max_speed } => {
                pushing(self.track(point, Vec3::ZERO, Vec3::ZERO, max_speed)?)
            }
            Travel::Track { point, velocity, acceleration, max_speed } => {
                pushing(self.track(point, velocity, acceleration, max_speed)?)
            }
        };
        Ok(Push { force: push.force.checked_load("force")?, ..push })
    }

    fn thrust(&self, stick: Vec3) -> Push {
        let Some(direction) = stick.try_normalize() else { return Push::default() };
        let layout = self.mixer.ship.layout();
        let force = full_push(layout, direction, self.mixer.hover) * stick.length();
        let all_there_is = || max(self.force_bound(direction) as f32, layout.weakest_thrust());
        Push {
            force,
            withheld: if force == Vec3::ZERO { stick * all_there_is() } else { Vec3::ZERO },
        }
    }

    fn damped(&self, stick: Vec3) -> Push {
        let braking = self.chase(Vec3::ZERO, Vec3::ZERO);
        let Some(ahead) = stick.try_normalize() else {
            return Push { force: braking, withheld: Vec3::ZERO };
        };
        let across = braking.reject_from(ahead);
        let across = across - across.clamp_length(DRIFT_DEAD_ZONE * braking.dot(ahead).abs());
        // A fast drift would drown the stick, if it were not first cut down to size.
        let across = across * min(self.force_bound(across) as f32, 1.0);
        let push = self.thrust(stick);
        Push { force: push.force + across, ..push }
    }

    /// The force that reaches and keeps a `velocity` that changes at `acceleration`, in the world frame.
    fn chase(&self, velocity: Vec3, acceleration: Vec3) -> Vec3 {
        let acceleration = acceleration + self.servo.acceleration(velocity, self.motion.velocity);
        self.motion.rotation.inverse() * acceleration * self.mixer.ship.mass_properties().mass()
    }

    fn track(
        &self,
        point: Position,
        velocity: Vec3,
        acceleration: Vec3,
        max_speed: f32,
    ) -> Result<Vec3, InvalidValue> {
        point.check("point")?;
        SPEED.check("velocity", velocity.length())?;
        SPEED.check("max speed", max_speed)?;
        let (mass, acceleration) =
            (self.mixer.ship.mass_properties(), acceleration.checked_load("acceleration")?);
        let offset = mass.lever_arm(&self.motion.pose(), point);
        let Some(ahead) = offset.try_normalize() else {
            return Ok(self.chase(velocity, acceleration));
        };
        let (back, bound) =
            self.weakest_way(self.motion.rotation.inverse() * -ahead, offset.length());
        let most = self.brake_force(back, bound) / mass.mass();
        let braking = BRAKING_SHARE * max(most - acceleration.length(), LEAST_BRAKING_SHARE * most);
        let speed = min(self.servo.approach_speed(offset.length(), braking), max_speed);
        Ok(self.chase(velocity + ahead * speed, acceleration))
    }

    /// The ship may turn before it has come `distance`, which brings other engines to face the goal.
    /// Of the directions that `back` will have in its frame, this is the one that looks weakest,
    /// with its upper bound.
    fn weakest_way(&self, back: Vec3, distance: f32) -> (Vec3, f64) {
        let mut weakest = (back, self.force_bound(back));
        let braking = BRAKING_SHARE * weakest.1 as f32 / self.mixer.ship.mass_properties().mass();
        let mut consider = |turn: Vec3, from: Vec3| {
            let way = Quat::from_scaled_axis(-turn) * from;
            let bound = self.force_bound(way);
            if bound < weakest.1 {
                weakest = (way, bound);
            }
            way
        };
        let Steering { error, goal_spin, .. } = *self.steering;
        let halves = if error.length() > SLIGHT_TURN { 2 } else { 0 };
        let turned = (0..halves).fold(back, |way, _| consider(error * 0.5, way));
        if let Some(axis) = goal_spin.try_normalize() {
            // Twice the time to brake over the whole distance.
            let angle = min(goal_spin.length() * sqrt(8.0 * distance / braking), TAU);
            let step = Quat::from_scaled_axis(-error) * axis * (angle / f32::from(SPIN_SAMPLES));
            (0..SPIN_SAMPLES).fold(turned, |way, _| consider(step, way));
        }
        weakest
    }

    /// The greatest force along `direction`, in newtons, with some sideways force if it must be.
    fn brake_force(&self, direction: Vec3, bound: f64) -> f32 {
        let (layout, base) = (self.mixer.ship.layout(), Hover::base(self.mixer.hover));
        let straight = layout.reach_within(&wrench::of_force(direction), base, bound, &[]);
        straight.unwrap_or_else(|| push_askew(layout, direction, self.mixer.hover).dot(direction))
    }

    /// The multiple of `force` that the engines could give if nothing else mattered.
    fn force_bound(&self, force: Vec3) -> f64 {
        self.mixer
            .ship
            .layout()
            .upper_bound(&wrench::of_force(force), Hover::base(self.mixer.hover))
    }
}
