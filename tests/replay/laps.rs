//! One body's lap, cut from a recording.

use std::ops::Range;

use backspin::Tick;
use backspin::math::WorldPose;
use backspin::replay::*;
use backspin::world::BodyId;

use crate::tag::*;

fn ghost(file: &[u8], id: u32) -> Ghost<&[u8]> {
    Ghost::new(Recording::open(file).unwrap(), BodyId(id)).unwrap()
}

fn cut(file: &[u8], id: u32, lap: Range<u32>) -> Vec<u8> {
    let (mut ghost, lap) = (ghost(file, id), Tick(lap.start)..Tick(lap.end));
    let mut cut = vec![0; ghost.cut_len(lap.clone()).unwrap()];
    assert_eq!(ghost.cut(lap, &mut cut), Ok(cut.len()));
    cut
}

fn pose_at(ghost: &mut Ghost<&[u8]>, tick: u32) -> Option<WorldPose> {
    ghost.pose(seconds(f64::from(tick) / 60.0))
}

#[test]
fn a_lap_holds_one_body_and_nothing_else() {
    let game = Match::played(800);
    let lap = cut(&game.file, 1, 100..760);
    let recording = Recording::open(&lap[..]).unwrap();
    assert_eq!((recording.damage(), recording.most_bodies()), (None, 1));
    assert_eq!((recording.first_tick(), recording.duration()), (Tick(100), seconds(11.0)));
    assert_eq!((recording.game_identity(), recording.level_digest()), (7, game.level.digest()));
    let inputs = recording.inputs::<Input>(BodyId(1));
    assert_eq!((recording.marks().count(), recording.notes().count(), inputs.count()), (0, 0, 0));
    for other in [0, 2, 3, 4, 7].map(BodyId) {
        let refusal = Ghost::new(recording.clone(), other).unwrap_err();
        assert_eq!(refusal, ReplayError::NoSuchBody(other));
    }
    println!("{} bytes, of {}", lap.len(), game.file.len());
    assert!(lap.len() < 11 * 750);

    let mut playback = play(Tag::default(), &lap, &game.level);
    playback.seek(Tick(500), &game.level).unwrap();
    assert!(playback.poses().eq([(BodyId(1), pose_at(&mut ghost(&game.file, 1), 500).unwrap())]));
    assert_eq!(playback.fallback().unwrap().to_string(), "the recording holds only poses");
}

#[test]
fn its_ghost_is_the_race_s_own_with_teleports_births_and_ends() {
    let game = Match::played(800);
    // Body 3 is teleported in every round, and body 8 is there from tick 155 to 195.
    for (id, lap) in [(1, 100..760), (3, 0..800), (8, 120..480), (8, 160..170), (0, 40..40)] {
        let file = cut(&game.file, id, lap.clone());
        let (mut whole, mut part) = (ghost(&game.file, id), ghost(&file, id));
        for tick in (lap.start..=lap.end).chain((lap.start..lap.end).rev().step_by(7)) {
            assert_eq!(pose_at(&mut part, tick - lap.start), pose_at(&mut whole, tick), "{tick}");
        }
    }
}

#[test]
fn a_lap_may_start_and_end_between_the_track_s_frames() {
    let game = Match::played(200);
    let file = cut(&game.file, 0, 33..151);
    let (mut whole, mut part) = (ghost(&game.file, 0), ghost(&file, 0));
    for tick in 33..=151 {
        assert_on_grid(pose_at(&mut part, tick - 33).unwrap(), pose_at(&mut whole, tick).unwrap());
    }
    assert_eq!(part.recording().last_tick(), Tick(151));
}

#[test]
fn a_lap_is_cut_from_a_recording_of_the_first_release() {
    let old = include_bytes!("../fixtures/recording-v1.bin");
    let mut whole = ghost(old, 1);
    let (first, last) = (whole.recording().first_tick().0, whole.recording().last_tick().0);
    let file = cut(old, 1, first..last);
    let mut part = ghost(&file, 1);
    assert!((0..=last - first).all(|tick| pose_at(&mut part, tick) == pose_at(&mut whole, tick)));
}

#[test]
fn a_lap_that_cannot_be_cut_says_why() {
    let game = Match::played(100);
    let (mut ghost, mut buffer) = (ghost(&game.file, 5), [0; 4000]);
    let mut refusal = |lap| ghost.cut(lap, &mut buffer).unwrap_err();
    assert_eq!(refusal(Tick(0)..Tick(101)), ReplayError::NoSuchTick(Tick(101)));
    assert_eq!(refusal(Tick(60)..Tick(90)), ReplayError::NoSuchBody(BodyId(5)));
    assert!(refusal(Tick(20)..Tick(10)).to_string().contains("a lap's end"));
    let len = ghost.cut_len(Tick(0)..Tick(50)).unwrap();
    let refusal = ghost.cut(Tick(0)..Tick(50), &mut buffer[..len - 1]).unwrap_err();
    assert!(matches!(refusal, ReplayError::BufferTooShort { needed, .. } if needed == len));
}
