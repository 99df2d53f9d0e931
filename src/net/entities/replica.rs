//! The client's end of replication.

use core::fmt;
use core::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::ReplicationConfig;
use super::fields::{self, MAX_CHANGE_LEN};
use super::header::{Receipt, SnapshotHeader};
use crate::Tick;
use crate::dynamics::Motion;
use crate::format::Reader;
use crate::game::{KindSlot, Kinds};
use crate::math::{Vec3, WorldPose};
use crate::net::parts::time::stamp;
use crate::net::replication::frame::{FrameReceiver, Notice};
use crate::net::replication::kinds::{KindBytes, add_piece};
use crate::net::replication::seen::{History, SeenReader, SeenUpdate};
use crate::net::transport::channel::Segment;
use crate::net::transport::envelope::seal;
use crate::net::transport::receipts::Receipts;
use crate::net::transport::report::Acknowledgement;
use crate::net::transport::session::Session;
use crate::net::transport::wire::require;
use crate::net::{MAX_DATAGRAM, PacketError, PartError, Timeline};
use crate::order::Order;
use crate::storage::{Source, Storage};
use crate::world::Shown;

/// A change in which entities a [`Replica`] knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplicaEvent {
    /// The entity with this id was spawned, or came into view.
    Entered(u32),
    /// It was despawned, or went out of view. Another may enter with its id.
    Left(u32),
}

/// What a client knows of the entities of a [`Replicator`](super::Replicator), which has an example.
pub struct Replica<'a, Kind, Fields> {
    config: ReplicationConfig,
    session: Session,
    inbox: Storage<'a, Inbox>,
    view: View<'a, Kind, Fields>,
    timeline: Timeline,
    /// The snapshots that have come, and those of them that came in order and were applied.
    snapshots: Receipts,
    applied: Receipts,
    /// When the newest came, and whether any has since the last receipt.
    updated_at: Duration,
    owes_receipt: bool,
}

struct Inbox {
    notices: FrameReceiver,
    kind: KindBytes,
}

struct View<'a, Kind, Fields> {
    kinds: Kinds<'a, Kind>,
    slots: Storage<'a, Option<Entity<Fields>>>,
    by_ticket: Order<'a>,
    /// This has slots of its own, and `slot_of_id` leads from those to the entities.
    by_id: Order<'a>,
    slot_of_id: Storage<'a, u32>,
}

struct Entity<Fields> {
    id: u32,
    kind: usize,
    history: History,
    cut: fields::Fields,
    fields: Fields,
}

#[cfg(feature = "alloc")]
impl<Kind: PartialEq + Serialize + DeserializeOwned, Fields> Replica<'static, Kind, Fields> {
    /// A replica, which takes 105 kB besides its entities.
    ///
    /// # Errors
    /// If a setting is out of range, or there is not enough memory.
    pub fn new(config: ReplicationConfig) -> Result<Self, PartError> {
        Self::from_source(config, &mut crate::storage::Heap)
    }
}

