//! The arrays that hold each peer's share of a server's memory.

use core::ops::Range;

use super::ended::EndedBodies;
use super::graves::Graves;
use super::history::BodyHistory;
use super::journal::Journal;
use super::known_body::KnownBody;
use super::past::Past;
use super::peer::Peer;
use super::peer_histories::Histories;
use super::ruling::FormerBody;
use crate::game::{Game, MAX_GENERATIONS, is_child};
use crate::interest::{Interest, Pair};
use crate::net::replication::frame::MAX_STEPS;
use crate::net::replication::kinds::KnownKind;
use crate::net::replication::rank::Rank;
use crate::storage::Storage;
use crate::world::{BodyId, EventKind, World};

/// What replication needs beside the simulation.
pub(super) struct Tables<'a, G: Game> {
    pub(super) peers: Storage<'a, Peer<G::Input>>,
    /// One of each for each peer.
    pub(super) former_bodies: Storage<'a, FormerBody<G>>,
    pub(super) graves: Storage<'a, Graves>,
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

impl<'a, G: Game> Tables<'a, G> {
    /// Which of `known_bodies` and `known_kinds` belong to the peer at `index`.
    pub(super) fn share_of(&self, index: usize) -> Range<usize> {
        index * self.visible..(index + 1) * self.visible
    }

    /// A body, if the peer at `index` knows it.
    pub(super) fn known_body(&mut self, index: usize, id: BodyId) -> Option<&mut KnownBody> {
        self.place_of(index, id).map(|place| &mut self.known_bodies[place])
    }

    /// Where that is in `known_bodies`.
    fn place_of(&self, index: usize, id: BodyId) -> Option<usize> {
        let (peer, first) = (&self.peers[index], self.share_of(index).start);
        let known = &self.known_bodies[first..][..peer.id.map_or(0, |_| peer.view.len)];
        known.binary_search_by_key(&id, |known| known.id).ok().map(|place| first + place)
    }

    /// Visits a body as each peer that knows it does.
    pub(super) fn for_each_known(&mut self, id: BodyId, mut visit: impl FnMut(&mut KnownBody)) {
        (0..self.peers.len())
            .for_each(|peer| self.known_body(peer, id).into_iter().for_each(&mut visit));
    }

    /// Notes a body's end for each peer, and gives its closed `history` to those whose next frames may need it.
    pub(super) fn bury(&mut self, history: &BodyHistory, world: &World<'a>) {
        for index in 0..self.peers.len() {
            let place = self.place_of(index, history.id);
            let place = place.filter(|&it| self.known_bodies[it].index.is_some());
            let is_needed = match place {
                Some(place) => self.known_bodies[place].member.is_predicted,
                None => self.may_step_birth(index, history, world),
            };
            // A peer that it has hit is sent its kind.
            let is_needed = is_needed || self.peers[index].touched.by(history.id).is_some();
            let grave = is_needed.then(|| self.graves[index].keep(history)).flatten();
            if let Some(known) = place.map(|place| &mut self.known_bodies[place]) {
                (known.despawned_at, known.grave) = (history.ended, grave);
            }
        }
    }

    /// Takes in the events of the tick that has just been run.
    pub(super) fn note_events(&mut self, world: &World<'a>) {
        for event in world.last_events().filter(|it| !matches!(it.kind, EventKind::Stayed(_))) {
            if let Some(end) = self.journal.events.expiring() {
                (0..self.peers.len()).for_each(|index| self.copy_events(index, end, world));
            }
            self.journal.events.push(event);
        }
    }

    /// Gives the peer at `index` copies of the events before the number `end` that its next frame may hold.
    fn copy_events(&mut self, index: usize, end: u64, world: &World<'a>) {
        let peer = &mut self.peers[index];
        let is_in_reach = |last| world.tick().since(last) as u32 <= MAX_STEPS;
        // A frame that restarts has no events.
        if !peer.is_connected() || !peer.framing.tick.is_some_and(is_in_reach) {
            return;
        }
        let own = peer.body;
        for &event in self.journal.events.get(peer.framing.events.take_numbers(end)) {
            let mut ids = [event.body].into_iter().chain(event.other);
            if ids.any(|id| self.may_predict(index, id, world)) {
                self.peers[index].framing.events.keep(event, own);
            }
        }
    }

    /// Whether the peer at `index` predicts a body, or may find its birth in the next frame.
    fn may_predict(&self, index: usize, id: BodyId, world: &World<'a>) -> bool {
        match self.place_of(index, id) {
            Some(place) => self.known_bodies[place].member.is_predicted,
            None if is_child(id) => (self.histories(index, world).find(id))
                .is_some_and(|(_, history)| self.may_step_birth(index, history, world)),
            None => false,
        }
    }

    fn histories<'h>(&'h self, index: usize, world: &'h World<'a>) -> Histories<'h, 'a, G> {
        Histories { world, journal: &self.journal, graves: &self.graves[index] }
    }

    /// Whether a body descends from one that the peer at `index` predicts, by births that are all since its last frame.
    fn may_step_birth(&self, index: usize, body: &BodyHistory, world: &World<'a>) -> bool {
        let Some(start) = self.peers[index].framing.tick else { return false };
        let histories = self.histories(index, world);
        let parent_of = |child: &BodyHistory| child.parent.filter(|_| !start.is_after(child.born));
        let mut ancestor = parent_of(body);
        for _ in 0..MAX_GENERATIONS {
            let Some(id) = ancestor else { break };
            if let Some(known) = self.place_of(index, id).map(|place| &self.known_bodies[place]) {
                return known.member.is_predicted && known.has_history();
            }
            ancestor = histories.find(id).and_then(|(_, history)| parent_of(history));
        }
        false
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
