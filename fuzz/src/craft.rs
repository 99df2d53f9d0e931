//! Engines with every fitting, and the limits that any answer for them must keep.

use backspin::flight::{Allocation, Engine};
use backspin::math::Vec3;

use crate::draw::Draw;

/// A thruster or a wheel within a few metres of the origin. Many lie along the axes, which makes ties.
pub fn engine(draw: &mut Draw) -> Engine {
    let axis = draw.pick(&[Vec3::X, Vec3::Y, Vec3::Z]) * draw.pick(&[1.0, -1.0]);
    let direction = if draw.one_in(2) { draw.direction() } else { axis };
    let position = if draw.one_in(4) { direction * -2.0 } else { draw.vector(3.0) };
    let thruster = Engine::new(position, direction, draw.mostly(1000.0, 1.0, 1e5));
    let engine = match draw.below(8) {
        5 => thruster.with_min_throttle(-draw.fraction()),
        6 => thruster.with_gimbal(draw.mostly(0.2, 1e-3, 1.5)),
        7 => Engine::wheel(direction, thruster.max_thrust),
        _ => thruster,
    };
    engine.with_fuel_cost(draw.mostly(1.0, 1e-3, 1e3)).with_power(draw.pick(&[0.0, 100.0, 300.0]))
}

/// A limit in watts, which is mostly none.
pub fn power_limit(draw: &mut Draw) -> f32 {
    if draw.one_in(4) { draw.fraction() * 1000.0 } else { f32::INFINITY }
}

/// Asserts that each engine keeps to its throttles and its cone, and that the force, the torque about
/// the origin and the power are those of the throttles.
pub fn check_answer(engines: &[Engine], answer: &Allocation) {
    assert!(answer.is_optimal(), "the solver ran out of steps");
    let (mut force, mut torque, mut thrust, mut power) = (Vec3::ZERO, Vec3::ZERO, 0.0, 0.0);
    for (index, (engine, &throttle)) in engines.iter().zip(answer.throttles()).enumerate() {
        assert!((engine.min_throttle..=1.0).contains(&throttle), "throttle {throttle}");
        let swivelled = answer.gimbals().find(|&(gimbal, _)| gimbal == index);
        let direction = swivelled.map_or(engine.direction, |(_, direction)| direction);
        // A chord is shorter than its arc.
        assert!(direction.distance(engine.direction) <= engine.gimbal + 1e-4, "out of its cone");
        let push = direction * (throttle * engine.max_thrust);
        force += if engine.is_wheel { Vec3::ZERO } else { push };
        torque += if engine.is_wheel { push } else { engine.position.cross(push) };
        thrust += push.length();
        power += engine.power * throttle.abs();
    }
    assert!(force.distance(answer.force()) <= 1e-3 + 1e-4 * thrust, "the force is {force:?}");
    assert!(torque.distance(answer.torque()) <= 1e-3 + 1e-3 * thrust, "the torque is {torque:?}");
    assert!((power - answer.power()).abs() <= 1e-4 * power, "the power is {power}");
}
