//! What the skater and the walker share: how an upright capsule finds the ground, slopes and steps.
//!
//! The world's step does all the colliding. Before it, a controller [looks around](Character::survey) once, decides
//! [what it stands on](Character::footing), and queues [pushes](Pushes).

mod footing;
mod kerb;
mod pushes;
mod settings;
mod survey;

pub(super) use footing::{Footing, SAME_RAMP_COSINE, Stance};
pub(super) use kerb::LEAST_SUPPORT;
pub(super) use pushes::Pushes;
pub(super) use settings::Build;
pub(super) use survey::{Surface, Survey};

use crate::InvalidValue;
use crate::geometry::Shape;
use crate::math::{Mat3, Vec3, cos};
use crate::world::{Body, BodyView, SLOP};

/// A surface this near, in metres, is being touched.
pub(super) const TOUCH: f32 = 0.02;
/// A surface this near, in metres, is one that the world's step will rest the body on.
pub(super) const CONTACT: f32 = SLOP;

/// Ground at exactly the slope limit counts as within it, by this much of the cosine.
const SLOPE_ROUNDING: f32 = 1e-5;

/// What a controller remembers of the ground.
#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub(super) is_grounded: bool,
    /// For how many ticks something has held it up that is not ground.
    pub(super) wedged_ticks: u8,
    /// The normal of the last face that it stood on, in 127ths, or zero.
    pub(super) slope: [i8; 3],
}

/// What carries a character along.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gait {
    /// Its momentum, which takes it up steep ramps and off sharp crests.
    Rolling,
    /// Its legs, which follow any ground within the slope limit.
    Walking,
}

/// A capsule as it stands at the start of a tick. All vectors are in the world frame.
pub(super) struct Character<'s, 'w, 'a> {
    pub(super) build: &'s Build,
    pub(super) view: &'s BodyView<'w, 'a>,
    pub(super) body: &'s Body,
    /// As the last tick left it.
    memory: Memory,
    gait: Gait,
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
    /// The cosine of the slope limit.
    least_level: f32,
}

impl<'s, 'w, 'a> Character<'s, 'w, 'a> {
    pub(super) fn new(
        build: &'s Build,
        view: &'s BodyView<'w, 'a>,
        (memory, gait): (Memory, Gait),
    ) -> Result<Self, InvalidValue> {
        let (body, config) = (view.body(), view.config());
        let Some(Shape::Capsule { radius, half_height }) = body.shape() else {
            let name = if gait == Gait::Rolling { "a skater's body" } else { "a walker's body" };
            return Err(InvalidValue::new(name, "a capsule"));
        };
        let (axes, up) = (Mat3::from_quat(body.pose().rotation), body.up_in(config));
        Ok(Self {
            build,
            view,
            body,
            memory,
            gait,
            dt: config.dt(),
            up,
            gravity: body.gravity_in(config),
            radius,
            half_height,
            axis: axes.y_axis,
            forward: axes.z_axis,
            foot: axes.y_axis * -half_height,
            slope: Vec3::from(memory.slope.map(f32::from)).try_normalize().unwrap_or(up),
            least_level: cos(build.max_slope) - SLOPE_ROUNDING,
        })
    }

    /// Whether a surface with this normal is within the slope limit.
    #[inline]
    pub(super) fn can_stand_on(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.least_level
    }

    /// What to remember of a footing for the next tick.
    pub(super) fn memory_of(&self, footing: &Footing) -> Memory {
        let is_grounded = footing.stance != Stance::Airborne;
        let slope = if is_grounded { in_127ths(footing.slope) } else { self.memory.slope };
        Memory { is_grounded, wedged_ticks: self.wedged_ticks(), slope }
    }
}

pub(super) fn in_127ths(unit: Vec3) -> [i8; 3] {
    unit.to_array().map(|part| nearest(part * 127.0) as i8)
}

/// A value that a cast, which truncates, takes to the nearest whole number.
pub(super) fn nearest(value: f32) -> f32 {
    value + 0.5_f32.copysign(value)
}
