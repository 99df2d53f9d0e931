// The arena's crowd game, played once with real clients and then replayed to a server alone.
// `benches/netcode` includes this file for 0.1.0 too, so it uses only what both have,
// and takes a bot's view from the module above.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use arena::crowd::{Crowd, Rambler};
use arena::{Bot, Sample};
use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece};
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
    Duration::from_secs(1) * tick / 60
}

pub fn capacity(players: usize) -> Capacity {
    Capacity::new().with_peers(players).with_bodies(players).with_visible(64).with_parts(0)
}

fn server(players: usize, capacity: Capacity) -> (Server<'static, Crowd>, Vec<PeerId>) {
    let mut server = Server::new(Crowd, Crowd.server_config(), capacity).unwrap();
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
    capacity: Capacity,
    /// What the server received before each tick.
    received: Vec<Datagrams>,
    bytes_sent: usize,
}

impl Recording {
    /// `watch` is shown the server after each timed tick.
    pub fn of_match(
        (players, capacity): (usize, Capacity),
        level: &Level<'_>,
        mut watch: impl FnMut(&Server<'_, Crowd>),
    ) -> Self {
        let mut host = server(players, capacity);
        let client = || Client::new(Crowd, ClientConfig::new(), capacity).unwrap();
        let mut seats: Vec<_> = (0..players as u64).map(|n| (client(), Rambler::new(n))).collect();
        let mut received = vec![Datagrams::new(); DELAY_TICKS];
        let mut in_flight = VecDeque::from(received.clone());
        let mut bytes_sent = 0;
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
            if tick >= WARM_UP_TICKS {
                watch(&host.0);
            }
        }
        Self { players, capacity, received, bytes_sent }
    }

    /// The time of each tick of a server, from taking datagrams in to handing them out.
    pub fn replay(
        &self,
        level: &Level<'_>,
        prepare: impl FnOnce(&mut Server<'static, Crowd>),
    ) -> Vec<Duration> {
        let mut host = self.server();
        prepare(&mut host.0);
        let (mut times, mut bytes_sent) = (Vec::new(), 0);
        for (tick, received) in (0..WARM_UP_TICKS + TIMED_TICKS).zip(&self.received) {
            let clock = Instant::now();
            serve(&mut host, tick, level, received, |_, datagram| bytes_sent += datagram.len());
            times.push(clock.elapsed());
        }
        assert_eq!(bytes_sent, self.bytes_sent, "the replay must do the work of the match");
        times.split_off(WARM_UP_TICKS as usize)
    }

    /// Its server and the peers, as at the start.
    pub fn server(&self) -> (Server<'static, Crowd>, Vec<PeerId>) {
        server(self.players, self.capacity)
    }
}

fn play(client: &mut Client<'_, Crowd>, bot: &mut Rambler, now: Duration, level: &Level<'_>) {
    let world = client.world();
    let me = client.body().and_then(|id| world.body(id).ok());
    let input = me.map(|me| bot.play(&super::view(level, world, me)));
    client.advance(now, level, |_| input.unwrap_or_default()).unwrap();
}
