//! Worlds of bodies in the bowl.

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, LevelSlot, Part, Shape};
use backspin::math::{Digest, Pose, Quat, Rng, Vec3};
use backspin::world::{
    BodyBuilder, BodyId, EventKind, Filter, Mover, World, WorldConfig, WorldMemory,
};

use super::{Add, Outcome, bowl, require};

const MIXED_BODIES: u32 = 16;

/// Sixteen balls. Half are driven, and one is now and then fired at hundreds of m/s.
pub fn balls(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let (mut level_slots, mut memory) = ([LevelSlot::EMPTY; bowl::SLOTS], WorldMemory::<16>::new());
    let level = bowl::level(&mut level_slots)?;
    let mut world = World::new_in(WorldConfig::new(), &mut memory)?;
    for id in 0..16 {
        let mut ball = BodyBuilder::new();
        ball.sphere(rng.range(0.3, 0.6)).mass(rng.range(0.5, 5.0)).damping(0.1, 0.5);
        ball.material(Material::new(rng.unit(), 0.8));
        world.insert(BodyId(id), &ball, thrown(id, rng))?;
    }

    let (mut drivers, mut tally) = ([(BallState::default(), BallInput::default()); 8], Tally::NONE);
    for tick in 0..600 {
        for (id, (state, input)) in (0..).map(BodyId).zip(&mut drivers) {
            if rng.chance(0.05) {
                let tilt = BallInput::tilted(rng.range(-1.0, 1.0), rng.range(-1.0, 1.0));
                *input = BallInput { jump: rng.chance(0.2), brake: rng.chance(0.2), ..tilt };
            }
            BallController::new().drive(&mut world.body_mut(id)?, state, *input)?;
        }
        if tick % 200 == 150 {
            let shot = Motion::at(Vec3::Y * 9.0).with_velocity((rng.direction() - Vec3::Y) * 200.0);
            world.teleport(BodyId(15), shot)?;
        }
        world.step(&level);
        tally.add(&world, digest);
    }
    require(tally.body_hits > 20 && tally.zones_entered > 0, "the balls met too little")
}

/// Boxes, capsules and compounds among movers and zones, probed by every kind of query.
pub fn boxes(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let mut level_slots = [LevelSlot::EMPTY; bowl::SLOTS];
    let level = bowl::level(&mut level_slots)?;
    let mut memory = WorldMemory::<16, 32>::new();
    let mut world = World::new_in(WorldConfig::new(), &mut memory)?;
    let seed = rng.next_u64();
    (0..MIXED_BODIES).try_for_each(|id| spawn_mixed(&mut world, id, seed))?;

    let (mut tally, mut found) = (Tally::NONE, 0);
    let probe = Shape::Cuboid { half_extents: Vec3::new(0.3, 0.6, 0.9) };
    for _ in 0..400 {
        play_mixed(&mut world, &level, seed)?;
        tally.add(&world, digest);

        let from = Pose::new(Vec3::Y * 6.0, Quat::from_scaled_axis(rng.direction()));
        let to = rng.direction() * 3.0;
        let ray = world.cast_ray(&level, from.position, to, Filter::ALL)?;
        let sweep = world.sweep(&level, &probe, from, to, Filter::ALL)?;
        let overlaps = world.overlaps(&level, &probe, Pose::at(to), Filter::ALL)?;
        for hit in ray.into_iter().chain(sweep).chain(overlaps) {
            digest.write_f32(hit.distance).add(hit.point).add(hit.normal);
            found += u32::from(hit.body().is_some());
        }
    }
    require(tally.body_hits > 20 && tally.zones_entered > 0, "the bodies met too little")?;
    require(tally.crushes > 0 && found > 20, "nothing was crushed, or the queries found little")
}

/// The bodies of [`boxes`] are saved every ten ticks. The next ten are then played three times: on
/// from there, after a rewind, and in a larger world that was last somewhere else.
pub fn rollback(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let mut level_slots = [LevelSlot::EMPTY; bowl::SLOTS];
    let level = bowl::level(&mut level_slots)?;
    let mut memory = WorldMemory::<16, 32>::new();
    let mut more_memory = WorldMemory::<20, 50>::new();
    let mut world = World::new_in(WorldConfig::new(), &mut memory)?;
    let mut other = World::new_in(WorldConfig::new(), &mut more_memory)?;
    let seed = rng.next_u64();
    (0..MIXED_BODIES).try_for_each(|id| spawn_mixed(&mut world, id, seed))?;

    let mut buffer = [0; 8192];
    for _ in 0..15 {
        let len = world.save(&mut buffer)?;
        digest.write_bytes(&buffer[..len]);
        let mut straight = [0; 10];
        for expected in &mut straight {
            play_mixed(&mut world, &level, seed)?;
            *expected = world.digest();
        }
        for restored in [&mut world, &mut other] {
            restored.restore(&buffer[..len])?;
            for expected in straight {
                play_mixed(restored, &level, seed)?;
                let tick = restored.tick().0;
                require(
                    restored.digest() == expected,
                    format_args!("a restored world leaves the straight run at tick {tick}"),
                )?;
            }
        }
        // So that whatever it kept is stale at the next restore.
        play_mixed(&mut other, &level, seed)?;
    }
    Ok(())
}

