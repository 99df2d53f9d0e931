//! What a body is made of, once it has been checked.

use super::Joint;
use super::item::{Item, take_hull};
use super::joint::{JointRecord, MAX_JOINTS};
use super::leg::{Leg, Schedule, checked_period};
use super::locks::Locks;
use super::part_slot::{PartSlot, Span, hull_slots, joints_in};
use crate::InvalidValue;
use crate::dynamics::{DAMPING, MASS, MAX_OFFSET, MassProperties, MassSum, Material, PlacedMass};
use crate::geometry::{Aabb, Layers, Part, Shape, Solid};
use crate::invalid::Allowed;
use crate::math::{Pose, Quat, Vec3, max, min};

pub(super) const MAX_PARTS: usize = 512;
pub(super) const PART_COUNT: &str = "from 1 to 512 in number";
pub(super) const MAX_SENSOR_PARTS: usize = 8;
const GRAVITY_SCALE: Allowed = Allowed(-100.0..=100.0, "from -100 to 100");

/// The values that the host chose for a body, besides its items. These are what is saved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BodyDef {
    /// `None` for a compound or a hull.
    pub(super) shape: Option<Shape>,
    pub(super) mass: f32,
    pub(super) material: Material,
    pub(super) layers: Layers,
    pub(super) linear_damping: f32,
    pub(super) angular_damping: f32,
    pub(super) gravity_scale: f32,
    pub(super) locks: Locks,
    /// The host gave its mass properties, in place of those of its shapes.
    pub(super) has_set_mass: bool,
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
            locks: Locks::NONE,
            has_set_mass: false,
            is_sensor: false,
            schedule: None,
        },
        mass: MassProperties::IMMOVABLE,
        span: Span::EMPTY,
        outer_radius: 0.5,
        inner_radius: 0.5,
        half_extents: Vec3::splat(0.5),
        class: BodyClass::Ball,
    };

    /// The span's start is left for the pool to set.
    pub(super) fn new(
        def: &BodyDef,
        set_mass: Option<&MassProperties>,
        mut items: impl Iterator<Item = Item> + Clone,
    ) -> Result<Self, InvalidValue> {
        MASS.check("mass", def.mass)?;
        def.material.check()?;
        DAMPING.check("linear damping", def.linear_damping)?;
        DAMPING.check("angular damping", def.angular_damping)?;
        GRAVITY_SCALE.check("gravity scale", def.gravity_scale)?;
        let is_mover = def.schedule.is_some();
        if is_mover {
            checked_period(items.clone().filter_map(Item::leg))?;
        }

        let (mut solids, [mut sensors, mut legs, mut joints]) = (Solids::new(), [0; 3]);
        while let Some(item) = items.next() {
            match item {
                Item::Part(Part { shape, pose, mass }) => {
                    solids.add(&Solid::new(&shape, &pose), &pose, &shape.mass_properties(mass)?)?;
                }
                Item::Hull(pose, mass, len) => solids.add_hull(&mut items, (&pose, mass, len))?,
                Item::Corner(_) => {}
                Item::Sensor(shape, pose) => {
                    sensors += 1;
                    let fits = usize::from(sensors) <= MAX_SENSOR_PARTS;
                    InvalidValue::require(fits, "sensor parts", "at most 8 in number")?;
                    shape.check().and(check_offset(&pose)).and(pose.check())?;
                }
                Item::Leg(_) => legs += 1,
                Item::Joint(joint) => {
                    joints += 1;
                    let fits = usize::from(joints) <= MAX_JOINTS;
                    InvalidValue::require(
                        fits,
                        "the joints that one body owns",
                        "at most 8 in number",
                    )?;
                    let is_free = !is_mover && !def.is_sensor;
                    InvalidValue::require(is_free, "a joint's owner", "no mover and no sensor")?;
                    joint.0.check()?;
                }
            }
        }
        let mass = if let Some(shape) = def.shape {
            solids.measure(&Solid::new(&shape, &Pose::IDENTITY));
            shape.mass_properties(def.mass)?
        } else {
            InvalidValue::require(solids.count > 0, "parts", PART_COUNT)?;
            solids.mass.total()?
        };
        let mass = set_mass.copied().unwrap_or(mass);

        let is_ball = matches!(def.shape, Some(Shape::Sphere { .. })) && !def.is_sensor;
        let class = match def.locks.rotation() {
            _ if is_mover => BodyClass::Kinematic,
            [false, false, false] if !mass.is_round() => BodyClass::Tumbling,
            [false, false, false] if is_ball && def.locks == Locks::NONE => BodyClass::Ball,
            [false, false, false] => BodyClass::Round,
            [true, true, true] => BodyClass::Steered,
            _ => BodyClass::PartlyLocked,
        };
        // A mover's path takes it along locked axes too, so its velocity must keep those parts.
        let locks = if is_mover { Locks::new(def.locks.rotation(), [false; 3]) } else { def.locks };
        Ok(Self {
            def: BodyDef { has_set_mass: set_mass.is_some() && !is_mover, locks, ..*def },
            mass: if is_mover { MassProperties::IMMOVABLE } else { mass },
            span: Span::new(solids.count, [sensors, legs, joints], solids.hull_slots),
            outer_radius: solids.outer_radius,
            inner_radius: solids.inner_radius,
            half_extents: solids.half_extents,
            class,
        })
    }

    /// The mass properties that the host gave it, if it did.
    pub(super) fn set_mass(&self) -> Option<&MassProperties> {
        self.def.has_set_mass.then_some(&self.mass)
    }

    /// Its centre of mass less its origin, when it has this rotation.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn center_offset(&self, rotation: Quat) -> Vec3 {
        let center = self.mass.center();
        if center.is_zero() { center } else { rotation * center }
    }

    pub(super) fn items<'p>(
        &self,
        pool: &'p [PartSlot],
    ) -> impl Iterator<Item = Item> + Clone + use<'p> {
        let parts = pool[self.span.part_range()].iter().map_while(PartSlot::part);
        parts.map(Item::Part).chain(self.items_after_parts(pool))
    }

    /// All its items but the parts that are shapes.
    pub(super) fn items_after_parts<'p>(
        &self,
        pool: &'p [PartSlot],
    ) -> impl Iterator<Item = Item> + Clone + use<'p> {
        let (slots, sensors) = (&pool[self.span.range()], &pool[self.span.sensor_range()]);
        let hulls = self.hulls(pool).iter().flat_map(move |slot| slot.hull_items(slots));
        let sensors = sensors.iter().filter_map(|it| Some(Item::Sensor(it.shape()?, it.pose())));
        let joints = self.joints(pool).map(|&record| Item::Joint(Joint(record)));
        hulls.chain(sensors).chain(self.legs(pool).map(Item::Leg)).chain(joints)
    }

    /// The slots of those of its parts that are hulls.
    pub(super) fn hulls<'p>(&self, pool: &'p [PartSlot]) -> &'p [PartSlot] {
        let parts = &pool[self.span.part_range()];
        &parts[parts.partition_point(|slot| slot.shape().is_some())..]
    }

    /// Its one shape, or those of its parts that are shapes.
    #[inline]
    pub(super) fn parts<'p>(
        &self,
        pool: &'p [PartSlot],
    ) -> impl Iterator<Item = Part> + Clone + use<'p> {
        let whole = self.def.shape.map(|shape| Part::new(shape, Pose::IDENTITY, self.def.mass));
        whole.into_iter().chain(pool[self.span.part_range()].iter().map_while(PartSlot::part))
    }

    pub(super) fn legs<'p>(
        &self,
        pool: &'p [PartSlot],
    ) -> impl Iterator<Item = Leg> + Clone + use<'p> {
        pool[self.span.leg_range()].iter().map(PartSlot::leg)
    }

    #[inline]
    pub(super) fn joints<'p>(
        &self,
        pool: &'p [PartSlot],
    ) -> impl Iterator<Item = &'p JointRecord> + Clone + use<'p> {
        joints_in(&pool[self.span.joint_range()])
    }
}

