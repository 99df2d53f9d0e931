//! What each behaviour writes, and what is chosen from it, with no world.

use backspin::control::{Bearing, ContextMap, Course, Steering, SteeringState};
use backspin::geometry::{Level, Piece};
use backspin::math::{Digest, Rng, Vec3};

use crate::ground::{floor, pillar, slab};

const RING: Steering = Steering::ring(Vec3::Y);

fn at_rest(steering: Steering) -> ContextMap {
    steering.map(Vec3::ZERO, Vec3::ZERO).unwrap()
}

fn choose(map: &ContextMap) -> Course {
    map.choose(&mut SteeringState::default())
}

fn toward(map: &ContextMap, direction: Vec3) -> Bearing {
    *map.bearings().iter().find(|bearing| bearing.direction().dot(direction) > 0.9999).unwrap()
}

#[test]
fn blending_finds_a_goal_that_lies_between_slots() {
    let mut rng = Rng::new(1);
    let rings = (8..=128).map(|slots| (RING.with_slots(slots), Vec3::new(1.0, 0.0, 1.0)));
    let spheres = (24..=128).map(|slots| (Steering::sphere().with_slots(slots), Vec3::splat(1.0)));
    for (steering, axes) in rings.chain(spheres) {
        // The state is carried from goal to goal: hysteresis must not hold the agent off any.
        let mut state = SteeringState::default();
        for _ in 0..40 {
            let goal = rng.direction() * 100.0;
            let course = at_rest(steering).seek(goal, 1.0).unwrap().choose(&mut state);
            let error = course.direction().distance((goal * axes).normalize_or(Vec3::ZERO));
            assert!(error < 1e-3 && course.speed() == 5.0, "{steering:?}: {error}");
        }
    }
}

#[test]
fn opposite_goals_do_not_cancel_and_the_heavier_wins() {
    let mut map = at_rest(RING);
    map.seek(Vec3::X * 9.0, 1.0).unwrap().seek(Vec3::X * -9.0, 1.0).unwrap();
    assert!(choose(&map).velocity().x.abs() > 4.99);
    assert!(choose(map.seek(Vec3::Z * 9.0, 1.1).unwrap()).velocity().z > 4.99);
}

#[test]
fn an_agent_keeps_its_way_until_another_is_better_by_the_hysteresis() {
    let mut state = SteeringState::default();
    let mut side = |rival: f32| {
        let mut map = at_rest(RING.with_hysteresis(0.5));
        map.seek(Vec3::X, 1.0).unwrap().seek(-Vec3::X, rival).unwrap();
        map.choose(&mut state).direction().x.round()
    };
    assert_eq!([0.9, 1.49, 1.51, 0.67, 0.66].map(&mut side), [1.0, 1.0, -1.0, -1.0, 1.0]);
    let json = serde_json::to_string(&state).unwrap();
    assert_eq!(serde_json::from_str::<SteeringState>(&json).unwrap(), state);
}

#[test]
fn a_pursuer_takes_the_collision_course() {
    // A 3-4-5 triangle: at 5 m/s, it meets the quarry after 2 s.
    let mut map = at_rest(Steering::sphere());
    let course = choose(map.pursue(Vec3::X * 8.0, Vec3::Y * 3.0, 1.0).unwrap());
    assert!(course.velocity().distance(Vec3::new(4.0, 3.0, 0.0)) < 0.01);
    let outrun = choose(at_rest(RING).pursue(Vec3::X * 8.0, Vec3::X * 50.0, 1.0).unwrap());
    assert!(outrun.velocity().distance(Vec3::X * 5.0) < 0.01);
}

#[test]
fn an_agent_flees_only_within_range_and_along_a_wall_at_its_back() {
    let flee = |threat| choose(at_rest(RING).flee(threat, 10.0, 1.0).unwrap());
    assert!(flee(Vec3::X * 9.0).velocity().distance(Vec3::X * -5.0) < 0.01);
    assert_eq!(flee(Vec3::X * 11.0).velocity(), Vec3::ZERO);
    assert_eq!(flee(Vec3::ZERO).speed(), 5.0);

    let wall = Level::new(&[Piece::plane(Vec3::X * -0.5, Vec3::X)]).unwrap();
    let cornered = choose(at_rest(RING).flee(Vec3::X, 10.0, 1.0).unwrap().avoid_obstacles(&wall));
    assert!(cornered.velocity().z.abs() > 4.5 && cornered.direction().x >= 0.0);
}

#[test]
fn an_agent_closes_in_or_backs_off_to_its_distance_and_stops() {
    for start in [30.0, 1.0, 0.0] {
        let (mut position, mut state) = (Vec3::X * start, SteeringState::default());
        for _ in 0..600 {
            let mut map = RING.map(position, Vec3::ZERO).unwrap();
            let course = map.keep_distance(Vec3::ZERO, 6.0, 1.0).unwrap().choose(&mut state);
            let stopping_distance = course.speed() * course.speed() / (2.0 * 4.0);
            assert!(stopping_distance <= (position.length() - 6.0).abs() + 1e-6);
            position += course.velocity() / 60.0;
        }
        assert!((position.length() - 6.0).abs() < 0.03, "{position:?}");
    }
}

