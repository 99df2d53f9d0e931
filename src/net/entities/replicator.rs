//! The server's end of replication.

use core::fmt;
use core::marker::PhantomData;
use core::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::ReplicationConfig;
use super::entity_table::EntityTable;
use super::fields::{self, MAX_CHANGE_LEN, MAX_FIELDS_LEN};
use super::header::{Receipt, SnapshotHeader};
use super::viewer::{Known, LEAVING_LEN, Mark, ViewState, Viewer};
use crate::dynamics::Motion;
use crate::game::check_encoding;
use crate::invalid::Allowed;
use crate::math::Position;
use crate::net::peer_table::PeerTable;
use crate::net::replication::frame::FrameSender;
use crate::net::replication::kinds::{KnownKind, KnownKinds};
use crate::net::replication::rank::Rank;
use crate::net::replication::seen::{Packing, Updates};
use crate::net::transport::channel::Room;
use crate::net::transport::downlink::Downlink;
use crate::net::transport::envelope::seal;
use crate::net::transport::pacer::snapshot_interval;
use crate::net::{MAX_DATAGRAM, PartError};
use crate::storage::{Source, Storage};
use crate::{InvalidValue, Tick};

const IMPORTANCE: Allowed = Allowed(1e-3..=1e3, "from 0.001 to 1,000");
/// The most bytes by which one snapshot's notices can go past their room.
const NOTICE_OVERRUN: usize = LEAVING_LEN + MAX_CHANGE_LEN + 128;

/// Sends the host's own entities to its peers. Each has an id, a `Kind` that never changes, a motion and `Fields`.
///
/// A peer is sent each kind once, and of motions and fields only what it lacks. Within its budget, near entities
/// are updated more often than far ones, and none starves. Motions are rounded to 1 mm and 0.3°.
///
/// ```
/// use backspin::net::{MAX_DATAGRAM, Replica, ReplicationConfig, Replicator};
/// use backspin::{Tick, dynamics::Motion, math::Vec3};
/// use core::time::Duration;
///
/// // The kind is a model's number, and the fields are health and ammunition.
/// let mut replicator = Replicator::<u8, (u16, u8)>::new(ReplicationConfig::new(), 1)?;
/// let mut replica = Replica::<u8, (u16, u8)>::new(ReplicationConfig::new())?;
/// replicator.connect(0)?;
/// replicator.spawn(7, 3, Motion::at(Vec3::X), &(100, 30))?;
///
/// let mut buffer = [0; MAX_DATAGRAM];
/// for tick in 0..10 {
///     let now = Duration::from_secs(1) * tick / 60;
///     replicator.update(7, Motion::at(Vec3::X), &(100, 30 - (tick as u8).min(5)))?;
///     if let Some(datagram) = replicator.write_snapshot(now, Tick(tick), 0, (Vec3::ZERO, [7]), &mut buffer)? {
///         replica.handle_packet(now, datagram, |event| println!("{event:?}"))?;
///     }
///     if let Some(datagram) = replica.poll_transmit(now, &mut buffer) {
///         replicator.handle_packet(now, 0, datagram)?;
///     }
/// }
/// assert_eq!((replica.kind(7), replica.fields(7)), (Some(&3), Some(&(100, 25))));
/// # Ok::<(), backspin::net::PartError>(())
/// ```
pub struct Replicator<'a, Kind, Fields> {
    config: ReplicationConfig,
    entity_table: EntityTable<'a, Kind>,
    peers: PeerTable<'a, Peer>,
    /// Each peer has a run of each of these.
    known: Storage<'a, Known>,
    known_kinds: Storage<'a, KnownKind>,
    /// Scratch, with one of each for each entity.
    marks: Storage<'a, Mark>,
    ranks: Storage<'a, Rank>,
    /// How many snapshots have been written, for all peers together.
    snapshots: u64,
    fields: PhantomData<fn(&Fields)>,
}

struct Peer {
    downlink: Downlink,
    notices: FrameSender,
    view: ViewState,
    packing: Packing,
}

#[cfg(feature = "alloc")]
impl<Kind, Fields> Replicator<'static, Kind, Fields>
where
    Kind: PartialEq + Serialize + DeserializeOwned,
{
    /// A replicator for up to `peers` peers, which is at most 65,536. Each takes 36 kB besides what it knows.
    ///
    /// # Errors
    /// If a setting is out of range, or there is not enough memory.
    pub fn new(config: ReplicationConfig, peers: usize) -> Result<Self, PartError> {
        Self::from_source(config, peers, &mut crate::storage::Heap)
    }
}

