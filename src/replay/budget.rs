//! How long a recorder's buffer must be, so that no frame of its server can fill it.

use super::RecorderConfig;
use super::tape::LONG_CHUNK;
use crate::game::capacity::Capacity;
use crate::game::{MAX_INPUT_LEN, MAX_STATE_LEN};

/// Keeps every chunk's length within 32 bits.
pub(super) const LONGEST_BUFFER: usize = 1 << 30;

/// The most bytes of a 32-bit varint.
const VAR: usize = 5;
/// A body's entry in a step: its id, a mask, and every byte of its input.
const INPUT_ENTRY: usize = 2 * VAR + MAX_INPUT_LEN;
/// A body's entry in a frame: its id, flags, a pose, and its state with a length.
const POSE_ENTRY: usize = VAR + 1 + 7 * VAR + 2 + MAX_STATE_LEN;
/// The records of a body's birth and of its end.
const BIRTH_AND_END: usize = 4 + 3 * VAR;
/// A keyframe's records of one player.
const SEAT: usize = 4 + 3 * VAR + 1;
/// For the host's notes, and the framing of chunks and records.
const SUNDRIES: usize = 64 << 10;

/// The most that is written between two polls, at any tick rate, up to [`LONGEST_BUFFER`].
///
/// That is the quarter of a second that a server makes up at once, if every input, pose and state is
/// as long as can be and changes on every tick, and every body lives for one tick. `config` has been checked.
pub(super) fn longest_frame(config: &RecorderConfig, capacity: Capacity) -> usize {
    let [bodies, peers, saved] =
        [capacity.bodies, capacity.peers, capacity.saved_len()].map(|count| count as u128);
    let (step, frame) =
        (bodies * (INPUT_ENTRY + BIRTH_AND_END) as u128, bodies * POSE_ENTRY as u128);
    let keyframe = saved + frame + peers * SEAT as u128;
    let catching_up = |tick_rate: u16| {
        let (ticks, every) = (u32::from(tick_rate / 4), config.intervals(tick_rate));
        let count = |interval| u128::from(ticks.div_ceil(interval));
        count(1) * step + count(every.frame) * frame + count(every.keyframe) * keyframe
    };
    let ticks = (20..=240).map(catching_up).fold(0, u128::max);
    // The recording may also start and stop in that frame. A saved match is longer than the edits
    // that spawn each of its bodies and then set its state.
    let all = ticks + 2 * keyframe + saved + (LONG_CHUNK + SUNDRIES) as u128;
    all.min(LONGEST_BUFFER as u128) as usize
}
