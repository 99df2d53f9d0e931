//! Runs the scene that is named, and prints how many operations it counted and what one is.
//! Without a name it lists the scenes. `../run` runs it under callgrind.

#[allow(dead_code, reason = "only the timed benchmarks use the rest")]
#[path = "../../scenes/mod.rs"]
mod scenes;

use std::hint::black_box;
use std::process::ExitCode;

use scenes::chain::{self, Chain, Swung};
use scenes::circuit::Circuit;
use scenes::craft::{self, Craft};
use scenes::pinball::Table;
use scenes::ships::{self, Pilots, SHIPS, Space, WAYPOINT_TICKS};
use scenes::shoved::{self, Layout, ROLLBACK_TICKS, Rewound, Shoved, TIMED_TICKS};
use scenes::terrain::{
    self, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS, QUERIES, SPHERE_RADIUS, Segment, Terrain,
};
use scenes::{boxes, hills, hulls, pyramid, rocks, skater, walker};

/// Rollbacks start from this many successive states, so that the count does not hang on whether
/// one of them holds a pile-up.
const ROLLBACKS: u32 = 100;

/// Sets a scene up, passes its work to [`counted`], and returns the number of operations.
type Scene = fn() -> u32;

const SCENES: &[(&str, &str, Scene)] = &[
    ("pinball/1", "move", || moves(&Table { balls: 1 }.layout(), TIMED_TICKS)),
    ("pinball/8", "move", || moves(&Table { balls: 8 }.layout(), TIMED_TICKS)),
    ("pinball/64", "move", || moves(&Table { balls: 64 }.layout(), TIMED_TICKS)),
    ("rollback/8", "rollback", rollbacks),
    ("terrain-balls/64", "move", || moves(&hills::balls(64), TIMED_TICKS / 2)),
    ("boxes/64", "move", || moves(&boxes::layout(64), TIMED_TICKS / 5)),
    ("terrain-crates/64", "move", || moves(&hills::crates(64), TIMED_TICKS / 5)),
    ("pyramid/55", "move", || moves(&pyramid::layout(10), TIMED_TICKS / 10)),
    ("hulls/64", "move", || moves(&hulls::layout(64), TIMED_TICKS / 5)),
    ("chain/20", "move", || swings(&Chain::swinging(20))),
    ("ships/8", "move", ship_moves),
    ("flight/8", "ship's tick", ship_ticks),
    ("rocks/50", "ship's tick", || ticks_among_rocks(50)),
    ("rocks/500", "ship's tick", || ticks_among_rocks(500)),
    ("rocks-step/50", "move", || moves_among_rocks(50)),
    ("rocks-step/500", "move", || moves_among_rocks(500)),
    ("ray", "ray", || queries(&terrain::sight_lines(), Terrain::ray)),
    ("sweep/sphere", "sweep", || queries(&terrain::landings(SPHERE_RADIUS), Terrain::sweep_sphere)),
    ("sweep/capsule", "sweep", || {
        queries(&terrain::landings(CAPSULE_RADIUS + CAPSULE_HALF_HEIGHT), Terrain::sweep_capsule)
    }),
    ("build", "triangle", build),
    ("skater", "tick", || lap::<skater::Backspin>(skater::LAP_TICKS)),
    ("walker", "tick", || lap::<walker::Backspin>(walker::LAP_TICKS)),
    ("allocate/24", "solve", || solves(24)),
];

/// callgrind counts only while this is on the stack.
#[inline(never)]
fn counted(work: &mut dyn FnMut()) {
    black_box(work)();
    // This keeps the call above from becoming a jump.
    black_box(());
}

fn moves(layout: &Layout, ticks: u32) -> u32 {
    let mut scene = shoved::Backspin::warmed_up(layout);
    counted(&mut || scene.run(ticks));
    layout.bodies() * ticks
}

fn swings(chain: &Chain) -> u32 {
    let mut scene = chain::Backspin::new(chain);
    counted(&mut || scene.run(TIMED_TICKS));
    chain.links.len() as u32 * TIMED_TICKS
}

fn rollbacks() -> u32 {
    let mut scene = shoved::Backspin::warmed_up(&Table { balls: 8 }.layout());
    for _ in 0..ROLLBACKS {
        let saved = scene.save();
        scene.run(ROLLBACK_TICKS);
        counted(&mut || scene.roll_back(&saved));
    }
    ROLLBACKS
}

fn ship_moves() -> u32 {
    let (flight, mut space) =
        (ships::record::<ships::Backspin>(TIMED_TICKS), ships::Backspin::new());
    counted(&mut || flight.iter().for_each(|pushes| space.step(pushes)));
    SHIPS * TIMED_TICKS
}

fn ship_ticks() -> u32 {
    let (mut pilots, mut space) = (Pilots::new(), ships::Backspin::new());
    counted(&mut || (0..WAYPOINT_TICKS).for_each(|_| _ = pilots.fly(&mut space)));
    SHIPS * WAYPOINT_TICKS
}

fn ticks_among_rocks(modules: usize) -> u32 {
    let mut field = rocks::Field::new(modules);
    counted(&mut || (0..rocks::TICKS).for_each(|_| field.tick()));
    rocks::SHIPS * rocks::TICKS
}

fn moves_among_rocks(modules: usize) -> u32 {
    let mut flight = rocks::Field::new(modules).record();
    assert!(flight.hits > 10, "the ships hit only {} rocks", flight.hits);
    counted(&mut || flight.step_through());
    rocks::SHIPS * rocks::TICKS
}

fn queries(paths: &[Segment], cast: impl Fn(&terrain::Backspin, Segment) -> Option<f32>) -> u32 {
    let ground = terrain::Backspin::new(&terrain::mesh());
    counted(&mut || paths.iter().for_each(|&path| _ = black_box(cast(&ground, path))));
    QUERIES
}

fn build() -> u32 {
    let mesh = terrain::mesh();
    counted(&mut || _ = black_box(terrain::Backspin::new(&mesh)));
    mesh.1.len() as u32
}

fn lap<Character: Circuit>(ticks: u32) -> u32 {
    let mut circuit = Character::new();
    circuit.restart();
    counted(&mut || (0..ticks).for_each(|_| _ = black_box(circuit.tick())));
    ticks
}

fn solves(engines: usize) -> u32 {
    let craft = Craft::seeded(engines);
    let (allocator, targets) = (craft.allocator(), craft.half_reachable_targets());
    counted(&mut || targets.iter().for_each(|it| _ = black_box(&craft::closest(&allocator, it))));
    targets.len() as u32
}

fn main() -> ExitCode {
    let Some(wanted) = std::env::args().nth(1) else {
        SCENES.iter().for_each(|(key, ..)| println!("{key}"));
        return ExitCode::SUCCESS;
    };
    let Some((_, unit, scene)) = SCENES.iter().find(|(key, ..)| *key == wanted) else {
        eprintln!("error: there is no scene called {wanted}");
        return ExitCode::FAILURE;
    };
    println!("{} {unit}", scene());
    ExitCode::SUCCESS
}
