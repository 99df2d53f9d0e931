//! What each sample game must add for a person to play it.

use anyhow::Result;
use arena::Sample;
use arena::crowd::{Crowd, Role};
use arena::pinball::{Pinball, Toy};
use arena::race::Race;
use arena::ships::{Blueprint, Condition, Ships};
use arena::skate::{Poise, Skate, Thing};
use backspin::control::{BallInput, BallState, SkaterInput};
use backspin::flight::FlightInput;
use backspin::math::Vec3;

use crate::frame::Animation;
use crate::request::{Controls, GameName};
use crate::scene::{Look, Model, Part};

pub(crate) trait Playable: Sample {
    const RULES: Self;
    const GAME: GameName;
    /// The person and the bots.
    const PLAYERS: usize;
    const CRATES: usize = 0;

    fn input(controls: &Controls) -> Self::Input;

    fn look(kind: &Self::Kind, state: &Self::State) -> Result<Look>;

    fn animation(_: &Self::State) -> Option<Animation> {
        None
    }
}

fn ball_input(controls: &Controls) -> BallInput {
    let (x, z) = controls.tilt();
    BallInput { jump: controls.jump(), brake: controls.brake, ..BallInput::tilted(x, z) }
}

impl Playable for Pinball {
    const RULES: Self = Self;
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
        Look::of(model, &Self, toy, state)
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
    const RULES: Self = Self;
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
        Look::of(model, &Self, thing, poise)
    }

    fn animation(Poise { skating, dazed_ticks }: &Poise) -> Option<Animation> {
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

    fn animation(poise: &Poise) -> Option<Animation> {
        Skate::animation(poise)
    }
}

impl Playable for Ships {
    const RULES: Self = Self;
    const GAME: GameName = GameName::Ships;
    const PLAYERS: usize = 4;

    /// The nose follows the camera. The ship cancels its own drift, unless the brake key lets it.
    fn input(controls: &Controls) -> FlightInput {
        let aimed = FlightInput::default().with_aim(controls.aim).with_up(Vec3::Y);
        aimed.with_stick(controls.stick).with_damping(!controls.brake)
    }

    fn look(blueprint: &Blueprint, _: &Condition) -> Result<Look> {
        let parts = blueprint.modules().iter().map(|module| Part {
            shape: module.shape(),
            pose: module.pose(),
            engine: module.placed_engine(),
        });
        Ok(Look { model: Model::Ship, parts: parts.collect(), team: None })
    }

    fn animation(condition: &Condition) -> Option<Animation> {
        let throttles = condition.throttles().into_iter().enumerate();
        let fitted = |(index, throttle)| condition.attached().contains(index).then_some(throttle);
        Some(Animation::Ship { throttles: throttles.map(fitted).collect() })
    }
}
