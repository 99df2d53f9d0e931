//! The gravity that acts on one body, and which way is up for it.

use super::config::MAX_GRAVITY;
use super::state::Status;
use super::tolerance::UNFELT_GRAVITY_CHANGE;
use super::{Body, BodyMut, WorldConfig};
use crate::InvalidValue;
use crate::math::Vec3;

impl Body {
    /// The gravity that it has been [given](BodyMut::set_gravity) in place of the world's, in m/s².
    #[inline]
    pub fn own_gravity(&self) -> Option<Vec3> {
        self.state.pushes.gravity()
    }

    /// Its own gravity or the world's, before its scale.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn gravity_field(&self, config: &WorldConfig) -> Vec3 {
        self.own_gravity().unwrap_or(config.gravity)
    }

    #[inline]
    pub(crate) fn gravity_in(&self, config: &WorldConfig) -> Vec3 {
        self.gravity_field(config) * self.definition.def.gravity_scale
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn up_in(&self, config: &WorldConfig) -> Vec3 {
        self.own_gravity().map_or(config.up, |gravity| against(gravity, config))
    }
}

#[inline(never)]
fn against(gravity: Vec3, config: &WorldConfig) -> Vec3 {
    (-gravity).normalize_or(config.up).flushed()
}

impl BodyMut<'_> {
    /// Gives the body a gravity of its own, in m/s², or with `None` the world's again. It lasts until it
    /// is set anew, even through a teleport, and the body's gravity scale applies to it.
    ///
    /// Up is then against that gravity, for the body's [ground](Body::ground) and for its controller. If the
    /// gravity is zero, up is the world's.
    ///
    /// It may be set on every tick. A sleeper ignores a change of under 0.2%, and any other wakes it. It does
    /// nothing to a mover.
    ///
    /// ```
    /// use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
    /// use backspin::geometry::{Level, Piece, Shape};
    /// use backspin::{dynamics::Motion, math::{Pose, Vec3}};
    ///
    /// let planet = Level::new(&[Piece::solid(Shape::Sphere { radius: 50.0 }, Pose::IDENTITY)])?;
    /// let mut world = World::new(WorldConfig::new(), 1)?;
    /// world.insert(BodyId(0), &BodyBuilder::new(), Motion::at(Vec3::X * 51.0))?;
    /// for _ in 0..180 {
    ///     let mut body = world.body_mut(BodyId(0))?;
    ///     let down = -body.position().to_vec3().normalize_or(Vec3::Y);
    ///     body.set_gravity(down * 9.81)?;
    ///     world.step(&planet);
    /// }
    /// let landed = world.body(BodyId(0))?;
    /// assert!(landed.is_asleep() && landed.ground() == Some(Vec3::X));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If it is not finite, or is over 1e4 m/s² on some axis.
    pub fn set_gravity(&mut self, gravity: impl Into<Option<Vec3>>) -> Result<(), InvalidValue> {
        let gravity = gravity.into();
        let is_in_range = gravity.is_none_or(|it| it.is_within(MAX_GRAVITY));
        InvalidValue::require(is_in_range, "gravity", "finite and within 1e4 m/s²")?;
        let is_felt = match (self.own_gravity(), gravity) {
            (Some(old), Some(new)) => {
                old.distance(new.flushed()) > UNFELT_GRAVITY_CHANGE * old.length()
            }
            (old, new) => old != new,
        };
        let (is_mover, state) = (self.is_mover(), &mut self.body.state);
        if !is_mover && (is_felt || !state.is(Status::ASLEEP)) {
            state.pushes.set_gravity(gravity);
            state.pushes.trigger |= state.is(Status::ASLEEP);
        }
        Ok(())
    }

    /// The acceleration that gravity gives it, in m/s²: its own gravity or the world's, times its gravity scale.
    #[inline]
    pub fn gravity(&self) -> Vec3 {
        self.gravity_in(self.config)
    }

    /// The unit vector that points up for it: against its own gravity, or else the world's up.
    #[inline]
    pub fn up(&self) -> Vec3 {
        self.up_in(self.config)
    }
}
