//! A body, as the host reads it.

use super::BodyState;
use super::body_id::BodyId;
use super::definition::{BodyClass, Definition};
use super::state::Status;
use crate::dynamics::{MassProperties, Material, Motion};
use crate::geometry::{Layers, Shape};
use crate::math::{Mat3A, Position, Vec3, Vec3A, WorldPose, clamp};

/// A rigid body in a [`World`](super::World). All its vectors are in the world frame.
#[derive(Debug)]
pub struct Body {
    pub(super) id: BodyId,
    pub(super) definition: Definition,
    pub(super) state: BodyState,
    /// It was there in the last step, so the events with its id are its own. No step reads this.
    pub(super) has_stepped: bool,
    /// Its pose as the last step began, and whether it has moved on from there rather than been
    /// placed. No step reads these. An `Option` would take eight bytes more.
    pub(super) previous: WorldPose,
    pub(super) has_previous: bool,
}

impl Body {
    /// What an unused slot holds.
    pub(super) const PLACEHOLDER: Self =
        Self::new(BodyId(0), Definition::PLACEHOLDER, BodyState::new(Motion::REST));

    pub(super) const fn new(id: BodyId, definition: Definition, state: BodyState) -> Self {
        Self {
            id,
            definition,
            state,
            has_stepped: false,
            previous: WorldPose::IDENTITY,
            has_previous: false,
        }
    }

    /// Its id.
    #[inline]
    pub fn id(&self) -> BodyId {
        self.id
    }

    /// Its pose and velocities.
    #[inline]
    pub fn motion(&self) -> Motion {
        self.state.motion
    }

    /// Its origin and rotation.
    #[inline]
    pub fn pose(&self) -> WorldPose {
        self.state.motion.pose()
    }

