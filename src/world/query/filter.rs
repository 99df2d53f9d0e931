//! What a query may find.

use crate::geometry::Layers;
use crate::world::{Body, BodyId};

/// Chooses the pieces of the level, and the bodies, that a query may find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Filter {
    pub(in crate::world) level_mask: u32,
    body_mask: u32,
    /// A body is found only if it collides with one of these layers.
    member_of: Option<(BodyId, u32)>,
    ignored: Option<BodyId>,
    finds_sensors: bool,
}

impl Filter {
    /// Everything solid that is in any layer.
    pub const ALL: Self = Self::layers(Layers::ALL);

    /// The pieces and bodies that are in one of the layers of `mask`.
    pub const fn layers(mask: u32) -> Self {
        Self {
            level_mask: mask,
            body_mask: mask,
            member_of: None,
            ignored: None,
            finds_sensors: false,
        }
    }

    /// The pieces and the other bodies that `body` collides with. A joint may keep it clear of some.
    pub fn solid_to(body: &Body) -> Self {
        let Layers { member_of, collides_with } = body.layers();
        Self {
            member_of: Some((body.id(), member_of)),
            ..Self::layers(collides_with).ignoring(body.id())
        }
    }

    /// Leaves out one body, in place of any that was left out before.
    #[must_use]
    pub const fn ignoring(self, id: BodyId) -> Self {
        Self { ignored: Some(id), ..self }
    }

    /// Leaves out the level.
    #[must_use]
    pub const fn bodies_only(self) -> Self {
        Self { level_mask: 0, ..self }
    }

    /// Also finds the bodies that are [sensors](crate::world::BodyBuilder::sensor), as if they were solid.
    #[must_use]
    pub const fn with_sensors(self) -> Self {
        Self { finds_sensors: true, ..self }
    }

    /// Leaves out what is in none of the layers of `mask`.
    pub(super) const fn within(self, mask: u32) -> Self {
        Self { level_mask: self.level_mask & mask, body_mask: self.body_mask & mask, ..self }
    }

    /// The body that it is [`solid_to`](Self::solid_to).
    #[inline]
    pub(super) fn seeker(&self) -> Option<BodyId> {
        self.member_of.map(|it| it.0)
    }

    #[inline]
    pub(crate) fn accepts(&self, body: &Body) -> bool {
        let Layers { member_of, collides_with } = body.layers();
        member_of & self.body_mask != 0
            && self.member_of.is_none_or(|(_, ours)| ours & collides_with != 0)
            && self.ignored != Some(body.id())
            && (self.finds_sensors || !body.is_sensor())
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::ALL
    }
}
