//! The predicted world: the confirmed one, and then the moves that the server has yet to answer.

use core::ops::RangeInclusive;

use super::allowance::Allowance;
use super::confirmed::Confirmed;
use super::events::EventLog;
use super::forecast::Forecast;
use super::marks::{Footprint, Mark, Marks};
use super::replay::Stage;
use crate::Tick;
use crate::game::{Feed, Game, Kinds, Population, Simulation, Witness};
use crate::geometry::{Aabb, Level};
use crate::math::{Position, max};
use crate::net::replication::bits::BitReader;
use crate::net::replication::frame::Settings;
use crate::net::replication::inputs::{FORECAST_TICKS, InputCode};
use crate::net::transport::wire::{PacketError, require};
use crate::net::{Move, MoveRing};
use crate::storage::Storage;
use crate::world::{BodyId, Needs, World};

/// A move has no input where one could not have reached the server in time.
pub(super) type Moves<'a, Input> = MoveRing<Option<Input>, (), Storage<'a, MoveSlot<Input>>>;
pub(super) type MoveSlot<Input> = Option<Move<Option<Input>, ()>>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    /// Its pending moves stand.
    Right,
    Mispredicted,
    /// It is in the world in which moves are replayed, or is parked.
    Replaying,
}

/// What the prediction keeps for each of its bodies.
pub(super) struct Member<Input> {
    /// Which of each tick's marks is its own.
    pub(super) slot: usize,
    pub(super) status: Status,
    /// What it has depended on in its pending moves.
    pub(super) needs: Needs,
    footprint: Footprint,
    /// What those moves ran on, and what is now expected.
    forecast: Forecast<Input>,
    next_forecast: Forecast<Input>,
}

impl<Input: Copy> Member<Input> {
    pub(super) const NEW: Self = Self {
        slot: 0,
        status: Status::Mispredicted,
        needs: Needs::NONE,
        footprint: Footprint::NONE,
        forecast: Forecast::NONE,
        next_forecast: Forecast::NONE,
    };
}

/// Which of the prediction's two worlds runs a tick.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Runner {
    Whole,
    Replay,
}

