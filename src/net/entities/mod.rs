//! Replication of the host's own entities: what each peer knows, with priorities and deltas.
//!
//! It is the baselines, priorities, cache of kinds and pacing with which `Server` sends the bodies that a peer does not
//! predict. Each time that an entity enters a peer's view it gets a new *ticket*, which is its id on the wire. So an
//! update of one life can never land on another, and a peer cannot count the entities that it does not see.

mod config;
mod entity_table;
mod fields;
mod header;
mod replica;
mod replicator;
mod viewer;

pub use config::ReplicationConfig;
pub use replica::{Replica, ReplicaEvent};
pub use replicator::Replicator;
