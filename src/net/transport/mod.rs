//! Datagrams and connections: what is sent, how reliably, and how fast. Nothing here knows of bodies.

pub(crate) mod acks;
pub(crate) mod channel;
pub(crate) mod commands;
pub(crate) mod congestion;
pub(crate) mod connection;
pub(crate) mod downlink;
pub(crate) mod envelope;
pub(crate) mod mailbox;
pub(crate) mod pacer;
pub(crate) mod packet;
pub(crate) mod parting;
pub(crate) mod receipts;
pub(crate) mod report;
pub(crate) mod route;
pub(crate) mod session;
pub(crate) mod uplink;
pub(crate) mod wire;
