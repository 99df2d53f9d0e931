//! The settings of an area of interest.

use core::time::Duration;

use super::sight::MAX_RAYS_PER_TEST;
use crate::InvalidValue;
use crate::geometry::Layers;
use crate::invalid::Allowed;
use crate::math::{Vec3, max};

/// Further than any two positions are apart, in metres.
const ENDLESS: f32 = 2e9;
pub(super) const DISTANCE: Allowed = Allowed(0.0..=ENDLESS, "from 0 to 2e9 m");
const CELL_SIZE: Allowed = Allowed(1.0..=1e10, "from 1 to 1e10 m");
const ACCELERATION: Allowed = Allowed(0.0..=1e4, "from 0 to 1e4 m/s²");
const LONGEST_TIME: Duration = Duration::from_secs(10);

/// By default a cell exceeds the leave distance by this many metres, or by this share if that is
/// more. Entities up to that radius are found through the cells.
const CELL_SLACK: f32 = 4.0;
const CELL_SLACK_SHARE: f32 = 0.01;

/// The settings of an [`Interest`](super::Interest), which checks them when it is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InterestConfig {
    pub(super) enter: f32,
    pub(super) leave: f32,
    cell_size: Option<f32>,
    pub(crate) occluders: u32,
    pub(crate) up: Vec3,
    pub(super) refresh: Duration,
    pub(super) linger: Duration,
    pub(super) acceleration: f32,
    pub(super) max_latency: Duration,
    pub(crate) ray_budget: u32,
}

impl InterestConfig {
    /// No limit to the view, and nothing blocks it. Stealth and the game's rule still hide.
    pub(crate) const EVERYTHING: Self =
        Self::new().with_view_distance(ENDLESS, ENDLESS).with_occluders(0);

    /// The defaults, which suit people on foot. Each setter gives its own.
    pub const fn new() -> Self {
        Self {
            enter: 80.0,
            leave: 96.0,
            cell_size: None,
            occluders: Layers::ALL,
            up: Vec3::Y,
            refresh: Duration::from_millis(100),
            linger: Duration::from_millis(250),
            acceleration: 10.0,
            max_latency: Duration::from_millis(500),
            ray_budget: 100_000,
        }
    }

    /// Sets how near an entity comes to be seen, and how far it goes to be lost again, in metres
    /// from the eye to its bounding sphere: 0 < `enter` <= `leave` <= 2e9. The defaults are 80 and
    /// 96.
    #[must_use]
    pub const fn with_view_distance(self, enter: f32, leave: f32) -> Self {
        Self { enter, leave, ..self }
    }

    /// Sets the side of a cell, in metres: from 1 to 1e10, and more than the leave distance. An
    /// entity whose radius is over the difference is looked for in larger cells, which costs time
    /// and changes no result. The default is 4 m or 1% over the leave distance, whichever is more.
    #[must_use]
    pub const fn with_cell_size(self, size: f32) -> Self {
        Self { cell_size: Some(size), ..self }
    }

    /// Sets the layers of the level that block sight, and on a [`Server`](crate::net::Server) those
    /// of movers too. Leave out those of glass and fences. With 0 no ray is cast. The default is all
    /// of them.
    #[must_use]
    pub const fn with_occluders(self, layers: u32) -> Self {
        Self { occluders: layers, ..self }
    }

    /// Sets the direction in which walls and doorways stand. The default is +y.
    #[must_use]
    pub const fn with_up(self, up: Vec3) -> Self {
        Self { up, ..self }
    }

    /// Sets how long a test that finds cover is trusted, up to 10 s. Longer takes fewer rays, and
    /// reveals earlier because each test looks that much further ahead. It is doubled beyond half
    /// the enter distance, and tripled for a test that finds none. The default is 100 ms.
    #[must_use]
    pub const fn with_refresh(self, refresh: Duration) -> Self {
        Self { refresh, ..self }
    }

    /// Sets how long an entity stays visible after a test finds it covered, up to 10 s. It keeps
    /// one that passes behind a pillar from leaving and entering. The default is 250 ms.
    #[must_use]
    pub const fn with_linger(self, linger: Duration) -> Self {
        Self { linger, ..self }
    }

    /// Sets how hard an entity or an observer may change course during the look-ahead and still be
    /// foreseen, from 0 to 1e4 m/s². More reveals earlier. The default is 10.
    #[must_use]
    pub const fn with_acceleration(self, acceleration: f32) -> Self {
        Self { acceleration, ..self }
    }

    /// Sets the most latency that is looked ahead for, up to 10 s. It bounds what a player gains by
    /// faking a slow link. The default is 500 ms.
    #[must_use]
    pub const fn with_max_latency(self, latency: Duration) -> Self {
        Self { max_latency: latency, ..self }
    }

    /// Sets the most rays that one update casts for all observers together, at least 64. The tests
    /// that do not fit go first in the next update. Until then a pair keeps its last verdict, and
    /// one that has none is hidden. The default is 100,000.
    ///
    /// A [`Server`](crate::net::Server) shares it evenly between its peers, and lets each save up four
    /// snapshots' share.
    #[must_use]
    pub const fn with_ray_budget(self, rays: u32) -> Self {
        Self { ray_budget: rays, ..self }
    }

    pub(super) fn cell_size(&self) -> f32 {
        self.cell_size.unwrap_or(self.leave + max(CELL_SLACK, self.leave * CELL_SLACK_SHARE))
    }

    /// These settings with a unit `up`, if they are in range.
    pub(super) fn checked(self) -> Result<Self, InvalidValue> {
        DISTANCE.check("leave distance", self.leave)?;
        let is_ordered = self.enter > 0.0 && self.enter <= self.leave;
        InvalidValue::require(
            is_ordered,
            "enter distance",
            "over 0 and at most the leave distance",
        )?;
        CELL_SIZE.check("cell size", self.cell_size())?;
        let is_roomy = self.cell_size() > self.leave;
        InvalidValue::require(is_roomy, "cell size", "more than the leave distance")?;
        ACCELERATION.check("acceleration", self.acceleration)?;
        for (name, time) in
            [("refresh", self.refresh), ("linger", self.linger), ("max latency", self.max_latency)]
        {
            InvalidValue::require(time <= LONGEST_TIME, name, "at most 10 s")?;
        }
        const { assert!(MAX_RAYS_PER_TEST <= 64, "the least budget must pay for a test") };
        InvalidValue::require(self.ray_budget >= 64, "ray budget", "at least 64")?;
        Ok(Self { up: self.up.checked_direction("up")?, ..self })
    }
}

impl Default for InterestConfig {
    fn default() -> Self {
        Self::new()
    }
}
