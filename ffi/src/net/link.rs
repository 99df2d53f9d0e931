//! The simulated link

use std::ffi::c_void;

use backspin::net::{Link, LinkConfig, LinkSlot, MAX_DATAGRAM};

use crate::boundary::*;

/// How a link mistreats datagrams. The default, for which null stands too, is a perfect link.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsLinkConfig {
    /// The size of this struct.
    pub size: u32,
    /// Not used.
    pub padding: u32,
    /// One way, up to 60 s.
    pub delay: BsTime,
    /// Each delay varies evenly by up to this much either way.
    pub jitter: BsTime,
    /// Give each link its own, or they all lose the same datagrams.
    pub seed: u64,
    /// The share that are lost.
    pub loss: f32,
    /// The mean length of a run of losses, from 1 to 1e4.
    pub burst: f32,
    /// The share that arrive twice.
    pub duplication: f32,
    /// The share that are held back by another 50 ms.
    pub reordering: f32,
}

impl Growable for BsLinkConfig {}

impl Default for BsLinkConfig {
    fn default() -> Self {
        Self {
            size: 0,
            padding: 0,
            delay: 0,
            jitter: 0,
            seed: 0,
            loss: 0.0,
            burst: 1.0,
            duplication: 0.0,
            reordering: 0.0,
        }
    }
}

impl In<BsLinkConfig> {
    pub(crate) fn to_rust(self) -> Outcome<LinkConfig> {
        let given = self.read_or_default()?;
        Ok(LinkConfig::new()
            .with_delay(duration(given.delay))
            .with_jitter(duration(given.jitter))
            .with_seed(given.seed)
            .with_loss(given.loss)
            .with_burst(given.burst)
            .with_duplication(given.duplication)
            .with_reordering(given.reordering))
    }
}

/// One direction of a bad network, for tests.
pub struct BsLink;

impl Handle for BsLink {
    type Object = Link<'static>;
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn bs_link_config_init(config: Out<BsLinkConfig>, size: u32) -> BsStatus {
    config.init(size)
}

/// Makes a link that holds `capacity` datagrams in flight.
#[unsafe(export_name = "bs_link_create_abi2")]
pub extern "C" fn bs_link_create(
    config: In<BsLinkConfig>,
    capacity: u32,
    memory: In<BsMemory>,
    link: Out<Mut<BsLink>>,
) -> BsStatus {
    create(memory, link, |pool| {
        Ok(Link::new_in(config.to_rust()?, pool.slots(capacity as usize, || LinkSlot::EMPTY)?)?)
    })
}

/// Frees a link.
#[unsafe(no_mangle)]
pub extern "C" fn bs_link_destroy(link: Mut<BsLink>) -> BsStatus {
    link.destroy()
}

/// Changes the conditions for datagrams sent from now on. The seed stays.
#[unsafe(no_mangle)]
pub extern "C" fn bs_link_set_config(link: Mut<BsLink>, config: In<BsLinkConfig>) -> BsStatus {
    guard(|| Ok(link.write()?.set_config(config.to_rust()?)?))
}

/// Puts a datagram on the link. Like a router, it drops one that is too long or finds it full.
#[unsafe(no_mangle)]
pub extern "C" fn bs_link_send(
    link: Mut<BsLink>,
    now: BsTime,
    datagram: In<c_void>,
    len: u32,
) -> BsStatus {
    guard(|| {
        link.write()?.send(duration(now), datagram.bytes(len, "datagram")?);
        Ok(())
    })
}

/// The next datagram that has arrived by `now`, or `BS_NONE`. `capacity` is at least `BS_MAX_DATAGRAM`.
#[unsafe(no_mangle)]
pub extern "C" fn bs_link_receive(
    link: Mut<BsLink>,
    now: BsTime,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        buffer
            .inbox(capacity, MAX_DATAGRAM, len)?
            .deliver(found(link.write()?.receive(duration(now)))?)
    })
}

/// How many datagrams were dropped for being too long or finding the link full.
#[unsafe(no_mangle)]
pub extern "C" fn bs_link_overflowed(link: Ref<BsLink>, count: Out<u64>) -> BsStatus {
    guard(|| count.fill(|| Ok(link.read()?.overflowed())))
}