pub(super) struct Prediction<'a, G: Game> {
    /// Between advances it has the confirmed world's bodies, at the same indices.
    pub(super) population: Population<'a, G>,
    /// One for each of those, and then the free slots.
    pub(super) members: Storage<'a, Member<G::Input>>,
    /// The bodies that are being replayed, and the index that each has among all.
    pub(super) replay: Population<'a, G>,
    pub(super) places: Storage<'a, usize>,
    /// Those bodies as the replay's last tick found them.
    pub(super) parked: Population<'a, G>,
    pub(super) stage: Stage,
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
        (mut members, places): (Storage<'a, Member<G::Input>>, Storage<'a, usize>),
        marks: Marks<'a>,
        moves: Moves<'a, G::Input>,
    ) -> Self {
        members.iter_mut().enumerate().for_each(|(slot, member)| member.slot = slot);
        let (start, settings) = (None, Settings::default());
        Self {
            population,
            members,
            replay,
            places,
            parked,
            stage: Stage::Idle,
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

    pub(super) fn members_mut(&mut self) -> &mut [Member<G::Input>] {
        &mut self.members[..self.population.world.len()]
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
        self.mark(Runner::Whole, simulation, tick);
        let world = &self.population.world;
        let is_replayed =
            |id| world.index_of(id).is_some_and(|it| self.members[it].status == Status::Replaying);
        for event in world.last_events() {
            // An old prediction may come to an event that the replay has had. If not, the replay reports it.
            let is_outdated = is_replayed(event.body) || event.other.is_some_and(is_replayed);
            if !(is_outdated && events.has_one_like(&event)) {
                events.predict(event, true);
            }
        }
        true
    }

    /// Drops the moves from `tick` on.
    pub(super) fn withdraw(&mut self, tick: Tick) {
        self.moves.truncate(tick);
        self.doubt_all();
    }

    pub(super) fn doubt_all(&mut self) {
        self.members_mut().iter_mut().for_each(|member| member.status = Status::Mispredicted);
    }

    /// Runs one tick, in which the player's body gets `input`.
    pub(super) fn run(
        &mut self,
        runner: Runner,
        simulation: &mut Simulation<'a, G>,
        (level, input): (&Level<'_>, Option<G::Input>),
    ) {
        let (population, places) = match runner {
            Runner::Whole => (&mut self.population, None),
            Runner::Replay => (&mut self.replay, Some(&*self.places)),
        };
        let tick = population.world.tick();
        let mut tracker = Tracker { members: &mut self.members, places, tick };
        for index in 0..population.world.len() {
            let is_own = Some(population.world.body_at(index).id()) == self.settings.own;
            let (member, feed) = (tracker.member(index), &mut population.actor_mut(index).feed);
            member.footprint = Footprint::NONE;
            *feed = match is_own {
                true => input.map(|input| Feed { input, tick }).or(*feed),
                false => member.forecast.feed_at(tick),
            };
        }
        core::mem::swap(&mut simulation.population, population);
        simulation.tick(level, Some(&mut tracker));
        core::mem::swap(&mut simulation.population, population);
    }

    /// Remembers the move of `tick`, which has just been run.
    pub(super) fn mark(&mut self, runner: Runner, simulation: &Simulation<'a, G>, tick: Tick) {
        let population = if runner == Runner::Whole { &self.population } else { &self.replay };
        let (&mut origin, marks) = self.marks.of(tick);
        for (index, body) in population.world.bodies().enumerate() {
            let member =
                &self.members[if runner == Runner::Whole { index } else { self.places[index] }];
            let actor = population.actor(index);
            let values =
                (population.fingerprint(index, &actor.state).0, simulation.reach_of(actor));
            marks[member.slot] = Mark::new(body, values, &member.footprint, origin);
        }
    }

    /// Stops predicting a body. Returns whether it was.
    pub(super) fn remove(&mut self, id: BodyId, kinds: &mut Kinds<'_, G::Kind>) -> bool {
        let Some(index) = self.population.world.index_of(id) else { return false };
        self.members_mut()[index..].rotate_left(1);
        self.population.evict(index, kinds);
        let start = self.start.unwrap_or_default();
        for member in self.members_mut() {
            if member.needs.since(start).any(|ids| ids.contains(&id)) {
                member.status = Status::Mispredicted;
            }
        }
        true
    }

    /// Whether it has all the bodies of the `confirmed` world, and has predicted the move that led there.
    /// If so, it is fit to be drawn while it is being corrected.
    pub(super) fn has_foreseen(&self, confirmed: &World<'_>) -> bool {
        let passed = self.start.map_or(0, |start| confirmed.tick().since(start) as usize);
        (1..self.moves.len()).contains(&passed)
            && confirmed.bodies().all(|body| self.population.world.index_of(body.id()).is_some())
    }

    /// Starts from the confirmed world as it now is, and marks the bodies whose pending moves no longer
    /// stand. If the move that led there was predicted, it returns how that compares: with how far a wrong
    /// body was out of place, in metres, or with `None`.
    pub(super) fn rebase(&mut self, confirmed: &mut Confirmed<'a, G>) -> Option<Option<f32>> {
        let (tick, simulation) = (confirmed.tick(), &mut confirmed.simulation);
        let passed = self.start.replace(tick).map(|start| tick.since(start) as usize);
        let was_predicted = passed.is_some_and(|passed| (1..=self.moves.len()).contains(&passed));
        if was_predicted {
            self.moves.approve(tick - 1);
        } else if passed != Some(0) {
            self.moves.clear();
        }
        for index in (0..self.population.world.len()).rev() {
            let id = self.population.world.body_at(index).id();
            if simulation.world.index_of(id).is_none() {
                self.remove(id, &mut simulation.kinds);
            }
        }
        let comparison = was_predicted.then(|| self.compare(simulation));
        if self.add_new_bodies(simulation).is_none() {
            // Bodies that were predicted to grow have taken the part slots.
            self.population.clear(&mut simulation.kinds);
            self.add_new_bodies(simulation);
        }

        let has_new_shared = core::mem::take(&mut confirmed.has_new_shared);
        let old = core::mem::replace(&mut self.settings, confirmed.settings);
        let is_same_match =
            (old.own, old.part_limit) == (self.settings.own, self.settings.part_limit);
        if has_new_shared || !is_same_match || !was_predicted || self.moves.is_empty() {
            self.doubt_all();
            for population in [&mut self.population, &mut self.replay] {
                population.shared.clone_from(&simulation.shared);
                population.parts.limit =
                    self.settings.part_limit.map_or(usize::MAX, |it| it as usize);
            }
        }
        comparison
    }

    /// Every predicted body is in the confirmed world.
    fn compare(&mut self, confirmed: &Population<'a, G>) -> Option<f32> {
        let (tick, mut error) = (confirmed.world.tick(), None);
        let (&mut origin, marks) = self.marks.of(tick - 1);
        for (member, ours) in self.members.iter_mut().zip(self.population.world.bodies()) {
            member.needs.forget_before(tick);
            let Some(index) = confirmed.world.index_of(ours.id()) else { continue };
            let (truth, mark) = (confirmed.world.body_at(index), &marks[member.slot]);
            if !mark.has_fingerprint(confirmed.fingerprint(index, &confirmed.actor(index).state).0)
            {
                member.status = Status::Mispredicted;
                // Only the server teleports, and it does so on purpose.
                let is_error = ours.teleports() == truth.teleports();
                let distance =
                    if is_error { mark.position(origin).distance(truth.position()) } else { 0.0 };
                error = Some(max(distance, error.unwrap_or(0.0)));
            }
        }
        error
    }

    fn add_new_bodies(&mut self, simulation: &mut Simulation<'a, G>) -> Option<()> {
        let Simulation { population: confirmed, kinds, .. } = simulation;
        for (index, body) in confirmed.world.bodies().enumerate() {
            if self.population.world.index_of(body.id()).is_none() {
                self.population.copy_from(confirmed, index, kinds).ok()?;
                let members = &mut self.members_mut()[index..];
                members.rotate_right(1);
                members[0] = Member { slot: members[0].slot, ..Member::NEW };
            }
        }
        Some(())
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
        let members = self.members_mut();
        for (index, member) in members.iter_mut().enumerate() {
            member.next_forecast = member.forecast.advanced(tick, confirmed.actor(index).feed);
        }
        let outcome = read_held_inputs(held, members, own);
        for (index, member) in members.iter_mut().enumerate() {
            let is_same = match own == Some(index) {
                true => !is_own_guessed,
                false => {
                    member.next_forecast.agrees_with(&member.forecast, pending, &confirmed.game)
                }
            };
            member.forecast = member.next_forecast;
            member.status = if is_same { member.status } else { Status::Mispredicted };
        }
        outcome
    }
}

fn read_held_inputs<Input>(
    bytes: &[u8],
    members: &mut [Member<Input>],
    own: Option<usize>,
) -> Result<(), PacketError>
where
    Input: Copy + Default + PartialEq + serde::Serialize + serde::de::DeserializeOwned,
{
    let Some((&ticks, bits)) = bytes.split_first() else { return Ok(()) };
    require(usize::from(ticks) <= FORECAST_TICKS, "forecast")?;
    let (mut from, mut code, count) = (BitReader::new(bits), InputCode::NEW, members.len());
    for ahead in 0..ticks.into() {
        let mut next = code.read_place(count, &mut from)?;
        for (index, Member { next_forecast: forecast, .. }) in members.iter_mut().enumerate() {
            forecast.held[ahead] = forecast.before(ahead).filter(|_| own != Some(index));
            if next == Some(index) {
                forecast.held[ahead] = code.read_input(forecast.held[ahead], &mut from)?;
                next = code.read_place(count, &mut from)?;
            }
        }
    }
    Ok(())
}

/// Takes what a tick says of its bodies to their members.
struct Tracker<'t, Input> {
    members: &'t mut [Member<Input>],
    /// For each index in the world that runs, that of the member, unless they are the same.
    places: Option<&'t [usize]>,
    tick: Tick,
}

impl<Input> Tracker<'_, Input> {
    fn member(&mut self, index: usize) -> &mut Member<Input> {
        &mut self.members[self.places.map_or(index, |places| places[index])]
    }
}

impl<Input> Witness for Tracker<'_, Input> {
    fn need(&mut self, index: usize, ids: RangeInclusive<BodyId>) {
        // What the old prediction of a replayed body does is of no account.
        let (tick, is_replay) = (self.tick, self.places.is_some());
        let member = self.member(index);
        if is_replay || member.status == Status::Right {
            member.needs.note(ids, tick);
        }
    }

    fn cover(&mut self, index: usize, bounds: &Aabb) {
        self.member(index).footprint.moved = Some(*bounds);
    }

    fn search(&mut self, index: usize, bounds: &Aabb) {
        let searched = &mut self.member(index).footprint.searched;
        *searched = Some(searched.map_or(*bounds, |old| old.union(bounds)));
    }

    fn sense(&mut self, index: usize) {
        self.member(index).footprint.has_sensed = true;
    }
}
