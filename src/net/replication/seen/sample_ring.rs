//! Each body as the last snapshots showed it.
//!
//! A body is quantised once for all peers. So these hold every baseline, and a peer needs only a bit for each
//! snapshot to say which of them it has.

use super::Sample;
use crate::Tick;
use crate::net::transport::acks::Sampling;

/// How many samplings are kept. A server's peers take turns in two groups, so it is 32 snapshots: 1.07 s at 30 Hz.
const SAMPLINGS: u64 = 64;

/// When the kept samplings were taken.
pub(crate) struct Samplings {
    ticks: [Tick; SAMPLINGS as usize],
    pub(crate) newest: Sampling,
}

/// One body's samples.
#[derive(Clone)]
pub(crate) struct SampleRing {
    samples: [Sample; SAMPLINGS as usize],
    /// The first sampling that it is in.
    born: Sampling,
    /// The last samplings in which its sample or details, and its details alone, were new.
    pub(crate) changed: Sampling,
    pub(crate) details_changed: Sampling,
}

impl SampleRing {
    /// That of a body which will first be in the sampling `born`.
    pub(crate) const fn new(born: Sampling) -> Self {
        Self { samples: [Sample::ZERO; SAMPLINGS as usize], born, changed: 0, details_changed: 0 }
    }
}

impl Samplings {
    pub(crate) const NONE: Self = Self { ticks: [Tick(0); SAMPLINGS as usize], newest: 0 };

    /// Starts a sampling, which must then be [recorded](Self::record) in every sample ring.
    pub(crate) fn begin(&mut self, tick: Tick) {
        self.newest += 1;
        self.ticks[place_of(self.newest)] = tick;
    }

    #[inline]
    pub(crate) fn record(
        &self,
        sample_ring: &mut SampleRing,
        sample: Sample,
        has_new_details: bool,
    ) {
        if has_new_details {
            sample_ring.details_changed = self.newest;
        }
        // A peer lets a body coast until it hears more, so that one with speed has got nowhere is news too.
        let is_news =
            !sample.is_still() || sample != sample_ring.samples[place_of(self.newest - 1)];
        if has_new_details || is_news {
            sample_ring.changed = self.newest;
        }
        sample_ring.samples[place_of(self.newest)] = sample;
    }

    /// The tick of the newest.
    pub(crate) fn tick(&self) -> Tick {
        self.ticks[place_of(self.newest)]
    }

    /// The tick of the oldest that is kept.
    pub(crate) fn horizon(&self) -> Tick {
        self.ticks[place_of(self.oldest())]
    }

    /// A body in `sampling`, if it was there and that is still kept.
    #[inline]
    pub(crate) fn sample<'t>(
        &self,
        sample_ring: &'t SampleRing,
        sampling: Sampling,
    ) -> Option<(Tick, &'t Sample)> {
        let is_kept = (sample_ring.born.max(self.oldest())..=self.newest).contains(&sampling);
        is_kept.then(|| (self.ticks[place_of(sampling)], &sample_ring.samples[place_of(sampling)]))
    }

    /// All that are kept of a body, oldest first.
    pub(crate) fn samples<'t>(
        &self,
        sample_ring: &'t SampleRing,
    ) -> impl Iterator<Item = (Tick, &'t Sample)> {
        (self.oldest()..=self.newest).filter_map(move |sampling| self.sample(sample_ring, sampling))
    }

    fn oldest(&self) -> Sampling {
        self.newest.saturating_sub(SAMPLINGS) + 1
    }
}

const fn place_of(sampling: Sampling) -> usize {
    (sampling % SAMPLINGS) as usize
}
