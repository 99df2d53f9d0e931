//! Prediction and reconciliation, without I/O.
//!
//! [`Server`] and [`Client`] run the whole loop for a [`Game`](crate::game::Game). The host carries
//! their datagrams and tells them the time. In each frame, on each side:
//!
//! 1. `handle_packet` for every datagram that has come in,
//! 2. `advance`,
//! 3. `poll_transmit` until it returns `None`.
//!
//! An engine with its own bodies can use the parts alone: [`Predictor`] and [`MoveAuthority`] to predict,
//! [`Replicator`] and [`Replica`] to send its entities, and [`Smoother`] to hide corrections. Under those are
//! [`MoveBuffer`] and [`verify`], [`ClientClock`] and [`ServerClock`], and [`Timeline`] and [`Interpolator`], for
//! an engine with its own transport of moves. [`Link`] stands in for a bad network in tests.

mod client;
mod entities;
mod part_error;
mod parts;
mod peer_table;
mod prediction;
mod replication;
mod server;
mod transport;

pub use crate::game::capacity::Capacity;
pub use client::{Client, ClientConfig, ClientError, ClientMemory, ClientStats, Desync, ViewEvent};
pub use entities::{Replica, ReplicaEvent, ReplicationConfig, Replicator};
pub use part_error::PartError;
pub use parts::link::{Link, LinkConfig, LinkSlot};
pub use parts::moves::{Move, MoveBuffer, MoveError, MoveRing, Reconciliation};
pub use parts::present::{Interpolator, Smoother, Timeline};
pub use parts::time::{ClientClock, Echo, Schedule, ServerClock, TickTime};
pub use parts::verify::{MotionTolerance, Verdict, Verify, verify};
pub use prediction::{MoveAuthority, Pass, PredictionConfig, Predictor};
pub use server::{
    Job, PeerId, PeerStats, Rewind, SavedServer, Server, ServerConfig, ServerError, ServerEvent,
    ServerMemory, Workers,
};
pub use transport::connection::{Disconnect, MAX_MESSAGE_LEN, MessageError, Mismatch, Relevance};
pub use transport::envelope::MAX_DATAGRAM;
pub use transport::route::Route;
pub use transport::wire::PacketError;
