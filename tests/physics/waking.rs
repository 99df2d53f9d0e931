//! A sleeper falls when whatever bore it is no longer there.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Piece};
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, BodyId, Mover, World, WorldConfig};

use crate::scene::*;

/// Columns of bodies that are each 1 m tall.
fn columns() -> [(&'static str, Vec<BodyBuilder>); 4] {
    let upright = BodyBuilder::new().capsule(0.3, 0.2).lock_rotation([true; 3]).clone();
    [
        ("a ball", vec![BodyBuilder::new()]),
        ("a capsule", vec![upright]),
        ("a cube", vec![cube()]),
        ("a ball on two cubes", vec![cube(), cube(), BodyBuilder::new()]),
    ]
}

/// A world with a column that stands at this height. Its ids count from 10.
fn standing(column: &[BodyBuilder], height: f32) -> World<'static> {
    let mut world = World::new_with_parts(WorldConfig::new(), column.len() + 1, 16).unwrap();
    for (body, i) in column.iter().zip(0..) {
        let start = Motion::at(v(0.1, height + 0.5 + i as f32, 0.2));
        world.insert(BodyId(10 + i), body, start).unwrap();
    }
    world
}

/// The whole column must fall freely from the first tick on, and then sleep on a floor at `bottom`.
fn assert_falls(world: &mut World<'_>, level: &Level<'_>, bottom: f32, case: &str) {
    let heights = |world: &World<'_>| -> Vec<f32> {
        (10..20).filter_map(|id| world.body(BodyId(id)).ok()).map(|body| place(body).y).collect()
    };
    let (before, due) = (heights(world), 0.5 * G * (12.0 * DT).powi(2));
    run(world, level, 12);
    for (before, after) in before.into_iter().zip(heights(world)) {
        let fell = before - after;
        assert!((fell - due).abs() < 0.01, "{case}: fell {fell} m from {before} m, not {due} m");
    }
    run_to_sleep(world, level, 240, case);
    let lowest = heights(world)[0] - 0.5;
    assert!((lowest - bottom).abs() < 0.01, "{case}: sleeps at {lowest} m, not {bottom} m");
}

/// A floor at this height, of each kind of piece.
fn floors(height: f32) -> [(&'static str, Level<'static>); 3] {
    let top = Vec3::Y * height;
    [
        ("a plane", Level::new(&[Piece::plane(top, Vec3::Y)]).unwrap()),
        ("a mesh", Mesh::flat(4.0, 4.0).moved(Pose::at(top)).level(Material::DEFAULT)),
        ("a solid", Level::new(&[cuboid(top - Vec3::Y, v(4.0, 1.0, 4.0))]).unwrap()),
    ]
}

#[test]
fn a_sleeper_falls_when_its_level_is_replaced_by_one_with_a_lower_floor() {
    for (name, column) in columns() {
        for ((kind, high), (_, low)) in floors(0.0).into_iter().zip(floors(-0.3)) {
            let case = format!("{name} on {kind}");
            let mut world = standing(&column, 0.0);
            run_to_sleep(&mut world, &high, 180, &case);
            let mut copy = restored(&world);
            assert_falls(&mut world, &low, -0.3, &case);
            assert_falls(&mut copy, &low, -0.3, &format!("{case}, restored"));
            assert_eq!(copy.digest(), world.digest(), "{case}: the restored world differs");
        }
    }
}

#[test]
fn a_sleeper_falls_when_it_is_restored_into_a_world_that_already_runs_on_the_lower_level() {
    let (high, low) = (floor(), Level::new(&[Piece::plane(Vec3::Y * -0.3, Vec3::Y)]).unwrap());
    let mut world = standing(&[cube()], 0.0);
    run_to_sleep(&mut world, &high, 180, "on the high floor");
    let save = crate::state::saved(&world);
    assert_falls(&mut world, &low, -0.3, "before the rollback");
    world.restore(&save).unwrap();
    assert_falls(&mut world, &low, -0.3, "after the rollback");
}

#[test]
fn a_sleeper_sleeps_on_when_it_is_restored_or_its_level_is_built_again() {
    for ((kind, level), (_, rebuilt)) in floors(0.0).into_iter().zip(floors(0.0)) {
        let mut world = standing(&[cube(), cube()], 0.0);
        run_to_sleep(&mut world, &level, 180, kind);
        for world in [&mut restored(&world), &mut world] {
            world.step(&rebuilt);
            assert_eq!(count_awake(world), 0, "on {kind}");
        }
    }
}

type Edit = fn(&mut World<'_>, BodyId);

const REMOVED: (&str, Edit) = ("removed", |world, id| world.remove(id).unwrap());
const TELEPORTED: (&str, Edit) =
    ("teleported", |world, id| world.teleport(id, Motion::at(v(9.0, 0.15, 0.0))).unwrap());
const SET_ASIDE: (&str, Edit) =
    ("set aside", |world, id| world.set_motion(id, Motion::at(v(9.0, 0.15, 0.0))).unwrap());
/// Into a shape that lies well to one side of the body's origin.
const REDEFINED: (&str, Edit) = ("redefined", |world, id| {
    use backspin::geometry::{Part, Shape};
    let shape = Shape::Cuboid { half_extents: Vec3::splat(0.15) };
    let part = Part::new(shape, Pose::at(Vec3::X * 3.0), 1.0);
    world.redefine(id, BodyBuilder::new().compound([part])).unwrap();
});

/// Stands each column on a support that is 0.3 m tall, and edits the support once all sleep.
fn assert_wakes(support: &BodyBuilder, (edit_name, edit): (&str, Edit)) {
    for (name, column) in columns() {
        // Either id may be the lower, and only a save may be left of how they fell asleep.
        for (id, is_restored) in [(BodyId(0), false), (BodyId(30), false), (BodyId(30), true)] {
            let case = format!("{name} on {id:?}, which is {edit_name}, restored: {is_restored}");
            let mut world = standing(&column, 0.3);
            world.insert(id, support, Motion::at(Vec3::Y * 0.15)).unwrap();
            run_to_sleep(&mut world, &floor(), 180, &case);
            if is_restored {
                world = restored(&world);
            }
            edit(&mut world, id);
            assert_falls(&mut world, &floor(), 0.0, &case);
        }
    }
}

fn pallet() -> BodyBuilder {
    block(v(1.0, 0.15, 1.0)).mass(5.0).clone()
}

#[test]
fn a_sleeper_falls_when_its_support_is_removed() {
    assert_wakes(&pallet(), REMOVED);
}

#[test]
fn a_sleeper_falls_when_its_support_is_teleported_or_given_another_place() {
    assert_wakes(&pallet(), TELEPORTED);
    assert_wakes(&pallet(), SET_ASIDE);
}

#[test]
fn a_sleeper_falls_when_its_support_is_redefined() {
    assert_wakes(&pallet(), REDEFINED);
}

#[test]
fn a_sleeper_falls_when_the_waiting_mover_under_it_is_removed_or_redefined() {
    let lift = Mover::lift(Pose::at(Vec3::Y * 0.15), Vec3::Y, 60, 0).on_trigger();
    assert_wakes(pallet().mover(&lift), REMOVED);
    assert_wakes(pallet().mover(&lift), REDEFINED);
}
