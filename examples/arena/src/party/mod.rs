//! Every player is a walker, who shoves the others, and grabs barrels and rocks to throw at them.

mod bot;
mod bridge;
mod grip;
mod loads;
mod see_saw;
mod thing;
mod tour;
mod types;
mod walker;
mod yard;

pub use thing::Thing;

pub use types::{Input, Party};

use backspin::control::{Course, Steering, WalkerController, WalkerInput};
use backspin::dynamics::Motion;
use backspin::game::{Control, Game, React};
use backspin::math::{Position, Rng, Vec3};
use backspin::world::{Body, BodyBuilder, Joint};

use crate::{HullProp, Prop, Sample};
use types::{CROUCH_HEIGHT, HEIGHT};

pub use bot::Guest;
pub use thing::Walker;

// A walker's capsule, in metres.
const GIRTH: f32 = 0.35;
/// In m/s.
const TOP_SPEED: f32 = 5.0;
/// In metres. It takes in whoever holds a load that a walker could grab.
const REACH: f32 = 1.3;

impl Party {
    /// The rules for a match at the world's origin.
    pub const CENTRED: Self = Self { origin: Position::ORIGIN };
    /// How a player's input moves its walker.
    pub const CONTROLLER: WalkerController = WalkerController::new()
        .with_radius(GIRTH)
        .with_height(HEIGHT)
        .with_crouch_height(CROUCH_HEIGHT)
        .with_top_speed(TOP_SPEED)
        .with_turn_rate(12.0);
}

impl Game for Party {
    type Input = Input;
    type State = Walker;
    type Kind = Thing;
    type Shared = ();

    fn identity(&self) -> u64 {
        crate::sample::identity::<Self>()
    }

    fn body(&self, thing: &Thing, walker: &Walker, out: &mut BodyBuilder) {
        match *thing {
            Thing::Walker => walker.body(out),
            Thing::Barrel => loads::barrel(out),
            Thing::Rock(seed) => loads::rock(seed, out),
            Thing::SeeSaw => see_saw::board(self.origin, out),
            Thing::Plank(number) => bridge::plank(number, self.origin, out),
        }
    }

    fn max_parts(&self, thing: &Thing) -> Option<usize> {
        (*thing == Thing::Walker).then_some(Joint::PART_SLOTS)
    }

    fn control(&self, cx: &mut Control<Self>, thing: &Thing, walker: &mut Walker, input: Input) {
        if *thing == Thing::Walker {
            walker.control(cx, input);
        }
    }

    fn react(&self, cx: &mut React<Self>, _: &Thing, walker: &mut Walker) {
        walker.react(cx);
    }

    fn reach(&self, thing: &Thing) -> f32 {
        if *thing == Thing::Walker { REACH } else { 0.0 }
    }
}

impl Sample for Party {
    const NAME: &str = "party";
    const MAX_PARTS: usize = bridge::MOST_ROPES * Joint::PART_SLOTS;
    type Bot = Guest;

    fn moved_to(self, origin: Position) -> Self {
        Self { origin }
    }

    fn player_radius(&self) -> f32 {
        HEIGHT / 2.0
    }

    fn steering(_: &Body) -> Steering {
        Steering::ring(Vec3::Y)
            .with_radius(GIRTH)
            .with_top_speed(TOP_SPEED)
            .with_look_ahead(0.3)
            .with_max_drop(2.0)
    }

    fn props(&self) -> impl Iterator<Item = Prop> {
        yard::props().chain(bridge::posts()).chain([see_saw::log()])
    }

    fn hull_props(&self) -> impl Iterator<Item = HullProp> {
        core::iter::once(yard::ramp())
    }

    fn fixtures(&self) -> impl Iterator<Item = (Thing, Walker, Motion)> {
        // The planks name each other by id, so they come first.
        let things = bridge::planks().chain([(Thing::SeeSaw, see_saw::start())]);
        things.chain(yard::loads()).map(|(thing, motion)| (thing, Walker::default(), motion))
    }

    fn is_portable(thing: &Thing) -> bool {
        thing.is_load()
    }

    fn new_player(&self, _: &mut Rng) -> (Thing, Walker) {
        (Thing::Walker, Walker::default())
    }

    fn new_crate(&self) -> Option<(Thing, Walker)> {
        Some((Thing::Barrel, Walker::default()))
    }

    fn steering_point(walker: &Body) -> Position {
        walker.pose().to_world(Vec3::Y * (GIRTH - walker.bounding_radius()))
    }

    fn follow(course: &Course, _: &Body) -> Input {
        Input::towards(course.velocity() / TOP_SPEED)
    }

    fn move_stick(input: Input, change: impl Fn([i8; 2]) -> [i8; 2]) -> Input {
        Input { walk: WalkerInput { stick: change(input.walk.stick), ..input.walk }, ..input }
    }
}
