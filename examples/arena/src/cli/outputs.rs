//! Which files a run may write.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;

use super::output_file::Destination;
use crate::host::stage::Stage;
use same_file::Handle;
use tempfile::TempPath;

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputOptions {
    /// Draw the paths; for a live match, the predictions and corrections too
    #[arg(long, value_name = "FILE.svg")]
    pub(super) plot: Option<PathBuf>,
    /// Write the server's tick,id,x,y,z for every body and tick
    #[arg(long, value_name = "FILE.csv")]
    pub(super) trace: Option<PathBuf>,
    /// Print one JSON object in place of the table
    #[arg(long)]
    pub(super) json: bool,
}

pub(super) struct Outputs {
    pub(super) plot: Option<Destination>,
    pub(super) trace: Option<Destination>,
    pub(super) record: Option<Destination>,
}

impl Outputs {
    /// Checks before the match, so that a bad path costs no waiting, that the files can be written and
    /// are neither each other nor one of the `inputs` or of the stage's buffers. It changes no file.
    pub(super) fn check(
        inputs: &[(&'static str, Option<&PathBuf>)],
        stage: &Stage,
        options: &OutputOptions,
        record: Option<&PathBuf>,
    ) -> Result<Self> {
        let mut claims = Claims::default();
        // What is printed would be lost with a file that is replaced. A closed stream has no file.
        claims.taken.extend(Handle::stdout().map(|file| ("standard output", file)));
        claims.taken.extend(Handle::stderr().map(|file| ("standard error", file)));
        let buffers = stage.buffer_files.iter().map(|path| ("a buffer of --level", Some(path)));
        for (name, path) in inputs.iter().copied().chain(buffers) {
            if let Some(path) = path.filter(|path| path.is_file()) {
                let file = Handle::from_path(path);
                let file = file.with_context(|| format!("cannot read {}", path.display()))?;
                claims.taken.push((name, file));
            }
        }
        let mut claim =
            |flag, path: Option<&PathBuf>| path.map(|it| claims.claim(flag, it)).transpose();
        Ok(Self {
            plot: claim("--plot", options.plot.as_ref())?,
            trace: claim("--trace", options.trace.as_ref())?,
            record: claim("--record", record)?,
        })
    }
}

/// The files that have been named so far.
#[derive(Default)]
struct Claims {
    taken: Vec<(&'static str, Handle)>,
    /// Only the system knows whether two names are one file, so a new one exists during the check.
    placeholders: Vec<TempPath>,
}

impl Claims {
    fn claim(&mut self, flag: &'static str, path: &Path) -> Result<Destination> {
        let failure = format!("cannot write the {flag} file {}", path.display());
        let context = || failure.clone();
        let is_new = !path.try_exists().with_context(context)?;
        let file = File::options().write(true).create(true).truncate(false).open(path);
        let file = file.with_context(context)?;
        if !file.metadata().with_context(context)?.is_file() {
            return Ok(Destination::stream(file, failure));
        }

        let real = fs::canonicalize(path).with_context(context)?;
        if is_new {
            self.placeholders.push(TempPath::try_from_path(&real).with_context(context)?);
        }
        let file = Handle::from_file(file).with_context(context)?;
        if let Some((other, _)) = self.taken.iter().find(|(_, taken)| *taken == file) {
            bail!("{flag} and {other} both name {}", path.display());
        }
        self.taken.push((flag, file));
        Destination::file(real, failure)
    }
}
