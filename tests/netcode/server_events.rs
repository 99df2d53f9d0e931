//! A host reads each of the server's events once, at any frame rate.

use std::time::Duration;

use backspin::dynamics::{Material, Motion};
use backspin::game::{Control, Game, React};
use backspin::geometry::{Level, Piece};
use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::{BodyBuilder, BodyId, Event, EventKind, World};

/// Weightless, perfectly elastic balls that count their hits.
struct Bouncers;

impl Game for Bouncers {
    type Input = ();
    type State = u32;
    type Kind = ();
    type Shared = ();

    fn body(&self, (): &(), _: &u32, out: &mut BodyBuilder) {
        out.sphere(0.5).gravity_scale(0.0).material(Material::new(1.0, 0.0));
    }

    fn control(&self, _: &mut Control<Self>, (): &(), _: &mut u32, (): ()) {}

    fn react(&self, cx: &mut React<Self>, (): &(), hits: &mut u32) {
        *hits += cx.events().filter(is_hit).count() as u32;
    }
}

fn is_hit(event: &Event) -> bool {
    matches!(event.kind, EventKind::Hit { .. })
}

/// Two balls that fly between each other and the walls of a corridor, with 1 m to go each way.
fn corridor(speed: f32, bodies: usize) -> (Server<'static, Bouncers>, Level<'static>) {
    let capacity = Capacity::new().with_bodies(bodies);
    let mut server = Server::new(Bouncers, ServerConfig::new(), capacity).unwrap();
    for side in [Vec3::X, -Vec3::X] {
        server.spawn((), 0, Motion::at(side * 1.013).with_velocity(side * speed)).unwrap();
    }
    let wall = |it: Vec3| Piece::plane(it * -2.0, it).with_material(Material::new(1.0, 0.0));
    (server, Level::new(&[wall(Vec3::X), wall(-Vec3::X)]).unwrap())
}

/// What a host reads after each `advance`, and what one that steps tick by tick does.
fn read(
    (speed, bodies): (f32, usize),
    frames_per_second: u32,
    events: impl Fn(&World<'_>) -> Vec<Event>,
) -> [Vec<Event>; 2] {
    let ((mut framed, level), (mut ticked, _)) = (corridor(speed, bodies), corridor(speed, bodies));
    let mut seen = [Vec::new(), Vec::new()];
    for frame in 0..=5 * frames_per_second {
        framed.advance(Duration::from_secs(frame.into()) / frames_per_second, &level);
        seen[0].extend(events(framed.world()));
    }
    while ticked.tick() != framed.tick() {
        ticked.step(Duration::ZERO, &level);
        seen[1].extend(events(ticked.world()));
    }
    assert_eq!(framed.state(BodyId(1)), ticked.state(BodyId(1)), "the rules saw other events");
    seen
}

#[test]
fn each_hit_is_read_once_after_advance_at_any_frame_rate() {
    for frames_per_second in [5, 30, 60, 144] {
        let of_second = |world: &World<'_>| world.events_of(BodyId(1)).filter(is_hit).collect();
        let [framed, ticked] = read((20.0, 256), frames_per_second, of_second);
        // It goes 100 m, and hits something every metre.
        assert_eq!((framed.len(), &framed), (100, &ticked), "{frames_per_second} frames a second");

        let [framed, ticked] = read((20.0, 256), frames_per_second, |it| it.events().collect());
        assert_eq!(framed, ticked, "{frames_per_second} frames a second");
    }
}

#[test]
fn a_frame_with_more_events_than_there_is_room_for_leaves_its_last_ticks_for_the_next() {
    let (mut server, level) = corridor(55.0, 2);
    server.advance(Duration::ZERO, &level);
    let ticks = [(); 4].map(|()| server.advance(Duration::from_millis(200), &level));
    assert!(ticks[0] < 12 && ticks.iter().sum::<u32>() == 12, "{ticks:?}");

    let [framed, ticked] = read((55.0, 2), 5, |world| world.events().collect());
    assert!(framed.len() > 100);
    assert_eq!(framed, ticked);
}
