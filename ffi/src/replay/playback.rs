//! Watching a recording

use std::ffi::c_void;

use backspin::Tick;
use backspin::math::WorldPose;
use backspin::replay::Playback;
use backspin::world::BodyId;

use super::recording::open_copy;
use crate::boundary::*;
use crate::net::config::BsCapacity;
use crate::net::game::BsGame;
use crate::world::bodies::BsBodyPose;
use crate::world::handle::BsWorld;
use crate::world::level::BsLevel;

/// A recorded match that is being watched. It simulates the match from its inputs, and checks each tick.
/// If it cannot, it plays the recorded poses.
pub struct BsPlayback;

type Player = Playback<'static, BsGame, &'static [u8]>;

impl Handle for BsPlayback {
    type Object = Player;
}

/// Runs after each tick that is played forward: the place to read the world's events. Do so through this
/// `playback`, which is lent until the callback returns.
pub type BsPlayedTickFn =
    Option<extern "C-unwind" fn(user: *mut c_void, playback: Ref<BsPlayback>)>;

/// Where a playback stands.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsProgress {
    /// The size of this struct.
    pub size: u32,
    /// The tick that the world is at.
    pub tick: Tick,
    /// From the start.
    pub time: BsTime,
    /// Whether it has reached the end.
    pub is_at_end: BsBool,
    /// False if it plays the recorded poses. `bs_playback_fallback` says why.
    pub is_simulating: BsBool,
}

impl Growable for BsProgress {}

/// Makes a playback of a copy of `recording`, at its start and at normal speed. Give it the `capacity` of
/// the server that recorded.
#[unsafe(export_name = "bs_playback_create_abi2")]
pub extern "C" fn bs_playback_create(
    game: In<BsGame>,
    recording: In<c_void>,
    len: u32,
    level: Ref<BsLevel>,
    capacity: In<BsCapacity>,
    memory: In<BsMemory>,
    playback: Out<Mut<BsPlayback>>,
) -> BsStatus {
    create(memory, playback, |pool| {
        let (game, recording) = (game.to_rust()?, open_copy(recording, len, pool)?);
        Ok(Playback::new_from(game, recording, &*level.read()?, capacity.to_rust()?, pool)?)
    })
}

/// Frees a playback.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_destroy(playback: Mut<BsPlayback>) -> BsStatus {
    playback.destroy()
}

/// Plays for `elapsed` of the host's time, and stops at either end. `after_tick` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_advance(
    playback: Mut<BsPlayback>,
    elapsed: BsTime,
    level: Ref<BsLevel>,
    after_tick: BsPlayedTickFn,
    user: *mut c_void,
) -> BsStatus {
    let after_tick = |playback: &Player| {
        if let Some(after_tick) = after_tick {
            show(playback, |playback| after_tick(user, playback));
        }
    };
    guard(|| {
        playback.write()?.advance_with(duration(elapsed), &*level.read()?, after_tick);
        Ok(())
    })
}

/// Goes to the start of a tick, with the bits that playing up to there gives.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_seek(
    playback: Mut<BsPlayback>,
    tick: Tick,
    level: Ref<BsLevel>,
) -> BsStatus {
    guard(|| Ok(playback.write()?.seek(tick, &*level.read()?)?))
}

/// Goes to the last keyframe at or before a tick. There it has the exact world and whole states, even if
/// it plays the recorded poses, until its next advance or seek.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_seek_keyframe(
    playback: Mut<BsPlayback>,
    tick: Tick,
    level: Ref<BsLevel>,
) -> BsStatus {
    guard(|| Ok(playback.write()?.seek_keyframe(tick, &*level.read()?)?))
}

/// Goes to a time from the start, or to the end if that comes first.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_seek_time(
    playback: Mut<BsPlayback>,
    time: BsTime,
    level: Ref<BsLevel>,
) -> BsStatus {
    guard(|| {
        playback.write()?.seek_time(duration(time), &*level.read()?);
        Ok(())
    })
}

