//! A pack of skaters, all of whom each player predicts.

use std::collections::HashMap;
use std::time::Duration;

use arena::host::stage::Stage;
use arena::host::{Match, Setup};
use arena::race::Race;
use backspin::Tick;
use backspin::math::Position;
use backspin::net::{LinkConfig, Relevance};
use backspin::replay::{Playback, Recorder, RecorderConfig, Recording};
use backspin::world::BodyId;

/// So many players' pictures are judged.
const WATCHED: usize = 4;

/// Races among 60 crates, and checks that each rival within 30 m is predicted in every frame. Returns the
/// 99th percentile of how far those are drawn from where they truly are at that tick, in metres.
fn drawn_error(players: usize, round_trip: u64, seconds: u32) -> f32 {
    let link = LinkConfig::new().with_delay(Duration::from_millis(round_trip) / 2);
    let setup = Setup { crates: 60, link, ..Setup::new(players) };
    let stage = Stage::built_in(&Race, setup.bodies()).unwrap();
    let mut game = Match::new(Race, &stage, &setup).unwrap();
    let mut truth: HashMap<(Tick, BodyId), Position> = HashMap::new();
    let mut pictures = Vec::new();
    while game.server.tick().0 < 60 * seconds {
        let (before, now) = (game.server.tick(), game.now());
        game.run_frame(&stage, &mut []).unwrap();
        let (world, racers) = (game.server.world(), game.referee.players());
        if world.tick() == before || before.0 < 120 {
            continue;
        }
        let place = |id| world.body(id).unwrap().position();
        truth.extend(racers.iter().map(|&id| ((world.tick(), id), place(id))));
        for (seat, &own) in game.seats.iter().zip(racers).take(WATCHED) {
            let is_near = |id| id != own && place(id).distance(place(own)) <= 30.0;
            for &rival in racers.iter().filter(|&&id| is_near(id)) {
                assert_eq!(seat.client.relevance(rival), Relevance::Predicted);
                let (_, pose) = seat.client.poses(now).find(|(id, _)| *id == rival).unwrap();
                pictures.push((seat.client.tick(), rival, pose.position));
            }
        }
    }
    assert!(game.census.predicted_share() > 0.99 && pictures.len() > 1000);
    assert!(game.seats.iter().all(|seat| seat.client.stats().wrong_hashes == 0));
    // A body is drawn somewhere in its last tick, so its middle is within 0.1 m of the moment.
    let error = |&(tick, id, drawn): &(Tick, BodyId, Position)| {
        Some(truth.get(&(tick - 1, id))?.lerp(*truth.get(&(tick, id))?, 0.5).distance(drawn))
    };
    let mut errors: Vec<_> = pictures.iter().filter_map(error).collect();
    errors.sort_by(f32::total_cmp);
    errors[errors.len() * 99 / 100]
}

#[test]
fn every_near_rival_in_a_pack_of_twelve_is_predicted() {
    assert!(drawn_error(12, 150, 4) < 0.5);
}

#[test]
fn an_analogue_stick_moves_on_both_axes_in_nearly_every_tick() {
    let setup = Setup { is_analog: true, ..Setup::new(1) };
    let stage = Stage::built_in(&Race, 1).unwrap();
    let mut game = Match::new(Race, &stage, &setup).unwrap();
    let recorder = Recorder::new(RecorderConfig::new(), game.server.capacity()).unwrap();
    game.server.start_recording(recorder, &stage.level).unwrap();
    let mut bytes = Vec::new();
    for frame in 0..=3000 {
        game.run_frame(&stage, &mut []).unwrap();
        (frame == 3000).then(|| game.server.stop_recording());
        while let Some(chunks) = game.server.poll_recording().unwrap() {
            bytes.extend(chunks);
        }
    }
    let (recording, capacity) = (Recording::open(bytes).unwrap(), game.server.capacity());
    let mut playback = Playback::new(Race, recording, &stage.level, capacity).unwrap();
    let stick = |tick| {
        playback.seek(Tick(tick), &stage.level).unwrap();
        playback.input(BodyId(0)).unwrap().stick
    };
    let sticks: Vec<_> = (60..160).map(stick).collect();
    let is_held = |pair: &&[[i8; 2]]| pair[0][0] == pair[1][0] || pair[0][1] == pair[1][1];
    // A change of lane may happen to cancel a tremble.
    assert!(sticks.windows(2).filter(is_held).count() <= 1, "{sticks:?}");
}

#[test]
#[ignore = "slow: run in release"]
fn rivals_in_a_pack_are_drawn_about_as_well_as_in_a_race_of_four() {
    for round_trip in [150, 400] {
        let [four, twelve, many] = [(4, 30), (12, 15), (32, 10)]
            .map(|(players, seconds)| drawn_error(players, round_trip, seconds));
        println!("{round_trip} ms: {four:.2}, {twelve:.2} and {many:.2} m");
        assert!(twelve < 1.2 * four && many < 1.5 * four, "{four}, {twelve}, {many}");
    }
}
