//! What a game's rules see and do.

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::game::{Control, Game};
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::net::{Capacity, Server, ServerConfig};
use backspin::world::{BodyBuilder, BodyId};

use crate::marbles::{Input, KICK, Kind};
use crate::rig::*;

#[test]
fn a_kick_moves_only_the_bodies_in_reach_and_is_predicted() {
    let mut rig = Rig::new();
    let [behind, far] = [-2.5, 3.5].map(|z| rig.spawn(Kind::default(), on_floor(0.0, z)));
    let kicker =
        rig.join(round_trip(300), Kind { reach: 2.0, ..Kind::default() }, on_floor(0.0, 0.0));
    let ahead = rig.spawn(Kind::default(), on_floor(2.9, 0.0));
    rig.run(1.0, idle);
    assert_eq!(rig.state(kicker).neighbours, [behind.0, ahead.0]);
    assert_eq!(rig.state(ahead).neighbours, []);

    rig.run(2.0, |_, tick| Input::pressed(tick == Tick(100)));
    let speed = |id| rig.server.world().body(id).unwrap().velocity().x;
    for kicked in [behind, ahead] {
        assert!((speed(kicked) - KICK * 5.0 / 7.0).abs() < 0.01, "it should roll");
    }
    assert_eq!((speed(far), rig.stats().corrections), (0.0, 0));
}

#[test]
fn a_body_that_grows_with_its_state_is_rebuilt_in_a_rewind() {
    let mut rig = Rig::new();
    let ball = rig.join(round_trip(300), Kind::default(), on_floor(0.0, 0.0));
    let grow =
        |_, tick: Tick| Input { grow: (60..110).contains(&tick.0).into(), ..Input::default() };
    rig.run(1.3, grow);
    rig.server.shove(ball, Vec3::X).unwrap();
    rig.run(1.0, grow);
    rig.assert_predictions_come_true(grow);
    for world in [rig.client().world(), rig.server.world()] {
        assert_eq!(world.body(ball).unwrap().bounding_radius(), 1.0);
    }
    assert_eq!(rig.stats().corrections, 1);
}

#[test]
fn a_state_that_gives_an_invalid_body_is_undone_on_both_sides() {
    let mut rig = Rig::new();
    let ball = rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
    let vanish =
        |_, tick| Input { grow: if tick == Tick(60) { -99 } else { 0 }, ..Input::default() };
    rig.run(2.0, vanish);
    assert_eq!((rig.state(ball).grown, rig.server.undone_changes()), (0, 1));
    let (body, cause) = rig.server.last_undone_change().unwrap();
    assert!(body == ball && cause.to_string().starts_with("radius must be"), "{cause}");
    assert_eq!(rig.stats().corrections, 0);
}

#[test]
fn an_ai_is_fed_and_guessed_like_a_player() {
    let mut rig = Rig::new();
    rig.join(round_trip(200), Kind::default(), on_floor(0.0, 0.0));
    let bot = rig.spawn(Kind::default(), on_floor(0.0, 4.0));
    rig.run(1.0, idle);
    rig.server.set_input(bot, Input { press: true, ..Input::tilted(1.0, 0.0) }).unwrap();
    rig.run(1.5, idle);
    assert_eq!((rig.state(bot).presses, rig.state(bot).driven), (1, 31));
    // The client guesses the same 30 ticks as the server, and then the same lapse.
    assert_eq!(rig.stats().corrections, 1);
}

/// Its state logs each input, and whether pushing body 1 was allowed.
struct Logger;

impl Game for Logger {
    type Input = u8;
    type State = Vec<(u8, bool)>;
    type Kind = f32;
    type Shared = ();

    fn body(&self, _: &f32, _: &Self::State, out: &mut BodyBuilder) {
        out.gravity_scale(0.0);
    }

    fn control(&self, cx: &mut Control<Self>, _: &f32, log: &mut Self::State, input: u8) {
        log.push((input, cx.push_at(BodyId(1), Vec3::ZERO, Vec3::ZERO).is_ok()));
    }

    fn reach(&self, reach: &f32) -> f32 {
        *reach
    }
}

#[test]
fn the_default_guess_holds_for_thirty_ticks_and_a_state_stops_growing_at_its_limit() {
    let mut server = Server::new(Logger, ServerConfig::new(), Capacity::new()).unwrap();
    let id = server.spawn(0.0, Vec::new(), Motion::at(Vec3::ZERO)).unwrap();
    server.set_input(id, 7).unwrap();
    (0..200).for_each(|_| server.step(ms(0), &Level::empty()));
    let inputs: Vec<_> = server.state(id).unwrap().iter().map(|entry| entry.0).collect();
    // One byte of length and 127 entries of two bytes are the most that fit 256 bytes.
    assert_eq!(inputs, [[7; 31].as_slice(), &[0; 96]].concat());
    assert_eq!(server.undone_changes(), 200 - 127);
}

