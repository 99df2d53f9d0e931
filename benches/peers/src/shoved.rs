//! Moves and rollbacks of balls, crates and rocks, against other engines.

use std::time::Duration;

use crate::box3d::Box3d;
use crate::jolt::Jolt;
use crate::race::{Laps, Outcome, Work, race};
use crate::rapier::Rapier;
use crate::scenes::shoved::{Backspin, Layout, PUSH_TICKS, Rewound, Shoved, TIMED_TICKS};
use crate::survey::{self, Observed, Survey, survey};

/// Rollbacks in one trial, so that most find the caches as a busy client leaves them.
const ROLLBACKS: u32 = 8;

/// One engine's part in a comparison.
#[derive(Clone, Copy)]
struct Side {
    name: &'static str,
    time_moves: fn(&Layout, &mut Laps),
    survey: fn(&Layout) -> Survey,
}

impl Side {
    fn of<Engine: Observed + Shoved>() -> Self {
        Self { name: Engine::NAME, time_moves: time_moves::<Engine>, survey: survey::<Engine> }
    }
}

/// One timed run of the scene, from a fresh start.
pub fn time_moves<Engine: Shoved>(layout: &Layout, laps: &mut Laps) {
    let mut scene = Engine::warmed_up(layout);
    for _ in 0..TIMED_TICKS / PUSH_TICKS {
        laps.lap(|| scene.run(PUSH_TICKS));
    }
}

fn compare<const N: usize>(layout: &Layout, time: Duration, sides: [Side; N]) -> Outcome {
    let mut trials = sides.map(|side| move |laps: &mut Laps| (side.time_moves)(layout, laps));
    let seconds = race(time, trials.each_mut().map(|trial| trial as _))
        .map(|total| total / f64::from(layout.bodies() * TIMED_TICKS));
    let work = survey::compare(layout, &sides.map(|side| (side.survey)(layout)));
    Outcome::new(sides.map(|side| side.name), seconds, work)
}

pub fn against_rapier(layout: &Layout, time: Duration) -> Outcome {
    compare(layout, time, [Side::of::<Backspin>(), Side::of::<Rapier>()])
}

pub fn against_fastest(layout: &Layout, time: Duration) -> Outcome {
    compare(layout, time, [Side::of::<Backspin>(), Side::of::<Box3d>(), Side::of::<Jolt>()])
}

fn rollback_trial<Engine: Rewound>(layout: &Layout) -> impl FnMut(&mut Laps) + use<Engine> {
    let mut scene = Engine::warmed_up(layout);
    let saved = scene.save();
    move |laps| (0..ROLLBACKS).for_each(|_| laps.lap(|| scene.roll_back(&saved)))
}

/// Whether a rollback really returns to the saved state, and ends where the first run did.
fn replays_exactly<Engine: Observed + Rewound>(layout: &Layout) -> bool {
    let mut scene = Engine::warmed_up(layout);
    let saved = scene.save();
    scene.roll_back(&saved);
    let first = scene.motions();
    scene.roll_back(&saved);
    scene.motions() == first
}

pub fn rollback(layout: &Layout, time: Duration) -> Outcome {
    let (mut ours, mut peer) =
        (rollback_trial::<Backspin>(layout), rollback_trial::<Rapier>(layout));
    let [ours, peer] = race(time, [&mut ours, &mut peer]).map(|total| total / f64::from(ROLLBACKS));
    let exact = [replays_exactly::<Backspin>(layout), replays_exactly::<Rapier>(layout)];
    let [our_replay, peer_replay] = exact.map(|exact| if exact { "exact" } else { "inexact" });
    let surveys = [survey::<Backspin>(layout), survey::<Rapier>(layout)];
    let work = Work {
        summary: format!("{our_replay}, {peer_replay} replay"),
        is_alike: exact == [true; 2] && survey::compare(layout, &surveys).is_alike,
    };
    Outcome { ours, peers: vec![(Rapier::NAME, peer)], work }
}
