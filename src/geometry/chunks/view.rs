//! A level's view of its chunks: which lie in a region, and which of those are loaded.

use super::ChunkEntry;
use crate::dynamics::Material;
use crate::format::Writer;
use crate::geometry::bvh::{self, ChildRef, Item, OverlapTest, SlabTest};
use crate::geometry::{
    Aabb, Collider, Convex, Level, LevelSlot, Region, Shape, Solid, Surface, Vantage,
};
use crate::math::{Pose, Position, Vec3};

pub(super) struct Slot<'a> {
    pub(super) entry: ChunkEntry,
    pub(super) first_piece: u32,
    pub(super) level: Option<Level<'a>>,
}

#[derive(Clone, Copy)]
pub(in crate::geometry) struct ChunkView<'a> {
    pub(super) slots: &'a [Slot<'a>],
    /// A tree over their boxes, which are rounded outward to the world's `f32` coordinates.
    pub(super) tree: (&'a [LevelSlot], ChildRef),
    pub(super) summary: &'a Summary,
    /// If given, any other chunk counts as missing.
    pub(super) allowed: Option<ChunkSet<'a>>,
}

/// What follows from which chunks are loaded.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    pub(super) loaded: usize,
    /// How many of those have zones, and how many have conveyors.
    pub(super) with_zones: usize,
    pub(super) with_conveyors: usize,
    /// The exclusive or of a hash of each one's index.
    pub(super) mark: u64,
}

/// A set of chunks as a recording stores it: the rising indices at which its runs start and end, each as two
/// little-endian bytes.
#[derive(Clone, Copy)]
pub(crate) struct ChunkSet<'b>(pub(crate) &'b [[u8; 2]]);

impl ChunkSet<'_> {
    pub(crate) fn contains(&self, index: usize) -> bool {
        self.0.partition_point(|&edge| usize::from(u16::from_le_bytes(edge)) <= index) % 2 == 1
    }
}

/// A chunk that a search has come to.
#[derive(Clone, Copy)]
pub(in crate::geometry) struct Chunk<'a> {
    pub(super) index: usize,
    entry: &'a ChunkEntry,
    level: Option<&'a Level<'a>>,
}

impl<'a> Chunk<'a> {
    /// `None` if it is not loaded.
    pub(in crate::geometry) const fn level(&self) -> Option<&'a Level<'a>> {
        self.level
    }

    /// The solid box that stands for it while it is not loaded, as seen from `from`.
    pub(in crate::geometry) fn stand_in(&self, from: Position) -> Collider<'static> {
        let (mut vantage, mut extent) = (Vantage::new(from, self.entry.origin), self.entry.extent);
        if self.entry.is_endless() {
            (vantage, extent) = (Vantage::new(from, from), Aabb::around(Vec3::ZERO, 1e4));
        }
        let half_extents = ((extent.max - extent.min) * 0.5).max(Vec3::splat(0.01));
        let solid = Solid::new(&Shape::Cuboid { half_extents }, &Pose::at(extent.center()));
        let surface = Surface::plain(Material::DEFAULT);
        Collider { convex: Convex::Solid(solid), vantage, surface, triangle: 0 }
    }
}

