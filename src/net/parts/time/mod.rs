//! Ticks against time: the server's pace, and a client's estimate of how far ahead to run.
//!
//! A client stamps each datagram with its time. The server echoes the stamp with its own tick time
//! at the arrival. Their difference says on which tick a datagram sent now will land, whatever the
//! two clocks read and however unequal the two directions are. It does not depend on the tick that
//! the client chose to run, so there is no feedback loop to ring.

mod client_clock;
mod echo;
mod ping;
mod server_clock;
mod tick_time;

pub use client_clock::{ClientClock, Schedule};
pub use echo::Echo;
pub use server_clock::ServerClock;
pub use tick_time::TickTime;

pub(crate) use echo::{age_of, stamp};
pub(crate) use ping::Ping;
pub(crate) use tick_time::checked_tick_rate;
