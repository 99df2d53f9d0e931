//! What a step reports.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::world::{BodyBuilder, BodyId, Event, EventKind};

use crate::scene::*;

#[test]
fn a_hit_is_reported_once_and_from_either_side_on_request() {
    let motions =
        [Motion::at(Vec3::X * -0.55).with_velocity(Vec3::X * 12.0), Motion::at(Vec3::X * 0.5)];
    let mut world = world_of(weightless(), &ball(0.5, Material::new(0.5, 0.0)), &motions);
    let [event] = collect(&mut world, &Level::empty(), 1)[..] else { panic!("expected one event") };
    assert_eq!((event.tick, event.body, event.other), (world.tick(), BodyId(0), Some(BodyId(1))));

    for (id, towards) in [(0, -Vec3::X), (1, Vec3::X)] {
        let kind = world.events_of(BodyId(id)).next().unwrap().kind;
        let EventKind::Hit { point, normal, speed, impulse, .. } = kind else { panic!("{kind:?}") };
        assert_close(point, Vec3::ZERO, 1e-5);
        assert_eq!((normal, speed, impulse), (towards, 12.0, 1.5 * 0.5 * 12.0));
    }
    assert_eq!(collect(&mut world, &Level::empty(), 5), []);
}

#[test]
fn a_ball_hits_the_floor_touches_it_and_parts_when_it_jumps() {
    let floor = Level::floor(Material::DEFAULT).unwrap();
    let mut world = lone(&BodyBuilder::new(), Motion::at(Vec3::Y));
    let landing = collect(&mut world, &floor, 120);
    assert!(matches!(
        landing[..],
        [
            Event { kind: EventKind::Hit { .. }, other: None, .. },
            Event { kind: EventKind::Touched, .. }
        ]
    ));
    world.body_mut(BALL).unwrap().apply_impulse(Vec3::Y * 5.0).unwrap();
    assert!(matches!(collect(&mut world, &floor, 10)[..], [Event { kind: EventKind::Parted, .. }]));
}

#[test]
fn a_nudge_too_gentle_to_be_a_hit_is_still_a_touch() {
    let motions =
        [Motion::at(Vec3::X * -1.05).with_velocity(Vec3::X * 0.1), Motion::at(Vec3::ZERO)];
    let mut world = world_of(weightless(), &BodyBuilder::new(), &motions);
    let kinds = |events: Vec<Event>| events.iter().map(|event| event.kind).collect::<Vec<_>>();
    assert_eq!(kinds(collect(&mut world, &Level::empty(), 60)), [EventKind::Touched]);
    world.body_mut(BodyId(1)).unwrap().apply_impulse(Vec3::X).unwrap();
    assert_eq!(kinds(collect(&mut world, &Level::empty(), 60)), [EventKind::Parted]);
}
