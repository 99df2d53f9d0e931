//! Everything about a body that changes, and its one encoding, which saves and snapshots share.

use serde::{Deserialize, Serialize};

use super::BodyId;
use super::config::MAX_GRAVITY;
use super::inside::Inside;
use super::tolerance::{MAX_CONTACTS, MAX_ZONES};
use crate::FormatError;
use crate::dynamics::{MAX_LOAD, MAX_SPEED, Motion};
use crate::format::{Reader, Writer};
use crate::math::Vec3;

/// All that a step reads of a body, besides its definition. `==` compares bits.
#[derive(Clone, Debug)]
pub(crate) struct BodyState {
    pub(super) motion: Motion,
    pub(super) pushes: Pushes,
    /// The normal of the most level surface that pushed the body up last tick, or zero.
    pub(super) ground: Vec3,
    /// The normal of the part of the level that the body hit most recently, or zero.
    pub(super) last_facet: Vec3,
    pub(super) teleports: u8,
    pub(super) status: Status,
    /// For how long it has been still, up to the time that it takes to fall asleep.
    pub(super) still_ticks: u8,
    /// A bit for each of its joints that has broken.
    pub(super) broken_joints: u8,
    /// Stands for the level in which it fell asleep. It is zero if that is not known.
    pub(super) level: u32,
    /// How many ticks into its loop a mover is.
    pub(super) clock: u32,
    pub(super) inside: Inside,
    /// The manifolds that it held in the solver last tick. A pair is listed by one of its two bodies.
    pub(super) contacts: heapless::Vec<Contact, MAX_CONTACTS, u8>,
}

/// What holds of a body, as one bit each.
#[derive(Clone, Copy, Debug)]
pub(super) struct Status(u8);

impl Status {
    const NONE: Self = Self(0);
    pub(super) const TOUCHES_LEVEL: Self = Self(1 << 0);
    pub(super) const OUT_OF_BOUNDS: Self = Self(1 << 1);
    pub(super) const CRUSHED: Self = Self(1 << 2);
    pub(super) const ASLEEP: Self = Self(1 << 3);
    /// It is drifting out of a heap of bodies that were placed inside each other.
    pub(super) const SWAMPED: Self = Self(1 << 4);
    /// Its last move was cut short.
    pub(super) const JAMMED: Self = Self(1 << 5);
    /// Its last move used up its impacts without being cut short, so bouncing did not settle it.
    pub(super) const SPENT: Self = Self(1 << 6);
    /// It sits this step out, for want of a chunk. Between steps no body does.
    pub(super) const WAITING: Self = Self(1 << 7);
    /// Those that only the step of a dynamic body sets and clears.
    pub(super) const DYNAMIC: Self = Self(
        Self::TOUCHES_LEVEL.0 | Self::CRUSHED.0 | Self::SWAMPED.0 | Self::JAMMED.0 | Self::SPENT.0,
    );
}

/// What the host has asked of the next step, in the world frame. The step uses up all but the gravity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pushes {
    pub(super) force: Vec3,
    pub(super) torque: Vec3,
    pub(super) impulse: Vec3,
    pub(super) spin_change: Vec3,
    pub(super) shift: Vec3,
    pub(super) trigger: bool,
    /// Its own gravity, and whether it has one. An `Option` would take four bytes more.
    gravity: Vec3,
    has_gravity: bool,
}

/// What is kept of a contact manifold: its load, from which the solver starts in the next tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    /// The other body, if the `side` is one.
    other: BodyId,
    side: Side,
    /// In 127ths. It tells apart the manifolds with one other side, and stays the same from one
    /// triangle to the next, as a feature would not.
    normal: [i8; 3],
    /// On the body that holds it.
    pub(super) force: Vec3,
    /// The [torque](Self::torque) or the [belt's velocity](Self::belt), as the `side` says. An enum would take four bytes more.
    detail: Vec3,
}

/// What a contact is with.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    Body,
    Level,
    /// A conveyor of the level that a ball touches. Its controller must know how fast that runs.
    Belt,
}

/// The stored form of a contact's torque or belt.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Detail {
    None,
    Torque(Vec3),
    Belt(Vec3),
}

impl Pushes {
    pub(super) const NONE: Self = Self {
        force: Vec3::ZERO,
        torque: Vec3::ZERO,
        impulse: Vec3::ZERO,
        spin_change: Vec3::ZERO,
        shift: Vec3::ZERO,
        trigger: false,
        gravity: Vec3::ZERO,
        has_gravity: false,
    };

    pub(super) const fn queued(vectors: [Vec3; 5], trigger: bool) -> Self {
        let [force, torque, impulse, spin_change, shift] = vectors;
        Self { force, torque, impulse, spin_change, shift, trigger, ..Self::NONE }
    }

