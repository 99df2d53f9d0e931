//! The inputs of one tick, coded as the bytes that changed since the tick before.

use super::held_input::{HeldInput, INPUT_LEN, IS_FED, InputChange, bit_of};
use super::layout::IdRun;
use super::track_table::TrackTable;
use crate::FormatError;
use crate::format::{Reader, Writer};
use crate::game::{Game, LastInput, Simulation};

/// Writes the inputs of the tick that has just been run. Those that were guessed are left out,
/// since a playback guesses alike.
pub(super) fn write<G: Game>(
    simulation: &Simulation<'_, G>,
    track_table: &mut TrackTable<'_>,
    out: &mut Writer<'_>,
) {
    let (tick, mut ids) = (simulation.world.tick() - 1, IdRun::default());
    for (index, body) in simulation.world.bodies().enumerate() {
        let Some(slot) = track_table.entry(body.id()) else { continue };
        let mut new = HeldInput { is_fed: false, ..slot.input };
        if let Some(last_input) =
            simulation.actor(index).last_input.filter(|last_input| last_input.tick == tick)
        {
            new = HeldInput { is_fed: true, ..HeldInput::NONE };
            Writer::new(&mut new.bytes).put(&last_input.input);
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
    track_table: &mut TrackTable<'_>,
    step: Reader<'_>,
) -> Result<(), FormatError> {
    let (malformed, tick) = (step.malformed(), simulation.world.tick());
    let mut outcome = entries(step).try_for_each(|change| {
        let change = change?;
        track_table.entry(change.id).map(|slot| slot.input.change(&change)).ok_or(malformed)
    });
    for slot in track_table.slots_mut().iter_mut().filter(|slot| slot.input.is_fed) {
        let (index, input) = (simulation.world.index_of(slot.id), slot.input.value());
        slot.is_input_lost = input.is_none();
        if let Some(index) = index {
            simulation.actor_mut(index).last_input = input.map(|input| LastInput { input, tick });
        }
        if index.is_none() || input.is_none() {
            outcome = outcome.and(Err(malformed));
        }
    }
    outcome
}
