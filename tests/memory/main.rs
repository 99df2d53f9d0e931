//! Large worlds and servers run on a small stack, and allocate only when they are built.
//!
//! This is a binary of its own because it replaces the global allocator.

mod parts;
#[path = "../cross/src/scenes/spawns.rs"]
mod spawns;

use std::time::Duration;

use allocation_counter::measure;
use backspin::Lender;
use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game};
use backspin::geometry::Level;
use backspin::math::{Digest, Rng, Vec3};
use backspin::net::*;
use backspin::replay::*;
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

// The scene of spawns looks for these two.
type Outcome = Result<(), Box<dyn std::error::Error>>;

fn require(holds: bool, or_else: &str) -> Outcome {
    if holds { Ok(()) } else { Err(or_else.into()) }
}

struct Marbles;

impl Game for Marbles {
    type Input = BallInput;
    type State = BallState;
    type Kind = u8;
    type Shared = ();

    fn body(&self, mass: &u8, _: &BallState, out: &mut BodyBuilder) {
        out.mass(f32::from(*mass));
    }

    fn control(&self, cx: &mut Control<Self>, _: &u8, state: &mut BallState, input: BallInput) {
        BallController::new().drive(&mut cx.body_mut(), state, input).unwrap();
    }
}

/// Lends for ever, until it has lent this many more runs.
struct Leak(u32);

impl<'a> Lender<'a> for Leak {
    fn lend<T: 'a>(&mut self, count: usize, empty: impl FnMut() -> T) -> Option<&'a mut [T]> {
        self.0 = self.0.checked_sub(1)?;
        Some(std::iter::repeat_with(empty).take(count).collect::<Vec<_>>().leak())
    }
}

fn on_a_small_stack(run: fn()) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

/// A ball in a square grid with gaps of 20 cm, moving fast enough to hit its neighbours.
fn in_grid(place: u32, side: u32) -> Motion {
    let [x, z] = [place % side, place / side].map(|step| step as f32 * 1.2);
    Motion::at(Vec3::new(x, 0.5, z)).with_velocity(Rng::new(place.into()).direction() * 4.0)
}

