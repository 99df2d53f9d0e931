//! What a body has in the pool, as a builder, the pool and a saved world each list it.

use super::Joint;
use super::leg::Leg;
use crate::InvalidValue;
use crate::geometry::{Corners, Hull, Part, Shape};
use crate::math::{Pose, Vec3};

/// They come in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Item {
    Part(Part),
    /// Its pose, its mass, and how many corners follow it.
    Hull(Pose, f32, u8),
    Corner(Vec3),
    Sensor(Shape, Pose),
    Leg(Leg),
    Joint(Joint),
}

impl Item {
    pub(super) const fn is_solid(&self) -> bool {
        matches!(self, Self::Part(_) | Self::Hull(..) | Self::Corner(_))
    }

    #[inline]
    pub(super) const fn leg(self) -> Option<Leg> {
        if let Self::Leg(leg) = self { Some(leg) } else { None }
    }
}

/// Takes the hull whose head has just come from `items`.
pub(super) fn take_hull(
    items: &mut dyn Iterator<Item = Item>,
    len: u8,
) -> Result<Hull, InvalidValue> {
    Hull::of_corners(&take_corners(items, len))
}

pub(super) fn take_corners(items: &mut dyn Iterator<Item = Item>, len: u8) -> Corners {
    let corner = |item| if let Item::Corner(corner) = item { Some(corner) } else { None };
    items.take(usize::from(len).min(Hull::MAX_CORNERS)).filter_map(corner).collect()
}
