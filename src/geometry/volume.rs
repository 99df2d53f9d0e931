//! A shape or a hull.

use super::{Hull, Shape, Solid};
use crate::InvalidValue;
use crate::math::{Digest, Pose, Vec3, WorldPose};

/// What a query sweeps or overlaps with. Pass a `&Shape` or a `&Hull` wherever one is asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Volume<'a> {
    /// A sphere, a capsule, a box or a cylinder.
    Shape(Shape),
    /// A convex hull.
    Hull(&'a Hull),
}

impl From<&Shape> for Volume<'_> {
    fn from(shape: &Shape) -> Self {
        Self::Shape(*shape)
    }
}

impl<'a> From<&'a Hull> for Volume<'a> {
    fn from(hull: &'a Hull) -> Self {
        Self::Hull(hull)
    }
}

impl<'a> Volume<'a> {
    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        if let Self::Shape(shape) = self { shape.check() } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn at(&self, pose: &Pose) -> Solid<'a> {
        match self {
            Self::Shape(shape) => Solid::new(shape, pose),
            Self::Hull(hull) => Solid::of_hull(hull.polytope(), pose),
        }
    }

    /// One that the host gave, turned as `pose` is, but at the origin.
    pub(crate) fn checked(&self, pose: &WorldPose) -> Result<Solid<'a>, InvalidValue> {
        self.check()?;
        pose.check()?;
        Ok(self.at(&Pose::new(Vec3::ZERO, pose.rotation.unit())))
    }

    pub(super) fn hash(&self, digest: &mut Digest) {
        match *self {
            Self::Shape(shape) => {
                let (half_extents, radius) = shape.rounded_box();
                // A cylinder has the half extents of a box, so a negative radius tells them apart.
                let is_cylinder = matches!(shape, Shape::Cylinder { .. });
                digest.write_vec3(half_extents).write_f32(if is_cylinder { -1.0 } else { radius });
            }
            Self::Hull(hull) => {
                digest.write_u32(hull.corners().len() as u32);
                hull.corners().for_each(|corner| _ = digest.write_vec3(corner));
            }
        }
    }
}
