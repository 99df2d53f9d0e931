//! The node of a body.

use backspin::world::BodyId;
use godot::classes::StaticBody3D;
use godot::prelude::*;

use super::input::BackspinInput;
use super::tick::counter_index;
use crate::convert::vector3;
use crate::rules::{Input, Pilot, State};

/// What a match last told a body's node.
#[derive(Default)]
pub struct Status {
    pub id: Option<BodyId>,
    pub velocity: backspin::math::Vec3,
    pub is_grounded: bool,
    pub state: Option<State>,
}

/// A body that backspin moves, with the shapes of its CollisionShape3D children.
///
/// It is a StaticBody3D so that Godot's own rays and cameras meet it where it is drawn. Its settings are read once, when the
/// server adds it.
#[derive(GodotClass)]
#[class(init, base = StaticBody3D)]
pub struct BackspinBody {
    /// What turns input into motion: a BackspinBall, BackspinSkater, BackspinWalker or BackspinShip. A loose body has none.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = "BackspinBall,BackspinSkater,BackspinWalker,BackspinShip")]
    pub controller: Option<Gd<Resource>>,
    /// It is spread over the shapes by their volumes.
    #[export(range = (0.001, 1000.0, 0.001, or_greater, exp, suffix = "kg"))]
    #[init(val = 1.0)]
    pub mass: f32,
    /// The share of the game's gravity that acts on it.
    #[export]
    #[init(val = 1.0)]
    pub gravity_scale: f32,
    /// The rate at which its velocity decays. A skater and a walker have none.
    #[export(range = (0.0, 100.0, 0.001, or_greater, suffix = "/s"))]
    pub linear_damp: f32,
    /// The same for its spin.
    #[export(range = (0.0, 100.0, 0.001, or_greater, suffix = "/s"))]
    pub angular_damp: f32,
    /// A sensor, such as a pickup, floats in place, pushes nothing, and emits body_entered.
    #[export]
    pub is_sensor: bool,
    /// The game's own number for this sort of body, such as a team. BackspinGame._control can read it.
    #[export]
    pub tag: i32,
    pub status: Status,
    /// It was added to a match as one of the game's scenes, so it is no part of a level that it is under.
    pub is_instance: bool,
    base: Base<StaticBody3D>,
}

#[godot_api]
impl BackspinBody {
    /// It has hit another body or a node of the level, at `speed` in m/s. `normal` points towards this body.
    #[signal]
    fn hit(other: Option<Gd<Node3D>>, point: Vector3, normal: Vector3, speed: f32);

    /// A lasting contact has begun. `other` is null for the level.
    #[signal]
    fn touched(other: Option<Gd<Node3D>>);

    /// A lasting contact has ended.
    #[signal]
    fn parted(other: Option<Gd<Node3D>>);

    /// It has entered a shape of an Area3D in the level.
    #[signal]
    fn area_entered(area: Option<Gd<Node3D>>);

    /// It has left one.
    #[signal]
    fn area_exited(area: Option<Gd<Node3D>>);

    /// Another body has entered this sensor.
    #[signal]
    fn body_entered(body: Option<Gd<Node3D>>);

    /// Another body has left this sensor.
    #[signal]
    fn body_exited(body: Option<Gd<Node3D>>);

    /// It has reached the game's bounds, and stays there until it is teleported.
    #[signal]
    fn out_of_bounds();

    /// On a client, one of the signals above was predicted and did not happen.
    #[signal]
    fn withdrawn(signal_name: StringName, arguments: VarArray);

    /// Set the controls here. It is called in each frame on the one machine that drives this body: its player's client, or
    /// the server if it has no player.
    #[func(virtual, gd_self)]
    fn drive(_this: Gd<Self>, input: Gd<BackspinInput>) {
        drop(input);
    }

    /// The body's number, which is the same on every machine, or -1 if it is in no match.
    #[func]
    fn get_id(&self) -> i64 {
        self.status.id.map_or(-1, |id| id.0.into())
    }

    /// Its velocity, in m/s.
    #[func]
    fn get_velocity(&self) -> Vector3 {
        vector3(self.status.velocity)
    }

    /// Whether it stands on something.
    #[func]
    fn is_on_floor(&self) -> bool {
        self.status.is_grounded
    }

    /// One of its counters, from 0 to 7.
    #[func]
    fn get_counter(&self, counter: i64) -> i32 {
        counter_index(counter)
            .zip(self.status.state.as_ref())
            .map_or(0, |(index, it)| it.counters[index])
    }

    /// How far a skater leans, in radians. Add it to the model's roll.
    #[func]
    fn get_lean(&self) -> f32 {
        if let Some(Pilot::Skater(skater)) = self.pilot() { skater.lean() } else { 0.0 }
    }

    /// Where a skater is in its stride, from 0 to 1.
    #[func]
    fn get_stride_phase(&self) -> f32 {
        if let Some(Pilot::Skater(skater)) = self.pilot() { skater.stride_phase() } else { 0.0 }
    }

    /// How far a walker has crouched, from 0 to 1.
    #[func]
    fn get_crouch(&self) -> f32 {
        if let Some(Pilot::Walker(walker)) = self.pilot() { walker.crouch() } else { 0.0 }
    }
}

impl BackspinBody {
    /// Asks the body's script for this frame's controls.
    pub fn read_input(this: Gd<Self>) -> Input {
        let input = BackspinInput::new_gd();
        Self::drive(this, input.clone());
        input.bind().quantised()
    }

    fn pilot(&self) -> Option<&Pilot> {
        self.status.state.as_ref().map(|state| &state.pilot)
    }
}
