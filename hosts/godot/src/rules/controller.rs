//! The stock controllers' settings, as they are sent.

use backspin::InvalidValue;
use backspin::control::{BallController, SkaterController, WalkerController};
use backspin::flight::{Engine, FlightController, Ship};
use backspin::math::Vec3;
use backspin::world::BodyView;
use serde::{Deserialize, Serialize};

use super::{Input, Pilot};

/// A struct of settings, each with the controller's setter that takes it.
macro_rules! tuning {
    ($name:ident for $controller:ident { $($field:ident => $setter:ident,)* }) => {
        #[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
        pub struct $name {
            $(pub $field: f32,)*
        }

        impl $name {
            pub fn controller(&self) -> $controller {
                $controller::new()$(.$setter(self.$field))*
            }
        }
    };
}

tuning!(BallTuning for BallController {
    top_speed => with_top_speed,
    acceleration => with_acceleration,
    braking => with_braking,
    air_acceleration => with_air_acceleration,
    jump_speed => with_jump_speed,
    jump_grace => with_jump_grace,
    max_slope => with_max_slope,
});

tuning!(SkaterTuning for SkaterController {
    radius => with_radius,
    height => with_height,
    mass => with_mass,
    top_speed => with_top_speed,
    acceleration => with_acceleration,
    braking => with_braking,
    grip => with_grip,
    turn_rate => with_turn_rate,
    drag => with_drag,
    air_acceleration => with_air_acceleration,
    jump_speed => with_jump_speed,
    jump_grace => with_jump_grace,
    max_slope => with_max_slope,
    step_height => with_step_height,
    ground_snap => with_ground_snap,
    wall_bounce => with_wall_bounce,
});

tuning!(WalkerTuning for WalkerController {
    radius => with_radius,
    height => with_height,
    mass => with_mass,
    top_speed => with_top_speed,
    crouch_height => with_crouch_height,
    crouch_speed => with_crouch_speed,
    acceleration => with_acceleration,
    braking => with_braking,
    air_acceleration => with_air_acceleration,
    turn_rate => with_turn_rate,
    jump_speed => with_jump_speed,
    jump_grace => with_jump_grace,
    max_slope => with_max_slope,
    step_height => with_step_height,
    ground_snap => with_ground_snap,
});

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ShipTuning {
    pub stiffness: f32,
    pub damping: f32,
    pub velocity_gain: f32,
    pub hovers: bool,
    pub thrusters: Vec<Thruster>,
}

/// In the ship's frame.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Thruster {
    pub position: Vec3,
    pub direction: Vec3,
    pub max_thrust: f32,
    pub reverses: bool,
    pub gimbal: f32,
}

impl Thruster {
    fn engine(&self) -> Engine {
        let engine = Engine::new(self.position, self.direction, self.max_thrust);
        engine.with_gimbal(self.gimbal).with_min_throttle(if self.reverses { -1.0 } else { 0.0 })
    }
}

impl ShipTuning {
    fn fly(&self, view: &mut BodyView, input: Input) -> Result<Vec<i8>, InvalidValue> {
        let engines: Vec<_> = self.thrusters.iter().map(Thruster::engine).collect();
        let ship = Ship::new(*view.body().mass_properties(), &engines)?;
        let pilot = FlightController::new().with_gains(self.stiffness, self.damping);
        let pilot = pilot.with_velocity_gain(self.velocity_gain);
        let mut body = view.body_mut();
        let gravity = if self.hovers { body.gravity() } else { Vec3::ZERO };
        let burn = pilot.drive(&mut body, &ship, input.for_ship(), gravity)?;
        Ok(burn.throttles().iter().map(|throttle| (throttle * 127.0) as i8).collect())
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Controller {
    Ball(BallTuning),
    Skater(SkaterTuning),
    Walker(WalkerTuning),
    Ship(ShipTuning),
}

impl Controller {
    pub fn new_pilot(&self) -> Pilot {
        match self {
            Self::Ball(_) => Pilot::Ball(Default::default()),
            Self::Skater(_) => Pilot::Skater(Default::default()),
            Self::Walker(_) => Pilot::Walker(Default::default()),
            Self::Ship(_) => Pilot::Ship(Vec::new()),
        }
    }

    pub fn reach(&self) -> f32 {
        match self {
            Self::Skater(tuning) => tuning.controller().reach(),
            Self::Walker(tuning) => tuning.controller().reach(),
            Self::Ball(_) | Self::Ship(_) => 0.0,
        }
    }

    pub fn drive(
        &self,
        view: &mut BodyView,
        pilot: &mut Pilot,
        input: Input,
    ) -> Result<(), InvalidValue> {
        match (self, pilot) {
            (Self::Ball(it), Pilot::Ball(state)) => {
                it.controller().drive(&mut view.body_mut(), state, input.for_ball())
            }
            (Self::Skater(it), Pilot::Skater(state)) => {
                it.controller().drive(view, state, input.for_skater())
            }
            (Self::Walker(it), Pilot::Walker(state)) => {
                it.controller().drive(view, state, input.for_walker())
            }
            (Self::Ship(it), Pilot::Ship(throttles)) => {
                it.fly(view, input).map(|new| *throttles = new)
            }
            // A body gets its pilot from its controller, so only a faulty server sends another.
            _ => Ok(()),
        }
    }
}
