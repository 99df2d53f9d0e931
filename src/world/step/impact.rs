//! Resolves the tick's impacts in the order of their times.
//!
//! Every impact uses up some of its bodies' budget, and a body with none left stops where it is. So
//! the work is bounded for each body, with no limit that far-off bodies would share.

use super::Step;
use super::ball::{Support, normal_between};
use super::contacts::owner_first;
use super::path::{Path, Twist};
use super::points::{self, Point, Points};
use super::queue::{Obstacle, Queue};
use super::response::{Blow, Sides, Spot, Spots};
use super::sweep::first_impact;
use crate::geometry::Surface;
use crate::math::{Quat, Vec3, Vec3A, max, min};
use crate::world::broad_phase::BroadPhase;
use crate::world::mobility::Mobility;
use crate::world::slot::pair;
use crate::world::tolerance::{CREASE_COSINE, FOLLOWING_FRACTION, MAX_IMPACTS};
use crate::world::{BodySlot, EventKind};

/// A bounce speed that nothing reaches.
const NEVER: f32 = f32::MAX;

pub(super) fn resolve_all(slots: &mut [BodySlot], broad_phase: &mut BroadPhase, step: &Step<'_>) {
    let mut queue = Queue::new();
    for index in 0..slots.len() {
        if slots[index].scratch.is_crowded || !slots[index].scratch.is_clear {
            queue.set(slots, index, first_impact(slots, index, index, broad_phase, step));
        }
    }
    while let Some((index, impact)) = queue.pop(slots) {
        let mut involved = [Some(index), None];
        match impact.obstacle {
            Obstacle::Level { normal, gap, surface } if slots[index].body.definition.is_ball => {
                ball_hits_level(&mut slots[index], impact.time, (normal, gap, surface), step);
            }
            Obstacle::Level { .. } => hit_level(&mut slots[index], impact.time, step),
            Obstacle::Body { index: other, impacts }
                if slots[other as usize].scratch.impacts == impacts =>
            {
                let (owner, other) = owner_first(slots, index, other as usize);
                involved = [Some(owner), (!slots[other].body.is_mover()).then_some(other)];
                let (owner, other) = pair(slots, owner, other);
                hit_body(owner, other, impact.time, step);
            }
            // The other body has changed course, so this one only looks again.
            Obstacle::Body { .. } => {}
        }
        for index in involved.into_iter().flatten() {
            let extent = slots[index].remaining_extent(step);
            broad_phase.extend(slots, index, &extent);
        }
        for index in involved.into_iter().flatten() {
            queue.set(slots, index, first_impact(slots, index, 0, broad_phase, step));
        }
    }
}

fn ball_hits_level(
    slot: &mut BodySlot,
    time: f32,
    (normal, gap, surface): (Vec3, f32, Surface),
    step: &Step<'_>,
) {
    let mut twist = slot.advance_to(time, slot.scratch.path.twist_at_place(time, step), step);

    let speed = -twist.velocity.dot(normal.aligned());
    let bounces = speed > slot.level_bounce_speed(&mut twist, (Vec3::ZERO, normal), &surface, step);
    let material = if bounces { surface.material } else { surface.material.inelastic() };
    let impulse = slot.body.collide(&mut twist, normal, material).normal;
    let spot = Spot { arms: [slot.body.arm(normal), Vec3::ZERO], normal, material };
    slot.after_level_blow(
        &mut twist,
        &Blow { spot, leader: 0, speed, impulse },
        &surface,
        bounces,
        step,
    );
    slot.scratch.sunk = max(-gap, slot.scratch.sunk);

    let earlier_support = slot.replan(twist, step);
    slot.lean_on(&Support { normal, gap: 0.0, grip: material.friction() }, step);
    // In a groove, sliding along either side alone leads into the other.
    let travel = &mut slot.scratch.path.travel;
    if let Some(earlier) =
        earlier_support.filter(|earlier| travel.dot(earlier.normal.aligned()) < 0.0)
        && earlier.normal.dot(normal) < 0.0
    {
        let groove = earlier.normal.cross(normal).normalize_or(Vec3::ZERO).aligned();
        *travel = groove * travel.dot(groove);
    }
    slot.spend_impact(false);
}

fn hit_level(slot: &mut BodySlot, time: f32, step: &Step<'_>) {
    let twist = slot.advance_to(time, slot.scratch.path.twist_at_place(time, step), step);
    let (mut points, center) = (Points::new(), slot.body.center_offset());
    points::with_level(&slot.body, slot.scratch.slop, step, &mut points);
    let spots = spots_of(&points, [center, Vec3::ZERO]);
    let mut sides =
        Sides { mobilities: [slot.body.mobility(), Mobility::FIXED], twists: [twist, Twist::ZERO] };

    let fastest = (0..spots.len())
        .max_by(|&a, &b| sides.closing_speed(&spots[a]).total_cmp(&sides.closing_speed(&spots[b])));
    if let Some(point) = fastest.map(|index| &points[index]) {
        // A controller's turn heaves the body's centre, while the end that touches follows the curve.
        let definition = &slot.body.definition;
        let arm = if definition.def.locked_axes == [true; 3] {
            point.position - center + point.normal * definition.inner_radius
        } else {
            Vec3::ZERO
        };
        let bounce_speed = slot.level_bounce_speed(
            &mut sides.twists[0],
            (arm, point.normal),
            &point.surface,
            step,
        );
        if let Some(blow) = sides.resolve(&spots, bounce_speed) {
            let surface = &points[blow.leader].surface;
            slot.after_level_blow(
                &mut sides.twists[0],
                &blow,
                surface,
                blow.speed > bounce_speed,
                step,
            );
        }
    }
    slot.scratch.sunk =
        points.iter().fold(slot.scratch.sunk, |deepest, point| max(-point.gap, deepest));
    slot.replan(sides.twists[0], step);
    let mut still = Path::STILL;
    keep_apart([&mut slot.scratch.path, &mut still], sides.mobilities, &spots);
    slot.spend_impact(false);
}

