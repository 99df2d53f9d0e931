//! Writes down the host's own ticks.

use core::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::StateLimits;
use crate::format::Writer;
use crate::game::{check_decoding, check_len};
use crate::math::{Digest, WorldPose};
use crate::replay::held_input::{HeldInput, INPUT_LEN};
use crate::replay::layout::{IdRun, Record, STATE, write_record};
use crate::replay::recorder::Subject;
use crate::replay::tape::LONG_CHUNK;
use crate::replay::track_table::TrackTable;
use crate::replay::{Edit, RecordError, Recorder, RecorderConfig, Recording, TrackSlot};
use crate::storage::{Source, Storage};
use crate::world::{BodyId, Shown, WorldConfig};
use crate::{InvalidValue, Tick};

/// The most bytes that a pose can add to one tick: an end, a birth, and an entry in a frame and in a keyframe.
const POSE_LEN: usize = 7 + 8 + 2 * 42;
/// The most bytes of a tick's records and chunks besides their contents.
const FRAMING_LEN: usize = 256;

/// Records the host's own match, without I/O: each tick's input, and now and then the whole state. Append the bytes
/// that each call returns to a file, or give them to a [`KillCam`](crate::replay::KillCam).
///
/// The input is all that the tick was given from outside, such as every player's stick, who joined and what the
/// server changed. The *poses* are those of whatever a [`Ghost`](crate::replay::Ghost) may follow, each with an id and a
/// count of its teleports. They still play when the simulation has changed.
///
/// ```
/// use backspin::replay::{RecorderConfig, Recording, StateLimits, StatePlayback, StateRecorder};
/// use backspin::Tick;
///
/// // The state is a position, and the input a stride.
/// let walk = |position: &mut i32, stride: &i8, _| *position += i32::from(*stride);
/// let (identity, mut position) = (42, 0);
/// let mut recorder = StateRecorder::new(RecorderConfig::new(), StateLimits::new())?;
/// let mut file = recorder.start(identity, 60, Tick(0), &position, [])?.to_vec();
/// for tick in (0..1000).map(Tick) {
///     walk(&mut position, &3, tick);
///     file.extend(recorder.record(tick, &3_i8, &position, [])?);
/// }
/// file.extend(recorder.stop(&position)?);
///
/// let mut playback = StatePlayback::new(Recording::open(file)?, identity)?;
/// playback.seek(Tick(700), walk)?;
/// assert_eq!(*playback.state(), 2100);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct StateRecorder<'a> {
    recorder: Recorder<'a>,
    limits: StateLimits,
    /// The next tick to be run, while it records.
    tick: Option<Tick>,
    lanes: Lanes<'a>,
    /// Scratch for a tick's input.
    input: Storage<'a, u8>,
    /// The last tick's poses in id order, and scratch for the next's.
    poses: [Poses<'a>; 2],
}

struct Lanes<'a> {
    held: Storage<'a, HeldInput>,
    /// The others are unused.
    len: usize,
}

struct Poses<'a> {
    slots: Storage<'a, (BodyId, Shown)>,
    len: usize,
}

#[cfg(feature = "alloc")]
impl StateRecorder<'static> {
    /// A recorder that allocates now, and never again.
    ///
    /// # Errors
    /// If a setting or a limit is out of range, or there is not enough memory.
    pub fn new(config: RecorderConfig, limits: StateLimits) -> Result<Self, RecordError> {
        Self::from_source(config, limits, &mut crate::storage::Heap)
    }
}

