//! The game whose level streams.

use arena::host::Streamer;
use arena::host::stage::Stage;
use arena::open::Open;
use backspin::geometry::Layers;
use backspin::math::{Position, Vec3};
use serde_json::Value;

use crate::desk::Desk;

fn chunks(report: &Value, key: &str) -> u64 {
    report["chunks"][key].as_u64().unwrap()
}

#[track_caller]
fn assert_verifies(desk: &Desk, flags: &str, report: &Value) {
    let output = desk.run(&format!("replay {flags} --json"));
    assert!(output.status.success(), "{output:?}");
    let verdict: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(verdict["digest"], report["digest"]);
}

#[test]
fn a_side_has_the_ground_where_it_is_and_not_where_it_was() {
    let stage = Stage::built_in(&Open, 1).unwrap();
    let bounds = stage.bounds().unwrap();
    assert!(
        bounds.contains(Vec3::new(-4e3, 0.0, 4e3)) && bounds.contains(Vec3::new(4e3, 0.0, -4e3))
    );
    let has_ground = |streamer: &Streamer, at: Position| {
        let hit = streamer.level(&stage).cast_ray(at, at - Vec3::Y * 100.0, Layers::ALL).unwrap();
        hit.unwrap().piece.is_some()
    };
    let [here, there] = [-3000.0, 3000.0].map(|x| Position::new(x, 60.0, 0.0));
    let mut streamer = Streamer::new(&stage).unwrap();
    streamer.follow(&stage, [here]).unwrap();
    assert!(has_ground(&streamer, here) && !has_ground(&streamer, there));
    streamer.follow(&stage, [there]).unwrap();
    assert!(!has_ground(&streamer, here) && has_ground(&streamer, there));
    // Each place is at a corner of four chunks.
    assert_eq!((streamer.loads(), streamer.drops()), (8, 4));
}

#[test]
fn a_lone_player_crosses_chunks_uncorrected_and_the_recording_verifies() {
    let desk = Desk::new();
    let flags = "--game open --players 1 --seconds 30 --loss 0 --jitter 0";
    let report = desk.play(&format!("{flags} --record match --plot match.svg"));
    assert!(report["corrections"] == 0 && report["wrong_hashes"] == 0, "{report}");
    let (loaded, dropped) = (chunks(&report, "clients_loaded"), chunks(&report, "clients_dropped"));
    assert!(dropped > 0 && loaded - dropped <= 9, "{report}");
    // Once the crates sleep, the server holds no more than its one player needs.
    assert!(chunks(&report, "server_loaded") - chunks(&report, "server_dropped") <= 9, "{report}");
    assert!(desk.read("match.svg").matches("<polygon").count() > 1000);
    assert_verifies(&desk, "match", &report);
}

#[test]
fn a_mesh_is_refused() {
    Desk::new().assert_refuses("--game open --level castle.obj", "open streams its own level");
}

#[test]
#[ignore = "slow: run in release"]
fn two_hundred_players_travel_meet_and_converge() {
    let desk = Desk::new();
    let report = desk.play("--game open --players 200 --record match");
    assert!(report["player_hits"].as_u64() > Some(0) && report["wrong_hashes"] == 0);
    assert!(chunks(&report, "server_dropped") > 0 && chunks(&report, "clients_dropped") >= 200);
    assert_verifies(&desk, "match", &report);
}

#[test]
#[ignore = "slow: run in release"]
fn a_lone_player_travels_for_ten_minutes_uncorrected() {
    let report = Desk::new().play("--game open --players 1 --seconds 600 --loss 0 --jitter 0");
    assert!(report["corrections"] == 0 && report["respawns"] == 0, "{report}");
    assert!(chunks(&report, "clients_dropped") > 50, "{report}");
}
