//! A search of the level that goes piece by piece, in the order of their indices.
//!
//! The tree gives pieces in no order, and there is no memory to sort them in. So one search marks
//! the runs of indices in which it finds any, and each piece of those runs is then looked at alone.

use super::bvh::{self, OverlapTest};
use super::layout::Stored;
use super::packet::Packet;
use super::region::CullTest;
use super::search::{ask, own_box};
use super::slot::cells;
use super::{Collider, Level, Region};

/// A level with up to 64 times this many pieces has runs of one piece.
const WORDS: usize = 64;

/// Yields, in order, the index of each piece that may overlap a region, and perhaps some others.
/// `None` stands for the host's triangles.
pub(crate) struct NearbyPieces {
    has_source: bool,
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
        if core::mem::take(&mut self.has_source) {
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
    pub(crate) fn nearby_pieces(&self, region: &Region<3>, mask: u32) -> NearbyPieces {
        let run_length = self.layout.piece_count().div_ceil(WORDS as u32 * u64::BITS);
        let mut runs = [0; WORDS];
        self.without_source().overlapping(region, mask, |collider| {
            let run = collider.surface.piece / run_length;
            runs[(run / u64::BITS) as usize] |= 1 << (run % u64::BITS);
        });
        NearbyPieces { has_source: self.has_source(), runs, word: 0, run_length, run: 0..0 }
    }

    /// The least speed at which things leave a piece, in m/s.
    pub(crate) fn kick_of(&self, piece: u32) -> f32 {
        match self.layout.piece(cells(self.slots()), piece) {
            Some(Stored::Mesh(mesh)) => mesh.surface.kick,
            Some(Stored::Plane(plane)) => plane.surface.kick,
            Some(Stored::Solid(solid)) => solid.surface.kick,
            None => 0.0,
        }
    }

    /// Visits what [`Self::overlapping`] does, of one piece alone.
    pub(crate) fn piece_overlapping(
        &self,
        piece: Option<u32>,
        region: &Region<3>,
        mask: u32,
        visit: &mut dyn FnMut(&Collider<'_>),
    ) {
        let Some(piece) = piece else {
            return self.source.map_or((), |source| ask(source, (*region, None), mask, visit));
        };
        let (slots, test) = (self.slots(), OverlapTest::new(region));
        match self.layout.piece(cells(slots), piece) {
            Some(Stored::Plane(plane)) if plane.surface.layers & mask != 0 => {
                visit(&plane.collider())
            }
            Some(Stored::Solid(solid))
                if solid.surface.layers & mask != 0 && test.reaches(&own_box(solid)).any() =>
            {
                visit(&solid.collider(cells(slots)));
            }
            Some(Stored::Mesh(mesh)) if mesh.surface.layers & mask != 0 => {
                // The tree holds every mesh, so look only where this one and the region both are.
                let ours =
                    region.bounds().grown(region.padded_radius().to_array()[0] - region.radius);
                let (min, max) = (ours.min.max(mesh.min.into()), ours.max.min(mesh.max.into()));
                if (max - min).min_element() < 0.0 {
                    return;
                }
                let both = OverlapTest::new(&Region::along(min, max - min, 0.0));
                let cull = CullTest::new(region);
                bvh::overlapping(slots, self.layout.packet_root, &both, None, |packet: &Packet| {
                    let is_ours =
                        |tag| self.layout.look_up(cells(slots), tag).0.surface.piece == piece;
                    let ours = packet.tags.map(is_ours);
                    if ours.contains(&true) {
                        let is_near = packet.near(&cull) & test.reaches(&packet.boxes());
                        for lane in is_near.lanes().filter(|&lane| ours[lane]) {
                            self.with_triangle(slots, packet, lane, mask, &mut *visit);
                        }
                    }
                });
            }
            _ => {}
        }
    }
}
