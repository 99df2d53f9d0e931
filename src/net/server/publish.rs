//! The making of snapshots: first what all peers share, and then each peer's own.
//!
//! A peer's work writes only what is that peer's. So it gives the same bytes in any order, on any threads.

use core::time::Duration;

use super::doors::can_hide;
use super::journal::{Entry, Journal};
use super::memory::Tables;
use super::past::Past;
use super::peer::Peer;
use super::ruling::FormerBody;
use super::view::KnownBody;
use super::{Job, Server, ServerConfig, Workers};
use crate::game::{Game, Simulation};
use crate::geometry::Level;
use crate::interest::{Scan, Surroundings, Watch, Watches};
use crate::net::replication::kinds::KnownKind;
use crate::net::replication::rank::Rank;
use crate::{InvalidValue, Tick};

pub(super) const MAX_THREADS: usize = 64;

/// All that the snapshots of one tick are made from.
pub(super) struct Moment<'m, 'a, G: Game> {
    pub(super) simulation: &'m Simulation<'a, G>,
    pub(super) past: &'m Past<'a>,
    pub(super) journal: &'m Journal<'a, G::Input>,
    pub(super) surroundings: Surroundings<'m>,
    pub(super) config: &'m ServerConfig,
    pub(super) now: Duration,
    pub(super) level: &'m Level<'m>,
    /// Whether any mover can block a line of sight.
    pub(super) has_doors: bool,
    /// Each peer's share of the ray budget.
    pub(super) rays: u32,
}

impl<G: Game> Moment<'_, '_, G> {
    pub(super) fn tick(&self) -> Tick {
        self.simulation.world.tick()
    }

    pub(super) fn tick_rate(&self) -> u32 {
        self.config.world.tick_rate().into()
    }

    /// The history of a known body that is still in view, or has ended lately.
    #[inline]
    pub(super) fn entry_of(&self, known: &KnownBody) -> Option<&Entry<G::Input>> {
        match known.index {
            Some(index) => Some(&self.journal.entries[index as usize]),
            None => self.journal.closed(known.grave?, known.id),
        }
    }
}

/// All that is one peer's.
pub(super) struct Seat<'s, G: Game> {
    pub(super) peer: &'s mut Peer<G::Input>,
    pub(super) former_body: &'s FormerBody<G>,
    pub(super) bodies: &'s mut [KnownBody],
    pub(super) kinds: &'s mut [KnownKind],
    pub(super) watch: Watch<'s>,
}

/// Memory that one peer after another uses. It has a place for each visible body.
pub(super) struct Scratch<'s> {
    pub(super) ranks: &'s mut [Rank],
    pub(super) queue: &'s mut [u32],
    pub(super) scan: Scan<'s>,
}

/// Some peers in a row, with scratch memory of their own.
pub(super) struct Batch<'b, G: Game> {
    first: usize,
    peers: &'b mut [Peer<G::Input>],
    former_bodies: &'b [FormerBody<G>],
    bodies: &'b mut [KnownBody],
    kinds: &'b mut [KnownKind],
    watches: Watches<'b>,
    scratch: Scratch<'b>,
}

/// Hands batches to workers. It is chosen where the game's types are known to be `Send` and `Sync`.
pub(super) type Spread<G> = fn(&dyn Workers, &Moment<'_, '_, G>, &mut [Batch<'_, G>]);

impl<G: Game> Batch<'_, G> {
    fn run(&mut self, moment: &Moment<'_, '_, G>) {
        let visible = self.scratch.ranks.len();
        for (place, peer) in self.peers.iter_mut().enumerate().filter(|(_, it)| it.wants_snapshot())
        {
            let Some(watch) = self.watches.get(self.first + place) else { continue };
            let share = place * visible..(place + 1) * visible;
            let (bodies, kinds) = (&mut self.bodies[share.clone()], &mut self.kinds[share]);
            let seat = Seat { peer, former_body: &self.former_bodies[place], bodies, kinds, watch };
            seat.make_snapshot(moment, &mut self.scratch);
        }
    }
}

fn spread<G>(workers: &dyn Workers, moment: &Moment<'_, '_, G>, batches: &mut [Batch<'_, G>])
where
    G: Game<Input: Send + Sync, State: Sync, Kind: Sync, Shared: Sync> + Sync,
{
    let work = batches.iter_mut().map(|batch| move || batch.run(moment));
    let mut work: heapless::Vec<_, MAX_THREADS> = work.collect();
    let mut jobs: heapless::Vec<_, MAX_THREADS> = work.iter_mut().map(|it| Job(Some(it))).collect();
    workers.run(&mut jobs);
    jobs.iter_mut().for_each(Job::run);
}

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
