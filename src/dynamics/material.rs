//! How surfaces bounce and grip.

use serde::{Deserialize, Serialize};

use crate::InvalidValue;
use crate::invalid::Allowed;
use crate::math::{max, sqrt};

const RESTITUTION: Allowed = Allowed(0.0..=1.0, "from 0 to 1");
const FRICTION: Allowed = Allowed(0.0..=100.0, "from 0 to 100");

/// How a surface bounces and grips.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    restitution: f32,
    friction: f32,
}

impl Material {
    /// No bounce, and a friction of 0.5.
    pub const DEFAULT: Self = Self::new(0.0, 0.5);

    /// A material with `restitution` from 0 to 1 and Coulomb `friction` from 0 to 100. Whatever
    /// takes the material checks these ranges.
    pub const fn new(restitution: f32, friction: f32) -> Self {
        Self { restitution, friction }
    }

    /// The speed at which contact points part, over the speed at which they met.
    pub const fn restitution(&self) -> f32 {
        self.restitution
    }

    /// The greatest ratio of friction to normal force.
    pub const fn friction(&self) -> f32 {
        self.friction
    }

    /// The material of a contact between two surfaces, in either order: the greater restitution, so
    /// that a rubber ball bounces on anything, and the geometric mean of friction, so that anything
    /// slides on ice.
    #[inline]
    #[must_use]
    pub fn combine(self, other: Self) -> Self {
        Self::new(max(self.restitution, other.restitution), sqrt(self.friction * other.friction))
    }

    /// This material with no bounce.
    #[inline]
    pub(crate) const fn inelastic(self) -> Self {
        Self::new(0.0, self.friction)
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        RESTITUTION.check("restitution", self.restitution)?;
        FRICTION.check("friction", self.friction)
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::DEFAULT
    }
}
