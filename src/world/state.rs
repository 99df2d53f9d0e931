//! Everything about a body that changes, and its one encoding, which saves and snapshots share.

use super::BodyId;
use super::tolerance::MAX_CONTACTS;
use crate::FormatError;
use crate::dynamics::{MAX_LOAD, Motion};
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
    pub(super) touches_level: bool,
    /// It ran out of impacts last tick.
    pub(super) is_jammed: bool,
    pub(super) is_out_of_bounds: bool,
    /// The contacts that this body owned in the solver last tick.
    pub(super) warm_starts: heapless::Vec<WarmStart, MAX_CONTACTS, u8>,
}

/// What has been queued for the next step, in the world frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pushes {
    pub(super) force: Vec3,
    pub(super) torque: Vec3,
    pub(super) impulse: Vec3,
    pub(super) angular_impulse: Vec3,
}

/// A contact's impulse in one sub-step, from which the solver starts in the next tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct WarmStart {
    /// The other body, unless `is_level`.
    pub(super) other: BodyId,
    pub(super) is_level: bool,
    /// Where the contact was, from the owner's centre, in 127ths of its radius. Place identifies a
    /// contact better than a feature would: it stays the same from one triangle to the next.
    pub(super) anchor: [i8; 3],
    pub(super) impulse: Vec3,
}

impl Pushes {
    pub(super) const NONE: Self = Self {
        force: Vec3::ZERO,
        torque: Vec3::ZERO,
        impulse: Vec3::ZERO,
        angular_impulse: Vec3::ZERO,
    };
}

impl WarmStart {
    pub(super) fn other(&self) -> Option<BodyId> {
        (!self.is_level).then_some(self.other)
    }
}

// The bits of the first byte of the encoding.
const TOUCHES_LEVEL: u8 = 1 << 0;
const IS_JAMMED: u8 = 1 << 1;
const IS_OUT_OF_BOUNDS: u8 = 1 << 2;
const HAS_LAST_FACET: u8 = 1 << 3;
const HAS_GROUND: u8 = 1 << 4;
const HAS_WARM_STARTS: u8 = 1 << 5;
const HAS_PUSHES: u8 = 1 << 6;
const KNOWN_FLAGS: u8 = (1 << 7) - 1;

impl BodyState {
    /// Flags, motion, teleports, two normals, the warm starts with their count, and the pushes.
    pub(crate) const MAX_ENCODED_LEN: usize = 1 + 52 + 1 + 24 + (1 + MAX_CONTACTS * 21) + 48;

    pub(super) const fn new(motion: Motion) -> Self {
        Self {
            motion,
            pushes: Pushes::NONE,
            ground: Vec3::ZERO,
            last_facet: Vec3::ZERO,
            teleports: 0,
            touches_level: false,
            is_jammed: false,
            is_out_of_bounds: false,
            warm_starts: heapless::Vec::new(),
        }
    }

    pub(crate) const fn motion(&self) -> &Motion {
        &self.motion
    }

    /// The bodies with which this one owns a contact. A pair is listed by one of its two bodies.
    pub(crate) fn touching(&self) -> impl Iterator<Item = BodyId> {
        self.warm_starts.iter().filter_map(WarmStart::other)
    }

    /// Returns how many bytes were written.
    pub(crate) fn encode(&self, buffer: &mut [u8; Self::MAX_ENCODED_LEN]) -> usize {
        let mut out = Writer::new(buffer);
        self.write(&mut out);
        out.len()
    }

    /// Decodes exactly one state, and checks it.
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, FormatError> {
        let mut input = Reader::new(bytes);
        let state = Self::read(&mut input)?;
        input.finish().map(|()| state)
    }

    /// The parts that are present most often come first, so that they stay in place between ticks.
    pub(super) fn write(&self, out: &mut Writer<'_>) {
        let flags = [
            (TOUCHES_LEVEL, self.touches_level),
            (IS_JAMMED, self.is_jammed),
            (IS_OUT_OF_BOUNDS, self.is_out_of_bounds),
            (HAS_LAST_FACET, self.last_facet != Vec3::ZERO),
            (HAS_GROUND, self.ground != Vec3::ZERO),
            (HAS_WARM_STARTS, !self.warm_starts.is_empty()),
            (HAS_PUSHES, self.pushes != Pushes::NONE),
        ];
        let flags =
            flags.iter().fold(0, |all, &(flag, is_set)| if is_set { all | flag } else { all });
        let Motion { position, rotation, velocity, spin } = self.motion;
        out.put(&(flags, position, rotation, velocity, spin, self.teleports));
        for (flag, normal) in [(HAS_LAST_FACET, self.last_facet), (HAS_GROUND, self.ground)] {
            if flags & flag != 0 {
                out.put(&normal);
            }
        }
        if flags & HAS_WARM_STARTS != 0 {
            out.put(&(self.warm_starts.len() as u8));
            for warm in &self.warm_starts {
                out.put(&(warm.other(), warm.anchor, warm.impulse));
            }
        }
        if flags & HAS_PUSHES != 0 {
            let Pushes { force, torque, impulse, angular_impulse } = self.pushes;
            out.put(&[force, torque, impulse, angular_impulse]);
        }
    }

    pub(super) fn read(input: &mut Reader<'_>) -> Result<Self, FormatError> {
        let (flags, position, rotation, velocity, spin, teleports): (u8, _, _, _, _, _) =
            input.take()?;
        let motion = Motion { position, rotation, velocity, spin };
        input.require(flags & !KNOWN_FLAGS == 0 && motion.check().is_ok())?;
        let mut state = Self {
            teleports,
            touches_level: flags & TOUCHES_LEVEL != 0,
            is_jammed: flags & IS_JAMMED != 0,
            is_out_of_bounds: flags & IS_OUT_OF_BOUNDS != 0,
            ..Self::new(motion)
        };
        for (flag, normal) in
            [(HAS_LAST_FACET, &mut state.last_facet), (HAS_GROUND, &mut state.ground)]
        {
            if flags & flag != 0 {
                *normal = input.take()?;
                input.require(normal.is_unit())?;
            }
        }
        if flags & HAS_WARM_STARTS != 0 {
            for _ in 0..input.take::<u8>()? {
                let (other, anchor, impulse): (Option<BodyId>, _, Vec3) = input.take()?;
                let (other, is_level) = (other.unwrap_or_default(), other.is_none());
                let fits = state.warm_starts.push(WarmStart { other, is_level, anchor, impulse });
                input.require(fits.is_ok() && impulse.is_within(MAX_LOAD))?;
            }
        }
        if flags & HAS_PUSHES != 0 {
            let pushes: [Vec3; 4] = input.take()?;
            input.require(pushes.iter().all(|push| push.is_within(MAX_LOAD)))?;
            let [force, torque, impulse, angular_impulse] = pushes.map(Vec3::flushed);
            state.pushes = Pushes { force, torque, impulse, angular_impulse };
        }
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
