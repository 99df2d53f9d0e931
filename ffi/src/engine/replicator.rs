//! The server's end of replication

use std::ffi::c_void;

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::math::Position;
use backspin::net::{MAX_DATAGRAM, ReplicationConfig, Replicator};

use crate::boundary::*;
use crate::net::game::{Kind, State};

/// The settings of a replicator and its replicas. Give all the same. Null stands for the defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsReplicationConfig {
    /// The size of this struct.
    pub size: u32,
    /// Ticks a second, from 20 to 240: 60.
    pub tick_rate: u32,
    /// Snapshots a second, from 1 to 240: 30.
    pub snapshot_rate: u32,
    /// The most that each peer is sent, from 16 kbit/s: 256.
    pub budget: u32,
    /// The longest datagram that the transport carries, from 512 bytes: 1,200.
    pub max_datagram: u32,
    /// How many entities there may be, up to 2^20: 1,024.
    pub entities: u32,
    /// How many of them one peer may know, up to 2^20: 1,024.
    pub known: u32,
    /// How many different kinds they may have, each of which takes 64 kB: 64.
    pub kinds: u32,
}

impl Growable for BsReplicationConfig {}

impl Default for BsReplicationConfig {
    fn default() -> Self {
        Self {
            size: 0,
            tick_rate: 60,
            snapshot_rate: 30,
            budget: 256,
            max_datagram: MAX_DATAGRAM as u32,
            entities: 1024,
            known: 1024,
            kinds: 64,
        }
    }
}

impl In<BsReplicationConfig> {
    pub(crate) fn to_rust(self) -> Outcome<ReplicationConfig> {
        let given = self.read_or_default()?;
        Ok(ReplicationConfig::new()
            .with_tick_rate(narrow(given.tick_rate, "the tick rate")?)
            .with_snapshot_rate(given.snapshot_rate)
            .with_budget(given.budget)
            .with_max_datagram(given.max_datagram as usize)
            .with_entities(given.entities as usize, given.known as usize)
            .with_kinds(given.kinds as usize))
    }
}

/// Sends the host's own entities to its peers. Each has an id, a kind that never changes, a motion and fields. Kinds
/// and fields are the host's structs, as a game's kinds and states are. Only the words of the fields that have changed
/// are sent.
pub struct BsReplicator;

impl Handle for BsReplicator {
    type Object = Replicator<'static, Kind, State>;
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replication_config_init(
    config: Out<BsReplicationConfig>,
    size: u32,
) -> BsStatus {
    config.init(size)
}

/// Makes a replicator for up to `peers` peers, which is at most 65,536.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replicator_create(
    config: In<BsReplicationConfig>,
    peers: u32,
    memory: In<BsMemory>,
    replicator: Out<Mut<BsReplicator>>,
) -> BsStatus {
    create(memory, replicator, |pool| {
        Ok(Replicator::new_from(config.to_rust()?, peers as usize, pool)?)
    })
}

/// Frees a replicator.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replicator_destroy(replicator: Mut<BsReplicator>) -> BsStatus {
    replicator.destroy()
}

/// Adds an entity. Its motion's velocity is that of its position.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replicator_spawn(
    replicator: Mut<BsReplicator>,
    id: u32,
    kind: In<c_void>,
    kind_len: u32,
    motion: In<Motion>,
    fields: In<c_void>,
    fields_len: u32,
) -> BsStatus {
    guard(|| {
        let (motion, fields) = (motion.read()?, State::read(fields, fields_len, "fields")?);
        Kind::read(kind, kind_len, "kind", |kind| {
            Ok(replicator.write()?.spawn(id, kind, motion, &fields)?)
        })
    })
}

/// Gives an entity its present motion and fields.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replicator_update(
    replicator: Mut<BsReplicator>,
    id: u32,
    motion: In<Motion>,
    fields: In<c_void>,
    fields_len: u32,
) -> BsStatus {
    guard(|| {
        Ok(replicator.write()?.update(
            id,
            motion.read()?,
            &State::read(fields, fields_len, "fields")?,
        )?)
    })
}

/// Says that an entity has jumped to the motion that it has at the next snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replicator_teleport(replicator: Mut<BsReplicator>, id: u32) -> BsStatus {
    guard(|| Ok(replicator.write()?.teleport(id)?))
}

/// Makes an entity gather priority this many times as fast as another at its distance, from 0.001 to 1,000.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replicator_set_importance(
    replicator: Mut<BsReplicator>,
    id: u32,
    importance: f32,
) -> BsStatus {
    guard(|| Ok(replicator.write()?.set_importance(id, importance)?))
}

/// Removes an entity, or gives `BS_NONE` if it was not there.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replicator_despawn(replicator: Mut<BsReplicator>, id: u32) -> BsStatus {
    guard(|| found(replicator.write()?.despawn(id).then_some(())))
}

/// Starts a connection with a new replica, in place of any that had the index `peer`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replicator_connect(replicator: Mut<BsReplicator>, peer: u32) -> BsStatus {
    guard(|| Ok(replicator.write()?.connect(peer as usize)?))
}

/// Ends a connection, or gives `BS_NONE` if there was none.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replicator_disconnect(replicator: Mut<BsReplicator>, peer: u32) -> BsStatus {
    guard(|| found(replicator.write()?.disconnect(peer as usize).then_some(())))
}

/// How many entities a peer may see that its last snapshot left out, because it knows as many as it may.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replicator_crowded_out(
    replicator: Ref<BsReplicator>,
    peer: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| count.fill(|| narrow(replicator.read()?.crowded_out(peer as usize), "the count")))
}

/// Takes in a datagram from a peer.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replicator_handle_packet(
    replicator: Mut<BsReplicator>,
    now: BsTime,
    peer: u32,
    datagram: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        let datagram = datagram.bytes(len, "datagram")?;
        Ok(replicator.write()?.handle_packet(duration(now), peer as usize, datagram)?)
    })
}

/// A peer's snapshot, or `BS_NONE` if none is due. Call it for each peer in each frame, once the entities stand as they
/// do before `tick`. The peer looks from `focus`, and is told only of the `count` entities that are `visible`.
/// `capacity` is at least `BS_MAX_DATAGRAM`.
#[unsafe(no_mangle)]
#[allow(clippy::too_many_arguments)]
pub extern "C" fn bs_replicator_write_snapshot(
    replicator: Mut<BsReplicator>,
    now: BsTime,
    tick: Tick,
    peer: u32,
    focus: Position,
    visible: In<u32>,
    count: u32,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        let view = (focus, visible.slice(count)?.iter().copied());
        let (inbox, bytes) = (buffer.inbox(capacity, MAX_DATAGRAM, len)?, &mut [0; MAX_DATAGRAM]);
        inbox.deliver(found(replicator.write()?.write_snapshot(
            duration(now),
            tick,
            peer as usize,
            view,
            bytes,
        )?)?)
    })
}
