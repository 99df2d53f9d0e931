//! Which bodies of a peer's confirmed world it can step through a frame, and which need their states.
//!
//! A body is *stepped* if all that affected it in those ticks is stepped too. Otherwise it is *left out*:
//! the client drops it for those ticks, and gets its state at their end. So an island goes whole or not at
//! all. But a body that another only reads, and a mover, need none of those that need them.

use core::ops::{Range, RangeInclusive};

use super::journal::Entry;
use super::publish::Moment;
use super::view::{Fit, KnownBody};
use crate::Tick;
use crate::game::Game;
use crate::world::BodyId;

/// A body that has been repaired this often, each within this many seconds of the last, is not stepped for
/// that many. Its rules are not deterministic, and its state is cheaper than its repairs.
const REPAIRS_TO_DISTRUST: u8 = 3;
const REPAIR_MEMORY: u32 = 15;
const DISTRUST_SECONDS: u32 = 10;
/// A fault may be this many frames older than the wrong hash that shows it.
const UNSEEN_FRAMES: u32 = 2;

/// How one known body stands with a peer's confirmed world.
#[derive(Clone, Copy)]
pub(super) struct Member {
    /// That world holds it, as of the last frame.
    pub(super) is_predicted: bool,
    /// When that last changed, for a second or so.
    pub(super) changed_at: Option<Tick>,
    /// These three are of the frame that is being written.
    pub(super) is_newborn: bool,
    pub(super) is_stepped: bool,
    pub(super) needs_repair: bool,
    /// Bit `n` is set if it was left out of the `n`th last frame.
    pub(super) left_out: u8,
    /// It has been hidden since its last state, so what it did meanwhile must not be sent. Or it is the
    /// peer's own, and the host has changed its secrets.
    pub(super) is_spoilt: bool,
    /// The tick of its last state.
    state_at: Tick,
    /// The tick at which the client found its hash wrong, until it has been sent a state.
    wrong_at: Option<Tick>,
    /// How many repairs it has had lately, and the tick of the last.
    repairs: (u8, Tick),
}

impl Member {
    pub(super) const NEW: Self = Self {
        is_predicted: false,
        changed_at: None,
        is_newborn: false,
        is_stepped: false,
        needs_repair: false,
        left_out: 0,
        is_spoilt: false,
        state_at: Tick(0),
        wrong_at: None,
        repairs: (0, Tick(0)),
    };

    /// Notes the client's report, at `now`, of a wrong hash at `tick`. Returns whether that is news.
    pub(super) fn suspect(&mut self, tick: Tick, now: Tick) -> bool {
        let is_unanswered = tick.is_after(self.state_at) && !tick.is_after(now);
        let is_news = self.is_predicted && is_unanswered && self.wrong_at.is_none();
        if is_news {
            (self.wrong_at, self.repairs) = (Some(tick), (self.repairs.0.saturating_add(1), now));
        }
        is_news
    }

    /// Notes that the peer will spawn it at `tick`, if it can step its parent.
    pub(super) fn note_birth(&mut self, tick: Tick) {
        (self.is_predicted, self.is_newborn, self.state_at) = (true, true, tick);
    }

    pub(super) fn note_state(&mut self, tick: Tick) {
        (self.state_at, self.wrong_at, self.is_spoilt) = (tick, None, false);
    }

    pub(super) fn is_distrusted(&self, now: Tick, tick_rate: u32) -> bool {
        let (count, last) = self.repairs;
        count >= REPAIRS_TO_DISTRUST && (last + DISTRUST_SECONDS * tick_rate).is_after(now)
    }

    /// Forgets what is old, long before its tick could wrap.
    fn age(&mut self, now: Tick, tick_rate: u32) {
        let forgotten = now - REPAIR_MEMORY * tick_rate;
        self.state_at = self.state_at.later(forgotten);
        self.wrong_at = self.wrong_at.filter(|_| self.is_predicted);
        self.changed_at.take_if(|&mut then| now.since(then) >= tick_rate as i32);
        if !self.repairs.1.is_after(forgotten) {
            self.repairs = (0, now);
        }
    }
}

/// The places among `known`, which are in id order, of the bodies with these `ids`.
pub(super) fn places_of(known: &[KnownBody], ids: &RangeInclusive<BodyId>) -> Range<usize> {
    let first = known.partition_point(|known| known.id < *ids.start());
    first..first + known[first..].iter().take_while(|known| known.id <= *ids.end()).count()
}

