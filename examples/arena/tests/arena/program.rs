//! The program, run as a user runs it.

use std::fs;

use serde_json::Value;

use crate::desk::Desk;
use crate::meshes::{Mesh, public_level};

/// The games whose players meet.
const GAMES: [&str; 3] = ["pinball", "ships", "skate"];

fn count(report: &Value, key: &str) -> u64 {
    report[key].as_u64().unwrap()
}

#[test]
fn players_collide_across_a_bad_link_and_converge() {
    let report = Desk::new().play("--game pinball --rtt 300 --jitter 30 --loss 5 --seconds 6");
    assert_eq!(report["ticks"], 360);
    assert!(count(&report, "player_hits") > 0 && count(&report, "corrections") > 0);
    let clients = report["clients"].as_array().unwrap();
    let corrections: u64 = clients.iter().map(|client| count(client, "corrections")).sum();
    assert_eq!(report["corrections"], corrections);
    for client in clients {
        assert!((client["ping_ms"].as_f64().unwrap() - 300.0).abs() < 40.0, "{client}");
        assert!(client["down_kbit_s"].as_f64() <= report["down_kbit_s"].as_f64());
    }
}

#[test]
fn analogue_sticks_and_crates_are_predicted_within_a_short_datagram() {
    for game in ["pinball", "skate", "race"] {
        let desk = Desk::new();
        let flags = "--players 3 --crates 9 --analog --mtu 512 --rtt 80 --seconds 4";
        let report = desk.play(&format!("--game {game} {flags} --trace t.csv --record m.bspr"));
        assert!(report["predicted_share"].as_f64() > Some(0.99), "{report}");
        assert!((400..=512).contains(&count(&report, "largest_datagram")), "{report}");
        assert_eq!(report["wrong_hashes"], 0);
        assert!(count(&report["clients"][0], "ticks_replayed") > 300, "{report}");
        assert!(desk.paths("t.csv").len() >= 12 && desk.run("replay m.bspr").status.success());
    }
    Desk::new().assert_refuses("--mtu 511", "from 512");
    Desk::new().assert_refuses("--game ships --crates 1", "ships has no --crates");
}

#[test]
#[ignore = "slow: run in release"]
fn the_downlink_of_a_few_bots_and_of_a_full_pack_stays_within_its_targets() {
    let few = Desk::new().play("--players 8 --rtt 200");
    assert!(few["down_kbit_s"].as_f64() <= Some(40.0), "{few}");
    let flags = "--game skate --players 32 --crates 60 --analog --rtt 400 --loss 2 --mtu 1024";
    let pack = Desk::new().play(flags);
    assert!(pack["predicted_share"].as_f64() >= Some(0.99) && pack["wrong_hashes"] == 0, "{pack}");
    assert!(pack["down_kbit_s"].as_f64() <= Some(192.0), "{pack}");
    assert!(count(&pack, "largest_datagram") <= 1024);
}

#[test]
fn a_lone_player_on_a_slow_clean_link_is_never_corrected() {
    let desk = Desk::new();
    let report = desk.play("--players 1 --rtt 400 --jitter 0 --loss 0 --trace t.csv");
    assert_eq!(report["corrections"], 0);
    // The flippers have the first two ids.
    assert!(desk.paths("t.csv")[&2].iter().any(|(_, [x, _, z])| x.hypot(*z) > 3.0));
}

#[test]
fn enemies_hunt_down_a_player_in_every_game_on_its_own_level_and_on_a_mesh() {
    let desk = Desk::with("hall.obj", Mesh::room(24.0, 8.0).to_obj());
    for game in GAMES {
        for level in ["", "--level hall.obj"] {
            // A ship's bot keeps its distance and shoots back, so it takes more to corner it.
            let enemies = if game == "ships" { 5 } else { 2 };
            let flags = format!(
                "--game {game} {level} --players 1 --enemies {enemies} --rtt 60 --seconds 6"
            );
            let report = desk.play(&flags);
            assert_eq!(report["enemies"], enemies);
            assert!(count(&report, "enemy_hits") > 0, "{flags}");
        }
    }
}

#[test]
#[ignore = "slow: run in release"]
fn a_lone_player_is_never_corrected_in_any_game() {
    for (game, seed) in GAMES.into_iter().flat_map(|game| (1..=4).map(move |seed| (game, seed))) {
        let flags = format!("--game {game} --seed {seed} --players 1 --seconds 120");
        let report = Desk::new().play(&format!("{flags} --rtt 400 --jitter 0 --loss 0"));
        assert_eq!(report["corrections"], 0, "{flags}");
    }
}

#[test]
#[ignore = "slow: run in release"]
fn eight_players_collide_and_converge_across_a_bad_link_in_every_game() {
    for game in GAMES {
        let hits = (1..=2).map(|seed| {
            let flags = format!("--game {game} --seed {seed} --players 8 --seconds 8");
            count(
                &Desk::new().play(&format!("{flags} --rtt 400 --jitter 30 --loss 5")),
                if game == "ships" { "shot_hits" } else { "player_hits" },
            )
        });
        assert!(hits.sum::<u64>() > 0, "{game}");
    }
}

#[test]
fn the_seed_decides_the_match() {
    let play = |seed| Desk::new().play(&format!("--players 2 --seconds 4 --seed {seed}"));
    assert_eq!(play(7), play(7));
    assert_ne!(play(7)["digest"], play(8)["digest"]);
}

#[test]
fn a_match_that_does_not_converge_fails_and_says_why() {
    let output = Desk::new().run("--players 2 --seconds 3 --loss 99.99 --plot p.svg");
    let table = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(table.ends_with("NOT converged: in the last half second 2 clients got no snapshot\n"));
}

