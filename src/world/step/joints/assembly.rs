//! Bodies that are joined, as the solver sees them.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::member::{Member, Placement};
use super::row::Row;
use super::tie::Tie;
use crate::math::{Quat, Vec3A, Vec3D, max};
use crate::world::inverse_mass::InverseMass;
use crate::world::step::context::{LEVEL, Step};
use crate::world::step::scene::Scene;
use crate::world::step::twist::Twist;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum AssemblyState {
    Asleep,
    Awake,
    /// It is awake, and in an island that the contact solver gives this effort.
    Touching(u8),
}

/// What is known of a whole assembly.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Outline {
    /// Of its members and of its ties, among all.
    starts: [u32; 2],
    ends: [u32; 2],
    pub(super) row_count: u32,
    /// The rows before this one are in the factors as they now are, if they are as free as they were.
    pub(super) factored: u32,
    /// Zero while it sleeps, and otherwise one more than any effort plus one.
    stage: u8,
    pub(super) impacts: u8,
    pub(super) yields: u8,
    /// Nonzero if some row is not a lock, if some joint can break, and if the system is in several blocks.
    pub(super) traits: [u8; 3],
    /// Nonzero if it has run into a limit, or its moves could not be closed along the rows that they began with.
    pub(super) is_jolted: u8,
    /// The share of this tick's motion that its bodies have been kept from making, in 255ths.
    pub(super) stall: u8,
}

pub(in crate::world::step) struct Assembly<'w> {
    pub(super) outline: &'w mut Outline,
    pub(in crate::world::step) members: &'w mut [Member],
    pub(super) ties: &'w mut [Tie],
    /// These three have a place for each row, and some to spare.
    pub(super) rows: &'w mut [Row],
    pub(super) sums: &'w mut [f64],
    pub(super) pivots: &'w mut [f64],
    pub(super) band: &'w mut [f64],
}

impl Outline {
    pub(super) fn new(starts: [u32; 2], ends: [u32; 2]) -> Self {
        Self { starts, ends, ..Self::zeroed() }
    }

    pub(super) fn ranges(&self) -> [Range<usize>; 2] {
        [0, 1].map(|list| self.starts[list] as usize..self.ends[list] as usize)
    }

    pub(super) const fn stage(&self) -> AssemblyState {
        match self.stage {
            0 => AssemblyState::Asleep,
            1 => AssemblyState::Awake,
            later => AssemblyState::Touching(later - 2),
        }
    }

    pub(super) const fn set_stage(&mut self, stage: AssemblyState) {
        self.stage = match stage {
            AssemblyState::Asleep => 0,
            AssemblyState::Awake => 1,
            AssemblyState::Touching(effort) => effort + 2,
        };
    }
}

impl Assembly<'_> {
    pub(super) const fn stage(&self) -> AssemblyState {
        self.outline.stage()
    }

    pub(in crate::world::step) fn is_asleep(&self) -> bool {
        self.stage() == AssemblyState::Asleep
    }

    /// The slots of the bodies that can be moved.
    pub(in crate::world::step) fn slots(&self) -> impl Iterator<Item = usize> {
        self.members.iter().filter(|it| it.is_free()).map(|it| it.slot as usize)
    }

    pub(super) fn movers(&self) -> impl Iterator<Item = usize> {
        self.members
            .iter()
            .filter(|it| !it.is_free() && it.slot != LEVEL)
            .map(|it| it.slot as usize)
    }

    #[inline]
    pub(super) fn used_rows(&mut self) -> &mut [Row] {
        &mut self.rows[..self.outline.row_count as usize]
    }

    /// Whether a motor is turning it, however slowly.
    pub(super) fn is_driven(&self) -> bool {
        self.has_bounds()
            && self.rows[..self.outline.row_count as usize].iter().any(Row::is_driving)
    }

    /// Whether some bodies are joined in a ring, which may go through the level. Only then can joints be at odds.
    pub(super) fn has_loops(&self) -> bool {
        let free = self.slots().count();
        self.ties.len() >= free + usize::from(free < self.members.len())
    }

    pub(super) const fn has_bounds(&self) -> bool {
        self.outline.traits[0] != 0
    }

    /// Reads its joints, once it is known to be awake.
    pub(in crate::world::step) fn open(&mut self, scene: &Scene<'_, '_>, step: &Step<'_>) {
        let mass = |slot: usize| scene.bodies[slot].mass_properties().mass();
        let (heaviest, mut rows) = (self.slots().map(mass).fold(0.0, max), 0);
        let has_loops = self.has_loops();
        for member in self.members.iter_mut() {
            (member.ease, member.deferred, member.first_tie) = ([1.0; 2], Twist::ZERO, u32::MAX);
        }
        for tie in self.ties.iter_mut() {
            let slots = tie.members.map(|member| self.members[member as usize].slot as usize);
            let owner = &scene.bodies[slots[0]];
            let Some(joint) = owner.definition.joints(step.parts).nth(tie.place as usize) else {
                continue;
            };
            tie.open(joint, (owner, scene.bodies.get(slots[1])), heaviest, has_loops);
            if slots[1] == LEVEL as usize {
                self.members[tie.members[1] as usize].center = Vec3D(joint.other_position);
            }
            tie.rows = [rows, rows + Row::lay_out(joint, &mut self.rows[rows as usize..])];
            self.outline.traits[0] |= u8::from(!self.rows[tie.rows[1] as usize - 1].is_lock());
            self.outline.traits[1] |= u8::from(tie.can_break());
            rows = tie.rows[1];
        }
        self.outline.row_count = rows;
        self.outline.set_stage(AssemblyState::Awake);
        self.lay_out_band();
    }

    /// Starts a stage from where the bodies are, with no changes. A mover is taken on to `time`, if that is given.
    pub(super) fn load(&mut self, scene: &Scene<'_, '_>, time: Option<f32>) {
        for member in self.members.iter_mut() {
            member.change = Twist::ZERO;
            let Some(body) = scene.bodies.get(member.slot as usize) else {
                (member.twist, member.inverse_mass) = (Twist::ZERO, InverseMass::FIXED);
                member.placements = [Placement::new(Vec3A::ZERO, Quat::IDENTITY); 2];
                continue;
            };
            let pose = body.pose();
            member.center = Vec3D(pose.position.to_array()) + body.center_offset().wide();
            member.twist = body.twist();
            member.placements[0] = Placement::new(Vec3A::ZERO, pose.rotation);
            member.inverse_mass = body.inverse_mass().scaled(member.ease);
            if let Some(time) = time.filter(|_| !member.is_free()) {
                member.twist = scene.moves[member.slot as usize].mean;
                member.foresee(member.twist, time);
                member.placements[0] = member.placements[1];
                member.center +=
                    core::mem::replace(&mut member.placements[0].offset, Vec3A::ZERO).wide();
            }
        }
        self.linearize(0);
    }

    /// Makes the rows those of the members' first or second placements.
    pub(super) fn linearize(&mut self, placement: usize) {
        for tie in self.ties.iter_mut() {
            tie.linearize((self.members, placement), &mut self.rows[tie.row_range()]);
        }
        self.outline.factored = 0;
    }

    /// Visits each row with its tie's members.
    #[inline]
    pub(super) fn for_each_row(&mut self, mut visit: impl FnMut(&mut Row, &Tie, [&Member; 2])) {
        for tie in self.ties.iter() {
            let members = tie.members.map(|member| &self.members[member as usize]);
            self.rows[tie.row_range()].iter_mut().for_each(|row| visit(row, tie, members));
        }
    }
}
