//! What a skater stands on, and how it keeps to it.

use core::ops::Range;

use super::hollow::LEAST_SLOPE;
use super::rider::{CONTACT, Plan, Rider, TOUCH};
use super::survey::{Surface, Survey};
use crate::dynamics::Material;
use crate::math::{Vec3, max, min, sqrt};
use crate::world::CREASE_COSINE;

/// The cosine and sine of the sharpest crease that is taken for a smooth curve: 15 degrees, as in
/// the world's step.
const CREASE: (f32, f32) = (CREASE_COSINE, 0.259);
/// A steep face continues the last one if their normals have this cosine (30 degrees). The skater
/// may have crossed several facets in a tick.
pub(super) const SAME_RAMP_COSINE: f32 = 0.866;
/// A steep face is ridden within this gap, in metres, while parting slower than this, in m/s.
const STEEP_HOLD: (f32, f32) = (0.05, 0.5);
/// A skater in the air that parts from the ground slower than this, in m/s, has landed on it.
const LANDED_SPEED: f32 = 0.1;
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
/// A skater that something has kept from falling faster than this, in m/s, for this long, in
/// seconds, can stand on it, whatever it is. So no crack holds a skater for good.
const WEDGED: (f32, f32) = (0.1, 0.15);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stance {
    /// On a face within the slope limit, to which the controller keeps it.
    Face,
    /// Carried up a face beyond the limit by its momentum.
    Steep,
    /// On an edge or in a groove, where the world's contacts alone hold it up.
    Perched,
    /// Held up by the controller on the way over a kerb, and raised by this many metres.
    Stepping(f32),
    Airborne,
}

#[derive(Clone, Copy)]
pub(super) struct Footing {
    pub(super) stance: Stance,
    /// Of the plane that it skates in. In the air it is up.
    pub(super) normal: Vec3,
    /// The normal that it stands square to.
    pub(super) slope: Vec3,
    pub(super) surface: Option<Surface>,
    /// The ground's mean velocity and spin in the coming tick.
    pub(super) velocity: Vec3,
    pub(super) spin: Vec3,
}

impl Footing {
    /// The share of the blades' forces that the ground bears.
    pub(super) fn traction(&self) -> f32 {
        self.surface.map_or(1.0, |it| min(it.friction / Material::DEFAULT.friction(), 1.0))
    }
}

