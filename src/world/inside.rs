//! The zones and the sensors that a body is in.
//!
//! It is the body inside that keeps the record, so a small quota for each serves a sensor that holds
//! hundreds, and a sensor's state says nothing of who is in it.

use super::BodyId;
use super::tolerance::MAX_ZONES;

/// Between steps, both lists are in rising order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inside {
    /// The zones' pieces fill it from the front, and the sensors' ids from the back.
    ids: [u32; MAX_ZONES],
    zones: u8,
    sensors: u8,
    /// How many of the first sensors it has entered in this step.
    new_sensors: u8,
}

impl Inside {
    pub(super) const NOTHING: Self =
        Self { ids: [0; MAX_ZONES], zones: 0, sensors: 0, new_sensors: 0 };

    #[inline]
    pub(super) fn zones(&self) -> &[u32] {
        &self.ids[..self.zones.into()]
    }

    #[inline]
    pub(super) fn sensors(&self) -> &[u32] {
        &self.ids[self.first_sensor()..]
    }

    #[inline]
    pub(super) const fn has_zones(&self) -> bool {
        self.zones > 0
    }

    #[inline]
    pub(super) const fn has_sensors(&self) -> bool {
        self.sensors > 0
    }

    /// Adds a zone after the others. Returns whether there was room.
    pub(super) fn enter_zone(&mut self, piece: u32) -> bool {
        let has_room = self.has_room();
        if has_room {
            self.ids[usize::from(self.zones)] = piece;
            self.zones += 1;
        }
        has_room
    }

    /// Keeps the zones for which `stays` holds, and puts them in order.
    pub(super) fn settle_zones(&mut self, stays: impl Fn(u32) -> bool) {
        let old = *self;
        self.zones = 0;
        for &piece in old.zones().iter().filter(|&&piece| stays(piece)) {
            self.enter_zone(piece);
        }
        self.ids[..self.zones.into()].sort_unstable();
    }

    /// Adds a sensor before the others. Returns whether there was room. If not, the new ones with the least
    /// ids are kept, in whatever order they come.
    pub(super) fn enter_sensor(&mut self, BodyId(id): BodyId) -> bool {
        let (has_room, first) = (self.has_room(), self.first_sensor());
        if has_room {
            self.ids[first - 1] = id;
            (self.sensors, self.new_sensors) = (self.sensors + 1, self.new_sensors + 1);
        } else if let Some(last) = self.ids[first..][..self.new_sensors.into()].iter_mut().max() {
            *last = id.min(*last);
        }
        has_room
    }

    /// Keeps the sensors for which `stays` holds, and puts them in order. It is told whether each is new.
    pub(super) fn settle_sensors(&mut self, mut stays: impl FnMut(BodyId, bool) -> bool) {
        let old = *self;
        self.sensors = 0;
        for (&id, place) in old.sensors().iter().zip(0..) {
            if stays(BodyId(id), place < old.new_sensors) {
                self.sensors += 1;
                self.ids[self.first_sensor()] = id;
            }
        }
        let first = self.first_sensor();
        self.ids[first..].sort_unstable();
        self.new_sensors = 0;
    }

    const fn has_room(&self) -> bool {
        (self.zones as usize) < self.first_sensor()
    }

    #[inline]
    const fn first_sensor(&self) -> usize {
        MAX_ZONES - self.sensors as usize
    }
}
