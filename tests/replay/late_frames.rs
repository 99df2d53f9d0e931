//! A recorder of the default size, in a match that writes as much as a match can.

use std::time::Duration;

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::game::{Control, Game, MAX_STATE_LEN};
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::net::{Capacity, Server, ServerConfig};
use backspin::replay::*;
use backspin::world::{BodyBuilder, BodyId, WorldConfig};

use crate::tag::with_revision;

/// Each state counts the ticks in its first byte.
#[derive(Clone, Copy, Default)]
struct Counters {
    /// How many bytes `redact` adds.
    padding: usize,
}

impl Game for Counters {
    type Input = [u8; 32];
    type State = Vec<u8>;
    type Kind = ();
    type Shared = ();

    fn body(&self, _: &(), _: &Vec<u8>, out: &mut BodyBuilder) {
        out.sphere(0.5).gravity_scale(0.0);
    }

    fn control(&self, _: &mut Control<Self>, _: &(), state: &mut Vec<u8>, _: [u8; 32]) {
        state[0] += 1;
    }

    fn redact(&self, _: &(), state: &Vec<u8>) -> Vec<u8> {
        [state.clone(), vec![0; self.padding]].concat()
    }
}

const LEVEL: Level<'static> = Level::empty();
/// Its length takes the other two bytes.
const LONGEST_STATE: usize = MAX_STATE_LEN - 2;

fn spawn(server: &mut Server<'_, Counters>, bodies: usize) {
    for place in 0..bodies {
        let motion = Motion::at(Vec3::X * 1.5 * place as f32);
        server.spawn((), vec![0; LONGEST_STATE], motion).unwrap();
    }
}

fn record(server: &mut Server<'_, Counters>, config: RecorderConfig) {
    server.start_recording(Recorder::new(config, server.capacity()).unwrap(), &LEVEL).unwrap();
}

fn poll(server: &mut Server<'_, Counters>, file: &mut Vec<u8>) {
    while let Some(chunks) = server.poll_recording().unwrap() {
        file.extend(chunks);
    }
}

#[track_caller]
fn assert_whole(file: Vec<u8>, server: &Server<'_, Counters>, ticks: u32) {
    let recording = Recording::open(file).unwrap();
    assert_eq!((recording.damage(), recording.last_tick()), (None, Tick(ticks)));
    let mut playback = Playback::new(*server.game(), recording, &LEVEL, server.capacity()).unwrap();
    playback.seek_keyframe(Tick(ticks), &LEVEL).unwrap();
    assert_eq!((playback.digest(), playback.fallback()), (server.digest(), None));
}

#[test]
fn two_thousand_changing_bodies_are_recorded_whole_through_a_frame_of_250_ms() {
    let capacity = Capacity::new().with_bodies(2000);
    let mut server = Server::new(Counters::default(), ServerConfig::new(), capacity).unwrap();
    let mut file = Vec::new();
    spawn(&mut server, 2000);
    record(&mut server, RecorderConfig::new());
    for now in [0, 17, 267, 284] {
        server.advance(Duration::from_millis(now), &LEVEL);
        poll(&mut server, &mut file);
    }
    server.stop_recording();
    poll(&mut server, &mut file);
    assert_whole(file, &server, 17);
}

#[test]
fn the_fullest_frame_fits_at_any_tick_rate_and_with_any_settings() {
    const BODIES: usize = 100;
    let usual = RecorderConfig::new();
    let dense = usual.with_keyframe_interval(Duration::ZERO);
    for (tick_rate, config) in
        [(44, usual), (240, usual), (240, usual.with_pose_rate(240)), (60, dense)]
    {
        let world = WorldConfig::new().with_tick_rate(tick_rate);
        let capacity = Capacity::new().with_bodies(BODIES).with_kinds(1).with_parts(0);
        let mut server =
            Server::new(Counters::default(), ServerConfig::new().with_world(world), capacity)
                .unwrap();
        let ids = || (0..BODIES as u32).map(BodyId);
        server.advance(Duration::ZERO, &LEVEL);
        record(&mut server, config);
        spawn(&mut server, BODIES);
        ids().for_each(|id| server.set_state(id, vec![1; LONGEST_STATE]).unwrap());
        (0..15).for_each(|_| server.record_note(&[0; 4000]).unwrap());
        while server.step_if_due(Duration::from_secs(9), &LEVEL) {
            let input = [server.tick().0 as u8; 32];
            ids().for_each(|id| server.set_input(id, input).unwrap());
        }
        server.stop_recording();
        let mut file = Vec::new();
        poll(&mut server, &mut file);
        assert_whole(file, &server, u32::from(tick_rate / 4));
    }
}

#[test]
fn the_default_buffer_is_as_long_as_its_documentation_says() {
    let len = |bodies, kinds, parts| {
        let capacity = Capacity::new().with_bodies(bodies).with_kinds(kinds).with_parts(parts);
        Recorder::bytes_needed(RecorderConfig::new(), capacity).unwrap()
    };
    let fixed = len(0, 0, 0);
    assert_eq!(
        [fixed, len(1, 0, 0) - fixed, len(0, 1, 0) - fixed].map(|it| it.div_ceil(1000)),
        [393, 12, 33]
    );
    assert_eq!((len(0, 0, 1) - fixed, len(usize::MAX, usize::MAX, usize::MAX)), (512, 1 << 30));
}

#[test]
fn a_state_that_redact_makes_too_long_is_on_the_pose_track_whole() {
    let (game, mut file) = (Counters { padding: 1 }, Vec::new());
    let capacity = Capacity::new().with_bodies(1);
    let mut server = Server::new(game, ServerConfig::new(), capacity).unwrap();
    spawn(&mut server, 1);
    record(&mut server, RecorderConfig::new());
    (0..10).for_each(|_| server.step(Duration::ZERO, &LEVEL));
    server.stop_recording();
    poll(&mut server, &mut file);

    let recording = Recording::open(with_revision(&file, 99)).unwrap();
    let mut playback = Playback::new(game, recording, &LEVEL, capacity).unwrap();
    playback.seek(Tick(6), &LEVEL).unwrap();
    assert_eq!(playback.state(BodyId(0)).map(|it| (it[0], it.len())), Some((6, LONGEST_STATE)));
}
