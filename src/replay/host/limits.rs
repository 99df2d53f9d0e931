//! How much the host's state and inputs may take.

use crate::InvalidValue;

pub(super) const LONGEST_INPUT: usize = 1 << 20;

/// What a [`StateRecorder`](super::StateRecorder) has room for. It takes about as much memory as the state, four
/// times the input, and 500 bytes for each pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateLimits {
    pub(super) state_len: usize,
    pub(super) input_len: usize,
    pub(super) poses: usize,
}

impl StateLimits {
    /// A state of 1 MiB, a tick's input of 16 KiB, and 1,024 poses.
    pub const fn new() -> Self {
        Self { state_len: 1 << 20, input_len: 16 << 10, poses: 1024 }
    }

    /// Sets the most bytes that the state may take in postcard, up to 512 MiB.
    #[must_use]
    pub const fn with_state_len(self, bytes: usize) -> Self {
        Self { state_len: bytes, ..self }
    }

    /// Sets the most bytes that one tick's input may take in postcard, up to 1 MiB.
    #[must_use]
    pub const fn with_input_len(self, bytes: usize) -> Self {
        Self { input_len: bytes, ..self }
    }

    /// Sets the most poses that one tick may have, up to 2²⁰.
    #[must_use]
    pub const fn with_poses(self, poses: usize) -> Self {
        Self { poses, ..self }
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        InvalidValue::require(
            self.state_len <= 512 << 20,
            "the state's length",
            "at most 512 MiB",
        )?;
        InvalidValue::require(
            self.input_len <= LONGEST_INPUT,
            "the input's length",
            "at most 1 MiB",
        )?;
        InvalidValue::require(self.poses <= 1 << 20, "poses", "at most 1,048,576")
    }
}

impl Default for StateLimits {
    fn default() -> Self {
        Self::new()
    }
}
