//! What earlier releases stored opens whole. `tests/fixtures/README.md` says how the files were made.

#![allow(clippy::disallowed_methods)]

mod collector;
mod damage;
mod first_ships;
mod fixture;
mod fort;
mod losses;
mod reading;
mod recordings;
mod script;
mod servers;
mod worlds;
