//! An AI ball chases a quarry past a pillar, on a platform that it must not fall off.
//!
//! ```sh
//! cargo run --example chase
//! ```

use std::error::Error;

use backspin::control::{BallController, BallInput, BallState, Steering, SteeringState};
use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Position, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

const STEERING: Steering = Steering::ring(Vec3::Y).with_radius(0.5).with_top_speed(4.0);

fn main() -> Result<(), Box<dyn Error>> {
    let platform = Shape::Cuboid { half_extents: Vec3::new(12.0, 0.5, 5.0) };
    let level = Level::new(&[
        Piece::solid(platform, Pose::at(Vec3::Y * -0.5)),
        Piece::solid(Shape::Capsule { radius: 1.5, half_height: 2.0 }, Pose::IDENTITY),
    ])?;
    let (hunter, quarry, ball) = (BodyId(0), BodyId(1), BodyBuilder::new());
    let mut world = World::new(WorldConfig::new(), 2)?;
    world.insert(hunter, &ball, Motion::at(Vec3::new(-9.0, 0.5, 0.0)))?;
    world.insert(quarry, &ball, Motion::at(Vec3::new(4.0, 0.5, 0.0)).with_velocity(Vec3::X))?;

    let (mut commitment, mut rolling) = (SteeringState::default(), BallState::default());
    for tick in 0..600 {
        let (me, prey) = (world.body(hunter)?, world.body(quarry)?);
        let mut map = STEERING.map(me.position(), me.velocity())?;
        map.pursue(prey.position(), prey.velocity(), 1.0)?;
        map.avoid_obstacles(&level).avoid_ledges(&level);
        let course = map.choose(&mut commitment);

        if tick % 30 == 0 {
            let shade = |danger: f32| ['.', ':', '+', '#'][(danger * 3.9) as usize];
            let dangers: String = map.bearings().iter().map(|way| shade(way.danger())).collect();
            let Position { x, z, .. } = me.position();
            println!("at ({x:4.1}, {z:4.1}), danger {dangers}, wants {:.1} m/s", course.speed());
        }
        let input = BallInput::following(&course);
        BallController::new().drive(&mut world.body_mut(hunter)?, &mut rolling, input)?;
        world.step(&level);
        if world.events_of(hunter).any(|event| event.other == Some(quarry)) {
            println!("Caught after {:.1} s.", tick as f32 / 60.0);
            return Ok(());
        }
    }
    Err("the quarry got away".into())
}
