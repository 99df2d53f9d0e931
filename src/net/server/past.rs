//! Every body as the last snapshots showed it.
//!
//! A body is quantised once for all peers. So this one table holds every baseline, and a peer needs
//! only a bit for each snapshot to say which of them it has. Lag compensation reads it too.

use super::table::BodyTable;
use crate::Tick;
use crate::game::{Game, MAX_STATE_LEN, Simulation, check_state};
use crate::math::{WorldPose, hash};
use crate::net::TickTime;
use crate::net::parts::present::motion_at;
use crate::net::replication::seen::{Details, MAX_DETAILS_LEN, Sample};
use crate::world::{Body, BodyId, Shown};

/// How many samplings are kept. Peers take turns in two groups, so it is 32 snapshots: 1.07 s at 30 Hz.
const SAMPLINGS: u64 = 64;

/// The number of a sampling of the whole world, from one up.
pub(super) type Sampling = u64;

/// One body's past.
#[derive(Clone)]
pub(super) struct Trail {
    samples: [Sample; SAMPLINGS as usize],
    /// The first sampling that it is in.
    born: Sampling,
    /// The last samplings in which its sample or details, and its details alone, were new.
    pub(super) changed: Sampling,
    pub(super) details_changed: Sampling,
    /// A hash of the details, once it has been in a sampling.
    details: Option<u64>,
    /// Where the last tick began.
    pub(super) previous: Shown,
}

impl Trail {
    pub(super) const EMPTY: Self = Self {
        samples: [Sample::ZERO; SAMPLINGS as usize],
        born: 0,
        changed: 0,
        details_changed: 0,
        details: None,
        previous: Shown { pose: WorldPose::IDENTITY, teleports: 0 },
    };
}

pub(super) struct Past<'a> {
    pub(super) trails: BodyTable<'a, Trail>,
    ticks: [Tick; SAMPLINGS as usize],
    pub(super) newest: Sampling,
}

impl<'a> Past<'a> {
    pub(super) fn new(trails: BodyTable<'a, Trail>) -> Self {
        Self { trails, ticks: [Tick(0); SAMPLINGS as usize], newest: 0 }
    }

    /// Starts the trail of a new body.
    pub(super) fn insert(&mut self, index: usize, body: &Body) {
        let trail = Trail { born: self.newest + 1, previous: Shown::before(body), ..Trail::EMPTY };
        self.trails.insert(index, trail);
    }

    pub(super) fn begin_tick<'b>(&mut self, bodies: impl Iterator<Item = &'b Body>) {
        bodies.enumerate().for_each(|(index, body)| self.trails[index].previous = Shown::of(body));
    }

    /// Adds a sampling. Returns a body whose redacted state is too long to be sent, if there is one.
    pub(super) fn record<G: Game>(&mut self, simulation: &Simulation<'_, G>) -> Option<BodyId> {
        let (last, sampling) = (self.newest, self.newest + 1);
        (self.newest, self.ticks[place_of(sampling)]) = (sampling, simulation.world.tick());
        let (mut buffer, mut too_long) = ([0; MAX_DETAILS_LEN], None);
        for (index, body) in simulation.world.bodies().enumerate() {
            let trail = &mut self.trails[index];
            let details = details_of(simulation, index, &mut buffer);
            too_long = too_long.or(details.is_none().then_some(body.id()));
            let details = hash(details.unwrap_or_default());
            if trail.details.replace(details) != Some(details) {
                (trail.changed, trail.details_changed) = (sampling, sampling);
            }
            trail.samples[place_of(sampling)] = Sample::of(body);
            if trail.samples[place_of(sampling)] != trail.samples[place_of(last)] {
                trail.changed = sampling;
            }
        }
        too_long
    }

    /// The tick of the newest sampling.
    pub(super) fn tick(&self) -> Tick {
        self.ticks[place_of(self.newest)]
    }

    /// The body at `index` in `sampling`, if it was there and that is still kept.
    pub(super) fn sample(&self, index: usize, sampling: Sampling) -> Option<(Tick, &Sample)> {
        let (trail, place) = (&self.trails[index], place_of(sampling));
        let is_kept = (trail.born.max(self.oldest())..=self.newest).contains(&sampling);
        is_kept.then(|| (self.ticks[place], &trail.samples[place]))
    }

    /// The tick of the oldest sampling that is kept.
    pub(super) fn horizon(&self) -> Tick {
        self.ticks[place_of(self.oldest())]
    }

    /// Where a client that has every snapshot draws the body at `index` at `time`, if it was there.
    pub(super) fn pose(&self, index: usize, time: TickTime, dt: f32) -> Option<WorldPose> {
        let samplings =
            (self.oldest()..=self.newest).filter_map(|sampling| self.sample(index, sampling));
        motion_at(samplings, |tick, sample| sample.keyframe(tick), (time, 0.0), dt)
            .map(|(shown, _)| shown.pose)
    }

    fn oldest(&self) -> Sampling {
        self.newest.saturating_sub(SAMPLINGS) + 1
    }
}

/// The [`Details`] of the body at `index` in postcard, unless the game made them too long.
pub(super) fn details_of<'b, G: Game>(
    simulation: &Simulation<'_, G>,
    index: usize,
    buffer: &'b mut [u8; MAX_DETAILS_LEN],
) -> Option<&'b [u8]> {
    let state =
        simulation.game.redact(simulation.kind_at(index), simulation.actor(index).public_state());
    let details: Details<_> = (simulation.world.body_at(index).mover_clock(), &state);
    let bytes = postcard::to_slice(&details, buffer).ok()?;
    (bytes.len() <= MAX_STATE_LEN || check_state(&state).is_ok()).then_some(bytes)
}

const fn place_of(sampling: Sampling) -> usize {
    (sampling % SAMPLINGS) as usize
}
