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
use super::prediction::{Prediction, Runner, Status};
use crate::Tick;
use crate::game::{Game, Kinds, Population, Simulation};
use crate::geometry::Level;
use crate::world::Needs;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Idle,
    Replaying,
    /// More bodies are being brought to this tick, where the others are parked.
    CatchingUp(Tick),
}

impl<'a, G: Game> Prediction<'a, G> {
    /// Call it after a [rebase](Self::rebase) on the confirmed world, which stands at `start`. A replay that
    /// `is_urgent` is not spread.
    pub(super) fn begin_replay(&mut self, start: Tick, is_urgent: bool) {
        if self.has(Status::Mispredicted) {
            if self.settings.part_limit.is_some() {
                // Any body's growth may decide another's.
                self.doubt_all();
            }
            self.ticks_replayed += self.moves.len() as u64;
            self.replay.world.set_tick(start);
            self.allowance.begin(is_urgent);
            self.stage = Stage::Replaying;
        }
        self.population.world.set_tick(start + self.moves.len() as u32);
    }

    pub(super) fn is_replaying(&self) -> bool {
        self.stage != Stage::Idle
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
                Stage::Idle => return,
                Stage::CatchingUp(end) if tick == end => {
                    self.rejoin(&mut simulation.kinds);
                    has_unseen_moves = true;
                }
                Stage::Replaying if core::mem::take(&mut has_unseen_moves) => {
                    events.undo_after(tick, |id| self.replay.world.index_of(id).is_some());
                    if self.has(Status::Mispredicted) || self.mark_misled(simulation.world.tick()) {
                        copy_all(&self.replay, &mut self.parked, &mut simulation.kinds);
                        self.begin_catching_up(simulation, tick);
                    }
                }
                Stage::Replaying if tick == self.population.world.tick() => {
                    copy_all(&self.replay, &mut self.population, &mut simulation.kinds);
                    self.members_mut().iter_mut().for_each(|member| member.status = Status::Right);
                    self.end_replay(&mut simulation.kinds);
                }
                _ if self.allowance.is_spent() => return,
                // They repeat their moves, so their marks and events stand.
                Stage::CatchingUp(_) => self.run_move(simulation, level),
                Stage::Replaying => self.try_tick(simulation, level, events),
            }
        }
    }

    pub(super) fn end_replay(&mut self, kinds: &mut Kinds<'_, G::Kind>) {
        self.replay.clear(kinds);
        self.parked.clear(kinds);
        self.stage = Stage::Idle;
    }

    fn has(&mut self, status: Status) -> bool {
        self.members_mut().iter().any(|member| member.status == status)
    }

    /// Replays one tick. It does not count if it reaches a body that is not being replayed.
    fn try_tick(
        &mut self,
        simulation: &mut Simulation<'a, G>,
        level: &Level<'_>,
        events: &mut EventLog<'_>,
    ) {
        let tick = self.replay.world.tick();
        let has_bystanders = self.replay.world.len() < self.population.world.len();
        if has_bystanders {
            copy_all(&self.replay, &mut self.parked, &mut simulation.kinds);
        }
        self.run_move(simulation, level);
        self.mark(Runner::Replay, simulation, tick);
        if has_bystanders && self.mark_reached(tick) {
            self.begin_catching_up(simulation, tick);
        } else {
            self.replay.world.last_events().for_each(|event| events.predict(event, false));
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
        for (index, replayed) in self.replay.world.bodies().enumerate() {
            let (ours, radius) =
                (marks[self.members[self.places[index]].slot], replayed.bounding_radius());
            for (member, body) in self.members.iter_mut().zip(self.population.world.bodies()) {
                if member.status == Status::Right
                    && ours.may_meet(radius, &marks[member.slot], body.bounding_radius())
                {
                    (member.status, has_reached) = (Status::Mispredicted, true);
                }
            }
        }
        has_reached
    }

    /// Marks the bystanders that, in a move made during the replay, have met the old prediction of a
    /// replayed body. Returns whether there are any.
    fn mark_misled(&mut self, start: Tick) -> bool {
        let (world, mut has_found) = (&self.population.world, false);
        for index in 0..world.len() {
            let member = &self.members[index];
            let needed = || member.needs.since(start).flat_map(|ids| world.indices_of(&ids));
            if member.status == Status::Right
                && needed().any(|other| self.members[other].status == Status::Replaying)
            {
                (self.members[index].status, has_found) = (Status::Mispredicted, true);
            }
        }
        has_found
    }

    /// Fills the replay's world with the marked bodies, as the confirmed one has them. Those that it held are
    /// parked at `tick`.
    fn begin_catching_up(&mut self, simulation: &mut Simulation<'a, G>, tick: Tick) {
        let start = simulation.world.tick();
        self.spread_doubt(start);
        self.replay.clear(&mut simulation.kinds);
        self.replay.world.set_tick(start);
        for index in 0..self.population.world.len() {
            let member = &mut self.members[index];
            if member.status == Status::Mispredicted {
                (member.status, member.needs) = (Status::Replaying, Needs::NONE);
                let _ = self.replay.copy_from(&simulation.population, index, &mut simulation.kinds);
            }
        }
        self.find_places();
        self.stage = Stage::CatchingUp(tick);
    }

    fn rejoin(&mut self, kinds: &mut Kinds<'_, G::Kind>) {
        copy_all(&self.parked, &mut self.replay, kinds);
        self.find_places();
        self.stage = Stage::Replaying;
    }

    /// Marks each body that a marked one has needed since `start`, or has been needed by.
    fn spread_doubt(&mut self, start: Tick) {
        let (world, mut has_spread) = (&self.population.world, true);
        while core::mem::take(&mut has_spread) {
            for index in 0..world.len() {
                let (status, needs) =
                    (self.members[index].status, self.members[index].needs.clone());
                for other in needs.since(start).flat_map(|ids| world.indices_of(&ids)) {
                    let doubted = match (status, self.members[other].status) {
                        (Status::Mispredicted, Status::Right) => other,
                        (Status::Right, Status::Mispredicted) => index,
                        _ => continue,
                    };
                    (self.members[doubted].status, has_spread) = (Status::Mispredicted, true);
                }
            }
        }
    }

    fn find_places(&mut self) {
        let places =
            self.replay.world.bodies().filter_map(|body| self.population.world.index_of(body.id()));
        self.places.iter_mut().zip(places).for_each(|(place, index)| *place = index);
    }
}

/// A body that has outgrown the part slots of `to` stays as it was there, and is corrected.
fn copy_all<'a, G: Game>(
    from: &Population<'a, G>,
    to: &mut Population<'a, G>,
    kinds: &mut Kinds<'_, G::Kind>,
) {
    (0..from.world.len()).for_each(|index| _ = to.copy_from(from, index, kinds));
}
