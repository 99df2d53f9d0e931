//! The settings of a match

use backspin::Tick;
use backspin::net::{Capacity, ClientConfig, ServerConfig};

use super::workers::BsWorkersFn;
use crate::boundary::*;
use crate::parts::interest_settings::BsInterestConfig;
use crate::world::config::BsWorldConfig;

/// The most bytes in a datagram.
pub const BS_MAX_DATAGRAM: u32 = 1200;
/// How much a server, a client or a playback has room for. One value can serve all three, and null
/// stands for the defaults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsCapacity {
    /// The size of this struct.
    pub size: u32,
    /// In the server's world, with all that their quotas reserve: 256.
    pub bodies: u32,
    /// On the server: 16.
    pub peers: u32,
    /// The bodies that one peer knows at a time: 256.
    pub visible: u32,
    /// The different kinds that are in use at once, with the game's child kinds, at 64 kB each: 64.
    pub kinds: u32,
    /// The part slots of all compounds, hulls, movers and joints: 4,096.
    pub parts: u32,
    /// The visible bodies that a client can predict: 256.
    pub predicted: u32,
    /// The jobs that a server with `workers` makes, from 1 to `BS_MAX_THREADS`: 1.
    pub threads: u32,
    /// The states that a playback keeps to rewind from. With none, each frame of a rewind costs a seek: 8.
    pub checkpoints: u32,
}

impl Growable for BsCapacity {}

impl Default for BsCapacity {
    fn default() -> Self {
        Self {
            size: 0,
            bodies: 256,
            peers: 16,
            visible: 256,
            kinds: 64,
            parts: 4096,
            predicted: 256,
            threads: 1,
            checkpoints: 8,
        }
    }
}

impl In<BsCapacity> {
    pub(crate) fn to_rust(self) -> Outcome<Capacity> {
        let given = self.read_or_default()?;
        Ok(Capacity::new()
            .with_bodies(given.bodies as usize)
            .with_peers(given.peers as usize)
            .with_visible(given.visible as usize)
            .with_predicted(given.predicted as usize)
            .with_threads(given.threads as usize)
            .with_checkpoints(given.checkpoints as usize)
            .with_kinds(given.kinds as usize)
            .with_parts(given.parts as usize))
    }
}

/// A server's settings. Null stands for the defaults. docs/tuning.md explains each.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsServerConfig {
    /// The size of this struct.
    pub size: u32,
    /// Snapshots a second, from 1 to 240: 30.
    pub snapshot_rate: u32,
    /// The most that each peer is sent, from 16 kbit/s up: 256.
    pub budget: u32,
    /// How near a body must be to be predicted before it can be met, in metres: infinity, which in a level
    /// of chunks means 50.
    pub prediction_range: f32,
    /// For how long a peer may be silent: 10 s.
    pub timeout: BsTime,
    /// How far back lag compensation goes: 500 ms.
    pub max_rewind: BsTime,
    /// The tick at which the match starts: 0.
    pub first_tick: Tick,
    /// Not used.
    pub padding: u32,
    /// Every client must have the same. Null stands for the defaults.
    pub world: In<BsWorldConfig>,
    /// If null, neither distance nor walls hide a body.
    pub interest: In<BsInterestConfig>,
    /// Spreads the work for the peers over the host's threads, from which the game's callbacks are then
    /// called too. If null, the calling thread does it all. The datagrams are the same either way.
    pub workers: BsWorkersFn,
    /// Passed to `workers`, until the server is destroyed.
    pub workers_user: *mut std::ffi::c_void,
    /// The longest datagram that the transport carries, from 512 bytes: `BS_MAX_DATAGRAM`.
    pub max_datagram: u32,
    /// Not used.
    pub more_padding: u32,
}

impl Growable for BsServerConfig {}

impl Default for BsServerConfig {
    fn default() -> Self {
        Self {
            size: 0,
            snapshot_rate: 30,
            budget: 256,
            prediction_range: f32::INFINITY,
            timeout: 10 * BS_SECOND,
            max_rewind: 500 * BS_MILLISECOND,
            first_tick: Tick(0),
            padding: 0,
            world: In::default(),
            interest: In::default(),
            workers: None,
            workers_user: std::ptr::null_mut(),
            max_datagram: BS_MAX_DATAGRAM,
            more_padding: 0,
        }
    }
}

impl BsServerConfig {
    pub(crate) fn to_rust(self) -> Outcome<ServerConfig> {
        let config = ServerConfig::new()
            .with_snapshot_rate(self.snapshot_rate)
            .with_budget(self.budget)
            .with_max_datagram(self.max_datagram as usize)
            .with_prediction_range(self.prediction_range)
            .with_timeout(duration(self.timeout))
            .with_max_rewind(duration(self.max_rewind))
            .with_first_tick(self.first_tick)
            .with_world(self.world.to_rust()?);
        if self.interest.is_null() {
            return Ok(config);
        }
        Ok(config.with_interest(self.interest.read_sized()?.to_rust()))
    }
}

/// A client's settings. Null stands for the defaults. docs/tuning.md explains each.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsClientConfig {
    /// The size of this struct.
    pub size: u32,
    /// How many ticks early inputs should reach the server, from 1 to 16: 1.
    pub input_margin: u32,
    /// How many ticks an input waits before it acts, up to 16: 0.
    pub input_delay: u32,
    /// Not used.
    pub padding: u32,
    /// The time in which a correction fades to 37%: 100 ms.
    pub smoothing: BsTime,
    /// For how long the server may be silent: 10 s.
    pub timeout: BsTime,
    /// It must be the server's. Null stands for the defaults.
    pub world: In<BsWorldConfig>,
    /// Null. It keeps the struct free of padding where pointers are 4 bytes.
    pub reserved: *mut std::ffi::c_void,
    /// The longest datagram that the transport carries, from 512 bytes: `BS_MAX_DATAGRAM`.
    pub max_datagram: u32,
    /// How many ticks of all the predicted bodies may be replayed in a tick of time, from 4 up: 8.
    pub replay_rate: u32,
    /// Whether the bodies that are only seen are drawn in the present: no.
    pub is_extrapolating: BsBool,
    /// Not used.
    pub more_padding: u32,
}

impl Growable for BsClientConfig {}

impl Default for BsClientConfig {
    fn default() -> Self {
        Self {
            size: 0,
            input_margin: 1,
            input_delay: 0,
            padding: 0,
            smoothing: 100 * BS_MILLISECOND,
            timeout: 10 * BS_SECOND,
            world: In::default(),
            reserved: std::ptr::null_mut(),
            max_datagram: BS_MAX_DATAGRAM,
            replay_rate: 8,
            is_extrapolating: 0,
            more_padding: 0,
        }
    }
}

impl In<BsClientConfig> {
    pub(crate) fn to_rust(self) -> Outcome<ClientConfig> {
        let given = self.read_or_default()?;
        Ok(ClientConfig::new()
            .with_input_margin(given.input_margin)
            .with_input_delay(given.input_delay)
            .with_max_datagram(given.max_datagram as usize)
            .with_replay_rate(given.replay_rate)
            .with_extrapolation(given.is_extrapolating != 0)
            .with_smoothing(duration(given.smoothing))
            .with_timeout(duration(given.timeout))
            .with_world(given.world.to_rust()?))
    }
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_capacity_init(capacity: Out<BsCapacity>, size: u32) -> BsStatus {
    capacity.init(size)
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_server_config_init(config: Out<BsServerConfig>, size: u32) -> BsStatus {
    config.init(size)
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_client_config_init(config: Out<BsClientConfig>, size: u32) -> BsStatus {
    config.init(size)
}
