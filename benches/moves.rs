//! What a move, a rollback, a query and a solve cost. Each time reported is for one of them, where
//! a move is one body for one tick.

#[allow(dead_code, reason = "only the comparisons with peers use the rest")]
mod scenes;

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, criterion_group, criterion_main};
use scenes::circuit::Circuit;
use scenes::craft::{self, Craft, TARGETS};
use scenes::pinball::Table;
use scenes::ships::{self, SHIPS, Space};
use scenes::shoved::{self, Layout, Rewound, Shoved, TIMED_TICKS};
use scenes::skater::{self, LAP_TICKS};
use scenes::swept::Swept;
use scenes::terrain::{
    self, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS, QUERIES, SPHERE_RADIUS, Segment, Terrain,
};
use scenes::{boxes, hills, pyramid};

fn time(work: impl FnOnce()) -> Duration {
    let clock = Instant::now();
    work();
    clock.elapsed()
}

/// The time for `wanted` operations, from whole batches of `batch_len`. Operations within a batch
/// differ in cost, so a part of one would be a biased sample.
fn in_batches(wanted: u64, batch_len: u32, mut time_batch: impl FnMut() -> Duration) -> Duration {
    let batches = wanted.div_ceil(batch_len.into());
    let total: Duration = (0..batches).map(|_| time_batch()).sum();
    total.mul_f64(wanted as f64 / (batches * u64::from(batch_len)) as f64)
}

fn shove<Scene: Rewound>(group: &mut BenchmarkGroup<'_, WallTime>, key: &str, layout: &Layout) {
    let mut scene = Scene::warmed_up(layout);
    let start = scene.save();
    let mut time_batch = || {
        scene.restore(&start);
        time(|| scene.run(TIMED_TICKS))
    };
    let batch_len = layout.bodies() * TIMED_TICKS;
    group.bench_function(key, |bencher| {
        bencher.iter_custom(|moves| in_batches(moves, batch_len, &mut time_batch));
    });
}

/// One body on hills: in a world, swept on the same level, and swept with only that level's queries.
fn swept(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("swept");
    group.sampling_mode(SamplingMode::Flat).sample_size(20);
    for (name, layout) in [("ball", hills::balls(1)), ("crate", hills::crates(1))] {
        shove::<shoved::Backspin>(&mut group, &format!("{name}/world"), &layout);
        shove::<Swept<false>>(&mut group, &format!("{name}/level"), &layout);
        shove::<Swept<true>>(&mut group, &format!("{name}/queries"), &layout);
    }
}

fn moves(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("move");
    group.sampling_mode(SamplingMode::Flat).sample_size(20);
    let tables = [1, 8, 64, 640].map(|balls| ("pinball", Table { balls }.layout()));
    let others = [
        ("terrain-balls", hills::balls(64)),
        ("boxes", boxes::layout(64)),
        ("terrain-crates", hills::crates(64)),
        ("pyramid", pyramid::layout(10)),
    ];
    for (name, layout) in tables.into_iter().chain(others) {
        let key = format!("{name}/{}", layout.bodies());
        shove::<shoved::Backspin>(&mut group, &key, &layout);
    }

    let flight = ships::record::<ships::Backspin>(TIMED_TICKS);
    let time_flight = || {
        let mut space = ships::Backspin::new();
        time(|| flight.iter().for_each(|pushes| space.step(pushes)))
    };
    group.bench_function("ships/8", |bencher| {
        bencher.iter_custom(|moves| in_batches(moves, SHIPS * TIMED_TICKS, time_flight));
    });
}

fn rollback(criterion: &mut Criterion) {
    let mut scene = shoved::Backspin::warmed_up(&Table { balls: 8 }.layout());
    let saved = scene.save();
    criterion.bench_function("rollback/8", |bencher| bencher.iter(|| scene.roll_back(&saved)));
}

fn query(
    criterion: &mut Criterion,
    key: &str,
    paths: &[Segment],
    cast: impl Fn(Segment) -> Option<f32>,
) {
    let time_batch =
        || time(|| paths.iter().for_each(|&path| _ = black_box(cast(black_box(path)))));
    criterion.bench_function(key, |bencher| {
        bencher.iter_custom(|queries| in_batches(queries, QUERIES, time_batch));
    });
}

fn queries(criterion: &mut Criterion) {
    let ground = terrain::Backspin::new(&terrain::mesh());
    query(criterion, "ray", &terrain::sight_lines(), |path| ground.ray(path));
    let landings = terrain::landings(SPHERE_RADIUS);
    query(criterion, "sweep/sphere", &landings, |path| ground.sweep_sphere(path));
    let landings = terrain::landings(CAPSULE_RADIUS + CAPSULE_HALF_HEIGHT);
    query(criterion, "sweep/capsule", &landings, |path| ground.sweep_capsule(path));
}

fn skating(criterion: &mut Criterion) {
    let mut circuit = skater::Backspin::new();
    let mut time_lap = || {
        circuit.restart();
        time(|| (0..LAP_TICKS).for_each(|_| _ = black_box(circuit.tick())))
    };
    criterion.bench_function("skater", |bencher| {
        bencher.iter_custom(|ticks| in_batches(ticks, LAP_TICKS, &mut time_lap));
    });
}

fn solves(criterion: &mut Criterion) {
    for engines in [12, 24, 64] {
        let craft = Craft::seeded(engines);
        let (allocator, targets) = (craft.allocator(), craft.half_reachable_targets());
        let solve = |target| _ = black_box(&craft::closest(&allocator, black_box(target)));
        let time_batch = || time(|| targets.iter().for_each(solve));
        criterion.bench_function(&format!("allocate/{engines}"), |bencher| {
            bencher.iter_custom(|solves| in_batches(solves, TARGETS as u32, time_batch));
        });
    }
}

criterion_group!(benches, moves, swept, rollback, queries, skating, solves);
criterion_main!(benches);
