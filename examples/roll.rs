//! A ball rolls off, turns, jumps and brakes.

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::geometry::Level;
use backspin::math::{Position, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The ball is driven by torque, so it needs a grippy floor.
    let (level, id) = (Level::floor(Material::new(0.0, 2.0))?, BodyId(0));
    let mut world = World::new(WorldConfig::new(), 1)?;
    world.insert(id, BodyBuilder::new().sphere(0.5), Motion::at(Vec3::Y * 0.5))?;
    let (controller, mut state) = (BallController::new(), BallState::default());

    let moves = [
        ("roll", 60, BallInput::tilted(1.0, 0.0)),
        ("turn", 45, BallInput::tilted(0.0, 1.0)),
        ("jump", 30, BallInput { jump: true, ..BallInput::default() }),
        ("brake", 180, BallInput { brake: true, ..BallInput::default() }),
    ];
    for (name, ticks, input) in moves {
        for _ in 0..ticks {
            controller.drive(&mut world.body_mut(id)?, &mut state, input)?;
            world.step(&level);
        }
        let ball = world.body(id)?;
        let (Position { x, y, z }, speed) = (ball.position(), ball.velocity().length());
        println!("{name:<6} at ({x:5.2}, {y:4.2}, {z:5.2}), {speed:5.2} m/s");
    }
    Ok(())
}
