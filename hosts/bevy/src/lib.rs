//! Bevy plugins for backspin. Add one of these to an app, and insert a [`Map`] and the resource that it runs.
//!
//! | Plugin | Runs | For |
//! |---|---|---|
//! | [`ServerPlugin`] | A [`MatchServer`] | A dedicated server, or a host who also plays |
//! | [`ClientPlugin`] | A [`MatchClient`] | A predicted player |
//! | [`WorldPlugin`] | A [`Physics`] | Physics alone, under netcode of your own |
//!
//! The simulation is the truth. `Transform`s are written from it, and never read back.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod bodies;
mod client;
mod frame;
mod resources;
mod server;
#[cfg(feature = "transport")]
mod transport;
mod world;

pub use bodies::{Bodies, BodyEvent, BodyKind, BodyState, Follows};
pub use client::{ClientFault, ClientPlugin, Controlled, Controls};
pub use frame::{DrawOrigin, Map, MatchSystems, SharedGame};
pub use resources::MatchClient;
pub use resources::MatchServer;
pub use server::{ServerPlugin, ServerTick};
#[cfg(feature = "transport")]
pub use transport::{ClientLink, PlayerEvent, ServerLink};
pub use world::{Physics, Step, WorldPlugin};
