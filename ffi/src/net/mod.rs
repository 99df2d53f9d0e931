//! A game as callbacks, and the client and server that run it.

pub mod client;
pub mod config;
pub mod edits;
pub mod game;
pub mod link;
pub mod peers;
pub mod quota;
mod rules;
pub mod saving;
pub mod server;
pub mod spawning;
pub mod view;
pub mod workers;
