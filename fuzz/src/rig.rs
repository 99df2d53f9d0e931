//! A server and its clients on simulated links, and the things that a host may do to them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::LazyLock;
use std::time::Duration;

use backspin::Tick;
use backspin::control::SkaterInput;
use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::interest::InterestConfig;
use backspin::math::{Vec3, WorldPose};
use backspin::net::*;
use backspin::world::{BodyId, Filter, Joint, WorldConfig};

use crate::draw::Draw;
use crate::game::{self, Kind, Shared, State, Yard};
use crate::spawning::{CHILD_KINDS, Register};

pub static LEVEL: LazyLock<Level<'static>> = LazyLock::new(game::level);
/// With all that their quotas reserve.
pub const MOST_BODIES: usize = 48;
const MOST_KINDS: usize = 12 + CHILD_KINDS.len();
pub const MOST_PARTS: usize = 60 + 4 * Joint::PART_SLOTS;
pub const CAPACITY: Capacity = Capacity::new()
    .with_bodies(MOST_BODIES)
    .with_visible(MOST_BODIES)
    .with_peers(2)
    .with_kinds(MOST_KINDS)
    .with_parts(MOST_PARTS);

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// What a match starts from.
#[derive(Clone, Debug)]
pub struct Setup {
    pub server: ServerConfig,
    /// In kbit/s.
    pub budget: u32,
    frame: Duration,
    /// Each client's settings, how fast its clock runs, and its slots for kinds and for parts.
    clients: Vec<(ClientConfig, f64, [usize; 2])>,
    pub capacity: Capacity,
    pub edits: Vec<Edit>,
}

/// A change that a host, a player or the network makes between frames. Bodies and players are
/// counted round, so that each number names one.
#[derive(Clone, Debug)]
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
    Refit(usize, Kind, State),
    Wind(f32),
    Truce,
    Focus(usize, Vec3, bool),
    /// Sends a message each way.
    Chat(usize, Vec<u8>),
    Links(usize, LinkConfig, LinkConfig),
    /// The client is not called for so long.
    Freeze(usize, Duration),
    /// Nothing is called for so long.
    Stall(Duration),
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
    /// The bodies that have entered its view and not left, each with the kind that it was last said to have.
    pub in_view: BTreeMap<BodyId, Kind>,
    /// It has fewer part slots than the server.
    is_short_of_parts: bool,
}

pub struct Rig {
    pub server: Server<'static, Yard>,
    pub players: Vec<Player>,
    pub now: Duration,
    pub frame: Duration,
    /// While every datagram is real, none may be refused, and messages must come as they were sent.
    pub is_honest: bool,
    register: Register,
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
            let kinds = draw.pick(&[MOST_KINDS, MOST_KINDS, MOST_KINDS, 5, 6]);
            // The fewest are just enough for its own body, if that has a joint.
            let few = Joint::PART_SLOTS;
            let parts = draw.pick(&[MOST_PARTS, MOST_PARTS, MOST_PARTS, few, few + 5]);
            (config, draw.pick(&[1.0, 0.99, 1.01]), [kinds, parts])
        };
        let clients: Vec<_> = (0..=draw.below(2)).map(|_| client(draw)).collect();
        let gunner = |draw: &mut Draw| Edit::Spawn(Kind::Gunner, State::default(), motion(draw));
        let mut edits = draw.list(clients.len(), gunner);
        edits.extend((0..=draw.below(6)).map(|_| Edit::spawn(draw)));
        edits.extend((0..clients.len()).map(|index| Edit::Assign(index, Some(index))));
        edits.extend((0..clients.len()).map(|index| Edit::Input(index, game::input(draw))));
        let frame = Duration::from_secs(1) / draw.pick(&[tick_rate.into(), 17, 25, 72]);
        // A gunner reserves 12 bodies and 4 parts.
        let bodies = draw.pick(&[MOST_BODIES, MOST_BODIES, 25, 13, 4]);
        let capacity = CAPACITY
            .with_bodies(bodies)
            .with_parts(draw.pick(&[MOST_PARTS, MOST_PARTS, 12, 44]))
            .with_visible(draw.pick(&[bodies, bodies, bodies, 3, 7]))
            .with_predicted(draw.pick(&[bodies, bodies, 4, 9]));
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
        let index = draw.below(12);
        match draw.below(22) {
            0 | 1 => Self::Input(index, game::input(draw)),
            2 | 3 => Self::spawn(draw),
            4 => Self::Despawn(index),
            5 => Self::Assign(index, draw.below(12).checked_sub(1)),
            6 => Self::Drive(index, game::input(draw)),
            7 => Self::Shove(index, draw.vector(1.0) * draw.mostly(5.0, 0.1, 1e5)),
            8 => Self::SetMotion(index, motion(draw)),
            9 => Self::Teleport(index, motion(draw)),
            10 => Self::SetState(index, State::draw(draw)),
            11 => Self::Wind(draw.signed()),
            12 => Self::Focus(index, draw.vector(12.0), draw.any()),
            13 => Self::Chat(index, vec![draw.any(); draw.pick(&[0, 1, 100, MAX_MESSAGE_LEN])]),
            14 => Self::Freeze(index, ms(draw.pick(&[100, 500, 3000]))),
            15 | 16 => Self::Refit(index, Kind::draw(draw), State::draw(draw)),
            17 => Self::Stall(ms(draw.pick(&[100, 300, 3000]))),
            18 | 19 => Self::Drive(index, game::input(draw)),
            _ => Self::Links(index, link(draw), link(draw)),
        }
    }
}

