//! Saved servers

use std::ffi::c_void;

use backspin::net::SavedServer;

use super::server::BsServer;
use crate::boundary::*;
use crate::world::level::BsLevel;

/// What a saved server is of.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsSavedServerInfo {
    /// The size of this struct.
    pub size: u32,
    /// The simulation revision that saved it. The match goes on bit for bit only if that is this library's.
    pub revision: u32,
    /// Its game's identity.
    pub game_identity: u64,
    /// Its level's digest.
    pub level_digest: u64,
}

impl Growable for BsSavedServerInfo {}

/// Writes the match in `level` and its peers, between any two ticks. The bytes hold every secret of the match.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_save(
    server: Ref<BsServer>,
    level: Ref<BsLevel>,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        let (server, level) = (server.read()?, level.read()?);
        let needed = server.saved_len();
        len.fill(|| narrow(needed, "the saved server"))?;
        Ok(server.save(&level, buffer.buffer(capacity, needed)?).map(drop)?)
    })
}

/// Checks what `bs_server_save` wrote, and says which game and level it is of.
#[unsafe(no_mangle)]
pub extern "C" fn bs_saved_server_info(
    saved: In<c_void>,
    len: u32,
    info: Out<BsSavedServerInfo>,
    size: u32,
) -> BsStatus {
    guard(|| {
        let saved = SavedServer::open(saved.bytes(len, "saved server")?)?;
        info.fill_sized(size, || {
            Ok(BsSavedServerInfo {
                size,
                revision: saved.revision(),
                game_identity: saved.game_identity(),
                level_digest: saved.level_digest(),
            })
        })
    })
}

/// Makes a new server go on with a saved match. Each peer is back under its id and with its body, and waits for
/// a new client. Another game, level or world settings give `BS_ERROR_MISMATCH`, unless it `is_migration`. A
/// server that has had a body, a peer, a tick or a recording gives `BS_ERROR_STATE`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_restore(
    server: Mut<BsServer>,
    saved: In<c_void>,
    len: u32,
    level: Ref<BsLevel>,
    is_migration: BsBool,
) -> BsStatus {
    guard(|| {
        let saved = SavedServer::open(saved.bytes(len, "saved server")?)?;
        Ok(server.write()?.restore(&saved.with_migration(is_migration != 0), &*level.read()?)?)
    })
}
