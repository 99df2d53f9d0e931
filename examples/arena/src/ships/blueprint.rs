//! Seeded lopsided ships. The nose is +z, and lengths are in metres.

use core::f32::consts::FRAC_PI_2;

use backspin::flight::{Engine, MAX_MODULES, Module};
use backspin::geometry::Shape;
use backspin::math::{Pose, Quat, Rng, Vec3, max};
use serde::{Deserialize, Serialize};

/// Without a heap there is room only for a fighter. Both lists have the same bytes.
#[cfg(feature = "host")]
type Modules = Vec<Module>;
#[cfg(not(feature = "host"))]
type Modules = heapless::Vec<Module, FIGHTER_MODULES>;

/// The index of the module that is never lost.
pub(super) const HULL: usize = 0;
/// Modules that are no further apart than this hold each other on.
pub(super) const JOINT_GAP: f32 = 0.05;

const FIGHTER_MODULES: usize = 1 + TANKS + MAIN_ENGINES + THRUSTERS.len();
/// Every module of a fighter lies within this of the origin.
const FIGHTER_RADIUS: f32 = 1.25;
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

const WINGS: usize = 4;
/// The edge of the cubes that wings are made of.
const BLOCK: f32 = 0.4;
/// A wing begins this far from the ship's axis, with a strut of single blocks: a hit there severs it.
const WING_ROOT: f32 = 0.55;
const STRUT_BLOCKS: usize = 3;
/// Beyond that it is a panel of this many blocks from front to back, and this many thick.
const CHORD: usize = 9;
const THICKNESS: usize = 2;

/// What a ship is when it is whole: a hull, two unequal tanks, two unequal main engines and nine
/// thrusters, in that order, and then the blocks of any wings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blueprint(Modules);

impl Blueprint {
    /// The smallest ship is a fighter, which has no wings.
    pub const MIN_MODULES: usize = FIGHTER_MODULES;
    /// The largest ship. Without the `host` feature there is no heap, and it is the fighter.
    pub const MAX_MODULES: usize =
        if cfg!(feature = "host") { MAX_MODULES } else { FIGHTER_MODULES };

    /// A fighter of 110 to 190 kg whose centre of mass is off its axis.
    pub fn seeded(rng: &mut Rng) -> Self {
        let part = |index| match index {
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
                let (place, axis) = THRUSTERS[index + THRUSTERS.len() - FIGHTER_MODULES];
                let canted = axis + rng.direction() * 0.1;
                let engine = Engine::new(Vec3::ZERO, canted, rng.range(450.0, 700.0));
                let pod = Shape::Sphere { radius: 0.12 };
                module(pod, Pose::at(place), 1.5, Some(engine.with_min_throttle(-1.0)))
            }
        };
        Self((0..FIGHTER_MODULES).map(part).collect())
    }

    /// The modules, in the ship's frame.
    pub fn modules(&self) -> &[Module] {
        &self.0
    }

    /// How many hits on the hull make it a wreck.
    pub fn hull_strength(&self) -> u8 {
        6 + (self.0.len() / 32) as u8
    }

    /// Every module of a ship that has so many lies within this of the origin.
    pub(super) fn radius_of(modules: usize) -> f32 {
        let reach = |block| block_place(block).length() + Vec3::splat(0.5 * BLOCK).length();
        (0..(modules - FIGHTER_MODULES).div_ceil(WINGS)).map(reach).fold(FIGHTER_RADIUS, max)
    }

    /// A fighter with four wings in an X, which bring it up to so many `modules`. Thrusters are spread
    /// over them until a quarter of all the modules are engines.
    pub(super) fn with_wings(mut self, modules: usize, rng: &mut Rng) -> Self {
        let blocks = modules - FIGHTER_MODULES;
        let thrusters = (modules / 4).saturating_sub(MAIN_ENGINES + THRUSTERS.len());
        let thrusters_before = |block: usize| block * thrusters / blocks;
        self.0.extend((0..blocks).map(|block| {
            let roll =
                Quat::from_scaled_axis(Vec3::Z * (((block % WINGS) as f32 + 0.5) * FRAC_PI_2));
            let pose = Pose::new(roll * block_place(block / WINGS), roll);
            let number = thrusters_before(block);
            let thruster = (thrusters_before(block + 1) > number).then(|| {
                let axis = [Vec3::X, Vec3::Y, Vec3::Z][number % 3];
                Engine::new(Vec3::ZERO, axis, rng.range(250.0, 400.0)).with_min_throttle(-1.0)
            });
            let cube = Shape::Cuboid { half_extents: Vec3::splat(0.5 * BLOCK) };
            module(cube, pose, rng.range(1.0, 3.0), thruster)
        }));
        self
    }
}

/// Where a block is in a wing that lies along +x. Each touches one that comes before it.
fn block_place(block: usize) -> Vec3 {
    let Some(in_panel) = block.checked_sub(STRUT_BLOCKS) else {
        return Vec3::X * (WING_ROOT + BLOCK * block as f32);
    };
    let (row, layer) = (in_panel / (CHORD * THICKNESS), in_panel / CHORD % THICKNESS);
    // From the middle of the chord, forward and aft by turns.
    let along = in_panel % CHORD;
    let z = along.div_ceil(2) as f32 * if along.is_multiple_of(2) { 1.0 } else { -1.0 };
    let y = layer as f32 - 0.5 * (THICKNESS - 1) as f32;
    Vec3::X * WING_ROOT + Vec3::new((STRUT_BLOCKS + row) as f32, y, z) * BLOCK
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
