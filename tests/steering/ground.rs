//! Balls that steer about a world.

use std::f32::consts::TAU;

use backspin::control::{
    BallController, BallInput, BallState, ContextMap, Steering, SteeringState,
};
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Quat, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, EventKind, World, WorldConfig};

const SPEED: f32 = 3.0;
const STEERING: Steering = Steering::ring(Vec3::Y).with_top_speed(SPEED);
/// An agent has arrived when its goal is inside it.
const RADIUS: f32 = 0.5;
const GRIP: Material = Material::new(0.0, 1.0);

pub fn floor() -> Piece<'static> {
    Piece::plane(Vec3::ZERO, Vec3::Y).with_material(GRIP)
}

pub fn pillar(x: f32, z: f32, radius: f32) -> Piece<'static> {
    Piece::solid(Shape::Capsule { radius, half_height: 3.0 }, Pose::at(Vec3::new(x, 0.0, z)))
}

/// A slab whose top is at y = 0.
pub fn slab([left, right]: [f32; 2], [back, front]: [f32; 2]) -> Piece<'static> {
    let half_extents = Vec3::new(right - left, 1.0, front - back) * 0.5;
    let centre = Vec3::new(left + right, -1.0, back + front) * 0.5;
    Piece::solid(Shape::Cuboid { half_extents }, Pose::at(centre)).with_material(GRIP)
}

fn spot(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, RADIUS, z)
}

#[derive(Default)]
struct Trip {
    path: Vec<Vec3>,
    /// In seconds.
    arrival: Option<f32>,
    hits: usize,
}

/// Runs a ball from each start until all have been at their goals, or the time is up.
fn travel(
    level: &Level,
    routes: &[(Vec3, Vec3)],
    seconds: f32,
    look: impl Fn(&mut ContextMap, &Level),
) -> Vec<Trip> {
    let mut world = World::new(WorldConfig::new(), routes.len()).unwrap();
    let mut agents = Vec::new();
    for (id, &(start, goal)) in (0..).map(BodyId).zip(routes) {
        world.insert(id, BodyBuilder::new().material(GRIP), Motion::at(start)).unwrap();
        agents.push((id, goal, SteeringState::default(), BallState::default(), Trip::default()));
    }
    for tick in 0..(seconds * 60.0) as u32 {
        for (id, goal, steering, ball, trip) in &mut agents {
            let me = world.body(*id).unwrap();
            trip.path.push(me.position().to_vec3());
            let is_hit = |kind| matches!(kind, EventKind::Hit { normal, .. } if normal.y < 0.5);
            trip.hits += world.events_of(*id).filter(|event| is_hit(event.kind)).count();
            if me.position().distance(*goal) < RADIUS {
                trip.arrival.get_or_insert(tick as f32 / 60.0);
            }
            let mut map = STEERING.map(me.position(), me.velocity()).unwrap();
            map.arrive(*goal, 1.0).unwrap();
            look(map.avoid_bodies(world.bodies().filter(|other| other.id() != *id)), level);
            let input = BallInput::following(&map.choose(steering));
            BallController::new().drive(&mut world.body_mut(*id).unwrap(), ball, input).unwrap();
        }
        if agents.iter().all(|agent| agent.4.arrival.is_some()) {
            break;
        }
        world.step(level);
    }
    agents.into_iter().map(|agent| agent.4).collect()
}

fn wary(map: &mut ContextMap, level: &Level) {
    map.avoid_obstacles(level).avoid_ledges(level);
}

fn blind(_: &mut ContextMap, _: &Level) {}

fn thrice_the_straight_time(start: Vec3, goal: Vec3) -> f32 {
    3.0 * start.distance(goal) / SPEED
}

#[test]
fn an_agent_commits_to_one_side_of_a_pillar_that_is_exactly_in_its_way() {
    for (radius, heading) in [(0.3, 0.0), (1.0, 0.0), (2.0, 0.0), (1.0, TAU / 48.0), (1.0, 2.0)] {
        let turn = Quat::from_axis_angle(Vec3::Y, heading);
        let middle = turn * Vec3::X * 5.0;
        let level = Level::new(&[floor(), pillar(middle.x, middle.z, radius)]).unwrap();
        let trip = &travel(&level, &[(spot(0.0, 0.0), turn * spot(10.0, 0.0))], 6.0, wary)[0];
        assert!(trip.arrival.is_some() && trip.hits == 0, "{radius}: {:?}", trip.path.last());

        let path: Vec<_> = trip.path.iter().map(|&at| turn.inverse() * at).collect();
        let before = path.iter().filter(|at| at.x < 5.0 && at.z.abs() > 0.01);
        assert!(before.clone().all(|at| at.z > 0.0) || before.clone().all(|at| at.z < 0.0));
    }
}

#[test]
fn a_chaser_goes_round_a_pit_that_a_blind_one_falls_into() {
    // The pit is 4 m wide, and cuts 6 m into the platform from one side.
    let slabs = [
        slab([-9.0, -2.0], [-3.0, 8.0]),
        slab([-2.0, 2.0], [3.0, 8.0]),
        slab([2.0, 9.0], [-3.0, 8.0]),
    ];
    let level = Level::new(&slabs).unwrap();
    for (start, goal) in [(1.0, 1.0), (2.5, 0.0), (0.0, 4.0), (0.5, 2.0)] {
        let route = [(spot(-7.0, start), spot(7.0, goal))];
        let seconds = thrice_the_straight_time(route[0].0, route[0].1);
        let trip = &travel(&level, &route, seconds, wary)[0];
        assert!(trip.arrival.is_some(), "from {start}: {:?}", trip.path.last());
        assert!(trip.path.iter().all(|at| at.y > RADIUS - 0.01));
        assert!(travel(&level, &route, 5.0, blind)[0].path.iter().any(|at| at.y < 0.0));
    }
}

