//! A game's rules, and the one tick that a client, a server and a playback all run.
//!
//! Implement [`Game`], and hand it to [`net::Server`](crate::net::Server) and
//! [`net::Client`](crate::net::Client).

mod actor;
pub(crate) mod capacity;
mod context;
mod kinds;
mod life;
mod limits;
mod lineage;
mod member;
mod parts;
mod population;
mod quota;
mod room;
mod rules;
mod save;
mod sight;
mod simulation;
mod spawn;
mod spawner;
mod tick;
mod witness;

pub use context::{Control, React};
pub use limits::{MAX_INPUT_LEN, MAX_KIND_LEN, MAX_SHARED_LEN, MAX_STATE_LEN};
pub(crate) use quota::MAX_GENERATIONS;
pub use quota::Quota;
pub use rules::{Game, hold_input};
pub use sight::Sight;
pub use spawn::SpawnError;

pub(crate) use actor::{Actor, LastInput};
use capacity::Capacity;
use room::Room;

pub(crate) use kinds::{KindSlot, Kinds};
pub(crate) use life::{CHILD_IDS, Life, is_child};
pub(crate) use limits::{
    check_decoding, check_encoding, check_input, check_kind, check_len, check_shared, check_state,
    encoded_len, have_same_bytes,
};
pub(crate) use parts::PartBudget;
pub(crate) use population::Population;
pub(crate) use save::{Saved, SavedActor};
pub(crate) use simulation::{Simulation, Viewpoint};
pub(crate) use witness::{Birth, Witness};

pub(crate) use crate::world::gap;
