//! Joined bodies under loads, and in contact with other things.

use std::f32::consts::FRAC_PI_2;

use backspin::dynamics::{MassProperties, Material, Motion};
use backspin::geometry::Level;
use backspin::math::{Mat3, Pose, Quat, Rng, Vec3, WorldPose};
use backspin::world::{Anchor, BodyBuilder, BodyId, Joint, World, WorldConfig};

use super::{LINK, chain, ragdoll, roomy};
use crate::joints::{POST, energy, on, widest_gap};
use crate::scene::*;

#[test]
fn a_chain_holds_a_great_weight_still() {
    for weight in [50.0, 1e4] {
        let mut world = chain(WorldConfig::new(), -Vec3::Y, weight, true);
        run_to_sleep(&mut world, &Level::empty(), 60, "a chain");
        assert_close(place_of(&world, BodyId(20)), -Vec3::Y * 20.5 * LINK, 1e-3);
    }
}

#[test]
fn a_chain_swings_a_great_weight_without_stretching_or_gaining() {
    for weight in [1.0, 50.0, 1000.0] {
        let mut world = chain(awake(), Vec3::X, weight, true);
        // Without a weight its end cracks like a whip, faster than a tick can follow.
        let most_gap = if weight == 1.0 { 0.1 * LINK } else { 2e-3 };
        let scale = f64::from((weight + 10.0) * G * 10.0);
        for tick in 0..600 {
            world.step(&Level::empty());
            let (gap, share) = (widest_gap(&world), energy(&world) / scale);
            assert!(gap < most_gap && share < 0.02, "{weight} kg, tick {tick}: {gap} m, {share}");
            // Later it falls slack and snaps taut, which is a blow.
            assert!(
                tick > 240 || weight == 1.0 || share > -0.01,
                "{weight} kg, tick {tick}: {share}"
            );
        }
    }
}

#[test]
fn a_rope_of_beads_swings_a_great_weight() {
    let mut world = roomy(awake());
    for id in 0..12 {
        let rope = Joint::distance(
            Pose::IDENTITY,
            if id == 0 { POST } else { on(id - 1, Vec3::ZERO) },
            0.0,
            0.3,
        );
        let at = v(0.6, -0.8, 0.0) * 0.3 * (id + 1) as f32;
        add(
            &mut world,
            ball(0.05, ICE).mass(if id == 11 { 50.0 } else { 0.5 }).joint(rope),
            Motion::at(at),
        );
    }
    let start = energy(&world);
    for tick in 0..600 {
        world.step(&Level::empty());
        assert!(widest_gap(&world) < 0.301 && energy(&world) < start + 10.0, "tick {tick}");
    }
}

/// Planks between two posts that are this share of their length apart, with two ball joints at each end.
fn bridge(world: &mut World<'_>, share: f32) {
    let (count, first) = (12, world.len() as u32);
    let angle = share.acos();
    let mut start = Vec3::ZERO;
    for place in 0..count {
        let turn = Quat::from_axis_angle(Vec3::Z, if place < count / 2 { -angle } else { angle });
        let mut plank = block(v(0.24, 0.03, 0.6)).mass(5.0).clone();
        for side in [-0.5, 0.5] {
            let [back, front] = [-0.25, 0.25].map(|x| v(x, 0.0, side));
            let post = |x: f32| Anchor::Level(WorldPose::at(v(x, 0.0, side)));
            plank.joint(Joint::ball(
                Pose::at(back),
                if place == 0 { post(0.0) } else { on(first + place - 1, front) },
                Vec3::X,
            ));
            if place + 1 == count {
                plank.joint(Joint::ball(Pose::at(front), post(6.0 * share), Vec3::X));
            }
        }
        add(
            world,
            plank.damping(0.3, 1.0),
            Motion::at(start + turn * Vec3::X * 0.25).with_rotation(turn),
        );
        start += turn * Vec3::X * 0.5;
    }
}

