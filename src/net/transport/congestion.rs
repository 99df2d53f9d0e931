//! Lowers a peer's budget when its link is queueing datagrams.
//!
//! A queue shows as round trips that grow past the shortest. Loss is no sign of one here, since a
//! wireless link loses datagrams at any rate of sending.

use core::time::Duration;

use crate::math::{clamp, max, min};

/// Round trips are judged by the shortest of at least this many, over at least this many seconds.
const LEAST_SAMPLES: u8 = 3;
const LEAST_SPAN: f32 = 0.1;
/// A delay counts as a queue past this many seconds, and this many times the noise.
const LEAST_QUEUE: f32 = 0.04;
const NOISES: f32 = 3.0;
/// The noise is a mean over this many samples, or all that there have been.
const NOISE_MEMORY: u8 = 16;
/// A cut leaves this share of what was getting through, and at least that share of the rate before.
const CUT: f32 = 0.7;
const DEEPEST_CUT: f32 = 0.15;
/// A queue that would take longer than this many seconds to drain is cut for again.
const DRAIN_TIME: f32 = 1.5;
/// In bytes a second: the least budget that a server takes.
const LEAST_RATE: f32 = 2000.0;
/// Without a queue the share grows by this much a second, and each second by that much faster.
const GROWTH: [f32; 2] = [0.03, 0.08];
/// A delay that has held steady for this many seconds without loss is a longer route, and no queue.
const NEW_ROUTE_TIME: f32 = 1.5;
/// Changes under this many seconds count as steady, and losses over this share as a full queue.
const STEADY: f32 = 0.01;
const OVERFLOW: f32 = 0.1;

/// Times are in seconds.
#[derive(Clone, Copy)]
pub(crate) struct Congestion {
    /// How much of the host's budget is in use, up to 1.
    pub(crate) share: f32,
    /// The round trip without a queue.
    base: f32,
    /// The mean change from one round trip to the next, which a growing queue hardly raises.
    noise: f32,
    noise_samples: u8,
    last_sample: Option<f32>,
    span: Period,
    since_cut: f32,
    since_queue: f32,
    /// A delay, and for how long it has held.
    steady: (f32, f32),
}

#[derive(Clone, Copy)]
struct Period {
    start: Option<Duration>,
    /// The round trip with which it began.
    first: f32,
    samples: u8,
    shortest: f32,
    bytes_sent: u64,
}

impl Congestion {
    pub(crate) const NEW: Self = Self {
        share: 1.0,
        base: f32::MAX,
        noise: 0.0,
        noise_samples: 0,
        last_sample: None,
        span: Period { start: None, first: 0.0, samples: 0, shortest: f32::MAX, bytes_sent: 0 },
        since_cut: f32::MAX,
        since_queue: 0.0,
        steady: (0.0, 0.0),
    };

    /// Takes a round trip that ended at `now`. The host allows `budget` bytes a second, `bytes_sent` have
    /// gone so far, and the share `loss` of them is being lost.
    pub(crate) fn observe(
        &mut self,
        now: Duration,
        round_trip: Duration,
        (budget, bytes_sent, loss): (f32, u64, f32),
    ) {
        let sample = round_trip.as_secs_f32();
        if let Some(last) = self.last_sample.replace(sample) {
            self.noise_samples = (self.noise_samples + 1).min(NOISE_MEMORY);
            // One step, as of a new route, is not noise.
            let change = min((sample - last).abs(), 4.0 * self.noise + LEAST_QUEUE);
            self.noise += (change - self.noise) / f32::from(self.noise_samples);
        }
        let span = &mut self.span;
        if span.start.is_none() {
            (span.first, span.bytes_sent) = (sample, bytes_sent);
        }
        (span.samples, span.shortest) =
            (span.samples.saturating_add(1), min(span.shortest, sample));
        let seconds = now.saturating_sub(*span.start.get_or_insert(now)).as_secs_f32();
        if span.samples >= LEAST_SAMPLES && seconds >= LEAST_SPAN {
            let (shortest, sent) = (span.shortest, (bytes_sent - span.bytes_sent) as f32 / seconds);
            // A step at its start, as of a new route, is no growth.
            let growth = (sample - max(span.first, shortest)) / seconds;
            self.span = Period { start: Some(now), first: sample, bytes_sent, ..Self::NEW.span };
            self.judge((shortest, growth), seconds, sent / budget, loss > OVERFLOW);
            self.share = clamp(self.share, min(LEAST_RATE / budget, 1.0), 1.0);
        }
    }

    /// Leaves the round trips since the last judgement unjudged.
    pub(crate) fn skip_span(&mut self) {
        self.span = Self::NEW.span;
    }

    /// `used` is the share of the budget that was sent in the last `seconds`, in each of which the round
    /// trip has had this `growth`.
    fn judge(&mut self, (shortest, growth): (f32, f32), seconds: f32, used: f32, is_lossy: bool) {
        let is_steady = (shortest - self.steady.0).abs() < STEADY + 2.0 * self.noise;
        self.steady =
            if is_steady { (self.steady.0, self.steady.1 + seconds) } else { (shortest, 0.0) };
        let is_at_floor = self.since_cut > NEW_ROUTE_TIME && self.share < used;
        if shortest < self.base || (self.steady.1 > NEW_ROUTE_TIME && (!is_lossy || is_at_floor)) {
            self.base = shortest;
        }
        self.since_cut += seconds;

        let (queue, limit) = (shortest - self.base, LEAST_QUEUE + NOISES * self.noise);
        if queue < 0.5 * limit || self.noise_samples < NOISE_MEMORY / 2 {
            self.since_queue = min(self.since_queue + seconds, 10.0);
            self.share += seconds * (GROWTH[0] + GROWTH[1] * self.since_queue);
            return;
        }
        self.since_queue = 0.0;
        let is_draining_slowly = self.steady.1 < 3.0 * LEAST_SPAN && -growth * DRAIN_TIME < queue;
        let has_last_cut_shown = self.since_cut > shortest + 2.0 * LEAST_SPAN;
        if queue > limit && (growth > 0.0 || is_draining_slowly) && has_last_cut_shown {
            // A queue grows by the share of what is sent that does not get through.
            let carried = min(used, self.share) * (1.0 - clamp(growth, 0.0, 1.0));
            (self.share, self.since_cut) = (max(CUT * carried, DEEPEST_CUT * self.share), 0.0);
        }
    }
}