impl<'a> StateRecorder<'a> {
    /// As [`StateRecorder::new`], with memory from a lender.
    ///
    /// # Errors
    /// If a setting or a limit is out of range, or the lender has no room.
    pub fn new_from(
        config: RecorderConfig,
        limits: StateLimits,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, RecordError> {
        Self::from_source(config, limits, lender)
    }

    fn from_source(
        config: RecorderConfig,
        limits: StateLimits,
        source: &mut impl Source<'a>,
    ) -> Result<Self, RecordError> {
        limits.check()?;
        let lanes = limits.input_len.div_ceil(INPUT_LEN);
        let tick_len = limits.state_len + lanes * (INPUT_LEN + 8) + limits.poses * POSE_LEN;
        let unused = || (BodyId(0), Shown { pose: WorldPose::IDENTITY, teleports: 0 });
        let mut take = || {
            let mut poses = || Some(Poses { slots: source.take(limits.poses, unused)?, len: 0 });
            let poses = [poses()?, poses()?];
            let lanes = Lanes { held: source.take(lanes, || HeldInput::NONE)?, len: 0 };
            let bytes = source.take(LONG_CHUNK + tick_len + FRAMING_LEN, || 0)?;
            let slots = source.take(limits.poses, TrackSlot::default)?;
            Some((poses, lanes, bytes, slots, source.take(limits.input_len, || 0)?))
        };
        let (poses, lanes, bytes, slots, input) = take().ok_or(RecordError::OutOfMemory)?;
        let recorder = Recorder::with_storage(config, slots, bytes)?;
        Ok(Self { recorder, limits, tick: None, lanes, input, poses })
    }

    /// Starts a recording of a match that stands before `tick`, and returns its first bytes. `identity` names the game,
    /// its types and its level, so that no other plays the recording by mistake.
    ///
    /// # Errors
    /// If a recording is running, the rate is not from 20 to 240, postcard cannot read the state back, or as for [`record`](Self::record).
    pub fn start(
        &mut self,
        identity: u64,
        tick_rate: u16,
        tick: Tick,
        state: &(impl Serialize + DeserializeOwned),
        poses: impl IntoIterator<Item = (BodyId, WorldPose, u8)>,
    ) -> Result<&[u8], RecordError> {
        self.tick.map_or(Ok(()), |_| Err(RecordError::AlreadyRecording))?;
        WorldConfig::new().with_tick_rate(tick_rate).check()?;
        let digest = self.digest_of(state)?;
        self.poses[0].fill(poses)?;
        let (lanes, poses) = (&mut self.lanes, self.poses[0].as_slice());
        let mut subject = HostTick { tick, digest, state, input: &[], lanes, poses };
        self.recorder.start((identity, 0, tick_rate), &mut subject)?;
        let chunks = self.recorder.poll()?.unwrap_or_default();
        if let Some(bytes) = Recording::open(chunks).ok().as_ref().and_then(first_state) {
            check_decoding(state, bytes, "a recorded state")?;
        }
        self.tick = Some(tick);
        Ok(chunks)
    }

    /// Records `tick`, which has just been run, with the state and the poses that it left. Returns the bytes that are
    /// ready, which are often none.
    ///
    /// # Errors
    /// If no recording is running, a tick was skipped, a pose is out of range or has another's id, or something is
    /// over its limit. The tick is then not recorded: give it again, or else start a new recording.
    pub fn record(
        &mut self,
        tick: Tick,
        input: &impl Serialize,
        state: &impl Serialize,
        poses: impl IntoIterator<Item = (BodyId, WorldPose, u8)>,
    ) -> Result<&[u8], RecordError> {
        let (next, digest) = (self.tick.ok_or(RecordError::NotRecording)?, self.digest_of(state)?);
        InvalidValue::require(tick == next, "a recorded tick", "the one after the last")?;
        check_len(input, self.limits.input_len, "a recorded input", "within the recorder's limit")?;
        self.poses[1].fill(poses)?;
        self.poses.swap(0, 1);
        let [new, old] = &self.poses;
        for (id, _) in old.as_slice().iter().filter(|it| !new.has(it.0)) {
            self.recorder.add_edit(tick, Edit::Despawn(*id), |_| {});
        }
        for (id, _) in new.as_slice().iter().filter(|it| !old.has(it.0)) {
            self.recorder.add_edit(tick, Edit::Birth(*id, 0), |_| {});
        }

        let mut out = Writer::new(&mut self.input);
        out.put(input);
        let (input, lanes, poses) = (out.written(), &mut self.lanes, new.as_slice());
        self.recorder.end_tick(&mut HostTick {
            tick: tick + 1,
            digest,
            state,
            input,
            lanes,
            poses,
        });
        self.tick = Some(tick + 1);
        self.chunks()
    }

    /// Returns all the bytes that are not yet ready, as a kill-cam needs when a player has been hit.
    pub fn flush(&mut self) -> &[u8] {
        self.recorder.flush();
        self.chunks().unwrap_or_default()
    }

    /// Ends the recording with the state that the last tick left, and returns its last bytes.
    ///
    /// # Errors
    /// If no recording is running, or the state is over its limit.
    pub fn stop(&mut self, state: &impl Serialize) -> Result<&[u8], RecordError> {
        let (tick, digest) = (self.tick.ok_or(RecordError::NotRecording)?, self.digest_of(state)?);
        let (lanes, poses) = (&mut self.lanes, self.poses[0].as_slice());
        self.recorder.stop(&mut HostTick { tick, digest, state, input: &[], lanes, poses });
        self.tick = None;
        self.chunks()
    }

    fn digest_of(&self, state: &impl Serialize) -> Result<u64, InvalidValue> {
        check_len(state, self.limits.state_len, "a recorded state", "within the recorder's limit")?;
        Ok(Digest::new().write(state)?.finish())
    }

    fn chunks(&mut self) -> Result<&[u8], RecordError> {
        self.recorder.poll().map(Option::unwrap_or_default)
    }
}

fn first_state<'r>(recording: &'r Recording<&[u8]>) -> Option<&'r [u8]> {
    match recording.keyframe_at_start().next(recording)? {
        Record::State(state) => Some(state.rest()),
        _ => None,
    }
}

