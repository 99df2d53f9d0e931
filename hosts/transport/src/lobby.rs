//! The queue for handshakes, which bounds what those without a token can cost the server.

use std::collections::{HashMap, VecDeque};
use std::net::{IpAddr, SocketAddr};
use std::time::Instant;

use quinn_proto::Incoming;

use crate::endpoint::{Endpoint, Link};

/// The most connections that are queued, have not shown a token, or are closing.
const MAX_STRANGERS: usize = 1024;
/// The same for one [`network`], so that it cannot take every place.
const MAX_STRANGERS_PER_NETWORK: usize = 256;
/// Each handshake costs a signature and a key exchange.
const HANDSHAKES_PER_FRAME: usize = 16;

#[derive(Default)]
pub(crate) struct Lobby {
    queue: VecDeque<Incoming>,
    strangers: usize,
    strangers_by_network: HashMap<IpAddr, usize>,
}

impl Lobby {
    /// Begins a frame, given the address of each accepted connection that is not a player's.
    pub(crate) fn recount(&mut self, accepted: impl Iterator<Item = SocketAddr>) {
        self.strangers = 0;
        self.strangers_by_network.clear();
        for address in accepted.chain(self.queue.iter().map(Incoming::remote_address)) {
            self.strangers += 1;
            *self.strangers_by_network.entry(network(address)).or_default() += 1;
        }
    }

    /// Queues a newcomer that has shown that it owns its address, and asks any other to show that. So a forged address
    /// costs no memory and no signature, and is sent less than the forger sent.
    pub(crate) fn enter(&mut self, endpoint: &mut Endpoint, incoming: Incoming) {
        if !incoming.remote_address_validated() {
            return endpoint.ask_for_proof(incoming);
        }
        let neighbours =
            self.strangers_by_network.entry(network(incoming.remote_address())).or_default();
        if self.strangers >= MAX_STRANGERS || *neighbours >= MAX_STRANGERS_PER_NETWORK {
            return endpoint.ignore(incoming);
        }
        *neighbours += 1;
        self.strangers += 1;
        self.queue.push_back(incoming);
    }

    /// Begins one frame's share of the handshakes.
    pub(crate) fn accept_some(&mut self, endpoint: &mut Endpoint, now: Instant) -> Vec<Link> {
        let share = self.queue.len().min(HANDSHAKES_PER_FRAME);
        self.queue.drain(..share).filter_map(|incoming| endpoint.accept(now, incoming)).collect()
    }
}

/// What one household has: an IPv4 address, or the first 64 bits of an IPv6 one.
fn network(address: SocketAddr) -> IpAddr {
    match address.ip().to_canonical() {
        IpAddr::V6(ip) => IpAddr::V6((ip.to_bits() >> 64 << 64).into()),
        ip => ip,
    }
}
