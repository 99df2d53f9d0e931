//! Recording the host's own state and inputs

use std::ffi::c_void;

use backspin::Tick;
use backspin::math::WorldPose;
use backspin::replay::{Recording, StateLimits, StatePlayback, StateRecorder};
use backspin::world::BodyId;

use super::predictor::BsSimulateFn;
use super::sparse::{Runs, Sparse};
use crate::boundary::*;
use crate::bytes::Bytes;
use crate::replay::recorder::{BsRecorderConfig, BsWriteFn};

/// The most bytes in a recorded state.
pub const BS_MAX_RECORDED_STATE_LEN: u32 = 65_536;
/// The most bytes in one tick's recorded input.
pub const BS_MAX_RECORDED_INPUT_LEN: u32 = 16_384;

const STATE_LEN: usize = BS_MAX_RECORDED_STATE_LEN as usize;
const INPUT_LEN: usize = BS_MAX_RECORDED_INPUT_LEN as usize;
/// The runs of a value take at most this many bytes more than the value.
const RUNS_OVERHEAD: usize = 16;

/// Where something is that a ghost may follow.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsRecordedPose {
    /// The host's id for it.
    pub id: BodyId,
    /// How often it has been teleported, modulo 256.
    pub teleports: u32,
    /// Its origin and rotation.
    pub pose: WorldPose,
}

/// Records the host's own match: each tick's input, and now and then the whole state. Both are the host's structs, as
/// a game's data are. Each call hands the bytes that are ready to `write`. They open as any recording does, and a
/// ghost or a kill-cam takes them.
pub struct BsStateRecorder;

impl Handle for BsStateRecorder {
    type Object = StateRecorder<'static>;
}

/// Plays what a state recorder wrote, with the host's own simulation, and checks every tick.
pub struct BsStatePlayback;

impl Handle for BsStatePlayback {
    type Object = StatePlayback<'static, &'static [u8], Sparse<STATE_LEN>>;
}

fn poses_of(
    poses: In<BsRecordedPose>,
    count: u32,
) -> Outcome<impl Iterator<Item = (BodyId, WorldPose, u8)>> {
    Ok(poses.slice(count)?.iter().map(|it| (it.id, it.pose, it.teleports as u8)))
}

/// Gives `write` the bytes that `call` makes.
fn hand_over(
    recorder: Mut<BsStateRecorder>,
    (write, user): (BsWriteFn, *mut c_void),
    call: impl for<'r> FnOnce(&'r mut StateRecorder<'static>) -> Outcome<&'r [u8]>,
) -> BsStatus {
    guard(|| {
        let (write, mut recorder) = (required(write, "write")?, recorder.write()?);
        if let bytes @ [_, ..] = call(&mut recorder)? {
            write(user, bytes.as_ptr().cast(), narrow(bytes.len(), "a chunk")?);
        }
        Ok(())
    })
}

/// Makes a recorder for up to `poses` poses in a tick.
#[unsafe(no_mangle)]
pub extern "C" fn bs_state_recorder_create(
    config: In<BsRecorderConfig>,
    poses: u32,
    memory: In<BsMemory>,
    recorder: Out<Mut<BsStateRecorder>>,
) -> BsStatus {
    // A run of over 127 bytes takes one more for its length than the gap before it saves.
    let room = |len: usize| len + len / 128 + RUNS_OVERHEAD;
    let limits = StateLimits::new().with_state_len(room(STATE_LEN)).with_input_len(room(INPUT_LEN));
    create(memory, recorder, |pool| {
        Ok(StateRecorder::new_from(config.to_rust()?, limits.with_poses(poses as usize), pool)?)
    })
}

/// Frees a state recorder.
#[unsafe(no_mangle)]
pub extern "C" fn bs_state_recorder_destroy(recorder: Mut<BsStateRecorder>) -> BsStatus {
    recorder.destroy()
}

/// Starts a recording of a match that stands before `tick`. `identity` names the game, its structs and its level.
#[unsafe(no_mangle)]
#[allow(clippy::too_many_arguments)]
pub extern "C" fn bs_state_recorder_start(
    recorder: Mut<BsStateRecorder>,
    identity: u64,
    tick_rate: u32,
    tick: Tick,
    state: In<c_void>,
    state_len: u32,
    poses: In<BsRecordedPose>,
    count: u32,
    write: BsWriteFn,
    user: *mut c_void,
) -> BsStatus {
    hand_over(recorder, (write, user), |recorder| {
        let (state, rate) = (
            Sparse::<STATE_LEN>(Bytes::read(state, state_len, "state")?),
            narrow(tick_rate, "the tick rate")?,
        );
        Ok(recorder.start(identity, rate, tick, &state, poses_of(poses, count)?)?)
    })
}

