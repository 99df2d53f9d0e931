//! Bytes per ball, and how the cost of a move grows with the world.

use std::io::{self, Write};
use std::time::Duration;

use crate::heap;
use crate::pinball::{Rapier, time_moves};
use crate::race::{self, Laps, race};
use crate::scenes::pinball::{Backspin, Pinball, TIMED_TICKS, Table};

const SMALL: Table = Table { balls: 64 };
const LARGE: Table = Table { balls: 640 };
const HUGE: Table = Table { balls: 6400 };

/// The mean and the greatest size over the timed ticks, since balls in contact save more.
fn saved_per_ball() -> String {
    let mut scene = Backspin::warmed_up(SMALL);
    let (mut total, mut most) = (0.0, 0.0_f64);
    for _ in 0..TIMED_TICKS {
        scene.run(1);
        let bytes = scene.save().len() as f64 / f64::from(SMALL.balls);
        total += bytes;
        most = most.max(bytes);
    }
    format!("{:.1} B (at most {most:.1})", total / f64::from(TIMED_TICKS))
}

/// The difference between two sizes of table, which leaves out the level.
fn memory_per_ball<Engine: Pinball>() -> String {
    let [small, large] = [SMALL, LARGE].map(|table| heap::held_by(|| Engine::warmed_up(table)));
    format!("{} B", (large - small) / (LARGE.balls - SMALL.balls) as usize)
}

fn allocations_per_tick<Engine: Pinball>() -> String {
    let mut scene = Engine::warmed_up(SMALL);
    let allocations = heap::allocations_in(|| scene.run(TIMED_TICKS));
    if allocations == 0 {
        return "none".to_owned();
    }
    format!("{:.3}", allocations as f64 / f64::from(TIMED_TICKS))
}

fn growth(time: Duration) -> String {
    let trial = |table| move |laps: &mut Laps| time_moves::<Backspin>(table, laps);
    let [large, huge] = race(time, [&mut trial(LARGE), &mut trial(HUGE)]);
    let per_move = |total: f64, table: Table| total / f64::from(table.balls * TIMED_TICKS);
    let (large, huge) = (per_move(large, LARGE), per_move(huge, HUGE));
    format!("{:.2}x ({} to {})", huge / large, race::format(large), race::format(huge))
}

pub fn report(time: Duration, out: &mut impl Write) -> io::Result<()> {
    writeln!(out)?;
    let mut row = |measure: &str, ours: &str, peer: &str| {
        writeln!(out, "{}", format!("{measure:<40}{ours:<30}{peer}").trim_end())
    };
    row("", "backspin", "Rapier")?;
    row("saved state per ball, pinball/64", &saved_per_ball(), "")?;
    row("memory per ball", &memory_per_ball::<Backspin>(), &memory_per_ball::<Rapier>())?;
    let (ours, peer) = (allocations_per_tick::<Backspin>(), allocations_per_tick::<Rapier>());
    row("allocations per tick, pinball/64", &ours, &peer)?;
    row("cost per move, 640 to 6,400 balls", &growth(time), "")
}