    /// Drops all but the gravity.
    #[inline]
    pub(super) const fn spend(&mut self) {
        [self.force, self.torque, self.impulse, self.spin_change, self.shift] = [Vec3::ZERO; 5];
        self.trigger = false;
    }

    #[inline]
    pub(super) fn is_spent(&self) -> bool {
        let Self { force, torque, impulse, spin_change, shift, trigger, .. } = self;
        !trigger && [force, torque, impulse, spin_change, shift].iter().all(|it| it.is_zero())
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn gravity(&self) -> Option<Vec3> {
        if self.has_gravity { Some(self.gravity) } else { None }
    }

    pub(super) fn set_gravity(&mut self, gravity: Option<Vec3>) {
        (self.gravity, self.has_gravity) =
            (gravity.unwrap_or_default().flushed(), gravity.is_some());
    }
}

impl Contact {
    #[inline]
    pub(super) fn new(other: Option<BodyId>, normal: Vec3, force: Vec3, torque: Vec3) -> Self {
        let normal = (normal * 127.0).to_array().map(|part| part as i8);
        let side = if other.is_some() { Side::Body } else { Side::Level };
        Self { other: other.unwrap_or_default(), side, normal, force, detail: torque }
    }

    /// This contact of a ball with the level, where that runs at the velocity `belt`.
    #[inline]
    pub(super) fn on_belt(self, belt: Vec3) -> Self {
        Self { side: Side::Belt, detail: belt.flushed(), ..self }
    }

    /// On the body that holds it, about its centre of mass. A single point has none.
    #[inline]
    pub(super) const fn torque(&self) -> Vec3 {
        if matches!(self.side, Side::Belt) { Vec3::ZERO } else { self.detail }
    }

    /// The velocity of the conveyor that it is with, if a ball holds it.
    #[inline]
    pub(super) fn belt(&self) -> Option<Vec3> {
        (self.side == Side::Belt).then_some(self.detail)
    }

    /// `None` for the level.
    #[inline]
    pub(super) fn other(&self) -> Option<BodyId> {
        (self.side == Side::Body).then_some(self.other)
    }

    /// Towards the body that holds it, to within a degree, and about 1% short of unit length.
    #[inline]
    pub(super) fn normal(&self) -> Vec3 {
        Vec3::from(self.normal.map(f32::from)) * (1.0 / 127.0)
    }

    /// As it is stored.
    pub(super) fn fields(&self) -> (Option<BodyId>, [i8; 3], Vec3, Detail) {
        let detail = match self.belt() {
            Some(belt) => Detail::Belt(belt),
            None if self.detail == Vec3::ZERO => Detail::None,
            None => Detail::Torque(self.detail),
        };
        (self.other(), self.normal, self.force, detail)
    }

    fn read(input: &mut Reader<'_>) -> Result<Self, FormatError> {
        let (other, normal, force, detail): (_, _, Vec3, _) = input.take()?;
        let torque = if let Detail::Torque(torque) = detail { torque } else { Vec3::ZERO };
        input.require(force.is_within(MAX_LOAD) && torque.is_within(MAX_LOAD))?;
        let contact =
            Self { normal, ..Self::new(other, Vec3::ZERO, force.flushed(), torque.flushed()) };
        let Detail::Belt(belt) = detail else { return Ok(contact) };
        input.require(other.is_none() && belt.is_within(MAX_SPEED))?;
        Ok(contact.on_belt(belt))
    }
}

// The bits of the encoding's first two bytes.
const TOUCHES_LEVEL: u16 = 1 << 0;
const IS_JAMMED: u16 = 1 << 1;
const IS_OUT_OF_BOUNDS: u16 = 1 << 2;
const IS_CRUSHED: u16 = 1 << 3;
const IS_ASLEEP: u16 = 1 << 4;
const HAS_LAST_FACET: u16 = 1 << 5;
const HAS_GROUND: u16 = 1 << 6;
const HAS_CONTACTS: u16 = 1 << 7;
const HAS_CLOCK: u16 = 1 << 8;
const HAS_ZONES: u16 = 1 << 9;
const HAS_PUSHES: u16 = 1 << 10;
const IS_SWAMPED: u16 = 1 << 11;
const IS_SPENT: u16 = 1 << 12;
const HAS_SENSORS: u16 = 1 << 13;
const HAS_GRAVITY: u16 = 1 << 14;
const HAS_BROKEN_JOINTS: u16 = 1 << 15;
const STATUS_FLAGS: [(u16, Status); 5] = [
    (TOUCHES_LEVEL, Status::TOUCHES_LEVEL),
    (IS_OUT_OF_BOUNDS, Status::OUT_OF_BOUNDS),
    (IS_CRUSHED, Status::CRUSHED),
    (IS_ASLEEP, Status::ASLEEP),
    (IS_SWAMPED, Status::SWAMPED),
];

impl BodyState {
    /// Flags, motion, two counters, the level, two normals, the clock, contacts, zones with sensors, gravity,
    /// broken joints and pushes.
    pub(crate) const MAX_ENCODED_LEN: usize =
        2 + 64 + 2 + 4 + 24 + 5 + (1 + MAX_CONTACTS * 34) + (2 + MAX_ZONES * 5) + 12 + 1 + 61;

