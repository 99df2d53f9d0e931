//! Bytes per ball and per triangle, how the cost of a move grows with the world, and what has no peer.

use std::time::Duration;

use crate::heap;
use crate::parry::Parry;
use crate::race::{self, Laps, race};
use crate::rapier::Rapier;
use crate::scenes::pinball::Table;
use crate::scenes::shoved::{Backspin, Push, Rewound, Shoved, TIMED_TICKS};
use crate::scenes::terrain::{self, Terrain};
use crate::shoved::time_moves;

const SMALL: Table = Table { balls: 64 };
const LARGE: Table = Table { balls: 640 };
const HUGE: Table = Table { balls: 6400 };

/// The mean and the greatest size over the timed ticks, since balls in contact save more.
fn saved_per_ball() -> String {
    let mut scene = Backspin::warmed_up(&SMALL.layout());
    let (mut total, mut most) = (0.0, 0.0_f64);
    for _ in 0..TIMED_TICKS {
        scene.run(1);
        let bytes = scene.save().len() as f64 / f64::from(SMALL.balls);
        total += bytes;
        most = most.max(bytes);
    }
    format!("{:.1} B (at most {most:.1})", total / f64::from(TIMED_TICKS))
}

/// The difference between two large tables, which leaves out the level, less the scene's own pushes.
fn memory_per_ball<Engine: Shoved>() -> String {
    let [large, huge] =
        [LARGE, HUGE].map(|table| heap::held_by(|| Engine::warmed_up(&table.layout())));
    format!("{} B", (huge - large) / (HUGE.balls - LARGE.balls) as usize - size_of::<Push>())
}

fn memory_per_triangle<Ground: Terrain>() -> String {
    let mesh = terrain::mesh();
    format!("{:.1} B", heap::held_by(|| Ground::new(&mesh)) as f64 / mesh.1.len() as f64)
}

fn allocations_per_tick<Engine: Shoved>() -> String {
    let mut scene = Engine::warmed_up(&SMALL.layout());
    let allocations = heap::allocations_in(|| scene.run(TIMED_TICKS));
    if allocations == 0 {
        return "none".to_owned();
    }
    format!("{:.3}", allocations as f64 / f64::from(TIMED_TICKS))
}

fn growth(time: Duration) -> String {
    let trial = |table: Table| move |laps: &mut Laps| time_moves::<Backspin>(&table.layout(), laps);
    let [large, huge] = race(time, [&mut trial(LARGE), &mut trial(HUGE)]);
    let per_move = |total: f64, table: Table| total / f64::from(table.balls * TIMED_TICKS);
    let (large, huge) = (per_move(large, LARGE), per_move(huge, HUGE));
    format!("{:.2}x ({} to {})", huge / large, race::format(large), race::format(huge))
}

/// Gives our figure, and Rapier's if it has one, taking about the given time over any timing.
type Measure = fn(Duration) -> [String; 2];

/// Each has a key, and says what it measures.
pub const MEASURES: &[(&str, &str, Measure)] = &[
    ("size/saved", "Saved state for each ball, of 64", |_| [saved_per_ball(), String::new()]),
    ("size/ball", "Memory for each ball, scratch included", |_| {
        [memory_per_ball::<Backspin>(), memory_per_ball::<Rapier>()]
    }),
    ("size/triangle", "Level memory for each triangle", |_| {
        [memory_per_triangle::<terrain::Backspin>(), memory_per_triangle::<Parry>()]
    }),
    ("size/allocations", "Allocations in a tick, with 64 balls", |_| {
        [allocations_per_tick::<Backspin>(), allocations_per_tick::<Rapier>()]
    }),
    ("size/growth", "Cost of a move, from 640 to 6,400 balls", |time| {
        [growth(time), String::new()]
    }),
    ("size/ship", "A ship assembled, flown and moved", |time| {
        [race::format(crate::ships::whole_tick(time)), String::new()]
    }),
];
