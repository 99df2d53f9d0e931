//! A game's rules, and the one tick that a client, a server and a playback all run.
//!
//! Implement [`Game`], and hand it to [`net::Server`](crate::net::Server) and
//! [`net::Client`](crate::net::Client).

mod actor;
pub(crate) mod capacity;
mod context;
mod kinds;
mod limits;
mod member;
mod parts;
mod rules;
mod save;
mod sight;
mod simulation;

pub use context::{Control, React};
pub use limits::{MAX_INPUT_LEN, MAX_KIND_LEN, MAX_SHARED_LEN, MAX_STATE_LEN};
pub use rules::{Game, hold_input};
pub use sight::Sight;

pub(crate) use actor::{Actor, Feed};
pub(crate) use kinds::{KindSlot, Kinds};
pub(crate) use limits::{check_input, check_kind, check_shared, check_state};
pub(crate) use parts::PartBudget;
pub(crate) use save::{Saved, SavedActor};
pub(crate) use simulation::Simulation;

pub(crate) use crate::world::gap;
