//! Encrypted, authenticated datagrams for backspin, with connect tokens.
//!
//! | On the | Use |
//! |---|---|
//! | Server | A [`Gateway`], which gives each player a peer of a [`Server`](backspin::net::Server). Under it is a [`Listener`], which serves any netcode. |
//! | Service that logs players in | The listener's [`Issuer`], which makes a [`Token`] for each |
//! | Client | A [`Connection`] |
//!
//! The datagrams are those of QUIC (RFC 9221), from quinn, and all of the cryptography is TLS 1.3 from rustls. Nothing
//! blocks and no thread is started: call `receive` once in each frame.

// The guard on operations whose bits vary is for simulation code.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod connection;
mod connection_ids;
mod ending;
mod endpoint;
mod gateway;
mod issuer;
mod listener;
mod lobby;
mod rate_limit;
mod settings;
mod socket;
mod token;

pub use connection::Connection;
pub use ending::Ending;
pub use endpoint::TooLong;
pub use gateway::{Gateway, GatewayEvent};
pub use issuer::Issuer;
pub use listener::{Listener, ListenerEvent, MAX_PLAYERS};
pub use socket::{Socket, SocketStats};
pub use token::{Token, TokenError};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/transport.md")]
struct Guide;
