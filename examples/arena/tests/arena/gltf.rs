//! Matches on glTF levels.

use std::fs;

use serde_json::json;

use crate::desk::Desk;
use crate::meshes::public_level;

/// A floor of 20 by 20 m at a height of 7 m, whose vertices are in `floor.bin`.
fn desk_with_floor() -> Desk {
    let file = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "scale": [10, 1, 10], "translation": [0, 7, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}],
        "buffers": [{"uri": "floor.bin", "byteLength": 48}],
    });
    let corners = [[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0_f32]];
    let desk = Desk::with("FLOOR.GLTF", file.to_string());
    desk.write("floor.bin", corners.map(|corner| corner.map(f32::to_le_bytes).concat()).concat());
    desk
}

#[test]
fn balls_roll_on_a_gltf_floor_and_the_recording_verifies() {
    let desk = desk_with_floor();
    desk.play("--level FLOOR.GLTF --players 2 --rtt 20 --seconds 3 --trace t.csv --record match");
    let heights = desk.paths("t.csv").into_values().flatten().map(|(_, [_, y, _])| y);
    let lowest = heights.fold(f64::MAX, f64::min);
    assert!((lowest - 7.5).abs() < 0.02, "{lowest}");
    assert!(desk.run("replay match --level FLOOR.GLTF").status.success());
}

#[test]
fn a_levels_buffer_is_needed_and_is_never_written_over() {
    let desk = desk_with_floor();
    desk.assert_refuses(
        "--level FLOOR.GLTF --record floor.bin",
        "--record and a buffer of --level",
    );
    assert_eq!(desk.bytes("floor.bin").len(), 48);
    fs::remove_file(desk.0.path().join("floor.bin")).unwrap();
    desk.assert_refuses("--level FLOOR.GLTF", "cannot read `floor.bin`");
}

#[test]
#[ignore = "needs BACKSPIN_DATA"]
fn skaters_balls_and_walkers_meet_and_converge_on_the_public_glb_levels() {
    for name in ["zdm2.glb", "track-corner.glb"] {
        let desk = Desk::with(name, fs::read(public_level(name)).unwrap());
        for game in ["skate", "pinball", "party"] {
            let report = desk.play(&format!("--game {game} --level {name}"));
            assert_eq!(report["wrong_hashes"], 0);
            assert!(report["player_hits"].as_u64().unwrap() > 0, "{game} on {name}: {report}");
        }
    }
}
