//! Resolves the tick's impacts in the order of their times.
//!
//! Every impact uses up some of its bodies' budget, and a body with none left stops where it is. So
//! the work is bounded for each body, with no limit that far-off bodies would share.

use super::Step;
use super::contacts::normal_between;
use super::path::{BallCompliance, Path, Support, Twist};
use super::queue::{Obstacle, Queue};
use super::sweep::first_impact;
use crate::dynamics::{Impulse, Material, contact_impulse};
use crate::math::{Vec3, max, min};
use crate::world::broad_phase::BroadPhase;
use crate::world::slot::pair;
use crate::world::tolerance::{CREASE_COSINE, FOLLOWING_FRACTION, MAX_IMPACTS};
use crate::world::{Body, BodyId, BodySlot, EventKind};

pub(super) fn resolve_all(slots: &mut [BodySlot], broad_phase: &mut BroadPhase, step: &Step<'_>) {
    let mut queue = Queue::new();
    for index in 0..slots.len() {
        if slots[index].scratch.is_crowded || !slots[index].scratch.is_clear {
            queue.set(slots, index, first_impact(slots, index, broad_phase, step));
        }
    }
    while let Some((index, impact)) = queue.pop(slots) {
        let mut involved = [Some(index), None];
        match impact.obstacle {
            Obstacle::Level { normal, gap, material } => {
                hit_level(&mut slots[index], impact.time, Support { normal, gap, material }, step);
            }
            Obstacle::Body { index: other, impacts }
                if slots[other as usize].scratch.impacts == impacts =>
            {
                let other = other as usize;
                let (a, b) = pair(slots, index.min(other), index.max(other));
                hit_body(a, b, impact.time, step);
                involved[1] = Some(other);
            }
            // The other body has changed course, so this one only looks again.
            Obstacle::Body { .. } => {}
        }
        for index in involved.into_iter().flatten() {
            let extent = slots[index].remaining_extent(step);
            broad_phase.extend(slots, index, &extent);
        }
        for index in involved.into_iter().flatten() {
            queue.set(slots, index, first_impact(slots, index, broad_phase, step));
        }
    }
}

fn hit_level(slot: &mut BodySlot, time: f32, surface: Support, step: &Step<'_>) {
    let Support { normal, material, .. } = surface;
    let path = &slot.scratch.path;
    let mut twist = path.twist_at_place(path.fraction_at(time, step));
    slot.advance_to(time, twist);

    let speed = -twist.velocity.dot(normal);
    if follows_curve(&slot.body, twist.velocity, normal) {
        // Turn the velocity onto the next facet at the same speed, as a smooth curve would.
        let along = twist.velocity.reject_from(normal).normalize_or(Vec3::ZERO);
        twist.velocity = along * twist.velocity.length() - normal * speed;
        slot.body.collide(&mut twist, normal, material.inelastic());
    } else if speed > step.bounce_speed(slot.scratch.slop) {
        let impulse = slot.body.collide(&mut twist, normal, material);
        slot.report_hit(None, normal, speed, &impulse);
    } else {
        slot.body.collide(&mut twist, normal, material.inelastic());
    }
    slot.body.state.last_facet = normal.flushed();
    slot.scratch.sunk = max(-surface.gap, slot.scratch.sunk);
    slot.scratch.pushed_along(normal, step.config.up);

    let earlier_support = slot.replan(twist, step);
    slot.lean_on(&Support { gap: 0.0, ..surface }, step);
    // In a groove, sliding along either side alone leads into the other.
    let travel = &mut slot.scratch.path.travel;
    if let Some(earlier) = earlier_support.filter(|earlier| travel.dot(earlier.normal) < 0.0)
        && earlier.normal.dot(normal) < 0.0
    {
        let groove = earlier.normal.cross(normal).normalize_or(Vec3::ZERO);
        *travel = groove * travel.dot(groove);
    }
    slot.spend_impact(false);
}

/// Whether a body is sliding along one facet of a curve onto the next, rather than falling onto it.
fn follows_curve(body: &Body, velocity: Vec3, normal: Vec3) -> bool {
    [body.state.ground, body.state.last_facet].iter().any(|facet| {
        facet.dot(normal) >= CREASE_COSINE
            && velocity.dot(*facet).abs() < FOLLOWING_FRACTION * -velocity.dot(normal)
    })
}

