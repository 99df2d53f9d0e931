//! Playing backward shows what playing forward does, for a few times the work.

use std::cell::Cell;
use std::collections::HashMap;
use std::time::Duration;

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::game::{Control, Game};
use backspin::geometry::Level;
use backspin::math::{Rng, Vec3};
use backspin::net::{Capacity, Server, ServerConfig};
use backspin::replay::*;
use backspin::world::{BodyBuilder, BodyId, WorldConfig};

use crate::tag::*;

/// A tick of 64 Hz is a whole number of nanoseconds, so that frames land on ticks in both directions.
const RATE: u16 = 64;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / RATE as u64);

#[derive(Default)]
struct Crates {
    /// Count the moves that have been simulated, and the states from which a body has been defined.
    moves: Cell<u32>,
    redefinitions: Cell<u32>,
}

impl Game for Crates {
    type Input = ();
    /// Its age, which differs in every frame of the track.
    type State = u32;
    type Kind = ();
    type Shared = ();

    fn body(&self, _: &(), _: &u32, out: &mut BodyBuilder) {
        self.redefinitions.set(self.redefinitions.get() + 1);
        out.cuboid(Vec3::splat(0.4)).mass(4.0);
    }

    fn control(&self, _: &mut Control<Self>, _: &(), age: &mut u32, _: ()) {
        self.moves.set(self.moves.get() + 1);
        *age += 1;
    }
}

/// With the default settings. Each crate is shoved twice a second.
fn record_crates(count: u32, ticks: u32, level: &Level) -> Vec<u8> {
    let mut server = Server::new(Crates::default(), ServerConfig::new(), Capacity::new()).unwrap();
    for place in 0..count {
        let [x, z] = [place % 10, place / 10].map(|it| it as f32 * 1.3 - 11.0);
        server.spawn((), 0, Motion::at(Vec3::new(x, 1.0, z))).unwrap();
    }
    let recorder = Recorder::new(RecorderConfig::new(), Capacity::new()).unwrap();
    server.start_recording(recorder, level).unwrap();
    let (mut file, mut dice) = (Vec::new(), Rng::new(5));
    for tick in 0..ticks {
        for id in (0..count).filter(|id| (tick + id) % 30 == 0) {
            server.shove(BodyId(id), dice.direction() * 10.0).unwrap();
        }
        server.step(Duration::ZERO, level);
        if tick + 1 == ticks {
            server.stop_recording();
        }
        while let Some(chunks) = server.poll_recording().unwrap() {
            file.extend_from_slice(chunks);
        }
    }
    file
}

/// How many times the work of playing it to its end it takes to play it back to its start.
fn backward_cost(
    mut playback: Playback<Crates, &[u8]>,
    level: &Level,
    work: fn(&Crates) -> &Cell<u32>,
) -> f64 {
    let [forward, backward] = [1.0, -1.0].map(|speed| {
        playback.set_speed(speed).unwrap();
        work(playback.game()).set(0);
        for _ in 0..=playback.recording().last_tick().0 {
            playback.advance(Duration::from_micros(16_667), level);
        }
        f64::from(work(playback.game()).get())
    });
    assert_eq!(playback.tick(), Tick(0));
    println!("backward / forward: {:.2}", backward / forward);
    backward / forward
}

fn open<'b>(
    file: &'b [u8],
    level: &Level,
    capacity: Capacity,
) -> Playback<'static, Crates, &'b [u8]> {
    Playback::new(Crates::default(), Recording::open(file).unwrap(), level, capacity).unwrap()
}

#[test]
fn a_hundred_crates_played_backward_take_under_five_times_the_moves() {
    let level = room(12.0);
    let file = record_crates(100, 620, &level);
    assert!(backward_cost(open(&file, &level, Capacity::new()), &level, |it| &it.moves) < 5.0);
}

#[test]
fn the_cost_is_the_same_for_a_long_file_without_a_heap_and_on_the_pose_track() {
    let level = room(12.0);
    let file = record_crates(2, 60 * 120, &level);
    assert!(backward_cost(open(&file, &level, Capacity::new()), &level, |it| &it.moves) < 5.0);

    let mut memory = PlaybackMemory::<Crates, 2>::new();
    let recording = Recording::open(&file[..]).unwrap();
    let playback = Playback::new_in(Crates::default(), recording, &level, &mut memory).unwrap();
    assert!(backward_cost(playback, &level, |it| &it.moves) < 6.0);

    let old = with_revision(&file, 99);
    let playback = open(&old, &level, Capacity::new());
    assert!(backward_cost(playback, &level, |it| &it.redefinitions) < 6.0);
}

