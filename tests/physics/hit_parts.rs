//! A hit names the parts that met, and where on each body.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Part, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, EventKind, World};

use crate::compounds::{cell, cubes};
use crate::scene::*;

const SHOT_RADIUS: f32 = 0.05;

/// A part, and a point in its body's frame.
type Site = (u32, Vec3);

/// The sites on `body` and on `other` of their hit in the last step. Both must be told alike.
fn sites(world: &World<'_>, body: BodyId, other: Option<BodyId>) -> Option<[Site; 2]> {
    let told = |body, other| {
        world.events_of(body).filter(|it| it.other == other).find_map(|event| match event.kind {
            EventKind::Hit { part, local_point, other_part, other_local_point, .. } => {
                Some([(part, local_point), (other_part, other_local_point)])
            }
            _ => None,
        })
    };
    let ours = told(body, other);
    if let Some(other) = other {
        assert_eq!(told(other, Some(body)).map(|[a, b]| [b, a]), ours);
    }
    ours
}

fn shot() -> BodyBuilder {
    ball(SHOT_RADIUS, Material::new(0.3, 0.2)).mass(0.1).clone()
}

fn world_of_block(ship: BodyId, motion: Motion) -> World<'static> {
    let mut world = World::new_with_parts(weightless(), 64, 1024).unwrap();
    world.insert(ship, BodyBuilder::new().compound(cubes(512)), motion).unwrap();
    world
}

/// A cube of the top layer, and a point on its top that is at least 1 cm from its edges.
fn target(rng: &mut Rng) -> Site {
    let part = 384 + rng.below(128);
    (part, cell(part) + v(rng.range(-0.49, 0.49), 0.5, rng.range(-0.49, 0.49)))
}

/// The block spins about one of its own axes, so where it will be follows in closed form. The shot is
/// aimed to be on the target at a time that is no tick's end.
#[test]
fn a_shot_at_900_metres_a_second_names_the_part_of_a_flying_spinning_compound() {
    let mut rng = Rng::new(3);
    for trial in 0..240 {
        let (ship, bullet) = (BodyId(trial % 2), BodyId(1 - trial % 2));
        let velocity = rng.direction() * [0.0, 30.0, 100.0, 300.0][trial as usize / 2 % 4];
        let (rotation, rate) = (rotation(&mut rng), rng.range(-3.0, 3.0));
        let axis = rotation * [Vec3::X, Vec3::Y][rng.below(2) as usize];
        let start = point_within(&mut rng, 5000.0);
        let flight = Motion::at(start).with_rotation(rotation).with_velocity(velocity);
        let mut world = world_of_block(ship, flight.with_spin(axis * rate));

        let ((part, aim), time) = (target(&mut rng), rng.range(0.03, 0.06));
        let then = Quat::from_axis_angle(axis, rate * time) * rotation;
        let closing = then
            * v(rng.range(-0.5, 0.5), -1.0, rng.range(-0.5, 0.5)).normalize_or(Vec3::Y)
            * 900.0;
        let muzzle = flight.position + (then * (aim + Vec3::Y * SHOT_RADIUS) - closing * time);
        world
            .insert(bullet, &shot(), Motion::at(muzzle).with_velocity(velocity + closing))
            .unwrap();

        let hit = (0..4).find_map(|_| {
            world.step(&Level::empty());
            sites(&world, ship, Some(bullet))
        });
        let [on_ship, on_shot] = hit.unwrap();
        assert_eq!((on_ship.0, on_shot.0), (part, 0), "trial {trial}");
        assert_close(on_ship.1, aim, 3e-3);
        assert_close(on_shot.1, then * Vec3::Y * -SHOT_RADIUS, 3e-3);
    }
}

