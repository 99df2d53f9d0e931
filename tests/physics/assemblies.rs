//! Joined bodies under loads, blows and contacts, and as state.

use std::f32::consts::FRAC_PI_2;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::Level;
use backspin::math::{Pose, Quat, Rng, Vec3, WorldPose};
use backspin::world::{Anchor, BodyBuilder, BodyId, EventKind, Joint, World, WorldConfig};

use crate::joints::{POST, energy, on, widest_gap};
use crate::scene::*;
use crate::state::saved;

const LINK: f32 = 0.5;

fn roomy(config: WorldConfig) -> World<'static> {
    World::new_with_parts(config, 128, 256 * Joint::PART_SLOTS).unwrap()
}

/// Twenty capsules of 1 kg that run from the origin along `direction`, and then a ball of this mass.
fn chain(config: WorldConfig, direction: Vec3, weight: f32, is_anchored: bool) -> World<'static> {
    let (mut world, half) = (roomy(config), Vec3::Y * 0.5 * LINK);
    let rotation = Quat::from_rotation_arc(Vec3::Y, direction);
    for id in 0..=20 {
        let mut link = BodyBuilder::new();
        if id < 20 {
            link.capsule(0.05, 0.5 * LINK - 0.05)
        } else {
            link.sphere(0.24).mass(weight)
        };
        if id > 0 || is_anchored {
            link.joint(Joint::ball(
                Pose::at(-half),
                if id == 0 { POST } else { on(id - 1, half) },
                Vec3::Y,
            ));
        }
        add(
            &mut world,
            &link,
            Motion::at(direction * LINK * (id as f32 + 0.5)).with_rotation(rotation),
        );
    }
    world
}

fn momentum(world: &World<'_>) -> Vec3 {
    world.bodies().fold(Vec3::ZERO, |sum, it| sum + it.velocity() * it.mass_properties().mass())
}

fn digests(world: &mut World<'_>, level: &Level<'_>, ticks: usize) -> Vec<u64> {
    let step = |_| {
        world.step(level);
        world.digest()
    };
    (0..ticks).map(step).collect()
}

fn broken(world: &mut World<'_>, level: &Level<'_>, ticks: u32) -> Vec<(u32, u32)> {
    let events = collect(world, level, ticks).into_iter();
    events
        .filter_map(|it| {
            if let EventKind::JointBroke(joint) = it.kind { Some((it.body.0, joint)) } else { None }
        })
        .collect()
}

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

#[test]
fn a_shot_does_not_tear_a_chain() {
    for (shot, is_anchored, ticks_before) in
        [(0.01, true, 60), (1.0, true, 0), (1.0, false, 0), (30.0, true, 60)]
    {
        let config = if is_anchored { WorldConfig::new() } else { weightless() };
        let mut world = chain(config, -Vec3::Y, 50.0, is_anchored);
        run(&mut world, &Level::empty(), ticks_before);
        let start = Motion::at(v(-7.0, -5.2, 0.01)).with_velocity(Vec3::X * 300.0);
        let bullet = add(&mut world, ball(0.04, Material::DEFAULT).mass(shot), start);
        let (before, mut hits) = (energy(&world), 0);
        for tick in 0..120 {
            world.step(&Level::empty());
            hits += world
                .events_of(bullet)
                .filter(|it| matches!(it.kind, EventKind::Hit { .. }))
                .count();
            assert!(
                widest_gap(&world) < 0.1 * LINK,
                "{shot} kg, tick {tick}: {}",
                widest_gap(&world)
            );
            assert!(
                energy(&world) < before + 1.0,
                "{shot} kg, tick {tick}: {}",
                energy(&world) - before
            );
        }
        assert!(hits > 0 && motion(&world, bullet.0).velocity.x < 299.0);
        if !is_anchored {
            assert_close(momentum(&world), Vec3::X * 300.0 * shot, 3.0);
        }
    }
}

