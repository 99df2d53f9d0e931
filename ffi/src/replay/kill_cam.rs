//! The kill-cam

use std::ffi::c_void;

use backspin::replay::KillCam;

use crate::boundary::*;

/// A ring that is fed a recording's chunks, and keeps the latest as a recording of their own.
pub struct BsKillCam;

impl Handle for BsKillCam {
    type Object = KillCam<'static>;
}

/// Makes a ring of `buffer_len` bytes that keeps at least the last `keep`, if that fits.
#[unsafe(export_name = "bs_kill_cam_create_abi2")]
pub extern "C" fn bs_kill_cam_create(
    keep: BsTime,
    buffer_len: u32,
    memory: In<BsMemory>,
    kill_cam: Out<Mut<BsKillCam>>,
) -> BsStatus {
    create(memory, kill_cam, |pool| {
        Ok(KillCam::new_in(duration(keep), pool.slots(buffer_len as usize, || 0)?)?)
    })
}

/// Frees a kill-cam.
#[unsafe(no_mangle)]
pub extern "C" fn bs_kill_cam_destroy(kill_cam: Mut<BsKillCam>) -> BsStatus {
    kill_cam.destroy()
}

/// Takes in what `bs_server_poll_recording` gave, from the start of a recording on. After
/// `BS_ERROR_FULL` the clip stops short, and starts again at the next keyframe.
#[unsafe(no_mangle)]
pub extern "C" fn bs_kill_cam_push(
    kill_cam: Mut<BsKillCam>,
    chunks: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| Ok(kill_cam.write()?.push(chunks.bytes(len, "chunks")?)?))
}

/// Copies what it holds, as a whole recording. That is empty until a keyframe has come.
#[unsafe(no_mangle)]
pub extern "C" fn bs_kill_cam_clip(
    kill_cam: Ref<BsKillCam>,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| buffer.fill_bytes(capacity, len, kill_cam.read()?.clip()))
}
