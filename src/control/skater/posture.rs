//! Tilts a skater square to the ground, or upright in the air and across a hollow.

use super::hollow::Hollow;
use super::rider::Rider;
use crate::control::ground::{Footing, SAME_RAMP_COSINE, Stance, Survey};
use crate::math::{Vec3, atan2, max, min};

/// How fast a tilt dies away at rest and in the air, per second.
const SETTLING_RATE: f32 = 8.0;
/// On the ground it also dies away over this distance, in metres, so that it keeps up with a ramp.
const SETTLING_DISTANCE: f32 = 0.3;
/// The fastest tilt on the ground and in the air, in rad/s.
const MAX_RATES: [f32; 2] = [10.0, 3.0];
/// Tilting lifts its centre off the ground no faster than this, in m/s, or than this share of its
/// speed. Any faster would throw it off.
const MAX_HEAVE: (f32, f32) = (1.0, 0.1);
/// A smaller tilt than this, in radians, is left, so that a skater at rest can fall asleep.
const NEGLIGIBLE_TILT: f32 = 1e-3;
/// Nothing resists the controller's turn, so it presses on a wall no faster than this, in m/s. That
/// is too slow to bounce, and falls to nothing within a few millimetres of overlap.
const PRESSING_SPEED: f32 = 0.2;

impl Rider<'_, '_, '_> {
    /// The spin, across its axis, for the coming tick.
    pub(super) fn tilt(&self, (survey, hollow): (&Survey, &Hollow), footing: &Footing) -> Vec3 {
        let target = hollow.upright(footing.slope);
        let hinge = self.axis.cross(target);
        let angle = atan2(hinge.length(), self.axis.dot(target));
        if angle < NEGLIGIBLE_TILT || self.body.is_jammed() || self.body.is_crushed() {
            return Vec3::ZERO;
        }
        let rate = if footing.stance == Stance::Airborne {
            min(angle * SETTLING_RATE, MAX_RATES[1])
        } else {
            let speed = (self.body.velocity() - footing.velocity).length();
            let rate = angle * min(SETTLING_RATE + speed / SETTLING_DISTANCE, 1.0 / self.dt);
            let (heave, lever) =
                (max(MAX_HEAVE.0, MAX_HEAVE.1 * speed), self.half_height * hinge.length());
            min(if rate * lever > heave { heave / lever } else { rate }, MAX_RATES[0])
        };
        let tilt = hinge.normalize_or(self.forward) * rate;

        let is_ground = |normal: Vec3| {
            footing.stance != Stance::Airborne && normal.dot(footing.normal) >= SAME_RAMP_COSINE
        };
        let mut share = 1.0;
        for surface in survey.steep.iter().filter(|surface| !is_ground(surface.normal)) {
            // One end goes towards the surface's plane just as fast as the other leaves it.
            let approach = self.foot.cross(tilt).dot(surface.normal);
            let end = if approach > 0.0 { Vec3::ZERO } else { self.foot * -2.0 };
            let gap = max((end - surface.point).dot(surface.normal) - self.radius, surface.gap);
            let allowed = max(gap / self.dt + PRESSING_SPEED, 0.0);
            if approach.abs() * share > allowed {
                share = allowed / approach.abs();
            }
        }
        tilt * share
    }
}
