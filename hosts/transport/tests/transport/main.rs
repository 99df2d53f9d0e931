//! The transport on the loopback address.

#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod datagrams;
mod faults;
mod matches;
mod pair;
mod tokens;
