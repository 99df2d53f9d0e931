//! A battle between modular ships among rocks, with no gravity.
//!
//! The rules fire shots and break ships apart, so clients predict both. A hit knocks off the module
//! that it names, and what that module held on drifts away as debris. A ship that is left alone is
//! repaired where it is, and so is a wreck: nothing ever respawns.

mod blueprint;
mod condition;
mod debris;
mod gun;
mod gunner;
mod layers;
mod rocks;
mod types;

pub use types::{Input, Kind, Ships, State};

use backspin::control::{Course, Steering};
use backspin::dynamics::Material;
use backspin::flight::{FlightCommand, FlightInput, Travel};
use backspin::game::{Control, Game, Quota, React};
use backspin::math::{Position, Rng, Vec3, round};
use backspin::world::{Body, BodyBuilder, EventKind, WorldConfig};

use crate::{Offspring, Prop, Sample};

pub use blueprint::Blueprint;
pub use gunner::Gunner;
pub use types::Condition;
pub use types::Debris;

const PLATING: Material = Material::new(0.5, 0.2);
/// A ship may close on the edge by this share of the distance left in each second.
const EDGE_RATE: f32 = 2.0;

impl Ships {
    /// Every ship is a fighter of 14 modules.
    pub const FIGHTERS: Self = Self { modules: Blueprint::MIN_MODULES, origin: Position::ORIGIN };
    /// A shot leaves its ship at this many m/s.
    pub const MUZZLE_SPEED: f32 = 80.0;
    /// A collision at this many m/s or more does the damage of a shot.
    pub const HARD_HIT: f32 = 4.0;
    /// No ship gets further than this from the origin of the match, in metres.
    pub const EDGE: f32 = 1000.0;

    /// Every ship has so many modules, if that is from [`Blueprint::MIN_MODULES`] to
    /// [`Blueprint::MAX_MODULES`].
    pub fn with_modules(modules: usize) -> Option<Self> {
        (Blueprint::MIN_MODULES..=Blueprint::MAX_MODULES)
            .contains(&modules)
            .then_some(Self { modules, ..Self::FIGHTERS })
    }
}

impl Game for Ships {
    type Input = Input;
    type State = State;
    type Kind = Kind;
    type Shared = ();

    fn identity(&self) -> u64 {
        crate::sample::identity::<Self>()
    }

    fn body(&self, kind: &Kind, state: &State, out: &mut BodyBuilder) {
        let (blueprint, attached, layers) = match (kind, state) {
            (Kind::Ship(blueprint), State::Ship(it)) => (blueprint, it.attached(), it.layers()),
            (Kind::Ship(blueprint), State::Debris(it)) => (blueprint, it.attached(), it.layers()),
            _ => return gun::describe_shot(out),
        };
        out.compound(attached.parts(blueprint.modules())).material(PLATING).layers(layers);
    }

    fn max_parts(&self, kind: &Kind) -> Option<usize> {
        match kind {
            Kind::Ship(blueprint) => Some(blueprint.modules().len()),
            Kind::Shot => None,
        }
    }

    fn child_kinds(&self) -> impl IntoIterator<Item = Kind> {
        [Kind::Shot]
    }

    fn quota(&self, parent: &Kind, child: &Kind) -> Quota {
        match (parent, child) {
            (Kind::Ship(_), Kind::Shot) => gun::QUOTA,
            (Kind::Ship(_), Kind::Ship(_)) => debris::QUOTA,
            (Kind::Shot, _) => Quota::NONE,
        }
    }

    fn control(&self, cx: &mut Control<Self>, kind: &Kind, state: &mut State, input: Input) {
        match (kind, state) {
            (Kind::Ship(blueprint), State::Ship(condition)) => {
                condition.fly(cx, blueprint, input.flight);
                if input.fire && !condition.is_wrecked() {
                    gun::fire(cx);
                }
                hold_within_edge(cx, self.origin);
            }
            (_, State::Debris(debris)) => debris.drift(cx),
            _ => {}
        }
    }

    fn react(&self, cx: &mut React<Self>, kind: &Kind, state: &mut State) {
        match (kind, state) {
            (Kind::Ship(blueprint), State::Ship(condition)) => {
                condition.repair();
                condition.take_hits(cx, kind, blueprint);
            }
            (Kind::Shot, _) if cx.events().any(|it| matches!(it.kind, EventKind::Hit { .. })) => {
                cx.despawn();
            }
            _ => {}
        }
    }
}

/// Slows a ship that nears the [edge](Ships::EDGE), whatever its engines do, so that none ever leaves the
/// world's bounds.
fn hold_within_edge(cx: &mut Control<Ships>, origin: Position) {
    let (ship, offset) = (cx.body(), cx.body().position() - origin);
    let outward = offset.normalize_or(Vec3::ZERO);
    let excess = ship.velocity().dot(outward) - EDGE_RATE * (Ships::EDGE - offset.length());
    if excess > 0.0 {
        let impulse = outward * (-excess * ship.mass_properties().mass());
        // A body's position and velocity are always finite, and so this is.
        _ = cx.body_mut().apply_impulse(impulse);
    }
}

impl Sample for Ships {
    const NAME: &str = "ships";
    const MAX_PARTS: usize = Blueprint::MAX_MODULES;
    type Bot = Gunner;

    fn moved_to(self, origin: Position) -> Self {
        Self { origin, ..self }
    }

    fn player_radius(&self) -> f32 {
        Blueprint::radius_of(self.modules)
    }

    fn player_parts(&self) -> usize {
        self.modules
    }

    fn offspring(&self) -> Offspring {
        Offspring { shots: gun::MOST_ALIVE, pieces: debris::MOST_ALIVE }
    }

    fn is_shot(kind: &Kind) -> bool {
        matches!(kind, Kind::Shot)
    }

    fn steering(ship: &Body) -> Steering {
        let sphere = Steering::sphere().with_slots(64).with_radius(ship.bounding_radius());
        sphere.with_margin(0.4).with_top_speed(8.0)
    }

    fn world_config(&self) -> WorldConfig {
        WorldConfig::new().with_gravity(Vec3::ZERO)
    }

    fn props(&self) -> impl Iterator<Item = Prop> {
        rocks::props()
    }

    fn spawns(&self) -> impl Iterator<Item = Vec3> {
        rocks::spawns(self.player_radius())
    }

    fn new_player(&self, rng: &mut Rng) -> (Kind, State) {
        // A large design takes seconds to send, and equal kinds are sent once. So large ships are all alike.
        let rng = if self.modules > Blueprint::MIN_MODULES { &mut Rng::new(1) } else { rng };
        let blueprint = Blueprint::seeded(rng).with_wings(self.modules, rng);
        (Kind::Ship(blueprint), State::Ship(Condition::default()))
    }

    fn follow(course: &Course, ship: &Body) -> Input {
        Input { flight: FlightInput::following(course, ship.pose().rotation), fire: false }
    }

    fn move_stick(input: Input, change: impl Fn([i8; 2]) -> [i8; 2]) -> Input {
        const FULL: f32 = i8::MAX as f32;
        let command = FlightCommand::from(input.flight);
        let (Travel::Thrust(stick) | Travel::Damped(stick)) = command.travel else { return input };
        let [x, y] = change([stick.x, stick.y].map(|it| round(it * FULL) as i8));
        let stick = Vec3::new(x.into(), y.into(), stick.z * FULL) / FULL;
        Input { flight: input.flight.with_stick(stick), ..input }
    }
}