#[test]
fn a_blow_on_one_body_acts_on_the_whole() {
    // An elastic ball of 10 kg meets a light bumper that is welded to 29 kg.
    let mut world = roomy(weightless());
    add(&mut world, cube().mass(29.0), Motion::at(Vec3::X * 2.0));
    add(
        &mut world,
        cube().material(ELASTIC).joint(Joint::weld(Pose::at(Vec3::X * 2.0), on(0, Vec3::ZERO))),
        Motion::default(),
    );
    add(
        &mut world,
        ball(0.5, ELASTIC).mass(10.0),
        Motion::at(Vec3::X * -1.5).with_velocity(Vec3::X * 20.0),
    );
    run(&mut world, &Level::empty(), 2);
    for (id, speed) in [(0, 10.0), (1, 10.0), (2, -10.0)] {
        assert_close(motion(&world, id).velocity, Vec3::X * speed, 0.01);
    }
    assert_close(place_of(&world, BodyId(1)), Vec3::X * 10.0 * (2.0 * DT - 0.025), 2e-3);

    // A door of inertia I is hit at r: the ball keeps (m r² - I) / (m r² + I) of its speed.
    let mut world = roomy(weightless());
    let hinge = Joint::hinge(Pose::at(-Vec3::X), POST, Vec3::Y);
    add(
        &mut world,
        block(v(1.0, 1.0, 0.01)).mass(6.0).material(ELASTIC).joint(hinge),
        Motion::at(Vec3::X),
    );
    add(
        &mut world,
        &ball(0.1, ELASTIC),
        Motion::at(v(1.0, 0.5, -0.2)).with_velocity(Vec3::Z * 9.0),
    );
    run(&mut world, &Level::empty(), 1);
    assert_close(motion(&world, 1).velocity, Vec3::Z * -7.0, 0.02);
    assert_close(motion(&world, 0).spin, Vec3::Y * -2.0, 0.01);
}

#[test]
fn a_joint_breaks_within_a_few_percent_of_its_force_with_one_event() {
    for (share, is_on_floor) in [(0.97, false), (1.03, false), (0.97, true), (1.03, true)] {
        let hook =
            Joint::ball(Pose::IDENTITY, Anchor::Level(WorldPose::at(Vec3::Y * 0.5)), Vec3::Y);
        let mut body = cube().material(ICE).mass(10.0).clone();
        body.joint(
            if is_on_floor {
                Joint::distance(
                    Pose::IDENTITY,
                    Anchor::Level(WorldPose::at(v(-2.0, 0.5, 0.0))),
                    0.0,
                    2.0,
                )
            } else {
                hook
            }
            .with_breaking(500.0, f32::INFINITY),
        );
        let (mut world, level) = (
            world_of(WorldConfig::new(), &body, &[Motion::at(Vec3::Y * 0.5)]),
            if is_on_floor { Level::floor(ICE).unwrap() } else { Level::empty() },
        );
        let pull = if is_on_floor {
            Vec3::X * 500.0 * share
        } else {
            -Vec3::Y * (500.0 * share - 10.0 * G)
        };
        let mut events = vec![];
        for _ in 0..30 {
            world.body_mut(BALL).unwrap().apply_force(pull).unwrap();
            events.extend(broken(&mut world, &level, 1));
        }
        assert_eq!(events, vec![(0, 0); usize::from(share > 1.0)]);
        assert_eq!(place_of(&world, BALL).distance(Vec3::Y * 0.5) > 1.0, share > 1.0);

        // It stays broken through a save and a new shape, and is whole again once it has been left out.
        let mut world = restored(&world);
        world.redefine(BALL, body.sphere(0.5)).unwrap();
        assert_eq!(world.body(BALL).unwrap().is_joint_broken(0), share > 1.0);
        world.redefine(BALL, &cube()).and(world.redefine(BALL, &body)).unwrap();
        assert!(!world.body(BALL).unwrap().is_joint_broken(0));
    }
    for share in [0.97, 1.03] {
        let bracket = Joint::weld(Pose::at(-Vec3::X * 2.0), POST)
            .with_breaking(f32::INFINITY, 2.0 * G / share);
        let mut world = lone(cube().joint(bracket), Motion::at(Vec3::X * 2.0));
        assert_eq!(broken(&mut world, &Level::empty(), 30).len(), usize::from(share > 1.0));
    }
}

