//! Describing a body

use backspin::geometry::Layers;
use backspin::math::{Pose, Vec3, WorldPose};
use backspin::world::{BodyBuilder, Easing, Mover};

use crate::boundary::*;
use crate::parts::hull::BsHull;
use crate::parts::mass::{BsMass, BsMaterial, BsPart, BsShape};

/// Describes a body. Its values are checked when a world is given it.
pub struct BsBuilder;

impl Handle for BsBuilder {
    type Object = BodyBuilder;
}

/// One of `BS_EASING_*`: how a mover's speed varies along a leg.
pub type BsEasing = u32;
/// It does not.
pub const BS_EASING_STEADY: BsEasing = 0;
/// It rises from rest and falls back to rest, which lets riders keep their grip.
pub const BS_EASING_SMOOTH: BsEasing = 1;
/// It rises steadily from rest, as in a fall.
pub const BS_EASING_FALLING: BsEasing = 2;

/// A straight stretch of a mover's path, from where the leg before it ends.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsLeg {
    /// In the world. It turns the short way round, and moves at up to 20 m a tick.
    pub end: WorldPose,
    /// From 1 to 1,000,000.
    pub ticks: u32,
    /// How its speed varies.
    pub easing: BsEasing,
}

impl BsLeg {
    fn added_to(self, path: Mover) -> Outcome<Mover> {
        let easing = match self.easing {
            BS_EASING_STEADY => Easing::Steady,
            BS_EASING_SMOOTH => Easing::Smooth,
            BS_EASING_FALLING => Easing::Falling,
            easing => return Err(unknown("BsEasing", easing)),
        };
        Ok(path.to(self.end, self.ticks, easing))
    }
}

pub(crate) fn edit(
    builder: Mut<BsBuilder>,
    change: impl FnOnce(&mut BodyBuilder) -> Outcome<&mut BodyBuilder>,
) -> BsStatus {
    guard(|| change(&mut *builder.write()?).map(drop))
}

/// Makes a builder that describes a ball of radius 0.5 m and mass 1 kg.
#[unsafe(export_name = "bs_builder_create_abi2")]
pub extern "C" fn bs_builder_create(
    memory: In<BsMemory>,
    builder: Out<Mut<BsBuilder>>,
) -> BsStatus {
    create(memory, builder, |_| Ok(BodyBuilder::new()))
}

/// Frees a builder.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_destroy(builder: Mut<BsBuilder>) -> BsStatus {
    builder.destroy()
}

/// Makes a builder as it was when new.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_reset(builder: Mut<BsBuilder>) -> BsStatus {
    guard(|| builder.write().map(|mut builder| *builder = BodyBuilder::new()))
}

/// Makes the body one solid shape about its origin, with a `mass` from 1e-4 to 1e9 kg.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_shape(
    builder: Mut<BsBuilder>,
    shape: In<BsShape>,
    mass: f32,
) -> BsStatus {
    edit(builder, |body| Ok(body.shape(shape.read()?.to_rust()?).mass(mass)))
}

/// Makes the body a compound of 1 to 512 parts. Each takes one of the world's part slots.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_compound(
    builder: Mut<BsBuilder>,
    parts: In<BsPart>,
    count: u32,
) -> BsStatus {
    edit(builder, |body| {
        Ok(body.compound(all_converted(parts.slice(count)?, |part| part.to_rust())?))
    })
}

/// Makes the body one solid hull, whose origin is the body's, with a `mass` from 1e-4 to 1e9 kg. It takes part
/// slots: 9 for 16 corners, and 32 for 64.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_hull(
    builder: Mut<BsBuilder>,
    hull: Ref<BsHull>,
    mass: f32,
) -> BsStatus {
    edit(builder, |body| Ok(body.hull(&*hull.read()?).mass(mass)))
}

/// Adds a hull to a compound, after its other parts. A body that was one shape becomes a compound of this hull
/// alone. Of a builder's room for 512 parts, a hull takes one, and one more for every three corners.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_add_hull(
    builder: Mut<BsBuilder>,
    hull: Ref<BsHull>,
    pose: Pose,
    mass: f32,
) -> BsStatus {
    edit(builder, |body| Ok(body.add_hull(&*hull.read()?, pose, mass)))
}

/// Gives the body this mass, centre of mass and inertia, in place of those of its shape or parts.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_mass_properties(
    builder: Mut<BsBuilder>,
    mass: In<BsMass>,
) -> BsStatus {
    edit(builder, |body| Ok(body.mass_properties(mass.to_rust()?)))
}

/// How many of a world's part slots the body takes, for its parts, hulls, sensor parts, legs and joints.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_part_slots(builder: Ref<BsBuilder>, slots: Out<u32>) -> BsStatus {
    guard(|| slots.fill(|| narrow(builder.read()?.part_slots(), "the result")))
}

