//! Writing to the terminal.

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};

pub(super) fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub(super) fn tell(message: &str) {
    _ = writeln!(io::stderr(), "{message}");
}
