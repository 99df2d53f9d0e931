//! What a ship is made of, and what it can do.

mod assembly;
mod authority;
mod module;
mod module_codec;
mod module_set;
mod pieces;
mod set_codec;
mod spool;

pub use assembly::Ship;
pub use authority::{Authority, Axis};
pub use module::{MAX_MODULES, Module};
pub use module_set::ModuleSet;
pub use spool::Spool;