/// After 32 changes of course in a tick, the block is no longer brought to the time of each hit.
#[test]
fn every_pellet_of_a_volley_names_its_part() {
    let (ship, velocity) = (BodyId(30), Vec3::Z * 300.0);
    let mut world = world_of_block(ship, Motion::default().with_velocity(velocity));
    let aims = || (0..60).filter(|&id| id != ship.0).map(|id| (BodyId(id), 384 + 2 * id));
    for (id, part) in aims() {
        let muzzle = Motion::at(cell(part) + Vec3::Y * (1.0 + 0.2 * id.0 as f32));
        world
            .insert(id, shot().mass(1e-3), muzzle.with_velocity(velocity - Vec3::Y * 900.0))
            .unwrap();
    }
    world.step(&Level::empty());
    for (id, part) in aims() {
        let [on_ship, _] = sites(&world, ship, Some(id)).unwrap();
        assert_eq!(on_ship.0, part);
        assert_close(on_ship.1, cell(part) + Vec3::Y * 0.5, 3e-3);
    }
}

#[test]
fn a_shot_that_starts_in_the_skin_of_its_target_is_a_hit_too() {
    let mut rng = Rng::new(4);
    for _ in 0..20 {
        let (ship, bullet, velocity) = (BodyId(0), BodyId(1), rng.direction() * 300.0);
        let mut world = world_of_block(ship, Motion::default().with_velocity(velocity));
        let (part, aim) = target(&mut rng);
        let muzzle = Motion::at(aim + Vec3::Y * 0.6 * SHOT_RADIUS);
        world.insert(bullet, &shot(), muzzle.with_velocity(velocity - Vec3::Y * 900.0)).unwrap();
        world.step(&Level::empty());
        let [on_ship, _] = sites(&world, ship, Some(bullet)).unwrap();
        assert_eq!(on_ship.0, part);
        assert_close(on_ship.1, aim, SHOT_RADIUS);
        let Some(EventKind::Hit { speed, impulse, .. }) =
            world.events().map(|it| it.kind).find(|it| matches!(it, EventKind::Hit { .. }))
        else {
            unreachable!()
        };
        assert_near(speed, 900.0, 1.0);
        assert_near(impulse, 0.1 * 900.0, 1.0);
    }
}

#[test]
fn two_compounds_name_a_part_each() {
    let prongs = [-2.0, 0.0, 2.0].into_iter().zip([0.0, 0.0, -0.5]);
    let fork =
        prongs.map(|(x, y)| Part::new(Shape::Sphere { radius: 0.3 }, Pose::at(v(x, y, 0.0)), 1.0));
    let mut world = world_of_block(BodyId(1), Motion::default());
    let thrown = Motion::at(cell(450) + v(-2.0, 2.0, 0.0)).with_velocity(Vec3::Y * -50.0);
    world.insert(BodyId(0), BodyBuilder::new().compound(fork), thrown).unwrap();
    world.step(&Level::empty());
    let [on_fork, on_block] = sites(&world, BodyId(0), Some(BodyId(1))).unwrap();
    assert_eq!((on_fork.0, on_block.0), (2, 450));
    assert_close(on_fork.1, v(2.0, -0.8, 0.0), 3e-3);
    assert_close(on_block.1, cell(450) + Vec3::Y * 0.5, 3e-3);
}

#[test]
fn a_hit_on_the_level_names_the_part_that_landed() {
    let head_down = Quat::from_axis_angle(Vec3::Z, std::f32::consts::PI);
    for (rotation, part, height) in [(Quat::IDENTITY, 1, -0.65), (head_down, 2, 0.62)] {
        let thrown = Motion::at(Vec3::Y).with_rotation(rotation).with_velocity(v(30.0, -30.0, 0.0));
        let mut world = lone(hammer().material(ICE), thrown);
        world.step(&floor());
        let [on_hammer, on_level] = sites(&world, BALL, None).unwrap();
        assert_eq!((on_hammer.0, on_level), (part, (0, Vec3::ZERO)));
        assert_close(on_hammer.1, Vec3::Y * height, 5e-3);
    }
}
