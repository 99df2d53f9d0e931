//! `--record` and `arena replay`.

use std::fs;
use std::ops::Range;

use arena::pinball::Pinball;
use arena::ships::Ships;
use backspin::game::Game;
use serde_json::Value;

use crate::desk::Desk;
use crate::meshes::Mesh;

impl Desk {
    /// The exit status, the report and what was said on standard error.
    pub fn replay(&self, flags: &str) -> (i32, Value, String) {
        let output = self.run(&format!("replay {flags} --json"));
        let report =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        (output.status.code().unwrap(), report, String::from_utf8(output.stderr).unwrap())
    }
}

/// Each record's tag and where it lies, after where its chunk lies, by the documented format.
fn records(file: &[u8]) -> Vec<(Range<usize>, u8, Range<usize>)> {
    let varint = |at: &mut usize| {
        let len = 1 + file[*at..].iter().take_while(|&&byte| byte >= 0x80).count();
        *at += len;
        file[*at - len..*at].iter().rev().fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7f))
    };
    let (mut all, mut start) = (Vec::new(), 6);
    while start < file.len() {
        let end =
            start + 8 + u32::from_le_bytes(file[start + 4..][..4].try_into().unwrap()) as usize;
        if [b"KEYF", b"PLAY"].iter().any(|tag| file[start..].starts_with(*tag)) {
            let mut at = start + 8;
            varint(&mut at);
            while at < end {
                let record = at;
                at += 1;
                at += varint(&mut at);
                all.push((start..end + 4, file[record], record..at));
            }
        }
        start = end + 4;
    }
    all
}

fn reseal(chunk: &mut [u8]) {
    let (covered, checksum) = chunk.split_last_chunk_mut().unwrap();
    *checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI).checksum(covered).to_le_bytes();
}

#[test]
fn every_game_replays_to_the_digest_and_the_trace_that_it_was_played_with() {
    for game in ["pinball", "ships", "skate", "crowd"] {
        let desk = Desk::new();
        let flags = "--players 1 --enemies 1 --rtt 20 --seconds 3 --record match --trace live.csv";
        let live = desk.play(&format!("--game {game} {flags}"));
        let (status, report, said) = desk.replay("match --trace again.csv --plot again.svg");
        assert_eq!((status, &report["verified"], said.as_str()), (0, &true.into(), ""));
        for key in ["game", "digest", "ticks"] {
            assert_eq!(report[key], live[key]);
        }
        assert!(desk.read("again.csv") == desk.read("live.csv"));
        assert!(desk.read("again.svg").contains("verified: 180 ticks"));
    }
}

#[test]
fn what_the_first_release_recorded_of_each_game_is_traced_and_drawn() {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/v1");
    for game in ["pinball", "ships", "skate", "crowd"] {
        let desk = Desk::with("old", fs::read(format!("{fixtures}/{game}.recording")).unwrap());
        let (status, report, said) = desk.replay("old --trace old.csv --plot old.svg");
        assert_eq!((status, &report["from_pose_track"]), (1, &true.into()));
        assert_eq!((&report["game"], &report["ticks"]), (&game.into(), &70.into()));
        let (warnings, errors): (Vec<_>, Vec<_>) =
            said.lines().partition(|it| it.starts_with("warning"));
        assert!(matches!(errors[..], [error] if error.contains("simulation revision 1")), "{said}");
        // The ships of that release had other types.
        let unread = (0..if game == "ships" { 4 } else { 0 })
            .map(|id| format!("warning: the game cannot read the kind of body {id}"));
        assert_eq!(warnings, unread.collect::<Vec<_>>());
        assert!(desk.read("old.svg").contains("2 players"));

        // What that release read from the pose track. The trace starts after the first tick.
        let then: Value =
            serde_json::from_slice(&fs::read(format!("{fixtures}/{game}.json")).unwrap()).unwrap();
        let (paths, mut tick) = (desk.paths("old.csv"), 0);
        for row in then["track"].as_array().unwrap() {
            tick = row["tick"].as_u64().map_or(tick, |tick| tick as u32);
            if let Some(pose) = row.get("pose").filter(|_| tick > 150) {
                let path = &paths[&(row["id"].as_u64().unwrap() as u32)];
                let (_, traced) = path.iter().find(|(at, _)| *at == tick).unwrap();
                for (traced, axis) in traced.iter().zip(["x", "y", "z"]) {
                    assert!((traced - pose["position"][axis].as_f64().unwrap()).abs() < 1e-4);
                }
            }
        }
    }
}

#[test]
fn a_match_on_a_mesh_needs_that_mesh_and_otherwise_plays_from_its_poses() {
    // Players fall off it and respawn. It is far away, on its side, and in centimetres.
    let plank = |side| {
        let far = Mesh::floor(side).moved([3000.0, 0.0, 0.0]);
        far.map(|[x, y, z]| [100.0 * x, -100.0 * z, 100.0 * y]).to_obj()
    };
    let desk = Desk::with("plank.obj", plank(5.0));
    desk.write("other.obj", plank(5.1));
    let flags = "--level plank.obj --up z --scale 0.01 --players 3 --seconds 7 --rtt 20 --seed 5";
    let live = desk.play(&format!("{flags} --record match --trace live.csv"));
    assert!(live["respawns"].as_u64() > Some(0));
    let (status, report, _) = desk.replay("match --level plank.obj --trace again.csv");
    assert_eq!((status, &report["digest"]), (0, &live["digest"]));
    assert!(desk.read("again.csv") == desk.read("live.csv"));

    for level in ["", "--level plank.obj --scale 0.02", "--level other.obj"] {
        let (status, report, said) = desk.replay(&format!("match {level} --trace poses.csv"));
        assert_eq!((status, &report["from_pose_track"]), (1, &true.into()));
        assert!(said.contains("another level") && said.contains("plank.obj"), "{said}");
        assert_eq!((&report["ticks"], &report["digest"]), (&420.into(), &Value::Null));
    }
    let truth = desk.paths("live.csv");
    for (id, path) in desk.paths("poses.csv") {
        let frames = truth[&id].iter().filter(|(tick, _)| tick % 2 == 0);
        assert_eq!(frames.clone().count(), path.len());
        for ((_, shown), (_, was)) in path.iter().zip(frames) {
            assert!((0..3).all(|axis| (shown[axis] - was[axis]).abs() < 0.51e-3));
        }
    }
}

