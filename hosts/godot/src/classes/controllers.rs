//! The controllers' settings, as resources for the inspector.

use std::f32::consts::{FRAC_PI_3, FRAC_PI_4};

use godot::prelude::*;

use crate::rules::{BallTuning, ShipTuning, SkaterTuning, Thruster, WalkerTuning};

/// What a skater or a walker takes from its body's node.
pub struct Capsule {
    pub radius: f32,
    pub height: f32,
    pub mass: f32,
}

/// Rolls a sphere with torque, so it needs friction to get going.
#[derive(GodotClass)]
#[class(init, base = Resource, tool)]
pub struct BackspinBall {
    /// The stick adds no more past this speed.
    #[export(range = (0.0, 48.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = 12.0)]
    top_speed: f32,
    /// At full tilt. The ball gets no more than friction times gravity.
    #[export(range = (0.0, 36.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = 9.0)]
    acceleration: f32,
    /// It is limited by friction in the same way.
    #[export(range = (0.0, 72.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = 18.0)]
    braking: f32,
    /// How fast it can change its course in the air.
    #[export(range = (0.0, 12.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = 3.0)]
    air_acceleration: f32,
    /// The upward speed of a jump.
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = 5.0)]
    jump_speed: f32,
    /// How long after leaving the ground a jump still works.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = 0.1)]
    jump_grace: f32,
    /// The steepest slope that counts as ground.
    #[export(range = (0.0, 90.0, radians_as_degrees))]
    #[init(val = FRAC_PI_3)]
    max_slope: f32,
}

impl BackspinBall {
    pub fn tuning(&self) -> BallTuning {
        let Self {
            top_speed,
            acceleration,
            braking,
            air_acceleration,
            jump_speed,
            jump_grace,
            max_slope,
        } = *self;
        BallTuning {
            top_speed,
            acceleration,
            braking,
            air_acceleration,
            jump_speed,
            jump_grace,
            max_slope,
        }
    }
}

/// Drives a capsule that keeps its momentum along its blades, which point along +Z, and grips across them.
#[derive(GodotClass)]
#[class(init, base = Resource, tool)]
pub struct BackspinSkater {
    /// Pushing adds no more past this speed. Slopes do.
    #[export(range = (0.0, 48.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = 12.0)]
    top_speed: f32,
    /// From rest. It fades to half at the top speed.
    #[export(range = (0.0, 36.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = 9.0)]
    acceleration: f32,
    /// How fast the brake slows it.
    #[export(range = (0.0, 56.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = 14.0)]
    braking: f32,
    /// Sideways. The tightest carve has a radius of speed² / grip.
    #[export(range = (0.0, 80.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = 20.0)]
    grip: f32,
    /// The fastest turn at low speed.
    #[export(range = (0.0, 24.0, 0.01, or_greater, suffix = "rad/s"))]
    #[init(val = 6.0)]
    turn_rate: f32,
    /// Coasting slows it by drag × (speed + 2 m/s).
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "/s"))]
    #[init(val = 0.05)]
    drag: f32,
    /// How fast it can change its course in the air.
    #[export(range = (0.0, 12.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = 3.0)]
    air_acceleration: f32,
    /// The upward speed of a jump.
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = 5.0)]
    jump_speed: f32,
    /// How long after leaving the ground a jump still works.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = 0.1)]
    jump_grace: f32,
    /// The steepest slope that counts as ground.
    #[export(range = (0.0, 90.0, radians_as_degrees))]
    #[init(val = FRAC_PI_4)]
    max_slope: f32,
    /// The highest step. At most 0.9 of the radius counts.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 0.3)]
    step_height: f32,
    /// How far the ground may drop away before it leaves it.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 0.2)]
    ground_snap: f32,
    /// The share of its speed into a wall that comes back.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 0.0)]
    wall_bounce: f32,
}

