//! The controls that a script sets.

use godot::prelude::*;

use crate::convert::vec3;
use crate::rules::{BUTTONS, Input};

/// One frame's controls for a BackspinBody. They start each frame at rest.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct BackspinInput {
    /// Where to go, with a length of up to 1. It is in the world's axes, and for a ship in the ship's own.
    #[var]
    movement: Vector3,
    /// Where a walker faces or a ship points its nose, in the world's axes. With none, a walker faces where it goes.
    #[var]
    aim: Vector3,
    /// Where a ship's top should point. With none, its roll is free.
    #[var]
    up: Vector3,
    /// Holding it jumps once.
    #[var]
    jump: bool,
    /// Stops a ball or a skater. A ship cancels all drift across its movement.
    #[var]
    brake: bool,
    /// Lowers a walker.
    #[var]
    crouch: bool,
    buttons: u16,
}

#[godot_api]
impl BackspinInput {
    /// Sets one of the game's own buttons, from 0 to 15, for BackspinGame._control.
    #[func]
    fn set_button(&mut self, button: i64, is_pressed: bool) {
        let bit = bit_of(button);
        self.buttons = if is_pressed { self.buttons | bit } else { self.buttons & !bit };
    }

    pub fn quantised(&self) -> Input {
        let mut input =
            Input::default().with_directions(vec3(self.movement), vec3(self.aim), vec3(self.up));
        (input.jump, input.brake, input.crouch, input.buttons) =
            (self.jump, self.brake, self.crouch, self.buttons);
        input
    }
}

/// No bit, with an error, for a button that does not exist.
pub fn bit_of(button: i64) -> u16 {
    if (0..BUTTONS.into()).contains(&button) {
        return 1 << button;
    }
    godot_error!("There is no button {button}: they run from 0 to {}.", BUTTONS - 1);
    0
}