impl<'a, Kind: PartialEq + Serialize + DeserializeOwned, Fields> Replicator<'a, Kind, Fields> {
    /// As [`Replicator::new`], with memory from a lender.
    ///
    /// # Errors
    /// If a setting is out of range, or the lender has no room.
    pub fn new_from(
        config: ReplicationConfig,
        peers: usize,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, PartError> {
        Self::from_source(config, peers, lender)
    }

    fn from_source(
        config: ReplicationConfig,
        peers: usize,
        source: &mut impl Source<'a>,
    ) -> Result<Self, PartError> {
        config.check()?;
        let table = PeerTable::new(peers, source)?;
        let assemble = || {
            Some(Self {
                config,
                entity_table: EntityTable::new(&config, source)?,
                peers: table,
                known: source.take(peers.checked_mul(config.known)?, || Known::EMPTY)?,
                known_kinds: source.take(peers.checked_mul(config.kinds)?, || KnownKind::EMPTY)?,
                marks: source.take(config.entities, Mark::default)?,
                ranks: source.take(config.entities, || Rank::EMPTY)?,
                snapshots: 0,
                fields: PhantomData,
            })
        };
        assemble().ok_or(PartError::OutOfMemory)
    }
}

impl<Kind, Fields> Replicator<'_, Kind, Fields>
where
    Kind: PartialEq + Serialize + DeserializeOwned,
    Fields: Serialize + DeserializeOwned,
{
    /// Adds an entity. Its motion's velocity is that of its position. A kind may take 64,000 bytes in postcard.
    ///
    /// # Errors
    /// If the id is taken, there is no room for the entity or its kind, or a value is out of range or too long.
    pub fn spawn(
        &mut self,
        id: u32,
        kind: Kind,
        motion: Motion,
        fields: &Fields,
    ) -> Result<(), PartError> {
        let cut = fields::Fields::of(fields)?;
        check_encoding::<_, MAX_FIELDS_LEN>(fields, "fields")?;
        self.entity_table.spawn(id, kind, motion, cut)
    }

    /// Gives an entity its present motion and fields. What has not changed costs no bytes. But where a list or an
    /// enum changes its length, the fields after it are sent again, so put those last.
    ///
    /// # Errors
    /// If there is no such entity, or a value is out of range or too long.
    pub fn update(&mut self, id: u32, motion: Motion, fields: &Fields) -> Result<(), PartError> {
        motion.check()?;
        let (fields, sampling) =
            (fields::Fields::of(fields)?, self.entity_table.samplings.newest + 1);
        let entity = self.entity_table.get_mut(id)?;
        entity.motion = motion;
        entity.has_new_fields |= entity.tracked_fields.update(fields, sampling);
        Ok(())
    }

    /// Says that an entity has jumped to the motion that it has at the next snapshot, so that nobody draws it gliding
    /// there.
    ///
    /// # Errors
    /// If there is no such entity.
    pub fn teleport(&mut self, id: u32) -> Result<(), PartError> {
        self.entity_table
            .get_mut(id)
            .map(|entity| entity.teleports = entity.teleports.wrapping_add(1))
    }

    /// Makes an entity gather priority this many times as fast as another at its distance, from 0.001 to 1,000.
    ///
    /// # Errors
    /// If there is no such entity, or the factor is out of range.
    pub fn set_importance(&mut self, id: u32, importance: f32) -> Result<(), PartError> {
        IMPORTANCE.check("importance", importance)?;
        self.entity_table.get_mut(id).map(|entity| entity.importance = importance)
    }

    /// Removes an entity, and says whether it was there. Its id may be used again at once.
    pub fn despawn(&mut self, id: u32) -> bool {
        self.entity_table.despawn(id)
    }

    /// Starts a connection, in place of any that had the index `peer`. A replica that was in use starts afresh.
    ///
    /// # Errors
    /// If the index is not under the number of peers.
    pub fn connect(&mut self, peer: usize) -> Result<(), PartError> {
        let mut downlink = Downlink::NEW;
        downlink.max_datagram = self.config.max_datagram;
        let (notices, view) = (FrameSender::NEW, ViewState::default());
        self.peers.connect(peer, Peer { downlink, notices, view, packing: Packing::NEW })?;
        self.known_kinds[peer * self.config.kinds..][..self.config.kinds].fill(KnownKind::EMPTY);
        Ok(())
    }

    /// Ends a connection, and says whether there was one.
    pub fn disconnect(&mut self, peer: usize) -> bool {
        self.peers.disconnect(peer)
    }

    /// How many entities a peer may see that its last snapshot left out, because it knows as many as it may.
    pub fn crowded_out(&self, peer: usize) -> usize {
        self.peers.get(peer).map_or(0, |peer| peer.view.crowded_out)
    }

    /// Takes in a datagram from a peer. One that is late or repeated is accepted, and does no harm.
    ///
    /// # Errors
    /// If the peer is not connected or the datagram is refused, which changes nothing.
    pub fn handle_packet(
        &mut self,
        now: Duration,
        peer: usize,
        datagram: &[u8],
    ) -> Result<(), PartError> {
        self.peers.get_mut(peer)?;
        let receipt = Receipt::read(&self.config, datagram)?;
        let peer = self.peers.claim(peer, receipt.session, now)?;
        peer.downlink.acks.check(&receipt.snapshots)?;
        peer.notices.check_acknowledgement(receipt.notices)?;
        peer.downlink.acknowledge(&receipt.snapshots, now, self.config.budget());
        peer.notices.acknowledge(receipt.notices);
        Ok(())
    }

    /// Writes a peer's snapshot into `buffer`, if one is due. Call it for each peer in each frame, once the entities
    /// stand as they do before `tick`.
    ///
    /// The peer looks from `focus`, and is told only of the entities whose ids are `visible`, such as those that
    /// [`Interest::visible`](crate::interest::Interest::visible) gives. Other ids are passed over.
    ///
    /// # Errors
    /// If the peer is not connected, the focus is out of range, or the tick has gone back.
    pub fn write_snapshot<'b>(
        &mut self,
        now: Duration,
        tick: Tick,
        peer: usize,
        (focus, visible): (impl Into<Position>, impl IntoIterator<Item = u32>),
        buffer: &'b mut [u8; MAX_DATAGRAM],
    ) -> Result<Option<&'b [u8]>, PartError> {
        let focus = focus.into().checked("focus")?;
        let session = self.peers.session(peer, now)?;
        self.sample_if_due(tick)?;
        let (config, entity_table, index) = (&self.config, &self.entity_table, peer);
        let Peer { downlink, notices, view, packing } = self.peers.get_mut(peer)?;
        let Some((usual, most)) = downlink.take_turn(config.budget()) else { return Ok(None) };