/// One of 16 places above the bowl, with some speed and spin.
fn thrown(place: u32, rng: &mut Rng) -> Motion {
    let [x, z] = [place % 4, place / 4 % 4].map(|step| 2.0 * step as f32 - 3.0);
    let motion = Motion::at(Vec3::new(x, 6.5, z)).with_velocity(rng.direction() * 4.0);
    motion.with_spin(rng.direction() * 6.0)
}

/// A body that follows from its id and the seed. The first three are movers.
fn spawn_mixed(world: &mut World<'_>, id: u32, seed: u64) -> Outcome {
    let mut rng = Rng::new(seed ^ u64::from(id));
    let at = |x, y, z| Pose::at(Vec3::new(x, y, z));
    let mut body = BodyBuilder::new();
    body.material(Material::new(rng.range(0.0, 0.6), 0.5)).damping(0.2, 0.5);
    match (id, id % 4) {
        (0, _) => body.cuboid(Vec3::new(1.5, 0.2, 0.3)).mover(&Mover::turntable(
            at(-3.0, 1.0, -3.0),
            Vec3::Y,
            90,
        )),
        (1, _) => body.cuboid(Vec3::new(1.5, 0.3, 1.5)).mover(&Mover::crusher(
            at(0.0, 2.5, -0.5),
            Vec3::Y * -2.0,
            12,
            5,
            60,
        )),
        (2, _) => body.capsule(0.2, 1.0).mover(&Mover::lift(at(4.0, 1.5, 0.0), Vec3::Z, 30, 10)),
        (_, 0) => body.compound([
            Part::new(Shape::Capsule { radius: 0.1, half_height: 0.4 }, Pose::IDENTITY, 0.5),
            Part::new(Shape::Sphere { radius: 0.15 }, at(0.0, -0.5, 0.0), 0.5),
            Part::new(Shape::Cuboid { half_extents: Vec3::splat(0.2) }, at(0.1, 0.5, 0.0), 2.0),
        ]),
        (_, 1) => body.cuboid(rng.direction().abs() * 0.4 + Vec3::splat(0.15)),
        (_, 2) => body.capsule(0.2, 0.4).lock_rotation([id % 8 == 2, false, id % 8 == 2]),
        _ => body.sphere(0.4),
    };
    Ok(world.insert(BodyId(id), &body, thrown(id, &mut rng))?)
}

/// A tick whose pushes and respawns follow from the world's state and the seed alone.
fn play_mixed(world: &mut World<'_>, level: &Level<'_>, seed: u64) -> Outcome {
    let tick = world.tick().0;
    let mut rng = Rng::new(seed ^ u64::from(tick) << 32);
    world.body_mut(BodyId(1))?.trigger();
    let index = 3 + rng.below(MIXED_BODIES - 3) as usize;
    let chosen = world.bodies().map(|body| body.id()).nth(index);
    if let Some(id) = chosen {
        if tick % 45 == 44 {
            world.remove(id)?;
            spawn_mixed(world, 10_000 - tick, seed)?;
        } else {
            let point = world.body(id)?.position() + rng.direction() * 0.2;
            world.body_mut(id)?.apply_force_at(rng.direction() * 20.0, point)?;
        }
    }
    world.step(level);
    Ok(())
}

/// How often things have happened.
struct Tally {
    body_hits: u32,
    zones_entered: u32,
    crushes: u32,
}

impl Tally {
    const NONE: Self = Self { body_hits: 0, zones_entered: 0, crushes: 0 };

    /// Counts the last step's events, and adds them and the state to `digest`.
    fn add(&mut self, world: &World<'_>, digest: &mut Digest) {
        digest.write_u64(world.digest());
        for event in world.events() {
            digest.add(event.body.0).add(event.other.map_or(u32::MAX, |id| id.0));
            match event.kind {
                EventKind::Hit { point, normal, speed, impulse, .. } => {
                    digest.add(point).add(normal).write_f32(speed).write_f32(impulse);
                    self.body_hits += u32::from(event.other.is_some());
                }
                EventKind::Entered(_) => self.zones_entered += 1,
                EventKind::Crushed => self.crushes += 1,
                _ => {}
            }
        }
    }
}
