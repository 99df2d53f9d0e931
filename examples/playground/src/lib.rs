//! The playground's engine: a live match and a replay of any sample game, driven by JSON messages.
//!
//! It reads no clock, so the same requests give the same replies in a page and in a native program.

#![warn(missing_docs, unreachable_pub)]

mod exports;
mod frame;
mod games;
mod levels;
mod live;
mod look;
mod players;
mod recorder;
mod replay;
mod request;
mod scene;

use std::time::Duration;

use anyhow::{Context, Result};
use backspin::geometry::Layers;
use serde::Serialize;
use serde_json::json;

use levels::Levels;
use live::Live;
use replay::Replay;
use request::Request;

/// A longer frame counts as this long, so that a page that has slept does not have to catch up.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// A match, and a recording that is watched while the match stands still.
#[derive(Default)]
pub struct Playground {
    live: Option<Box<dyn Live>>,
    replay: Option<Box<dyn Replay>>,
    levels: Levels,
}

impl Playground {
    /// Answers a request with `{"ok": ...}` or `{"error": "why"}`. A recording or a level goes in as `file`,
    /// and the new chunks of the match's recording come out as it.
    pub fn answer(&mut self, request: &[u8], file: &mut Vec<u8>) -> String {
        self.obey(request, file).unwrap_or_else(|error| refusal(&format!("{error:#}")))
    }

    fn obey(&mut self, request: &[u8], file: &mut Vec<u8>) -> Result<String> {
        match serde_json::from_slice(request).context("a bad request")? {
            Request::Start { game, bots, seed, level } => {
                let start = live::Start { bots, seed: seed.into(), level };
                let scene = self.live.insert(live::start(game, &start, &mut self.levels)?).scene();
                self.replay = None;
                ok(scene)
            }
            Request::Import { files } => ok(self.levels.import(&files, &std::mem::take(file))?),
            Request::CastRay { from, to } => {
                let stage = match &self.replay {
                    Some(replay) => replay.stage(),
                    None => self.live()?.stage(),
                };
                // A camera that has followed a body out of the level's range has nothing in its way.
                let hit = stage.level.cast_ray(from, to, Layers::ALL).ok().flatten();
                ok(hit.map(|hit| hit.distance))
            }
            Request::Configure(settings) => ok(self.live()?.configure(&settings)?),
            Request::Play { seconds, controls } => {
                let frame = ok(self.live()?.play(frame_time(seconds)?, &controls)?)?;
                *file = self.live()?.take_chunks();
                Ok(frame)
            }
            Request::Shove => ok(self.live()?.shove()?),
            Request::Return => ok(self.live()?.return_to_start()?),
            Request::Flush => {
                let end_mark = ok(self.live()?.flush())?;
                *file = self.live()?.take_chunks();
                Ok(end_mark)
            }
            Request::Open => {
                let replay = replay::open(std::mem::take(file), &self.levels)?;
                ok(self.replay.insert(replay).opened())
            }
            Request::Seek { seconds } => {
                self.replay()?.seek(Duration::try_from_secs_f64(seconds)?);
                ok(())
            }
            Request::Watch { seconds, speed } => {
                ok(self.replay()?.watch(frame_time(seconds)?, speed)?)
            }
            Request::Resume => {
                self.replay = None;
                ok(self.live()?.scene())
            }
        }
    }

    fn live(&mut self) -> Result<&mut Box<dyn Live>> {
        self.live.as_mut().context("no match has started")
    }

    fn replay(&mut self) -> Result<&mut Box<dyn Replay>> {
        self.replay.as_mut().context("no recording is open")
    }
}

fn frame_time(seconds: f64) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(seconds)?.min(LONGEST_FRAME))
}

fn ok(value: impl Serialize) -> Result<String> {
    Ok(format!(r#"{{"ok":{}}}"#, serde_json::to_string(&value)?))
}

fn refusal(cause: &str) -> String {
    json!({ "error": cause }).to_string()
}
