//! A tree's shape as a level's file holds it: a byte for each node, parents first.
//!
//! The byte has a count of children, from two to four, above four bits that say which of them are leaves. Leaves are
//! taken in the order in which they come. A tree of one leaf, or none, has no bytes.

use super::{Bounds, ChildRef, Leaves, MAX_DEPTH, Node, Nodes};
use crate::FormatError;
use crate::format::{Reader, Writer};
use crate::geometry::LevelSlot;

pub(in crate::geometry) fn write_shape(slots: &[LevelSlot], root: ChildRef, out: &mut Writer<'_>) {
    if let Some(node) = root.node(slots) {
        let count = node.children.iter().filter(|&&child| child != ChildRef::NOTHING).count();
        out.put(&((count << 4) as u8 | (node.leaf_lanes % (1 << count)) as u8));
        node.children.iter().for_each(|&child| write_shape(slots, child, out));
    }
}

impl Nodes<'_> {
    /// Adds the tree whose shape comes next in `from`, over `count` leaves that start at the cell `first_leaf`.
    /// `bounds_of` is given the number of each leaf in turn. There must be room for a node for each byte.
    pub(in crate::geometry) fn read_tree(
        &mut self,
        from: &mut Reader<'_>,
        (leaves, first_leaf, count): (Leaves, usize, usize),
        mut bounds_of: impl FnMut(usize) -> Result<Bounds, FormatError>,
    ) -> Result<ChildRef, FormatError> {
        let (mut numbers, too_many) = (0..count, from.malformed());
        let mut next_leaf = || {
            let leaf = numbers.next().ok_or(too_many)?;
            Ok((ChildRef::to_leaf(first_leaf + leaf * leaves.cells), bounds_of(leaf)?))
        };
        let root = match count {
            0 => ChildRef::NOTHING,
            1 => next_leaf()?.0,
            _ => self.read_node(from, 1, &mut next_leaf)?.0,
        };
        from.require(numbers.is_empty()).map(|()| root)
    }

    fn read_node(
        &mut self,
        from: &mut Reader<'_>,
        depth: usize,
        next_leaf: &mut impl FnMut() -> Result<(ChildRef, Bounds), FormatError>,
    ) -> Result<(ChildRef, Bounds), FormatError> {
        let [byte] = from.array().ok_or(from.malformed())?;
        let count = usize::from(byte >> 4);
        from.require((2..=4).contains(&count) && depth <= MAX_DEPTH)?;
        let (link, index) = self.reserve();
        let (mut bounds, mut children) = ([Bounds::NOTHING; 4], [ChildRef::NOTHING; 4]);
        for lane in 0..count {
            (children[lane], bounds[lane]) = match byte >> lane & 1 {
                0 => self.read_node(from, depth + 1, next_leaf)?,
                _ => next_leaf()?,
            };
        }
        self.table[index] = Node::new(bounds, children);
        Ok((link, bounds[0].union(&bounds[1]).union(&bounds[2].union(&bounds[3]))))
    }
}
