//! Starting, stopping and running out of room.

use std::time::Duration;

use backspin::dynamics::Motion;
use backspin::math::Vec3;
use backspin::net::ServerConfig;
use backspin::replay::*;
use backspin::world::BodyId;
use backspin::{FormatError, Tick};

use crate::tag::*;

fn recorder(bodies: usize, bytes: usize) -> Recorder<'static> {
    crate::tag::recorder(RecorderConfig::new(), bodies, bytes)
}

#[test]
fn a_crash_loses_at_most_the_last_chunk() {
    let mut game = Match::new(RecorderConfig::new().with_chunk_interval(seconds(0.5)));
    for tick in 1..=130 {
        game.run(1);
        let recording = Recording::open(&game.file).unwrap();
        assert_eq!(recording.last_tick(), Tick(tick / 30 * 30));
        assert_eq!(recording.damage(), Some(FormatError::Truncated { offset: game.file.len() }));
    }
}

#[test]
fn a_recording_starts_mid_match_ends_with_the_last_edit_and_its_recorder_serves_again() {
    let mut game = Match::unrecorded(ServerConfig::new());
    // Body 2's input is being guessed at this tick, and a shove is queued.
    game.run(65);
    let mut recorder = recorder(BODIES, 1 << 14);
    for lap in 0..2 {
        game.server.shove(BodyId(0), Vec3::Y).unwrap();
        game.server.start_recording(recorder, &game.level).unwrap();
        game.run(40);
        assert!(game.server.take_recorder().is_none());
        game.server.teleport(BodyId(0), Motion::at(Vec3::Y * 4.0)).unwrap();
        game.stop();
        recorder = game.server.take_recorder().unwrap();

        let file = std::mem::take(&mut game.file);
        let mut playback = play(Tag::default(), &file, &game.level);
        assert_eq!(playback.tick(), Tick(65 + 40 * lap));
        playback.advance(seconds(0.9), &game.level);
        assert_eq!((playback.digest(), playback.fallback()), (game.server.digest(), None));
        assert_eq!(playback.verify(&game.level, |_| {}), Ok(()));
    }
}

#[test]
fn refused_edits_are_not_recorded() {
    let mut game = Match::new(RecorderConfig::new());
    game.server.spawn(Kind::Ball(0), State::default(), Motion::default()).unwrap_err();
    game.server.shove(BodyId(0), Vec3::X * f32::NAN).unwrap_err();
    game.server.despawn(BodyId(40)).unwrap_err();
    game.server.teleport(BodyId(4), Motion::default()).unwrap_err();
    assert_eq!(game.server.record_note(&[0; 4001]).unwrap_err().name(), "note");
    game.run(3);
    game.stop();
    assert_eq!(game.playback().verify(&game.level, |_| {}), Ok(()));
    assert_eq!(game.playback().recording().marks().count(), 2);
}

#[test]
fn a_buffer_that_is_never_polled_ends_the_recording_and_not_the_match() {
    let whole = Match::played(200);
    for bytes in (1500..4000).step_by(197) {
        let mut game = Match::unrecorded(ServerConfig::new());
        game.record(RecorderConfig::new().with_keyframe_interval(seconds(0.3)), bytes);
        (0..100).for_each(|_| game.step());
        assert_eq!(game.server.digest(), whole.moments[100].digest);
        let file = game.server.poll_recording().unwrap().unwrap().to_vec();
        let Err(RecordError::Full(tick)) = game.server.poll_recording() else { panic!() };

        let mut playback = play(Tag::default(), &file, &game.level);
        let cut = FormatError::Truncated { offset: file.len() };
        assert_eq!(playback.verify(&game.level, |_| {}), Err(ReplayError::Format(cut)));
        assert!((0..=1).contains(&playback.tick().since(tick)) && tick.0 > 0);
    }
}

#[test]
fn a_small_buffer_that_is_polled_is_enough_for_any_chunk_interval() {
    let mut game = Match::unrecorded(ServerConfig::new());
    game.record(RecorderConfig::new().with_chunk_interval(seconds(60.0)), 2500);
    game.run(320);
    game.stop();
    assert_eq!(game.playback().verify(&game.level, |_| {}), Ok(()));
}

#[test]
fn a_recording_that_ended_by_itself_is_not_replaced_until_the_host_has_been_told() {
    let mut game = Match::unrecorded(ServerConfig::new());
    game.record(RecorderConfig::new(), 2500);
    game.run(4);
    game.server.record_note(&[0; 3000]).unwrap();
    game.server.step(Duration::ZERO, &game.level);
    game.server.poll_recording().unwrap();
    assert!(game.server.take_recorder().is_none());
    let next = game.server.start_recording(recorder(BODIES, 1 << 14), &game.level);
    assert_eq!(next, Err(RecordError::AlreadyRecording));
    assert_eq!(game.server.poll_recording(), Err(RecordError::Full(Tick(4))));
    assert!(game.server.take_recorder().is_some());
}

#[test]
fn a_recording_that_cannot_start_says_why_and_leaves_the_running_one() {
    let mut game = Match::unrecorded(ServerConfig::new());
    let mut start = |recorder| game.server.start_recording(recorder, &game.level);
    assert!(matches!(start(recorder(BODIES - 1, 1 << 14)), Err(RecordError::Invalid(_))));
    assert_eq!(start(recorder(BODIES, 100)), Err(RecordError::Full(Tick(0))));
    assert_eq!(start(recorder(BODIES, 1 << 14)), Ok(()));
    assert_eq!(start(recorder(BODIES, 1 << 14)), Err(RecordError::AlreadyRecording));
    game.stop();
    assert_eq!(game.playback().verify(&game.level, |_| {}), Ok(()));

    let config = RecorderConfig::new();
    for (config, name) in [
        (config.with_pose_rate(0), "pose rate"),
        (config.with_keyframe_interval(Duration::MAX), "keyframe interval"),
        (config.with_chunk_interval(seconds(3601.0)), "chunk interval"),
    ] {
        let Err(RecordError::Invalid(cause)) = Recorder::new(config, CAPACITY) else { panic!() };
        assert_eq!(cause.name(), name);
    }
    assert_eq!(game.server.capacity(), CAPACITY.with_visible(BODIES));
    let endless = CAPACITY.with_bodies(usize::MAX);
    assert_eq!(Recorder::new(config, endless).unwrap_err(), RecordError::OutOfMemory);
}

#[test]
fn the_shortest_intervals_and_every_pose_rate_play() {
    for (interval, pose_rate, stride) in [(0.0, 30, 1), (1.0, 240, 1), (1.0, 1, 60), (0.5, 7, 9)] {
        let config = RecorderConfig::new().with_pose_rate(pose_rate);
        let mut game = Match::new(config.with_keyframe_interval(seconds(interval)));
        game.run(70);
        game.stop();
        assert_eq!(game.playback().verify(&game.level, |_| {}), Ok(()));
        let file = with_revision(&game.file, 99);
        let mut playback = play(Tag::default(), &file, &game.level);
        playback.seek(Tick(1), &game.level).unwrap();
        assert_eq!(playback.tick(), Tick(stride));
    }
}
