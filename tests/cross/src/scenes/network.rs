//! A match of pinball across a bad link.

use core::time::Duration;

use arena::pinball::{Chaser, Pinball};
use arena::{Bot, Sample, View};
use backspin::control::BallInput;
use backspin::geometry::{Level, LevelSlot};
use backspin::interest::InterestConfig;
use backspin::math::{Digest, Rng, Vec3};
use backspin::net::{
    Client, ClientConfig, ClientMemory, Link, LinkConfig, LinkSlot, MAX_DATAGRAM, PeerId,
    Relevance, Server, ServerMemory,
};
use backspin::world::BodyId;

use super::games::{LEVEL_SLOTS, level_of, populate};
use super::{Add, Outcome, require};

const PLAYERS: usize = 3;
const FRAME: Duration = Duration::from_millis(7);
const LINK: LinkConfig = LinkConfig::new()
    .with_delay(Duration::from_millis(60))
    .with_jitter(Duration::from_millis(15))
    .with_loss(0.1)
    .with_burst(2.0)
    .with_duplication(0.03)
    .with_reordering(0.05);

/// Every byte that the server and three clients send, and every pose that the clients draw.
pub fn datagrams(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let (mut slots, mut memory) =
        ([LevelSlot::EMPTY; LEVEL_SLOTS], ServerMemory::<_, 8, PLAYERS, 8, 8, 16>::new());
    let level = level_of(&Pinball::CENTRED, &mut slots)?;
    // A short view makes bodies go from hidden to seen to predicted, and back.
    let view = InterestConfig::new().with_view_distance(12.0, 14.0);
    let config = Pinball::CENTRED.server_config().with_interest(view).with_prediction_range(3.0);
    let mut server = Server::new_in(Pinball::CENTRED, config, &mut memory)?;
    let balls: [_; PLAYERS] = populate(&mut server, 4.0, rng)?;

    let mut memories = [SeatMemory::EMPTY; PLAYERS];
    let mut seats = heapless::Vec::<_, PLAYERS>::new();
    for (memory, ball) in memories.iter_mut().zip(balls) {
        seats.extend([Seat::new(&mut server, ball, memory, rng)?]);
    }

    let (mut buffer, mut relevances) = ([0; MAX_DATAGRAM], 0_u32);
    for frame in 0..1200 {
        let now = FRAME * frame;
        if frame == 600 {
            server.shove(balls[0], rng.direction() * 5.0)?;
            server.send_message(seats[1].peer, b"half time")?;
        }
        for seat in &mut seats {
            while let Some(datagram) = seat.up.receive(now) {
                server.handle_packet(now, seat.peer, datagram)?;
            }
        }
        server.advance(now, &level);
        while let Some((peer, datagram)) = server.poll_transmit(&mut buffer) {
            digest.write_bytes(datagram);
            seats[peer.index()].down.send(now, datagram);
        }
        for seat in &mut seats {
            seat.run_frame(now, &level, digest)?;
            for ball in server.world().bodies().filter(|_| seat.client.is_joined()) {
                relevances |= 1 << seat.client.relevance(ball.id()) as u32;
            }
        }
    }
    digest.write_u64(server.digest());

    for stats in seats.iter().map(|seat| seat.client.stats()) {
        digest.write_u64(stats.ticks_replayed).write_u64(stats.ping.as_nanos() as u64);
        require(
            stats.approvals > 0 && stats.corrections > 0,
            "a client was always right, or never",
        )?;
    }
    let wanted = [Relevance::Hidden, Relevance::Seen, Relevance::Predicted];
    require(wanted.iter().all(|&it| relevances >> it as u32 & 1 == 1), "a relevance never came up")
}

struct SeatMemory {
    client: ClientMemory<Pinball, 8, 8, 16>,
    links: [[LinkSlot; 32]; 2],
}

impl SeatMemory {
    const EMPTY: Self =
        Self { client: ClientMemory::new(), links: [const { [LinkSlot::EMPTY; 32] }; 2] };
}

/// A bot, its client, and their link to the server.
struct Seat<'a> {
    peer: PeerId,
    bot: Chaser,
    client: Client<'a, Pinball>,
    up: Link<'a>,
    down: Link<'a>,
}

impl<'a> Seat<'a> {
    fn new(
        server: &mut Server<'_, Pinball>,
        ball: BodyId,
        SeatMemory { client, links: [up, down] }: &'a mut SeatMemory,
        rng: &mut Rng,
    ) -> Outcome<Self> {
        let peer = server.add_peer()?;
        server.assign(peer, Some(ball))?;
        Ok(Self {
            peer,
            bot: Chaser::new(rng.next_u64()),
            client: Client::new_in(Pinball::CENTRED, ClientConfig::new(), client)?,
            up: Link::new_in(LINK.with_seed(rng.next_u64()), up)?,
            down: Link::new_in(LINK.with_seed(rng.next_u64()), down)?,
        })
    }

    fn run_frame(&mut self, now: Duration, level: &Level<'_>, digest: &mut Digest) -> Outcome {
        while let Some(datagram) = self.down.receive(now) {
            self.client.handle_packet(now, datagram)?;
        }
        let mut input = BallInput::default();
        if self.client.ticks_due(now) > 0
            && let Some(id) = self.client.body()
            && let Ok(me) = self.client.world().body(id)
        {
            input = self.bot.play(&View {
                level,
                world: self.client.world(),
                me,
                origin: level.origin(),
                home: Vec3::ZERO,
            });
        }
        self.client.advance(now, level, |_| input)?;

        let mut buffer = [0; MAX_DATAGRAM];
        while let Some(datagram) = self.client.poll_transmit(&mut buffer) {
            digest.write_bytes(datagram);
            self.up.send(now, datagram);
        }
        for (id, pose) in self.client.poses(now) {
            digest.add(id.0).add(pose.position).add(pose.rotation);
        }
        Ok(())
    }
}
