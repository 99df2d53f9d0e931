//! Several swept bodies at once, and what a swept body is as a value.

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Hull, Level, Piece};
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{
    BodyBuilder, BodyId, BodyView, Filter, Sweeper, SweptBody, World, WorldConfig,
};

use crate::yard::*;

const RUBBER: Material = Material::new(0.4, 0.8);

fn bowl() -> (Vec<Vec3>, Vec<[u32; 3]>) {
    grid(8, 1.0, |x, z| 0.06 * (x * x + z * z))
}

fn heap() -> Vec<SweptBody> {
    let mut dice = Rng::new(3);
    let mut start =
        |id: u32| Motion::at(dice.direction() * 0.4 + v(id as f32 * 1.6 - 4.0, 2.5, 0.0));
    (0..6).map(|id| body(id, [BALL, CAPSULE, BOX][id as usize % 3], RUBBER, start(id))).collect()
}

fn idle(_: usize, _: &mut BodyView) -> Result<(), backspin::InvalidValue> {
    Ok(())
}

#[test]
fn on_a_level_the_bits_are_those_of_a_world() {
    let ((vertices, triangles), config) = (bowl(), WorldConfig::new().with_sleeping(false));
    let level = std::sync::Arc::new(Level::new(&[Piece::mesh(&vertices, &triangles)]).unwrap());
    let (mut bodies, mut sweeper) = (heap(), Sweeper::new(config, 6).unwrap());
    let mut world = World::new(config, 6).unwrap();
    for body in &bodies {
        let builder = BodyBuilder::new().shape(body.shape().unwrap()).material(RUBBER).clone();
        world.insert(body.id(), &builder, body.motion()).unwrap();
    }
    for _ in 0..240 {
        sweeper.advance(&level, &mut bodies, idle).unwrap();
        world.step(&level);
        assert!(world.bodies().map(|it| it.motion()).eq(bodies.iter().map(|it| it.motion())));
        assert_eq!(sweeper.events().count(), world.events().count());
    }
}

#[test]
fn neither_their_order_nor_a_trip_through_serde_changes_a_bit() {
    let (vertices, triangles) = bowl();
    let colliders = Colliders(vec![Collider::mesh(&vertices, &triangles, RUBBER)]);
    let (mut plain, mut sweeper) = (heap(), Sweeper::new(WorldConfig::new(), 6).unwrap());
    let (mut copies, mut met) = (plain.iter().rev().cloned().collect::<Vec<_>>(), 0);
    for _ in 0..200 {
        sweeper.advance(&colliders, &mut plain, idle).unwrap();
        met += sweeper.events().filter(|event| event.other.is_some()).count();
        copies = serde_json::from_str(&serde_json::to_string(&copies).unwrap()).unwrap();
        sweeper.advance(&colliders, &mut copies, idle).unwrap();
        assert!(plain.iter().eq(copies.iter().rev()));
    }
    assert!(met > 0 && plain.iter().all(|body| body.position().y > 0.25));
}

#[test]
fn two_balls_swap_their_velocities_and_neither_meets_what_only_the_other_has_felt() {
    let steel = Material::new(1.0, 0.0);
    let mut deck = block(v(-2.0, -0.5, 0.0), v(2.0, 0.5, 50.0), steel);
    let mut sweeper = Sweeper::new(WorldConfig::new(), 3).unwrap();
    for velocity in [Vec3::ZERO, Vec3::Z * 1e-3] {
        deck.motion.velocity = velocity;
        let colliders = Colliders(vec![Collider { shape: deck.shape.clone(), ..deck }]);
        let mut balls = [
            body(0, BALL, steel, Motion::at(v(-0.2, 0.5, 0.0))),
            body(1, BALL, steel, Motion::at(v(-0.2, 0.5, -3.0)).with_velocity(Vec3::Z * 40.0)),
            body(2, BALL, steel, Motion::at(v(0.9, 0.6, -2.0))),
        ];
        (0..30).for_each(|_| sweeper.advance(&colliders, &mut balls, idle).unwrap());
        assert_near(balls[0].velocity().z, 40.0, 0.01);
        assert_near(balls[1].velocity().z, 0.0, 0.01);
        assert_near(balls[2].position().y as f32, 0.6 - 0.5 * G * 0.25, 1e-3);
    }
}

