//! Compounds that grow by their rules, when the part slots run short.

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::game::{Control, Game};
use backspin::geometry::{Level, Part, Shape};
use backspin::interest::InterestConfig;
use backspin::math::{Pose, Vec3};
use backspin::net::*;
use backspin::replay::{Playback, Recorder, RecorderConfig, Recording, ReplayError};
use backspin::world::{BodyBuilder, BodyId, WorldError};

use crate::rig::{ms, round_trip};

const POOL: usize = 12;
/// The length that stands for more parts than any body may have.
const TOO_LONG: u8 = u8::MAX;
const CAPACITY: Capacity = Capacity::new().with_bodies(8).with_peers(1).with_parts(POOL);

/// Rows of balls. The input adds to the length, which is the state. The kind is the reservation.
struct Worms;

impl Game for Worms {
    type Input = i8;
    type State = u8;
    type Kind = Option<u8>;
    type Shared = ();

    fn body(&self, _: &Option<u8>, length: &u8, out: &mut BodyBuilder) {
        let ball = |at| Part::new(Shape::Sphere { radius: 0.5 }, Pose::at(Vec3::Z * at), 1.0);
        let count = if *length == TOO_LONG { 513 } else { u16::from(*length) };
        out.compound((0..count).map(f32::from).map(ball)).gravity_scale(0.0);
    }

    fn max_parts(&self, reserved: &Option<u8>) -> Option<usize> {
        reserved.map(usize::from)
    }

    fn control(&self, _: &mut Control<Self>, _: &Option<u8>, length: &mut u8, more: i8) {
        *length = length.saturating_add_signed(more);
    }

    fn guess(&self, _: i8, _: u32) -> i8 {
        0
    }
}

/// A recorded server, and a client that drives a worm of two parts and has slots to spare.
struct Farm {
    server: Server<'static, Worms>,
    client: Client<'static, Worms>,
    peer: PeerId,
    worm: BodyId,
    links: [Link<'static>; 2],
    millis: u64,
    sent: Vec<Vec<u8>>,
}

impl Farm {
    fn new(config: ServerConfig, reserved: Option<u8>) -> Self {
        let mut server = Server::new(Worms, config.with_prediction_range(20.0), CAPACITY).unwrap();
        let peer = server.add_peer().unwrap();
        let worm = server.spawn(reserved, 2, Motion::at(Vec3::ZERO)).unwrap();
        server.assign(peer, Some(worm)).unwrap();
        let recorder = Recorder::new(RecorderConfig::new(), CAPACITY).unwrap();
        server.start_recording(recorder, &Level::empty()).unwrap();
        let client = Client::new(Worms, ClientConfig::new(), CAPACITY.with_parts(100)).unwrap();
        let links = [(); 2].map(|()| Link::new(round_trip(200)).unwrap());
        Self { server, client, peer, worm, links, millis: 0, sent: Vec::new() }
    }

    fn spawn_far_off(&mut self, length: u8) -> Result<BodyId, ServerError> {
        let place = Vec3::X * 500.0 * self.server.world().len() as f32;
        self.server.spawn(None, length, Motion::at(place))
    }

    /// Plays for 1.5 s, with one tick of `more` a second in. Returns the worm's length, on which the
    /// client must have agreed all along.
    #[track_caller]
    fn grow(&mut self, more: i8) -> u8 {
        let Self { server, client, links: [up, down], .. } = self;
        let (level, press) = (Level::empty(), server.tick() + 60);
        for _ in 0..150 {
            self.millis += 10;
            let now = ms(self.millis);
            while let Some(bytes) = up.receive(now) {
                server.handle_packet(now, self.peer, bytes).unwrap();
            }
            server.advance(now, &level);
            while let Some((_, bytes)) = server.poll_transmit(&mut [0; MAX_DATAGRAM]) {
                down.send(now, bytes);
                self.sent.push(bytes.to_vec());
            }
            while let Some(bytes) = down.receive(now) {
                client.handle_packet(now, bytes).unwrap();
            }
            client.advance(now, &level, |tick| if tick == press { more } else { 0 }).unwrap();
            while let Some(bytes) = client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
                up.send(now, bytes);
            }
        }
        assert_eq!(client.world().len(), 1, "the others are too far off to be predicted");
        assert_eq!(client.state(self.worm), server.state(self.worm));
        assert_eq!(client.stats().corrections, 0);
        *server.state(self.worm).unwrap()
    }

    fn refusal(&self) -> WorldError {
        let (body, cause) = self.server.last_undone_change().unwrap();
        assert_eq!(body, self.worm);
        cause
    }

