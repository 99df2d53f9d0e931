//! What the page asks for. `web/protocol.ts` has the same types.

use backspin::math::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Request {
    /// Begins a match in place of the last. With a `level`, it is on the file that was last imported.
    Start { game: GameName, bots: bool, seed: u32, level: Option<Placement> },
    /// Takes the file as these, one after another: a level, and any that came with it. Answers with the names of
    /// those that the level needed.
    Import { files: Vec<GivenFile> },
    /// Answers with the distance to the first surface on a line, if the level that is shown has one.
    CastRay { from: Vec3, to: Vec3 },
    /// Changes the person's link and client.
    Configure(Settings),
    /// Runs the match for a frame, and gives the new chunks of its recording as the file.
    Play { seconds: f64, controls: Controls },
    /// Has the server push the person's body, which no client can foresee.
    Shove,
    /// Has the server put the person's body back at a spawn, as good as new.
    Return,
    /// Gives the chunks that reach up to this tick as the file, and answers with the end mark.
    Flush,
    /// Takes the file as the recording to watch.
    Open,
    /// Goes to a time since the recording's start.
    Seek { seconds: f64 },
    /// Runs the recording for a frame. A negative speed rewinds, and zero pauses.
    Watch { seconds: f64, speed: f32 },
    /// Closes the recording.
    Resume,
}

#[derive(Deserialize)]
pub(crate) struct GivenFile {
    pub(crate) name: String,
    /// In bytes.
    pub(crate) size: usize,
}

/// How a level file's coordinates become the world's.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Placement {
    pub(crate) is_z_up: bool,
    /// Metres per unit of the file.
    pub(crate) scale: f64,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum GameName {
    Pinball,
    Skate,
    Race,
    Party,
    Ships,
    Crowd,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Settings {
    pub(crate) round_trip_ms: u32,
    pub(crate) jitter_ms: u32,
    pub(crate) loss_percent: f32,
    pub(crate) prediction: bool,
    pub(crate) smoothing: bool,
}

/// A person's hands, whatever the game.
#[derive(Deserialize)]
pub(crate) struct Controls {
    /// From -1 to 1 on each axis: to the camera's left, up, and away from the camera.
    pub(crate) stick: Vec3,
    /// Where the camera looks, in the world.
    pub(crate) aim: Vec3,
    pub(crate) brake: bool,
    pub(crate) fire: bool,
}

impl Controls {
    /// The stick laid on the ground, along the world's x and z.
    pub(crate) fn tilt(&self) -> (f32, f32) {
        let ahead = Vec3 { y: 0.0, ..self.aim }.normalize_or(Vec3::Z);
        let tilt = (Vec3::Y.cross(ahead) * self.stick.x + ahead * self.stick.z).clamp_length(1.0);
        (tilt.x, tilt.z)
    }

    pub(crate) fn jump(&self) -> bool {
        self.stick.y > 0.0
    }

    pub(crate) fn crouch(&self) -> bool {
        self.stick.y < 0.0
    }
}
