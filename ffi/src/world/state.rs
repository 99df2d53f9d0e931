//! The world as a whole

use std::ffi::c_void;

use backspin::Tick;
use backspin::world::World;

use super::config::BsWorldConfig;
use super::handle::BsWorld;
use super::level::BsLevel;
use crate::boundary::*;
use crate::net::client::BsClient;
use crate::net::server::BsServer;
use crate::replay::playback::BsPlayback;

impl Ref<BsWorld> {
    /// Reads a world, whoever owns it.
    pub(crate) fn with<R>(&self, read: impl FnOnce(&World<'_>) -> Outcome<R>) -> Outcome<R> {
        if let Some(server) = self.original::<BsServer>()? {
            read(server.read()?.world())
        } else if let Some(client) = self.original::<BsClient>()? {
            read(client.read()?.world())
        } else if let Some(playback) = self.original::<BsPlayback>()? {
            read(playback.read()?.world())
        } else {
            read(&*self.read()?)
        }
    }
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_config_init(config: Out<BsWorldConfig>, size: u32) -> BsStatus {
    config.init(size)
}

/// Makes an empty world with room for so many `bodies`, and so many `parts` slots for compounds, hulls,
/// movers and joints, each up to 1,048,576. `config` may be null.
#[unsafe(export_name = "bs_world_create_abi2")]
pub extern "C" fn bs_world_create(
    config: In<BsWorldConfig>,
    bodies: u32,
    parts: u32,
    memory: In<BsMemory>,
    world: Out<Mut<BsWorld>>,
) -> BsStatus {
    create(memory, world, |pool| {
        Ok(World::new_from(config.to_rust()?, bodies as usize, parts as usize, pool)?)
    })
}

/// Frees a world that `bs_world_create` made.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_destroy(world: Mut<BsWorld>) -> BsStatus {
    world.destroy()
}

/// Advances every body by one tick, and uses up the pushes that were queued.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_step(world: Mut<BsWorld>, level: Ref<BsLevel>) -> BsStatus {
    guard(|| {
        world.write()?.step(&*level.read()?);
        Ok(())
    })
}

/// The next tick to be run.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_tick(world: Ref<BsWorld>, tick: Out<Tick>) -> BsStatus {
    guard(|| tick.fill(|| world.with(|world| Ok(world.tick()))))
}

/// Sets the next tick to be run.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_set_tick(world: Mut<BsWorld>, tick: Tick) -> BsStatus {
    guard(|| world.write().map(|mut world| world.set_tick(tick)))
}

/// Writes the settings, the tick and every body. A rolling ball takes about 80 bytes. Equal worlds
/// give equal bytes, on every platform.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_save(
    world: Ref<BsWorld>,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        world.with(|world| {
            let needed = world.saved_len();
            len.fill(|| narrow(needed, "the saved world"))?;
            Ok(world.save(buffer.buffer(capacity, needed)?).map(drop)?)
        })
    })
}

/// Makes this world the one that was saved. From then on it steps bit for bit as that one did.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_restore(world: Mut<BsWorld>, saved: In<c_void>, len: u32) -> BsStatus {
    guard(|| Ok(world.write()?.restore(saved.bytes(len, "saved world")?)?))
}

/// A hash of everything that `bs_world_save` writes.
#[unsafe(no_mangle)]
pub extern "C" fn bs_world_digest(world: Ref<BsWorld>, digest: Out<u64>) -> BsStatus {
    guard(|| digest.fill(|| world.with(|world| Ok(world.digest()))))
}
