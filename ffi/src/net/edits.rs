//! A server's edits

use std::ffi::c_void;

use backspin::dynamics::Motion;
use backspin::math::Vec3;
use backspin::world::BodyId;

use super::game::{Input, Kind, Shared, State};
use super::server::BsServer;
use crate::boundary::*;

/// Adds a body, and reserves room for all that its quotas let it spawn. Ids count up from zero, and none is
/// issued twice. Those of the bodies that rules spawn are scattered from 2^31 up.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_spawn(
    server: Mut<BsServer>,
    kind: In<c_void>,
    kind_len: u32,
    state: In<c_void>,
    state_len: u32,
    motion: In<Motion>,
    id: Out<BodyId>,
) -> BsStatus {
    guard(|| {
        id.fill(|| {
            let (state, motion) = (State::read(state, state_len, "state")?, motion.read()?);
            let mut server = server.write()?;
            Kind::read(kind, kind_len, "kind", |kind| Ok(server.spawn(kind, state, motion)?))
        })
    })
}

/// Gives a body of the host's another kind and state, as when a ship is refitted. It keeps its id and its
/// driver, each point of it keeps its place and its velocity, and its quotas are full again. A client goes on
/// with the old kind until the new one has come, and then gives `BS_VIEW_EVENT_REFITTED`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_set_kind(
    server: Mut<BsServer>,
    id: BodyId,
    kind: In<c_void>,
    kind_len: u32,
    state: In<c_void>,
    state_len: u32,
) -> BsStatus {
    guard(|| {
        let (mut server, state) = (server.write()?, State::read(state, state_len, "state")?);
        Kind::read(kind, kind_len, "kind", |kind| Ok(server.set_kind(id, kind, state)?))
    })
}

/// Removes a body. A peer that drove it is left with none. The bodies that it has spawned stay.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_despawn(server: Mut<BsServer>, id: BodyId) -> BsStatus {
    guard(|| Ok(server.write()?.despawn(id)?))
}

/// Gives a body its input for the next tick, as an AI or a local player does.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_set_input(
    server: Mut<BsServer>,
    id: BodyId,
    input: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| Ok(server.write()?.set_input(id, Input::read(input, len, "input")?)?))
}

/// Queues an impulse through a body's centre of mass, in N s in the world frame.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_shove(server: Mut<BsServer>, id: BodyId, impulse: Vec3) -> BsStatus {
    guard(|| Ok(server.write()?.shove(id, impulse)?))
}

/// Starts a mover that waits for its trigger, as to open a door. On one that is under way it does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_trigger(server: Mut<BsServer>, id: BodyId) -> BsStatus {
    guard(|| Ok(server.write()?.trigger(id)?))
}

/// Sets a body's pose and velocities.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_set_motion(
    server: Mut<BsServer>,
    id: BodyId,
    motion: In<Motion>,
) -> BsStatus {
    guard(|| Ok(server.write()?.set_motion(id, motion.read()?)?))
}

/// Sets a body's motion and counts a teleport, so that clients do not glide there.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_teleport(
    server: Mut<BsServer>,
    id: BodyId,
    motion: In<Motion>,
) -> BsStatus {
    guard(|| Ok(server.write()?.teleport(id, motion.read()?)?))
}

/// Sets a body's game state, and describes the body anew from it.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_set_state(
    server: Mut<BsServer>,
    id: BodyId,
    state: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| Ok(server.write()?.set_state(id, State::read(state, len, "state")?)?))
}

/// Sets the data of the whole match, which starts as zeros.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_set_shared(
    server: Mut<BsServer>,
    shared: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| Ok(server.write()?.set_shared(Shared::read(shared, len, "shared data")?)?))
}
