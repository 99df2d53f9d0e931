//! The predicted world: the confirmed one, and then the moves that the server has yet to answer.

use super::allowance::Allowance;
use super::events::EventLog;
use super::marks::{Footprint, Mark, Marks};
use super::members::{MemberState, Members};
use super::tracker::Tracker;
use crate::Tick;
use crate::game::{Game, Kinds, LastInput, Population, Simulation};
use crate::geometry::Level;
use crate::math::Position;
use crate::net::replication::bits::BitReader;
use crate::net::replication::frame::Settings;
use crate::net::replication::inputs::{FORECAST_TICKS, InputCode};
use crate::net::transport::wire::{PacketError, require};
use crate::net::{Move, MoveRing};
use crate::storage::Storage;
use crate::world::BodyId;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReplayState {
    Idle,
    Replaying,
    /// More bodies are being brought to this tick, where the others are parked.
    CatchingUp(Tick),
}

/// A move has no input where one could not have reached the server in time.
pub(super) type Moves<'a, Input> = MoveRing<Option<Input>, (), Storage<'a, MoveSlot<Input>>>;
pub(super) type MoveSlot<Input> = Option<Move<Option<Input>, ()>>;

/// Which of the prediction's two worlds runs a tick.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Runner {
    Whole,
    Replay,
}

pub(super) struct Prediction<'a, G: Game> {
    /// It stands after the pending moves.
    pub(super) population: Population<'a, G>,
    /// Every body of that world is one, and between advances so is every body of the confirmed world.
    pub(super) members: Members<'a, G::Input>,
    /// Bodies have come into the predicted world or gone from it, and the picture has yet to follow.
    pub(super) has_new_cast: bool,
    /// The bodies that are being replayed.
    pub(super) replay: Population<'a, G>,
    /// Those bodies as the replay's last tick found them.
    pub(super) parked: Population<'a, G>,
    pub(super) stage: ReplayState,
    pub(super) allowance: Allowance,
    pub(super) marks: Marks<'a>,
    /// One for each tick from `start` on.
    pub(super) moves: Moves<'a, G::Input>,
    /// The tick of the confirmed world that it starts from.
    pub(super) start: Option<Tick>,
    pub(super) settings: Settings,
    pub(super) ticks_replayed: u64,
    pub(super) moves_replayed: u64,
}