#[test]
fn a_joint_that_a_blow_breaks_takes_only_what_it_can_bear() {
    let mut world = roomy(weightless());
    add(
        &mut world,
        cube()
            .material(ICE)
            .joint(Joint::weld(Pose::IDENTITY, POST).with_breaking(600.0, f32::INFINITY)),
        Motion::default(),
    );
    add(
        &mut world,
        ball(0.5, ICE).mass(9.0),
        Motion::at(Vec3::X * -1.5).with_velocity(Vec3::X * 20.0),
    );
    assert_eq!(broken(&mut world, &Level::empty(), 10), [(0, 0)]);
    assert_close(momentum(&world), Vec3::X * (180.0 - 600.0 * DT), 0.1);
    assert_close(motion(&world, 0).velocity, Vec3::X * 17.0, 0.05);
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
        assert_near(hinge.coordinate(world.body(BALL).unwrap(), None), 0.2 * tips, 2e-3);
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

/// Nine capsules with limited joints, whose ids start at `first`.
fn ragdoll(first: u32, at: Vec3, rng: &mut Rng) -> Vec<(BodyId, BodyBuilder, Motion)> {
    let (turn, velocity) = (rotation(rng), rng.direction() * rng.range(0.0, 15.0));
    let mut parts =
        vec![(BodyId(first), BodyBuilder::new().capsule(0.16, 0.2).mass(35.0).clone(), Vec3::ZERO)];
    for root in [v(-0.28, 0.3, 0.0), v(0.28, 0.3, 0.0), v(-0.1, -0.36, 0.0), v(0.1, -0.36, 0.0)] {
        let (top, upper) = (Pose::at(Vec3::Y * 0.18), first + parts.len() as u32);
        let shoulder =
            Joint::ball(top, on(first, root), Vec3::Y).with_swing_limit(1.2).with_limits(-0.5, 0.5);
        let elbow = Joint::hinge(top, on(upper, -top.position), Vec3::X).with_limits(0.0, 2.2);
        for (joint, step) in [(shoulder, 0), (elbow, 1)] {
            let limb = BodyBuilder::new()
                .capsule(0.06, 0.12)
                .mass(4.0)
                .damping(0.1, 1.0)
                .joint(joint)
                .clone();
            parts.push((
                BodyId(upper + step),
                limb,
                root - top.position * (1.0 + 2.0 * step as f32),
            ));
        }
    }
    let placed = |(id, body, place): (_, _, Vec3)| {
        (id, body, Motion::at(at + turn * place).with_rotation(turn).with_velocity(velocity))
    };
    parts.into_iter().map(placed).collect()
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
fn joined_bodies_restore_exactly_and_depend_on_nothing_else() {
    let (rng, level) = (&mut Rng::new(5), floor());
    let mut bodies = ragdoll(10, Vec3::Y * 1.5, rng);
    bodies.push((BodyId(3), cube().mass(30.0).clone(), Motion::at(Vec3::Y * 3.5)));
    let build = |bodies: &[(BodyId, BodyBuilder, Motion)], spare: usize| {
        let parts = bodies.iter().map(|it| it.1.part_slots()).sum::<usize>();
        let mut world =
            World::new_with_parts(WorldConfig::new(), bodies.len() + spare, parts + spare).unwrap();
        bodies.iter().for_each(|(id, body, motion)| world.insert(*id, body, *motion).unwrap());
        world
    };
    let mut world = build(&bodies, 0);
    let expected = digests(&mut build(&bodies, 0), &level, 90);

    bodies.reverse();
    assert_eq!(digests(&mut build(&bodies, 77), &level, 90), expected);
    for tick in 0..9 {
        let mut copy = roomy(WorldConfig::new());
        copy.restore(&saved(&world)).unwrap();
        assert_eq!(digests(&mut copy, &level, 10), expected[10 * tick..][..10]);
        digests(&mut world, &level, 10);
    }

    let (mut alone, others) = (
        build(&bodies, 0),
        [ragdoll(20, v(90.0, 1.2, 0.0), rng), ragdoll(100, v(0.0, 1.0, 90.0), rng)],
    );
    let mut crowd = build(&[others.concat(), bodies].concat(), 0);
    for _ in 0..90 {
        [&mut alone, &mut crowd].into_iter().for_each(|world| world.step(&level));
        assert!(alone.bodies().all(|it| it.motion() == crowd.body(it.id()).unwrap().motion()));
    }
}

#[test]
fn a_missing_partner_frees_a_body_and_a_new_one_holds_it_again() {
    let hook = cube().joint(Joint::weld(Pose::IDENTITY, POST)).clone();
    let lamp = cube().joint(Joint::distance(Pose::IDENTITY, on(0, Vec3::ZERO), 0.0, 9.0)).clone();
    let mut world = world_of(WorldConfig::new(), &hook, &[Motion::default()]);
    let lamp = add(&mut world, &lamp, Motion::at(Vec3::Y * -9.0));
    run_to_sleep(&mut world, &Level::empty(), 60, "a lamp");
    world.remove(BALL).unwrap();
    run(&mut world, &Level::empty(), 30);
    assert_near(place_of(&world, lamp).y, -9.0 - 0.125 * G, 1e-3);
    world.insert(BALL, &hook, Motion::default()).unwrap();
    run_to_sleep(&mut world, &Level::empty(), 120, "a lamp");
    assert_near(place_of(&world, lamp).y, -9.0, 1e-3);
}

#[test]
fn joined_bodies_collide_only_if_asked_to() {
    for (collides, least) in [(false, 0.0), (true, 1.0)] {
        let mut world = world_of(weightless(), &cube(), &[Motion::default()]);
        let rope =
            Joint::distance(Pose::IDENTITY, on(0, Vec3::ZERO), 0.0, 3.0).with_collision(collides);
        let other = add(
            &mut world,
            cube().joint(rope),
            Motion::at(Vec3::X * 2.0).with_velocity(Vec3::X * -4.0),
        );
        run(&mut world, &Level::empty(), 30);
        assert_eq!(place_of(&world, other).distance(place_of(&world, BALL)) > 0.99, least > 0.0);
    }
}
