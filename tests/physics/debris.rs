//! Light debris does not hold up a heavy body.

use backspin::control::SkaterInput;
use backspin::dynamics::{Material, Motion};
use backspin::geometry::Level;
use backspin::math::{Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use crate::scene::*;

const PIECES: u32 = 100;
/// The default skater's acceleration, in m/s².
const SKATER_PUSH: f32 = 9.0;
const PIECE_MASS: f32 = 0.3;
const PIECE_RADIUS: f32 = 0.15;

/// Loose pieces on the floor, five abreast from x = 0 onwards, with room for one more body.
fn strewn(piece: &mut BodyBuilder, spacing: f32, seed: u64) -> World<'static> {
    let mut rng = Rng::new(seed);
    let play = (0.45 * (spacing - 2.0 * PIECE_RADIUS)).min(0.1);
    let at = |i: u32| {
        let cell = v((i / 5) as f32, 0.0, (i % 5) as f32 - 2.0) * spacing;
        Motion::at(cell + v(rng.range(-play, play), PIECE_RADIUS, rng.range(-play, play)))
    };
    let motions: Vec<_> = (0..PIECES).map(at).collect();
    world_of(WorldConfig::new(), piece.mass(PIECE_MASS), &motions)
}

fn pebble() -> BodyBuilder {
    ball(PIECE_RADIUS, Material::DEFAULT)
}

/// Steps while `heavy` goes along +x, driven at up to `push` m/s². Each of its moves must lie between
/// what its velocities before and after that tick would give, and so must their sum.
fn assert_moves_at_its_velocity(
    world: &mut World<'_>,
    (heavy, push): (BodyId, f32),
    ticks: u32,
    case: &str,
    mut drive: impl FnMut(&mut World<'_>, &Level<'_>),
) {
    let level = floor();
    let (mut total_moved, mut total_due) = (0.0, 0.0);
    for tick in 0..ticks {
        let before = motion(world, heavy.0);
        drive(world, &level);
        world.step(&level);
        let after = motion(world, heavy.0);
        let moved = (after.position - before.position).x;
        let (first, last) = (before.velocity.x * DT, after.velocity.x * DT);
        // Within a tick, a push may add speed that an impact then takes away, or make up what it took.
        let least = 0.99 * first.min(last) - 0.5 * push * DT * DT;
        let most = 1.01 * first.max(last) + G * DT * DT;
        assert!(
            (least..=most).contains(&moved),
            "{case}, tick {tick}: moved {moved} m, where its velocity gives {first} to {last} m"
        );
        total_moved += moved;
        total_due += 0.5 * (first + last);
    }
    assert!(
        (total_moved - total_due).abs() < 0.01 * total_due,
        "{case}: moved {total_moved} m in all, where its velocity gives {total_due} m"
    );
    let reached = place_of(world, heavy).x;
    assert!(reached > 3.0, "{case}: got only {reached} m into the debris");
}

fn assert_skater_ploughs_through(spacing: f32, speed: f32, ticks: u32, seed: u64) {
    let case = format!("a skater at {speed} m/s, balls {spacing} m apart, seed {seed}");
    let mut world = strewn(&mut pebble(), spacing, seed);
    let mut skater = Skater::add(&mut world, -1.5, 0.0, speed);
    assert_moves_at_its_velocity(
        &mut world,
        (skater.id, SKATER_PUSH),
        ticks,
        &case,
        |world, level| {
            skater.drive(world, level, SkaterInput::tilted(1.0, 0.0));
        },
    );
}

fn assert_box_ploughs_through(
    mut piece: BodyBuilder,
    mass: f32,
    spacing: f32,
    speed: f32,
    ticks: u32,
    seed: u64,
) {
    let mut world = strewn(&mut piece, spacing, seed);
    let shape = world.body(BALL).unwrap().shape().unwrap();
    let case = format!("{mass} kg at {speed} m/s, {shape:?} {spacing} m apart, seed {seed}");
    let start = Motion::at(v(-2.5, 0.7, 0.0)).with_velocity(Vec3::X * speed);
    let car = add(&mut world, block(v(2.0, 0.7, 1.0)).mass(mass).material(ICE), start);
    assert_moves_at_its_velocity(&mut world, (car, 0.0), ticks, &case, |_, _| {});

    // At worst it sends every piece off at twice its own speed, and pushes them all against friction.
    let share = PIECES as f32 * PIECE_MASS / mass;
    let least =
        speed - share * (2.0 * speed + Material::DEFAULT.friction() * G * ticks as f32 * DT);
    let kept = motion(&world, car.0).velocity.x;
    assert!(kept > least, "{case}: slowed to {kept} m/s, where momentum leaves over {least} m/s");
}

#[test]
fn a_skater_among_light_balls_moves_as_far_as_its_velocity_says() {
    assert_skater_ploughs_through(0.33, 8.0, 90, 1);
    assert_skater_ploughs_through(0.5, 8.0, 90, 2);
}

#[test]
fn a_heavy_box_among_light_balls_moves_as_far_as_its_velocity_says() {
    assert_box_ploughs_through(pebble(), 1500.0, 0.33, 10.0, 60, 3);
    assert_box_ploughs_through(pebble(), 1500.0, 1.0, 10.0, 150, 4);
}

#[test]
#[ignore = "slow: run in release"]
fn no_spacing_of_light_balls_holds_up_a_skater_at_any_speed() {
    for (spacing, seed) in [0.31, 0.33, 0.4, 0.5, 1.0].into_iter().zip(10..) {
        for speed in [2.0, 5.0, 10.0, 20.0] {
            assert_skater_ploughs_through(spacing, speed, 300, seed);
        }
    }
}

#[test]
#[ignore = "slow: run in release"]
fn no_spacing_of_light_balls_or_crates_holds_up_a_heavy_box_at_any_speed() {
    for piece in [pebble(), block(Vec3::splat(PIECE_RADIUS))] {
        for (spacing, seed) in [0.31, 0.33, 0.5, 1.0].into_iter().zip(20..) {
            for (mass, speed) in [(1500.0, 3.0), (1500.0, 10.0), (1500.0, 30.0), (40_000.0, 10.0)] {
                assert_box_ploughs_through(piece.clone(), mass, spacing, speed, 300, seed);
            }
        }
    }
}
