//! Bodies that collide with a level and with each other, and can be saved and restored exactly.
//!
//! Start with [`World`]. Two rules make it fit for rollback:
//!
//! - **The state is the whole truth.** A step depends on the bodies' states and the level, never on
//!   the order of insertion, the capacity or a cache.
//! - **Locality.** A body's result depends only on the bodies that it touches, transitively. A world
//!   that holds ten of a thousand bodies moves them bit for bit as the full one does.

mod backlog;
mod bodies;
mod body;
mod body_id;
mod body_mut;
mod body_set;
mod broad_phase;
mod builder;
mod cells;
mod config;
mod definition;
mod error;
mod event_log;
mod event_reader;
mod events;
mod gravity;
mod inside;
mod inverse_mass;
mod item;
mod joined;
mod joint;
mod leg;
mod locks;
mod memory;
mod mover;
mod nearby;
mod needs;
mod part_box;
mod part_slot;
mod part_tree;
mod pool;
mod posed;
mod query;
mod route;
mod save;
mod scratch;
mod shown;
mod state;
mod step;
mod store;
mod swept;
mod tolerance;
mod trace;
mod transfer;
mod view;

pub use body::Body;
pub use body_id::BodyId;
pub use body_mut::BodyMut;
pub use builder::BodyBuilder;
pub use config::WorldConfig;
pub use error::WorldError;
pub use events::{Event, EventKind, Limit};
pub use joint::{Anchor, Joint, JointSort};
pub use leg::Easing;
pub use memory::WorldMemory;
pub use mover::Mover;
pub use query::{Filter, Hit, Target};
pub use save::Difference;
pub use store::World;
pub use swept::{Sweeper, SweptBody};
pub use view::BodyView;

pub(crate) use backlog::BACKLOG_PER_BODY;
pub(crate) use needs::{Needs, TickNeeds};
pub(crate) use query::{Cast, Source, gap};
pub(crate) use shown::{Shown, between_ticks};
pub(crate) use state::BodyState;
pub(crate) use step::Cause;
pub(crate) use tolerance::{CREASE_COSINE, SLOP};
pub(crate) use trace::Trace;
