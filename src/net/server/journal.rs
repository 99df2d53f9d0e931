//! What happened in the last ticks, kept once for all peers: inputs, events, and who affected whom.
//!
//! A peer's frame is made from this when its snapshot is due, and not tick by tick. So nothing is sent of a
//! body that has by then become hidden.

use core::ops::RangeInclusive;

use super::event_ring::EventRing;
use super::history::{BodyHistory, ChildLink};
use super::table::BodyTable;
use crate::Tick;
use crate::format::Writer;
use crate::game::{Birth, Game, LastInput, MAX_SHARED_LEN, Simulation, Witness, is_child};
use crate::net::replication::frame::MAX_STEPS;
use crate::net::replication::inputs::{FORECAST_TICKS, cost};
use crate::storage::Storage;
use crate::world::{Body, BodyId, Event, TickNeeds};

/// A frame's ticks, and the one before them. It is a power of two, so that it divides the range of a tick.
pub(super) const TICKS: usize = MAX_STEPS as usize + 1;
/// Needs are kept for this many seconds, which is as late as the report of a wrong hash comes.
const NEED_SECONDS: u32 = 2;
/// A body that was born this many ticks ago is older than any frame or notice can say.
const LONG_AGO: u32 = 256;
/// The weight of a tick in the mean cost of a body's inputs.
const COST_GAIN: f32 = 1.0 / 16.0;

/// What is kept of a body while it is in the world.
pub(super) struct Entry<Input> {
    pub(super) history: BodyHistory,
    /// The single bodies that it has needed in the tick that is being run. They join its history at the tick's end.
    new_needs: TickNeeds,
    /// Its last input, as of the end of the last tick.
    pub(super) last_input: Option<LastInput<Input>>,
    /// The mean bits of its inputs in a tick.
    pub(super) input_bits: f32,
    /// As of the last snapshot: a hash and the length of its public state, and when that last changed.
    pub(super) fingerprint: u64,
    pub(super) state_len: u16,
    pub(super) changed_at: Tick,
    /// The inputs that the server held then for the next ticks.
    pub(super) forecast: [Option<Input>; FORECAST_TICKS],
    /// What it was given in each tick, at that tick's place. A guess is not an input.
    inputs: [Option<Input>; TICKS],
}

impl<Input: Copy> Entry<Input> {
    pub(super) const EMPTY: Self = Self {
        history: BodyHistory::EMPTY,
        new_needs: TickNeeds::NONE,
        last_input: None,
        input_bits: 0.0,
        fingerprint: 0,
        state_len: 0,
        changed_at: Tick(0),
        forecast: [None; FORECAST_TICKS],
        inputs: [None; TICKS],
    };

    pub(super) fn input(&self, tick: Tick) -> Option<Input> {
        self.inputs[place_of(tick)]
    }
}

/// The shared data, as it was last set before some tick.
pub(super) struct SharedChange {
    /// Counts the changes from one up.
    number: u64,
    tick: Tick,
    len: usize,
    bytes: [u8; MAX_SHARED_LEN],
}

impl SharedChange {
    pub(super) const NONE: Self =
        Self { number: 0, tick: Tick(0), len: 0, bytes: [0; MAX_SHARED_LEN] };
}

pub(super) struct Journal<'a, Input> {
    pub(super) entries: BodyTable<'a, Entry<Input>>,
    pub(super) events: EventRing<'a>,
    /// One for each tick's place.
    shared: Storage<'a, SharedChange>,
    pub(super) shared_changes: u64,
    /// The last tick in which rules spawned a body.
    pub(super) last_birth: Option<Tick>,
    /// The tick that is being run, or is next.
    tick: Tick,
}

impl<'a, Input: Copy + Default + serde::Serialize> Journal<'a, Input> {
    pub(super) fn new(
        entries: BodyTable<'a, Entry<Input>>,
        events: Storage<'a, Option<Event>>,
        mut shared: Storage<'a, SharedChange>,
        tick: Tick,
    ) -> Self {
        shared.iter_mut().for_each(|change| change.number = 0);
        let events = EventRing::new(events);
        Self { entries, events, shared, shared_changes: 0, last_birth: None, tick }
    }

    /// Makes an empty journal that of a restored match, whose bodies were all spawned long ago.
    pub(super) fn start_with<G: Game<Input = Input>>(&mut self, simulation: &Simulation<'_, G>) {
        self.tick = simulation.world.tick();
        for (index, body) in simulation.world.bodies().enumerate() {
            self.note_spawn(index, body.id(), simulation.parts_at(index));
            self.entries[index].history.born = self.tick - LONG_AGO;
        }
        self.shared.iter_mut().for_each(|change| change.number = 0);
        self.note_shared(&simulation.shared);
    }

    /// Notes an edit. It belongs to the last tick, unless snapshots have been made since that.
    pub(super) fn note_edit(&mut self, index: usize, is_published: bool) {
        self.entries[index].history.irregular.0 |= if is_published { 1 } else { 2 };
    }

    pub(super) fn note_spawn(&mut self, index: usize, id: BodyId, parts: usize) {
        let history =
            BodyHistory { id, born: self.tick, parts: parts as u32, ..BodyHistory::EMPTY };
        self.entries.insert(index, Entry { history, ..Entry::EMPTY });
    }

