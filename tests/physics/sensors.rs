//! Sensors report who comes and goes, and push nothing.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Layers, Level, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::EventKind::{self, BodyEntered, BodyLeft, EnteredSensor, LeftSensor};
use backspin::world::{BodyBuilder, BodyId, Filter, Limit, Mover, World, WorldConfig};

use crate::compounds::{cell, cubes};
use crate::scene::*;

const SENSOR: BodyId = BodyId(100);

fn globe(radius: f32) -> BodyBuilder {
    BodyBuilder::new().sphere(radius).sensor().clone()
}

fn world_with(config: WorldConfig, sensor: &BodyBuilder, motion: Motion) -> World<'static> {
    let mut world = World::new_with_parts(config, 320, 600).unwrap();
    world.insert(SENSOR, sensor, motion).unwrap();
    world
}

/// What the sensor was told of `visitor` in the last step. That one must have been told the same.
fn told(world: &World<'_>, visitor: BodyId) -> Vec<EventKind> {
    let kinds = |body, other, wanted: [EventKind; 2]| {
        let events = world.events_of(body).filter(move |it| it.other == Some(other));
        events.filter_map(move |event| wanted.iter().position(|&it| it == event.kind))
    };
    let ours = || kinds(SENSOR, visitor, [BodyEntered, BodyLeft]);
    assert!(ours().eq(kinds(visitor, SENSOR, [EnteredSensor, LeftSensor])));
    ours().map(|place| [BodyEntered, BodyLeft][place]).collect()
}

/// Steps, and returns what the sensor was told of the ball, each with its tick from 1.
fn history(world: &mut World<'_>, level: &Level<'_>, ticks: u32) -> Vec<(u32, EventKind)> {
    let step = |tick| {
        world.step(level);
        told(world, BALL).into_iter().map(move |kind| (tick, kind))
    };
    (1..=ticks).flat_map(step).collect()
}

fn sensors_of(world: &World<'_>, id: BodyId) -> Vec<u32> {
    world.body(id).unwrap().sensors().map(|it| it.0).collect()
}

#[test]
fn a_pickup_floats_in_place_and_a_ball_falls_through_it_untouched() {
    let start = Motion::at(Vec3::Y * 9.0);
    let mut world = world_with(WorldConfig::new(), &globe(1.0), Motion::at(Vec3::Y * 5.0));
    world.insert(BALL, &BodyBuilder::new(), start).unwrap();
    let tick_after = |fall: f32| ((2.0 * fall / G).sqrt() / DT).ceil() as u32;
    let expected = [(tick_after(2.5), BodyEntered), (tick_after(5.5), BodyLeft)];
    assert_eq!(history(&mut world, &floor(), 100), expected);

    let mut alone = lone(&BodyBuilder::new(), start);
    run(&mut alone, &floor(), 100);
    assert_eq!(motion(&world, 0), motion(&alone, 0));
    assert_eq!(motion(&world, SENSOR.0), Motion::at(Vec3::Y * 5.0));
}

/// Two spheres on straight paths meet if their least distance is under the sum of their radii.
#[test]
fn a_shot_that_crosses_a_moving_sensor_within_a_tick_is_reported_and_a_near_miss_is_not() {
    let mut rng = Rng::new(1);
    for _ in 0..300 {
        let (velocity, heading) = (rng.direction() * rng.range(0.0, 300.0), rng.direction());
        let miss = 0.55 + rng.range(0.003, 0.3) * if rng.below(2) == 0 { 1.0 } else { -1.0 };
        let aside = heading.cross(rng.direction()).normalize_or(Vec3::ZERO) * miss;
        let mut world =
            world_with(weightless(), &globe(0.5), Motion::default().with_velocity(velocity));
        let shot = Motion::at(aside - heading * rng.range(1.0, 14.0));
        world
            .insert(BALL, &ball(0.05, ICE), shot.with_velocity(velocity + heading * 900.0))
            .unwrap();
        world.step(&Level::empty());
        assert_eq!(
            told(&world, BALL),
            if miss < 0.55 { vec![BodyEntered, BodyLeft] } else { vec![] }
        );
    }
}

#[test]
fn a_ball_that_bounces_within_a_tick_is_sensed_on_its_true_path() {
    let level = Level::floor(ELASTIC).unwrap();
    for (height, expected) in [(0.0, &[BodyEntered, BodyLeft][..]), (3.0, &[])] {
        let mut world = world_with(weightless(), &globe(0.5), Motion::at(Vec3::Y * height));
        let thrown = Motion::at(v(-3.0, 3.1, 0.0)).with_velocity(v(360.0, -360.0, 0.0));
        world.insert(BALL, &ball(0.1, ELASTIC), thrown).unwrap();
        world.step(&level);
        assert_close(motion(&world, 0).position, v(3.0, 3.1, 0.0), 0.01);
        assert_eq!(told(&world, BALL), expected);
    }
}

