//! Friction holds cargo on the body that carries it.

use std::f32::consts::TAU;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Part, Shape};
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, Mover, World, WorldConfig};

use crate::scene::*;

const CARRIER: BodyId = BodyId(0);
const FRICTION: f32 = Material::DEFAULT.friction();

/// Where a body is, in the carrier's frame.
fn seat(world: &World<'_>, id: BodyId) -> Vec3 {
    motion(world, CARRIER.0).pose().to_local(motion(world, id.0).position)
}

/// How a stack is put on a turntable that is already turning.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Boarding {
    Moving,
    /// It is jolted, and rocks for a few seconds.
    AtRest,
}

/// Stacks cubes on a turntable, at a speed where they need a tenth of their friction.
fn assert_stack_rides(
    cubes: u32,
    side: f32,
    radius: f32,
    boarding: Boarding,
    seconds: u32,
    seed: u64,
) {
    let case =
        format!("{cubes} cubes of {side} m, {radius} m from the axis, {boarding:?}, seed {seed}");
    let ticks_per_turn = (TAU / (0.1 * FRICTION * G / radius).sqrt() / DT).round();
    let spin = Vec3::Y * TAU / (ticks_per_turn * DT);
    let turntable = Mover::turntable(Pose::at(Vec3::Y * -0.5), Vec3::Y, ticks_per_turn as u32);
    let mut world = World::new_with_parts(WorldConfig::new(), 6, turntable.slots_needed()).unwrap();
    add(&mut world, block(v(8.0, 0.5, 8.0)).mover(&turntable), Motion::default());

    let mut rng = Rng::new(seed);
    let foot = yaw(rng.range(0.0, TAU)) * Vec3::X * radius;
    let start_spin = if boarding == Boarding::Moving { spin } else { Vec3::ZERO };
    let stack_cube = |i: u32| {
        let start = Motion::at(foot + Vec3::Y * side * (i as f32 + 0.5))
            .with_rotation(yaw(rng.range(0.0, 0.4) * (seed % 2) as f32))
            .with_velocity(start_spin.cross(foot))
            .with_spin(start_spin);
        add(&mut world, &block(Vec3::splat(0.5 * side)), start)
    };
    let riders: Vec<_> = (0..cubes).map(stack_cube).collect();

    let settling = if boarding == Boarding::Moving { 120 } else { 180 * cubes };
    run(&mut world, &Level::empty(), settling);
    let seats: Vec<_> = riders.iter().map(|&id| seat(&world, id)).collect();
    run(&mut world, &Level::empty(), 60 * seconds);
    for (id, settled) in riders.into_iter().zip(seats) {
        let drift = seat(&world, id).distance(settled) * 60.0 / seconds as f32;
        assert!(drift < 0.02, "{case}: {id:?} drifts {drift} m a minute");
    }
}

#[test]
fn a_stack_keeps_its_place_on_a_turntable() {
    assert_stack_rides(2, 0.5, 2.0, Boarding::Moving, 10, 1);
    assert_stack_rides(3, 1.0, 2.0, Boarding::AtRest, 10, 0);
}

#[test]
#[ignore = "slow: run in release"]
fn stacks_of_up_to_five_drift_under_two_centimetres_a_minute_on_a_turntable() {
    for cubes in 1..=5 {
        for (radius, seed) in [1.0, 1.0, 2.5, 2.5, 6.0, 6.0].into_iter().zip(0..) {
            for side in [0.3, 0.5, 1.0] {
                assert_stack_rides(cubes, side, radius, Boarding::Moving, 60, seed);
            }
        }
        // Further out, the jolt could topple a tall stack.
        let radius = if cubes <= 3 { 2.0 } else { 0.5 };
        (0..4).for_each(|seed| assert_stack_rides(cubes, 1.0, radius, Boarding::AtRest, 60, seed));
    }
}

/// Rafts on the floor with their decks at y = 0.4, loose and kinematic, with and without a thin part.
fn rafts() -> impl Iterator<Item = (String, Box<BodyBuilder>)> {
    let deck_shape = Shape::Cuboid { half_extents: v(2.0, 0.2, 2.0) };
    let deck = Part::new(deck_shape, Pose::at(Vec3::Y * 0.2), 200.0);
    let antennas = [
        Shape::Capsule { radius: 0.01, half_height: 0.5 },
        Shape::Cuboid { half_extents: v(0.01, 0.5, 0.01) },
    ];
    [None].into_iter().chain(antennas.map(Some)).flat_map(move |antenna| {
        let part = antenna.map(|shape| Part::new(shape, Pose::at(v(-1.8, 0.9, 1.8)), 0.1));
        let loose = BodyBuilder::new().compound([deck].into_iter().chain(part)).clone();
        let moored = loose.clone().mover(&Mover::path(Pose::IDENTITY).wait(600)).clone();
        [("loose", loose), ("moored", moored)]
            .map(|(name, raft)| (format!("a {name} raft with antenna {antenna:?}"), Box::new(raft)))
    })
}

/// A raft, and a crate of 1 kg that starts `depth` into its deck.
fn laden(raft: &BodyBuilder, depth: f32, velocity: Vec3) -> (World<'static>, BodyId) {
    let mut world = lone(raft, Motion::default());
    let start = Motion::at(v(0.2, 0.9 - depth, -0.3)).with_rotation(yaw(0.3));
    let cargo = add(&mut world, &cube(), start.with_velocity(velocity));
    (world, cargo)
}

#[test]
fn a_crate_that_overlaps_a_deck_is_held_whatever_thin_parts_the_raft_has() {
    for ((name, raft), depth) in rafts().flat_map(|raft| [(raft.clone(), 0.01), (raft, 0.02)]) {
        let (mut world, cargo) = laden(&raft, depth, Vec3::ZERO);
        let start = seat(&world, cargo);
        for tick in 0..40 {
            let case = format!("{depth} m deep in {name}, tick {tick}");
            world.body_mut(cargo).unwrap().apply_force(Vec3::X * 0.6 * FRICTION * G).unwrap();
            world.step(&floor());
            let (moved, ground) =
                (seat(&world, cargo) - start, world.body(cargo).unwrap().ground());
            let slip = moved.reject_from(Vec3::Y).length();
            assert!(slip < 2e-3, "{case}: it slipped {slip} m under a push that friction holds");
            assert!((-1e-3..depth + 1e-3).contains(&moved.y), "{case}: it rose {} m", moved.y);
            assert!(ground.is_some_and(|up| up.y > 0.99), "{case}: its ground is {ground:?}");
        }
    }
}

#[test]
fn a_crate_that_overlaps_a_deck_slides_to_a_stop_as_coulomb_says() {
    const SPEED: f32 = 1.5;
    let expected = SPEED * SPEED / (2.0 * FRICTION * G);
    for (name, raft) in rafts() {
        let (mut world, cargo) = laden(&raft, 0.01, Vec3::X * SPEED);
        let start = seat(&world, cargo);
        run(&mut world, &floor(), 40);
        let slid = (seat(&world, cargo) - start).x;
        // Friction that acts at the start of each tick shortens the way by up to half a tick's move.
        assert!((slid - expected).abs() < SPEED * DT, "{name}: it slid {slid} m, not {expected} m");
    }
}
