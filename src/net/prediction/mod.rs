//! The loop of moves and verdicts, for any state that the host can simulate.
//!
//! It is the clock, the repeated inputs and the input buffer of `Client` and `Server`, without their world.

mod authority;
mod config;
mod held;
mod predictor;
mod verdict;

pub use authority::MoveAuthority;
pub use config::PredictionConfig;
pub use predictor::{Pass, Predictor};

/// The most bytes that the input of a [`Predictor`] may take in postcard.
const MAX_MOVE_INPUT_LEN: usize = 128;
