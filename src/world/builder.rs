//! How the host describes a body.

use super::Mover;
use super::definition::{BodyDef, Definition, MAX_PARTS, MAX_SENSOR_PARTS, PART_COUNT};
use super::pool::{Item, PartSlot};
use crate::InvalidValue;
use crate::dynamics::Material;
use crate::geometry::{Layers, Part, Shape};
use crate::math::{Pose, Vec3};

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
///
/// It has room for `PARTS` parts. With the default of 512 it takes 26 kB, of which it writes only what it
/// uses. On a small stack, make one [with less room](Self::with_room).
#[derive(Clone, Debug, PartialEq)]
pub struct BodyBuilder<const PARTS: usize = MAX_PARTS> {
    pub(super) def: BodyDef,
    /// With a `usize` for its length, the compiler would start it by zeroing all its room.
    parts: heapless::Vec<Part, PARTS, u16>,
    /// It was given more parts than it has room for.
    has_overflowed: bool,
    /// One more than is allowed, so that too many can be told from just enough.
    sensors: heapless::Vec<(Shape, Pose), { MAX_SENSOR_PARTS + 1 }, u8>,
    mover: Option<Mover>,
}

impl BodyBuilder {
    /// A solid ball of radius 0.5 m and mass 1 kg, with the default material and layers.
    #[inline]
    pub const fn new() -> Self {
        Self::with_room()
    }
}

impl<const PARTS: usize> BodyBuilder<PARTS> {
    /// As [`BodyBuilder::new`], with room for only `PARTS` parts, at 48 bytes each.
    ///
    /// ```
    /// use backspin::world::BodyBuilder;
    ///
    /// let mut ball = BodyBuilder::<0>::with_room();
    /// ball.sphere(0.11).mass(0.43);
    /// assert!(size_of_val(&ball) < 3000);
    /// ```
    #[inline]
    pub const fn with_room() -> Self {
        let def = Definition::PLACEHOLDER.def;
        Self {
            def,
            parts: heapless::Vec::new(),
            has_overflowed: false,
            sensors: heapless::Vec::new(),
            mover: None,
        }
    }

    /// Makes the body one solid shape, centred on its origin, in place of any parts.
    pub fn shape(&mut self, shape: Shape) -> &mut Self {
        (self.def.shape, self.has_overflowed) = (Some(shape), false);
        self.parts.clear();
        self
    }

    /// Makes the body a [`Shape::Sphere`].
    pub fn sphere(&mut self, radius: f32) -> &mut Self {
        self.shape(Shape::Sphere { radius })
    }

    /// Makes the body a [`Shape::Capsule`].
    pub fn capsule(&mut self, radius: f32, half_height: f32) -> &mut Self {
        self.shape(Shape::Capsule { radius, half_height })
    }

    /// Makes the body a [`Shape::Cuboid`].
    pub fn cuboid(&mut self, half_extents: Vec3) -> &mut Self {
        self.shape(Shape::Cuboid { half_extents })
    }

    /// Makes the body a compound of 1 to 512 parts, in place of any shape or parts that it had. Its
    /// mass properties are those of the parts together. Each takes one of the world's part slots.
    /// Hits and queries name a part by its index here.
    pub fn compound(&mut self, parts: impl IntoIterator<Item = Part>) -> &mut Self {
        self.def.shape = None;
        self.parts.clear();
        let mut parts = parts.into_iter().map(|part| Part { pose: part.pose.flushed(), ..part });
        self.has_overflowed = parts.try_for_each(|part| self.parts.push(part)).is_err();
        self
    }

    /// Sets the mass of a body that is one shape, from 1e-4 to 1e9 kg.
    pub fn mass(&mut self, mass: f32) -> &mut Self {
        self.def.mass = mass;
        self
    }

    /// Stops contacts and torques from turning the body about the world's x, y or z axis. Any spin
    /// that it is given directly stays, so a controller can still turn it.
    pub fn lock_rotation(&mut self, axes: [bool; 3]) -> &mut Self {
        self.def.locked_axes = axes;
        self
    }

    /// Makes the body a mover, whose motion comes from `mover` alone. It turns about its origin, and
    /// passes through the level and other movers.
    pub fn mover(&mut self, mover: &Mover) -> &mut Self {
        self.def.schedule = Some(mover.schedule);
        self.mover = Some(mover.clone());
        self
    }

