//! What version 1 of a recording, which release 0.1 wrote, holds otherwise than version 2. This
//! reader is frozen: its limits are those of that release, and follow no setting of today's.
//!
//! Version 1 gives no length before a kind, nor before an input in a keyframe. So where the game's
//! types no longer read one, its end has to be found from what is known to follow it.

use serde::de::DeserializeOwned;

use super::spawned::Spawned;
use crate::FormatError;
use crate::dynamics::Motion;
use crate::format::Reader;
use crate::game::{Game, Life, MAX_STATE_LEN, Saved, SavedActor};
use crate::math::Vec3;
use crate::world::BodyId;

const INPUT_LEN: usize = 32;
const STATE_LEN: usize = 256;
/// A kind of 8,000 bytes, after the longest number of a slot.
const KIND_ENTRY_LEN: usize = 8005;
const _: () = assert!(MAX_STATE_LEN >= STATE_LEN, "a playback must accept every stored state");

/// A place where a kind may start is judged by up to this many kinds that can be read from there.
const CONFIRMATIONS: usize = 4;
/// The search for kinds gives up after looking at this many bytes, so that no file makes it hang.
/// Each attempt to read a kind counts as [`ATTEMPT_COST`] of them.
const SEARCH_BUDGET: usize = 1 << 23;
const ATTEMPT_COST: usize = 512;

pub(super) fn motion(input: &mut Reader<'_>) -> Result<Motion, FormatError> {
    let (position, rotation, velocity, spin): (Vec3, _, _, _) = input.take()?;
    Ok(Motion { position: position.into(), rotation, velocity, spin })
}

/// The rest of a spawn record. A kind that cannot be read is given all of it.
pub(super) fn spawned<Kind: DeserializeOwned>(
    mut input: Reader<'_>,
) -> Result<Spawned<'_>, FormatError> {
    let (slot, has_kind): (u32, bool) = input.take()?;
    let len = has_kind.then(|| len_of::<Kind>(&input).unwrap_or(input.rest().len()));
    Ok(Spawned { slot, kind: len.and_then(|len| input.split(len)), seed: None, state: input })
}

/// A state record. It does not say how many part slots the server had.
pub(super) fn saved(mut input: Reader<'_>) -> Result<Saved<'_>, FormatError> {
    let (world, shared, kinds) = (input.section()?, input.section()?, input.section()?);
    Ok(Saved { world, part_limit: usize::MAX, shared, kinds, actors: input })
}

/// Reads one body of a state record. `next` is the body that the saved world has after it.
pub(super) fn actor<'b, G: Game>(
    input: &mut Reader<'b>,
    next: Option<BodyId>,
) -> Result<SavedActor<'b>, FormatError> {
    let (id, kind, age): (BodyId, u32, Option<u8>) = input.take()?;
    let saved = |last_input, state| SavedActor {
        id,
        kind,
        last_input,
        state,
        life: Life::PLAIN,
        sponsor: None,
    };
    let Some(age) = age else {
        return Ok(saved(None, input.section()?));
    };
    // An input of the right length is followed by a state, and that by the next body.
    let cut = |len: usize| {
        let mut rest = input.clone();
        let (last_input, state) = (Some((age, rest.split(len)?)), rest.section().ok()?);
        let fits = state.rest().len() <= STATE_LEN && starts_with(&rest, next.map(|id| id.0));
        fits.then_some((saved(last_input, state), rest))
    };
    let is_readable =
        |(actor, _): &(SavedActor<'_>, _)| actor.state.clone().take_last::<G::State>().is_ok();
    let as_read = || len_of::<G::Input>(input).and_then(cut);
    let cuts = || (0..=INPUT_LEN).filter_map(cut);
    let found = as_read().filter(is_readable).or_else(|| only(cuts().filter(is_readable)));
    let (actor, rest) = found.or_else(as_read).or_else(|| only(cuts())).ok_or(input.malformed())?;
    *input = rest;
    Ok(actor)
}

/// Gives `accept` each kind of a state record that can be read, with its slot. They are stored in the
/// order of their slots, and `slot_after` gives the next slot that a body uses, or the first.
pub(super) fn kinds<'b, Kind: DeserializeOwned>(
    mut input: Reader<'b>,
    slot_after: impl Fn(Option<u32>) -> Option<u32>,
    mut accept: impl FnMut(u32, Reader<'b>),
) {
    let (mut passed_over, mut budget) = (0, SEARCH_BUDGET);
    for slot in core::iter::successors(slot_after(None), |&slot| slot_after(Some(slot))) {
        let start = match passed_over {
            0 => Some(input.clone()),
            _ => find_kind::<Kind>(&input, passed_over, slot, &slot_after, &mut budget),
        };
        match start.and_then(|start| kind_at::<Kind>(start, slot, slot_after(Some(slot)))) {
            Some((kind, rest)) => {
                accept(slot, kind);
                (input, passed_over) = (rest, 0);
            }
            None => passed_over += 1,
        }
    }
}

/// Where the kind of `slot` starts, if `input` has `passed_over` unreadable ones before it. That is
/// the place from which the most kinds can be read in their order. If two places tie there is no
/// answer, since no kind is better than a wrong one.
fn find_kind<'b, Kind: DeserializeOwned>(
    input: &Reader<'b>,
    passed_over: usize,
    slot: u32,
    slot_after: &impl Fn(Option<u32>) -> Option<u32>,
    budget: &mut usize,
) -> Option<Reader<'b>> {
    let (mut best, mut most) = (None, 0);
    for skipped in passed_over..=input.rest().len().min(passed_over.saturating_mul(KIND_ENTRY_LEN))
    {
        *budget = budget.checked_sub(1)?;
        let mut start = input.clone();
        start.split(skipped)?;
        let (mut rest, mut expected, mut count) = (start.clone(), Some(slot), 0);
        while let Some(slot) = expected.filter(|_| starts_with(&rest, expected)) {
            *budget = budget.checked_sub(ATTEMPT_COST)?;
            expected = slot_after(Some(slot));
            let Some((_, after)) = kind_at::<Kind>(rest, slot, expected) else { break };
            (rest, count) = (after, count + 1);
            expected = expected.filter(|_| count < CONFIRMATIONS);
        }
        if count > 0 && count >= most {
            (best, most) = ((count > most).then_some(start), count);
        }
    }
    best
}

/// The bytes of the kind at the start of `input` and those after it, if it is in `slot` and the `next` follows.
fn kind_at<Kind: DeserializeOwned>(
    mut input: Reader<'_>,
    slot: u32,
    next: Option<u32>,
) -> Option<(Reader<'_>, Reader<'_>)> {
    let mut entry = input.clone().split(input.rest().len().min(KIND_ENTRY_LEN))?;
    let stored_slot: u32 = entry.take().ok()?;
    let kind = entry.split(len_of::<Kind>(&entry)?)?;
    input.split(entry.offset() - input.offset())?;
    (stored_slot == slot && starts_with(&input, next)).then_some((kind, input))
}

/// Whether `input` starts with this number, or for `None` is at its end.
fn starts_with(input: &Reader<'_>, number: Option<u32>) -> bool {
    number.map_or(input.is_empty(), |number| input.clone().take() == Ok(number))
}

/// How many bytes a `T` takes from the start of `input`, if it can be read. Out of line, a large one is not left
/// on the stack.
#[inline(never)]
fn len_of<T: DeserializeOwned>(input: &Reader<'_>) -> Option<usize> {
    let mut rest = input.clone();
    rest.take::<T>().ok().map(|_| rest.offset() - input.offset())
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
