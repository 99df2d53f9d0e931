//! Every body as the last snapshots showed it.
//!
//! A body is quantised once for all peers. So this one table holds every baseline, and a peer needs
//! only a bit for each snapshot to say which of them it has. Lag compensation reads it too.

use crate::Tick;
use crate::game::{Game, MAX_STATE_LEN, Simulation, check_state};
use crate::math::{WorldPose, hash};
use crate::net::TickTime;
use crate::net::present::pose_at;
use crate::net::seen::{Details, MAX_DETAILS_LEN, Sample};
use crate::storage::Storage;
use crate::world::{Body, BodyId, Shown};

/// How many snapshots are kept: 1.07 s at 30 Hz.
const FRAMES: u64 = 32;

/// The number of a snapshot of the whole world, from one up.
pub(super) type Frame = u64;

/// One body's past.
#[derive(Clone)]
pub(super) struct Trail {
    samples: [Sample; FRAMES as usize],
    /// The first frame that it is in.
    born: Frame,
    /// The last frames in which its sample or details, and its details alone, were new.
    pub(super) changed: Frame,
    pub(super) details_changed: Frame,
    /// A hash of the details, once it has been in a frame.
    details: Option<u64>,
    /// Where the last tick began.
    pub(super) previous: Shown,
}

impl Trail {
    pub(super) const EMPTY: Self = Self {
        samples: [Sample::ZERO; FRAMES as usize],
        born: 0,
        changed: 0,
        details_changed: 0,
        details: None,
        previous: Shown { pose: WorldPose::IDENTITY, teleports: 0 },
    };
}

pub(super) struct Past<'a> {
    /// One for each body, at the same index.
    pub(super) trails: Storage<'a, Trail>,
    ticks: [Tick; FRAMES as usize],
    pub(super) newest: Frame,
}

impl<'a> Past<'a> {
    pub(super) fn new(trails: Storage<'a, Trail>) -> Self {
        Self { trails, ticks: [Tick(0); FRAMES as usize], newest: 0 }
    }

    /// Starts the trail of a body that was put in after all others.
    pub(super) fn append(&mut self, index: usize, body: &Body) {
        self.trails[index] =
            Trail { born: self.newest + 1, previous: Shown::of(body), ..Trail::EMPTY };
    }

    /// Drops a trail, after which `left` are in use.
    pub(super) fn remove(&mut self, index: usize, left: usize) {
        self.trails[index..=left].rotate_left(1);
    }

    pub(super) fn begin_tick<'b>(&mut self, bodies: impl Iterator<Item = &'b Body>) {
        for (trail, body) in self.trails.iter_mut().zip(bodies) {
            trail.previous = Shown::of(body);
        }
    }

    /// Adds a frame. Returns a body whose redacted state is too long to be sent, if there is one.
    pub(super) fn record<G: Game>(&mut self, simulation: &Simulation<'_, G>) -> Option<BodyId> {
        let (last, frame) = (self.newest, self.newest + 1);
        (self.newest, self.ticks[place_of(frame)]) = (frame, simulation.world.tick());
        let (mut buffer, mut too_long) = ([0; MAX_DETAILS_LEN], None);
        let bodies = self.trails.iter_mut().zip(simulation.world.bodies());
        for (index, (trail, body)) in bodies.enumerate() {
            let details = details_of(simulation, index, &mut buffer);
            too_long = too_long.or(details.is_none().then_some(body.id()));
            let details = hash(details.unwrap_or_default());
            if trail.details.replace(details) != Some(details) {
                (trail.changed, trail.details_changed) = (frame, frame);
            }
            trail.samples[place_of(frame)] = Sample::of(body);
            if trail.samples[place_of(frame)] != trail.samples[place_of(last)] {
                trail.changed = frame;
            }
        }
        too_long
    }

    /// The tick of the newest frame.
    pub(super) fn tick(&self) -> Tick {
        self.ticks[place_of(self.newest)]
    }

    /// The body at `index` in `frame`, if it was there and that is still kept.
    pub(super) fn sample(&self, index: usize, frame: Frame) -> Option<(Tick, &Sample)> {
        let (trail, place) = (&self.trails[index], place_of(frame));
        let is_kept = (trail.born.max(self.oldest())..=self.newest).contains(&frame);
        is_kept.then(|| (self.ticks[place], &trail.samples[place]))
    }

    /// The tick of the oldest frame that is kept.
    pub(super) fn horizon(&self) -> Tick {
        self.ticks[place_of(self.oldest())]
    }

    /// Where a client that has every snapshot draws the body at `index` at `time`, if it was there.
    pub(super) fn pose(&self, index: usize, time: TickTime, dt: f32) -> Option<WorldPose> {
        let frames = (self.oldest()..=self.newest).filter_map(|frame| self.sample(index, frame));
        pose_at(frames, |tick, sample| sample.keyframe(tick), time, dt).map(|shown| shown.pose)
    }

    fn oldest(&self) -> Frame {
        self.newest.saturating_sub(FRAMES) + 1
    }
}

/// The [`Details`] of the body at `index` in postcard, unless the game made them too long.
pub(super) fn details_of<'b, G: Game>(
    simulation: &Simulation<'_, G>,
    index: usize,
    buffer: &'b mut [u8; MAX_DETAILS_LEN],
) -> Option<&'b [u8]> {
    let state = simulation.game.redact(simulation.kind_at(index), &simulation.actor(index).state);
    let details: Details<_> = (simulation.world.body_at(index).mover_clock(), &state);
    let bytes = postcard::to_slice(&details, buffer).ok()?;
    (bytes.len() <= MAX_STATE_LEN || check_state(&state).is_ok()).then_some(bytes)
}

const fn place_of(frame: Frame) -> usize {
    (frame % FRAMES) as usize
}