impl<G: Game> Moment<'_, '_, G> {
    /// Whether every body with one of these `ids` is known, and `passes`.
    pub(super) fn are_all(
        &self,
        known: &[KnownBody],
        ids: &RangeInclusive<BodyId>,
        passes: impl Fn(&KnownBody) -> bool,
    ) -> bool {
        let found = &known[places_of(known, ids)];
        let count = || self.simulation.world.indices_of(ids).len();
        found.iter().all(passes)
            && found.len() == if ids.start() == ids.end() { 1 } else { count() }
    }

    /// In how many of the last `ticks` a body did something that this peer cannot repeat.
    pub(super) fn irregular_ticks(entry: &Entry<G::Input>, is_own: bool, ticks: u32) -> u32 {
        entry.irregular.count(ticks).max(if is_own { 0 } else { entry.secret.count(ticks) })
    }

    /// Whether the peer could repeat all that a body has done since `start`, given the bodies that it needed.
    fn is_repeatable(&self, known: &KnownBody, own: Option<BodyId>, start: Tick) -> bool {
        self.entry_of(known).is_some_and(|entry| {
            let ticks = entry.ended.map_or(self.tick(), |ended| ended + 1).since(start) as u32;
            known.fit != Fit::Outdated
                && Self::irregular_ticks(entry, own == Some(known.id), ticks) == 0
                && self.journal.children(entry, start).all(|child| child.is_some())
        })
    }

    /// The most part slots that a known body takes on its client.
    pub(super) fn parts_of(&self, known: &KnownBody) -> usize {
        let former =
            |entry: &Entry<_>| if known.fit == Fit::Outdated { entry.former_parts } else { 0 };
        self.entry_of(known).map_or(0, |entry| entry.parts.max(former(entry)) as usize)
    }

    /// Decides which of the predicted bodies are stepped through the last `ticks`, or none if there are
    /// none, and which of those are repaired.
    pub(super) fn judge_members(&self, known: &mut [KnownBody], own: Option<BodyId>, ticks: u32) {
        let (now, tick_rate) = (self.tick(), self.tick_rate());
        let mut first_fault = None::<Tick>;
        for known in known.iter_mut() {
            let is_repeatable = known.member.is_predicted
                && ticks > 0
                && self.is_repeatable(known, own, now - ticks);
            let member = &mut known.member;
            member.age(now, tick_rate);
            member.is_stepped = is_repeatable
                && !member.is_spoilt
                // A repair is stepped, so that the client can tell what went wrong.
                && (member.wrong_at.is_some() || !member.is_distrusted(now, tick_rate));
            member.needs_repair = member.wrong_at.is_some();
            first_fault =
                first_fault.into_iter().chain(member.wrong_at).min_by_key(|it| it.since(now));
        }
        self.spread(
            known,
            now - ticks,
            |member| member.is_stepped,
            |known, ids| !self.are_all(known, ids, |it| it.member.is_stepped),
            |member| member.is_stepped = false,
        );
        // What a wrong body has affected since is wrong too, and would spoil the repair.
        if let Some(tick) = first_fault {
            self.spread(
                known,
                tick - UNSEEN_FRAMES * self.config.snapshot_interval(),
                |member| member.is_stepped && !member.needs_repair,
                |known, ids| known[places_of(known, ids)].iter().any(|it| it.member.needs_repair),
                |member| member.needs_repair = true,
            );
        }
        for KnownBody { member, .. } in known {
            let is_left_out = member.is_predicted && !member.is_stepped && ticks > 0;
            member.left_out = member.left_out << 1 | u8::from(is_left_out);
        }
    }

    /// Taints each body that `is_clean` and has, `since` some tick, needed some that `are_tainted`, until
    /// there are no more.
    fn spread(
        &self,
        known: &mut [KnownBody],
        since: Tick,
        is_clean: impl Fn(&Member) -> bool,
        are_tainted: impl Fn(&[KnownBody], &RangeInclusive<BodyId>) -> bool,
        taint: impl Fn(&mut Member),
    ) {
        // Going each way in turn gets along a row of bodies in two passes.
        for is_backward in [false, true].into_iter().cycle() {
            let mut has_spread = false;
            for turn in 0..known.len() {
                let place = if is_backward { known.len() - 1 - turn } else { turn };
                if is_clean(&known[place].member)
                    && let Some(entry) = self.entry_of(&known[place])
                    && entry.needs.since(since).any(|ids| are_tainted(known, &ids))
                {
                    taint(&mut known[place].member);
                    has_spread = true;
                }
            }
            if !has_spread {
                return;
            }
        }
    }
}
