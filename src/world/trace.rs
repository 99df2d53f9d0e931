//! What one run of a body's rules has done with the other bodies.

use core::cell::{Cell, RefCell};
use core::ops::RangeInclusive;

use super::{BodyId, Needs};
use crate::Tick;
use crate::geometry::Aabb;
use crate::math::Digest;

/// Queries take a shared view, so this is written through cells.
pub(crate) struct Trace {
    read: RefCell<Needs>,
    /// A box around all that it has searched with shapes and rays.
    searched: Cell<Option<Aabb>>,
    /// It has asked for neighbours, so it would have noticed any body within its reach.
    has_sensed: Cell<bool>,
    /// The indices of the first bodies that it has pushed or triggered, and whether there were more.
    pushed: RefCell<(heapless::Vec<u32, 32>, bool)>,
    /// A hash of those pushes.
    pushes: RefCell<Digest>,
    /// Pushes on other bodies are only noted, and do not act.
    pub(super) is_dry: bool,
}

/// A trace is of one tick, so its needs all get this one.
const NOW: Tick = Tick(0);

impl Trace {
    #[inline]
    pub(crate) const fn new(is_dry: bool) -> Self {
        Self {
            read: RefCell::new(Needs::NONE),
            searched: Cell::new(None),
            has_sensed: Cell::new(false),
            pushed: RefCell::new((heapless::Vec::new(), false)),
            pushes: RefCell::new(Digest::new()),
            is_dry,
        }
    }

    pub(crate) fn note_read(&self, id: BodyId) {
        self.read.borrow_mut().note(id..=id, NOW);
    }

    pub(super) fn note_search(&self, bounds: &Aabb) {
        self.searched.set(Some(self.searched.get().map_or(*bounds, |old| old.union(bounds))));
    }

    pub(super) fn note_sensing(&self) {
        self.has_sensed.set(true);
    }

    /// `describe` hashes the push.
    pub(super) fn note_push(&self, index: usize, describe: impl FnOnce(&mut Digest)) {
        describe(self.pushes.borrow_mut().write_u32(index as u32));
        let (listed, has_more) = &mut *self.pushed.borrow_mut();
        *has_more |= !listed.contains(&(index as u32)) && listed.push(index as u32).is_err();
    }

    pub(crate) fn read(&mut self) -> impl Iterator<Item = RangeInclusive<BodyId>> {
        self.read.get_mut().since(NOW)
    }

    #[inline]
    pub(crate) fn has_read(&self) -> bool {
        !self.read.borrow().is_empty()
    }

    pub(crate) fn searched(&self) -> Option<Aabb> {
        self.searched.get()
    }

    pub(crate) fn has_sensed(&self) -> bool {
        self.has_sensed.get()
    }

    /// The indices of the first bodies that it has pushed, and whether there are more. Each is also among
    /// those that it has read.
    pub(crate) fn pushed(&mut self) -> (&[u32], bool) {
        let (listed, has_more) = self.pushed.get_mut();
        (listed, *has_more)
    }

    pub(crate) fn has_pushed_as(&self, other: &Self) -> bool {
        self.pushes == other.pushes
    }
}
