//! How a body's definition is stored. Every tag and field is spelt out, so that the format does not
//! follow when the types change.

use bytemuck::Zeroable;

use super::version::Version;
use crate::FormatError;
use crate::dynamics::{MassProperties, Material};
use crate::format::{Reader, Writer};
use crate::geometry::{Hull, Layers, Part, Shape};
use crate::math::{Mat3, Pose, Vec3, WorldPose};
use crate::world::definition::{BodyDef, Definition};
use crate::world::item::Item;
use crate::world::joint::JointRecord;
use crate::world::leg::{Leg, Schedule, Start};
use crate::world::locks::Locks;
use crate::world::part_slot::PartSlot;
use crate::world::{Easing, Joint};

// The bits above the number of legs. Version 1 has neither.
const IS_SENSOR: u8 = 1 << 6;
const HAS_SENSOR_PARTS: u8 = 1 << 7;
/// Above the number of parts that are shapes: there follow the numbers of hulls and joints, and any set mass.
const HAS_EXTRAS: u16 = 1 << 10;
// The bits of each axis's byte. Version 1 has the first.
const LOCKS_ROTATION: u8 = 1;
const LOCKS_TRANSLATION: u8 = 2;

/// Writes all but the items, which follow it.
pub(in crate::world) fn write_def(
    out: &mut Writer<'_>,
    definition: &Definition,
    pool: &[PartSlot],
) {
    let (def, span, hulls) =
        (&definition.def, definition.span, definition.hulls(pool).len() as u16);
    let has_extras = hulls > 0 || span.joints() > 0 || def.has_set_mass;
    out.put(&((span.parts - hulls) | if has_extras { HAS_EXTRAS } else { 0 }));
    if has_extras {
        let set_mass = definition.set_mass().map(|mass| {
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } = mass.inertia();
            (mass.mass(), mass.center(), [x.x, y.y, z.z, x.y, x.z, y.z])
        });
        out.put(&(hulls, span.joints(), set_mass));
    }
    if let Some(shape) = &def.shape {
        write_shape(out, shape);
    }
    let flag = |flag, is_set| if is_set { flag } else { 0 };
    let locks = [0, 1, 2].map(|axis| {
        flag(LOCKS_ROTATION, def.locks.rotation()[axis])
            | flag(LOCKS_TRANSLATION, def.locks.translation()[axis])
    });
    out.put(&(def.mass, def.material.restitution(), def.material.friction()));
    out.put(&(def.layers.member_of, def.layers.collides_with));
    out.put(&(def.linear_damping, def.angular_damping, def.gravity_scale, locks));
    out.put(
        &(span.legs | flag(IS_SENSOR, def.is_sensor) | flag(HAS_SENSOR_PARTS, span.sensors() > 0)),
    );
    if span.sensors() > 0 {
        out.put(&span.sensors());
    }
    if let Some(Schedule { start, phase }) = def.schedule {
        out.put(&(start == Start::OnTrigger, phase));
    }
}

pub(super) fn write_item(out: &mut Writer<'_>, item: &Item) {
    match item {
        Item::Part(Part { shape, pose, mass }) => {
            write_shape(out, shape);
            out.put(&(pose.position, pose.rotation, mass));
        }
        Item::Hull(pose, mass, len) => out.put(&(pose.position, pose.rotation, mass, len)),
        Item::Corner(corner) => out.put(corner),
        Item::Sensor(shape, pose) => {
            write_shape(out, shape);
            out.put(&(pose.position, pose.rotation));
        }
        Item::Leg(Leg { end, ticks, easing }) => {
            out.put(&(end.position.to_array(), end.rotation, ticks, *easing as u8));
        }
        Item::Joint(Joint(it)) => {
            out.put(&(
                it.sort,
                it.flags,
                it.other,
                it.own_position,
                it.other_position,
                it.rotations,
            ));
            out.put(&(it.limits, it.swing, it.motor, it.spring, it.strength));
        }
    }
}

/// Reads what [`write_def`] wrote, and passes over any items.
pub(in crate::world) fn read_definition(input: &mut Reader<'_>) -> Result<Definition, FormatError> {
    read(input, Version::Latest).map(|(definition, _)| definition)
}

