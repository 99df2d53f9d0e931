//! A skater pushes off, rolls up a kerb, carves, jumps and brakes.

use backspin::control::{SkaterController, SkaterInput, SkaterState};
use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Position, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pavement = Shape::Cuboid { half_extents: Vec3::new(50.0, 0.15, 25.0) };
    let level = Level::new(&[
        Piece::plane(Vec3::ZERO, Vec3::Y),
        Piece::solid(pavement, Pose::at(Vec3::Z * 30.0)),
    ])?;

    let (skater, id) = (SkaterController::new(), BodyId(0));
    let mut world = World::new(WorldConfig::new(), 1)?;
    world.insert(id, skater.body(&mut BodyBuilder::new()), Motion::at(Vec3::Y * 0.9))?;
    let mut state = SkaterState::default();

    let coast = SkaterInput::default();
    let moves = [
        ("push", 120, SkaterInput::tilted(0.0, 1.0)),
        ("carve", 45, SkaterInput { stick: [127, 0], ..coast }),
        ("jump", 30, SkaterInput { jump: true, ..coast }),
        ("brake", 120, SkaterInput { brake: true, ..coast }),
    ];
    for (name, ticks, input) in moves {
        for _ in 0..ticks {
            skater.drive(&mut world.view(id, &level, skater.reach())?, &mut state, input)?;
            world.step(&level);
        }
        let Position { x, y, z } = world.body(id)?.position();
        println!(
            "{name:<6} at ({x:5.2}, {y:4.2}, {z:5.2}), {:5.2} m/s, leaning {:2.0} degrees, {}",
            state.speed(),
            state.lean().to_degrees(),
            if state.is_grounded() { "on the ground" } else { "in the air" },
        );
    }
    Ok(())
}
