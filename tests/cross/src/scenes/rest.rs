//! Everything that decays, for long enough to reach the subnormal numbers that flush-to-zero changes.

use arena::ships::Blueprint;
use backspin::control::{
    BallController, BallInput, BallState, SkaterController, SkaterInput, SkaterState,
};
use backspin::dynamics::{Material, Motion};
use backspin::flight::{FlightController, FlightInput, ModuleSet, Ship};
use backspin::geometry::Level;
use backspin::math::{Digest, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig, WorldMemory};

use super::{Add, Outcome, require};

const BALL: BodyId = BodyId(0);
const SKATER: BodyId = BodyId(1);
const SHIP: BodyId = BodyId(2);

/// Damped bodies in the air and on the floor, a stack, and three controllers that brake, with
/// sleep switched off.
pub fn rest(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let mut memory = WorldMemory::<12, 16>::new();
    let config = WorldConfig::new().with_sleeping(false);
    let mut world = World::new_in(config, &mut memory)?;
    let level = Level::floor(Material::DEFAULT)?;
    let (skater, blueprint) = (SkaterController::new(), Blueprint::seeded(rng));
    let ship = Ship::assemble(blueprint.modules(), ModuleSet::ALL)?;

    let mut body = BodyBuilder::new();
    let gliding = |x, y| Motion::at(Vec3::new(x, y, 0.0)).with_velocity(Vec3::Z * 2.0);
    world.insert(BALL, &body, gliding(-10.0, 0.5))?;
    world.insert(SKATER, skater.body(&mut BodyBuilder::new()), gliding(-20.0, 0.9))?;
    body.compound(ModuleSet::ALL.parts(blueprint.modules())).gravity_scale(0.0);
    world.insert(SHIP, &body, gliding(-40.0, 20.0).with_spin(rng.direction() * 0.3))?;
    for id in 3..9 {
        let is_floating = id % 2 == 0;
        match id % 3 {
            0 => body.sphere(0.5),
            1 => body.cuboid(Vec3::new(0.3, 0.5, 0.7)),
            _ => body.capsule(0.3, 0.2),
        };
        body.damping(12.0, 12.0).gravity_scale(if is_floating { 0.0 } else { 1.0 });
        let start = gliding(4.0 * id as f32, if is_floating { 5.0 } else { 0.5 });
        world.insert(BodyId(id), &body, start.with_spin(rng.direction() * 3.0))?;
    }
    for storey in 0..3 {
        let start = Motion::at(Vec3::Y * (0.5 + storey as f32));
        world.insert(
            BodyId(9 + storey),
            body.cuboid(Vec3::splat(0.5)).gravity_scale(1.0),
            start,
        )?;
    }

    let (mut rolling, mut skating) = (BallState::default(), SkaterState::default());
    for tick in 0..900 {
        let brake = BallInput { brake: true, ..BallInput::default() };
        BallController::new().drive(&mut world.body_mut(BALL)?, &mut rolling, brake)?;
        let swerve = SkaterInput::tilted(1.0, 0.0);
        let input = if tick < 20 { swerve } else { SkaterInput { brake: true, ..<_>::default() } };
        skater.drive(&mut world.view(SKATER, &level, skater.reach())?, &mut skating, input)?;
        let hold = FlightInput::default().with_damping(true);
        let pilot = FlightController::new().with_velocity_gain(20.0);
        let burn = pilot.drive(&mut world.body_mut(SHIP)?, &ship, hold, Vec3::ZERO)?;
        world.step(&level);

        digest.write_u64(world.digest()).add(burn.force()).add(burn.torque());
        digest.write_f32(skating.speed()).write_f32(skating.lean());
    }
    require(world.bodies().all(|body| body.velocity().length() < 0.01), "something still moves")
}
