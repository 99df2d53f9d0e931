//! What an agent has decided, and the inputs that carry it out.

use crate::control::{BallInput, SkaterInput, WalkerController, WalkerInput, stick};
use crate::math::{Vec3, round};

/// An error in velocity of this much, in m/s, tilts a stick all the way.
const FULL_TILT_ERROR: f32 = 1.0;
/// A skater's brake is on or off, so it waits until the skater is this much too fast, in m/s.
const SKATER_OVERSPEED: f32 = 0.5;

/// Where an agent wants to go and how fast, from [`ContextMap::choose`](super::ContextMap::choose).
///
/// Each controller's input has a `following` constructor that takes one, such as
/// [`BallInput::following`], so the same behaviours drive any body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Course {
    pub(super) direction: Vec3,
    pub(super) speed: f32,
    /// The agent's, when it chose.
    pub(super) present_velocity: Vec3,
    pub(super) up: Vec3,
}

impl Course {
    /// A unit vector in the world frame, or zero if the agent wants to stop.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// In m/s, from zero to the top speed.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// The direction times the speed.
    pub fn velocity(&self) -> Vec3 {
        self.direction * self.speed
    }

    /// The push that brings the agent onto this course, in the world frame, of at most unit length.
    pub(crate) fn correction(&self) -> Vec3 {
        ((self.velocity() - self.present_velocity) / FULL_TILT_ERROR).clamp_length(1.0)
    }
}

impl BallInput {
    /// The controls that bring a ball onto a course from a ring about the body's up.
    pub fn following(course: &Course) -> Self {
        let [first, second] = stick::tilts(course.correction(), course.up);
        Self { brake: course.speed == 0.0, ..Self::tilted(first, second) }
    }
}

impl WalkerInput {
    /// The controls that take a walker along a course from a ring about the body's up, facing that way. The stick is
    /// relative to its `controller`'s top speed.
    pub fn following(course: &Course, controller: &WalkerController) -> Self {
        Self::tilted(0.0, course.speed / controller.top_speed).with_facing(course.direction)
    }
}

impl SkaterInput {
    /// The controls that bring a skater onto a course from a ring about the body's up.
    pub fn following(course: &Course) -> Self {
        let [first, second] = stick::tilts(course.direction, course.up);
        // Carving keeps the speed, so all of it counts, whichever way the skater is going.
        let wanting = course.speed - course.present_velocity.length();
        Self {
            // The cast saturates.
            push: round(wanting / FULL_TILT_ERROR * 255.0) as u8,
            brake: course.speed == 0.0 || wanting < -SKATER_OVERSPEED,
            ..Self::tilted(first, second)
        }
    }
}
