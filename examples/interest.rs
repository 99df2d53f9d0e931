//! Who a guard is told about, with the host's own entities and no netcode.
//!
//! A runner comes out from behind a wall, a spy walks up in the open, and an ally waits out of sight.

use std::error::Error;
use std::time::Duration;

use backspin::geometry::{Level, Piece, Shape};
use backspin::interest::{Entity, Interest, InterestConfig, InterestEvent, Observer};
use backspin::math::{Pose, Vec3};

const NAMES: [&str; 3] = ["runner", "spy", "ally"];
const GUARDS: Option<u32> = Some(0);

fn main() -> Result<(), Box<dyn Error>> {
    // The wall ends at z = 0, straight ahead of the guard.
    let wall = Shape::Cuboid { half_extents: Vec3::new(0.2, 5.0, 20.0) };
    let wall = Piece::solid(wall, Pose::at(Vec3::new(10.0, 5.0, -20.0)));
    let level = Level::new(&[Piece::plane(Vec3::ZERO, Vec3::Y), wall])?;

    let mut interest = Interest::new(InterestConfig::new(), NAMES.len(), 1, NAMES.len())?;
    let guard = Observer::new(Vec3::Y).with_team(GUARDS).with_detection_range(5.0);
    interest.set_observer(0, guard.with_latency(Duration::from_millis(150)))?;

    for frame in 0..600 {
        let now = Duration::from_secs(1) * frame / 30;
        let seconds = now.as_secs_f32();
        let person = |id, start: Vec3, velocity: Vec3| {
            Entity::new(id, start + velocity * seconds).with_velocity(velocity).with_radius(0.5)
        };
        interest.set_entity(person(0, Vec3::new(20.0, 1.0, -21.5), Vec3::Z * 7.0))?;
        interest.set_entity(person(1, Vec3::new(-15.0, 1.0, 2.0), Vec3::X).with_stealth(true))?;
        interest.set_entity(person(2, Vec3::new(30.0, 1.0, -9.0), Vec3::ZERO).with_team(GUARDS))?;

        interest.update(now, &level, |event| {
            let (entity, change) = match event {
                InterestEvent::Entered { entity, .. } => (entity, "enters"),
                InterestEvent::Left { entity, .. } => (entity, "leaves"),
                _ => return,
            };
            println!("{seconds:5.2} s: the {} {change}", NAMES[entity as usize]);
        });
    }
    println!("The runner's shoulder passed the corner at 3.00 s.");
    Ok(())
}
