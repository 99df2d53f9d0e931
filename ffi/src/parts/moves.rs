//! The move buffer

use std::ffi::c_void;

use backspin::Tick;
use backspin::net::{Move, MoveRing, Reconciliation};

use crate::boundary::*;
use crate::bytes::Bytes;

/// The most bytes in a move's input, and in its state.
pub const BS_MAX_MOVE_LEN: u32 = 512;

/// One of `BS_RECONCILED_*`.
pub type BsReconciliation = u32;
/// That tick, or a later one, was already settled. Nothing changed.
pub const BS_RECONCILED_STALE: BsReconciliation = 0;
/// The prediction was right, and the moves up to that tick are dropped.
pub const BS_RECONCILED_APPROVED: BsReconciliation = 1;
/// The later moves were replayed. Continue from the state that came of it.
pub const BS_RECONCILED_CORRECTED: BsReconciliation = 2;

/// Makes one move again, changing `state` in place.
pub type BsReplayMoveFn = Option<
    extern "C-unwind" fn(user: *mut c_void, state: *mut c_void, tick: Tick, input: *const c_void),
>;

/// A client's moves that the server has not yet judged, for rewind and replay of any state.
pub struct BsMoves;

type Data = Bytes<{ BS_MAX_MOVE_LEN as usize }>;
type Moves = MoveRing<Data, Data, &'static mut [Option<Move<Data, Data>>]>;

impl Handle for BsMoves {
    type Object = Moves;
}

/// Makes an empty buffer. `capacity` must cover the round trip: 400 ms at 60 Hz is 24 moves.
#[unsafe(export_name = "bs_moves_create_abi2")]
pub extern "C" fn bs_moves_create(
    capacity: u32,
    memory: In<BsMemory>,
    moves: Out<Mut<BsMoves>>,
) -> BsStatus {
    create(memory, moves, |pool| Ok(MoveRing::new_in(pool.slots(capacity as usize, || None)?)))
}

/// Frees a move buffer.
#[unsafe(no_mangle)]
pub extern "C" fn bs_moves_destroy(moves: Mut<BsMoves>) -> BsStatus {
    moves.destroy()
}

/// The number of pending moves.
#[unsafe(no_mangle)]
pub extern "C" fn bs_moves_count(moves: Ref<BsMoves>, count: Out<u32>) -> BsStatus {
    guard(|| count.fill(|| narrow(moves.read()?.len(), "the count")))
}

/// Stores a move that has just been predicted, with the state after it. Ticks must rise.
#[unsafe(no_mangle)]
pub extern "C" fn bs_moves_push(
    moves: Mut<BsMoves>,
    tick: Tick,
    input: In<c_void>,
    input_len: u32,
    state: In<c_void>,
    state_len: u32,
) -> BsStatus {
    guard(|| {
        let input = Data::read(input, input_len, "input")?;
        Ok(moves.write()?.push(tick, input, Data::read(state, state_len, "state")?)?)
    })
}

/// The input of the pending move of `tick`, to send it again, or `BS_NONE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_moves_input(
    moves: Ref<BsMoves>,
    tick: Tick,
    input: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| found(moves.read()?.get(tick))?.input.write(input, len))
}

/// Settles the moves up to and including `tick`. A stale approval does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn bs_moves_approve(moves: Mut<BsMoves>, tick: Tick) -> BsStatus {
    guard(|| moves.write().map(|mut moves| moves.approve(tick)))
}

/// Takes the server's state after the move of `tick`. If every byte of it was predicted, the move is
/// approved. If not, or if `always_replay` is set because something outside the state has changed,
/// the later moves are replayed, and `present`, of `len` bytes too, gets the state after the newest.
#[unsafe(no_mangle)]
#[allow(clippy::too_many_arguments)]
pub extern "C" fn bs_moves_reconcile(
    moves: Mut<BsMoves>,
    tick: Tick,
    state: In<c_void>,
    len: u32,
    always_replay: BsBool,
    replay: BsReplayMoveFn,
    user: *mut c_void,
    present: Out<c_void>,
    result: Out<BsReconciliation>,
) -> BsStatus {
    guard(|| {
        let (state, replay) = (Data::read(state, len, "state")?, required(replay, "replay")?);
        let replay = |state: &mut Data, tick, input: &Data| {
            replay(user, state.as_mut_ptr(), tick, input.as_ptr());
        };
        present.check()?;
        result.fill(|| {
            let outcome = match always_replay {
                0 => moves.write()?.reconcile(tick, state, replay),
                _ => moves.write()?.correct(tick, state, replay),
            };
            match outcome {
                Reconciliation::Corrected { state, .. } => {
                    state.write(present, len).map(|()| BS_RECONCILED_CORRECTED)
                }
                Reconciliation::Approved => Ok(BS_RECONCILED_APPROVED),
                Reconciliation::Stale => Ok(BS_RECONCILED_STALE),
                _ => Ok(BS_UNKNOWN),
            }
        })
    })
}
