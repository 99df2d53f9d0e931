//! What a body is. The server reads it from a node and sends it, so every machine has the same bits.

use std::error::Error;

use backspin::InvalidValue;
use backspin::dynamics::{Material, Motion};
use backspin::geometry::{self, Hull, Layers, Level, Shape};
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
use serde::{Deserialize, Serialize};

use super::{Controller, Input, Pilot, State};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Kind {
    /// A skater and a walker have none, since their controllers make their capsules.
    pub parts: Vec<Part>,
    pub material: Material,
    pub layers: Layers,
    pub gravity_scale: f32,
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub is_sensor: bool,
    pub tag: i32,
    pub controller: Option<Controller>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub form: Form,
    pub pose: Pose,
    pub mass: f32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Form {
    Primitive(Shape),
    Convex(Convex),
}

/// A hull that is sent as its corners, and built once on each machine from those same points.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec3>", into = "Vec<Vec3>")]
pub struct Convex {
    corners: Vec<Vec3>,
    pub hull: Box<Hull>,
}

impl TryFrom<Vec<Vec3>> for Convex {
    type Error = InvalidValue;

    fn try_from(corners: Vec<Vec3>) -> Result<Self, InvalidValue> {
        Ok(Self { hull: Box::new(Hull::new(&corners)?), corners })
    }
}

impl From<Convex> for Vec<Vec3> {
    fn from(convex: Convex) -> Self {
        convex.corners
    }
}

impl PartialEq for Convex {
    fn eq(&self, other: &Self) -> bool {
        self.corners == other.corners
    }
}

impl Kind {
    pub fn define(&self, state: &State, out: &mut BodyBuilder) {
        match (&self.controller, &state.pilot) {
            (Some(Controller::Skater(tuning)), _) => _ = tuning.controller().body(out),
            (Some(Controller::Walker(tuning)), Pilot::Walker(state)) => {
                _ = tuning.controller().body(state, out)
            }
            _ => {
                self.define_shape(out);
                out.material(self.material).damping(self.linear_damping, self.angular_damping);
            }
        }
        out.layers(self.layers).gravity_scale(self.gravity_scale);
        if self.is_sensor {
            out.sensor();
        }
    }

    fn define_shape(&self, out: &mut BodyBuilder) {
        // One shape at the origin has the solver's fast paths.
        if let [Part { form: Form::Primitive(shape), pose: Pose::IDENTITY, mass }] = self.parts[..]
        {
            out.shape(shape).mass(mass);
            return;
        }
        out.compound(self.parts.iter().filter_map(|part| match part.form {
            Form::Primitive(shape) => Some(geometry::Part::new(shape, part.pose, part.mass)),
            Form::Convex(_) => None,
        }));
        for part in &self.parts {
            if let Form::Convex(convex) = &part.form {
                out.add_hull(&convex.hull, part.pose, part.mass);
            }
        }
    }

    /// Drives such a body for one tick in a world of its own. A match's tick cannot fail, so this names a bad setting first.
    pub fn check(&self, state: &State, config: WorldConfig) -> Result<(), Box<dyn Error>> {
        let (mut body, id, level) = (BodyBuilder::new(), BodyId(0), Level::empty());
        self.define(state, &mut body);
        let mut world = World::new_with_parts(config, 1, body.part_slots())?;
        world.insert(id, &body, Motion::default())?;
        if let Some(controller) = &self.controller {
            let mut view = world.view(id, &level, controller.reach())?;
            controller.drive(&mut view, &mut state.pilot.clone(), Input::default())?;
        }
        Ok(())
    }
}
