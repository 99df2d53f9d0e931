//! What happened in a step

use backspin::Tick;
use backspin::math::{Position, Vec3};
use backspin::world::{BodyId, Event, EventKind, Limit};

use super::handle::BsWorld;
use crate::boundary::*;

/// One of `BS_EVENT_*`. Skip any other: later releases may add some.
pub type BsEventKind = u32;
/// The two met faster than the bounce threshold. Of several hits in a tick, this is the hardest.
pub const BS_EVENT_HIT: BsEventKind = 0;
/// The two are now in lasting contact.
pub const BS_EVENT_TOUCHED: BsEventKind = 1;
/// The two are no longer in lasting contact.
pub const BS_EVENT_PARTED: BsEventKind = 2;
/// The body left the world's bounds.
pub const BS_EVENT_OUT_OF_BOUNDS: BsEventKind = 3;
/// The other body is a mover, and has run into this one where it cannot give way.
pub const BS_EVENT_CRUSHED: BsEventKind = 4;
/// The body came into the zone that is `piece`.
pub const BS_EVENT_ENTERED: BsEventKind = 5;
/// The body is still in that zone.
pub const BS_EVENT_STAYED: BsEventKind = 6;
/// The body went out of that zone.
pub const BS_EVENT_LEFT: BsEventKind = 7;
/// A hit of the body is missing from the events, though it acted. Each body has room for four, and a hit
/// goes to whichever of its two has more.
pub const BS_EVENT_OVER_HITS: BsEventKind = 8;
/// The body is in or has crossed more than eight zones and sensors in this tick, and has not entered the rest.
pub const BS_EVENT_OVER_ZONES: BsEventKind = 9;
/// The body had too many impacts in this tick to get out of the way. Others may have moved into it.
pub const BS_EVENT_OVER_IMPACTS: BsEventKind = 10;
/// The body is deep inside four others, and has begun to drift out through them.
pub const BS_EVENT_OVER_OVERLAPS: BsEventKind = 11;
/// The other body came into this one's sensor. One that crosses it within a tick both enters and leaves.
pub const BS_EVENT_BODY_ENTERED: BsEventKind = 12;
/// The other body went out of this one's sensor. Removing a body does not cause this.
pub const BS_EVENT_BODY_LEFT: BsEventKind = 13;
/// The body came into the other's sensor.
pub const BS_EVENT_ENTERED_SENSOR: BsEventKind = 14;
/// The body went out of the other's sensor.
pub const BS_EVENT_LEFT_SENSOR: BsEventKind = 15;
/// The body has met a sensor, and is already in or has crossed eight sensors and zones in this tick.
pub const BS_EVENT_OVER_SENSORS: BsEventKind = 16;
/// The `joint` that the body owns has broken. Only the owner is told, and `other` is `BS_NO_ID`.
pub const BS_EVENT_JOINT_BROKE: BsEventKind = 17;

/// Something that happened to a body. The fields of a hit are zero for other kinds.
#[repr(C)]
pub struct BsEvent {
    /// What happened.
    pub kind: BsEventKind,
    /// The world's tick after the step.
    pub tick: Tick,
    /// The body from whose side it is told.
    pub body: BodyId,
    /// The other body, or `BS_NO_ID` for the level.
    pub other: BodyId,
    /// Of a hit: where, in the world.
    pub point: Position,
    /// The zone, or the piece of the level that was hit, or `BS_NO_ID`.
    pub piece: u32,
    /// Of a hit: the unit normal, towards `body`.
    pub normal: Vec3,
    /// Of a hit: the closing speed, in m/s.
    pub speed: f32,
    /// Of a hit: the impulse along the normal, in N s.
    pub impulse: f32,
    /// Of a hit: the index of the part of `body`, which is zero unless that is a compound.
    pub part: u32,
    /// Of a hit: where, in the frame of `body` at that moment.
    pub local_point: Vec3,
    /// As `part`, for `other`. It is zero for the level.
    pub other_part: u32,
    /// As `local_point`, for `other`. It is zero for the level.
    pub other_local_point: Vec3,
    /// Of a joint that broke: its place among the body's joints, counted from zero. It is zero for other kinds.
    pub joint: u32,
    /// Zeros. Later releases may give them a meaning.
    pub reserved: [u32; 7],
}

