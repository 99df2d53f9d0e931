//! Why a build would disagree with others.

use core::fmt;

/// What [`self_test`](crate::self_test()) found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SelfTestError {
    /// The thread rounds towards positive infinity, and not to the nearest value.
    RoundsUp,
    /// The thread rounds towards negative infinity, and not to the nearest value.
    RoundsDown,
    /// The thread rounds towards zero, and not to the nearest value.
    RoundsTowardZero,
    /// A scene gave other bits, so this build would disagree with others.
    #[non_exhaustive]
    Scene {
        /// The first that differs, such as `"maths"`, `"boxes"` or `"allocator"`.
        name: &'static str,
        /// Whether the thread also takes subnormal numbers for zero.
        is_flushing: bool,
    },
    /// Every scene matched, but the thread takes subnormal numbers, those under 1.2e-38, for zero.
    ///
    /// The crate keeps its state clear of such numbers. A game's own rules disagree with other
    /// machines if they let a value decay so far.
    #[non_exhaustive]
    FlushToZero {
        /// Subnormal results become zero: FTZ on x86, FZ on Arm.
        results: bool,
        /// Subnormal operands count as zero: DAZ on x86, FZ on Arm.
        operands: bool,
    },
}

impl fmt::Display for SelfTestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rounds =
            |way| write!(f, "the floating-point rounding mode is {way}, and must be to nearest");
        match *self {
            Self::RoundsUp => rounds("upward"),
            Self::RoundsDown => rounds("downward"),
            Self::RoundsTowardZero => rounds("toward zero"),
            Self::Scene { name, is_flushing } => {
                let mode = if is_flushing { ", with flush-to-zero on" } else { "" };
                write!(f, "the {name} scene gives other bits in this build{mode}")
            }
            Self::FlushToZero { results, operands } => {
                let modes = match (results, operands) {
                    (true, true) => "flush-to-zero and denormals-are-zero are",
                    (true, false) => "flush-to-zero is",
                    (false, _) => "denormals-are-zero is",
                };
                write!(f, "{modes} on; every scene matches, but a game's own rules may not")
            }
        }
    }
}

impl core::error::Error for SelfTestError {}
