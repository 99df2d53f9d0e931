//! The same scenes, with the walker on a collision that gives only rays and sweeps.

#![allow(clippy::duplicate_mod, dead_code)]

#[path = "flat.rs"]
mod flat;
#[path = "ground.rs"]
mod ground;
#[path = "rides.rs"]
mod rides;
#[path = "yard.rs"]
mod yard;

const IS_HOSTED: bool = true;
