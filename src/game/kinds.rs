//! The pool in which bodies share their kinds.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::check_kind;
use super::limits::{SHORT_KIND_LEN, encoded_len};
use crate::format::Reader;
use crate::storage::Storage;
use crate::{FormatError, InvalidValue};

/// A game may list this many kinds for its rules to spawn.
const MAX_LISTED: usize = 128;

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
///
/// The first slots hold the game's [child kinds](super::Game::child_kinds). Those are the same on every
/// side, and are never sent.
pub(crate) struct Kinds<'a, Kind> {
    slots: Storage<'a, KindSlot<Kind>>,
    listed: usize,
    last_serial: u64,
}

impl<Kind> Kinds<'_, Kind> {
    pub(crate) fn listed_count(&self) -> usize {
        self.listed
    }
}

impl<'a, Kind: PartialEq + Serialize + DeserializeOwned> Kinds<'a, Kind> {
    pub(crate) fn new(mut slots: Storage<'a, KindSlot<Kind>>) -> Self {
        slots.fill_with(|| KindSlot::EMPTY);
        Self { slots, listed: 0, last_serial: 0 }
    }

    /// Puts the game's child kinds in their slots, which no body is using.
    #[inline(never)]
    pub(super) fn list(
        &mut self,
        kinds: impl IntoIterator<Item = Kind>,
    ) -> Result<(), InvalidValue> {
        for (slot, kind) in kinds.into_iter().enumerate() {
            InvalidValue::require(slot < MAX_LISTED, "the game's child kinds", "at most 128")?;
            let rule = "more than the game's child kinds";
            InvalidValue::require(slot + 1 < self.capacity(), "the capacity for kinds", rule)?;
            check_kind(&kind)?;
            self.put(slot, kind);
            self.listed = slot + 1;
        }
        Ok(())
    }

    pub(crate) fn is_listed(&self, slot: usize) -> bool {
        slot < self.listed
    }

    /// The game's child kinds and then the one in the `parent` slot, each once and after its slot.
    pub(super) fn spawnable_by(&self, parent: usize) -> impl Iterator<Item = (usize, &Kind)> {
        let own = Some(parent).filter(|&slot| !self.is_listed(slot));
        (0..self.listed).chain(own).filter_map(|slot| Some((slot, self.get(slot)?)))
    }

    pub(crate) fn capacity(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn get(&self, slot: usize) -> Option<&Kind> {
        self.slots.get(slot)?.kind.as_ref()
    }

    pub(super) fn require(&self, slot: usize) -> Result<&Kind, InvalidValue> {
        self.get(slot).ok_or(InvalidValue::new("kind", "known before its body"))
    }

    /// The kinds that bodies have or that rules can spawn, each after its slot.
    pub(crate) fn in_use(&self) -> impl Iterator<Item = (usize, &Kind)> {
        let used =
            self.slots.iter().enumerate().filter(|&(at, it)| it.users > 0 || self.is_listed(at));
        used.filter_map(|(index, slot)| Some((index, slot.kind.as_ref()?)))
    }

    pub(crate) fn users(&self, slot: usize) -> u32 {
        self.slots.get(slot).map_or(0, |slot| slot.users)
    }

    pub(crate) fn serial(&self, slot: usize) -> u64 {
        self.slots.get(slot).map_or(0, |slot| slot.serial)
    }

    /// The kind that has these low bits of a serial, unless its slot has since been given to another.
    pub(crate) fn with_serial(&self, serial: u32) -> Option<&Kind> {
        self.slots.iter().find(|slot| slot.serial as u32 == serial)?.kind.as_ref()
    }

    /// The slot that holds an equal kind, or else the unused one that was filled longest ago.
    pub(crate) fn slot_for(&self, kind: &Kind) -> Option<usize> {
        self.slots.iter().position(|slot| slot.kind.as_ref() == Some(kind)).or_else(|| {
            let unused =
                self.slots.iter().enumerate().skip(self.listed).filter(|(_, it)| it.users == 0);
            unused.min_by_key(|(_, slot)| slot.serial).map(|(index, _)| index)
        })
    }

    /// Fails if `kind` is a long one, and with those in use would pass the `allowance` for such.
    pub(crate) fn check_allowance(
        &self,
        kind: &Kind,
        allowance: usize,
    ) -> Result<(), InvalidValue> {
        let excess = |kind: &Kind| encoded_len(kind).saturating_sub(SHORT_KIND_LEN);
        let others = || self.in_use().filter(|&(_, it)| it != kind).map(|(_, it)| excess(it));
        let fits = excess(kind) == 0 || excess(kind) + others().sum::<usize>() <= allowance;
        let rule = "at most 64,000, and 64 more for each part of the capacity";
        InvalidValue::require(fits, "the bytes of all kinds past 8,000 each", rule)
    }

    /// Makes `slot` hold `kind`. Returns false if there is no such slot, or bodies use another
    /// kind in it.
    pub(crate) fn put(&mut self, slot: usize, kind: Kind) -> bool {
        match self.slots.get_mut(slot) {
            Some(slot) if slot.kind.as_ref() == Some(&kind) => true,
            Some(slot) if slot.users == 0 => {
                self.last_serial += 1;
                slot.kind = Some(kind);
                slot.serial = self.last_serial;
                true
            }
            _ => false,
        }
    }

    /// As [`put`](Self::put), for a kind that has yet to be decoded.
    pub(crate) fn put_encoded(
        &mut self,
        slot: usize,
        bytes: Reader<'_>,
    ) -> Result<bool, FormatError> {
        Self::decode(bytes, |kind| self.put(slot, kind))
    }

    /// Hands `accept` the kind that takes all of `bytes`.
    ///
    /// A kind may be large, and each `Result` that it passes through is a copy on the stack. So it is decoded right
    /// here, and out of line, which gives that stack back before the caller goes deeper.
    #[inline(never)]
    pub(crate) fn decode<R>(
        bytes: Reader<'_>,
        accept: impl FnOnce(Kind) -> R,
    ) -> Result<R, FormatError> {
        let mut from = postcard::Deserializer::from_bytes(bytes.rest());
        match Kind::deserialize(&mut from) {
            Ok(kind) if from.finalize() == Ok(&[]) => Ok(accept(kind)),
            _ => Err(bytes.malformed()),
        }
    }

    /// Empties `slot`, unless a body uses it.
    pub(crate) fn forget(&mut self, slot: usize) {
        if let Some(slot) = self.slots.get_mut(slot).filter(|slot| slot.users == 0) {
            slot.kind = None;
            slot.serial = 0;
        }
    }

    pub(crate) fn forget_unused(&mut self) {
        (0..self.capacity()).for_each(|slot| self.forget(slot));
    }

    pub(crate) fn acquire(&mut self, slot: usize) {
        self.slots[slot].users += 1;
    }

    pub(crate) fn release(&mut self, slot: usize) {
        self.slots[slot].users -= 1;
    }
}
