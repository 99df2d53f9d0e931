// Passes of the area of interest alone. It is included for 0.1.0 too, so it uses only what both have.

use std::hint::black_box;
use std::time::{Duration, Instant};

use arena::Sample;
use arena::crowd::Crowd;
use backspin::geometry::{Layers, Level};
use backspin::interest::{Entity, Interest, InterestConfig, InterestStats, Observer};
use backspin::math::{Rng, Vec3};

const PASSES: u32 = 30;
const INTERVAL: Duration = Duration::from_nanos(33_333_333);
const LATENCY: Duration = Duration::from_millis(200);

/// The times of the passes after the first few, and the tests that those deferred.
fn time(mut pass: impl FnMut(Duration) -> InterestStats) -> (Vec<Duration>, u32) {
    let timed = (0..PASSES + 8).map(|count| {
        let clock = Instant::now();
        let stats = pass(INTERVAL * count);
        (clock.elapsed(), stats.deferred + stats.crowded_out)
    });
    let (times, deferred): (Vec<_>, Vec<_>) = timed.skip(8).unzip();
    (times, deferred.iter().sum())
}

/// 500 players and 2,000 others, who run at 5 m/s over the crowd's hills. Each player has 1,000 m².
pub fn on_hills(level: &Level<'_>) -> (Vec<Duration>, u32) {
    let (spots, mut rng) = (Crowd.spawns().take(500).collect::<Vec<_>>(), Rng::new(1));
    let mut flat = |length: f32| (rng.direction() * Vec3::new(1.0, 0.0, 1.0)).normalize_or(Vec3::X) * length;
    let starts: Vec<_> = (0..2500).map(|id| (spots[id % 500] + flat((id / 500 * 4) as f32), flat(5.0))).collect();
    let place = |(start, velocity): (Vec3, Vec3), now: Duration| {
        let above = start + velocity * now.as_secs_f32() + Vec3::Y * 20.0;
        let ground = level.cast_ray(above, above - Vec3::Y * 40.0, Layers::ALL).unwrap().unwrap();
        (above + Vec3::Y * (0.5 - ground.distance), velocity)
    };
    let mut passes = (0..PASSES + 8).map(|count| starts.iter().map(|&it| place(it, INTERVAL * count)).collect::<Vec<_>>()).collect::<Vec<_>>().into_iter();
    let mut interest = Interest::new(InterestConfig::new(), 2500, 500, 256).unwrap();
    time(|now| {
        for (id, (position, velocity)) in (0..).zip(passes.next().unwrap()) {
            interest.set_entity(Entity::new(id, position).with_velocity(velocity).with_radius(0.5)).unwrap();
            if id < 500 {
                let eye = Observer::new(position).with_velocity(velocity).with_entity(Some(id));
                interest.set_observer(id as usize, eye.with_radius(0.5).with_latency(LATENCY)).unwrap();
            }
        }
        interest.update(now, level, |event| _ = black_box(event))
    })
}

/// One player among so many entities at rest, each with 1,000 m², one of which is replaced in each pass. Each is
/// passed through `finish`.
pub fn at_rest(count: u32, finish: impl Fn(Entity) -> Entity) -> (Vec<Duration>, u32) {
    let (half, mut rng) = (0.5 * (1000.0 * count as f32).sqrt(), Rng::new(2));
    let mut entity = |id| finish(Entity::new(id, Vec3::new(rng.range(-half, half), 0.0, rng.range(-half, half))));
    let mut interest = Interest::new(InterestConfig::new(), count as usize, 1, 256).unwrap();
    (0..count).for_each(|id| interest.set_entity(entity(id)).unwrap());
    let mut next = count;
    time(|now| {
        interest.remove_entity(next - 1);
        interest.set_entity(entity(next)).unwrap();
        next += 1;
        interest.set_observer(0, Observer::new(Vec3::X * 5.0 * now.as_secs_f32())).unwrap();
        interest.update(now, &Level::empty(), |event| _ = black_box(event))
    })
}
