//! Everything that touches the host's pointers.
//!
//! An exported function takes each pointer as an [`In`], [`Out`], [`InOut`], [`Ref`] or [`Mut`]. They
//! are plain pointers to C, and to the generators. Only a foreign caller can make one that is not
//! null, so holding one is the proof of that caller's promise: it points to what the header says,
//! for the whole call. What can be checked is checked here. Three rules bind the rest of the crate:
//!
//! 1. A length given to one of these types is the one that the host passed with that pointer.
//! 2. A type that crosses holds only numbers and pointers, with no padding, so that every bit pattern
//!    is a value. `ffi/check` proves that of the header.
//! 3. What a [`Pool`] lends goes into the object that is being made, and nowhere else. Nothing that
//!    is borrowed from the host or from a handle outlives the call, but for the chunks of a [`LevelObject`].

mod growable;
mod handle;
mod level;
mod memory;
mod pointer;
mod scalars;
mod status;

pub use growable::Growable;
pub use handle::{
    Attachment, Handle, Mut, Ref, create, lend, lend_sink, lend_view, show, show_jobs,
};
pub use level::LevelObject;
pub use memory::*;
pub(crate) use pointer::required;
pub use pointer::{In, InOut, Out};
pub use scalars::*;
pub use status::*;
