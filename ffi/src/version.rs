//! Versions and the self-test

use backspin::SelfTestError;

use crate::boundary::*;

/// The release of the interface that this header describes. It rises with each change.
pub const BS_ABI_VERSION: u32 = 2;

/// The `BS_ABI_VERSION` of the library that is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn bs_abi_version() -> u32 {
    BS_ABI_VERSION
}

/// Names the simulation's arithmetic: two builds with the same revision give the same bits.
#[unsafe(no_mangle)]
pub extern "C" fn bs_simulation_revision() -> u32 {
    backspin::SIMULATION_REVISION
}

/// Checks that this build gives the right bits on this CPU and thread. Call it at start-up, on each
/// thread that will simulate. It gives `BS_OK`, `BS_FLUSHES_TO_ZERO` or `BS_ERROR_DESYNC`, and
/// `bs_last_error` explains the last two.
#[unsafe(export_name = "bs_self_test_abi2")]
pub extern "C" fn bs_self_test() -> BsStatus {
    guard(|| {
        backspin::self_test().map_err(|error| match error {
            SelfTestError::FlushToZero { .. } => fail(BS_FLUSHES_TO_ZERO, error),
            _ => fail(BS_ERROR_DESYNC, error),
        })
    })
}
