//! The server

use std::ffi::c_void;

use backspin::math::{Position, WorldPose};
use backspin::net::ServerError::{self, UnknownPeer};
use backspin::net::{PeerId, Server};
use backspin::world::BodyId;

use super::config::{BsCapacity, BsServerConfig};
use super::game::BsGame;
use super::workers::HostWorkers;
use crate::boundary::*;
use crate::parts::hull::BsVolume;
use crate::parts::interest::BsInterestStats;
use crate::world::bodies::BsBodyPose;
use crate::world::handle::BsWorld;
use crate::world::level::BsLevel;
use crate::world::queries::{BsFilter, BsHit};

/// Names one connection to a server. It is never valid again once removed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsPeerId {
    /// Below the server's capacity of peers, for the host's own table of addresses.
    pub index: u64,
    /// Tells it from the earlier peers that had this index.
    pub serial: u64,
}

impl BsPeerId {
    /// Fails if the id is stale, where Rust would answer a question with nothing.
    pub(super) fn on(self, server: &Server<'_, BsGame>) -> Outcome<PeerId> {
        server.peer_stats(self.into()).ok_or(ServerError::UnknownPeer)?;
        Ok(self.into())
    }
}

impl From<PeerId> for BsPeerId {
    fn from(peer: PeerId) -> Self {
        Self { index: peer.index() as u64, serial: peer.serial() }
    }
}

/// The authoritative side of a match. In each frame, hand it every datagram that has come in, advance
/// it, and poll it for datagrams until there is none.
pub struct BsServer;

impl Handle for BsServer {
    type Object = Server<'static, BsGame>;
}

/// Runs after each tick: the place to read events, make edits and give AIs their inputs. Do so through
/// this `server`, which is lent until the callback returns. The host's own handle is busy meanwhile.
pub type BsAfterTickFn = Option<extern "C-unwind" fn(user: *mut c_void, server: Mut<BsServer>)>;

/// Makes a server with an empty world and no peers. `config` and `capacity` may be null.
#[unsafe(export_name = "bs_server_create_abi2")]
pub extern "C" fn bs_server_create(
    game: In<BsGame>,
    config: In<BsServerConfig>,
    capacity: In<BsCapacity>,
    memory: In<BsMemory>,
    server: Out<Mut<BsServer>>,
) -> BsStatus {
    create(memory, server, |pool| {
        let (game, capacity, given) =
            (game.to_rust()?, capacity.to_rust()?, config.read_or_default()?);
        let mut server = Server::new_from(game, given.to_rust()?, capacity, pool)?;
        if given.workers.is_some() {
            server.set_workers(Some(pool.keep(HostWorkers(given.workers, given.workers_user))?));
        }
        Ok(server)
    })
}

/// Frees a server, without a word to its clients.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_destroy(server: Mut<BsServer>) -> BsStatus {
    server.destroy()
}

/// Runs the ticks that are due by `now`. The clock starts at the first `now`, and makes up at most a
/// quarter of a second. `after_tick`, and `ticks` for how many ran, may be null.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_advance(
    server: Mut<BsServer>,
    now: BsTime,
    level: Ref<BsLevel>,
    after_tick: BsAfterTickFn,
    user: *mut c_void,
    ticks: Out<u32>,
) -> BsStatus {
    guard(|| {
        ticks.fill_if_wanted(|| {
            let (mut server, level, mut count) = (server.write()?, level.read()?, 0);
            while server.step_if_due(duration(now), &level) {
                count += 1;
                if let Some(after_tick) = after_tick {
                    lend(&mut *server, |server| after_tick(user, server));
                }
            }
            Ok(count)
        })
    })
}

/// Runs exactly one tick, for a host whose own fixed loop runs at the tick rate.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_step(
    server: Mut<BsServer>,
    now: BsTime,
    level: Ref<BsLevel>,
) -> BsStatus {
    guard(|| {
        server.write()?.step(duration(now), &*level.read()?);
        Ok(())
    })
}

/// The true world, to read. It lasts as long as this `server` handle does.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_world(server: Ref<BsServer>, world: Out<Ref<BsWorld>>) -> BsStatus {
    guard(|| world.fill(|| server.alias()))
}

