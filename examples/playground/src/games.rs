//! What each sample game must add for a person to play it.

use anyhow::Result;
use backspin::control::{BallInput, BallState, SkaterInput, WalkerInput};
use backspin::flight::{FlightInput, ModuleSet};
use backspin::math::Vec3;

use crate::frame::Animation;
use crate::look::{Form, Look, Model, Part};
use crate::request::{Controls, GameName};
use arena::Sample;
use arena::crowd::{Crowd, Role};
use arena::party::{self, Party, Walker};
use arena::pinball::{Pinball, Toy};
use arena::race::Race;
use arena::ships::{self, Kind, Ships, State};
use arena::skate::{Poise, Skate, Thing};

pub(crate) trait Playable: Sample {
    const RULES: Self;
    const GAME: GameName;
    /// The person and the bots.
    const PLAYERS: usize;
    const CRATES: usize = 0;
    /// How far from the origin a player can go, in metres, in a game that has no walls and no floor.
    const EDGE: Option<f32> = None;

    fn input(controls: &Controls) -> Self::Input;

    fn look(kind: &Self::Kind, state: &Self::State) -> Result<Look>;

    /// A body's look is sent again when these change, as those of mispredicted debris may.
    fn modules_in_look(_: &Self::State) -> ModuleSet {
        ModuleSet::ALL
    }

    fn animation(_: &Self::Kind, _: &Self::State) -> Option<Animation> {
        None
    }
}

fn ball_input(controls: &Controls) -> BallInput {
    let (x, z) = controls.tilt();
    BallInput { jump: controls.jump(), brake: controls.brake, ..BallInput::tilted(x, z) }
}

impl Playable for Pinball {
    const RULES: Self = Self::CENTRED;
    const GAME: GameName = GameName::Pinball;
    const PLAYERS: usize = 6;

    fn input(controls: &Controls) -> BallInput {
        ball_input(controls)
    }

    fn look(toy: &Toy, state: &BallState) -> Result<Look> {
        let model = match toy {
            Toy::Ball => Model::Ball,
            Toy::Crate => Model::Crate,
            Toy::LeftFlipper | Toy::RightFlipper => Model::Mover,
        };
        Look::of(model, &Self::CENTRED, toy, state)
    }
}

impl Playable for Crowd {
    const RULES: Self = Self;
    const GAME: GameName = GameName::Crowd;
    const PLAYERS: usize = 100;

    fn input(controls: &Controls) -> BallInput {
        ball_input(controls)
    }

    fn look(role: &Role, state: &BallState) -> Result<Look> {
        Ok(Look { team: Some(role.team), ..Look::of(Model::Ball, &Self, role, state)? })
    }
}

impl Playable for Skate {
    const RULES: Self = Self::CENTRED;
    const GAME: GameName = GameName::Skate;
    const PLAYERS: usize = 5;

    fn input(controls: &Controls) -> SkaterInput {
        let (x, z) = controls.tilt();
        SkaterInput { jump: controls.jump(), brake: controls.brake, ..SkaterInput::tilted(x, z) }
    }

    fn look(thing: &Thing, poise: &Poise) -> Result<Look> {
        let model = match thing {
            Thing::Skater => Model::Skater,
            Thing::Crate => Model::Crate,
            Thing::Lift | Thing::Crusher => Model::Mover,
        };
        Look::of(model, &Self::CENTRED, thing, poise)
    }

    fn animation(_: &Thing, Poise { skating, dazed_ticks }: &Poise) -> Option<Animation> {
        Some(Animation::Skater {
            lean: skating.lean(),
            stride: skating.stride_phase(),
            speed: skating.speed(),
            grounded: skating.is_grounded(),
            dazed: *dazed_ticks > 0,
        })
    }
}

impl Playable for Race {
    const RULES: Self = Self;
    const GAME: GameName = GameName::Race;
    const PLAYERS: usize = 12;
    const CRATES: usize = 30;

    fn input(controls: &Controls) -> SkaterInput {
        Skate::input(controls)
    }

