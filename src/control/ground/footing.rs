//! What a character stands on.

use super::survey::{Surface, Survey};
use super::{CONTACT, Character, Gait, TOUCH};
use crate::dynamics::Material;
use crate::math::{Vec3, max, min, sqrt};
use crate::world::{BodyId, CREASE_COSINE};

/// A steep face continues the last one if their normals have this cosine (30 degrees). The character
/// may have crossed several facets in a tick.
pub(in crate::control) const SAME_RAMP_COSINE: f32 = 0.866;
/// A steep face is ridden within this gap, in metres, while parting slower than this, in m/s.
const STEEP_HOLD: (f32, f32) = (0.05, 0.5);
/// A character in the air that parts from the ground slower than this, in m/s, has landed on it.
const LANDED_SPEED: f32 = 0.1;
/// A character that something has kept from falling faster than this, in m/s, for this long, in
/// seconds, can stand on it, whatever it is. So no crack holds a character for good.
const WEDGED: (f32, f32) = (0.1, 0.15);

#[derive(Clone, Copy, PartialEq)]
pub(in crate::control) enum Stance {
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
pub(in crate::control) struct Footing {
    pub(in crate::control) stance: Stance,
    /// Of the plane that it moves in. In the air it is up.
    pub(in crate::control) normal: Vec3,
    /// The normal that it stands square to.
    pub(in crate::control) slope: Vec3,
    pub(in crate::control) surface: Option<Surface>,
    /// The ground's mean velocity and spin in the coming tick.
    pub(in crate::control) velocity: Vec3,
    pub(in crate::control) spin: Vec3,
}

impl Footing {
    /// The body that it stands on, unless nothing can move that.
    pub(in crate::control) fn loose_ground(&self) -> Option<BodyId> {
        self.surface.filter(|it| !it.is_fixed)?.body
    }

    /// The share of the feet's forces that the ground bears.
    pub(in crate::control) fn traction(&self) -> f32 {
        self.surface.map_or(1.0, |it| min(it.friction / Material::DEFAULT.friction(), 1.0))
    }
}

impl Character<'_, '_, '_> {
    /// A wall that the character has just hit does not throw it off the ground. `heading` gives the unit
    /// direction in which it pushes on ground with some normal, or zero.
    pub(in crate::control) fn footing(
        &self,
        survey: &Survey,
        has_hit_wall: bool,
        heading: impl Fn(Vec3) -> Vec3,
    ) -> Footing {
        let has_landed = self.body.ground().is_some_and(|normal| self.can_stand_on(normal));
        let had_ground = self.memory.is_grounded || has_landed;
        let on_ramp = if self.gait == Gait::Rolling { self.ramp(survey) } else { None };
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
        self.step_up(survey, found.as_ref(), heading).or(found).unwrap_or(airborne)
    }

    /// A footing in the plane of `slope`.
    pub(in crate::control) fn on(
        &self,
        surface: Option<Surface>,
        stance: Stance,
        slope: Vec3,
    ) -> Footing {
        let (velocity, spin) = surface.map_or((Vec3::ZERO, Vec3::ZERO), |it| self.motion_of(&it));
        Footing { stance, normal: slope, slope, surface, velocity, spin }
    }

    /// The mean velocity and spin, in the coming tick, of what a surface belongs to, at the foot.
    pub(in crate::control) fn motion_of(&self, surface: &Surface) -> (Vec3, Vec3) {
        let foot = self.body.position() + self.foot;
        let motion = surface.body.and_then(|id| self.view.coming_motion(id, foot));
        let belt = || self.view.level().belt_of(surface.piece).reject_from(surface.normal);
        motion.unwrap_or_else(|| (belt(), Vec3::ZERO))
    }

    /// The velocity of the foot, relative to the ground.
    fn foot_velocity(&self, footing: &Footing) -> Vec3 {
        self.body.velocity() + self.body.spin().cross(self.foot) - footing.velocity
    }

    /// Whether the foot parts along `normal` too slowly to rise above the snap distance.
    pub(in crate::control) fn sticks(&self, footing: &Footing, normal: Vec3) -> bool {
        let limit = sqrt(2.0 * self.gravity.length() * self.build.ground_snap);
        self.foot_velocity(footing).dot(normal) <= max(limit, LANDED_SPEED)
    }

    /// Whether it has come from the last face onto this one over a crease that its gait follows.
    pub(in crate::control) fn follows_crease(&self, footing: &Footing) -> bool {
        self.memory.is_grounded
            && self.build.ground_snap > 0.0
            && (self.gait == Gait::Walking || footing.normal.dot(self.slope) >= CREASE_COSINE)
            && self.sticks(footing, self.slope)
    }

    fn on_floor(&self, floor: Surface, had_ground: bool, has_hit_wall: bool) -> Option<Footing> {
        let footing = if floor.is_face {
            self.on(Some(floor), Stance::Face, floor.normal)
        } else {
            // An edge's normal swings as the foot passes, and says nothing of how the ground lies.
            let is_known = self.memory.is_grounded && self.can_stand_on(self.slope);
            let slope = if is_known { self.slope } else { self.up };
            let normal = if floor.gap <= CONTACT { floor.normal } else { slope };
            Footing { normal, ..self.on(Some(floor), Stance::Perched, slope) }
        };
        let holds = if had_ground {
            floor.gap <= max(self.build.ground_snap, TOUCH)
                && (has_hit_wall
                    || self.sticks(&footing, footing.slope)
                    || self.follows_crease(&footing))
        } else {
            floor.gap <= TOUCH && self.foot_velocity(&footing).dot(floor.normal) <= LANDED_SPEED
        };
        holds.then_some(footing)
    }

    /// A steep face that the ground has curved into, or that the character is dropping back onto.
    fn ramp(&self, survey: &Survey) -> Option<Footing> {
        let face = survey.steep.iter().find(|it| {
            it.is_face && it.gap <= STEEP_HOLD.0 && it.normal.dot(self.slope) >= SAME_RAMP_COSINE
        })?;
        let footing = self.on(Some(*face), Stance::Steep, face.normal);
        (self.foot_velocity(&footing).dot(face.normal) <= STEEP_HOLD.1).then_some(footing)
    }

    /// Two steep surfaces that hold the character up between them, or any that have done for a while.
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

    pub(in crate::control) fn wedged_ticks(&self) -> u8 {
        let is_held = self.body.ground().is_some_and(|normal| !self.can_stand_on(normal));
        let is_still = self.body.velocity().dot(self.up).abs() < WEDGED.0;
        if (is_held && is_still) || self.body.is_jammed() {
            self.memory.wedged_ticks.saturating_add(1)
        } else {
            0
        }
    }
}
