//! What happened to the bodies in a step.

use core::fmt;
use core::mem::swap;

use super::BodyId;
use crate::Tick;
use crate::math::{Position, Vec3};

/// Something that happened to a body in the last step. There is at most one event for each tick,
/// pair of bodies and kind.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The world's tick after the step.
    pub tick: Tick,
    /// The body from whose side the event is told.
    pub body: BodyId,
    /// The other body, or `None` for the level.
    pub other: Option<BodyId>,
    /// What happened.
    pub kind: EventKind,
}

impl Event {
    /// The event itself, and then as its other body sees it, if that one is told of it too. So a test such as
    /// "a shot has hit a target" need be written only one way round.
    ///
    /// ```
    /// use backspin::world::{BodyId, EventKind, World};
    ///
    /// fn has_hit(world: &World, shot: BodyId, target: BodyId) -> bool {
    ///     let mut events = world.events().flat_map(|event| event.sides());
    ///     events.any(|it| matches!(it.kind, EventKind::Hit { .. }) && (it.body, it.other) == (shot, Some(target)))
    /// }
    /// ```
    pub fn sides(self) -> impl Iterator<Item = Self> {
        let mirrored = self.other.zip(self.kind.mirrored());
        let mirrored =
            mirrored.map(|(body, kind)| Self { body, other: Some(self.body), kind, ..self });
        [Some(self), mirrored].into_iter().flatten()
    }
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// The two met faster than the bounce threshold. Of several hits in a tick, this is the hardest.
    #[non_exhaustive]
    Hit {
        /// Where, in the world.
        point: Position,
        /// The unit normal, pointing towards the event's `body`.
        normal: Vec3,
        /// The speed at which the surfaces closed, in m/s.
        speed: f32,
        /// The impulse along the normal, in N s.
        impulse: f32,
        /// Which piece of the level, if it was one.
        piece: Option<u32>,
        /// The index of the part of the event's `body` that was hit. It is zero unless that is a compound.
        part: u32,
        /// Where, in that body's own frame at the moment of the hit. The body has moved on since, so
        /// `point` no longer tells.
        local_point: Vec3,
        /// As `part`, for the other body. It is zero for the level.
        other_part: u32,
        /// As `local_point`, for the other body. It is zero for the level.
        other_local_point: Vec3,
    },
    /// The two began the tick in lasting contact, which they were not in before.
    Touched,
    /// The two are no longer in lasting contact. Removing a body does not cause this.
    Parted,
    /// The body left the world's bounds.
    OutOfBounds,
    /// The other body is a mover, and has run into this one where it cannot give way. The mover
    /// goes on, and the body stays on its side of the level.
    Crushed,
    /// The body came into the zone that is this piece of the level. One that crosses a zone within a
    /// tick both enters and leaves it.
    Entered(u32),
    /// The body is still in this zone.
    Stayed(u32),
    /// The body went out of this zone.
    Left(u32),
    /// More happened to the body than a step has room for.
    OverLimit(Limit),
    /// The other body came into this one's [sensor](super::BodyBuilder::sensor). One that crosses it within a
    /// tick both enters and leaves it.
    BodyEntered,
    /// The other body went out of this one's sensor. Removing a body does not cause this.
    BodyLeft,
    /// The body came into the other's sensor. It is [`BodyEntered`](Self::BodyEntered) from the other side.
    EnteredSensor,
    /// The body went out of the other's sensor. It is [`BodyLeft`](Self::BodyLeft) from the other side.
    LeftSensor,
    /// The [joint](super::BodyBuilder::joint) that the body owns at this place, counted from zero, has broken.
    JointBroke(u32),
}

/// The limits for each body that a step reports, as [`EventKind::OverLimit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// A hit of this body is missing from the events, though it acted. Each body has room for four, and
    /// a hit goes to whichever of its two has more. If neither has any, their softest gives way.
    Hits,
    /// The body is in or has crossed more than eight zones and sensors in this tick. It stays in those that it was
    /// in, and enters others when it has room.
    Zones,
    /// The body has had too many impacts in this tick to get out of the way. Others may have moved
    /// into it with no hit, and are parted from it in the next tick.
    Impacts,
    /// The body is deep inside four others, and has begun to drift out through them without gravity.
    Overlaps,
    /// The body has met a sensor, and is already in or has crossed eight sensors and zones in this tick. It
    /// stays in those, and enters others when it has room, least id first.
    Sensors,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hits => "too many hits to report in one tick",
            Self::Zones => "too many zones at once",
            Self::Impacts => "too many impacts to resolve in one tick",
            Self::Overlaps => "inside too many other bodies",
            Self::Sensors => "too many sensors and zones at once",
        })
    }
}

impl EventKind {
    /// What the other body is told, if it is told.
    pub(super) fn mirrored(mut self) -> Option<Self> {
        match &mut self {
            Self::Hit { normal, part, local_point, other_part, other_local_point, .. } => {
                *normal = -*normal;
                swap(part, other_part);
                swap(local_point, other_local_point);
                Some(self)
            }
            Self::Touched | Self::Parted => Some(self),
            Self::BodyEntered => Some(Self::EnteredSensor),
            Self::BodyLeft => Some(Self::LeftSensor),
            Self::EnteredSensor => Some(Self::BodyEntered),
            Self::LeftSensor => Some(Self::BodyLeft),
            _ => None,
        }
    }

    pub(crate) const fn is_of_a_sensor(&self) -> bool {
        matches!(self, Self::BodyEntered | Self::BodyLeft | Self::EnteredSensor | Self::LeftSensor)
    }

    /// Whether the two are reports of one thing, if they are about the same bodies in the same tick.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self == other
            || self.mirrored() == Some(*other)
            || matches!((self, other), (Self::Hit { .. }, Self::Hit { .. }))
    }
}