    fn look(thing: &Thing, poise: &Poise) -> Result<Look> {
        Skate::look(thing, poise)
    }

    fn animation(thing: &Thing, poise: &Poise) -> Option<Animation> {
        Skate::animation(thing, poise)
    }
}

impl Playable for Party {
    const RULES: Self = Self::CENTRED;
    const GAME: GameName = GameName::Party;
    const PLAYERS: usize = 5;

    /// The walker faces the way that it goes. The fire key grabs and throws, and the brake key shoves.
    fn input(controls: &Controls) -> party::Input {
        let (x, z) = controls.tilt();
        let walk = party::Input::towards(Vec3::new(x, 0.0, z)).walk;
        let walk = WalkerInput { jump: controls.jump(), crouch: controls.crouch(), ..walk };
        party::Input { walk, grab: controls.fire, shove: controls.brake }
    }

    /// A look lasts, so a walker's is that of one who stands with empty hands.
    fn look(thing: &party::Thing, _: &Walker) -> Result<Look> {
        let model = match thing {
            party::Thing::Walker => Model::Walker,
            party::Thing::Barrel => Model::Barrel,
            party::Thing::Rock(_) => Model::Rock,
            party::Thing::SeeSaw | party::Thing::Plank(_) => Model::Plank,
        };
        Look::of(model, &Self::CENTRED, thing, &Walker::default())
    }

    fn animation(thing: &party::Thing, walker: &Walker) -> Option<Animation> {
        (*thing == party::Thing::Walker).then(|| Animation::Walker {
            speed: walker.legs.speed(),
            grounded: walker.legs.is_grounded(),
            height: walker.height(),
            crouch: walker.legs.crouch(),
            carrying: walker.load().is_some(),
            shove: walker.shove_wait(),
        })
    }
}

impl Playable for Ships {
    const RULES: Self = Self::FIGHTERS;
    const GAME: GameName = GameName::Ships;
    const PLAYERS: usize = 4;
    const EDGE: Option<f32> = Some(Ships::EDGE);

    /// The nose follows the camera. The ship cancels its own drift, unless the brake key lets it.
    fn input(controls: &Controls) -> ships::Input {
        let aimed = FlightInput::default().with_aim(controls.aim).with_up(Vec3::Y);
        let flight = aimed.with_stick(controls.stick).with_damping(!controls.brake);
        ships::Input { flight, fire: controls.fire }
    }

    fn look(kind: &Kind, state: &State) -> Result<Look> {
        let blueprint = match (kind, state) {
            (Kind::Ship(blueprint), State::Ship(_)) => blueprint,
            (_, State::Debris(_)) => return Look::of(Model::Debris, &Self::RULES, kind, state),
            _ => return Look::of(Model::Shot, &Self::RULES, kind, state),
        };
        let parts = blueprint.modules().iter().map(|module| Part {
            shape: Form::Shape(module.shape()),
            pose: module.pose(),
            engine: module.placed_engine(),
        });
        Ok(Look { model: Model::Ship, parts: parts.collect(), ropes: Vec::new(), team: None })
    }

    fn modules_in_look(state: &State) -> ModuleSet {
        if let State::Debris(debris) = state { debris.attached() } else { ModuleSet::ALL }
    }

    fn animation(kind: &Kind, state: &State) -> Option<Animation> {
        let (Kind::Ship(blueprint), State::Ship(condition)) = (kind, state) else { return None };
        let is_attached = |module| condition.attached().contains(module);
        let modules = 0..blueprint.modules().len();
        let mut throttles: Vec<_> = modules.map(|it| is_attached(it).then_some(0.0)).collect();
        for (module, throttle) in condition.throttles(blueprint) {
            throttles[module] = is_attached(module).then_some(throttle);
        }
        let tick_rate = Self::RULES.world_config().tick_rate();
        Some(Animation::Ship {
            throttles,
            hull: condition.hull(blueprint),
            wrecked: condition.is_wrecked(),
            repair_seconds: f32::from(condition.ticks_to_repair()) / f32::from(tick_rate),
        })
    }
}
