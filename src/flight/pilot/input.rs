//! A player's controls, small enough to send on every tick.

use serde::{Deserialize, Serialize};

use super::command::{FlightCommand, Travel, Turn};
use crate::control::Course;
use crate::math::{Quat, Vec3, round};

/// One tick of a player's controls, in at most 16 bytes when sent. Every value is valid, and none
/// asks for more than the engines have. The default stops turning and coasts.
///
/// ```
/// use backspin::flight::{FlightCommand, FlightInput, Travel};
/// use backspin::math::Vec3;
///
/// let input = FlightInput::default().with_aim(Vec3::X).with_stick(Vec3::Z).with_damping(true);
/// assert_eq!(FlightCommand::from(input).travel, Travel::Damped(Vec3::Z));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FlightInput {
    aim: [i16; 3],
    up: [i8; 3],
    stick: [i8; 3],
    damping: bool,
}

const FULL_I16: f32 = i16::MAX as f32;
const FULL_I8: f32 = i8::MAX as f32;

impl FlightInput {
    /// The controls that bring a ship with this `rotation` onto a course, nose first.
    pub fn following(course: &Course, rotation: Quat) -> Self {
        let input = Self::default().with_aim(course.direction());
        if course.speed() == 0.0 {
            return input.with_damping(true);
        }
        input.with_stick(rotation.inverse() * course.correction())
    }

    /// Sets where the nose should point, in the world frame, to within 0.002 degrees. With a
    /// direction that is zero or not finite, the ship stops turning.
    #[must_use]
    pub fn with_aim(self, direction: Vec3) -> Self {
        let unit = direction.normalize_or(Vec3::ZERO).to_array();
        Self { aim: unit.map(|value| round(value * FULL_I16) as i16), ..self }
    }

    /// Sets where the ship's top should point while it aims, in the world frame, to within 0.4
    /// degrees. With a direction that is zero or not finite, the roll is free.
    #[must_use]
    pub fn with_up(self, direction: Vec3) -> Self {
        Self { up: to_bytes(direction.normalize_or(Vec3::ZERO)), ..self }
    }

    /// Sets the stick of [`Travel::Thrust`], in steps of 1/127. One that is not finite is zero.
    #[must_use]
    pub fn with_stick(self, stick: Vec3) -> Self {
        let stick = if stick.is_finite() { stick.clamp_length(1.0) } else { Vec3::ZERO };
        Self { stick: to_bytes(stick), ..self }
    }

    /// Chooses [`Travel::Damped`] in place of [`Travel::Thrust`].
    #[must_use]
    pub const fn with_damping(self, damping: bool) -> Self {
        Self { damping, ..self }
    }
}

fn to_bytes(vector: Vec3) -> [i8; 3] {
    vector.to_array().map(|value| round(value * FULL_I8) as i8)
}

fn to_vector<T: Into<f32>>(steps: [T; 3]) -> Vec3 {
    let [x, y, z] = steps.map(Into::into);
    Vec3::new(x, y, z)
}

impl From<FlightInput> for FlightCommand {
    fn from(input: FlightInput) -> Self {
        let turn = match (input.aim, input.up) {
            ([0, 0, 0], _) => Turn::Spin(Vec3::ZERO),
            (aim, [0, 0, 0]) => Turn::Aim(to_vector(aim)),
            (aim, up) => Turn::AimUpright { aim: to_vector(aim), up: to_vector(up) },
        };
        let stick = to_vector(input.stick) / FULL_I8;
        Self::new(turn, if input.damping { Travel::Damped(stick) } else { Travel::Thrust(stick) })
    }
}
