//! The client's world, run ahead of the server and pulled back into line by its snapshots.

use super::ClientError;
use super::events::EventLog;
use super::outcome::Outcome;
use super::roster::Roster;
use crate::Tick;
use crate::dynamics::Motion;
use crate::game::{Feed, Game, Simulation};
use crate::geometry::Level;
use crate::math::hash;

use crate::net::packet::same_bytes;
use crate::net::record::Record;
use crate::net::snapshot::{MAX_PREDICTED, Snapshot};
use crate::net::wire::Reader;
use crate::net::{Move, MoveRing};
use crate::storage::Storage;
use crate::world::{BodyId, Shown};

/// A move has no input where one could not have reached the server in time. Its state is the
/// digest of its [`Outcome`].
pub(super) type Moves<'a, Input> = MoveRing<Option<Input>, u64, Storage<'a, MoveSlot<Input>>>;
pub(super) type MoveSlot<Input> = Option<Move<Option<Input>, u64>>;

pub(super) struct Prediction<'a, G: Game> {
    pub(super) simulation: Simulation<'a, G>,
    pub(super) events: EventLog<'a>,
    /// The outcome of each pending move, at its tick modulo their number. That is a power of two, so
    /// that it divides the range of a tick.
    outcomes: Storage<'a, Outcome>,
    /// The bodies as the last tick began, unless the world has been restored since.
    previous: heapless::Vec<(BodyId, Shown), MAX_PREDICTED>,
    /// The body that our inputs drive.
    pub(super) own: Option<BodyId>,
    /// A hash of the shared data's bytes.
    shared: u64,
    pub(super) ticks_replayed: u64,
}

/// How a snapshot compares with the prediction of its tick.
pub(super) struct Comparison {
    /// How far a mispredicted body is out of place, in metres.
    pub(super) error: Option<f32>,
    /// Whether a replay would only repeat the pending moves.
    pub(super) is_settled: bool,
}

impl<'a, G: Game> Prediction<'a, G> {
    pub(super) fn new(
        simulation: Simulation<'a, G>,
        events: EventLog<'a>,
        outcomes: Storage<'a, Outcome>,
    ) -> Self {
        let previous = heapless::Vec::new();
        Self { simulation, events, outcomes, previous, own: None, shared: 0, ticks_replayed: 0 }
    }

    /// How many ticks it can run past a snapshot.
    pub(super) fn move_capacity(&self) -> u32 {
        self.outcomes.len() as u32
    }

    fn place_of(&self, tick: Tick) -> usize {
        (tick.0 % self.move_capacity()) as usize
    }

    pub(super) fn previous(&self, id: BodyId) -> Option<Shown> {
        self.previous.iter().find(|(other, _)| *other == id).map(|&(_, shown)| shown)
    }

    /// Runs one tick, and returns the digest of its outcome.
    pub(super) fn run(&mut self, level: &Level<'_>, input: Option<G::Input>) -> u64 {
        let tick = self.simulation.world.tick();
        let own = self.own.and_then(|id| self.simulation.world.index_of(id));
        if let (Some(input), Some(index)) = (input, own) {
            self.simulation.actor_mut(index).feed = Some(Feed { input, tick });
        }
        self.previous = self.simulation.world.bodies().map(|it| (it.id(), Shown::of(it))).collect();
        self.simulation.tick(level);
        self.events.record(self.simulation.world.events());
        let place = self.place_of(tick);
        let outcome = &mut self.outcomes[place];
        *outcome = Outcome::of(&self.simulation);
        outcome.digest()
    }