/// Lists where to draw every body in the frame at `now`, for a player on the server itself.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_poses(
    server: Ref<BsServer>,
    now: BsTime,
    poses: Out<BsBodyPose>,
    capacity: u32,
    count: Out<u32>,
) -> BsStatus {
    guard(|| poses.fill_list(capacity, count, server.read()?.poses(duration(now)).map(Into::into)))
}

/// Copies a body's game state.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_state(
    server: Ref<BsServer>,
    id: BodyId,
    state: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| server.read()?.state(id).ok_or_else(|| missing("body", id.0))?.write(state, len))
}

/// Copies a body's kind.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_kind(
    server: Ref<BsServer>,
    id: BodyId,
    kind: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| server.read()?.kind(id).ok_or_else(|| missing("body", id.0))?.write(kind, len))
}

/// Copies the data of the whole match.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_shared(
    server: Ref<BsServer>,
    shared: Out<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| server.read()?.shared().write(shared, len))
}

/// A hash of the world, every game state and the shared data.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_digest(server: Ref<BsServer>, digest: Out<u64>) -> BsStatus {
    guard(|| digest.fill(|| Ok(server.read()?.digest())))
}

/// How often the rules left a state that gave an invalid body, and the change was undone. Anything but
/// zero is a fault in the game.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_undone_changes(server: Ref<BsServer>, count: Out<u64>) -> BsStatus {
    guard(|| count.fill(|| Ok(server.read()?.undone_changes())))
}

/// Gives `BS_OK` if no change has been undone. Otherwise the message names the body of the latest, and
/// what was wrong.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_last_undone_change(server: Ref<BsServer>) -> BsStatus {
    guard(|| match server.read()?.last_undone_change() {
        Some((id, cause)) => {
            Err(invalid(format_args!("a change to body {id} was undone: {cause}")))
        }
        None => Ok(()),
    })
}

/// What the area of interest did for the last snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_interest_stats(
    server: Ref<BsServer>,
    stats: Out<BsInterestStats>,
    size: u32,
) -> BsStatus {
    guard(|| stats.fill_sized(size, || Ok(server.read()?.interest_stats().into())))
}

/// Where a peer saw a body when it gave its input for the last tick: lag compensation.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_rewind_pose(
    server: Ref<BsServer>,
    peer: BsPeerId,
    id: BodyId,
    pose: Out<WorldPose>,
) -> BsStatus {
    guard(|| {
        pose.fill(|| {
            server
                .read()?
                .rewind(peer.into())
                .ok_or(UnknownPeer)?
                .pose(id)
                .ok_or_else(|| missing("body", id.0))
        })
    })
}

/// As `bs_world_cast_ray`, with the bodies where a peer saw them.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_rewind_cast_ray(
    server: Ref<BsServer>,
    peer: BsPeerId,
    level: Ref<BsLevel>,
    from: Position,
    to: Position,
    filter: In<BsFilter>,
    hit: Out<BsHit>,
) -> BsStatus {
    hit.answer(|| {
        let (server, level) = (server.read()?, level.read()?);
        Ok(server.rewind(peer.into()).ok_or(UnknownPeer)?.cast_ray(
            &level,
            from,
            to,
            filter.within(server.world())?,
        )?)
    })
}

/// As `bs_world_sweep`, with the bodies where a peer saw them.
#[unsafe(no_mangle)]
#[allow(clippy::too_many_arguments)]
pub extern "C" fn bs_server_rewind_sweep(
    server: Ref<BsServer>,
    peer: BsPeerId,
    level: Ref<BsLevel>,
    volume: In<BsVolume>,
    from: WorldPose,
    to: Position,
    filter: In<BsFilter>,
    hit: Out<BsHit>,
) -> BsStatus {
    hit.answer(|| {
        let (server, level) = (server.read()?, level.read()?);
        let filter = filter.within(server.world())?;
        let rewind = server.rewind(peer.into()).ok_or(UnknownPeer)?;
        volume.with(|volume| Ok(rewind.sweep(&level, volume, from, to, filter)?))
    })
}

impl From<BsPeerId> for PeerId {
    fn from(peer: BsPeerId) -> Self {
        Self::from_parts(peer.index.try_into().unwrap_or(usize::MAX), peer.serial)
    }
}
