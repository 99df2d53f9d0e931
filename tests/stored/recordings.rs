//! Recordings.

use std::time::Duration;

use arena::crowd::Crowd;
use arena::pinball::Pinball;
use arena::ships::Ships;
use arena::skate::Skate;
use backspin::Tick;
use backspin::game::Game;
use backspin::geometry::Level;
use backspin::replay::{Ghost, KillCam, Recording};
use backspin::world::BodyId;
use serde_json::{Value, json};

use crate::collector::Collector;
use crate::first_ships::FirstShips;
use crate::fixture::{Fixture, agree};
use crate::reading;

fn assert_opens_whole<G: Game + Copy + 'static>(game: G, fixtures: &[Fixture]) {
    for &fixture in fixtures {
        let file = fixture.bytes("recording");
        fixture.assert_reads("contents", &reading::contents(&file), 0.0);
        // Velocities are differences of poses, which may be rounded in another way.
        fixture.assert_reads("track", &reading::track(game, &file), 1e-6);
        fixture.assert_reads("keyframes", &reading::keyframes(game, &file, &Level::empty()), 0.0);
        assert_gives_every_input(game, fixture);
        assert_ghosts_follow_the_track(fixture);
        assert_a_kill_cam_keeps_the_end(game, fixture);
    }
}

/// The expected inputs are those with which the recording's own release simulated it.
fn assert_gives_every_input<G: Game + Copy + 'static>(game: G, fixture: Fixture) {
    let (file, changes, level) =
        (fixture.bytes("recording"), fixture.rows("inputs"), Level::empty());
    let assert_drove = |id: BodyId, tick: Tick, input: G::Input| {
        let is_earlier = |row: &&Value| row[0].as_u64() <= Some((tick + 1).0.into());
        let then = changes.iter().filter(is_earlier).rfind(|row| row[1] == id.0).unwrap();
        assert!(agree(&json!(input), &then[2], 0.0), "{fixture:?}: {then} at {tick}");
    };
    let mut playback = reading::play(game, &file, &level);
    let forward: Vec<_> = reading::ticks(&file).collect();
    for &tick in forward.iter().chain(forward.iter().rev()) {
        playback.seek(tick, &level).unwrap();
        for (id, _) in playback.poses() {
            assert_drove(id, playback.tick() - 1, playback.input(id).unwrap());
        }
    }

    // The script drives three bodies for 70 ticks, but for 39 of the second's.
    let mut counts = Vec::new();
    for id in (0..16).map(BodyId) {
        let inputs = playback.recording().inputs(id);
        counts.push(inputs.map(|(tick, input)| assert_drove(id, tick, input.unwrap())).count());
    }
    counts.retain(|&count| count > 0);
    assert_eq!(counts, [70, 31, 70]);
}

fn assert_ghosts_follow_the_track(fixture: Fixture) {
    let recording = Recording::open(fixture.bytes("recording")).unwrap();
    let mut time = Duration::ZERO;
    for row in fixture.rows("track") {
        if let Some(tick) = row["tick"].as_u64() {
            time = Duration::from_secs(tick - u64::from(recording.first_tick().0)) / 60;
        } else if row.get("pose").is_some() {
            let id = serde_json::from_value(row["id"].clone()).unwrap();
            let pose = Ghost::new(recording.clone(), id).unwrap().pose(time);
            assert!(agree(&json!(pose), &row["pose"], 1e-6), "{fixture:?}: {pose:?} is not {row}");
        }
    }
}

fn assert_a_kill_cam_keeps_the_end<G: Game + 'static>(game: G, fixture: Fixture) {
    let mut cam = KillCam::new(Duration::from_millis(500), 1 << 16).unwrap();
    cam.push(&fixture.bytes("recording")).unwrap();
    assert_eq!(Recording::open(cam.clip()).unwrap().first_tick(), Tick(180));
    // A kind is listed where its body is first seen, which is another place in a clip.
    let is_frame = |row: &Value| row.get("kind").is_none();
    let now: Vec<_> = reading::track(game, cam.clip()).into_iter().filter(is_frame).collect();
    let then = fixture.rows("track").into_iter().skip_while(|row| row["tick"] != 180);
    let then: Vec<_> = then.filter(is_frame).collect();
    assert_eq!(now.len(), then.len());
    for (mut then, now) in then.into_iter().zip(now) {
        // The clip's first frame has no frame before it to give a velocity.
        then.as_object_mut().unwrap().remove("velocity");
        assert!(agree(&now, &then, 1e-6), "{fixture:?}: {now} is not {then}");
    }
}

#[test]
fn the_track_goes_on_from_a_keyframe_as_if_it_had_not_stopped_there() {
    for fixture in Fixture::all("skate") {
        let (file, level) = (fixture.bytes("recording"), Level::empty());
        let [mut stopped, mut plain] =
            [(); 2].map(|()| reading::play(Skate::CENTRED, &file, &level));
        for tick in [180, 187, 220].map(Tick) {
            stopped.seek_keyframe(tick, &level).unwrap();
            assert_eq!(stopped.tick().0, if tick.0 == 220 { 220 } else { 180 });
            stopped.seek(tick, &level).and(plain.seek(tick, &level)).unwrap();
            assert!(stopped.poses().eq(plain.poses()));
        }
        assert!(stopped.seek_keyframe(Tick(221), &level).is_err());
    }
}

#[test]
fn pinball_opens_whole() {
    assert_opens_whole(Pinball::CENTRED, &Fixture::all("pinball"));
}

#[test]
fn skate_opens_whole() {
    assert_opens_whole(Skate::CENTRED, &Fixture::all("skate"));
}

#[test]
fn ships_opens_whole() {
    assert_opens_whole(FirstShips, &[Fixture::FIRST_SHIPS]);
    assert_opens_whole(Ships::FIGHTERS, &[Fixture::SHIPS]);
}

#[test]
fn crowd_opens_whole() {
    assert_opens_whole(Crowd, &Fixture::all("crowd"));
}

#[test]
fn a_game_that_holds_our_types_opens_whole() {
    assert_opens_whole(Collector, &Fixture::all("collector"));
}
