//! Ctrl-C and `kill`, put off until the files that are being written have been dealt with.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

/// The signal that has come, or zero.
pub(super) struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    /// From now on a signal ends the program only through [`Self::check`].
    pub(super) fn catch() -> Result<Self> {
        let caught = Arc::default();
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(signal, Arc::clone(&caught), signal as usize)
                .context("cannot catch Ctrl-C")?;
        }
        Ok(Self(caught))
    }

    pub(super) fn check(&self) -> Result<(), Interrupted> {
        match self.0.load(Ordering::Relaxed) {
            0 => Ok(()),
            signal => Err(Interrupted(signal as i32)),
        }
    }
}

#[derive(Debug)]
pub(super) struct Interrupted(i32);

impl Interrupted {
    /// Ends the process by its signal, so that a shell's loop around it stops too.
    pub(super) fn pass_on(&self) {
        _ = signal_hook::low_level::emulate_default_handler(self.0);
    }
}

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}
