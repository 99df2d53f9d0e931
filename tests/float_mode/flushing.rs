//! Flush-to-zero changes no bit of a world's state, however small the numbers that it is given.

use backspin::control::{BallController, BallInput, SkaterController, SkaterInput};
use backspin::dynamics::{Material, Motion};
use backspin::flight::{Engine, FlightController, FlightInput, Module, ModuleSet, Ship};
use backspin::geometry::{Level, Part, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Quat, Rng, Vec3, exp, ln};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use crate::mxcsr::{FLUSHING, under};

const FIRST: BodyId = BodyId(0);

#[test]
fn a_body_whose_push_is_too_weak_to_move_it_sleeps_in_either_mode() {
    let sleeps = || {
        let mut world = World::new(WorldConfig::new().with_gravity(Vec3::ZERO), 1).unwrap();
        world.insert(FIRST, BodyBuilder::new().mass(1e9), Motion::default()).unwrap();
        (0..60).any(|_| {
            // It travels at 2e-20 m/s, whose square is subnormal.
            world.body_mut(FIRST).unwrap().apply_force(Vec3::X * 2e-9).unwrap();
            world.step(&Level::empty());
            world.body(FIRST).unwrap().is_asleep()
        })
    };
    assert_eq!([0, FLUSHING].map(|mode| under(mode, sleeps)), [true; 2]);
}

#[test]
fn a_wall_that_leans_by_a_subnormal_angle_is_not_ground_in_either_mode() {
    let ground = || {
        let level = Level::new(&[Piece::plane(Vec3::ZERO, Vec3::new(1.0, 1e-40, 0.0))]).unwrap();
        let mut world = World::new(WorldConfig::new(), 1).unwrap();
        world.insert(FIRST, &BodyBuilder::new(), Motion::at(Vec3::X * 0.5)).unwrap();
        world.body_mut(FIRST).unwrap().apply_force(Vec3::X * -10.0).unwrap();
        world.step(&level);
        world.body(FIRST).unwrap().ground()
    };
    assert_eq!([0, FLUSHING].map(|mode| under(mode, ground)), [None; 2]);
}

#[test]
fn stacks_that_are_barely_disturbed_step_alike() {
    // These differ unless, in turn, gravity, a contact's push and the parts' poses are flushed.
    assert_alike((0..8).chain([1782, 3438, 7573]));
}

#[test]
#[ignore = "slow: run in release"]
fn thousands_of_stacks_that_are_barely_disturbed_step_alike() {
    assert_alike(0..2000);
}

fn assert_alike(seeds: impl Iterator<Item = u64>) {
    let differs = |&seed: &u64| under(0, || play(seed)) != under(FLUSHING, || play(seed));
    assert_eq!(seeds.filter(differs).collect::<Vec<_>>(), [0_u64; 0]);
}

/// Each component is zero, or of any order of magnitude under 0.01, down to the subnormal.
fn noise(rng: &mut Rng) -> Vec3 {
    // Built from bits, because arithmetic would depend on the mode.
    Vec3::from([(); 3].map(|()| {
        let least_exponent = if rng.chance(0.5) { 0 } else { 96 };
        let exponent = least_exponent + rng.below(120 - least_exponent);
        let bits = rng.below(2) << 31 | exponent << 23 | rng.below(1 << 23);
        if rng.chance(0.25) { 0.0 } else { f32::from_bits(bits) }
    }))
}

fn askew(rng: &mut Rng) -> Quat {
    let Vec3 { x, y, z } = noise(rng);
    Quat::from_xyzw(x, y, z, 1.0)
}

fn any_magnitude(rng: &mut Rng, low: f32, high: f32) -> f32 {
    exp(rng.range(ln(low), ln(high)))
}

/// A floor, a zone, and perhaps a wall that a body of this size touches. All are nearly square.
fn corner(rng: &mut Rng, size: f32) -> Level<'static> {
    // With no arithmetic beside the noise, which a vectorised product would flush too.
    let corners = [(-500.0, -500.0), (500.0, -500.0), (500.0, 500.0), (-500.0, 500.0)];
    let vertices = corners.map(|(x, z)| Vec3::new(x, noise(rng).y, z));
    let slab = Shape::Cuboid { half_extents: Vec3::splat(100.0) };
    let floors = [
        Piece::plane(noise(rng), Vec3 { y: 1.0, ..noise(rng) }),
        Piece::mesh(&vertices, &[[0, 1, 2], [0, 2, 3]]),
        Piece::solid(slab, Pose::new(Vec3 { y: -100.0, ..noise(rng) }, askew(rng))),
    ];
    let away = if rng.chance(0.5) { size } else { 400.0 };
    let walls = [
        Piece::plane(Vec3::X * -away, Vec3 { x: 1.0, ..noise(rng) }),
        Piece::solid(slab, Pose::new(Vec3::X * -(away + 100.0), askew(rng))),
    ];
    let effects = [ZoneEffect::Mud(any_magnitude(rng, 1.0, 9e3)), ZoneEffect::Boost(noise(rng))];
    let [floor, wall, effect] = [3, 2, 2].map(|choices| rng.below(choices) as usize);
    let zone = Piece::zone(Shape::Sphere { radius: size }, Pose::IDENTITY, effects[effect]);
    Level::new(&[floors[floor], walls[wall], zone]).unwrap()
}

