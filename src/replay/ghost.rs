//! One body of a recording, to race against.

use core::time::Duration;

use super::cursor::Cursor;
use super::layout::Record;
use super::quantised::{LastPoses, Trace};
use super::track::entries;
use super::{Edit, Recording, ReplayError};
use crate::math::WorldPose;
use crate::world::BodyId;

/// Follows one body of a recording along the pose track.
///
/// It needs no game, level or world, so it cannot disturb a live match, and a lap that was recorded
/// with any release still plays. At each frame of the track it is within 0.5 mm on each axis and
/// 0.12°, and between frames it goes straight.
///
/// ```
/// use backspin::replay::{Ghost, Recording};
/// use backspin::world::BodyId;
/// use core::time::Duration;
///
/// # fn race(best_lap: &[u8]) -> Result<(), backspin::replay::ReplayError> {
/// let mut ghost = Ghost::new(Recording::open(best_lap)?, BodyId(0))?;
/// if let Some(pose) = ghost.pose(Duration::from_secs(3)) {
///     println!("three seconds into the best lap: {:?}", pose.position);
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Ghost<B> {
    recording: Recording<B>,
    pub(super) body: BodyId,
    pub(super) cursor: Cursor,
    pub(super) trace: Trace,
    last_poses: LastPoses,
}

impl<B: AsRef<[u8]>> Ghost<B> {
    /// The ghost of `body`. [`Recording::marks`] says who drove which.
    ///
    /// # Errors
    /// If no frame of the pose track has that body.
    pub fn new(recording: Recording<B>, body: BodyId) -> Result<Self, ReplayError> {
        let cursor = recording.keyframe_at_start();
        let mut ghost =
            Self { recording, body, cursor, trace: Trace::NEW, last_poses: LastPoses::NONE };
        ghost.step();
        while ghost.last_poses.0.is_none() && ghost.cursor.ticks() < ghost.recording.ticks() {
            ghost.step();
        }
        if ghost.last_poses.0.is_some() { Ok(ghost) } else { Err(ReplayError::NoSuchBody(body)) }
    }

    /// Its pose at `time` from the start of the recording, or `None` while it is not in the match.
    /// After the end it stays where it was. Times may come in any order, and rising ones are cheapest.
    pub fn pose(&mut self, time: Duration) -> Option<WorldPose> {
        self.pose_at(self.recording.ticks_to(time))
    }

    /// `moment` is in ticks from the start, and within the recording.
    pub(super) fn pose_at(&mut self, moment: f64) -> Option<WorldPose> {
        let second = self.recording.tick_rate().into();
        if let Some(keyframe) = self.cursor.shortcut(&self.recording, moment, second) {
            (self.cursor, self.last_poses) = (keyframe, LastPoses::NONE);
            self.step();
        }
        while self.cursor.is_before(moment) {
            self.step();
        }
        self.last_poses.pose(self.cursor.fraction(moment))
    }

    /// What it plays.
    pub fn recording(&self) -> &Recording<B> {
        &self.recording
    }

    fn step(&mut self) {
        self.cursor.run_to_frame(&self.recording, |record| match record {
            Record::State(_) => self.trace.restart(),
            Record::Edit(Edit::Despawn(id), _) if id == self.body => self.trace = Trace::NEW,
            Record::Frame(frame) => {
                self.trace.coast();
                if let Some(entry) =
                    entries(frame).map_while(Result::ok).find(|entry| entry.id == self.body)
                {
                    self.trace.correct(&entry);
                }
            }
            _ => {}
        });
        self.last_poses.push(self.trace.shown());
    }
}
