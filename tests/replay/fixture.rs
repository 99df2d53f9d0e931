//! A stored recording of each format version, which every later release must play.

use backspin::math::Vec3;
use backspin::replay::{Mark, ReplayError};
use backspin::world::BodyId;
use backspin::{SIMULATION_REVISION, Tick};

use crate::tag::*;

/// `Match::played(120).file`, as version 1 wrote it. It is never written again.
const VERSION_1: &[u8] = include_bytes!("../fixtures/recording-v1.bin");

#[test]
fn version_1_plays_whole_from_its_pose_track() {
    let (file, level) = (with_revision(VERSION_1, 0), room(5.0));
    let mut playback = play(Tag::default(), &file, &level);
    let recording = playback.recording();
    assert_eq!((recording.damage(), recording.duration()), (None, seconds(2.0)));
    assert_eq!(
        (recording.game_identity(), recording.tick_rate(), recording.most_bodies()),
        (7, 60, 6)
    );
    assert_eq!(recording.marks().count(), 27);
    assert_eq!(recording.marks().last(), Some((Tick(117), Mark::SharedSet)));

    assert_eq!(recording.notes().last(), Some((Tick(90), &b"#\x01"[..])));

    // Where the script put each body, less its free fall since.
    for (tick, id, [y, z], fallen) in
        [(16, 5, [2.0, -2.0], 11), (58, 6, [2.0, -1.0], 3), (88, 3, [4.0, -1.0], 10)]
    {
        playback.seek(Tick(tick), &level).unwrap();
        let height = y - 9.81 / 2.0 * (fallen as f32 / 60.0).powi(2);
        let position = playback.pose(BodyId(id)).unwrap().position;
        assert!((position.y - f64::from(height)).abs() < 1e-3, "{position:?}");
        assert!(position.distance(Vec3::new(-3.0, height, z)) < 0.1, "{position:?}");
    }
    assert_eq!(playback.kind(BodyId(6)), Some(&Kind::Ball(2)));
    assert_eq!((playback.kind(BodyId(4)), playback.shared()), (Some(&Kind::Lift), &0));
    playback.seek(Tick(30), &level).unwrap();
    assert!(playback.state(BodyId(1)).unwrap().is_big);
    playback.seek(Tick(120), &level).unwrap();
    assert_eq!((playback.poses().count(), playback.world().len()), (6, 6));
}

#[test]
fn version_1_simulates_bit_for_bit_within_its_revision() {
    let level = room(5.0);
    let mut playback = play(Tag::default(), VERSION_1, &level);
    let revision = playback.recording().revision();
    let expected =
        Some(ReplayError::OtherRevision(revision)).filter(|_| revision != SIMULATION_REVISION);
    assert_eq!(playback.verify(&level, |it| println!("{it}")).err(), expected);
}
