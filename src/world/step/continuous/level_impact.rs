//! A body's impact with the level.

use super::Continuous;
use super::queue::LevelTouch;
use super::response::{BodyPair, Bounce, ImpactResult, NEVER};
use crate::math::{Vec3, Vec3A, max};
use crate::world::Body;
use crate::world::definition::BodyClass;
use crate::world::inverse_mass::InverseMass;
use crate::world::step::moves::{Flags, Support};
use crate::world::step::narrow_phase::{PairSurface, Patch, Patches, Reach, with_level};
use crate::world::step::twist::Twist;
use crate::world::tolerance::{CREASE_COSINE, FOLLOWING_FRACTION, MAX_CONTACTS, MAX_IMPACTS, SLOP};

impl Continuous<'_, '_, '_, '_, '_> {
    pub(super) fn hit_level(&mut self, slot: usize, time: f32, touch: &LevelTouch) {
        let twist =
            self.scene.moves[slot].twist_at_place(&self.scene.bodies[slot], time, self.step);
        let twist = self.advance(slot, time, twist);
        let normal = if self.scene.bodies[slot].is_ball() {
            self.bounce_ball(slot, twist, touch)
        } else {
            self.bounce_parts(slot, twist)
        };
        if self.scene.moves[slot].counts.impacts >= MAX_IMPACTS {
            self.give_way_to_level(slot, normal);
        } else {
            self.scene.moves[slot].counts.impacts += 1;
        }
    }

    /// Returns the normal.
    fn bounce_ball(&mut self, slot: usize, mut twist: Twist, touch: &LevelTouch) -> Vec3 {
        let LevelTouch { normal, gap, surface } = *touch;
        let closing_speed = -twist.velocity.dot(normal.aligned());
        let bounce = self.level_bounce(slot, &mut twist, (Vec3::ZERO, normal), &surface);
        let (bounces, material) = (
            bounce.happens_at(closing_speed),
            bounce.applied_to(surface.material(), closing_speed),
        );
        let ball = &self.scene.bodies[slot];
        let belt = self.step.level.belt_of(surface.piece).reject_from(normal).aligned();
        twist.velocity -= belt;
        let (point, impulse) =
            (ball.ball_lever_arm(normal), ball.collide(&mut twist, normal, material).normal);
        twist.velocity += belt;
        // The closed form knows no conveyors, so one grips from the next tick on.
        let friction = if belt.is_within(0.0) { surface.friction } else { 0.0 };
        let result = ImpactResult { patch: 0, point, closing_speed, impulse };
        self.conclude(slot, &mut twist, (normal, &surface, None), &result, bounces);

        let earlier_support = self.replan(slot, twist);
        let (ball, planned) = (&self.scene.bodies[slot], &mut self.scene.moves[slot]);
        planned.penetration = max(-gap, planned.penetration);
        planned.lean_on(ball, &Support { normal, gap: 0.0, friction }, self.step);
        if let Some(earlier) = earlier_support {
            keep_to_groove(&mut planned.mean.velocity, earlier.normal, normal);
        }
        normal
    }

    /// Returns the normal of the hardest push, or zero if there was nothing to push on.
    fn bounce_parts(&mut self, slot: usize, twist: Twist) -> Vec3 {
        let patches = self.level_patches(slot);
        let body = &self.scene.bodies[slot];
        let center = body.center_offset().aligned();
        let inverse_masses = [body.inverse_mass(), InverseMass::FIXED];
        let mut pair = BodyPair::new(inverse_masses, [center, Vec3A::ZERO], [twist, Twist::ZERO]);
        self.run_belt(&mut pair, &patches);
        let mut normal = Vec3::ZERO;
        if let Some((place, point, _)) = pair.fastest(&patches) {
            normal = patches[place].normal;
            // A controller that tilts a capsule also moves its centre, so measure the closing speed at
            // the end that touches.
            let lever_arm = match body.definition.class {
                BodyClass::Steered => {
                    (point - center).packed() + normal * body.definition.inner_radius
                }
                _ => Vec3::ZERO,
            };
            let surface = &patches[place].surface;
            let bounce = self.level_bounce(slot, &mut pair.twists[0], (lever_arm, normal), surface);
            if let Some(result) = pair.resolve(&patches, bounce) {
                let (patch, bounces) =
                    (&patches[result.patch], bounce.happens_at(result.closing_speed));
                self.conclude(
                    slot,
                    &mut pair.twists[0],
                    (patch.normal, &patch.surface, Some(patch)),
                    &result,
                    bounces,
                );
            }
        }
        self.replan(slot, pair.twists[0]);
        let planned = &mut self.scene.moves[slot];
        planned.penetration =
            patches.iter().fold(planned.penetration, |deepest, it| max(it.depth(), deepest));
        let (mut means, mut ends) = ([planned.mean, pair.twists[1]], [planned.end, pair.twists[1]]);
        pair.keep_apart(&patches, [&mut means, &mut ends]);
        planned.bend(means[0], ends[0]);
        normal
    }

    /// Kicks a body that has come to rest against a bumper.
    #[cold]
    pub(super) fn kick_from_rest(&mut self, slot: usize) {
        let patches = self.level_patches(slot);
        let (start, mut twist) = (self.scene.bodies[slot].velocity(), self.scene.moves[slot].end);
        for patch in patches.iter().filter(|it| it.surface.kick > 0.0) {
            let closing_speed = -start.dot(patch.normal);
            if let Some((point, _)) =
                patch.points().next().filter(|_| -closing_speed < 0.5 * patch.surface.kick)
            {
                let closing_speed = max(closing_speed, 0.0);
                let result =
                    ImpactResult { patch: 0, point: point.packed(), closing_speed, impulse: 0.0 };
                self.conclude(
                    slot,
                    &mut twist,
                    (patch.normal, &patch.surface, Some(patch)),
                    &result,
                    true,
                );
            }
        }
        self.replan(slot, twist);
    }

    /// Gives the level's side of an impact the velocity of the conveyor that is hit, if it is one.
    #[inline]
    pub(super) fn run_belt(&self, pair: &mut BodyPair<'_>, patches: &[Patch]) {
        let belt_of = |patch: &Patch| self.step.level.belt_of(patch.surface.piece);
        if patches.iter().any(|patch| !belt_of(patch).is_zero())
            && let Some((place, ..)) = pair.fastest(patches)
        {
            pair.twists[1].velocity =
                belt_of(&patches[place]).reject_from(patches[place].normal).aligned();
        }
    }

    pub(super) fn level_patches(&mut self, slot: usize) -> Patches {
        let (body, mut patches) = (&self.scene.bodies[slot], Patches::new());
        with_level(
            body,
            (self.step.level_of(slot), &mut self.scene.level_caches[slot]),
            Reach { margin: SLOP, room: MAX_CONTACTS },
            self.step,
            &mut patches,
        );
        patches
    }

    /// When a hit on the level bounces. One that follows a curve never does: its
    /// velocity is turned onto the next facet at the same speed, as a smooth curve would turn it.
    fn level_bounce(
        &self,
        slot: usize,
        twist: &mut Twist,
        (lever_arm, normal): (Vec3, Vec3),
        surface: &PairSurface,
    ) -> Bounce {
        let (body, planned, step) = (&self.scene.bodies[slot], &self.scene.moves[slot], self.step);
        if surface.kick > 0.0 {
            return Bounce { speed: 0.0, early_gain: 0.0 };
        }
        if !follows_curve(body, twist.at(lever_arm.aligned()).packed(), normal) {
            return Bounce {
                speed: step.bounce_speed,
                early_gain: planned.early_gain(body, normal, step),
            };
        }
        let velocity = twist.velocity.packed();
        let along = velocity.reject_from(normal).normalize_or(Vec3::ZERO);
        let mut speed = velocity.length();
        if planned.is(Flags::SOLVED) {
            // The solver spent the whole tick's gravity on the last facet's slope.
            let (turn, left) = (along - velocity.normalize_or(along), step.dt - planned.time);
            speed = max(speed + body.gravity_in(step.config).dot(turn) * left, 0.0);
        }
        twist.velocity = (along * speed + normal * velocity.dot(normal)).aligned();
        NEVER
    }

    /// Adds a bumper's kick, and notes the hit.
    pub(super) fn conclude(
        &mut self,
        slot: usize,
        twist: &mut Twist,
        (normal, surface, patch): (Vec3, &PairSurface, Option<&Patch>),
        result: &ImpactResult,
        has_bounced: bool,
    ) {
        let (body, planned) = (&mut self.scene.bodies[slot], &mut self.scene.moves[slot]);
        let mut impulse = result.impulse;
        if surface.kick > 0.0 {
            let gain = max(surface.kick - twist.velocity.dot(normal.aligned()), 0.0);
            twist.velocity += normal.aligned() * gain;
            impulse += gain * body.mass_properties().mass();
        }
        body.state.last_facet = normal.flushed();
        planned.flags |= Flags::ANCHORED;
        planned.pushed_along(body, normal, self.step);
        if has_bounced {
            let result = ImpactResult { impulse, ..*result };
            self.report_level_hit(slot, (normal, surface.piece), patch, &result);
        }
    }
}

