//! What an area of interest keeps of each entity and observer.

use core::time::Duration;

use super::course::Trail;
use super::{Entity, Observer};

/// Which list has the entity in a slot.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Filing {
    Neither,
    /// It has changed since the last update, and has a row in the active list.
    Changed,
    Active,
    Settled,
}

#[derive(Clone, Copy)]
pub(super) struct EntitySlot {
    pub(super) entity: Entity,
    pub(super) trail: Trail,
    pub(super) is_used: bool,
    pub(super) filing: Filing,
}

impl EntitySlot {
    pub(super) const EMPTY: Self =
        Self { entity: Entity::EMPTY, trail: Trail::NEW, is_used: false, filing: Filing::Neither };
}

#[derive(Clone, Copy)]
pub(super) struct ObserverSlot {
    pub(super) observer: Option<Observer>,
    pub(super) trail: Trail,
    /// How many of its share of the pairs are in use.
    pub(super) len: usize,
    /// The number and the time of its last update.
    pub(super) updated: Option<(u64, Duration)>,
    /// The id at which its rays last ran out.
    pub(super) next_test: u32,
}

impl ObserverSlot {
    pub(super) const EMPTY: Self =
        Self { observer: None, trail: Trail::NEW, len: 0, updated: None, next_test: 0 };
}
