//! The types of the `ships` sample game as 0.1.0 stored them, before it had guns.

use backspin::dynamics::Material;
use backspin::flight::{FlightInput, Module, ModuleSet};
use backspin::game::{Control, Game};
use backspin::world::BodyBuilder;
use serde::{Deserialize, Serialize};

const MODULES: usize = 14;

#[derive(Clone, Copy)]
pub struct FirstShips;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Blueprint([Module; MODULES]);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    attached: ModuleSet,
    throttles: [i8; MODULES],
    ticks_to_repair: u16,
}

impl Game for FirstShips {
    type Input = FlightInput;
    type State = Condition;
    type Kind = Blueprint;
    type Shared = ();

    fn body(&self, blueprint: &Blueprint, condition: &Condition, out: &mut BodyBuilder) {
        out.compound(condition.attached.parts(&blueprint.0)).material(Material::new(0.5, 0.2));
    }

    fn max_parts(&self, _: &Blueprint) -> Option<usize> {
        Some(MODULES)
    }

    fn control(&self, _: &mut Control<Self>, _: &Blueprint, _: &mut Condition, _: FlightInput) {
        unreachable!("a recording of an earlier simulation revision plays from its pose track");
    }
}
