//! A pack of skaters laps a ring, shoulder to shoulder. Only the level and the bots differ from [`Skate`].

mod bot;
mod track;

use backspin::control::{Course, SkaterInput, Steering};
use backspin::game::{Control, Game};
use backspin::math::{Position, Rng, Vec3};
use backspin::world::{Body, BodyBuilder};

use crate::skate::{Poise, Skate, Thing};
use crate::{Prop, Sample};

pub use bot::Racer;

/// The rules.
#[derive(Clone, Copy, Debug)]
pub struct Race;

impl Game for Race {
    type Input = SkaterInput;
    type State = Poise;
    type Kind = Thing;
    type Shared = ();

    fn identity(&self) -> u64 {
        crate::sample::identity::<Self>()
    }

    fn body(&self, thing: &Thing, poise: &Poise, out: &mut BodyBuilder) {
        Skate::CENTRED.body(thing, poise, out);
    }

    fn control(
        &self,
        cx: &mut Control<Self>,
        thing: &Thing,
        poise: &mut Poise,
        input: SkaterInput,
    ) {
        if *thing == Thing::Skater {
            let driven = Skate::CONTROLLER.drive(cx, &mut poise.skating, input);
            driven.expect("only a controller's settings can be invalid, and these are constant");
        }
    }

    fn reach(&self, thing: &Thing) -> f32 {
        Skate::CENTRED.reach(thing)
    }
}

impl Sample for Race {
    const NAME: &str = "race";
    type Bot = Racer;

    fn player_radius(&self) -> f32 {
        Skate::CENTRED.player_radius()
    }

    fn steering(skater: &Body) -> Steering {
        Skate::steering(skater)
    }

    fn props(&self) -> impl Iterator<Item = Prop> {
        track::props()
    }

    fn spawns(&self) -> impl Iterator<Item = Vec3> {
        track::grid(self.player_radius() + 0.05)
    }

    fn new_player(&self, rng: &mut Rng) -> (Thing, Poise) {
        Skate::CENTRED.new_player(rng)
    }

    fn new_crate(&self) -> Option<(Thing, Poise)> {
        Skate::CENTRED.new_crate()
    }

    fn crate_spots(&self) -> impl Iterator<Item = Vec3> {
        track::crate_spots(self.player_radius())
    }

    fn steering_point(skater: &Body) -> Position {
        Skate::steering_point(skater)
    }

    fn follow(course: &Course, skater: &Body) -> SkaterInput {
        Skate::follow(course, skater)
    }

    fn move_stick(input: SkaterInput, change: impl Fn([i8; 2]) -> [i8; 2]) -> SkaterInput {
        Skate::move_stick(input, change)
    }
}
