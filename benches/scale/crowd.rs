//! The arena's crowd game, played once with real clients and then replayed to a server alone.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use arena::crowd::{Crowd, Rambler};
use arena::{Bot, Sample, View};
use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece};
use backspin::interest::Entity;
use backspin::math::Rng;
use backspin::net::{Capacity, Client, ClientConfig, MAX_DATAGRAM, PeerId, Server};

/// Ticks for all to join and pick up speed, and then ticks that are timed.
const WARM_UP_TICKS: u32 = 120;
const TIMED_TICKS: u32 = 120;
/// Each way, which makes a round trip of 100 ms.
const DELAY_TICKS: usize = 3;

type Datagrams = Vec<(usize, Vec<u8>)>;

pub fn level() -> Level<'static> {
    let corners: Vec<_> = Crowd.terrain().flatten().collect();
    let triangles: Vec<_> =
        (0..corners.len() as u32).step_by(3).map(|i| [i, i + 1, i + 2]).collect();
    let walls = Crowd.props().map(|prop| prop.piece());
    Level::new(&walls.chain([Piece::mesh(&corners, &triangles)]).collect::<Vec<_>>()).unwrap()
}

pub fn time_of(tick: u32) -> Duration {
    // Half a tick in, so that rounding never moves a tick into another frame.
    Duration::from_secs(1) * (2 * tick + tick.min(1)) / 120
}

fn capacity(players: usize) -> Capacity {
    Capacity::new().with_peers(players).with_bodies(players).with_visible(64).with_parts(0)
}

fn server(players: usize) -> (Server<'static, Crowd>, Vec<PeerId>) {
    let mut server = Server::new(Crowd, Crowd.server_config(), capacity(players)).unwrap();
    let mut rng = Rng::new(1);
    let admit = |spot| {
        let (peer, (role, state)) = (server.add_peer().unwrap(), Crowd.new_player(&mut rng));
        let body = server.spawn(role, state, Motion::at(spot)).unwrap();
        server.assign(peer, Some(body)).unwrap();
        peer
    };
    let peers = Crowd.spawns().take(players).map(admit).collect();
    (server, peers)
}

/// All that a server does in a tick.
fn serve(
    (server, peers): &mut (Server<'_, Crowd>, Vec<PeerId>),
    tick: u32,
    level: &Level<'_>,
    received: &Datagrams,
    mut send: impl FnMut(usize, &[u8]),
) {
    let now = time_of(tick);
    for (player, datagram) in received {
        server.handle_packet(now, peers[*player], datagram).unwrap();
    }
    server.advance(now, level);
    let mut buffer = [0; MAX_DATAGRAM];
    while let Some((peer, datagram)) = server.poll_transmit(&mut buffer) {
        send(peer.index(), datagram);
    }
}

/// A match between bots.
pub struct Recording {
    players: usize,
    /// What the server received before each tick.
    received: Vec<Datagrams>,
    bytes_sent: usize,
    /// The players at each timed tick.
    pub entities: Vec<Vec<Entity>>,
}

impl Recording {
    pub fn of_match(players: usize, level: &Level<'_>) -> Self {
        let mut host = server(players);
        let client = || Client::new(Crowd, ClientConfig::new(), capacity(players)).unwrap();
        let mut seats: Vec<_> = (0..players as u64).map(|n| (client(), Rambler::new(n))).collect();
        let mut received = vec![Datagrams::new(); DELAY_TICKS];
        let mut in_flight = VecDeque::from(received.clone());
        let (mut entities, mut bytes_sent) = (Vec::new(), 0);
        for tick in 0..WARM_UP_TICKS + TIMED_TICKS {
            let (now, mut down) = (time_of(tick), Datagrams::new());
            serve(&mut host, tick, level, &received[tick as usize], |player, datagram| {
                bytes_sent += datagram.len();
                down.push((player, datagram.to_vec()));
            });
            in_flight.push_back(down);
            for (player, datagram) in in_flight.pop_front().unwrap() {
                seats[player].0.handle_packet(now, &datagram).unwrap();
            }
            let mut up = Datagrams::new();
            for (player, (client, bot)) in seats.iter_mut().enumerate() {
                play(client, bot, now, level);
                while let Some(datagram) = client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
                    up.push((player, datagram.to_vec()));
                }
            }
            received.push(up);
            entities.extend((tick >= WARM_UP_TICKS).then(|| entities_of(&host.0)));
        }
        Self { players, received, bytes_sent, entities }
    }

    /// The mean time of a server's tick, from taking datagrams in to handing them out.
    pub fn replay(&self, level: &Level<'_>) -> Duration {
        let mut host = server(self.players);
        let (mut clock, mut bytes_sent) = (Instant::now(), 0);
        for (tick, received) in (0..WARM_UP_TICKS + TIMED_TICKS).zip(&self.received) {
            if tick == WARM_UP_TICKS {
                clock = Instant::now();
            }
            serve(&mut host, tick, level, received, |_, datagram| bytes_sent += datagram.len());
        }
        assert_eq!(bytes_sent, self.bytes_sent, "the replay must do the work of the match");
        clock.elapsed() / TIMED_TICKS
    }

    /// The bytes that the server allocates.
    pub fn memory(&self) -> f64 {
        allocation_counter::measure(|| drop(server(self.players))).bytes_max as f64
    }
}

fn play(client: &mut Client<'_, Crowd>, bot: &mut Rambler, now: Duration, level: &Level<'_>) {
    let world = client.world();
    let me = client.body().and_then(|id| world.body(id).ok());
    let input = me.map(|me| bot.play(&View { level, world, me, home: me.position().to_vec3() }));
    client.advance(now, level, |_| input.unwrap_or_default()).unwrap();
}

fn entities_of(server: &Server<'_, Crowd>) -> Vec<Entity> {
    let entity = |body: &backspin::world::Body| {
        let role = server.kind(body.id()).unwrap();
        let entity = Entity::new(body.id().0, body.position()).with_velocity(body.velocity());
        let entity = entity.with_radius(body.bounding_radius());
        entity.with_team(Some(role.team)).with_stealth(role.is_stealthed)
    };
    server.world().bodies().map(entity).collect()
}