#[test]
fn only_another_body_in_reach_can_be_pushed() {
    for (reach, is_allowed) in [(2.1, true), (1.9, false), (f32::NAN, false), (f32::INFINITY, true)]
    {
        let mut server = Server::new(Logger, ServerConfig::new(), Capacity::new()).unwrap();
        let ids = [0.0, 3.0].map(|x| server.spawn(reach, vec![], Motion::at(Vec3::X * x)).unwrap());
        server.step(ms(0), &Level::empty());
        assert_eq!(ids.map(|id| server.state(id).unwrap()[0].1), [is_allowed, false]);
    }
}

/// Its state is the kind that it finds for each of the ids 0 to 4.
struct Census;

impl Game for Census {
    type Input = ();
    type State = [Option<char>; 5];
    type Kind = char;
    type Shared = ();

    fn body(&self, _: &char, _: &Self::State, _: &mut BodyBuilder) {}

    fn control(&self, cx: &mut Control<Self>, _: &char, found: &mut Self::State, _: ()) {
        *found = [0, 1, 2, 3, 4].map(|id| cx.neighbour_kind(BodyId(id)).copied());
    }

    fn reach(&self, _: &char) -> f32 {
        1.5
    }
}

#[test]
fn rules_see_the_kinds_of_other_bodies_in_reach_only() {
    let mut server = Server::new(Census, ServerConfig::new(), Capacity::new()).unwrap();
    let ids = [('a', 0.0), ('b', 2.0), ('c', 4.0), ('d', 9.0)]
        .map(|(kind, x)| server.spawn(kind, [None; 5], Motion::at(Vec3::X * x)).unwrap());
    server.step(ms(0), &Level::empty());
    let found =
        ids.map(|id| String::from_iter(server.state(id).unwrap().map(|it| it.unwrap_or('-'))));
    assert_eq!(found, ["-b---", "a-c--", "-b---", "-----"]);
}

/// Whoever is next to one that is "it" becomes so too.
struct Plague;

impl Game for Plague {
    type Input = ();
    type State = bool;
    type Kind = ();
    type Shared = ();

    fn body(&self, _: &(), _: &bool, _: &mut BodyBuilder) {}

    fn control(&self, cx: &mut Control<Self>, _: &(), is_it: &mut bool, _: ()) {
        *is_it |= cx.neighbours().any(|body| cx.neighbour_state(body.id()) == Some(&true));
    }

    fn reach(&self, _: &()) -> f32 {
        1.5
    }
}

#[test]
fn rules_see_their_neighbours_states_as_they_stood_before_the_tick() {
    let mut server = Server::new(Plague, ServerConfig::new(), Capacity::new()).unwrap();
    let ids = [0, 1, 2, 3, 4].map(|place| {
        server.spawn((), place == 2, Motion::at(Vec3::X * 2.0 * place as f32)).unwrap()
    });
    server.step(ms(0), &Level::empty());
    assert_eq!(ids.map(|id| *server.state(id).unwrap()), [false, true, true, true, false]);
}

/// A body pushes each neighbour along x, by as much as that is along z, and counts them.
struct ShockWave;

impl Game for ShockWave {
    type Input = ();
    type State = u32;
    type Kind = f32;
    type Shared = ();

    fn body(&self, _: &f32, _: &u32, out: &mut BodyBuilder) {
        out.sphere(0.01);
    }

    fn control(&self, cx: &mut Control<Self>, _: &f32, pushed: &mut u32, _: ()) {
        cx.for_each_neighbour(|cx, id, motion| {
            *pushed += 1;
            assert_eq!(id, BodyId(*pushed));
            cx.push(id, Vec3::X * motion.position.to_vec3().z).unwrap();
        });
    }

    fn reach(&self, reach: &f32) -> f32 {
        *reach
    }
}

#[test]
fn every_neighbour_is_visited_once_in_id_order_and_can_be_pushed() {
    for count in [0, 1, 15, 16, 17, 32, 40] {
        let mut server = Server::new(ShockWave, ServerConfig::new(), Capacity::new()).unwrap();
        let centre = server.spawn(5.0, 0, Motion::at(Vec3::ZERO)).unwrap();
        for place in (1..=count).chain([100]) {
            server.spawn(0.0, 0, Motion::at(Vec3::Z * place as f32 / 8.0)).unwrap();
        }
        server.step(ms(0), &Level::empty());
        assert_eq!(server.state(centre), Some(&count));
        for body in server.world().bodies() {
            let expected = if body.id().0 <= count { body.position().to_vec3().z } else { 0.0 };
            assert_eq!(body.velocity().x, expected);
        }
    }
}
