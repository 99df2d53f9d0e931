//! A gunner who shoots a rock to pieces and is refitted, across a bad link and on record.
//!
//! `tests/memory` plays it too, and counts the allocations.

use core::time::Duration;

use backspin::dynamics::Motion;
use backspin::game::{Control, Game, Quota, React};
use backspin::geometry::{Level, Part, Shape};
use backspin::math::{Digest, Pose, Rng, Vec3};
use backspin::net::{
    Client, ClientConfig, ClientMemory, Link, LinkConfig, LinkSlot, MAX_DATAGRAM, Server,
    ServerConfig, ServerMemory, ViewEvent,
};
use backspin::replay::{Playback, PlaybackMemory, Recorder, RecorderConfig, Recording, TrackSlot};
use backspin::world::{BodyBuilder, EventKind, WorldConfig};

use super::{Outcome, require};

const BODIES: usize = 16;
const KINDS: usize = 4;
const PARTS: usize = 48;
const WORLD: WorldConfig = WorldConfig::new().with_gravity(Vec3::ZERO);
const LINK: LinkConfig = LinkConfig::new().with_delay(Duration::from_millis(50)).with_loss(0.1);

// The kinds.
const SHOT: u8 = 0;
const GUNNER: u8 = 1;
const HEAVY_GUNNER: u8 = 2;
const ROCK: u8 = 3;

struct Quarry;

impl Game for Quarry {
    /// Whether the trigger is held.
    type Input = bool;
    /// Which of a row of balls a rock has: the first, and the one after the last.
    type State = (u8, u8);
    type Kind = u8;
    type Shared = ();

    fn body(&self, kind: &u8, &(first, end): &(u8, u8), out: &mut BodyBuilder) {
        let ball = |place: u8| {
            Part::new(Shape::Sphere { radius: 1.0 }, Pose::at(Vec3::Z * f32::from(place)), 20.0)
        };
        match *kind {
            SHOT => out.sphere(0.1).mass(0.1),
            ROCK => out.compound((first..end).map(ball)),
            _ => out.cuboid(Vec3::splat(0.3 * f32::from(*kind))),
        };
    }

    fn max_parts(&self, kind: &u8) -> Option<usize> {
        (*kind == ROCK).then_some(4)
    }

    fn child_kinds(&self) -> impl IntoIterator<Item = u8> {
        [SHOT]
    }

    fn quota(&self, parent: &u8, child: &u8) -> Quota {
        match (*parent, *child) {
            (GUNNER | HEAVY_GUNNER, SHOT) => Quota::new(1).with_interval(10).with_lifetime(30),
            (ROCK, ROCK) => Quota::new(2).with_generations(2),
            _ => Quota::NONE,
        }
    }

    fn control(&self, cx: &mut Control<Self>, _: &u8, _: &mut (u8, u8), is_firing: bool) {
        if is_firing {
            let aim = Vec3::Z + Rng::new(cx.tick().0.into()).direction() * 0.03;
            let muzzle = Motion::at(cx.body().position() + aim).with_velocity(aim * 60.0);
            // The quota is the rate of fire.
            let _ = cx.spawn(&SHOT, (0, 0), muzzle);
        }
    }

    fn react(&self, cx: &mut React<Self>, kind: &u8, (first, end): &mut (u8, u8)) {
        let is_hit = cx.events().any(|event| matches!(event.kind, EventKind::Hit { .. }));
        let middle = (*first + *end) / 2;
        if is_hit && *kind == SHOT {
            cx.despawn();
        } else if is_hit && middle > *first && cx.split((*first, middle)).is_ok() {
            *first = middle;
        }
    }
}

/// Every byte that is sent and recorded, and every pose that the client draws.
pub fn spawns(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let (mut tracks, mut tape) = ([TrackSlot::EMPTY; BODIES], [0; 64 << 10]);
    let mut memory = ServerMemory::<_, BODIES, 1, BODIES, KINDS, PARTS>::new();
    let mut server = Server::new_in(Quarry, ServerConfig::new().with_world(WORLD), &mut memory)?;
    let recorder = Recorder::new_in(RecorderConfig::new(), &mut tracks, &mut tape)?;
    server.start_recording(recorder, &Level::empty())?;
    play(&mut server, rng, digest)?;
    let ids = server.world().bodies().map(|body| body.id());
    let rocks = ids.filter(|&id| server.kind(id) == Some(&ROCK)).count();
    require(rocks > 2, "the rock did not break twice")?;

    let live = server.digest();
    server.stop_recording();
    let file = server.poll_recording()?.unwrap_or_default();
    digest.write_bytes(file).write_u64(live);
    let (mut stage, level) = (PlaybackMemory::<_, BODIES, KINDS, PARTS>::new(), Level::empty());
    let mut playback = Playback::new_in(Quarry, Recording::open(file)?, &level, &mut stage)?;
    playback.verify(&level, |_| {})?;
    require(playback.digest() == live, "the playback ends otherwise than the match")
}

fn play(server: &mut Server<'_, Quarry>, rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let mut memory = ClientMemory::<_, BODIES, KINDS, PARTS>::new();
    let mut client = Client::new_in(Quarry, ClientConfig::new().with_world(WORLD), &mut memory)?;
    let [mut up, mut down] = [const { [LinkSlot::EMPTY; 16] }; 2];
    let mut up = Link::new_in(LINK.with_seed(rng.next_u64()), &mut up)?;
    let mut down = Link::new_in(LINK.with_seed(rng.next_u64()), &mut down)?;
    let (peer, gunner) = (server.add_peer()?, server.spawn(GUNNER, (0, 0), Motion::default())?);
    server.assign(peer, Some(gunner))?;
    server.spawn(ROCK, (0, 4), Motion::at(Vec3::Z * 12.0))?;

    let (level, mut buffer) = (Level::empty(), [0; MAX_DATAGRAM]);
    let (mut foreseen_shots, mut refits) = (0, 0);
    for frame in 0..180 {
        let now = Duration::from_secs(1) * frame / 60;
        if frame == 100 {
            server.set_kind(gunner, HEAVY_GUNNER, (0, 0))?;
        }
        while let Some(datagram) = up.receive(now) {
            server.handle_packet(now, peer, datagram)?;
        }
        server.advance(now, &level);
        while let Some((_, datagram)) = server.poll_transmit(&mut buffer) {
            digest.write_bytes(datagram);
            down.send(now, datagram);
        }
        while let Some(datagram) = down.receive(now) {
            client.handle_packet(now, datagram)?;
        }
        client.advance(now, &level, |_| true)?;
        while let Some(datagram) = client.poll_transmit(&mut buffer) {
            up.send(now, datagram);
        }
        while let Some(event) = client.poll_view_event() {
            let is_foreseen = matches!(event, ViewEvent::Entered(id) if server.kind(id).is_none());
            foreseen_shots += u32::from(is_foreseen);
            refits += u32::from(event == ViewEvent::Refitted(gunner));
        }
        for (id, pose) in client.poses(now) {
            digest.write(&(id, pose))?;
        }
    }
    require(client.stats().wrong_hashes == 0, "a hash was wrong")?;
    require(foreseen_shots > 5 && refits == 1, "too few shots were predicted, or no refit was seen")
}