    /// Compares `snapshot` with the move that led to its tick, if that is pending, and takes the
    /// other players' newer inputs from it.
    pub(super) fn compare(
        &mut self,
        snapshot: &Snapshot,
        roster: &Roster<'_, G::State>,
        moves: &Moves<'_, G::Input>,
    ) -> Option<Comparison> {
        let predicted = moves.get(snapshot.tick - 1)?;
        let later = || moves.iter().filter(|later| later.tick.is_after(predicted.tick));
        // A move without input ran on a guess from a feed that has since been overwritten.
        let mut is_settled = later().next().is_some_and(|next| next.input.is_some())
            && self.own == snapshot.own
            && self.simulation.parts.limit == part_limit(snapshot)
            && self.shared == hash(snapshot.shared());
        let mut truth = Outcome::EMPTY;
        let mut teleported = heapless::Vec::<BodyId, MAX_PREDICTED>::new();
        for (id, _, record) in known_records::<G>(snapshot, roster) {
            truth.add(id, record.fingerprint, record.physics.motion().position);
            let index = self.simulation.world.index_of(id);
            is_settled &= index.is_some();
            // Only the server teleports, so the count now is that on every predicted tick.
            let count = index.map(|index| self.simulation.world.body_at(index).teleports());
            if count != Some(record.physics.teleports()) {
                let _ = teleported.push(id);
            }
            if let Some(index) = index.filter(|_| Some(id) != self.own) {
                let old =
                    core::mem::replace(&mut self.simulation.actor_mut(index).feed, record.feed);
                let input = |feed, tick| Feed::input_at(feed, &self.simulation.game, tick);
                let mut ticks = later().map(|later| later.tick);
                is_settled &= ticks.all(|at| same_bytes(&input(old, at), &input(record.feed, at)));
            }
        }
        Some(Comparison {
            error: self.outcomes[self.place_of(predicted.tick)].error_against(&truth, &teleported),
            is_settled: is_settled && predicted.end_state == truth.digest(),
        })
    }

    /// Makes the world what `snapshot` says, and runs the later moves again. A body that cannot be
    /// built is left out, and reported afterwards.
    pub(super) fn rewind_and_replay(
        &mut self,
        snapshot: &Snapshot,
        roster: &Roster<'_, G::State>,
        moves: &mut Moves<'_, G::Input>,
        level: &Level<'_>,
    ) -> Result<(), ClientError> {
        let restored = self.restore(snapshot, roster);
        // The world is the state that is replayed; the buffer only keeps each move's digest.
        let _ = moves.correct(snapshot.tick - 1, 0, |digest, _, &input| {
            *digest = self.run(level, input);
            self.ticks_replayed += 1;
        });
        restored
    }

    fn restore(
        &mut self,
        snapshot: &Snapshot,
        roster: &Roster<'_, G::State>,
    ) -> Result<(), ClientError> {
        let simulation = &mut self.simulation;
        simulation.clear();
        simulation.parts.limit = part_limit(snapshot);
        self.previous.clear();
        simulation.world.set_tick(snapshot.tick);
        simulation.shared = Reader::new(snapshot.shared()).value("shared data").unwrap_or_default();
        (self.own, self.shared) = (snapshot.own, hash(snapshot.shared()));
        // A body may be out of bounds, where it could not be inserted.
        let inside = Motion::at(simulation.world.config().bounds().center());
        let mut result = Ok(());
        for (id, kind, record) in known_records::<G>(snapshot, roster) {
            match simulation.insert(id, (kind, None), record.state, inside) {
                Ok(index) => {
                    simulation.world.set_state(index, &record.physics);
                    simulation.actor_mut(index).feed = record.feed;
                }
                Err(cause) => result = Err(ClientError::BadBody(cause)),
            }
        }
        result
    }
}

/// The snapshot's bodies whose kinds have come, each with its kind's slot. The records were checked
/// when the snapshot was accepted.
fn known_records<G: Game>(
    snapshot: &Snapshot,
    roster: &Roster<'_, G::State>,
) -> impl Iterator<Item = (BodyId, usize, Record<G>)> {
    snapshot.records().filter_map(|(id, bytes)| {
        Some((id, roster.get(id)?.kind, Record::read(bytes, snapshot.tick).ok()?))
    })
}

fn part_limit(snapshot: &Snapshot) -> usize {
    snapshot.part_limit.map_or(usize::MAX, |limit| limit as usize)
}
