//! A game whose bodies are described by data, and driven by the stock controllers.

mod controller;
mod input;
mod kind;
mod state;

use backspin::game::{Control, Game, React};
use backspin::math::Vec3;
use backspin::world::{BodyBuilder, EventKind};

pub use controller::{BallTuning, Controller, ShipTuning, SkaterTuning, Thruster, WalkerTuning};
pub use input::{BUTTONS, Input};
pub use kind::{Convex, Form, Kind, Part};
pub use state::{COUNTERS, Look, Pilot, State};

/// Raised with each change to the types or the rules of this module.
const REVISION: u64 = 1;

/// One body's tick, as a script sees it and changes it.
#[derive(Clone, Copy, Default)]
pub struct Turn {
    pub tick: u32,
    pub tag: i32,
    pub velocity: Vec3,
    pub forward: Vec3,
    pub is_grounded: bool,
    pub hit_speed: f32,
    pub held_buttons: u16,
    pub input: Input,
    pub counters: [i32; COUNTERS],
    /// The change of velocity that the script asks for.
    pub kick: Vec3,
}

pub type Script = Box<dyn Fn(Turn) -> Turn>;

pub struct Rules {
    /// A digest of the project's version and of its list of scenes.
    pub project: u64,
    pub script: Option<Script>,
}

impl Game for Rules {
    type Input = Input;
    type State = State;
    type Kind = Kind;
    type Shared = ();

    fn body(&self, kind: &Kind, state: &State, out: &mut BodyBuilder) {
        kind.define(state, out);
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, state: &mut State, mut input: Input) {
        let Some(controller) = &kind.controller else { return };
        if let Some(script) = &self.script {
            let (body, held_buttons) = (cx.body(), state.held_buttons);
            let turn = script(Turn {
                tick: cx.tick().0,
                tag: kind.tag,
                velocity: body.velocity(),
                forward: body.pose().rotation * Vec3::Z,
                is_grounded: state.pilot.is_grounded(body),
                hit_speed: state.hit_speed,
                held_buttons,
                input,
                counters: state.counters,
                kick: Vec3::ZERO,
            });
            (state.held_buttons, state.counters) = (input.buttons, turn.counters);
            input = turn.input;
            if turn.kick != Vec3::ZERO {
                let mass = cx.body().mass_properties().mass();
                // One that is not finite is dropped, on every machine alike.
                _ = cx.body_mut().apply_impulse(turn.kick * mass);
            }
        }
        // `Kind::check` has tried these settings.
        _ = controller.drive(cx, &mut state.pilot, input);
    }

    fn react(&self, cx: &mut React<Self>, kind: &Kind, state: &mut State) {
        if self.script.is_some() && kind.controller.is_some() {
            state.hit_speed = cx.events().fold(0.0, |hardest, event| match event.kind {
                EventKind::Hit { speed, .. } if event.other.is_some() && speed > hardest => speed,
                _ => hardest,
            });
        }
    }

    fn reach(&self, kind: &Kind) -> f32 {
        kind.controller.as_ref().map_or(0.0, Controller::reach)
    }

    fn identity(&self) -> u64 {
        self.project.wrapping_add(REVISION)
    }
}
