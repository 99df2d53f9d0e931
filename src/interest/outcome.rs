//! What an update asks and reports.

use super::Cell;
use crate::InvalidValue;

/// The game's own say on whether an observer sees an entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ruling {
    /// Stealth, teams and line of sight decide.
    #[default]
    Usual,
    /// It is seen through walls and stealth, as when it is marked or touched.
    Show,
    /// It is hidden at once, even from its team or if it is always relevant.
    Hide,
}

/// Whether an observer sees an entity, or why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// It is seen.
    Visible,
    /// It is in range, and the level covers it or the ray budget has not yet paid for its test.
    Occluded,
    /// It is in range and stealthed, beyond the observer's detection range.
    Stealthed,
    /// It is beyond the view distance.
    OutOfRange,
    /// The game's rule hid it, nearer entities took its room, or no update has looked at it yet.
    Withheld,
    /// There is no such entity or observer.
    Unknown,
}

/// A change that an update found. Entities go by id and observers by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InterestEvent {
    /// An observer now sees an entity.
    Entered {
        /// Who sees.
        observer: usize,
        /// What is seen.
        entity: u32,
    },
    /// An observer no longer sees an entity, or the entity was removed.
    Left {
        /// Who saw.
        observer: usize,
        /// What was seen.
        entity: u32,
    },
    /// An entity's centre came into a cell, or the entity was added there.
    EnteredCell {
        /// What came.
        entity: u32,
        /// Where it is.
        cell: Cell,
    },
    /// An entity's centre went out of a cell, or the entity was removed.
    LeftCell {
        /// What went.
        entity: u32,
        /// Where it was.
        cell: Cell,
    },
}

/// What one update did, summed over all observers. A pair is an observer and an entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InterestStats {
    /// The pairs that are visible or occluded.
    pub nearby: u32,
    /// The pairs that are visible.
    pub visible: u32,
    /// The pairs whose line of sight was tested.
    pub tests: u32,
    /// The rays that those tests cast.
    pub rays: u32,
    /// The tests that were due and did not fit the ray budget. If this stays above zero, players
    /// appear late.
    pub deferred: u32,
    /// The pairs that are hidden because the observer had no room for them.
    pub crowded_out: u32,
    /// What was wrong with the first hit of the host's collision that made no sense. Each such hit counts as cover.
    /// A level gives none.
    pub fault: Option<InvalidValue>,
}

impl InterestStats {
    pub(crate) const NONE: Self =
        Self { nearby: 0, visible: 0, tests: 0, rays: 0, deferred: 0, crowded_out: 0, fault: None };

    pub(crate) const fn plus(self, other: Self) -> Self {
        Self {
            nearby: self.nearby + other.nearby,
            visible: self.visible + other.visible,
            tests: self.tests + other.tests,
            rays: self.rays.saturating_add(other.rays),
            deferred: self.deferred + other.deferred,
            crowded_out: self.crowded_out.saturating_add(other.crowded_out),
            fault: self.fault,
        }
    }
}
