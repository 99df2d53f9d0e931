//! Finds the assemblies, and puts the bodies and joints of each in an order that follows from its own ids.
//!
//! The joints go in reverse breadth-first order, as in Cuthill and McKee's method. Those that share a body are then
//! near each other, which keeps the [system](super::system) narrow.

use bytemuck::{Pod, Zeroable};

use super::assembly::{Assembly, AssemblyState, Outline};
use super::band::{BAND_PER_JOINT, ROWS_PER_JOINT};
use super::member::Member;
use super::row::Row;
use super::tie::Tie;
use crate::math::Lanes;
use crate::order::sort_by_key;
use crate::world::cells::carve;
use crate::world::part_slot::JOINT_WORK_CELLS;
use crate::world::scratch::fits;
use crate::world::step::context::{LEVEL, Step};
use crate::world::step::scene::Scene;
use crate::world::tolerance::MAX_YIELDS;

const NONE: u32 = u32::MAX;

const _: () = {
    let rows = ROWS_PER_JOINT * (size_of::<Row>() + 2 * size_of::<f64>());
    let graph = size_of::<JointEdge>() + 2 * size_of::<Node>() + size_of::<Outline>();
    let records = 2 * size_of::<Member>() + size_of::<Tie>() + BAND_PER_JOINT * size_of::<f64>();
    // Each of the three lists of the graph may waste part of a cell.
    assert!(fits(rows + graph + records, JOINT_WORK_CELLS - 3));
};

/// A joint that acts in this tick.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct JointEdge {
    /// Its owner's, and its partner's or the level's.
    slots: [u32; 2],
    /// Its place among its owner's, or [`NONE`] once it is in an assembly.
    place: u32,
    /// Each side's node, and that node's next link. The level and movers have none.
    nodes: [u32; 2],
    next: [u32; 2],
}

/// A joined body that can be moved.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Node {
    slot: u32,
    first_link: u32,
    assembly: u32,
    /// Its place among all the members.
    member: u32,
}

/// All the assemblies of a tick.
#[derive(Default)]
pub(in crate::world::step) struct Joints<'w> {
    /// Sorted by slot.
    nodes: &'w mut [Node],
    outlines: &'w mut [Outline],
    members: &'w mut [Member],
    ties: &'w mut [Tie],
    rows: &'w mut [Row],
    sums: &'w mut [f64],
    pivots: &'w mut [f64],
    band: &'w mut [f64],
}

