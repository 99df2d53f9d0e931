//! A heavy body lands on a far lighter one, which lies on a floor of no thickness.

use backspin::dynamics::{Material, Motion};
use backspin::math::{Rng, Vec3};
use backspin::world::{Body, BodyBuilder, World};

use crate::impulse::Rigid;
use crate::scene::*;

/// Half extents of a phone, a book and a paving slab.
const THIN_BOXES: [Vec3; 3] =
    [Vec3::new(0.07, 0.01, 0.04), Vec3::new(0.12, 0.015, 0.09), Vec3::new(0.4, 0.03, 0.4)];

/// Kinetic and potential energy, with heights taken from the floor.
fn energy(world: &World<'_>) -> f64 {
    let of_body = |body: &Body| {
        let rigid = Rigid { motion: body.motion(), mass: *body.mass_properties() };
        rigid.energy() + f64::from(rigid.mass.mass() * G) * rigid.center().y
    };
    world.bodies().map(of_body).sum()
}

/// Drops `load`, whose underside is 0.5 m below its origin, on a box of these half extents that has
/// `1 / ratio` of its mass. Returns the case's name and the world as it is after `ticks`.
fn land(
    below: Vec3,
    mut load: BodyBuilder,
    ratio: f32,
    drop: f32,
    ticks: u32,
    seed: u64,
) -> (String, World<'static>) {
    let mut rng = Rng::new(seed);
    let cell = [100.0, 2.0][seed as usize % 2];
    let level = Mesh::flat(cell, 40.0).level(Material::DEFAULT);
    let spot = point_within(&mut rng, 2.0) * v(1.0, 0.0, 1.0);
    let lying = Motion::at(spot + Vec3::Y * below.y).with_rotation(yaw(rng.range(0.0, 3.0)));
    let mut world = lone(block(below).mass(0.2), lying);
    let aside = point_within(&mut rng, 0.3) * v(below.x, 0.0, below.z);
    let falling = Motion::at(spot + aside + Vec3::Y * (2.0 * below.y + drop + 0.5));
    let id = add(&mut world, load.mass(0.2 * ratio), falling);
    let shape = world.body(id).unwrap().shape().unwrap();
    let case = format!("{shape:?} from {drop} m on {below:?}, {ratio} to 1, seed {seed}");

    let first = energy(&world);
    for tick in 0..ticks {
        let before = energy(&world);
        world.step(&level);
        let gain = (energy(&world) - before.min(first)) / first;
        assert!(gain < 0.01, "{case}, tick {tick}: the energy rose by {}%", 100.0 * gain);
        for body in world.bodies() {
            // One that is squeezed out sideways may go over the mesh's rim.
            let (id, at) = (body.id(), place(body));
            let is_past_rim = at.x.abs().max(at.z.abs()) > 39.0;
            assert!(at.y > 0.0 || is_past_rim, "{case}, tick {tick}: {id:?} is at {at:?}");
        }
    }
    (case, world)
}

fn assert_crates_sleep(ratio: f32, drop: f32, seed: u64) {
    let (case, world) = land(Vec3::splat(0.5), cube(), ratio, drop, 300, seed);
    for (body, height) in world.bodies().zip([0.5, 1.5]) {
        let (id, at, speed) = (body.id(), place(body), top_speed(body));
        assert!(body.is_asleep(), "{case}: {id:?} is awake after 5 s, at {speed} m/s");
        assert!((at.y - height).abs() < 0.02, "{case}: {id:?} sleeps at {at:?}");
    }
}

#[test]
fn a_heavy_load_does_not_press_a_thin_box_through_the_floor() {
    for (thin, seed) in THIN_BOXES.into_iter().zip(0..) {
        for ratio in [100.0, 500.0, 10_000.0] {
            land(thin, cube(), ratio, 0.3, 120, seed);
        }
    }
}

#[test]
fn a_fast_light_body_gives_its_load_no_more_energy_than_it_has() {
    let (plate, slab) = (v(0.5, 0.02, 0.5), v(0.5, 0.1, 0.5));
    let lying = Motion::at(Vec3::Y * plate.y);
    let whirling =
        [Vec3::Y * 200.0, Vec3::X * 200.0, v(2e5, -2e4, -1e5)].map(|it| lying.with_spin(it));
    let flying = [Vec3::X, Vec3::Y].map(|way| lying.with_velocity(way * 300.0));
    for (start, sunk) in whirling.into_iter().chain(flying).flat_map(|it| [(it, 0.0), (it, 0.015)])
    {
        let mut world = lone(block(plate).mass(1.0), start);
        let above = Motion::at(Vec3::Y * (2.0 * plate.y + slab.y - sunk));
        add(&mut world, block(slab).mass(5e5), above);
        let first = energy(&world);
        for tick in 0..10 {
            world.step(&floor());
            // Easing out of the overlap lifts the slab, and the plate's added inertia may hold an eighth more.
            let most = 1.125 * first + f64::from(5e5 * G * (sunk + 0.125 * plate.length()));
            assert!(
                energy(&world) < most,
                "{start:?}, tick {tick}: {} J of {first}",
                energy(&world)
            );
        }
    }
}

#[test]
fn a_crate_that_lands_on_one_fifty_times_lighter_comes_to_sleep_on_it() {
    for (drop, seed) in [0.05, 0.3, 1.0].into_iter().zip(0..) {
        assert_crates_sleep(50.0, drop, seed);
    }
}

#[test]
#[ignore = "slow: run in release"]
fn no_load_presses_a_box_through_the_floor() {
    let mut seeds = 0..;
    for below in THIN_BOXES.into_iter().chain([Vec3::splat(0.5)]) {
        for load in [cube(), block(v(2.0, 0.5, 1.0)), BodyBuilder::new()] {
            for ratio in [100.0, 250.0, 500.0, 1000.0, 3000.0, 10_000.0] {
                for drop in [0.02, 0.3, 0.3, 0.3, 1.0, 3.0] {
                    land(below, load.clone(), ratio, drop, 600, seeds.next().unwrap());
                }
            }
        }
    }
}

#[test]
#[ignore = "slow: run in release"]
fn crates_of_unequal_mass_sleep_after_any_landing() {
    let mut seeds = 0..;
    for ratio in [1.0, 5.0, 20.0, 50.0] {
        for drop in [0.0, 0.05, 0.3, 1.0, 2.0] {
            seeds.by_ref().take(6).for_each(|seed| assert_crates_sleep(ratio, drop, seed));
        }
    }
}
