//! The room that a server reserves for a body and all that it may spawn.

use super::quota::MAX_QUOTAS;
use super::{Game, Kinds};
use crate::InvalidValue;

/// Slots of a world.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Room {
    pub(crate) bodies: u32,
    pub(crate) parts: u32,
}

impl Room {
    pub(super) const ONE_BODY: Self = Self { bodies: 1, parts: 0 };

    /// For one body of a kind that rules spawn.
    pub(super) fn for_child<G: Game>(game: &G, kind: &G::Kind) -> Self {
        let parts = game.max_parts(kind).unwrap_or(0);
        Self { bodies: 1, parts: u32::try_from(parts).unwrap_or(u32::MAX) }
    }

    /// This room, and `count` times `other`.
    pub(super) const fn plus(self, count: u32, other: Self) -> Self {
        Self {
            bodies: self.bodies.saturating_add(other.bodies.saturating_mul(count)),
            parts: self.parts.saturating_add(other.parts.saturating_mul(count)),
        }
    }
}

/// All that can descend from one body.
#[derive(Clone, Copy)]
pub(super) struct Descendants {
    /// For as many as can be alive at once.
    pub(super) room: Room,
    /// How many ticks they can outlive it by, unless some never end.
    span: Option<u32>,
}

impl Descendants {
    /// Those of a body that has the kind in this `slot` of `kinds`, and may have so many `generations`.
    pub(super) fn of<G: Game>(
        game: &G,
        kinds: &Kinds<'_, G::Kind>,
        slot: usize,
        generations: u8,
    ) -> Result<Self, InvalidValue> {
        let mut all = Self { room: Room::default(), span: Some(0) };
        if generations == 0 {
            return Ok(all);
        }
        let parent = kinds.require(slot)?;
        let quotas =
            kinds.spawnable_by(slot).map(|(at, kind)| (at, kind, game.quota(parent, kind)));
        for (number, (child, kind, quota)) in quotas.filter(|(.., it)| it.count > 0).enumerate() {
            let rule = "for at most 8 kinds";
            InvalidValue::require(number < MAX_QUOTAS, "a body's quotas", rule)?;
            quota.check()?;
            let later = Self::of(game, kinds, child, quota.generations_of_child(generations))?;
            // A child's descendants take up room for that much longer than it does.
            let span = quota.lifetime.zip(later.span).map(|(own, theirs)| own + theirs);
            all.room = all
                .room
                .plus(quota.most_within(quota.lifetime)?, Room::for_child(game, kind))
                .plus(quota.most_within(span)?, later.room);
            all.span = all.span.zip(span).map(|(ours, theirs)| ours.max(theirs));
        }
        Ok(all)
    }
}