#[test]
fn the_ball_controller_drives_jumps_and_sees_the_hosts_surfaces() {
    let grip = Material::new(0.0, 2.0);
    let mut yard = Yard::new([floor(20, 2.0, grip)], BALL, Motion::at(v(-30.0, 0.5, 0.3)));
    let (controller, mut state) = (BallController::new().with_top_speed(5.0), BallState::default());
    let mut top = 0.0_f32;
    for tick in 0..240 {
        let input = BallInput { jump: tick == 120, ..BallInput::tilted(1.0, 0.0) };
        let drive = |_, view: &mut BodyView| {
            let (position, below) = (view.body().position(), Vec3::Y * 9.0);
            let ground = view.cast_ray(position, position - below, Filter::ALL)?.unwrap();
            assert_near(ground.distance, position.y as f32, 1e-5);
            assert!(view.overlaps(&BALL, view.body().pose(), Filter::ALL).is_err());
            controller.drive(&mut view.body_mut(), &mut state, input)
        };
        yard.sweeper.advance(&yard.colliders, &mut [&mut yard.body], drive).unwrap();
        top = top.max(yard.position().y - 0.5);
    }
    assert_near(yard.body.velocity().x, 5.0, 0.01);
    assert_near(top, 25.0 / (2.0 * G), 0.01);
}

#[test]
fn a_views_sweep_of_a_hull_is_refused_on_the_hosts_surfaces_and_finds_bodies() {
    let mut yard = Yard::new([floor(20, 2.0, RUBBER)], BALL, Motion::at(v(5.0, 2.0, 0.0)));
    yard.sweeper = Sweeper::new(WorldConfig::new(), 2).unwrap();
    let mut below = body(1, BALL, RUBBER, Motion::at(v(0.0, 0.5, 0.0)));
    let spike = Hull::new(&[Vec3::ZERO, v(1.0, 1.0, 0.0), v(0.0, 1.0, 1.0), Vec3::Y]).unwrap();
    let mut answers = None;
    let ask = |place, view: &mut BodyView| {
        let sweep =
            |filter| view.sweep(&spike, Pose::at(v(0.0, 1.25, 0.0)), v(0.0, -1.0, 0.0), filter);
        if place == 0 {
            answers = Some((sweep(Filter::ALL), sweep(Filter::ALL.bodies_only())));
        }
        Ok(())
    };
    yard.sweeper.advance(&yard.colliders, &mut [&mut yard.body, &mut below], ask).unwrap();
    let (on_all, on_bodies) = answers.unwrap();
    assert_eq!(on_all.unwrap_err().name(), "a swept body's sweep of a hull");
    assert_near(on_bodies.unwrap().unwrap().distance, 0.25, 1e-3);
}

#[test]
fn a_body_that_was_stored_in_the_first_version_opens_whole() {
    let stored: SweptBody =
        serde_json::from_str(include_str!("fixtures/swept-body-1.json")).unwrap();
    assert_eq!((stored.id(), stored.shape(), stored.material()), (BodyId(7), Some(BOX), RUBBER));
    assert!(
        stored.position().distance(v(1.0, 0.5, 2.0)) < 1e-3 && stored.ground() == Some(Vec3::Y)
    );
}
#[test]
fn a_ball_that_rocks_in_a_shallow_groove_gains_no_energy() {
    let ((vertices, triangles), grip) = (grid(4, 1.0, |x, _| 0.1 * x.abs()), Material::DEFAULT);
    let level = Level::new(&[Piece::mesh(&vertices, &triangles)]).unwrap();
    let start = Motion::at(v(0.1, 0.01 + 0.5 * 1.01_f32.sqrt(), 0.3));
    let mut yard = Yard::new([Collider::mesh(&vertices, &triangles, grip)], BALL, start);
    let mut twin = [yard.body.clone()];
    for _ in 0..1800 {
        yard.tick();
        yard.sweeper.advance(&level, &mut twin, idle).unwrap();
        assert!(yard.body.position().x.abs().max(twin[0].position().x.abs()) < 0.11);
    }
}
