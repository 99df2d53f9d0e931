//! What is too big for a body's slot: the parts of compounds, hulls, the paths of movers, and joints.

use super::item::{Item, take_corners};
use super::leg::Leg;
use super::part_slot::{LegRecord, PartSlot, RECORD_SLOTS, Span, hull_slots, set_front};
use super::{Body, Joint, WorldError, part_tree};
use crate::geometry::{Part, Polytope};
use crate::math::Lanes;
use crate::storage::Storage;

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
