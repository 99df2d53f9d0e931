//! What the fuzz targets share. `docs/fuzzing.md` describes the targets.

pub mod craft;
pub mod damage;
pub mod draw;
pub mod game;
pub mod hitching;
pub mod hull;
pub mod joint;
pub mod rig;
pub mod scene;
pub mod script;
pub mod spawning;
pub mod walker;

/// Prints a case when `BACKSPIN_FUZZ_SHOW` is set, so that a finding can be turned into a test.
pub fn show(case: &impl std::fmt::Debug) {
    static IS_ON: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| std::env::var_os("BACKSPIN_FUZZ_SHOW").is_some());
    if *IS_ON {
        eprintln!("{case:?}");
    }
}
