//! What a move, a rollback and a query cost. Each time reported is for one of them, where a move is
//! one body for one tick.

mod scenes;

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use scenes::pinball::{self, Pinball, TIMED_TICKS, Table};
use scenes::skater::{self, Circuit, LAP_TICKS};
use scenes::terrain::{
    self, CAPSULE_HALF_HEIGHT, CAPSULE_RADIUS, QUERIES, SPHERE_RADIUS, Segment, Terrain,
};

/// The time for `wanted` operations, from whole batches of `batch_len`. Operations within a batch
/// differ in cost, so a part of one would be a biased sample.
fn in_batches(wanted: u64, batch_len: u32, mut time_batch: impl FnMut() -> Duration) -> Duration {
    let batches = wanted.div_ceil(batch_len.into());
    let total: Duration = (0..batches).map(|_| time_batch()).sum();
    total.mul_f64(wanted as f64 / (batches * u64::from(batch_len)) as f64)
}

fn moves(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("pinball");
    group.sampling_mode(SamplingMode::Flat).sample_size(20);
    for balls in [1, 8, 64, 640] {
        let mut scene = pinball::Backspin::warmed_up(Table { balls });
        let start = scene.save();
        let mut time_batch = || {
            scene.restore(&start);
            let clock = Instant::now();
            scene.run(TIMED_TICKS);
            clock.elapsed()
        };
        group.bench_function(format!("{balls} (per move)"), |bencher| {
            bencher.iter_custom(|moves| in_batches(moves, balls * TIMED_TICKS, &mut time_batch));
        });
    }
}

fn rollback(criterion: &mut Criterion) {
    let mut scene = pinball::Backspin::warmed_up(Table { balls: 8 });
    let saved = scene.save();
    criterion.bench_function("rollback/8", |bencher| bencher.iter(|| scene.roll_back(&saved)));
}

fn query(
    criterion: &mut Criterion,
    key: &str,
    paths: &[Segment],
    cast: impl Fn(Segment) -> Option<f32>,
) {
    let time_batch = || {
        let clock = Instant::now();
        for &path in paths {
            black_box(cast(black_box(path)));
        }
        clock.elapsed()
    };
    criterion.bench_function(key, |bencher| {
        bencher.iter_custom(|queries| in_batches(queries, QUERIES, time_batch));
    });
}

fn queries(criterion: &mut Criterion) {
    let ground = terrain::Backspin::new();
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
        let clock = Instant::now();
        (0..LAP_TICKS).for_each(|_| _ = black_box(circuit.tick()));
        clock.elapsed()
    };
    criterion.bench_function("skater", |bencher| {
        bencher.iter_custom(|ticks| in_batches(ticks, LAP_TICKS, &mut time_lap));
    });
}

criterion_group!(benches, moves, rollback, queries, skating);
criterion_main!(benches);