impl From<Event> for BsEvent {
    fn from(event: Event) -> Self {
        let plain = |kind, piece| Self {
            kind,
            tick: event.tick,
            body: event.body,
            other: body_or_none(event.other),
            piece,
            point: Position::ORIGIN,
            normal: Vec3::ZERO,
            speed: 0.0,
            impulse: 0.0,
            part: 0,
            local_point: Vec3::ZERO,
            other_part: 0,
            other_local_point: Vec3::ZERO,
            joint: 0,
            reserved: [0; 7],
        };
        match event.kind {
            EventKind::Hit {
                point,
                normal,
                speed,
                impulse,
                piece,
                part,
                local_point,
                other_part,
                other_local_point,
                ..
            } => Self {
                point,
                normal,
                speed,
                impulse,
                part,
                local_point,
                other_part,
                other_local_point,
                ..plain(BS_EVENT_HIT, piece.unwrap_or(BS_NO_ID))
            },
            EventKind::Touched => plain(BS_EVENT_TOUCHED, BS_NO_ID),
            EventKind::Parted => plain(BS_EVENT_PARTED, BS_NO_ID),
            EventKind::OutOfBounds => plain(BS_EVENT_OUT_OF_BOUNDS, BS_NO_ID),
            EventKind::Crushed => plain(BS_EVENT_CRUSHED, BS_NO_ID),
            EventKind::Entered(zone) => plain(BS_EVENT_ENTERED, zone),
            EventKind::Stayed(zone) => plain(BS_EVENT_STAYED, zone),
            EventKind::Left(zone) => plain(BS_EVENT_LEFT, zone),
            EventKind::OverLimit(Limit::Hits) => plain(BS_EVENT_OVER_HITS, BS_NO_ID),
            EventKind::OverLimit(Limit::Zones) => plain(BS_EVENT_OVER_ZONES, BS_NO_ID),
            EventKind::OverLimit(Limit::Impacts) => plain(BS_EVENT_OVER_IMPACTS, BS_NO_ID),
            EventKind::OverLimit(Limit::Overlaps) => plain(BS_EVENT_OVER_OVERLAPS, BS_NO_ID),
            EventKind::OverLimit(Limit::Sensors) => plain(BS_EVENT_OVER_SENSORS, BS_NO_ID),
            EventKind::BodyEntered => plain(BS_EVENT_BODY_ENTERED, BS_NO_ID),
            EventKind::BodyLeft => plain(BS_EVENT_BODY_LEFT, BS_NO_ID),
            EventKind::EnteredSensor => plain(BS_EVENT_ENTERED_SENSOR, BS_NO_ID),
            EventKind::LeftSensor => plain(BS_EVENT_LEFT_SENSOR, BS_NO_ID),
            EventKind::JointBroke(joint) => Self { joint, ..plain(BS_EVENT_JOINT_BROKE, BS_NO_ID) },
            _ => plain(BS_UNKNOWN, BS_NO_ID),
        }
    }
}

/// Lists the events of the last step, in the order of their bodies' ids. One between two bodies comes
/// once. None is left out without a `BS_EVENT_OVER_*` to say so.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_events(
    world: Ref<BsWorld>,
    events: Out<BsEvent>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| world.with(|world| events.fill_list(capacity, count, world.events().map(Into::into))))
}

/// Lists the events of the last step that involve one body, told from its side.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_events_of(
    world: Ref<BsWorld>,
    id: BodyId,
    events: Out<BsEvent>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| {
        world.with(|world| {
            world.body(id)?;
            events.fill_list(capacity, count, world.events_of(id).map(Into::into))
        })
    })
}
