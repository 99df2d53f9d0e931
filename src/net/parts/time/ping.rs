//! A filter for round trips that is steady under jitter and still follows a step.

use core::time::Duration;

/// The weight of a new sample in the quick mean and in the jitter.
const QUICK_GAIN: f32 = 0.125;
/// The steady mean is over at most this many samples.
const LONGEST_MEMORY: u8 = 128;
/// Means this many jitters apart show a change of route. Noise alone parts them by a third of one.
const CHANGE_JITTERS: f32 = 1.5;
/// And by this much more, in seconds, for a link with no jitter.
const CHANGE_FLOOR: f32 = 0.0005;

/// All in seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ping {
    steady: f32,
    samples: u8,
    quick: f32,
    jitter: f32,
}

impl Ping {
    pub(crate) const NEW: Self = Self { steady: 0.0, samples: 0, quick: 0.0, jitter: 0.0 };

    /// `round_trip` is at most the age of a stamp.
    pub(crate) fn observe(&mut self, round_trip: Duration) {
        let sample = round_trip.as_secs_f32();
        if self.samples == 0 {
            self.quick = sample;
        }
        self.jitter += QUICK_GAIN * ((sample - self.quick).abs() - self.jitter);
        self.quick += QUICK_GAIN * (sample - self.quick);
        self.samples = (self.samples + 1).min(LONGEST_MEMORY);
        self.steady += (sample - self.steady) / f32::from(self.samples);
        if (self.quick - self.steady).abs() > CHANGE_JITTERS * self.jitter + CHANGE_FLOOR {
            (self.steady, self.quick, self.samples) = (sample, sample, 1);
        }
    }

    pub(crate) fn mean(&self) -> Duration {
        duration(self.steady)
    }

    /// The mean deviation.
    pub(crate) fn jitter(&self) -> Duration {
        duration(self.jitter)
    }
}

fn duration(seconds: f32) -> Duration {
    Duration::from_micros((seconds * 1e6 + 0.5) as u64)
}
