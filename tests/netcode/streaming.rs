//! A match on chunks that each side loads and drops for itself.

use backspin::dynamics::Motion;
use backspin::geometry::{ChunkEntry, ChunkedLevel, HeightField, Level, Piece};
use backspin::math::{Position, Vec3};
use backspin::net::{ClientError, MAX_DATAGRAM};
use backspin::replay::{Playback, Recorder, RecorderConfig, Recording, ReplayError};
use backspin::world::{BodyId, WorldConfig};

use crate::marbles::{Form, Input, Kind, Marbles};
use crate::rig::*;

/// The world is 32 by 32 chunks of 256 m, and a cell is 16 m wide.
const ACROSS: usize = 32;
const SIDE: f64 = 256.0;

/// Gentle hills, which are flat at the chunks' edges.
fn chunk(index: usize) -> Level<'static> {
    let wave = |step: usize| backspin::math::sin(step as f32 * std::f32::consts::PI / 16.0).abs();
    let heights =
        Vec::from_iter((0..17 * 17).map(|it| 0.5 * wave(it % 17) * wave(it / 17) * wave(index)));
    let field = HeightField::new(&heights, 17, [16.0; 2]);
    let corner = |place: usize| (place as f64 - 16.0) * SIDE;
    let origin = Position::new(corner(index % ACROSS), 0.0, corner(index / ACROSS));
    Level::new(&[Piece::height_field(&field)]).unwrap().with_origin(origin).unwrap()
}

fn nothing_loaded() -> ChunkedLevel<'static> {
    ChunkedLevel::new(&Vec::from_iter((0..ACROSS * ACROSS).map(|it| ChunkEntry::of(&chunk(it)))))
        .unwrap()
}

/// Loads what is within `reach` of any of the `places`, and drops the rest.
fn stream(chunks: &mut ChunkedLevel<'_>, places: &[Position], reach: f32) {
    for index in Vec::from_iter(chunks.loaded()) {
        if places.iter().all(|&place| chunks.entry(index).unwrap().distance(place) > reach) {
            chunks.unload(index);
        }
    }
    for &place in places {
        while let Some(index) = chunks.nearest_missing(place, reach) {
            chunks.load(index, chunk(index)).unwrap();
        }
    }
}

struct Journey {
    rig: Rig,
    bodies: Vec<BodyId>,
    /// The server's, and then each client's.
    chunks: Vec<ChunkedLevel<'static>>,
    /// How far around its player each side loads.
    reaches: Vec<f32>,
    errors: Vec<ClientError>,
    file: Vec<u8>,
}

impl Journey {
    /// Players who roll without friction at these motions.
    fn new(starts: &[Motion]) -> Self {
        let mut rig = Rig::in_world(WorldConfig::new());
        let bodies =
            Vec::from_iter(starts.iter().map(|&it| rig.join(round_trip(100), Kind::default(), it)));
        let chunks = Vec::from_iter((0..=starts.len()).map(|_| nothing_loaded()));
        let recorder = Recorder::new(RecorderConfig::new(), rig.server.capacity()).unwrap();
        rig.server.start_recording(recorder, &chunks[0].level()).unwrap();
        let reaches = [vec![200.0], vec![120.0; starts.len()]].concat();
        Self { rig, bodies, chunks, reaches, errors: Vec::new(), file: Vec::new() }
    }

    fn place(&self, id: BodyId) -> Position {
        self.rig.server.world().body(id).unwrap().position()
    }

    fn run(&mut self, ticks: u32, input: Input) {
        for _ in 0..ticks {
            let places = Vec::from_iter(self.bodies.iter().map(|&id| self.place(id)));
            let Rig { server, players, now, frame, .. } = &mut self.rig;
            *now += *frame;
            for (index, player) in players.iter_mut().enumerate() {
                while let Some(bytes) = player.up.receive(*now) {
                    server.handle_packet(*now, player.peer, bytes).unwrap();
                }
                let chunks = &mut self.chunks[index + 1];
                stream(chunks, &places[index..=index], self.reaches[index + 1]);
                player.receive(*now);
                self.errors.extend(
                    player.client.advance(player.time(*now), &chunks.level(), |_| input).err(),
                );
                player.transmit(*now);
            }
            stream(&mut self.chunks[0], &places, self.reaches[0]);
            server.advance(*now, &self.chunks[0].level());
            while let Some((peer, bytes)) = server.poll_transmit(&mut [0; MAX_DATAGRAM]) {
                let player = players.iter_mut().find(|player| player.peer == peer).unwrap();
                player.down_gate.take(*now, bytes);
                player.down_gate.pass_on(*now, &mut player.down);
            }
            self.poll();
        }
    }

