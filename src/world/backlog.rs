//! The events of earlier steps, for a server that runs several ticks in one call.

use super::Event;
use crate::storage::Storage;

/// The backlog has this many slots for each body.
pub(crate) const BACKLOG_PER_BODY: usize = 4;

#[derive(Debug)]
pub(super) struct Backlog<'a> {
    pub(super) slots: Storage<'a, Option<Event>>,
    pub(super) len: usize,
}

impl Backlog<'_> {
    /// What a world has unless it is given slots.
    pub(super) fn none() -> Self {
        Self { slots: Storage::Borrowed(&mut []), len: 0 }
    }
}
