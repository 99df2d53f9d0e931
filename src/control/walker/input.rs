//! A walker's controls.

use serde::{Deserialize, Serialize};

use crate::control::ground::in_127ths;
use crate::control::stick;
use crate::math::Vec3;

/// One tick of a walker's controls, in seven bytes. Every value of it is valid, so it is safe to take
/// from a client. Recordings hold it as it is, so it will never gain a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WalkerInput {
    /// How fast to go to its right, and forward, with 127 for its top speed.
    pub stick: [i8; 2],
    /// The direction in the world that is forward, such as the camera's. Only its level part counts. With none, the
    /// walker goes on facing as it does, and turns with what it stands on.
    pub facing: [i8; 3],
    /// Whether the jump button is down. Holding it jumps once.
    pub jump: bool,
    /// Whether to crouch. Once this is let go, the walker stands up as soon as it has room.
    pub crouch: bool,
}

impl WalkerInput {
    /// The stick tilted to the walker's `right` and `forward`, each from -1 to 1.
    pub fn tilted(right: f32, forward: f32) -> Self {
        Self { stick: stick::pack([right, forward]), ..Self::default() }
    }

    /// Sets the direction to face, to within half a degree. It may have any length.
    #[must_use]
    pub fn with_facing(self, direction: Vec3) -> Self {
        let direction = direction.try_normalize().filter(|it| it.is_finite()).unwrap_or_default();
        Self { facing: in_127ths(direction * (1.0 / direction.abs().max_element())), ..self }
    }
}
