//! A body hears of all that happens to it, or is told which limit it passed.

use std::f32::consts::TAU;
use std::time::Duration;

use backspin::dynamics::Motion;
use backspin::game::{Control, Game, React};
use backspin::geometry::{Layers, Level, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Vec3};
use backspin::net::{Capacity, Server, ServerConfig};
use backspin::world::EventKind::{self, Entered, Left, OverLimit, Stayed};
use backspin::world::{BodyBuilder, BodyId, Limit, Mover, World};

use crate::scene::*;

const TARGET: BodyId = BodyId(0);
const RADIUS: f32 = 0.5;
const PELLETS: u32 = 40;
const SPEED: f32 = 30.0;

/// Balls that count their hits. A kind is a radius, a mass, and whether it is a pellet.
struct Gallery;

impl Game for Gallery {
    type Input = ();
    type State = u32;
    type Kind = (f32, f32, bool);
    type Shared = ();

    fn body(&self, &(radius, mass, is_pellet): &Self::Kind, _: &u32, out: &mut BodyBuilder) {
        // Pellets pass through each other, or no more than twelve of the target's size could reach it.
        let layers = if is_pellet { Layers::new(2, 1) } else { Layers::new(1, 2) };
        out.sphere(radius).mass(mass).layers(layers).material(ICE).gravity_scale(0.0);
    }

    fn control(&self, _: &mut Control<Self>, _: &Self::Kind, _: &mut u32, _: ()) {}

    fn react(&self, cx: &mut React<Self>, _: &Self::Kind, hits: &mut u32) {
        *hits += cx.events().filter(|event| is_hit(&event.kind)).count() as u32;
    }
}

fn is_hit(kind: &EventKind) -> bool {
    matches!(kind, EventKind::Hit { .. })
}

fn kinds(world: &World<'_>, id: BodyId) -> Vec<EventKind> {
    world.events_of(id).map(|event| event.kind).collect()
}

/// The tick in which a ring of pellets reaches a target of 100 kg, one after another.
fn volley(radius: f32, mass: f32) -> Server<'static, Gallery> {
    let mut server = Server::new(Gallery, ServerConfig::new(), Capacity::new()).unwrap();
    server.spawn((RADIUS, 100.0, false), 0, Motion::default()).unwrap();
    for pellet in 0..PELLETS {
        // Each comes from nearly opposite the last, so that the target stays where it is.
        let outward = yaw(TAU * (pellet * 19) as f32 / PELLETS as f32) * Vec3::X;
        let gap = SPEED * DT * (0.1 + 0.015 * pellet as f32);
        let start = Motion::at(outward * (RADIUS + radius + gap)).with_velocity(outward * -SPEED);
        server.spawn((radius, mass, true), 0, start).unwrap();
    }
    server.step(Duration::ZERO, &Level::empty());
    server
}

#[test]
fn a_body_and_its_rules_hear_of_forty_pellets_of_any_size() {
    for radius in [0.02, RADIUS, 2.0] {
        for mass in [0.01, 1.0, 10.0] {
            let (server, case) = (volley(radius, mass), format!("{radius} m and {mass} kg"));
            let hits = server.world().events_of(TARGET).filter(|event| is_hit(&event.kind));
            let hitters: Vec<_> = hits.map(|event| event.other.unwrap().0).collect();
            assert_eq!(hitters, (1..=PELLETS).collect::<Vec<_>>(), "{case}");
            assert_eq!(server.state(TARGET), Some(&PELLETS), "{case}");
            assert!((1..=PELLETS).all(|id| server.state(BodyId(id)) == Some(&1)), "{case}");
            assert!(server.world().events().all(|event| is_hit(&event.kind)), "{case}");
        }
    }
}

#[test]
fn a_body_that_its_equals_knock_about_hears_of_each_that_it_deflected() {
    let server = volley(RADIUS, 100.0);
    let world = server.world();
    let hits = world.events_of(TARGET).filter(|event| is_hit(&event.kind));
    let hitters: Vec<_> = hits.map(|event| event.other.unwrap().0).collect();
    let is_deflected = |id: &u32| (motion(world, *id).velocity.length() - SPEED).abs() > 1e-3;
    assert_eq!(hitters, (1..=PELLETS).filter(is_deflected).collect::<Vec<_>>());
    assert!(hitters.len() > 24, "{hitters:?}");
    assert_eq!(server.state(TARGET), Some(&(hitters.len() as u32)));
}