/// `a` is the pair's owner, so only `b` can be a mover.
fn hit_body(a: &mut BodySlot, b: &mut BodySlot, time: f32, step: &Step<'_>) {
    let twists = [&mut *a, &mut *b].map(|slot| {
        slot.wake_by_impact();
        slot.advance_to(time, slot.scratch.path.twist_at_time(time, step), step)
    });
    let slop = min(a.scratch.slop, b.scratch.slop);
    let spots = if a.body.definition.is_ball && b.body.definition.is_ball {
        let normal = normal_between(a.body.position() - b.body.position(), step);
        let material = a.body.material().combine(b.body.material());
        [Spot { arms: [a.body.arm(normal), b.body.arm(-normal)], normal, material }]
            .into_iter()
            .collect()
    } else {
        let [(pose_a, screw_a), (pose_b, screw_b)] =
            [&*a, &*b].map(|slot| slot.move_from(time, a.body.position(), step));
        let mut points = Points::new();
        points::between((&a.body, pose_a), (&b.body, pose_b), slop, step, &mut points);
        spots_of(&points, [screw_a.pivot, screw_b.pivot])
    };

    let mut sides = Sides { mobilities: [a.body.mobility(), b.body.mobility()], twists };
    if let Some(Blow { spot, speed, impulse, .. }) = sides.resolve(&spots, step.bounce_speed(slop))
    {
        let point = a.body.position() + a.body.center_offset() + spot.arms[0];
        let ids = [a.body.id, b.body.id];
        for (slot, other, normal) in
            [(&mut *a, ids[1], spot.normal), (&mut *b, ids[0], -spot.normal)]
        {
            slot.scratch.pushed_along(normal, step.config.up);
            if speed > step.bounce_speed(slop) {
                slot.body.events.record(
                    Some(other),
                    EventKind::Hit { point, normal, speed, impulse, piece: None },
                );
            }
        }
    }

    a.replan(sides.twists[0], step);
    if b.body.is_mover() {
        keep_apart([&mut a.scratch.path, &mut { b.scratch.path }], sides.mobilities, &spots);
        a.scratch.impacts += 1;
        if a.scratch.is_jammed() {
            a.ride_along(b, step);
        }
    } else {
        b.replan(sides.twists[1], step);
        keep_apart([&mut a.scratch.path, &mut b.scratch.path], sides.mobilities, &spots);
        // A body that has stopped will not get out of the way, whatever its velocity.
        let is_blocked = a.scratch.is_halted || b.scratch.is_halted;
        a.spend_impact(is_blocked);
        b.spend_impact(is_blocked);
    }
}

fn spots_of(points: &Points, centers: [Vec3; 2]) -> Spots {
    let spot = |point: &Point| Spot {
        arms: centers.map(|center| point.position - center),
        normal: point.normal,
        material: point.surface.material,
    };
    points.iter().map(spot).take(Spots::new().capacity()).collect()
}

/// Forces may press two things together again before the tick is over. This bends their new paths
/// as a resting contact would.
fn keep_apart(paths: [&mut Path; 2], mobilities: [Mobility; 2], spots: &[Spot]) {
    let mut ends = Sides { mobilities, twists: [paths[0].end, paths[1].end] };
    ends.resolve(spots, NEVER);
    let bent = [0, 1].map(|side| {
        let (path, end) = (&paths[side], ends.twists[side]);
        Twist {
            velocity: path.travel + (end.velocity - path.end.velocity) * 0.5,
            spin: path.turn_rate + (end.spin - path.end.spin) * 0.5,
        }
    });
    // Easing out of another overlap, or tumbling, can still leave the chords closing.
    let mut chords = Sides { mobilities, twists: bent };
    chords.resolve(spots, NEVER);
    for (side, path) in paths.into_iter().enumerate() {
        (path.end, path.travel, path.turn_rate) =
            (ends.twists[side], chords.twists[side].velocity, chords.twists[side].spin);
    }
}

