//! A body, as the host pushes it.

use core::fmt;
use core::ops::Deref;

use super::body_set::Order;
use super::state::Contact;
use super::tolerance::WARM_START_COSINE;
use super::{Body, WorldConfig};
use crate::InvalidValue;
use crate::dynamics::MAX_LOAD;
use crate::math::{Position, Vec3};

/// A body that can be pushed.
///
/// Pushes add up, and act in the next step: until then every body reads as it stood at the start of
/// the tick, whatever the order in which controllers run. They are in the world frame, are saved
/// with the state, and are limited to about 1e18. They wake a body, and do nothing to a mover.
///
/// Each method fails, and changes nothing, if a vector is not finite.
///
/// ```
/// use backspin::dynamics::Motion;
/// use backspin::geometry::Level;
/// use backspin::math::Vec3;
/// use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
///
/// let mut world = World::new(WorldConfig::new().with_gravity(Vec3::ZERO), 1)?;
/// world.insert(BodyId(0), BodyBuilder::new().mass(2.0), Motion::at(Vec3::ZERO))?;
/// world.body_mut(BodyId(0))?.apply_impulse(Vec3::X * 6.0)?;
/// world.step(&Level::empty());
/// assert_eq!(world.body(BodyId(0))?.velocity(), Vec3::X * 3.0);
/// # Ok::<(), backspin::world::WorldError>(())
/// ```
pub struct BodyMut<'a> {
    pub(super) body: &'a mut Body,
    pub(super) config: &'a WorldConfig,
    /// The bodies in the slots before its own, and in those after it.
    pub(super) others: [&'a [Body]; 2],
    pub(super) order: Order<'a>,
}

#[allow(clippy::missing_errors_doc, reason = "stated once, on the type")]
impl BodyMut<'_> {
    /// The settings of the world that it is in.
    #[inline]
    pub fn config(&self) -> &WorldConfig {
        self.config
    }

    /// Adds a force through the centre of mass, in newtons, for the whole of the next tick.
    #[inline]
    pub fn apply_force(&mut self, force: Vec3) -> Result<(), InvalidValue> {
        add(&mut self.body.state.pushes.force, force, "force")
    }

    /// Adds a torque, in N m, for the whole of the next tick.
    #[inline]
    pub fn apply_torque(&mut self, torque: Vec3) -> Result<(), InvalidValue> {
        add(&mut self.body.state.pushes.torque, torque, "torque")
    }

    /// Adds an impulse through the centre of mass, in N s, at the start of the next tick.
    #[inline]
    pub fn apply_impulse(&mut self, impulse: Vec3) -> Result<(), InvalidValue> {
        add(&mut self.body.state.pushes.impulse, impulse, "impulse")
    }

    /// Adds an angular impulse, in N m s, at the start of the next tick.
    #[inline]
    pub fn apply_angular_impulse(&mut self, impulse: Vec3) -> Result<(), InvalidValue> {
        let change = self.spin_change(impulse.checked_load("angular impulse")?.aligned()).packed();
        self.add_spin(change)
    }

    /// Adds to the spin, in rad/s, at the start of the next tick, about locked axes too.
    #[inline]
    pub fn add_spin(&mut self, change: Vec3) -> Result<(), InvalidValue> {
        add(&mut self.body.state.pushes.spin_change, change, "spin")
    }

    /// Moves the body this much further in the next tick, in metres, without giving it speed. It
    /// does not go through anything, and the tick's first impact ends the shift. This is how a
    /// controller steps up a kerb, or keeps to the ground over a crest.
    #[inline]
    pub fn shift(&mut self, displacement: Vec3) -> Result<(), InvalidValue> {
        add(&mut self.body.state.pushes.shift, displacement, "shift")
    }

    /// Starts a mover that is waiting for its trigger, in the next tick. On one that is under way it
    /// does nothing, and any other body it only wakes.
    #[inline]
    pub fn trigger(&mut self) {
        self.body.state.pushes.trigger = true;
    }

    /// Adds a force that acts at `point`, and the torque that it causes.
    pub fn apply_force_at(
        &mut self,
        force: Vec3,
        point: impl Into<Position>,
    ) -> Result<(), InvalidValue> {
        let torque = self.moment(force.checked_load("force")?, point.into())?;
        self.apply_force(force).and_then(|()| self.apply_torque(torque))
    }

    /// Adds an impulse that acts at `point`, and the angular impulse that it causes.
    pub fn apply_impulse_at(
        &mut self,
        impulse: Vec3,
        point: impl Into<Position>,
    ) -> Result<(), InvalidValue> {
        let angular = self.moment(impulse.checked_load("impulse")?, point.into())?;
        self.apply_impulse(impulse).and_then(|()| self.apply_angular_impulse(angular))
    }

    /// The velocity of its [ground](Body::ground) at `point`. That is zero unless it holds a contact
    /// there with a body that it still touches, or is a ball on a conveyor.
    pub(crate) fn ground_velocity(&self, point: Position) -> Vec3 {
        let ([before, after], ground) = (self.others, self.state.ground);
        let body_of = |contact: &Contact| {
            let slot = self.order.slot_of(contact.other()?)?;
            before.get(slot).or_else(|| after.get(slot.checked_sub(before.len() + 1)?))
        };
        let mut contacts = self.state.contacts.iter();
        let under = contacts.find(|contact| contact.normal().dot(ground) > WARM_START_COSINE);
        let carrier = under.and_then(body_of).filter(|other| other.may_touch(self));
        let belt = || under.and_then(Contact::belt).unwrap_or_default();
        carrier.map_or_else(belt, |other| other.velocity_at(point))
    }

    fn moment(&self, load: Vec3, point: Position) -> Result<Vec3, InvalidValue> {
        point.check("point")?;
        Ok(self.mass_properties().lever_arm(&self.pose(), point).cross(load))
    }
}

#[inline]
fn add(total: &mut Vec3, push: Vec3, name: &'static str) -> Result<(), InvalidValue> {
    let sum = total.aligned() + push.aligned();
    *total = if sum.is_within(MAX_LOAD) {
        sum.flushed().packed()
    } else {
        sum.packed().checked_load(name)?
    };
    Ok(())
}

impl Deref for BodyMut<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl fmt::Debug for BodyMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BodyMut").field("body", &self.body).finish_non_exhaustive()
    }
}