#[test]
fn a_bridge_bears_a_crate_however_taut_it_is() {
    for share in [1.0, 0.99, 0.9] {
        let mut world = roomy(WorldConfig::new());
        bridge(&mut world, share);
        let load = add(
            &mut world,
            block(Vec3::splat(0.3)).mass(100.0),
            Motion::at(v(3.0 * share, 0.6, 0.0)),
        );
        for tick in 0..1500 {
            world.step(&Level::empty());
            assert!(widest_gap(&world) < 0.02, "{share}, tick {tick}: {}", widest_gap(&world));
        }
        let fastest = world.bodies().map(top_speed).fold(0.0, f32::max);
        assert!(fastest < 0.1, "{share}: {fastest} m/s");
        let deepest = -3.0 * (1.0 - share * share).sqrt();
        assert!(place_of(&world, load).y > deepest, "{share}: {:?}", place_of(&world, load));
    }
}

#[test]
fn a_net_too_wide_to_be_solved_at_once_still_holds() {
    let mut world = roomy(awake());
    for id in 0..121 {
        let (column, row, mut knot) = (id % 11, id / 11, ball(0.1, ICE));
        let at = v(column as f32, -(row as f32), 0.0) * 0.5;
        let mut tie =
            |other: Anchor, way: Vec3| _ = knot.joint(Joint::weld(Pose::at(way * 0.25), other));
        tie(
            if row == 0 {
                Anchor::Level(WorldPose::at(at + Vec3::Y * 0.25))
            } else {
                on(id - 11, Vec3::Y * -0.25)
            },
            Vec3::Y,
        );
        if column > 0 {
            tie(on(id - 1, Vec3::X * 0.25), -Vec3::X);
        }
        add(&mut world, &knot, Motion::at(at));
    }
    run(&mut world, &Level::empty(), 20);
    assert!(widest_gap(&world) < 5e-3, "{}", widest_gap(&world));
    assert_close(place_of(&world, BodyId(120)), v(5.0, -5.0, 0.0), 0.02);
}

#[test]
fn a_see_saw_balances_by_its_moments() {
    for (far, tips) in [(1.0, 0.0), (1.3, -1.0), (0.7, 1.0)] {
        let mut world = roomy(WorldConfig::new());
        let hinge = Joint::hinge(Pose::IDENTITY, POST, Vec3::Z)
            .with_limits(-0.2, 0.2)
            .with_motor(0.0, 20.0);
        add(&mut world, block(v(2.5, 0.05, 0.4)).mass(20.0).joint(hinge), Motion::default());
        add(&mut world, block(Vec3::splat(0.25)).mass(50.0), Motion::at(v(-2.0, 0.3, 0.0)));
        add(&mut world, block(Vec3::splat(0.25)).mass(100.0), Motion::at(v(far, 0.3, 0.0)));
        run_to_sleep(&mut world, &Level::empty(), 240, "a see-saw");
        assert_near(hinge.coordinate(world.body(BALL).unwrap().pose(), None), 0.2 * tips, 2e-3);
    }
}

