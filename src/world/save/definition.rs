//! How a body's definition is stored. Every tag and field is spelt out, so that the format does not
//! follow when the types change.

use super::Version;
use crate::FormatError;
use crate::dynamics::Material;
use crate::format::{Reader, Writer};
use crate::geometry::{Layers, Part, Shape};
use crate::math::{Pose, WorldPose};
use crate::world::Easing;
use crate::world::definition::{BodyDef, Definition};
use crate::world::pool::Item;
use crate::world::route::{Leg, Schedule};

/// Each easing's tag is its index.
const EASINGS: [Easing; 3] = [Easing::Steady, Easing::Smooth, Easing::Falling];

// The bits above the number of legs. Version 1 has neither.
const IS_SENSOR: u8 = 1 << 6;
const HAS_SENSOR_PARTS: u8 = 1 << 7;

/// Writes all but the parts and legs, which follow it.
pub(in crate::world) fn write_def(out: &mut Writer<'_>, definition: &Definition) {
    let (def, span) = (&definition.def, definition.span);
    out.put(&span.parts());
    if let Some(shape) = &def.shape {
        write_shape(out, shape);
    }
    out.put(&(def.mass, def.material.restitution(), def.material.friction()));
    out.put(&(def.layers.member_of, def.layers.collides_with));
    out.put(&(def.linear_damping, def.angular_damping, def.gravity_scale, def.locked_axes));
    let flag = |flag, is_set| if is_set { flag } else { 0 };
    out.put(
        &(span.legs | flag(IS_SENSOR, def.is_sensor) | flag(HAS_SENSOR_PARTS, span.sensors() > 0)),
    );
    if span.sensors() > 0 {
        out.put(&span.sensors());
    }
    if let Some(Schedule { waits_for_trigger, phase, .. }) = def.schedule {
        out.put(&(waits_for_trigger, phase));
    }
}

pub(super) fn write_item(out: &mut Writer<'_>, item: &Item) {
    match item {
        Item::Part(Part { shape, pose, mass }) => {
            write_shape(out, shape);
            out.put(&(pose.position, pose.rotation, mass));
        }
        Item::Sensor(shape, pose) => {
            write_shape(out, shape);
            out.put(&(pose.position, pose.rotation));
        }
        Item::Leg(Leg { end, ticks, easing }) => {
            let tag = EASINGS.iter().take_while(|&other| other != easing).count() as u8;
            out.put(&(end.position.to_array(), end.rotation, ticks, tag));
        }
        Item::Vacant => {}
    }
}

/// Reads what [`write_def`] wrote, and passes over any parts and legs.
pub(in crate::world) fn read_definition(input: &mut Reader<'_>) -> Result<Definition, FormatError> {
    read(input, Version::Latest).map(|(definition, _)| definition)
}

/// Reads and checks a definition with its parts and legs.
pub(super) fn read<'a>(
    input: &mut Reader<'a>,
    version: Version,
) -> Result<(Definition, Items<'a>), FormatError> {
    let parts = version.read_part_count(input)?;
    let shape = if parts == 0 { Some(read_shape(input)?) } else { None };
    let (mass, restitution, friction, member_of, collides_with) = input.take()?;
    let (linear_damping, angular_damping, gravity_scale, locked_axes) = input.take()?;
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
        locked_axes,
        is_sensor: flags & IS_SENSOR != 0,
        schedule: schedule.map(|(waits_for_trigger, phase)| Schedule {
            waits_for_trigger,
            phase,
            ..Schedule::ENDLESS
        }),
    };

    let items = Items { input: input.clone(), version, parts, sensors, legs };
    let mut rest = items.clone();
    while rest.try_next()?.is_some() {}
    let definition = Definition::new(&def, items.clone()).map_err(|_| input.malformed())?;
    *input = rest.input;
    Ok((definition, items))
}

/// Stored parts and legs, decoded as they are needed so that they take no room on the stack.
#[derive(Clone)]
pub(super) struct Items<'a> {
    input: Reader<'a>,
    version: Version,
    parts: u16,
    sensors: u8,
    legs: u8,
}

impl Items<'_> {
    fn try_next(&mut self) -> Result<Option<Item>, FormatError> {
        if self.parts > 0 {
            self.parts -= 1;
            let shape = read_shape(&mut self.input)?;
            let (position, rotation, mass) = self.input.take()?;
            Ok(Some(Item::Part(Part::new(shape, Pose::new(position, rotation), mass))))
        } else if self.sensors > 0 {
            self.sensors -= 1;
            let (shape, (position, rotation)) = (read_shape(&mut self.input)?, self.input.take()?);
            Ok(Some(Item::Sensor(shape, Pose::new(position, rotation))))
        } else if self.legs > 0 {
            self.legs -= 1;
            let position = self.version.read_position(&mut self.input)?;
            let (rotation, ticks, tag): (_, _, u8) = self.input.take()?;
            let easing = *EASINGS.get(usize::from(tag)).ok_or(self.input.malformed())?;
            Ok(Some(Item::Leg(Leg { end: WorldPose::new(position, rotation), ticks, easing })))
        } else {
            Ok(None)
        }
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
    }
}

fn read_shape(input: &mut Reader<'_>) -> Result<Shape, FormatError> {
    match input.take::<u8>()? {
        0 => Ok(Shape::Sphere { radius: input.take()? }),
        1 => Ok(Shape::Capsule { radius: input.take()?, half_height: input.take()? }),
        2 => Ok(Shape::Cuboid { half_extents: input.take()? }),
        _ => Err(input.malformed()),
    }
}