/// What a body's solid parts come to.
struct Solids {
    count: u16,
    hull_slots: u16,
    mass: MassSum,
    outer_radius: f32,
    inner_radius: f32,
    half_extents: Vec3,
}

impl Solids {
    fn new() -> Self {
        let (mass, half_extents) = (MassSum::default(), Vec3::ZERO);
        Self {
            count: 0,
            hull_slots: 0,
            mass,
            outer_radius: 0.0,
            inner_radius: f32::MAX,
            half_extents,
        }
    }

    fn measure(&mut self, solid: &Solid<'_>) {
        let Aabb { min: least, max: greatest } = solid.bounds();
        self.half_extents = self.half_extents.max(greatest).max(-least);
        self.outer_radius = max(solid.reach(), self.outer_radius);
        self.inner_radius = min(solid.inner_radius(), self.inner_radius);
    }

    fn add(
        &mut self,
        solid: &Solid<'_>,
        pose: &Pose,
        mass: &MassProperties,
    ) -> Result<(), InvalidValue> {
        self.count += 1;
        InvalidValue::require(usize::from(self.count) <= MAX_PARTS, "parts", PART_COUNT)?;
        check_offset(pose)?;
        self.mass.add(&PlacedMass::new(pose, mass)?);
        self.measure(solid);
        Ok(())
    }

    #[inline(never)]
    fn add_hull(
        &mut self,
        items: &mut dyn Iterator<Item = Item>,
        (pose, mass, len): (&Pose, f32, u8),
    ) -> Result<(), InvalidValue> {
        let hull = take_hull(items, len)?;
        self.hull_slots += hull_slots(len.into()) as u16;
        self.add(&Solid::of_hull(hull.polytope(), pose), pose, &hull.mass_properties(mass)?)
    }
}

fn check_offset(part: &Pose) -> Result<(), InvalidValue> {
    let is_near = part.position.is_within(MAX_OFFSET);
    InvalidValue::require(is_near, "a part's position", "finite and within 1e4 m")
}
