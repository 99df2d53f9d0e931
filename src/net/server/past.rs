//! Every body as the last snapshots showed it, for baselines and for lag compensation.

use super::table::BodyTable;
use crate::game::{Game, MAX_STATE_LEN, Simulation, check_state};
use crate::math::{WorldPose, hash};
use crate::net::TickTime;
use crate::net::parts::present::motion_at;
use crate::net::replication::seen::{Details, MAX_DETAILS_LEN, Sample, SampleRing, Samplings};
use crate::world::{Body, BodyId, Shown};

#[derive(Clone)]
pub(super) struct BodyPast {
    pub(super) sample_ring: SampleRing,
    /// A hash of the details, once it has been in a sampling.
    details: Option<u64>,
    /// Where the last tick began.
    pub(super) previous: Shown,
}

impl BodyPast {
    pub(super) const EMPTY: Self = Self {
        sample_ring: SampleRing::new(0),
        details: None,
        previous: Shown { pose: WorldPose::IDENTITY, teleports: 0 },
    };
}

pub(super) struct Past<'a> {
    pub(super) sample_rings: BodyTable<'a, BodyPast>,
    pub(super) samplings: Samplings,
}

impl<'a> Past<'a> {
    pub(super) fn new(sample_rings: BodyTable<'a, BodyPast>) -> Self {
        Self { sample_rings, samplings: Samplings::NONE }
    }

    /// Starts the sample ring of a new body.
    pub(super) fn insert(&mut self, index: usize, body: &Body) {
        let sample_ring = SampleRing::new(self.samplings.newest + 1);
        self.sample_rings
            .insert(index, BodyPast { sample_ring, details: None, previous: Shown::before(body) });
    }

    pub(super) fn begin_tick<'b>(&mut self, bodies: impl Iterator<Item = &'b Body>) {
        bodies
            .enumerate()
            .for_each(|(index, body)| self.sample_rings[index].previous = Shown::of(body));
    }

    /// Adds a sampling. Returns a body whose redacted state is too long to be sent, if there is one.
    pub(super) fn record<G: Game>(&mut self, simulation: &Simulation<'_, G>) -> Option<BodyId> {
        self.samplings.begin(simulation.world.tick());
        let (mut buffer, mut too_long) = ([0; MAX_DETAILS_LEN], None);
        for (index, body) in simulation.world.bodies().enumerate() {
            let past = &mut self.sample_rings[index];
            let details = details_of(simulation, index, &mut buffer);
            too_long = too_long.or(details.is_none().then_some(body.id()));
            let details = hash(details.unwrap_or_default());
            let is_new = past.details.replace(details) != Some(details);
            self.samplings.record(&mut past.sample_ring, Sample::of(body), is_new);
        }
        too_long
    }

    /// Where a client that has every snapshot draws the body at `index` at `time`, if it was there.
    pub(super) fn pose(&self, index: usize, time: TickTime, dt: f32) -> Option<WorldPose> {
        let samples = self.samplings.samples(&self.sample_rings[index].sample_ring);
        motion_at(samples, |tick, sample| sample.keyframe(tick), (time, 0.0), dt)
            .map(|(shown, _)| shown.pose)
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
