//! What it costs to spawn many bodies at one point, where every one overlaps every other.

use std::time::Duration;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Shape};
use backspin::math::Vec3;
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use crate::timing::{print_row, time};

const HALF_SIZE: f32 = 0.5;
/// Half a minute, by which the bodies should be apart.
const TICKS: usize = 1800;
/// The last ticks, whose mean is the usual case.
const SETTLED_TICKS: usize = 60;
/// Every run takes the same steps, so each tick's least time leaves out what the machine added.
const RUNS: usize = 3;

/// The times of the dearest tick and of a settled one.
fn dearest_and_settled(shape: Shape, bodies: u32) -> [Duration; 2] {
    let level = Level::floor(Material::DEFAULT).unwrap();
    let mut body = BodyBuilder::new();
    body.shape(shape).mass(1.0);
    let mut ticks = vec![Duration::MAX; TICKS];
    for _ in 0..RUNS {
        let mut world =
            World::new(WorldConfig::new().with_sleeping(false), bodies as usize).unwrap();
        for id in 0..bodies {
            world.insert(BodyId(id), &body, Motion::at(Vec3::Y * HALF_SIZE)).unwrap();
        }
        for least in &mut ticks {
            *least = time(|| world.step(&level)).min(*least);
        }
    }
    let settled: Duration = ticks[TICKS - SETTLED_TICKS..].iter().sum();
    [ticks.into_iter().max().unwrap(), settled / SETTLED_TICKS as u32]
}

pub fn print_rows(balls: u32, crates: u32) {
    for (name, shape, bodies) in [
        ("balls", Shape::Sphere { radius: HALF_SIZE }, balls),
        ("crates", Shape::Cuboid { half_extents: Vec3::splat(HALF_SIZE) }, crates),
    ] {
        let measure = format!("The dearest tick of {bodies} {name} spawned at one point");
        print_row(&measure, dearest_and_settled(shape, bodies), "of a tick 30 s later");
    }
}