#[test]
fn a_car_drives_at_the_speed_of_its_wheels() {
    let (grippy, mut world) = (Material::new(0.0, 1.0), roomy(WorldConfig::new()));
    add(&mut world, block(v(2.0, 0.2, 0.8)).mass(1000.0), Motion::at(Vec3::Y * 0.6));
    let lying = Quat::from_axis_angle(Vec3::X, FRAC_PI_2);
    let wheel = |at: Vec3, speed: f32| {
        let axle = Joint::hinge(Pose::IDENTITY, Anchor::Body(BALL, Pose::new(at, lying)), Vec3::Y);
        BodyBuilder::new()
            .cylinder(0.4, 0.1)
            .mass(20.0)
            .material(grippy)
            .joint(axle.with_motor(speed, 400.0))
            .clone()
    };
    let places = [v(1.4, -0.2, 1.0), v(1.4, -0.2, -1.0), v(-1.4, -0.2, 1.0), v(-1.4, -0.2, -1.0)];
    places.into_iter().for_each(|at| {
        _ = add(&mut world, &wheel(at, -25.0), Motion::at(at + Vec3::Y * 0.6).with_rotation(lying))
    });
    let road = Level::floor(grippy).unwrap();
    run(&mut world, &road, 60);
    // Each wheel counts as one and a half times its mass.
    assert_near(motion(&world, 0).velocity.x, 4.0 * 400.0 / 0.4 / 1120.0, 0.05);
    run(&mut world, &road, 240);
    assert_close(motion(&world, 0).velocity, Vec3::X * 10.0, 0.1);
    assert_near(place_of(&world, BALL).y, 0.6, 3e-3);

    (1..).zip(places).for_each(|(id, at)| world.redefine(BodyId(id), &wheel(at, 0.0)).unwrap());
    run_to_sleep(&mut world, &road, 300, "a car");
}

fn assert_ragdolls_settle(count: u64) {
    let (level, mut sleepers) =
        (Mesh::grid(30, |x, z| 0.2 * (x.sin() + z.cos())).level(Material::DEFAULT), 0);
    for seed in 0..count {
        let mut world = roomy(WorldConfig::new());
        for (id, body, motion) in ragdoll(0, Vec3::Y * 3.0, &mut Rng::new(seed)) {
            world.insert(id, &body, motion).unwrap();
        }
        let start = energy(&world);
        for tick in 0..480 {
            world.step(&level);
            assert!(widest_gap(&world) < 0.05, "seed {seed}, tick {tick}: {}", widest_gap(&world));
            assert!(
                energy(&world) < start + 5.0 && world.bodies().all(|it| it.position().y > -0.4),
                "seed {seed}"
            );
        }
        assert!(world.bodies().all(|it| top_speed(it) < 0.5), "seed {seed}");
        sleepers += u64::from(count_awake(&world) == 0);
    }
    assert!(4 * sleepers >= 3 * count, "{sleepers} of {count} sleep");
}

#[test]
fn a_ragdoll_lands_whole_and_settles() {
    assert_ragdolls_settle(4);
}

#[test]
#[ignore = "slow: run in release"]
fn a_hundred_ragdolls_land_whole_and_settle() {
    assert_ragdolls_settle(100);
}

#[test]
fn a_spinning_weight_of_a_billion_times_its_limited_link_gains_no_energy() {
    let (level, mut rng) = (Level::empty(), Rng::new(6));
    let inertia = Mat3::from_diagonal(Vec3::splat(1e11));
    let mass = MassProperties::new(1e9, Vec3::ZERO, inertia).unwrap();
    for _ in 0..200 {
        let mut world = roomy(weightless());
        let (pivot, place) = (Pose::at(rng.direction() * 0.4), rng.direction() * 3.0);
        let socket = Joint::ball(pivot, Anchor::Level(pivot.into()), rng.direction());
        let socket = socket.with_limits(-0.7, 2.9).with_swing_limit(2.1);
        let link =
            add(&mut world, BodyBuilder::new().sphere(0.5).mass(1.0).joint(socket), Motion::REST);
        let weld = Joint::weld(Pose::IDENTITY, Anchor::Body(link, Pose::at(place)));
        let motion = Motion::at(place).with_spin(rng.direction() * 100.0);
        let weight = add(
            &mut world,
            BodyBuilder::new().sphere(0.5).mass_properties(mass).joint(weld),
            motion,
        );
        for _ in 0..4 {
            world.step(&level);
            let Motion { velocity, spin, .. } = world.body(weight).unwrap().motion();
            let energy = 0.5 * (1e9 * velocity.length_squared() + 1e11 * spin.length_squared());
            assert!(energy <= 1.01 * 0.5 * 1e11 * 100.0 * 100.0, "{energy} J");
        }
    }
}
