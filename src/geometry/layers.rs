//! Which things collide with which.

use serde::{Deserialize, Serialize};

/// A body's collision filter, as two sets of 32 layers.
///
/// Two bodies collide if each is a member of a layer that the other collides with. A body collides
/// with the pieces of the level that are in a layer that it collides with.
///
/// ```
/// use backspin::geometry::Layers;
///
/// const WORLD: u32 = 1;
/// const GHOSTS: u32 = 2;
/// let ghost = Layers::new(GHOSTS, WORLD);
/// assert!(ghost.interacts_with(Layers::DEFAULT));
/// assert!(!ghost.interacts_with(ghost));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(C)]
pub struct Layers {
    /// One bit for each layer that the body is in.
    pub member_of: u32,
    /// One bit for each layer that the body collides with.
    pub collides_with: u32,
}

impl Layers {
    /// The mask of every layer.
    pub const ALL: u32 = u32::MAX;
    /// In the first layer, and colliding with every layer.
    pub const DEFAULT: Self = Self::new(1, Self::ALL);

    /// A filter from its two masks.
    pub const fn new(member_of: u32, collides_with: u32) -> Self {
        Self { member_of, collides_with }
    }

    /// Whether bodies with these two filters collide.
    #[inline]
    pub const fn interacts_with(self, other: Self) -> bool {
        self.member_of & other.collides_with != 0 && other.member_of & self.collides_with != 0
    }
}

impl Default for Layers {
    fn default() -> Self {
        Self::DEFAULT
    }
}