#[test]
fn the_trace_is_in_the_turned_and_scaled_coordinates_of_a_far_level() {
    // In centimetres with z up: 20 m wide, 500 km east, 5,400 km north and 300 m high.
    let room = Mesh::room(2000.0, 500.0).map(|[x, y, z]| [x, -z, y]).moved([5e7, 5.4e8, 3e4]);
    let desk = Desk::with("far.obj", room.to_obj());
    let report = desk.play("--level far.obj --up z --scale 0.01 --seconds 5 --trace t.csv");
    assert!(count(&report, "player_hits") > 0);
    let paths = desk.paths("t.csv");
    assert_eq!(paths.len(), 4);
    for path in paths.values() {
        assert!(path.iter().map(|&(tick, _)| tick).eq(1..=300));
        assert!(path.iter().all(|(_, [x, _, z])| (x - 5e5).abs() < 9.6 && (z + 5.4e6).abs() < 9.6));
        let lowest = path.iter().map(|(_, [_, y, _])| *y).fold(f64::MAX, f64::min);
        assert!((lowest - 300.5).abs() < 0.02, "{lowest}");
    }
}

#[test]
fn the_fallen_respawn_with_new_ids_until_the_match_goes_quiet() {
    let desk = Desk::with("ramp.obj", Mesh::terrain(5.0, 1, |x, _| x).to_obj());
    let report = desk.play("--level ramp.obj --players 3 --seconds 8 --trace t.csv --plot p.svg");
    let paths = desk.paths("t.csv");
    assert!(count(&report, "respawns") >= 3);
    assert_eq!(paths.len() as u64, 3 + count(&report, "respawns"));
    assert_eq!(paths.values().map(Vec::len).sum::<usize>(), 3 * 480);
    for path in paths.values() {
        let ((first, _), (last, [_, y, _])) = (path[0], path[path.len() - 1]);
        assert!(first <= 360 && (last == 480 || (last < 360 && y < -2.5)), "{first} to {last}");
    }
}

#[test]
fn the_plot_is_a_whole_svg_with_its_text_escaped() {
    let desk = Desk::with("a&b.obj", Mesh::room(12.0, 4.0).to_obj());
    desk.play("--level a&b.obj --players 2 --seconds 4 --plot p.svg");
    let svg = desk.read("p.svg");
    assert!(svg.starts_with("<svg") && svg.trim_end().ends_with("</svg>"));
    for part in ["a&amp;b.obj", "<polygon", "<polyline", "predicted by its client", "corrections"] {
        assert!(svg.contains(part), "no {part}");
    }
}

#[test]
fn the_plot_says_when_it_leaves_enemies_out() {
    let desk = Desk::new();
    desk.run("--players 1 --enemies 9 --rtt 20 --seconds 2.1 --plot p.svg");
    assert!(desk.read("p.svg").contains("first 8 of 9 enemies"));
}

#[test]
fn bad_flags_are_refused_with_their_cause() {
    let desk = Desk::with("broken.obj", "v 0 0 0\nv 1 x 0\n");
    for (flags, cause) in [
        ("--players 0", "from 1 to 1000"),
        ("--players -1", "from 1 to 1000"),
        ("--players 1000", "the built-in level has room for"),
        ("--enemies 1001", "from 0 to 1000"),
        ("--enemies 1000", "the built-in level has room for"),
        ("--rtt NaN", "milliseconds from 0 to"),
        ("--jitter -5", "milliseconds from 0 to"),
        ("--loss 100", "no datagram would arrive"),
        ("--seconds 2", "nobody plays in the last 2"),
        ("--seconds inf", "at most 3600"),
        ("--seed 1.5", "whole number"),
        ("--game chess", "pinball"),
        ("--scale 2", "--level"),
        ("--level broken.obj --scale 0", "above 0"),
        ("--level broken.obj", "cannot play on broken.obj: line 2: `x` is not a number"),
        ("--level absent.obj", "cannot play on absent.obj"),
    ] {
        desk.assert_refuses(flags, cause);
    }
}

#[test]
fn a_bad_output_path_is_refused_and_harms_no_file() {
    let level = Mesh::floor(10.0).to_obj();
    let desk = Desk::with("a.obj", &level);
    desk.assert_refuses("--plot a.obj --trace no/t.csv", "cannot write the --trace file no/t.csv");
    desk.assert_refuses("--trace new.csv --plot .", "cannot write the --plot file .");
    desk.assert_refuses("--level a.obj --trace ./a.obj", "--trace and --level both name");
    desk.assert_refuses("--plot out --trace out", "--trace and --plot both name");
    assert_eq!(desk.read("a.obj"), level);
    assert_eq!(fs::read_dir(desk.0.path()).unwrap().count(), 1);
}

#[test]
fn a_reader_that_has_gone_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let desk = Desk::new();
    let output = desk.command("--players 1 --seconds 3").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn eight_players_collide_and_converge_on_the_public_levels() {
    for name in ["dungeon.obj", "nav_test.obj"] {
        let desk = Desk::with(name, fs::read(public_level(name)).unwrap());
        for seed in 1..=5 {
            let flags =
                format!("--level {name} --players 8 --rtt 300 --jitter 30 --loss 5 --seed {seed}");
            assert!(count(&desk.play(&flags), "player_hits") > 0);
        }
    }
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn every_game_converges_with_enemies_on_the_public_levels() {
    for name in ["dungeon.obj", "nav_test.obj"] {
        let desk = Desk::with(name, fs::read(public_level(name)).unwrap());
        for game in GAMES {
            let flags =
                format!("--game {game} --level {name} --players 2 --enemies 3 --seconds 10");
            let report = desk.play(&format!("{flags} --rtt 300 --jitter 30 --loss 5"));
            assert!(count(&report, "enemy_hits") > 0, "{flags}");
        }
    }
}
