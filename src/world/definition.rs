//! What a body is made of, once it has been checked.

use super::pool::{Item, PartSlot, Span};
use super::route::{Leg, Schedule, checked_period};
use crate::InvalidValue;
use crate::dynamics::{DAMPING, MASS, MAX_OFFSET, MassProperties, MassSum, Material, PlacedMass};
use crate::geometry::{Aabb, Layers, Part, Shape, Solid};
use crate::invalid::Allowed;
use crate::math::{Pose, Quat, Vec3, max, min};

pub(super) const MAX_PARTS: usize = 512;
pub(super) const PART_COUNT: &str = "from 1 to 512 in number";
pub(super) const MAX_SENSOR_PARTS: usize = 8;
const GRAVITY_SCALE: Allowed = Allowed(-100.0..=100.0, "from -100 to 100");

/// The values that the host chose for a body, besides its parts and legs. These are what is saved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BodyDef {
    /// `None` for a compound.
    pub(super) shape: Option<Shape>,
    pub(super) mass: f32,
    pub(super) material: Material,
    pub(super) layers: Layers,
    pub(super) linear_damping: f32,
    pub(super) angular_damping: f32,
    pub(super) gravity_scale: f32,
    pub(super) locked_axes: [bool; 3],
    /// None of it is solid.
    pub(super) is_sensor: bool,
    /// Only a mover has one.
    pub(super) schedule: Option<Schedule>,
}

/// A [`BodyDef`], with what follows from it.
#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub(super) def: BodyDef,
    pub(super) mass: MassProperties,
    pub(super) span: Span,
    /// How far it reaches from its origin.
    pub(super) outer_radius: f32,
    /// The radius of the largest ball inside its thinnest part.
    pub(super) inner_radius: f32,
    /// Half the size of a box about its origin, along its own axes, that holds it.
    pub(super) half_extents: Vec3,
    pub(super) class: BodyClass,
}

/// How a body turns, which is all that the step needs to know of its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BodyClass {
    /// One solid sphere that rolls freely.
    Ball,
    /// Any other whose inertia is the same about every axis, so that its spin stays as it is.
    Round,
    /// Its spin wanders as it flies.
    Tumbling,
    /// Contacts turn it about only some of the world's axes.
    PartlyLocked,
    /// No contact turns it, so a controller does. It keeps to the ground as a character should.
    Steered,
    /// A mover: it follows its path, and nothing pushes it.
    Kinematic,
}

impl Definition {
    /// What an empty slot holds.
    pub(super) const PLACEHOLDER: Self = Self {
        def: BodyDef {
            shape: Some(Shape::Sphere { radius: 0.5 }),
            mass: 1.0,
            material: Material::DEFAULT,
            layers: Layers::DEFAULT,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locked_axes: [false; 3],
            is_sensor: false,
            schedule: None,
        },
        mass: MassProperties::IMMOVABLE,
        span: Span::new(0, 0, 0),
        outer_radius: 0.5,
        inner_radius: 0.5,
        half_extents: Vec3::splat(0.5),
        class: BodyClass::Ball,
    };

    /// `items` are the parts, the sensor parts and then the legs. The span's start is left for the pool to set.
    pub(super) fn new(
        def: &BodyDef,
        items: impl Iterator<Item = Item> + Clone,
    ) -> Result<Self, InvalidValue> {
        MASS.check("mass", def.mass)?;
        def.material.check()?;
        DAMPING.check("linear damping", def.linear_damping)?;
        DAMPING.check("angular damping", def.angular_damping)?;
        GRAVITY_SCALE.check("gravity scale", def.gravity_scale)?;

        let sensors = checked_sensor_count(items.clone().filter_map(Item::sensor))?;
        let (parts, legs) = (items.clone().filter_map(Item::part), items.filter_map(Item::leg));
        let (mut outer_radius, mut inner_radius) = (0.0, f32::MAX);
        let mut half_extents = Vec3::ZERO;
        let mut measure = |shape: &Shape, pose: &Pose| {
            let solid = Solid::new(shape, pose);
            let Aabb { min: least, max: greatest } = solid.bounds();
            half_extents = half_extents.max(greatest).max(-least);
            outer_radius = max(pose.position.length() + solid.outer_radius(), outer_radius);
            inner_radius = min(solid.inner_radius(), inner_radius);
        };
        let part_count = parts.clone().count();
        let mass = if let Some(shape) = def.shape {
            measure(&shape, &Pose::IDENTITY);
            shape.mass_properties(def.mass)?
        } else {
            InvalidValue::require((1..=MAX_PARTS).contains(&part_count), "parts", PART_COUNT)?;
            let mut sum = MassSum::default();
            for Part { shape, pose, mass } in parts {
                check_offset(&pose)?;
                sum.add(&PlacedMass::new(&pose, &shape.mass_properties(mass)?)?);
                measure(&shape, &pose);
            }
            sum.total()?
        };

        let is_mover = def.schedule.is_some();
        if is_mover {
            checked_period(legs.clone())?;
        }
        let class = match def.locked_axes {
            _ if is_mover => BodyClass::Kinematic,
            [false, false, false] => match def.shape {
                Some(Shape::Sphere { .. }) if !def.is_sensor => BodyClass::Ball,
                _ if mass.is_round() => BodyClass::Round,
                _ => BodyClass::Tumbling,
            },
            [true, true, true] => BodyClass::Steered,
            _ => BodyClass::PartlyLocked,
        };
        Ok(Self {
            def: *def,
            mass: if is_mover { MassProperties::IMMOVABLE } else { mass },
            span: Span::new(part_count as u16, sensors, legs.count() as u8),
            outer_radius,
            inner_radius,
            half_extents,
            class,
        })
    }

    /// Its centre of mass less its origin, when it has this rotation.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn center_offset(&self, rotation: Quat) -> Vec3 {
        let center = self.mass.center();
        if center.is_zero() { center } else { rotation * center }
    }

    #[inline]
    pub(super) fn items<'p>(
        &self,
        pool: &'p [PartSlot],
    ) -> impl Iterator<Item = Item> + Clone + use<'p> {
        pool.get(self.span.range()).unwrap_or_default().iter().map(|slot| slot.item)
    }

    /// Its one shape, or its parts.
    #[inline]
    pub(super) fn parts<'p>(
        &self,
        pool: &'p [PartSlot],
    ) -> impl Iterator<Item = Part> + Clone + use<'p> {
        let whole = self.def.shape.map(|shape| Part::new(shape, Pose::IDENTITY, self.def.mass));
        whole.into_iter().chain(self.items(pool).map_while(Item::part))
    }

    pub(super) fn legs<'p>(
        &self,
        pool: &'p [PartSlot],
    ) -> impl Iterator<Item = Leg> + Clone + use<'p> {
        self.items(pool).skip(self.span.parts().into()).filter_map(Item::leg)
    }
}

fn checked_sensor_count(sensors: impl Iterator<Item = (Shape, Pose)>) -> Result<u8, InvalidValue> {
    let mut count = 0;
    for (shape, pose) in sensors {
        count += 1;
        InvalidValue::require(count <= MAX_SENSOR_PARTS, "sensor parts", "at most 8 in number")?;
        shape.check()?;
        check_offset(&pose)?;
        pose.check()?;
    }
    Ok(count as u8)
}

fn check_offset(part: &Pose) -> Result<(), InvalidValue> {
    let is_near = part.position.is_within(MAX_OFFSET);
    InvalidValue::require(is_near, "a part's position", "finite and within 1e4 m")
}
