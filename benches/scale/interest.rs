//! The area of interest alone, and the plain way to get its answer.

use std::hint::black_box;
use std::time::{Duration, Instant};

use arena::crowd::Crowd;
use backspin::geometry::{Layers, Level};
use backspin::interest::{Entity, Interest, InterestConfig, InterestStats, Observer};
use backspin::net::Server;
use backspin::world::Body;

use crate::crowd::time_of;

/// A pass comes with each snapshot.
const TICKS_PER_PASS: usize = 2;
/// A round trip of 100 ms, and the buffers at its ends.
const LATENCY: Duration = Duration::from_millis(200);

/// The players at each tick.
type Ticks = [Vec<Entity>];

pub fn entities_of(server: &Server<'_, Crowd>) -> Vec<Entity> {
    let entity = |body: &Body| {
        let role = server.kind(body.id()).unwrap();
        let entity = Entity::new(body.id().0, body.position()).with_velocity(body.velocity());
        let entity = entity.with_radius(body.bounding_radius());
        entity.with_team(Some(role.team)).with_stealth(role.is_stealthed)
    };
    server.world().bodies().map(entity).collect()
}

/// The mean time of a pass, with the setting of every entity and observer.
pub fn pass(ticks: &Ticks, level: &Level<'_>) -> Duration {
    let players = ticks[0].len();
    let mut interest = Interest::new(InterestConfig::new(), players, players, 64).unwrap();
    let passes = (0..).zip(ticks).step_by(TICKS_PER_PASS);
    let (clock, mut stats) = (Instant::now(), InterestStats::default());
    for (tick, entities) in passes.clone() {
        for (index, entity) in entities.iter().enumerate() {
            interest.set_entity(*entity).unwrap();
            interest.set_observer(index, observer_in(entity)).unwrap();
        }
        stats = interest.update(time_of(tick), level, |event| _ = black_box(event));
    }
    assert_eq!((stats.deferred, stats.crowded_out), (0, 0), "no work may be left out");
    clock.elapsed() / passes.count() as u32
}

fn observer_in(entity: &Entity) -> Observer {
    let observer = Observer::new(entity.position()).with_velocity(entity.velocity());
    let observer = observer.with_entity(Some(entity.id())).with_team(entity.team());
    observer.with_radius(entity.radius()).with_latency(LATENCY)
}

/// The time for one ray between each two players, which serves both directions.
pub fn all_rays(ticks: &Ticks, level: &Level<'_>) -> Duration {
    let entities = &ticks[0];
    let clock = Instant::now();
    for (index, from) in entities.iter().enumerate() {
        for to in &entities[..index] {
            black_box(level.cast_ray(from.position(), to.position(), Layers::ALL).unwrap());
        }
    }
    clock.elapsed()
}
