//! When a moving, turning solid meets something convex: conservative advancement.
//!
//! The normal `n` of their separation is fixed to the obstacle, and turns with it. Along it, the
//! height of each of the solid's corners is its value and rate now, less at most `bend * s²` after
//! a further fraction `s` of the move. The least of those bounds is concave in `s`, so a chord lies
//! below it, and it is safe to advance to where the chord reaches the floor.

use super::gjk::Progress;
use super::{Convex, Solid};
use crate::math::{Lanes, Mat3A, Quat, Vec3, Vec3A, Vec3x4, max, min};

/// A path that is still undecided after this many steps counts as a hit, which is the safe answer.
const MAX_STEPS: u32 = 48;
/// Chords per step. They are cheap beside a separation, and each gets closer to the bound's root.
const CHORDS: u32 = 3;
/// The share of the graze by which each step aims deeper than the one before.
const OVERSHOOT: f32 = 0.5;

/// A whole move at a steady velocity and spin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    /// The point that it turns about, at the start.
    pub(crate) pivot: Vec3A,
    /// How far that point goes.
    pub(crate) path: Vec3A,
    /// The axis times the angle.
    pub(crate) turn: Vec3A,
}

impl Sweep {
    /// No move at all.
    pub(crate) const STILL: Self = Self::straight(Vec3::ZERO);

    pub(crate) const fn straight(path: Vec3) -> Self {
        Self { pivot: Vec3A::ZERO, path: path.aligned(), turn: Vec3A::ZERO }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn is_turning(&self) -> bool {
        !self.turn.is_within(0.0)
    }

    /// Where `solid` is after a fraction of the move.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn carry<'a>(&self, solid: &Solid<'a>, fraction: f32) -> Solid<'a> {
        if fraction == 0.0 || !self.is_turning() {
            Solid { middle: solid.middle + self.path * fraction, ..*solid }
        } else {
            self.carry_turning(solid, fraction)
        }
    }

    fn carry_turning<'a>(&self, solid: &Solid<'a>, fraction: f32) -> Solid<'a> {
        let turned = Mat3A::from_quat(Quat::from_scaled_axis((self.turn * fraction).packed()));
        let middle = self.pivot + self.path * fraction + turned * (solid.middle - self.pivot);
        Solid { middle, frame: turned * solid.frame, ..*solid }
    }

    /// The furthest that turning alone takes any point of the solid's core.
    #[inline]
    pub(crate) fn swing(&self, solid: &Solid<'_>) -> f32 {
        let [angle, arm, core, _] =
            lengths([self.turn, solid.middle - self.pivot, solid.sizes, solid.sizes]);
        angle * (arm + core)
    }
}

