//! A match of pinball that is recorded and played again.

use core::time::Duration;

use arena::Sample;
use arena::pinball::{Pinball, Toy};
use backspin::Tick;
use backspin::control::{BallInput, BallState};
use backspin::dynamics::Motion;
use backspin::geometry::{Level, LevelSlot};
use backspin::math::{Digest, Rng, Vec3, WorldPose};
use backspin::net::{Server, ServerMemory};
use backspin::replay::{
    Ghost, Playback, PlaybackMemory, Recorder, RecorderConfig, Recording, TrackSlot,
};

use super::games::{LEVEL_SLOTS, level_of, populate};
use super::{Add, Outcome, require};

const TICKS: usize = 400;
const BODIES: usize = 8;
const PARTS: usize = 16;

type File = heapless::Vec<u8, { 128 << 10 }>;

/// The file's bytes, and the poses that come of seeking in it, rewinding it and following its ghost.
pub fn recording(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let (mut slots, mut file) = ([LevelSlot::EMPTY; LEVEL_SLOTS], File::new());
    let level = level_of(&Pinball::CENTRED, &mut slots)?;
    let live = record(&level, &mut file, rng)?;
    digest.write_bytes(&file);

    let mut memory = PlaybackMemory::<_, BODIES, BODIES, PARTS>::new();
    let mut playback =
        Playback::new_in(Pinball::CENTRED, Recording::open(&file[..])?, &level, &mut memory)?;
    playback.verify(&level, |_| {})?;
    for _ in 0..8 {
        let tick = rng.below(TICKS as u32);
        playback.seek(Tick(tick + 1), &level)?;
        let is_as_live = playback.digest() == live[tick as usize];
        require(is_as_live, format_args!("a seek to tick {} gives another state", tick + 1))?;
    }

    let mut add = |pose: WorldPose| _ = digest.add(pose.position).add(pose.rotation);
    playback.seek(Tick(200), &level)?;
    for speed in [0.37, -1.5] {
        playback.set_speed(speed)?;
        for _ in 0..20 {
            playback.advance(Duration::from_millis(11), &level);
            playback.poses().for_each(|(_, pose)| add(pose));
        }
    }

    let last = playback.poses().last().map(|(id, _)| id).unwrap_or_default();
    let mut ghost = Ghost::new(Recording::open(&file[..])?, last)?;
    let poses = (0..500).filter_map(|frame| ghost.pose(Duration::from_millis(13 * frame)));
    require(poses.map(add).count() > 100, "the ghost was hardly seen")?;
    playback.fallback().map_or(Ok(()), |cause| Err(cause.into()))
}

/// Four balls swerve about, and one is replaced on the way. Returns the digest after each tick.
fn record(level: &Level<'_>, file: &mut File, rng: &mut Rng) -> Outcome<[u64; TICKS]> {
    let (mut tracks, mut buffer) = ([TrackSlot::EMPTY; BODIES], [0; 16 << 10]);
    let mut memory = ServerMemory::<_, BODIES, 1, BODIES, BODIES, PARTS>::new();
    let mut server =
        Server::new_in(Pinball::CENTRED, Pinball::CENTRED.server_config(), &mut memory)?;
    let config = RecorderConfig::new().with_keyframe_interval(Duration::from_secs(1));
    server.start_recording(Recorder::new_in(config, &mut tracks, &mut buffer)?, level)?;
    let mut balls: [_; 4] = populate(&mut server, 2.0, rng)?;

    let (mut live, mut inputs) = ([0; TICKS], [BallInput::default(); 4]);
    for (tick, digest) in live.iter_mut().enumerate() {
        if tick == 100 {
            server.despawn(balls[0])?;
            balls[0] = server.spawn(Toy::Ball, BallState::default(), Motion::at(Vec3::Y * 3.0))?;
            server.shove(balls[1], rng.direction() * 6.0)?;
        }
        for (&ball, input) in balls.iter().zip(&mut inputs) {
            if rng.chance(0.05) {
                *input = BallInput::tilted(rng.range(-1.0, 1.0), rng.range(-1.0, 1.0));
            }
            server.set_input(ball, *input)?;
        }
        server.step(Duration::from_secs(tick as u64) / 60, level);
        *digest = server.digest();
        if tick == TICKS - 1 {
            server.stop_recording();
        }
        while let Some(chunks) = server.poll_recording()? {
            file.extend_from_slice(chunks)?;
        }
    }
    Ok(live)
}
