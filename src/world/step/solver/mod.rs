//! The contact solver, which plans the move of every body that has a manifold.
//!
//! It is projected Gauss-Seidel on rigid contacts, with one pass in each of several sub-steps.
//!
//! ```text
//! h     the length of a sub-step
//! u_k   a body's change of twist after k sub-steps
//! g     the acceleration from external forces
//! p_k   the contacts' loads after k sub-steps, which accelerate the bodies by W p_k
//! ```
//!
//! A sub-step is warm started with the loads of the one before, `u = u_k + h (g + W p_k)`, and its
//! pass then corrects loads and twists together. Since `W` is fixed for the tick, the bracket is just
//! what the last sub-step added. So the warm start is `u = 2 u_k - u_(k-1)`, and needs no pass.
//!
//! The loads sum up whatever speed each pass leaves, so they act as springs whose stiffness is about a
//! body's mass over `h²`. Twice the sub-steps therefore bear four times the load, where twice the
//! passes would bear only twice as much. Each island takes as many as its own loads need.
//!
//! Penetration is corrected afterwards, by moving the bodies without giving them speed. So bodies
//! that were placed inside each other come apart gently, and no correction adds kinetic energy.

mod body;
mod coloring;
mod effort;
mod frame;
mod rocking;
mod row;
mod rows;

pub(super) use body::SolverBody;

use super::context::Step;
use super::island;
use super::joints::{self, Joints, Substeps};
use super::moves::Flags;
use super::narrow_phase::{Manifold, Manifolds};
use super::scene::Scene;
use super::touches::Partners;
use super::twist::Twist;
use crate::math::{Lanes, Vec3, Vec3A, max, min, sqrt};
use crate::world::Body;
use crate::world::cells::carve;
use crate::world::scratch::{POOL_CELLS, RECORD_CELLS, fits};
use crate::world::tolerance::{
    CORRECTED_SLOPS, MAX_CONTACTS, MAX_WARM_KICK, NO_PUSH, PLANET_MASS_RATIO, SLOP, SUBSTEPS,
    UNCORRECTED_WHILE_MOVING, WARM_START_ROUNDS,
};
use coloring::Key;
use rows::{Context, Correction, Pass, Rows};

const _: () = assert!(fits(size_of::<SolverBody>(), RECORD_CELLS));
const _: () = assert!(fits(MAX_CONTACTS * (size_of::<Manifold>() + size_of::<Key>()), POOL_CELLS));

/// Plans the moves, and gives each busy body its new contacts. It leaves their old [`Partners`] in
/// `records`.
pub(super) fn solve(
    scene: &mut Scene<'_, '_>,
    joints: &mut Joints<'_>,
    records: &mut [Lanes],
    Manifolds { list, keys, spare }: Manifolds<'_>,
    step: &Step<'_>,
) {
    let (slots, mut done) = (scene.bodies.len(), 0);
    if !list.is_empty() {
        effort::assess(scene, joints, list, carve(&mut &mut *records, slots), step);
    }
    if !joints.is_empty() {
        joints::prepare(scene, joints, list, step);
    }
    if !list.is_empty() {
        let keys = bytemuck::must_cast_slice_mut::<_, Key>(keys);
        coloring::color(scene, list, carve(&mut &mut *records, slots), keys);
        let solver_bodies = carve(&mut &mut *records, slots);
        mark_corrected(scene, list);
        for keys in keys.chunk_by_mut(|a, b| a.effort() == b.effort()) {
            let effort = keys[0].effort() as u8;
            let members = done..gather_members(scene, done, effort);
            done = members.end;
            let duration = step.dt / SUBSTEPS[usize::from(effort)] as f32;
            let Scene { bodies, moves, busy, .. } = scene;
            let context = Context {
                level: step.level,
                bodies,
                moves,
                solver_bodies,
                manifolds: list,
                dt: step.dt,
                duration,
                time: 0.0,
            };
            let mut group = Group { slots: &busy.slots[members], effort, context, step };
            group.solve_velocities(keys, spare, &mut Substeps { joints, effort });
            group.correct_positions(keys, spare);
        }
    }
    if !joints.is_empty() {
        joints::close(scene, joints, step, |scene, slot| conclude(scene, slot, step));
    }
    (0..done).for_each(|place| conclude(scene, scene.busy.get(place), step));
    keep_contacts(scene, carve(&mut &mut *records, scene.bodies.len()), list, step);
}

