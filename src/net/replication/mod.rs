//! How bodies are coded for a peer. A server writes with these, and a client reads.
//!
//! Predicted bodies go in a reliable stream of [frames](frame), and seen ones in each datagram.

pub(crate) mod birth_hash;
pub(crate) mod bits;
pub(crate) mod events;
pub(crate) mod frame;
pub(crate) mod hashes;
pub(crate) mod inputs;
pub(crate) mod kinds;
pub(crate) mod rank;
pub(crate) mod record;
pub(crate) mod seen;