/// Reads and checks a definition with its items.
pub(super) fn read<'a>(
    input: &mut Reader<'a>,
    version: Version,
) -> Result<(Definition, Items<'a>), FormatError> {
    let counted = version.read_part_count(input)?;
    let (hulls, joints, set_mass) =
        if counted & HAS_EXTRAS == 0 { (0, 0, None) } else { input.take()? };
    let set_mass =
        Option::map(set_mass, |(mass, center, [xx, yy, zz, xy, xz, yz]): (_, _, [f32; 6])| {
            let [x, y, z] = [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]].map(Vec3::from);
            MassProperties::new(mass, center, Mat3::from_cols(x, y, z))
        });
    let set_mass = set_mass.transpose().map_err(|_| input.malformed())?;
    let parts = counted & !HAS_EXTRAS;
    let shape = if parts == 0 && hulls == 0 { Some(read_shape(input, version)?) } else { None };
    let (mass, restitution, friction, member_of, collides_with) = input.take()?;
    let (linear_damping, angular_damping, gravity_scale, locks): (_, _, _, [u8; 3]) =
        input.take()?;
    let known_locks = LOCKS_ROTATION | if version == Version::One { 0 } else { LOCKS_TRANSLATION };
    input.require(locks.iter().all(|bits| bits & !known_locks == 0))?;
    let [rotation, translation] =
        [LOCKS_ROTATION, LOCKS_TRANSLATION].map(|lock| locks.map(|bits| bits & lock != 0));
    let flags: u8 = input.take()?;
    let legs = flags & !(IS_SENSOR | HAS_SENSOR_PARTS);
    input.require(version != Version::One || flags == legs)?;
    let sensors = if flags & HAS_SENSOR_PARTS == 0 { 0 } else { input.take()? };
    let schedule = if legs == 0 { None } else { Some(input.take()?) };
    let def = BodyDef {
        shape,
        mass,
        material: Material::new(restitution, friction),
        layers: Layers::new(member_of, collides_with),
        linear_damping,
        angular_damping,
        gravity_scale,
        locks: Locks::new(rotation, translation),
        has_set_mass: set_mass.is_some(),
        is_sensor: flags & IS_SENSOR != 0,
        schedule: schedule.map(|(waits_for_trigger, phase)| Schedule {
            start: if waits_for_trigger { Start::OnTrigger } else { Start::AtOnce },
            phase,
        }),
    };

    let items =
        Items { input: input.clone(), version, parts, hulls, corners: 0, sensors, legs, joints };
    let mut rest = items.clone();
    while rest.try_next()?.is_some() {}
    let definition = Definition::new(&def, set_mass.as_ref(), items.clone());
    let definition = definition.map_err(|_| input.malformed())?;
    *input = rest.input;
    Ok((definition, items))
}

/// Stored items, decoded as they are needed so that they take no room on the stack.
#[derive(Clone)]
pub(super) struct Items<'a> {
    input: Reader<'a>,
    version: Version,
    parts: u16,
    hulls: u16,
    corners: u8,
    sensors: u8,
    legs: u8,
    joints: u8,
}

impl Items<'_> {
    fn try_next(&mut self) -> Result<Option<Item>, FormatError> {
        let (input, version) = (&mut self.input, self.version);
        Ok(Some(if self.parts > 0 {
            self.parts -= 1;
            let (shape, (position, rotation, mass)) = (read_shape(input, version)?, input.take()?);
            Item::Part(Part::new(shape, Pose::new(position, rotation), mass))
        } else if self.corners > 0 {
            self.corners -= 1;
            Item::Corner(input.take::<Vec3>()?.flushed())
        } else if self.hulls > 0 {
            let (position, rotation, mass, len): (_, _, _, u8) = input.take()?;
            input.require(usize::from(len) <= Hull::MAX_CORNERS)?;
            (self.hulls, self.corners) = (self.hulls - 1, len);
            Item::Hull(Pose::new(position, rotation), mass, len)
        } else if self.sensors > 0 {
            self.sensors -= 1;
            let (shape, (position, rotation)) = (read_shape(input, version)?, input.take()?);
            Item::Sensor(shape, Pose::new(position, rotation))
        } else if self.legs > 0 {
            self.legs -= 1;
            let position = version.read_position(input)?;
            let (rotation, ticks, tag): (_, _, u8) = input.take()?;
            let easing = *Easing::ALL.get(usize::from(tag)).ok_or(input.malformed())?;
            Item::Leg(Leg { end: WorldPose::new(position, rotation), ticks, easing })
        } else if self.joints > 0 {
            self.joints -= 1;
            let mut it = JointRecord::zeroed();
            (it.sort, it.flags, it.other, it.own_position, it.other_position, it.rotations) =
                input.take()?;
            (it.limits, it.swing, it.motor, it.spring, it.strength) = input.take()?;
            Item::Joint(Joint(it))
        } else {
            return Ok(None);
        }))
    }
}

/// [`read`] has already been through them once, so none fails.
impl Iterator for Items<'_> {
    type Item = Item;

    fn next(&mut self) -> Option<Item> {
        self.try_next().ok()?
    }
}

fn write_shape(out: &mut Writer<'_>, shape: &Shape) {
    match *shape {
        Shape::Sphere { radius } => out.put(&(0_u8, radius)),
        Shape::Capsule { radius, half_height } => out.put(&(1_u8, radius, half_height)),
        Shape::Cuboid { half_extents } => out.put(&(2_u8, half_extents)),
        Shape::Cylinder { radius, half_height } => out.put(&(3_u8, radius, half_height)),
    }
}

fn read_shape(input: &mut Reader<'_>, version: Version) -> Result<Shape, FormatError> {
    match input.take::<u8>()? {
        0 => Ok(Shape::Sphere { radius: input.take()? }),
        1 => Ok(Shape::Capsule { radius: input.take()?, half_height: input.take()? }),
        2 => Ok(Shape::Cuboid { half_extents: input.take()? }),
        3 if version != Version::One => {
            Ok(Shape::Cylinder { radius: input.take()?, half_height: input.take()? })
        }
        _ => Err(input.malformed()),
    }
}
