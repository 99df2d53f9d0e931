//! The events of bodies that a client could not step for itself.

use serde::{Deserialize, Serialize};

use crate::Tick;
use crate::format::{Reader, Writer};
use crate::math::{Position, Vec3};
use crate::net::transport::wire::{PacketError, require};
use crate::world::{Event, EventKind, Limit};

const LIMITS: [Limit; 4] = [Limit::Hits, Limit::Zones, Limit::Impacts, Limit::Overlaps];

/// An [`EventKind`] on the wire. The order of the variants is part of the format.
#[derive(Serialize, Deserialize)]
enum Sort {
    Hit { point: Position, normal: Vec3, speed: f32, impulse: f32, piece: Option<u32> },
    Touched,
    Parted,
    OutOfBounds,
    Crushed,
    Entered(u32),
    Left(u32),
    OverLimit(u8),
}

/// Writes an event of the frame that ends at `tick`. `Stayed` is not sent.
pub(crate) fn write_event(event: &Event, tick: Tick, out: &mut Writer<'_>) {
    let sort = match event.kind {
        EventKind::Hit { point, normal, speed, impulse, piece } => {
            Sort::Hit { point, normal, speed, impulse, piece }
        }
        EventKind::Touched => Sort::Touched,
        EventKind::Parted => Sort::Parted,
        EventKind::OutOfBounds => Sort::OutOfBounds,
        EventKind::Crushed => Sort::Crushed,
        EventKind::Entered(zone) => Sort::Entered(zone),
        EventKind::Left(zone) => Sort::Left(zone),
        EventKind::OverLimit(limit) => Sort::OverLimit(limit as u8),
        EventKind::Stayed(_) => return,
    };
    out.put(&(tick.since(event.tick) as u8, event.body, event.other, sort));
}

pub(crate) fn read_event(from: &mut Reader<'_>, tick: Tick) -> Result<Event, PacketError> {
    let (age, body, other, sort): (u8, _, _, _) = from.value("event")?;
    let kind = match sort {
        Sort::Hit { point, normal, speed, impulse, piece } => {
            let is_finite =
                point.is_finite() && normal.is_finite() && (speed + impulse).is_finite();
            require(is_finite, "event")?;
            EventKind::Hit { point, normal, speed, impulse, piece }
        }
        Sort::Touched => EventKind::Touched,
        Sort::Parted => EventKind::Parted,
        Sort::OutOfBounds => EventKind::OutOfBounds,
        Sort::Crushed => EventKind::Crushed,
        Sort::Entered(zone) => EventKind::Entered(zone),
        Sort::Left(zone) => EventKind::Left(zone),
        Sort::OverLimit(limit) => {
            let limit = LIMITS.get(usize::from(limit));
            EventKind::OverLimit(*limit.ok_or(PacketError::Malformed("event"))?)
        }
    };
    Ok(Event { tick: tick - age.into(), body, other, kind })
}
