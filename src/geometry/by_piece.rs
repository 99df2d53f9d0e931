//! A search of the level that goes piece by piece, in the order of their indices.
//!
//! The tree gives pieces in no order, and there is no memory to sort them in. So one search marks
//! the runs of indices in which it finds any, and each piece of those runs is then looked at alone.

use super::bvh::{self, OverlapTest};
use super::layout::Stored;
use super::packet::Packet;
use super::region::CullTest;
use super::search::own_box;
use super::slot::cells;
use super::{Collider, Level, Region, source};
use crate::math::Position;

/// A level with up to 64 times this many pieces has runs of one piece.
const WORDS: usize = 64;

/// Yields, in order, the index of each piece that may overlap a region, and perhaps some others.
/// `None` stands for what is no piece: the host's triangles, and the boxes of chunks that are not loaded.
pub(crate) struct NearbyPieces {
    has_others: bool,
    /// A bit for each run that is still to come.
    runs: [u64; WORDS],
    /// The words before this one are clear.
    word: usize,
    run_length: u32,
    /// What is left of the current run.
    run: core::ops::Range<u32>,
}

impl Iterator for NearbyPieces {
    type Item = Option<u32>;

    fn next(&mut self) -> Option<Option<u32>> {
        if core::mem::take(&mut self.has_others) {
            return Some(None);
        }
        if self.run.is_empty() {
            self.word += self.runs[self.word..].iter().position(|&bits| bits != 0)?;
            let bits = &mut self.runs[self.word];
            let first = (self.word as u32 * u64::BITS + bits.trailing_zeros()) * self.run_length;
            *bits &= *bits - 1;
            self.run = first..first + self.run_length;
        }
        self.run.next().map(Some)
    }
}

impl Level<'_> {
    /// The pieces in the layers of `mask` to pass to [`Self::piece_overlapping`].
    pub(crate) fn nearby_pieces(&self, place: (Position, &Region<3>), mask: u32) -> NearbyPieces {
        let run_length = self.piece_count().div_ceil(WORDS as u32 * u64::BITS);
        let (mut runs, mut has_others) = ([0; WORDS], self.has_source());
        self.without_source().overlapping(place, mask, |collider| {
            match collider.surface.piece().map(|piece| piece / run_length) {
                Some(run) => runs[(run / u64::BITS) as usize] |= 1 << (run % u64::BITS),
                None => has_others = true,
            }
        });
        NearbyPieces { has_others, runs, word: 0, run_length, run: 0..0 }
    }

    /// The level or the loaded chunk that has a piece, and the piece's index there.
    pub(super) fn holder_of(&self, piece: u32) -> Option<(&Level<'_>, u32)> {
        let level = self.chunks.as_ref().map_or(Some(self), |chunks| chunks.holder_of(piece))?;
        Some((level, piece - level.first_piece))
    }

    /// The least speed at which things leave a piece, in m/s.
    pub(crate) fn kick_of(&self, piece: u32) -> f32 {
        let stored = self.holder_of(piece).and_then(|(it, piece)| it.stored(piece));
        stored.map_or(0.0, |stored| stored.surface().kick)
    }

    pub(super) fn stored(&self, piece: u32) -> Option<Stored<'_>> {
        self.layout.piece(cells(self.slots()), piece)
    }

    /// Visits what [`Self::overlapping`] does, of one piece alone.
    pub(crate) fn piece_overlapping(
        &self,
        piece: Option<u32>,
        (from, around): (Position, &Region<3>),
        mask: u32,
        visit: &mut dyn FnMut(&Collider<'_>),
    ) {
        let holder = piece.map_or(Some((self, 0)), |piece| self.holder_of(piece));
        let Some((level, index)) = holder else { return };
        let (slots, vantage) = (level.slots(), level.vantage(from));
        let region = &vantage.place(around);
        let (test, cull) = (OverlapTest::new(region), CullTest::new(region));
        let is_near = |packet: &Packet| packet.near(&cull) & test.reaches(&packet.boxes());
        if piece.is_none() {
            if let Some(chunks) = self.chunks.as_ref().filter(|_| mask != 0) {
                chunks.missing((from, around), |chunk| visit(&chunk.stand_in(from)));
            }
            if let Some(source) = self.source {
                source::overlapping(source, (vantage, region.bounds()), mask, &is_near, visit);
            }
            return;
        }
        match level.stored(index).filter(|stored| stored.surface().layers & mask != 0) {
            Some(Stored::Plane(plane)) => visit(&level.plane_collider(plane, from)),
            Some(Stored::Solid(solid)) if test.reaches(&own_box(solid)).any() => {
                visit(&level.solid_collider(slots, solid, vantage));
            }
            Some(Stored::Field(_)) => {
                level.fields_overlapping((vantage, region), (Some(index), mask), &is_near, visit);
            }
            Some(Stored::Mesh(mesh)) => {
                // The tree holds every mesh, so look only where this one and the region both are.
                let ours =
                    region.bounds().grown(region.padded_radius().to_array()[0] - region.radius);
                let (min, max) = (ours.min.max(mesh.min.into()), ours.max.min(mesh.max.into()));
                if (max - min).min_element() < 0.0 {
                    return;
                }
                let both = OverlapTest::new(&Region::along(min, max - min, 0.0));
                bvh::overlapping(
                    slots,
                    level.layout.packet_root,
                    &both,
                    None,
                    |packet: &Packet| {
                        let is_ours =
                            |tag| level.layout.look_up(cells(slots), tag).0.surface.piece == index;
                        let ours = packet.tags.map(is_ours);
                        if ours.contains(&true) {
                            for lane in is_near(packet).lanes().filter(|&lane| ours[lane]) {
                                level.with_triangle(
                                    slots,
                                    (packet, lane),
                                    vantage,
                                    mask,
                                    &mut *visit,
                                );
                            }
                        }
                    },
                );
            }
            _ => {}
        }
    }
}