impl<'a, G: Game> Prediction<'a, G> {
    pub(super) fn new(
        [population, replay, parked]: [Population<'a, G>; 3],
        allowance: Allowance,
        members: Members<'a, G::Input>,
        marks: Marks<'a>,
        moves: Moves<'a, G::Input>,
    ) -> Self {
        let (start, settings) = (None, Settings::default());
        Self {
            population,
            members,
            has_new_cast: false,
            replay,
            parked,
            stage: ReplayState::Idle,
            allowance,
            marks,
            moves,
            start,
            settings,
            ticks_replayed: 0,
            moves_replayed: 0,
        }
    }

    /// The tick of the next move.
    pub(super) fn end(&self) -> Option<Tick> {
        Some(self.start? + self.moves.len() as u32)
    }

    /// Runs a new move, if there is room to remember it. Returns whether there was.
    pub(super) fn advance(
        &mut self,
        simulation: &mut Simulation<'a, G>,
        (level, input): (&Level<'_>, Option<G::Input>),
        events: &mut EventLog<'_>,
    ) -> bool {
        let world = &self.population.world;
        let (tick, first) = (world.tick(), world.bodies().next());
        if self.moves.push(tick, input, ()).is_err() {
            return false;
        }
        let own = self.settings.own.and_then(|id| world.body(id).ok());
        *self.marks.of(tick).0 = own.or(first).map_or(Position::ORIGIN, |body| body.position());
        self.run(Runner::Whole, simulation, (level, input));
        let is_replayed = |id| self.members.is_replaying(id);
        for event in self.population.world.last_events() {
            // An old prediction may come to an event that the replay has had. If not, the replay reports it.
            let is_outdated = is_replayed(event.body) || event.other.is_some_and(is_replayed);
            if !(is_outdated && events.has_one_like(&event)) {
                events
                    .predict(event, true, &|id| self.population.kind_serial(id, &simulation.kinds));
            }
        }
        true
    }

    /// Drops the moves from `tick` on.
    pub(super) fn withdraw(&mut self, tick: Tick) {
        self.moves.truncate(tick);
        self.members.set_all(MemberState::Mispredicted);
    }

    /// Runs one tick, in which the player's body gets `input`, and remembers each body's move.
    pub(super) fn run(
        &mut self,
        runner: Runner,
        simulation: &mut Simulation<'a, G>,
        (level, input): (&Level<'_>, Option<G::Input>),
    ) {
        let Self { members, marks, has_new_cast, settings: Settings { own, .. }, .. } = self;
        let is_replay = runner == Runner::Replay;
        let population = if is_replay { &mut self.replay } else { &mut self.population };
        let (tick, len) = (population.world.tick(), population.world.len());
        // Bodies that are catching up repeat their moves, and the parked ones' marks stand.
        if !matches!((runner, self.stage), (Runner::Replay, ReplayState::CatchingUp(_))) {
            let (running, old) =
                (|it: MemberState| !is_replay || it == MemberState::Replaying, marks.of(tick).1);
            members
                .iter()
                .filter(|it| running(it.status))
                .for_each(|it| old[it.slot] = Mark::ABSENT);
        }
        members.match_with(&population.world);
        for index in 0..len {
            let (member, last_input) =
                (members.of(index), &mut population.actor_mut(index).last_input);
            member.footprint = Footprint::NONE;
            *last_input = match Some(member.id) == *own {
                true => input.map(|input| LastInput { input, tick }).or(*last_input),
                false => member.forecast.feed_at(tick),
            };
        }
        let mut tracker = Tracker { members, len, marks, own: *own, tick, is_replay, has_new_cast };
        core::mem::swap(&mut simulation.population, population);
        simulation.tick(level, Some(&mut tracker));
        core::mem::swap(&mut simulation.population, population);

        let (&mut origin, marks) = marks.of(tick);
        for (index, body) in population.world.bodies().enumerate() {
            let (member, actor) = (members.of(index), population.actor(index));
            let values =
                (population.fingerprint(index, &actor.state).0, simulation.reach_of(actor));
            marks[member.slot] = Mark::new(body, values, &member.footprint, origin);
            member.radius = body.bounding_radius();
        }
    }

    /// Stops predicting a body. Returns whether it was.
    pub(super) fn remove(&mut self, id: BodyId, kinds: &mut Kinds<'_, G::Kind>) -> bool {
        let Ok(place) = self.members.place_of(id) else { return false };
        let start = self.start.unwrap_or_default();
        for member in self.members.iter_mut() {
            if member.needs.since(start).any(|ids| ids.contains(&id)) {
                member.status = MemberState::Mispredicted;
            }
        }
        self.members.remove(place);
        self.population.world.index_of(id).inspect(|&index| self.population.evict(index, kinds));
        self.has_new_cast = true;
        true
    }

    /// Makes the next replay take in a body.
    pub(super) fn doubt(&mut self, id: BodyId) {
        let _ = self
            .members
            .place_of(id)
            .map(|place| self.members[place].status = MemberState::Mispredicted);
    }

    /// Stops predicting the bodies of the kind in this `slot`, which is about to hold another.
    pub(super) fn remove_kind(&mut self, slot: usize, kinds: &mut Kinds<'_, G::Kind>) {
        for index in (0..self.population.world.len()).rev() {
            if self.population.actor(index).kind == slot {
                self.remove(self.population.world.body_at(index).id(), kinds);
            }
        }
    }

    /// After a [rebase](Self::rebase), takes the other bodies' last inputs and those that the server holds.
    /// A body whose pending moves ran on other ones is marked.
    pub(super) fn take_forecast(
        &mut self,
        confirmed: &Simulation<'a, G>,
        held: &[u8],
    ) -> Result<(), PacketError> {
        let (tick, pending) = (confirmed.world.tick(), self.moves.len() as u32);
        let own = self.settings.own.and_then(|id| confirmed.world.index_of(id));
        // A move without input ran on a guess from a feed that has since been replaced.
        let is_own_guessed = self.moves.iter().next().is_some_and(|next| next.input.is_none());
        let (members, count) = (&mut self.members, confirmed.world.len());
        members.match_with(&confirmed.world);
        for index in 0..count {
            let member = members.of(index);
            member.next_forecast =
                member.forecast.advanced(tick, confirmed.actor(index).last_input);
        }
        let outcome = read_held_inputs(held, (members, count), own);
        for index in 0..count {
            let member = members.of(index);
            let is_same = match own == Some(index) {
                true => !is_own_guessed,
                false => {
                    member.next_forecast.agrees_with(&member.forecast, pending, &confirmed.game)
                }
            };
            member.forecast = member.next_forecast;
            member.status = if is_same { member.status } else { MemberState::Mispredicted };
        }
        outcome
    }
}

/// The members are matched with the confirmed world, which has `count` bodies.
fn read_held_inputs<Input>(
    bytes: &[u8],
    (members, count): (&mut Members<'_, Input>, usize),
    own: Option<usize>,
) -> Result<(), PacketError>
where
    Input: Copy + Default + PartialEq + serde::Serialize + serde::de::DeserializeOwned,
{
    let Some((&ticks, bits)) = bytes.split_first() else { return Ok(()) };
    require(usize::from(ticks) <= FORECAST_TICKS, "forecast")?;
    let (mut from, mut code) = (BitReader::new(bits), InputCode::NEW);
    for ahead in 0..ticks.into() {
        let mut next = code.read_place(count, &mut from)?;
        for index in 0..count {
            let forecast = &mut members.of(index).next_forecast;
            forecast.held[ahead] = forecast.before(ahead).filter(|_| own != Some(index));
            if next == Some(index) {
                forecast.held[ahead] = code.read_input(forecast.held[ahead], &mut from)?;
                next = code.read_place(count, &mut from)?;
            }
        }
    }
    Ok(())
}
