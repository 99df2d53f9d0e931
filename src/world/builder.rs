//! What a body is made of.

use crate::InvalidValue;
use crate::dynamics::{DAMPING, MassProperties, Material};
use crate::geometry::Layers;
use crate::invalid::Allowed;

const GRAVITY_SCALE: Allowed = Allowed(-100.0..=100.0, "from -100 to 100");

/// Describes a body. The world checks the values when it is given the builder.
///
/// ```
/// use backspin::dynamics::{Material, Motion};
/// use backspin::math::Vec3;
/// use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
///
/// let mut football = BodyBuilder::new();
/// football.sphere(0.11).mass(0.43).material(Material::new(0.75, 0.6)).damping(0.1, 0.5);
///
/// let mut world = World::new(WorldConfig::new(), 1)?;
/// world.insert(BodyId(0), &football, Motion::at(Vec3::Y))?;
/// assert_eq!(world.body(BodyId(0))?.mass_properties().mass(), 0.43);
/// # Ok::<(), backspin::world::WorldError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BodyBuilder {
    pub(super) recipe: Recipe,
}

/// The values that the host chose for a body. These are what is saved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Recipe {
    pub(super) radius: f32,
    pub(super) mass: f32,
    pub(super) material: Material,
    pub(super) layers: Layers,
    pub(super) linear_damping: f32,
    pub(super) angular_damping: f32,
    pub(super) gravity_scale: f32,
}

/// A recipe that has been checked, with what follows from it.
#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub(super) recipe: Recipe,
    pub(super) mass: MassProperties,
}

impl BodyBuilder {
    /// A solid ball of radius 0.5 m and mass 1 kg, with the default material and layers.
    pub const fn new() -> Self {
        Self { recipe: Definition::PLACEHOLDER.recipe }
    }

    /// Makes the body a solid ball, with a radius from 0.01 to 1e4 m.
    pub const fn sphere(&mut self, radius: f32) -> &mut Self {
        self.recipe.radius = radius;
        self
    }

    /// Sets the mass, from 1e-4 to 1e9 kg.
    pub const fn mass(&mut self, mass: f32) -> &mut Self {
        self.recipe.mass = mass;
        self
    }

    /// Sets how the body bounces and grips.
    pub const fn material(&mut self, material: Material) -> &mut Self {
        self.recipe.material = material;
        self
    }

    /// Sets what the body collides with.
    pub const fn layers(&mut self, layers: Layers) -> &mut Self {
        self.recipe.layers = layers;
        self
    }

    /// Sets the rates, from 0 to 1e4 per second, at which velocity and spin decay as `exp(-rate t)`.
    pub const fn damping(&mut self, linear: f32, angular: f32) -> &mut Self {
        self.recipe.linear_damping = linear;
        self.recipe.angular_damping = angular;
        self
    }

    /// Sets the factor, from -100 to 100, by which the world's gravity acts on the body.
    pub const fn gravity_scale(&mut self, scale: f32) -> &mut Self {
        self.recipe.gravity_scale = scale;
        self
    }
}

impl Default for BodyBuilder {
    fn default() -> Self {
        Self::new()
    }
}

impl Definition {
    /// What an empty slot holds.
    pub(super) const PLACEHOLDER: Self = Self {
        recipe: Recipe {
            radius: 0.5,
            mass: 1.0,
            material: Material::DEFAULT,
            layers: Layers::DEFAULT,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
        },
        mass: MassProperties::UNIT,
    };

    pub(super) fn new(recipe: &Recipe) -> Result<Self, InvalidValue> {
        let mass = MassProperties::sphere(recipe.mass, recipe.radius)?;
        recipe.material.check()?;
        DAMPING.check("linear damping", recipe.linear_damping)?;
        DAMPING.check("angular damping", recipe.angular_damping)?;
        GRAVITY_SCALE.check("gravity scale", recipe.gravity_scale)?;
        Ok(Self { recipe: *recipe, mass })
    }
}
