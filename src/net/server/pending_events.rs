//! The events since a peer's last frame.
//!
//! They wait in the server's [`EventRing`], at no cost to the peer. If the ring is about to overwrite them, the peer takes
//! a copy of those that it may be sent. So a busy place elsewhere, hidden or not, cannot push them out.

use core::ops::Range;

use super::event_ring::EventRing;
use crate::world::{BodyId, Event};

/// A peer has room for this many copies.
const MAX_COPIES: usize = 128;

pub(super) struct PendingEvents {
    /// They are older than those in the ring.
    copies: heapless::Vec<Event, MAX_COPIES, u8>,
    /// The number of the first that is in the ring.
    first: u64,
    /// Whether there has been no room for a copy.
    pub(super) is_short: bool,
}

impl PendingEvents {
    pub(super) const NONE: Self = Self { copies: heapless::Vec::new(), first: 0, is_short: false };

    /// Leaves the events before the number `end` to the caller, who is to [`keep`](Self::keep) those that matter.
    pub(super) fn take_numbers(&mut self, end: u64) -> Range<u64> {
        let first = self.first;
        self.first = first.max(end);
        first..end
    }

    /// Keeps a copy. When there is no room, an event of the peer's `own` body replaces the newest of another body.
    pub(super) fn keep(&mut self, event: Event, own: Option<BodyId>) {
        let is_own =
            |event: &Event| own.is_some() && [Some(event.body), event.other].contains(&own);
        if self.copies.is_full() && is_own(&event) {
            let other = self.copies.iter().rposition(|it| !is_own(it));
            self.is_short |= other.map(|place| self.copies.remove(place)).is_some();
        }
        self.is_short |= self.copies.push(event).is_err();
    }

    /// From the oldest.
    pub(super) fn iter<'s>(&'s self, ring: &'s EventRing<'_>) -> impl Iterator<Item = &'s Event> {
        self.copies.iter().chain(ring.get(self.first..ring.count()))
    }

    pub(super) fn clear(&mut self, ring: &EventRing<'_>) {
        self.copies.clear();
        (self.first, self.is_short) = (ring.count(), false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Tick;
    use crate::storage::Storage;
    use crate::world::EventKind;

    #[test]
    fn the_events_of_the_peers_own_body_push_out_the_newest_others_and_keep_their_order() {
        let [own, stranger] = [BodyId(1), BodyId(2)];
        let mut pending = PendingEvents::NONE;
        for tick in 0..200 {
            let other = [150, 160].contains(&tick).then_some(own);
            let event = Event { tick: Tick(tick), body: stranger, other, kind: EventKind::Touched };
            pending.keep(event, Some(own));
            assert_eq!(pending.is_short, tick >= 128);
        }
        let ring = EventRing::new(Storage::Borrowed(&mut []));
        assert!(pending.iter(&ring).map(|it| it.tick.0).eq((0..126).chain([150, 160])));
    }
}