#[test]
fn turning_round_late_in_a_keyframe_interval_does_not_start_from_the_keyframe() {
    let level = room(12.0);
    let file = record_crates(1, 420, &level);
    let mut playback = open(&file, &level, Capacity::new());
    playback.seek(Tick(294), &level).unwrap();
    playback.set_speed(-1.0).unwrap();
    playback.game().moves.set(0);
    (0..30).for_each(|_| playback.advance(Duration::from_micros(16_667), &level));
    assert_eq!(playback.tick(), Tick(264));
    assert!(playback.game().moves.get() < 30 * 5);
}

#[test]
fn a_playback_without_checkpoints_pays_in_time_instead() {
    let level = room(12.0);
    let file = record_crates(1, 100, &level);
    let playback = open(&file, &level, Capacity::new().with_checkpoints(0));
    assert!(backward_cost(playback, &level, |it| &it.moves) > 40.0);
    let [with, without] =
        [size_of::<PlaybackMemory<Crates, 4>>(), size_of::<PlaybackMemory<Crates, 4, 4, 0, 0>>()];
    assert!(with - without >= 8 * 4 * 256);
}

/// All that a host can read of it.
fn shown(playback: &Playback<Tag, &[u8]>) -> String {
    let bodies = playback.poses().map(|(id, pose)| {
        let motion = playback.world().body(id).map(|body| body.motion());
        (id, pose, motion, playback.kind(id), playback.state(id), playback.input(id))
    });
    let (bodies, events): (Vec<_>, Vec<_>) =
        (bodies.collect(), playback.world().events().collect());
    let digest = playback.fallback().is_none().then(|| playback.digest());
    format!(
        "{:?}",
        (playback.tick(), playback.fallback(), digest, playback.shared(), bodies, events)
    )
}

/// Plays it forward in half ticks, and then to and fro at several speeds.
fn assert_shows_the_same_both_ways(mut playback: Playback<Tag, &[u8]>, level: &Level) {
    let half_ticks =
        |playback: &Playback<Tag, &[u8]>| 2 * playback.time().as_nanos() / FRAME.as_nanos();
    let mut forward = HashMap::from([(0, shown(&playback))]);
    while !playback.is_at_end() {
        playback.advance_with(FRAME / 2, level, |_| {});
        forward.insert(half_ticks(&playback), shown(&playback));
    }
    for (speed, frames) in [(-0.5, 130), (-1.0, 90), (2.5, 30), (-3.5, 40), (1.0, 9), (-1.0, 300)] {
        playback.set_speed(speed).unwrap();
        for _ in 0..frames {
            playback.advance_with(FRAME, level, |_| assert!(speed > 0.0));
            assert_eq!(shown(&playback), forward[&half_ticks(&playback)]);
        }
    }
    assert_eq!(playback.tick(), Tick(0));
}

#[test]
fn backward_shows_every_pose_state_input_and_event_that_forward_does() {
    let world = WorldConfig::new().with_tick_rate(RATE);
    let mut game = Match::unrecorded(ServerConfig::new().with_world(world));
    game.record(RecorderConfig::new().with_keyframe_interval(seconds(1.5)), 1 << 14);
    game.run(300);
    game.stop();
    for file in [game.file.clone(), with_revision(&game.file, 99)] {
        let recording = Recording::open(&file[..]).unwrap();
        for checkpoints in [8, 1, 0, 40] {
            let capacity = CAPACITY.with_checkpoints(checkpoints);
            let playback = Playback::new(Tag::default(), recording.clone(), &game.level, capacity);
            assert_shows_the_same_both_ways(playback.unwrap(), &game.level);
        }
        // These have room for fewer states than they have checkpoints, and for none.
        let mut memory = PlaybackMemory::<Tag, 6, 12, 16, 3>::new();
        let playback =
            Playback::new_in(Tag::default(), recording.clone(), &game.level, &mut memory);
        assert_shows_the_same_both_ways(playback.unwrap(), &game.level);
        let mut memory = PlaybackMemory::<Tag, 6, 12, 16, 1>::new();
        let playback = Playback::new_in(Tag::default(), recording, &game.level, &mut memory);
        assert_shows_the_same_both_ways(playback.unwrap(), &game.level);
    }
}
