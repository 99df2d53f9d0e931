//! The C ABI of backspin. docs/c-api.md has its conventions.
//!
//! Each exported function checks and converts its arguments, calls the Rust API, and converts the
//! result. Only [`boundary`] touches a pointer. The comments on exported items become those of the
//! header, so they speak C, in ASCII.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod abi1;
pub mod boundary;
pub mod bytes;
pub mod control;
#[cfg(test)]
mod defaults;
pub mod engine;
pub mod math;
pub mod net;
pub mod parts;
pub mod replay;
pub mod version;
pub mod world;
