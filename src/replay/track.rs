//! The frames of the pose track.

use super::layout::IdRun;
use super::quantised::{HAS_SECTOR, HAS_STATE, IS_TELEPORTED, PoseDelta};
use super::track_table::TrackTable;
use crate::FormatError;
use crate::format::{Reader, Writer};
use crate::game::{Game, MAX_STATE_LEN, Simulation};
use crate::math::hash;
use crate::world::Shown;

/// Writes a frame. The state in it is what [`Game::redact`] leaves, and is given when it changes.
/// If that is too long to store, what [`Game::conceal`] leaves stands in.
pub(super) fn write_frame<G: Game>(
    simulation: &Simulation<'_, G>,
    track_table: &mut TrackTable<'_>,
    out: &mut Writer<'_>,
) {
    let (mut ids, mut buffer) = (IdRun::default(), [0; MAX_STATE_LEN]);
    for (index, body) in simulation.world.bodies().enumerate() {
        let Some(slot) = track_table.entry(body.id()) else { continue };
        let state = simulation.actor(index).public_state();
        let redacted = simulation.game.redact(simulation.kind_at(index), state);
        let mut encode = |state| postcard::to_slice(state, &mut buffer).map(|bytes| bytes.len());
        let len = encode(&redacted).or_else(|_| encode(state));
        let state = len.ok().map(|len| &buffer[..len]).filter(|state| {
            let hash = hash(state);
            core::mem::replace(&mut slot.state, hash) != hash || !slot.trace.is_known
        });
        slot.trace.write_entry((body.id(), Shown::of(body)), state, &mut ids, out);
    }
}

/// The entries of a frame, in the order of their ids. Stop at the first error.
pub(super) fn entries(
    mut input: Reader<'_>,
) -> impl Iterator<Item = Result<PoseDelta<'_>, FormatError>> {
    let mut ids = IdRun::default();
    core::iter::from_fn(move || {
        (!input.is_empty()).then(|| {
            let (id, (flags, error)): (_, (u8, _)) = (ids.read(&mut input)?, input.take()?);
            input.require(flags & !(IS_TELEPORTED | HAS_STATE | HAS_SECTOR) == 0)?;
            let sector = (flags & HAS_SECTOR != 0).then(|| input.take()).transpose()?;
            let state = (flags & HAS_STATE != 0).then(|| input.section()).transpose()?;
            Ok(PoseDelta { id, is_teleported: flags & IS_TELEPORTED != 0, error, sector, state })
        })
    })
}