#[test]
fn damage_divergence_and_another_revision_are_named() {
    let desk = Desk::new();
    desk.play("--players 2 --seconds 3 --rtt 20 --record match");
    let file = desk.bytes("match");
    let steps: Vec<_> = records(&file).into_iter().filter(|record| record.1 == 1).collect();
    let verdict = |bytes: &[u8]| {
        desk.write("bad", bytes);
        let (status, report, said) = desk.replay("bad");
        assert_eq!((status, &report["verified"]), (1, &false.into()));
        assert!(said.contains(report["cause"].as_str().unwrap()));
        (report["ticks"].as_u64().unwrap(), said)
    };
    let (chunk, _, step) = steps[70].clone();
    let (ticks, said) = verdict(&file[..step.start]);
    assert!(
        ticks == 60 && said.contains(&format!("cut short after byte {}", chunk.start)),
        "{said}"
    );

    let mut changed = file.clone();
    changed[step.start + 2] ^= 1;
    let (ticks, said) = verdict(&changed);
    assert!(ticks == 60 && said.contains(&format!("byte {} fails", chunk.start)), "{said}");
    reseal(&mut changed[chunk]);
    let (ticks, said) = verdict(&changed);
    assert!(ticks == 180 && said.contains("diverged from the recording at tick 70"), "{said}");

    let mut aged = file.clone();
    aged[14..18].copy_from_slice(&900_u32.to_le_bytes());
    reseal(&mut aged[6..records(&file)[0].0.start]);
    let (ticks, said) = verdict(&aged);
    assert!(ticks == 180 && said.contains("simulation revision 900"), "{said}");
    let table = String::from_utf8(desk.run("replay bad").stdout).unwrap();
    assert!(table.contains("play from the pose track"), "{table}");
}

#[test]
fn a_body_that_cannot_be_read_is_traced_and_named_even_if_it_is_gone_by_the_end() {
    let desk = Desk::with("ramp.obj", Mesh::terrain(5.0, 1, |x, _| x).to_obj());
    desk.play("--level ramp.obj --players 1 --seconds 6 --rtt 20 --record match --trace live.csv");
    assert!(desk.paths("live.csv")[&0].len() < 360);

    // A ball's kind is not a ship's.
    let mut file = desk.bytes("match");
    let [ball, ship] =
        [Pinball::CENTRED.identity(), Ships::FIGHTERS.identity()].map(u64::to_le_bytes);
    let identity = file.windows(8).position(|bytes| bytes == ball).unwrap();
    file[identity..][..8].copy_from_slice(&ship);
    let header_end = records(&file)[0].0.start;
    reseal(&mut file[6..header_end]);
    desk.write("match", file);
    let (_, _, said) = desk.replay("match --trace again.csv");
    assert!(said.contains("warning: the game cannot read the kind of body 0\n"), "{said}");
    assert!(desk.paths("again.csv").contains_key(&0));
}

#[test]
fn what_cannot_be_recorded_or_replayed_is_refused_and_no_file_is_harmed() {
    let desk = Desk::with("text", "no recording");
    desk.write("empty", "");
    desk.assert_refuses("replay text", "not in this format");
    desk.assert_refuses("replay empty", "cut short");
    desk.assert_refuses("replay missing", "cannot replay missing");
    desk.assert_refuses("replay", "FILE");
    desk.assert_refuses("--record no/such/folder", "cannot write the --record file");
    desk.assert_refuses("--record text --trace text", "both name");
    assert_eq!(desk.read("text"), "no recording");

    desk.play("--players 1 --seconds 2.5 --rtt 20 --record match");
    let file = desk.bytes("match");
    desk.assert_refuses("replay match --plot match", "both name");
    desk.assert_refuses("replay match --players 3", "--players");
    assert!(desk.bytes("match") == file);
}

#[test]
#[ignore = "long: run in release"]
fn a_minute_of_eight_players_is_within_its_size() {
    let desk = Desk::new();
    // The bots play for the first minute, and the quiet end counts toward it too.
    desk.play("--game pinball --players 8 --seconds 62 --record match");
    let file = desk.bytes("match");
    let bytes_of = |tag| records(&file).iter().filter(|it| it.1 == tag).map(|it| it.2.len()).sum();
    let [states, steps, frames]: [usize; 3] = [0, 1, 2].map(bytes_of);
    println!("{} bytes: inputs and checks {steps}, poses {frames}, keyframes {states}", file.len());
    assert!(steps < 150_000 && file.len() < 600_000);
    assert_eq!(desk.replay("match").0, 0);
}