/// Moves the solved bodies with this effort to the busy list's place `start`, and returns their end.
fn gather_members(scene: &mut Scene<'_, '_>, start: usize, effort: u8) -> usize {
    let (slots, mut end) = (scene.busy.as_mut_slice(), start);
    for place in start..slots.len() {
        let planned = &scene.moves[slots[place] as usize];
        if planned.is(Flags::SOLVED) && planned.counts.effort == effort {
            slots.swap(end, place);
            end += 1;
        }
    }
    end
}

/// Flags the root of each island that has too much penetration, or a body that is being shifted.
fn mark_corrected(scene: &mut Scene<'_, '_>, manifolds: &[Manifold]) {
    for manifold in manifolds {
        let is_shifted = |slot: u32| {
            scene
                .bodies
                .get(slot as usize)
                .is_some_and(|it| !it.state.pushes.shift.is_zero() && !it.is_mover())
        };
        let (speed, slops) = UNCORRECTED_WHILE_MOVING;
        let is_moving =
            || scene.bodies[manifold.owner as usize].velocity().length_squared() > speed * speed;
        let depth = manifold.depth();
        if (depth > CORRECTED_SLOPS[0] * SLOP && (depth > slops * SLOP || !is_moving()))
            || is_shifted(manifold.owner)
            || is_shifted(manifold.other)
        {
            let root = island::root(scene.moves, manifold.owner as usize);
            scene.moves[root].flags |= Flags::CORRECTED;
        }
    }
}

/// The islands that take one number of sub-steps.
struct Group<'g> {
    slots: &'g [u32],
    effort: u8,
    context: Context<'g>,
    step: &'g Step<'g>,
}

