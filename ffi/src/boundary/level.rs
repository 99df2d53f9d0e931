//! What a level's handle stands for. A level in chunks keeps hold of other handles, which no other object does.

use std::mem::{replace, transmute};
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};

use backspin::geometry::{ChunkEntry, ChunkedLevel, Level};
use backspin::math::Position;

use super::{BS_ERROR_BUSY, BS_ERROR_STATE, Outcome, Pool, fail};

/// A level, which may be a view of chunks.
pub struct LevelObject {
    /// For a level in chunks it is a view of those, and is empty while they are changed.
    level: Level<'static>,
    /// They lie in the pool, so that borrowing this object mutably leaves the view valid.
    chunks: Option<NonNull<Chunks>>,
    /// How many times it is loaded as a chunk. Meanwhile it is neither changed nor destroyed. It lies in the pool too.
    loans: &'static AtomicUsize,
}

struct Chunks {
    level: ChunkedLevel<'static>,
    /// For each chunk that is loaded, its owner's count of loans.
    loans: &'static mut [Option<&'static AtomicUsize>],
}

impl Deref for LevelObject {
    type Target = Level<'static>;

    fn deref(&self) -> &Level<'static> {
        &self.level
    }
}

impl LevelObject {
    /// The level's memory, like all that an object has, is the pool's.
    pub(crate) fn new(level: Level<'static>, pool: &mut Pool) -> Outcome<Self> {
        Ok(Self { level, chunks: None, loans: pool.keep(AtomicUsize::new(0))? })
    }

    pub(crate) fn in_chunks(manifest: &[ChunkEntry], pool: &mut Pool) -> Outcome<Self> {
        let level = ChunkedLevel::new_from(manifest, pool)?;
        let chunks = Chunks { level, loans: pool.slots(manifest.len(), || None)? };
        let mut object = Self::new(Level::empty(), pool)?;
        object.chunks = Some(NonNull::from(pool.keep(chunks)?));
        object.change_chunks(|_| Ok(())).map(|()| object)
    }

    pub(crate) fn check_not_lent(&self) -> Outcome {
        match self.loans.load(Ordering::Acquire) {
            0 => Ok(()),
            _ => Err(fail(BS_ERROR_BUSY, "the level is loaded as a chunk of another")),
        }
    }

    pub(crate) fn set_origin(&mut self, origin: Position) -> Outcome {
        self.check_not_lent()?;
        self.level.borrowed().with_origin(origin)?;
        self.level = replace(&mut self.level, Level::empty()).with_origin(origin)?;
        Ok(())
    }

    fn chunks_or_fail(&self) -> Outcome<NonNull<Chunks>> {
        self.chunks.ok_or_else(|| fail(BS_ERROR_STATE, "the level is not made of chunks"))
    }

    pub(crate) fn chunks(&self) -> Outcome<&ChunkedLevel<'static>> {
        // SAFETY: they live as long as this object, and only its `&mut` methods change them.
        Ok(unsafe { &self.chunks_or_fail()?.as_ref().level })
    }

    pub(crate) fn load(&mut self, index: usize, chunk: &Self) -> Outcome {
        // SAFETY: the view points only into the chunk's pool. The loan that is counted below keeps that alive and
        // unchanged, until the view has been dropped by `Chunks::unload` or replaced here.
        let view = unsafe { transmute::<Level<'_>, Level<'static>>(chunk.level.borrowed()) };
        self.change_chunks(|chunks| {
            chunks.level.load(index, view)?;
            chunk.loans.fetch_add(1, Ordering::AcqRel);
            chunks.loans[index].replace(chunk.loans).inspect(|old| end_loan(old));
            Ok(())
        })
    }

    pub(crate) fn unload(&mut self, index: usize) -> Outcome {
        self.change_chunks(|chunks| {
            chunks.unload(index);
            Ok(())
        })
    }

    fn change_chunks(&mut self, change: impl FnOnce(&mut Chunks) -> Outcome) -> Outcome {
        let mut chunks = self.chunks_or_fail()?;
        self.level = Level::empty();
        // SAFETY: the view was the only other reference to them. The new one is lent out no longer than this object.
        unsafe {
            let outcome = change(chunks.as_mut());
            self.level = chunks.as_ref().level.level();
            outcome
        }
    }
}

impl Chunks {
    fn unload(&mut self, index: usize) {
        if self.level.unload(index).is_some() {
            self.loans[index].take().inspect(|loans| end_loan(loans));
        }
    }
}

fn end_loan(loans: &AtomicUsize) {
    loans.fetch_sub(1, Ordering::AcqRel);
}

impl Drop for LevelObject {
    fn drop(&mut self) {
        if self.chunks.is_some() {
            let _ = self.change_chunks(|chunks| {
                (0..chunks.loans.len()).for_each(|index| chunks.unload(index));
                Ok(())
            });
        }
    }
}
