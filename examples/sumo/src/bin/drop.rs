use backspin::dynamics::{Material, Motion};
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::world::{BodyBuilder, BodyId, EventKind, World, WorldConfig};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A floor with a restitution of 0.6 and a friction of 0.5.
    let level = Level::floor(Material::new(0.6, 0.5))?;

    // A world with room for one body.
    let mut world = World::new(WorldConfig::new(), 1)?;
    let ball = BodyId(0);
    world.insert(ball, BodyBuilder::new().sphere(0.5), Motion::at(Vec3::Y * 3.0))?;

    // Two seconds, at 60 ticks a second.
    for _ in 0..120 {
        world.step(&level);
        for event in world.events() {
            if let EventKind::Hit { speed, .. } = event.kind {
                println!("tick {}: the ball hits the floor at {speed:.1} m/s", event.tick.0);
            }
        }
    }
    println!("digest {:016x}", world.digest());
    Ok(())
}
