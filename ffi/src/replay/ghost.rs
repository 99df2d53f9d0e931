//! Ghosts

use std::ffi::c_void;

use backspin::Tick;
use backspin::math::WorldPose;
use backspin::replay::Ghost;
use backspin::world::BodyId;

use super::recording::open_copy;
use crate::boundary::*;

/// Follows one body along a recording's poses. It needs no game and no level.
pub struct BsGhost;

impl Handle for BsGhost {
    type Object = Ghost<&'static [u8]>;
}

/// Makes the ghost of a body, in a copy of `recording`.
#[unsafe(export_name = "bs_ghost_create_abi2")]
pub extern "C" fn bs_ghost_create(
    recording: In<c_void>,
    len: u32,
    id: BodyId,
    memory: In<BsMemory>,
    ghost: Out<Mut<BsGhost>>,
) -> BsStatus {
    create(memory, ghost, |pool| Ok(Ghost::new(open_copy(recording, len, pool)?, id)?))
}

/// Frees a ghost.
#[unsafe(no_mangle)]
pub extern "C" fn bs_ghost_destroy(ghost: Mut<BsGhost>) -> BsStatus {
    ghost.destroy()
}

/// Its pose at a time from the start, or `BS_NONE` while it is not in the match. Rising times are cheapest.
#[unsafe(no_mangle)]
pub extern "C" fn bs_ghost_pose(
    ghost: Mut<BsGhost>,
    time: BsTime,
    pose: Out<WorldPose>,
) -> BsStatus {
    guard(|| pose.fill(|| found(ghost.write()?.pose(duration(time)))))
}

/// Writes a recording of this body's poses and nothing more, from the start of one tick to the start of another.
/// Its ghost has the same id, and its time starts at `start`. It takes about 700 bytes a second.
#[unsafe(no_mangle)]
pub extern "C" fn bs_ghost_cut(
    ghost: Mut<BsGhost>,
    start: Tick,
    end: Tick,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        let mut ghost = ghost.write()?;
        let needed = ghost.cut_len(start..end)?;
        len.fill(|| narrow(needed, "the lap"))?;
        Ok(ghost.cut(start..end, buffer.buffer(capacity, needed)?).map(drop)?)
    })
}
