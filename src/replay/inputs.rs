//! The inputs of one tick, coded as the bytes that changed since the tick before.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::layout::IdRun;
use super::roster::Roster;
use crate::FormatError;
use crate::format::{Reader, Writer};
use crate::game::{Feed, Game, MAX_INPUT_LEN, Simulation};
use crate::world::BodyId;

/// The bit of an entry's mask that says that the body has an input. One for each byte follows it.
const IS_FED: u64 = 1;
/// The bytes that the format holds for a body's input, in versions 1 and 2.
pub(super) const INPUT_LEN: usize = 32;
const _: () = assert!(MAX_INPUT_LEN <= INPUT_LEN, "a longer input needs a new version");

/// The last input that was recorded for a body, padded with zeros.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct HeldInput {
    bytes: [u8; INPUT_LEN],
    /// It is given again on each tick until an entry says otherwise.
    is_fed: bool,
}

/// What one step changes of a body's [`HeldInput`].
pub(super) struct InputChange<'b> {
    pub(super) id: BodyId,
    mask: u64,
    bytes: &'b [u8],
}

impl HeldInput {
    pub(super) const NONE: Self = Self { bytes: [0; INPUT_LEN], is_fed: false };

    /// `None` if there are too many bytes.
    pub(super) fn of(bytes: &[u8]) -> Option<Self> {
        let mut held = Self::NONE;
        held.bytes.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(held)
    }

    /// An input of these bytes, which are at most [`INPUT_LEN`].
    pub(super) fn fed(bytes: &[u8]) -> Self {
        Self { is_fed: true, ..Self::of(bytes).unwrap_or(Self::NONE) }
    }

    pub(super) const fn bytes(&self) -> &[u8; INPUT_LEN] {
        &self.bytes
    }

    /// Becomes `new`, and writes an entry if that differs.
    pub(super) fn write_change(
        &mut self,
        id: BodyId,
        new: Self,
        ids: &mut IdRun,
        out: &mut Writer<'_>,
    ) {
        if new != *self {
            let changed = (0..INPUT_LEN).filter(|&at| new.bytes[at] != self.bytes[at]);
            ids.write(id, out);
            out.put(&changed.clone().fold(u64::from(new.is_fed), |mask, at| mask | bit_of(at)));
            changed.for_each(|at| out.put(&new.bytes[at]));
            *self = new;
        }
    }

    pub(super) const fn is_fed(&self) -> bool {
        self.is_fed
    }

    pub(super) fn change(&mut self, change: &InputChange<'_>) {
        self.is_fed = change.mask & IS_FED != 0;
        let places = (0..INPUT_LEN).filter(|&at| change.mask & bit_of(at) != 0);
        places.zip(change.bytes).for_each(|(at, &byte)| self.bytes[at] = byte);
    }

    /// The input, unless `Input` cannot read the bytes or leaves over more than padding.
    pub(super) fn value<Input: DeserializeOwned>(&self) -> Option<Input> {
        padded_value(&self.bytes)
    }
}

/// The value that `bytes` start with, if only zeros follow it.
pub(super) fn padded_value<Input: DeserializeOwned>(bytes: &[u8]) -> Option<Input> {
    let mut bytes = Reader::new(bytes);
    bytes.take().ok().filter(|_| bytes.rest().iter().all(|&byte| byte == 0))
}

/// Writes the inputs of the tick that has just been run. Those that were guessed are left out,
/// since a playback guesses alike.
pub(super) fn write<G: Game>(
    simulation: &Simulation<'_, G>,
    roster: &mut Roster<'_>,
    out: &mut Writer<'_>,
) {
    let (tick, mut ids) = (simulation.world.tick() - 1, IdRun::default());
    for (index, body) in simulation.world.bodies().enumerate() {
        let Some(slot) = roster.entry(body.id()) else { continue };
        let mut new = HeldInput { is_fed: false, ..slot.input };
        if let Some(feed) = simulation.actor(index).feed.filter(|feed| feed.tick == tick) {
            new = HeldInput { is_fed: true, ..HeldInput::NONE };
            Writer::new(&mut new.bytes).put(&feed.input);
        }
        slot.input.write_change(body.id(), new, &mut ids, out);
    }
}

/// The entries of a step, in the order of their ids. Stop at the first error.
pub(super) fn entries(
    mut input: Reader<'_>,
) -> impl Iterator<Item = Result<InputChange<'_>, FormatError>> {
    let mut ids = IdRun::default();
    core::iter::from_fn(move || {
        (!input.is_empty()).then(|| {
            let (id, mask) = (ids.read(&mut input)?, input.take::<u64>()?);
            input.require(mask < bit_of(INPUT_LEN))?;
            let bytes = input.split((mask & !IS_FED).count_ones() as usize);
            Ok(InputChange { id, mask, bytes: bytes.ok_or(input.malformed())?.rest() })
        })
    })
}

/// Gives each body its input for the tick that is about to be run. If one cannot be read or has no
/// body it fails, but the others still get theirs.
pub(super) fn feed<G: Game>(
    simulation: &mut Simulation<'_, G>,
    roster: &mut Roster<'_>,
    step: Reader<'_>,
) -> Result<(), FormatError> {
    let (malformed, tick) = (step.malformed(), simulation.world.tick());
    let mut outcome = entries(step).try_for_each(|change| {
        let change = change?;
        roster.entry(change.id).map(|slot| slot.input.change(&change)).ok_or(malformed)
    });
    for slot in roster.slots_mut().iter_mut().filter(|slot| slot.input.is_fed) {
        let (index, input) = (simulation.world.index_of(slot.id), slot.input.value());
        slot.is_input_lost = input.is_none();
        if let Some(index) = index {
            simulation.actor_mut(index).feed = input.map(|input| Feed { input, tick });
        }
        if index.is_none() || input.is_none() {
            outcome = outcome.and(Err(malformed));
        }
    }
    outcome
}

const fn bit_of(byte: usize) -> u64 {
    IS_FED << (byte + 1)
}
