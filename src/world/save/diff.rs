//! Where two worlds differ.

use core::fmt;

use serde::Serialize;

use super::Saved;
use super::definition::Items;
use crate::FormatError;
use crate::format::{Reader, Writer};
use crate::world::definition::{BodyDef, Definition};
use crate::world::item::Item;
use crate::world::state::{Pushes, Status};
use crate::world::{Body, BodyId, BodyState, World, WorldError};

/// One thing in which two states differ. It displays as `velocity of body 3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Difference {
    /// The body, or `None` for what belongs to the whole world or match.
    pub body: Option<BodyId>,
    /// What differs, such as `"velocity"` or `"friction"`. It is `"presence"` for a body that only
    /// one side has, and `"state"` or `"shared"` for a game's own data.
    pub field: &'static str,
    /// Where a game's own data is a struct, the first of its members that differs.
    pub member: Option<&'static str>,
}

impl Difference {
    pub(crate) const fn new(body: Option<BodyId>, field: &'static str) -> Self {
        Self { body, field, member: None }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.field)?;
        self.member.map_or(Ok(()), |member| write!(f, ".{member}"))?;
        self.body.map_or(Ok(()), |body| write!(f, " of body {body}"))
    }
}

impl World<'_> {
    /// Gives `report` everything in which this world differs from a saved one, in any bit, in the
    /// order of the bodies' ids.
    ///
    /// ```
    /// use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
    /// use backspin::{dynamics::Motion, math::Vec3};
    ///
    /// let mut world = World::new(WorldConfig::new(), 1)?;
    /// world.insert(BodyId(3), &BodyBuilder::new(), Motion::default())?;
    /// let mut theirs = vec![0; world.saved_len()];
    /// world.save(&mut theirs)?;
    ///
    /// world.set_motion(BodyId(3), Motion::default().with_velocity(Vec3::X))?;
    /// let mut found = Vec::new();
    /// world.diff(&theirs, |difference| found.push(difference.to_string()))?;
    /// assert_eq!(found, ["velocity of body 3"]);
    /// # Ok::<(), backspin::world::WorldError>(())
    /// ```
    ///
    /// # Errors
    /// If `saved` is not what [`Self::save`] wrote. Nothing is then reported.
    pub fn diff(&self, saved: &[u8], report: impl FnMut(Difference)) -> Result<(), WorldError> {
        Ok(self.diff_from(Reader::new(saved), report)?)
    }

    pub(crate) fn diff_from(
        &self,
        saved: Reader<'_>,
        mut report: impl FnMut(Difference),
    ) -> Result<(), FormatError> {
        let saved = Saved::read(saved)?;
        let mut compare = |body, fields: &[(&'static str, bool)]| {
            let unequal = fields.iter().filter(|(_, is_equal)| !is_equal);
            unequal.for_each(|(field, _)| report(Difference::new(body, field)));
        };
        let is_set_alike = self.config.digest() == saved.config.digest();
        compare(None, &[("tick", self.tick == saved.tick), ("settings", is_set_alike)]);

        const ABSENT: &[(&str, bool)] = &[("presence", false)];
        let mut bodies = self.bodies().peekable();
        saved.read_bodies(|_, theirs, items| {
            while let Some(ours) = bodies.next_if(|ours| ours.id < theirs.id) {
                compare(Some(ours.id), ABSENT);
            }
            let Some(ours) = bodies.next_if(|ours| ours.id == theirs.id) else {
                return compare(Some(theirs.id), ABSENT);
            };
            compare(Some(ours.id), &self.definition_fields(ours, &theirs.definition, items));
            compare(Some(ours.id), &state_fields(&ours.state, &theirs.state));
        })?;
        bodies.for_each(|ours| compare(Some(ours.id), ABSENT));
        Ok(())
    }

    /// Reports the fields in which the state of the body at `index` differs from `theirs`.
    pub(crate) fn diff_state(
        &self,
        index: usize,
        theirs: &BodyState,
        mut report: impl FnMut(Difference),
    ) {
        let ours = self.body_at(index);
        let unequal =
            state_fields(&ours.state, theirs).into_iter().filter(|(_, is_equal)| !is_equal);
        unequal.for_each(|(field, _)| report(Difference::new(Some(ours.id), field)));
    }

    /// Each field's name, and whether it is equal.
    fn definition_fields(
        &self,
        body: &Body,
        definition: &Definition,
        items: Items<'_>,
    ) -> [(&'static str, bool); 12] {
        // Spelt out, so that a new field cannot be forgotten.
        let BodyDef {
            shape,
            mass,
            material,
            layers,
            linear_damping,
            angular_damping,
            gravity_scale,
            locks,
            has_set_mass: _,
            is_sensor,
            schedule,
        } = body.definition.def;
        let (ours, theirs) = (body.definition.items(&self.pool.slots), &definition.def);
        let agree_in =
            |sort: fn(&Item) -> bool| ours.clone().filter(sort).eq(items.clone().filter(sort));
        [
            ("shape", shape == theirs.shape && agree_in(Item::is_solid)),
            (
                "mass",
                same(mass, theirs.mass) && body.definition.set_mass() == definition.set_mass(),
            ),
            ("restitution", same(material.restitution(), theirs.material.restitution())),
            ("friction", same(material.friction(), theirs.material.friction())),
            ("layers", layers == theirs.layers),
            ("linear damping", same(linear_damping, theirs.linear_damping)),
            ("angular damping", same(angular_damping, theirs.angular_damping)),
            ("gravity scale", same(gravity_scale, theirs.gravity_scale)),
            ("locked axes", locks == theirs.locks),
            (
                "sensor",
                is_sensor == theirs.is_sensor && agree_in(|it| matches!(it, Item::Sensor(..))),
            ),
            ("path", schedule == theirs.schedule && agree_in(|it| matches!(it, Item::Leg(_)))),
            ("joints", agree_in(|it| matches!(it, Item::Joint(_)))),
        ]
    }
}

/// Each field's name, and whether it is equal.
fn state_fields(ours: &BodyState, theirs: &BodyState) -> [(&'static str, bool); 17] {
    // Spelt out, so that a new field cannot be forgotten.
    let BodyState {
        motion,
        pushes,
        ground,
        last_facet,
        teleports,
        status: _,
        still_ticks,
        broken_joints,
        level,
        clock,
        inside,
        contacts,
    } = ours;
    let agree = |status| ours.is(status) == theirs.is(status);
    let same_contacts = same(*last_facet, theirs.last_facet)
        && agree(Status::TOUCHES_LEVEL)
        && contacts.len() == theirs.contacts.len()
        && contacts.iter().zip(&theirs.contacts).all(|(a, b)| same(a.fields(), b.fields()));
    let queued = |mut pushes: Pushes| {
        pushes.set_gravity(None);
        pushes
    };
    [
        ("position", same(motion.position, theirs.motion.position)),
        ("rotation", same(motion.rotation, theirs.motion.rotation)),
        ("velocity", same(motion.velocity, theirs.motion.velocity)),
        ("spin", same(motion.spin, theirs.motion.spin)),
        ("pushes", queued(*pushes) == queued(theirs.pushes)),
        ("gravity", pushes.gravity() == theirs.pushes.gravity()),
        ("ground", same(*ground, theirs.ground)),
        ("contacts", same_contacts),
        ("teleports", *teleports == theirs.teleports),
        ("jammed", [Status::JAMMED, Status::SPENT, Status::SWAMPED].into_iter().all(agree)),
        ("out of bounds", agree(Status::OUT_OF_BOUNDS)),
        ("crushed", agree(Status::CRUSHED)),
        (
            "sleep",
            agree(Status::ASLEEP) && (*still_ticks, *level) == (theirs.still_ticks, theirs.level),
        ),
        ("broken joints", *broken_joints == theirs.broken_joints),
        ("clock", *clock == theirs.clock),
        ("zones", inside.zones() == theirs.inside.zones()),
        ("sensors", inside.sensors() == theirs.inside.sensors()),
    ]
}

/// Whether two values of at most 40 bytes have the same bits, where `==` would take -0 for 0.
fn same<T: Serialize>(ours: T, theirs: T) -> bool {
    let [ours, theirs] = [ours, theirs].map(|value| {
        let mut bytes = [0; 40];
        Writer::new(&mut bytes).put(&value);
        bytes
    });
    ours == theirs
}