#[test]
fn a_chaser_reaches_a_goal_by_a_ledge_and_does_not_follow_one_over_it() {
    let level = Level::new(&[slab([-6.0, 6.0], [-6.0, 6.0])]).unwrap();
    let (start, by_the_edge) = (spot(-5.0, 4.0), spot(5.3, 5.3));
    let seconds = thrice_the_straight_time(start, by_the_edge);
    assert!(travel(&level, &[(start, by_the_edge)], seconds, wary)[0].arrival.is_some());
    for beyond in [spot(7.0, 0.0), spot(30.0, 2.0), spot(9.0, 9.0)] {
        let trip = &travel(&level, &[(start, beyond)], 12.0, wary)[0];
        assert!(trip.path.iter().all(|at| at.y > RADIUS - 0.01), "{beyond:?}");
    }
}

#[test]
fn sixteen_agents_cross_a_circle() {
    let level = Level::new(&[floor()]).unwrap();
    for (radius, phase) in [(10.0, 0.0), (6.0, 0.0), (8.0, 0.1)] {
        let route = |agent: u8| {
            let (z, x) = (phase + TAU * f32::from(agent) / 16.0).sin_cos();
            (spot(x * radius, z * radius), spot(-x * radius, -z * radius))
        };
        let routes: Vec<_> = (0..16).map(route).collect();
        let trips = travel(&level, &routes, 3.0 * 2.0 * radius / SPEED, blind);
        let slowest = trips.iter().map(|trip| trip.arrival.expect("late")).fold(0.0, f32::max);
        let hits: usize = trips.iter().map(|trip| trip.hits).sum();
        println!("{:.2} times the straight time", slowest * SPEED / (2.0 * radius));
        assert_eq!(hits, 0);
    }
}

#[test]
fn an_agent_threads_a_forest() {
    for seed in 0..6 {
        let mut rng = Rng::new(seed);
        let mut pieces = vec![floor()];
        for (row, column) in (1..5_u8).flat_map(|row| (0..7_u8).map(move |column| (row, column))) {
            let [x, z] = [row, column].map(|i| 4.0 * f32::from(i) + rng.range(-0.6, 0.6));
            pieces.push(pillar(x, z - 12.0, rng.range(0.2, 0.6)));
        }
        let (start, goal) = (spot(0.0, 0.0), spot(20.0, rng.range(-6.0, 6.0)));
        let seconds = thrice_the_straight_time(start, goal);
        let trip = &travel(&Level::new(&pieces).unwrap(), &[(start, goal)], seconds, wary)[0];
        assert!(trip.arrival.is_some() && trip.hits == 0, "seed {seed}: {:?}", trip.path.last());
    }
}

#[test]
fn a_ramp_is_neither_a_wall_on_the_way_up_nor_a_ledge_on_the_way_down() {
    let slope = 15_f32.to_radians();
    let ramp = Piece::plane(Vec3::X * 3.0, Vec3::new(-slope.sin(), slope.cos(), 0.0));
    let level = Level::new(&[floor(), ramp.with_material(GRIP)]).unwrap();
    let high = Vec3::new(10.0, 7.0 * slope.tan() + RADIUS / slope.cos(), 0.0);
    for route in [(spot(0.0, 0.0), high), (high, spot(0.0, 0.0))] {
        let trip = &travel(&level, &[route], 6.0, wary)[0];
        assert!(trip.arrival.is_some() && trip.path.iter().all(|at| at.z.abs() < 0.05));
    }
}

#[test]
fn a_ball_follows_a_course_whichever_way_is_up() {
    for up in [Vec3::Z, -Vec3::X, Vec3::new(0.48, 0.64, 0.6)] {
        let level = Level::new(&[Piece::plane(Vec3::ZERO, up).with_material(GRIP)]).unwrap();
        let config = WorldConfig::new().with_up(up).with_gravity(up * -9.81);
        let (mut world, id) = (World::new(config, 1).unwrap(), BodyId(0));
        world.insert(id, BodyBuilder::new().material(GRIP), Motion::at(up * RADIUS)).unwrap();
        let (first, second) = up.perpendiculars();
        let heading = first * 0.6 + second * 0.8;
        let mut ball = BallState::default();
        for _ in 0..90 {
            let me = world.body(id).unwrap();
            let mut map = Steering::ring(up).map(me.position(), me.velocity()).unwrap();
            let course = map.seek(heading * 1e3, 1.0).unwrap().choose(&mut <_>::default());
            let input = BallInput::following(&course);
            BallController::new()
                .drive(&mut world.body_mut(id).unwrap(), &mut ball, input)
                .unwrap();
            world.step(&level);
        }
        assert!(world.body(id).unwrap().velocity().distance(heading * 5.0) < 0.05, "{up:?}");
    }
}