    fn file(&mut self) -> Vec<u8> {
        self.server.stop_recording();
        let mut file = Vec::new();
        while let Some(chunks) = self.server.poll_recording().unwrap() {
            file.extend_from_slice(chunks);
        }
        file
    }

    #[track_caller]
    fn assert_plays_back(&mut self) {
        let (file, level) = (self.file(), Level::empty());
        for parts in [POOL, 4096] {
            let mut playback = play(&file, parts);
            assert_eq!(playback.verify(&level, |_| {}), Ok(()));
            playback.seek(Tick(1), &level).and(playback.seek(self.server.tick(), &level)).unwrap();
            assert_eq!((playback.fallback(), playback.digest()), (None, self.server.digest()));
        }
    }
}

fn play(file: &[u8], parts: usize) -> Playback<'static, Worms, &[u8]> {
    let recording = Recording::open(file).unwrap();
    Playback::new(Worms, recording, &Level::empty(), CAPACITY.with_parts(parts)).unwrap()
}

fn hiding() -> ServerConfig {
    ServerConfig::new().with_interest(InterestConfig::new().with_view_distance(50.0, 60.0))
}

#[test]
fn server_client_and_playback_agree_on_growth_when_distant_bodies_fill_the_pool() {
    let mut farm = Farm::new(ServerConfig::new(), None);
    assert_eq!(farm.grow(1), 3);
    let far = farm.spawn_far_off(7).unwrap();
    assert_eq!(farm.grow(3), 3);
    assert_eq!(farm.refusal(), WorldError::PartsFull { needed: 13, capacity: POOL });
    assert_eq!([2, 1, -1, 1].map(|more| farm.grow(more)), [5, 5, 4, 5]);
    farm.server.despawn(far).unwrap();
    assert_eq!((farm.grow(7), farm.server.undone_changes()), (12, 2));
    farm.assert_plays_back();
}

#[test]
fn a_reservation_is_all_that_decides_how_far_a_body_grows() {
    for (config, is_full) in [(hiding(), true), (hiding(), false), (ServerConfig::new(), true)] {
        let mut farm = Farm::new(config, Some(5));
        if is_full {
            farm.spawn_far_off(7).unwrap();
            let full = WorldError::PartsFull { needed: 13, capacity: POOL };
            assert_eq!(farm.spawn_far_off(1), Err(full.into()));
        }
        assert_eq!([3, 1, -4, 4].map(|more| farm.grow(more)), [5, 5, 1, 5]);
        assert_eq!(farm.server.undone_changes(), 1);
        assert!(farm.refusal().to_string().contains("Game::max_parts"), "{}", farm.refusal());
        farm.assert_plays_back();
    }
}

#[test]
fn other_bodies_cannot_grow_into_a_reservation() {
    let mut farm = Farm::new(ServerConfig::new(), Some(5));
    let far = farm.spawn_far_off(7).unwrap();
    farm.server.set_input(far, 1).unwrap();
    assert!(farm.server.set_state(far, 8).is_err());
    assert_eq!((farm.grow(3), farm.server.state(far)), (5, Some(&7)));
    farm.assert_plays_back();
}

#[test]
fn an_edit_that_does_not_fit_is_refused_and_changes_nothing() {
    let mut farm = Farm::new(ServerConfig::new(), Some(5));
    let (server, origin) = (&mut farm.server, Motion::at(Vec3::ZERO));
    let digest = server.digest();
    for (refused, cause) in [
        (server.spawn(Some(8), 1, origin).map(drop), "need 13 part slots"),
        (server.spawn(Some(2), 3, origin).map(drop), "Game::max_parts"),
        (server.set_state(farm.worm, 6), "Game::max_parts"),
        (server.set_state(farm.worm, TOO_LONG), "512"),
    ] {
        assert!(refused.unwrap_err().to_string().contains(cause), "{refused:?}");
    }
    assert_eq!(server.digest(), digest);
    server.despawn(farm.worm).unwrap();
    server.spawn(Some(12), 1, origin).unwrap();
}

#[test]
fn the_parts_of_a_hidden_body_change_no_byte_that_is_sent() {
    let [few, many] = [1, 9].map(|length| {
        let mut farm = Farm::new(hiding(), None);
        farm.spawn_far_off(length).unwrap();
        assert_eq!(farm.grow(1), 3);
        farm.sent
    });
    assert!(few == many);
}

#[test]
fn a_playback_with_too_few_slots_for_a_growth_says_so() {
    let mut farm = Farm::new(ServerConfig::new(), None);
    assert_eq!(farm.grow(4), 6);
    let full = ReplayError::World(WorldError::PartsFull { needed: 6, capacity: 5 });
    assert_eq!(play(&farm.file(), 5).verify(&Level::empty(), |_| {}), Err(full));
}