/// Whether a body is sliding along one facet of a curve onto the next, rather than falling onto it.
fn follows_curve(slot: &BodySlot, velocity: Vec3, normal: Vec3) -> bool {
    let (state, closing) = (&slot.body.state, -velocity.dot(normal));
    let is_next_to = |facet: Vec3| facet.dot(normal) >= CREASE_COSINE;
    // A controller turns the velocity of a body that it steers, so that need not lie in the facet
    // that it last touched. It is enough that the body is on the curve, or being shifted down onto
    // it, and grazes the next facet.
    let is_steered_along = slot.body.definition.def.locked_axes == [true; 3]
        && closing * closing <= (1.0 - CREASE_COSINE * CREASE_COSINE) * velocity.length_squared()
        && (is_next_to(state.ground)
            || is_next_to(-state.pushes.shift.normalize_or(Vec3::ZERO))
            || slot.scratch.contacts.iter().any(|it| is_next_to(it.normal)));
    is_steered_along
        || [state.ground, state.last_facet].into_iter().any(|facet| {
            is_next_to(facet) && velocity.dot(facet).abs() < FOLLOWING_FRACTION * closing
        })
}

impl BodySlot {
    /// The speed above which a hit on the level bounces. One that follows a curve never does: its
    /// velocity is turned onto the next facet at the same speed, as a smooth curve would turn it.
    fn level_bounce_speed(
        &self,
        twist: &mut Twist,
        (arm, normal): (Vec3, Vec3),
        surface: &Surface,
        step: &Step<'_>,
    ) -> f32 {
        if surface.kick > 0.0 {
            return 0.0;
        }
        if !follows_curve(self, twist.at(arm.aligned()).packed(), normal) {
            return step.bounce_speed(self.scratch.slop);
        }
        let velocity = twist.velocity.packed();
        let along = velocity.reject_from(normal).normalize_or(Vec3::ZERO);
        let mut speed = velocity.length();
        if self.scratch.is_constrained {
            // The solver spent the whole tick's gravity on the last facet's slope.
            let (turn, left) =
                (along - velocity.normalize_or(along), step.dt - self.scratch.path.time);
            speed =
                max(speed + step.config.gravity.dot(turn) * self.body.gravity_scale() * left, 0.0);
        }
        twist.velocity = (along * speed + normal * velocity.dot(normal)).aligned();
        NEVER
    }

    /// Adds a bumper's kick, and notes the hit.
    fn after_level_blow(
        &mut self,
        twist: &mut Twist,
        blow: &Blow,
        surface: &Surface,
        bounced: bool,
        step: &Step<'_>,
    ) {
        let (body, Blow { spot, speed, mut impulse, .. }) = (&mut self.body, *blow);
        let normal = spot.normal;
        if surface.kick > 0.0 {
            let gain = max(surface.kick - twist.velocity.dot(normal.aligned()), 0.0);
            twist.velocity += normal.aligned() * gain;
            impulse += gain * body.mass_properties().mass();
        }
        if bounced {
            let point = body.position() + body.center_offset() + spot.arms[0];
            body.events.record(
                None,
                EventKind::Hit { point, normal, speed, impulse, piece: surface.piece() },
            );
        }
        body.state.last_facet = normal.flushed();
        self.scratch.pushed_along(normal, step.config.up);
    }

    /// Plans the rest of the tick from `twist`. Returns the support that a ball still touches.
    fn replan(&mut self, twist: Twist, step: &Step<'_>) -> Option<Support> {
        let time = self.scratch.path.time;
        self.body.set_twist(twist, step);
        (self.scratch.is_crowded, self.scratch.is_clear) = (true, false);
        // The solver has already spent the whole tick's forces on its bodies.
        if self.scratch.is_constrained {
            self.scratch.path = Path::steady(time, self.body.twist());
        } else {
            self.plan_free_from(time, step);
        }
        // A ball that was knocked hard into its support is left for the sweep to bounce.
        let bounce_speed = step.bounce_speed(self.scratch.slop);
        let support = self
            .scratch
            .support
            .take()
            .filter(|support| -twist.velocity.dot(support.normal.aligned()) <= bounce_speed)?;
        self.lean_on(&support, step);
        Some(support)
    }

    /// A body whose last impact is with a mover would be run through if it stopped. So it moves as
    /// if it were fixed to the mover, until it hits something else.
    fn ride_along(&mut self, mover: &Self, step: &Step<'_>) {
        let path = &mut self.scratch.path;
        let (_, screw) = mover.move_from(path.time, self.body.position(), step);
        let arm = self.body.center_offset() - screw.pivot;
        let displacement = screw.path + (Quat::from_scaled_axis(screw.turn) * arm - arm);
        let duration = step.dt - path.time;
        path.travel = if duration > 0.0 { displacement.aligned() / duration } else { Vec3A::ZERO };
        path.turn_rate = mover.scratch.path.turn_rate;
    }

    fn spend_impact(&mut self, is_blocked: bool) {
        let scratch = &mut self.scratch;
        // Past the limit, the count only marks other bodies' impacts with this one as out of date.
        scratch.impacts = scratch.impacts.checked_add(1).unwrap_or(MAX_IMPACTS);
        if is_blocked || scratch.impacts >= MAX_IMPACTS {
            (scratch.is_halted, scratch.is_clear) = (true, true);
            (scratch.path.travel, scratch.path.turn_rate) = (Vec3A::ZERO, Vec3A::ZERO);
        }
    }
}
