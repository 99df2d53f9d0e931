//! The static world.

use core::fmt;

use super::build::build;
use super::bvh::ChildRef;
use super::chunks::ChunkView;
use super::layout::Layout;
use super::level_size::LevelSize;
use super::{Aabb, LevelError, LevelSlot, Piece, TriangleSource};
use crate::InvalidValue;
use crate::dynamics::Material;
use crate::math::{Digest, Position, Vec3};
use crate::storage::Storage;

/// The static world: meshes, height fields, planes and solid shapes, with up to 2²⁴ triangles and shapes in all.
///
/// A level never changes and is no part of a world's state, so any number of worlds, clients and
/// threads can share one.
///
/// ```
/// use backspin::geometry::{Layers, Level, Piece, Shape};
/// use backspin::math::{Pose, Vec3};
///
/// let pillar = Shape::Capsule { radius: 1.0, half_height: 5.0 };
/// let level = Level::new(&[
///     Piece::plane(Vec3::ZERO, Vec3::Y),
///     Piece::solid(pillar, Pose::at(Vec3::new(10.0, 0.0, 0.0))),
/// ])?;
/// let hit = level.cast_ray(Vec3::Y, Vec3::new(16.0, 1.0, 0.0), Layers::ALL)?.unwrap();
/// assert_eq!((hit.distance, hit.piece), (9.0, Some(1)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Level<'a> {
    pub(super) slots: Slots<'a>,
    pub(super) layout: Layout,
    pub(super) origin: Position,
    /// The index of its first piece, which is zero unless it is a chunk that is loaded.
    pub(super) first_piece: u32,
    /// Its digest, and what that would be with no origin.
    pub(super) digest: u64,
    pub(super) pieces_digest: u64,
    /// Zero if its trees were built here, where equal pieces always give equal trees.
    pub(super) tree_mark: u64,
    pub(super) source: Option<&'a dyn TriangleSource>,
    pub(super) chunks: Option<ChunkView<'a>>,
    /// Whether it has height fields, a source or chunks.
    pub(super) has_extras: bool,
}