/// Records `tick`, which has just been run: all that it was given from outside, and the state and poses that it left.
#[unsafe(no_mangle)]
#[allow(clippy::too_many_arguments)]
pub extern "C" fn bs_state_recorder_record(
    recorder: Mut<BsStateRecorder>,
    tick: Tick,
    input: In<c_void>,
    input_len: u32,
    state: In<c_void>,
    state_len: u32,
    poses: In<BsRecordedPose>,
    count: u32,
    write: BsWriteFn,
    user: *mut c_void,
) -> BsStatus {
    hand_over(recorder, (write, user), |recorder| {
        let input = Runs::read::<INPUT_LEN>(input, input_len, "input")?;
        let state = Runs::read::<STATE_LEN>(state, state_len, "state")?;
        Ok(recorder.record(tick, &input, &state, poses_of(poses, count)?)?)
    })
}

/// Hands over all the bytes that are not yet ready, as a kill-cam needs.
#[unsafe(no_mangle)]
pub extern "C" fn bs_state_recorder_flush(
    recorder: Mut<BsStateRecorder>,
    write: BsWriteFn,
    user: *mut c_void,
) -> BsStatus {
    hand_over(recorder, (write, user), |recorder| Ok(recorder.flush()))
}

/// Ends the recording with the state that the last tick left.
#[unsafe(no_mangle)]
pub extern "C" fn bs_state_recorder_stop(
    recorder: Mut<BsStateRecorder>,
    state: In<c_void>,
    state_len: u32,
    write: BsWriteFn,
    user: *mut c_void,
) -> BsStatus {
    hand_over(recorder, (write, user), |recorder| {
        Ok(recorder.stop(&Runs::read::<STATE_LEN>(state, state_len, "state")?)?)
    })
}

/// Makes a playback at the start of a recording that has this `identity`. It copies the bytes.
#[unsafe(no_mangle)]
pub extern "C" fn bs_state_playback_create(
    identity: u64,
    recording: In<c_void>,
    len: u32,
    memory: In<BsMemory>,
    playback: Out<Mut<BsStatePlayback>>,
) -> BsStatus {
    create(memory, playback, |pool| {
        let bytes = recording.bytes(len, "recording")?;
        let copy = pool.slots(bytes.len(), || 0)?;
        copy.copy_from_slice(bytes);
        Ok(StatePlayback::new_from(Recording::open(&*copy)?, identity, pool)?)
    })
}

/// Frees a state playback.
#[unsafe(no_mangle)]
pub extern "C" fn bs_state_playback_destroy(playback: Mut<BsStatePlayback>) -> BsStatus {
    playback.destroy()
}

/// Goes to the state before `tick`, and simulates less than one keyframe interval to get there. To play, seek to each
/// tick in turn: only such a single step is no replay. If a result is not the recorded one it gives
/// `BS_ERROR_DESYNC`, and still arrives.
#[unsafe(no_mangle)]
pub extern "C" fn bs_state_playback_seek(
    playback: Mut<BsStatePlayback>,
    tick: Tick,
    simulate: BsSimulateFn,
    user: *mut c_void,
) -> BsStatus {
    guard(|| {
        let (simulate, mut playback) = (required(simulate, "simulate")?, playback.write()?);
        let is_replay = tick != playback.tick() + 1;
        Ok(playback.seek(tick, |state, input: &Sparse<INPUT_LEN>, tick| {
            simulate(user, state.0.as_mut_ptr(), input.0.as_ptr(), tick, is_replay.into());
        })?)
    })
}

/// Copies the state, and gives the tick before which it stands. `tick` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn bs_state_playback_state(
    playback: Ref<BsStatePlayback>,
    state: Out<c_void>,
    len: u32,
    tick: Out<Tick>,
) -> BsStatus {
    guard(|| {
        let playback = playback.read()?;
        tick.fill_if_wanted(|| playback.state().0.write(state, len).map(|()| playback.tick()))
    })
}
