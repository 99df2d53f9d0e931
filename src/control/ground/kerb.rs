//! Lifts a character over low obstacles before its round foot can hit them.

use super::Character;
use super::footing::{Footing, Stance};
use super::survey::{Surface, Survey};
use crate::geometry::{Proximity, approach};
use crate::math::{Position, Vec3, max, min};
use crate::world::Filter;

/// It looks this many ticks ahead, so that the tick in which it reaches a kerb starts high enough.
const TICKS_AHEAD: f32 = 2.0;
/// A push looks this much further, in metres, so that it can start from rest against a kerb.
const PUSH_AHEAD: f32 = 0.02;
/// It looks no further than this, in metres, at any speed.
const MAX_AHEAD: f32 = 4.0;
/// The most steps of a staircase that it clears within that distance.
const MAX_STAIRS: u32 = 4;
/// Bumps lower than this, in metres, are seams. Kerbs are cleared by as much.
const SKIN: f32 = 2e-3;
/// The highest kerb, in radii. A foot meets anything higher too squarely to rise over it.
const MAX_STEP_RADII: f32 = 0.9;
/// A surface whose normal has less than this along the ground's is beside the foot, not under it.
pub(in crate::control) const LEAST_SUPPORT: f32 = 0.05;
/// There must be room on top of a kerb for this far, in metres.
const LEAST_TREAD: f32 = 0.05;

impl Character<'_, '_, '_> {
    /// The footing on the way over a kerb, if there is one ahead. `ground` is what it has otherwise.
    pub(in crate::control) fn step_up(
        &self,
        survey: &Survey,
        ground: Option<&Footing>,
        heading: impl Fn(Vec3) -> Vec3,
    ) -> Option<Footing> {
        let footing = match ground {
            Some(ground) if ground.stance == Stance::Steep => return None,
            Some(ground) => Footing { normal: ground.slope, ..*ground },
            // Half-way up, both the floor and the kerb can be out of reach.
            None if self.memory.is_grounded && self.can_stand_on(self.slope) => {
                Some(self.on(None, Stance::Perched, self.slope))
                    .filter(|it| self.sticks(it, self.slope))?
            }
            None => return None,
        };
        let normal = footing.normal;
        let mut path =
            (self.body.velocity() - footing.velocity).reject_from(normal) * (TICKS_AHEAD * self.dt);
        path += heading(normal) * PUSH_AHEAD;
        let (path, limit) = (
            path.clamp_length(MAX_AHEAD),
            min(self.build.step_height, MAX_STEP_RADII * self.radius),
        );
        if path.length_squared() < SKIN * SKIN || limit == 0.0 {
            return None;
        }

        // All is measured from where the foot would rest, so that lifting it does not hide the kerb.
        let mut rise = -self.room_below(survey, normal);
        let mut is_lifted = false;
        for _ in 0..MAX_STAIRS {
            let start = self.body.position() + self.foot + normal * rise;
            let Some(lift) = self.lift_over_first(start, path, normal, limit) else { break };
            (rise, is_lifted) = (rise + lift, true);
        }
        if is_lifted {
            return Some(Footing { stance: Stance::Stepping(rise), ..footing });
        }
        // It stays level for the last stretch, until the top of the kerb is under its foot.
        let edge = footing.surface.filter(|_| footing.stance == Stance::Perched)?;
        let is_level = (edge.point.dot(normal) + self.radius).abs() <= 2.0 * SKIN;
        (is_level && edge.normal.dot(path) < 0.0)
            .then_some(Footing { stance: Stance::Stepping(0.0), ..footing })
    }

    /// How far to raise the foot along `normal` to clear the first thing on its path, if that is a
    /// kerb no higher than `limit`.
    fn lift_over_first(
        &self,
        start: Position,
        path: Vec3,
        normal: Vec3,
        limit: f32,
    ) -> Option<f32> {
        let (fraction, kerb) = self.first_obstacle(start, path)?;
        let (support, height) = (kerb.normal.dot(normal), kerb.point.dot(normal) + self.radius);
        let is_gentle = self.can_stand_on(kerb.normal);
        let is_low = support >= LEAST_SUPPORT && height <= limit + SKIN;
        if !is_low || (is_gentle && kerb.is_face) {
            return None;
        }
        if !is_gentle && !self.is_clear_above(start, normal, &kerb, limit)? {
            return None;
        }
        let clearing = (SKIN - kerb.normal.dot(path) * (1.0 - fraction)) / support;
        Some(min(clearing, if kerb.is_face { limit } else { height }) + SKIN)
    }

    /// How far the foot can surely sink along `normal`. It is negative if it is in the ground.
    pub(in crate::control) fn room_below(&self, survey: &Survey, normal: Vec3) -> f32 {
        let steep = survey.steep.iter().filter(|it| it.normal.dot(normal) >= LEAST_SUPPORT);
        let floor = survey.floor.map_or(f32::MAX, |floor| floor.gap);
        steep
            .map(|surface| max(surface.gap, 0.0) / surface.normal.dot(normal))
            .fold(min(floor, self.build.ground_snap), min)
    }

    /// What the foot first meets as it goes from `start` along `path`, and the fraction of the way.
    fn first_obstacle(&self, start: Position, path: Vec3) -> Option<(f32, Surface)> {
        let (radius, mut first) = (self.radius - SKIN, None::<(f32, Surface)>);
        self.view.for_each_surface_along((start, path), radius, |convex, source| {
            let gap_at = |offset| {
                let near = convex.proximity(Vec3::ZERO, offset);
                Proximity { distance: near.distance - radius, ..near }
            };
            // A ball is for kicking.
            let is_ball = convex.rounding() > 0.0 && !source.is_fixed;
            if let Some((fraction, near)) = approach(path, 0.0, 1.0, gap_at)
                && near.normal.dot(path) < 0.0
                && !is_ball
            {
                let near = Proximity { distance: near.distance + radius, ..near };
                let surface = Surface::new(self, (convex, source), path * fraction, near);
                let is_first = |(least, rival): (f32, Surface)| {
                    fraction.total_cmp(&least).then_with(|| surface.order(&rival)).is_lt()
                };
                if first.is_none_or(is_first) {
                    first = Some((fraction, surface));
                }
            }
        });
        first
    }

    /// Whether a steep surface ends below the height `limit`, rather than going on up as a wall.
    fn is_clear_above(
        &self,
        start: Position,
        normal: Vec3,
        kerb: &Surface,
        limit: f32,
    ) -> Option<bool> {
        let from = normal * (limit + 2.0 * SKIN - self.radius);
        let inward = -kerb.normal.reject_from(normal).try_normalize()?;
        let to_plane = (kerb.point - from).dot(kerb.normal) / inward.dot(kerb.normal);
        // The ray starts abreast of the foot, and passes straight over the point that it meets.
        let from = start + from + kerb.point.reject_from(normal).reject_from(inward);
        let to = from + inward * (to_plane + LEAST_TREAD);
        Some(self.view.cast_ray(from, to, Filter::solid_to(self.body)).ok()?.is_none())
    }
}
