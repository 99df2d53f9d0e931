//! The crowd game, and the budget.

use std::process::Command;

use serde_json::Value;

#[track_caller]
fn assert_converges_within(budget: f64, flags: &str) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
    let output = command.args(flags.split_whitespace()).arg("--json").output().unwrap();
    assert!(output.status.success(), "{flags}: {}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["budget_kbit_s"].as_f64(), Some(budget));
    assert!(report["down_kbit_s"].as_f64().unwrap() <= budget, "{}", report["down_kbit_s"]);
}

#[test]
fn a_small_crowd_converges_on_a_small_budget_and_is_plotted() {
    let folder = tempfile::TempDir::new().unwrap();
    let plot = folder.path().join("view.svg");
    let flags =
        format!("--game crowd --players 9 --seconds 3 --budget 48 --plot {}", plot.display());
    assert_converges_within(48.0, &flags);
    assert!(std::fs::read_to_string(plot).unwrap().contains("behind cover"));
}

#[test]
#[ignore = "slow: run in release"]
fn a_thousand_players_converge_within_the_default_budget() {
    assert_converges_within(256.0, "--game crowd --players 1000 --seconds 10 --rtt 100 --loss 2");
}
