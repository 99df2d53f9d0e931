//! Joints.
//!
//! Bodies that are joined, however indirectly, form an *assembly*. Each joint is a few [rows](row), and all the rows of
//! an assembly are [solved at once](system). So a chain bears any weight, and needs no warm start. A tick is RATTLE
//! (Andersen, 1983), which neither gains nor loses energy:
//!
//! 1. [The velocities](velocities) are solved along with the contacts, in their sub-steps.
//! 2. [The moves](moves) are bent, so that they end with the joints together. They are then swept as any others, and an
//!    impact on one body is an impulse on its whole assembly.
//! 3. At the new poses, the velocities are made to fit the joints again.
//!
//! All of it is worked out in the part slots that the joints leave free, and nothing is kept from tick to tick.

mod assembly;
mod band;
mod flutter;
mod graph;
mod impulses;
mod member;
mod moves;
mod row;
mod stall;
mod system;
mod tie;
mod velocities;

pub(super) use assembly::Assembly;
pub(super) use graph::Joints;
pub(super) use impulses::PairImpulse;

use super::context::Step;
use super::moves::Flags;
use super::narrow_phase::Manifold;
use super::scene::Scene;
use super::solver::SolverBody;
use super::twist::Twist;
use super::{forces, island};
use crate::math::Vec3;
use crate::world::state::Status;
use assembly::AssemblyState;

/// Wakes each assembly that has a moving part, and makes it an island. Returns whether that woke any body.
pub(super) fn wake(scene: &mut Scene<'_, '_>, joints: &mut Joints<'_>, step: &Step<'_>) -> bool {
    let mut has_woken = false;
    joints.for_each(AssemblyState::Asleep, |assembly| {
        let is_moving = |slot: usize| !scene.moves[slot].is(Flags::AT_REST);
        if !assembly.slots().chain(assembly.movers()).any(is_moving) {
            return;
        }
        assembly.open(scene, step);
        for slot in assembly.slots() {
            if scene.moves[slot].is(Flags::AT_REST) {
                scene.moves[slot].flags = Flags::BUSY;
                scene.busy.push(slot);
                forces::start_woken(scene, slot, step);
                has_woken = true;
            }
            leave_closed_form(scene, slot, step);
        }
        assembly.gather(scene);
        assembly.share_shifts(scene);
    });
    has_woken
}

/// A joined ball meets the level in the solver.
pub(super) fn leave_closed_form(scene: &mut Scene<'_, '_>, slot: usize, step: &Step<'_>) {
    let (body, planned) = (&scene.bodies[slot], &mut scene.moves[slot]);
    if body.is_ball() {
        planned.plan_free(body, step);
        planned.clear(Flags::TOUCHES_LEVEL | Flags::ANCHORED);
        (planned.ground, planned.penetration) = (Vec3::ZERO, 0.0);
        scene.enlist(slot, Flags::NEAR_LEVEL | Flags::SWEEPS_LEVEL);
    }
}

impl Assembly<'_> {
    /// A body that is shifted takes along those that are welded to it, as a walker on stairs does its load.
    fn share_shifts(&self, scene: &mut Scene<'_, '_>) {
        let welds = self.ties.iter().filter(|tie| tie.is_weld());
        for tie in welds.clone().chain(welds.rev()) {
            let [ours, theirs] = tie.members.map(|member| &self.members[member as usize]);
            for (from, to) in [(ours, theirs), (theirs, ours)]
                .into_iter()
                .filter(|_| ours.is_free() && theirs.is_free())
            {
                let shift = scene.bodies[from.slot as usize].state.pushes.shift;
                let own = &mut scene.bodies[to.slot as usize].state.pushes.shift;
                if own.is_zero() {
                    *own = shift;
                }
            }
        }
    }

    /// Makes its bodies one busy island.
    pub(super) fn gather(&self, scene: &mut Scene<'_, '_>) {
        let is_carried = self.movers().any(|slot| !scene.bodies[slot].is_asleep());
        let mut last = None;
        for slot in self.slots() {
            scene.enlist(slot, Flags::CARRIED.when(is_carried || self.is_driven()));
            last.replace(slot).inspect(|&last| island::join(scene.moves, last, slot));
        }
    }
}

