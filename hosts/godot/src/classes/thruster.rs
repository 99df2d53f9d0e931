//! A ship's engine.

use godot::prelude::*;

use crate::convert::vec3;
use crate::rules::Thruster;

/// An engine of the BackspinBody above it, which a BackspinShip works. It pushes along its own +Z.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct BackspinThruster {
    /// Its force at full throttle.
    #[export(range = (0.0, 10000.0, or_greater, suffix = "N"))]
    #[init(val = 1000.0)]
    max_thrust: f32,
    /// Whether it can push the other way too.
    #[export]
    reverses: bool,
    /// How far it can swivel.
    #[export(range = (0.0, 45.0, radians_as_degrees))]
    gimbal: f32,
    /// How hard it is burning, from -1 to 1, for its flame.
    #[var(no_set)]
    pub throttle: f32,
    base: Base<Node3D>,
}

impl BackspinThruster {
    /// It is at `place` in the ship's frame.
    pub fn settings(&self, place: Transform3D) -> Thruster {
        let Transform3D { basis, origin } = place;
        let (position, direction) = (vec3(origin), vec3(basis.col_c().normalized_or_zero()));
        Thruster {
            position,
            direction,
            max_thrust: self.max_thrust,
            reverses: self.reverses,
            gimbal: self.gimbal,
        }
    }
}
