//! The pieces that a ship is bolted together from.

use serde::{Deserialize, Serialize};

use crate::InvalidValue;
use crate::dynamics::PlacedMass;
use crate::flight::Engine;
use crate::geometry::Shape;
use crate::math::Pose;

/// The most modules that one ship can have. Up to 128 of them may carry an engine.
pub const MAX_MODULES: usize = 512;

/// A solid piece of a ship, which may carry an engine. A value of this type is always valid, even
/// one deserialised from untrusted bytes.
///
/// A ship's definition is any slice of modules. Each one keeps its inertia ready in the ship's
/// frame, so assembling the ship afresh on every tick is only a sum.
///
/// ```
/// use backspin::flight::{Engine, Module};
/// use backspin::geometry::Shape;
/// use backspin::math::{Pose, Vec3};
///
/// let pod = Module::new(Shape::Sphere { radius: 0.4 }, Pose::at(Vec3::X * 2.0), 30.0)?
///     .with_engine(Engine::new(Vec3::ZERO, Vec3::Z, 500.0))?;
/// assert_eq!(pod.engine().map(|engine| engine.position), Some(Vec3::X * 2.0));
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Definition", into = "Definition")]
pub struct Module {
    shape: Shape,
    pose: Pose,
    placed_mass: PlacedMass,
    engine: Option<Engine>,
}

/// What is serialised: a module without what can be derived.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Module")]
struct Definition {
    shape: Shape,
    pose: Pose,
    mass: f32,
    engine: Option<Engine>,
}

impl Module {
    /// A `shape` at `pose` in the ship's frame, filled evenly with `mass` kg.
    ///
    /// # Errors
    /// If a value is not finite or is out of range.
    pub fn new(shape: Shape, pose: Pose, mass: f32) -> Result<Self, InvalidValue> {
        let placed_mass = PlacedMass::new(&pose, &shape.mass_properties(mass)?)?;
        Ok(Self { shape, pose, placed_mass, engine: None })
    }

    /// This module carrying `engine`, which is given in the module's own frame, in place of any other.
    ///
    /// # Errors
    /// If one of the engine's values is not finite or is out of range.
    pub fn with_engine(self, engine: Engine) -> Result<Self, InvalidValue> {
        Ok(Self { engine: Some(engine.checked()?.placed(&self.pose).checked()?), ..self })
    }

    /// The shape, which is also what collides.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Where the shape is in the ship's frame.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// The mass, in kg.
    pub fn mass(&self) -> f32 {
        self.placed_mass.mass()
    }

    /// The engine in the ship's frame, with a direction of unit length.
    pub fn engine(&self) -> Option<&Engine> {
        self.engine.as_ref()
    }

    pub(super) const fn placed_mass(&self) -> &PlacedMass {
        &self.placed_mass
    }
}

impl From<Module> for Definition {
    fn from(module: Module) -> Self {
        Self { shape: module.shape, pose: module.pose, mass: module.mass(), engine: module.engine }
    }
}

impl TryFrom<Definition> for Module {
    type Error = InvalidValue;

    fn try_from(definition: Definition) -> Result<Self, InvalidValue> {
        let engine = definition.engine.map(|engine| engine.checked()).transpose()?;
        Ok(Self { engine, ..Self::new(definition.shape, definition.pose, definition.mass)? })
    }
}

pub(super) fn check_count(modules: &[Module]) -> Result<(), InvalidValue> {
    InvalidValue::require(modules.len() <= MAX_MODULES, "modules", "at most 512")
}
