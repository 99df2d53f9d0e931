//! What an area of interest keeps of each entity and observer.

use core::time::Duration;

use super::course::LastCourse;
use super::{Entity, Observer};

/// Which list has the entity in a slot.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GridList {
    Neither,
    /// It has changed since the last update, and has a row in the active list.
    Changed,
    Active,
    Settled,
}

#[derive(Clone, Copy)]
pub(super) struct EntitySlot {
    pub(super) entity: Entity,
    pub(super) last_course: LastCourse,
    pub(super) is_used: bool,
    pub(super) grid_list: GridList,
}

impl EntitySlot {
    pub(super) const EMPTY: Self = Self {
        entity: Entity::EMPTY,
        last_course: LastCourse::NEW,
        is_used: false,
        grid_list: GridList::Neither,
    };
}

#[derive(Clone, Copy)]
pub(super) struct ObserverSlot {
    pub(super) observer: Option<Observer>,
    pub(super) last_course: LastCourse,
    /// How many of its share of the pairs are in use.
    pub(super) len: usize,
    /// The number and the time of its last update.
    pub(super) updated: Option<(u64, Duration)>,
    /// The id at which its rays last ran out.
    pub(super) next_test: u32,
}

impl ObserverSlot {
    pub(super) const EMPTY: Self =
        Self { observer: None, last_course: LastCourse::NEW, len: 0, updated: None, next_test: 0 };
}
