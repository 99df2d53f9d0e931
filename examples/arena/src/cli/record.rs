//! Appends a server's recording to a file.

use anyhow::{Result, anyhow};
use backspin::math::Position;
use backspin::net::Server;
use backspin::replay::{Recorder, RecorderConfig, Recording};
use serde::{Deserialize, Serialize};

use super::console::tell;
use super::options::Options;
use super::origin;
use super::output_file::{Destination, OutputFile};
use crate::Sample;
use crate::host::Streamer;
use crate::host::stage::{Stage, Up};

/// How to make a recording's level again. It is the recording's first note, in JSON.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct LevelNote {
    /// The name of the mesh's file, unless the level is built in.
    pub(super) mesh: Option<String>,
    pub(super) up: Option<Up>,
    pub(super) scale: Option<f64>,
    /// The modules of each ship, and how many bodies had spawns. Where a mesh is put depends on both.
    pub(super) modules: Option<usize>,
    pub(super) spawns: Option<usize>,
    /// As `--origin` takes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<String>,
}

impl LevelNote {
    pub(super) fn of(recording: &Recording<Vec<u8>>) -> Self {
        let note = recording.notes().next();
        note.and_then(|(_, text)| serde_json::from_slice(text).ok()).unwrap_or_default()
    }

    pub(super) fn origin(&self) -> Result<Position> {
        let origin = self.origin.as_deref().map_or(Ok(Position::ORIGIN), origin::parse);
        origin.map_err(|cause| anyhow!("the recording's origin is damaged: {cause}"))
    }
}

/// Does nothing if there is no file. A failure ends the recording with a warning, and not the match.
/// One that is dropped without [`Self::close`] leaves no file.
#[derive(Default)]
pub(super) struct RecordingFile {
    file: Option<OutputFile>,
    /// The first keyframe has been written, so the file plays.
    is_playable: bool,
    failure: Option<String>,
}

impl RecordingFile {
    pub(super) fn start<G: Sample>(
        destination: Option<Destination>,
        server: &mut Server<G>,
        stage: &Stage,
        streamer: &Streamer,
        options: &Options,
    ) -> Result<Self> {
        let Some(destination) = destination else { return Ok(Self::default()) };
        let recorder = Recorder::new(RecorderConfig::new(), server.capacity())?;
        server.start_recording(recorder, &streamer.level(stage))?;
        let mesh = (!stage.is_built_in).then(|| stage.name.clone());
        let note = LevelNote {
            mesh,
            up: options.level.up,
            scale: options.level.scale,
            modules: options.ships.map(|ships| ships.player_parts()),
            spawns: Some(options.setup(server.game()).bodies()),
            origin: (options.origin != Position::ORIGIN).then(|| origin::spell(options.origin)),
        };
        server.record_note(&serde_json::to_vec(&note)?)?;
        Ok(Self { file: Some(destination.open()?), ..Self::default() })
    }

    /// Why the recording ended before the match did.
    pub(super) fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    /// Each chunk goes to the system at once, so that a crash loses only the one being recorded.
    pub(super) fn append<G: Sample>(&mut self, server: &mut Server<G>) {
        if let Err(cause) = self.write_chunks(server) {
            server.stop_recording();
            self.fail(&cause);
        }
    }

    /// Ends the recording. Only that of a match that `was_played_out` replaces an earlier file.
    pub(super) fn close<G: Sample>(&mut self, server: &mut Server<G>, was_played_out: bool) {
        server.stop_recording();
        self.append(server);
        if !was_played_out {
            self.keep_unfinished();
        } else if let Some(Err(cause)) = self.file.as_mut().map(OutputFile::finish) {
            self.fail(&cause);
        }
    }

    fn write_chunks<G: Sample>(&mut self, server: &mut Server<G>) -> Result<()> {
        while let Some(file) = &mut self.file
            && let Some(chunks) = server.poll_recording()?
        {
            file.append(chunks)?;
            self.is_playable = true;
        }
        Ok(())
    }

    fn fail(&mut self, cause: &anyhow::Error) {
        tell(&format!("warning: the recording has stopped: {cause:#}"));
        self.failure = Some(format!("{cause:#}"));
        self.keep_unfinished();
    }

    fn keep_unfinished(&mut self) {
        let Some(file) = self.file.take().filter(|_| self.is_playable) else { return };
        match file.keep_unfinished() {
            Ok(Some(path)) => tell(&format!("the recording so far is in {}", path.display())),
            Ok(None) => {}
            Err(cause) => tell(&format!("warning: the recording so far is lost: {cause:#}")),
        }
    }
}
