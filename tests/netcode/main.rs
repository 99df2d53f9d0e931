//! Clients and servers on a simulated clock and a simulated link.

mod bad_datagrams;
mod edits;
mod inputs;
mod link;
mod marbles;
mod moves;
mod prediction;
mod replication;
mod rig;
mod rules;
mod timing;
