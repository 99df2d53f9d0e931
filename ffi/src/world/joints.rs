//! Joints

use backspin::math::{Pose, Vec3, WorldPose};
use backspin::world::{Anchor, Body, BodyId, Joint};

use super::builder::{BsBuilder, edit};
use super::handle::BsWorld;
use crate::boundary::*;
use crate::net::game::BsView;

/// How many of a world's part slots a joint takes.
pub const BS_JOINT_PART_SLOTS: u32 = 32;

const _: () = assert!(BS_JOINT_PART_SLOTS as usize == Joint::PART_SLOTS);

/// One of `BS_JOINT_WELD` to `BS_JOINT_DISTANCE`.
pub type BsJointKind = u32;
/// It keeps the two frames together.
pub const BS_JOINT_WELD: BsJointKind = 0;
/// It keeps their origins together, and lets them turn every way. Its coordinate is the twist about `axis`.
pub const BS_JOINT_BALL: BsJointKind = 1;
/// It lets the owner turn about `axis`.
pub const BS_JOINT_HINGE: BsJointKind = 2;
/// It lets the owner move along `axis`, without turning.
pub const BS_JOINT_SLIDER: BsJointKind = 3;
/// It keeps the origins from `lower` to `upper` metres apart, whatever `has_limits` is. It is a rope if `lower` is
/// zero, and a rod if they are equal.
pub const BS_JOINT_DISTANCE: BsJointKind = 4;

/// Holds the body that owns it to another, or to the level. The default welds the owner to the world's origin.
///
/// A joint has a frame on each side, and keeps them together but for what its kind leaves free. That is its
/// coordinate, which limits, a motor and a spring act on: an angle in radians, or a length in metres. It is zero
/// where the frames agree, and grows as the owner turns about the axis or moves along it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsJoint {
    /// The size of this struct.
    pub size: u32,
    /// Which sort of joint.
    pub kind: BsJointKind,
    /// The other body, which may be a mover, or `BS_NO_ID` for the level.
    pub partner: BodyId,
    /// Whether the two bodies collide with each other before it breaks.
    pub collides: BsBool,
    /// Its frame on the other side: in the partner's frame, or in the world for the level.
    pub anchor: WorldPose,
    /// Its frame on the owner, in the owner's frame.
    pub own: Pose,
    /// Of a ball joint, a hinge or a slider, in both of those frames: +x.
    pub axis: Vec3,
    /// Whether the coordinate is kept from `lower` to `upper`. A weld can have no limits.
    pub has_limits: BsBool,
    /// An angle is from -pi to pi, and a length is within 1e5 m.
    pub lower: f32,
    /// Likewise, and at least `lower`.
    pub upper: f32,
    /// Whether `swing_limit` applies. Only a ball joint can have one.
    pub has_swing_limit: BsBool,
    /// The greatest angle between the two axes, from 0.01 to pi radians.
    pub swing_limit: f32,
    /// Whether a motor drives the coordinate. A weld or a ball joint can have none.
    pub has_motor: BsBool,
    /// In rad/s or m/s, within 1e4. At zero the motor is a brake.
    pub motor_speed: f32,
    /// The motor's most torque or force, up to 1e15 N m or N.
    pub motor_effort: f32,
    /// Whether a spring pulls the coordinate. A weld or a ball joint can have none.
    pub has_spring: BsBool,
    /// The coordinate that it pulls towards.
    pub spring_rest: f32,
    /// Up to 1e15 N m/rad or N/m.
    pub spring_stiffness: f32,
    /// Up to 1e15 N m s/rad or N s/m.
    pub spring_damping: f32,
    /// The force that breaks it, averaged over a tick, from 0.001 N: infinite.
    pub breaking_force: f32,
    /// The torque that does, from 0.001 N m: infinite.
    pub breaking_torque: f32,
}

impl Growable for BsJoint {}

impl Default for BsJoint {
    fn default() -> Self {
        Self {
            size: 0,
            kind: BS_JOINT_WELD,
            partner: body_or_none(None),
            collides: 0,
            anchor: WorldPose::IDENTITY,
            own: Pose::IDENTITY,
            axis: Vec3::X,
            has_limits: 0,
            lower: 0.0,
            upper: 0.0,
            has_swing_limit: 0,
            swing_limit: 0.0,
            has_motor: 0,
            motor_speed: 0.0,
            motor_effort: 0.0,
            has_spring: 0,
            spring_rest: 0.0,
            spring_stiffness: 0.0,
            spring_damping: 0.0,
            breaking_force: f32::INFINITY,
            breaking_torque: f32::INFINITY,
        }
    }
}