    /// Makes the whole body a sensor, such as a pickup. It passes through the level and all bodies, and reports
    /// those that [enter](super::EventKind::BodyEntered) and [leave](super::EventKind::BodyLeft) it, if their
    /// layers would collide with its own. Movers and other sensors do not enter it.
    ///
    /// This also sets the gravity scale to zero, so that it floats. It still moves by its velocity and pushes, or
    /// as a [mover](Self::mover). Queries find it only [if asked to](super::Filter::with_sensors).
    ///
    /// ```
    /// use backspin::world::{BodyBuilder, BodyId, EventKind, World, WorldConfig};
    /// use backspin::{dynamics::Motion, geometry::Level, math::Vec3};
    ///
    /// let (coin, player) = (BodyId(0), BodyId(1));
    /// let mut world = World::new(WorldConfig::new(), 2)?;
    /// world.insert(coin, BodyBuilder::new().sphere(0.3).sensor(), Motion::at(Vec3::X))?;
    /// world.insert(player, &BodyBuilder::new(), Motion::default().with_velocity(Vec3::X * 30.0))?;
    /// world.step(&Level::empty());
    /// let event = world.events_of(coin).next().unwrap();
    /// assert_eq!((event.kind, event.other), (EventKind::BodyEntered, Some(player)));
    /// # Ok::<(), backspin::world::WorldError>(())
    /// ```
    pub fn sensor(&mut self) -> &mut Self {
        self.def.is_sensor = true;
        self.gravity_scale(0.0)
    }

    /// Gives the body up to 8 massless shapes, each at a pose in its frame, in place of any that it had. They
    /// sense together, as one [sensor](Self::sensor), while the rest of the body stays solid.
    ///
    /// Each takes one of the world's part slots. No query finds them, and they do not count in the body's
    /// bounding radius or among its parts.
    pub fn sensor_parts(&mut self, parts: impl IntoIterator<Item = (Shape, Pose)>) -> &mut Self {
        let parts = parts.into_iter().take(MAX_SENSOR_PARTS + 1);
        self.sensors.clear();
        self.sensors.extend(parts.map(|(shape, pose)| (shape, pose.flushed())));
        self
    }

    /// Sets how the body bounces and grips.
    pub fn material(&mut self, material: Material) -> &mut Self {
        self.def.material = material;
        self
    }

    /// Sets what the body collides with.
    pub fn layers(&mut self, layers: Layers) -> &mut Self {
        self.def.layers = layers;
        self
    }

    /// Sets the rates, from 0 to 1e4 per second, at which velocity and spin decay as `exp(-rate t)`.
    pub fn damping(&mut self, linear: f32, angular: f32) -> &mut Self {
        self.def.linear_damping = linear;
        self.def.angular_damping = angular;
        self
    }

    /// Sets the factor, from -100 to 100, by which gravity acts on the body.
    pub fn gravity_scale(&mut self, scale: f32) -> &mut Self {
        self.def.gravity_scale = scale;
        self
    }

    /// How many of a world's part slots the body would take.
    pub(crate) fn part_slots(&self) -> usize {
        self.parts.len()
            + self.sensors.len()
            + self.mover.as_ref().map_or(0, |mover| mover.legs.len())
    }

    /// Fails if the body is invalid.
    pub(crate) fn mass_properties(&self) -> Result<crate::dynamics::MassProperties, InvalidValue> {
        self.checked().map(|definition| definition.mass)
    }

    /// What goes in the pool.
    pub(super) fn items(&self) -> impl Iterator<Item = Item> + Clone {
        self.parts.iter().copied().map(Item::Part).chain(self.items_after_parts())
    }

    fn items_after_parts(&self) -> impl Iterator<Item = Item> + Clone {
        let legs = self.mover.iter().flat_map(|mover| mover.legs.iter());
        let sensors = self.sensors.iter().map(|&(shape, pose)| Item::Sensor(shape, pose));
        sensors.chain(legs.copied().map(Item::Leg))
    }

    /// Whether it describes the body that has this definition, whose items are in `pool`.
    pub(super) fn describes(&self, definition: &Definition, pool: &[PartSlot]) -> bool {
        let slots = pool.get(definition.span.range()).unwrap_or_default();
        let Some((parts, rest)) = slots.split_at_checked(self.parts.len()) else { return false };
        !self.has_overflowed
            && definition.def == self.def
            && parts.iter().zip(&self.parts).all(|(slot, part)| slot.holds(part))
            && rest.iter().map(|slot| slot.item).eq(self.items_after_parts())
    }

    pub(super) fn checked(&self) -> Result<Definition, InvalidValue> {
        let room =
            if PARTS < MAX_PARTS { "as few as the builder has room for" } else { PART_COUNT };
        InvalidValue::require(!self.has_overflowed, "parts", room)?;
        let definition = Definition::new(&self.def, self.items())?;
        self.mover.as_ref().map_or(Ok(()), Mover::check_closed).map(|()| definition)
    }
}

impl Default for BodyBuilder {
    fn default() -> Self {
        Self::new()
    }
}
