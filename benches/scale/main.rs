//! How costs grow: the server's with the number of players, and the step's in the cases that are
//! hardest for it. `cargo bench --bench scale` prints each measure beside its usual case.

mod crowd;
mod field;
mod interest;
mod levels;
mod resting;
#[allow(dead_code, reason = "only the pinball table and the rocks are used here")]
#[path = "../scenes/mod.rs"]
mod scenes;
mod seen;
mod ships;
mod spawn;
mod timing;

use std::time::Duration;

use arena::View;
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::world::{Body, World};
use clap::{Parser, ValueEnum};
use crowd::Recording;
use timing::race;

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    /// A server of 1,000 players, its area of interest, and the bits of an update
    Server,
    /// 10,000 balls in awkward layouts, and their queries, inserts and removals
    Field,
    /// Balls and crates spawned at one point
    Spawn,
    /// A box on ever finer meshes
    Resting,
    /// Ships of 50 and of 500 modules among rocks
    Ships,
    /// Level files, height fields and chunks
    Levels,
}

#[derive(Parser)]
struct Options {
    /// What to run [default: everything]
    groups: Vec<Group>,
    /// Use a tenth of the bodies and triangles, in all but the groups of the server, the ships and the levels
    #[arg(long)]
    small: bool,
    /// `cargo bench` passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let Options { groups, small, .. } = Options::parse();
    let size = |full: u32| if small { full / 10 } else { full };
    println!("| Measure | Result | Against |\n|---|---|---|");
    for group in if groups.is_empty() { Group::value_variants() } else { &groups } {
        match group {
            Group::Server => print_server_rows(),
            Group::Field => field::print_rows(size(10_000)),
            Group::Spawn => spawn::print_rows(size(100), size(500)),
            Group::Resting => resting::print_rows(size(10_000)),
            Group::Ships => ships::print_rows(),
            Group::Levels => levels::print_rows(),
        }
    }
}

fn print_server_rows() {
    let millis = |time: Duration| time.as_secs_f64() * 1e3;
    let level = crowd::level();
    let [(few, _), (many, entities)] = [100, 1000].map(|players| {
        let (size, mut entities) = ((players, crowd::capacity(players)), Vec::new());
        (Recording::of_match(size, &level, |it| entities.push(interest::entities_of(it))), entities)
    });

    let mean_tick = |recording: &Recording| {
        let times = recording.replay(&level, |_| {});
        times.iter().sum::<Duration>() / times.len() as u32
    };
    let ticks = race(|| mean_tick(&few), || mean_tick(&many)).map(millis);
    let memory = [&few, &many]
        .map(|it| allocation_counter::measure(|| drop(it.server())).bytes_max as f64 / 1e6);
    for (name, unit, [few, many]) in [("tick", "ms", ticks), ("memory", "MB", memory)] {
        let against = format!("{:.1} times the {few:.2} {unit} for 100", many / few);
        println!("| Server {name}, 1,000 players | {many:.1} {unit} | {against} |");
    }

    let [pass, rays] =
        race(|| interest::pass(&entities, &level), || interest::all_rays(&entities, &level))
            .map(millis);
    let against = format!("{:.0} times faster than the {rays:.0} ms", rays / pass);
    println!("| Interest pass, 1,000 players | {pass:.1} ms | {against} of a ray for every pair |");
    println!("| Update of a seen ball | {:.1} bits | |", seen::bits_per_update());
}

/// What a bot of the crowd sees.
fn view<'a>(level: &'a Level<'a>, world: &'a World<'a>, me: &'a Body) -> View<'a> {
    View { level, world, me, origin: level.origin(), home: Vec3::ZERO }
}
