//! A server and its clients on simulated links, and the things that a host may do to them.

use std::collections::{BTreeSet, VecDeque};
use std::sync::LazyLock;
use std::time::Duration;

use backspin::Tick;
use backspin::control::SkaterInput;
use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::interest::InterestConfig;
use backspin::math::{Vec3, WorldPose};
use backspin::net::*;
use backspin::world::{BodyId, Filter, WorldConfig};

use crate::draw::Draw;
use crate::game::{self, Kind, State, Yard};

pub static LEVEL: LazyLock<Level<'static>> = LazyLock::new(game::level);
pub const MOST_BODIES: usize = 10;
pub const CAPACITY: Capacity = Capacity::new()
    .with_bodies(MOST_BODIES)
    .with_visible(MOST_BODIES)
    .with_peers(2)
    .with_kinds(12)
    .with_parts(40);

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// What a match starts from.
#[derive(Debug)]
pub struct Setup {
    server: ServerConfig,
    /// In kbit/s.
    pub budget: u32,
    frame: Duration,
    /// Each client's settings, and how fast its clock runs.
    clients: Vec<(ClientConfig, f64)>,
    capacity: Capacity,
    edits: Vec<Edit>,
}

/// A change that a host, a player or the network makes between frames. Bodies and players are
/// counted round, so that each number names one.
#[derive(Debug)]
pub enum Edit {
    Input(usize, SkaterInput),
    Spawn(Kind, State, Motion),
    Despawn(usize),
    Assign(usize, Option<usize>),
    Drive(usize, SkaterInput),
    Shove(usize, Vec3),
    SetMotion(usize, Motion),
    Teleport(usize, Motion),
    SetState(usize, State),
    Wind(f32),
    Focus(usize, Vec3, bool),
    /// Sends a message each way.
    Chat(usize, Vec<u8>),
    Links(usize, LinkConfig, LinkConfig),
    /// The client is not called for so long.
    Freeze(usize, Duration),
}

/// Which side a datagram is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Server,
    Client,
}

pub struct Player {
    pub client: Client<'static, Yard>,
    pub peer: PeerId,
    clock_rate: f64,
    up: Link<'static>,
    down: Link<'static>,
    frozen_until: Duration,
    input: SkaterInput,
    /// The messages on their way to each [`Side`].
    pub in_flight: [VecDeque<Vec<u8>>; 2],
    /// The bodies that have entered its view and not left.
    pub in_view: BTreeSet<BodyId>,
}

pub struct Rig {
    pub server: Server<'static, Yard>,
    pub players: Vec<Player>,
    pub now: Duration,
    pub frame: Duration,
    /// While every datagram is real, none may be refused, and messages must come as they were sent.
    pub is_honest: bool,
}

impl Setup {
    pub fn draw(draw: &mut Draw) -> Self {
        let tick_rate = draw.pick(&[20, 30, 30, 60]);
        let world = WorldConfig::new().with_tick_rate(tick_rate);
        let mut server = ServerConfig::new()
            .with_world(world)
            .with_timeout(Duration::from_secs(600))
            .with_snapshot_rate(draw.pick(&[30, 60, 10]));
        let budget = draw.pick(&[1000, 1000, 100, 16]);
        server = server
            .with_budget(budget)
            .with_max_datagram(draw.pick(&[MAX_DATAGRAM, MAX_DATAGRAM, 512]))
            .with_prediction_range(draw.pick(&[100.0, 100.0, 3.0, 0.0]))
            .with_first_tick(Tick(draw.pick(&[0, u32::MAX - 20, i32::MAX as u32 - 20])));
        if draw.one_in(4) {
            let interest = InterestConfig::new().with_view_distance(8.0, 10.0).with_occluders(1);
            server = server.with_interest(interest);
        }
        let client = |draw: &mut Draw| {
            let config = ClientConfig::new()
                .with_world(world)
                .with_timeout(Duration::from_secs(600))
                .with_input_margin(draw.pick(&[1, 1, 4]))
                .with_replay_rate(draw.pick(&[8, 4, u32::MAX]))
                .with_input_delay(draw.pick(&[0, 0, 2, 16]));
            (config, draw.pick(&[1.0, 0.99, 1.01]))
        };
        let clients: Vec<_> = (0..=draw.below(2)).map(|_| client(draw)).collect();
        let mut edits: Vec<_> = (0..=draw.below(6)).map(|_| Edit::spawn(draw)).collect();
        edits.extend((0..clients.len()).map(|index| Edit::Assign(index, Some(index))));
        let frame = Duration::from_secs(1) / draw.pick(&[tick_rate.into(), 17, 25, 72]);
        let capacity = draw.pick(&[CAPACITY, CAPACITY, CAPACITY, CAPACITY.with_visible(3)]);
        let capacity = capacity.with_predicted(draw.pick(&[MOST_BODIES, MOST_BODIES, 4]));
        Self { server, budget, frame, clients, capacity, edits }
    }
}

