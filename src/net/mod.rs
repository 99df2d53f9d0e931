//! Prediction and reconciliation, without I/O.
//!
//! [`Server`] and [`Client`] run the whole loop for a [`Game`](crate::game::Game). The host carries
//! their datagrams and tells them the time. In each frame, on each side:
//!
//! 1. `handle_packet` for every datagram that has come in,
//! 2. `advance`,
//! 3. `poll_transmit` until it returns `None`.
//!
//! An engine with its own bodies needs only [`MoveBuffer`] and [`verify`]. [`Link`] stands in for a
//! bad network in tests.

#[cfg(feature = "alloc")]
mod capacity;
mod channel;
mod client;
mod clock;
mod link;
mod moves;
mod packet;
mod record;
mod server;
mod snapshot;
mod verify;
mod wire;

#[cfg(feature = "alloc")]
pub use capacity::Capacity;
pub use client::{Client, ClientConfig, ClientError, ClientMemory, ClientStats};
pub use link::{Link, LinkConfig, LinkSlot};
pub use moves::{Move, MoveBuffer, MoveError, Reconciliation};
pub use server::{PeerId, PeerStats, Server, ServerConfig, ServerError, ServerMemory};
pub use verify::{MotionTolerance, Verdict, Verify, verify};
pub use wire::{MAX_DATAGRAM, PacketError};
