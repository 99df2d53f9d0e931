//! The area of interest, on a host's own entities.

mod bad_input;
mod crowds;
mod limits;
mod openings;
mod peeking;
mod rules;
mod scene;
mod sight;
