//! A server and its clients, joined by simulated links.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::time::Duration;

use backspin::Tick;
use backspin::dynamics::{Material, Motion};
use backspin::game::Game;
use backspin::geometry::{Level, Piece};
use backspin::math::{Position, Rng, Vec3, WorldPose};
use backspin::net::*;
use backspin::world::{BodyId, Event, World, WorldConfig};

use crate::gate::Gate;
use crate::marbles::{Input, Marbles};

/// Each body's motion, bit for bit, and its game state.
pub type Scene<State = crate::marbles::State> = BTreeMap<BodyId, ([u64; 13], State)>;

pub struct Player<G: Game + 'static = Marbles> {
    pub client: Client<'static, G>,
    pub peer: PeerId,
    pub up: Link<'static>,
    pub down: Link<'static>,
    /// What its datagrams pass before `up`, and the server's before `down`.
    pub up_gate: Gate,
    pub down_gate: Gate,
    /// How fast its clock runs.
    pub clock_rate: f64,
    /// When its clock started.
    pub started: Duration,
    /// Whether datagrams of a connection that is gone may come, and be refused.
    pub expects_strays: bool,
    /// A frozen client is not called at all.
    pub is_frozen: bool,
    pub events: Vec<Event>,
    pub withdrawn_events: Vec<Event>,
    /// Every datagram that the server sent it, and when.
    pub sent: Vec<(Duration, Vec<u8>)>,
}

pub struct Rig<G: Game + 'static = Marbles> {
    pub server: Server<'static, G>,
    pub players: Vec<Player<G>>,
    pub level: Level<'static>,
    pub now: Duration,
    pub frame: Duration,
    /// The server's bodies at each tick.
    pub truth: HashMap<Tick, Scene<G::State>>,
    pub true_events: Vec<Event>,
    /// Unless this is set, a wrong hash fails the test.
    pub expects_desyncs: bool,
    pub client_config: ClientConfig,
    pub client_capacity: Capacity,
}

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn round_trip(millis: u64) -> LinkConfig {
    LinkConfig::new().with_delay(ms(millis) / 2)
}

/// A round trip of 300 ± 30 ms, with loss, duplicates and reordering.
pub fn bad_link() -> LinkConfig {
    round_trip(300).with_jitter(ms(15)).with_loss(0.05).with_duplication(0.05).with_reordering(0.05)
}

/// A ball at rest on the floor.
pub fn on_floor(x: f32, z: f32) -> Motion {
    Motion::at(Vec3::new(x, 0.5, z))
}

/// A floor with four walls, each `half_width` from the origin.
pub fn room(half_width: f32) -> Level<'static> {
    let wall = |normal: Vec3| Piece::plane(normal * -half_width, normal);
    let floor = Piece::plane(Vec3::ZERO, Vec3::Y).with_material(Material::new(0.0, 1.0));
    Level::new(&[floor, wall(Vec3::X), wall(-Vec3::X), wall(Vec3::Z), wall(-Vec3::Z)]).unwrap()
}

/// Input that differs on every tick.
pub fn restless(player: usize, tick: Tick) -> Input {
    let mut dice = Rng::new(u64::from(tick.0) << 8 | player as u64);
    let mut input = Input::tilted(dice.range(-0.6, 1.0), dice.range(-1.0, 0.8));
    input.ball.jump = dice.chance(0.05);
    input
}

pub fn idle(_: usize, _: Tick) -> Input {
    Input::default()
}

pub fn scene<'s, State: Clone + 's>(
    world: &World<'_>,
    state: impl Fn(BodyId) -> &'s State,
) -> Scene<State> {
    let bits = |motion: Motion| {
        let [velocity, spin] = [motion.velocity, motion.spin].map(Vec3::to_array);
        let rest = [&motion.rotation.to_array()[..], &velocity, &spin].concat();
        let mut floats = motion.position.to_array().to_vec();
        floats.extend(rest.into_iter().map(f64::from));
        std::array::from_fn(|index| floats[index].to_bits())
    };
    world
        .bodies()
        .map(|body| (body.id(), (bits(body.motion()), state(body.id()).clone())))
        .collect()
}

impl Rig {
    pub fn new() -> Self {
        Self::with(ServerConfig::new(), Capacity::new())
    }

    /// One in which players predict only what they are about to meet.
    pub fn aloof() -> Self {
        Self::with(ServerConfig::new().with_prediction_range(0.0), Capacity::new())
    }