/// Twelve pods that push both ways along and about each axis.
fn pods(mass: f32) -> Vec<Module> {
    let directions = [Vec3::X, Vec3::Y, Vec3::Z].into_iter().flat_map(|axis| [axis, -axis]);
    let pod = |direction: Vec3, side: f32| {
        let pose = Pose::at(direction.perpendiculars().0 * side);
        let module = Module::new(Shape::Sphere { radius: 0.3 }, pose, mass).unwrap();
        module.with_engine(Engine::new(Vec3::ZERO, direction, 100.0 * mass)).unwrap()
    };
    directions.flat_map(|direction| [pod(direction, 1.0), pod(direction, -1.0)]).collect()
}

fn any_body(rng: &mut Rng, size: f32, mass: f32) -> BodyBuilder {
    let (mut body, cube) = (BodyBuilder::new(), Shape::Cuboid { half_extents: Vec3::splat(size) });
    match rng.below(4) {
        0 => body.sphere(size),
        1 => body.shape(cube),
        2 => body.capsule(0.6 * size, 0.4 * size),
        _ => body.compound(
            [-size, size]
                .map(|z| Part::new(cube, Pose::new(Vec3 { z, ..noise(rng) }, askew(rng)), mass)),
        ),
    };
    let [restitution, friction] = [(); 2].map(|()| rng.unit() * rng.below(2) as f32);
    body.mass(mass * rng.range(0.5, 2.0)).material(Material::new(restitution, friction));
    if rng.chance(0.7) {
        body.damping(any_magnitude(rng, 0.1, 1e3), any_magnitude(rng, 0.1, 1e3));
    }
    body
}

/// The digests of a stack of up to four bodies. The lowest may be a ball, skater or ship that brakes.
fn play(seed: u64) -> Vec<u64> {
    let rng = &mut Rng::new(seed);
    let (size, mass) = (any_magnitude(rng, 0.02, 30.0), any_magnitude(rng, 1e-3, 1e8));
    let gravity = Vec3 { y: if rng.chance(0.3) { 0.0 } else { -9.81 }, ..noise(rng) };
    let config = WorldConfig::new().with_gravity(gravity).with_sleeping(rng.chance(0.5));
    let (level, mut world) = (corner(rng, size), World::new_with_parts(config, 4, 20).unwrap());
    let (skater, pods) = (SkaterController::new(), pods(any_magnitude(rng, 0.01, 1e4)));
    let ship = Ship::assemble(&pods, ModuleSet::ALL).unwrap();

    let (driver, mut top) = (seed % 4, 0.0);
    for id in 0..=rng.below(4) {
        let (body, half_height) = match (id, driver) {
            (0, 2) => (skater.body(&mut BodyBuilder::new()).clone(), 0.9),
            (0, 3) => (BodyBuilder::new().compound(ModuleSet::ALL.parts(&pods)).clone(), 1.3),
            _ => (any_body(rng, size, mass), size),
        };
        let start = Motion::at(Vec3 { y: top + half_height, ..noise(rng) });
        let start = start.with_rotation(askew(rng)).with_velocity(noise(rng)).with_spin(noise(rng));
        world.insert(BodyId(id), &body, start).unwrap();
        top += 2.0 * half_height;
    }

    let (mut rolling, mut skating) = Default::default();
    let tick = |tick| {
        let mut first = world.body_mut(FIRST).unwrap();
        if tick % 40 == 7 {
            first.apply_force_at(noise(rng), noise(rng)).unwrap();
        }
        match driver {
            1 => {
                let brake = BallInput { brake: true, ..BallInput::default() };
                BallController::new().drive(&mut first, &mut rolling, brake).unwrap();
            }
            2 => {
                let mut view = world.view(FIRST, &level, skater.reach()).unwrap();
                let brake = SkaterInput { brake: true, ..SkaterInput::default() };
                skater.drive(&mut view, &mut skating, brake).unwrap();
            }
            3 => {
                let hold = FlightInput::default().with_damping(true).with_aim(Vec3::Z);
                let pilot = FlightController::new().with_velocity_gain(20.0);
                pilot.drive(&mut first, &ship, hold, gravity).unwrap();
            }
            _ => {}
        }
        world.step(&level);
        world.digest()
    };
    (0..100).map(tick).collect()
}
