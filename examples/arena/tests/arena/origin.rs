//! Matches far from the world's origin.

use serde_json::{Value, json};

use crate::desk::Desk;

const FAR: [f64; 3] = [-3.9899e8, 100_000_000.123_456_7, 3.9899e8];
const FAR_FLAG: &str = "--origin -3.9899e8,100000000.1234567,3.9899e8";
const FLOOR: &str = "v 980 0 -20\nv 980 0 20\nv 1020 0 20\nv 1020 0 -20\nf 1 2 3 4\n";

/// Plays a short match at the origin and far out, and replays the second.
#[track_caller]
fn assert_plays_as_at_the_origin(game: &str, level: &str) {
    let desk = Desk::with("floor.obj", FLOOR);
    let flags = format!("--game {game} {level} --players 2 --enemies 1 --seconds 3.5 --rtt 40");
    desk.play(&format!("{flags} --trace near.csv --plot near.svg"));
    let report =
        desk.play(&format!("{flags} {FAR_FLAG} --trace far.csv --plot far.svg --record far"));
    assert_eq!((&report["wrong_hashes"], &report["respawns"]), (&json!(0), &json!(0)));

    let (near, far) = (desk.paths("near.csv"), desk.paths("far.csv"));
    // The ids of shots and debris differ with the place.
    for (id, path) in near.range(..1 << 31) {
        // Positions have steps of 60 nm out there, which each collision magnifies.
        for ((tick, near), (_, far)) in path.iter().zip(&far[id]).filter(|it| it.0.0 <= 60) {
            let is_close = |axis: usize| (far[axis] - FAR[axis] - near[axis]).abs() < 0.02;
            assert!((0..3).all(is_close), "body {id} at tick {tick}: {near:?} and {far:?}");
        }
    }
    let [near, far] = ["near.svg", "far.svg"].map(|it| desk.read(it).matches("<polygon").count());
    assert!(near > 0 && near.abs_diff(far) <= near / 10, "{near} and {far} faces are drawn");

    let output = desk.run(&format!("replay far {level} --json --trace again.csv"));
    assert!(output.status.success(), "{output:?}");
    let verdict: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(verdict["digest"], report["digest"]);
    assert!(desk.read("again.csv") == desk.read("far.csv"));
}

#[test]
fn games_with_movers_and_joints_play_far_out_as_at_the_origin() {
    for game in ["pinball", "skate", "party"] {
        assert_plays_as_at_the_origin(game, "");
    }
}

#[test]
fn the_other_games_play_far_out_as_at_the_origin() {
    for game in ["ships", "race", "crowd", "open"] {
        assert_plays_as_at_the_origin(game, "");
    }
}

#[test]
fn a_mesh_plays_far_out_as_at_the_origin() {
    assert_plays_as_at_the_origin("party", "--level floor.obj");
}

#[test]
fn a_bad_origin_is_refused_with_its_cause() {
    let desk = Desk::new();
    desk.assert_refuses("--origin 1,2", "must be three numbers, as X,Y,Z, but has 2");
    desk.assert_refuses("--origin 1,2,3,4", "but has 4");
    desk.assert_refuses("--origin 1,up,3", "Y is \"up\", which is not a number");
    desk.assert_refuses("--origin nan,0,0", "X is \"nan\", which is not a number");
    desk.assert_refuses("--origin 0,0,-4e8", "Z is -4e8, but must be within 3.9899e8 m");
    desk.assert_refuses("--origin -inf,0,0", "X is -inf, but must be within");
}

#[test]
#[ignore = "slow: run in release"]
fn a_battle_100_000_km_out_converges() {
    let report = Desk::new().play("--game ships --origin 0,1e8,-3e7");
    assert_eq!((&report["origin"], &report["wrong_hashes"]), (&json!([0.0, 1e8, -3e7]), &json!(0)));
    assert!(report["shot_hits"].as_u64() > Some(0));
}
