//! One tick of the world.
//!
//! Contacts hold together what already touches, and gaps are left to the sweep. So each body first
//! gets a straight path for the tick that respects its contacts. The paths are then swept against
//! the level and each other, and every impact gives the bodies in it new paths for the time left.

mod contacts;
mod impact;
mod path;
mod queue;
mod solver;
mod sweep;
mod touches;

use super::broad_phase::Extent;
use super::state::Pushes;
use super::{BodySlot, EventKind, World, WorldConfig, tolerance};
use crate::dynamics::{MAX_SPEED, MAX_SPIN, Motion};
use crate::geometry::Level;
use crate::math::{Vec3, max};
use contacts::ContactList;
use path::{Path, Support};
use queue::Impact;

/// The index that stands for the level, as the other side of a contact or impact.
const LEVEL: u32 = u32::MAX;

/// What a step works out for one body.
#[derive(Debug)]
pub(super) struct Scratch {
    /// Covers everywhere that the body has been or will be in this tick.
    pub(super) extent: Extent,
    path: Path,
    /// The one surface of the level that the path was planned along.
    support: Option<Support>,
    slop: f32,
    /// How deep the body is known to be in the level. Its sweep is narrower by that much.
    sunk: f32,
    /// What will become the state's `ground`.
    ground: Vec3,
    impacts: u8,
    /// The solver planned the path, because the body touches another or has several contacts.
    is_constrained: bool,
    /// Another body's extent overlaps this one's.
    is_crowded: bool,
    /// The path is known to miss the level.
    is_clear: bool,
    /// The body has stopped for the rest of the tick.
    is_halted: bool,
    /// The next body that the solver works on.
    next_constrained: u32,
    /// The body's place in the impact queue, and its reason for being there.
    queued: Option<(u32, Impact)>,
    contacts: ContactList,
}

impl Scratch {
    pub(super) const EMPTY: Self = Self {
        extent: Extent::NOTHING,
        path: Path::STILL,
        support: None,
        slop: 0.0,
        sunk: 0.0,
        ground: Vec3::ZERO,
        impacts: 0,
        is_constrained: false,
        is_crowded: false,
        is_clear: true,
        is_halted: false,
        next_constrained: 0,
        queued: None,
        contacts: ContactList::new(),
    };

    /// Notes a surface that pushed the body.
    #[inline]
    fn pushed_along(&mut self, normal: Vec3, up: Vec3) {
        if normal.dot(up) > self.ground.dot(up) {
            self.ground = normal;
        }
    }
}

/// What is the same for every body in a step.
struct Step<'a> {
    config: &'a WorldConfig,
    level: &'a Level<'a>,
    dt: f32,
}

impl Step<'_> {
    /// Surfaces that close faster than this bounce. Anything faster also gets deep enough within a
    /// tick for the sweep to notice it.
    #[inline]
    fn bounce_speed(&self, slop: f32) -> f32 {
        max(self.config.bounce_threshold, 2.0 * slop * f32::from(self.config.tick_rate))
    }
}

impl World<'_> {
    /// Advances every body by one tick, and uses up the pushes that were queued. It cannot fail.
    ///
    /// No body passes through the level or through another, at any speed.
    pub fn step(&mut self, level: &Level<'_>) {
        let step = Step { config: &self.config, level, dt: self.config.dt() };
        let (slots, broad_phase) = (&mut self.slots[..self.len], &mut self.broad_phase);

        slots.iter_mut().for_each(|slot| begin_move(slot, &step));
        broad_phase.update(slots);
        broad_phase.for_each_pair(slots, |slots, a, b| contacts::gather_pair(slots, a, b, &step));
        touches::report(slots);
        solver::solve(slots, broad_phase, &step);
        impact::resolve_all(slots, broad_phase, &step);
        slots.iter_mut().for_each(|slot| end_move(slot, &step));
        self.tick += 1;
    }
}

/// Plans a body's path as if it were alone in the level, which most bodies turn out to be.
#[inline]
fn begin_move(slot: &mut BodySlot, step: &Step<'_>) {
    let (body, scratch) = (&mut slot.body, &mut slot.scratch);
    body.events.clear();
    scratch.contacts.clear();
    (scratch.support, scratch.ground, scratch.sunk, scratch.impacts) = (None, Vec3::ZERO, 0.0, 0);
    (scratch.is_constrained, scratch.is_crowded, scratch.is_halted) = (false, false, false);
    if body.is_out_of_bounds() {
        (scratch.extent, scratch.is_clear) = (Extent::NOTHING, true);
        return;
    }
    scratch.slop = tolerance::slop(body.position(), body.bounding_radius());

    let (mass, motion, pushes) =
        (&body.definition.mass, &mut body.state.motion, &body.state.pushes);
    if pushes.impulse != Vec3::ZERO || pushes.angular_impulse != Vec3::ZERO {
        let spin_change = mass.spin_change(motion.rotation, pushes.angular_impulse);
        motion.velocity =
            (motion.velocity + pushes.impulse * mass.inverse_mass()).clamp_length(MAX_SPEED);
        motion.spin = (motion.spin + spin_change).clamp_length(MAX_SPIN);
    }
    scratch.path = Path::free(body, 0.0, step);

    let free_travel = scratch.path.travel;
    contacts::gather_level(slot, step);
    match slot.scratch.contacts.as_slice() {
        [] => {}
        [only] => {
            let support = only.as_support();
            slot.lean_on(&support, step);
            let bend = (slot.scratch.path.travel - free_travel) * step.dt;
            slot.scratch.is_clear &=
                bend.length_squared() <= tolerance::SEARCH_MARGIN * tolerance::SEARCH_MARGIN;
        }
        _ => slot.scratch.is_constrained = true,
    }
    slot.scratch.extent = slot.remaining_extent(step);
}

/// Takes a body to the end of its path.
#[inline]
fn end_move(slot: &mut BodySlot, step: &Step<'_>) {
    if !slot.body.is_out_of_bounds() {
        let end = slot.scratch.path.end;
        slot.advance_to(step.dt, end);
        let state = &mut slot.body.state;
        state.motion = Motion::tidied(&state.motion);
        state.ground = slot.scratch.ground.flushed();
        state.is_jammed = slot.scratch.is_halted;
        if !step.config.bounds.contains(state.motion.position) {
            state.is_out_of_bounds = true;
            slot.body.events.record(None, EventKind::OutOfBounds);
        }
    }
    slot.body.state.pushes = Pushes::NONE;
}