/// In a groove, sliding along either side alone leads into the other.
pub(super) fn keep_to_groove(velocity: &mut Vec3A, earlier: Vec3, normal: Vec3) {
    if velocity.dot(earlier.aligned()) < 0.0 && earlier.dot(normal) < 0.0 {
        let groove = earlier.cross(normal).normalize_or(Vec3::ZERO).aligned();
        *velocity = groove * velocity.dot(groove);
    }
}

/// Whether a body is sliding along one facet of a curve onto the next, rather than falling onto it.
fn follows_curve(body: &Body, velocity: Vec3, normal: Vec3) -> bool {
    let (state, closing) = (&body.state, -velocity.dot(normal));
    let is_next_to = |facet: Vec3| facet.dot(normal) >= CREASE_COSINE;
    // A controller turns the velocity of a body that it steers, so that need not lie in the facet
    // that it last touched. It is enough that the body is on the curve, or being shifted down onto
    // it, and grazes the next facet.
    let is_steered_along = body.definition.class == BodyClass::Steered
        && closing * closing <= (1.0 - CREASE_COSINE * CREASE_COSINE) * velocity.length_squared()
        && (is_next_to(state.ground)
            || is_next_to(-state.pushes.shift.normalize_or(Vec3::ZERO))
            || state.contacts.iter().any(|it| is_next_to(it.normal().normalize_or(Vec3::ZERO))));
    is_steered_along
        || [state.ground, state.last_facet].into_iter().any(|facet| {
            is_next_to(facet) && velocity.dot(facet).abs() < FOLLOWING_FRACTION * closing
        })
}
