//! A server's match, as a recorder writes it down.

use super::layout::{STATE, write_record};
use super::recorder::Subject;
use super::track_table::TrackTable;
use super::{Edit, RecordError, Recorder, inputs, track};
use crate::format::Writer;
use crate::game::{Game, Simulation};
use crate::geometry::Level;
use crate::world::BodyId;
use crate::{InvalidValue, Tick};

/// A player, and the body that it drives.
pub(crate) type Seat = (u32, Option<BodyId>);

struct Match<'m, 'a, G: Game, Seats> {
    simulation: &'m Simulation<'a, G>,
    seats: Seats,
}

impl Recorder<'_> {
    pub(crate) fn start_match<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        level: u64,
        seats: impl Iterator<Item = Seat>,
    ) -> Result<(), RecordError> {
        let has_room = self.track_table.capacity() >= simulation.world.capacity();
        InvalidValue::require(has_room, "a recorder's bodies", "as many as its server's")?;
        let terms = (simulation.game.identity(), level, simulation.world.config().tick_rate());
        self.start(terms, &mut Match { simulation, seats })
    }

    /// Records an edit that has just been made.
    pub(crate) fn add_match_edit<G: Game>(&mut self, edit: Edit, simulation: &Simulation<'_, G>) {
        // A birth goes before the step in which it happens, which is recorded next.
        let tick = simulation.world.tick() - matches!(edit, Edit::Birth(..)).into();
        self.add_edit(tick, edit, |out| write_values(edit, simulation, out));
    }

    pub(crate) fn begin_match_tick<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        level: &Level<'_>,
        seats: impl Iterator<Item = Seat>,
    ) {
        self.begin_tick(level, &mut Match { simulation, seats });
    }

    /// Records the tick that has just been run.
    pub(crate) fn end_match_tick<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        seats: impl Iterator<Item = Seat>,
    ) {
        self.end_tick(&mut Match { simulation, seats });
    }

    pub(crate) fn stop_match<G: Game>(
        &mut self,
        simulation: &Simulation<'_, G>,
        seats: impl Iterator<Item = Seat>,
    ) {
        self.stop(&mut Match { simulation, seats });
    }
}

impl<G: Game, Seats: Iterator<Item = Seat>> Subject for Match<'_, '_, G, Seats> {
    fn tick(&self) -> Tick {
        self.simulation.world.tick()
    }

    fn digest(&self) -> u64 {
        self.simulation.digest()
    }

    fn write_state(&mut self, out: &mut Writer<'_>) {
        write_record(out, STATE, |out| self.simulation.save(out));
        for (player, body) in &mut self.seats {
            Edit::Join(player).write(out, |_| {});
            if body.is_some() {
                Edit::Assign(player, body).write(out, |_| {});
            }
        }
    }

    fn write_inputs(&mut self, track_table: &mut TrackTable<'_>, out: &mut Writer<'_>) {
        inputs::write(self.simulation, track_table, out);
    }

    fn write_frame(&self, track_table: &mut TrackTable<'_>, out: &mut Writer<'_>) {
        track::write_frame(self.simulation, track_table, out);
    }
}

/// Writes the game's own values that an edit has set.
fn write_values<G: Game>(edit: Edit, simulation: &Simulation<'_, G>, out: &mut Writer<'_>) {
    let actor_of = |id| simulation.world.index_of(id).map(|index| simulation.actor(index));
    match edit {
        Edit::Spawn(id, _) | Edit::SetKind(id) => {
            actor_of(id).into_iter().for_each(|actor| {
                // A playback has every kind that another body is using, or that rules can spawn.
                let is_new = simulation.kinds.users(actor.kind) == 1
                    && !simulation.kinds.is_listed(actor.kind);
                let kind = simulation.kinds.get(actor.kind).filter(|_| is_new);
                out.put(&(actor.kind as u32, kind.is_some()));
                kind.into_iter().for_each(|kind| out.section(|out| out.put(kind)));
                out.put(&(actor.life.seed().map(u64::to_le_bytes), &actor.state));
            })
        }
        Edit::SetState(id) => actor_of(id).into_iter().for_each(|actor| out.put(&actor.state)),
        Edit::SetShared => out.put(&simulation.shared),
        _ => {}
    }
}
