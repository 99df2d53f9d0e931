//! The state of a body in version 1 of a saved world.
//!
//! This file is frozen. Its flags and limits are those of release 0.1, and do not follow the step's.

use crate::FormatError;
use crate::dynamics::Motion;
use crate::format::Reader;
use crate::math::{Position, Vec3};
use crate::world::state::{Contact, Pushes, Status};
use crate::world::{BodyId, BodyState};

const TOUCHES_LEVEL: u16 = 1 << 0;
const IS_JAMMED: u16 = 1 << 1;
const IS_OUT_OF_BOUNDS: u16 = 1 << 2;
const IS_CRUSHED: u16 = 1 << 3;
const IS_ASLEEP: u16 = 1 << 4;
const HAS_LAST_FACET: u16 = 1 << 5;
const HAS_GROUND: u16 = 1 << 6;
const HAS_WARM_STARTS: u16 = 1 << 7;
const HAS_CLOCK: u16 = 1 << 8;
const HAS_ZONES: u16 = 1 << 9;
const HAS_PUSHES: u16 = 1 << 10;
const KNOWN_FLAGS: u16 = (1 << 11) - 1;

const MAX_PARTS: u8 = 128;
const MAX_WARM_STARTS: u8 = 12;
const MAX_ZONES: u8 = 4;
const MAX_LOAD: f32 = 1e18;

pub(super) fn read_position(input: &mut Reader<'_>) -> Result<Position, FormatError> {
    input.take::<Vec3>().map(Position::from)
}

pub(super) fn read_part_count(input: &mut Reader<'_>) -> Result<u16, FormatError> {
    count(input, MAX_PARTS).map(u16::from)
}

pub(super) fn read_state(input: &mut Reader<'_>) -> Result<BodyState, FormatError> {
    let (flags, position) = (u16::from_le_bytes(input.take()?), read_position(input)?);
    let (rotation, velocity, spin, counters) = input.take()?;
    let [teleports, still_ticks, _touches]: [u8; 3] = counters;
    let motion = Motion { position, rotation, velocity, spin };
    input.require(flags & !KNOWN_FLAGS == 0)?;
    input.require(motion.check().is_ok() && motion.rotation.is_normalized())?;
    let has = |flag| flags & flag != 0;
    let mut state = BodyState { teleports, still_ticks, ..BodyState::new(motion) };
    state.set(Status::TOUCHES_LEVEL, has(TOUCHES_LEVEL));
    state.set(Status::OUT_OF_BOUNDS, has(IS_OUT_OF_BOUNDS));
    state.set(Status::JAMMED, has(IS_JAMMED));
    state.set(Status::CRUSHED, has(IS_CRUSHED));
    state.set(Status::ASLEEP, has(IS_ASLEEP));
    for (flag, normal) in [(HAS_LAST_FACET, &mut state.last_facet), (HAS_GROUND, &mut state.ground)]
    {
        if has(flag) {
            *normal = input.take()?;
            input.require(normal.is_unit())?;
        }
    }
    if has(HAS_CLOCK) {
        state.clock = input.take()?;
    }
    if has(HAS_WARM_STARTS) {
        for _ in 0..count(input, MAX_WARM_STARTS)? {
            // The impulses were those of another solver. Only who touches whom carries over.
            let (other, anchor, impulse): (Option<BodyId>, [i8; 6], Vec3) = input.take()?;
            input.require(impulse.is_within(MAX_LOAD))?;
            if other.is_some_and(|other| !state.touches(other)) {
                let [.., x, y, z] = anchor.map(|part| f32::from(part) / 127.0);
                let contact = Contact::new(other, Vec3::new(x, y, z), Vec3::ZERO, Vec3::ZERO);
                let _ = state.contacts.push(contact);
            }
        }
    }
    if has(HAS_ZONES) {
        for _ in 0..count(input, MAX_ZONES)? {
            let zone = input.take()?;
            let is_in_order = state.inside.zones().last().is_none_or(|&last| last < zone);
            input.require(is_in_order && state.inside.enter_zone(zone))?;
        }
    }
    if has(HAS_PUSHES) {
        let (pushes, trigger): ([Vec3; 5], _) = input.take()?;
        input.require(pushes.iter().all(|push| push.is_within(MAX_LOAD)))?;
        state.pushes = Pushes::queued(pushes.map(Vec3::flushed), trigger);
    }
    Ok(state)
}

fn count(input: &mut Reader<'_>, limit: u8) -> Result<u8, FormatError> {
    let count = input.take()?;
    input.require(count <= limit).map(|()| count)
}
