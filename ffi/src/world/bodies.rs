//! A world's bodies

use backspin::dynamics::Motion;
use backspin::geometry::Layers;
use backspin::math::{Pose, Vec3, WorldPose};
use backspin::world::{Body, BodyId};

use super::builder::BsBuilder;
use super::handle::BsWorld;
use crate::boundary::*;
use crate::parts::mass::{BsMass, BsMaterial, BsPart};

/// A body as it stands. Its vectors are in the world frame.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsBody {
    /// The size of this struct.
    pub size: u32,
    /// Its id.
    pub id: BodyId,
    /// Its pose and velocities.
    pub motion: Motion,
    /// A mover's are the greatest that are allowed.
    pub mass: BsMass,
    /// How it bounces and grips.
    pub material: BsMaterial,
    /// What it collides with.
    pub layers: Layers,
    /// How far it reaches from its origin, in metres.
    pub bounding_radius: f32,
    /// The unit normal of what held it up in the last step, or zero if it was in the air.
    pub ground: Vec3,
    /// How often it has been teleported, modulo 256. Do not blend poses whose counts differ.
    pub teleports: u32,
    /// Whether it follows a path.
    pub is_mover: BsBool,
    /// Whether it is asleep.
    pub is_asleep: BsBool,
    /// Whether the last step cut its move short, because it was caught between the level and a mover, or
    /// kept hitting the level.
    pub is_jammed: BsBool,
    /// Whether a mover has run into it where it cannot give way.
    pub is_crushed: BsBool,
    /// Whether it has left the world's bounds, and stopped.
    pub is_out_of_bounds: BsBool,
    /// The pieces of the zones that it is in, in order, and then `BS_NO_ID`.
    pub zones: [u32; 8],
    /// The bodies whose sensors it is in, in order, and then `BS_NO_ID`.
    pub sensors: [BodyId; 8],
    /// Whether the whole of it is a sensor.
    pub is_sensor: BsBool,
    /// Whether it has been given a gravity in place of the world's.
    pub has_own_gravity: BsBool,
    /// That gravity, in m/s^2, or zero.
    pub own_gravity: Vec3,
    /// Bit `i` is set if the joint that it was given at place `i`, counted from zero, has broken.
    pub broken_joints: u32,
    /// Not used.
    pub padding: u32,
}

impl Growable for BsBody {}

impl From<&Body> for BsBody {
    fn from(body: &Body) -> Self {
        Self {
            size: 0,
            id: body.id(),
            motion: body.motion(),
            mass: body.mass_properties().into(),
            material: body.material().into(),
            layers: body.layers(),
            bounding_radius: body.bounding_radius(),
            ground: body.ground().unwrap_or(Vec3::ZERO),
            teleports: body.teleports().into(),
            is_mover: body.is_mover().into(),
            is_asleep: body.is_asleep().into(),
            is_jammed: body.is_jammed().into(),
            is_crushed: body.is_crushed().into(),
            is_out_of_bounds: body.is_out_of_bounds().into(),
            zones: std::array::from_fn(|place| {
                body.zones().get(place).copied().unwrap_or(BS_NO_ID)
            }),
            sensors: std::array::from_fn(|place| body_or_none(body.sensors().nth(place))),
            is_sensor: body.is_sensor().into(),
            has_own_gravity: body.own_gravity().is_some().into(),
            own_gravity: body.own_gravity().unwrap_or(Vec3::ZERO),
            broken_joints: (0..u32::BITS)
                .map(|joint| u32::from(body.is_joint_broken(joint as usize)) << joint)
                .sum(),
            padding: 0,
        }
    }
}

/// Where to draw a body.
#[repr(C)]
pub struct BsBodyPose {
    /// Which body.
    pub id: BodyId,
    /// Unused.
    pub padding: u32,
    /// Its origin and rotation in the world.
    pub pose: WorldPose,
}

impl From<(BodyId, WorldPose)> for BsBodyPose {
    fn from((id, pose): (BodyId, WorldPose)) -> Self {
        Self { id, padding: 0, pose }
    }
}

/// Adds a body under any id but `BS_NO_ID`. Rising ids are the cheapest. A mover starts on its path,
/// whatever `motion` is.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_insert(
    world: Mut<BsWorld>,
    id: BodyId,
    builder: Ref<BsBuilder>,
    motion: In<Motion>,
) -> BsStatus {
    guard(|| {
        let id = optional_body(id).ok_or_else(|| invalid("a body's id must not be BS_NO_ID"))?;
        Ok(world.write()?.insert(id, &*builder.read()?, motion.read()?)?)
    })
}

/// Takes a body out. Its id may be used again.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_remove(world: Mut<BsWorld>, id: BodyId) -> BsStatus {
    guard(|| Ok(world.write()?.remove(id)?))
}

/// Takes every body out.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_clear(world: Mut<BsWorld>) -> BsStatus {
    guard(|| world.write().map(|mut world| world.clear()))
}

/// Changes what a body is made of. Each point of it keeps its place and its velocity.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_redefine(
    world: Mut<BsWorld>,
    id: BodyId,
    builder: Ref<BsBuilder>,
) -> BsStatus {
    guard(|| Ok(world.write()?.redefine(id, &*builder.read()?)?))
}

/// Changes a body's pose and velocities at once, as a continuation of its move.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_set_motion(
    world: Mut<BsWorld>,
    id: BodyId,
    motion: In<Motion>,
) -> BsStatus {
    guard(|| Ok(world.write()?.set_motion(id, motion.read()?)?))
}

/// Starts a body afresh somewhere else. It forgets its contacts and queued pushes.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_teleport(
    world: Mut<BsWorld>,
    id: BodyId,
    motion: In<Motion>,
) -> BsStatus {
    guard(|| Ok(world.write()?.teleport(id, motion.read()?)?))
}

/// Reads a body.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_body(
    world: Ref<BsWorld>,
    id: BodyId,
    body: Out<BsBody>,
    size: u32,
) -> BsStatus {
    guard(|| body.fill_sized(size, || world.with(|world| Ok(world.body(id)?.into()))))
}

/// Lists a body's parts, for drawing it. A body of one shape is one part. Its hulls are not among
/// them: `bs_world_hull` gives those, and hits number them after these.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_parts(
    world: Ref<BsWorld>,
    id: BodyId,
    parts: Out<BsPart>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| world.with(|world| parts.fill_list(capacity, count, world.parts(id)?.map(Into::into))))
}

/// Gives the pose in the body of the hull at `index` among a body's hulls, and lists its corners, from which
/// `bs_hull_create` makes the same hull. It gives `BS_NONE` for an index past the last.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_hull(
    world: Ref<BsWorld>,
    id: BodyId,
    index: u32,
    pose: Out<Pose>,
    corners: Out<Vec3>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| {
        pose.fill(|| {
            let (hull, pose) = world.with(|world| found(world.hulls(id)?.nth(index as usize)))?;
            corners.fill_list(capacity, count, hull.corners()).map(|()| pose)
        })
    })
}

/// Lists every body in id order, with its pose `fraction` of the way through the last step. At 1 that
/// is exactly where it stands. Any other is only for drawing.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_poses(
    world: Ref<BsWorld>,
    fraction: f32,
    poses: Out<BsBodyPose>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    let pose = |body: &Body| (body.id(), body.interpolated_pose(fraction)).into();
    guard(|| world.with(|world| poses.fill_list(capacity, count, world.bodies().map(pose))))
}
