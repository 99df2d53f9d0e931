//! Tall, thin and tightly packed structures of boxes stand.

use backspin::dynamics::Motion;
use backspin::math::{Rng, Vec3};
use backspin::world::{World, WorldConfig};

use crate::scene::*;

/// Equal boxes, each placed exactly on those below it.
#[derive(Clone, Copy, Debug)]
pub enum Structure {
    /// Three bars to a layer, with each layer across the last.
    Crosswise {
        layers: u32,
    },
    Column {
        cubes: u32,
        side: f32,
    },
    /// Cubes of 1 m with no gaps between them.
    Flush {
        each_way: u32,
    },
}

impl Structure {
    /// The half extents and the centre of each box, from the floor upwards.
    pub fn boxes(self) -> Vec<(Vec3, Vec3)> {
        match self {
            Self::Crosswise { layers } => {
                let bar = |i: u32| {
                    let (aside, height) = (0.5 * (i % 3) as f32 - 0.5, 0.3 * (i / 3) as f32 + 0.15);
                    match i / 3 % 2 {
                        0 => (v(0.75, 0.15, 0.245), v(0.0, height, aside)),
                        _ => (v(0.245, 0.15, 0.75), v(aside, height, 0.0)),
                    }
                };
                (0..3 * layers).map(bar).collect()
            }
            Self::Column { cubes, side } => (0..cubes)
                .map(|i| (Vec3::splat(0.5 * side), Vec3::Y * side * (i as f32 + 0.5)))
                .collect(),
            Self::Flush { each_way: n } => (0..n * n * n)
                .map(|i| v((i % n) as f32, (i / n / n) as f32 + 0.5, (i / n % n) as f32))
                .map(|center| (Vec3::splat(0.5), center))
                .collect(),
        }
    }

    /// Seed 0 builds it at the origin, with ids that rise. Others move it, turn it and shuffle them.
    fn build(self, config: WorldConfig, seed: u64) -> World<'static> {
        let (mut boxes, mut rng) = (self.boxes(), Rng::new(seed));
        let (mut site, mut turn) = (Vec3::ZERO, yaw(0.0));
        if seed > 0 {
            site = point_within(&mut rng, 20.0) * v(1.0, 0.0, 1.0);
            turn = yaw(rng.range(0.0, 3.0));
            boxes.sort_by_cached_key(|_| rng.next_u64());
        }
        let mut world = World::new(config, boxes.len()).unwrap();
        for (half_extents, center) in boxes {
            let start = Motion::at(site + turn * center).with_rotation(turn);
            add(&mut world, &block(half_extents), start);
        }
        world
    }
}

const COLUMNS: [Structure; 2] =
    [Structure::Column { cubes: 15, side: 0.2 }, Structure::Column { cubes: 10, side: 0.1 }];

fn all_structures() -> impl Iterator<Item = Structure> {
    let blocks = (2..=4).map(|each_way| Structure::Flush { each_way });
    blocks.chain((6..=18).map(|layers| Structure::Crosswise { layers })).chain(COLUMNS)
}

/// Steps for `ticks`, or until all sleep. No box may ever be 2 cm from where it was placed.
fn assert_stands(world: &mut World<'_>, ticks: u32, case: &str) {
    let (placed, level) = (world.bodies().map(place).collect::<Vec<_>>(), floor());
    for tick in 0..ticks {
        world.step(&level);
        for (body, &placed) in world.bodies().zip(&placed) {
            let moved = place(body).distance(placed);
            assert!(moved < 0.02, "{case}, tick {tick}: the box at {placed:?} has moved {moved} m");
        }
        if count_awake(world) == 0 {
            break;
        }
    }
}

fn assert_stands_and_sleeps(structure: Structure, seed: u64) {
    let case = format!("{structure:?}, seed {seed}");
    let mut world = structure.build(WorldConfig::new(), seed);
    assert_stands(&mut world, 180, &case);
    let fastest = world.bodies().map(top_speed).fold(0.0, f32::max);
    assert_eq!(count_awake(&world), 0, "{case}: awake after 3 s, at up to {fastest} m/s");
}

#[test]
fn a_crosswise_tower_stands_and_sleeps() {
    assert_stands_and_sleeps(Structure::Crosswise { layers: 6 }, 1);
    assert_stands_and_sleeps(Structure::Crosswise { layers: 12 }, 0);
}

#[test]
fn a_tall_column_of_small_cubes_stands_and_sleeps() {
    for column in COLUMNS {
        (0..2).for_each(|seed| assert_stands_and_sleeps(column, seed));
    }
}

#[test]
fn a_flush_block_of_cubes_stands_and_sleeps() {
    assert_stands_and_sleeps(Structure::Flush { each_way: 4 }, 0);
}

#[test]
#[ignore = "slow: run in release"]
fn structures_stand_and_sleep_wherever_and_in_whatever_order_they_are_built() {
    for structure in all_structures() {
        (0..6).for_each(|seed| assert_stands_and_sleeps(structure, seed));
    }
}

/// Sleep could hide a structure that is slowly falling.
#[test]
#[ignore = "slow: run in release"]
fn structures_stand_without_the_help_of_sleep() {
    for structure in all_structures() {
        for seed in 0..2 {
            let case = format!("{structure:?}, seed {seed}");
            assert_stands(&mut structure.build(awake(), seed), 1200, &case);
        }
    }
}
