//! A match that is played once, and can then be replayed to a client alone.

use std::collections::VecDeque;
use std::hint::black_box;
use std::time::{Duration, Instant};

use super::release::Tick;
use super::release::game::Game;
use super::release::geometry::Level;
use super::release::net::{Capacity, Client, ClientConfig, MAX_DATAGRAM, PeerId, Server};
use super::release::world::BodyId;

/// Each way, which makes a round trip of 400 ms.
const DELAY_FRAMES: usize = 12;

type Datagrams = Vec<Vec<u8>>;

/// One client, with all that it was given in each of its frames.
pub struct Seat<G: Game + 'static> {
    pub client: Client<'static, G>,
    peer: PeerId,
    frames: Vec<(Datagrams, G::Input)>,
    up: VecDeque<Datagrams>,
    down: VecDeque<Datagrams>,
}

/// A server and its clients, each with 60 frames a second.
pub struct Session<'l, G: Game + 'static> {
    pub server: Server<'static, G>,
    pub seats: Vec<Seat<G>>,
    level: &'l Level<'l>,
    frame: u32,
}

fn time_of(frame: u32) -> Duration {
    Duration::from_secs(1) * frame / 60
}

fn client<G: Game>(game: G) -> Client<'static, G> {
    Client::new(game, ClientConfig::new(), Capacity::new()).unwrap()
}

/// All that a client does in a frame. `input` is asked for each tick.
fn run_client<G: Game>(
    client: &mut Client<'_, G>,
    (now, level): (Duration, &Level<'_>),
    received: &Datagrams,
    input: impl FnMut(Tick) -> G::Input,
    mut send: impl FnMut(&[u8]),
) {
    received.iter().for_each(|datagram| client.handle_packet(now, datagram).unwrap());
    client.advance(now, level, input).unwrap();
    while let Some(datagram) = client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
        send(datagram);
    }
    client.poses(now).for_each(|pose| _ = black_box(pose));
}

impl<'l, G: Game + Clone + 'static> Session<'l, G> {
    /// Each of `players` gets a client.
    pub fn new(mut server: Server<'static, G>, players: &[BodyId], level: &'l Level<'l>) -> Self {
        let seat = |&body| {
            let peer = server.add_peer().unwrap();
            server.assign(peer, Some(body)).unwrap();
            let [up, down] = [(); 2].map(|()| VecDeque::from(vec![Vec::new(); DELAY_FRAMES]));
            Seat { client: client(server.game().clone()), peer, frames: Vec::new(), up, down }
        };
        let seats = players.iter().map(seat).collect();
        Self { server, seats, level, frame: 0 }
    }

    /// `choose` gives each seat's input for the frame, and `note` is told each tick that it is used for.
    pub fn run_frame(
        &mut self,
        mut choose: impl FnMut(usize, &Client<'_, G>) -> G::Input,
        mut note: impl FnMut(usize, Tick, G::Input),
    ) {
        let now = time_of(self.frame);
        for seat in &mut self.seats {
            for datagram in seat.up.pop_front().unwrap() {
                self.server.handle_packet(now, seat.peer, &datagram).unwrap();
            }
            seat.down.push_back(Vec::new());
        }
        self.server.advance(now, self.level);
        while let Some((peer, datagram)) = self.server.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            self.seats[peer.index()].down[DELAY_FRAMES].push(datagram.to_vec());
        }
        for (index, seat) in self.seats.iter_mut().enumerate() {
            let (received, mut sent) = (seat.down.pop_front().unwrap(), Vec::new());
            let input = choose(index, &seat.client);
            let give = |tick| {
                note(index, tick, input);
                input
            };
            let send = |datagram: &[u8]| sent.push(datagram.to_vec());
            run_client(&mut seat.client, (now, self.level), &received, give, send);
            seat.up.push_back(sent);
            seat.frames.push((received, input));
        }
        self.frame += 1;
    }

    /// The time of each frame of a seat's client, after the first `skipped`.
    pub fn replay(&self, seat: usize, skipped: u32) -> Vec<Duration> {
        let (seat, mut client) = (&self.seats[seat], client(self.server.game().clone()));
        let frames = (0..).zip(&seat.frames).map(|(frame, (received, input))| {
            let (clock, moment) = (Instant::now(), (time_of(frame), self.level));
            run_client(&mut client, moment, received, |_| *input, |it| _ = black_box(it));
            clock.elapsed()
        });
        let times = frames.skip(skipped as usize).collect();
        assert_eq!(client.stats(), seat.client.stats(), "the replay must do the work of the match");
        times
    }
}
