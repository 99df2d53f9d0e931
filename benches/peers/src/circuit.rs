//! Characters' ticks on the circuit, against other engines' controllers.

use std::hint::black_box;
use std::time::Duration;

use crate::race::{FASTEST_SIDES, Laps, Outcome, Work, is_near, listed, race};
use crate::scenes::circuit::{CIRCLE, Circuit, START};
use crate::scenes::shoved::TICK_SECONDS;
use crate::scenes::{skater, walker};
use crate::{box3d, jolt};

const TICKS_PER_LAP: u32 = 60;
/// How far the mean speeds may differ. Our skater gains speed downhill, and a peer's is set.
const SPEED_TOLERANCE: f64 = 0.1;
/// How far any may stray from the circle, in metres.
const MAX_STRAY: f32 = 1.0;
/// How far the percentages of ticks on the ground may differ, in points.
const GROUNDED_TOLERANCE: f64 = 5.0;

/// One engine's part in a comparison.
struct Side {
    speed: f64,
    /// The furthest from the circle.
    stray: f32,
    /// The percentage of ticks on the ground.
    grounded: f64,
    trial: Box<dyn FnMut(&mut Laps)>,
}

impl Side {
    fn of<Character: Circuit + 'static>(ticks: u32) -> Self {
        let mut circuit = Character::new();
        circuit.restart();
        let (mut last, mut distance, mut stray, mut grounded) = (START, 0.0, 0.0_f32, 0.0);
        for _ in 0..ticks {
            let (position, is_grounded) = circuit.tick();
            distance += position.distance(std::mem::replace(&mut last, position));
            stray = stray.max((position.x.hypot(position.z) - CIRCLE).abs());
            grounded += 100.0 * f64::from(is_grounded) / f64::from(ticks);
        }
        let trial = move |laps: &mut Laps| {
            circuit.restart();
            for _ in 0..ticks / TICKS_PER_LAP {
                laps.lap(|| (0..TICKS_PER_LAP).for_each(|_| _ = black_box(circuit.tick())));
            }
        };
        let speed = (distance / (ticks as f32 * TICK_SECONDS)).into();
        Self { speed, stray, grounded, trial: Box::new(trial) }
    }
}

fn compare<const N: usize>(
    names: [&'static str; N],
    sides: [fn(u32) -> Side; N],
    ticks: u32,
    time: Duration,
) -> Outcome {
    let mut sides = sides.map(|side| side(ticks));
    let totals = race(time, sides.each_mut().map(|side| &mut side.trial as _));
    let speeds = listed(sides.iter().map(|it| format!("{:.2}", it.speed)));
    let shares = listed(sides.iter().map(|it| format!("{:.0}%", it.grounded)));
    let is_alike = sides.iter().all(|it| {
        is_near(sides[0].speed, it.speed, SPEED_TOLERANCE)
            && it.stray <= MAX_STRAY
            && (sides[0].grounded - it.grounded).abs() <= GROUNDED_TOLERANCE
    });
    let work = Work { summary: format!("{speeds} m/s; {shares} grounded"), is_alike };
    Outcome::new(names, totals.map(|total| total / f64::from(ticks)), work)
}

/// A skater's whole tick against one move of Rapier's character controller.
pub fn skating(time: Duration) -> Outcome {
    let sides = [Side::of::<skater::Backspin>, Side::of::<crate::skater::Rapier>];
    compare(["backspin", "Rapier"], sides, skater::LAP_TICKS, time)
}

/// A walker's whole tick against one move of each peer's character.
pub fn walking(time: Duration) -> Outcome {
    let sides = [Side::of::<walker::Backspin>, Side::of::<box3d::Walker>, Side::of::<jolt::Walker>];
    compare(FASTEST_SIDES, sides, walker::LAP_TICKS, time)
}
