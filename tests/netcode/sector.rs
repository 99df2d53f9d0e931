//! Matches in which rules give bodies their gravity, and count who enters their sensors.

use backspin::dynamics::Motion;
use backspin::flight::{
    Engine, FlightCommand, FlightController, Module, ModuleSet, Ship, Travel, Turn,
};
use backspin::game::{Control, Game, Quota, React};
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Vec3};
use backspin::net::*;
use backspin::world::{BodyBuilder, BodyId, BodyMut, Event, EventKind, World, WorldConfig};
use serde::{Deserialize, Serialize};

use crate::rig::{ms, round_trip};

const PLANET_RADIUS: f32 = 100.0;
const CAPACITY: Capacity = Capacity::new().with_bodies(8).with_peers(1).with_parts(8);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    /// It falls towards the planet, and hovers while its input is on.
    Lander,
    Ball,
    /// A ball with a sensor of 3 m around it.
    Scout,
    /// A sensor of 2 m.
    Beacon,
    /// A ball that the game hides.
    Spy,
    /// A beacon that the game hides.
    Trap,
    /// A hidden ball, which sends a spy 9 m along z twice a second. Each lasts for a tick.
    Nest,
}

/// The state is how many have come into a body's sensor, and how many have gone out.
struct Sector;

/// A box with an engine along each axis, both ways.
fn lander() -> [Module; 6] {
    [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z].map(|way| {
        let hull =
            Module::new(Shape::Cuboid { half_extents: Vec3::splat(0.5) }, Pose::IDENTITY, 10.0);
        hull.unwrap().with_engine(Engine::new(Vec3::ZERO, way, 2000.0)).unwrap()
    })
}

/// Flies a lander for a tick.
fn fly(body: &mut BodyMut<'_>, is_hovering: bool) {
    let place = body.position().to_vec3();
    let pull = 9.81 * PLANET_RADIUS * PLANET_RADIUS / place.length_squared();
    body.set_gravity(place.normalize_or(Vec3::Y) * -pull).unwrap();
    if is_hovering {
        let (modules, gravity) = (lander(), body.gravity());
        let ship = Ship::assemble(&modules, ModuleSet::ALL).unwrap();
        let hold = FlightCommand::new(Turn::Spin(Vec3::ZERO), Travel::Velocity(Vec3::ZERO));
        FlightController::new().drive(body, &ship, hold, gravity).unwrap();
    }
}

impl Game for Sector {
    type Input = bool;
    type State = [u8; 2];
    type Kind = Kind;
    type Shared = ();

    fn body(&self, kind: &Kind, _: &[u8; 2], out: &mut BodyBuilder) {
        match kind {
            Kind::Lander => out.compound(ModuleSet::ALL.parts(&lander())),
            Kind::Scout => out.sensor_parts([(Shape::Sphere { radius: 3.0 }, Pose::IDENTITY)]),
            Kind::Beacon | Kind::Trap => out.sphere(2.0).sensor(),
            Kind::Ball | Kind::Spy | Kind::Nest => out,
        };
    }

    fn child_kinds(&self) -> impl IntoIterator<Item = Kind> {
        [Kind::Spy]
    }

    fn quota(&self, parent: &Kind, _: &Kind) -> Quota {
        if *parent == Kind::Nest {
            Quota::new(1).with_interval(31).with_lifetime(1)
        } else {
            Quota::NONE
        }
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, _: &mut [u8; 2], is_on: bool) {
        match kind {
            Kind::Lander => fly(&mut cx.body_mut(), is_on),
            Kind::Nest if cx.spawns_left(&Kind::Spy) > 0 => {
                let place = cx.body().position() + Vec3::Z * 9.0;
                cx.spawn(&Kind::Spy, [0; 2], Motion::at(place)).unwrap();
            }
            _ if is_on => cx.body_mut().apply_force(Vec3::X * 30.0).unwrap(),
            _ => {}
        }
    }

    fn react(&self, cx: &mut React<Self>, _: &Kind, counts: &mut [u8; 2]) {
        for event in cx.events() {
            counts[0] += u8::from(event.kind == EventKind::BodyEntered);
            counts[1] += u8::from(event.kind == EventKind::BodyLeft);
        }
    }

    fn reveals(&self, _: &(), _: (&Kind, &[u8; 2]), (kind, _): (&Kind, &[u8; 2])) -> Option<bool> {
        Some(!matches!(kind, Kind::Spy | Kind::Trap | Kind::Nest))
    }
}

