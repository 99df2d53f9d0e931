//! What a body does once it has used up its impacts.
//!
//! A light body between a heavy one and a third would bounce to and fro almost without end. So past
//! the limit, the lighter body of an impact gives way: it takes a move that stays clear of the other,
//! whose move does not change. From then on that other body *backs* it. Against a push from the far
//! side it counts as being as heavy as its backer, and passes the impulse on. So one impact for each
//! body takes a push along a whole row, as in shock propagation.
//!
//! The level backs a body more firmly than a mover does, so the level always wins a squeeze.

use super::Continuous;
use super::body_impact::Meeting;
use super::level_impact::keep_to_groove;
use super::queue::Resistance;
use super::response::{BodyPair, NEVER};
use super::time_of_impact::outweighs;
use crate::math::{Quat, Vec3, Vec3A, clamp, max, min, sqrt};
use crate::world::inverse_mass::InverseMass;
use crate::world::step::moves::{Flags, Plan};
use crate::world::step::twist::Twist;
use crate::world::tolerance::{
    BACKED_COSINE, MAX_IMPACTS, MAX_SLIDES, MAX_YIELDS, PUSH_OUT_SPEED, SLOP, WEDGED_COSINE,
};

/// These stand for masses beyond any body's, in kg.
const MOVER_MASS: f32 = 1e20;
const LEVEL_MASS: f32 = 1e30;

