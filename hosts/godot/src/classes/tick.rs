//! What a predicted rule in GDScript sees and does.

use backspin::math::Vec3;
use godot::prelude::*;

use super::input::bit_of;
use crate::convert::{vec3, vector3};
use crate::rules::{COUNTERS, Input, Turn};

/// One body in one tick, for BackspinGame._control. All that it gives has the same bits on every machine.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct BackspinTick {
    pub turn: Turn,
}

#[godot_api]
impl BackspinTick {
    /// The tick's number.
    #[func]
    fn get_number(&self) -> i64 {
        self.turn.tick.into()
    }

    /// The body's tag.
    #[func]
    fn get_tag(&self) -> i32 {
        self.turn.tag
    }

    /// The body's velocity as the tick began.
    #[func]
    fn get_velocity(&self) -> Vector3 {
        vector3(self.turn.velocity)
    }

    /// The body's +Z, in the world's axes.
    #[func]
    fn get_forward(&self) -> Vector3 {
        vector3(self.turn.forward)
    }

    /// The input's movement.
    #[func]
    fn get_movement(&self) -> Vector3 {
        vector3(self.turn.input.stick())
    }

    /// The input's aim, with a length of 1 or 0.
    #[func]
    fn get_aim(&self) -> Vector3 {
        vector3(self.turn.input.aim())
    }

    /// The closing speed of the hardest hit with another body in the last tick, or 0.
    #[func]
    fn get_hit_speed(&self) -> f32 {
        self.turn.hit_speed
    }

    /// Whether the body stands on something.
    #[func]
    fn is_on_floor(&self) -> bool {
        self.turn.is_grounded
    }

    /// Whether one of the game's buttons is down.
    #[func]
    fn is_pressed(&self, button: i64) -> bool {
        self.turn.input.buttons & bit_of(button) != 0
    }

    /// Whether it is down, and was up in the last tick.
    #[func]
    fn is_just_pressed(&self, button: i64) -> bool {
        self.turn.input.buttons & !self.turn.held_buttons & bit_of(button) != 0
    }

    /// One of the body's counters, from 0 to 7. They are all that a rule may remember.
    #[func]
    fn get_counter(&self, counter: i64) -> i32 {
        counter_index(counter).map_or(0, |index| self.turn.counters[index])
    }

    /// Sets a counter, to a whole number of 32 bits.
    #[func]
    fn set_counter(&mut self, counter: i64, value: i32) {
        if let Some(index) = counter_index(counter) {
            self.turn.counters[index] = value;
        }
    }

    /// Adds `speed`, in m/s, to the body's velocity along `direction`, which may have any length.
    #[func]
    fn kick(&mut self, direction: Vector3, speed: f32) {
        self.turn.kick += vec3(direction).normalize_or(Vec3::ZERO) * speed;
    }

    /// Keeps this tick's input from the controller, as for a stun.
    #[func]
    fn ignore_input(&mut self) {
        self.turn.input = Input::default();
    }
}

/// None, with an error, for a counter that does not exist.
pub fn counter_index(counter: i64) -> Option<usize> {
    let index = usize::try_from(counter).ok().filter(|&index| index < COUNTERS);
    if index.is_none() {
        godot_error!("There is no counter {counter}: they run from 0 to {}.", COUNTERS - 1);
    }
    index
}
