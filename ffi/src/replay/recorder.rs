//! Recording a match

use std::ffi::c_void;

use backspin::replay::{Recorder, RecorderConfig, TrackSlot};

use crate::boundary::*;
use crate::net::server::BsServer;
use crate::world::level::BsLevel;

/// A recorder's settings. Null stands for the defaults. docs/replays.md explains each.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsRecorderConfig {
    /// The size of this struct.
    pub size: u32,
    /// Frames a second in the pose track, from 1 to 240: 30.
    pub pose_rate: u32,
    /// A seek simulates less than this, which is up to an hour: 5 s.
    pub keyframe_interval: BsTime,
    /// A crash loses no more than this, which is up to an hour: 1 s.
    pub chunk_interval: BsTime,
}

impl Growable for BsRecorderConfig {}

impl Default for BsRecorderConfig {
    fn default() -> Self {
        Self { size: 0, pose_rate: 30, keyframe_interval: 5 * BS_SECOND, chunk_interval: BS_SECOND }
    }
}

impl In<BsRecorderConfig> {
    pub(crate) fn to_rust(self) -> Outcome<RecorderConfig> {
        let given = self.read_or_default()?;
        Ok(RecorderConfig::new()
            .with_pose_rate(given.pose_rate)
            .with_keyframe_interval(duration(given.keyframe_interval))
            .with_chunk_interval(duration(given.chunk_interval)))
    }
}

/// Takes whole chunks of a recording, to append to those before.
pub type BsWriteFn =
    Option<extern "C-unwind" fn(user: *mut c_void, chunks: *const c_void, len: u32)>;

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_recorder_config_init(config: Out<BsRecorderConfig>, size: u32) -> BsStatus {
    config.init(size)
}

/// Records the match from now on, through a buffer of `buffer_len` bytes. Pass 0 for one that no frame
/// can fill, however late it comes: with the default settings, 393 kB and 12 kB a body, 33 kB a kind and
/// 512 bytes a part. The memory is freed with the server, or when the next recording starts. It cannot
/// start in `after_tick`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_start_recording(
    server: Mut<BsServer>,
    level: Ref<BsLevel>,
    config: In<BsRecorderConfig>,
    buffer_len: u32,
    memory: In<BsMemory>,
) -> BsStatus {
    guard(|| {
        server.attach(Attachment::Recorder, memory, |server, pool| {
            let tracks = pool.slots(server.world().capacity(), TrackSlot::default)?;
            let config = config.to_rust()?;
            let len = match buffer_len {
                0 => Recorder::bytes_needed(config, server.capacity())?,
                len => len as usize,
            };
            let recorder = Recorder::new_in(config, tracks, pool.slots(len, || 0)?)?;
            Ok(server.start_recording(recorder, &*level.read()?)?)
        })
    })
}

/// Gives `write` every chunk that is ready. Call it in each frame. It fails, after giving all that there
/// is, if the recording has ended because its buffer was full or the level changed.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_poll_recording(
    server: Mut<BsServer>,
    write: BsWriteFn,
    user: *mut c_void,
) -> BsStatus {
    guard(|| {
        let (mut server, write) = (server.write()?, required(write, "write")?);
        while let Some(chunks) = server.poll_recording()? {
            write(user, chunks.as_ptr().cast(), narrow(chunks.len(), "a chunk")?);
        }
        Ok(())
    })
}

/// Puts up to `BS_MAX_MESSAGE_LEN` bytes of the host's own into the recording, if one is running: a
/// player's name, or a line of chat.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_record_note(
    server: Mut<BsServer>,
    note: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| Ok(server.write()?.record_note(note.bytes(len, "note")?)?))
}

/// Ends the chunk that is being written, so that the next poll reaches up to this tick.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_flush_recording(server: Mut<BsServer>) -> BsStatus {
    guard(|| server.write().map(|mut server| server.flush_recording()))
}

/// Ends the recording, if one is running. Poll afterwards for its last chunks.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_stop_recording(server: Mut<BsServer>) -> BsStatus {
    guard(|| server.write().map(|mut server| server.stop_recording()))
}
