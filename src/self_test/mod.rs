//! A check that this build, on this thread, gives the bits that every other does.

mod digests;
mod error;
mod float_mode;
mod scenes;

pub use error::SelfTestError;

use digests::DIGESTS;
use scenes::SCENES;

/// Checks the calling thread's floating-point mode, and that this build gives the bits of its
/// [`SIMULATION_REVISION`](crate::SIMULATION_REVISION) in a few small scenes.
///
/// The host picks the compiler, its flags and the versions of glam and libm, and any library in the
/// process may change the mode. So call this at start-up, on each thread that will simulate. It
/// takes a few milliseconds, no heap, and under 100 kB of stack when optimised.
///
/// # Errors
/// The first that applies of: a wrong rounding mode, a scene that differs, and flush-to-zero. The
/// last is a warning. It is given only when every scene matched, and a host may accept it:
///
/// ```
/// use backspin::SelfTestError;
///
/// match backspin::self_test() {
///     Ok(()) => {}
///     Err(warning @ SelfTestError::FlushToZero { .. }) => eprintln!("{warning}"),
///     Err(error) => panic!("{error}"),
/// }
/// ```
pub fn self_test() -> Result<(), SelfTestError> {
    check_against(&DIGESTS)
}

fn check_against(digests: &[u64; SCENES.len()]) -> Result<(), SelfTestError> {
    float_mode::check_rounding()?;
    let subnormals = float_mode::check_subnormals();
    for (scene, &digest) in SCENES.iter().zip(digests) {
        if scene.digest() != Some(digest) {
            return Err(SelfTestError::Scene {
                name: scene.name,
                is_flushing: subnormals.is_err(),
            });
        }
    }
    subnormals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scene_that_is_one_bit_off_is_named() {
        for (index, scene) in SCENES.iter().enumerate() {
            let mut digests = DIGESTS;
            digests[index] ^= 1;
            let named = SelfTestError::Scene { name: scene.name, is_flushing: false };
            assert_eq!(check_against(&digests), Err(named));
        }
    }
}