/// Plans the assemblies that touch nothing, and readies the others for the solver's sub-steps.
pub(super) fn prepare(
    scene: &mut Scene<'_, '_>,
    joints: &mut Joints<'_>,
    manifolds: &[Manifold],
    step: &Step<'_>,
) {
    joints.for_each(AssemblyState::Awake, |assembly| assembly.start(scene, step));
    // The contacts' last loads stand in for the new ones, to tell how hard the joints will pull.
    for manifold in manifolds.iter().filter(|it| it.normal_load() > 0.0) {
        let impulse = manifold.normal.aligned() * (manifold.normal_load() * step.dt);
        let owner = &scene.bodies[manifold.owner as usize];
        for (slot, impulse) in [(manifold.owner, impulse), (manifold.other, -impulse)] {
            if let Some(member) = joints.member_mut(slot as usize) {
                let lever_arm =
                    manifold.lever_arm + owner.center_from(&scene.bodies[slot as usize]);
                member.change.push(&member.inverse_mass, lever_arm.aligned(), impulse);
            }
        }
    }
    joints.for_each(AssemblyState::Awake, |assembly| assembly.plan(scene, step));
}

/// The assemblies of the islands that take one number of sub-steps.
pub(super) struct Substeps<'j, 'w> {
    pub(super) joints: &'j mut Joints<'w>,
    pub(super) effort: u8,
}

impl Substeps<'_, '_> {
    /// Gives the contacts the inertia that the joints work with.
    pub(super) fn begin(&mut self, bodies: &mut [SolverBody]) {
        self.joints.for_each(AssemblyState::Touching(self.effort), |assembly| {
            for member in assembly.members.iter().filter(|it| it.is_free()) {
                bodies[member.slot as usize].scale_turning(member.ease[1] / member.ease[0]);
            }
        });
    }

    /// Solves the sub-step with this `number`, of `count` in the tick.
    pub(super) fn solve(&mut self, bodies: &mut [SolverBody], [number, count]: [u32; 2], dt: f32) {
        self.joints.for_each(AssemblyState::Touching(self.effort), |assembly| {
            for member in assembly.members.iter_mut().filter(|it| it.is_free()) {
                member.change = bodies[member.slot as usize].change;
            }
            assembly.substep([number, count], dt);
            for member in assembly.members.iter().filter(|it| it.is_free()) {
                bodies[member.slot as usize].change = member.change;
            }
        });
    }
}

/// Bends the solved moves so that they end with the joints together. `conclude` is given each body that the contact
/// solver has not had.
pub(super) fn close(
    scene: &mut Scene<'_, '_>,
    joints: &mut Joints<'_>,
    step: &Step<'_>,
    conclude: impl Fn(&mut Scene<'_, '_>, usize),
) {
    joints.for_each_awake(|assembly| {
        assembly.close_moves(scene, step);
        if assembly.stage() == AssemblyState::Awake {
            assembly.slots().for_each(|slot| conclude(scene, slot));
        }
    });
}

/// Marks the joints that have broken in their owners' states.
pub(super) fn break_overloaded(scene: &mut Scene<'_, '_>, joints: &mut Joints<'_>) -> bool {
    let mut has_broken = false;
    joints.for_each_awake(|assembly| {
        for tie in assembly.ties.iter().filter(|tie| tie.is_broken()) {
            let owner = &mut assembly.members[tie.members[0] as usize];
            scene.bodies[owner.slot as usize].state.broken_joints |= 1 << tie.place;
            (owner.newly_broken, has_broken) = (owner.newly_broken | 1 << tie.place, true);
        }
    });
    has_broken
}

/// Fits the velocities to the joints, once the moves have ended.
pub(super) fn finish(scene: &mut Scene<'_, '_>, joints: &mut Joints<'_>, step: &Step<'_>) {
    joints.for_each_awake(|assembly| {
        assembly.fit_velocities(scene);
        if assembly.outline.stall > 0 {
            assembly.slow_down(scene, step);
        }
        let is_anchored = assembly.members.iter().any(|it| !it.is_free());
        for member in assembly.members.iter().filter(|it| it.is_free()) {
            let (slot, twist): (_, Twist) = (member.slot as usize, member.twist + member.change);
            let body = &mut scene.bodies[slot];
            if twist.is_finite() && !body.state.is(Status::OUT_OF_BOUNDS) {
                body.set_twist(twist, step);
                body.state.motion = body.state.motion.tidied();
            }
            scene.moves[slot].flags |= Flags::ANCHORED.when(is_anchored);
        }
    });
}
