//! Runs the host's own simulation over a recording.

use core::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::limits::LONGEST_INPUT;
use crate::format::Reader;
use crate::math::Digest;
use crate::replay::cursor::Cursor;
use crate::replay::held_input::{HeldInput, INPUT_LEN, padded_value};
use crate::replay::layout::{Record, check_of};
use crate::replay::{Recording, ReplayError, inputs};
use crate::storage::{Source, Storage};
use crate::world::WorldError;
use crate::{FormatError, Tick};

/// Plays what a [`StateRecorder`](super::StateRecorder) wrote, with the host's own simulation, and checks every tick
/// against the recorded digest. The recorder has an example.
///
/// A simulation that has changed since gives other bits. Each keyframe and each input is then still read as it was
/// stored, and a [`Ghost`](crate::replay::Ghost) still follows each pose.
pub struct StatePlayback<'a, B, State> {
    recording: Recording<B>,
    cursor: Cursor,
    state: State,
    /// The last input, padded with zeros to whole lanes.
    input: Storage<'a, [u8; INPUT_LEN]>,
}

#[cfg(feature = "alloc")]
impl<B: AsRef<[u8]>, State: Serialize + DeserializeOwned> StatePlayback<'static, B, State> {
    /// A playback at the start of `recording`. It takes as much memory as the longest input.
    ///
    /// # Errors
    /// If the recording has another identity, its first state cannot be read, or there is not enough memory.
    pub fn new(recording: Recording<B>, identity: u64) -> Result<Self, ReplayError> {
        Self::from_source(recording, identity, &mut crate::storage::Heap)
    }
}

impl<'a, B: AsRef<[u8]>, State: Serialize + DeserializeOwned> StatePlayback<'a, B, State> {
    /// As [`StatePlayback::new`], with memory from a lender.
    ///
    /// # Errors
    /// As for that.
    pub fn new_from(
        recording: Recording<B>,
        identity: u64,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, ReplayError> {
        Self::from_source(recording, identity, lender)
    }

    fn from_source(
        recording: Recording<B>,
        identity: u64,
        source: &mut impl Source<'a>,
    ) -> Result<Self, ReplayError> {
        if recording.game_identity() != identity {
            return Err(ReplayError::OtherGame(recording.game_identity()));
        }
        let steps = recording.records().filter_map(|(_, record)| match record {
            Record::Step(_, step) => inputs::entries(step).map_while(Result::ok).last(),
            _ => None,
        });
        let lanes = steps.map(|change| (change.id.0 as usize).saturating_add(1)).max().unwrap_or(0);
        let input = source.take(lanes.min(LONGEST_INPUT / INPUT_LEN), || [0; INPUT_LEN]);
        let (cursor, state) = keyframe(&recording, recording.keyframe_at_start())?;
        Ok(Self { recording, cursor, state, input: input.ok_or(WorldError::OutOfMemory)? })
    }

    /// The next tick to be run.
    pub fn tick(&self) -> Tick {
        self.recording.first_tick() + self.cursor.ticks()
    }

    /// The state before that tick.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// What it plays.
    pub fn recording(&self) -> &Recording<B> {
        &self.recording
    }

    /// Runs the next tick with `simulate`, which is given the state, the recorded input and the tick. Returns false at
    /// the end of the recording.
    ///
    /// # Errors
    /// If the result is not the recorded one, or the input or a keyframe cannot be read. The tick still counts, and
    /// the next keyframe puts the state right.
    pub fn step<Input: DeserializeOwned>(
        &mut self,
        simulate: impl FnOnce(&mut State, &Input, Tick),
    ) -> Result<bool, ReplayError> {
        let tick = self.tick();
        let (check, step) = loop {
            match self.cursor.next(&self.recording) {
                Some(Record::Step(check, step)) => break (check, step),
                Some(_) => {}
                None => return Ok(false),
            }
        };
        let outcome =
            read_input(&mut self.input, step).map_err(ReplayError::from).and_then(|input| {
                simulate(&mut self.state, &input, tick);
                let is_same = check_of(Digest::new().write(&self.state)?.finish()) == check;
                is_same.then_some(true).ok_or(ReplayError::Diverged { tick, keyframe: None })
            });
        let mut ahead = self.cursor;
        while let Some(record) =
            ahead.next(&self.recording).filter(|it| !matches!(it, Record::Step(..)))
        {
            self.cursor = ahead;
            if let Record::State(state) = record {
                self.input.fill([0; INPUT_LEN]);
                self.state = state.take_last()?;
            }
        }
        outcome
    }

    /// Goes to the state before `tick`, from the last keyframe unless it is nearer already. So it simulates less than
    /// one keyframe interval. A seek to the next tick is a [`step`](Self::step).
    ///
    /// # Errors
    /// If the recording has no such tick, which changes nothing. It also gives the first error of a
    /// [`step`](Self::step) on the way, and then still arrives.
    pub fn seek<Input: DeserializeOwned>(
        &mut self,
        tick: Tick,
        mut simulate: impl FnMut(&mut State, &Input, Tick),
    ) -> Result<(), ReplayError> {
        let ticks = tick.0.wrapping_sub(self.recording.first_tick().0);
        if ticks > self.recording.ticks() {
            return Err(ReplayError::NoSuchTick(tick));
        }
        let start = self.recording.keyframe_before(ticks);
        // One tick on is always a step, so that playing by seeks runs and checks every tick.
        if !(start.ticks().min(ticks.saturating_sub(1))..=ticks).contains(&self.cursor.ticks()) {
            (self.cursor, self.state) = keyframe(&self.recording, start)?;
            self.input.fill([0; INPUT_LEN]);
        }
        let mut outcome = Ok(());
        for _ in self.cursor.ticks()..ticks {
            outcome = outcome.and(self.step(&mut simulate).map(drop));
        }
        outcome
    }
}

/// The state of the keyframe at `cursor`, and the place after it.
fn keyframe<State: DeserializeOwned>(
    recording: &Recording<impl AsRef<[u8]>>,
    mut cursor: Cursor,
) -> Result<(Cursor, State), FormatError> {
    match cursor.next(recording) {
        Some(Record::State(state)) => Ok((cursor, state.take_last()?)),
        _ => Err(recording.reader_at(0).malformed()),
    }
}

/// Applies a step's changes to the `lanes`, and reads the input that they then hold.
fn read_input<Input: DeserializeOwned>(
    lanes: &mut [[u8; INPUT_LEN]],
    step: Reader<'_>,
) -> Result<Input, FormatError> {
    let malformed = step.malformed();
    for change in inputs::entries(step) {
        let change = change?;
        let lane = lanes.get_mut(change.id.0 as usize).ok_or(malformed)?;
        let mut held = HeldInput::fed(lane);
        held.change(&change);
        *lane = *held.bytes();
    }
    padded_value(lanes.as_flattened()).ok_or(malformed)
}

impl<B, State> fmt::Debug for StatePlayback<'_, B, State> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StatePlayback").field("recording", &self.recording).finish_non_exhaustive()
    }
}