    pub fn with(config: ServerConfig, capacity: Capacity) -> Self {
        Self::of(config, capacity)
    }

    /// One without gravity or a level.
    pub fn in_space(client_capacity: Capacity) -> Self {
        let world = WorldConfig::new().with_gravity(Vec3::ZERO);
        Self { level: Level::empty(), client_capacity, ..Self::in_world(world) }
    }

    pub fn in_world(world: WorldConfig) -> Self {
        Self {
            client_config: ClientConfig::new().with_world(world),
            ..Self::with(ServerConfig::new().with_world(world), Capacity::new())
        }
    }
}

impl<G: Game<State: Default + Debug> + Default + 'static> Rig<G> {
    /// Where the first player draws a body in this frame.
    pub fn drawn(&self, id: BodyId) -> Option<WorldPose> {
        self.client()
            .poses(self.client_time())
            .find(|(other, _)| *other == id)
            .map(|(_, pose)| pose)
    }

    /// Where a body truly was at a moment between two ticks.
    pub fn true_position(&self, id: BodyId, time: TickTime) -> Position {
        let at = |tick: Tick| {
            Position::from(std::array::from_fn(|axis| {
                f64::from_bits(self.truth[&tick][&id].0[axis])
            }))
        };
        at(time.tick()).lerp(at(time.tick() + 1), time.ticks_since(time.tick().into()))
    }

    pub fn of(config: ServerConfig, capacity: Capacity) -> Self {
        Self {
            server: Server::new(G::default(), config, capacity).unwrap(),
            players: Vec::new(),
            level: room(30.0),
            now: Duration::ZERO,
            frame: Duration::from_secs(1) / 60,
            truth: HashMap::new(),
            true_events: Vec::new(),
            expects_desyncs: false,
            client_config: ClientConfig::new(),
            client_capacity: capacity,
        }
    }

    pub fn spawn(&mut self, kind: G::Kind, motion: Motion) -> BodyId {
        self.server.spawn(kind, G::State::default(), motion).unwrap()
    }

    /// Adds a client that has no body.
    pub fn watch(&mut self, link: LinkConfig) -> PeerId {
        let (peer, seed) = (self.server.add_peer().unwrap(), 2 * self.players.len() as u64);
        self.players.push(Player {
            client: Client::new(G::default(), self.client_config, self.client_capacity).unwrap(),
            peer,
            up: Link::new(link.with_seed(seed)).unwrap(),
            down: Link::new(link.with_seed(seed + 1)).unwrap(),
            up_gate: Gate::open(),
            down_gate: Gate::open(),
            clock_rate: 1.0,
            started: Duration::ZERO,
            expects_strays: false,
            is_frozen: false,
            events: Vec::new(),
            withdrawn_events: Vec::new(),
            sent: Vec::new(),
        });
        peer
    }

    pub fn join(&mut self, link: LinkConfig, kind: G::Kind, motion: Motion) -> BodyId {
        let (peer, body) = (self.watch(link), self.spawn(kind, motion));
        self.server.assign(peer, Some(body)).unwrap();
        body
    }

    pub fn client(&self) -> &Client<'static, G> {
        &self.players[0].client
    }

    pub fn stats(&self) -> ClientStats {
        self.client().stats()
    }

    pub fn peer_stats(&self) -> PeerStats {
        self.server.peer_stats(self.players[0].peer).unwrap()
    }

    pub fn server_events(&mut self) -> Vec<ServerEvent> {
        std::iter::from_fn(|| self.server.poll_event()).collect()
    }

    /// Takes the messages that have come to the server, and to the first player unless it is frozen.
    pub fn messages(&mut self) -> [Vec<Vec<u8>>; 2] {
        let (player, mut buffer) = (&mut self.players[0], [0; MAX_MESSAGE_LEN]);
        let up = std::iter::from_fn(|| Some(self.server.poll_message(&mut buffer)?.1.to_vec()));
        let up = up.collect();
        let down = std::iter::from_fn(|| Some(player.client.poll_message(&mut buffer)?.to_vec()));
        [up, if player.is_frozen { Vec::new() } else { down.collect() }]
    }

    pub fn state(&self, id: BodyId) -> &G::State {
        self.server.state(id).unwrap()
    }

    /// The first player's own time. No client's clock agrees with the server's.
    pub fn client_time(&self) -> Duration {
        self.players[0].time(self.now)
    }

    pub fn run(&mut self, seconds: f64, mut input: impl FnMut(usize, Tick) -> G::Input) {
        let end = self.now + Duration::from_secs_f64(seconds);
        while self.now < end {
            self.run_frame(&mut input);
        }
    }

    pub fn run_frame(&mut self, input: impl FnMut(usize, Tick) -> G::Input) {
        self.run_server();
        self.run_clients(input);
    }

    pub fn run_clients(&mut self, mut input: impl FnMut(usize, Tick) -> G::Input) {
        let (now, level) = (self.now, &self.level);
        for (index, player) in self.players.iter_mut().enumerate() {
            if !player.is_frozen {
                player.receive(now);
                player.client.advance(player.time(now), level, |tick| input(index, tick)).unwrap();
                player.events.extend(player.client.events());
                player.withdrawn_events.extend(player.client.withdrawn_events());
                player.transmit(now);
                if !self.expects_desyncs {
                    assert_eq!(player.client.poll_desync(), None);
                }
            }
        }
    }

    /// Starts a frame, and runs the server's half of it.
    pub fn run_server(&mut self) {
        self.now += self.frame;
        for player in &mut self.players {
            while let Some(bytes) = player.up.receive(self.now) {
                let answer = self.server.handle_packet(self.now, player.peer, bytes);
                player.assert_accepted(answer);
            }
        }
        while self.server.step_if_due(self.now, &self.level) {
            let server = &self.server;
            self.truth.insert(server.tick(), scene(server.world(), |id| server.state(id).unwrap()));
            self.true_events.extend(server.world().events());
        }
        while let Some((peer, bytes)) = self.server.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            let player = self.players.iter_mut().find(|player| player.peer == peer).unwrap();
            player.down_gate.take(self.now, bytes);
            player.sent.push((self.now, bytes.to_vec()));
        }
        for Player { down_gate, down, .. } in &mut self.players {
            down_gate.pass_on(self.now, down);
        }
    }

    /// Plays on, and checks that what each client predicts now is what the server comes to.
    #[track_caller]
    pub fn assert_predictions_come_true(&mut self, input: impl FnMut(usize, Tick) -> G::Input) {
        let predict = |Player { client, .. }: &Player<G>| {
            (client.tick(), scene(client.world(), |id| client.state(id).unwrap()))
        };
        let predictions: Vec<_> = self.players.iter().map(predict).collect();
        self.run(0.6, input);
        for (tick, predicted) in predictions {
            assert!(!predicted.is_empty());
            for (id, body) in predicted {
                assert_eq!(body, self.truth[&tick][&id], "body {id} at tick {tick}");
            }
        }
    }

    /// Checks that each client has compared snapshots in the last half second, and all agreed.
    #[track_caller]
    pub fn assert_converged(&self) {
        for player in &self.players {
            let (stats, recent) = (player.client.stats(), Some(player.time(self.now) - ms(500)));
            assert!(stats.last_snapshot > recent && stats.last_correction < recent, "{stats:?}");
        }
    }
}