impl<'a, Kind: PartialEq + Serialize + DeserializeOwned, Fields> Replica<'a, Kind, Fields> {
    /// As [`Replica::new`], with memory from a lender.
    ///
    /// # Errors
    /// If a setting is out of range, or the lender has no room.
    pub fn new_from(
        config: ReplicationConfig,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, PartError> {
        Self::from_source(config, lender)
    }

    fn from_source(
        config: ReplicationConfig,
        source: &mut impl Source<'a>,
    ) -> Result<Self, PartError> {
        config.check()?;
        let timeline = Timeline::new(config.tick_rate)?;
        let assemble = || {
            let view = View {
                kinds: Kinds::new(source.take(config.kinds, || KindSlot::EMPTY)?),
                slots: source.take(config.known, || None)?,
                by_ticket: Order::new(source.take(config.known, || (0, 0))?),
                by_id: Order::new(source.take(config.known, || (0, 0))?),
                slot_of_id: source.take(config.known, || 0)?,
            };
            let inbox =
                source.take(1, || Inbox { notices: FrameReceiver::NEW, kind: KindBytes::new() })?;
            let (snapshots, applied, updated_at) = (Receipts::NEW, Receipts::NEW, Duration::ZERO);
            Some(Self {
                config,
                session: Session::NONE,
                inbox,
                view,
                timeline,
                snapshots,
                applied,
                updated_at,
                owes_receipt: false,
            })
        };
        assemble().ok_or(PartError::OutOfMemory)
    }
}

impl<Kind, Fields> Replica<'_, Kind, Fields>
where
    Kind: PartialEq + Serialize + DeserializeOwned,
    Fields: DeserializeOwned,
{
    /// Takes in a datagram from the replicator, and calls `report` with each entity that enters or leaves. One that is
    /// late or repeated is accepted, and does no harm. With the first of a new connection, every entity leaves.
    ///
    /// # Errors
    /// If the datagram is refused, which changes nothing, or some of it is [`Unreadable`](PartError::Unreadable).
    pub fn handle_packet(
        &mut self,
        now: Duration,
        datagram: &[u8],
        mut report: impl FnMut(ReplicaEvent),
    ) -> Result<(), PartError> {
        let (header, mut from) = SnapshotHeader::read(&self.config, datagram)?;
        let (segment, is_new) =
            (Segment::read(&mut from)?, self.session.gives_way_to(header.session)?);
        if is_new { &FrameReceiver::NEW } else { &self.inbox[0].notices }.check(&segment)?;
        let mut updates = SeenReader::<MAX_CHANGE_LEN>::new(from.rest())?;
        while updates.read()?.is_some() {}

        if is_new {
            self.start_over(header.session, &mut report)?;
        }
        let (Inbox { notices, kind }, mut is_read) = (&mut self.inbox[0], true);
        notices.accept(&segment);
        while let Some(message) = notices.take_message() {
            is_read &= self.view.take_notices(Reader::new(message), kind, &mut report);
        }
        self.owes_receipt = true;
        if self.snapshots.record(header.number) {
            self.applied.record(header.number);
            self.updated_at = now;
            self.timeline.observe(now, header.tick);
            let mut updates = SeenReader::<MAX_CHANGE_LEN>::new(from.rest())?;
            while let Some(seen_update) = updates.read()? {
                is_read &= self.view.update(header.tick, &seen_update, self.config.dt()).is_some();
            }
        }
        is_read.then_some(()).ok_or(PartError::Unreadable)
    }

    fn start_over(
        &mut self,
        session: Session,
        report: &mut impl FnMut(ReplicaEvent),
    ) -> Result<(), PartError> {
        (self.timeline, self.session) = (Timeline::new(self.config.tick_rate)?, session.taken());
        (self.snapshots, self.applied) = (Receipts::NEW, Receipts::NEW);
        self.inbox[0].notices = FrameReceiver::NEW;
        self.inbox[0].kind.clear();
        while let Some(&(ticket, _)) = self.view.by_ticket.rows().last() {
            self.view.remove(ticket).map(&mut *report);
        }
        self.view.kinds.forget_unused();
        Ok(())
    }

    /// Writes a datagram for the replicator into `buffer`, if a snapshot has come since the last. Call it in each frame.
    pub fn poll_transmit<'b>(
        &mut self,
        now: Duration,
        buffer: &'b mut [u8; MAX_DATAGRAM],
    ) -> Option<&'b [u8]> {
        let snapshots = Acknowledgement {
            newest: self.snapshots.newest.filter(|_| core::mem::take(&mut self.owes_receipt))?,
            missing: self.applied.missing as u32,
            held: stamp(now.saturating_sub(self.updated_at)),
            loss: self.snapshots.loss.to_byte(),
        };
        let receipt = Receipt {
            session: self.session,
            snapshots,
            notices: self.inbox[0].notices.acknowledgement(),
        };
        seal(buffer, |out| receipt.write(out))
    }

    /// The ids of the entities that it knows, in rising order.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.view.by_id.rows().iter().map(|&(id, _)| id)
    }

    /// An entity's kind.
    pub fn kind(&self, id: u32) -> Option<&Kind> {
        self.view.kinds.get(self.view.get(id)?.kind)
    }

    /// An entity's newest fields.
    pub fn fields(&self, id: u32) -> Option<&Fields> {
        self.view.get(id).map(|entity| &entity.fields)
    }

    /// An entity's newest motion, and the tick before which it had that and its fields.
    pub fn newest(&self, id: u32) -> Option<(Tick, Motion)> {
        let &(tick, sample) = self.view.get(id)?.history.newest()?;
        Some((tick, sample.keyframe(tick).motion))
    }

    /// Where to draw an entity in the frame at `now`: between its snapshots, at the time of the
    /// [`timeline`](Self::timeline).
    pub fn pose(&self, id: u32, now: Duration) -> Option<WorldPose> {
        self.motion_at(id, now).map(|(shown, _)| shown.pose)
    }

    /// How fast that pose's position moves, in m/s, for animation and sound.
    pub fn velocity(&self, id: u32, now: Duration) -> Option<Vec3> {
        self.motion_at(id, now).map(|(_, velocity)| velocity)
    }

    /// Gives the server's time at which the entities are drawn, so that the host can draw other things at that time.
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    fn motion_at(&self, id: u32, now: Duration) -> Option<(Shown, Vec3)> {
        self.view.get(id)?.history.motion_at((self.timeline.time(now)?, 0.0), self.config.dt())
    }
}

