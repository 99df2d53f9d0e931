//! The pool in which bodies share their kinds.

use crate::storage::Storage;

pub(crate) struct KindSlot<Kind> {
    kind: Option<Kind>,
    users: u32,
    /// Tells this kind from every other that the pool has held. Never zero once filled.
    serial: u64,
}

impl<Kind> KindSlot<Kind> {
    pub(crate) const EMPTY: Self = Self { kind: None, users: 0, serial: 0 };
}

/// An unused kind stays until its slot is needed, so that a respawn does not send it again.
pub(crate) struct Kinds<'a, Kind> {
    slots: Storage<'a, KindSlot<Kind>>,
    last_serial: u64,
}

impl<'a, Kind: PartialEq> Kinds<'a, Kind> {
    pub(crate) fn new(mut slots: Storage<'a, KindSlot<Kind>>) -> Self {
        slots.fill_with(|| KindSlot::EMPTY);
        Self { slots, last_serial: 0 }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn get(&self, slot: usize) -> Option<&Kind> {
        self.slots.get(slot)?.kind.as_ref()
    }

    /// The kinds that bodies have, each after its slot.
    pub(super) fn in_use(&self) -> impl Iterator<Item = (usize, &Kind)> {
        let used = self.slots.iter().enumerate().filter(|(_, slot)| slot.users > 0);
        used.filter_map(|(index, slot)| Some((index, slot.kind.as_ref()?)))
    }

    pub(crate) fn users(&self, slot: usize) -> u32 {
        self.slots.get(slot).map_or(0, |slot| slot.users)
    }

    pub(crate) fn serial(&self, slot: usize) -> u64 {
        self.slots.get(slot).map_or(0, |slot| slot.serial)
    }

    /// The slot that holds an equal kind, or else the unused one that was filled longest ago.
    pub(crate) fn slot_for(&self, kind: &Kind) -> Option<usize> {
        self.slots.iter().position(|slot| slot.kind.as_ref() == Some(kind)).or_else(|| {
            let unused = self.slots.iter().enumerate().filter(|(_, slot)| slot.users == 0);
            unused.min_by_key(|(_, slot)| slot.serial).map(|(index, _)| index)
        })
    }

    /// Makes `slot` hold `kind`. Returns false if there is no such slot, or bodies use another
    /// kind in it.
    pub(crate) fn put(&mut self, slot: usize, kind: Kind) -> bool {
        match self.slots.get_mut(slot) {
            Some(slot) if slot.kind.as_ref() == Some(&kind) => true,
            Some(slot) if slot.users == 0 => {
                self.last_serial += 1;
                (slot.kind, slot.serial) = (Some(kind), self.last_serial);
                true
            }
            _ => false,
        }
    }

    /// Empties `slot`, unless a body uses it.
    pub(crate) fn forget(&mut self, slot: usize) {
        if let Some(slot) = self.slots.get_mut(slot).filter(|slot| slot.users == 0) {
            *slot = KindSlot::EMPTY;
        }
    }

    pub(crate) fn forget_unused(&mut self) {
        (0..self.capacity()).for_each(|slot| self.forget(slot));
    }

    pub(super) fn acquire(&mut self, slot: usize) {
        self.slots[slot].users += 1;
    }

    pub(super) fn release(&mut self, slot: usize) {
        self.slots[slot].users -= 1;
    }
}
