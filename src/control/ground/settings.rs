//! The settings that the skater and the walker share.

use crate::InvalidValue;
use crate::control::jump::GRACE;
use crate::control::ranges::SPEED;
use crate::dynamics::{MASS, Material};
use crate::invalid::Allowed;
use crate::world::BodyBuilder;

const RADIUS: Allowed = Allowed(0.05..=10.0, "from 0.05 to 10 m");
const SLOPE: Allowed = Allowed(0.0..=1.5, "from 0 to 1.5 radians");
const DISTANCE: Allowed = Allowed(0.0..=10.0, "from 0 to 10 m");

/// How far ahead, in metres, it can see a body that it may have to step onto.
const FORESIGHT: f32 = 0.5;

/// A character's body, and the ground that it can take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::control) struct Build {
    pub(in crate::control) radius: f32,
    pub(in crate::control) height: f32,
    pub(in crate::control) mass: f32,
    pub(in crate::control) jump_speed: f32,
    pub(in crate::control) jump_grace: f32,
    pub(in crate::control) max_slope: f32,
    pub(in crate::control) step_height: f32,
    pub(in crate::control) ground_snap: f32,
}

impl Build {
    /// Describes a capsule about its origin that only the controller turns. It has no friction, since the controller
    /// supplies that.
    pub(in crate::control) fn body<'b, const PARTS: usize>(
        &self,
        half_height: f32,
        out: &'b mut BodyBuilder<PARTS>,
    ) -> &'b mut BodyBuilder<PARTS> {
        out.capsule(self.radius, half_height).mass(self.mass);
        out.material(Material::new(0.0, 0.0)).lock_rotation([true; 3])
    }

    /// Half the straight part of a capsule of this whole height.
    pub(in crate::control) const fn half_height(&self, height: f32) -> f32 {
        0.5 * height - self.radius
    }

    /// What its view needs for it to stand on other bodies.
    pub(in crate::control) const fn reach(&self) -> f32 {
        self.ground_snap + FORESIGHT
    }

    pub(in crate::control) fn check(&self) -> Result<(), InvalidValue> {
        RADIUS.check("radius", self.radius)?;
        Allowed(2.0 * self.radius..=100.0, "from twice the radius to 100 m")
            .check("height", self.height)?;
        MASS.check("mass", self.mass)?;
        SPEED.check("jump speed", self.jump_speed)?;
        GRACE.check("jump grace", self.jump_grace)?;
        SLOPE.check("max slope", self.max_slope)?;
        DISTANCE.check("step height", self.step_height)?;
        DISTANCE.check("ground snap", self.ground_snap)
    }
}
