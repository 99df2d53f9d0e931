//! The handle of a world, which may be one that a server, a client or a playback has lent.

use backspin::world::World;

use crate::boundary::*;

/// A set of bodies that is stepped at a fixed rate. A server, a client and a playback each have one,
/// which any function that takes a `const BsWorld *` can read.
pub struct BsWorld;

impl Handle for BsWorld {
    type Object = World<'static>;
}
