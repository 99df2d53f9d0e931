//! What a host did during a match, for a timeline.

use super::Edit;
use crate::world::BodyId;

/// Something that the server's host did, or a spawn or despawn by the rules, from [`Recording::marks`](super::Recording::marks). A
/// player is named by its [`PeerId::index`](crate::net::PeerId::index), which a later one may reuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mark {
    /// This player was added.
    Joined(usize),
    /// This player was removed.
    Left(usize),
    /// This player was given a body to drive, or left with none.
    Assigned(usize, Option<BodyId>),
    /// This body was added, by the host or by the rules.
    Spawned(BodyId),
    /// This body was removed, and whoever drove it has none.
    Despawned(BodyId),
    /// This body was shoved, triggered, moved, or given another state or kind.
    Edited(BodyId),
    /// The data of the whole match were set.
    SharedSet,
}

impl Mark {
    pub(super) const fn of(edit: Edit) -> Option<Self> {
        Some(match edit {
            Edit::Join(player) => Self::Joined(player as usize),
            Edit::Leave(player) => Self::Left(player as usize),
            Edit::Assign(player, body) => Self::Assigned(player as usize, body),
            Edit::Spawn(id, _) | Edit::Birth(id, _) => Self::Spawned(id),
            Edit::Despawn(id) => Self::Despawned(id),
            Edit::Shove(id, _)
            | Edit::Trigger(id)
            | Edit::SetMotion(id, _)
            | Edit::Teleport(id, _)
            | Edit::SetKind(id)
            | Edit::SetState(id) => Self::Edited(id),
            Edit::SetShared => Self::SharedSet,
            Edit::Release(_) => return None,
        })
    }
}
