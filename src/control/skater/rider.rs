//! One skater as it stands at the start of a tick, and what is planned for it.

use super::{SkaterController, SkaterInput, SkaterState};
use crate::InvalidValue;
use crate::control::stick;
use crate::geometry::Shape;
use crate::math::{Mat3, Vec3, cos};
use crate::world::{Body, BodyView, SLOP};

/// A surface this near, in metres, is being touched.
pub(super) const TOUCH: f32 = 0.02;
/// A surface this near, in metres, is one that the world's step will rest the body on.
pub(super) const CONTACT: f32 = SLOP;

/// Ground at exactly the slope limit counts as within it, by this much of the cosine.
const SLOPE_ROUNDING: f32 = 1e-5;
/// Directions whose cosine is within this of -1 have no one shortest turn between them.
const OPPOSITE: f32 = 1e-3;

/// All vectors are in the world frame.
pub(super) struct Rider<'s, 'w, 'a> {
    pub(super) settings: &'s SkaterController,
    pub(super) view: &'s BodyView<'w, 'a>,
    pub(super) body: &'s Body,
    /// As the last tick left it.
    pub(super) state: SkaterState,
    pub(super) input: SkaterInput,
    pub(super) dt: f32,
    pub(super) up: Vec3,
    pub(super) gravity: Vec3,
    pub(super) radius: f32,
    pub(super) half_height: f32,
    /// Towards its head.
    pub(super) axis: Vec3,
    pub(super) forward: Vec3,
    /// The centre of the capsule's lower end, from the body's origin.
    pub(super) foot: Vec3,
    /// The normal of the last face that it stood on, or up.
    pub(super) slope: Vec3,
    /// The stick as a level vector, whose length is the tilt.
    stick: Vec3,
    /// The cosine of the slope limit.
    least_level: f32,
}

/// What the controller does to the body in one tick.
pub(super) struct Plan {
    /// What the tick starts with, relative to the ground.
    pub(super) velocity: Vec3,
    /// On top of gravity, throughout the tick.
    pub(super) acceleration: Vec3,
    /// The part of gravity that the ground does not bear, and leaves to the blades.
    pub(super) pull: Vec3,
    pub(super) shift: Vec3,
    /// How far it turns about its own axis, in radians.
    pub(super) yaw: f32,
    /// The acceleration of its carve, towards its +x axis.
    pub(super) swerve: f32,
    /// How hard it pushes, from 0 to 1.
    pub(super) effort: f32,
    pub(super) is_swinging: bool,
}

impl<'s, 'w, 'a> Rider<'s, 'w, 'a> {
    pub(super) fn new(
        settings: &'s SkaterController,
        view: &'s BodyView<'w, 'a>,
        state: SkaterState,
        input: SkaterInput,
    ) -> Result<Self, InvalidValue> {
        settings.check()?;
        InvalidValue::require(view.reach() >= settings.reach(), "reach", "at least the skater's")?;
        let (body, config) = (view.body(), view.config());
        let Some(Shape::Capsule { radius, half_height }) = body.shape() else {
            return Err(InvalidValue::new("a skater's body", "a capsule"));
        };
        let (axes, up) = (Mat3::from_quat(body.pose().rotation), body.up_in(config));
        Ok(Self {
            settings,
            view,
            body,
            state,
            input,
            dt: config.dt(),
            up,
            gravity: body.gravity_in(config),
            radius,
            half_height,
            axis: axes.y_axis,
            forward: axes.z_axis,
            foot: axes.y_axis * -half_height,
            slope: state.slope().unwrap_or(up),
            stick: stick::direction(input.stick, up),
            least_level: cos(settings.max_slope) - SLOPE_ROUNDING,
        })
    }

    /// Whether a surface with this normal is within the slope limit.
    #[inline]
    pub(super) fn can_stand_on(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.least_level
    }

    /// Where its blades point, on ground with this normal.
    pub(super) fn blades(&self, normal: Vec3) -> Vec3 {
        carried_over(self.forward, self.axis, normal)
    }

    /// Where the stick points, on ground with this normal. Its length is the tilt.
    #[inline]
    pub(super) fn wish(&self, normal: Vec3) -> Vec3 {
        carried_over(self.stick, self.up, normal)
    }

    /// How hard the player wants to push, from 0 to 1.
    pub(super) fn effort(&self) -> f32 {
        if self.input.brake { 0.0 } else { f32::from(self.input.push) / 255.0 }
    }
}

/// A vector across the unit vector `from`, after the shortest turn that takes that to `to`.
fn carried_over(vector: Vec3, from: Vec3, to: Vec3) -> Vec3 {
    let nearness = 1.0 + from.dot(to);
    if nearness < OPPOSITE {
        return vector.reject_from(to);
    }
    vector - (from + to) * (vector.dot(to) / nearness)
}