#[test]
fn a_sensor_on_a_mover_finds_a_sleeper_and_does_not_wake_it() {
    let patrol = Mover::lift(Pose::at(v(-6.0, 0.5, 0.0)), Vec3::X * 12.0, 30, 60);
    let mut world = world_with(WorldConfig::new(), globe(1.0).mover(&patrol), Motion::default());
    world.insert(BALL, &cube(), Motion::at(Vec3::Y * 0.5)).unwrap();
    run(&mut world, &floor(), 40);
    let mut kinds = Vec::new();
    for _ in 0..60 {
        world.step(&floor());
        assert!(world.body(BALL).unwrap().is_asleep());
        kinds.extend(told(&world, BALL));
    }
    assert_eq!(kinds, [BodyEntered, BodyLeft]);
}

#[test]
fn a_sensor_part_turns_with_its_body_and_changes_nothing_of_its_move() {
    let boom = (Shape::Sphere { radius: 0.5 }, Pose::at(Vec3::X * 10.0));
    for mut body in [cube(), BodyBuilder::new()] {
        let turning = Motion::default().with_spin(Vec3::Z * 1.0);
        let mut alone = world_of(weightless(), &body, &[turning]);
        let mut world = world_with(weightless(), body.sensor_parts([boom]), turning);
        world.insert(BALL, &BodyBuilder::new(), Motion::at(Vec3::Y * 10.0)).unwrap();
        // The spheres touch when their centres are 1 m apart, on a circle of 10 m.
        let tick_at = |side: f32| (std::f32::consts::FRAC_PI_2 + side * 2.0 * 0.05_f32.asin()) / DT;
        let [(entered, BodyEntered), (left, BodyLeft)] =
            history(&mut world, &Level::empty(), 120)[..]
        else {
            panic!("it did not come and go once");
        };
        assert_near(entered, tick_at(-1.0) + 1.0, 1.0);
        assert_near(left, tick_at(1.0) + 0.5, 0.5);
        run(&mut alone, &Level::empty(), 120);
        assert_eq!(motion(&world, SENSOR.0), motion(&alone, 0));
    }
}

#[test]
fn a_shot_that_bounces_off_a_hull_enters_and_leaves_the_shield_around_it() {
    let shield = (Shape::Sphere { radius: 2.0 }, Pose::IDENTITY);
    let mut hull = cube();
    hull.mass(1e3).material(ELASTIC).sensor_parts([shield]);
    let mut world = world_with(weightless(), &hull, Motion::default());
    let shot = Motion::at(Vec3::X * 7.0).with_velocity(Vec3::X * -900.0);
    world.insert(BALL, ball(0.05, ELASTIC).mass(0.01), shot).unwrap();
    world.step(&Level::empty());
    assert!(motion(&world, 0).position.x > 7.0);
    assert_eq!(told(&world, BALL), [BodyEntered, BodyLeft]);
}

#[test]
fn a_compound_is_sensed_by_its_parts_and_not_its_bounds() {
    for (part, is_there) in [(499, true), (510, false)] {
        let mut world = world_with(weightless(), &globe(0.3), Motion::at(cell(part)));
        world.insert(BALL, BodyBuilder::new().compound(cubes(500)), Motion::default()).unwrap();
        world.step(&Level::empty());
        assert_eq!(told(&world, BALL) == [BodyEntered], is_there);
    }
}

#[test]
fn one_sensor_holds_hundreds_of_bodies() {
    let mut world = world_with(weightless(), &globe(50.0), Motion::default());
    for id in (0..300).filter(|&id| id != SENSOR.0) {
        world.insert(BodyId(id), &ball(0.2, ICE), Motion::at(cell(id))).unwrap();
    }
    world.step(&Level::empty());
    assert_eq!(world.events_of(SENSOR).filter(|it| it.kind == BodyEntered).count(), 299);
    assert_eq!(world.events().count(), 299);
    assert_eq!(world.bodies().filter(|body| body.sensors().eq([SENSOR])).count(), 299);
}

