//! What happened to the bodies in a step.

use super::tolerance::MAX_EVENTS;
use super::{Body, BodyId, World};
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
}

impl EventKind {
    /// When a body has too many events, those with the least of this give way.
    fn importance(&self) -> f32 {
        match *self {
            Self::Hit { impulse, .. } => impulse,
            Self::Stayed(_) => -1.0,
            Self::Touched | Self::Parted => f32::MAX,
            Self::OutOfBounds | Self::Crushed | Self::Entered(_) | Self::Left(_) => f32::INFINITY,
        }
    }

    /// Whether the two are reports of one thing, if they are about the same bodies in the same tick.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self == other || matches!((self, other), (Self::Hit { .. }, Self::Hit { .. }))
    }
}

/// One body's events in the last step. They are output only: no step reads them.
#[derive(Debug)]
pub(super) struct EventLog(heapless::Vec<(Option<BodyId>, EventKind), MAX_EVENTS, u8>);

impl EventLog {
    pub(super) const fn new() -> Self {
        Self(heapless::Vec::new())
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn record(&mut self, other: Option<BodyId>, kind: EventKind) {
        let rival = match self.position(other, &kind) {
            Some(same) => self.0.get_mut(same),
            None if self.0.push((other, kind)).is_ok() => None,
            None => self.0.iter_mut().min_by(|a, b| a.1.importance().total_cmp(&b.1.importance())),
        };
        if let Some(rival) = rival.filter(|rival| rival.1.importance() < kind.importance()) {
            *rival = (other, kind);
        }
    }

    pub(super) fn holds(&self, other: Option<BodyId>, kind: &EventKind) -> bool {
        self.position(other, kind).is_some()
    }

    fn position(&self, other: Option<BodyId>, kind: &EventKind) -> Option<usize> {
        self.0.iter().position(|event| event.0 == other && event.1.is_same_as(kind))
    }
}

impl World<'_> {
    /// The events of the last step, in the order of their bodies' ids. An event between two bodies
    /// comes once. A body reports at most six a tick, and its softest hits give way.
    ///
    /// ```
    /// use backspin::dynamics::{Material, Motion};
    /// use backspin::geometry::Level;
    /// use backspin::math::Vec3;
    /// use backspin::world::{BodyBuilder, BodyId, EventKind, World, WorldConfig};
    ///
    /// let mut world = World::new(WorldConfig::new().with_gravity(Vec3::ZERO), 1)?;
    /// let thrown = Motion::at(Vec3::Y * 0.6).with_velocity(Vec3::Y * -20.0);
    /// world.insert(BodyId(0), &BodyBuilder::new(), thrown)?;
    /// world.step(&Level::floor(Material::DEFAULT)?);
    /// let event = world.events().next().unwrap();
    /// assert!(matches!(event.kind, EventKind::Hit { speed: 20.0, .. }));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn events(&self) -> impl Iterator<Item = Event> {
        let is_told_by_other = |event: &Event| {
            let earlier = event.other.filter(|&other| other < event.body);
            let other = earlier.and_then(|other| self.body(other).ok());
            other.is_some_and(|other| other.events.holds(Some(event.body), &event.kind))
        };
        self.bodies()
            .flat_map(|body| self.told_by(body))
            .filter(move |event| !is_told_by_other(event))
    }

    /// The events of the last step that involve one body, told from its side. There are none for a
    /// body that is not there.
    pub fn events_of(&self, id: BodyId) -> impl Iterator<Item = Event> {
        self.body(id).into_iter().flat_map(|body| self.told_by(body))
    }

    fn told_by(&self, body: &Body) -> impl Iterator<Item = Event> {
        let tick = self.tick();
        body.events.0.iter().map(move |&(other, kind)| Event { tick, body: body.id, other, kind })
    }
}
