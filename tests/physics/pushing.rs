//! A moving wall pushes a row of bodies over an open floor, where nothing pinches them.

use backspin::control::SkaterInput;
use backspin::dynamics::{Material, Motion};
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{Easing, EventKind, Mover, World, WorldConfig};

use crate::scene::*;

#[derive(Clone, Copy, Debug)]
enum Row {
    Balls,
    Boxes,
    Skaters,
}

/// Lines bodies up along +x, 2 cm apart and not quite straight. Returns those that are skaters.
fn line_up(world: &mut World<'_>, row: Row, count: u32, rng: &mut Rng) -> Vec<Skater> {
    let mut skaters = Vec::new();
    for i in 0..count {
        let aside = rng.range(-0.003, 0.003);
        let start = Motion::at(v(0.6 + 0.42 * i as f32, 0.2, aside));
        match row {
            Row::Balls => _ = add(world, &ball(0.2, Material::DEFAULT), start),
            Row::Boxes => _ = add(world, &block(Vec3::splat(0.2)), start),
            Row::Skaters => {
                let skater = Skater::add(world, 0.8 + 0.82 * i as f32, 5.0 * aside, 0.0);
                // Some are pushed along their blades, and some across them.
                let heading = yaw(rng.below(2) as f32 * std::f32::consts::FRAC_PI_2);
                let turned = motion(world, skater.id.0).with_rotation(heading);
                world.teleport(skater.id, turned).unwrap();
                skaters.push(skater);
            }
        }
    }
    skaters
}

fn assert_row_is_pushed(row: Row, count: u32, speed: f32, thickness: f32, ticks: u32) {
    let case = format!("{count} {row:?} before a wall of {thickness} m at {speed} m/s");
    let start = Pose::at(Vec3::X * -0.5 * thickness);
    let end = Pose::at(start.position + Vec3::X * speed * DT * (ticks + 1) as f32);
    let path = Mover::path(start).to(end, ticks + 1, Easing::Steady).to(start, 600, Easing::Steady);
    let mut world = World::new_with_parts(WorldConfig::new(), 31, path.slots_needed()).unwrap();
    let mut skaters = line_up(&mut world, row, count, &mut Rng::new(u64::from(count + ticks)));
    // Nothing can be thrown over or around a wall of this size.
    let slab = v(0.5 * thickness, 100.0, 200.0);
    let wall = add(&mut world, block(slab).mover(&path), Motion::default());

    let level = floor();
    for tick in 0..ticks {
        for skater in &mut skaters {
            skater.drive(&mut world, &level, SkaterInput::default());
        }
        world.step(&level);
        let crush = world.events().find(|event| event.kind == EventKind::Crushed);
        assert_eq!(crush, None, "{case}, tick {tick}");
        let face = place_of(&world, wall).x + 0.5 * thickness;
        for body in world.bodies().filter(|body| body.id() != wall) {
            let (id, ahead, height) = (body.id(), place(body).x - face, place(body).y);
            assert!(ahead > 0.0, "{case}, tick {tick}: {id:?} is {ahead} m ahead of the wall");
            assert!(height > 0.0, "{case}, tick {tick}: {id:?} is {height} m above the floor");
        }
    }
}

fn assert_rows_are_pushed(row: Row) {
    for count in [1, 2, 3, 4, 6, 12, 20, 30] {
        for speed in [2.0, 5.0, 9.0, 15.0] {
            for thickness in [0.1, 0.5] {
                assert_row_is_pushed(row, count, speed, thickness, 240);
            }
        }
    }
}

#[test]
fn a_wall_pushes_a_row_of_balls_and_neither_crushes_nor_passes_any() {
    for (count, speed, thickness) in
        [(1, 5.0, 0.1), (3, 2.0, 0.5), (3, 15.0, 0.1), (12, 5.0, 0.1), (30, 15.0, 0.5)]
    {
        assert_row_is_pushed(Row::Balls, count, speed, thickness, 120);
    }
}

#[test]
fn a_wall_pushes_a_row_of_boxes_and_neither_crushes_nor_passes_any() {
    for (count, speed, thickness) in [(1, 5.0, 0.1), (4, 2.0, 0.5), (12, 5.0, 0.1), (30, 15.0, 0.1)]
    {
        assert_row_is_pushed(Row::Boxes, count, speed, thickness, 60);
    }
}

#[test]
fn a_wall_pushes_a_row_of_skaters_and_neither_crushes_nor_passes_any() {
    for (count, speed, thickness) in [(1, 5.0, 0.1), (2, 2.0, 0.5), (4, 5.0, 0.5), (12, 15.0, 0.1)]
    {
        assert_row_is_pushed(Row::Skaters, count, speed, thickness, 90);
    }
}

#[test]
#[ignore = "slow: run in release"]
fn a_wall_pushes_up_to_thirty_balls_at_any_speed() {
    assert_rows_are_pushed(Row::Balls);
}

#[test]
#[ignore = "slow: run in release"]
fn a_wall_pushes_up_to_thirty_boxes_at_any_speed() {
    assert_rows_are_pushed(Row::Boxes);
}

#[test]
#[ignore = "slow: run in release"]
fn a_wall_pushes_up_to_thirty_skaters_at_any_speed() {
    assert_rows_are_pushed(Row::Skaters);
}
