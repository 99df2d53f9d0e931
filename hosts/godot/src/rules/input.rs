//! One tick of controls, in a form that serves every controller.

use backspin::control::{BallInput, SkaterInput, WalkerInput};
use backspin::flight::FlightInput;
use backspin::math::Vec3;
use serde::{Deserialize, Serialize};

/// How many buttons a game has for its own rules.
pub const BUTTONS: u32 = u16::BITS;

/// Every value is valid.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    stick: [i8; 3],
    aim: [i16; 3],
    up: [i8; 3],
    pub jump: bool,
    pub brake: bool,
    pub crouch: bool,
    pub buttons: u16,
}

/// `vector`, no longer than 1, in whole steps of `1 / scale`.
fn steps(vector: Vec3, scale: f32) -> [f32; 3] {
    let vector = if vector.is_finite() { vector.clamp_length(1.0) } else { Vec3::ZERO };
    // The caller's cast rounds towards zero.
    (vector * scale).to_array().map(|it| if it < 0.0 { it - 0.5 } else { it + 0.5 })
}

impl Input {
    pub fn with_directions(self, stick: Vec3, aim: Vec3, up: Vec3) -> Self {
        Self {
            stick: steps(stick, 127.0).map(|it| it as i8),
            aim: steps(aim.normalize_or(Vec3::ZERO), 32767.0).map(|it| it as i16),
            up: steps(up.normalize_or(Vec3::ZERO), 127.0).map(|it| it as i8),
            ..self
        }
    }

    /// With all that is pressed in either, so that a press in a frame without a tick is not lost.
    pub fn with_presses_of(self, other: Self) -> Self {
        let (jump, brake, crouch) =
            (self.jump | other.jump, self.brake | other.brake, self.crouch | other.crouch);
        Self { jump, brake, crouch, buttons: self.buttons | other.buttons, ..self }
    }

    pub fn stick(self) -> Vec3 {
        (Vec3::from(self.stick.map(f32::from)) / 127.0).clamp_length(1.0)
    }

    pub fn aim(self) -> Vec3 {
        Vec3::from(self.aim.map(f32::from)).normalize_or(Vec3::ZERO)
    }

    pub fn for_ball(self) -> BallInput {
        BallInput { stick: [self.stick[0], self.stick[2]], jump: self.jump, brake: self.brake }
    }

    pub fn for_skater(self) -> SkaterInput {
        let stick = self.stick();
        SkaterInput { jump: self.jump, brake: self.brake, ..SkaterInput::tilted(stick.x, stick.z) }
    }

    /// The stick is in the world's axes, and the walker's own is relative to its facing. With no aim it faces where it goes.
    pub fn for_walker(self) -> WalkerInput {
        let level = |direction: Vec3| direction.reject_from(Vec3::Y);
        let stick = level(self.stick());
        let facing = level(self.aim()).try_normalize().unwrap_or(stick.normalize_or(Vec3::ZERO));
        let tilted = WalkerInput::tilted(stick.dot(facing.cross(Vec3::Y)), stick.dot(facing));
        WalkerInput { jump: self.jump, crouch: self.crouch, ..tilted.with_facing(facing) }
    }

    pub fn for_ship(self) -> FlightInput {
        let up = Vec3::from(self.up.map(f32::from));
        let input = FlightInput::default().with_aim(self.aim()).with_up(up);
        input.with_stick(self.stick()).with_damping(self.brake)
    }
}
