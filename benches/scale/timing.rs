//! Best-of-several timing, and the rows that the results are printed as.

use std::time::{Duration, Instant};

/// Each time is the least of this many runs of the same work, taken in turn with its rival's.
const RUNS: usize = 5;

pub fn time(work: impl FnOnce()) -> Duration {
    let clock = Instant::now();
    work();
    clock.elapsed()
}

/// The least time that each of two pieces of work reports.
pub fn race(
    mut first: impl FnMut() -> Duration,
    mut second: impl FnMut() -> Duration,
) -> [Duration; 2] {
    let least = |best: [Duration; 2], _| [best[0].min(first()), best[1].min(second())];
    (0..RUNS).fold([Duration::MAX; 2], least)
}

/// Prints a measure beside its usual case, which `case` names.
pub fn print_row(measure: &str, [measured, usual]: [Duration; 2], case: &str) {
    let ratio = measured.div_duration_f64(usual);
    let digits = if ratio < 0.1 { 4 } else { 2 };
    println!("| {measure} | {measured:.1?} | {ratio:.digits$} times the {usual:.1?} {case} |");
}
