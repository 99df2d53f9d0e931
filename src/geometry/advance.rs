//! When a moving, turning solid meets something convex: conservative advancement.
//!
//! The normal `n` of their separation is fixed to the obstacle, and turns with it. Along it, the
//! height of each of the solid's corners is its value and rate now, less at most `bend * s²` after
//! a further fraction `s` of the move. The least of those bounds is concave in `s`, so a chord lies
//! below it, and it is safe to advance to where the chord reaches the floor.

use super::{Convex, Separation, Solid};
use crate::math::{Mat3, Quat, Vec3, max};

/// A path that is still undecided after this many steps counts as a hit, which is the safe answer.
const MAX_STEPS: u32 = 48;
/// Chords per step. They are cheap beside a separation, and each gets closer to the bound's root.
const CHORDS: u32 = 3;

/// A whole move at a steady velocity and spin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    /// The point that it turns about, at the start.
    pub(crate) pivot: Vec3,
    /// How far that point goes.
    pub(crate) path: Vec3,
    /// The axis times the angle.
    pub(crate) turn: Vec3,
}

impl Sweep {
    /// No move at all.
    pub(crate) const STILL: Self = Self::straight(Vec3::ZERO);

    pub(crate) const fn straight(path: Vec3) -> Self {
        Self { pivot: Vec3::ZERO, path, turn: Vec3::ZERO }
    }

    /// Where `solid` is after a fraction of the move.
    #[inline]
    pub(crate) fn carry(&self, solid: &Solid, fraction: f32) -> Solid {
        if self.turn == Vec3::ZERO || fraction == 0.0 {
            return solid.moved(self.path * fraction);
        }
        let turned = Mat3::from_quat(Quat::from_scaled_axis(self.turn * fraction));
        let center = self.pivot + self.path * fraction + turned * (solid.center - self.pivot);
        Solid { center, axes: turned * solid.axes, ..*solid }
    }

    /// The furthest that turning alone takes any point of the solid's core.
    #[inline]
    pub(crate) fn swing(&self, solid: &Solid) -> f32 {
        self.turn.length() * (solid.center.distance(self.pivot) + solid.half_extents.length())
    }
}

/// A solid and an obstacle that move at once. Only a solid obstacle can move.
pub(crate) struct TimeOfImpact<'a> {
    pub(crate) solid: (&'a Solid, &'a Sweep),
    pub(crate) obstacle: (&'a Convex, &'a Sweep),
}

impl TimeOfImpact<'_> {
    /// The first fraction of the move, up to `limit`, at which the gap is within `tolerance` of its
    /// floor, on a path that may go below it. `floor_for` gives both from the gap at the start.
    ///
    /// The solid is known to be no more than `depth` into anything that it rests on.
    pub(crate) fn first_hit(
        &self,
        limit: f32,
        depth: f32,
        floor_for: impl Fn(f32) -> (f32, f32),
    ) -> Option<f32> {
        // Most paths stay clear of the plane of one face. That also ignores a floor's internal edges.
        let (gap, normal) = self.obstacle.0.best_face(self.solid.0);
        if gap >= -depth
            && gap + self.least_rise(self.solid.0, normal, 0.0)(1.0) >= floor_for(gap).0
        {
            return None;
        }
        let mut fraction = 0.0;
        let (mut solid, mut separation) = self.at(fraction);
        let (floor, tolerance) = floor_for(separation.near.distance);
        for _ in 0..MAX_STEPS {
            let room = separation.near.distance - floor;
            let least_rise = self.least_rise(&solid, separation.near.normal, fraction);
            let left = 1.0 - fraction;
            let room_at_end = room + least_rise(left);
            if room_at_end >= 0.0 {
                return None;
            }
            if room <= tolerance {
                break;
            }
            let (mut step, mut room_there) = (0.0, room);
            for _ in 0..CHORDS {
                step += (left - step) * (room_there / (room_there - room_at_end));
                room_there = max(room + least_rise(step), 0.0);
            }
            fraction += step;
            if fraction > limit {
                return None;
            }
            (solid, separation) = self.at(fraction);
        }
        Some(fraction)
    }

    #[inline]
    fn at(&self, fraction: f32) -> (Solid, Separation) {
        let solid = self.solid.1.carry(self.solid.0, fraction);
        let separation = match self.obstacle {
            (Convex::Solid(other), screw) => {
                Convex::Solid(screw.carry(other, fraction)).separation(&solid, 0.0)
            }
            (fixed, _) => fixed.separation(&solid, 0.0),
        };
        (solid, separation)
    }

    /// A lower bound on how much the gap along `normal` has grown, a further fraction on.
    #[inline(always)]
    fn least_rise(
        &self,
        solid: &Solid,
        normal: Vec3,
        fraction: f32,
    ) -> impl Fn(f32) -> f32 + use<> {
        let (ours, theirs) = (self.solid.1, self.obstacle.1);
        let arm = solid.center - (ours.pivot + ours.path * fraction);
        let their_arm = solid.center - (theirs.pivot + theirs.path * fraction);
        let (our_tilt, their_tilt) = (normal.cross(ours.turn), normal.cross(theirs.turn));
        let rate =
            normal.dot(ours.path - theirs.path) + arm.dot(our_tilt) - their_arm.dot(their_tilt);
        let heights = solid.axes.transpose_mul(normal) * solid.half_extents;
        let height_rates = solid.axes.transpose_mul(our_tilt - their_tilt) * solid.half_extents;

        // With y a corner from the obstacle's pivot, (n.y)'' = n''.y + 2 n'.y' + n.y''.
        let core = solid.half_extents.length();
        let (our_angle, tilt) = (ours.turn.length(), their_tilt.length());
        let swing = our_angle * (arm.length() + core);
        let mut bend = (our_tilt.length() + tilt * our_angle) * swing;
        if tilt > 0.0 {
            let speed = (ours.path - theirs.path).length() + swing;
            bend +=
                tilt * (theirs.turn.length() * (their_arm.length() + core + speed) + 2.0 * speed);
        }
        move |step| {
            let growth = (heights + height_rates * step).abs() - heights.abs();
            (rate - 0.5 * bend * step) * step - (growth.x + growth.y + growth.z)
        }
    }
}
