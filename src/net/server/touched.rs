//! The bodies that have lately touched or pushed a peer's own, which gives them away.

use crate::Tick;
use crate::game::{Game, Simulation};
use crate::world::{BodyId, EventKind};

/// More than can touch a ball at once, so that a glancing hit is not pushed out by a crowd.
const MAX_TOUCHED: usize = 16;

/// How one body has acted on another. The later ones give more away.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Touch {
    /// By its rules, from a distance.
    Push,
    Contact,
}

/// Each with its last tick. Of more than there is room for, the earliest is hidden again.
pub(super) struct Touched(heapless::Vec<(BodyId, Touch, Tick), MAX_TOUCHED>);

impl Touched {
    pub(super) const NONE: Self = Self(heapless::Vec::new());

    pub(super) fn by(&self, id: BodyId) -> Option<Touch> {
        self.0.iter().filter(|it| it.0 == id).map(|&(_, touch, _)| touch).max()
    }

    pub(super) fn note(&mut self, id: BodyId, touch: Touch, tick: Tick) {
        self.0.retain(|&(other, how, _)| (other, how) != (id, touch));
        if self.0.is_full() {
            self.0.remove(0);
        }
        self.0.extend([(id, touch, tick)]);
    }

    /// Notes what acted on the body at `own` in the last tick, since that may be over by the snapshot.
    pub(super) fn note_tick<G: Game>(&mut self, simulation: &Simulation<'_, G>, own: usize) {
        let (world, tick) = (&simulation.world, simulation.world.tick());
        // A body that was teleported away parts in the next tick, from wherever it then is. A sensor reaches
        // through walls and stealth, so entering one does not count.
        let events = world.last_events_of(world.body_at(own).id());
        let met = events.filter(|it| {
            matches!(it.kind, EventKind::Hit { .. } | EventKind::Touched | EventKind::Crushed)
        });
        met.filter_map(|it| it.other).for_each(|id| self.note(id, Touch::Contact, tick));
        if let Some(id) = simulation.actor(own).pushed_by {
            self.note(id, Touch::Push, tick);
        }
    }

    pub(super) fn forget(&mut self, id: BodyId) {
        self.0.retain(|&(other, ..)| other != id);
    }

    /// Forgets those that are over `ticks` old at `now`.
    pub(super) fn expire(&mut self, now: Tick, ticks: f32) {
        self.0.retain(|&(.., then)| now.since(then) as f32 <= ticks);
    }
}
