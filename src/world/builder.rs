//! How the host describes a body.

use super::definition::{BodyDef, Definition, MAX_PARTS, MAX_SENSOR_PARTS, PART_COUNT};
use super::item::Item;
use super::joint::MAX_JOINTS;
use super::locks::Locks;
use super::part_slot::{PartSlot, hull_slots};
use super::{Joint, Mover};
use crate::InvalidValue;
use crate::dynamics::{MassProperties, Material};
use crate::geometry::{Hull, Layers, Part, Shape};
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
/// It has room for `PARTS` parts, of which a hull takes one, and one more for every three corners. With the default of
/// 512 it takes 28 kB, of which it writes only what it
/// uses. On a small stack, make one [with less room](Self::with_room).
#[derive(Clone, Debug, PartialEq)]
pub struct BodyBuilder<const PARTS: usize = MAX_PARTS> {
    pub(super) def: BodyDef,
    /// The shapes, and then the hulls. With a `usize` for its length, the compiler would start it by zeroing all its
    /// room.
    parts: heapless::Vec<PartEntry, PARTS, u16>,
    /// How many of those are shapes.
    shapes: u16,
    /// It is one hull, whose mass is the body's.
    is_one_hull: bool,
    set_mass: Option<MassProperties>,
    /// It was given more parts than it has room for.
    has_overflowed: bool,
    /// One more than is allowed, so that too many can be told from just enough.
    sensors: heapless::Vec<(Shape, Pose), { MAX_SENSOR_PARTS + 1 }, u8>,
    joints: heapless::Vec<Joint, { MAX_JOINTS + 1 }, u8>,
    mover: Option<Mover>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum PartEntry {
    Part(Part),
    /// Its pose, its mass and the number of its corners.
    Hull(Pose, f32, u8),
    /// Up to three corners of the last hull, and how many.
    Corners([Vec3; 3], u8),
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
    /// assert!(size_of_val(&ball) < 4500);
    /// ```
    #[inline]
    pub const fn with_room() -> Self {
        let def = Definition::PLACEHOLDER.def;
        Self {
            def,
            parts: heapless::Vec::new(),
            shapes: 0,
            is_one_hull: false,
            set_mass: None,
            has_overflowed: false,
            sensors: heapless::Vec::new(),
            joints: heapless::Vec::new(),
            mover: None,
        }
    }

    /// Makes the body one solid shape, centred on its origin, in place of any parts.
    pub fn shape(&mut self, shape: Shape) -> &mut Self {
        self.compound([]).def.shape = Some(shape);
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

    /// Makes the body a [`Shape::Cylinder`].
    pub fn cylinder(&mut self, radius: f32, half_height: f32) -> &mut Self {
        self.shape(Shape::Cylinder { radius, half_height })
    }

    /// Makes the body one solid hull, in place of any shape or parts. Its origin is that of the hull's points. It takes
    /// [part slots](Self::part_slots): 9 for 16 corners, and 32 for 64.
    pub fn hull(&mut self, hull: &Hull) -> &mut Self {
        self.compound([]).add_hull(hull, Pose::IDENTITY, 1.0).is_one_hull = true;
        self
    }

    /// Adds a hull of `mass` kg to a [compound](Self::compound), after its other parts. A body that was one shape
    /// becomes a compound of this hull alone.
    pub fn add_hull(&mut self, hull: &Hull, pose: Pose, mass: f32) -> &mut Self {
        if core::mem::take(&mut self.is_one_hull)
            && let Some(PartEntry::Hull(_, first, _)) = self.parts.first_mut()
        {
            *first = self.def.mass;
        }
        self.def.shape = None;
        let mut corners = hull.corners();
        let mut entry = PartEntry::Hull(pose.flushed(), mass, corners.len() as u8);
        loop {
            self.has_overflowed |= self.parts.push(entry).is_err();
            let len @ 1.. = corners.len().min(3) as u8 else { return self };
            entry = PartEntry::Corners([(); 3].map(|()| corners.next().unwrap_or_default()), len);
        }
    }

    /// Makes the body a compound of 1 to 512 parts, in place of any shape or parts that it had. Its
    /// mass properties are those of the parts together. Each takes one of the world's part slots.
    /// Hits and queries name a part by its index here.
    pub fn compound(&mut self, parts: impl IntoIterator<Item = Part>) -> &mut Self {
        (self.def.shape, self.is_one_hull) = (None, false);
        self.parts.clear();
        let mut parts = parts.into_iter().map(|part| Part { pose: part.pose.flushed(), ..part });
        self.has_overflowed =
            parts.try_for_each(|part| self.parts.push(PartEntry::Part(part))).is_err();
        self.shapes = self.parts.len() as u16;
        self
    }

    /// Sets the mass of a body that is one shape or one hull, from 1e-4 to 1e9 kg.
    pub fn mass(&mut self, mass: f32) -> &mut Self {
        self.def.mass = mass;
        self
    }

    /// Gives the body this mass, centre of mass and inertia, in place of those of its shape or parts. So a car can
    /// carry its weight low, and a ball can be hollow.
    pub fn mass_properties(&mut self, mass: MassProperties) -> &mut Self {
        self.set_mass = Some(mass);
        self
    }

    /// Keeps the body's centre of mass from moving along the world's x, y or z axis, as in a game that is played
    /// in a plane. It does nothing to a [mover](Self::mover).
    pub fn lock_translation(&mut self, axes: [bool; 3]) -> &mut Self {
        self.def.locks = Locks::new(self.def.locks.rotation(), axes);
        self
    }

    /// Gives the body one more joint, up to 8, which it then owns. Any number of others may name it. Each takes
    /// [`Joint::PART_SLOTS`] of the world's part slots.
    ///
    /// A joint does nothing while its partner is missing, out of bounds or a sensor. One that has broken stays so
    /// until the body is defined without it.
    pub fn joint(&mut self, joint: Joint) -> &mut Self {
        let _ = self.joints.push(joint);
        self
    }

    /// Stops contacts and torques from turning the body about the world's x, y or z axis. Any spin
    /// that it is given directly stays, so a controller can still turn it.
    pub fn lock_rotation(&mut self, axes: [bool; 3]) -> &mut Self {
        self.def.locks = Locks::new(axes, self.def.locks.translation());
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

    /// How many of a world's part slots the body takes, for its parts, hulls, sensor parts, legs and joints.
    pub fn part_slots(&self) -> usize {
        let of_hull = |it: &PartEntry| {
            if let PartEntry::Hull(.., len) = *it { 1 + hull_slots(len.into()) } else { 0 }
        };
        usize::from(self.shapes)
            + self.parts[self.shapes.into()..].iter().map(of_hull).sum::<usize>()
            + self.sensors.len()
            + self.mover.as_ref().map_or(0, |mover| mover.legs.len())
            + self.joints.len() * Joint::PART_SLOTS
    }

    /// Fails if the body is invalid.
    pub(crate) fn checked_mass(&self) -> Result<MassProperties, InvalidValue> {
        self.checked().map(|definition| definition.mass)
    }

    pub(super) fn joints(&self) -> &[Joint] {
        &self.joints
    }

    fn shape_parts(&self) -> impl Iterator<Item = &Part> + Clone {
        self.parts
            .iter()
            .map_while(|it| if let PartEntry::Part(part) = it { Some(part) } else { None })
    }

    /// What goes in the pool.
    pub(super) fn items(&self) -> impl Iterator<Item = Item> + Clone {
        self.shape_parts().copied().map(Item::Part).chain(self.items_after_parts())
    }

    fn items_after_parts(&self) -> impl Iterator<Item = Item> + Clone {
        let hulls = self.parts[self.shapes.into()..].iter().flat_map(move |entry| {
            let len = if let PartEntry::Corners(_, len) = *entry { len } else { 1 };
            (0..usize::from(len)).map(move |place| match *entry {
                PartEntry::Part(part) => Item::Part(part),
                PartEntry::Hull(pose, _, len) if self.is_one_hull => {
                    Item::Hull(pose, self.def.mass, len)
                }
                PartEntry::Hull(pose, mass, len) => Item::Hull(pose, mass, len),
                PartEntry::Corners(corners, _) => Item::Corner(corners[place]),
            })
        });
        let legs = self.mover.iter().flat_map(|mover| mover.legs.iter());
        let sensors = self.sensors.iter().map(|&(shape, pose)| Item::Sensor(shape, pose));
        let joints = self.joints.iter().copied().map(Item::Joint);
        hulls.chain(sensors).chain(legs.copied().map(Item::Leg)).chain(joints)
    }

    /// Whether it describes the body that has this definition, whose items are in `pool`.
    pub(super) fn describes(&self, definition: &Definition, pool: &[PartSlot]) -> bool {
        let (span, set_mass) =
            (definition.span, self.set_mass.as_ref().filter(|_| self.mover.is_none()));
        let (parts, shapes) = (&pool[span.part_range()], usize::from(self.shapes));
        let are_shapes_all = span.len() == shapes && self.part_slots() == shapes;
        !self.has_overflowed
            && definition.def == BodyDef { has_set_mass: set_mass.is_some(), ..self.def }
            && definition.set_mass() == set_mass
            && parts.len() - definition.hulls(pool).len() == shapes
            && parts.iter().zip(self.shape_parts()).all(|(slot, part)| slot.holds(part))
            && (are_shapes_all || definition.items_after_parts(pool).eq(self.items_after_parts()))
    }

    pub(super) fn checked(&self) -> Result<Definition, InvalidValue> {
        let room = if PARTS < MAX_PARTS || self.parts.len() > self.shapes.into() {
            "as few as the builder has room for"
        } else {
            PART_COUNT
        };
        InvalidValue::require(!self.has_overflowed, "parts", room)?;
        let definition = Definition::new(&self.def, self.set_mass.as_ref(), self.items())?;
        self.mover.as_ref().map_or(Ok(()), Mover::check_closed).map(|()| definition)
    }
}

impl Default for BodyBuilder {
    fn default() -> Self {
        Self::new()
    }
}