fn hit_body(a: &mut BodySlot, b: &mut BodySlot, time: f32, step: &Step<'_>) {
    // Twists at the same time, rather than the same place, keep the pair's momentum exact.
    let mut twists = [&mut *a, &mut *b].map(|slot| {
        let path = &slot.scratch.path;
        let twist = path.start.lerp(&path.end, path.fraction_at(time, step));
        slot.advance_to(time, twist);
        twist
    });
    let normal = normal_between(a.body.position() - b.body.position(), step);
    let material = a.body.material().combine(b.body.material());
    let speed = (twists[1].velocity - twists[0].velocity).dot(normal);
    let [twist_a, twist_b] = &mut twists;
    if speed > step.bounce_speed(min(a.scratch.slop, b.scratch.slop)) {
        let impulse = collide((&a.body, twist_a), (&b.body, twist_b), normal, material);
        a.report_hit(Some(b.body.id), normal, speed, &impulse);
        b.report_hit(Some(a.body.id), -normal, speed, &impulse);
    } else {
        collide((&a.body, twist_a), (&b.body, twist_b), normal, material.inelastic());
    }
    a.scratch.pushed_along(normal, step.config.up);
    b.scratch.pushed_along(-normal, step.config.up);
    a.replan(*twist_a, step);
    b.replan(*twist_b, step);

    // Forces may press the two together again before the tick is over.
    let (path_a, path_b) = (&mut a.scratch.path, &mut b.scratch.path);
    let pressed = collide(
        (&a.body, &mut path_a.end),
        (&b.body, &mut path_b.end),
        normal,
        material.inelastic(),
    );
    if pressed.normal > 0.0 {
        path_a.average();
        path_b.average();
    }
    let overrun = max((path_b.travel - path_a.travel).dot(normal), 0.0);
    let share =
        BallCompliance::of(&a.body).normal / BallCompliance::between(&a.body, &b.body).normal;
    path_a.travel += normal * (overrun * share);
    path_b.travel -= normal * (overrun * (1.0 - share));

    // A body that has stopped will not get out of the way, whatever its velocity.
    let is_blocked = a.scratch.is_halted || b.scratch.is_halted;
    a.spend_impact(is_blocked);
    b.spend_impact(is_blocked);
}

/// The impulse on `a` from `b`, whose twists it changes. The normal points towards `a`.
fn collide(
    a: (&Body, &mut Twist),
    b: (&Body, &mut Twist),
    normal: Vec3,
    material: Material,
) -> Impulse {
    let (arm_a, arm_b) = (a.0.arm(normal), b.0.arm(-normal));
    let velocity = a.1.at(arm_a) - b.1.at(arm_b);
    let impulse = contact_impulse(&BallCompliance::between(a.0, b.0), velocity, normal, material);
    a.1.push(a.0, arm_a, impulse.along(normal));
    b.1.push(b.0, arm_b, -impulse.along(normal));
    impulse
}

impl BodySlot {
    /// Plans the rest of the tick from `twist`. Returns the support that the body still touches.
    fn replan(&mut self, twist: Twist, step: &Step<'_>) -> Option<Support> {
        let (time, twist) = (self.scratch.path.time, twist.limited());
        self.advance_to(time, twist);
        (self.scratch.is_crowded, self.scratch.is_clear) = (true, false);
        // The solver has already spent the whole tick's forces on its bodies.
        self.scratch.path = if self.scratch.is_constrained {
            Path::steady(time, twist)
        } else {
            Path::free(&self.body, time, step)
        };
        // A body that was knocked hard into its support is left for the sweep to bounce.
        let bounce_speed = step.bounce_speed(self.scratch.slop);
        let support = self
            .scratch
            .support
            .take()
            .filter(|support| -twist.velocity.dot(support.normal) <= bounce_speed)?;
        self.lean_on(&support, step);
        Some(support)
    }

    fn spend_impact(&mut self, is_blocked: bool) {
        let scratch = &mut self.scratch;
        // Past the limit, the count only marks other bodies' impacts with this one as out of date.
        scratch.impacts = scratch.impacts.checked_add(1).unwrap_or(MAX_IMPACTS);
        if is_blocked || scratch.impacts >= MAX_IMPACTS {
            (scratch.is_halted, scratch.is_clear) = (true, true);
            (scratch.path.travel, scratch.path.turn_rate) = (Vec3::ZERO, Vec3::ZERO);
        }
    }

    fn report_hit(&mut self, other: Option<BodyId>, normal: Vec3, speed: f32, impulse: &Impulse) {
        let point = self.body.position() + self.body.arm(normal);
        self.body
            .events
            .record(other, EventKind::Hit { point, normal, speed, impulse: impulse.normal });
    }
}
