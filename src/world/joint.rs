//! How the host describes a joint.

use core::f32::consts::PI;

use bytemuck::{Pod, Zeroable};

use super::BodyId;
use crate::InvalidValue;
use crate::dynamics::{MAX_OFFSET, MAX_SPEED};
use crate::invalid::Allowed;
use crate::math::{Pose, Position, Quat, Vec3, WorldPose};

/// The most that one body owns. Its state has a bit for each.
pub(super) const MAX_JOINTS: usize = 8;

const EFFORT: Allowed = Allowed(0.0..=1e15, "from 0 to 1e15");
const STRENGTH: Allowed = Allowed(1e-3..=f32::INFINITY, "at least 0.001");
const ANGLE: Allowed = Allowed(-PI..=PI, "from -π to π radians");
const TRAVEL: Allowed = Allowed(-1e5..=1e5, "from -1e5 to 1e5 m");
const LENGTH: Allowed = Allowed(0.0..=1e5, "from 0 to 1e5 m");
const SPEED: Allowed = Allowed(-MAX_SPEED..=MAX_SPEED, "from -1e4 to 1e4");

/// What a [`Joint`] holds its body to, and the joint's frame there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    /// Another body, which may be a mover. The pose is in that body's frame.
    Body(BodyId, Pose),
    /// A fixed place in the world.
    Level(WorldPose),
}

/// Holds the body that [owns](super::BodyBuilder::joint) it to another, or to the level.
///
/// A joint has a frame on each side, and keeps them together but for what its sort leaves free. That is its
/// *coordinate*, which limits, a motor and a spring act on: an angle in radians, or a length in metres. It is zero
/// where the frames agree, and grows as the owner turns about the axis or moves along it.
///
/// ```
/// use backspin::world::{Anchor, BodyBuilder, BodyId, Joint, World, WorldConfig};
/// use backspin::{dynamics::Motion, geometry::Level};
/// use backspin::math::{Pose, Vec3, WorldPose};
///
/// let post = Anchor::Level(WorldPose::IDENTITY);
/// let hinge = Joint::hinge(Pose::at(-Vec3::X * 0.5), post, Vec3::Y);
/// let mut door = BodyBuilder::new();
/// door.cuboid(Vec3::new(0.5, 1.0, 0.03)).joint(hinge.with_limits(0.0, 1.5).with_motor(2.0, 50.0));
///
/// let mut world = World::new_with_parts(WorldConfig::new(), 1, door.part_slots())?;
/// world.insert(BodyId(0), &door, Motion::at(Vec3::X * 0.5))?;
/// (0..60).for_each(|_| world.step(&Level::empty()));
/// assert!((hinge.coordinate(world.body(BodyId(0))?.pose(), None) - 1.5).abs() < 1e-3);
/// # Ok::<(), backspin::world::WorldError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint(pub(super) JointRecord);

/// A joint as plain numbers. Its axis is the x axis of both frames.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct JointRecord {
    pub(super) other_position: [f64; 3],
    pub(super) own_position: Vec3,
    /// The owner's, and the other side's.
    pub(super) rotations: [[f32; 4]; 2],
    /// A [`JointSort`], and the flags below.
    pub(super) sort: u16,
    pub(super) flags: u16,
    pub(super) other: u32,
    pub(super) limits: [f32; 2],
    pub(super) swing: f32,
    /// Its speed, and its most force or torque.
    pub(super) motor: [f32; 2],
    /// Its rest, stiffness and damping.
    pub(super) spring: [f32; 3],
    /// The force and the torque that break it.
    pub(super) strength: [f32; 2],
    pub(super) padding: u32,
}

/// Which constructor made a [`Joint`].
// The order is that of the stored form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum JointSort {
    /// [`Joint::weld`].
    Weld,
    /// [`Joint::ball`].
    Ball,
    /// [`Joint::hinge`].
    Hinge,
    /// [`Joint::slider`].
    Slider,
    /// [`Joint::distance`]: a rope or a rod.
    Distance,
}