#[test]
fn clearances_are_the_distances_to_a_wall_a_ledge_and_a_meeting() {
    let level = Level::new(&[slab([-4.0, 50.0], [-50.0, 50.0]), pillar(5.0, 0.0, 1.0)]).unwrap();
    let mut map = RING.map(Vec3::Y * 0.5, Vec3::ZERO).unwrap();
    map.avoid_obstacles(&level).avoid_ledges(&level);
    map.avoid_neighbour(Vec3::new(0.0, 0.5, 9.2), Vec3::Z * -3.0, 0.5).unwrap();

    assert_eq!(map.horizon(), 25.0 / 8.0 + 5.0);
    let wall = toward(&map, Vec3::X);
    assert!((wall.clearance() - 3.3).abs() < 1e-3);
    assert!((wall.danger() - (1.0 - 3.3 / map.horizon())).abs() < 1e-3);
    assert!((toward(&map, -Vec3::X).clearance() - 3.5).abs() < 0.07);
    // The 8 m between them close at 8 m/s, and the agent covers 5 of them.
    assert!((toward(&map, Vec3::Z).clearance() - 5.0).abs() < 1e-3);
    assert_eq!(toward(&map, -Vec3::Z).danger(), 0.0);
}

#[test]
fn what_lies_beyond_the_goal_or_in_another_layer_is_no_danger() {
    let level = Level::new(&[pillar(4.0, 0.0, 1.0).with_layers(2)]).unwrap();
    for (steering, goal) in [(RING, 2.0), (RING.with_layers(1), 20.0)] {
        let mut map = at_rest(steering);
        map.seek(Vec3::X * goal, 1.0).unwrap().avoid_obstacles(&level);
        assert!(choose(&map).direction().distance(Vec3::X) < 1e-3);
    }
}

#[test]
fn a_hosts_own_behaviours_set_the_way_and_a_speed_from_which_it_can_stop() {
    let mut map = at_rest(RING);
    map.add_interest(|way| 1.0 + way.z).unwrap().add_danger(|_| Some(0.5)).unwrap();
    assert!(choose(&map).velocity().distance(Vec3::Z * 2.0) < 1e-2);
    assert_eq!(choose(map.add_danger(|_| Some(0.0)).unwrap()).velocity(), Vec3::ZERO);
}

#[test]
fn an_agent_in_a_corridor_too_narrow_for_its_margin_goes_along_it() {
    let walls = [1.0, -1.0].map(|side| Piece::plane(Vec3::Z * (0.51 * side), Vec3::Z * -side));
    let level = Level::new(&[floor(), walls[0], walls[1]]).unwrap();
    let mut map = RING.map(Vec3::Y * 0.5, Vec3::ZERO).unwrap();
    map.seek(Vec3::new(9.0, 0.0, 9.0), 1.0).unwrap().avoid_obstacles(&level);
    assert!(choose(&map).velocity().distance(Vec3::X * 5.0) < 0.1);
}

#[test]
fn giving_up_the_margin_to_one_wall_leads_through_no_other() {
    // A ceiling 2.2 m above, which a shallow climb nears first, and a wall 6 m ahead.
    let planes = [(Vec3::Y, 2.2), (Vec3::X, 6.0)];
    let level = Level::new(&planes.map(|(way, gap)| Piece::plane(way * gap, -way))).unwrap();
    let steering = Steering::sphere().with_radius(0.5).with_margin(1.5).with_look_ahead(4.0);
    for step in 1..40 {
        let mut map = steering.map(Vec3::ZERO, Vec3::ZERO).unwrap();
        map.seek(Vec3::new(0.25 * step as f32, 0.5, 0.0), 1.0).unwrap().avoid_obstacles(&level);
        for bearing in map.bearings().iter().filter(|it| it.clearance().is_finite()) {
            let end = bearing.direction() * bearing.clearance();
            assert!(planes.iter().all(|&(way, gap)| gap - end.dot(way) > 0.47), "{bearing:?}");
        }
    }
}

#[test]
fn the_order_of_behaviours_changes_no_bit() {
    let level = Level::new(&[slab([-4.0, 9.0], [-5.0, 5.0]), pillar(3.0, 0.4, 1.0)]).unwrap();
    let behaviours: [&dyn Fn(&mut ContextMap); 6] = [
        &|map| _ = map.seek(Vec3::X * 8.0, 1.0).unwrap(),
        &|map| _ = map.arrive(Vec3::X * 2.0, 1.0).unwrap(),
        &|map| _ = map.flee(Vec3::Z, 5.0, 0.7).unwrap(),
        &|map| _ = map.avoid_neighbour(-Vec3::Z * 3.0, Vec3::X, 0.5).unwrap(),
        &|map| _ = map.avoid_obstacles(&level),
        &|map| _ = map.avoid_ledges(&level),
    ];
    let mut digest = Digest::new();
    for steering in [RING, Steering::sphere()] {
        let [mut forward, mut backward] = [(); 2].map(|()| steering.map(Vec3::Y, Vec3::X).unwrap());
        behaviours.iter().for_each(|behaviour| behaviour(&mut forward));
        behaviours.iter().rev().for_each(|behaviour| behaviour(&mut backward));
        assert_eq!(forward, backward);
        choose(&forward).velocity().to_array().into_iter().for_each(|it| _ = digest.write_f32(it));
    }
    // This pins the bits across platforms, and says nothing of whether they are right.
    assert_eq!(digest.finish(), 13_212_205_931_396_685_259);
}
