//! Checks that a recording simulates as it was played.

use super::Playback;
use crate::SIMULATION_REVISION;
use crate::game::Game;
use crate::geometry::Level;
use crate::replay::ReplayError;
use crate::replay::layout::{Record, Version};
use crate::world::Difference;

impl<G: Game, B: AsRef<[u8]>> Playback<'_, G, B> {
    /// Simulates the whole recording from its start, and compares every tick and every keyframe.
    /// It leaves the playback at the end, simulating if it can and on the pose track if not.
    ///
    /// A recording that spans changes of map is verified [level by level](crate::replay::Recording::levels): each call
    /// simulates all that was played in `level`, and passes over the rest. A level in chunks needs those loaded that
    /// the server's bodies came near.
    ///
    /// If a tick differs, it goes on to the next keyframe and gives `report` each body and field
    /// that differs there.
    ///
    /// # Errors
    /// If the recording is of another revision or game or is nowhere in this level, if it diverges, or if it is damaged.
    /// Damage is named only when all before it was found true.
    pub fn verify(
        &mut self,
        level: &Level<'_>,
        report: impl FnMut(Difference),
    ) -> Result<(), ReplayError> {
        let fault = self.check_terms().and_then(|()| self.compare_all(level, report)).err();
        let last_level = Some(self.level_digest()).filter(|&last| last != level.digest());
        self.fallback = fault.or(last_level.map(ReplayError::OtherLevel));
        self.is_showing_keyframe = false;
        self.checkpoints.restart(&self.cursor);
        self.moment = self.recording.ticks().into();
        match self.fallback {
            None => self.stage.show_simulation(),
            Some(_) => self.start_again(level),
        }
        fault.or(self.recording.damage().map(ReplayError::Format)).map_or(Ok(()), Err)
    }

    /// Whether this simulation is, as far as it can tell, the one that was recorded.
    pub(super) fn check_terms(&self) -> Result<(), ReplayError> {
        let recording = &self.recording;
        // Only earlier revisions wrote earlier versions.
        if recording.revision() != SIMULATION_REVISION || recording.version() != Version::NEWEST {
            Err(ReplayError::OtherRevision(recording.revision()))
        } else if recording.game_identity() != self.game().identity() {
            Err(ReplayError::OtherGame(recording.game_identity()))
        } else {
            Ok(())
        }
    }

    fn compare_all(
        &mut self,
        level: &Level<'_>,
        mut report: impl FnMut(Difference),
    ) -> Result<(), ReplayError> {
        if self.recording.levels().all(|(_, digest)| digest != level.digest()) {
            return Err(ReplayError::OtherLevel(self.recording.level_digest()));
        }
        self.stage.strike();
        self.cursor = self.recording.keyframe_at_start();
        let (mut first_bad, mut has_begun) = (None, false);
        while let Some(record) = self.cursor.next(&self.recording) {
            let setting = self.cursor.setting(&self.recording);
            let is_elsewhere = setting.digest != level.digest();
            match record {
                Record::Step(..) if is_elsewhere => {
                    self.stage.strike();
                    has_begun = false;
                    continue;
                }
                Record::Frame(_) => continue,
                Record::State(_) => {}
                _ if !has_begun => continue,
                _ => {}
            }
            if let (Record::State(saved), true) = (&record, has_begun) {
                let keyframe = self.stage.simulation.world.tick();
                self.stage.simulation.diff(saved.clone(), |difference| {
                    first_bad.get_or_insert(keyframe);
                    report(difference);
                })?;
                if let Some(tick) = first_bad {
                    return Err(ReplayError::Diverged { tick, keyframe: Some(keyframe) });
                }
            }
            has_begun = true;
            // Once it has diverged, edits may well be refused.
            match (self.stage.simulate(record, (level, setting)), first_bad) {
                (Err(ReplayError::Diverged { tick, .. }), None) => first_bad = Some(tick),
                (Err(cause), None) => return Err(cause),
                _ => {}
            }
        }
        self.cursor.stop_here();
        first_bad.map_or(Ok(()), |tick| Err(ReplayError::Diverged { tick, keyframe: None }))
    }
}
