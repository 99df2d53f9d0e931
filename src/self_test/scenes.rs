//! The self-test's scenes. `tests/cross` compiles this file too, to renew their digests, so it uses
//! the public API only.

use core::array;
use core::error::Error;
use core::hint::black_box;

use crate::control::{SkaterController, SkaterInput, SkaterState};
use crate::dynamics::{Material, Motion};
use crate::flight::{Allocator, Engine, Mode};
use crate::geometry::{Level, LevelSlot, Piece, Shape};
use crate::math::{self, Digest, Mat3, Quat, Rng, Vec3};
use crate::world::{BodyBuilder, BodyId, World, WorldConfig, WorldMemory};

/// The simplest come first, so that the first to differ says most about the cause.
pub(super) const SCENES: [Scene; 6] = [
    Scene { name: "maths", play: maths },
    Scene { name: "balls", play: balls },
    Scene { name: "boxes", play: boxes },
    Scene { name: "damping", play: damping },
    Scene { name: "skater", play: skater },
    Scene { name: "allocator", play: allocator },
];

pub(super) struct Scene {
    pub(super) name: &'static str,
    play: fn(&mut Rng, &mut Digest) -> Result<(), Refused>,
}

impl Scene {
    /// `None` if a call was refused, which takes arithmetic that is badly wrong.
    pub(super) fn digest(&self) -> Option<u64> {
        // A hidden seed makes the CPU do the arithmetic, and not the compiler.
        let (mut rng, mut digest) = (Rng::new(black_box(1)), Digest::new());
        (self.play)(&mut rng, &mut digest).ok().map(|()| digest.finish())
    }
}

struct Refused;

impl<E: Error> From<E> for Refused {
    fn from(_: E) -> Self {
        Self
    }
}

/// Everything that is taken from libm and glam.
fn maths(rng: &mut Rng, digest: &mut Digest) -> Result<(), Refused> {
    use math::{acos, asin, atan2, ceil, cos, exp, floor, ln, powf, round, sin, sqrt, tan};
    for _ in 0..64 {
        let (x, size) = (rng.range(-20.0, 20.0), rng.range(0.01, 9.0));
        let of_any = [sin, cos, tan, exp, floor, ceil, round].map(|function| function(x));
        let of_some = [asin(x / 20.0), acos(x / 20.0), atan2(x, size), powf(size, x)];
        for value in of_any.into_iter().chain(of_some).chain([sqrt(size), ln(size)]) {
            digest.write_f32(value);
        }

        let (a, b) = (rng.direction() * x, rng.direction());
        let rotation = Quat::from_scaled_axis(a) * Quat::from_rotation_arc(Vec3::Y, b);
        let tensor = Mat3::from_diagonal(b.abs() + Vec3::splat(size)).rotated(rotation);
        let vectors = [a.cross(b), rotation * a, tensor.try_inverse().ok_or(Refused)? * a];
        let between = rotation.slerp(Quat::IDENTITY, rng.unit()).to_array();
        for value in [a.dot(b)]
            .into_iter()
            .chain(vectors.into_iter().flat_map(Vec3::to_array))
            .chain(between)
        {
            digest.write_f32(value);
        }
    }
    Ok(())
}

fn balls(rng: &mut Rng, digest: &mut Digest) -> Result<(), Refused> {
    throw_into_funnel(
        &[0.3, 0.4, 0.5, 0.6].map(|radius| Shape::Sphere { radius }),
        120,
        rng,
        digest,
    )
}

fn boxes(rng: &mut Rng, digest: &mut Digest) -> Result<(), Refused> {
    let cuboid = |x, y, z| Shape::Cuboid { half_extents: Vec3::new(x, y, z) };
    let capsule = Shape::Capsule { radius: 0.2, half_height: 0.4 };
    throw_into_funnel(&[cuboid(0.4, 0.4, 0.4), cuboid(0.6, 0.1, 0.3), capsule], 45, rng, digest)
}

