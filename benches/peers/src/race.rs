//! Timing the sides fairly.

use std::time::{Duration, Instant};

/// Each side runs at least this often, however short the time allowed.
const MIN_TRIALS: u32 = 3;

/// The sides of a race against the fastest peers.
pub const FASTEST_SIDES: [&str; 3] = ["backspin", "Box3D", "Jolt"];

/// The result of one comparison.
pub struct Outcome {
    /// Seconds.
    pub ours: f64,
    /// Each peer's name and seconds.
    pub peers: Vec<(&'static str, f64)>,
    pub work: Work,
}

impl Outcome {
    /// From the name and seconds of every side, of which ours is the first.
    pub fn new<const N: usize>(names: [&'static str; N], seconds: [f64; N], work: Work) -> Self {
        Self { ours: seconds[0], peers: names.into_iter().zip(seconds).skip(1).collect(), work }
    }

    pub fn fastest_peer(&self) -> (&'static str, f64) {
        *self.peers.iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("a race has a peer")
    }

    /// The fastest peer's time over ours.
    pub fn ratio(&self) -> f64 {
        self.fastest_peer().1 / self.ours
    }
}

/// Evidence that all sides did the same job.
pub struct Work {
    pub summary: String,
    pub is_alike: bool,
}

/// Whether `ours` is within a share of `tolerance` of the peer's figure.
pub fn is_near(ours: f64, peer: f64, tolerance: f64) -> bool {
    (ours / peer - 1.0).abs() <= tolerance
}

/// The best time of each lap of a trial. Every trial repeats the same work, so a lap can only be
/// slowed by the machine, and a short lap has a far better chance of a clear run than a whole trial.
#[derive(Default)]
pub struct Laps {
    best: Vec<Duration>,
    next: usize,
}

impl Laps {
    /// Times the trial's next lap. Whatever a trial does outside its laps is free.
    pub fn lap(&mut self, work: impl FnOnce()) {
        let clock = Instant::now();
        work();
        let time = clock.elapsed();
        match self.best.get_mut(self.next) {
            Some(best) => *best = time.min(*best),
            None => self.best.push(time),
        }
        self.next += 1;
    }
}

/// Runs a trial of each side in turn until `time` is up, and returns their best times in seconds.
pub fn race<const N: usize>(time: Duration, mut sides: [&mut dyn FnMut(&mut Laps); N]) -> [f64; N] {
    let mut laps = [(); N].map(|()| Laps::default());
    let clock = Instant::now();
    let mut trials = 0;
    while trials < MIN_TRIALS || clock.elapsed() < time {
        for (trial, laps) in sides.iter_mut().zip(&mut laps) {
            laps.next = 0;
            trial(laps);
        }
        trials += 1;
    }
    laps.map(|laps| laps.best.iter().sum::<Duration>().as_secs_f64())
}

/// One figure for each side, for a summary of work.
pub fn listed(figures: impl Iterator<Item = String>) -> String {
    figures.collect::<Vec<_>>().join(", ")
}

/// A time in seconds, in a unit that suits it.
pub fn format(seconds: f64) -> String {
    match seconds * 1e6 {
        micros if micros < 1.0 => format!("{:.0} ns", micros * 1e3),
        micros if micros < 10.0 => format!("{micros:.2} µs"),
        micros if micros < 100.0 => format!("{micros:.1} µs"),
        micros if micros < 1000.0 => format!("{micros:.0} µs"),
        micros => format!("{:.1} ms", micros / 1e3),
    }
}

/// A ratio, to at least two significant digits.
pub fn format_ratio(ratio: f64) -> String {
    if ratio < 1.0 { format!("{ratio:.2}x") } else { format!("{ratio:.1}x") }
}
