//! The peers whose snapshots one job makes.

use super::graves::Graves;
use super::known_body::KnownBody;
use super::moment::{Moment, Scratch};
use super::peer::Peer;
use super::ruling::FormerBody;
use super::workers::MAX_THREADS;
use super::{Job, Workers};
use crate::game::Game;
use crate::interest::{Watch, Watches};
use crate::net::replication::kinds::KnownKind;

/// All that is one peer's.
pub(super) struct Seat<'s, G: Game> {
    pub(super) peer: &'s mut Peer<G::Input>,
    pub(super) former_body: &'s FormerBody<G>,
    pub(super) bodies: &'s mut [KnownBody],
    pub(super) kinds: &'s mut [KnownKind],
    pub(super) graves: &'s mut Graves,
    pub(super) watch: Watch<'s>,
}

/// Some peers in a row, with scratch memory of their own.
pub(super) struct Batch<'b, G: Game> {
    pub(super) first: usize,
    pub(super) peers: &'b mut [Peer<G::Input>],
    pub(super) former_bodies: &'b [FormerBody<G>],
    pub(super) bodies: &'b mut [KnownBody],
    pub(super) kinds: &'b mut [KnownKind],
    pub(super) graves: &'b mut [Graves],
    pub(super) watches: Watches<'b>,
    pub(super) scratch: Scratch<'b>,
}

/// Hands batches to workers. It is chosen where the game's types are known to be `Send` and `Sync`.
pub(super) type Spread<G> = fn(&dyn Workers, &Moment<'_, '_, G>, &mut [Batch<'_, G>]);

impl<G: Game> Batch<'_, G> {
    pub(super) fn run(&mut self, moment: &Moment<'_, '_, G>) {
        let visible = self.scratch.ranks.len();
        for (place, peer) in self.peers.iter_mut().enumerate().filter(|(_, it)| it.wants_snapshot())
        {
            let Some(watch) = self.watches.get(self.first + place) else { continue };
            let share = place * visible..(place + 1) * visible;
            let (bodies, kinds) = (&mut self.bodies[share.clone()], &mut self.kinds[share]);
            let (former_body, graves) = (&self.former_bodies[place], &mut self.graves[place]);
            let seat = Seat { peer, former_body, bodies, kinds, graves, watch };
            seat.make_snapshot(moment, &mut self.scratch);
        }
    }
}

pub(super) fn spread<G>(
    workers: &dyn Workers,
    moment: &Moment<'_, '_, G>,
    batches: &mut [Batch<'_, G>],
) where
    G: Game<Input: Send + Sync, State: Sync, Kind: Sync, Shared: Sync> + Sync,
{
    let work = batches.iter_mut().map(|batch| move || batch.run(moment));
    let mut work: heapless::Vec<_, MAX_THREADS> = work.collect();
    let mut jobs: heapless::Vec<_, MAX_THREADS> = work.iter_mut().map(|it| Job(Some(it))).collect();
    workers.run(&mut jobs);
    jobs.iter_mut().for_each(Job::run);
}
