//! Compounds of hundreds of parts.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Part, Shape};
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, BodyId, Filter, Target, World, WorldConfig};

use crate::scene::*;

const CUBE: Shape = Shape::Cuboid { half_extents: Vec3::splat(0.5) };

/// The centre of a cube in a block that is 16 long on x, 8 wide on z and 4 high.
pub fn cell(index: u32) -> Vec3 {
    v((index % 16) as f32 - 7.5, (index / 128) as f32 - 1.5, (index / 16 % 8) as f32 - 3.5)
}

pub fn cubes(count: u32) -> impl Iterator<Item = Part> {
    (0..count).map(|index| Part::new(CUBE, Pose::at(cell(index)), 10.0))
}

fn world_with_block(config: WorldConfig, motion: Motion) -> World<'static> {
    let mut world = World::new_with_parts(config, 4, 1024).unwrap();
    world.insert(BodyId(0), BodyBuilder::new().compound(cubes(512)), motion).unwrap();
    world
}

#[test]
fn a_block_of_512_cubes_has_the_inertia_of_one_box() {
    let world = world_with_block(weightless(), Motion::default());
    assert!(world.parts(BodyId(0)).unwrap().eq(cubes(512)));
    let mass = world.body(BodyId(0)).unwrap().mass_properties();
    assert_eq!(mass.mass(), 5120.0);
    let moments = v(16.0 + 64.0, 256.0 + 64.0, 256.0 + 16.0) * (5120.0 / 12.0);
    assert_close(mass.inertia().diagonal(), moments, 0.1);
}

#[test]
fn one_part_more_than_512_is_refused_by_name_and_changes_nothing() {
    let mut world = world_with_block(weightless(), Motion::default());
    let (before, mut larger) = (world.digest(), BodyBuilder::new());
    larger.compound(cubes(513));
    let inserted = world.insert(BodyId(1), &larger, Motion::default());
    for refusal in [inserted, world.redefine(BodyId(0), &larger)] {
        assert!(refusal.unwrap_err().to_string().contains("parts must be from 1 to 512"));
    }
    assert_eq!(world.digest(), before);
}

#[test]
fn a_small_builder_refuses_parts_that_it_has_no_room_for() {
    let mut world = World::new_with_parts(weightless(), 1, 8).unwrap();
    let mut small = BodyBuilder::<3>::with_room();
    let refusal = world.insert(BodyId(0), small.compound(cubes(4)), Motion::default());
    assert!(refusal.unwrap_err().to_string().contains("the builder has room for"));
    world.insert(BodyId(0), small.compound(cubes(3)), Motion::default()).unwrap();
    assert!(world.parts(BodyId(0)).unwrap().eq(cubes(3)));
}

#[test]
fn a_ray_and_a_ball_meet_the_last_of_512_parts_until_it_is_taken_off() {
    let mut world = world_with_block(weightless(), Motion::default());
    let (level, above) = (Level::empty(), cell(511) + Vec3::Y * 2.0);
    for (count, part, depth) in [(512, 511, 1.5), (511, 383, 2.5)] {
        world.redefine(BodyId(0), BodyBuilder::new().compound(cubes(count))).unwrap();
        world.set_motion(BodyId(0), Motion::default()).unwrap();
        let hit = world.cast_ray(&level, above, above - Vec3::Y * 9.0, Filter::ALL).unwrap();
        let found = hit.map(|hit| (hit.target, hit.distance));
        assert_eq!(found, Some((Target::Body { id: BodyId(0), part }, depth)));

        let thrown = Motion::at(above).with_velocity(Vec3::Y * -300.0);
        world.insert(BodyId(1), ball(0.1, Material::new(0.0, 0.0)).mass(1e-4), thrown).unwrap();
        world.step(&level);
        assert_near(motion(&world, 1).position.y, above.y - depth + 0.1, 0.05);
        world.remove(BodyId(1)).unwrap();
    }
}

#[test]
fn a_block_of_512_parts_lands_and_sleeps_and_so_does_its_restored_copy() {
    let mut world = world_with_block(WorldConfig::new(), Motion::at(Vec3::Y * 2.05));
    run(&mut world, &floor(), 5);
    let mut saved = vec![0; world.saved_len()];
    world.save(&mut saved).unwrap();
    let mut copy = World::new_with_parts(weightless(), 1, 512).unwrap();
    copy.restore(&saved).unwrap();
    assert!(copy.parts(BodyId(0)).unwrap().eq(cubes(512)));

    [&mut world, &mut copy].into_iter().for_each(|world| run(world, &floor(), 70));
    assert_eq!(copy.digest(), world.digest());
    assert!(world.body(BodyId(0)).unwrap().is_asleep());
    assert_near(motion(&world, 0).position.y, 2.0, 2e-3);
}
