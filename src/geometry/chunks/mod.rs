//! A level in chunks, which the host loads and drops as players move.

mod entry;
mod view;

pub use entry::ChunkEntry;
pub(crate) use view::ChunkSet;
pub(super) use view::ChunkView;

use core::fmt;

use super::bvh::{Bounds, ChildRef, Item, Leaves, MAX_COLLIDERS, Nodes};
use super::slot::{CELLS_PER_SLOT, cells_of, records_mut, store};
use super::{Aabb, Level, LevelError, LevelSlot, Region};
use crate::math::{Digest, Position, Vec3, clamp};
use crate::storage::{Source, Storage};
use crate::{InvalidValue, Lender};
use entry::ENDLESS;
use view::{Slot, Summary};

const BOXES: Leaves = Leaves { cells: cells_of::<Item>(), items: 1 };

/// A world that is too large to hold at once: a manifest of up to 65,536 chunks, of which some are loaded.
///
/// Each chunk is a [`Level`] with an origin of its own. Pieces are numbered through the chunks in the manifest's
/// order, and the digest is the manifest's. Neither depends on what is loaded, so a server and its clients each load
/// what is near their own players, and loading or dropping a chunk wakes nothing.
///
/// Nothing falls or sees through a chunk that is not loaded. Queries find the box around it solid, and a body that
/// comes within a metre of that box [waits](crate::world::World::awaited_chunks).
///
/// ```
/// use backspin::geometry::{ChunkEntry, ChunkedLevel, HeightField, Layers, Level, LevelError, Piece};
/// use backspin::math::{Position, Vec3};
///
/// // A game would read each chunk from a file, with `Level::load`.
/// let chunk = |index: usize| -> Result<Level<'static>, LevelError> {
///     let field = HeightField::new(&[0.0, 1.0, 0.0, 1.0], 2, [100.0, 100.0]);
///     Level::new(&[Piece::height_field(&field)])?.with_origin(Position::new(100.0 * index as f64, 0.0, 0.0))
/// };
/// let manifest = (0..50).map(|index| Ok(ChunkEntry::of(&chunk(index)?)));
/// let mut chunks = ChunkedLevel::new(&manifest.collect::<Result<Vec<_>, LevelError>>()?)?;
///
/// let player = Position::new(4_050.0, 2.5, 50.0);
/// while let Some(index) = chunks.nearest_missing(player, 120.0) {
///     chunks.load(index, chunk(index)?)?;
/// }
/// assert_eq!(chunks.loaded().collect::<Vec<_>>(), [39, 40, 41]);
///
/// let ground = chunks.level().cast_ray(player, player - Vec3::Y * 8.0, Layers::ALL)?.unwrap();
/// assert_eq!((ground.distance, ground.piece), (2.0, Some(40)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ChunkedLevel<'a> {
    slots: Storage<'a, Slot<'a>>,
    tree: Storage<'a, LevelSlot>,
    root: ChildRef,
    bounds: Aabb,
    digest: u64,
    summary: Summary,
}

impl<'a> ChunkedLevel<'a> {
    /// The most chunks in a manifest.
    pub(crate) const MAX_CHUNKS: usize = 1 << 16;

    /// A level with no chunk loaded yet. It allocates about 700 bytes for each entry now, and never again.
    ///
    /// # Errors
    /// If an entry is damaged, there are too many chunks or over 2²⁴ pieces in all, or there is no memory.
    #[cfg(feature = "alloc")]
    pub fn new(manifest: &[ChunkEntry]) -> Result<Self, LevelError> {
        Self::from_source(manifest, &mut crate::storage::Heap)
    }

    /// As `new`, with memory from a lender.
    ///
    /// # Errors
    /// If an entry is damaged, there are too many chunks or over 2²⁴ pieces in all, or the lender has no room.
    pub fn new_from(
        manifest: &[ChunkEntry],
        lender: &mut impl Lender<'a>,
    ) -> Result<Self, LevelError> {
        Self::from_source(manifest, lender)
    }

    fn from_source(
        manifest: &[ChunkEntry],
        source: &mut impl Source<'a>,
    ) -> Result<Self, LevelError> {
        let is_few = manifest.len() <= Self::MAX_CHUNKS;
        InvalidValue::require(is_few, "a manifest", "of at most 65,536 chunks")?;
        manifest.iter().try_for_each(ChunkEntry::check)?;
        if manifest.iter().map(|entry| u64::from(entry.pieces)).sum::<u64>() > MAX_COLLIDERS as u64
        {
            return Err(LevelError::TooLarge);
        }
        let leaf_slots = (manifest.len() * BOXES.cells).div_ceil(CELLS_PER_SLOT);
        let needed = leaf_slots + BOXES.most_nodes(manifest.len());
        let mut tree =
            source.take(needed, LevelSlot::default).ok_or(LevelError::NoRoom { needed })?;
        let vacant =
            || Slot { entry: ChunkEntry::of(&Level::empty()), first_piece: 0, level: None };
        let mut slots = source.take(manifest.len(), vacant).ok_or(LevelError::NoRoom { needed })?;

        let (cells, nodes) = tree.split_at_mut(leaf_slots);
        let cells = bytemuck::must_cast_slice_mut(cells);
        let (mut digest, mut bounds, mut first_piece, mut count) =
            (Digest::new(), Aabb::NOTHING, 0, 0);
        for ((slot, &entry), index) in slots.iter_mut().zip(manifest).zip(0..) {
            *slot = Slot { entry, first_piece, level: None };
            first_piece += entry.pieces;
            entry.hash(&mut digest);
            if !entry.is_empty() {
                let placed = entry.extent.at(entry.origin);
                bounds = if entry.is_endless() { bounds } else { bounds.union(&placed) };
                // A search of the chunk itself pads by the size of its own coordinates.
                let own = Bounds::padding(&entry.extent);
                store(
                    cells,
                    0,
                    count,
                    Item::new(Bounds::padded(&placed.grown(3.0 * own)), [index, 0]),
                );
                count += 1;
            }
        }
        let mut nodes = Nodes::new(bytemuck::cast_slice_mut(nodes), leaf_slots);
        let (root, _) = nodes.add_tree(records_mut(cells, 0, count), BOXES, 0);
        Ok(Self { slots, tree, root, bounds, digest: digest.finish(), summary: Summary::default() })
    }

