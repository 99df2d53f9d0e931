//! The host's entities, as a replicator keeps them for all its peers.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::ReplicationConfig;
use super::fields::{Fields, TrackedFields};
use crate::Tick;
use crate::dynamics::Motion;
use crate::game::{KindSlot, Kinds, check_kind};
use crate::net::PartError;
use crate::net::replication::seen::{Sample, SampleRing, Samplings};
use crate::order::Order;
use crate::storage::{Source, Storage};

pub(super) struct Entity {
    pub(super) id: u32,
    /// Tells it from every other that has had its slot or its id.
    pub(super) life: u64,
    /// A slot of the kinds.
    pub(super) kind: usize,
    pub(super) motion: Motion,
    pub(super) teleports: u8,
    pub(super) importance: f32,
    pub(super) tracked_fields: TrackedFields,
    pub(super) has_new_fields: bool,
    pub(super) sample_ring: SampleRing,
}

pub(super) struct EntityTable<'a, Kind> {
    pub(super) slots: Storage<'a, Option<Entity>>,
    pub(super) order: Order<'a>,
    pub(super) kinds: Kinds<'a, Kind>,
    pub(super) samplings: Samplings,
    lives: u64,
}

impl<'a, Kind: PartialEq + Serialize + DeserializeOwned> EntityTable<'a, Kind> {
    pub(super) fn new(config: &ReplicationConfig, source: &mut impl Source<'a>) -> Option<Self> {
        Some(Self {
            slots: source.take(config.entities, || None)?,
            order: Order::new(source.take(config.entities, || (0, 0))?),
            kinds: Kinds::new(source.take(config.kinds, || KindSlot::EMPTY)?),
            samplings: Samplings::NONE,
            lives: 0,
        })
    }

    pub(super) fn spawn(
        &mut self,
        id: u32,
        kind: Kind,
        motion: Motion,
        fields: Fields,
    ) -> Result<(), PartError> {
        motion.check()?;
        if self.order.slot_of(id).is_some() {
            return Err(PartError::DuplicateId(id));
        }
        let kind_slot = self.kinds.slot_for(&kind).ok_or(PartError::TooManyKinds)?;
        if self.kinds.get(kind_slot) != Some(&kind) {
            check_kind(&kind)?;
        }
        let slot = self.order.insert(id).ok_or(PartError::TooManyEntities)?;
        self.kinds.put(kind_slot, kind);
        self.kinds.acquire(kind_slot);
        self.lives += 1;
        let born = self.samplings.newest + 1;
        self.slots[slot as usize] = Some(Entity {
            id,
            life: self.lives,
            kind: kind_slot,
            motion,
            teleports: 0,
            importance: 1.0,
            tracked_fields: TrackedFields::new(fields, born),
            has_new_fields: true,
            sample_ring: SampleRing::new(born),
        });
        Ok(())
    }

    pub(super) fn despawn(&mut self, id: u32) -> bool {
        let entity = self.order.remove(id).and_then(|slot| self.slots[slot as usize].take());
        entity.map(|entity| self.kinds.release(entity.kind)).is_some()
    }

    pub(super) fn get_mut(&mut self, id: u32) -> Result<&mut Entity, PartError> {
        let entity = self.order.slot_of(id).and_then(|slot| self.slots[slot as usize].as_mut());
        entity.ok_or(PartError::NoSuchEntity(id))
    }

    /// Adds a sampling of every entity.
    pub(super) fn sample(&mut self, tick: Tick) {
        self.samplings.begin(tick);
        for &(_, slot) in self.order.rows() {
            if let Some(entity) = &mut self.slots[slot as usize] {
                let sample = Sample::new(&entity.motion, entity.teleports);
                self.samplings.record(
                    &mut entity.sample_ring,
                    sample,
                    core::mem::take(&mut entity.has_new_fields),
                );
            }
        }
    }
}

impl<Kind> EntityTable<'_, Kind> {
    /// The entity in `slot` with its newest sample, unless it has been spawned since the last sampling.
    pub(super) fn sampled(&self, slot: usize) -> Option<(&Entity, &Sample)> {
        let entity = self.slots[slot].as_ref()?;
        Some((entity, self.samplings.sample(&entity.sample_ring, self.samplings.newest)?.1))
    }
}