impl Rig {
    pub fn new(setup: &Setup) -> Self {
        let mut server = Server::new(Yard, setup.server, setup.capacity).unwrap();
        let join = |&(config, clock_rate, [kinds, parts]): &(_, _, [usize; 2])| Player {
            client: Client::new(Yard, config, setup.capacity.with_kinds(kinds).with_parts(parts))
                .unwrap(),
            peer: server.add_peer().unwrap(),
            clock_rate,
            up: Link::new(LinkConfig::new().with_seed(1)).unwrap(),
            down: Link::new(LinkConfig::new().with_seed(2)).unwrap(),
            frozen_until: Duration::ZERO,
            input: SkaterInput::default(),
            in_flight: Default::default(),
            in_view: BTreeMap::new(),
            is_short_of_parts: parts < MOST_PARTS,
        };
        let players = setup.clients.iter().map(join).collect();
        let (now, register) = (Duration::ZERO, Register::default());
        let mut rig = Self { server, players, now, frame: setup.frame, is_honest: true, register };
        setup.edits.iter().for_each(|edit| _ = rig.apply(edit));
        rig
    }

    /// Returns whether the edit was accepted. None is made to a phantom or a wisp.
    pub fn apply(&mut self, edit: &Edit) -> bool {
        let ids = self.server.world().bodies().map(|body| body.id());
        let ids: Vec<_> = ids.filter(|&id| !self.server.kind(id).unwrap().is_unearthly()).collect();
        let body =
            |index: &usize| ids.get(index % ids.len().max(1)).copied().unwrap_or(BodyId(999));
        let Self { server, players, now, .. } = self;
        let (count, digest) = (players.len(), server.digest());
        let result = match edit {
            Edit::Spawn(kind, state, motion) => {
                server.spawn(kind.clone(), state.clone(), *motion).map(drop)
            }
            Edit::Despawn(index) => server.despawn(body(index)),
            Edit::Assign(player, index) => {
                server.assign(players[player % count].peer, index.as_ref().map(body))
            }
            Edit::Drive(index, input) => server.set_input(body(index), *input),
            Edit::Shove(index, impulse) => server.shove(body(index), *impulse),
            Edit::SetMotion(index, motion) => server.set_motion(body(index), *motion),
            Edit::Teleport(index, motion) => server.teleport(body(index), *motion),
            Edit::SetState(index, state) => {
                let mut state = state.clone();
                state.origin = server.state(body(index)).and_then(|old| old.origin);
                server.set_state(body(index), state)
            }
            Edit::Refit(index, kind, state) => {
                server.set_kind(body(index), kind.clone(), state.clone())
            }
            Edit::Wind(wind) => server.set_shared(Shared { wind: *wind, ..*server.shared() }),
            Edit::Truce => server.set_shared(Shared { is_truce: true, ..*server.shared() }),
            Edit::Focus(player, focus, is_all_seeing) => {
                let peer = players[player % count].peer;
                server.set_focus(peer, *focus).and(server.set_all_seeing(peer, *is_all_seeing))
            }
            Edit::Chat(player, message) => {
                players[player % count].chat(server, message);
                Ok(())
            }
            Edit::Input(player, input) => {
                players[player % count].input = *input;
                Ok(())
            }
            Edit::Freeze(player, time) => {
                players[player % count].frozen_until = *now + *time;
                Ok(())
            }
            Edit::Stall(time) => {
                *now += *time;
                Ok(())
            }
            Edit::Links(player, up, down) => {
                players[player % count].up.set_config(*up).unwrap();
                players[player % count].down.set_config(*down).unwrap();
                Ok(())
            }
        };
        assert!(result.is_ok() || server.digest() == digest, "a refusal changed the match");
        result.is_ok()
    }

    /// Runs one tick of the server alone.
    pub fn step_server(&mut self) {
        self.server.step(self.now, &LEVEL);
        self.register.note_tick(&self.server);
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
            self.register.note_tick(&self.server);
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
                for &id in player.in_view.keys().filter(|_| is_honest) {
                    player.client.state(id).inspect(|state| self.register.note(id, state));
                }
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
        let is_cramped =
            matches!(result, Err(ClientError::TooFewParts { .. })) && self.is_short_of_parts;
        assert!(result.is_ok() || is_slow_link || is_cramped || !is_honest, "{result:?}");
        let desync = self.client.poll_desync();
        assert!(desync.is_none() || !is_honest, "{desync:?}");
        while let Some(message) = self.client.poll_message(&mut [0; MAX_MESSAGE_LEN]) {
            let expected = self.in_flight[Side::Client as usize].pop_front();
            assert!(expected.as_deref() == Some(message) || !is_honest, "a message was changed");
        }
        self.follow_view();
        let poses = self.poses(now);
        poses.iter().for_each(|(_, pose)| assert_drawable(pose));
        let drawn = || poses.iter().map(|(id, _)| (id, self.client.kind(*id).unwrap()));
        assert!(
            drawn().eq(&self.in_view) || !is_honest,
            "{:?} are drawn, and {:?} announced",
            drawn().collect::<Vec<_>>(),
            self.in_view
        );
    }

    fn follow_view(&mut self) {
        while let Some(event) = self.client.poll_view_event() {
            let kind = |id| self.client.kind(id).unwrap().clone();
            let is_in_turn = match event {
                ViewEvent::Entered(id) => self.in_view.insert(id, kind(id)).is_none(),
                ViewEvent::Refitted(id) => self.in_view.insert(id, kind(id)).is_some(),
                ViewEvent::Left(id) => self.in_view.remove(&id).is_some(),
                _ => true,
            };
            assert!(is_in_turn, "{event:?} came out of turn");
        }
    }
}

pub fn assert_drawable(pose: &WorldPose) {
    let norm: f32 = pose.rotation.to_array().iter().map(|part| part * part).sum();
    assert!(pose.position.is_finite() && (norm - 1.0).abs() < 0.01, "{pose:?}");
}
