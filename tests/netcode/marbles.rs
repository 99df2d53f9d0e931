//! The game that the tests play.

use std::cell::Cell;

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::Material;
use backspin::game::{Control, Game, React, Sight, hold_input};
use backspin::geometry::{Part, Shape};
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, EventKind, Mover};
use serde::{Deserialize, Serialize};

pub const COOLDOWN: u8 = 20;
/// The speed that a kick gives a neighbour of 1 kg, along x.
pub const KICK: f32 = 2.0;

thread_local! {
    /// What a haunted body adds to its count of hops in each tick. Rules must never read such a thing.
    pub static GHOST: Cell<u32> = const { Cell::new(0) };
}

#[derive(Default)]
pub struct Marbles;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub ball: BallInput,
    /// Counts on every tick on which it is set. Off cooldown it also hops and kicks.
    pub press: bool,
    /// Added to the radius, in centimetres.
    pub grow: i8,
    /// Put in the pocket, unless it is zero. Others are not told.
    pub stow: u8,
}

impl Input {
    pub fn tilted(x: f32, z: f32) -> Self {
        Self { ball: BallInput::tilted(x, z), ..Self::default() }
    }

    pub fn braking() -> Self {
        Self { ball: BallInput { brake: true, ..BallInput::default() }, ..Self::default() }
    }

    pub fn pressed(press: bool) -> Self {
        Self { press, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub ball: BallState,
    pub cooldown: u8,
    pub presses: u32,
    pub hops: u32,
    /// Ticks on which the stick was tilted.
    pub driven: u32,
    /// Hits on other bodies.
    pub hits: u32,
    pub grown: i32,
    /// The ids of the neighbours in the last tick.
    pub neighbours: Vec<u32>,
    pub banner: Vec<u8>,
    /// Only its owner knows. A press uses up the last item, for a higher hop.
    pub pocket: Vec<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Kind {
    pub restitution: f32,
    pub reach: f32,
    pub cargo: Vec<u8>,
    pub form: Form,
    pub team: Option<u32>,
    pub veil: Veil,
    pub priority: Option<i8>,
    pub is_haunted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Ball,
    /// A row of so many balls along z.
    Row(u8),
    /// A platform 16 m wide at this x, whose top goes from y = 1 to y = 4 and back.
    Lift(f32),
    Crate,
    /// A ball that is heavier for what is in its pocket, and empties that when it is given a 255 to stow.
    Sack,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Veil {
    #[default]
    None,
    Stealth,
    /// The game's own rule shows it only to those who have pressed.
    Riddle,
    /// It is always relevant.
    Beacon,
    /// Its redacted state is too long.
    Smoke,
}

impl Kind {
    pub fn bouncy() -> Self {
        Self { restitution: 0.7, ..Self::default() }
    }
}

impl Game for Marbles {
    type Input = Input;
    type State = State;
    type Kind = Kind;
    /// A wind along z, in newtons.
    type Shared = i8;

    fn body(&self, kind: &Kind, state: &State, out: &mut BodyBuilder) {
        let radius = 0.5 + state.grown as f32 / 100.0;
        out.sphere(radius).mass(1.0).material(Material::new(kind.restitution, 1.0));
        match kind.form {
            Form::Ball => {}
            Form::Sack => _ = out.mass(1.0 + state.pocket.len() as f32),
            Form::Crate => _ = out.cuboid(Vec3::splat(0.3)).mass(0.05),
            Form::Row(count) => {
                let place = |step: u8| Pose::at(Vec3::Z * f32::from(step));
                out.compound(
                    (0..count).map(|step| Part::new(Shape::Sphere { radius }, place(step), 1.0)),
                );
            }
            Form::Lift(x) => {
                let path = Mover::lift(Pose::at(Vec3::new(x, 0.5, 0.0)), Vec3::Y * 3.0, 90, 10);
                out.cuboid(Vec3::new(8.0, 0.5, 8.0)).mover(&path);
            }
        }
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, state: &mut State, input: Input) {
        state.hops = state.hops.wrapping_add(if kind.is_haunted { GHOST.get() } else { 0 });
        state.pocket.extend(Some(input.stow).filter(|&item| item != 0));
        if kind.form == Form::Sack && input.stow == u8::MAX {
            state.pocket.clear();
        }
        BallController::new().drive(&mut cx.body_mut(), &mut state.ball, input.ball).unwrap();
        let wind = Vec3::Z * f32::from(*cx.shared());
        cx.body_mut().apply_force(wind).unwrap();
        let neighbours: Vec<_> = cx.neighbours().map(|body| body.id()).collect();
        state.neighbours = neighbours.iter().map(|id| id.0).collect();
        state.driven = state.driven.wrapping_add((input.ball.stick != [0, 0]).into());
        state.presses = state.presses.wrapping_add(input.press.into());
        state.grown = state.grown.wrapping_add(input.grow.into());
        state.cooldown = state.cooldown.saturating_sub(1);
        if input.press && state.cooldown == 0 {
            (state.cooldown, state.hops) = (COOLDOWN, state.hops.wrapping_add(1));
            let strength = if state.pocket.pop().is_some() { 3.0 } else { 1.0 };
            cx.body_mut().apply_impulse(Vec3::Y * strength).unwrap();
            neighbours.iter().for_each(|&id| cx.push(id, Vec3::X * KICK).unwrap());
        }
    }

    fn react(&self, cx: &mut React<Self>, _: &Kind, state: &mut State) {
        let hits = cx.events().filter(|event| matches!(event.kind, EventKind::Hit { .. }));
        let on_bodies = hits.filter(|event| event.other.is_some()).count();
        state.hits = state.hits.wrapping_add(on_bodies as u32);
    }

    fn guess(&self, last: Input, age: u32) -> Input {
        hold_input(Input { ball: last.ball, ..Input::default() }, age)
    }

    fn reach(&self, kind: &Kind) -> f32 {
        kind.reach
    }

    fn sight(&self, kind: &Kind, _: &State) -> Sight {
        kind.priority
            .map_or(Sight::new(), |priority| Sight::new().with_priority(priority))
            .with_team(kind.team)
            .with_stealth(kind.veil == Veil::Stealth)
            .with_always_relevant(kind.veil == Veil::Beacon)
    }

    fn reveals(&self, _: &i8, viewer: (&Kind, &State), target: (&Kind, &State)) -> Option<bool> {
        (target.0.veil == Veil::Riddle).then_some(viewer.1.presses > 0)
    }

    fn conceal(&self, _: &Kind, state: &State) -> State {
        State { pocket: Vec::new(), ..state.clone() }
    }

    fn conceal_input(&self, input: Input) -> Input {
        Input { stow: 0, ..input }
    }

    /// Only the hops, the size and the banner show.
    fn redact(&self, kind: &Kind, state: &State) -> State {
        if kind.veil == Veil::Smoke {
            return State { banner: vec![0; 300], ..State::default() };
        }
        State {
            hops: state.hops,
            grown: state.grown,
            banner: state.banner.clone(),
            ..State::default()
        }
    }
}
