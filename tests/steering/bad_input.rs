//! Values that are out of range, or at its very ends.

use backspin::control::{Steering, SteeringState};
use backspin::geometry::Level;
use backspin::math::{Rng, Vec3};

use crate::ground::{pillar, slab};

const RING: Steering = Steering::ring(Vec3::Y);
const NAN: Vec3 = Vec3::splat(f32::NAN);

#[test]
fn a_bad_setting_is_named() {
    for (steering, name) in [
        (Steering::ring(Vec3::ZERO), "up"),
        (RING.with_slots(7), "slots"),
        (RING.with_slots(129), "slots"),
        (Steering::sphere().with_slots(23), "slots"),
        (RING.with_radius(0.0), "radius"),
        (RING.with_margin(-1.0), "margin"),
        (RING.with_top_speed(f32::INFINITY), "top speed"),
        (RING.with_braking(0.0), "braking"),
        (RING.with_look_ahead(f32::NAN), "look-ahead"),
        (RING.with_hysteresis(-0.1), "hysteresis"),
        (RING.with_max_slope(2.0), "max slope"),
        (RING.with_max_drop(f32::NAN), "max drop"),
    ] {
        assert_eq!(steering.map(Vec3::ZERO, Vec3::ZERO).unwrap_err().name(), name);
    }
    assert_eq!(RING.map(NAN, Vec3::ZERO).unwrap_err().name(), "position");
    assert_eq!(RING.map(Vec3::ZERO, NAN).unwrap_err().name(), "velocity");
}

#[test]
fn a_behaviour_that_fails_names_the_cause_and_changes_nothing() {
    let mut map = RING.map(Vec3::ZERO, Vec3::ZERO).unwrap();
    let before = map.clone();
    let causes = [
        map.seek(NAN, 1.0).unwrap_err(),
        map.arrive(Vec3::X, -1.0).unwrap_err(),
        map.keep_distance(Vec3::X, f32::NAN, 1.0).unwrap_err(),
        map.pursue(Vec3::X, NAN, 1.0).unwrap_err(),
        map.flee(Vec3::X, -1.0, 1.0).unwrap_err(),
        map.avoid_neighbour(Vec3::X, Vec3::ZERO, f32::INFINITY).unwrap_err(),
        map.add_interest(|way| way.x).unwrap_err(),
        map.add_danger(|way| Some(way.x)).unwrap_err(),
    ];
    let names = "goal, weight, distance, quarry's velocity, range, neighbour's radius, interest, \
                 clearance";
    assert_eq!(causes.map(|cause| cause.name()).join(", "), names);
    assert_eq!(map, before);
}

#[test]
fn extreme_values_give_a_sound_course() {
    let level = Level::new(&[slab([-4.0, 9.0], [-5.0, 5.0]), pillar(0.0, 0.0, 1.0)]).unwrap();
    let mut rng = Rng::new(3);
    // It is shared by compasses of every size, so it often names a slot that is not there.
    let mut state = SteeringState::default();
    for round in 0..600 {
        let mut pick = |values: &[f32]| values[rng.below(values.len() as u32) as usize];
        let top_speed = pick(&[0.01, 5.0, 1e3]);
        let steering = (if round % 2 == 0 { RING } else { Steering::sphere() })
            .with_slots(pick(&[24.0, 128.0]) as u8)
            .with_radius(pick(&[0.02, 0.5, 1e3]))
            .with_margin(pick(&[0.0, 1e3]))
            .with_top_speed(top_speed)
            .with_braking(pick(&[0.01, 1e4]))
            .with_look_ahead(pick(&[0.01, 60.0]))
            .with_max_slope(pick(&[0.0, 1.4]));
        let mut vector = |most: f32| Vec3::from([(); 3].map(|()| pick(&[0.0, 1e-20, 2.0, most])));
        let [here, there, other] = [1e6, -1e6, 1e6].map(&mut vector);
        let [velocity, theirs] = [1e4, -1e4].map(&mut vector);
        let [weight, length] = [(); 2].map(|()| pick(&[0.0, 1e-40, 1.0, 1e6]));

        let mut map = steering.map(here, velocity).unwrap();
        map.pursue(there, theirs, weight).unwrap().flee(other, length, weight).unwrap();
        map.keep_distance(other, length, weight).unwrap().avoid_obstacles(&level);
        map.avoid_neighbour(there, theirs, length).unwrap().avoid_ledges(&level);
        let course = map.choose(&mut state);
        let length = if course.speed() > 0.0 { 1.0 } else { 0.0 };
        assert!((course.direction().length() - length).abs() < 1e-5, "{course:?}");
        assert!((0.0..=top_speed).contains(&course.speed()), "{course:?}");
        assert!(map.bearings().iter().all(|way| way.score() >= 0.0 && way.clearance() >= 0.0));
    }
}
