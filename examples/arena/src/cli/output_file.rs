//! A file that takes an earlier one's place only when it is whole.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempPath};

/// Where an output will go.
pub(super) struct Destination {
    place: Place,
    /// What its errors start with.
    failure: String,
}

enum Place {
    /// A pipe or a device, which has nothing to replace.
    Stream(File),
    File(PathBuf),
}

impl Destination {
    pub(super) fn stream(stream: File, failure: String) -> Self {
        Self { place: Place::Stream(stream), failure }
    }

    /// `path` is canonical, so that a symbolic link to it stays one. Its folder must take a draft.
    pub(super) fn file(path: PathBuf, failure: String) -> Result<Self> {
        draft_of(&path).with_context(|| format!("{failure}: cannot add a file to its folder"))?;
        Ok(Self { place: Place::File(path), failure })
    }

    pub(super) fn open(self) -> Result<OutputFile> {
        let Self { place, failure } = self;
        let (file, draft) = match place {
            Place::Stream(stream) => (stream, None),
            Place::File(target) => {
                let (file, path) = draft_of(&target).context(failure.clone())?.into_parts();
                (file, Some(Draft { path, target }))
            }
        };
        Ok(OutputFile { writer: BufWriter::new(file), draft, failure })
    }

    /// Makes `bytes` the whole output.
    pub(super) fn write(self, bytes: &[u8]) -> Result<()> {
        let mut file = self.open()?;
        file.append(bytes)?;
        file.finish()
    }
}

/// An empty file beside `target`, with the permissions of an earlier file or else of any new one.
fn draft_of(target: &Path) -> io::Result<NamedTempFile> {
    let (folder, name) =
        target.parent().zip(target.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
    let draft = tempfile::Builder::new()
        .prefix(&format!("{}.", name.display()))
        .suffix(".partial")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(earlier) = fs::metadata(target) {
        draft.as_file().set_permissions(earlier.permissions())?;
    }
    Ok(draft)
}

/// An output that is being written, and whose errors name it. If it is dropped, no file has changed.
pub(super) struct OutputFile {
    writer: BufWriter<File>,
    draft: Option<Draft>,
    failure: String,
}

struct Draft {
    path: TempPath,
    target: PathBuf,
}

impl OutputFile {
    pub(super) fn write(&mut self, text: fmt::Arguments) -> Result<()> {
        self.writer.write_fmt(text).with_context(|| self.failure.clone())
    }

    /// Writes `bytes`, and hands them to the system.
    pub(super) fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let written = self.writer.write_all(bytes).and_then(|()| self.writer.flush());
        written.with_context(|| self.failure.clone())
    }

    /// Puts the file in its place. If that fails, [`Self::keep_unfinished`] still has it.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.replace_target().with_context(|| self.failure.clone())
    }

    fn replace_target(&mut self) -> io::Result<()> {
        self.writer.flush()?;
        if self.draft.is_some() {
            // Some file systems report a full disk only now.
            self.writer.get_ref().sync_all()?;
        }
        let Some(Draft { path, target }) = self.draft.take() else { return Ok(()) };
        path.persist(&target).map_err(|refusal| {
            self.draft = Some(Draft { path: refusal.path, target });
            refusal.error
        })
    }

    /// Keeps what has been appended, and returns where: under its own name only if that is free.
    pub(super) fn keep_unfinished(self) -> Result<Option<PathBuf>> {
        let Some(Draft { path, target }) = self.draft else { return Ok(None) };
        Ok(Some(match path.persist_noclobber(&target) {
            Ok(()) => target,
            Err(refusal) => refusal.path.keep().context(self.failure)?,
        }))
    }
}