pub(super) enum Slots<'a> {
    Inline([LevelSlot; 1]),
    Borrowed(&'a [LevelSlot]),
    Own(Storage<'a, LevelSlot>),
}

/// More slots than any level takes. A link that leads nowhere must lie beyond them all.
const MOST_SLOTS: usize = 1 << 27;

impl Level<'static> {
    /// A level with nothing in it.
    pub const fn empty() -> Self {
        Self::with_slots(Slots::Borrowed(&[]))
    }

    /// An endless floor at y = 0. It needs no memory.
    ///
    /// # Errors
    /// If the material is out of range.
    pub fn floor(material: Material) -> Result<Self, LevelError> {
        let pieces = [Piece::plane(Vec3::ZERO, Vec3::Y).with_material(material)];
        let mut slots = [LevelSlot::EMPTY];
        let Level { layout, digest, .. } = Level::new_in(&pieces, &mut slots)?;
        Ok(Self { layout, digest, pieces_digest: digest, ..Self::with_slots(Slots::Inline(slots)) })
    }

    /// Builds a level on the heap. It takes about 59 bytes a triangle, 200 a solid, and under 6 a height field's cell.
    ///
    /// # Errors
    /// If a piece is invalid, or there is no room.
    #[cfg(feature = "alloc")]
    pub fn new(pieces: &[Piece<'_>]) -> Result<Self, LevelError> {
        let mut slots = zeroed(checked_slots_needed(pieces)?)?;
        let (layout, used) = build(pieces, &mut slots);
        slots.truncate(used);
        Ok(Self::of_layout(layout, Storage::Owned(slots.into_boxed_slice()), digest_of(pieces), 0))
    }

    #[cfg(feature = "alloc")]
    pub(super) fn allocate(needed: usize) -> Result<Storage<'static, LevelSlot>, LevelError> {
        zeroed(needed).map(|slots| Storage::Owned(slots.into_boxed_slice()))
    }

    /// How many slots [`Level::new_in`] needs for `pieces`. It is at most one for every two
    /// triangles, one for every mesh, five for every three other pieces, and three more. A conveyor adds an eighth of
    /// one, a hull under one for every two corners and one more, and a large height field one for every 23 cells.
    pub fn slots_needed(pieces: &[Piece<'_>]) -> usize {
        LevelSize::of(pieces).slots()
    }
}

impl<'a> Level<'a> {
    /// Builds a level in the host's memory.
    ///
    /// # Errors
    /// If a piece is invalid, or there are fewer slots than [`Level::slots_needed`].
    pub fn new_in(pieces: &[Piece<'_>], slots: &'a mut [LevelSlot]) -> Result<Self, LevelError> {
        let mut slots = Self::borrow(slots, checked_slots_needed(pieces)?)?;
        Ok(Self::of_layout(build(pieces, &mut slots).0, slots, digest_of(pieces), 0))
    }

    /// Gives back the slots of a level that was built or loaded in the host's memory, to hold another.
    pub fn into_slots(self) -> Option<&'a mut [LevelSlot]> {
        if let Slots::Own(Storage::Borrowed(slots)) = self.slots { Some(slots) } else { None }
    }

    pub(super) fn borrow(
        slots: &'a mut [LevelSlot],
        needed: usize,
    ) -> Result<Storage<'a, LevelSlot>, LevelError> {
        let len = slots.len().min(MOST_SLOTS);
        if len < needed {
            Err(LevelError::NoRoom { needed })
        } else {
            Ok(Storage::Borrowed(&mut slots[..len]))
        }
    }

    const fn with_slots(slots: Slots<'a>) -> Self {
        Self {
            slots,
            layout: Layout::EMPTY,
            origin: Position::ORIGIN,
            first_piece: 0,
            digest: 0,
            pieces_digest: 0,
            tree_mark: 0,
            source: None,
            chunks: None,
            has_extras: false,
        }
    }

    pub(super) fn of_layout(
        layout: Layout,
        slots: Storage<'a, LevelSlot>,
        digest: u64,
        tree_mark: u64,
    ) -> Self {
        let (has_extras, empty) = (layout.tile_root != ChildRef::NOTHING, Self::with_room(slots));
        Self { layout, digest, pieces_digest: digest, tree_mark, has_extras, ..empty }
    }

    pub(super) fn of_chunks(
        chunks: ChunkView<'a>,
        (bounds, digest): (Aabb, u64),
        (has_zones, has_conveyors): (bool, bool),
    ) -> Self {
        let mut layout = Layout::EMPTY;
        (layout.bounds, layout.has_zones, layout.has_conveyors) =
            (bounds, has_zones, has_conveyors);
        let empty = Self::with_slots(Slots::Borrowed(&[]));
        Self { layout, digest, chunks: Some(chunks), has_extras: true, ..empty }
    }

    /// An empty level that can be [rebuilt](Self::rebuild) in `slots`.
    pub(crate) const fn with_room(slots: Storage<'a, LevelSlot>) -> Self {
        Self::with_slots(Slots::Own(slots))
    }

    /// Replaces the pieces of a level [with room](Self::with_room) for these. They are not checked, and it gets no
    /// digest.
    pub(crate) fn rebuild(&mut self, pieces: &[Piece<'_>], origin: Position) {
        if let Slots::Own(slots) = &mut self.slots {
            (self.layout, self.origin) = (build(pieces, slots).0, origin);
        }
    }

    /// Puts the level's origin, from which its pieces are measured, at this place in the world. Pieces are in `f32`,
    /// so keep them within a few kilometres of it. The level is then as precise there as it would be anywhere.
    ///
    /// # Errors
    /// If `origin` is out of range, or this is a view of chunks, which have their own.
    pub fn with_origin(self, origin: impl Into<Position>) -> Result<Self, LevelError> {
        let origin = origin.into().checked("a level's origin")?.flushed();
        InvalidValue::require(self.chunks.is_none(), "a level to move", "made of pieces")?;
        let placed = Digest::new().write_u64(self.pieces_digest).write_position(origin).finish();
        let digest = if origin == Position::ORIGIN { self.pieces_digest } else { placed };
        Ok(Self { origin, digest, ..self })
    }

    /// The place in the world from which its pieces are measured.
    pub const fn origin(&self) -> Position {
        self.origin
    }

    /// A view of this level that shares its memory. With it one chunk serves many worlds, or many origins.
    pub fn borrowed(&self) -> Level<'_> {
        Level { slots: Slots::Borrowed(self.slots()), ..*self }
    }

    /// A view of this level together with the host's own triangles, in place of any that it had.
    /// It is cheap, so make a new one whenever the source has to be changed.
    pub fn with_triangles<'b>(&'b self, source: &'b dyn TriangleSource) -> Level<'b> {
        Level { source: Some(source), has_extras: true, ..self.borrowed() }
    }

    pub(super) fn without_source(&self) -> Level<'_> {
        Level { source: None, ..self.borrowed() }
    }

    /// The box around the meshes, height fields and solids, measured from the origin, or `None` if there are none.
    pub fn bounds(&self) -> Option<Aabb> {
        Some(self.layout.bounds).filter(|&bounds| bounds != Aabb::NOTHING)
    }

    /// A hash of the pieces and the origin, to check that two machines have the same level. It does not cover a
    /// [`TriangleSource`].
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// Two levels that have the same key have the same trees.
    pub(crate) const fn tree_key(&self) -> u64 {
        self.digest ^ self.tree_mark
    }

    pub(super) fn piece_count(&self) -> u32 {
        self.chunks.as_ref().map_or(self.layout.piece_count(), ChunkView::piece_count)
    }

    #[inline]
    pub(super) fn slots(&self) -> &[LevelSlot] {
        match &self.slots {
            Slots::Inline(slots) => slots,
            Slots::Borrowed(slots) => slots,
            Slots::Own(slots) => slots,
        }
    }

    #[inline]
    pub(crate) const fn has_source(&self) -> bool {
        self.source.is_some()
    }

    #[inline]
    pub(crate) fn has_zones(&self) -> bool {
        self.layout.has_zones
    }
}

fn checked_slots_needed(pieces: &[Piece<'_>]) -> Result<usize, LevelError> {
    let level_size = LevelSize::of(pieces);
    level_size.check()?;
    pieces.iter().enumerate().try_for_each(|(index, piece)| piece.check(index))?;
    Ok(level_size.slots())
}

fn digest_of(pieces: &[Piece<'_>]) -> u64 {
    let mut digest = Digest::new();
    pieces.iter().for_each(|piece| piece.hash(&mut digest));
    digest.finish()
}

#[cfg(feature = "alloc")]
fn zeroed(needed: usize) -> Result<alloc::vec::Vec<LevelSlot>, LevelError> {
    let mut slots = alloc::vec::Vec::new();
    slots.try_reserve_exact(needed).map_err(|_| LevelError::NoRoom { needed })?;
    slots.resize(needed, LevelSlot::EMPTY);
    Ok(slots)
}

impl fmt::Debug for Level<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut level = f.debug_struct("Level");
        level.field("bounds", &self.bounds()).field("digest", &self.digest).finish_non_exhaustive()
    }
}
