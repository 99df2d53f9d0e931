//! Moves with nothing in the way.

use backspin::dynamics::{Forces, MassProperties, Motion, integrate, predict};
use backspin::geometry::Level;
use backspin::math::{Mat3, Quat, Rng, Vec3};
use backspin::world::BodyBuilder;

use crate::impulse::Rigid;
use crate::math::wide;
use crate::scene::*;

fn marble() -> MassProperties {
    MassProperties::sphere(2.0, 0.5).unwrap()
}

#[test]
fn constant_forces_give_the_exact_parabola() {
    let forces = Forces::NONE
        .with_gravity(Vec3::Y * -G)
        .with_force(Vec3::X * 4.0)
        .with_torque(Vec3::Z * 0.2);
    let thrown = Motion::at(Vec3::ZERO).with_velocity(v(0.0, 10.0, 3.0));
    let after = predict(&thrown, &marble(), &forces, DT, 120).unwrap();
    assert_close(after.position, v(4.0, 20.0 - 2.0 * G, 6.0), 1e-4);
    assert_close(after.spin, Vec3::Z * 2.0, 1e-5);
    assert!(after.rotation.angle_between(Quat::from_axis_angle(Vec3::Z, 2.0)) < 1e-5);
}

#[test]
fn damping_decays_exponentially_towards_the_terminal_velocity() {
    let start = Motion::at(Vec3::ZERO).with_velocity(Vec3::X * 10.0).with_spin(Vec3::Y * 4.0);
    let forces = Forces::NONE.with_gravity(Vec3::Y * -G).with_damping(2.0, 0.5);
    let after = predict(&start, &marble(), &forces, DT, 60).unwrap();
    let left = (-2.0_f32).exp();
    assert_close(after.velocity, v(10.0 * left, -G / 2.0 * (1.0 - left), 0.0), 1e-4);
    assert_near(after.position.x, 5.0 * (1.0 - left), 1e-3);
    assert_near(after.spin.y, 4.0 * (-0.5_f32).exp(), 1e-4);

    let treacle = Forces::NONE.with_damping(1e4, 1e4);
    assert!((0.0..1e-3).contains(&integrate(&start, &marble(), &treacle, DT).unwrap().velocity.x));
    assert_eq!(predict(&start, &marble(), &treacle, DT, 5).unwrap().velocity, Vec3::ZERO);
}

#[test]
fn a_box_spun_near_its_middle_axis_flips_and_keeps_momentum_and_energy() {
    let mass = MassProperties::cuboid(3.0, v(0.05, 0.5, 2.0)).unwrap();
    let mut rng = Rng::new(5);
    for tilt in [Quat::IDENTITY, rotation(&mut rng)] {
        let motion = Motion::default().with_rotation(tilt).with_spin(tilt * v(0.1, 20.0, 0.1));
        let (start, mut body) = (Rigid { motion, mass }, Rigid { motion, mass });
        let mut has_flipped = false;
        for _ in 0..3600 {
            body.motion = predict(&body.motion, &mass, &Forces::NONE, DT, 10).unwrap();
            has_flipped |= (body.motion.rotation * Vec3::Y).dot(tilt * Vec3::Y) < -0.9;
            assert!(
                body.spin_momentum().distance(start.spin_momentum())
                    < 1e-3 * start.spin_momentum().length()
            );
            assert!((body.energy() / start.energy() - 1.0).abs() < 1e-2);
        }
        assert!(has_flipped);
    }
}

#[test]
fn a_symmetric_top_precesses_at_its_angular_momentum_over_its_transverse_inertia() {
    let mass = MassProperties::capsule(1.0, 0.3, 0.5).unwrap();
    let start = Rigid { motion: Motion::default().with_spin(v(2.0, 5.0, 0.0)), mass };
    let rate = start.spin_momentum() / f64::from(mass.inertia().x_axis.x);
    let axis = predict(&start.motion, &mass, &Forces::NONE, DT, 120).unwrap().rotation * Vec3::Y;
    assert!(wide(axis).distance(glam::DQuat::from_scaled_axis(rate * 2.0) * glam::DVec3::Y) < 5e-3);
}

#[test]
fn a_body_with_moments_that_no_real_one_has_keeps_its_energy_at_any_spin() {
    let mut rng = Rng::new(3);
    for moments in [v(1.0, 4.0, 1.0), v(1.0, 260.0, 1.0), v(1.0, 100.0, 150.0), v(3e3, 1.0, 20.0)] {
        for speed in [0.3, 3.0, 20.0, 50.0] {
            let axes = Mat3::from_quat(rotation(&mut rng));
            let inertia = axes * Mat3::from_diagonal(moments) * axes.transpose();
            let mass = MassProperties::new(1.0, Vec3::ZERO, inertia).unwrap();
            let motion = Motion::default().with_spin(rng.direction() * speed);
            let start = Rigid { motion, mass };
            let motion = predict(&motion, &mass, &Forces::NONE, DT, 300).unwrap();
            let kept = Rigid { motion, mass }.energy() / start.energy();
            // The limit on spin can take some, once the least moment has much of it.
            let least = if speed > 3.0 { 0.0 } else { 0.99 };
            assert!((least..1.01).contains(&kept), "{moments:?} at {speed} rad/s: {kept}");
        }
    }
}

#[test]
fn a_top_with_ten_times_the_inertia_about_its_axis_keeps_its_angular_momentum() {
    let mass =
        MassProperties::new(1.0, Vec3::ZERO, Mat3::from_diagonal(v(1.0, 10.0, 1.0))).unwrap();
    let start = Rigid { motion: Motion::default().with_spin(v(6.0, 15.0, 0.0)), mass };
    let motion = predict(&start.motion, &mass, &Forces::NONE, DT, 600).unwrap();
    let drift = Rigid { motion, mass }.spin_momentum().distance(start.spin_momentum());
    assert!(drift < 1e-3 * start.spin_momentum().length(), "{drift}");
}

#[test]
fn a_body_turns_about_its_centre_of_mass_and_not_its_origin() {
    let mass = MassProperties::new(1.0, Vec3::X, marble().inertia()).unwrap();
    let start = Motion::default().with_spin(Vec3::Y * std::f32::consts::PI);
    assert_close(
        predict(&start, &mass, &Forces::NONE, DT, 60).unwrap().position,
        Vec3::X * 2.0,
        1e-4,
    );
}

#[test]
fn a_capsules_inertia_matches_parry() {
    use parry3d_f64::{mass_properties::MassProperties as Reference, math::Vector};
    let reference = Reference::from_capsule(1.0, Vector::Y * -0.7, Vector::Y * 0.7, 0.4);
    let ours = MassProperties::capsule(reference.mass() as f32, 0.4, 0.7).unwrap();
    let expected = reference.principal_inertia().to_array().map(|moment| moment as f32);
    assert_close(ours.inertia().diagonal(), Vec3::from(expected), 1e-6);
}

#[test]
fn a_prediction_has_the_bits_of_the_worlds_own_flight() {
    let start =
        Motion::at(v(1.0, 2.0, 3.0)).with_velocity(v(4.0, 9.0, -2.0)).with_spin(v(90.0, 1.0, 7.0));
    let mut world = lone(BodyBuilder::new().mass(2.0).damping(0.3, 0.2), start);
    run(&mut world, &Level::empty(), 200);
    let forces = Forces::NONE.with_gravity(Vec3::Y * -G).with_damping(0.3, 0.2);
    assert_eq!(predict(&start, &marble(), &forces, DT, 200).unwrap(), motion(&world, 0));
}