impl JointSort {
    #[inline]
    pub(super) const fn of(number: u16) -> Self {
        match number {
            0 => Self::Weld,
            1 => Self::Ball,
            2 => Self::Hinge,
            3 => Self::Slider,
            _ => Self::Distance,
        }
    }
}

impl JointRecord {
    const TO_LEVEL: u16 = 1 << 0;
    pub(super) const COLLIDES: u16 = 1 << 1;
    pub(super) const HAS_LIMITS: u16 = 1 << 2;
    pub(super) const HAS_SWING: u16 = 1 << 3;
    pub(super) const HAS_MOTOR: u16 = 1 << 4;
    pub(super) const HAS_SPRING: u16 = 1 << 5;
    /// Its axis had no direction, or its stored form is of no known sort.
    const IS_SENSELESS: u16 = u16::MAX << 6;

    #[inline]
    pub(super) const fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    #[inline]
    pub(super) const fn partner(&self) -> Option<BodyId> {
        if self.has(Self::TO_LEVEL) { None } else { Some(BodyId(self.other)) }
    }

    #[inline]
    pub(super) fn frames(&self) -> (Pose, WorldPose) {
        let [own, other] = self.rotations.map(|[x, y, z, w]| Quat::from_xyzw(x, y, z, w));
        (
            Pose::new(self.own_position, own),
            WorldPose::new(Position::from(self.other_position), other),
        )
    }

    /// Whether the two join the same things at the same places, whatever their settings.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        (self.sort, self.partner(), self.frames()) == (other.sort, other.partner(), other.frames())
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        let (require, sort) = (InvalidValue::require, JointSort::of(self.sort));
        let is_known = !self.has(Self::IS_SENSELESS) && self.sort == sort as u16;
        require(is_known, "a joint's axis", "finite and not zero")?;
        let (own, other) = self.frames();
        let is_near = |position: Vec3| position.is_within(MAX_OFFSET);
        let is_placed = is_near(own.position)
            && (self.partner().is_none() || is_near(other.position.to_vec3()));
        require(is_placed, "a joint's position in a body", "finite and within 1e4 m")?;
        other.position.check("a joint's position")?;
        own.rotation.check_unit("a joint's rotation")?;
        other.rotation.check_unit("a joint's rotation")?;

        let is_driven = self.has(Self::HAS_MOTOR | Self::HAS_SPRING);
        let has_one_axis = !matches!(sort, JointSort::Weld | JointSort::Ball);
        require(
            has_one_axis || !is_driven,
            "a joint with a motor or a spring",
            "a hinge, a slider or a distance joint",
        )?;
        require(
            sort != JointSort::Weld || !self.has(Self::HAS_LIMITS),
            "a joint with limits",
            "no weld",
        )?;
        require(
            sort == JointSort::Ball || !self.has(Self::HAS_SWING),
            "a joint with a swing limit",
            "a ball joint",
        )?;
        let coordinate = match sort {
            JointSort::Slider => TRAVEL,
            JointSort::Distance => LENGTH,
            JointSort::Weld | JointSort::Ball | JointSort::Hinge => ANGLE,
        };
        let [lower, upper] = self.limits;
        coordinate.check("a joint's lower limit", lower)?;
        coordinate.check("a joint's upper limit", upper)?;
        require(lower <= upper, "a joint's lower limit", "at most its upper limit")?;
        require(
            sort != JointSort::Distance || upper >= 1e-3,
            "a distance joint's greatest length",
            "at least 1 mm; a ball joint holds two points together",
        )?;
        Allowed(0.01..=PI, "from 0.01 to π radians").check("a joint's swing limit", self.swing)?;
        SPEED.check("a motor's speed", self.motor[0])?;
        EFFORT.check("a motor's most force", self.motor[1])?;
        coordinate.check("a spring's rest", self.spring[0])?;
        EFFORT.check("a spring's stiffness", self.spring[1])?;
        EFFORT.check("a spring's damping", self.spring[2])?;
        STRENGTH.check("a joint's breaking force", self.strength[0])?;
        STRENGTH.check("a joint's breaking torque", self.strength[1])
    }
}

