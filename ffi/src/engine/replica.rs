//! The client's end of replication

use std::ffi::c_void;

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::math::{Vec3, WorldPose};
use backspin::net::{MAX_DATAGRAM, Replica, ReplicaEvent};

use super::replicator::BsReplicationConfig;
use crate::boundary::*;
use crate::net::game::{Kind, State};

/// Hears that an entity has been spawned or come into view, or else that it has gone. The replica is busy, so read the
/// entity once the call has returned.
pub type BsReplicaEventFn =
    Option<extern "C-unwind" fn(user: *mut c_void, id: u32, has_entered: BsBool)>;

/// What a client knows of a replicator's entities.
pub struct BsReplica;

impl Handle for BsReplica {
    type Object = Replica<'static, Kind, State>;
}

fn known<T>(value: Option<T>, id: u32) -> Outcome<T> {
    value.ok_or_else(|| missing("entity", id))
}

/// Makes a replica for one connection.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replica_create(
    config: In<BsReplicationConfig>,
    memory: In<BsMemory>,
    replica: Out<Mut<BsReplica>>,
) -> BsStatus {
    create(memory, replica, |pool| Ok(Replica::new_from(config.to_rust()?, pool)?))
}

/// Frees a replica.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replica_destroy(replica: Mut<BsReplica>) -> BsStatus {
    replica.destroy()
}

/// Takes in a datagram from the replicator. `report` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replica_handle_packet(
    replica: Mut<BsReplica>,
    now: BsTime,
    datagram: In<c_void>,
    len: u32,
    report: BsReplicaEventFn,
    user: *mut c_void,
) -> BsStatus {
    let report = |event| match (report, event) {
        (Some(report), ReplicaEvent::Entered(id)) => report(user, id, 1),
        (Some(report), ReplicaEvent::Left(id)) => report(user, id, 0),
        _ => {}
    };
    guard(|| {
        Ok(replica.write()?.handle_packet(
            duration(now),
            datagram.bytes(len, "datagram")?,
            report,
        )?)
    })
}

/// A datagram for the replicator, or `BS_NONE`. `capacity` is at least `BS_MAX_DATAGRAM`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replica_poll_transmit(
    replica: Mut<BsReplica>,
    now: BsTime,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        let inbox = buffer.inbox(capacity, MAX_DATAGRAM, len)?;
        inbox.deliver(found(replica.write()?.poll_transmit(duration(now), &mut [0; MAX_DATAGRAM]))?)
    })
}

/// Lists the ids of the entities that it knows, in rising order.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replica_entities(
    replica: Ref<BsReplica>,
    ids: Out<u32>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| ids.fill_list(capacity, count, replica.read()?.entities()))
}

/// Copies an entity's kind.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replica_kind(
    replica: Ref<BsReplica>,
    id: u32,
    kind: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| known(replica.read()?.kind(id), id)?.write(kind, len))
}

/// Copies an entity's newest fields.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replica_fields(
    replica: Ref<BsReplica>,
    id: u32,
    fields: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| known(replica.read()?.fields(id), id)?.write(fields, len))
}

/// An entity's newest motion, and the tick before which it had that and its fields. `tick` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replica_newest(
    replica: Ref<BsReplica>,
    id: u32,
    motion: Out<Motion>,
    tick: Out<Tick>,
) -> BsStatus {
    guard(|| {
        let newest = known(replica.read()?.newest(id), id)?;
        motion.check().and_then(|()| tick.fill_if_wanted(|| Ok(newest.0)))?;
        motion.fill(|| Ok(newest.1))
    })
}

/// Where to draw an entity in the frame at `now`, and how fast that moves, in m/s. `velocity` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn bs_replica_pose(
    replica: Ref<BsReplica>,
    id: u32,
    now: BsTime,
    pose: Out<WorldPose>,
    velocity: Out<Vec3>,
) -> BsStatus {
    guard(|| {
        let (replica, now) = (replica.read()?, duration(now));
        pose.check()
            .and_then(|()| velocity.fill_if_wanted(|| known(replica.velocity(id, now), id)))?;
        pose.fill(|| known(replica.pose(id, now), id))
    })
}
