//! Pieces of the level whose surfaces run.

use super::Level;
use super::slot::cells;
use crate::math::Vec3;

impl Level<'_> {
    /// The velocity of a piece's belt, or zero.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn belt_of(&self, piece: u32) -> Vec3 {
        if self.layout.has_conveyors { self.look_up_belt(piece) } else { Vec3::ZERO }
    }

    #[inline(never)]
    fn look_up_belt(&self, piece: u32) -> Vec3 {
        let Some((level, piece)) = self.holder_of(piece) else { return Vec3::ZERO };
        let conveyors = level.layout.conveyors(cells(level.slots()));
        let place = conveyors.binary_search_by_key(&piece, |it| it.piece);
        place.map_or(Vec3::ZERO, |place| conveyors[place].velocity)
    }
}