impl Joint {
    /// How many of a world's part slots a joint takes. Most of them are the solver's working memory.
    pub const PART_SLOTS: usize = 32;

    /// Keeps the two frames together. `own` is in the owner's frame.
    pub fn weld(own: Pose, other: Anchor) -> Self {
        Self::new(JointSort::Weld, own, other, Vec3::X)
    }

    /// Keeps the frames' origins together, and lets them turn every way. Its coordinate is the twist about `axis`,
    /// which is given in the joint's frames, as it is for the others.
    pub fn ball(own: Pose, other: Anchor, axis: Vec3) -> Self {
        Self::new(JointSort::Ball, own, other, axis)
    }

    /// Lets the owner turn about `axis`.
    pub fn hinge(own: Pose, other: Anchor, axis: Vec3) -> Self {
        Self::new(JointSort::Hinge, own, other, axis)
    }

    /// Lets the owner move along `axis`, without turning.
    pub fn slider(own: Pose, other: Anchor, axis: Vec3) -> Self {
        Self::new(JointSort::Slider, own, other, axis)
    }

    /// Keeps the frames' origins from `least` to `most` metres apart, up to 1e5. It is a rope if `least` is zero, and
    /// a rod if they are equal.
    pub fn distance(own: Pose, other: Anchor, least: f32, most: f32) -> Self {
        Self::new(JointSort::Distance, own, other, Vec3::X).with_limits(least, most)
    }

    fn new(sort: JointSort, own: Pose, other: Anchor, axis: Vec3) -> Self {
        let (id, frame) = match other {
            Anchor::Body(id, pose) => (Some(id.0), pose.into()),
            Anchor::Level(pose) => (None, pose),
        };
        let axis = axis.try_normalize().filter(|_| axis.is_finite());
        let turn = Quat::from_rotation_arc(Vec3::X, axis.unwrap_or(Vec3::X));
        // One that is not of unit length is left for the check.
        let turned =
            |it: Quat| if it.check_unit("").is_ok() { (it * turn).unit().flushed() } else { it };
        let flag = |flag, is_set| if is_set { flag } else { 0 };
        Self(JointRecord {
            other_position: frame.position.flushed().to_array(),
            own_position: own.position.flushed(),
            rotations: [own.rotation, frame.rotation].map(|it| turned(it).to_array()),
            sort: sort as u16,
            flags: flag(JointRecord::TO_LEVEL, id.is_none())
                | flag(JointRecord::IS_SENSELESS, axis.is_none()),
            other: id.unwrap_or(0),
            swing: PI,
            strength: [f32::INFINITY; 2],
            ..JointRecord::zeroed()
        })
    }

    /// Keeps the coordinate from `lower` to `upper`. An angle's limits are from -π to π.
    #[must_use]
    pub const fn with_limits(self, lower: f32, upper: f32) -> Self {
        let flags = self.0.flags | JointRecord::HAS_LIMITS;
        Self(JointRecord { flags, limits: [lower, upper], ..self.0 })
    }

    /// Keeps the two axes of a ball joint within `angle` radians of each other, as in a shoulder.
    #[must_use]
    pub const fn with_swing_limit(self, angle: f32) -> Self {
        Self(JointRecord { flags: self.0.flags | JointRecord::HAS_SWING, swing: angle, ..self.0 })
    }

    /// Drives the coordinate at `speed`, with at most the force or torque `most`. At a speed of zero it is a brake.
    #[must_use]
    pub const fn with_motor(self, speed: f32, most: f32) -> Self {
        let flags = self.0.flags | JointRecord::HAS_MOTOR;
        Self(JointRecord { flags, motor: [speed, most], ..self.0 })
    }