fn motion(draw: &mut Draw) -> Motion {
    let place = draw.vector(8.0);
    Motion::at(Vec3::new(place.x, 0.9 + place.y.abs() / 4.0, place.z))
        .with_velocity(draw.vector(1.0) * draw.mostly(0.0, 0.1, 100.0))
}

fn link(draw: &mut Draw) -> LinkConfig {
    let mut chance = || draw.pick(&[0.0, 0.0, 0.1, 0.5, 1.0]);
    LinkConfig::new()
        .with_loss(chance())
        .with_duplication(chance())
        .with_reordering(chance())
        .with_burst(draw.pick(&[1.0, 10.0]))
        .with_delay(ms(draw.pick(&[0, 30, 150, 1500])))
        .with_jitter(ms(draw.pick(&[0, 10, 100, 1000])))
}

impl Edit {
    fn spawn(draw: &mut Draw) -> Self {
        Self::Spawn(Kind::draw(draw), State::draw(draw), motion(draw))
    }

    pub fn draw(draw: &mut Draw) -> Self {
        let index = draw.below(MOST_BODIES);
        match draw.below(17) {
            0 | 1 => Self::Input(index, game::input(draw)),
            2 | 3 => Self::spawn(draw),
            4 => Self::Despawn(index),
            5 => Self::Assign(index, draw.below(MOST_BODIES).checked_sub(1)),
            6 => Self::Drive(index, game::input(draw)),
            7 => Self::Shove(index, draw.vector(1.0) * draw.mostly(5.0, 0.1, 1e5)),
            8 => Self::SetMotion(index, motion(draw)),
            9 => Self::Teleport(index, motion(draw)),
            10 => Self::SetState(index, State::draw(draw)),
            11 => Self::Wind(draw.signed()),
            12 => Self::Focus(index, draw.vector(12.0), draw.any()),
            13 => Self::Chat(index, vec![draw.any(); draw.pick(&[0, 1, 100, MAX_MESSAGE_LEN])]),
            14 => Self::Freeze(index, ms(draw.pick(&[100, 500, 3000]))),
            _ => Self::Links(index, link(draw), link(draw)),
        }
    }
}

impl Rig {
    pub fn new(setup: &Setup) -> Self {
        let mut server = Server::new(Yard, setup.server, setup.capacity).unwrap();
        let join = |&(config, clock_rate)| Player {
            client: Client::new(Yard, config, setup.capacity).unwrap(),
            peer: server.add_peer().unwrap(),
            clock_rate,
            up: Link::new(LinkConfig::new().with_seed(1)).unwrap(),
            down: Link::new(LinkConfig::new().with_seed(2)).unwrap(),
            frozen_until: Duration::ZERO,
            input: SkaterInput::default(),
            in_flight: Default::default(),
            in_view: BTreeSet::new(),
        };
        let players = setup.clients.iter().map(join).collect();
        let mut rig =
            Self { server, players, now: Duration::ZERO, frame: setup.frame, is_honest: true };
        setup.edits.iter().for_each(|edit| rig.apply(edit));
        rig
    }

    pub fn apply(&mut self, edit: &Edit) {
        let ids: Vec<_> = self.server.world().bodies().map(|body| body.id()).collect();
        let body = |index: &usize| ids.get(index % ids.len().max(1)).copied().unwrap_or(BodyId(0));
        let Self { server, players, now, .. } = self;
        let (count, digest) = (players.len(), server.digest());
        let result = match edit {
            Edit::Spawn(kind, state, motion) => {
                server.spawn(*kind, state.clone(), *motion).map(drop)
            }
            Edit::Despawn(index) => server.despawn(body(index)),
            Edit::Assign(player, index) => {
                server.assign(players[player % count].peer, index.as_ref().map(body))
            }
            Edit::Drive(index, input) => server.set_input(body(index), *input),
            Edit::Shove(index, impulse) => server.shove(body(index), *impulse),
            Edit::SetMotion(index, motion) => server.set_motion(body(index), *motion),
            Edit::Teleport(index, motion) => server.teleport(body(index), *motion),
            Edit::SetState(index, state) => server.set_state(body(index), state.clone()),
            Edit::Wind(wind) => server.set_shared(*wind),
            Edit::Focus(player, focus, is_all_seeing) => {
                let peer = players[player % count].peer;
                server.set_focus(peer, *focus).and(server.set_all_seeing(peer, *is_all_seeing))
            }
            Edit::Chat(player, message) => return players[player % count].chat(server, message),
            Edit::Input(player, input) => return players[player % count].input = *input,
            Edit::Freeze(player, time) => {
                return players[player % count].frozen_until = *now + *time;
            }
            Edit::Links(player, up, down) => {
                players[player % count].up.set_config(*up).unwrap();
                return players[player % count].down.set_config(*down).unwrap();
            }
        };
        assert!(result.is_ok() || server.digest() == digest, "a refusal changed the match");
    }