/// The bodies bounce off four triangles and each other, and pile up.
fn throw_into_funnel(
    shapes: &[Shape],
    ticks: u32,
    rng: &mut Rng,
    digest: &mut Digest,
) -> Result<(), Refused> {
    let rim = |x, z| Vec3::new(x, 3.0, z);
    let corners = [Vec3::ZERO, rim(6.0, 0.0), rim(0.0, 6.0), rim(-6.0, 0.0), rim(0.0, -6.0)];
    let funnel = Piece::mesh(&corners, &[[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1]]);
    let (mut level_slots, mut memory) = ([LevelSlot::EMPTY; 8], WorldMemory::<4>::new());
    let level = Level::new_in(&[funnel], &mut level_slots)?;
    let mut world = World::new_in(WorldConfig::new(), &mut memory)?;

    let mut body = BodyBuilder::<0>::with_room();
    body.material(Material::new(0.4, 0.6)).damping(0.1, 0.3);
    for (id, &shape) in (0..).zip(shapes) {
        let start = Motion::at(Vec3::Y * (1.0 + 1.5 * id as f32) + rng.direction() * 0.1)
            .with_velocity(rng.direction() - Vec3::Y * 6.0)
            .with_spin(rng.direction() * 8.0);
        world.insert(BodyId(id), body.shape(shape).mass(rng.range(1.0, 4.0)), start)?;
    }
    (0..ticks).for_each(|_| world.step(&level));
    digest.write_u64(world.digest());
    Ok(())
}

/// Left to decay, this box's speed and spin would be subnormal from about the 25th tick.
fn damping(rng: &mut Rng, digest: &mut Digest) -> Result<(), Refused> {
    let mut memory = WorldMemory::<1>::new();
    let config = WorldConfig::new().with_gravity(Vec3::ZERO).with_sleeping(false);
    let mut world = World::new_in(config, &mut memory)?;
    let mut body = BodyBuilder::<0>::with_room();
    body.cuboid(Vec3::new(0.2, 0.3, 0.5)).damping(300.0, 300.0);
    let start = Motion::default().with_velocity(rng.direction()).with_spin(rng.direction());
    world.insert(BodyId(0), &body, start)?;
    for _ in 0..40 {
        world.step(&Level::empty());
        digest.write_u64(world.digest());
    }
    Ok(())
}

/// A skater carves onto a ramp, and jumps.
fn skater(rng: &mut Rng, digest: &mut Digest) -> Result<(), Refused> {
    let ramp = Piece::plane(Vec3::Z, Vec3::new(0.0, 0.96, -0.28));
    let (mut level_slots, mut memory) = ([LevelSlot::EMPTY; 3], WorldMemory::<1>::new());
    let level = Level::new_in(&[Piece::plane(Vec3::ZERO, Vec3::Y), ramp], &mut level_slots)?;
    let mut world = World::new_in(WorldConfig::new(), &mut memory)?;

    let (skater, mut state, id) = (SkaterController::new(), SkaterState::default(), BodyId(0));
    let start = Motion::at(Vec3::Y * 0.9).with_velocity(Vec3::Z * 4.0);
    world.insert(id, skater.body(&mut BodyBuilder::<0>::with_room()), start)?;
    for tick in 0..60 {
        let input = SkaterInput { jump: tick > 45, ..SkaterInput::tilted(rng.unit(), 1.0) };
        skater.drive(&mut world.view(id, &level, skater.reach())?, &mut state, input)?;
        world.step(&level);
    }
    digest.write_u64(world.digest()).write_f32(state.lean()).write_f32(state.stride_phase());
    Ok(())
}

/// Demands within and beyond the reach of twelve engines. This is the crate's `f64` arithmetic.
fn allocator(rng: &mut Rng, digest: &mut Digest) -> Result<(), Refused> {
    let engines: [Engine; 12] =
        array::from_fn(|_| Engine::new(rng.direction() * 2.0, rng.direction(), 1e3));
    let allocator = Allocator::new(&engines, Vec3::ZERO)?;
    for mode in [Mode::Closest, Mode::KeepDirection, Mode::TorqueFirst, Mode::SteerFirst] {
        for size in [100.0, 1e3, 1e4] {
            let (force, torque) = (rng.direction() * size, rng.direction() * size);
            for &throttle in allocator.allocate(force, torque, mode)?.throttles() {
                digest.write_f32(throttle);
            }
        }
    }
    Ok(())
}
