//! Seeded lopsided ships. The nose is +z, and lengths are in metres.

use core::array;

use backspin::flight::{Engine, Module};
use backspin::geometry::Shape;
use backspin::math::{Pose, Quat, Rng, Vec3};
use serde::{Deserialize, Serialize};

pub(super) const MODULES: usize = 1 + TANKS + MAIN_ENGINES + THRUSTERS.len();
/// The index of the module that is never lost.
pub(super) const HULL: usize = 0;
/// Every module lies within this of the origin.
pub(super) const RADIUS: f32 = 1.25;

const TANKS: usize = 2;
const MAIN_ENGINES: usize = 2;
/// The place and axis of each reversible thruster. With three for each axis, a ship can spare any
/// one.
const THRUSTERS: [(Vec3, Vec3); 9] = [
    (Vec3::new(0.0, 0.0, 0.95), Vec3::X),
    (Vec3::new(0.0, 0.4, -0.6), Vec3::X),
    (Vec3::new(0.0, -0.4, -0.6), Vec3::X),
    (Vec3::new(0.0, 0.3, 0.8), Vec3::Y),
    (Vec3::new(0.5, 0.0, -0.6), Vec3::Y),
    (Vec3::new(-0.5, 0.0, -0.6), Vec3::Y),
    (Vec3::new(0.0, -0.35, 0.6), Vec3::Z),
    (Vec3::new(0.45, 0.2, 0.6), Vec3::Z),
    (Vec3::new(-0.45, 0.2, 0.6), Vec3::Z),
];

/// What a ship is when it is whole: a hull, two unequal tanks, two unequal main engines and nine
/// thrusters, in that order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blueprint([Module; MODULES]);

impl Blueprint {
    /// A ship of 110 to 190 kg whose centre of mass is off its axis.
    pub fn seeded(rng: &mut Rng) -> Self {
        Self(array::from_fn(|index| match index {
            HULL => {
                let hull = Shape::Cuboid { half_extents: Vec3::new(0.35, 0.25, 0.8) };
                module(hull, Pose::IDENTITY, 60.0, None)
            }
            1 => tank(rng, 1.0, (25.0, 70.0)),
            2 => tank(rng, -1.0, (5.0, 15.0)),
            3 | 4 => {
                let side = if index == 3 { 0.2 } else { -0.2 };
                let place = Vec3::new(side, rng.range(-0.1, 0.1), -0.95);
                let engine = Engine::new(Vec3::ZERO, Vec3::Z, rng.range(300.0, 700.0));
                module(Shape::Sphere { radius: 0.2 }, Pose::at(place), 5.0, Some(engine))
            }
            _ => {
                let (place, axis) = THRUSTERS[index + THRUSTERS.len() - MODULES];
                let canted = axis + rng.direction() * 0.1;
                let engine = Engine::new(Vec3::ZERO, canted, rng.range(450.0, 700.0));
                let pod = Shape::Sphere { radius: 0.12 };
                module(pod, Pose::at(place), 1.5, Some(engine.with_min_throttle(-1.0)))
            }
        }))
    }

    /// The modules, in the ship's frame.
    pub const fn modules(&self) -> &[Module] {
        &self.0
    }
}

fn tank(rng: &mut Rng, side: f32, (lightest, heaviest): (f32, f32)) -> Module {
    let shape = Shape::Capsule { radius: rng.range(0.2, 0.3), half_height: rng.range(0.05, 0.25) };
    let place = Vec3::new(0.55 * side, rng.range(-0.2, 0.2), rng.range(-0.3, 0.3));
    let pose = Pose::new(place, Quat::from_scaled_axis(rng.direction()));
    module(shape, pose, rng.range(lightest, heaviest), None)
}

fn module(shape: Shape, pose: Pose, mass: f32, engine: Option<Engine>) -> Module {
    let bare = Module::new(shape, pose, mass);
    let fitted = bare.and_then(|bare| engine.map_or(Ok(bare), |engine| bare.with_engine(engine)));
    fitted.expect("every value here is within a module's ranges")
}
