//! Every player is a lopsided ship among rocks, with no gravity. A hard hit knocks a module off.

mod blueprint;
mod rocks;

use backspin::control::{Course, Steering};
use backspin::dynamics::Material;
use backspin::flight::{FlightCommand, FlightController, FlightInput, ModuleSet, Ship, Travel};
use backspin::game::{Control, Game, React};
use backspin::math::{Rng, Vec3, round};
use backspin::world::{Body, BodyBuilder, EventKind, WorldConfig};
use serde::{Deserialize, Serialize};

use crate::{Hunter, Prop, Sample};
use blueprint::{HULL, MODULES};

pub use blueprint::Blueprint;

const PLATING: Material = Material::new(0.5, 0.2);
/// A throttle is kept as a whole number of steps, with this many for full thrust.
const FULL_THROTTLE: f32 = i8::MAX as f32;

/// The rules.
#[derive(Clone, Copy, Debug)]
pub struct Ships;

impl Ships {
    /// A hit at this many m/s or more knocks off the module that is nearest to it.
    pub const HARD_HIT: f32 = 4.0;
    /// A lost module is put back after this many ticks without another loss.
    pub const REPAIR_TICKS: u16 = 300;
}

/// All that changes about a ship, besides its motion. The default is whole, with its engines off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    attached: ModuleSet,
    /// The rules never read these. They are state so that they reach clients with the body.
    throttles: [i8; MODULES],
    ticks_to_repair: u16,
}

impl Condition {
    /// Which of the [`Blueprint`]'s modules the ship has.
    pub const fn attached(&self) -> ModuleSet {
        self.attached
    }

    /// Each module's throttle in the last tick, from -1 to 1, for drawing flames.
    pub fn throttles(&self) -> [f32; MODULES] {
        self.throttles.map(|steps| f32::from(steps) / FULL_THROTTLE)
    }

    /// Knocks off the module that is nearest to `point`, which is in the ship's frame.
    fn damage(&mut self, blueprint: &Blueprint, point: Vec3) {
        let loose = self.attached.select(blueprint.modules()).filter(|&(index, _)| index != HULL);
        let distances =
            loose.map(|(index, module)| (index, module.pose().position.distance(point)));
        if let Some((nearest, _)) = distances.min_by(|a, b| a.1.total_cmp(&b.1)) {
            self.attached = self.attached.without(nearest);
            self.throttles[nearest] = 0;
            self.ticks_to_repair = Ships::REPAIR_TICKS;
        }
    }

    fn repair(&mut self) {
        let Some(lost) = (0..MODULES).find(|&index| !self.attached.contains(index)) else { return };
        self.ticks_to_repair = self.ticks_to_repair.saturating_sub(1);
        if self.ticks_to_repair == 0 {
            self.attached = self.attached.with(lost);
            self.ticks_to_repair = Ships::REPAIR_TICKS;
        }
    }
}

impl Game for Ships {
    type Input = FlightInput;
    type State = Condition;
    type Kind = Blueprint;
    type Shared = ();

    fn identity(&self) -> u64 {
        crate::sample::identity::<Self>()
    }

    fn body(&self, blueprint: &Blueprint, condition: &Condition, out: &mut BodyBuilder) {
        out.compound(condition.attached.parts(blueprint.modules())).material(PLATING);
    }

    fn max_parts(&self, _: &Blueprint) -> Option<usize> {
        Some(MODULES)
    }

    fn control(
        &self,
        cx: &mut Control<Self>,
        blueprint: &Blueprint,
        condition: &mut Condition,
        input: FlightInput,
    ) {
        condition.throttles = [0; MODULES];
        // The modules of a body that exists always make a ship, and every input can be flown.
        if let Ok(ship) = Ship::assemble(blueprint.modules(), condition.attached)
            && let Ok(burn) =
                FlightController::new().drive(&mut cx.body_mut(), &ship, input, Vec3::ZERO)
        {
            for (steps, throttle) in condition.throttles.iter_mut().zip(burn.throttles()) {
                *steps = round(throttle * FULL_THROTTLE) as i8;
            }
        }
    }

    fn react(&self, cx: &mut React<Self>, blueprint: &Blueprint, condition: &mut Condition) {
        condition.repair();
        for event in cx.events() {
            if let EventKind::Hit { point, speed, .. } = event.kind
                && speed >= Self::HARD_HIT
            {
                condition.damage(blueprint, cx.body().pose().to_local(point));
            }
        }
    }
}

impl Sample for Ships {
    const NAME: &str = "ships";
    const PLAYER_RADIUS: f32 = blueprint::RADIUS;
    const STEERING: Steering = Steering::sphere()
        .with_slots(64)
        .with_radius(Self::PLAYER_RADIUS)
        .with_margin(0.4)
        .with_top_speed(8.0);
    type Bot = Hunter<Self>;

    fn world_config(&self) -> WorldConfig {
        WorldConfig::new().with_gravity(Vec3::ZERO)
    }

    fn props(&self) -> impl Iterator<Item = Prop> {
        rocks::props()
    }

    fn spawns(&self) -> impl Iterator<Item = Vec3> {
        rocks::spawns()
    }

    fn new_player(&self, rng: &mut Rng) -> (Blueprint, Condition) {
        (Blueprint::seeded(rng), Condition::default())
    }

    fn follow(course: &Course, ship: &Body) -> FlightInput {
        FlightInput::following(course, ship.pose().rotation)
    }

    fn move_stick(input: FlightInput, change: impl Fn([i8; 2]) -> [i8; 2]) -> FlightInput {
        let (Travel::Thrust(stick) | Travel::Damped(stick)) = FlightCommand::from(input).travel
        else {
            return input;
        };
        let [x, y] = change([stick.x, stick.y].map(|it| round(it * FULL_THROTTLE) as i8));
        input.with_stick(Vec3::new(x.into(), y.into(), stick.z * FULL_THROTTLE) / FULL_THROTTLE)
    }
}
