//! The ball controller against the accelerations and speeds that it is set to.

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Piece};
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, BodyId, Easing, Mover, World};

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

    /// The default ball on the default floor, whose friction gives it half of gravity at most.
    fn by_default() -> Self {
        let mut player = Self::on_floor(Material::DEFAULT);
        player.world.redefine(BALL, &BodyBuilder::new()).unwrap();
        player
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
fn the_default_ball_keeps_the_speed_at_which_it_is_let_go() {
    for (tilt, ticks) in [(1.0, 1), (1.0, 60), (0.8, 60), (1.0, 130)] {
        let mut player = Player::by_default();
        let speed = player.hold(BallInput::tilted(tilt, 0.0), ticks).velocity.x;
        assert_near(speed, 0.5 * G * DT * ticks as f32, 0.01);
        for _ in 0..90 {
            assert_close(player.hold(BallInput::default(), 1).velocity, Vec3::X * speed, 1e-3);
        }
    }
}

#[test]
fn wheelspin_does_not_outlast_an_eased_stick_a_turn_or_the_brake() {
    let after = |input| {
        let mut player = Player::by_default();
        let speed = player.hold(BallInput::tilted(1.0, 0.0), 60).velocity.x;
        player.hold(input, 10).velocity.x - speed
    };
    let gentle = BallInput { stick: [25, 0], ..BallInput::default() };
    assert_near(after(gentle), 9.0 * 25.0 / 127.0 * 10.0 * DT, 1e-3);
    assert_near(after(BallInput::tilted(0.0, 1.0)), 0.0, 0.01);
    assert_near(after(BallInput { brake: true, ..gentle }), -0.5 * G * 10.0 * DT, 1e-3);
}

#[test]
fn a_ball_that_is_let_go_in_the_air_lands_at_the_speed_that_it_had() {
    let mut player = Player::by_default();
    player.hold(BallInput::default(), 1);
    player.hold(JUMP, 1);
    assert_near(player.hold(BallInput::tilted(1.0, 0.0), 20).velocity.x, 3.0 * 20.0 * DT, 1e-3);
    assert_close(player.hold(BallInput::default(), 90).velocity, Vec3::X, 2e-3);
}

#[test]
fn a_ball_on_a_moving_deck_is_driven_and_let_go_as_on_the_ground() {
    for deck_speed in [-4.0, 4.0] {
        let start = Pose::at(Vec3::Y * -0.5);
        let end = Pose::at(start.position + Vec3::X * deck_speed * 10.0);
        let path = Mover::path(start).to(end, 600, Easing::Steady).to(start, 600, Easing::Steady);
        let riding = Motion::at(Vec3::Y * 0.5).with_velocity(Vec3::X * deck_speed);
        let mut world = lone(&BodyBuilder::new(), riding);
        world.insert(BodyId(1), block(v(30.0, 0.5, 2.0)).mover(&path), Motion::default()).unwrap();
        let mut player = Player { world, level: Level::empty(), state: BallState::default() };
        player.hold(BallInput::default(), 2);

        let speed = player.hold(BallInput::tilted(0.8, 0.0), 60).velocity.x;
        assert_near(speed - deck_speed, 0.5 * G, 0.02);
        assert_near(player.hold(BallInput::default(), 60).velocity.x, speed, 2e-3);
    }
}

#[test]
fn a_ball_on_a_conveyor_is_driven_and_let_go_as_on_the_ground() {
    for belt_speed in [-4.0, 4.0] {
        let belt = Piece::plane(Vec3::ZERO, Vec3::Y).with_conveyor(Vec3::X * belt_speed);
        let riding = Motion::at(Vec3::Y * 0.5).with_velocity(Vec3::X * belt_speed);
        let (world, level) = (lone(&BodyBuilder::new(), riding), Level::new(&[belt]).unwrap());
        let mut player = Player { world, level, state: BallState::default() };
        player.hold(BallInput::default(), 2);

        let speed = player.hold(BallInput::tilted(0.8, 0.0), 60).velocity.x;
        assert_near(speed - belt_speed, 0.5 * G, 0.02);
        player.world = restored(&player.world);
        assert_near(player.hold(BallInput::default(), 60).velocity.x, speed, 2e-3);
    }
}

#[test]
fn topspin_that_the_stick_did_not_give_still_rolls_the_ball_away() {
    let mut player = Player::by_default();
    player.hold(BallInput::tilted(1.0, 0.0), 5);
    player.hold(BallInput::default(), 1);
    player.world.set_motion(BALL, Motion::at(Vec3::Y * 0.5).with_spin(Vec3::Z * -14.0)).unwrap();
    assert_near(player.hold(BallInput::default(), 60).velocity.x, 2.0 / 7.0 * 7.0, 1e-3);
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
