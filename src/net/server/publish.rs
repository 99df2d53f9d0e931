//! The making of snapshots: first what all peers share, and then each peer's own.
//!
//! A peer's work writes only what is that peer's. So it gives the same bytes in any order, on any threads.

use super::batch::{Batch, Spread, spread};
use super::doors::can_hide;
use super::moment::{Moment, Scratch};
use super::tables::Tables;
use super::workers::MAX_THREADS;
use super::{Server, Workers};
use crate::InvalidValue;
use crate::game::Game;
use crate::geometry::Level;
use crate::interest::Scan;

impl<'a, G: Game> Server<'a, G> {
    /// Spreads the work for the peers over the host's threads from now on, or with `None` stops. The server
    /// starts no thread itself, and its datagrams are the same to the byte either way.
    ///
    /// Each [`advance`](Self::advance) that makes snapshots hands `workers` as many jobs as
    /// [`Capacity::with_threads`](crate::net::Capacity::with_threads) says, and waits for them.
    pub fn set_workers(&mut self, workers: Option<&'a dyn Workers>)
    where
        G: Game<Input: Send + Sync, State: Sync, Kind: Sync, Shared: Sync> + Sync,
    {
        self.workers = workers.map(|workers| (workers, spread::<G> as Spread<G>));
    }

    /// Makes the snapshots that are due.
    pub(super) fn publish(&mut self, level: &Level<'_>) {
        if !core::mem::take(&mut self.has_unpublished_ticks) {
            return;
        }
        let due = self.tables.peers.iter().enumerate().filter(|(_, peer)| peer.wants_snapshot());
        let (count, end) = due.fold((0, 0), |(count, _), (index, _)| (count + 1, index + 1));
        if count == 0 {
            return;
        }
        if let Some(id) = self.tables.past.record(&self.simulation) {
            let cause = InvalidValue::new("redacted state", "at most 256 bytes in postcard");
            self.simulation.undone.note(id, cause.into());
        }
        self.tables.journal.publish(&self.simulation);
        self.forecast_inputs();
        self.place_entities();
        self.tables.interest.survey(self.now);
        self.make_snapshots(level, (count, end));
    }

    fn forecast_inputs(&mut self) {
        let (world, Tables { peers, journal, .. }) = (&self.simulation.world, &mut self.tables);
        for peer in peers.iter().filter(|peer| peer.is_connected()) {
            if let Some(index) = peer.body.and_then(|id| world.index_of(id)) {
                for (input, ahead) in journal.entries[index].forecast.iter_mut().zip(0..) {
                    *input = peer.uplink.peek(world.tick() + ahead).or(*input);
                }
            }
        }
    }

    /// `count` peers are due one, all before the index `end`.
    fn make_snapshots(&mut self, level: &Level<'_>, (count, end): (u32, usize)) {
        let (visible, threads) =
            (self.tables.visible, self.workers.map_or(1, |_| self.tables.threads));
        let occluders = self.config.interest.occluders;
        let has_doors = occluders != 0 && self.world().bodies().any(|it| can_hide(it, occluders));
        let (surroundings, mut watches, scan) = self.tables.interest.split();
        let moment = Moment {
            simulation: &self.simulation,
            past: &self.tables.past,
            journal: &self.tables.journal,
            surroundings,
            config: &self.config,
            now: self.now,
            level,
            has_doors,
            rays: self.config.interest.ray_budget.div_ceil(count),
        };
        let (mut peers, former_bodies) = (&mut *self.tables.peers, &*self.tables.former_bodies);
        let (mut bodies, mut kinds) =
            (&mut *self.tables.known_bodies, &mut *self.tables.known_kinds);
        let mut graves = &mut *self.tables.graves;
        let (mut ranks, mut queues) = (&mut *self.tables.ranks, &mut *self.tables.queues);
        let more_scans = self.tables.candidates.chunks_mut(self.simulation.world.capacity().max(1));
        let size = end.div_ceil(threads);
        let shares =
            (0..end).step_by(size).zip([scan].into_iter().chain(more_scans.map(Scan::new)));
        let mut batches = shares.filter_map(|(first, scan)| {
            let len = size.min(end - first);
            Some(Batch {
                first,
                peers: peers.split_off_mut(..len)?,
                former_bodies: &former_bodies[first..],
                bodies: bodies.split_off_mut(..len * visible)?,
                kinds: kinds.split_off_mut(..len * visible)?,
                graves: graves.split_off_mut(..len)?,
                watches: watches.split_off(len)?,
                scratch: Scratch {
                    ranks: ranks.split_off_mut(..visible)?,
                    queue: queues.split_off_mut(..visible)?,
                    scan,
                },
            })
        });
        match self.workers.filter(|_| threads > 1) {
            Some((workers, spread)) => {
                spread(workers, &moment, &mut batches.collect::<heapless::Vec<_, MAX_THREADS>>());
            }
            None => batches.by_ref().for_each(|mut batch| batch.run(&moment)),
        }
    }
}
