//! A part slot, and how parts, hulls, joints and a mover's legs are laid out in a run of them.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::item::Item;
use super::joint::JointRecord;
use super::leg::Leg;
use super::part_box::TreeEntry;
use super::{Easing, Joint};
use crate::geometry::{Part, Polytope, Shape, Solid};
use crate::math::{Lanes, Pose, Position, Quat, Vec3, WorldPose};

const CELLS_PER_SLOT: usize = size_of::<PartSlot>() / size_of::<Lanes>();
/// A joint's record takes this many of its slots. The rest are left free at the end of the pool, for the step.
pub(super) const RECORD_SLOTS: usize = size_of::<JointRecord>().div_ceil(size_of::<PartSlot>());
#[allow(dead_code, reason = "Rust 1.88 overlooks a use in a `const` assertion")]
pub(super) const JOINT_WORK_CELLS: usize = (Joint::PART_SLOTS - RECORD_SLOTS) * CELLS_PER_SLOT;

/// Plain memory for one part or one sensor part. A leg of a mover's path fills one too, and a joint or the cells of
/// a hull run on through several.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct PartSlot {
    pub(super) position: Vec3,
    pub(super) mass: f32,
    pub(super) rotation: [f32; 4],
    pub(super) sizes: Vec3,
    pub(super) form: u32,
    /// Where a hull starts, among its body's slots.
    pub(super) hull: u32,
    pub(super) padding: [u32; 2],
    /// Only the slots of parts use it.
    pub(super) tree: TreeEntry,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LegRecord {
    pub(super) position: [f64; 3],
    pub(super) rotation: [f32; 4],
    pub(super) ticks: u32,
    pub(super) easing: u32,
}

/// How many slots a hull with so many corners takes, besides that of its part.
pub(super) const fn hull_slots(corners: usize) -> usize {
    Polytope::cells_for(corners).div_ceil(CELLS_PER_SLOT)
}

/// The record at the front of some slots.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn front<T: Pod>(slots: &[PartSlot]) -> &T {
    bytemuck::from_bytes(&bytemuck::must_cast_slice(slots)[..size_of::<T>()])
}

pub(super) fn set_front<T: Pod>(slots: &mut [PartSlot], record: &T) {
    bytemuck::must_cast_slice_mut(slots)[..size_of::<T>()]
        .copy_from_slice(bytemuck::bytes_of(record));
}

impl PartSlot {
    pub(super) const EMPTY: Self = bytemuck::must_cast([0_u32; 4 * CELLS_PER_SLOT]);
    pub(super) const HULL: u32 = 4;

    pub(super) fn of_shape(shape: &Shape, pose: &Pose, mass: f32) -> Self {
        let (form, sizes) = match *shape {
            Shape::Sphere { radius } => (0, Vec3::splat(radius)),
            Shape::Capsule { radius, half_height } => (1, Vec3::new(radius, half_height, 0.0)),
            Shape::Cuboid { half_extents } => (2, half_extents),
            Shape::Cylinder { radius, half_height } => (3, Vec3::new(radius, half_height, 0.0)),
        };
        Self { sizes, ..Self::placed(form, pose, mass) }
    }

    pub(super) fn placed(form: u32, pose: &Pose, mass: f32) -> Self {
        Self {
            position: pose.position,
            mass,
            rotation: pose.rotation.to_array(),
            form,
            ..Self::EMPTY
        }
    }

    /// `None` for a hull.
    #[inline]
    pub(super) const fn shape(&self) -> Option<Shape> {
        let Vec3 { x: radius, y: half_height, .. } = self.sizes;
        match self.form {
            0 => Some(Shape::Sphere { radius }),
            1 => Some(Shape::Capsule { radius, half_height }),
            2 => Some(Shape::Cuboid { half_extents: self.sizes }),
            3 => Some(Shape::Cylinder { radius, half_height }),
            _ => None,
        }
    }

    #[inline]
    pub(super) const fn pose(&self) -> Pose {
        let [x, y, z, w] = self.rotation;
        Pose::new(self.position, Quat::from_xyzw(x, y, z, w))
    }

    #[inline]
    pub(super) fn part(&self) -> Option<Part> {
        Some(Part::new(self.shape()?, self.pose(), self.mass))
    }

