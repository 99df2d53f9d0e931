//! The convex shapes.

use serde::{Deserialize, Serialize};

use crate::InvalidValue;
use crate::dynamics::{HALF_HEIGHT, LENGTH, MassProperties};
use crate::math::{Vec3, max};

/// A solid convex shape, centred on its origin. Radii and half extents are from 0.01 to 1e4 m.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A ball.
    Sphere {
        /// In metres.
        radius: f32,
    },
    /// A cylinder along y with round ends. It is `2 * (half_height + radius)` tall.
    Capsule {
        /// In metres.
        radius: f32,
        /// Half the length of the straight part, in metres. It may be zero.
        half_height: f32,
    },
    /// A box.
    Cuboid {
        /// Half the size along each axis, in metres.
        half_extents: Vec3,
    },
    /// A cylinder along y with flat ends. It is truly round, so it rolls smoothly.
    Cylinder {
        /// In metres.
        radius: f32,
        /// Half its length, in metres.
        half_height: f32,
    },
}

impl Shape {
    /// The mass properties of this shape filled evenly with `mass` kg.
    ///
    /// # Errors
    /// If the mass or a size is out of range.
    pub fn mass_properties(&self, mass: f32) -> Result<MassProperties, InvalidValue> {
        match *self {
            Self::Sphere { radius } => MassProperties::sphere(mass, radius),
            Self::Capsule { radius, half_height } => {
                MassProperties::capsule(mass, radius, half_height)
            }
            Self::Cuboid { half_extents } => MassProperties::cuboid(mass, half_extents),
            Self::Cylinder { radius, half_height } => {
                MassProperties::cylinder(mass, radius, half_height)
            }
        }
    }

    /// A shape is the set of points within a radius of a box, whose sides may be zero. These are that box's half
    /// extents, and the radius. For a cylinder it is the box around it.
    #[inline]
    pub(crate) const fn rounded_box(&self) -> (Vec3, f32) {
        match *self {
            Self::Sphere { radius } => (Vec3::ZERO, radius),
            Self::Capsule { radius, half_height } => (Vec3::new(0.0, half_height, 0.0), radius),
            Self::Cuboid { half_extents } => (half_extents, 0.0),
            Self::Cylinder { radius, half_height } => (Vec3::new(radius, half_height, radius), 0.0),
        }
    }

    /// This, smaller by `inset` on each side. `inset` is less than its inner radius.
    pub(crate) fn shrunk(&self, inset: f32) -> Self {
        self.with_thickness(|size| size - inset)
    }

    /// This, or the thinnest of its sort that is allowed.
    pub(crate) fn thickened(&self) -> Self {
        self.with_thickness(|size| max(size, *LENGTH.0.start()))
    }

    /// Changes the radius or the half extents.
    fn with_thickness(&self, change: impl Fn(f32) -> f32) -> Self {
        match *self {
            Self::Sphere { radius } => Self::Sphere { radius: change(radius) },
            Self::Capsule { radius, half_height } => {
                Self::Capsule { radius: change(radius), half_height }
            }
            Self::Cuboid { half_extents } => {
                Self::Cuboid { half_extents: half_extents.to_array().map(change).into() }
            }
            Self::Cylinder { radius, half_height } => {
                Self::Cylinder { radius: change(radius), half_height: change(half_height) }
            }
        }
    }

    /// This, with the half extents of its [box](Self::rounded_box) scaled along each axis.
    pub(crate) fn with_core_scaled(&self, scale: Vec3) -> Self {
        match *self {
            Self::Sphere { .. } => *self,
            Self::Capsule { radius, half_height } => {
                Self::Capsule { radius, half_height: half_height * scale.y }
            }
            Self::Cuboid { half_extents: Vec3 { x, y, z } } => {
                Self::Cuboid { half_extents: Vec3::new(x * scale.x, y * scale.y, z * scale.z) }
            }
            Self::Cylinder { radius, half_height } => {
                let radius = radius * max(scale.x, scale.z);
                Self::Cylinder { radius, half_height: half_height * scale.y }
            }
        }
    }

    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        match *self {
            Self::Sphere { radius } => LENGTH.check("radius", radius),
            Self::Capsule { radius, half_height } => {
                LENGTH.check("radius", radius)?;
                HALF_HEIGHT.check("half height", half_height)
            }
            Self::Cuboid { half_extents } => {
                half_extents.to_array().iter().try_for_each(|&h| LENGTH.check("half extent", h))
            }
            Self::Cylinder { radius, half_height } => {
                LENGTH.check("radius", radius)?;
                LENGTH.check("half height", half_height)
            }
        }
    }
}
