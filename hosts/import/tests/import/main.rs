//! Importing files.

// The guard on operations whose bits vary is for simulation code.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod accessors;
mod corpus;
mod damage;
mod deformed;
mod exporter;
mod files;
mod levels;
mod limits;
mod obj;
mod reference;
mod scenes;
