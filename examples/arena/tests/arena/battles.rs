//! Whole matches of `ships`.

use serde_json::Value;

use crate::desk::Desk;
use crate::meshes::Mesh;

/// Plays a match, which must converge with hits, debris and no wrong hash, and replay to the same bits.
#[track_caller]
fn fight(desk: &Desk, flags: &str) -> Value {
    let report = desk.play(&format!("--game ships {flags} --record match --trace live.csv"));
    assert!(
        report["shot_hits"].as_u64() > Some(0) && report["debris"].as_u64() > Some(0),
        "{report}"
    );
    assert_eq!((&report["wrong_hashes"], &report["respawns"]), (&0.into(), &0.into()));

    let level = flags.find("--level").map_or("", |at| &flags[at..]);
    let again =
        desk.run(&format!("replay match {level} --json --trace again.csv --plot again.svg"));
    assert!(again.status.success() && again.stderr.is_empty(), "{again:?}");
    assert_eq!(serde_json::from_slice::<Value>(&again.stdout).unwrap()["digest"], report["digest"]);
    assert!(desk.read("again.csv") == desk.read("live.csv"));
    assert!(!desk.read("again.svg").contains("enem"), "shots and debris are no enemies");
    report
}

#[test]
fn bots_shoot_pieces_off_each_other() {
    let report = fight(&Desk::new(), "--players 2 --rtt 40 --seconds 6 --plot live.svg");
    assert_eq!(report["modules"], 14);
}

#[test]
fn winged_ships_fight_and_replay_on_a_mesh() {
    let desk = Desk::with("floor.obj", Mesh::floor(60.0).moved([3000.0, 0.0, 0.0]).to_obj());
    let report = fight(&desk, "--players 2 --modules 40 --rtt 20 --seconds 8 --level floor.obj");
    assert_eq!(report["modules"], 40);
}

#[test]
fn modules_past_a_limit_or_in_another_game_are_refused_by_name() {
    let desk = Desk::new();
    for count in ["513", "13", "0", "-1", "many"] {
        desk.assert_refuses(&format!("--game ships --modules {count}"), "modules from 14 to 512");
    }
    desk.assert_refuses("--modules 64", "pinball has no --modules");
    desk.assert_refuses("serve --game skate --modules 14", "skate has no --modules");
}

#[test]
#[ignore = "slow: run in release"]
fn sixteen_fighters_converge_across_a_bad_link() {
    fight(&Desk::new(), "--players 16 --rtt 400 --loss 5");
}

#[test]
#[ignore = "slow: run in release"]
fn four_ships_of_512_modules_converge_across_a_bad_link() {
    fight(&Desk::new(), "--players 4 --modules 512 --rtt 400 --loss 5");
}