#[test]
fn a_removed_sensor_leaves_no_entry_and_a_teleported_body_leaves_it() {
    let mut world = world_with(weightless(), &globe(1.0), Motion::default());
    world.insert(BALL, &BodyBuilder::new(), Motion::default()).unwrap();
    assert_eq!(history(&mut world, &Level::empty(), 60), [(1, BodyEntered)]);
    world.remove(SENSOR).unwrap();
    assert!(sensors_of(&world, BALL).is_empty());
    world.insert(SENSOR, &globe(1.0), Motion::default()).unwrap();
    assert_eq!(history(&mut world, &Level::empty(), 2), [(1, BodyEntered)]);
    world.teleport(BALL, Motion::at(Vec3::X * 99.0)).unwrap();
    assert_eq!(history(&mut world, &Level::empty(), 2), [(1, BodyLeft)]);
}

#[test]
fn a_sensor_honours_layers_and_ignores_movers_and_other_sensors() {
    let mut world =
        world_with(weightless(), globe(9.0).layers(Layers::new(1, 2)), Motion::default());
    let in_layers =
        |member_of, collides_with| cube().layers(Layers::new(member_of, collides_with)).clone();
    let still = Mover::path(Pose::IDENTITY).wait(9);
    let mut insert = |id: u32, body: &BodyBuilder| {
        world.insert(BodyId(id), body, Motion::at(Vec3::X * 1.5 * id as f32)).unwrap();
    };
    insert(1, &in_layers(2, 1));
    insert(2, &in_layers(4, 1));
    insert(3, &in_layers(2, 2));
    insert(4, in_layers(2, 1).sensor());
    insert(5, in_layers(2, 1).mover(&still));
    world.step(&Level::empty());
    assert!(world.events_of(SENSOR).map(|it| it.other).eq([Some(BodyId(1))]));
}

#[test]
fn a_ninth_sensor_or_zone_is_over_the_limit_until_there_is_room() {
    let zone = Piece::zone(Shape::Sphere { radius: 1.0 }, Pose::IDENTITY, ZoneEffect::None);
    let level = Level::new(&[zone, zone]).unwrap();
    let mut world = World::new(weightless(), 9).unwrap();
    world.insert(BALL, &BodyBuilder::new(), Motion::default()).unwrap();
    world.step(&level);
    for id in [7, 2, 5, 1, 3, 6, 4] {
        world.insert(BodyId(id), &globe(1.0), Motion::default()).unwrap();
    }
    let is_over = |world: &World<'_>| {
        world.events_of(BALL).any(|it| it.kind == EventKind::OverLimit(Limit::Sensors))
    };
    world.step(&level);
    assert!(is_over(&world));
    assert_eq!(sensors_of(&world, BALL), [1, 2, 3, 4, 5, 6]);
    world.remove(BodyId(2)).unwrap();
    world.step(&level);
    assert!(!is_over(&world));
    assert_eq!(sensors_of(&world, BALL), [1, 3, 4, 5, 6, 7]);
    assert_eq!(world.body(BALL).unwrap().zones(), [0, 1]);
}

#[test]
fn queries_pass_through_a_sensor_unless_they_ask_for_it() {
    let (world, level) = (world_with(weightless(), &globe(1.0), Motion::default()), Level::empty());
    let (probe, from) = (Shape::Sphere { radius: 0.5 }, Vec3::X * 4.0);
    for (filter, is_found) in [(Filter::ALL, false), (Filter::ALL.with_sensors(), true)] {
        let ray = world.cast_ray(&level, from, -from, filter).unwrap();
        assert_eq!(ray.map(|hit| hit.distance), is_found.then_some(3.0));
        let sweep = world.sweep(&level, &probe, Pose::at(from), -from, filter).unwrap();
        assert_eq!(sweep.map(|hit| hit.distance), is_found.then_some(2.5));
        let overlaps = world.overlaps(&level, &probe, Pose::IDENTITY, filter).unwrap();
        assert_eq!(overlaps.count(), usize::from(is_found));
    }
}

#[test]
fn bad_sensor_parts_are_refused_by_name() {
    let mut world = World::new_with_parts(weightless(), 1, 16).unwrap();
    let (good, here) = (Shape::Sphere { radius: 1.0 }, Pose::IDENTITY);
    for (cause, part, count) in [
        ("sensor parts must be at most 8", (good, here), 9),
        ("radius", (Shape::Sphere { radius: f32::NAN }, here), 1),
        ("position", (good, Pose::at(Vec3::X * 2e4)), 1),
    ] {
        let refusal = world.insert(BALL, cube().sensor_parts(vec![part; count]), Motion::default());
        assert!(refusal.unwrap_err().to_string().contains(cause));
    }
}

