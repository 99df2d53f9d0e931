//! The level file that the person has opened, and the stages that have been made of such files.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};
use arena::Sample;
use arena::host::stage::{Stage, Up};
use backspin_import::{Importer, Model};

use crate::request::{GivenFile, Placement};

/// The page is sent every triangle, and draws them all in every frame.
const MOST_TRIANGLES: usize = 1_000_000;
/// A recording does not hold its level, so this many are kept for replays.
const STAGES_KEPT: usize = 4;

#[derive(Default)]
pub(crate) struct Levels {
    model: Option<Model>,
    /// The latest is first.
    played: Vec<Rc<Stage>>,
}

impl Levels {
    /// Reads the first of the files, which follow each other in `bytes`, and returns the names of the others that
    /// it needed.
    pub(crate) fn import(
        &mut self,
        files: &[GivenFile],
        mut bytes: &[u8],
    ) -> Result<BTreeSet<String>> {
        let mut contents = Vec::new();
        for GivenFile { name, size } in files {
            contents.push((name, bytes.split_off(..*size).context("a file is incomplete")?));
        }
        let ((_, level), others) = contents.split_first().context("no file was given")?;
        let used = RefCell::new(BTreeSet::new());
        let beside = |path: &str| {
            // A page is not told which folder a file was in.
            let wanted = path.rsplit('/').next().unwrap_or(path);
            let mut matches = others.iter().filter(|(name, _)| *name == wanted);
            let found = matches
                .next()
                .ok_or_else(|| io::Error::other("open it together with the level"))?;
            if matches.next().is_some() || !used.borrow_mut().insert(wanted.to_owned()) {
                return Err(io::Error::other("two files have that name; export one GLB file"));
            }
            Ok(found.1.to_vec())
        };
        self.model =
            Some(Importer::new().with_max_triangles(MOST_TRIANGLES).read_with(level, beside)?);
        Ok(used.into_inner())
    }

    /// The opened file with spawns for so many bodies, or with no placement the game's own level.
    pub(crate) fn stage(
        &mut self,
        game: &impl Sample,
        placement: Option<Placement>,
        bodies: usize,
    ) -> Result<Rc<Stage>> {
        let Some(Placement { is_z_up, scale }) = placement else {
            return Ok(Rc::new(Stage::built_in(game, bodies)?));
        };
        let model = self.model.as_ref().context("no level is open")?;
        let up = if is_z_up { Up::Z } else { Up::Y };
        let stage = Stage::from_model(model, up, scale, game.player_radius(), bodies);
        let mut stage =
            stage.map_err(|error| anyhow!(with_control_names(&format!("{error:#}"))))?;
        stage.warnings.iter_mut().for_each(|warning| *warning = with_control_names(warning));

        let stage = Rc::new(stage);
        self.played.retain(|earlier| earlier.level.digest() != stage.level.digest());
        self.played.insert(0, stage.clone());
        self.played.truncate(STAGES_KEPT);
        Ok(stage)
    }

    /// The stage of a recent match on a file, if its level has this digest.
    pub(crate) fn played(&self, digest: u64) -> Option<Rc<Stage>> {
        self.played.iter().find(|stage| stage.level.digest() == digest).cloned()
    }
}

/// A stage's advice names the flags of `arena`, for which the page has controls.
fn with_control_names(advice: &str) -> String {
    advice.replace("--scale", "Scale").replace("--up", "Up axis")
}
