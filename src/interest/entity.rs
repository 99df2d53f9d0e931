//! A thing that can be seen.

use super::course::Course;
use crate::InvalidValue;
use crate::invalid::Allowed;
use crate::math::{Position, Vec3};

const VIEW_SCALE: Allowed = Allowed(0.0..=1e6, "from 0 to 1e6");

/// A thing that can be seen: a sphere or an upright capsule in the world frame, under an id of the host's choosing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entity {
    pub(super) id: u32,
    pub(super) course: Course,
    pub(super) view_scale: f32,
    pub(super) team: Option<u32>,
    pub(super) is_stealthed: bool,
    pub(super) is_always_relevant: bool,
}

impl Entity {
    /// What an unused slot holds.
    pub(super) const EMPTY: Self = Self {
        id: 0,
        course: Course::at(Position::ORIGIN),
        view_scale: 1.0,
        team: None,
        is_stealthed: false,
        is_always_relevant: false,
    };

    /// A point at rest, on no team. Each coordinate must be within 4e8 m.
    pub fn new(id: u32, position: impl Into<Position>) -> Self {
        Self { id, course: Course::at(position.into()), ..Self::EMPTY }
    }

    /// Sets its velocity, up to 1e6 m/s, by which it is revealed before it rounds a corner.
    #[must_use]
    pub const fn with_velocity(self, velocity: Vec3) -> Self {
        Self { course: Course { velocity, ..self.course }, ..self }
    }

    /// Sets the radius, up to 1e6 m, of a sphere about its position that holds all of it. With a
    /// [half height](Self::with_half_height) it is that of the capsule.
    #[must_use]
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { course: Course { radius, ..self.course }, ..self }
    }

    /// Makes it a capsule that stands along the [up](super::InterestConfig::with_up) direction, with the centres
    /// of its caps this far above and below its position, up to 1e6 m. A person 1.8 m tall with a radius of 0.4 m
    /// has 0.5 m. A sphere that held the person would show round a corner half a metre early.
    #[must_use]
    pub const fn with_half_height(self, half_height: f32) -> Self {
        Self { course: Course { half_height, ..self.course }, ..self }
    }

    /// Sets from how many times the view distance it is seen, up to 1e6: more for an airship, and less for a
    /// dropped coin. The default is 1.
    #[must_use]
    pub const fn with_view_scale(self, view_scale: f32) -> Self {
        Self { view_scale, ..self }
    }

    /// Sets its team, whose observers see it through walls and stealth, within the view distance.
    #[must_use]
    pub const fn with_team(self, team: Option<u32>) -> Self {
        Self { team, ..self }
    }

    /// Sets whether it is seen only within an observer's detection range.
    #[must_use]
    pub const fn with_stealth(self, is_stealthed: bool) -> Self {
        Self { is_stealthed, ..self }
    }

    /// Sets whether everyone sees it, whatever the distance, the walls and its stealth.
    #[must_use]
    pub const fn with_always_relevant(self, is_always_relevant: bool) -> Self {
        Self { is_always_relevant, ..self }
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        self.course.check().and(VIEW_SCALE.check("view scale", self.view_scale))
    }

    /// Its id.
    pub const fn id(&self) -> u32 {
        self.id
    }

    /// Its centre, in metres.
    pub const fn position(&self) -> Position {
        self.course.position
    }

    /// Its velocity, in m/s.
    pub const fn velocity(&self) -> Vec3 {
        self.course.velocity
    }

    /// The radius of its sphere or capsule, in metres.
    pub const fn radius(&self) -> f32 {
        self.course.radius
    }

    /// Half the distance between the centres of its caps, in metres.
    pub const fn half_height(&self) -> f32 {
        self.course.half_height
    }

    /// From how many times the view distance it is seen.
    pub const fn view_scale(&self) -> f32 {
        self.view_scale
    }

    /// Its team.
    pub const fn team(&self) -> Option<u32> {
        self.team
    }

    /// Whether it is stealthed.
    pub const fn is_stealthed(&self) -> bool {
        self.is_stealthed
    }

    /// Whether everyone sees it.
    pub const fn is_always_relevant(&self) -> bool {
        self.is_always_relevant
    }
}
