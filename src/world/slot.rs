//! The memory that one body takes.

use super::broad_phase::Entry;
use super::definition::Definition;
use super::step::Scratch;
use super::{Body, BodyId, BodyState};
use crate::dynamics::Motion;

/// Memory for one body of a [`World`](super::World), with its share of all the step's scratch.
#[derive(Debug)]
pub struct BodySlot {
    /// The bodies fill the first slots in id order, so comparing indices compares ids.
    pub(super) body: Body,
    /// What a step works out for this body. None of it is read before the same step has written it.
    pub(super) scratch: Scratch,
    /// A row of the broad phase's sorted list. It may be about any body.
    pub(super) entry: Entry,
    /// A row of the impact queue. It may be about any body.
    pub(super) queued: u32,
}

impl BodySlot {
    /// A slot that is ready for use, for `[BodySlot::EMPTY; N]`.
    pub const EMPTY: Self = Self {
        body: Body::new(BodyId(0), Definition::PLACEHOLDER, BodyState::new(Motion::REST)),
        scratch: Scratch::EMPTY,
        entry: Entry::new(0),
        queued: 0,
    };
}

impl Default for BodySlot {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Two different slots at once.
#[inline]
pub(super) fn pair(slots: &mut [BodySlot], a: usize, b: usize) -> (&mut BodySlot, &mut BodySlot) {
    if a < b {
        let (before, after) = slots.split_at_mut(b);
        (&mut before[a], &mut after[0])
    } else {
        let (before, after) = slots.split_at_mut(a);
        (&mut after[0], &mut before[b])
    }
}
