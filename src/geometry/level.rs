//! The static world.

use core::fmt;

use super::bvh::{Link, MAX_COLLIDERS};
use super::layout::{Census, Layout};
use super::{Aabb, LevelError, LevelSlot, Piece, TriangleSource};
use crate::dynamics::Material;
use crate::math::{Digest, Vec3};
use crate::storage::Storage;

/// The static world: meshes, planes and solid shapes, with up to 2²⁴ triangles and shapes in all.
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
    slots: Slots<'a>,
    pub(super) layout: Layout,
    digest: u64,
    pub(super) source: Option<&'a dyn TriangleSource>,
}

enum Slots<'a> {
    Inline([LevelSlot; 1]),
    Borrowed(&'a [LevelSlot]),
    Own(Storage<'a, LevelSlot>),
}

impl Level<'static> {
    /// A level with nothing in it.
    pub const fn empty() -> Self {
        Self { slots: Slots::Borrowed(&[]), layout: Layout::EMPTY, digest: 0, source: None }
    }

    /// An endless floor at y = 0. It needs no memory.
    ///
    /// # Errors
    /// If the material is out of range.
    pub fn floor(material: Material) -> Result<Self, LevelError> {
        let pieces = [Piece::plane(Vec3::ZERO, Vec3::Y).with_material(material)];
        let mut slots = [LevelSlot::EMPTY];
        let Level { layout, digest, .. } = Level::new_in(&pieces, &mut slots)?;
        Ok(Self { slots: Slots::Inline(slots), layout, digest, source: None })
    }

    /// Builds a level on the heap. It takes about 59 bytes a triangle, and 200 a solid.
    ///
    /// # Errors
    /// If a piece is invalid, or there is no room.
    #[cfg(feature = "alloc")]
    pub fn new(pieces: &[Piece<'_>]) -> Result<Self, LevelError> {
        let needed = checked_slots_needed(pieces)?;
        let mut slots = alloc::vec::Vec::new();
        slots.try_reserve_exact(needed).map_err(|_| LevelError::NoRoom { needed })?;
        slots.resize(needed, LevelSlot::EMPTY);
        let (Level { layout, digest, .. }, used) = Level::build(pieces, &mut slots);
        slots.truncate(used);
        let slots = Slots::Own(Storage::Owned(slots.into_boxed_slice()));
        Ok(Self { slots, layout, digest, source: None })
    }

    /// How many slots [`Level::new_in`] needs for `pieces`. It is at most one for every two
    /// triangles, one for every two meshes, five for every three other pieces, and three more. A conveyor adds an eighth of
    /// one, and a hull under one for every two corners, and one more.
    pub fn slots_needed(pieces: &[Piece<'_>]) -> usize {
        Census::of(pieces).slots()
    }
}

impl<'a> Level<'a> {
    /// Builds a level in the host's memory.
    ///
    /// # Errors
    /// If a piece is invalid, or there are fewer slots than [`Level::slots_needed`].
    pub fn new_in(pieces: &[Piece<'_>], slots: &'a mut [LevelSlot]) -> Result<Self, LevelError> {
        let needed = checked_slots_needed(pieces)?;
        Ok(Self::build(pieces, slots.get_mut(..needed).ok_or(LevelError::NoRoom { needed })?).0)
    }

    /// Also returns how many of the slots are in use.
    fn build(pieces: &[Piece<'_>], slots: &'a mut [LevelSlot]) -> (Self, usize) {
        let (layout, used) = Layout::build(pieces, bytemuck::must_cast_slice_mut(slots));
        let mut digest = Digest::new();
        pieces.iter().for_each(|piece| piece.hash(&mut digest));
        (
            Self { slots: Slots::Borrowed(slots), layout, digest: digest.finish(), source: None },
            used,
        )
    }

    /// An empty level that can be [rebuilt](Self::rebuild) in `slots`.
    pub(crate) const fn with_room(slots: Storage<'a, LevelSlot>) -> Self {
        Self { slots: Slots::Own(slots), layout: Layout::EMPTY, digest: 0, source: None }
    }

    /// Replaces the pieces of a level [with room](Self::with_room) for these. They are not checked, and it gets no
    /// digest.
    pub(crate) fn rebuild(&mut self, pieces: &[Piece<'_>]) {
        if let Slots::Own(slots) = &mut self.slots {
            let slots = &mut slots[..Level::slots_needed(pieces)];
            self.layout = Layout::build(pieces, bytemuck::must_cast_slice_mut(slots)).0;
        }
    }

    /// A view of this level together with the host's own triangles, in place of any that it had.
    /// It is cheap, so make a new one whenever the source has to be changed.
    pub fn with_triangles<'b>(&'b self, source: &'b dyn TriangleSource) -> Level<'b> {
        Level { slots: Slots::Borrowed(self.slots()), source: Some(source), ..*self }
    }

    pub(super) fn without_source(&self) -> Level<'_> {
        Level { slots: Slots::Borrowed(self.slots()), source: None, ..*self }
    }

    /// The box around the meshes and solids, or `None` if there are none.
    pub fn bounds(&self) -> Option<Aabb> {
        Some(self.layout.bounds).filter(|&bounds| bounds != Aabb::NOTHING)
    }

    /// A hash of the pieces, to check that two machines have the same level. It does not cover a
    /// [`TriangleSource`].
    pub fn digest(&self) -> u64 {
        self.digest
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
        self.layout.zone_root != Link::NOTHING
    }
}

fn checked_slots_needed(pieces: &[Piece<'_>]) -> Result<usize, LevelError> {
    let census = Census::of(pieces);
    if census.colliders() > MAX_COLLIDERS
        || pieces.len() > MAX_COLLIDERS
        || census.has_too_many_hulls()
    {
        return Err(LevelError::TooLarge);
    }
    pieces.iter().enumerate().try_for_each(|(index, piece)| piece.check(index))?;
    Ok(Level::slots_needed(pieces))
}

impl fmt::Debug for Level<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut level = f.debug_struct("Level");
        level.field("bounds", &self.bounds()).field("digest", &self.digest).finish_non_exhaustive()
    }
}