impl Poses<'_> {
    fn as_slice(&self) -> &[(BodyId, Shown)] {
        &self.slots[..self.len]
    }

    fn has(&self, id: BodyId) -> bool {
        self.as_slice().binary_search_by_key(&id, |it| it.0).is_ok()
    }

    fn fill(
        &mut self,
        poses: impl IntoIterator<Item = (BodyId, WorldPose, u8)>,
    ) -> Result<(), InvalidValue> {
        self.len = 0;
        for (id, pose, teleports) in poses {
            pose.check()?;
            let too_many = InvalidValue::new("the recorded poses", "within the recorder's limit");
            *self.slots.get_mut(self.len).ok_or(too_many)? = (id, Shown { pose, teleports });
            self.len += 1;
        }
        self.slots[..self.len].sort_unstable_by_key(|it| it.0);
        let are_apart = self.as_slice().is_sorted_by(|a, b| a.0 < b.0);
        InvalidValue::require(are_apart, "the ids of the recorded poses", "all different")
    }
}

struct HostTick<'t, 'a, State> {
    tick: Tick,
    digest: u64,
    state: &'t State,
    input: &'t [u8],
    lanes: &'t mut Lanes<'a>,
    poses: &'t [(BodyId, Shown)],
}

impl<State: Serialize> Subject for HostTick<'_, '_, State> {
    fn tick(&self) -> Tick {
        self.tick
    }

    fn digest(&self) -> u64 {
        self.digest
    }

    fn write_state(&mut self, out: &mut Writer<'_>) {
        self.lanes.held[..core::mem::take(&mut self.lanes.len)].fill(HeldInput::NONE);
        write_record(out, STATE, |out| out.put(self.state));
    }

    fn write_inputs(&mut self, _track_table: &mut TrackTable<'_>, out: &mut Writer<'_>) {
        let (count, mut ids) = (self.input.len().div_ceil(INPUT_LEN), IdRun::default());
        let used = core::mem::replace(&mut self.lanes.len, count).max(count);
        let new = self
            .input
            .chunks(INPUT_LEN)
            .map(HeldInput::fed)
            .chain(core::iter::repeat(HeldInput::NONE));
        for ((lane, held), new) in (0..).zip(&mut self.lanes.held[..used]).zip(new) {
            held.write_change(BodyId(lane), new, &mut ids, out);
        }
    }

    fn write_frame(&self, track_table: &mut TrackTable<'_>, out: &mut Writer<'_>) {
        let mut ids = IdRun::default();
        for &(id, shown) in self.poses {
            if let Some(slot) = track_table.entry(id) {
                slot.trace.write_entry((id, shown), None, &mut ids, out);
            }
        }
    }
}

impl fmt::Debug for StateRecorder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StateRecorder").field("tick", &self.tick).finish_non_exhaustive()
    }
}
