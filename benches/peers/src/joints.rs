//! How well each engine's joints hold, over 10 s. Nothing here is timed.

use backspin::math::Vec3;

use crate::chain::Swing;
use crate::scenes::chain::Chain;

/// In metres.
const PENDULUM: f32 = 1.0;
const LINKS: u32 = 20;
/// How many times a link's mass the chain carries.
const LOAD: f32 = 50.0;

/// Gives our figure, Box3D's and Jolt's.
type Measure = fn() -> [String; 3];

/// Each has a key and a name.
pub const MEASURES: &[(&str, &str, Measure)] = &[
    ("joints/energy", "Energy that a pendulum loses in a period", || {
        of_pendulum(|swing| format!("{:.2}%", 100.0 * loss_per_period(swing)))
    }),
    ("joints/pivot", "Worst error of its pivot", || {
        of_pendulum(|swing| format!("{:.3} mm", 1e3 * swing.worst_gap()))
    }),
    ("joints/hanging", "Worst stretch of a loaded chain, hanging", || stretches(-Vec3::Y)),
    ("joints/swinging", "The same, let go from level", || stretches(Vec3::X)),
];

fn of_pendulum(figure: fn(&Swing) -> String) -> [String; 3] {
    Swing::in_each_engine(&Chain::pendulum(PENDULUM)).each_ref().map(figure)
}

fn stretches(direction: Vec3) -> [String; 3] {
    let chain = Chain::loaded(LINKS, LOAD, direction);
    Swing::in_each_engine(&chain).map(|swing| format!("{:.3}%", swing.worst_stretch()))
}

/// The share of its energy above the lowest point. It is judged by the height of the last turning
/// point, since engines differ in which instant of a tick a velocity belongs to.
fn loss_per_period(swing: &Swing) -> f64 {
    let height = |tick: usize| swing.ticks[tick][0].position.to_array()[1] + f64::from(PENDULUM);
    let peak = |tick: usize| {
        let [before, top, after] = [tick - 1, tick, tick + 1].map(height);
        // The top of the parabola through the three.
        let fitted = top + (after - before).powi(2) / (8.0 * (2.0 * top - before - after));
        (before < top && top >= after).then_some(fitted)
    };
    let peaks: Vec<_> = (1..swing.ticks.len() - 1).filter_map(peak).collect();
    let kept = peaks.last().map_or(f64::NAN, |last| last / f64::from(PENDULUM));
    1.0 - kept.powf(2.0 / peaks.len() as f64)
}
