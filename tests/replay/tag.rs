//! The game that the tests record. The stored fixture is of this game, so its types are frozen.

use std::cell::Cell;
use std::time::Duration;

use backspin::Tick;
use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game, React, Sight};
use backspin::geometry::{Level, Part, Piece, Shape};
use backspin::math::{Pose, Rng, Vec3, WorldPose};
use backspin::net::{Capacity, Server, ServerConfig};
use backspin::replay::{Playback, Recorder, RecorderConfig, Recording, TrackSlot};
use backspin::world::{BodyBuilder, BodyId, Event, EventKind, Mover};
use serde::{Deserialize, Serialize};

pub const BODIES: usize = 12;
pub const CAPACITY: Capacity = Capacity::new().with_bodies(BODIES).with_peers(2).with_parts(16);

pub struct Tag {
    pub friction: f32,
    /// The force of a full stick, in newtons, from this tick on.
    pub strength: (Tick, f32),
    pub identity: u64,
    /// Counts the ticks that have been simulated.
    pub ticks_run: Cell<u32>,
}

impl Default for Tag {
    fn default() -> Self {
        Self { friction: 0.5, strength: (Tick(0), 8.0), identity: 7, ticks_run: Cell::new(0) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub stick: [i8; 2],
    /// Its length in postcard varies.
    pub aim: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub hits: u32,
    pub is_big: bool,
    /// Redacted.
    pub aim: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Ball(u8),
    Dumbbell,
    Lift,
}

impl Game for Tag {
    type Input = Input;
    type State = State;
    type Kind = Kind;
    /// A wind along z, in newtons.
    type Shared = i8;

    fn body(&self, kind: &Kind, state: &State, out: &mut BodyBuilder) {
        let radius = if state.is_big { 0.7 } else { 0.5 };
        let end = |x| Part::new(Shape::Sphere { radius }, Pose::at(Vec3::X * x), 1.0);
        let lift = Mover::lift(Pose::at(Vec3::new(3.0, -0.4, 3.0)), Vec3::Y, 50, 10);
        match *kind {
            Kind::Ball(mass) => out.sphere(radius).mass(mass.into()),
            Kind::Dumbbell => out.compound([end(-0.4), end(0.4)]),
            Kind::Lift => out.cuboid(Vec3::new(1.0, 0.5, 1.0)).mover(&lift),
        }
        .material(Material::new(0.6, self.friction));
    }

    fn control(&self, cx: &mut Control<Self>, _: &Kind, state: &mut State, input: Input) {
        self.ticks_run.set(self.ticks_run.get() + u32::from(cx.body().id() == BodyId(0)));
        let strength = if cx.tick().since(self.strength.0) < 0 { 8.0 } else { self.strength.1 };
        let [x, z] = input.stick.map(|tilt| f32::from(tilt) / 127.0 * strength);
        let wind = f32::from(*cx.shared());
        cx.body_mut().apply_force(Vec3::new(x, 0.0, z + wind)).unwrap();
        state.aim = input.aim;
    }

    fn react(&self, cx: &mut React<Self>, _: &Kind, state: &mut State) {
        state.hits +=
            cx.events().filter(|it| matches!(it.kind, EventKind::Hit { .. })).count() as u32;
    }

    fn identity(&self) -> u64 {
        self.identity
    }

    fn sight(&self, _: &Kind, _: &State) -> Sight {
        Sight::new().with_eye(Vec3::Y * 0.25)
    }

    fn redact(&self, _: &Kind, state: &State) -> State {
        State { aim: 0, ..*state }
    }
}

/// A floor with four walls, each `half_width` from the origin.
pub fn room(half_width: f32) -> Level<'static> {
    let wall = |normal: Vec3| Piece::plane(normal * -half_width, normal);
    let floor = Piece::plane(Vec3::ZERO, Vec3::Y);
    Level::new(&[floor, wall(Vec3::X), wall(-Vec3::X), wall(Vec3::Z), wall(-Vec3::Z)]).unwrap()
}

/// One with a buffer of exactly `bytes`.
pub fn recorder(config: RecorderConfig, bodies: usize, bytes: usize) -> Recorder<'static> {
    Recorder::new_in(config, vec![TrackSlot::EMPTY; bodies].leak(), vec![0; bytes].leak()).unwrap()
}

pub fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

/// The server's match at the start of a tick, before that tick's edits.
pub struct Moment {
    pub digest: u64,
    pub bodies: Vec<(BodyId, WorldPose, Kind, State)>,
    pub shared: i8,
    pub events: Vec<Event>,
}

impl Moment {
    pub fn pose(&self, id: BodyId) -> Option<WorldPose> {
        self.bodies.iter().find(|body| body.0 == id).map(|body| body.1)
    }
}

/// A server that makes every kind of edit now and then. Bodies 0 to 4 stay throughout.
pub struct Match {
    pub server: Server<'static, Tag>,
    pub level: Level<'static>,
    pub file: Vec<u8>,
    pub moments: Vec<Moment>,
    extra: Option<BodyId>,
}

impl Match {
    pub fn unrecorded(config: ServerConfig) -> Self {
        let mut server = Server::new(Tag::default(), config, CAPACITY).unwrap();
        let kinds = [Kind::Ball(1), Kind::Ball(1), Kind::Ball(2), Kind::Dumbbell, Kind::Lift];
        for (place, kind) in kinds.into_iter().enumerate() {
            let motion = Motion::at(Vec3::new(2.0 * place as f32 - 3.5, 1.0, 0.3 * place as f32));
            server.spawn(kind, State::default(), motion).unwrap();
        }
        let peer = server.add_peer().unwrap();
        server.assign(peer, Some(BodyId(1))).unwrap();
        let mut this =
            Self { server, level: room(5.0), file: Vec::new(), moments: Vec::new(), extra: None };
        this.note_moment();
        this
    }

