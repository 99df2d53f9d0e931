//! Replays the pending moves of the mispredicted bodies alone.
//!
//! They are taken from the confirmed world into one of their own, with all that they affected or were
//! affected by. Any other body keeps its moves, unless a replayed one now comes into the box that it
//! covered in some tick. It is then caught up to that tick by itself, and the tick is run again with it.
//! Locality makes the result that of replaying all, bit for bit.

use super::events::EventLog;
use super::prediction::{Prediction, Runner, Status};
use crate::Tick;
use crate::game::{Game, Simulation};
use crate::geometry::Level;
use crate::world::Needs;

impl<'a, G: Game> Prediction<'a, G> {
    /// `simulation` holds the confirmed world, on which this has been [rebased](Self::rebase).
    pub(super) fn replay(
        &mut self,
        simulation: &mut Simulation<'a, G>,
        level: &Level<'_>,
        events: &mut EventLog<'_>,
    ) {
        let (start, ticks) = (simulation.world.tick(), self.moves.len() as u32);
        if self.has(Status::Mispredicted) {
            if self.settings.part_limit.is_some() {
                // Any body's growth may decide another's.
                self.doubt_all();
            }
            self.ticks_replayed += u64::from(ticks);
            self.bring_in(simulation, level, start, events);
            for tick in (0..ticks).map(|passed| start + passed) {
                while !self.try_tick(simulation, level, tick) {
                    self.bring_in(simulation, level, tick, events);
                }
                self.replay.world.last_events().for_each(|event| events.predict(event, false));
            }
            self.put_back(simulation);
            self.replay.clear(&mut simulation.kinds);
            self.members_mut().iter_mut().for_each(|member| member.status = Status::Right);
        }
        self.population.world.set_tick(start + ticks);
    }

    fn has(&mut self, status: Status) -> bool {
        self.members_mut().iter().any(|member| member.status == status)
    }

    /// Replays one tick, and returns whether that reached no body which is not being replayed. If it did,
    /// those are marked, and the replayed bodies have been put back as the tick found them.
    fn try_tick(
        &mut self,
        simulation: &mut Simulation<'a, G>,
        level: &Level<'_>,
        tick: Tick,
    ) -> bool {
        let has_bystanders = self.replay.world.len() < self.population.world.len();
        if has_bystanders {
            self.put_back(simulation);
        }
        self.run_move(simulation, level, tick);
        self.mark(Runner::Replay, simulation, tick);
        !has_bystanders || !self.mark_reached(tick)
    }

    fn run_move(&mut self, simulation: &mut Simulation<'a, G>, level: &Level<'_>, tick: Tick) {
        let input = self.moves.get(tick).and_then(|pending| pending.input);
        self.run(Runner::Replay, simulation, (level, input));
        self.moves_replayed += self.replay.world.len() as u64;
    }

    /// Returns whether it found any.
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

    /// Makes the replay's world hold the marked bodies at `tick`, and those that it held before.
    fn bring_in(
        &mut self,
        simulation: &mut Simulation<'a, G>,
        level: &Level<'_>,
        tick: Tick,
        events: &mut EventLog<'_>,
    ) {
        let start = simulation.world.tick();
        self.spread_doubt(start);
        self.replay.clear(&mut simulation.kinds);
        self.replay.world.set_tick(start);
        for index in 0..self.population.world.len() {
            if self.members[index].status == Status::Mispredicted {
                self.members[index].needs = Needs::NONE;
                let _ = self.replay.copy_from(&simulation.population, index, &mut simulation.kinds);
            }
        }
        self.find_places();
        events.undo_after(tick, |id| self.replay.world.index_of(id).is_some());
        // They repeat their moves, so their marks and events up to here stand.
        (0..tick.since(start) as u32)
            .for_each(|passed| self.run_move(simulation, level, start + passed));

        for index in 0..self.population.world.len() {
            let member = &mut self.members[index];
            if member.status == Status::Replaying {
                let _ = self.replay.copy_from(&self.population, index, &mut simulation.kinds);
            } else if member.status == Status::Mispredicted {
                member.status = Status::Replaying;
            }
        }
        self.find_places();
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

    /// Copies the replayed bodies into the predicted world. One that has outgrown the part slots there stays
    /// as it was, and is corrected.
    fn put_back(&mut self, simulation: &mut Simulation<'a, G>) {
        for index in 0..self.replay.world.len() {
            let _ = self.population.copy_from(&self.replay, index, &mut simulation.kinds);
        }
    }
}