/// A server and one client, 200 ms apart.
struct Match {
    server: Server<'static, Sector>,
    client: Client<'static, Sector>,
    level: Level<'static>,
    peer: PeerId,
    own: BodyId,
    links: [Link<'static>; 2],
    millis: u64,
    sent: Vec<Vec<u8>>,
    /// The client's events, each with whether the server had yet to run its tick.
    events: Vec<(Event, bool)>,
}

impl Match {
    fn new(kind: Kind, start: Vec3, level: Level<'static>) -> Self {
        let world = WorldConfig::new().with_gravity(Vec3::ZERO);
        let mut server =
            Server::new(Sector, ServerConfig::new().with_world(world), CAPACITY).unwrap();
        let (peer, own) =
            (server.add_peer().unwrap(), server.spawn(kind, [0; 2], Motion::at(start)).unwrap());
        server.assign(peer, Some(own)).unwrap();
        let client = Client::new(Sector, ClientConfig::new().with_world(world), CAPACITY).unwrap();
        let links = [(); 2].map(|()| Link::new(round_trip(200)).unwrap());
        Self {
            server,
            client,
            level,
            peer,
            own,
            links,
            millis: 0,
            sent: Vec::new(),
            events: Vec::new(),
        }
    }

    fn spawn(&mut self, kind: Kind, place: Vec3, velocity: Vec3) -> BodyId {
        self.server.spawn(kind, [0; 2], Motion::at(place).with_velocity(velocity)).unwrap()
    }