/// A solid and an obstacle that move at once. Only a solid obstacle can move.
pub(crate) struct TimeOfImpact<'a> {
    pub(crate) solid: (&'a Solid<'a>, &'a Sweep),
    pub(crate) obstacle: (&'a Convex<'a>, &'a Sweep),
}

impl<'a> TimeOfImpact<'a> {
    /// The first fraction of the move, up to `limit`, at which the gap is within `tolerance` of its
    /// floor, on a path that may go below it. `floor_for` gives both from the gap at the start.
    ///
    /// The solid is known to be no more than `depth` into anything that it rests on. A path that
    /// gets no deeper than `graze` may count as clear, whatever the floor.
    pub(crate) fn first_hit(
        &self,
        limit: f32,
        (depth, graze): (f32, f32),
        floor_for: impl Fn(f32) -> (f32, f32),
    ) -> Option<f32> {
        // Most paths stay clear of the plane of one face. That also ignores a floor's internal edges.
        let (gap, normal) = self.obstacle.0.best_face(self.solid.0);
        if gap >= -depth
            && gap + self.least_rise(self.solid.0, normal, 0.0)(1.0)
                >= min(floor_for(gap).0, -graze)
        {
            return None;
        }
        let (mut fraction, mut solid, mut progress) = (0.0, *self.solid.0, None);
        if self.obstacle.0.needs_search(&solid) {
            progress = Some(Progress::NONE);
        }
        let (mut gap, mut normal) = self.gap(&solid, fraction, Some((gap, normal)), &mut progress);
        let (floor, tolerance) = floor_for(gap);
        for steps in 0..MAX_STEPS {
            let (room, now) = (gap - floor, solid);
            let least_rise = self.least_rise(&now, normal, fraction);
            let left = 1.0 - fraction;
            let room_at_end = room + least_rise(left);
            if room_at_end >= min(-graze - floor, 0.0) {
                return None;
            }
            if room <= tolerance {
                break;
            }
            // A bound that has not led there in one step is loose, so the next ones aim deeper.
            let beyond = max(graze + floor, 0.0) * min(steps as f32 * OVERSHOOT, 1.0);
            let (room, room_at_end) = (room + beyond, room_at_end + beyond);
            let (mut step, mut room_there) = (0.0, room);
            for _ in 0..CHORDS {
                step += (left - step) * (room_there / (room_there - room_at_end));
                room_there = max(room + least_rise(step), 0.0);
            }
            fraction += step;
            if fraction > limit {
                return None;
            }
            solid = self.solid.1.carry(self.solid.0, fraction);
            (gap, normal) = self.gap(&solid, fraction, None, &mut progress);
        }
        Some(fraction)
    }

    /// The gap of the `solid` as it is after a `fraction` of the move, and the axis of that. `face` is the obstacle's best
    /// there, if that is known. There is `progress` unless the gap has a closed form.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn gap(
        &self,
        solid: &Solid<'a>,
        fraction: f32,
        face: Option<(f32, Vec3A)>,
        progress: &mut Option<Progress>,
    ) -> (f32, Vec3A) {
        let carried;
        let obstacle = match self.obstacle {
            (Convex::Solid(other), sweep) => {
                carried = Convex::Solid(sweep.carry(other, fraction));
                &carried
            }
            (fixed, _) => fixed,
        };
        if let Some(progress) = progress {
            return progress.gap(obstacle, solid, face);
        }
        let near = obstacle.separation(solid, 0.0).near;
        (near.distance, near.normal.aligned())
    }

    /// A lower bound on how much the gap along `normal` has grown, a further fraction on.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn least_rise<'s>(
        &self,
        solid: &'s Solid<'s>,
        normal: Vec3A,
        fraction: f32,
    ) -> impl Fn(f32) -> f32 + use<'s> {
        let (ours, theirs) = (self.solid.1, self.obstacle.1);
        let (center, our_turn) = (solid.middle, ours.turn);
        let (our_path, their_path) = (ours.path, theirs.path);
        let arm = center - (ours.pivot + our_path * fraction);
        let mut tilt = normal.cross(our_turn);
        let mut rate = normal.dot(our_path - their_path) + arm.dot(tilt);

        // With y a corner from the obstacle's pivot, (n.y)'' = n''.y + 2 n'.y' + n.y''.
        let sizes = solid.sizes;
        let [core, our_angle, arm_length, our_tilt] = lengths([sizes, our_turn, arm, tilt]);
        let mut swing = our_angle * (arm_length + core);
        let mut bend = our_tilt * swing;
        // A cylinder keeps its shape as it rolls, so only the turning of its axis counts.
        let cylinder = solid.as_cylinder();
        if let Some((radius, half)) = cylinder {
            let wobble = our_turn.cross(half).length() * (1.0 + radius / half.length());
            swing = our_angle * arm_length + wobble;
            bend = our_angle * (our_tilt * arm_length + wobble);
        }
        if theirs.is_turning() {
            let their_arm = center - (theirs.pivot + their_path * fraction);
            let their_tilt = normal.cross(theirs.turn);
            (rate, tilt) = (rate - their_arm.dot(their_tilt), tilt - their_tilt);
            let [their_tilt, their_angle, arm_length, speed] =
                lengths([their_tilt, theirs.turn, their_arm, our_path - their_path]);
            let speed = speed + swing;
            bend += their_tilt
                * (our_angle * swing + their_angle * (arm_length + core + speed) + 2.0 * speed);
        }
        let axes = solid.rows();
        let [heights, height_rates] =
            [normal, tilt].map(|it| axes.dot(&Vec3x4::spread(it.lanes())) * sizes.lanes());
        let motion = (normal, tilt, our_turn - theirs.turn);
        let depth = if solid.is_rounded_box() { 0.0 } else { depth_after(solid, motion, 0.0) };
        move |step| {
            let growth = if solid.is_rounded_box() {
                let growth = (heights + height_rates * Lanes::splat(step)).abs() - heights.abs();
                let [x, y, z, _] = growth.to_array();
                x + y + z
            } else {
                depth_after(solid, motion, step) - depth
            };
            (rate - 0.5 * bend * step) * step - growth
        }
    }
}

/// How far a hull or a cylinder reaches against `normal` after a `step`, were its points to move in straight lines.
#[inline(never)]
fn depth_after(solid: &Solid<'_>, (normal, tilt, turn): (Vec3A, Vec3A, Vec3A), step: f32) -> f32 {
    let Some((radius, half)) = solid.as_cylinder() else {
        return solid.extent(-(normal + tilt * step));
    };
    let later = half + turn.cross(half) * step;
    normal.dot(later).abs() + normal.cross(later).length() * (radius / half.length())
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn lengths(vectors: [Vec3A; 4]) -> [f32; 4] {
    let vectors = Vec3x4::gather(vectors);
    vectors.dot(&vectors).sqrt().to_array()
}
