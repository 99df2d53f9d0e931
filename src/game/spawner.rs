//! Where one body's rules queue their spawns and despawns.

use super::life::Life;
use super::{Actor, Game, Witness};
use crate::math::Digest;

/// One body can take this many others in one phase.
const MAX_TAKEN: usize = 32;

/// What one body's rules have spawned and despawned in their turn.
pub(super) struct SpawnQueue {
    /// The indices of the other bodies that they have taken.
    pub(super) taken: heapless::Vec<u32, MAX_TAKEN, u8>,
    /// A hash of all of it as the other players would see it, if there is any.
    pub(super) digest: Option<Digest>,
    /// A child's id was in use, and it got another. A world without that other body would not notice.
    pub(super) has_collided: bool,
    /// Tells the next child from the others of this tick.
    pub(super) number: u32,
}

impl SpawnQueue {
    /// None yet, in one of the tick's phases.
    #[inline]
    pub(super) const fn new(phase: u32) -> Self {
        Self { taken: heapless::Vec::new(), digest: None, has_collided: false, number: phase << 16 }
    }
}

/// What a [`Control`] spawns with.
pub(super) struct Spawner<'w, G: Game> {
    pub(super) game: &'w G,
    pub(super) kind: usize,
    pub(super) life: &'w mut Life,
    pub(super) spawn_queue: &'w mut SpawnQueue,
    /// The free slots for actors. Children wait in the last `queued` of them, and their ids and motions in the
    /// world's. A server has reserved those. A client that has none left does without the child.
    pub(super) queue: &'w mut [Option<Actor<G>>],
    pub(super) queued: &'w mut usize,
    pub(super) witness: Option<&'w dyn Witness>,
}
