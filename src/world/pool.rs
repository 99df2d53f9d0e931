//! What is too big for a body's slot: the parts of compounds, hulls, the paths of movers, and joints.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::item::{Item, take_corners};
use super::joint::JointRecord;
use super::part_tree::{self, TreeEntry};
use super::route::Leg;
use super::{Body, Easing, Joint, WorldError};
use crate::geometry::{Part, Polytope, Shape, Solid};
use crate::math::{Lanes, Pose, Position, Quat, Vec3, WorldPose};
use crate::storage::Storage;

const CELLS_PER_SLOT: usize = size_of::<PartSlot>() / size_of::<Lanes>();
/// A joint's record takes this many of its slots. The rest are left free at the end of the pool, for the step.
const RECORD_SLOTS: usize = size_of::<JointRecord>().div_ceil(size_of::<PartSlot>());
pub(super) const JOINT_WORK_CELLS: usize = (Joint::PART_SLOTS - RECORD_SLOTS) * CELLS_PER_SLOT;

/// Plain memory for one part or one sensor part. A leg of a mover's path fills one too, and a joint or the cells of
/// a hull run on through several.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct PartSlot {
    position: Vec3,
    mass: f32,
    rotation: [f32; 4],
    sizes: Vec3,
    form: u32,
    /// Where a hull starts, among its body's slots.
    hull: u32,
    padding: [u32; 2],
    /// Only the slots of parts use it.
    pub(super) tree: TreeEntry,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LegRecord {
    position: [f64; 3],
    rotation: [f32; 4],
    ticks: u32,
    easing: u32,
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

fn set_front<T: Pod>(slots: &mut [PartSlot], record: &T) {
    bytemuck::must_cast_slice_mut(slots)[..size_of::<T>()]
        .copy_from_slice(bytemuck::bytes_of(record));
}

impl PartSlot {
    pub(super) const EMPTY: Self = bytemuck::must_cast([0_u32; 4 * CELLS_PER_SLOT]);
    const HULL: u32 = 4;

    fn of_shape(shape: &Shape, pose: &Pose, mass: f32) -> Self {
        let (form, sizes) = match *shape {
            Shape::Sphere { radius } => (0, Vec3::splat(radius)),
            Shape::Capsule { radius, half_height } => (1, Vec3::new(radius, half_height, 0.0)),
            Shape::Cuboid { half_extents } => (2, half_extents),
            Shape::Cylinder { radius, half_height } => (3, Vec3::new(radius, half_height, 0.0)),
        };
        Self { sizes, ..Self::placed(form, pose, mass) }
    }

    fn placed(form: u32, pose: &Pose, mass: f32) -> Self {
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
    hull_slots: u16,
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

    const fn stored(&self) -> usize {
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

/// The slots are kept packed, so whether a body fits never depends on what came and went before.
#[derive(Debug)]
pub(super) struct Pool<'a> {
    pub(super) slots: Storage<'a, PartSlot>,
    len: usize,
    pub(super) joints: usize,
}

impl<'a> Pool<'a> {
    pub(super) const fn new(slots: Storage<'a, PartSlot>) -> Self {
        Self { slots, len: 0, joints: 0 }
    }

    pub(super) const fn clear(&mut self) {
        (self.len, self.joints) = (0, 0);
    }

    /// How many slots its bodies claim.
    pub(super) const fn claimed(&self) -> usize {
        self.len + self.joints * (Joint::PART_SLOTS - RECORD_SLOTS)
    }

    /// The slots that are in use, and the cells of the rest.
    #[inline]
    pub(super) fn split(&mut self) -> (&[PartSlot], &mut [Lanes]) {
        let (used, free) = self.slots.split_at_mut(self.len);
        (used, bytemuck::must_cast_slice_mut(free))
    }

    /// Fails unless `added` slots fit once `freed` have gone.
    pub(super) fn check_room(&self, freed: usize, added: usize) -> Result<(), WorldError> {
        let (needed, capacity) = (self.claimed() - freed + added, self.slots.len());
        if needed <= capacity { Ok(()) } else { Err(WorldError::PartsFull { needed, capacity }) }
    }

    /// Claims slots for a `span` for which there is room, and sets its start.
    pub(super) const fn claim(&mut self, span: &mut Span) {
        // An empty span is then within the used slots of any pool.
        span.start = if span.stored() == 0 { 0 } else { self.len as u32 };
        (self.len, self.joints) = (self.len + span.stored(), self.joints + span.joints() as usize);
    }

    /// As [`Self::claim`], in place of an `old` span. If their lengths differ, the slots after that move down, and
    /// their `bodies` are told.
    pub(super) fn exchange(&mut self, old: Span, new: &mut Span, bodies: &mut [Body]) {
        if old.stored() == new.stored() {
            new.start = old.start;
            self.joints = self.joints - usize::from(old.joints()) + usize::from(new.joints());
        } else {
            self.release(old, bodies);
            self.claim(new);
        }
    }

    /// Writes the checked items of a span that has been claimed.
    pub(super) fn fill(&mut self, span: Span, mut items: impl Iterator<Item = Item>) {
        let slots = &mut self.slots[span.range()];
        let (mut place, mut hull) = (0, slots.len() - usize::from(span.hull_slots));
        while let Some(item) = items.next() {
            match item {
                Item::Part(Part { shape, pose, mass }) => {
                    slots[place] = PartSlot::of_shape(&shape, &pose, mass)
                }
                Item::Sensor(shape, pose) => slots[place] = PartSlot::of_shape(&shape, &pose, 0.0),
                Item::Hull(pose, mass, len) => {
                    slots[place] = PartSlot {
                        hull: hull as u32,
                        ..PartSlot::placed(PartSlot::HULL, &pose, mass)
                    };
                    lay_out_hull(&mut items, len, &mut slots[hull..]);
                    hull += hull_slots(len.into());
                }
                Item::Leg(Leg { end, ticks, easing }) => {
                    let (position, rotation) = (end.position.to_array(), end.rotation.to_array());
                    set_front(
                        &mut slots[place..],
                        &LegRecord { position, rotation, ticks, easing: easing as u32 },
                    );
                }
                Item::Joint(joint) => {
                    set_front(&mut slots[place..], &joint.0);
                    place += RECORD_SLOTS - 1;
                }
                Item::Corner(_) => continue,
            }
            place += 1;
        }
        if span.parts > 0 {
            part_tree::build(slots, span.parts.into());
        }
    }

    /// Frees a span, and tells the bodies whose slots move down.
    pub(super) fn release(&mut self, span: Span, bodies: &mut [Body]) {
        if span.stored() > 0 {
            self.slots.copy_within(span.range().end..self.len, span.range().start);
            (self.len, self.joints) =
                (self.len - span.stored(), self.joints - usize::from(span.joints()));
            let others = bodies.iter_mut().map(|body| &mut body.definition.span);
            others
                .filter(|other| other.start > span.start)
                .for_each(|other| other.start -= span.stored() as u32);
        }
    }
}

#[inline(never)]
fn lay_out_hull(items: &mut dyn Iterator<Item = Item>, len: u8, slots: &mut [PartSlot]) {
    // The definition was made of the same corners.
    let _ = Polytope::lay_out(&take_corners(items, len), bytemuck::must_cast_slice_mut(slots));
}
