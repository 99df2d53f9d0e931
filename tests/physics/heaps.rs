//! Crowds of bodies that are poured into a pit, or spawned at one point, come to order.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Shape};
use backspin::math::{Rng, Vec3};
use backspin::world::{Body, BodyBuilder, World, WorldConfig};

use crate::scene::*;

/// A square floor at y = 0 with four tall walls, of two triangles each.
fn pit(half_width: f32) -> Level<'static> {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|(x, z)| v(x, 0.0, z) * half_width);
    let (mut mesh, rise) = (Mesh::default(), Vec3::Y * 100.0);
    mesh.quad(corners);
    for side in 0..4 {
        let (a, b) = (corners[side], corners[(side + 1) % 4]);
        mesh.quad([a, b, b + rise, a + rise]);
    }
    mesh.level(Material::DEFAULT)
}

/// Pours balls of 1 m from a loose lattice that is `abreast` of them wide.
fn assert_pour_sleeps(count: u32, abreast: u32, angular_damping: f32, seed: u64) {
    const SPACING: f32 = 1.8;
    /// A little under the speed at which a body counts as still, in m/s.
    const STILL: f32 = 0.02;
    let case = format!("{count} balls, {abreast} abreast, damping {angular_damping}, seed {seed}");
    let mut rng = Rng::new(seed);
    let at = |i: u32| {
        let across = |column: u32| (column % abreast) as f32 - 0.5 * (abreast - 1) as f32;
        let cell = v(across(i), (i / abreast / abreast) as f32 + 0.5, across(i / abreast));
        Motion::at(cell * SPACING + point_within(&mut rng, 0.05))
    };
    let motions: Vec<_> = (0..count).map(at).collect();
    let mut world =
        world_of(WorldConfig::new(), BodyBuilder::new().damping(0.0, angular_damping), &motions);
    let level = pit(0.5 * SPACING * abreast as f32 + 0.1);

    let (mut still_ticks, mut fastest) = (0, 0.0);
    for tick in 0..3600 {
        world.step(&level);
        let awake = count_awake(&world);
        if awake == 0 {
            return;
        }
        fastest = world.bodies().map(top_speed).fold(0.0, f32::max);
        still_ticks = if fastest < STILL { still_ticks + 1 } else { 0 };
        assert!(
            still_ticks <= 60,
            "{case}, tick {tick}: {awake} are awake after a still second, at up to {fastest} m/s"
        );
    }
    panic!("{case}: not still after a minute, at up to {fastest} m/s");
}

#[test]
fn poured_balls_sleep_within_a_second_of_being_still() {
    assert_pour_sleeps(60, 3, 2.0, 0);
}

#[test]
#[ignore = "slow: run in release"]
fn every_pour_of_up_to_five_hundred_balls_sleeps() {
    for (count, abreast) in [(60, 2), (60, 3), (120, 4), (250, 6), (500, 7)] {
        for seed in 0..6 {
            assert_pour_sleeps(count, abreast, [0.5, 0.5, 2.0][seed as usize % 3], seed);
        }
    }
}

/// How deep two balls or two boxes are in each other: the least overlap on any separating axis.
fn penetration(a: &Body, b: &Body) -> f32 {
    let between = b.position() - a.position();
    let of_bounds = a.bounding_radius() + b.bounding_radius() - between.length();
    if of_bounds <= 0.0 || matches!(a.shape(), Some(Shape::Sphere { .. })) {
        return of_bounds;
    }
    let axes = |body: &Body| [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| body.motion().rotation * axis);
    let of_edges = axes(a).into_iter().flat_map(|edge| axes(b).map(|other| edge.cross(other)));
    (axes(a).into_iter().chain(axes(b)).chain(of_edges))
        .filter_map(Vec3::try_normalize)
        .map(|axis| extent(a, axis) + extent(b, axis) - between.dot(axis).abs())
        .fold(f32::MAX, f32::min)
}

fn deepest_penetration(world: &World<'_>) -> f32 {
    let bodies: Vec<_> = world.bodies().collect();
    let pairs = (0..bodies.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
    pairs.map(|(i, j)| penetration(bodies[i], bodies[j])).fold(0.0, f32::max)
}

#[derive(Clone, Copy, Debug)]
enum Spawn {
    OnTheFloor,
    InTheAir,
    /// On the floor, each with a rotation of its own.
    Turned,
}

/// Spawns bodies that are 1 m wide. They are apart once none is 2 cm deep in another.
fn assert_come_apart(body: &BodyBuilder, count: usize, spawn: Spawn) {
    let mut rng = Rng::new(count as u64);
    let start = |_| match spawn {
        Spawn::OnTheFloor => Motion::at(Vec3::Y * 0.5),
        Spawn::InTheAir => Motion::at(v(7.0, 5.0, -3.0)),
        Spawn::Turned => Motion::at(Vec3::Y * 0.9).with_rotation(rotation(&mut rng)),
    };
    let motions: Vec<_> = (0..count).map(start).collect();
    let (mut world, level) = (world_of(WorldConfig::new(), body, &motions), floor());
    let case = format!("{count} of {:?}, {spawn:?}", world.body(BALL).unwrap().shape().unwrap());

    for _ in 0..60 {
        run(&mut world, &level, 30);
        for body in world.bodies() {
            let (id, at) = (body.id(), place(body));
            assert!(at.y > 0.0 && !body.is_out_of_bounds(), "{case}: {id:?} is thrown to {at:?}");
        }
        if deepest_penetration(&world) < 0.02 {
            return;
        }
    }
    panic!("{case}: two are {} m deep in each other after 30 s", deepest_penetration(&world));
}

#[test]
fn a_hundred_balls_spawned_at_one_point_come_apart() {
    for count in [5, 100] {
        assert_come_apart(&BodyBuilder::new(), count, Spawn::OnTheFloor);
    }
}

#[test]
fn crates_spawned_at_one_point_come_apart() {
    for (count, spawn) in [(2, Spawn::OnTheFloor), (8, Spawn::Turned), (16, Spawn::OnTheFloor)] {
        assert_come_apart(&cube(), count, spawn);
    }
}

#[test]
#[ignore = "slow: run in release"]
fn any_number_of_balls_spawned_at_one_point_come_apart() {
    for count in [3, 13, 20, 30, 40, 64, 100] {
        for spawn in [Spawn::OnTheFloor, Spawn::InTheAir] {
            assert_come_apart(&BodyBuilder::new(), count, spawn);
        }
    }
}

#[test]
#[ignore = "slow: run in release"]
fn up_to_five_hundred_crates_spawned_at_one_point_come_apart() {
    for count in [3, 30, 100, 500] {
        for spawn in [Spawn::OnTheFloor, Spawn::InTheAir, Spawn::Turned] {
            assert_come_apart(&cube(), count, spawn);
        }
    }
}
