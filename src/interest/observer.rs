//! A point of view.

use core::time::Duration;

use super::config::DISTANCE;
use super::course::Course;
use super::{Entity, InterestConfig, Visibility};
use crate::InvalidValue;
use crate::math::{Position, Vec3};

/// A point of view in the world frame, usually one player's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observer {
    pub(super) course: Course,
    pub(super) entity: Option<u32>,
    team: Option<u32>,
    detection_range: f32,
    pub(super) latency: Duration,
    pub(super) is_all_seeing: bool,
}

impl Observer {
    /// An eye at rest, on no team, with no latency. Each coordinate must be within 4e8 m. An eye
    /// inside a solid piece of the level is blind.
    pub fn new(eye: impl Into<Position>) -> Self {
        Self {
            course: Course::at(eye.into()),
            entity: None,
            team: None,
            detection_range: 0.0,
            latency: Duration::ZERO,
            is_all_seeing: false,
        }
    }

    /// Sets the eye's velocity, up to 1e6 m/s.
    #[must_use]
    pub const fn with_velocity(self, velocity: Vec3) -> Self {
        Self { course: Course { velocity, ..self.course }, ..self }
    }

    /// Sets how far the camera may be from the eye, up to 1e6 m: a lean, or a third-person boom.
    #[must_use]
    pub const fn with_radius(self, radius: f32) -> Self {
        Self { course: Course { radius, ..self.course }, ..self }
    }

    /// Sets the id of its own entity, which nothing hides from it.
    #[must_use]
    pub const fn with_entity(self, entity: Option<u32>) -> Self {
        Self { entity, ..self }
    }

    /// Sets its team.
    #[must_use]
    pub const fn with_team(self, team: Option<u32>) -> Self {
        Self { team, ..self }
    }

    /// Sets how near a stealthed entity comes to be seen, up to 2e9 m. It is lost again further
    /// out, in the ratio of the view distances. Walls still hide it. The default of 0 detects nothing.
    #[must_use]
    pub const fn with_detection_range(self, detection_range: f32) -> Self {
        Self { detection_range, ..self }
    }

    /// Sets how far ahead sight is tested. For a client that predicts its own movement, that is
    /// its round trip and its buffers: both its lead and the delay of what it is sent.
    #[must_use]
    pub const fn with_latency(self, latency: Duration) -> Self {
        Self { latency, ..self }
    }

    /// Sets whether distance, walls and stealth hide nothing from it, as for a trusted spectator.
    #[must_use]
    pub const fn with_all_seeing(self, is_all_seeing: bool) -> Self {
        Self { is_all_seeing, ..self }
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        self.course.check()?;
        DISTANCE.check("detection range", self.detection_range)
    }

    /// What the rules that need no ray make of an entity at `gap` metres, or `None` if it is for
    /// line of sight to decide.
    #[inline]
    pub(super) fn regard(
        &self,
        entity: &Entity,
        gap: f32,
        was_visible: bool,
        config: &InterestConfig,
    ) -> Option<Visibility> {
        let range = if was_visible { config.leave } else { config.enter };
        // The gap is negative inside a large entity's sphere, where one with no range must still not see it.
        let is_detected =
            || self.detection_range > 0.0 && gap * config.enter <= self.detection_range * range;
        if self.is_all_seeing || entity.is_always_relevant || self.entity == Some(entity.id) {
            Some(Visibility::Visible)
        } else if gap > range * entity.view_scale {
            Some(Visibility::OutOfRange)
        } else if self.team.is_some() && self.team == entity.team {
            Some(Visibility::Visible)
        } else if entity.is_stealthed && !is_detected() {
            Some(Visibility::Stealthed)
        } else {
            (config.occluders == 0).then_some(Visibility::Visible)
        }
    }
}
