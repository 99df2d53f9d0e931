//! The boxes of the broad phase, one at a time and four at a time.

use bytemuck::{Pod, Zeroable};

use crate::geometry::{Aabb, FAR};
use crate::math::{Lanes, Mask, Position, Vec3, Vec3A, Vec3x4};

/// A box is widened by this fraction of its coordinates, for the rounding of a position to `f32`.
const RELATIVE_PADDING: f32 = 4e-7;

/// An axis-aligned box, in SIMD registers.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::world) struct Bounds {
    min: Lanes,
    max: Lanes,
}

/// The boxes of four children. A lane with no child holds [`Bounds::NOTHING`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::world) struct Node {
    pub(super) min: Vec3x4,
    pub(super) max: Vec3x4,
}

impl Bounds {
    /// An inside-out box, which overlaps nothing and changes nothing in a union.
    pub(in crate::world) const NOTHING: Self =
        Self { min: Lanes::splat(FAR), max: Lanes::splat(-FAR) };

    /// Around a box with half extents `reach`, as its centre moves from `start` by `displacement`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::world) fn of_move(start: Position, displacement: Vec3A, reach: Vec3A) -> Self {
        // The large part is added last. Each corner is then rounded just once, which keeps the order of any two.
        // So far from the origin, boxes need not grow by their coordinates' rounding.
        let (nearest, rest) = start.split();
        let (nearest, start, reach) = (nearest.lanes(), rest.lanes(), reach.lanes());
        let end = start + displacement.lanes();
        let reach = reach + (start.abs() + end.abs() + reach) * Lanes::splat(RELATIVE_PADDING);
        Self { min: nearest + (start.min(end) - reach), max: nearest + (start.max(end) + reach) }
    }

    #[inline]
    pub(in crate::world) fn overlaps(&self, other: &Self) -> bool {
        (self.min.le(other.max) & other.min.le(self.max)).first_three()
    }

    #[inline]
    pub(super) fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub(super) fn contains(&self, other: &Self) -> bool {
        (self.min.le(other.min) & other.max.le(self.max)).first_three()
    }

    #[inline]
    pub(super) fn center(&self) -> Vec3 {
        Vec3A::from_lanes(self.min + self.max).packed() * 0.5
    }
}

impl From<&Aabb> for Bounds {
    #[inline]
    fn from(aabb: &Aabb) -> Self {
        Self { min: aabb.min.lanes(), max: aabb.max.lanes() }
    }
}

impl From<Bounds> for Aabb {
    #[inline]
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { min: Vec3A::from_lanes(min).packed(), max: Vec3A::from_lanes(max).packed() }
    }
}

impl Node {
    pub(super) const EMPTY: Self =
        Self { min: Vec3x4::splat(Vec3::splat(FAR)), max: Vec3x4::splat(Vec3::splat(-FAR)) };

    /// The same box in every lane.
    #[inline]
    pub(super) fn splat(bounds: &Bounds) -> Self {
        let splat = |corner| Vec3x4::splat(Vec3A::from_lanes(corner).packed());
        Self { min: splat(bounds.min), max: splat(bounds.max) }
    }

    /// The node whose children are these.
    #[inline]
    pub(super) fn over(children: [&Self; 4]) -> Self {
        let across = |part: fn(&Self) -> Lanes, join: fn(Lanes, Lanes) -> Lanes| {
            let [a, b, c, d] = Lanes::transpose(children.map(part));
            join(join(a, b), join(c, d))
        };
        Self {
            min: Vec3x4 {
                x: across(|child| child.min.x, Lanes::min),
                y: across(|child| child.min.y, Lanes::min),
                z: across(|child| child.min.z, Lanes::min),
            },
            max: Vec3x4 {
                x: across(|child| child.max.x, Lanes::max),
                y: across(|child| child.max.y, Lanes::max),
                z: across(|child| child.max.z, Lanes::max),
            },
        }
    }

    #[inline]
    pub(super) fn get(&self, lane: usize) -> Bounds {
        let rows: &[[f32; 4]; 6] = bytemuck::must_cast_ref(self);
        let corner = |first: usize| {
            Lanes::new([rows[first][lane], rows[first + 1][lane], rows[first + 2][lane], 0.0])
        };
        Bounds { min: corner(0), max: corner(3) }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn set(&mut self, lane: usize, bounds: &Bounds) {
        let rows: &mut [[f32; 4]; 6] = bytemuck::must_cast_mut(self);
        let (min, max) = (bounds.min.to_array(), bounds.max.to_array());
        for axis in 0..3 {
            (rows[axis][lane], rows[axis + 3][lane]) = (min[axis], max[axis]);
        }
    }

    /// The lanes in which the two nodes' boxes overlap.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn overlaps(&self, other: &Self) -> Mask {
        let reaches =
            |min: &Vec3x4, max: &Vec3x4| min.x.le(max.x) & min.y.le(max.y) & min.z.le(max.z);
        reaches(&self.min, &other.max) & reaches(&other.min, &self.max)
    }

    /// This node with each box moved down a lane, and the first moved to the last.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn rotated(&self) -> Self {
        Self { min: self.min.rotated(), max: self.max.rotated() }
    }
}
