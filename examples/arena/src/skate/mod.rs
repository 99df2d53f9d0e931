//! Every player is a skater, who barges the others about a park.

mod park;

use backspin::control::{Course, SkaterController, SkaterInput, SkaterState, Steering};
use backspin::dynamics::Motion;
use backspin::game::{Control, Game, React};
use backspin::math::{Position, Rng, Vec3};
use backspin::world::{Body, BodyBuilder, EventKind};
use serde::{Deserialize, Serialize};

use crate::{Hunter, Prop, Sample};

/// In metres.
const PLAYER_RADIUS: f32 = 0.9;
/// The radius of a skater's capsule, in metres.
const GIRTH: f32 = 0.4;

/// The rules.
#[derive(Clone, Copy, Debug)]
pub struct Skate {
    origin: Position,
}

impl Skate {
    /// The rules for a match at the world's origin.
    pub const CENTRED: Self = Self { origin: Position::ORIGIN };
    /// How a player's input moves its skater.
    pub const CONTROLLER: SkaterController =
        SkaterController::new().with_radius(GIRTH).with_height(2.0 * PLAYER_RADIUS);
    /// A skater who is crushed loses the controls for this many ticks.
    pub const DAZED_TICKS: u8 = 90;
}

/// What is in the park.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Thing {
    /// A player or an enemy.
    Skater,
    /// A box to be pushed about.
    Crate,
    /// It goes up to the deck and down again.
    Lift,
    /// It drops on whatever comes under it.
    Crusher,
}

/// All that changes about a skater, besides its motion. Other things keep the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Poise {
    /// The controller's state, with what animation needs.
    pub skating: SkaterState,
    /// For how many more ticks its input is ignored.
    pub dazed_ticks: u8,
}

impl Game for Skate {
    type Input = SkaterInput;
    type State = Poise;
    type Kind = Thing;
    type Shared = ();

    fn identity(&self) -> u64 {
        crate::sample::identity::<Self>()
    }

    fn body(&self, thing: &Thing, _: &Poise, out: &mut BodyBuilder) {
        match thing {
            Thing::Skater => _ = Self::CONTROLLER.body(out),
            Thing::Crate => park::wooden_crate(out),
            Thing::Lift => park::lift(self.origin, out),
            Thing::Crusher => park::crusher(self.origin, out),
        }
    }

    fn control(
        &self,
        cx: &mut Control<Self>,
        thing: &Thing,
        poise: &mut Poise,
        input: SkaterInput,
    ) {
        match thing {
            Thing::Skater => {
                let input = if poise.dazed_ticks > 0 { SkaterInput::default() } else { input };
                let driven = Self::CONTROLLER.drive(cx, &mut poise.skating, input);
                driven
                    .expect("only a controller's settings can be invalid, and these are constant");
            }
            Thing::Crusher if cx.neighbours().any(|it| park::is_under_crusher(self.origin, it)) => {
                cx.body_mut().trigger()
            }
            _ => {}
        }
    }

    fn react(&self, cx: &mut React<Self>, thing: &Thing, poise: &mut Poise) {
        poise.dazed_ticks = poise.dazed_ticks.saturating_sub(1);
        if *thing == Thing::Skater && cx.events().any(|event| event.kind == EventKind::Crushed) {
            poise.dazed_ticks = Self::DAZED_TICKS;
        }
    }

    fn reach(&self, thing: &Thing) -> f32 {
        match thing {
            Thing::Skater => Self::CONTROLLER.reach(),
            Thing::Crusher => park::CRUSHER_REACH,
            Thing::Crate | Thing::Lift => 0.0,
        }
    }
}

impl Sample for Skate {
    const NAME: &str = "skate";
    type Bot = Hunter<Self>;

    fn moved_to(self, origin: Position) -> Self {
        Self { origin }
    }

    fn player_radius(&self) -> f32 {
        PLAYER_RADIUS
    }

    fn steering(_: &Body) -> Steering {
        Steering::ring(Vec3::Y)
            .with_radius(GIRTH)
            .with_top_speed(7.0)
            .with_look_ahead(0.5)
            .with_max_slope(1.2)
            .with_max_drop(1.0)
    }

    fn props(&self) -> impl Iterator<Item = Prop> {
        park::props()
    }

    fn fixtures(&self) -> impl Iterator<Item = (Thing, Poise, Motion)> {
        let movers = [Thing::Lift, Thing::Crusher].map(|thing| (thing, Motion::default()));
        let crates = park::CRATES.map(|place| (Thing::Crate, Motion::at(place)));
        movers.into_iter().chain(crates).map(|(thing, motion)| (thing, Poise::default(), motion))
    }

    fn new_player(&self, _: &mut Rng) -> (Thing, Poise) {
        (Thing::Skater, Poise::default())
    }

    fn new_crate(&self) -> Option<(Thing, Poise)> {
        Some((Thing::Crate, Poise::default()))
    }

    fn steering_point(skater: &Body) -> Position {
        skater.pose().to_world(Vec3::Y * (GIRTH - PLAYER_RADIUS))
    }

    fn follow(course: &Course, _: &Body) -> SkaterInput {
        SkaterInput::following(course)
    }

    fn move_stick(input: SkaterInput, change: impl Fn([i8; 2]) -> [i8; 2]) -> SkaterInput {
        SkaterInput { stick: change(input.stick), ..input }
    }
}
