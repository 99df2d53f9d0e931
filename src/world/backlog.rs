//! The events of earlier steps, for a server that runs several ticks in one call.

use super::event_log::LogLen;
use super::{BodyId, Event, EventKind, World};
use crate::storage::Storage;

/// The backlog has this many slots for each body.
pub(crate) const BACKLOG_PER_BODY: usize = 4;

#[derive(Debug)]
pub(super) struct Backlog<'a> {
    slots: Storage<'a, Option<Event>>,
    len: usize,
}

impl Backlog<'_> {
    /// What a world has unless it is given slots.
    pub(super) fn none() -> Self {
        Self { slots: Storage::Borrowed(&mut []), len: 0 }
    }
}

impl<'a> World<'a> {
    pub(crate) fn set_backlog(&mut self, slots: Storage<'a, Option<Event>>) {
        self.backlog = Backlog { slots, len: 0 };
    }

    /// Makes the last step's events outlast the next step. If they do not all fit, it changes nothing
    /// and returns false.
    ///
    /// `Stayed` is left out. It follows from `Entered` and `Left`, and would fill any backlog.
    pub(crate) fn keep_events(&mut self) -> bool {
        let mut backlog = core::mem::replace(&mut self.backlog, Backlog::none());
        let mut len = backlog.len;
        let mut news = self.events().filter(|event| !matches!(event.kind, EventKind::Stayed(_)));
        let fits = news.all(|event| {
            len += 1;
            backlog.slots.get_mut(len - 1).map(|slot| *slot = Some(event)).is_some()
        });
        drop(news);
        if fits {
            (backlog.len, self.log_len) = (len, LogLen::EMPTY);
        }
        self.backlog = backlog;
        fits
    }

    /// Drops the events that were kept, and the last step's.
    pub(crate) fn forget_events(&mut self) {
        (self.backlog.len, self.log_len) = (0, LogLen::EMPTY);
    }

    /// The kept events, each from the side of the first of its bodies for which `is_wanted` holds. They outlast
    /// their bodies, since a shot that hits in one tick is gone in the next.
    pub(super) fn earlier_events(
        &self,
        is_wanted: impl Fn(BodyId) -> bool,
    ) -> impl Iterator<Item = Event> {
        self.backlog.slots[..self.backlog.len].iter().flatten().filter_map(move |&event| {
            if is_wanted(event.body) {
                Some(event)
            } else {
                mirrored(event).filter(|event| is_wanted(event.body))
            }
        })
    }
}

/// An event as its other body sees it, if that one is told of it.
fn mirrored(event: Event) -> Option<Event> {
    let kind = event.kind.mirrored()?;
    Some(Event { body: event.other?, other: Some(event.body), kind, ..event })
}