    /// Removes an entry, and returns its [closed](BodyHistory::close) history. The inputs go with the entry, so no
    /// client steps a body up to its end if it has lately had one.
    pub(super) fn note_despawn(&mut self, index: usize, is_due: bool) -> BodyHistory {
        let Entry { history, inputs, .. } = &self.entries[index];
        let mut history = history.clone();
        history.close(self.tick, is_due && inputs.iter().all(Option::is_none));
        self.entries.remove(index);
        for index in 0..self.entries.len() {
            let is_stale =
                |ids: &RangeInclusive<_>| ids.contains(&history.id) && !is_scattered(ids);
            self.entries[index].history.give_up_runs(self.tick, is_stale);
        }
        history
    }

    /// Notes that a body has been left with nothing to guess from.
    pub(super) fn note_release(&mut self, index: usize) {
        let entry = &mut self.entries[index];
        (entry.last_input, entry.inputs[place_of(self.tick - 1)]) = (None, None);
    }

    pub(super) fn note_shared(&mut self, shared: &impl serde::Serialize) {
        self.shared_changes += 1;
        let change = &mut self.shared[place_of(self.tick)];
        let mut out = Writer::new(&mut change.bytes);
        out.put(shared);
        (change.len, change.number, change.tick) =
            (out.written().len(), self.shared_changes, self.tick);
    }

    /// Takes in the tick that has just been run, except for its events.
    pub(super) fn end_tick<G: Game<Input = Input>>(&mut self, simulation: &Simulation<'_, G>) {
        let (world, tick) = (&simulation.world, self.tick);
        let oldest_need = tick - NEED_SECONDS * u32::from(world.config().tick_rate());
        for index in 0..world.len() {
            let (entry, last_input) =
                (&mut self.entries[index], simulation.actor(index).last_input);
            let input = last_input
                .filter(|last_input| last_input.tick == tick)
                .map(|last_input| last_input.input);
            let inputs = [entry.input(tick - 1), input];
            let bits = cost(inputs.map(|it| it.map(|it| simulation.game.conceal_input(it))));
            entry.input_bits += COST_GAIN * (bits as f32 + f32::EPSILON - entry.input_bits);
            (entry.last_input, entry.inputs[place_of(tick)]) = (last_input, input);
            let history = &mut entry.history;
            (history.irregular.0, history.secret.0) =
                (history.irregular.0 << 1, history.secret.0 << 1);
            history.needs.forget_before(oldest_need);
            entry.new_needs.move_to(&mut history.needs, tick);
            history.last_child.take_if(|link| tick.since(link.born) > TICKS as i32);
            if !is_child(history.id) {
                history.parts = simulation.actor(index).claim as u32;
            }
        }
        self.tick = world.tick();
    }

    /// Gets ready for snapshots. The peers' inputs have yet to be put in the forecasts.
    pub(super) fn publish<G: Game<Input = Input>>(&mut self, simulation: &Simulation<'_, G>) {
        for index in 0..simulation.world.len() {
            let (entry, actor) = (&mut self.entries[index], simulation.actor(index));
            let (fingerprint, len) = simulation.fingerprint(index, actor.public_state());
            if core::mem::replace(&mut entry.fingerprint, fingerprint) != fingerprint {
                (entry.changed_at, entry.state_len) = (self.tick, len as u16);
            }
            entry.history.parts = entry.history.parts.max(actor.public_parts.into());
            entry.forecast = [None; FORECAST_TICKS];
            entry.forecast[0] =
                actor.last_input.filter(|it| it.tick == self.tick).map(|it| it.input);
        }
    }

    /// The shared data that `tick` was the first to run with, if that change came after the first `count`.
    pub(super) fn shared_change(&self, tick: Tick, count: u64) -> Option<&[u8]> {
        let change = &self.shared[place_of(tick)];
        (change.number > count && change.tick == tick).then(|| &change.bytes[..change.len])
    }
}

impl<Input: Copy + Default + serde::Serialize> Witness for Journal<'_, Input> {
    fn need(&mut self, index: usize, ids: RangeInclusive<BodyId>) {
        let entry = &mut self.entries[index];
        if ids.start() == ids.end() {
            entry.new_needs.note(*ids.start());
        } else {
            // Only a body's own rules give runs, in the order that they read them.
            entry.history.needs.note(ids, self.tick);
        }
    }

    /// Hidden bodies have a say in which members are found, so no peer's frames may depend on that.
    fn need_heap(&mut self, index: usize, _: BodyId) {
        self.depend_on_server(index);
    }

    fn depend_on_server(&mut self, index: usize) {
        self.entries[index].history.irregular.0 |= 1;
    }

    fn depend_on_secret(&mut self, index: usize) {
        self.entries[index].history.secret.0 |= 1;
    }

    fn birth(&mut self, Birth { index, body, listed_kind, parent_index, .. }: Birth<'_>) -> bool {
        self.note_spawn(index, body.id(), body.part_slots());
        let parent = &mut self.entries[parent_index].history;
        let older_sibling = parent.last_child.replace(ChildLink { id: body.id(), born: self.tick });
        let (parent, child) = (Some(parent.id), &mut self.entries[index].history);
        (child.parent, child.older_sibling, child.listed_kind) =
            (parent, older_sibling, listed_kind);
        self.last_birth = Some(self.tick);
        true
    }

    /// The server takes such bodies out before the tick, with all else that it keeps of them.
    fn end(&mut self, _: usize, _: &Body) {}
}

/// Whether a run of needs reaches among the ids of children. It then takes in others at random, so no peer steps a body
/// with it: whether it could would tell of the hidden ones.
pub(super) fn is_scattered(ids: &RangeInclusive<BodyId>) -> bool {
    ids.start() != ids.end() && is_child(*ids.end())
}

const fn place_of(tick: Tick) -> usize {
    tick.0 as usize % TICKS
}
