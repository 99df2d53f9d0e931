//! The server's and the client's nodes.

mod channel;
mod client;
mod guest;
mod host;
mod level_transfer;
mod server;
