//! The leaves of triangles in a level's file. Most of a load's time goes here, so four are checked at once.
//!
//! A leaf is forty little-endian words: the x of four triangles' first corners, their y and their z, the same for the
//! second and third corners, and the four triangles' numbers in the level.

use core::ops::Range;

use crate::format::Writer;
use crate::geometry::bvh::Bounds;
use crate::geometry::layout::Layout;
use crate::geometry::packet::Packet;
use crate::geometry::slot::Cell;
use crate::geometry::triangle::Triangle;
use crate::math::MAX_COORDINATE;

pub(super) const LEAF_LEN: usize = 160;
/// The number of a triangle that is not there. Its corners are zero.
const SPARE: u32 = u32::MAX;

type Words = [u32; LEAF_LEN / 4];

pub(super) fn write(packet: &Packet, out: &mut Writer<'_>) {
    let corners = [0, 1, 2, 3].map(|lane| packet.corners(lane));
    let is_spare = corners.map(|corners| corners == Packet::NO_TRIANGLE);
    let corners =
        [0, 1, 2, 3].map(|it| if is_spare[it] { Default::default() } else { corners[it] });
    let numbers = [0, 1, 2, 3]
        .map(|it| if is_spare[it] { SPARE } else { Layout::number_of(packet.tags[it]) });
    let words: Words = bytemuck::must_cast(Packet::new(corners, numbers));
    out.bytes(bytemuck::bytes_of(&words.map(u32::to_le)));
}

/// Reads leaves, for a level whose meshes are stored.
pub(super) struct LeafReader<'l> {
    layout: &'l Layout,
    /// The numbers of the last mesh's triangles, and what a tag adds to them. The next is most often of the same.
    mesh: (Range<u32>, u32),
}

impl<'l> LeafReader<'l> {
    pub(super) const fn new(layout: &'l Layout) -> Self {
        Self { layout, mesh: (0..0, 0) }
    }

    /// The leaf and its box, or `None` if a triangle is out of range, has no area or is of no mesh. `meshes` are the
    /// cells of the meshes' records.
    #[inline]
    pub(super) fn read(
        &mut self,
        bytes: &[u8; LEAF_LEN],
        meshes: &[Cell],
    ) -> Option<(Packet, Bounds)> {
        let words: Words = bytemuck::pod_read_unaligned(bytes);
        let mut packet: Packet = bytemuck::must_cast(words.map(u32::from_le));
        if !packet.is_within(MAX_COORDINATE) {
            return None;
        }
        if packet.clearly_has_area().all() && packet.tags.iter().all(|it| self.mesh.0.contains(it))
        {
            packet.tags = packet.tags.map(|number| number | self.mesh.1);
            return Some((packet, packet.boxes().padded_union()));
        }
        self.read_each(&packet, meshes)
    }

    #[inline(never)]
    fn read_each(&mut self, stored: &Packet, meshes: &[Cell]) -> Option<(Packet, Bounds)> {
        let (mut triangles, mut tags) = ([Packet::NO_TRIANGLE; 4], [0; 4]);
        let (has_area, mut filled) = (stored.clearly_has_area(), [stored.corners(0); 4]);
        for (lane, number) in stored.tags.into_iter().enumerate() {
            if number == SPARE && lane > 0 {
                continue;
            }
            if !self.mesh.0.contains(&number) {
                self.mesh = self.layout.mesh_with(meshes, number)?;
            }
            (triangles[lane], tags[lane]) = (stored.corners(lane), number | self.mesh.1);
            filled[lane] = triangles[lane];
            (has_area.test(lane) || Triangle::with_area(triangles[lane]).is_some()).then_some(())?;
        }
        Some((Packet::new(triangles, tags), Packet::new(filled, tags).boxes().padded_union()))
    }
}