impl Group<'_> {
    fn solve_velocities(
        &mut self,
        keys: &[Key],
        pool: &mut [Lanes],
        joined: &mut Substeps<'_, '_>,
    ) {
        let has_joints = !joined.joints.is_empty();
        let (substeps, step) = (SUBSTEPS[usize::from(self.effort)], self.step);
        let (slots, context) = (self.slots.iter().map(|&slot| slot as usize), &mut self.context);
        let (duration, share) = (context.duration, 1.0 / substeps as f32);
        for slot in slots.clone() {
            let eased = duration / (1.0 + context.moves[slot].added_inertia);
            context.solver_bodies[slot] = SolverBody::new(&context.bodies[slot], eased);
        }
        if has_joints {
            joined.begin(context.solver_bodies);
        }
        for slot in slots.clone() {
            let (body, planned) = (&context.bodies[slot], &mut context.moves[slot]);
            // A ball's move may already lean on the level.
            let is_free = !body.is_ball() || planned.is(Flags::SWAMPED);
            let free = if is_free { planned.end } else { body.free_twist(step.dt, step) };
            let gain = (free - body.twist()) * (share / (1.0 + planned.added_inertia));
            (context.solver_bodies[slot].earlier_change, planned.mean) = (gain * -1.0, Twist::ZERO);
        }
        let mut rows = Rows::prepare(keys, pool, context);
        for round in 0.. {
            rows.pass(Pass::WarmStart, context);
            if round == WARM_START_ROUNDS
                || slots.clone().all(|slot| plausible_share(context, joined.joints, slot) == 1.0)
            {
                break;
            }
            scale_down_loads(context, joined.joints, keys);
            slots.clone().for_each(|slot| context.solver_bodies[slot].change = Twist::ZERO);
            rows = Rows::prepare(keys, pool, context);
        }
        for slot in slots.clone() {
            let SolverBody { change, earlier_change, .. } = &mut context.solver_bodies[slot];
            (*change, *earlier_change) = (Twist::ZERO, *earlier_change - *change);
        }

        for substep in 0..substeps {
            for slot in slots.clone() {
                let SolverBody { change, earlier_change, .. } = &mut context.solver_bodies[slot];
                let (now, sum) = (*change, &mut context.moves[slot].mean);
                (*sum, *change, *earlier_change) = (*sum + now, now + (now - *earlier_change), now);
            }
            if has_joints {
                joined.solve(context.solver_bodies, [substep, substeps], step.dt);
            }
            context.time = (substep as f32 + 0.5) * duration;
            rows.pass(Pass::Solve { rate: 1.0 / duration, travel_time: duration }, context);
        }
        rows.store(context.manifolds);

        for slot in slots {
            let (body, planned) = (&context.bodies[slot], &mut context.moves[slot]);
            let (start, change) = (body.twist(), context.solver_bodies[slot].change);
            let mean = start + (planned.mean + change) * share;
            planned.coast(start + change);
            planned.mean = mean;
        }
    }

    /// Adds to the moves what makes the queued shifts and eases penetration, against the contacts.
    fn correct_positions(&mut self, keys: &mut [Key], pool: &mut [Lanes]) {
        let (context, step) = (&mut self.context, self.step);
        let is_corrected = |context: &mut Context<'_>, slot: usize| {
            let root = island::root(context.moves, slot);
            context.moves[root].is(Flags::CORRECTED)
        };
        let mut len = 0;
        for place in 0..keys.len() {
            let owner = context.manifolds[keys[place].place() as usize].owner;
            if is_corrected(context, owner as usize) {
                keys[len] = keys[place];
                len += 1;
            }
        }
        if len == 0 {
            return;
        }
        let slots = self.slots.iter().map(|&slot| slot as usize);
        for slot in slots.clone() {
            let velocity = context.bodies[slot].shift_velocity(step);
            context.solver_bodies[slot].change = Twist { velocity, spin: Vec3A::ZERO };
        }
        // A shift that leads into the level is turned along it exactly, and must not tilt the body.
        for key in keys[..len].iter().filter(|key| !key.kind().is_pair()) {
            let manifold = &context.manifolds[key.place() as usize];
            let velocity = &mut context.solver_bodies[manifold.owner as usize].change.velocity;
            let (normal, allowed) =
                (manifold.normal.aligned(), max(-manifold.depth(), 0.0) / step.dt);
            *velocity += normal * max(-velocity.dot(normal) - allowed, 0.0);
        }
        let mut rows = Rows::prepare(&keys[..len], pool, context);
        let pass = Pass::Separate(Correction { tick_rate: step.config.tick_rate.into() });
        for _ in 0..SUBSTEPS[usize::from(self.effort)] / 2 {
            rows.pass(pass, context);
        }
        for slot in slots {
            if is_corrected(context, slot) {
                context.moves[slot].mean =
                    context.moves[slot].mean + context.solver_bodies[slot].change;
            }
        }
    }
}

/// The share of its warm start that a body can take.
///
/// A load can outlive its cause, as when a weight leaves a light body. The loads on that body are
/// then far out of balance, and one pass could not take back all of the kick that they would give.
#[inline]
fn plausible_share(context: &Context<'_>, joints: &Joints<'_>, slot: usize) -> f32 {
    let (solved, radius) = (&context.solver_bodies[slot], context.bodies[slot].bounding_radius());
    let kick = |twist: Twist| {
        twist.velocity.length_squared() + twist.spin.length_squared() * (radius * radius)
    };
    // The loads may also be all that opposes a great force.
    let kick = min(kick(solved.change), kick(solved.change - solved.earlier_change));
    // What balances the loads on a joined body is not yet known.
    let is_plausible = kick <= MAX_WARM_KICK * MAX_WARM_KICK || joints.assembly_of(slot).is_some();
    if is_plausible { 1.0 } else { 0.25 * MAX_WARM_KICK / sqrt(kick) }
}

#[cold]
fn scale_down_loads(context: &mut Context<'_>, joints: &Joints<'_>, keys: &[Key]) {
    for key in keys {
        let Manifold { owner, other, .. } = context.manifolds[key.place() as usize];
        let other = if key.kind().is_pair() { other } else { owner };
        let share = min(
            plausible_share(context, joints, owner as usize),
            plausible_share(context, joints, other as usize),
        );
        let manifold = &mut context.manifolds[key.place() as usize];
        manifold.loads = manifold.loads.map(|load| load * share);
        manifold.friction_loads *= share;
    }
}