/// Plays `frames` frames with a round trip of one frame, and a respawn in the middle.
fn play(
    server: &mut Server<'_, Marbles>,
    clients: &mut [(PeerId, Client<'_, Marbles>)],
    level: &Level<'_>,
    frames: u32,
) {
    for (place, &(peer, _)) in (0..).zip(clients.iter()) {
        let ball = server.spawn(1 + place as u8 % 3, BallState::default(), in_grid(place, 8));
        server.assign(peer, Some(ball.unwrap())).unwrap();
    }
    let mut buffer = [0; MAX_DATAGRAM];
    for frame in 0..frames {
        let now = Duration::from_secs(1) * frame / 60;
        if frame == frames / 2 {
            server.despawn(BodyId(0)).unwrap();
            let ball = server.spawn(9, BallState::default(), Motion::at(Vec3::Y * 3.0)).unwrap();
            server.assign(clients[0].0, Some(ball)).unwrap();
        }
        server.advance(now, level);
        while let Some((peer, bytes)) = server.poll_transmit(&mut buffer) {
            clients[peer.index()].1.handle_packet(now, bytes).unwrap();
        }
        for (peer, client) in clients.iter_mut() {
            let swerve = Rng::new(frame.into()).direction();
            client.advance(now, level, |_| BallInput::tilted(swerve.x, swerve.z)).unwrap();
            while let Some(bytes) = client.poll_transmit(&mut buffer) {
                server.handle_packet(now, *peer, bytes).unwrap();
            }
        }
    }
}

#[test]
fn a_world_takes_at_most_1500_bytes_for_each_body() {
    // At powers of four, the broad phase has no node that is part empty.
    let [few, many] = [1024, 4096]
        .map(|count| measure(|| drop(World::new(WorldConfig::new(), count).unwrap())).bytes_max);
    assert!(many - few <= 1500 * (4096 - 1024), "{} for each", (many - few) / 3072);
}

#[test]
fn a_world_of_4096_bodies_allocates_only_when_it_is_built() {
    on_a_small_stack(|| {
        let level = Level::floor(Material::DEFAULT).unwrap();
        let mut world = World::new(WorldConfig::new(), 4096).unwrap();
        let (mut saved, mut events) = (vec![0; 4096 * 400], 0);
        let allocations = measure(|| {
            for id in 0..4096 {
                world.insert(BodyId(id), &BodyBuilder::new(), in_grid(id, 64)).unwrap();
            }
            for _ in 0..8 {
                world.step(&level);
                events += world.events().filter(|event| event.other.is_some()).count();
            }
            let (len, digest) = (world.save(&mut saved).unwrap(), world.digest());
            world.remove(BodyId(7)).unwrap();
            world.restore(&saved[..len]).unwrap();
            assert_eq!(world.digest(), digest);
        });
        assert_eq!(allocations.count_total, 0);
        assert!(events > 1000);
    });
}

#[test]
fn a_server_with_64_clients_allocates_only_when_it_is_built() {
    on_a_small_stack(|| {
        let level = Level::floor(Material::DEFAULT).unwrap();
        let capacity = Capacity::new().with_bodies(4096).with_peers(64);
        let mut server = Server::new(Marbles, ServerConfig::new(), capacity).unwrap();
        let client = || Client::new(Marbles, ClientConfig::new(), capacity).unwrap();
        let mut clients: Vec<_> = (0..64).map(|_| (server.add_peer().unwrap(), client())).collect();
        assert_eq!(measure(|| play(&mut server, &mut clients, &level, 20)).count_total, 0);
        for (peer, client) in &clients {
            assert_eq!(client.body(), server.body_of(*peer));
            assert!(client.stats().corrections > 0 && client.stats().ticks_replayed > 0);
            assert!(server.peer_stats(*peer).unwrap().inputs_used > 10);
        }
    });
}

#[test]
fn memory_per_peer_follows_the_view_and_not_the_world() {
    let bytes = |capacity| {
        measure(|| drop(Server::new(Marbles, ServerConfig::new(), capacity).unwrap())).bytes_total
    };
    let per_peer = |bodies, visible| {
        let capacity = Capacity::new().with_bodies(bodies).with_visible(visible);
        bytes(capacity.with_peers(2)) - bytes(capacity.with_peers(1))
    };
    assert_eq!(per_peer(4096, 64), per_peer(64, 64));
    let visible_body = (per_peer(4096, 1064) - per_peer(4096, 64)) / 1000;
    let peer = per_peer(4096, 64) - 64 * visible_body;
    assert!(peer <= 89_000 && visible_body <= 160, "{peer} and {visible_body}");
}

#[test]
fn borrowed_memory_plays_the_same_match_as_owned_even_when_reused() {
    let level = Level::floor(Material::DEFAULT).unwrap();
    let outcome = |mut server: Server<'_, Marbles>, [first, second]: [Client<'_, Marbles>; 2]| {
        let mut clients = [first, second].map(|client| (server.add_peer().unwrap(), client));
        play(&mut server, &mut clients, &level, 90);
        (server.digest(), clients.map(|(_, client)| client.stats()))
    };
    let (server_config, client_config) = (ServerConfig::new(), ClientConfig::new());
    let capacity = Capacity::new().with_visible(4).with_kinds(4).with_parts(0);
    let owned = outcome(
        Server::new(Marbles, server_config, capacity).unwrap(),
        [(); 2].map(|()| Client::new(Marbles, client_config, capacity).unwrap()),
    );
    assert!(owned.1[0].corrections > 0);

    let client = |runs| Client::new_from(Marbles, client_config, capacity, &mut Leak(runs));
    let server = Server::new_from(Marbles, server_config, capacity, &mut Leak(99)).unwrap();
    assert_eq!(outcome(server, [99, 99].map(|runs| client(runs).unwrap())), owned);
    assert_eq!(client(3).err(), Some(ClientError::OutOfMemory));

    let mut server = Box::new(ServerMemory::<Marbles, 4, 2>::new());
    let [mut first, mut second] = [(); 2].map(|()| Box::new(ClientMemory::<Marbles, 4>::new()));
    let allocations = measure(|| {
        for _ in 0..2 {
            let borrowed = outcome(
                Server::new_in(Marbles, server_config, &mut server).unwrap(),
                [&mut first, &mut second]
                    .map(|it| Client::new_in(Marbles, client_config, it).unwrap()),
            );
            assert_eq!(borrowed, owned);
        }
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn recording_checking_and_playing_in_borrowed_memory_allocate_nothing() {
    let level = Level::floor(Material::DEFAULT).unwrap();
    let mut memory = Box::new(ServerMemory::<Marbles, 4, 2>::new());
    let mut client = Box::new(ClientMemory::<Marbles, 4>::new());
    let mut stage = Box::new(PlaybackMemory::<Marbles, 4>::new());
    let (mut slots, [mut tape, mut ring, mut states]) = ([TrackSlot::EMPTY; 4], [[0; 8192]; 3]);
    let allocations = measure(|| {
        let mut server = Server::new_in(Marbles, ServerConfig::new(), &mut memory).unwrap();
        let recorder = Recorder::new_in(RecorderConfig::new(), &mut slots, &mut tape).unwrap();
        server.start_recording(recorder, &level).unwrap();
        server.start_self_check(SelfCheck::new_in(2, &mut states).unwrap());
        let client = Client::new_in(Marbles, ClientConfig::new(), &mut client).unwrap();
        let mut clients = [(server.add_peer().unwrap(), client)];
        play(&mut server, &mut clients, &level, 90);
        server.stop_recording();

        let mut cam = KillCam::new_in(Duration::from_secs(10), &mut ring).unwrap();
        cam.push(server.poll_recording().unwrap().unwrap()).unwrap();
        let recording = Recording::open(cam.clip()).unwrap();
        assert!(Ghost::new(recording.clone(), BodyId(1)).unwrap().pose(Duration::MAX).is_some());
        let mut playback = Playback::new_in(Marbles, recording, &level, &mut stage).unwrap();
        playback.verify(&level, |_| {}).unwrap();
        assert_eq!((playback.digest(), server.self_check()), (server.digest(), Ok(())));
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn spawns_splits_and_a_refit_are_predicted_recorded_and_played_without_allocating() {
    let play = || measure(|| spawns::spawns(&mut Rng::new(1), &mut Digest::new()).unwrap());
    // The scene keeps all its memory on the stack.
    let thread = std::thread::Builder::new().stack_size(16 << 20).spawn(play).unwrap();
    assert_eq!(thread.join().unwrap().count_total, 0);
}

#[test]
fn clients_and_bodies_take_the_documented_memory() {
    let client = size_of::<ClientMemory<Marbles, 0>>();
    let known_body = (size_of::<ClientMemory<Marbles, 100, 0, 0, 128, 0>>() - client) / 100;
    let predicted_body = (size_of::<ClientMemory<Marbles, 0, 0, 0, 128, 100>>() - client) / 100;
    let body = size_of::<ServerMemory<Marbles, 100, 0, 0, 0>>() / 100;
    let beside_world = body - size_of::<backspin::world::WorldMemory<100>>() / 100;
    let sizes = [client, known_body, predicted_body, beside_world];
    let limits = [120_000, 800, 13_500, 4700];
    assert!(sizes.iter().zip(limits).all(|(size, limit)| *size <= limit), "{sizes:?}");
}
