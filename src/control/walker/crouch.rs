//! Crouching, and standing up again.
//!
//! The capsule is about its origin, so both its ends move. As it shrinks, the walker's keeping to the ground brings it
//! down. Before it grows it is lifted by as much, so it never grows into the floor.

use super::{Walker, WalkerState};
use crate::control::ground::CONTACT;
use crate::geometry::Shape;
use crate::math::{WorldPose, ceil, max};
use crate::world::Filter;

/// How long it takes to crouch or to stand up, in seconds.
const CROUCH_TIME: f32 = 0.2;
/// It looks for a roof with this share of its radius, so that it does not find the wall beside it.
const HEAD_SHARE: f32 = 0.95;

impl Walker<'_, '_, '_> {
    /// Takes the crouch a tick on, if it has `room` under its foot or is in the air. Returns the gap that its present
    /// capsule should have under it at the end of the tick.
    pub(super) fn crouch(&self, room: Option<f32>, state: &mut WalkerState) -> f32 {
        let step = ceil(255.0 * self.dt / CROUCH_TIME) as u8;
        let half_height = |crouch: u8| self.settings.half_height(crouch);
        let mut wanted = self.half_height;
        if self.input.crouch {
            state.crouch = state.crouch.saturating_add(step);
        } else if state.crouch > 0 && self.has_headroom(room.unwrap_or(0.0)) {
            let next = state.crouch.saturating_sub(step);
            if room.is_none_or(|room| self.half_height + room >= half_height(next) - CONTACT) {
                state.crouch = next;
            }
            wanted = half_height(state.crouch.saturating_sub(step));
        }
        max(max(wanted, half_height(state.crouch)) - self.half_height, 0.0)
    }

    /// Whether it could stand up to its full height, when its foot is this `gap` off the ground.
    fn has_headroom(&self, gap: f32) -> bool {
        let (head, radius) = (self.body.position() - self.foot, HEAD_SHARE * self.radius);
        let rise =
            2.0 * (self.settings.half_height(0) - self.half_height) - gap + (self.radius - radius);
        let to = head + self.up * max(rise, CONTACT);
        let hit = self.view.sweep(
            &Shape::Sphere { radius },
            WorldPose::at(head),
            to,
            Filter::solid_to(self.body),
        );
        hit.is_ok_and(|hit| hit.is_none())
    }
}