    /// `slots` start with its body's.
    #[inline]
    fn polytope<'p>(&self, slots: &'p [PartSlot]) -> Polytope<'p> {
        Polytope::new(bytemuck::must_cast_slice(&slots[self.hull as usize..]))
    }

    /// The centre of its shape or hull, in its body's frame.
    #[inline]
    pub(super) fn center(&self, slots: &[PartSlot]) -> Vec3 {
        if self.form == Self::HULL {
            self.solid(slots, &self.pose()).center()
        } else {
            self.position
        }
    }

    /// Its shape or hull, were that at `pose`.
    #[inline]
    pub(super) fn solid<'p>(&self, slots: &'p [PartSlot], pose: &Pose) -> Solid<'p> {
        match self.shape() {
            Some(shape) => Solid::new(&shape, pose),
            None => Solid::of_hull(self.polytope(slots), pose),
        }
    }

    /// The items of a hull.
    pub(super) fn hull_items<'p>(
        &self,
        slots: &'p [PartSlot],
    ) -> impl Iterator<Item = Item> + Clone + use<'p> {
        let corners = self.polytope(slots).corners();
        let head = Item::Hull(self.pose(), self.mass, corners.len() as u8);
        [head].into_iter().chain(corners.map(Item::Corner))
    }

    /// Whether it holds `part`. A game asks this of every part on every tick, so it works in lanes.
    #[inline]
    pub(super) fn holds(&self, part: &Part) -> bool {
        let numbers = |Pose { position: Vec3 { x, y, z }, rotation }: Pose, mass| {
            [Lanes::new([x, y, z, mass]), Lanes::new(rotation.to_array())]
        };
        let ([a, b], [c, d]) = (numbers(self.pose(), self.mass), numbers(part.pose, part.mass));
        (a.le(c) & c.le(a) & b.le(d) & d.le(b)).all() && self.shape() == Some(part.shape)
    }

    #[inline]
    pub(super) fn leg(&self) -> Leg {
        let &LegRecord { position, rotation: [x, y, z, w], ticks, easing } =
            front(core::slice::from_ref(self));
        let end = WorldPose::new(Position::from(position), Quat::from_xyzw(x, y, z, w));
        Leg { end, ticks, easing: Easing::ALL[easing as usize % Easing::ALL.len()] }
    }
}

/// The joints in the slots of a [`Span::joint_range`].
#[inline]
pub(super) fn joints_in(slots: &[PartSlot]) -> impl Iterator<Item = &JointRecord> + Clone {
    slots.chunks_exact(RECORD_SLOTS).map(front)
}

/// Where one body's slots are: those of its parts, with any hulls last, of its sensor parts, legs and joints, and
/// then the cells of those hulls.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) parts: u16,
    /// The number of sensor parts, and above it that of joints.
    extras: u8,
    pub(super) legs: u8,
    pub(super) hull_slots: u16,
}

impl Span {
    pub(super) const EMPTY: Self = Self::new(0, [0; 3], 0);

    /// Its start is left for the pool to set.
    pub(super) const fn new(parts: u16, [sensors, legs, joints]: [u8; 3], hull_slots: u16) -> Self {
        Self { start: 0, parts, extras: sensors | joints << 4, legs, hull_slots }
    }

    #[inline]
    pub(super) const fn sensors(&self) -> u8 {
        self.extras & 15
    }

    #[inline]
    pub(super) const fn joints(&self) -> u8 {
        self.extras >> 4
    }

    #[inline]
    pub(super) const fn has_hulls(&self) -> bool {
        self.hull_slots != 0
    }

    /// How many slots it claims, with those that its joints leave free.
    pub(super) const fn len(&self) -> usize {
        self.stored() + self.joints() as usize * (Joint::PART_SLOTS - RECORD_SLOTS)
    }

    pub(super) const fn stored(&self) -> usize {
        self.range().end - self.start as usize
    }

    #[inline]
    pub(super) const fn range(&self) -> Range<usize> {
        self.start as usize..self.joint_range().end + self.hull_slots as usize
    }

    #[inline]
    pub(super) const fn part_range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.parts as usize
    }

    #[inline]
    pub(super) const fn sensor_range(&self) -> Range<usize> {
        self.part_range().end..self.part_range().end + self.sensors() as usize
    }

    #[inline]
    pub(super) const fn leg_range(&self) -> Range<usize> {
        self.sensor_range().end..self.sensor_range().end + self.legs as usize
    }

    #[inline]
    pub(super) const fn joint_range(&self) -> Range<usize> {
        self.leg_range().end..self.leg_range().end + self.joints() as usize * RECORD_SLOTS
    }
}
