//! What decides whether a peer can step a body through a frame: where it came from, what it needed, and how it ended.

use core::ops::RangeInclusive;

use crate::Tick;
use crate::world::{BodyId, Needs};

/// Some of the last ticks. Bit `n` is the `n`th before the one that the world stands at.
#[derive(Clone, Copy)]
pub(super) struct TickSet(pub(super) u64);

impl TickSet {
    /// How many of the last `ticks` are in it.
    pub(super) const fn count(self, ticks: u32) -> u32 {
        (self.0 >> 1 & !u64::MAX.unbounded_shl(ticks)).count_ones()
    }
}

/// Leads to the history of a child.
#[derive(Clone, Copy)]
pub(super) struct ChildLink {
    pub(super) id: BodyId,
    pub(super) born: Tick,
}

/// One body's recent history, without its inputs.
#[derive(Clone)]
pub(super) struct BodyHistory {
    pub(super) id: BodyId,
    pub(super) needs: Needs,
    /// When something happened to it that no client can repeat, such as an edit.
    pub(super) irregular: TickSet,
    /// When something did that only its owner can.
    pub(super) secret: TickSet,
    /// The tick in which its `parent` spawned it, or before which the host did.
    pub(super) born: Tick,
    pub(super) parent: Option<BodyId>,
    /// Which of the game's child kinds its parent gave it, unless that was the parent's own.
    pub(super) listed_kind: Option<u8>,
    /// The first tick that it was not in.
    pub(super) ended: Option<Tick>,
    /// Its children are a list, from the youngest.
    pub(super) last_child: Option<ChildLink>,
    pub(super) older_sibling: Option<ChildLink>,
    /// The most part slots that it takes on a client, and that it took with any former kind.
    pub(super) parts: u32,
    pub(super) former_parts: u32,
}

impl BodyHistory {
    pub(super) const EMPTY: Self = Self {
        id: BodyId(0),
        needs: Needs::NONE,
        irregular: TickSet(0),
        secret: TickSet(0),
        born: Tick(0),
        parent: None,
        listed_kind: None,
        ended: None,
        last_child: None,
        older_sibling: None,
        parts: 0,
        former_parts: 0,
    };

    /// In how many of the last `ticks` it did something that a peer cannot repeat.
    pub(super) fn irregular_ticks(&self, is_own: bool, ticks: u32) -> u32 {
        self.irregular.count(ticks).max(if is_own { 0 } else { self.secret.count(ticks) })
    }

    /// Makes irregular each tick in which it needed a run of ids that `is_stale`. The world stands at `now`.
    pub(super) fn give_up_runs(
        &mut self,
        now: Tick,
        is_stale: impl Fn(&RangeInclusive<BodyId>) -> bool,
    ) {
        for (_, tick) in self.needs.runs().filter(|(ids, _)| is_stale(ids)) {
            self.irregular.0 |= 1u64.unbounded_shl(now.since(tick) as u32);
        }
    }

    /// Ends it, as of the end of the coming `tick`. A client can step the body up to its end only if that `is_foreseeable`.
    pub(super) fn close(&mut self, tick: Tick, is_foreseeable: bool) {
        // A run of ids is checked against the bodies that there are, so it is of no use once one of them has gone.
        // A closed history will not be told of that.
        self.give_up_runs(tick, |_| true);
        self.irregular.0 = if is_foreseeable { self.irregular.0 << 1 } else { u64::MAX };
        (self.secret.0, self.ended) = (self.secret.0 << 1, Some(tick));
    }
}
