//! The same scenes, with the skater on a collision that gives only rays and sweeps.

#![allow(clippy::duplicate_mod, dead_code)]

#[path = "corners.rs"]
mod corners;
#[path = "flat.rs"]
mod flat;
#[path = "gutters.rs"]
mod gutters;
#[path = "ramps.rs"]
mod ramps;
#[path = "rides.rs"]
mod rides;
#[path = "rink.rs"]
mod rink;
#[path = "walls.rs"]
mod walls;

const IS_HOSTED: bool = true;
