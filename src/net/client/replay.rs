//! Replays the pending moves of the mispredicted bodies alone.
//!
//! They are taken from the confirmed world into one of their own, with all that they affected or were
//! affected by. Any other body keeps its moves, unless a replayed one now comes into the box that it
//! covered in some tick. It is then caught up to that tick by itself, and the tick is run again with it.
//! Locality makes the result that of replaying all, bit for bit.
//!
//! A large replay goes on over a few frames. The confirmed world waits for it, and the old prediction is
//! drawn and takes the new moves.

use super::events::EventLog;
use super::members::{Member, MemberState};
use super::prediction::{Prediction, ReplayState, Runner};
use crate::Tick;
use crate::game::{Game, Kinds, Population, Simulation};
use crate::geometry::Level;
use crate::world::{BodyId, Needs};

impl<'a, G: Game> Prediction<'a, G> {
    /// Call it after a [rebase](Self::rebase) on the confirmed world, which stands at `start`. A replay that
    /// `is_urgent` is not spread.
    pub(super) fn begin_replay(&mut self, start: Tick, is_urgent: bool) {
        if self.members.any_is(MemberState::Mispredicted) {
            if self.settings.part_limit.is_some() {
                // Any body's growth may decide another's.
                self.members.set_all(MemberState::Mispredicted);
            }
            self.ticks_replayed += self.moves.len() as u64;
            self.replay.world.set_tick(start);
            self.allowance.begin(is_urgent);
            self.stage = ReplayState::Replaying;
        }
        self.population.world.set_tick(start + self.moves.len() as u32);
    }

    pub(super) fn is_replaying(&self) -> bool {
        self.stage != ReplayState::Idle
    }

    /// Goes on with the replay until it ends or the allowance does. `simulation` holds the confirmed world.
    pub(super) fn replay(
        &mut self,
        simulation: &mut Simulation<'a, G>,
        level: &Level<'_>,
        events: &mut EventLog<'_>,
    ) {
        let mut has_unseen_moves = true;
        loop {
            let tick = self.replay.world.tick();
            match self.stage {
                ReplayState::Idle => return,
                ReplayState::CatchingUp(end) if tick == end => {
                    copy_all(&self.parked, &mut self.replay, |_| false, &mut simulation.kinds);
                    (self.stage, has_unseen_moves) = (ReplayState::Replaying, true);
                }
                ReplayState::Replaying if core::mem::take(&mut has_unseen_moves) => {
                    events.undo_after(tick, |id| self.members.is_replaying(id));
                    if self.members.any_is(MemberState::Mispredicted)
                        || self.mark_misled(simulation.world.tick())
                    {
                        self.park(&mut simulation.kinds);
                        self.begin_catching_up(simulation, tick);
                    }
                }
                ReplayState::Replaying if tick == self.population.world.tick() => {
                    let is_replayed = |id| self.members.is_replaying(id);
                    copy_all(
                        &self.replay,
                        &mut self.population,
                        is_replayed,
                        &mut simulation.kinds,
                    );
                    self.members.set_all(MemberState::Right);
                    self.has_new_cast = true;
                    self.end_replay(&mut simulation.kinds);
                }
                _ if self.allowance.is_spent() => return,
                // They repeat their moves, so their events stand.
                ReplayState::CatchingUp(_) => self.run_move(simulation, level),
                ReplayState::Replaying => self.try_tick(simulation, level, events),
            }
        }
    }

    pub(super) fn end_replay(&mut self, kinds: &mut Kinds<'_, G::Kind>) {
        self.replay.clear(kinds);
        self.parked.clear(kinds);
        self.stage = ReplayState::Idle;
    }

    fn park(&mut self, kinds: &mut Kinds<'_, G::Kind>) {
        copy_all(&self.replay, &mut self.parked, |_| true, kinds);
    }

