//! The C host's scenes.

use backspin::control::*;
use backspin::dynamics::*;
use backspin::flight::*;
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Digest, Pose, Vec3, cos, sin};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use crate::Outcome;

/// The host plays the last ticks twice. With no rollback at all, the result must be the same.
pub fn play_in_a_world() -> Outcome {
    let ramp =
        [[-3.0, 0.0, 2.0], [6.0, 0.0, 2.0], [6.0, 1.0, 8.0], [-3.0, 1.0, 8.0]].map(Vec3::from);
    let floor = Piece::plane(Vec3::ZERO, Vec3::Y);
    let level = Level::new(&[floor, Piece::mesh(&ramp, &[[0, 1, 2], [0, 2, 3]])])?;
    let hull = Shape::Cuboid { half_extents: Vec3::new(1.0, 0.5, 1.0) };
    let engine = Engine::new(Vec3::ZERO, Vec3::Y, 1500.0);
    let modules = [Module::new(hull, Pose::IDENTITY, 100.0)?.with_engine(engine)?];
    let (rocket, skating) = (Ship::assemble(&modules, ModuleSet::ALL)?, SkaterController::new());

    let [ball, skater, ship] = [0, 1, 2].map(BodyId);
    let at = |x, y, z| Motion::at(Vec3::new(x, y, z));
    let mut world = World::new_with_parts(WorldConfig::new(), 3, 1)?;
    world.insert(ball, &BodyBuilder::new(), at(-4.0, 0.5, -4.0))?;
    world.insert(skater, skating.body(&mut BodyBuilder::new()), at(0.0, 0.9, 0.0))?;
    world.insert(
        ship,
        BodyBuilder::new().compound(ModuleSet::ALL.parts(&modules)),
        at(0.0, 0.5, -8.0),
    )?;

    let (mut rolling, mut commitment, mut stance) = Default::default();
    for tick in 0..240 {
        let (hunter, quarry) = (world.body(ball)?, world.body(skater)?);
        let mut map = Steering::ring(Vec3::Y).map(hunter.position(), hunter.velocity())?;
        map.pursue(quarry.position(), quarry.velocity(), 1.0)?.avoid_obstacles(&level);
        let chase = BallInput::following(&map.choose(&mut commitment));
        BallController::new().drive(&mut world.body_mut(ball)?, &mut rolling, chase)?;

        let carve = SkaterInput::tilted(sin(tick as f32 * 0.02), cos(tick as f32 * 0.02));
        skating.drive(&mut world.view(skater, &level, skating.reach())?, &mut stance, carve)?;

        let stick = if tick < 60 { Vec3::Y } else { Vec3::ZERO };
        let command = FlightCommand::new(Turn::Spin(Vec3::ZERO), Travel::Thrust(stick));
        FlightController::new().drive(&mut world.body_mut(ship)?, &rocket, command, Vec3::ZERO)?;
        world.step(&level);
    }
    println!("world {0:016x}\nworld {0:016x}", world.digest());
    Ok(())
}

pub fn bounce_with_the_parts() -> Outcome {
    let mass = MassProperties::sphere(2.0, 0.5)?;
    let forces = Forces::NONE.with_gravity(Vec3::new(0.0, -9.81, 0.0));
    let mut ball = Motion::at(Vec3::Y * 3.0).with_spin(Vec3::Z * 20.0);
    for _ in 0..240 {
        ball = integrate(&ball, &mass, &forces, 1.0 / 60.0)?;
        let point = ball.position - Vec3::Y * 0.5;
        if point.y < 0.0 {
            let floor = Contact::new(point, Vec3::Y, Material::new(0.7, 0.5));
            resolve_static_contact(&mut ball, &mass, &floor)?;
        }
    }
    let [velocity, spin] = [ball.velocity, ball.spin].map(Vec3::to_array);
    let floats = [&ball.rotation.to_array()[..], &velocity, &spin].concat();
    let mut bytes = ball.position.to_array().map(f64::to_ne_bytes).concat();
    bytes.extend(floats.into_iter().flat_map(f32::to_ne_bytes));
    println!("parts {:016x}", Digest::new().write_bytes(&bytes).finish());
    Ok(())
}