impl Continuous<'_, '_, '_, '_, '_> {
    /// Makes the rest of a spent body's move slide along the level, or ends it.
    pub(super) fn give_way_to_level(&mut self, slot: usize, normal: Vec3) {
        let (planned, backing) =
            (&mut self.scene.moves[slot], &mut self.queue.watches[slot].backing);
        planned.counts.slides += 1;
        planned.flags |= Flags::JAMMED.when(planned.is(Flags::IGNORES_MOVERS));
        let may_slide = planned.counts.slides <= MAX_SLIDES;
        let mut velocity = planned.mean.velocity;
        velocity += normal.aligned() * max(-velocity.dot(normal.aligned()), 0.0);
        keep_to_groove(&mut velocity, backing.level_normal, normal);
        backing.level_normal = normal;
        let spin = if self.scene.bodies[slot].is_ball() { planned.mean.spin } else { Vec3A::ZERO };
        planned.bend(if may_slide { Twist { velocity, spin } } else { Twist::ZERO }, planned.end);
        if !may_slide {
            planned.clear(Flags::SWEEPS_LEVEL);
            planned.flags |= Flags::JAMMED;
            // Forces do no work on it while it stands. Otherwise one that stays stuck would gather any speed.
            let velocity = planned.end.velocity.packed();
            let pull =
                self.scene.bodies[slot].pull_against(-velocity.normalize_or(Vec3::ZERO), self.step);
            let gain = pull * (self.step.dt - planned.time);
            if gain > 0.0 {
                planned.end.velocity =
                    planned.end.velocity * sqrt(max(1.0 - 2.0 * gain / velocity.length(), 0.0));
            }
        }
    }

    /// Resolves an impact of which one body is spent. Neither has been brought to its time.
    pub(super) fn give_way(&mut self, meeting: &mut Meeting, is_charged: [bool; 2]) {
        let slots = meeting.slots;
        let place = meeting.pair.fastest(&meeting.patches).map(|(place, ..)| place);
        let normal = place.map_or(Vec3::ZERO, |place| meeting.patches[place].normal);
        let resistances =
            [self.resistance(slots, normal), self.resistance([slots[1], slots[0]], -normal)];
        // A ghost has no way left to give, so a body of about its mass gives way to it.
        let rank = |side: usize| {
            let is_firm = is_charged == [true; 2] && self.scene.moves[slots[side]].is(Flags::GHOST);
            (is_firm, resistances[side].mass, !self.scene.bodies[slots[side]].id.0)
        };
        let side = usize::from(rank(1) < rank(0));
        let (slot, holder) = (slots[side], slots[1 - side]);

        if self.scene.bodies[slot].is_mover() {
            self.scene.moves[holder].flags |= Flags::IGNORES_MOVERS | Flags::JAMMED;
        } else if resistances[side].mass >= LEVEL_MASS || !self.spend_yield(slot) {
            self.give_up(slot, holder, meeting.time);
        } else {
            let normal = if side == 0 { normal } else { -normal };
            if is_charged[1 - side] {
                self.stop_turning(holder, meeting.time);
            }
            self.push_aside(meeting, side, resistances[1 - side]);
            self.stay_clear(meeting, side);
            let (backer, level_normal) =
                (resistances[1 - side], self.queue.watches[holder].backing.level_normal);
            let backing = &mut self.queue.watches[slot].backing;
            if backer.mass >= LEVEL_MASS {
                // With the level's own normal, a chain of bodies cannot bend its backing round a corner.
                backing.level_normal = level_normal;
            } else {
                let mass = backer.mass + self.scene.bodies[slot].mass_properties().mass();
                (backing.normal, backing.backer) = (normal, Resistance { mass, ..backer });
            }
        }
    }

    /// How a body resists a push by another along `direction`.
    fn resistance(&self, [slot, pusher]: [usize; 2], direction: Vec3) -> Resistance {
        let (body, backing) = (&self.scene.bodies[slot], &self.queue.watches[slot].backing);
        let own = |mass| Resistance { mass, root: slot as u32 };
        if body.is_mover() {
            own(MOVER_MASS)
        } else if let Some(number) =
            self.joints.assembly_of(slot).filter(|_| self.joints.assembly_of(pusher).is_none())
        {
            own(if self.joints.is_yielding(number) {
                body.mass_properties().mass()
            } else {
                MOVER_MASS
            })
        } else if backing.level_normal.dot(direction) <= WEDGED_COSINE {
            own(LEVEL_MASS)
        } else if backing.normal.dot(direction) <= BACKED_COSINE
            && backing.backer.root as usize != pusher
        {
            backing.backer
        } else {
            own(body.mass_properties().mass())
        }
    }

    /// Makes the rest of a body's move straight. Only then can another be sure to stay clear of it.
    fn stop_turning(&mut self, slot: usize, time: f32) {
        let (body, planned) = (&self.scene.bodies[slot], &self.scene.moves[slot]);
        if !body.is_ball() && !planned.mean.spin.packed().is_zero() {
            let twist = self.advance(slot, time, planned.twist_at_time(body, time, self.step));
            let (body, planned) = (&mut self.scene.bodies[slot], &mut self.scene.moves[slot]);
            body.set_twist(twist, self.step);
            let end = Twist { spin: twist.spin, ..planned.end };
            planned.bend(Twist { spin: Vec3A::ZERO, ..planned.mean }, end);
            planned.note_course_change();
        }
    }

    /// Returns whether the body had a yield left.
    fn spend_yield(&mut self, slot: usize) -> bool {
        let planned = &mut self.scene.moves[slot];
        let has_yields = planned.counts.impacts < MAX_IMPACTS + MAX_YIELDS;
        planned.counts.impacts += u8::from(has_yields);
        has_yields
    }

    /// Applies an inelastic impulse, which the body that holds its course shares with its backer.
    ///
    /// The two count as one body, with their combined momentum. If the holder lent its own speed to
    /// the backer's mass, each impact would add energy.
    fn push_aside(&mut self, meeting: &mut Meeting, side: usize, resistance: Resistance) {
        let (slot, holder, root) =
            (meeting.slots[side], meeting.slots[1 - side], resistance.root as usize);
        let (pair, time) = (&mut meeting.pair, meeting.time);
        pair.twists[side] = self.advance(slot, time, pair.twists[side]);
        let (backer, planned) = (&self.scene.bodies[root], &self.scene.moves[root]);
        let backer_twist = planned.twist_at_time(backer, time, self.step);
        let is_fixed = resistance.mass >= MOVER_MASS;
        let is_backed = !is_fixed && root != holder;
        if is_fixed {
            pair.inverse_masses[1 - side] = InverseMass::FIXED;
            if !backer.is_mover() {
                // The level does no work, though what is wedged against it may slide along.
                let (body, mut trial) = (&self.scene.bodies[slot], *pair);
                trial.resolve(&meeting.patches, NEVER);
                if body.energy_with(trial.twists[side]) > body.energy_with(pair.twists[side]) {
                    pair.twists[1 - side] = Twist::ZERO;
                }
            } else if root != holder {
                let pivot = planned.sweep_from(backer, (time, meeting.origin), self.step).1.pivot;
                let velocity = backer_twist.at(pair.centers[1 - side] - pivot);
                pair.twists[1 - side] = Twist { velocity, ..backer_twist };
            }
        } else if is_backed {
            let [a, b] = [root, holder].map(|it| self.scene.bodies[it].mass_properties().mass());
            pair.inverse_masses[1 - side] = InverseMass::unturning(1.0 / (a + b));
            let momentum = backer_twist.velocity * a + pair.twists[1 - side].velocity * b;
            pair.twists[1 - side] = Twist { velocity: momentum / (a + b), spin: Vec3A::ZERO };
        }
        let before = pair.twists[1 - side];
        let result = pair.resolve(&meeting.patches, NEVER);
        let (twist, change) = (pair.twists[side], pair.twists[1 - side] - before);
        self.note_hit(meeting, result);
        self.nudge(holder, change);
        if is_backed {
            self.nudge(root, change);
        }
        self.scene.moves[slot].counts.slides = 0;
        self.replan(slot, twist);
    }

    /// Makes a body's move keep clear of the other's at every point, without turning.
    fn stay_clear(&mut self, meeting: &Meeting, side: usize) {
        let (slot, moves) = (meeting.slots[side], &mut *self.scene.moves);
        let mut pair = BodyPair { twists: meeting.slots.map(|it| moves[it].mean), ..meeting.pair };
        if !self.scene.bodies[slot].is_ball() {
            pair.twists[side].spin = Vec3A::ZERO;
        }
        let floor = match moves[slot].plan {
            Plan::Supported(support) => support.normal,
            _ => self.queue.watches[slot].backing.level_normal,
        };
        let (start, mut end) = (self.scene.bodies[slot].twist().velocity, moves[slot].end);
        for patch in &meeting.patches {
            let closing =
                pair.fastest(core::slice::from_ref(patch)).map_or(0.0, |(.., speed)| speed);
            // Each impact lets a body in a little further, which would add up from tick to tick.
            let closing =
                closing + clamp((patch.depth() - SLOP) / self.step.dt, 0.0, PUSH_OUT_SPEED);
            let normal = if side == 0 { patch.normal } else { -patch.normal };
            // A push that leads into the level is turned along it.
            let is_wedge = (WEDGED_COSINE..0.0).contains(&normal.dot(floor));
            let way = if is_wedge { normal.reject_from(floor) } else { normal };
            if closing > 0.0 {
                pair.twists[side].velocity += way.aligned() * (closing / way.dot(normal));
                // It is held off, so its forces give it no speed that way. It would land anew in every tick.
                let normal = normal.aligned();
                let gain = min((start - end.velocity).dot(normal), -end.velocity.dot(normal));
                end.velocity += normal * max(gain, 0.0);
            }
        }
        let mean = self.scene.bodies[slot].limited(pair.twists[side], self.step);
        moves[slot].bend(mean, end);
    }

    /// Takes a pair out of the sweep, since the body in `slot` cannot give way to the other. It goes
    /// along with that one, so that they still do not pass through each other.
    fn give_up(&mut self, slot: usize, other: usize, time: f32) {
        let (body, theirs) = (&self.scene.bodies[slot], &self.scene.bodies[other]);
        let flags = if theirs.is_mover() {
            Flags::IGNORES_MOVERS
        } else if outweighs(theirs, body) && !self.scene.moves[slot].is(Flags::OVERRUN) {
            Flags::OVERRUN
        } else if self.scene.moves[slot].is(Flags::GHOST) {
            self.scene.moves[other].flags |= Flags::GHOST | Flags::OVERRUN;
            return;
        } else {
            Flags::NONE
        };
        self.ride_along(slot, other, time);
        self.scene.moves[slot].flags |= flags | Flags::GHOST;
    }

    /// Moves a body as if it were fixed to its carrier, which would otherwise run through it.
    fn ride_along(&mut self, slot: usize, carrier: usize, time: f32) {
        let step = self.step;
        let twist = self.scene.moves[slot].twist_at_time(&self.scene.bodies[slot], time, step);
        let twist = self.advance(slot, time, twist);
        self.scene.moves[slot].counts.slides = 0;
        self.replan(slot, twist);
        let (body, theirs) = (&self.scene.bodies[slot], &self.scene.moves[carrier]);
        let (_, sweep) =
            theirs.sweep_from(&self.scene.bodies[carrier], (time, body.position()), step);
        // A ball's spin is no part of its sweep, and does not carry anything round.
        let spin = if sweep.is_turning() { theirs.mean.spin } else { Vec3A::ZERO };
        let lever_arm = body.center_offset().aligned() - sweep.pivot;
        let displacement =
            sweep.path + (Quat::from_scaled_axis(sweep.turn.packed()) * lever_arm - lever_arm);
        let velocity = if time < step.dt { displacement / (step.dt - time) } else { Vec3A::ZERO };
        let mean = body.limited(Twist { velocity, spin }, step);
        let planned = &mut self.scene.moves[slot];
        planned.bend(mean, planned.end);
    }
}