/// Balls bounce about a room. A third are sensors, and a third carry one.
fn crowd(ids: impl Iterator<Item = u32>, capacity: usize, are_sensors_on: bool) -> World<'static> {
    let mut world = World::new_with_parts(weightless(), capacity, 32).unwrap();
    for id in ids.filter(|id| are_sensors_on || id % 3 != 0) {
        let (mut rng, mut body) = (Rng::new(id.into()), ball(0.3, Material::new(1.0, 0.3)));
        let aura = (Shape::Cuboid { half_extents: Vec3::splat(0.9) }, Pose::at(Vec3::X * 0.5));
        let speed = match id % 3 {
            0 => (body.sphere(1.5).sensor(), 0.5).1,
            1 if are_sensors_on => (body.sensor_parts([aura]), 30.0).1,
            _ => 30.0,
        };
        let start = Motion::at(point_within(&mut rng, 1.6) + Vec3::Y * 2.0);
        world.insert(BodyId(id), &body, start.with_velocity(rng.direction() * speed)).unwrap();
    }
    world
}

#[test]
fn a_crowd_of_sensors_moves_nothing_and_is_the_same_in_any_order_and_after_a_restore() {
    let level = room(2.0, ELASTIC);
    let (mut world, mut reversed) = (crowd(0..30, 30, true), crowd((0..30).rev(), 45, true));
    let (mut unsensed, mut restored) = (crowd(0..30, 30, false), crowd(0..0, 30, true));
    let (mut inside, mut entries, mut overflows) = (std::collections::BTreeSet::new(), 0, 0);
    for _ in 0..60 {
        let mut saved = vec![0; world.saved_len()];
        world.save(&mut saved).unwrap();
        restored.restore(&saved).unwrap();
        [&mut world, &mut reversed, &mut restored, &mut unsensed]
            .into_iter()
            .for_each(|it| it.step(&level));
        for copy in [&reversed, &restored] {
            assert!(copy.digest() == world.digest() && copy.events().eq(world.events()));
        }
        assert!(unsensed.bodies().all(|body| body.motion() == motion(&world, body.id().0)));

        for event in world.events() {
            match (event.kind, event.other) {
                (BodyEntered, Some(visitor)) => assert!(inside.insert((visitor, event.body))),
                (BodyLeft, Some(visitor)) => assert!(inside.remove(&(visitor, event.body))),
                _ => overflows += u32::from(event.kind == EventKind::OverLimit(Limit::Sensors)),
            }
            entries += u32::from(event.kind == BodyEntered);
        }
        let listed = world.bodies().flat_map(|body| body.sensors().map(|it| (body.id(), it)));
        assert!(listed.eq(inside.iter().copied()));
    }
    assert!(entries > 500 && overflows > 0, "{entries} entries and {overflows} overflows");
}

#[test]
fn sensors_gravity_and_many_parts_are_stored_as_the_format_says() {
    let floats = |values: &[f32]| values.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let aura = (Shape::Sphere { radius: 7.0 }, Pose::at(Vec3::Z * 40.0));
    let mut world = world_with(weightless(), globe(1.0).sensor_parts([aura]), Motion::at(cell(0)));
    world.insert(BALL, BodyBuilder::new().compound(cubes(300)), Motion::default()).unwrap();
    world.body_mut(BALL).unwrap().set_gravity(v(0.25, 0.5, 0.75)).unwrap();
    world.step(&Level::empty());
    let mut saved = vec![0; world.saved_len()];
    world.save(&mut saved).unwrap();

    let has =
        |pieces: &[&[u8]]| saved.windows(pieces.concat().len()).any(|it| it == pieces.concat());
    // Two bodies. The first has id 0 and a new definition of 300 parts, and then comes its mass.
    assert!(has(&[&[2, 0, 0, 0xac, 0x02], &floats(&[1.0])]));
    // It is in one sensor, and has a gravity. Body 100 follows, with no parts: a sphere.
    assert!(has(&[&[1, 100], &floats(&[0.25, 0.5, 0.75]), &[100, 0, 0, 0], &floats(&[1.0])]));
    // No axis of that is locked. It is a sensor with no legs and one sensor part, which is a sphere.
    assert!(has(&[&[0, 0, 0, 0xc0, 1, 0], &floats(&[7.0, 0.0, 0.0, 40.0, 0.0, 0.0, 0.0, 1.0])]));

    world.remove(SENSOR).unwrap();
    world.insert(SENSOR, &globe(1.0), Motion::at(cell(0))).unwrap();
    let mut found = Vec::new();
    world.diff(&saved, |it| found.push(it.to_string())).unwrap();
    assert_eq!(found[..2], ["sensors of body 0", "sensor of body 100"]);
}
