//! Records a match for the page, which keeps the chunks so that they outlive the engine.

use std::mem;
use std::time::Duration;

use anyhow::{Context, Result};
use backspin::game::Game;
use backspin::geometry::Level;
use backspin::net::Server;
use backspin::replay::{KillCam, RecordError, Recorder, RecorderConfig};

use crate::players::PersonNote;

/// Each step of a scrub or a rewind simulates from the keyframe before, so these are close.
const KEYFRAME_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct MatchRecorder {
    /// What the page has yet to take.
    chunks: Vec<u8>,
    end_mark: Vec<u8>,
    failure: Option<RecordError>,
}

impl MatchRecorder {
    /// `person` is the index of the person's peer.
    pub(crate) fn start<G: Game>(
        server: &mut Server<G>,
        level: &Level,
        person: usize,
    ) -> Result<Self> {
        let config = RecorderConfig::new().with_keyframe_interval(KEYFRAME_INTERVAL);
        server.start_recording(Recorder::new(config, server.capacity())?, level)?;
        let chunks = server.poll_recording()?.context("the recording has no start")?.to_vec();
        server.record_note(&serde_json::to_vec(&PersonNote { person })?)?;
        Ok(Self { end_mark: end_mark_after(&chunks)?, chunks, failure: None })
    }

    /// Takes in what the server has recorded. Call it in each frame. A failure ends only the recording.
    pub(crate) fn poll<G: Game>(&mut self, server: &mut Server<G>) {
        loop {
            match server.poll_recording() {
                Ok(Some(chunks)) => self.chunks.extend_from_slice(chunks),
                Ok(None) => return,
                Err(cause) => return self.failure = Some(cause),
            }
        }
    }

    pub(crate) fn take_chunks(&mut self) -> Vec<u8> {
        mem::take(&mut self.chunks)
    }

    /// What makes a whole recording of the chunks so far, while the server goes on recording.
    pub(crate) fn end_mark(&self) -> &[u8] {
        &self.end_mark
    }

    pub(crate) fn failure(&self) -> Option<RecordError> {
        self.failure
    }
}

/// A kill-cam's clip is the chunks that it was given, and then the end mark.
fn end_mark_after(start: &[u8]) -> Result<Vec<u8>> {
    let mut cam = KillCam::new(Duration::ZERO, 2 * start.len())?;
    cam.push(start)?;
    Ok(cam.clip().strip_prefix(start).context("the recording's start is not whole")?.to_vec())
}
