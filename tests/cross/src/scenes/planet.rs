//! Compounds that fall on a planet, each by its own gravity, through sensors and under fire.

use backspin::dynamics::Motion;
use backspin::geometry::{Level, LevelSlot, Part, Piece, Shape};
use backspin::math::{Digest, Pose, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, EventKind, World, WorldConfig, WorldMemory};

use super::{Add, Outcome, require};

const RADIUS: f32 = 30.0;
const SHIPS: u32 = 3;
const PARTS: u32 = 32;
const BEACON: BodyId = BodyId(8);
const SHOT: BodyId = BodyId(9);

/// Three ships land side by side. The first carries a sensor, and is shot at for a while.
pub fn planet(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let (mut level_slots, mut memory) = ([LevelSlot::EMPTY; 8], WorldMemory::<5, 100>::new());
    let globe = Piece::solid(Shape::Sphere { radius: RADIUS }, Pose::IDENTITY);
    let level = Level::new_in(&[globe], &mut level_slots)?;
    let mut world = World::new_in(WorldConfig::new(), &mut memory)?;
    for id in 0..SHIPS {
        let mut ship = BodyBuilder::<{ PARTS as usize }>::with_room();
        ship.compound((0..PARTS).map(|index| {
            let cell = Vec3::from([index / 16, index % 4, index / 4 % 4].map(|it| 0.5 * it as f32));
            Part::new(Shape::Cuboid { half_extents: Vec3::splat(0.25) }, Pose::at(cell), 20.0)
        }));
        ship.sensor_parts((id == 0).then_some((Shape::Sphere { radius: 3.0 }, Pose::IDENTITY)));
        let start = Motion::at(Vec3::new(RADIUS + 4.0, 2.5 * id as f32, 0.0));
        let tilt = Quat::from_scaled_axis(rng.direction() * 0.2);
        world.insert(BodyId(id), &ship, start.with_rotation(tilt))?;
    }
    let mut small = BodyBuilder::<0>::with_room();
    let aloft = Motion::at(Vec3::new(RADIUS + 2.5, 3.0, 0.5)).with_spin(Vec3::X);
    world.insert(BEACON, small.clone().cuboid(Vec3::new(0.1, 4.0, 1.0)).sensor(), aloft)?;
    world.insert(SHOT, small.sphere(0.05).mass(0.01), Motion::at(Vec3::Z * 99.0))?;

    let (mut parts_hit, mut entries) = (0_u32, 0);
    for tick in 0..360 {
        for id in (0..SHIPS).map(BodyId) {
            let mut ship = world.body_mut(id)?;
            ship.set_gravity(ship.position().to_vec3().normalize_or(Vec3::Y) * -9.81)?;
        }
        if tick < 120 && tick % 4 == 0 {
            let aim = world.body(BodyId(0))?.pose().to_world(rng.direction().abs() * 1.2);
            world
                .teleport(SHOT, Motion::at(aim + Vec3::X * 9.0).with_velocity(Vec3::X * -900.0))?;
        }
        world.step(&level);
        digest.write_u64(world.digest());
        for event in world.events_of(BodyId(0)) {
            digest.add(event.other.map_or(u32::MAX, |id| id.0));
            if let EventKind::Hit { part, local_point, other_part, other_local_point, .. } =
                event.kind
            {
                digest.add(part).add(local_point);
                digest.add(other_part).add(other_local_point);
                parts_hit |= 1 << part;
            }
            entries +=
                u32::from(matches!(event.kind, EventKind::BodyEntered | EventKind::EnteredSensor));
        }
    }
    require(
        parts_hit.count_ones() > 5 && entries > 20,
        "too few parts were hit, or sensors entered",
    )?;
    require(world.body(BodyId(SHIPS - 1))?.is_asleep(), "the last ship does not sleep")
}
