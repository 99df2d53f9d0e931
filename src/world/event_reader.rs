//! How the host reads a world's events, of the last step and of earlier ones.

use super::backlog::Backlog;
use super::event_log::{BodyEvent, Log, LogLen};
use super::events::Event;
use super::{BodyId, EventKind, World};
use crate::storage::Storage;

impl World<'_> {
    /// The events of the last step, in the order of their bodies' ids. An event between two bodies
    /// comes once: from the sensor's side if one is a sensor, and otherwise from either. [`Event::sides`] gives
    /// both. None is left out without an [`EventKind::OverLimit`] to say so.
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
        self.earlier_events(|_| true).chain(self.last_events())
    }

    /// As [`Self::events`], without those that a server has kept from earlier steps.
    pub(crate) fn last_events(&self) -> impl Iterator<Item = Event> {
        self.log().all(|id| self.has_stepped(id)).map(|told| self.dated(told))
    }

    /// The events of the last step that involve one body, told from its side. A body that is not
    /// there has only those that a server has kept from earlier steps.
    pub fn events_of(&self, id: BodyId) -> impl Iterator<Item = Event> {
        self.earlier_events(move |it| it == id).chain(self.last_events_of(id))
    }

    /// As [`Self::events_of`], without those that a server has kept from earlier steps.
    pub(crate) fn last_events_of(&self, id: BodyId) -> impl Iterator<Item = Event> {
        let told = self.log().of(id).take_while(move |_| self.has_stepped(id));
        told.map(|told| self.dated(told))
    }

    #[inline]
    fn log(&self) -> Log<'_> {
        Log::new(self.scratch.whole(), self.log_len)
    }

    /// A body that was inserted since the step may have the id of one that was removed.
    fn has_stepped(&self, id: BodyId) -> bool {
        self.body(id).is_ok_and(|body| body.has_stepped)
    }

    const fn dated(&self, BodyEvent { body, other, kind }: BodyEvent) -> Event {
        Event { tick: self.tick, body, other, kind }
    }
}

impl<'a> World<'a> {
    pub(crate) fn set_backlog(&mut self, slots: Storage<'a, Option<Event>>) {
        self.backlog = Backlog { slots, len: 0 };
    }

    /// Makes the last step's events outlast the next step. If they do not all fit, it changes nothing
    /// and returns false.
    ///
    /// `Stayed` is left out. It follows from `Entered` and `Left`, and would fill any backlog.
    pub(crate) fn keep_events(&mut self) -> bool {
        let mut backlog = core::mem::replace(&mut self.backlog, Backlog::none());
        let mut len = backlog.len;
        let mut news = self.events().filter(|event| !matches!(event.kind, EventKind::Stayed(_)));
        let fits = news.all(|event| {
            len += 1;
            backlog.slots.get_mut(len - 1).map(|slot| *slot = Some(event)).is_some()
        });
        drop(news);
        if fits {
            (backlog.len, self.log_len) = (len, LogLen::EMPTY);
        }
        self.backlog = backlog;
        fits
    }

    /// Drops the events that were kept, and the last step's.
    pub(crate) fn forget_events(&mut self) {
        (self.backlog.len, self.log_len) = (0, LogLen::EMPTY);
    }

    /// The kept events, each from the side of the first of its bodies for which `is_wanted` holds. They outlast
    /// their bodies, since a shot that hits in one tick is gone in the next.
    pub(super) fn earlier_events(
        &self,
        is_wanted: impl Fn(BodyId) -> bool,
    ) -> impl Iterator<Item = Event> {
        self.backlog.slots[..self.backlog.len]
            .iter()
            .flatten()
            .filter_map(move |&event| event.sides().find(|event| is_wanted(event.body)))
    }
}
