//! Prediction and reconciliation, without I/O.
//!
//! [`Server`] and [`Client`] run the whole loop for a [`Game`](crate::game::Game). The host carries
//! their datagrams and tells them the time. In each frame, on each side:
//!
//! 1. `handle_packet` for every datagram that has come in,
//! 2. `advance`,
//! 3. `poll_transmit` until it returns `None`.
//!
//! An engine with its own bodies can use the parts alone: [`MoveBuffer`] and [`verify`] to predict,
//! [`ClientClock`] and [`ServerClock`] to keep time, and [`Timeline`], [`Interpolator`] and
//! [`Smoother`] to draw. [`Link`] stands in for a bad network in tests.

mod channel;
mod client;
mod connection;
mod envelope;
mod link;
mod mailbox;
mod moves;
mod packet;
mod parting;
mod present;
mod receipts;
mod record;
mod seen;
mod server;
mod snapshot;
mod time;
mod verify;
mod wire;

pub use crate::game::capacity::Capacity;
pub use client::{Client, ClientConfig, ClientError, ClientMemory, ClientStats, ViewEvent};
pub use connection::{Disconnect, MAX_MESSAGE_LEN, MessageError, Mismatch, Relevance};
pub use envelope::MAX_DATAGRAM;
pub use link::{Link, LinkConfig, LinkSlot};
pub use moves::{Move, MoveBuffer, MoveError, MoveRing, Reconciliation};
pub use present::{Interpolator, Smoother, Timeline};
pub use server::{
    PeerId, PeerStats, Rewind, Server, ServerConfig, ServerError, ServerEvent, ServerMemory,
};
pub use time::{ClientClock, Echo, Schedule, ServerClock, TickTime};
pub use verify::{MotionTolerance, Verdict, Verify, verify};
pub use wire::PacketError;