impl BackspinSkater {
    pub fn tuning(&self, Capsule { radius, height, mass }: Capsule) -> SkaterTuning {
        let Self {
            top_speed,
            acceleration,
            braking,
            grip,
            turn_rate,
            drag,
            air_acceleration,
            jump_speed,
            jump_grace,
            max_slope,
            step_height,
            ground_snap,
            wall_bounce,
        } = *self;
        SkaterTuning {
            radius,
            height,
            mass,
            top_speed,
            acceleration,
            braking,
            grip,
            turn_rate,
            drag,
            air_acceleration,
            jump_speed,
            jump_grace,
            max_slope,
            step_height,
            ground_snap,
            wall_bounce,
        }
    }
}

/// Drives a capsule as a person on foot, who faces +Z.
#[derive(GodotClass)]
#[class(init, base = Resource, tool)]
pub struct BackspinWalker {
    /// Its level speed, uphill and down.
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = 5.0)]
    top_speed: f32,
    /// The capsule's height while it crouches.
    #[export(range = (0.0, 4.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 1.1)]
    crouch_height: f32,
    /// Its speed while it crouches.
    #[export(range = (0.0, 8.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = 2.0)]
    crouch_speed: f32,
    /// With its mass, this is how hard it pushes things.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = 25.0)]
    acceleration: f32,
    /// It stops within speed² / (2 × braking).
    #[export(range = (0.0, 160.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = 40.0)]
    braking: f32,
    /// How fast it can change its course in the air.
    #[export(range = (0.0, 24.0, 0.01, or_greater, suffix = "m/s²"))]
    #[init(val = 6.0)]
    air_acceleration: f32,
    /// How fast the body turns to its facing.
    #[export(range = (0.0, 80.0, 0.01, or_greater, suffix = "rad/s"))]
    #[init(val = 20.0)]
    turn_rate: f32,
    /// The upward speed of a jump.
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = 5.0)]
    jump_speed: f32,
    /// How long after leaving the ground a jump still works.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = 0.1)]
    jump_grace: f32,
    /// The steepest slope that counts as ground.
    #[export(range = (0.0, 90.0, radians_as_degrees))]
    #[init(val = FRAC_PI_4)]
    max_slope: f32,
    /// The highest step. At most 0.9 of the radius counts.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 0.3)]
    step_height: f32,
    /// How far the ground may drop away before it leaves it.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 0.35)]
    ground_snap: f32,
}

impl BackspinWalker {
    pub fn tuning(&self, Capsule { radius, height, mass }: Capsule) -> WalkerTuning {
        let Self {
            top_speed,
            crouch_height,
            crouch_speed,
            acceleration,
            braking,
            air_acceleration,
            turn_rate,
            jump_speed,
            jump_grace,
            max_slope,
            step_height,
            ground_snap,
        } = *self;
        WalkerTuning {
            radius,
            height,
            mass,
            top_speed,
            crouch_height,
            crouch_speed,
            acceleration,
            braking,
            air_acceleration,
            turn_rate,
            jump_speed,
            jump_grace,
            max_slope,
            step_height,
            ground_snap,
        }
    }
}

/// Flies a body by working its BackspinThruster nodes, however lopsided they are. Its nose is +Z.
#[derive(GodotClass)]
#[class(init, base = Resource, tool)]
pub struct BackspinShip {
    /// How sharply it ends a turn.
    #[export(range = (0.0, 600.0, 0.01, or_greater, suffix = "/s²"))]
    #[init(val = 150.0)]
    stiffness: f32,
    /// Keep it at least twice the square root of the stiffness, or the nose overshoots.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "/s"))]
    #[init(val = 25.0)]
    damping: f32,
    /// How fast the brake removes drift.
    #[export(range = (0.0, 16.0, 0.01, or_greater, suffix = "/s"))]
    #[init(val = 4.0)]
    velocity_gain: f32,
    /// Whether it holds itself up against gravity.
    #[export]
    #[init(val = true)]
    hovers: bool,
}

impl BackspinShip {
    pub fn tuning(&self, thrusters: Vec<Thruster>) -> ShipTuning {
        let Self { stiffness, damping, velocity_gain, hovers } = *self;
        ShipTuning { thrusters, stiffness, damping, velocity_gain, hovers }
    }
}
