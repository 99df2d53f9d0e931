//! Moves of a swinging chain, against other engines.

use std::time::Duration;

use backspin::dynamics::Motion;
use backspin::math::WorldPose;

use crate::box3d::Box3d;
use crate::jolt::Jolt;
use crate::race::{FASTEST_SIDES, Laps, Outcome, Work, is_near, listed, race};
use crate::scenes::chain::{Backspin, Chain, Swung};
use crate::scenes::shoved::TIMED_TICKS;
use crate::survey::Observed;

const TICKS_PER_LAP: u32 = 30;
/// How far the links' mean speeds may differ, as a share. Each solver loses energy at its own rate.
const SPEED_TOLERANCE: f64 = 0.25;
/// A chain holds together if it never stretches by more than this percentage.
const MAX_STRETCH: f64 = 5.0;

/// The motion of every link after each tick.
pub struct Swing<'a> {
    chain: &'a Chain,
    pub ticks: Vec<Vec<Motion>>,
}

impl<'a> Swing<'a> {
    fn of<Engine: Swung + Observed>(chain: &'a Chain) -> Self {
        let mut scene = Engine::new(chain);
        let tick = |_| {
            scene.run(1);
            scene.motions()
        };
        Self { chain, ticks: (0..TIMED_TICKS).map(tick).collect() }
    }

    /// In the order of [`FASTEST_SIDES`].
    pub fn in_each_engine(chain: &'a Chain) -> [Self; 3] {
        [Self::of::<Backspin>(chain), Self::of::<Box3d>(chain), Self::of::<Jolt>(chain)]
    }

    /// The most, in metres, that the gaps between the two sides of each joint ever add up to.
    pub fn worst_gap(&self) -> f64 {
        let gaps = |motions: &Vec<Motion>| {
            let (mut before, mut sum) = (WorldPose::IDENTITY, 0.0);
            for (link, pose) in self.chain.links.iter().zip(motions.iter().map(Motion::pose)) {
                let own = pose.to_world(link.own.position);
                sum += f64::from(own.distance(before.to_world(link.other.position)));
                before = pose;
            }
            sum
        };
        self.ticks.iter().map(gaps).max_by(f64::total_cmp).unwrap_or_default()
    }

    /// That as a percentage of the chain's length.
    pub fn worst_stretch(&self) -> f64 {
        100.0 * self.worst_gap() / f64::from(self.chain.length)
    }

    fn mean_speed(&self) -> f64 {
        let speeds = self.ticks.iter().flatten().map(|it| f64::from(it.velocity.length()));
        speeds.sum::<f64>() / (self.ticks.len() * self.chain.links.len()) as f64
    }
}

/// One timed run, from when the chain is let go.
fn trial<Engine: Swung>(chain: &Chain) -> impl FnMut(&mut Laps) {
    move |laps| {
        let mut scene = Engine::new(chain);
        (0..TIMED_TICKS / TICKS_PER_LAP).for_each(|_| laps.lap(|| scene.run(TICKS_PER_LAP)));
    }
}

pub fn against_fastest(chain: &Chain, time: Duration) -> Outcome {
    let totals = race(
        time,
        [&mut trial::<Backspin>(chain), &mut trial::<Box3d>(chain), &mut trial::<Jolt>(chain)],
    );
    let figures = Swing::in_each_engine(chain).map(|it| (it.mean_speed(), it.worst_stretch()));
    let speeds = listed(figures.iter().map(|(speed, _)| format!("{speed:.2}")));
    let stretches = listed(figures.iter().map(|(_, stretch)| format!("{stretch:.2}%")));
    let is_alike = figures.iter().all(|&(speed, stretch)| {
        is_near(figures[0].0, speed, SPEED_TOLERANCE) && stretch <= MAX_STRETCH
    });
    let work = Work { summary: format!("{speeds} m/s; {stretches} stretch"), is_alike };
    let moves = f64::from(chain.links.len() as u32 * TIMED_TICKS);
    Outcome::new(FASTEST_SIDES, totals.map(|total| total / moves), work)
}
