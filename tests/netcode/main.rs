//! Clients and servers on a simulated clock and a simulated link.

mod bad_datagrams;
mod bandwidth;
mod connections;
mod drawing;
mod edits;
mod hiding;
mod inputs;
mod lag_compensation;
mod link;
mod long_links;
mod marbles;
mod movers;
mod moves;
mod partings;
mod parts;
mod prediction;
mod recording;
mod replication;
mod restarts;
mod rig;
mod rules;
mod secrets;
mod server_events;
mod shortage;
mod timing;