/// Sets how many seconds are played in a second, up to 1e6. Below zero it rewinds.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_set_speed(playback: Mut<BsPlayback>, speed: f32) -> BsStatus {
    guard(|| Ok(playback.write()?.set_speed(speed)?))
}

/// Makes it stand still, or go on at the speed that it had.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_set_paused(playback: Mut<BsPlayback>, is_paused: BsBool) -> BsStatus {
    guard(|| playback.write().map(|mut playback| playback.set_paused(is_paused != 0)))
}

/// Where it stands.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_progress(
    playback: Ref<BsPlayback>,
    progress: Out<BsProgress>,
    size: u32,
) -> BsStatus {
    guard(|| {
        let playback = playback.read()?;
        progress.fill_sized(size, || {
            Ok(BsProgress {
                size,
                tick: playback.tick(),
                time: nanoseconds(playback.time()),
                is_at_end: playback.is_at_end().into(),
                is_simulating: playback.fallback().is_none().into(),
            })
        })
    })
}

/// Gives `BS_OK` while it simulates, and otherwise the error that made it play the recorded poses.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_fallback(playback: Ref<BsPlayback>) -> BsStatus {
    guard(|| Ok(playback.read()?.fallback().map_or(Ok(()), Err)?))
}

/// Names, by its `index` from 0, something that is recorded for this moment and that the game cannot
/// use, such as a body that it describes as invalid. That is `BS_ERROR_INVALID`, with the cause in the
/// message. Past the last it gives `BS_OK`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_loss(playback: Ref<BsPlayback>, index: u32) -> BsStatus {
    guard(|| {
        playback.read()?.losses().nth(index as usize).map_or(Ok(()), |loss| Err(invalid(loss)))
    })
}

/// Its world, to read. It lasts as long as this `playback` handle does.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_world(
    playback: Ref<BsPlayback>,
    world: Out<Ref<BsWorld>>,
) -> BsStatus {
    guard(|| world.fill(|| playback.alias()))
}

/// Lists where to draw every body, in id order.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_poses(
    playback: Ref<BsPlayback>,
    poses: Out<BsBodyPose>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| poses.fill_list(capacity, count, playback.read()?.poses().map(Into::into)))
}

/// Where to put a camera to watch from a body, or `BS_NONE` if it is not in the match now.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_eye(
    playback: Ref<BsPlayback>,
    id: BodyId,
    eye: Out<WorldPose>,
) -> BsStatus {
    guard(|| eye.fill(|| found(playback.read()?.eye(id))))
}

/// Copies the input that drove a body in the last tick, or gives `BS_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_input(
    playback: Ref<BsPlayback>,
    id: BodyId,
    input: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| found(playback.read()?.input(id))?.write(input, len))
}

/// Copies a body's game state.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_state(
    playback: Ref<BsPlayback>,
    id: BodyId,
    state: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        playback.read()?.state(id).ok_or_else(|| missing("state of body", id.0))?.write(state, len)
    })
}

/// Copies a body's kind.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_kind(
    playback: Ref<BsPlayback>,
    id: BodyId,
    kind: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        playback.read()?.kind(id).ok_or_else(|| missing("kind of body", id.0))?.write(kind, len)
    })
}

/// Copies the data of the whole match.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_shared(
    playback: Ref<BsPlayback>,
    shared: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| playback.read()?.shared().write(shared, len))
}

/// While it simulates, what `bs_server_digest` was at this tick.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_digest(playback: Ref<BsPlayback>, digest: Out<u64>) -> BsStatus {
    guard(|| digest.fill(|| Ok(playback.read()?.digest())))
}

/// The digest of the level that the match is in at this moment. Where a recording spans a change of map, give it that level.
#[unsafe(no_mangle)]
pub extern "C" fn bs_playback_level_digest(
    playback: Ref<BsPlayback>,
    digest: Out<u64>,
) -> BsStatus {
    guard(|| digest.fill(|| Ok(playback.read()?.level_digest())))
}
