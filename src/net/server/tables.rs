//! The arrays that hold each peer's share of a server's memory.

use core::ops::Range;

use super::ended::EndedBodies;
use super::journal::Journal;
use super::known_body::KnownBody;
use super::past::Past;
use super::peer::Peer;
use super::ruling::FormerBody;
use crate::game::Game;
use crate::interest::{Interest, Pair};
use crate::net::replication::kinds::KnownKind;
use crate::net::replication::rank::Rank;
use crate::storage::Storage;
use crate::world::BodyId;

/// What replication needs beside the simulation.
pub(super) struct Tables<'a, G: Game> {
    pub(super) peers: Storage<'a, Peer<G::Input>>,
    /// One for each peer.
    pub(super) former_bodies: Storage<'a, FormerBody<G>>,
    /// Each peer has this many of `known_bodies` and of `known_kinds`.
    pub(super) visible: usize,
    pub(super) known_bodies: Storage<'a, KnownBody>,
    pub(super) known_kinds: Storage<'a, KnownKind>,
    /// Scratch for this many threads. Each has `visible` ranks and places in a queue, and all but the first
    /// a candidate for each body.
    pub(super) threads: usize,
    pub(super) ranks: Storage<'a, Rank>,
    pub(super) queues: Storage<'a, u32>,
    pub(super) candidates: Storage<'a, Pair>,
    pub(super) journal: Journal<'a, G::Input>,
    pub(super) ended: EndedBodies<'a, G>,
    pub(super) past: Past<'a>,
    pub(super) interest: Interest<'a>,
}

impl<G: Game> Tables<'_, G> {
    /// Which of `known_bodies` and `known_kinds` belong to the peer at `index`.
    pub(super) fn share_of(&self, index: usize) -> Range<usize> {
        index * self.visible..(index + 1) * self.visible
    }

    /// A body, if the peer at `index` knows it.
    pub(super) fn known_body(&mut self, index: usize, id: BodyId) -> Option<&mut KnownBody> {
        let (peer, share) = (&self.peers[index], self.share_of(index));
        let known = &mut self.known_bodies[share][..peer.id.map_or(0, |_| peer.view.len)];
        known.binary_search_by_key(&id, |known| known.id).ok().map(|place| &mut known[place])
    }

    /// Visits a body as each peer that knows it does.
    pub(super) fn for_each_known(&mut self, id: BodyId, mut visit: impl FnMut(&mut KnownBody)) {
        (0..self.peers.len())
            .for_each(|peer| self.known_body(peer, id).into_iter().for_each(&mut visit));
    }

    /// The index of a peer that `is_wanted`. The search goes on from `turn` and leaves it there, so
    /// that going through all such peers takes linear time.
    pub(super) fn next_peer(
        &mut self,
        turn: &mut usize,
        mut is_wanted: impl FnMut(&mut Peer<G::Input>) -> bool,
    ) -> Option<usize> {
        let mut in_turn = (*turn..self.peers.len()).chain(0..*turn);
        *turn =
            in_turn.find(|&it| self.peers[it].id.is_some() && is_wanted(&mut self.peers[it]))?;
        Some(*turn)
    }
}
