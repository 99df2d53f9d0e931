//! Stored recordings that were changed under good checksums, so that every reader gets to see them.

use arena::ships::Ships;
use arena::skate::Skate;
use backspin::Tick;
use backspin::game::Game;
use backspin::geometry::Level;
use backspin::math::Rng;
use backspin::replay::{Playback, Recording};

use crate::first_ships::FirstShips;
use crate::fixture::Fixture;
use crate::reading::{CAPACITY, play};

/// Where the chunk at `start` has its checksum.
fn end_of(file: &[u8], start: usize) -> usize {
    start + 8 + u32::from_le_bytes(file[start + 4..][..4].try_into().unwrap()) as usize
}

fn assert_every_missing_body_is_reported<G: Game + Copy + 'static>(game: G, fixtures: &[Fixture]) {
    let (level, mut rng) = (Level::empty(), Rng::new(3));
    for &fixture in fixtures {
        let sound = fixture.bytes("recording");
        let keyframe = end_of(&sound, 6) + 4;
        let end = end_of(&sound, keyframe);
        let mut truth = play(game, &sound, &level);
        truth.seek(Tick(160), &level).unwrap();
        let mut partial_losses = 0;
        for _ in 0..300 {
            let mut file = sound.clone();
            let at = keyframe + 8 + rng.below((end - keyframe - 8) as u32) as usize;
            file[at] = [0, 1, 2, 0x80, 0xff][rng.below(5) as usize];
            let checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI).checksum(&file[keyframe..end]);
            file[end..][..4].copy_from_slice(&checksum.to_le_bytes());

            let Ok(recording) = Recording::open(file) else { continue };
            let Ok(mut playback) = Playback::new(game, recording, &level, CAPACITY) else {
                continue;
            };
            if playback.seek(Tick(160), &level).is_err() || !playback.poses().eq(truth.poses()) {
                continue;
            }
            let missing = playback.poses().filter(|&(id, _)| playback.kind(id).is_none()).count();
            assert!(missing == 0 || playback.losses().count() > 0, "{fixture:?}, byte {at}");
            partial_losses += usize::from(missing == 1);
            playback.seek_keyframe(Tick(160), &level).unwrap();
        }
        assert!(partial_losses > 0, "{fixture:?}");
    }
}

#[test]
fn a_changed_keyframe_never_loses_a_body_in_silence() {
    assert_every_missing_body_is_reported(Skate::CENTRED, &Fixture::all("skate"));
    assert_every_missing_body_is_reported(FirstShips, &[Fixture::FIRST_SHIPS]);
    assert_every_missing_body_is_reported(Ships::FIGHTERS, &[Fixture::SHIPS]);
}
