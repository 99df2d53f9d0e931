//! The plugins, in headless apps.

#[cfg(feature = "transport")]
mod matches;
mod world;