    fn poll(&mut self) {
        while let Some(bytes) = self.rig.server.poll_recording().unwrap() {
            self.file.extend(bytes);
        }
    }

    fn playback(&mut self, level: &Level<'_>) -> Playback<'static, Marbles, Vec<u8>> {
        self.rig.server.stop_recording();
        self.poll();
        let recording = Recording::open(self.file.clone()).unwrap();
        Playback::new(Marbles, recording, level, self.rig.server.capacity()).unwrap()
    }
}

fn everything() -> ChunkedLevel<'static> {
    let mut chunks = nothing_loaded();
    stream(&mut chunks, &[Position::ORIGIN], 1e4);
    chunks
}

#[test]
fn players_cross_eight_kilometres_with_no_correction_and_the_recording_verifies() {
    let starts =
        [(Vec3::new(-4000.0, 1.0, 100.0), Vec3::X), (Vec3::new(900.0, 1.0, 4000.0), -Vec3::Z)];
    let rolling = |(place, heading): (Vec3, Vec3)| {
        Motion::at(place).with_velocity(heading * 200.0).with_spin(Vec3::Y.cross(heading) * 400.0)
    };
    let mut journey = Journey::new(&starts.map(rolling));
    let kind = Kind { form: Form::Crate, ..Kind::default() };
    let places = [Vec3::new(-3000.0, 1.0, 140.0), Vec3::new(3000.0, 9.0, -3000.0)];
    let [passed, remote] = places.map(|place| journey.rig.spawn(kind.clone(), Motion::at(place)));
    journey.run(60, Input::default());
    let settling =
        journey.rig.players.iter().map(|it| it.client.stats().corrections).collect::<Vec<_>>();
    while journey.place(journey.bodies[0]).x < 3900.0 {
        journey.run(20, Input::default());
        assert!(journey.chunks[0].loaded().count() <= 18 && journey.rig.now.as_secs() < 120);
    }

    for (player, settling) in journey.rig.players.iter().zip(settling) {
        assert_eq!(
            (player.client.stats().corrections, player.client.stats().wrong_hashes),
            (settling, 0)
        );
    }
    assert_eq!(journey.errors, []);
    assert!(journey.rig.server.world().body(passed).unwrap().is_asleep());
    assert!(journey.place(remote).y > 1.5);

    // The remote crate must wait in the playback too, although its chunk is there.
    let (all, none) = (everything(), nothing_loaded());
    assert_eq!(journey.playback(&all.level()).verify(&all.level(), |_| {}), Ok(()));
    let lack = journey.playback(&none.level()).verify(&none.level(), |_| {});
    // Those are where the two players start.
    assert!(matches!(lack, Err(ReplayError::MissingChunk(512 | 1011))), "{lack:?}");
}

#[test]
fn a_playback_simulates_again_once_it_has_the_chunk_that_it_lacked() {
    let mut journey = Journey::new(&[on_floor(10.0, 10.0)]);
    journey.run(120, Input::tilted(1.0, 0.0));
    let mut chunks = nothing_loaded();
    let mut playback = journey.playback(&chunks.level());
    while !playback.is_at_end() {
        playback.advance(ms(50), &chunks.level());
        if let Some(ReplayError::MissingChunk(index)) = playback.fallback() {
            chunks.load(index, chunk(index)).unwrap();
        }
    }
    assert_eq!((playback.fallback(), playback.digest()), (None, journey.rig.server.digest()));
    assert_eq!(chunks.loaded().count(), 1);
}

#[test]
fn a_client_that_lacks_a_chunk_is_told_which_and_its_body_does_not_sink() {
    let mut journey = Journey::new(&[on_floor(10.0, 10.0)]);
    journey.reaches[1] = -1.0;
    for _ in 0..180 {
        journey.run(1, Input::tilted(1.0, 0.0));
        let drawn = journey.rig.drawn(journey.bodies[0]);
        assert!(drawn.is_none_or(|pose| pose.position.y > 0.49), "{drawn:?}");
    }
    let named = |error: &ClientError| matches!(error, ClientError::MissingChunk { index: 528, .. });
    assert!(journey.errors.len() == 1 && named(&journey.errors[0]), "{:?}", journey.errors);

    journey.reaches[1] = 120.0;
    journey.run(240, Input::tilted(1.0, 0.0));
    journey.rig.assert_converged();
}
