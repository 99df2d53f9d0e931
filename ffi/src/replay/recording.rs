//! What a recording says of itself

use std::ffi::c_void;

use backspin::Tick;
use backspin::replay::{Mark, Recording};
use backspin::world::BodyId;

use crate::boundary::*;
use crate::net::game::Input;

/// What a recording is of.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsRecordingInfo {
    /// The size of this struct.
    pub size: u32,
    /// The simulation revision that made it.
    pub revision: u32,
    /// Its game's identity.
    pub game_identity: u64,
    /// Its level's digest.
    pub level_digest: u64,
    /// How long it plays.
    pub duration: BsTime,
    /// The tick at which it starts.
    pub first_tick: Tick,
    /// The one after the last that was run.
    pub last_tick: Tick,
    /// Its ticks in a second.
    pub tick_rate: u32,
    /// The most bodies that it has at one time.
    pub most_bodies: u32,
}

impl Growable for BsRecordingInfo {}

/// One of `BS_MARK_*`. Skip any other: later releases may add some.
pub type BsMarkKind = u32;
/// The player was added.
pub const BS_MARK_JOINED: BsMarkKind = 0;
/// The player was removed.
pub const BS_MARK_LEFT: BsMarkKind = 1;
/// The player was given the body to drive, or left with none.
pub const BS_MARK_ASSIGNED: BsMarkKind = 2;
/// The body was added, by the host or by the rules.
pub const BS_MARK_SPAWNED: BsMarkKind = 3;
/// The body was removed.
pub const BS_MARK_DESPAWNED: BsMarkKind = 4;
/// The body was shoved, triggered, moved, or given another state or kind.
pub const BS_MARK_EDITED: BsMarkKind = 5;
/// The data of the whole match were set.
pub const BS_MARK_SHARED_SET: BsMarkKind = 6;

/// Something that the server's host did, or a spawn or despawn by the rules.
#[repr(C)]
pub struct BsMark {
    /// What it did.
    pub kind: BsMarkKind,
    /// The tick before which it did so.
    pub tick: Tick,
    /// The index of the player's peer, or `BS_NO_ID`.
    pub player: u32,
    /// The body, or `BS_NO_ID`.
    pub body: BodyId,
    /// Zeros. Later releases may give them a meaning.
    pub reserved: [u32; 4],
}

impl From<(Tick, Mark)> for BsMark {
    fn from((tick, mark): (Tick, Mark)) -> Self {
        let (kind, player, body) = match mark {
            Mark::Joined(player) => (BS_MARK_JOINED, player as u32, None),
            Mark::Left(player) => (BS_MARK_LEFT, player as u32, None),
            Mark::Assigned(player, body) => (BS_MARK_ASSIGNED, player as u32, body),
            Mark::Spawned(body) => (BS_MARK_SPAWNED, BS_NO_ID, Some(body)),
            Mark::Despawned(body) => (BS_MARK_DESPAWNED, BS_NO_ID, Some(body)),
            Mark::Edited(body) => (BS_MARK_EDITED, BS_NO_ID, Some(body)),
            Mark::SharedSet => (BS_MARK_SHARED_SET, BS_NO_ID, None),
            _ => (BS_UNKNOWN, BS_NO_ID, None),
        };
        Self { kind, tick, player, body: body_or_none(body), reserved: [0; 4] }
    }
}

fn open<'call>(recording: In<c_void>, len: u32) -> Outcome<Recording<&'call [u8]>> {
    Ok(Recording::open(recording.bytes(len, "recording")?)?)
}

/// Opens a copy, so that the host need not keep its own.
pub(crate) fn open_copy(
    recording: In<c_void>,
    len: u32,
    pool: &mut Pool,
) -> Outcome<Recording<&'static [u8]>> {
    let bytes = recording.bytes(len, "recording")?;
    let copy = pool.slots(bytes.len(), || 0)?;
    copy.copy_from_slice(bytes);
    Ok(Recording::open(&*copy)?)
}

/// Reads through a recording, up to its end or its first damage.
#[unsafe(no_mangle)]
pub extern "C" fn bs_recording_info(
    recording: In<c_void>,
    len: u32,
    info: Out<BsRecordingInfo>,
    size: u32,
) -> BsStatus {
    guard(|| {
        let recording = open(recording, len)?;
        info.fill_sized(size, || {
            Ok(BsRecordingInfo {
                size,
                revision: recording.revision(),
                game_identity: recording.game_identity(),
                level_digest: recording.level_digest(),
                duration: nanoseconds(recording.duration()),
                first_tick: recording.first_tick(),
                last_tick: recording.last_tick(),
                tick_rate: recording.tick_rate().into(),
                most_bodies: narrow(recording.most_bodies(), "the number of bodies")?,
            })
        })
    })
}

/// Gives `BS_ERROR_FORMAT` if a recording is damaged or was never stopped. All before that still plays.
#[unsafe(no_mangle)]
pub extern "C" fn bs_recording_check(recording: In<c_void>, len: u32) -> BsStatus {
    guard(|| Ok(open(recording, len)?.damage().map_or(Ok(()), Err)?))
}

/// Lists what the server's host did, in order.
#[unsafe(no_mangle)]
pub extern "C" fn bs_recording_marks(
    recording: In<c_void>,
    len: u32,
    marks: Out<BsMark>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| marks.fill_list(capacity, count, open(recording, len)?.marks().map(Into::into)))
}

/// Lists the digest of each level that a recording is played in, in order.
#[unsafe(no_mangle)]
pub extern "C" fn bs_recording_levels(
    recording: In<c_void>,
    len: u32,
    digests: Out<u64>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| digests.fill_list(capacity, count, open(recording, len)?.levels().map(|it| it.1)))
}

/// Is given one of the host's own notes.
pub type BsNoteFn =
    Option<extern "C-unwind" fn(user: *mut c_void, tick: Tick, note: *const c_void, len: u32)>;

/// Gives `read` each note from `bs_server_record_note`, in order.
#[unsafe(no_mangle)]
pub extern "C" fn bs_recording_notes(
    recording: In<c_void>,
    len: u32,
    read: BsNoteFn,
    user: *mut c_void,
) -> BsStatus {
    guard(|| {
        let (recording, read) = (open(recording, len)?, required(read, "read")?);
        recording
            .notes()
            .for_each(|(tick, note)| read(user, tick, note.as_ptr().cast(), note.len() as u32));
        Ok(())
    })
}

/// Is given the input that drove a tick, in a buffer of `BS_MAX_INPUT_LEN` that is filled up with zeros.
pub type BsRecordedInputFn =
    Option<extern "C-unwind" fn(user: *mut c_void, tick: Tick, input: *const c_void)>;

/// Gives `read` every input that a body was given, in order, whatever release recorded it. Ticks on which
/// the server guessed are left out.
#[unsafe(no_mangle)]
pub extern "C" fn bs_recording_inputs(
    recording: In<c_void>,
    len: u32,
    id: BodyId,
    read: BsRecordedInputFn,
    user: *mut c_void,
) -> BsStatus {
    guard(|| {
        let (recording, read) = (open(recording, len)?, required(read, "read")?);
        for (tick, input) in recording.inputs::<Input>(id) {
            read(user, tick, input?.as_ptr());
        }
        Ok(())
    })
}