impl<Kind, Fields> View<'_, Kind, Fields>
where
    Kind: PartialEq + Serialize + DeserializeOwned,
    Fields: DeserializeOwned,
{
    fn get(&self, id: u32) -> Option<&Entity<Fields>> {
        self.slots[self.slot_of_id[self.by_id.slot_of(id)? as usize] as usize].as_ref()
    }

    /// Applies one snapshot's notices, and returns whether all made sense. One that does not is skipped.
    fn take_notices(
        &mut self,
        mut from: Reader<'_>,
        kind: &mut KindBytes,
        report: &mut impl FnMut(ReplicaEvent),
    ) -> bool {
        let (Ok(tick), mut is_read) = (from.take(), true) else { return false };
        while !from.is_empty() {
            let Ok(notice) = Notice::read(&mut from) else { return false };
            let taken = self.take_notice(tick, notice, kind);
            is_read &= taken.map(|event| event.map(&mut *report)).is_ok();
        }
        is_read
    }

    fn take_notice(
        &mut self,
        tick: Tick,
        (notice, bytes): (Notice, &[u8]),
        kind: &mut KindBytes,
    ) -> Result<Option<ReplicaEvent>, PacketError> {
        const SENSELESS: PacketError = PacketError::Malformed("notice");
        match notice {
            Notice::Kind { offset, slot } => {
                add_piece(kind, offset, bytes)?;
                let Some(slot) = slot.map(|slot| slot as usize) else { return Ok(None) };
                // If this one cannot be read, its entities must not get the kind that was there.
                self.kinds.forget(slot);
                require(self.kinds.put_encoded(slot, Reader::new(kind)) == Ok(true), "kind")
                    .map(|()| None)
            }
            Notice::Enter { id: ticket, slot: kind, sample, .. } => {
                let (mut from, kind) = (Reader::new(bytes), kind as usize);
                let id = from.value("entity")?;
                let cut = fields::Fields::default().changed_by(from.rest())?;
                let is_new = self.by_ticket.slot_of(ticket.0).or(self.by_id.slot_of(id)).is_none();
                let fields = cut.value().filter(|_| is_new && self.kinds.get(kind).is_some());
                let mut entity = Entity {
                    id,
                    kind,
                    history: History::new(),
                    fields: fields.ok_or(SENSELESS)?,
                    cut,
                };
                entity.history.push(tick, sample);
                let (slot, row) =
                    self.by_ticket.insert(ticket.0).zip(self.by_id.insert(id)).ok_or(SENSELESS)?;
                (self.slots[slot as usize], self.slot_of_id[row as usize]) = (Some(entity), slot);
                self.kinds.acquire(kind);
                Ok(Some(ReplicaEvent::Entered(id)))
            }
            Notice::Leave { id: ticket, .. } => self.remove(ticket.0).map(Some).ok_or(SENSELESS),
            Notice::Refit { .. } => Err(SENSELESS),
        }
    }

    fn remove(&mut self, ticket: u32) -> Option<ReplicaEvent> {
        let entity = self.slots[self.by_ticket.remove(ticket)? as usize].take()?;
        self.by_id.remove(entity.id);
        self.kinds.release(entity.kind);
        Some(ReplicaEvent::Left(entity.id))
    }

    /// `None` if the fields cannot be read. An update that has overtaken its entity's notice is passed over.
    fn update(&mut self, tick: Tick, seen_update: &SeenUpdate<'_>, dt: f32) -> Option<()> {
        let slot = self.by_ticket.slot_of(seen_update.id.0);
        let Some(entity) = slot.and_then(|slot| self.slots[slot as usize].as_mut()) else {
            return Some(());
        };
        let Some(sample) = entity.history.decode(tick, &seen_update.delta, dt) else {
            return Some(());
        };
        // Later deltas build on the sample and the bytes, whether or not those can be read as fields.
        entity.history.push(tick, sample);
        if let Some(change) = seen_update.details {
            entity.cut = entity.cut.changed_by(change).ok()?;
            entity.fields = entity.cut.value()?;
        }
        Some(())
    }
}

impl<Kind, Fields> fmt::Debug for Replica<'_, Kind, Fields> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replica").field("config", &self.config).finish_non_exhaustive()
    }
}
