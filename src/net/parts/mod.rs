//! The parts that any engine can use. None of them knows of a `World`, a `Client` or a `Server`.

pub(crate) mod link;
pub(crate) mod moves;
pub(crate) mod present;
pub(crate) mod time;
pub(crate) mod verify;