impl<'a> ChunkView<'a> {
    fn chunk(&self, index: usize) -> Chunk<'a> {
        let Slot { entry, level, .. } = &self.slots[index];
        let level = level.as_ref().filter(|_| self.allowed.is_none_or(|set| set.contains(index)));
        Chunk { index, entry, level }
    }

    /// Visits each chunk whose box may overlap `region`, which is given about `from`.
    pub(in crate::geometry) fn overlapping<const N: usize>(
        &self,
        (from, region): (Position, &Region<N>),
        mut visit: impl FnMut(Chunk<'a>),
    ) {
        let test = OverlapTest::new(&Vantage::new(from, Position::ORIGIN).place(region));
        let bounds = region.bounds();
        bvh::overlapping(self.tree.0, self.tree.1, &test, None, |item: &Item| {
            let chunk = self.chunk(item.labels()[0] as usize);
            // The tree is coarse far from the origin, and a stand-in has no test of its own.
            let is_near = || {
                let local = bounds.at(from.measured_from(chunk.entry.origin));
                local.grown(STAND_IN_MARGIN).overlaps(&chunk.entry.extent)
            };
            if chunk.level.is_some() || is_near() {
                visit(chunk);
            }
        });
    }

    /// Those of [`Self::overlapping`] that are not loaded.
    pub(in crate::geometry) fn missing<const N: usize>(
        &self,
        place: (Position, &Region<N>),
        mut visit: impl FnMut(Chunk<'a>),
    ) {
        self.overlapping(place, |chunk| chunk.level.map_or_else(|| visit(chunk), drop));
    }

    /// Visits each chunk whose box `region` may enter by the fraction `limit` of its path, nearer ones first.
    pub(in crate::geometry) fn along<const N: usize>(
        &self,
        (from, region): (Position, &Region<N>),
        limit: &mut f32,
        mut visit: impl FnMut(Chunk<'a>, &mut f32),
    ) {
        let placed = Vantage::new(from, Position::ORIGIN).place(region);
        let test =
            SlabTest::new(&Region { radius: placed.padded_radius().to_array()[0], ..placed });
        bvh::along(self.tree.0, self.tree.1, &test, limit, |item: &Item, _, limit| {
            visit(self.chunk(item.labels()[0] as usize), limit);
        });
    }

    /// The chunk that has a piece, if it is loaded.
    pub(in crate::geometry) fn holder_of(&self, piece: u32) -> Option<&'a Level<'a>> {
        let index = self.slots.partition_point(|slot| slot.first_piece <= piece).checked_sub(1)?;
        self.chunk(index).level
    }

    pub(in crate::geometry) fn piece_count(&self) -> u32 {
        self.slots.last().map_or(0, |last| last.first_piece + last.entry.pieces)
    }
}

/// A stand-in may be this much larger than its chunk, in metres, since it has some thickness.
const STAND_IN_MARGIN: f32 = 0.02;

impl Level<'_> {
    pub(crate) const fn has_chunks(&self) -> bool {
        self.chunks.is_some()
    }

    /// Whether it has chunks that are not loaded.
    #[inline]
    pub(crate) fn lacks_chunks(&self) -> bool {
        let is_short =
            |it: &ChunkView<'_>| it.summary.loaded < it.slots.len() || it.allowed.is_some();
        self.chunks.as_ref().is_some_and(is_short)
    }

    /// The first chunk that is not loaded, and whose box comes within `reach` of `position` on each axis.
    pub(crate) fn missing_chunk(&self, position: Position, reach: f32) -> Option<usize> {
        let cube = Region {
            origin: Vec3::ZERO,
            path: Vec3::ZERO,
            half_axes: [Vec3::splat(reach)],
            radius: 0.0,
        };
        let mut first = None;
        self.chunks.as_ref()?.missing((position, &cube), |Chunk { index, .. }| {
            first = Some(first.map_or(index, |first: usize| first.min(index)));
        });
        first
    }

    /// A number that changes when a chunk is loaded or dropped. It is zero while none is missing.
    pub(crate) fn loading_mark(&self) -> u64 {
        self.chunks.filter(|_| self.lacks_chunks()).map_or(0, |it| it.summary.mark | 1)
    }

    /// Writes the [`ChunkSet`] of its loaded chunks.
    pub(crate) fn write_loaded_chunks(&self, out: &mut Writer<'_>) {
        let slots = self.chunks.map_or(&[][..], |chunks| chunks.slots);
        let mut is_in_run = false;
        for (index, slot) in slots.iter().enumerate() {
            if core::mem::replace(&mut is_in_run, slot.level.is_some()) != is_in_run {
                out.bytes(&(index as u16).to_le_bytes());
            }
        }
    }

    /// This level as it would be with no chunks loaded but those of `allowed`, if that is given.
    pub(crate) fn with_only<'b>(&'b self, allowed: Option<ChunkSet<'b>>) -> Level<'b> {
        Level { chunks: self.chunks.map(|view| ChunkView { allowed, ..view }), ..self.borrowed() }
    }

    /// The index and the entry of each chunk that is not loaded.
    pub(crate) fn missing_chunks(&self) -> impl Iterator<Item = (usize, &ChunkEntry)> {
        let slots = self.chunks.map_or(&[][..], |chunks| chunks.slots).iter().enumerate();
        slots.filter(|(_, slot)| slot.level.is_none()).map(|(index, slot)| (index, &slot.entry))
    }

    /// Whether a piece is of a chunk that is not loaded.
    pub(crate) fn is_piece_missing(&self, piece: u32) -> bool {
        self.chunks.is_some_and(|it| piece < it.piece_count() && it.holder_of(piece).is_none())
    }
}