    /// Pulls the coordinate towards `rest`. `stiffness` is in N/m or N m/rad, and `damping` in N s/m or N m s/rad.
    #[must_use]
    pub const fn with_spring(self, rest: f32, stiffness: f32, damping: f32) -> Self {
        let flags = self.0.flags | JointRecord::HAS_SPRING;
        Self(JointRecord { flags, spring: [rest, stiffness, damping], ..self.0 })
    }

    /// Makes it [break](super::EventKind::JointBroke) once it has to bear this force in N or this torque in N m,
    /// averaged over a tick. Either may be infinite.
    #[must_use]
    pub const fn with_breaking(self, force: f32, torque: f32) -> Self {
        Self(JointRecord { strength: [force, torque], ..self.0 })
    }

    /// Sets whether its two bodies collide with each other. By default they do not, until it breaks.
    #[must_use]
    pub const fn with_collision(self, collides: bool) -> Self {
        let flag = if collides { JointRecord::COLLIDES } else { 0 };
        Self(JointRecord { flags: self.0.flags & !JointRecord::COLLIDES | flag, ..self.0 })
    }

    /// What it leaves free.
    pub const fn sort(&self) -> JointSort {
        JointSort::of(self.0.sort)
    }

    /// The lower and the upper [limit](Self::with_limits) of its coordinate, if it has them. A distance joint does.
    pub fn limits(&self) -> Option<(f32, f32)> {
        self.0.has(JointRecord::HAS_LIMITS).then_some(self.0.limits.into())
    }

    /// Its [swing limit](Self::with_swing_limit) in radians, if it has one.
    pub fn swing_limit(&self) -> Option<f32> {
        self.0.has(JointRecord::HAS_SWING).then_some(self.0.swing)
    }

    /// The speed and the most force or torque of its [motor](Self::with_motor), if it has one.
    pub fn motor(&self) -> Option<(f32, f32)> {
        self.0.has(JointRecord::HAS_MOTOR).then_some(self.0.motor.into())
    }

    /// The rest, the stiffness and the damping of its [spring](Self::with_spring), if it has one.
    pub fn spring(&self) -> Option<(f32, f32, f32)> {
        self.0.has(JointRecord::HAS_SPRING).then_some(self.0.spring.into())
    }

    /// The force in N and the torque in N m that [break](Self::with_breaking) it. They are infinite unless they were set.
    pub fn breaking(&self) -> (f32, f32) {
        self.0.strength.into()
    }

    /// Whether its two bodies [collide](Self::with_collision) while it holds.
    pub const fn collides(&self) -> bool {
        self.0.has(JointRecord::COLLIDES)
    }

    /// The other body, or `None` for the level.
    pub const fn partner(&self) -> Option<BodyId> {
        self.0.partner()
    }

    /// Where its two frames are in the world, when its `owner` and its `partner` have these poses. Give `None` for
    /// the level. The frames' x axes are its axis. To draw a rope, pass the poses at which the bodies are drawn.
    pub fn frames(&self, owner: WorldPose, partner: Option<WorldPose>) -> [WorldPose; 2] {
        let (own, other) = self.0.frames();
        [owner * own, partner.map_or(other, |pose| pose * other.relative_to(Position::ORIGIN))]
    }

    /// Its coordinate at those poses. An angle is from -π to π.
    pub fn coordinate(&self, owner: WorldPose, partner: Option<WorldPose>) -> f32 {
        let [own, other] = self.frames(owner, partner);
        match self.sort() {
            JointSort::Slider => other.to_local(own.position).x,
            JointSort::Distance => own.position.distance(other.position),
            JointSort::Weld | JointSort::Ball | JointSort::Hinge => {
                twist(other.rotation.inverse() * own.rotation)
            }
        }
    }
}

/// The angle of a rotation about the x axis.
#[inline]
pub(super) fn twist(rotation: Quat) -> f32 {
    let [x, _, _, w] = rotation.to_array();
    2.0 * crate::math::atan2(if w < 0.0 { -x } else { x }, w.abs())
}
