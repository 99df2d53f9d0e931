//! Bad settings and values are refused by name, and odd ones do no harm.

use std::time::Duration;

use backspin::interest::*;
use backspin::math::{Rng, Vec3};

use crate::scene::*;

#[track_caller]
fn refusal<T: std::fmt::Debug>(result: Result<T, InterestError>) -> &'static str {
    match result {
        Err(InterestError::Invalid(cause)) => cause.name(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    let config = InterestConfig::new();
    for (config, name) in [
        (config.with_view_distance(0.0, 10.0), "enter distance"),
        (config.with_view_distance(11.0, 10.0), "enter distance"),
        (config.with_view_distance(f32::NAN, 10.0), "enter distance"),
        (config.with_view_distance(10.0, f32::INFINITY), "leave distance"),
        (config.with_cell_size(96.0), "cell size"),
        (config.with_cell_size(f32::NAN), "cell size"),
        (config.with_up(Vec3::ZERO), "up"),
        (config.with_acceleration(-1.0), "acceleration"),
        (config.with_refresh(Duration::MAX), "refresh"),
        (config.with_linger(ms(10_001)), "linger"),
        (config.with_max_latency(Duration::MAX), "max latency"),
        (config.with_ray_budget(63), "ray budget"),
    ] {
        assert_eq!(refusal(Interest::new(config, 1, 1, 1)), name);
        assert_eq!(refusal(Interest::new_in(config, &mut InterestMemory::<1, 1, 1>::new())), name);
    }
    assert_eq!(refusal(Interest::new(config, 9, usize::MAX, 9)), "observers times nearby");
    assert_eq!(Interest::new(config, 0, usize::MAX, 0).unwrap_err(), InterestError::OutOfMemory);
}

#[test]
fn a_refused_entity_or_observer_changes_nothing() {
    let mut scene = Scene::around(Interest::new(InterestConfig::new(), 1, 1, 1).unwrap(), &[]);
    let (eye, target) = (Observer::new(at(0.0, 0.0)), person(1, at(5.0, 0.0)));
    scene.look(eye);
    scene.put(target);
    let interest = &mut scene.interest;
    for bad in [f32::NAN, f32::INFINITY, -5e8] {
        let vector = Vec3::new(0.0, bad, 0.0);
        assert_eq!(refusal(interest.set_entity(person(1, vector))), "position");
        assert_eq!(refusal(interest.set_entity(target.with_velocity(vector))), "velocity");
        assert_eq!(refusal(interest.set_entity(target.with_radius(bad))), "radius");
        assert_eq!(refusal(interest.set_observer(0, Observer::new(vector))), "position");
        assert_eq!(refusal(interest.set_observer(0, eye.with_velocity(vector))), "velocity");
        assert_eq!(refusal(interest.set_observer(0, eye.with_radius(bad))), "radius");
        let observer = eye.with_detection_range(bad);
        assert_eq!(refusal(interest.set_observer(0, observer)), "detection range");
    }
    let full = interest.set_entity(person(0, at(1.0, 0.0)));
    assert_eq!(full, Err(InterestError::Full { capacity: 1 }));
    let missing = InterestError::NoSuchObserver { index: 1, capacity: 1 };
    assert_eq!(interest.set_observer(1, eye), Err(missing));
    assert!(!interest.remove_entity(0) && !interest.remove_observer(usize::MAX));
    assert_eq!(scene.step(), [entered(1)]);
    assert_eq!(scene.interest.visibility(0, 0), Visibility::Unknown);
    assert_eq!(scene.interest.visibility(usize::MAX, 1), Visibility::Unknown);
}

#[test]
fn tables_with_no_room_see_nothing() {
    for (entities, observers, nearby) in [(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)] {
        let interest = Interest::new(InterestConfig::new(), entities, observers, nearby);
        let mut scene = Scene::around(interest.unwrap(), &[floor()]);
        _ = scene.interest.set_entity(person(0, at(1.0, 0.0)));
        _ = scene.interest.set_observer(0, Observer::new(at(0.0, 0.0)));
        assert_eq!((scene.step(), scene.visible()), (vec![], vec![]));
    }
}

#[test]
fn extreme_values_and_a_wild_clock_keep_events_and_views_in_step() {
    let config = InterestConfig::new().with_view_distance(1e7, 1e7).with_acceleration(1e4);
    let mut scene = Scene::new(config.with_ray_budget(200), &[floor(), wall(-1e3, 1e3)]);
    let mut rng = Rng::new(3);
    let mut seen = std::collections::BTreeSet::new();
    for _ in 0..500 {
        let mut size = || [0.0, 1e-30, 1.0, 10.0, 5e5][rng.below(5) as usize];
        let mut vector = || Vec3::new(2.0 * size(), size(), -size());
        let (eye, place, velocity) = (vector(), vector(), vector() * 0.5);
        let observer = Observer::new(eye).with_velocity(-velocity).with_radius(size());
        let entity = Entity::new(u32::MAX - size() as u32, place).with_radius(size());
        scene.look(observer.with_latency(Duration::MAX));
        scene.put(entity.with_velocity(velocity));
        let now = [Duration::ZERO, ms(7), Duration::MAX][rng.below(3) as usize];
        let stats = scene.interest.update(now, &scene.level, |event| match event {
            InterestEvent::Entered { entity, .. } => assert!(seen.insert(entity)),
            InterestEvent::Left { entity, .. } => assert!(seen.remove(&entity)),
            _ => {}
        });
        assert!(stats.rays <= 200 && scene.interest.visible(0).eq(seen.iter().copied()));
    }
    let edge = scene.interest.cell_at(Vec3::new(f32::INFINITY, f32::NAN, f32::NEG_INFINITY));
    assert_eq!(scene.interest.neighbourhood(edge).count(), 0);
}