    /// The level to give to a world, a server, a client or a query. It is cheap, so ask again after each change.
    pub fn level(&self) -> Level<'_> {
        let (zones, conveyors) = (self.summary.with_zones > 0, self.summary.with_conveyors > 0);
        Level::of_chunks(self.view(), (self.bounds, self.digest), (zones, conveyors))
    }

    fn view(&self) -> ChunkView<'_> {
        let (slots, summary) = (&self.slots[..], &self.summary);
        ChunkView { slots, tree: (&self.tree, self.root), summary, allowed: None }
    }

    /// The manifest's entry for a chunk, if it has so many.
    pub fn entry(&self, index: usize) -> Option<&ChunkEntry> {
        self.slots.get(index).map(|slot| &slot.entry)
    }

    /// The chunk that has a piece, and the piece's index in that chunk's own list.
    pub fn chunk_of(&self, piece: u32) -> Option<(usize, u32)> {
        let index = self.slots.partition_point(|slot| slot.first_piece <= piece).checked_sub(1)?;
        let Slot { entry, first_piece, .. } = &self.slots[index];
        Some((index, piece - first_piece)).filter(|&(_, own)| own < entry.pieces)
    }

    /// The indices of the chunks that are loaded, in order.
    pub fn loaded(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().enumerate().filter_map(|(index, slot)| slot.level.as_ref().map(|_| index))
    }

    /// The nearest chunk that is not loaded, of those whose [distance](ChunkEntry::distance) from `point` is at most
    /// `within` metres. Its time does not grow with the chunks that are further away.
    pub fn nearest_missing(&self, point: impl Into<Position>, within: f32) -> Option<usize> {
        let (point, mut nearest) = (point.into(), None);
        let around = Region::around(Vec3::ZERO, clamp(within, 0.0, 1e9));
        self.view().missing((point, &around), |chunk| {
            let candidate = (self.slots[chunk.index].entry.distance(point), chunk.index);
            if candidate.0 <= within && nearest.is_none_or(|nearest| candidate < nearest) {
                nearest = Some(candidate);
            }
        });
        nearest.map(|(_, index)| index)
    }

    /// Takes in a chunk, in place of any that was there. It copies nothing, so build or read the chunk on another
    /// thread, and call this between ticks.
    ///
    /// # Errors
    /// If `chunk` is not the one that the manifest has at `index`.
    pub fn load(&mut self, index: usize, mut chunk: Level<'a>) -> Result<(), LevelError> {
        let is_plain = !chunk.has_source() && chunk.chunks.is_none();
        if !is_plain || self.entry(index) != Some(&ChunkEntry::of(&chunk)) {
            return Err(LevelError::WrongChunk { index });
        }
        self.unload(index);
        self.summary.count(index, &chunk, 1);
        chunk.first_piece = self.slots[index].first_piece;
        self.slots[index].level = Some(chunk);
        Ok(())
    }

    /// Takes out a chunk, if it is loaded, and gives it back.
    pub fn unload(&mut self, index: usize) -> Option<Level<'a>> {
        let mut chunk = self.slots.get_mut(index)?.level.take()?;
        self.summary.count(index, &chunk, -1);
        chunk.first_piece = 0;
        Some(chunk)
    }
}

impl Summary {
    /// `sign` is 1 for a chunk that comes, and -1 for one that goes.
    fn count(&mut self, index: usize, chunk: &Level<'_>, sign: isize) {
        let add = |count: &mut usize, has: bool| {
            *count = count.wrapping_add_signed(sign * isize::from(has))
        };
        add(&mut self.loaded, true);
        add(&mut self.with_zones, chunk.has_zones());
        add(&mut self.with_conveyors, chunk.layout.has_conveyors);
        self.mark ^= Digest::new().write_u64(index as u64).finish();
    }
}

/// A lender's slots are never dropped, and the chunks in them may own memory.
impl Drop for ChunkedLevel<'_> {
    fn drop(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.level = None);
    }
}

impl fmt::Debug for ChunkedLevel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut level = f.debug_struct("ChunkedLevel");
        level.field("chunks", &self.slots.len()).field("loaded", &self.summary.loaded);
        level.field("digest", &self.digest).finish_non_exhaustive()
    }
}

impl ChunkEntry {
    /// The entry for a level that is to be a chunk. Give that its [origin](Level::with_origin) first.
    pub fn of(chunk: &Level<'_>) -> Self {
        let extent =
            chunk.layout.extent(chunk.slots()).unwrap_or(Aabb::around(Vec3::ZERO, ENDLESS));
        Self { origin: chunk.origin(), extent, pieces: chunk.piece_count(), digest: chunk.digest() }
    }
}
