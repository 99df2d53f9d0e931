//! The events of bodies that a client could not step for itself.

use serde::{Deserialize, Serialize};

use crate::Tick;
use crate::format::{Reader, Writer};
use crate::math::{Position, Vec3};
use crate::net::transport::wire::{PacketError, require};
use crate::world::{Event, EventKind, Limit};

const LIMITS: [Limit; 5] =
    [Limit::Hits, Limit::Zones, Limit::Impacts, Limit::Overlaps, Limit::Sensors];

/// An [`EventKind`] on the wire. The order of the variants is part of the format.
#[derive(Serialize, Deserialize)]
enum Sort {
    Hit { point: Position, normal: Vec3, speed: f32, impulse: f32, site: Site, other: HitOther },
    Touched,
    Parted,
    OutOfBounds,
    Crushed,
    Entered(u32),
    Left(u32),
    OverLimit(u8),
    BodyEntered,
    BodyLeft,
    EnteredSensor,
    LeftSensor,
    JointBroke(u32),
}

/// A part, and a point in its body's frame.
type Site = (u32, Vec3);

/// What a hit was with.
#[derive(Serialize, Deserialize)]
enum HitOther {
    Level(Option<u32>),
    Body(Site),
}

/// Writes an event of the frame that ends at `tick`. `Stayed` is not sent. If it names a shot that ended before the client
/// could be told of it, `spent_kind` is that shot's place among the game's child kinds.
pub(crate) fn write_event(event: &Event, spent_kind: Option<u8>, tick: Tick, out: &mut Writer<'_>) {
    let sort = match event.kind {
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
        } => {
            let other = match event.other {
                Some(_) => HitOther::Body((other_part, other_local_point)),
                None => HitOther::Level(piece),
            };
            Sort::Hit { point, normal, speed, impulse, site: (part, local_point), other }
        }
        EventKind::Touched => Sort::Touched,
        EventKind::Parted => Sort::Parted,
        EventKind::OutOfBounds => Sort::OutOfBounds,
        EventKind::Crushed => Sort::Crushed,
        EventKind::Entered(zone) => Sort::Entered(zone),
        EventKind::Left(zone) => Sort::Left(zone),
        EventKind::OverLimit(limit) => Sort::OverLimit(limit as u8),
        EventKind::BodyEntered => Sort::BodyEntered,
        EventKind::BodyLeft => Sort::BodyLeft,
        EventKind::EnteredSensor => Sort::EnteredSensor,
        EventKind::LeftSensor => Sort::LeftSensor,
        EventKind::JointBroke(joint) => Sort::JointBroke(joint),
        EventKind::Stayed(_) => return,
    };
    out.put(&(tick.since(event.tick) as u8, event.body, event.other, spent_kind, sort));
}

/// Gives the event and its `spent_kind`.
pub(crate) fn read_event(
    from: &mut Reader<'_>,
    tick: Tick,
) -> Result<(Event, Option<u8>), PacketError> {
    let (age, body, other, spent_kind, sort): (u8, _, _, _, _) = from.value("event")?;
    let kind = match sort {
        Sort::Hit { point, normal, speed, impulse, site: (part, local_point), other } => {
            let (piece, (other_part, other_local_point)) = match other {
                HitOther::Level(piece) => (piece, Site::default()),
                HitOther::Body(site) => (None, site),
            };
            let are_finite =
                [normal, local_point, other_local_point].iter().all(|it| it.is_finite());
            require(are_finite && point.is_finite() && (speed + impulse).is_finite(), "event")?;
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
            }
        }
        Sort::Touched => EventKind::Touched,
        Sort::Parted => EventKind::Parted,
        Sort::OutOfBounds => EventKind::OutOfBounds,
        Sort::Crushed => EventKind::Crushed,
        Sort::Entered(zone) => EventKind::Entered(zone),
        Sort::Left(zone) => EventKind::Left(zone),
        Sort::BodyEntered => EventKind::BodyEntered,
        Sort::BodyLeft => EventKind::BodyLeft,
        Sort::EnteredSensor => EventKind::EnteredSensor,
        Sort::LeftSensor => EventKind::LeftSensor,
        Sort::JointBroke(joint) => EventKind::JointBroke(joint),
        Sort::OverLimit(limit) => {
            let limit = LIMITS.get(usize::from(limit));
            EventKind::OverLimit(*limit.ok_or(PacketError::Malformed("event"))?)
        }
    };
    Ok((Event { tick: tick - age.into(), body, other, kind }, spent_kind))
}