impl<'w> Joints<'w> {
    /// `cells` have room for the `count` joints that the bodies own.
    #[inline(never)]
    pub(in crate::world::step) fn find(
        scene: &mut Scene<'_, '_>,
        (count, mut cells): (usize, &'w mut [Lanes]),
        step: &Step<'_>,
    ) -> Self {
        let links = find_links(scene, carve(&mut cells, count), step);
        let (len, cells) = (links.len(), &mut cells);
        let mut joints = Self {
            nodes: find_nodes(
                scene,
                links,
                carve(cells, 2 * len),
                carve(&mut &mut **cells, 2 * len),
            ),
            outlines: carve(cells, len),
            members: carve(cells, 2 * len),
            ties: carve(cells, len),
            rows: carve(cells, ROWS_PER_JOINT * len),
            sums: carve(cells, ROWS_PER_JOINT * len),
            pivots: carve(cells, ROWS_PER_JOINT * len),
            band: carve(cells, BAND_PER_JOINT * len),
        };
        let (mut assemblies, mut ends) = (0, [0; 2]);
        for first in 0..len {
            if links[first].place != NONE {
                let starts = ends;
                ends = joints.walk(links, (links[first].nodes[0], assemblies), starts);
                joints.outlines[assemblies as usize] = Outline::new(starts, ends);
                assemblies += 1;
            }
        }
        Self { outlines: &mut joints.outlines[..assemblies as usize], ..joints }
    }

    /// Lists the members and the ties of the assembly that has the node `root`, from these places on. Returns where they
    /// end. The level or a mover is a member for each joint that names it.
    fn walk(
        &mut self,
        links: &mut [JointEdge],
        (root, assembly): (u32, u32),
        starts: [u32; 2],
    ) -> [u32; 2] {
        let ([first, first_tie], [mut end, mut tie]) = (starts, starts);
        let mut admit = |this: &mut Self, slot: u32, node: u32| {
            if let Some(node) = this.nodes.get_mut(node as usize) {
                if node.member != NONE {
                    return (node.member, end);
                }
                (node.member, node.assembly) = (end, assembly);
            }
            let member = &mut this.members[end as usize];
            (member.slot, member.node, member.newly_broken) = (slot, node, 0);
            end += 1;
            (end - 1, end)
        };
        let (mut place, mut listed) = admit(self, self.nodes[root as usize].slot, root);
        while place < listed {
            let node = self.members[place as usize].node;
            let mut next = self.nodes.get(node as usize).map_or(NONE, |it| it.first_link);
            while let Some(link) = links.get_mut(next as usize) {
                next = link.next[usize::from(link.nodes[1] == node)];
                if link.place != NONE {
                    let [owner, other] =
                        [0, 1].map(|side| admit(self, link.slots[side], link.nodes[side]));
                    let new = &mut self.ties[tie as usize];
                    (new.members, new.place) = ([owner.0 - first, other.0 - first], link.place);
                    (link.place, tie, listed) = (NONE, tie + 1, other.1);
                }
            }
            place += 1;
        }
        self.ties[first_tie as usize..tie as usize].reverse();
        [listed, tie]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(in crate::world::step) const fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    #[inline]
    fn node_of(&self, slot: usize) -> Option<&Node> {
        Some(&self.nodes[self.nodes.binary_search_by_key(&(slot as u32), |it| it.slot).ok()?])
    }

    /// The number of a body's assembly.
    #[inline]
    pub(in crate::world::step) fn assembly_of(&self, slot: usize) -> Option<usize> {
        self.node_of(slot).map(|node| node.assembly as usize)
    }

    /// Whether an assembly can give way as a whole no more, so that its bodies do so alone.
    pub(in crate::world::step) fn is_yielding(&self, number: usize) -> bool {
        self.outlines[number].yields >= MAX_YIELDS
    }

    pub(super) fn member_mut(&mut self, slot: usize) -> Option<&mut Member> {
        let member = self.node_of(slot)?.member;
        self.members.get_mut(member as usize)
    }

    /// The bits of those of a body's joints that have broken in this tick.
    pub(in crate::world::step) fn newly_broken(&self, slot: usize) -> u8 {
        self.node_of(slot).map_or(0, |node| self.members[node.member as usize].newly_broken as u8)
    }

    pub(in crate::world::step) fn assembly(&mut self, number: usize) -> Assembly<'_> {
        let outline = &mut self.outlines[number];
        let [members, ties] = outline.ranges();
        let rows = ROWS_PER_JOINT * ties.start..ROWS_PER_JOINT * ties.end;
        Assembly {
            outline,
            members: &mut self.members[members],
            rows: &mut self.rows[rows.clone()],
            sums: &mut self.sums[rows.clone()],
            pivots: &mut self.pivots[rows],
            band: &mut self.band[BAND_PER_JOINT * ties.start..BAND_PER_JOINT * ties.end],
            ties: &mut self.ties[ties],
        }
    }

    pub(super) fn for_each(
        &mut self,
        stage: AssemblyState,
        mut visit: impl FnMut(&mut Assembly<'_>),
    ) {
        for number in 0..self.outlines.len() {
            if self.outlines[number].stage() == stage {
                visit(&mut self.assembly(number));
            }
        }
    }

    pub(super) fn for_each_awake(&mut self, mut visit: impl FnMut(&mut Assembly<'_>)) {
        for number in 0..self.outlines.len() {
            if self.outlines[number].stage() != AssemblyState::Asleep {
                visit(&mut self.assembly(number));
            }
        }
    }
}

/// Lists the joints that act, in the order of their owners' ids. Even asleep, each body depends on its partners.
fn find_links<'c>(
    scene: &mut Scene<'_, '_>,
    links: &'c mut [JointEdge],
    step: &Step<'_>,
) -> &'c mut [JointEdge] {
    let Scene { bodies, order, links: needs, .. } = scene;
    let mut len = 0;
    for slot in order.slots().filter(|&slot| bodies[slot].definition.span.joints() > 0) {
        let owner = &bodies[slot];
        for (place, joint) in owner.whole_joints(step.parts).filter(|_| !owner.is_out_of_bounds()) {
            let other = joint.partner().map_or(Some(LEVEL as usize), |id| order.slot_of(id));
            let Some(other) = other.filter(|&other| other != slot) else { continue };
            if let Some(partner) = bodies.get(other) {
                needs.note(owner, partner);
                if partner.is_out_of_bounds() || partner.is_sensor() {
                    continue;
                }
            }
            let slots = [slot as u32, other as u32];
            links[len] =
                JointEdge { slots, place: place as u32, nodes: [NONE; 2], next: [NONE; 2] };
            len += 1;
        }
    }
    &mut links[..len]
}

/// Makes a node of each body that `links` can move, with a list of its links in their order. `ends` is room to work in.
fn find_nodes<'c>(
    scene: &Scene<'_, '_>,
    links: &mut [JointEdge],
    nodes: &'c mut [Node],
    ends: &mut [u32],
) -> &'c mut [Node] {
    // The ends of the links are numbered two to a link.
    ends.iter_mut().zip(0..).for_each(|(end, number)| *end = number);
    let slot_of = |end: u32| links[end as usize / 2].slots[end as usize % 2];
    sort_by_key(ends, &|end| u64::from(slot_of(end)) << 32 | u64::from(end));
    let (mut len, mut last) = (0, (NONE, 0, 0));
    for (link, side) in ends.iter().map(|&end| (end as usize / 2, end as usize % 2)) {
        let slot = links[link].slots[side];
        if scene.bodies.get(slot as usize).is_none_or(|body| body.is_mover()) {
            continue;
        }
        if last.0 == slot {
            links[last.1].next[last.2] = link as u32;
        } else {
            nodes[len] = Node { slot, first_link: link as u32, assembly: NONE, member: NONE };
            len += 1;
        }
        (links[link].nodes[side], last) = (len as u32 - 1, (slot, link, side));
    }
    &mut nodes[..len]
}