    pub fn new(config: RecorderConfig) -> Self {
        let mut this = Self::unrecorded(ServerConfig::new());
        this.record(config, 1 << 14);
        this
    }

    /// One of `ticks`, with a keyframe every second and a chunk every quarter of one.
    pub fn played(ticks: u32) -> Self {
        let config = RecorderConfig::new().with_keyframe_interval(seconds(1.0));
        let mut this = Self::new(config.with_chunk_interval(seconds(0.25)));
        this.run(ticks);
        this.stop();
        this
    }

    pub fn record(&mut self, config: RecorderConfig, bytes: usize) {
        self.server.start_recording(recorder(config, BODIES, bytes), &self.level).unwrap();
    }

    pub fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.step();
            self.poll();
        }
    }

    pub fn step(&mut self) {
        let age = self.moments.len() as u64 - 1;
        self.edit(age);
        for id in 0..4 {
            // Inputs change at four rates, and body 2's stop for long enough to be guessed and lapse.
            let mut dice = Rng::new(age >> (2 * id) << 2 | u64::from(id));
            let stick = [(); 2].map(|()| dice.range(-127.0, 127.0) as i8);
            let aim = 1 << dice.below(20);
            if id != 2 || age % 100 < 60 {
                self.server.set_input(BodyId(id), Input { stick, aim }).unwrap();
            }
        }
        self.server.step(Duration::ZERO, &self.level);
        self.note_moment();
    }

    fn edit(&mut self, age: u64) {
        let (server, round) = (&mut self.server, (age / 50) as u8);
        let aloft = Motion::at(Vec3::new(-3.0, 2.0, f32::from(round % 5) - 2.0));
        match age % 50 {
            5 => {
                let kind = Kind::Ball(1 + round % 4);
                self.extra = Some(server.spawn(kind, State::default(), aloft).unwrap());
            }
            11 => server.shove(BodyId(2), Vec3::new(3.0, 6.0, 0.0)).unwrap(),
            17 => server.set_shared(round as i8 % 3 - 1).unwrap(),
            23 => {
                let state = State { is_big: round % 2 == 0, ..*server.state(BodyId(1)).unwrap() };
                server.set_state(BodyId(1), state).unwrap();
            }
            28 => {
                let above = Motion::at(aloft.position + Vec3::Y * 2.0).with_spin(Vec3::Y * 9.0);
                server.teleport(BodyId(3), above).unwrap();
            }
            40 => server.record_note(&[b'#', round]).unwrap(),
            31 => {
                let motion = server.world().body(BodyId(0)).unwrap().motion();
                server.set_motion(BodyId(0), motion.with_velocity(Vec3::X * 5.0)).unwrap();
            }
            // Body 2 loses its driver while its input is being guessed.
            20 => {
                let peer = server.add_peer().unwrap();
                server.assign(peer, Some(BodyId(2))).unwrap();
                server.remove_peer(peer).unwrap();
            }
            45 => server.despawn(self.extra.take().unwrap()).unwrap(),
            _ => {}
        }
    }

    fn note_moment(&mut self) {
        let (server, world) = (&self.server, self.server.world());
        let bodies = world.bodies().map(|it| {
            (it.id(), it.pose(), *server.kind(it.id()).unwrap(), *server.state(it.id()).unwrap())
        });
        self.moments.push(Moment {
            digest: server.digest(),
            bodies: bodies.collect(),
            shared: *server.shared(),
            events: world.events().collect(),
        });
    }

    pub fn poll(&mut self) {
        while let Some(chunks) = self.server.poll_recording().unwrap() {
            self.file.extend_from_slice(chunks);
        }
    }

    pub fn stop(&mut self) {
        self.server.stop_recording();
        self.poll();
    }

    pub fn playback(&self) -> Playback<'static, Tag, &[u8]> {
        play(Tag::default(), &self.file, &self.level)
    }
}

pub fn play<'b>(game: Tag, file: &'b [u8], level: &Level) -> Playback<'static, Tag, &'b [u8]> {
    Playback::new(game, Recording::open(file).unwrap(), level, CAPACITY).unwrap()
}

/// Each chunk's tag and where it lies, by the documented framing.
pub fn chunks(file: &[u8]) -> Vec<(&[u8], std::ops::Range<usize>)> {
    let (mut all, mut at) = (Vec::new(), 6);
    while at < file.len() {
        let end = at + 12 + u32::from_le_bytes(file[at + 4..at + 8].try_into().unwrap()) as usize;
        all.push((&file[at..at + 4], at..end));
        at = end;
    }
    all
}

/// Gives a chunk that was changed its right checksum.
pub fn reseal(chunk: &mut [u8]) {
    let (covered, checksum) = chunk.split_last_chunk_mut().unwrap();
    *checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI).checksum(covered).to_le_bytes();
}

/// The same recording, as if another simulation had made it.
pub fn with_revision(file: &[u8], revision: u32) -> Vec<u8> {
    let (header, mut file) = (chunks(file)[0].1.clone(), file.to_vec());
    file[14..18].copy_from_slice(&revision.to_le_bytes());
    reseal(&mut file[header]);
    file
}

#[track_caller]
pub fn assert_on_grid(shown: WorldPose, truth: WorldPose) {
    let error = (shown.position - truth.position).abs().max_element();
    let angle = shown.rotation.angle_between(truth.rotation).to_degrees();
    assert!(error <= 0.5e-3 && angle <= 0.12, "{shown:?} is not {truth:?}");
}
