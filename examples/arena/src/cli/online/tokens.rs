//! A folder of connect tokens, which stands in for a game's login service: whoever can read it may play.

use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use backspin_transport::{Issuer, Token};
use tempfile::NamedTempFile;

use crate::cli::options::Options;

/// The folder holds this many. Each that is taken or used is replaced.
const STOCK: usize = 16;
/// No token's file is longer, in any encoding.
const MAX_FILE_LEN: u64 = 1 << 16;

/// The folder of the server on `port`.
pub(super) fn folder(options: &Options, port: u16) -> Result<PathBuf> {
    let in_home = || Some(std::env::home_dir()?.join(".backspin").join(format!("arena-{port}")));
    options.tokens.clone().or_else(in_home).context("there is no home folder; give --tokens")
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    (1..=STOCK).map(|number| folder.join(format!("arena-{number}.token")))
}

/// The token in a file that a user may have saved anew.
pub(super) fn read(path: &Path) -> Result<Token> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(MAX_FILE_LEN).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.parse()?)
}

/// Takes a token out of `folder`, if it has one. Two who try at once get different ones.
pub(super) fn take(folder: &Path) -> Result<Option<Token>> {
    let taken = folder.join(format!("taken-by-{}", std::process::id()));
    for file in files(folder) {
        match fs::rename(file, &taken) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            moved => moved?,
        }
        let token = read(&taken);
        fs::remove_file(taken)?;
        return token.map(Some);
    }
    Ok(None)
}

/// The server's side of the folder. Its files go when it is dropped.
pub(super) struct Stock {
    folder: PathBuf,
    is_new_folder: bool,
    issuer: Issuer,
    lifetime: Duration,
    tokens: [Option<Token>; STOCK],
    issued: u64,
}

impl Stock {
    pub(super) fn new(folder: PathBuf, issuer: Issuer, lifetime: Duration) -> Result<Self> {
        let is_new_folder = !folder.exists();
        let tokens = Default::default();
        let mut stock = Self { folder, is_new_folder, issuer, lifetime, tokens, issued: 0 };
        stock.refill().map(|()| stock)
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn refill(&mut self) -> Result<()> {
        let failure = || format!("cannot write tokens to {}", self.folder.display());
        for (file, held) in files(&self.folder).zip(&mut self.tokens) {
            if !(held.as_ref().is_some_and(|token| self.issuer.is_valid(token)) && file.exists()) {
                self.issued += 1;
                let token = held.insert(self.issuer.issue(self.issued, self.lifetime)?);
                write(&self.folder, &file, token).with_context(failure)?;
            }
        }
        Ok(())
    }
}

/// The file appears whole, and only its owner can read it.
fn write(folder: &Path, file: &Path, token: &Token) -> Result<()> {
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    writeln!(draft, "{token}")?;
    draft.persist(file)?;
    Ok(())
}

impl Drop for Stock {
    fn drop(&mut self) {
        // Whatever cannot be removed is harmless, since no later server knows these tokens.
        files(&self.folder).for_each(|file| _ = fs::remove_file(file));
        if self.is_new_folder {
            _ = fs::remove_dir(&self.folder);
        }
    }
}
