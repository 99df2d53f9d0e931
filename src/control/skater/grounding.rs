//! How a skater keeps to the ground.

use core::ops::Range;

use super::hollow::{Hollow, LEAST_SLOPE};
use super::rider::{Plan, Rider};
use crate::control::ground::{CONTACT, Footing, Stance};
use crate::math::{Vec3, max, min, sqrt};

/// The sine of the sharpest crease that is taken for a smooth curve: 15 degrees, as in the world's step.
const CREASE_SINE: f32 = 0.259;
/// A slower parting than this, in m/s, is left alone, so that a skater at rest can fall asleep.
const NEGLIGIBLE_SPEED: f32 = 5e-3;
/// Normals within two degrees are of one face.
const SAME_FACE_COSINE: f32 = 0.9994;
/// Slower than this, in m/s, a skater loses half its speed in a crease. Otherwise it would rock
/// across the bottom of a gutter for ever.
const ROCKING_SPEED: f32 = 0.2;
/// A heave of more than this share of its speed is the work of its legs, and is not paid for.
const HEAVE_SHARE: f32 = 0.5;
/// A gap closes at the skater's speed plus this, in m/s, so that a slow skater is not jerked down.
const SNAP_SPEED: f32 = 2.0;
/// A foot that is this deep in a face, in metres, has run into it unseen, and the step would lift it out.
const UNSEEN_DEPTHS: Range<f32> = 0.5 * CONTACT..3.0 * CONTACT;

impl Rider<'_, '_, '_> {
    /// What it costs of the square of the speed `along` the ground, to lift a foot that has run a little into a slope.
    /// The step would lift it for nothing, and the skater would gain height at each crease of a gutter.
    fn climb_out(&self, footing: &Footing, along: Vec3) -> f32 {
        let depth = footing.surface.map_or(0.0, |it| -it.gap);
        let cost = -2.0 * depth * self.gravity.dot(footing.normal);
        let is_sloped = footing.normal.reject_from(self.up).length() >= LEAST_SLOPE;
        let is_due = footing.stance == Stance::Face && is_sloped && UNSEEN_DEPTHS.contains(&depth);
        if is_due && cost > 0.0 && cost < along.length_squared() { cost } else { 0.0 }
    }

    /// Starts the plan with what keeps the foot on the ground while the body tilts at `tilt` rad/s.
    pub(super) fn keep_to_ground(&self, hollow: &Hollow, footing: &Footing, tilt: Vec3) -> Plan {
        let normal = footing.normal;
        let mut plan = Plan {
            velocity: self.body.velocity() - footing.velocity,
            acceleration: Vec3::ZERO,
            pull: hollow.pull(self.gravity, normal),
            shift: Vec3::ZERO,
            yaw: 0.0,
            swerve: 0.0,
            effort: 0.0,
            is_swinging: self.state.is_swinging,
        };
        let (along, gap) =
            (plan.velocity.reject_from(normal), footing.surface.map_or(0.0, |it| it.gap));
        let climb = self.climb_out(footing, along);
        let rise = match footing.stance {
            Stance::Perched => return plan,
            Stance::Airborne => {
                // It rights itself about its foot, which so comes back down on the ramp that it left.
                plan.shift = self.foot.cross(tilt).reject_from(self.up) * self.dt;
                return plan;
            }
            Stance::Stepping(rise) => Some(rise),
            Stance::Face if climb > 0.0 => Some(-gap),
            Stance::Face | Stance::Steep => (gap > CONTACT && self.gravity.dot(normal) <= 0.0)
                .then(|| -min(gap, (along.length() + SNAP_SPEED) * self.dt)),
        };

        // Tilting heaves its centre along the normal, with speed that is borrowed from its run.
        let heaves = [self.body.spin(), tilt].map(|spin| self.foot.cross(spin).dot(normal));
        let (speed, parting) = (along.length(), plan.velocity.dot(normal) - heaves[0]);
        let [repaid, borrowed] =
            heaves.map(|heave| if heave.abs() < HEAVE_SHARE * speed { heave * heave } else { 0.0 });

        let repaid = if self.state.is_grounded { repaid } else { 0.0 };

        let is_shallow = self.state.is_grounded && -parting <= CREASE_SINE * speed;
        let is_stepping = matches!(footing.stance, Stance::Stepping(_));
        // A hard landing is the world's to resolve, and to report.
        let is_left_alone =
            parting.abs() < NEGLIGIBLE_SPEED || (parting < 0.0 && !is_shallow && !is_stepping);
        let is_rocking = speed < ROCKING_SPEED
            && self.state.is_grounded
            && normal.dot(self.slope) < SAME_FACE_COSINE
            && !is_stepping;
        let run_squared = if is_rocking {
            0.25 * speed * speed + borrowed
        } else if is_left_alone || is_stepping {
            speed * speed + repaid
        } else if parting < 0.0 {
            plan.velocity.length_squared()
        } else if self.follows_crease(footing) {
            max(plan.velocity.reject_from(self.slope).length_squared(), speed * speed) + repaid
        } else {
            speed * speed + repaid
        };
        let gain = if speed > NEGLIGIBLE_SPEED {
            sqrt(max(run_squared - borrowed - climb, 0.0)) / speed
        } else {
            1.0
        };
        let parting = if is_left_alone { parting } else { 0.0 };
        plan.velocity = along * gain + normal * (parting + heaves[1]);
        if let Some(rise) = rise.filter(|_| parting > -NEGLIGIBLE_SPEED) {
            plan.shift = normal * rise;
            plan.acceleration = normal * -self.gravity.dot(normal);
        }
        plan
    }
}