    fn play(&mut self, millis: u64, input: bool) {
        let Self { server, client, level, links: [up, down], .. } = self;
        for _ in 0..millis / 10 {
            self.millis += 10;
            let now = ms(self.millis);
            while let Some(bytes) = up.receive(now) {
                server.handle_packet(now, self.peer, bytes).unwrap();
            }
            server.advance(now, level);
            while let Some((_, bytes)) = server.poll_transmit(&mut [0; MAX_DATAGRAM]) {
                down.send(now, bytes);
                self.sent.push(bytes.to_vec());
            }
            while let Some(bytes) = down.receive(now) {
                client.handle_packet(now, bytes).unwrap();
            }
            client.advance(now, level, |_| input).unwrap();
            self.events.extend(client.events().map(|it| (it, it.tick.is_after(server.tick()))));
            assert_eq!((client.poll_desync(), client.withdrawn_events().count()), (None, 0));
            while let Some(bytes) = client.poll_transmit(&mut [0; MAX_DATAGRAM]) {
                up.send(now, bytes);
            }
        }
    }
}

#[test]
fn the_flight_controller_holds_a_hover_against_a_bodys_own_gravity() {
    let mut world = World::new_with_parts(WorldConfig::new(), 1, 6).unwrap();
    let (id, start) = (BodyId(0), Motion::at(Vec3::new(70.0, -60.0, 50.0)));
    world.insert(id, BodyBuilder::new().compound(ModuleSet::ALL.parts(&lander())), start).unwrap();
    for _ in 0..600 {
        fly(&mut world.body_mut(id).unwrap(), true);
        world.step(&Level::empty());
        assert!(world.body(id).unwrap().position().distance(start.position) < 0.01);
    }
}

#[test]
fn a_predicted_lander_sleeps_on_a_planet_and_hovers_over_it_with_no_correction() {
    let planet = Piece::solid(Shape::Sphere { radius: PLANET_RADIUS }, Pose::IDENTITY);
    let mut game = Match::new(Kind::Lander, Vec3::X * 120.0, Level::new(&[planet]).unwrap());
    game.play(1000, true);
    let corrections = game.client.stats().corrections;
    game.play(3000, true);
    let height = |game: &Match| game.server.world().body(game.own).unwrap().position().x;
    let held = height(&game);
    game.play(2000, true);
    assert!(held > 110.0 && (height(&game) - held).abs() < 0.01, "{held}, then {}", height(&game));

    game.play(5000, false);
    let [truth, predicted] =
        [game.server.world(), game.client.world()].map(|it| it.body(game.own).unwrap());
    assert!(truth.is_asleep() && predicted.is_asleep() && (height(&game) - 100.5).abs() < 0.01);
    assert_eq!(
        (predicted.motion(), predicted.own_gravity()),
        (truth.motion(), truth.own_gravity())
    );
    assert_eq!(game.client.stats().corrections, corrections);
}

#[test]
fn a_client_predicts_who_enters_and_leaves_a_sensor() {
    for (kind, other_kind) in [(Kind::Ball, Kind::Beacon), (Kind::Scout, Kind::Ball)] {
        let mut game = Match::new(kind, Vec3::ZERO, Level::empty());
        let other = game.spawn(other_kind, Vec3::new(8.0, 2.0, 0.0), Vec3::ZERO);
        game.play(1500, false);
        game.play(1500, true);
        let (sensor, visitor) =
            if kind == Kind::Scout { (game.own, other) } else { (other, game.own) };
        let told = game.events.iter().map(|(it, is_early)| (it.body, it.other, it.kind, *is_early));
        let expected = [EventKind::BodyEntered, EventKind::BodyLeft]
            .map(|it| (sensor, Some(visitor), it, true));
        assert_eq!(told.collect::<Vec<_>>(), expected);
        assert_eq!([game.server.state(sensor), game.client.state(sensor)], [Some(&[1, 1]); 2]);
        assert_eq!(game.client.stats().corrections, 0);
    }
}

#[test]
fn a_body_whose_sensor_is_despawned_around_it_stays_predicted() {
    let mut game = Match::new(Kind::Ball, Vec3::ZERO, Level::empty());
    let beacon = game.spawn(Kind::Beacon, Vec3::X, Vec3::ZERO);
    game.play(1500, false);
    assert!(game.client.world().body(game.own).unwrap().sensors().eq([beacon]));
    game.server.despawn(beacon).unwrap();
    game.play(1000, false);
    assert_eq!(game.client.world().body(game.own).unwrap().sensors().len(), 0);
}

/// A spy flies past a beacon that the player watches, `aside` metres from its centre.
fn spy_passes_beacon(aside: f32) -> (Match, [BodyId; 2]) {
    let mut game = Match::new(Kind::Ball, Vec3::ZERO, Level::empty());
    let beacon = game.spawn(Kind::Beacon, Vec3::X * 5.0, Vec3::ZERO);
    let spy = game.spawn(Kind::Spy, Vec3::new(5.0, aside, -15.0), Vec3::Z * 10.0);
    for _ in 0..300 {
        game.play(10, false);
        assert_eq!(game.client.relevance(spy), Relevance::Hidden);
    }
    (game, [beacon, spy])
}

#[test]
fn a_hidden_body_that_just_misses_a_sensor_changes_no_byte() {
    let [near, far] = [2.51, 60.0].map(|aside| spy_passes_beacon(aside).0.sent);
    assert!(near == far);
}

#[test]
fn a_hidden_body_in_a_sensor_shows_only_in_what_the_sensors_rules_make_of_it() {
    let (game, [beacon, _]) = spy_passes_beacon(1.0);
    assert_eq!(game.client.state(beacon), Some(&[1, 1]));
    assert_eq!(game.events, []);
    assert!(game.sent == spy_passes_beacon(-1.0).0.sent);
}

#[test]
fn a_hidden_body_in_the_players_own_sensor_stays_hidden() {
    let [left, right] = [1.5, -1.5].map(|aside| {
        let mut game = Match::new(Kind::Scout, Vec3::ZERO, Level::empty());
        let spy = game.spawn(Kind::Spy, Vec3::new(aside, 2.0, -15.0), Vec3::Z * 10.0);
        for _ in 0..400 {
            game.play(10, false);
            assert_eq!(game.client.relevance(spy), Relevance::Hidden);
        }
        assert_eq!((game.client.state(game.own), &game.events), (Some(&[1, 1]), &vec![]));
        game.sent
    });
    assert!(left == right);
}

#[test]
fn a_hidden_child_that_ends_in_the_players_own_sensor_is_named_in_no_event() {
    let mut game = Match::new(Kind::Scout, Vec3::ZERO, Level::empty());
    game.spawn(Kind::Nest, Vec3::Z * -11.0, Vec3::ZERO);
    game.play(4000, false);
    assert!(game.client.state(game.own).unwrap()[0] >= 7);
    assert_eq!(game.events, []);
}

#[test]
fn a_hidden_sensor_stays_hidden_from_a_player_who_is_in_it() {
    let [left, right] = [1.0, -1.0].map(|aside| {
        let mut game = Match::new(Kind::Ball, Vec3::ZERO, Level::empty());
        let trap = game.spawn(Kind::Trap, Vec3::Z * aside, Vec3::ZERO);
        for step in 0..500 {
            game.play(10, step > 200);
            assert_eq!(game.client.relevance(trap), Relevance::Hidden);
        }
        assert_eq!((game.server.state(trap), &game.events), (Some(&[1, 1]), &vec![]));
        assert_eq!(game.client.stats().wrong_hashes, 0);
        game.sent
    });
    assert!(left == right);
}
