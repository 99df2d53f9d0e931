//! The solver's work on one contact.
//!
//! A spring with angular frequency `w` and damping ratio `z`, integrated implicitly over a sub-step
//! `h`, changes the total impulse `p` of a contact with gap `s`, normal speed `v` and mass `m` by
//!
//! ```text
//! -m (v + s w / (2 z + h w)) c / (1 + c) - p / (1 + c),    where c = h w (2 z + h w)
//! ```

use super::contacts::Contact;
use super::crush::Squeeze;
use super::path::Path;
use super::{LEVEL, Step};
use crate::dynamics::MAX_SPEED;
use crate::math::{Vec3A, max, min, sqrt};
use crate::world::mobility::Mobility;
use crate::world::tolerance::{
    CONTACT_DAMPING_RATIO, CONTACT_FREQUENCY, CRUSH_ACCELERATION, LEVEL_STIFFENING, PUSH_OUT_SPEED,
    SPRUNG_SLOPS, SUBSTEPS,
};
use crate::world::{Body, BodySlot};

/// The share of a tick that is one sub-step.
pub(super) const SHARE: f32 = 1.0 / SUBSTEPS as f32;

/// A contact, with the bodies on its sides.
pub(super) struct Constraint<'a> {
    contact: &'a mut Contact,
    owner: Side<'a>,
    other: Option<Side<'a>>,
    slop: f32,
    is_pinched: bool,
}

struct Side<'a> {
    body: &'a Body,
    path: &'a mut Path,
    mobility: &'a Mobility,
    arm: Vec3A,
}

impl Contact {
    #[inline]
    pub(super) fn impulse(&self) -> Vec3A {
        self.normal.aligned() * self.push + self.friction.aligned()
    }

    /// `h w`: how far its spring's cycle turns in a sub-step.
    #[inline]
    fn phase(&self) -> f32 {
        CONTACT_FREQUENCY * if self.other == LEVEL { LEVEL_STIFFENING } else { 1.0 }
    }
}

impl<'a> Constraint<'a> {
    #[inline(always)]
    pub(super) fn new(
        owner: &'a mut BodySlot,
        place: usize,
        other: Option<&'a mut BodySlot>,
    ) -> Self {
        let BodySlot { body, scratch, .. } = owner;
        let contact = &mut scratch.contacts[place];
        let other = other.map(|BodySlot { body: other, scratch: theirs, .. }| {
            let arm = if other.definition.is_ball {
                other.arm(-contact.normal)
            } else {
                contact.arm
                    + (body.position() - other.position()
                        + (scratch.center_offset - theirs.center_offset))
            };
            Side {
                body: other,
                path: &mut theirs.path,
                mobility: &theirs.mobility,
                arm: arm.aligned(),
            }
        });
        let owner = Side {
            body,
            path: &mut scratch.path,
            mobility: &scratch.mobility,
            arm: contact.arm.aligned(),
        };
        Self {
            contact,
            owner,
            other,
            slop: scratch.slop,
            is_pinched: scratch.squeeze == Squeeze::Pinched,
        }
    }

    /// Works out the masses, and takes over last tick's impulse. Returns whether there is an excess.
    pub(super) fn prepare(self, step: &Step<'_>) -> bool {
        let normal = self.contact.normal;
        let mass = 1.0 / self.response(normal.aligned()).dot(normal.aligned());
        let mass_across = if self.contact.grip > 0.0 { self.mass_across() } else { 0.0 };

        let (contact, other) = (self.contact, self.other.map(|other| other.body.id));
        contact.masses = [mass, mass_across];
        if let Some(warm) = contact.warm_start(self.owner.body, other) {
            // The limit guards against an impulse that was meant for a far heavier body.
            let impulse = warm.impulse.clamp_length(MAX_SPEED * mass);
            contact.push = max(impulse.dot(normal), 0.0);
            if contact.grip > 0.0 {
                contact.friction = impulse.reject_from(normal);
            }
        }
        let sag = contact.push / mass * step.dt * SHARE / (contact.phase() * contact.phase());
        contact.excess = max(-contact.gap - sag - SPRUNG_SLOPS * self.slop, 0.0);
        contact.excess > 0.0
    }

    /// From the greater eigenvalue of the compliance across the normal, so that friction never
    /// overshoots.
    #[inline]
    fn mass_across(&self) -> f32 {
        let (u, v) = self.contact.normal.perpendiculars();
        let (u, v) = (u.aligned(), v.aligned());
        let (along_u, along_v) = (self.response(u), self.response(v));
        let (uu, uv, vv) = (along_u.dot(u), along_u.dot(v), along_v.dot(v));
        1.0 / (0.5 * (uu + vv) + sqrt(0.25 * (uu - vv) * (uu - vv) + uv * uv))
    }

    #[inline]
    pub(super) fn warm_start(mut self) {
        self.push(self.contact.impulse());
    }