impl BsJoint {
    pub(crate) fn to_rust(self) -> Outcome<Joint> {
        let Self { own, anchor, axis, lower, upper, .. } = self;
        let other = optional_body(self.partner).map_or(Anchor::Level(anchor), |id| {
            Anchor::Body(id, Pose::new(anchor.position.to_vec3(), anchor.rotation))
        });
        let mut joint = match self.kind {
            BS_JOINT_WELD => Joint::weld(own, other),
            BS_JOINT_BALL => Joint::ball(own, other, axis),
            BS_JOINT_HINGE => Joint::hinge(own, other, axis),
            BS_JOINT_SLIDER => Joint::slider(own, other, axis),
            BS_JOINT_DISTANCE => Joint::distance(own, other, lower, upper),
            kind => return Err(unknown("BsJointKind", kind)),
        };
        if self.has_limits != 0 {
            joint = joint.with_limits(lower, upper);
        }
        if self.has_swing_limit != 0 {
            joint = joint.with_swing_limit(self.swing_limit);
        }
        if self.has_motor != 0 {
            joint = joint.with_motor(self.motor_speed, self.motor_effort);
        }
        if self.has_spring != 0 {
            joint = joint.with_spring(self.spring_rest, self.spring_stiffness, self.spring_damping);
        }
        Ok(joint
            .with_breaking(self.breaking_force, self.breaking_torque)
            .with_collision(self.collides != 0))
    }
}

/// A joint as its two sides stand. `BsBody.broken_joints` says whether it still holds them.
#[repr(C)]
pub struct BsJointReading {
    /// Its frame on the owner, in the world. The x axis of each frame is the joint's axis.
    pub own: WorldPose,
    /// Its frame on the other side, in the world.
    pub anchor: WorldPose,
    /// An angle from -pi to pi, or a length in metres.
    pub coordinate: f32,
    /// The other body, or `BS_NO_ID` for the level.
    pub partner: BodyId,
    /// Whether that body is not in the world, or not in view. Then `anchor` is `own`, and `coordinate` is zero.
    pub is_partner_missing: BsBool,
    /// Zeros. Later releases may give them a meaning.
    pub reserved: [u32; 9],
}

impl BsJointReading {
    fn new<'b>(joint: Joint, owner: &Body, find: impl FnOnce(BodyId) -> Option<&'b Body>) -> Self {
        let partner = joint.partner().and_then(find);
        let is_missing = joint.partner().is_some() && partner.is_none();
        let poses = (owner.pose(), partner.map(|it| it.pose()));
        let [own, anchor] = joint.frames(poses.0, poses.1);
        Self {
            own,
            anchor: if is_missing { own } else { anchor },
            coordinate: if is_missing { 0.0 } else { joint.coordinate(poses.0, poses.1) },
            partner: body_or_none(joint.partner()),
            is_partner_missing: is_missing.into(),
            reserved: [0; 9],
        }
    }
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_joint_init(joint: Out<BsJoint>, size: u32) -> BsStatus {
    joint.init(size)
}

/// Gives the body one more joint, up to 8, which it then owns. Any number of others may name it. A joint does
/// nothing while its partner is missing, out of bounds or a sensor. One that has broken stays so until the body
/// is defined without it.
#[unsafe(no_mangle)]
pub extern "C" fn bs_builder_joint(builder: Mut<BsBuilder>, joint: In<BsJoint>) -> BsStatus {
    edit(builder, |body| Ok(body.joint(joint.read_sized()?.to_rust()?)))
}

/// Lists the joints that a body owns, in the order in which it was given them, broken ones included.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_joints(
    world: Ref<BsWorld>,
    id: BodyId,
    readings: Out<BsJointReading>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| {
        world.with(|world| {
            let owner = world.body(id)?;
            let read = |joint| BsJointReading::new(joint, owner, |id| world.body(id).ok());
            readings.fill_list(capacity, count, world.joints(id)?.map(read))
        })
    })
}

/// Reads a `joint` that the game gives to `owner`, which is this body or a neighbour. Its values are not checked
/// here.
#[unsafe(no_mangle)]
pub extern "C" fn bs_view_joint(
    view: Ref<BsView>,
    owner: BodyId,
    joint: In<BsJoint>,
    reading: Out<BsJointReading>,
) -> BsStatus {
    guard(|| {
        let (view, joint) = (view.read()?, joint.read_sized()?.to_rust()?);
        reading.fill(|| Ok(BsJointReading::new(joint, view.find(owner)?, |id| view.seen(id))))
    })
}
