//! Steering, line of sight and the skater, on parry's collision.

use std::time::Duration;

use backspin::control::{
    BallController, BallInput, BallState, SkaterController, SkaterInput, SkaterState, Steering,
    SteeringState,
};
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Collision, Level, Piece, Shape};
use backspin::interest::{Entity, Interest, InterestConfig, Observer};
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, BodyId, BodyView, Sweeper, SweptBody, WorldConfig};

use crate::yard::*;

const GRIP: Material = Material::new(0.0, 1.0);

/// Steers a ball from the origin to a goal, and returns it after each tick.
fn steer(collision: &impl Collision, goal: Vec3, seconds: u32) -> Vec<SweptBody> {
    let mut sweeper = Sweeper::new(WorldConfig::new(), 1).unwrap();
    let mut ball = body(0, BALL, GRIP, Motion::at(Vec3::Y * 0.5));
    let (mut memory, mut state) = (SteeringState::default(), BallState::default());
    let tick = |_| {
        let steering = Steering::ring(Vec3::Y).with_top_speed(3.0);
        let mut map = steering.map(ball.position(), ball.velocity()).unwrap();
        map.arrive(goal, 1.0).unwrap().avoid_obstacles(collision).avoid_ledges(collision);
        assert_eq!(map.fault(), None);
        let input = BallInput::following(&map.choose(&mut memory));
        let drive = |_, it: &mut BodyView| {
            BallController::new().drive(&mut it.body_mut(), &mut state, input)
        };
        sweeper.advance(collision, &mut [&mut ball], drive).unwrap();
        ball.clone()
    };
    (0..60 * seconds).map(tick).collect()
}

#[test]
fn a_ball_commits_to_one_side_of_a_pillar() {
    let pillar = solid(&Shape::Capsule { radius: 1.0, half_height: 3.0 });
    let pillar = Collider::new(pillar, Motion::at(Vec3::X * 5.0), GRIP);
    let goal = v(10.0, 0.5, 0.0);
    let path = steer(&Colliders(vec![floor(1, 30.0, GRIP), pillar]), goal, 6);
    assert!(path.iter().any(|ball| ball.position().distance(goal) < 0.5));
    let side = |ball: &SweptBody| (ball.position().x < 7.0).then_some(ball.position().z);
    assert!(
        path.iter().filter_map(side).all(|z| z >= -0.05)
            || path.iter().filter_map(side).all(|z| z <= 0.05)
    );
}

#[test]
fn a_ball_comes_to_rest_at_a_goal_beside_a_wall_or_in_a_corner() {
    let walls = [(v(4.5, 0.0, 0.0), v(0.5, 3.0, 20.0)), (v(0.0, 0.0, 4.5), v(20.0, 3.0, 0.5))];
    let blocks = walls.map(|(center, half)| block(center, half, GRIP));
    let colliders = Colliders([floor(1, 30.0, GRIP)].into_iter().chain(blocks).collect());
    let [a, b] =
        walls.map(|(at, half_extents)| Piece::solid(Shape::Cuboid { half_extents }, Pose::at(at)));
    let level = Level::new(&[Piece::plane(Vec3::ZERO, Vec3::Y).with_material(GRIP), a, b]).unwrap();
    for goal in [v(3.4, 0.5, 0.0), v(3.4, 0.5, -3.0), v(3.4, 0.5, 3.4)] {
        for path in [steer(&level, goal, 8), steer(&colliders, goal, 8)] {
            for ball in &path[420..] {
                let is_there = ball.position().distance(goal) < 0.1;
                assert!(is_there && ball.velocity().length() < 0.01, "{goal:?}: {ball:?}");
            }
        }
    }
}

#[test]
fn a_wall_hides_a_person_who_stands_against_it_but_not_a_head_above_it() {
    for (height, is_seen) in [(3.0, false), (1.5, true)] {
        let wall = block(v(10.0, 0.0, 0.0), v(0.05, height, 20.0), GRIP);
        let colliders = Colliders(vec![floor(1, 50.0, GRIP), wall]);
        let mut interest = Interest::new(InterestConfig::new(), 1, 1, 1).unwrap();
        interest.set_observer(0, Observer::new(Vec3::Y * 1.2)).unwrap();
        let person = Entity::new(0, v(10.4, 0.9, 0.0)).with_radius(0.3).with_half_height(0.6);
        interest.set_entity(person).unwrap();
        let stats = interest.update(Duration::ZERO, &colliders, |_| {});
        assert_eq!((interest.visible(0).count() == 1, stats.fault), (is_seen, None));
    }
}

#[test]
fn a_skater_keeps_its_energy_in_a_half_pipe_and_rolls_up_a_kerb() {
    let controller = SkaterController::new().with_drag(0.0);
    let skate = |colliders: Vec<Collider>, speed: f32, ticks, check: &mut dyn FnMut(&SweptBody)| {
        let start = Motion::at(v(0.3, 0.9, -1.0)).with_velocity(Vec3::Z * speed);
        let mut skater =
            SweptBody::new(BodyId(0), controller.body(&mut BodyBuilder::new()), start).unwrap();
        let (mut sweeper, mut state) =
            (Sweeper::new(WorldConfig::new(), 1).unwrap(), SkaterState::default());
        let colliders = Colliders(colliders);
        for _ in 0..ticks {
            let drive =
                |_, it: &mut BodyView| controller.drive(it, &mut state, SkaterInput::default());
            sweeper.advance(&colliders, &mut [&mut skater], drive).unwrap();
            assert!(state.is_grounded(), "{skater:?}");
            check(&skater);
        }
        skater
    };

    // Facets of 5 degrees on a radius of 15 m, with 4 m of flat between.
    let (mut vertices, triangles) = grid(18, 1.0, |_, _| 0.0);
    for vertex in &mut vertices {
        let (sin, cos) = (5.0 * (vertex.z.abs() - 1.0).max(0.0)).to_radians().sin_cos();
        (vertex.y, vertex.z) = (15.0 * (1.0 - cos), (15.0 * sin + 2.0) * vertex.z.clamp(-1.0, 1.0));
    }
    let energy =
        |it: &SweptBody| it.velocity().length_squared() / 2.0 + G * (it.position().y as f32 - 0.9);
    let pipe = Collider::mesh(&vertices, &triangles, Material::DEFAULT);
    skate(vec![pipe], 15.0, 260, &mut |skater| assert_near(energy(skater), 112.5, 2.25));

    let kerb = block(v(0.0, 0.0, 20.0), v(20.0, 0.2, 20.0), Material::DEFAULT);
    let skater = skate(vec![floor(8, 2.0, Material::DEFAULT), kerb], 5.0, 60, &mut |_| {});
    assert!(skater.position().distance(v(0.3, 1.1, 4.0)) < 0.03, "{skater:?}");
}