impl<G: Game + 'static> Player<G> {
    pub fn time(&self, now: Duration) -> Duration {
        // The microsecond stamps wrap two seconds in.
        Duration::from_micros((1 << 32) - 2_000_000) + (now - self.started).mul_f64(self.clock_rate)
    }

    pub fn receive(&mut self, now: Duration) {
        let time = self.time(now);
        while let Some(bytes) = self.down.receive(now) {
            let answer = self.client.handle_packet(time, bytes);
            self.assert_accepted(answer);
        }
    }

    #[track_caller]
    fn assert_accepted(&self, answer: Result<(), PacketError>) {
        let is_stray = matches!(answer, Err(PacketError::WrongSession | PacketError::UnknownPeer));
        assert!(answer.is_ok() || (is_stray && self.expects_strays), "{answer:?}");
    }

    pub fn transmit(&mut self, now: Duration) {
        while let Some(bytes) = self.client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            self.up_gate.take(now, bytes);
        }
        self.up_gate.pass_on(now, &mut self.up);
    }

    pub fn set_link(&mut self, link: LinkConfig) {
        self.up.set_config(link).unwrap();
        self.down.set_config(link).unwrap();
    }

    pub fn known_bodies(&self) -> Vec<BodyId> {
        self.client.poses(Duration::ZERO).map(|(id, _)| id).collect()
    }
}
