//! Levels in chunks

use backspin::geometry::{ChunkEntry, Level};
use backspin::math::Position;
use backspin::world::BodyId;

use super::handle::BsWorld;
use super::level::BsLevel;
use crate::boundary::*;

/// One line of a manifest: where a chunk lies, and its digest. Its bytes are the same on every machine, so write them to a file
/// as they are.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsChunkEntry {
    /// Only the library reads them.
    pub bytes: [u8; 72],
}

/// A body that cannot move, because a chunk near it is not loaded.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsAwaitedChunk {
    /// The body.
    pub body: BodyId,
    /// The chunk's place in the manifest.
    pub chunk: u32,
}

/// The entry for a level that is to be a chunk. Set its origin first.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_chunk_entry(chunk: Ref<BsLevel>, entry: Out<BsChunkEntry>) -> BsStatus {
    guard(|| {
        entry.fill(|| {
            let mut bytes = [0; size_of::<BsChunkEntry>()];
            postcard::to_slice(&ChunkEntry::of(&**chunk.read()?), &mut bytes).map_err(invalid)?;
            Ok(BsChunkEntry { bytes })
        })
    })
}

/// Makes a level of up to 65,536 chunks, with none loaded yet. Its digest is the manifest's, and its pieces are numbered
/// through the chunks in order. Queries find the box around a chunk that is not loaded solid, and a body near it waits.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_create_chunked(
    manifest: In<BsChunkEntry>,
    count: u32,
    memory: In<BsMemory>,
    level: Out<Mut<BsLevel>>,
) -> BsStatus {
    create(memory, level, |pool| {
        let (stored, mut scratch) = (manifest.slice(count)?, Pool::new(memory)?);
        let entries = scratch.slots(stored.len(), || ChunkEntry::of(&Level::empty()))?;
        for (index, (entry, stored)) in entries.iter_mut().zip(stored).enumerate() {
            let damaged = |_| fail(BS_ERROR_FORMAT, format_args!("entry {index} is damaged"));
            *entry = postcard::from_bytes(&stored.bytes).map_err(damaged)?;
        }
        LevelObject::in_chunks(entries, pool)
    })
}

/// Lends `chunk` to a level in chunks, in place of any at that index. It copies nothing, and many levels may share a chunk.
/// Destroying the chunk gives `BS_ERROR_BUSY` until each has unloaded it or been destroyed. A chunk that the manifest
/// does not have there gives `BS_ERROR_MISMATCH`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_load_chunk(
    level: Mut<BsLevel>,
    index: u32,
    chunk: Ref<BsLevel>,
) -> BsStatus {
    guard(|| level.write()?.load(index as usize, &*chunk.read()?))
}

/// Takes out a chunk, if it is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_unload_chunk(level: Mut<BsLevel>, index: u32) -> BsStatus {
    guard(|| level.write()?.unload(index as usize))
}

/// The nearest chunk that is not loaded and is at most `within` metres from `point`, or `BS_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_nearest_missing(
    level: Ref<BsLevel>,
    point: Position,
    within: f32,
    index: Out<u32>,
) -> BsStatus {
    guard(|| {
        index.fill(|| Ok(found(level.read()?.chunks()?.nearest_missing(point, within))? as u32))
    })
}

/// How far `point` is from the box around a chunk's pieces, in metres.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_chunk_distance(
    level: Ref<BsLevel>,
    index: u32,
    point: Position,
    distance: Out<f32>,
) -> BsStatus {
    guard(|| {
        distance.fill(|| {
            let entry = level.read()?.chunks()?.entry(index as usize).copied();
            Ok(entry.ok_or_else(|| missing("chunk", index))?.distance(point))
        })
    })
}

/// The chunk that has a piece, and the piece's index in that chunk's own list.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_chunk_of(
    level: Ref<BsLevel>,
    piece: u32,
    chunk: Out<u32>,
    index: Out<u32>,
) -> BsStatus {
    guard(|| {
        let place =
            level.read()?.chunks()?.chunk_of(piece).ok_or_else(|| missing("piece", piece))?;
        index.check()?;
        chunk.fill(|| Ok(place.0 as u32)).and_then(|()| index.fill(|| Ok(place.1)))
    })
}

/// Lists the bodies that wait for a chunk of `level`, in id order. They keep their velocities, and go on once it is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_awaited_chunks(
    world: Ref<BsWorld>,
    level: Ref<BsLevel>,
    awaited: Out<BsAwaitedChunk>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| {
        let (level, item) =
            (level.read()?, |(body, chunk)| BsAwaitedChunk { body, chunk: chunk as u32 });
        world.with(|world| {
            awaited.fill_list(capacity, count, world.awaited_chunks(&level).map(item))
        })
    })
}