    /// Hands one side a datagram, as from a player's link.
    pub fn deliver(&mut self, player: usize, side: Side, bytes: &[u8]) -> Result<(), PacketError> {
        let player = &mut self.players[player];
        match side {
            Side::Server => self.server.handle_packet(self.now, player.peer, bytes),
            Side::Client => player.client.handle_packet(player.time(self.now), bytes),
        }
    }

    /// Runs a frame, and returns each datagram that was sent in it, with its player and its side.
    pub fn run_frame(
        &mut self,
        mut after_tick: impl FnMut(&mut Server<'static, Yard>),
    ) -> Vec<(usize, Side, Vec<u8>)> {
        self.now += self.frame;
        let (now, is_honest, mut sent) = (self.now, self.is_honest, Vec::new());
        for player in &mut self.players {
            while let Some(bytes) = player.up.receive(now) {
                let result = self.server.handle_packet(now, player.peer, bytes);
                assert!(result.is_ok() || !is_honest, "{result:?}");
            }
        }
        while self.server.step_if_due(now, &LEVEL) {
            after_tick(&mut self.server);
        }
        while let Some((peer, bytes)) = self.server.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            self.players[peer.index()].down.send(now, bytes);
            sent.push((peer.index(), Side::Client, bytes.to_vec()));
        }
        while let Some((peer, message)) = self.server.poll_message(&mut [0; MAX_MESSAGE_LEN]) {
            let expected = self.players[peer.index()].in_flight[Side::Server as usize].pop_front();
            assert!(expected.as_deref() == Some(message) || !is_honest, "a message was changed");
        }
        for (index, player) in self.players.iter_mut().enumerate() {
            let shot = self.server.rewind(player.peer).unwrap();
            shot.cast_ray(&LEVEL, Vec3::Y, Vec3::X * 9.0, Filter::ALL).unwrap();
            if now >= player.frozen_until {
                player.run_frame(now, is_honest);
                while let Some(bytes) = player.client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
                    player.up.send(now, bytes);
                    sent.push((index, Side::Server, bytes.to_vec()));
                }
            }
        }
        sent
    }
}

impl Player {
    /// Its own clock, whose microsecond stamps wrap a second in.
    pub fn time(&self, now: Duration) -> Duration {
        Duration::from_micros((1 << 32) - 1_000_000) + now.mul_f64(self.clock_rate)
    }

    pub fn poses(&self, now: Duration) -> Vec<(BodyId, WorldPose)> {
        self.client.poses(self.time(now)).collect()
    }

    fn chat(&mut self, server: &mut Server<'static, Yard>, message: &[u8]) {
        let results = [self.client.send_message(message), server.send_message(self.peer, message)];
        for (queue, _) in self.in_flight.iter_mut().zip(results).filter(|(_, sent)| sent.is_ok()) {
            queue.push_back(message.to_vec());
        }
    }

    fn run_frame(&mut self, now: Duration, is_honest: bool) {
        let time = self.time(now);
        while let Some(bytes) = self.down.receive(now) {
            let result = self.client.handle_packet(time, bytes);
            assert!(result.is_ok() || !is_honest, "{result:?}");
        }
        let result = self.client.advance(time, &LEVEL, |_| self.input);
        let is_slow_link = matches!(result, Err(ClientError::RoundTripTooLong { .. }));
        assert!(result.is_ok() || is_slow_link || !is_honest, "{result:?}");
        let desync = self.client.poll_desync();
        assert!(desync.is_none() || !is_honest, "{desync:?}");
        while let Some(message) = self.client.poll_message(&mut [0; MAX_MESSAGE_LEN]) {
            let expected = self.in_flight[Side::Client as usize].pop_front();
            assert!(expected.as_deref() == Some(message) || !is_honest, "a message was changed");
        }
        while let Some(event) = self.client.poll_view_event() {
            let is_news = match event {
                ViewEvent::Entered(id) => self.in_view.insert(id),
                ViewEvent::Left(id) => self.in_view.remove(&id),
                _ => true,
            };
            assert!(is_news, "{event:?} came twice");
        }
        self.poses(now).iter().for_each(|(_, pose)| assert_drawable(pose));
    }
}

pub fn assert_drawable(pose: &WorldPose) {
    let norm: f32 = pose.rotation.to_array().iter().map(|part| part * part).sum();
    assert!(pose.position.is_finite() && (norm - 1.0).abs() < 0.01, "{pose:?}");
}
