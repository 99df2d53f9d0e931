//! Where something is, where it is going, and whether it kept to that.

use crate::InvalidValue;
use crate::invalid::Allowed;
use crate::math::{Position, Vec3, max};

const RADIUS: Allowed = Allowed(0.0..=1e6, "from 0 to 1e6 m");
const SPEED: Allowed = Allowed(0.0..=1e6, "finite and at most 1e6 m/s");

/// Beyond what its acceleration explains, a thing may stray this many metres, or change its
/// velocity by this many m/s, before the tests made of it are void. Less would retest at each bump.
const STRAY: f32 = 0.25;
const JOLT: f32 = 2.0;
/// One that strays this many metres between two updates has been put somewhere else.
const JUMP: f32 = 4.0;

/// A moving capsule that stands upright, or a sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Course {
    pub(super) position: Position,
    pub(super) velocity: Vec3,
    pub(super) radius: f32,
    /// How far the centres of its caps are above and below its own.
    pub(super) half_height: f32,
}

/// How far a course departed from the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Departure {
    /// By no more than was foreseen.
    Slight,
    /// Enough that sight must be tested again.
    Swerve,
    /// So much that lingering would give away a place that was never in sight.
    Jump,
}

impl Course {
    pub(super) const fn at(position: Position) -> Self {
        Self { position, velocity: Vec3::ZERO, radius: 0.0, half_height: 0.0 }
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        self.position.check("position")?;
        SPEED.check("velocity", self.velocity.length())?;
        RADIUS.check("radius", self.radius)?;
        RADIUS.check("half height", self.half_height)
    }

    #[inline]
    pub(super) fn bounding_radius(&self) -> f32 {
        self.radius + self.half_height
    }

    /// The distance from `point` to its bounding sphere, negative inside that.
    #[inline]
    pub(super) fn gap_from(&self, point: Position) -> f32 {
        self.position.distance(point) - self.bounding_radius()
    }

    fn departure(&self, earlier: &Self, seconds: f32, acceleration: f32) -> Departure {
        let foreseen = earlier.position + earlier.velocity * seconds;
        let stray = self.position.distance(foreseen) - 0.5 * acceleration * seconds * seconds;
        let jolt = self.velocity.distance(earlier.velocity) - acceleration * seconds;
        // A bounce explains some of a stray, and is no jump.
        if stray - max(jolt, 0.0) * seconds > JUMP {
            Departure::Jump
        } else if stray + (self.bounding_radius() - earlier.bounding_radius()) > STRAY
            || jolt > JOLT
        {
            Departure::Swerve
        } else {
            Departure::Slight
        }
    }
}

/// The course of an entity or an observer at the last update.
#[derive(Clone, Copy)]
pub(super) struct LastCourse {
    course: Option<Course>,
    /// The number of its first update, and of the last at which it had swerved or jumped, and had jumped.
    began_at: u64,
    swerved_at: u64,
    jumped_at: u64,
}

impl LastCourse {
    pub(super) const NEW: Self = Self { course: None, began_at: 0, swerved_at: 0, jumped_at: 0 };

    /// Notes the course at the `update` that comes `seconds` after the last.
    pub(super) fn extend(&mut self, course: Course, update: u64, seconds: f32, acceleration: f32) {
        let earlier = self.course.replace(course);
        match earlier.map(|earlier| course.departure(&earlier, seconds, acceleration)) {
            Some(Departure::Slight) => {}
            Some(Departure::Swerve) => self.swerved_at = update,
            Some(Departure::Jump) => (self.swerved_at, self.jumped_at) = (update, update),
            None => (self.began_at, self.swerved_at, self.jumped_at) = (update, update, update),
        }
    }

    /// Whether it was not there in this update, though another with its id may have been.
    pub(super) fn is_newer_than(&self, update: u64) -> bool {
        self.course.is_none() || self.began_at > update
    }

    /// The greatest departure in the updates after this one.
    pub(super) fn departure_since(&self, update: u64) -> Departure {
        match (self.jumped_at > update, self.swerved_at > update) {
            (true, _) => Departure::Jump,
            (false, true) => Departure::Swerve,
            (false, false) => Departure::Slight,
        }
    }
}