    /// Replays one tick. It does not count if it reaches a body that is not being replayed.
    fn try_tick(
        &mut self,
        simulation: &mut Simulation<'a, G>,
        level: &Level<'_>,
        events: &mut EventLog<'_>,
    ) {
        let tick = self.replay.world.tick();
        let has_bystanders = self.members.any_is(MemberState::Right);
        if has_bystanders {
            self.park(&mut simulation.kinds);
        }
        self.run_move(simulation, level);
        if has_bystanders && self.mark_reached(tick) {
            self.begin_catching_up(simulation, tick);
        } else {
            let kind_of = |id| self.replay.kind_serial(id, &simulation.kinds);
            self.replay
                .world
                .last_events()
                .for_each(|event| events.predict(event, false, &kind_of));
        }
    }

    fn run_move(&mut self, simulation: &mut Simulation<'a, G>, level: &Level<'_>) {
        let input = self.moves.get(self.replay.world.tick()).and_then(|pending| pending.input);
        self.run(Runner::Replay, simulation, (level, input));
        self.moves_replayed += self.replay.world.len() as u64;
        self.allowance.spend(self.replay.waking_count());
    }

    /// Marks the bystanders that the replay of `tick` may have met. Returns whether there are any.
    fn mark_reached(&mut self, tick: Tick) -> bool {
        let (marks, mut has_reached) = (&*self.marks.of(tick).1, false);
        for place in 0..self.members.len() {
            let Member { status: MemberState::Replaying, slot, radius, .. } = self.members[place]
            else {
                continue;
            };
            for member in
                self.members.iter_mut().filter(|member| member.status == MemberState::Right)
            {
                if marks[slot].may_meet(radius, &marks[member.slot], member.radius) {
                    (member.status, has_reached) = (MemberState::Mispredicted, true);
                }
            }
            // A joint reaches beyond any box.
            let needs = self.members[place].needs.clone();
            for ids in needs.since(tick).filter(|ids| ids.start() == ids.end()) {
                for other in self.members.places_of(&ids) {
                    if self.members[other].status == MemberState::Right {
                        (self.members[other].status, has_reached) =
                            (MemberState::Mispredicted, true);
                    }
                }
            }
        }
        has_reached
    }

    /// Marks the bystanders that, in a move made during the replay, have met the old prediction of a
    /// replayed body. Returns whether there are any.
    fn mark_misled(&mut self, start: Tick) -> bool {
        let (members, mut has_found) = (&mut self.members, false);
        for place in 0..members.len() {
            let needed =
                || members[place].needs.since(start).flat_map(|ids| members.places_of(&ids));
            if members[place].status == MemberState::Right
                && needed().any(|other| members[other].status == MemberState::Replaying)
            {
                (members[place].status, has_found) = (MemberState::Mispredicted, true);
            }
        }
        has_found
    }

    /// Fills the replay's world with the marked bodies, as the confirmed one has them. Those that it held are
    /// parked at `tick`.
    fn begin_catching_up(&mut self, simulation: &mut Simulation<'a, G>, tick: Tick) {
        let Simulation { population: confirmed, kinds, .. } = simulation;
        self.members.spread_doubt(confirmed.world.tick());
        self.replay.clear(kinds);
        self.replay.world.set_tick(confirmed.world.tick());
        for member in self.members.iter_mut().filter(|it| it.status == MemberState::Mispredicted) {
            (member.status, member.needs) = (MemberState::Replaying, Needs::NONE);
            // One that the confirmed world lacks may be spawned again.
            if let Some(index) = confirmed.world.index_of(member.id) {
                let _ = self.replay.copy_from(confirmed, index, kinds);
            }
        }
        self.stage = ReplayState::CatchingUp(tick);
    }
}

/// Gives `to` the bodies of `from`, and takes from it any others that it `is_to_lose`. A body that has outgrown
/// the part slots of `to` stays as it was there, and is corrected.
fn copy_all<'a, G: Game>(
    from: &Population<'a, G>,
    to: &mut Population<'a, G>,
    is_to_lose: impl Fn(BodyId) -> bool,
    kinds: &mut Kinds<'_, G::Kind>,
) {
    for index in (0..to.world.len()).rev() {
        let id = to.world.body_at(index).id();
        if is_to_lose(id) && from.world.index_of(id).is_none() {
            to.evict(index, kinds);
        }
    }
    (0..from.world.len()).for_each(|index| _ = to.copy_from(from, index, kinds));
}
