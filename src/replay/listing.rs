//! Lists what a recording holds: its levels, marks, notes and inputs.

use serde::de::DeserializeOwned;

use super::held_input::HeldInput;
use super::layout::Record;
use super::recording::Recording;
use super::{Edit, Mark, inputs};
use crate::world::BodyId;
use crate::{FormatError, Tick};

impl<B: AsRef<[u8]>> Recording<B> {
    /// The digest of each level that it is played in, in order, with the tick at which that begins.
    pub fn levels(&self) -> impl Iterator<Item = (Tick, u64)> {
        let (mut cursor, mut last) = (self.keyframe_at_start(), None);
        core::iter::from_fn(move || {
            loop {
                // A keyframe has named its level by the time of its frame.
                if let Record::Frame(_) = cursor.next(self)?
                    && let digest = cursor.setting(self).digest
                    && last.replace(digest) != Some(digest)
                {
                    return Some((self.first_tick + cursor.ticks(), digest));
                }
            }
        })
    }

    /// What the server's host did, in order, each with the tick before which it was done. Players who
    /// were there from the start join at the first tick.
    pub fn marks(&self) -> impl Iterator<Item = (Tick, Mark)> {
        let (mut keyframes, mut is_in_keyframe) = (0_usize, false);
        self.records().filter_map(move |(tick, record)| {
            match record {
                Record::State(_) => (keyframes, is_in_keyframe) = (keyframes + 1, true),
                Record::Frame(_) => is_in_keyframe = false,
                // Later keyframes only say again who is playing.
                Record::Edit(edit, _) if keyframes == 1 || !is_in_keyframe => {
                    return Some((tick, Mark::of(edit)?));
                }
                _ => {}
            }
            None
        })
    }

    /// The host's own [notes](crate::net::Server::record_note), in order, each with its tick.
    pub fn notes(&self) -> impl Iterator<Item = (Tick, &[u8])> {
        self.records().filter_map(|(tick, record)| match record {
            Record::Note(note) => Some((tick, note)),
            _ => None,
        })
    }

    /// Every input that `body` was given, in order, each with the tick that it drove. `Input` is the
    /// game's. Ticks on which the server had none for it, and guessed, are left out.
    ///
    /// It simulates nothing, so it serves for a recording of any release. An input that the type cannot
    /// read is an error, and those after it still come.
    ///
    /// ```
    /// use backspin::{control::BallInput, replay::Recording, world::BodyId};
    ///
    /// # fn jumps(recording: &Recording<&[u8]>) -> Result<(), backspin::FormatError> {
    /// for (tick, input) in recording.inputs::<BallInput>(BodyId(0)) {
    ///     if input?.jump {
    ///         println!("jump was held in tick {tick}");
    ///     }
    /// }
    /// # Ok(())
    /// # }
    /// ```
    pub fn inputs<Input: DeserializeOwned>(
        &self,
        body: BodyId,
    ) -> impl Iterator<Item = (Tick, Result<Input, FormatError>)> {
        let mut held = HeldInput::NONE;
        self.records().filter_map(move |(tick, record)| {
            match record {
                Record::State(_) => held = HeldInput::NONE,
                Record::Edit(Edit::Despawn(id), _) if id == body => held = HeldInput::NONE,
                Record::Step(_, step) => {
                    let unreadable = step.malformed();
                    let entries = inputs::entries(step).map_while(Result::ok);
                    entries.filter(|entry| entry.id == body).for_each(|entry| held.change(&entry));
                    return held.is_fed().then(|| (tick - 1, held.value().ok_or(unreadable)));
                }
                _ => {}
            }
            None
        })
    }

    pub(super) fn records(&self) -> impl Iterator<Item = (Tick, Record<'_>)> {
        let mut cursor = self.keyframe_at_start();
        core::iter::from_fn(move || {
            cursor.next(self).map(|it| (self.first_tick + cursor.ticks(), it))
        })
    }
}