    /// Solves the contact, taking all the others as they stand. The soft pass of a sub-step comes
    /// before its move, and the rigid one after.
    #[inline(always)]
    pub(super) fn relax(mut self, substep: u32, is_soft: bool, step: &Step<'_>) {
        let Contact {
            normal,
            masses: [mass, mass_across],
            push: old_push,
            friction: old_friction,
            ..
        } = *self.contact;
        let (normal, old_friction, duration) =
            (normal.aligned(), old_friction.aligned(), step.dt * SHARE);
        let mut travel = self.owner.path.chord().at(self.owner.arm);
        let (mut swerve, mut limit) = (Vec3A::ZERO, f32::MAX);
        match &self.other {
            Some(mover) if mover.body.is_mover() => {
                // Without the centripetal term a rider would spiral off a turntable. Without the
                // Coriolis term a flipper would cut into a ball that slides along it.
                let (radius, elapsed) =
                    (mover.arm - self.owner.arm, (substep + u32::from(!is_soft)) as f32);
                let spin = mover.path.turn_rate;
                let sliding = self.owner.path.end.velocity - mover.path.chord().at(radius);
                let coriolis = normal * (2.0 * spin.cross(sliding).dot(normal));
                let swerve_at = |time| orbit(spin, radius, time, duration) + coriolis * time;
                swerve = swerve_at((substep as f32 + 0.5) * duration);
                travel -= (mover.path.chord().at(mover.arm) + swerve_at(0.5 * elapsed * duration))
                    * (SHARE * elapsed);
                if self.is_pinched || self.owner.body.is_crushed() {
                    limit = CRUSH_ACCELERATION * duration * mass;
                }
            }
            Some(other) => travel -= other.path.chord().at(other.arm),
            None => {}
        }

        let gap = self.contact.gap + self.contact.excess + travel.dot(normal) * step.dt;
        let mut velocity = self.velocity() - swerve;
        let speed = velocity.dot(normal);
        let change = if gap > 0.0 {
            -(speed + gap / duration) * mass
        } else if is_soft {
            let phase = self.contact.phase();
            let drag = 2.0 * CONTACT_DAMPING_RATIO + phase;
            let softness = 1.0 / (1.0 + phase * drag);
            let bias = max(gap * (phase / drag) / duration, -PUSH_OUT_SPEED);
            -(speed + bias) * (1.0 - softness) * mass - old_push * softness
        } else {
            -speed * mass
        };
        let push = min(max(old_push + change, 0.0), limit);
        self.contact.push = push;
        let is_central = |side: &Side<'_>| side.mobility.is_central;
        if is_central(&self.owner) && self.other.as_ref().is_none_or(is_central) {
            // Neither side turns, so the slip stays as it was.
            self.push_centers(normal * (push - old_push));
        } else {
            self.push(normal * (push - old_push));
            velocity = self.velocity() - swerve;
        }
        if self.contact.grip == 0.0 {
            return;
        }

        let mut friction = old_friction - velocity.reject_from(normal) * mass_across;
        let (needed, most) = (friction.length_squared(), self.contact.grip * push);
        if needed > most * most {
            friction = friction * (most / sqrt(needed));
        }
        self.push(friction - old_friction);
        self.contact.friction = friction.packed();
    }

    /// Moves the two sides apart by the contact's excess overlap, or at least no further together.
    #[inline]
    pub(super) fn ease_out(self, step: &Step<'_>) {
        let (normal, owner) = (self.contact.normal.aligned(), self.owner);
        let other = self.other.filter(|other| !other.body.is_mover());
        let theirs = other.as_ref().map_or(Vec3A::ZERO, |other| other.path.start.velocity);
        let parting = (owner.path.start.velocity - theirs).dot(normal);
        let shortfall = min(self.contact.excess / step.dt, PUSH_OUT_SPEED) - parting;
        if shortfall > 0.0 {
            let compliance =
                owner.mobility.linear + other.as_ref().map_or(0.0, |other| other.mobility.linear);
            let push = normal * (shortfall / compliance);
            owner.path.start.velocity += push * owner.mobility.linear;
            if let Some(other) = other {
                other.path.start.velocity -= push * other.mobility.linear;
            }
        }
    }

    /// The velocity of the owner's contact point relative to the other's.
    #[inline(always)]
    fn velocity(&self) -> Vec3A {
        let own = self.owner.path.end.at(self.owner.arm);
        self.other.as_ref().map_or(own, |other| own - other.path.end.at(other.arm))
    }

    #[inline]
    fn response(&self, impulse: Vec3A) -> Vec3A {
        let own = self.owner.mobility.response(self.owner.arm, impulse);
        self.other.as_ref().map_or(own, |other| own + other.mobility.response(other.arm, impulse))
    }

    #[inline(always)]
    fn push_centers(&mut self, impulse: Vec3A) {
        self.owner.path.end.velocity += impulse * self.owner.mobility.linear;
        if let Some(other) = self.other.as_mut().filter(|other| other.mobility.linear > 0.0) {
            other.path.end.velocity -= impulse * other.mobility.linear;
        }
    }

    #[inline(always)]
    fn push(&mut self, impulse: Vec3A) {
        self.owner.path.end.push(self.owner.mobility, self.owner.arm, impulse);
        if let Some(other) = self.other.as_mut().filter(|other| other.mobility.linear > 0.0) {
            other.path.end.push(other.mobility, other.arm, -impulse);
        }
    }
}

/// How the mean velocity of the point at `radius` on a turning mover, over a sub-step around `time`,
/// differs from its velocity at the start of the tick.
#[inline]
fn orbit(spin: Vec3A, radius: Vec3A, time: f32, duration: f32) -> Vec3A {
    let centripetal = spin.cross(spin.cross(radius));
    centripetal * time + spin.cross(centripetal) * (0.5 * time * time + duration * duration / 24.0)
}
