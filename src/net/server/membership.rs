//! Which bodies of a peer's confirmed world it can step through a frame, and which need their states.
//!
//! A body is *stepped* if all that affected it in those ticks is stepped too. Otherwise it is *left out*:
//! the client drops it for those ticks, and gets its state at their end. So an island goes whole or not at
//! all. But a body that another only reads, and a mover, need none of those that need them.

use core::ops::{Range, RangeInclusive};

use super::journal::is_scattered;
use super::known_body::{Fit, KnownBody, Member};
use super::moment::Moment;
use super::peer_histories::Histories;
use crate::Tick;
use crate::game::Game;
use crate::world::BodyId;

/// A fault may be this many frames older than the wrong hash that shows it.
const UNSEEN_FRAMES: u32 = 2;

/// The places among `known`, which are in id order, of the bodies with these `ids`.
pub(super) fn places_of(known: &[KnownBody], ids: &RangeInclusive<BodyId>) -> Range<usize> {
    let first = known.partition_point(|known| known.id < *ids.start());
    first..first + known[first..].iter().take_while(|known| known.id <= *ids.end()).count()
}

impl<G: Game> Moment<'_, '_, G> {
    /// Whether every body with one of these `ids` is known, and `passes`. That is never said of a scattered run.
    pub(super) fn are_all(
        &self,
        known: &[KnownBody],
        ids: &RangeInclusive<BodyId>,
        passes: impl Fn(&KnownBody) -> bool,
    ) -> bool {
        let found = &known[places_of(known, ids)];
        let count = || self.simulation.world.indices_of(ids).len();
        found.iter().all(passes)
            && !is_scattered(ids)
            && found.len() == if ids.start() == ids.end() { 1 } else { count() }
    }

    /// Whether the peer could repeat all that a body has done since `start`, given the bodies that it needed.
    fn is_repeatable(
        &self,
        histories: &Histories<'_, '_, G>,
        known: &KnownBody,
        own: Option<BodyId>,
        start: Tick,
    ) -> bool {
        histories.of(known).is_some_and(|history| {
            let ticks = history.ended.map_or(self.tick(), |ended| ended + 1).since(start) as u32;
            known.fit != Fit::Outdated
                && history.irregular_ticks(own == Some(known.id), ticks) == 0
                && histories.children(history, start).all(|child| child.is_some())
        })
    }

    /// Decides which of the predicted bodies are stepped through the last `ticks`, or none if there are
    /// none, and which of those are repaired.
    pub(super) fn judge_members(
        &self,
        histories: &Histories<'_, '_, G>,
        known: &mut [KnownBody],
        own: Option<BodyId>,
        ticks: u32,
    ) {
        let (now, tick_rate) = (self.tick(), self.tick_rate());
        let mut first_fault = None::<Tick>;
        for known in known.iter_mut() {
            let is_repeatable = known.member.is_predicted
                && ticks > 0
                && self.is_repeatable(histories, known, own, now - ticks);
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
        spread(
            histories,
            known,
            now - ticks,
            |member| member.is_stepped,
            |known, ids| !self.are_all(known, ids, |it| it.member.is_stepped),
            |member| member.is_stepped = false,
        );
        // What a wrong body has affected since is wrong too, and would spoil the repair.
        if let Some(tick) = first_fault {
            spread(
                histories,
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
}

/// Taints each body that `is_clean` and has, `since` some tick, needed some that `are_tainted`, until
/// there are no more.
fn spread<G: Game>(
    histories: &Histories<'_, '_, G>,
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
                && let Some(history) = histories.of(&known[place])
                && history.needs.since(since).any(|ids| are_tainted(known, &ids))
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
