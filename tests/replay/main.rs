//! Recordings, their playback, and the tools that find a desync.

#![allow(clippy::disallowed_methods)]

mod backward;
mod damage;
mod desync;
mod divergence;
mod extras;
mod fixture;
mod laps;
mod late_frames;
mod playing;
mod recorder;
mod tag;
mod values;
