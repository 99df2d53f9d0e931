//! Recording the match, and checking the game while it runs.

use super::Server;
use super::peer::Peer;
use crate::InvalidValue;
use crate::game::{CHILD_IDS, Game};
use crate::geometry::Level;
use crate::net::MAX_MESSAGE_LEN;
use crate::replay::{Edit, RecordError, Recorder, Seat, SelfCheck, SelfCheckError};

impl<'a, G: Game> Server<'a, G> {
    /// Records the match from now on, in `level` and any that follow it. The [`replay`](crate::replay) module plays it.
    ///
    /// ```
    /// # use backspin::{game::Game, geometry::Level, net::Server};
    /// use backspin::replay::{RecordError, Recorder, RecorderConfig};
    ///
    /// # fn record<G: Game>(server: &mut Server<G>, level: &Level) -> Result<(), RecordError> {
    /// server.start_recording(Recorder::new(RecorderConfig::new(), server.capacity())?, level)?;
    ///
    /// // In each frame, and once more after `stop_recording`:
    /// while let Some(chunks) = server.poll_recording()? {
    ///     // Append `chunks` to the file.
    /// }
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    /// If the last recording is not stopped and polled, or `recorder` has fewer slots than the
    /// server has for bodies, or no room for a keyframe.
    pub fn start_recording(
        &mut self,
        mut recorder: Recorder<'a>,
        level: &Level<'_>,
    ) -> Result<(), RecordError> {
        if self.recorder.as_ref().is_some_and(Recorder::is_busy) {
            return Err(RecordError::AlreadyRecording);
        }
        recorder.start_match(&self.simulation, level.digest(), seats(&self.tables.peers))?;
        self.recorder = Some(recorder);
        Ok(())
    }

    /// The next whole chunks of the recording, for the host to append to the ones before. Call it in
    /// each frame until it returns `None`, which frees their room.
    ///
    /// # Errors
    /// If the recording has ended by itself, because its buffer was full. All
    /// that it held is given first, and plays. The error stands until another recording starts.
    pub fn poll_recording(&mut self) -> Result<Option<&[u8]>, RecordError> {
        self.recorder.as_mut().map_or(Ok(None), Recorder::poll)
    }

    /// Puts bytes of the host's own into the recording, if one is running: the level's name, a
    /// player's, a line of chat. [`Recording::notes`](crate::replay::Recording::notes) gives them back.
    ///
    /// # Errors
    /// If they are more than [`MAX_MESSAGE_LEN`].
    pub fn record_note(&mut self, note: &[u8]) -> Result<(), InvalidValue> {
        InvalidValue::require(note.len() <= MAX_MESSAGE_LEN, "note", "at most 4,000 bytes")?;
        if let Some(recorder) = &mut self.recorder {
            recorder.add_note(self.simulation.world.tick(), note);
        }
        Ok(())
    }

    /// Ends the chunk that is being written, so that the next poll reaches up to this tick.
    pub fn flush_recording(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.flush();
        }
    }

    /// Ends the recording, if one is running. Poll afterwards for its last chunks.
    pub fn stop_recording(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.stop_match(&self.simulation, seats(&self.tables.peers));
        }
    }

    /// Gives back a recorder that has been stopped and polled, to be used again.
    pub fn take_recorder(&mut self) -> Option<Recorder<'a>> {
        self.recorder.take_if(|recorder| !recorder.is_busy())
    }

    /// Checks from now on that each tick gives the same result when it is rolled back and run again,
    /// until one does not.
    pub fn start_self_check(&mut self, check: SelfCheck<'a>) {
        self.self_check = Some(check);
    }

    /// What the self-check has found, if one was started.
    ///
    /// # Errors
    /// With the first tick, body and field that differed, or with why the check could not go on.
    pub fn self_check(&self) -> Result<(), SelfCheckError> {
        self.self_check.as_ref().map_or(Ok(()), SelfCheck::outcome)
    }

    /// Records the level of the coming tick, before any part of that.
    pub(super) fn note_level(&mut self, level: &Level<'_>) {
        if let Some(recorder) = &mut self.recorder {
            recorder.begin_match_tick(&self.simulation, level, seats(&self.tables.peers));
        }
    }

    /// Runs the simulation's tick, under whatever watches it.
    pub(super) fn simulate(&mut self, level: &Level<'_>) {
        match &mut self.self_check {
            Some(check) => check.tick(&mut self.simulation, level, &mut self.tables.journal),
            None => self.simulation.tick(level, Some(&mut self.tables.journal)),
        }
        self.note_births();
        if let Some(recorder) = &mut self.recorder {
            recorder.end_match_tick(&self.simulation, seats(&self.tables.peers));
        }
    }

    /// Starts the sample rings of the bodies that the last tick has spawned, and records them.
    fn note_births(&mut self) {
        let tick = self.tick() - 1;
        if self.tables.journal.last_birth == Some(tick) {
            for index in self.world().indices_of(&CHILD_IDS) {
                if self.tables.journal.entries[index].history.born == tick {
                    let body = self.simulation.world.body_at(index);
                    self.tables.past.insert(index, body);
                    self.note(Edit::Birth(body.id(), self.simulation.actor(index).kind as u32));
                }
            }
        }
    }

    /// Every edit ends with this, once it has been made.
    pub(super) fn note(&mut self, edit: Edit) {
        if let Some(recorder) = &mut self.recorder {
            recorder.add_match_edit(edit, &self.simulation);
        }
    }
}

fn seats<Input>(peers: &[Peer<Input>]) -> impl Iterator<Item = Seat> {
    peers.iter().filter_map(|peer| Some((peer.id?.index as u32, peer.body)))
}