impl Rider<'_, '_, '_> {
    /// A wall that the skater has just hit does not throw it off the ground.
    pub(super) fn footing(&self, survey: &Survey, has_hit_wall: bool) -> Footing {
        let has_landed = self.body.ground().is_some_and(|normal| self.can_stand_on(normal));
        let had_ground = self.state.is_grounded || has_landed;
        let on_ramp = self.ramp(survey);
        let on_floor =
            survey.floor.and_then(|floor| self.on_floor(floor, had_ground, has_hit_wall));
        let rank = |footing: &Footing| footing.surface.map_or(0.0, |surface| surface.rank);
        let found = match (on_floor, on_ramp) {
            (Some(floor), Some(ramp)) if rank(&ramp) < rank(&floor) => Some(ramp),
            (floor, ramp) => floor.or(ramp),
        };
        let is_touching = found.and_then(|it| it.surface).is_some_and(|it| it.gap <= TOUCH);
        let found = if is_touching { found } else { self.groove(survey).or(found) };
        let airborne = self.on(None, Stance::Airborne, self.up);
        self.step_up(survey, found.as_ref()).or(found).unwrap_or(airborne)
    }

    /// A footing in the plane of `slope`.
    pub(super) fn on(&self, surface: Option<Surface>, stance: Stance, slope: Vec3) -> Footing {
        let (velocity, spin) = surface.map_or((Vec3::ZERO, Vec3::ZERO), |it| self.motion_of(&it));
        Footing { stance, normal: slope, slope, surface, velocity, spin }
    }

    /// The mean velocity and spin, in the coming tick, of what a surface belongs to, at the foot.
    pub(super) fn motion_of(&self, surface: &Surface) -> (Vec3, Vec3) {
        let foot = self.body.position() + self.foot;
        let motion = surface.body.and_then(|id| self.view.coming_motion(id, foot));
        motion.unwrap_or((Vec3::ZERO, Vec3::ZERO))
    }

    /// The velocity of the foot, relative to the ground.
    fn foot_velocity(&self, footing: &Footing) -> Vec3 {
        self.body.velocity() + self.body.spin().cross(self.foot) - footing.velocity
    }

    /// Whether the foot parts along `normal` too slowly to rise above the snap distance.
    pub(super) fn sticks(&self, footing: &Footing, normal: Vec3) -> bool {
        let limit = sqrt(2.0 * self.gravity.length() * self.settings.ground_snap);
        self.foot_velocity(footing).dot(normal) <= max(limit, LANDED_SPEED)
    }

    /// Whether it has come from the last face onto this one over a shallow crease.
    fn follows_crease(&self, footing: &Footing) -> bool {
        self.state.is_grounded
            && self.settings.ground_snap > 0.0
            && footing.normal.dot(self.slope) >= CREASE.0
            && self.sticks(footing, self.slope)
    }

    fn on_floor(&self, floor: Surface, had_ground: bool, has_hit_wall: bool) -> Option<Footing> {
        let footing = if floor.is_face {
            self.on(Some(floor), Stance::Face, floor.normal)
        } else {
            // An edge's normal swings as the foot passes, and says nothing of how the ground lies.
            let is_known = self.state.is_grounded && self.can_stand_on(self.slope);
            let slope = if is_known { self.slope } else { self.up };
            let normal = if floor.gap <= CONTACT { floor.normal } else { slope };
            Footing { normal, ..self.on(Some(floor), Stance::Perched, slope) }
        };
        let holds = if had_ground {
            floor.gap <= max(self.settings.ground_snap, TOUCH)
                && (has_hit_wall
                    || self.sticks(&footing, footing.slope)
                    || self.follows_crease(&footing))
        } else {
            floor.gap <= TOUCH && self.foot_velocity(&footing).dot(floor.normal) <= LANDED_SPEED
        };
        holds.then_some(footing)
    }

    /// A steep face that the ground has curved into, or that the skater is dropping back onto.
    fn ramp(&self, survey: &Survey) -> Option<Footing> {
        let face = survey.steep.iter().find(|it| {
            it.is_face && it.gap <= STEEP_HOLD.0 && it.normal.dot(self.slope) >= SAME_RAMP_COSINE
        })?;
        let footing = self.on(Some(*face), Stance::Steep, face.normal);
        (self.foot_velocity(&footing).dot(face.normal) <= STEEP_HOLD.1).then_some(footing)
    }

    /// Two steep surfaces that hold the skater up between them, or any that have done for a while.
    fn groove(&self, survey: &Survey) -> Option<Footing> {
        let touched = || survey.steep.iter().filter(|surface| surface.gap <= TOUCH);
        let between = |a: &Surface, b: &Surface| {
            let along = a.normal.cross(b.normal).try_normalize()?;
            let normal = self.up.reject_from(along).try_normalize()?;
            let is_between =
                a.normal.cross(normal).dot(along) > 0.0 && normal.cross(b.normal).dot(along) > 0.0;
            (is_between && self.can_stand_on(normal))
                .then(|| self.on(Some(*a), Stance::Perched, normal))
                .filter(|it| self.foot_velocity(it).dot(normal) <= STEEP_HOLD.1)
        };
        let is_wedged = f32::from(self.wedged_ticks()) * self.dt >= WEDGED.1;
        (touched().enumerate())
            .find_map(|(place, a)| touched().skip(place + 1).find_map(|b| between(a, b)))
            .or_else(|| is_wedged.then(|| self.on(None, Stance::Perched, self.up)))
    }

    pub(super) fn wedged_ticks(&self) -> u8 {
        let is_held = self.body.ground().is_some_and(|normal| !self.can_stand_on(normal));
        let is_still = self.body.velocity().dot(self.up).abs() < WEDGED.0;
        if (is_held && is_still) || self.body.is_jammed() {
            self.state.wedged_ticks.saturating_add(1)
        } else {
            0
        }
    }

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
    pub(super) fn keep_to_ground(&self, survey: &Survey, footing: &Footing, tilt: Vec3) -> Plan {
        let normal = footing.normal;
        let mut plan = Plan {
            velocity: self.body.velocity() - footing.velocity,
            acceleration: Vec3::ZERO,
            pull: survey.hollow.pull(self.gravity, normal),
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

        let is_shallow = self.state.is_grounded && -parting <= CREASE.1 * speed;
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