#[test]
fn a_body_that_heavier_ones_batter_from_all_sides_is_told_that_it_ran_out_of_impacts() {
    let server = volley(RADIUS, 1000.0);
    assert!(kinds(server.world(), TARGET).contains(&OverLimit(Limit::Impacts)));
}

#[test]
fn past_four_hits_on_movers_the_softest_gives_way_and_both_its_bodies_are_told() {
    // A ball goes round a regular hexagon, from the middle of one wall to the next, at 60 degrees to
    // each wall's normal. Damping slows it, so the fifth hit is the softest.
    let mut world = World::new_with_parts(weightless(), 6, 5).unwrap();
    let turn = |wall: u32| yaw(TAU * wall as f32 / 6.0);
    for wall in 1..=5 {
        let still = Mover::path(Pose::new(turn(wall) * Vec3::X * 1.2, turn(wall))).wait(60);
        let mut plank = block(v(0.1, 0.5, 0.4));
        world.insert(BodyId(wall), plank.mover(&still), Motion::default()).unwrap();
    }
    let side = turn(1) * Vec3::X - Vec3::X;
    let start = Motion::at(Vec3::X + side * 0.5).with_velocity(side * (5.0 / DT));
    world.insert(TARGET, ball(0.1, ELASTIC).damping(1.0, 0.0), start).unwrap();
    world.step(&Level::empty());

    let hits = world.events_of(TARGET).filter(|event| is_hit(&event.kind));
    assert_eq!(hits.map(|event| event.other.unwrap().0).collect::<Vec<_>>(), [1, 2, 3, 4]);
    let told = world.events().filter(|event| event.kind == OverLimit(Limit::Hits));
    assert_eq!(told.map(|event| event.body.0).collect::<Vec<_>>(), [0, 5]);
}

#[test]
fn bodies_that_are_spawned_in_one_spot_are_each_told_once() {
    let mut world = world_of(weightless(), &BodyBuilder::new(), &[Motion::default(); 8]);
    let events = collect(&mut world, &Level::empty(), 5);
    let told = events.iter().filter(|event| event.kind == OverLimit(Limit::Overlaps));
    assert_eq!(told.map(|event| event.body.0).collect::<Vec<_>>(), (0..8).collect::<Vec<_>>());
}

fn bubble(x: f32, radius: f32) -> Piece<'static> {
    Piece::zone(Shape::Sphere { radius }, Pose::at(Vec3::X * x), ZoneEffect::Boost(Vec3::Y))
}

#[test]
fn every_one_of_eight_zones_fires_and_a_ninth_is_reported() {
    for count in [5, 8, 9, 30] {
        let level = Level::new(&vec![bubble(0.0, 5.0); count as usize]).unwrap();
        let mut world = world_of(weightless(), &BodyBuilder::new(), &[Motion::default()]);
        world.step(&level);
        let over = (count > 8).then_some(OverLimit(Limit::Zones));
        let expected: Vec<_> = (0..count.min(8)).map(Entered).chain(over).collect();
        assert_eq!(kinds(&world, BALL), expected);
        assert_eq!(motion(&world, 0).velocity, Vec3::Y * count.min(8) as f32);
    }
}

#[test]
fn a_ninth_zone_pushes_a_body_out_of_none_and_is_entered_when_there_is_room() {
    let pieces = [vec![bubble(10.0, 7.0)], vec![bubble(0.0, 5.0); 8]].concat();
    let level = Level::new(&pieces).unwrap();
    let mut world = world_of(weightless(), &BodyBuilder::new(), &[Motion::default()]);
    world.step(&level);
    let mut step_at = |x: f32| {
        world.teleport(BALL, Motion::at(Vec3::X * x)).unwrap();
        world.step(&level);
        kinds(&world, BALL)
    };
    let over = [OverLimit(Limit::Zones)];
    assert_eq!(step_at(4.0), (1..=8).map(Stayed).chain(over).collect::<Vec<_>>());
    assert_eq!(step_at(10.0), (1..=8).map(Left).chain(over).collect::<Vec<_>>());
    assert_eq!(step_at(10.0), [Entered(0)]);
}