        let kinds = &mut self.known_kinds[index * config.kinds..][..config.kinds];
        let mut viewer = Viewer {
            entity_table,
            state: view,
            known: &mut self.known[index * config.known..][..config.known],
            kinds: KnownKinds::new(kinds, &entity_table.kinds, u32::MAX),
            change: [0; MAX_CHANGE_LEN],
        };
        self.snapshots += 1;
        let marks = (&mut *self.marks, self.snapshots);
        let newcomers = viewer.look((focus, visible.into_iter()), marks, &mut self.ranks);
        let header = SnapshotHeader {
            session,
            number: downlink.acks.next,
            tick: entity_table.samplings.tick(),
        };
        // Newcomers get half of the room, and copies of their notices half of the rest.
        let room = (usual / 2).saturating_sub(notices.backlog() + notices.overdue());
        if viewer.has_news(newcomers, room) && notices.room() >= room + NOTICE_OVERRUN {
            let _ = notices.push(|out| {
                out.put(&header.tick);
                viewer.write_notices(newcomers, room, out);
            });
        }

        let datagram = seal(&mut buffer[..config.max_datagram], |out| {
            header.write(config, out);
            downlink.acks.note_sent(entity_table.samplings.newest, now);
            downlink.note_update(now);
            let limit = packing.room_before(config.max_datagram, MAX_CHANGE_LEN);
            let [new, repeated] =
                [most, usual * 3 / 4].map(|len| len.min(limit).saturating_sub(out.len()));
            notices.write_segment(downlink.conditions(now), Room { new, repeated }, out);
            let (samplings, room) = (&entity_table.samplings, usual.saturating_sub(out.len()));
            let updates =
                Updates { samplings, acks: &downlink.acks, frames: notices, dt: config.dt() };
            let due = viewer.due(&updates, &mut self.ranks);
            out.fill(|buffer| updates.write(&mut viewer, due, packing, (buffer, room)).1);
        });
        Ok(datagram.inspect(|datagram| downlink.spend(datagram.len())))
    }

    fn sample_if_due(&mut self, tick: Tick) -> Result<(), InvalidValue> {
        let (config, samplings) = (&self.config, &self.entity_table.samplings);
        let interval = snapshot_interval(config.tick_rate, config.snapshot_rate) as i32;
        let age = if samplings.newest == 0 { interval } else { tick.since(samplings.tick()) };
        InvalidValue::require(age >= 0, "a snapshot's tick", "no earlier than the last one's")?;
        if age >= interval {
            self.entity_table.sample(tick);
            self.peers.iter_mut().for_each(|peer| peer.downlink.schedule_snapshot(config.budget()));
        }
        Ok(())
    }
}

impl<Kind, Fields> fmt::Debug for Replicator<'_, Kind, Fields> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replicator").field("config", &self.config).finish_non_exhaustive()
    }
}