    /// Where to draw it in a frame that falls between ticks: `fraction` of the way, from 0 to 1,
    /// from where the last step found it to where it is now. Other fractions are clamped.
    ///
    /// After an insertion, a teleport or a restore it is just the [pose](Self::pose), until the next
    /// step. So it is no part of the state, and a game's rules must not read it.
    ///
    /// ```
    /// use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
    /// use backspin::{dynamics::Motion, geometry::Level, math::Vec3};
    ///
    /// let mut world = World::new(WorldConfig::new().with_tick_rate(50), 1)?;
    /// let thrown = Motion::at(Vec3::ZERO).with_velocity(Vec3::X * 50.0);
    /// world.insert(BodyId(0), &BodyBuilder::new(), thrown)?;
    /// world.step(&Level::empty());
    /// let drawn = world.body(BodyId(0))?.interpolated_pose(0.25);
    /// assert!((drawn.position.x - 0.25).abs() < 1e-6);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn interpolated_pose(&self, fraction: f32) -> WorldPose {
        if self.has_previous && fraction < 1.0 {
            self.previous.lerp(self.pose(), clamp(fraction, 0.0, 1.0))
        } else {
            self.pose()
        }
    }

    /// Its origin, in metres.
    #[inline]
    pub fn position(&self) -> Position {
        self.state.motion.position
    }

    /// The velocity of its centre of mass, in m/s.
    #[inline]
    pub fn velocity(&self) -> Vec3 {
        self.state.motion.velocity
    }

    /// Its angular velocity, in rad/s.
    #[inline]
    pub fn spin(&self) -> Vec3 {
        self.state.motion.spin
    }

    /// Its mass, centre of mass and inertia. A mover's are the greatest that are allowed.
    #[inline]
    pub fn mass_properties(&self) -> &MassProperties {
        &self.definition.mass
    }

    /// Its shape, or `None` for a compound or a hull. [`World::parts`](super::World::parts) and
    /// [`World::hulls`](super::World::hulls) cover them all.
    #[inline]
    pub fn shape(&self) -> Option<Shape> {
        self.definition.def.shape
    }

    /// The velocity, in m/s, of the point of it that is at `point`.
    #[inline]
    pub fn velocity_at(&self, point: impl Into<Position>) -> Vec3 {
        self.velocity()
            + self.spin().cross(self.mass_properties().lever_arm(&self.pose(), point.into()))
    }

    /// How it bounces and grips.
    #[inline]
    pub fn material(&self) -> Material {
        self.definition.def.material
    }

    /// What it collides with.
    #[inline]
    pub fn layers(&self) -> Layers {
        self.definition.def.layers
    }

    /// How far it reaches from its origin, in metres.
    #[inline]
    pub fn bounding_radius(&self) -> f32 {
        self.definition.outer_radius
    }

    /// The unit normal of the most level surface, of the level or of a body, that pushed it up in
    /// the last step. `None` if it was in the air.
    #[inline]
    pub fn ground(&self) -> Option<Vec3> {
        (self.state.ground != Vec3::ZERO).then_some(self.state.ground)
    }

    /// How often it has been teleported, modulo 256. Do not blend two poses whose counts differ.
    #[inline]
    pub fn teleports(&self) -> u8 {
        self.state.teleports
    }

    /// Whether the last step cut its move short, because it was caught between the level and a
    /// mover, or kept hitting the level. Other bodies never do that to it.
    #[inline]
    pub fn is_jammed(&self) -> bool {
        self.state.is(Status::JAMMED)
    }

    /// Whether it has left the world's bounds. It then neither moves nor collides until it is given
    /// a new motion.
    #[inline]
    pub fn is_out_of_bounds(&self) -> bool {
        self.state.is(Status::OUT_OF_BOUNDS)
    }

    /// Whether it follows a [`Mover`](super::Mover)'s path.
    #[inline]
    pub fn is_mover(&self) -> bool {
        self.definition.class == BodyClass::Kinematic
    }

    /// Whether it is asleep. A mover is while it stands still.
    #[inline]
    pub fn is_asleep(&self) -> bool {
        self.state.is(Status::ASLEEP)
    }

    /// Whether a mover has run into it where it cannot give way.
    #[inline]
    pub fn is_crushed(&self) -> bool {
        self.state.is(Status::CRUSHED)
    }

    /// The zones that it is in, as indices among the level's pieces, in order. A ninth is
    /// reported as [`Limit::Zones`](super::Limit::Zones).
    #[inline]
    pub fn zones(&self) -> &[u32] {
        self.state.inside.zones()
    }

    /// The bodies whose [sensors](super::BodyBuilder::sensor) it is in, in id order. It has room for eight
    /// of these and its zones together.
    #[inline]
    pub fn sensors(&self) -> impl ExactSizeIterator<Item = BodyId> + Clone {
        self.state.inside.sensors().iter().copied().map(BodyId)
    }

    /// Whether the whole of it is a [sensor](super::BodyBuilder::sensor), so that nothing of it is solid.
    #[inline]
    pub fn is_sensor(&self) -> bool {
        self.definition.def.is_sensor
    }

    /// Whether it is a sensor or carries one.
    #[inline]
    pub(super) const fn senses(&self) -> bool {
        self.definition.def.is_sensor | (self.definition.span.sensors() > 0)
    }

    #[inline]
    pub(super) const fn has_to_do_with_sensors(&self) -> bool {
        self.senses() | self.state.inside.has_sensors()
    }

    /// Whether it is one sphere that rolls freely, so that the closed forms apply.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn is_ball(&self) -> bool {
        matches!(self.definition.class, BodyClass::Ball)
    }

    /// How far it reaches from its origin along each of the world's axes, at most.
    #[inline]
    pub(super) fn half_extents(&self) -> Vec3A {
        let (definition, axes) = (&self.definition, Mat3A::from_quat(self.state.motion.rotation));
        (axes.abs() * definition.half_extents.aligned()).min(Vec3A::splat(definition.outer_radius))
    }

    /// How many of a world's part slots it takes.
    pub(crate) const fn part_slots(&self) -> usize {
        self.definition.span.len()
    }

    pub(crate) const fn state(&self) -> &BodyState {
        &self.state
    }
}
