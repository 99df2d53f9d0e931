//! The ball controller against the accelerations and speeds that it is set to.

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::world::World;

use crate::scene::*;

const GRIPPY: Material = Material::new(0.0, 3.0);
const JUMP: BallInput = BallInput { stick: [0, 0], jump: true, brake: false };

struct Player {
    world: World<'static>,
    level: Level<'static>,
    state: BallState,
}

impl Player {
    fn on(level: Level<'static>, radius: f32, mass: f32) -> Self {
        let mut world = lone(ball(radius, GRIPPY).mass(mass), Motion::at(Vec3::Y * radius));
        world.step(&level);
        Self { world, level, state: BallState::default() }
    }

    fn on_floor(material: Material) -> Self {
        Self::on(Level::floor(material).unwrap(), 0.5, 1.0)
    }

    fn hold(&mut self, input: BallInput, ticks: u32) -> Motion {
        for _ in 0..ticks {
            BallController::new()
                .drive(&mut self.world.body_mut(BALL).unwrap(), &mut self.state, input)
                .unwrap();
            self.world.step(&self.level);
        }
        motion(&self.world, 0)
    }
}

#[test]
fn any_ball_accelerates_as_set_up_to_its_top_speed() {
    for (radius, mass) in [(0.1, 0.2), (2.0, 500.0)] {
        let mut player = Player::on(Level::floor(GRIPPY).unwrap(), radius, mass);
        let (diagonal, heading) =
            (BallInput::tilted(1.0, -1.0), v(1.0, 0.0, -1.0).normalize_or(Vec3::ZERO));
        assert_close(player.hold(diagonal, 30).velocity, heading * 4.5, 0.01);
        assert_close(player.hold(diagonal, 180).velocity, heading * 12.0, 0.01);
    }
}

#[test]
fn on_ice_the_ball_spins_on_the_spot() {
    let spun = Player::on_floor(ICE).hold(BallInput::tilted(1.0, 0.0), 120);
    assert_close(spun.velocity, Vec3::ZERO, 1e-5);
    assert_near(spun.spin.z, -12.0 / 0.5, 0.01);
}

#[test]
fn the_brake_stops_the_ball_without_reversing_it() {
    let mut player = Player::on_floor(GRIPPY);
    player.hold(BallInput::tilted(1.0, 0.0), 180);
    let brake = BallInput { brake: true, ..BallInput::tilted(1.0, 0.0) };
    assert_near(player.hold(brake, 15).velocity.x, 12.0 - 18.0 * 0.25, 0.02);
    assert!((0..60).all(|_| player.hold(brake, 1).velocity.x >= 0.0));
    assert!(player.hold(brake, 1).velocity.x < 1e-3);
}

#[test]
fn a_held_button_jumps_once_and_a_press_in_the_air_does_nothing() {
    let mut player = Player::on_floor(GRIPPY);
    let highest = (0..70).map(|_| player.hold(JUMP, 1).position.y).fold(0.0, f64::max);
    assert_near(highest, 0.5 + 25.0 / (2.0 * G), 1e-3);
    assert_near(player.hold(JUMP, 20).position.y, 0.5, 1e-4);

    player.hold(BallInput::default(), 1);
    player.hold(JUMP, 1);
    player.hold(BallInput::default(), 1);
    assert_near(player.hold(JUMP, 1).velocity.y, 5.0 - 3.0 * G * DT, 1e-4);
}

#[test]
fn a_jump_still_works_just_after_the_ground_is_gone() {
    for (late, jumps) in [(5, true), (9, false)] {
        let mut player = Player::on_floor(GRIPPY);
        player.level = Level::empty();
        player.hold(BallInput::default(), late);
        assert_eq!(player.hold(JUMP, 1).velocity.y > 4.8, jumps);
    }
}

#[test]
fn the_stick_steers_gently_in_the_air() {
    let mut player = Player::on(Level::empty(), 0.5, 4.0);
    assert_near(player.hold(BallInput::tilted(0.0, 1.0), 60).velocity.z, 3.0, 1e-4);
}

#[test]
fn a_bad_setting_is_named_and_pushes_nothing() {
    let mut player = Player::on_floor(GRIPPY);
    let digest = player.world.digest();
    let broken = BallController::new().with_jump_speed(f32::NAN);
    let refusal = broken.drive(
        &mut player.world.body_mut(BALL).unwrap(),
        &mut player.state,
        BallInput::tilted(1.0, 0.0),
    );
    assert_eq!((refusal.unwrap_err().name(), player.world.digest()), ("jump speed", digest));
}
