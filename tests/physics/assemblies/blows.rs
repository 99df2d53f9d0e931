//! Joined bodies under blows, and joints that break.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Piece};
use backspin::math::{Pose, Rng, Vec3, WorldPose};
use backspin::world::{Anchor, BodyBuilder, BodyId, EventKind, Joint, World, WorldConfig};

use super::{LINK, chain, roomy};
use crate::joints::{POST, energy, on, widest_gap};
use crate::scene::*;

fn momentum(world: &World<'_>) -> Vec3 {
    world.bodies().fold(Vec3::ZERO, |sum, it| sum + it.velocity() * it.mass_properties().mass())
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

#[test]
fn a_box_that_is_flung_on_a_short_rope_gains_no_energy() {
    let level = room(2.0, Material::DEFAULT);
    for seed in 0..600 {
        let mut rng = Rng::new(seed);
        let config = weightless().with_tick_rate([20, 60][seed as usize % 2]);
        let speed = [30.0, 300.0, 4000.0][seed as usize % 3];
        let start = Motion::at(Vec3::Y * 2.0 + point_within(&mut rng, 1.1))
            .with_rotation(rotation(&mut rng))
            .with_velocity(rng.direction() * speed);
        let (own, length) = (Pose::at(point_within(&mut rng, 0.8)), rng.range(0.02, 0.3));
        let post = Anchor::Level(WorldPose::at(
            start.pose().to_world(own.position) + rng.direction() * length * rng.unit(),
        ));
        let mut world = roomy(config);
        add(&mut world, cube().mass(100.0).joint(Joint::distance(own, post, 0.0, length)), start);
        let thrown = energy(&world);
        for tick in 0..6 {
            world.step(&level);
            let body = world.body(BALL).unwrap();
            let now = world.joints(BALL).unwrap().next().unwrap().coordinate(body.pose(), None);
            assert!(energy(&world) <= 1.05 * thrown, "seed {seed}, tick {tick}");
            assert!(now <= length + 0.05 || speed > 30.0, "seed {seed}, tick {tick}: {now} m");
        }
    }
}

#[test]
fn a_chain_with_a_link_that_is_spun_past_the_limit_gains_no_energy() {
    let level = room(3.0, Material::DEFAULT);
    for seed in 0..200 {
        let mut rng = Rng::new(seed);
        let mut world = roomy(weightless().with_tick_rate(20));
        let mut last = None;
        for link in 0..6 {
            let place = Vec3::Y * 3.0 + point_within(&mut rng, 2.4);
            let mut body = cube();
            if let Some((id, theirs)) = last {
                body.joint(Joint::ball(
                    Pose::IDENTITY,
                    Anchor::Body(id, Pose::at(place - theirs)),
                    Vec3::Y,
                ));
            }
            let spin = rng.direction() * if link == 3 { 2e4 } else { 0.0 };
            world.insert(BodyId(link), &body, Motion::at(place).with_spin(spin)).unwrap();
            last = Some((BodyId(link), place));
        }
        let spun = energy(&world);
        world.step(&level);
        assert!(energy(&world) <= spun, "seed {seed}");
    }
}

#[test]
fn a_plunger_that_is_leaving_its_stop_hits_a_heavy_ball_with_its_own_mass() {
    for gap in [0.0, 2e-4, 5e-4] {
        let (mut world, dead) = (roomy(weightless()), Material::new(0.0, 0.0));
        let rail = Joint::slider(Pose::IDENTITY, Anchor::Level(WorldPose::IDENTITY), Vec3::X);
        let thrown = Motion::default().with_velocity(Vec3::X * 10.0);
        let plunger = add(&mut world, ball(0.5, dead).joint(rail.with_limits(0.0, 5.0)), thrown);
        let heavy = add(&mut world, ball(0.5, dead).mass(99.0), Motion::at(Vec3::X * (1.0 + gap)));
        run(&mut world, &Level::empty(), 2);
        for id in [plunger, heavy] {
            assert_close(world.body(id).unwrap().velocity(), Vec3::X * 0.1, 1e-3);
        }
    }
}

#[test]
fn a_ball_that_is_spun_on_a_long_arm_gains_no_energy() {
    let level = room(3.0, Material::DEFAULT);
    for seed in 0..100 {
        let mut rng = Rng::new(seed);
        let mut world = roomy(weightless().with_tick_rate(20));
        let [hub, end] = [(); 2].map(|()| Vec3::Y * 3.0 + point_within(&mut rng, 2.4));
        let own = point_within(&mut rng, 1.0);
        let arm =
            Joint::ball(Pose::at(own), Anchor::Body(BodyId(0), Pose::at(end + own - hub)), Vec3::Y);
        let spun = Motion::at(end).with_spin(rng.direction() * 3e4);
        world.insert(BodyId(0), &BodyBuilder::new(), Motion::at(hub)).unwrap();
        world
            .insert(BodyId(1), BodyBuilder::new().joint(arm.with_swing_limit(0.01)), spun)
            .unwrap();
        let most = 1.001 * energy(&world);
        for tick in 0..4 {
            world.step(&level);
            assert!(energy(&world) <= most, "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn a_ball_that_its_joint_pulls_against_a_wall_gathers_no_speed() {
    let level = Level::new(&[Piece::plane(Vec3::Z * 4.0, Vec3::Z)]).unwrap();
    for seed in 0..40 {
        let mut rng = Rng::new(seed);
        let mut world = roomy(WorldConfig::new().with_tick_rate(20));
        let post = Anchor::Level(Pose::at(Vec3::new(-2.0, 2.0, -2.0)).into());
        let hitch = Joint::ball(Pose::at(Vec3::X * 0.8), post, Vec3::X).with_swing_limit(1.0);
        let behind = Motion::at(Vec3::Z * 6.0 + point_within(&mut rng, 1.0));
        world.insert(BALL, BodyBuilder::new().joint(hitch), behind).unwrap();
        for tick in 0..400 {
            world.step(&level);
            // It could gain 9 m/s by falling 4 m.
            let speed = world.body(BALL).unwrap().velocity().length();
            assert!(speed < 9.0, "seed {seed}, tick {tick}: {speed} m/s");
        }
        let before = world.body(BALL).unwrap().position();
        world.step(&level);
        let body = world.body(BALL).unwrap();
        assert!(
            body.position() != before || body.velocity().length() < 0.01,
            "seed {seed}: {body:?}"
        );
    }
}

#[test]
fn a_rough_box_that_is_whirled_into_a_wall_on_an_arm_gains_no_energy() {
    let rough = Material::new(0.3, 6.0);
    let level = room(2.0, rough);
    for seed in 0..400 {
        let mut rng = Rng::new(seed);
        let mut world = roomy(weightless());
        let [place, pivot] = [1.1, 2.0].map(|reach| Vec3::Y * 2.0 + point_within(&mut rng, reach));
        let arm =
            Joint::ball(Pose::at(pivot - place), Anchor::Level(Pose::at(pivot).into()), Vec3::Y);
        let flung = Motion::at(place).with_velocity(rng.direction() * rng.range(100.0, 2000.0));
        world.insert(BALL, cube().material(rough).joint(arm), flung).unwrap();
        let most = 1.05 * energy(&world);
        for tick in 0..6 {
            world.step(&level);
            assert!(energy(&world) <= most, "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn a_pellet_costs_a_whirling_ball_only_the_turn_of_one_tick() {
    let speed_after = |pellet_at: f32| {
        let mut world = roomy(weightless());
        let arm =
            Joint::ball(Pose::at(-Vec3::X * 2.0), Anchor::Level(Pose::IDENTITY.into()), Vec3::Y);
        let whirling =
            Motion::at(Vec3::X * 2.0).with_velocity(Vec3::Y * 36.0).with_spin(Vec3::Z * 18.0);
        world.insert(BALL, BodyBuilder::new().joint(arm), whirling).unwrap();
        let pellet = ball(0.05, Material::DEFAULT).mass(1e-4).clone();
        world.insert(BodyId(1), &pellet, Motion::at(Vec3::new(2.0, 0.6, pellet_at))).unwrap();
        let hits = collect(&mut world, &Level::empty(), 1)
            .into_iter()
            .filter(|it| matches!(it.kind, EventKind::Hit { .. }));
        (hits.count(), world.body(BALL).unwrap().velocity().length())
    };
    let [(hits, struck), (misses, free)] = [0.0, 5.0].map(speed_after);
    assert!(hits > 0 && misses == 0);
    // In a tick with an impact, the velocity is projected onto its new direction, which is 0.3 rad on.
    assert!((0.998 * 0.3_f32.cos() * free..=free).contains(&struck), "{struck} of {free} m/s");
}
