//! The server's end of the loop of moves and verdicts

use std::ffi::c_void;

use backspin::Tick;
use backspin::net::{MAX_DATAGRAM, MoveAuthority};

use super::predictor::{BS_MAX_PREDICTED_STATE_LEN, BsPredictionConfig, Input};
use super::sparse::Runs;
use crate::boundary::*;

/// Keeps a server's time, gives each peer one input a tick however many it sends, and writes its verdicts.
pub struct BsAuthority;

impl Handle for BsAuthority {
    type Object = MoveAuthority<'static, Input>;
}

/// Makes an authority for up to `peers` peers, which is at most 65,536. Each takes 19 kB.
#[unsafe(no_mangle)]
pub extern "C" fn bs_authority_create(
    config: In<BsPredictionConfig>,
    peers: u32,
    memory: In<BsMemory>,
    authority: Out<Mut<BsAuthority>>,
) -> BsStatus {
    create(memory, authority, |pool| {
        Ok(MoveAuthority::new_from(config.to_rust()?, peers as usize, pool)?)
    })
}

/// Frees an authority.
#[unsafe(no_mangle)]
pub extern "C" fn bs_authority_destroy(authority: Mut<BsAuthority>) -> BsStatus {
    authority.destroy()
}

/// Starts a connection with a new predictor, in place of any that had the index `peer`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_authority_connect(authority: Mut<BsAuthority>, peer: u32) -> BsStatus {
    guard(|| Ok(authority.write()?.connect(peer as usize)?))
}

/// Ends a connection, or gives `BS_NONE` if there was none.
#[unsafe(no_mangle)]
pub extern "C" fn bs_authority_disconnect(authority: Mut<BsAuthority>, peer: u32) -> BsStatus {
    guard(|| found(authority.write()?.disconnect(peer as usize).then_some(())))
}

/// Takes in a datagram from a peer.
#[unsafe(no_mangle)]
pub extern "C" fn bs_authority_handle_packet(
    authority: Mut<BsAuthority>,
    now: BsTime,
    peer: u32,
    datagram: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        let datagram = datagram.bytes(len, "datagram")?;
        Ok(authority.write()?.handle_packet(duration(now), peer as usize, datagram)?)
    })
}

/// The next tick to be run.
#[unsafe(no_mangle)]
pub extern "C" fn bs_authority_tick(authority: Ref<BsAuthority>, tick: Out<Tick>) -> BsStatus {
    guard(|| tick.fill(|| Ok(authority.read()?.tick())))
}

/// Starts the next tick and gives it, or `BS_NONE` if none is due at `now`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_authority_next_tick(
    authority: Mut<BsAuthority>,
    now: BsTime,
    tick: Out<Tick>,
) -> BsStatus {
    guard(|| tick.fill(|| found(authority.write()?.next_tick(duration(now)))))
}

/// Copies the first `len` bytes of a peer's input for the tick that was last started. If none came in time it is the
/// last that did, for a quarter of a second, and then zeros. A client can send any bytes, so limit them.
#[unsafe(no_mangle)]
pub extern "C" fn bs_authority_input(
    authority: Ref<BsAuthority>,
    peer: u32,
    input: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| authority.read()?.input(peer as usize).write_start(input, len))
}

/// As `bs_authority_input`, for the tick that is this many after the next, or `BS_NONE` if that has not come.
#[unsafe(no_mangle)]
pub extern "C" fn bs_authority_coming_input(
    authority: Ref<BsAuthority>,
    peer: u32,
    ticks_ahead: u32,
    input: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        let ticks_ahead = found(u8::try_from(ticks_ahead).ok())?;
        found(authority.read()?.coming_input(peer as usize, ticks_ahead))?.write_start(input, len)
    })
}

/// A peer's verdict, or `BS_NONE` if none is due. `state` is all that its predictor simulates, as the last tick left
/// it. `capacity` is at least `BS_MAX_DATAGRAM`.
#[unsafe(no_mangle)]
#[allow(clippy::too_many_arguments)]
pub extern "C" fn bs_authority_write_verdict(
    authority: Mut<BsAuthority>,
    now: BsTime,
    peer: u32,
    state: In<c_void>,
    state_len: u32,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        let state =
            Runs::read::<{ BS_MAX_PREDICTED_STATE_LEN as usize }>(state, state_len, "state")?;
        let (inbox, bytes) = (buffer.inbox(capacity, MAX_DATAGRAM, len)?, &mut [0; MAX_DATAGRAM]);
        inbox.deliver(found(authority.write()?.write_verdict(
            duration(now),
            peer as usize,
            &state,
            bytes,
        )?)?)
    })
}