/// Brings a solved move within the limits, and flags it for the sweep.
fn conclude(scene: &mut Scene<'_, '_>, slot: usize, step: &Step<'_>) {
    let (body, planned) = (&scene.bodies[slot], &mut scene.moves[slot]);
    // Only masses and sizes from opposite ends of their ranges can make the arithmetic overflow.
    if !(planned.mean.is_finite() && planned.end.is_finite()) {
        planned.coast(Twist::ZERO);
    }
    (planned.mean, planned.end) =
        (body.limited(planned.mean, step), body.limited(planned.end, step));
    planned.ground = Vec3::ZERO;
    planned.clear(Flags::ANCHORED | Flags::SWEEPS_LEVEL | Flags::SWEEPS_BODIES);
    // Other balls were only told of a ball if they would meet it on its free move.
    let is_moving = !planned.is_negligible(body, step);
    planned.flags |= Flags::SWEEPS_LEVEL.when(is_moving)
        | Flags::SWEEPS_BODIES.when(is_moving || body.is_ball());
    if is_moving {
        scene.cover_move(slot, step);
    }
}

/// Replaces the contacts in each busy body's state, and notes what bore each body.
fn keep_contacts(
    scene: &mut Scene<'_, '_>,
    old: &mut [Partners],
    manifolds: &[Manifold],
    step: &Step<'_>,
) {
    for slot in scene.busy.iter() {
        let (body, planned) = (&mut scene.bodies[slot], &mut scene.moves[slot]);
        if !body.state.contacts.is_empty() || planned.counts.manifolds > 0 {
            old[slot] = Partners::of(body);
            planned.flags |= Flags::HAS_OLD_PARTNERS;
            body.state.contacts.clear();
        }
    }
    // A body's manifolds with the level follow each other.
    let mut last_on_level: Option<(usize, Vec3)> = None;
    for manifold in manifolds {
        let (owner, other) = (manifold.owner as usize, scene.bodies.get(manifold.other as usize));
        let is_fixed = manifold.is_with_level() || other.is_some_and(|it| it.is_mover());
        let mut contact = manifold.to_contact(other.map(|it| it.id));
        if scene.bodies[owner].is_ball() && manifold.is_with_level() {
            let belt = step.level.belt_of(manifold.piece());
            if !belt.is_zero() {
                contact = contact.on_belt(belt.reject_from(manifold.normal));
            }
            if let Some((_, earlier)) =
                last_on_level.replace((owner, manifold.normal)).filter(|it| it.0 == owner)
            {
                rocking::cross_crease(
                    &scene.bodies[owner],
                    &mut scene.moves[owner],
                    [earlier, manifold.normal],
                    step,
                );
            }
        }
        let _ = scene.bodies[owner].state.contacts.push(contact);
        if manifold.normal_load() > NO_PUSH {
            let (body, normal) = (&scene.bodies[owner], manifold.normal);
            scene.moves[owner].pushed_along(body, normal, step);
            let has_hulls = |body: &Body| body.definition.span.has_hulls();
            if has_hulls(body) || scene.bodies.get(manifold.other as usize).is_some_and(has_hulls) {
                rocking::resist(scene.bodies, scene.moves, manifold, step.dt);
            }
            if is_fixed {
                scene.moves[owner].flags |= Flags::ANCHORED;
            } else {
                let (other, theirs) = (
                    &scene.bodies[manifold.other as usize],
                    &mut scene.moves[manifold.other as usize],
                );
                theirs.pushed_along(other, -normal, step);
                if has_landed(body, other, normal) || has_landed(other, body, -normal) {
                    theirs.flags |= Flags::ANCHORED;
                }
            }
        }
    }
}

/// Whether a body's own gravity presses it on a far heavier one, whose surface has this normal.
#[inline]
fn has_landed(body: &Body, planet: &Body, normal: Vec3) -> bool {
    body.own_gravity().is_some_and(|gravity| {
        gravity.dot(normal) * body.definition.def.gravity_scale < 0.0
            && planet.mass_properties().mass() > PLANET_MASS_RATIO * body.mass_properties().mass()
    })
}
