//! A recorded spawn, as every version of the format gives it.

use crate::format::Reader;

/// The game's own values in a record that gives a body its kind.
pub(super) struct Spawned<'b> {
    /// Of its kind.
    pub(super) slot: u32,
    /// It is left out if another body is using the slot.
    pub(super) kind: Option<Reader<'b>>,
    /// What its children's ids are drawn from, if the host has given it a quota.
    pub(super) seed: Option<u64>,
    pub(super) state: Reader<'b>,
}
