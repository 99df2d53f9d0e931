//! The pieces that a ship is bolted together from.

use crate::InvalidValue;
use crate::dynamics::PlacedMass;
use crate::flight::allocator::MAX_THROTTLES;
use crate::flight::engine::Engine;
use crate::geometry::Shape;
use crate::math::{Pose, Vec3};

/// The most modules that one ship can have. Up to 128 of them may carry an engine.
pub const MAX_MODULES: usize = MAX_THROTTLES;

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
/// assert_eq!(pod.engine().map(|engine| engine.position), Some(Vec3::ZERO));
/// assert_eq!(pod.placed_engine().map(|engine| engine.position), Some(Vec3::X * 2.0));
/// assert_eq!(pod.with_mass(20.0)?.mass(), 20.0);
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Module {
    shape: Shape,
    pose: Pose,
    placed_mass: PlacedMass,
    engine: Option<Carried>,
}

/// An engine as it was given, and its position and unit direction in the ship's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Carried {
    engine: Engine,
    position: Vec3,
    direction: Vec3,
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
        let Engine { position, direction, .. } = engine.checked()?;
        let (position, direction) = (self.pose.to_world(position), self.pose.rotation * direction);
        let Engine { position, direction, .. } =
            Engine { position, direction, ..engine }.checked()?;
        Ok(Self { engine: Some(Carried { engine, position, direction }), ..self })
    }

    /// This module carrying an engine that is given in the ship's frame.
    pub(super) fn with_placed_engine(self, placed: Engine) -> Result<Self, InvalidValue> {
        let Engine { position, direction, .. } = placed.checked()?;
        let engine = Engine {
            position: self.pose.to_local(position),
            direction: self.pose.rotation.inverse() * direction,
            ..placed
        };
        Ok(Self { engine: Some(Carried { engine, position, direction }), ..self })
    }

    /// This module with another mass, in kg, as when a tank drains.
    ///
    /// # Errors
    /// If the mass is not from 1e-4 to 1e9 kg.
    pub fn with_mass(self, mass: f32) -> Result<Self, InvalidValue> {
        Ok(Self { engine: self.engine, ..Self::new(self.shape, self.pose, mass)? })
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

    /// The engine as it was given, in the module's own frame.
    #[inline]
    pub fn engine(&self) -> Option<&Engine> {
        self.engine.as_ref().map(|carried| &carried.engine)
    }

    /// The engine in the ship's frame, with a direction of unit length.
    #[inline]
    pub fn placed_engine(&self) -> Option<Engine> {
        self.engine.map(|Carried { engine, position, direction }| Engine {
            position,
            direction,
            ..engine
        })
    }

    pub(super) const fn placed_mass(&self) -> &PlacedMass {
        &self.placed_mass
    }
}
