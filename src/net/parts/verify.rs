//! The server's check of a state that a client claims.

use serde::{Deserialize, Serialize};

use crate::dynamics::Motion;
use crate::math::{Position, Vec3};

/// A state that can be compared with another within a tolerance.
pub trait Verify {
    /// How far apart two states may be.
    type Tolerance;

    /// Whether `self` is within `tolerance` of `actual`. It must be false if `self` holds a NaN,
    /// so write it as `error <= tolerance`.
    fn is_close_to(&self, actual: &Self, tolerance: Self::Tolerance) -> bool;
}

/// The server's answer to a claimed state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
#[non_exhaustive]
pub enum Verdict<State> {
    /// Near enough: the client calls [`MoveBuffer::approve`](crate::net::MoveBuffer::approve).
    Approve,
    /// The true state, for [`MoveBuffer::reconcile`](crate::net::MoveBuffer::reconcile).
    Correct(State),
}

/// Judges the state that a client `claimed` after a move against the `actual` one that the server
/// simulated. The server keeps its own state either way, so small errors cannot add up to a cheat.
///
/// ```
/// use backspin::math::Vec3;
/// use backspin::net::{Verdict, verify};
///
/// assert_eq!(verify(&(Vec3::X * 0.001), &Vec3::ZERO, 0.01), Verdict::Approve);
/// assert_eq!(verify(&Vec3::X, &Vec3::ZERO, 0.01), Verdict::Correct(Vec3::ZERO));
/// ```
pub fn verify<State: Verify + Clone>(
    claimed: &State,
    actual: &State,
    tolerance: State::Tolerance,
) -> Verdict<State> {
    if claimed.is_close_to(actual, tolerance) {
        Verdict::Approve
    } else {
        Verdict::Correct(actual.clone())
    }
}

/// How far a claimed [`Motion`] may be from the true one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MotionTolerance {
    position: f32,
    rotation: f32,
    velocity: f32,
    spin: f32,
}

impl MotionTolerance {
    /// Tolerances in metres, radians, m/s and rad/s. A negative or NaN one approves nothing.
    pub const fn new(position: f32, rotation: f32, velocity: f32, spin: f32) -> Self {
        Self { position, rotation, velocity, spin }
    }
}

impl Verify for f32 {
    type Tolerance = f32;

    fn is_close_to(&self, actual: &Self, tolerance: f32) -> bool {
        (self - actual).abs() <= tolerance
    }
}

impl Verify for Vec3 {
    /// The distance between the two.
    type Tolerance = f32;

    fn is_close_to(&self, actual: &Self, tolerance: f32) -> bool {
        self.distance(*actual) <= tolerance
    }
}

impl Verify for Position {
    /// The distance between the two, in metres.
    type Tolerance = f32;

    fn is_close_to(&self, actual: &Self, tolerance: f32) -> bool {
        self.distance(*actual) <= tolerance
    }
}

impl Verify for Motion {
    type Tolerance = MotionTolerance;

    fn is_close_to(&self, actual: &Self, tolerance: MotionTolerance) -> bool {
        // Equal rotations are tested first, since the angle between them may round above zero.
        let rotation_is_close = self.rotation == actual.rotation
            || self.rotation.angle_between(actual.rotation) <= tolerance.rotation;
        self.check().is_ok()
            && tolerance.rotation >= 0.0
            && rotation_is_close
            && self.position.is_close_to(&actual.position, tolerance.position)
            && self.velocity.is_close_to(&actual.velocity, tolerance.velocity)
            && self.spin.is_close_to(&actual.spin, tolerance.spin)
    }
}
