//! Puts still islands to sleep, and wakes them.
//!
//! An island sleeps and wakes as one, by its own members' states alone, so sleep keeps a body's
//! result local. A sleeper's state says nothing of the bodies around it that it holds no contact
//! with: whatever removes or moves a body wakes its partners then and there.

use super::context::Step;
use super::forces::start_woken;
use super::joints::{self, Joints};
use super::moves::{Flags, Move};
use super::scene::Scene;
use super::{island, narrow_phase, pairs};
use crate::geometry::Level;
use crate::math::Vec3A;
use crate::world::Body;
use crate::world::nearby::wake_partners;
use crate::world::state::Status;
use crate::world::tolerance::{NAPS_PER_SECOND, NO_SPEED, STILL_SPEED};

/// Stands for a level in a sleeper's state. It is never zero, which stands for none.
#[inline]
fn mark_of(level: &Level<'_>) -> u32 {
    level.digest() as u32 | 1
}

impl Body {
    /// Whether it is asleep, and nothing of its own wakes it: no push, and no change of level.
    #[inline]
    pub(super) fn stays_asleep(&self, level: &Level<'_>) -> bool {
        self.is_asleep() && self.state.pushes.is_spent() && self.state.level == mark_of(level)
    }
}

impl Step<'_> {
    /// For how many ticks a body must be still before it sleeps.
    #[inline]
    fn patience(&self) -> u8 {
        (self.config.tick_rate / NAPS_PER_SECOND) as u8
    }
}

/// Wakes each sleeper that something awake touches or is joined to, and so in turn its whole island.
#[inline]
pub(super) fn wake_touched(scene: &mut Scene<'_, '_>, joints: &mut Joints<'_>, step: &Step<'_>) {
    // The list grows as bodies wake.
    let mut place = 0;
    loop {
        while step.allows_sleep && place < scene.busy.len {
            let slot = scene.busy.get(place);
            if scene.moves[slot].is(Flags::NEAR_SLEEPER) {
                wake_around(scene, slot, step);
            }
            place += 1;
        }
        if joints.is_empty() || !joints::wake(scene, joints, step) {
            return;
        }
    }
}

fn wake_around(scene: &mut Scene<'_, '_>, slot: usize, step: &Step<'_>) {
    let (bodies, first_woken) = (&*scene.bodies, scene.busy.len);
    let body = &bodies[slot];
    scene.broad_phase.overlapping(&body.resting_bounds(), |other| {
        let sleeper = &bodies[other];
        if scene.moves[other].is(Flags::AT_REST)
            && !sleeper.is_mover()
            && (body.is_partner_of(sleeper) || are_touching(body, sleeper, step))
        {
            scene.links.note(body, sleeper);
            scene.moves[other].flags = Flags::BUSY;
            scene.busy.push(other);
        }
    });
    (first_woken..scene.busy.len).for_each(|place| start_woken(scene, scene.busy.get(place), step));
    scene.moves[slot].flags |= Flags::OWNS_PAIRS;
}

fn are_touching(a: &Body, b: &Body, step: &Step<'_>) -> bool {
    let (owner, other) = if pairs::owns(a, b, step) { (a, b) } else { (b, a) };
    pairs::collide(a, b, step) && a.may_touch(b) && narrow_phase::are_touching(owner, other, step)
}

/// Wakes a sleeper that has been hit, which coasts for the rest of the tick. The bodies around it
/// wake in the next, since by then it may be far from them.
pub(super) fn wake_by_impact(scene: &mut Scene<'_, '_>, slot: usize) {
    if scene.moves[slot].is(Flags::AT_REST) && !scene.bodies[slot].is_mover() {
        scene.moves[slot].clear(Flags::AT_REST);
        let touches_level =
            Flags::TOUCHES_LEVEL.when(scene.bodies[slot].state.is(Status::TOUCHES_LEVEL));
        scene.moves[slot].flags |= Flags::SOLVED | touches_level;
        scene.bodies[slot].state.wake();
        wake_partners(scene.bodies, scene.broad_phase, slot, |a, b| scene.links.note(a, b));
    }
}

/// Counts how long a body that has finished its move has been still. One that is alone in its
/// island falls asleep here.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn count_stillness(body: &mut Body, planned: &Move, step: &Step<'_>) {
    if !is_slower(body, planned, STILL_SPEED) || planned.is(Flags::CARRIED) {
        body.state.still_ticks = 0;
        return;
    }
    body.state.still_ticks = body.state.still_ticks.saturating_add(1).min(step.patience());
    if !planned.is(Flags::BUSY) && may_sleep(readiness(body, planned, step)) {
        fall_asleep(body, step);
    }
}

/// Puts to sleep each island of busy bodies that have all been still for long enough.
#[inline]
pub(super) fn settle_islands(scene: &mut Scene<'_, '_>, step: &Step<'_>) {
    let Scene { bodies, moves, busy, .. } = scene;
    let is_drowsy = |body: &Body| body.state.still_ticks == step.patience();
    if !step.allows_sleep || !busy.iter().any(|slot| is_drowsy(&bodies[slot])) {
        return;
    }
    for slot in busy.iter().filter(|&slot| !bodies[slot].is_mover()) {
        let (flags, root) =
            (readiness(&bodies[slot], &moves[slot], step), island::root(moves, slot));
        moves[root].flags |= flags;
    }
    for slot in busy.iter() {
        let root = island::root(moves, slot);
        if !bodies[slot].is_mover() && may_sleep(moves[root].flags) {
            fall_asleep(&mut bodies[slot], step);
        }
    }
}

/// What one body adds to its island's flags.
fn readiness(body: &Body, planned: &Move, step: &Step<'_>) -> Flags {
    Flags::RESTLESS.when(body.state.still_ticks < step.patience() || body.is_out_of_bounds())
        | Flags::DRIFTING.when(!is_slower(body, planned, NO_SPEED))
        | Flags::ANCHORED.when(planned.is(Flags::ANCHORED))
}

/// An island that drifts in the open never sleeps, however slowly it goes.
fn may_sleep(island: Flags) -> bool {
    !island.has(Flags::RESTLESS) && (island.has(Flags::ANCHORED) || !island.has(Flags::DRIFTING))
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn is_slower(body: &Body, planned: &Move, limit: f32) -> bool {
    let is_slow = |velocity: Vec3A| velocity.length_squared() <= limit * limit;
    is_slow(body.velocity().aligned())
        && is_slow(planned.mean.velocity)
        && is_slow(body.spin().aligned() * body.bounding_radius())
}

fn fall_asleep(body: &mut Body, step: &Step<'_>) {
    let state = &mut body.state;
    state.set(Status::ASLEEP, true);
    state.level = mark_of(step.level);
    (state.motion.velocity, state.motion.spin) = Default::default();
}
