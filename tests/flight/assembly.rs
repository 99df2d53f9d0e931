//! Mass properties from modules, and torque through the inertia tensor.

use backspin::dynamics::{Forces, MassProperties, Motion, integrate};
use backspin::flight::{Engine, Module, ModuleSet, Ship};
use backspin::geometry::Shape;
use backspin::math::{Mat3, Pose, Quat, Rng, Vec3};

use crate::ships::{MAIN_ENGINE, lopsided, whole};

fn assert_same_mass(got: &MassProperties, mass: f32, center: Vec3, inertia: Mat3) {
    assert!((got.mass() - mass).abs() <= 1e-6 * mass);
    assert!(got.center().distance(center) <= 1e-6 * center.length().max(1.0));
    let error = got.inertia() - inertia;
    for column in [error.x_axis, error.y_axis, error.z_axis] {
        assert!(column.length() <= 1e-5 * inertia.diagonal().max_element(), "{error:?}");
    }
}

#[test]
fn eight_small_boxes_make_one_large_box_however_far_from_the_origin() {
    let half_extents = Vec3::new(0.5, 1.0, 2.0);
    for center in [Vec3::ZERO, Vec3::new(4096.0, -2048.0, 512.0)] {
        let octant = |corner: u32| {
            let side = Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
            let pose = Pose::at(center + side * half_extents);
            Module::new(Shape::Cuboid { half_extents }, pose, 3.0).unwrap()
        };
        let ship = whole(&(0..8).map(octant).collect::<Vec<_>>());
        // m (b² + c²) / 12 for a 2 x 4 x 8 m box of 24 kg.
        let inertia = Mat3::from_diagonal(Vec3::new(160.0, 136.0, 40.0));
        assert_same_mass(ship.mass_properties(), 24.0, center, inertia);
    }
}

#[test]
fn removing_and_adding_a_module_matches_the_closed_form() {
    let ball = |x, y, mass| {
        Module::new(Shape::Sphere { radius: 0.5 }, Pose::at(Vec3::new(x, y, 0.0)), mass).unwrap()
    };
    let modules = [ball(0.0, 0.0, 30.0), ball(9.0, 9.0, 5.0), ball(4.0, 8.0, 10.0)];
    let attached = ModuleSet::ALL.without(1);
    let dumbbell = Ship::assemble(&modules, attached).unwrap();
    // The reduced mass, 7.5 kg, at the offset (4, 8, 0), and 2/5 m r² = 4 for the balls themselves.
    let inertia = Mat3::from_cols(
        Vec3::new(484.0, -240.0, 0.0),
        Vec3::new(-240.0, 124.0, 0.0),
        Vec3::new(0.0, 0.0, 604.0),
    );
    assert_same_mass(dumbbell.mass_properties(), 40.0, Vec3::new(1.0, 2.0, 0.0), inertia);
    let repaired = Ship::assemble(&modules, attached.with(1)).unwrap();
    assert_eq!(repaired.mass_properties(), whole(&modules).mass_properties());
}

#[test]
fn turned_module_turns_its_inertia_and_its_engine() {
    let pose = Pose::new(Vec3::X, Quat::from_axis_angle(Vec3::Z, 45f32.to_radians()));
    let rod = Module::new(Shape::Cuboid { half_extents: Vec3::new(3.0, 1.0, 1.0) }, pose, 3.0);
    let rod = rod.unwrap().with_engine(Engine::new(Vec3::X * 2f32.sqrt(), Vec3::Y, 1.0)).unwrap();
    // Moments of 2 along the rod and 10 across it, seen at 45 degrees.
    let inertia =
        Mat3::from_cols(Vec3::new(6.0, -4.0, 0.0), Vec3::new(-4.0, 6.0, 0.0), Vec3::Z * 10.0);
    assert_same_mass(whole(&[rod]).mass_properties(), 3.0, Vec3::X, inertia);
    let engine = rod.placed_engine().unwrap();
    assert!(engine.position.distance(Vec3::new(2.0, 1.0, 0.0)) < 1e-6);
    assert!(engine.direction.distance(Vec3::new(-1.0, 1.0, 0.0) * 0.5f32.sqrt()) < 1e-6);
}

#[test]
fn assembly_gives_the_bits_of_combining_its_shapes() {
    let modules = lopsided(9, 1.0);
    let part = |it: &Module| (it.pose(), it.shape().mass_properties(it.mass()).unwrap());
    let combined = MassProperties::combine(modules.iter().map(part)).unwrap();
    assert_eq!(whole(&modules).mass_properties(), &combined);
}

#[test]
fn remaining_modules_keep_their_positions_and_velocities() {
    let modules = lopsided(2, 1.0);
    let before = whole(&modules);
    let after = Ship::assemble(&modules, ModuleSet::ALL.without(1).without(MAIN_ENGINE)).unwrap();
    let (before, after) = (before.mass_properties(), after.mass_properties());
    let motion = Motion::at(Vec3::X)
        .with_rotation(Quat::from_scaled_axis(Vec3::splat(0.7)))
        .with_velocity(Vec3::Y)
        .with_spin(Vec3::new(1.0, -2.0, 0.5));
    let rebalanced = motion.rebalanced(before, after);
    assert_eq!((rebalanced.pose(), rebalanced.spin), (motion.pose(), motion.spin));
    assert!(rebalanced.velocity.distance(motion.velocity) > 0.1);

    // Where each module is a moment later shows its velocity.
    let dt = 2e-3;
    let [old, new] = [(motion, before), (rebalanced, after)]
        .map(|(motion, mass)| integrate(&motion, mass, &Forces::NONE, dt).unwrap().pose());
    for position in modules.iter().map(|module| module.pose().position) {
        assert!(old.to_world(position).distance(new.to_world(position)) / dt < 0.01);
    }
}

#[test]
fn torque_for_an_angular_acceleration_gives_it_on_a_spinning_lopsided_ship() {
    // The torque is held for a tick while the body turns, so the error grows as spin times tick.
    for (seed, (rate, tick_rate)) in (0..40).zip([(0.7, 60), (2.0, 240)].into_iter().cycle()) {
        let mut rng = Rng::new(seed);
        let mass = *whole(&lopsided(seed, 1.0)).mass_properties();
        let rotation = Quat::from_scaled_axis(rng.direction() * 2.0);
        let mut motion = Motion::at(Vec3::ZERO).with_rotation(rotation);
        let (spin, wanted) = (rng.direction() * rate, rng.direction() * rate);
        motion.spin = spin;

        let (torque, tensor) = (mass.torque_for(&motion, wanted), mass.inertia().rotated(rotation));
        let euler = tensor * wanted + spin.cross(tensor * spin);
        assert!(torque.distance(euler) < 1e-5 * euler.length());
        assert!(mass.angular_acceleration(&motion, torque).distance(wanted) < 1e-5);
        let [local_spin, local_wanted] = [spin, wanted].map(|it| rotation.inverse() * it);
        let local_torque = mass.torque_for(&Motion::default().with_spin(local_spin), local_wanted);
        assert!((rotation * local_torque).distance(euler) < 1e-5 * euler.length());

        for _ in 0..tick_rate / 2 {
            let forces = Forces::NONE.with_torque(mass.torque_for(&motion, wanted));
            motion = integrate(&motion, &mass, &forces, 1.0 / tick_rate as f32).unwrap();
        }
        let achieved = (motion.spin - spin) / 0.5;
        assert!(achieved.distance(wanted) < 0.01 * wanted.length(), "seed {seed}");
    }
}