    pub(super) const fn new(motion: Motion) -> Self {
        Self {
            motion,
            pushes: Pushes::NONE,
            ground: Vec3::ZERO,
            last_facet: Vec3::ZERO,
            teleports: 0,
            status: Status::NONE,
            still_ticks: 0,
            broken_joints: 0,
            level: 0,
            clock: 0,
            inside: Inside::NOTHING,
            contacts: heapless::Vec::new(),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn is(&self, status: Status) -> bool {
        self.status.0 & status.0 != 0
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn set(&mut self, status: Status, holds: bool) {
        self.status.0 = self.status.0 & !status.0 | if holds { status.0 } else { 0 };
    }

    #[inline]
    pub(super) const fn end_move(&mut self, is_jammed: bool, is_spent: bool) {
        self.set(Status::JAMMED, is_jammed);
        self.set(Status::SPENT, is_spent && !is_jammed);
    }

    /// Makes the body start counting towards sleep afresh.
    #[inline]
    pub(super) const fn wake(&mut self) {
        self.set(Status::ASLEEP, false);
        (self.still_ticks, self.level) = (0, 0);
    }

    /// This state, started afresh with `motion`. It keeps its zones, sensors and what it touches, so that the next
    /// step reports leaving them.
    pub(super) fn teleported(&self, motion: Motion) -> Self {
        let mut state = Self {
            teleports: self.teleports.wrapping_add(1),
            inside: self.inside,
            contacts: self.contacts.clone(),
            pushes: self.pushes,
            broken_joints: self.broken_joints,
            ..Self::new(motion)
        };
        state.pushes.spend();
        state.set(Status::TOUCHES_LEVEL, self.is(Status::TOUCHES_LEVEL));
        state.contacts.iter_mut().for_each(|it| (it.force, it.detail) = (Vec3::ZERO, Vec3::ZERO));
        state
    }

    /// The state of a body that is shown and never stepped.
    pub(crate) fn puppet(motion: &Motion, teleports: u8) -> Self {
        Self { teleports, ..Self::new(motion.tidied()) }
    }

    pub(crate) const fn pushes(&self) -> Pushes {
        self.pushes
    }

    pub(crate) fn is_pushed(&self) -> bool {
        !self.pushes.is_spent()
    }

    /// The bodies with which this one holds a contact, some perhaps twice.
    #[inline]
    pub(super) fn partners(&self) -> impl Iterator<Item = BodyId> {
        self.contacts.iter().filter_map(Contact::other)
    }

    /// Whether this body holds a contact with `other`.
    #[inline]
    pub(crate) fn touches(&self, other: BodyId) -> bool {
        self.partners().any(|id| id == other)
    }

    /// Returns how many bytes were written.
    pub(crate) fn encode(&self, buffer: &mut [u8; Self::MAX_ENCODED_LEN]) -> usize {
        let mut out = Writer::new(buffer);
        self.write(&mut out);
        out.len()
    }

    /// The parts that are present most often come first, so that they stay in place between ticks.
    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        let flags = [
            (IS_JAMMED, self.is(Status::JAMMED)),
            (IS_SPENT, self.is(Status::SPENT)),
            (HAS_CLOCK, self.clock != 0),
            (HAS_ZONES, !self.inside.zones().is_empty()),
            (HAS_LAST_FACET, self.last_facet != Vec3::ZERO),
            (HAS_GROUND, self.ground != Vec3::ZERO),
            (HAS_CONTACTS, !self.contacts.is_empty()),
            (HAS_SENSORS, self.inside.has_sensors()),
            (HAS_GRAVITY, self.pushes.has_gravity),
            (HAS_BROKEN_JOINTS, self.broken_joints != 0),
            (HAS_PUSHES, self.is_pushed()),
        ];
        let flags = flags
            .into_iter()
            .chain(STATUS_FLAGS.map(|(flag, status)| (flag, self.is(status))))
            .fold(0, |all, (flag, is_set)| if is_set { all | flag } else { all });
        let Motion { position, rotation, velocity, spin } = self.motion;
        out.put(&(u16::to_le_bytes(flags), position.to_array(), rotation, velocity, spin));
        out.put(&[self.teleports, self.still_ticks]);
        if self.is(Status::ASLEEP) {
            out.put(&self.level.to_le_bytes());
        }
        for (flag, normal) in [(HAS_LAST_FACET, self.last_facet), (HAS_GROUND, self.ground)] {
            if flags & flag != 0 {
                out.put(&normal);
            }
        }
        if flags & HAS_CLOCK != 0 {
            out.put(&self.clock);
        }
        if flags & HAS_CONTACTS != 0 {
            out.put(&(self.contacts.len() as u8));
            self.contacts.iter().for_each(|contact| out.put(&contact.fields()));
        }
        for (flag, ids) in [(HAS_ZONES, self.inside.zones()), (HAS_SENSORS, self.inside.sensors())]
        {
            if flags & flag != 0 {
                out.put(&(ids.len() as u8));
                ids.iter().for_each(|id| out.put(id));
            }
        }
        if flags & HAS_GRAVITY != 0 {
            out.put(&self.pushes.gravity);
        }
        if flags & HAS_BROKEN_JOINTS != 0 {
            out.put(&self.broken_joints);
        }
        if flags & HAS_PUSHES != 0 {
            let Pushes { force, torque, impulse, spin_change, shift, trigger, .. } = self.pushes;
            out.put(&([force, torque, impulse, spin_change, shift], trigger));
        }
    }

    pub(crate) fn read(input: &mut Reader<'_>) -> Result<Self, FormatError> {
        let (flags, position, rotation, velocity, spin): (_, [f64; 3], _, _, _) = input.take()?;
        let (flags, [teleports, still_ticks]) = (u16::from_le_bytes(flags), input.take()?);
        let motion = Motion { position: position.into(), rotation, velocity, spin };
        input.require(motion.check().is_ok() && motion.rotation.is_normalized())?;
        let mut state = Self { teleports, still_ticks, ..Self::new(motion) };
        STATUS_FLAGS.into_iter().for_each(|(flag, status)| state.set(status, flags & flag != 0));
        state.end_move(flags & IS_JAMMED != 0, flags & IS_SPENT != 0);
        if state.is(Status::ASLEEP) {
            state.level = u32::from_le_bytes(input.take()?);
        }
        for (flag, normal) in
            [(HAS_LAST_FACET, &mut state.last_facet), (HAS_GROUND, &mut state.ground)]
        {
            if flags & flag != 0 {
                *normal = input.take()?;
                input.require(normal.is_unit())?;
            }
        }
        if flags & HAS_CLOCK != 0 {
            state.clock = input.take()?;
        }
        if flags & HAS_CONTACTS != 0 {
            for _ in 0..input.take::<u8>()? {
                let fits = state.contacts.push(Contact::read(input)?);
                input.require(fits.is_ok())?;
            }
        }
        if flags & HAS_ZONES != 0 {
            for _ in 0..input.take::<u8>()? {
                let zone = input.take()?;
                let is_in_order = state.inside.zones().last().is_none_or(|&last| last < zone);
                input.require(is_in_order && state.inside.enter_zone(zone))?;
            }
        }
        if flags & HAS_SENSORS != 0 {
            for _ in 0..input.take::<u8>()? {
                let sensor = input.take()?;
                let is_in_order = state.inside.sensors().first().is_none_or(|&last| last < sensor);
                input.require(is_in_order && state.inside.enter_sensor(BodyId(sensor)))?;
            }
            state.inside.settle_sensors(|_, _| true);
        }
        let gravity: Option<Vec3> = (flags & HAS_GRAVITY != 0).then(|| input.take()).transpose()?;
        input.require(gravity.is_none_or(|it| it.is_within(MAX_GRAVITY)))?;
        if flags & HAS_BROKEN_JOINTS != 0 {
            state.broken_joints = input.take()?;
        }
        if flags & HAS_PUSHES != 0 {
            let (pushes, trigger): ([Vec3; 5], _) = input.take()?;
            input.require(pushes.iter().all(|push| push.is_within(MAX_LOAD)))?;
            state.pushes = Pushes::queued(pushes.map(Vec3::flushed), trigger);
        }
        state.pushes.set_gravity(gravity);
        Ok(state)
    }
}

impl PartialEq for BodyState {
    fn eq(&self, other: &Self) -> bool {
        let (mut ours, mut theirs) = ([0; Self::MAX_ENCODED_LEN], [0; Self::MAX_ENCODED_LEN]);
        let lens = (self.encode(&mut ours), other.encode(&mut theirs));
        ours[..lens.0] == theirs[..lens.1]
    }
}