/// Makes the whole body a sensor, which passes through everything and reports the bodies that enter and leave
/// it. This also sets its gravity scale to zero, so that it floats.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_sensor(builder: Mut<BsBuilder>) -> BsStatus {
    edit(builder, |body| Ok(body.sensor()))
}

/// Gives the body up to 8 shapes that sense as one, while the rest of it stays solid. Their masses are not
/// used. Each takes one of the world's part slots.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_sensor_parts(
    builder: Mut<BsBuilder>,
    parts: In<BsPart>,
    count: u32,
) -> BsStatus {
    edit(builder, |body| {
        let parts = all_converted(parts.slice(count)?, |part| part.to_rust())?;
        Ok(body.sensor_parts(parts.map(|part| (part.shape, part.pose))))
    })
}

/// Sets how the body bounces and grips.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_material(builder: Mut<BsBuilder>, material: BsMaterial) -> BsStatus {
    edit(builder, |body| Ok(body.material(material.to_rust())))
}

/// Sets what the body collides with. By default it is in the first layer, and collides with all.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_layers(builder: Mut<BsBuilder>, layers: Layers) -> BsStatus {
    edit(builder, |body| Ok(body.layers(layers)))
}

/// Sets the rates, from 0 to 1e4 per second, at which velocity and spin decay as exp(-rate t).
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_damping(
    builder: Mut<BsBuilder>,
    linear: f32,
    angular: f32,
) -> BsStatus {
    edit(builder, |body| Ok(body.damping(linear, angular)))
}

/// Sets the factor, from -100 to 100, by which gravity acts on the body.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_gravity_scale(builder: Mut<BsBuilder>, scale: f32) -> BsStatus {
    edit(builder, |body| Ok(body.gravity_scale(scale)))
}

/// Stops contacts and torques from turning the body about the world's x, y or z axis.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_lock_rotation(
    builder: Mut<BsBuilder>,
    x: BsBool,
    y: BsBool,
    z: BsBool,
) -> BsStatus {
    edit(builder, |body| Ok(body.lock_rotation([x, y, z].map(|axis| axis != 0))))
}

/// Keeps the body's centre of mass from moving along the world's x, y or z axis.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_lock_translation(
    builder: Mut<BsBuilder>,
    x: BsBool,
    y: BsBool,
    z: BsBool,
) -> BsStatus {
    edit(builder, |body| Ok(body.lock_translation([x, y, z].map(|axis| axis != 0))))
}

/// Makes the body a mover, which pushes others and is never pushed. Up to 32 `legs` lead from `start`
/// back to it, and each takes a part slot. It begins `phase` ticks into its loop. With `on_trigger`,
/// it waits at the start and goes round once for each trigger.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_path(
    builder: Mut<BsBuilder>,
    start: WorldPose,
    legs: In<BsLeg>,
    count: u32,
    on_trigger: BsBool,
    phase: u32,
) -> BsStatus {
    let path = Mover::path(start).with_phase(phase);
    let path = if on_trigger != 0 { path.on_trigger() } else { path };
    edit(builder, |body| {
        Ok(body.mover(&legs.slice(count)?.iter().try_fold(path, |path, leg| leg.added_to(path))?))
    })
}

/// Makes the body a mover that waits, glides by `travel`, waits and glides back, for ever.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_lift(
    builder: Mut<BsBuilder>,
    start: WorldPose,
    travel: Vec3,
    move_ticks: u32,
    wait_ticks: u32,
    phase: u32,
) -> BsStatus {
    edit(builder, |body| {
        Ok(body.mover(&Mover::lift(start, travel, move_ticks, wait_ticks).with_phase(phase)))
    })
}

/// Makes the body a mover that turns anticlockwise about `axis`, for ever.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_turntable(
    builder: Mut<BsBuilder>,
    start: WorldPose,
    axis: Vec3,
    ticks_per_turn: u32,
    phase: u32,
) -> BsStatus {
    edit(builder, |body| {
        Ok(body.mover(&Mover::turntable(start, axis, ticks_per_turn).with_phase(phase)))
    })
}

/// Makes the body a mover that, when triggered, snaps through `angle`, under pi radians, about `axis`.
/// It holds there, and takes twice as long to swing back.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_flipper(
    builder: Mut<BsBuilder>,
    start: WorldPose,
    axis: Vec3,
    angle: f32,
    swing_ticks: u32,
    hold_ticks: u32,
) -> BsStatus {
    edit(builder, |body| {
        Ok(body.mover(&Mover::flipper(start, axis, angle, swing_ticks, hold_ticks)))
    })
}

/// Makes the body a mover that, when triggered, falls by `drop`, stays down, and glides back up.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_crusher(
    builder: Mut<BsBuilder>,
    start: WorldPose,
    drop: Vec3,
    fall_ticks: u32,
    hold_ticks: u32,
    rise_ticks: u32,
) -> BsStatus {
    edit(builder, |body| {
        Ok(body.mover(&Mover::crusher(start, drop, fall_ticks, hold_ticks, rise_ticks)))
    })
}
