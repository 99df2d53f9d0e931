//! Which events a peer is sent: those of its predicted bodies that it will not find by stepping, unless a hidden
//! body has a part in them.

use super::known_body::KnownBody;
use super::peer_histories::Histories;
use crate::game::{Game, is_child};
use crate::interest::Watch;
use crate::world::{BodyId, Event};

/// One peer, once it has been decided which bodies it steps through a frame.
pub(super) struct Audience<'w, 'a, G: Game> {
    pub(super) histories: &'w Histories<'w, 'a, G>,
    /// In id order.
    pub(super) known: &'w [KnownBody],
    pub(super) watch: &'w Watch<'w>,
    pub(super) own: Option<BodyId>,
}

impl<G: Game> Audience<'_, '_, G> {
    /// If not, stepping finds every event.
    pub(super) fn may_lack_events(&self) -> bool {
        let world = self.histories.world;
        // A mover is stepped whatever runs into it.
        let is_mover =
            |it: &KnownBody| it.index.is_some_and(|it| world.body_at(it as usize).is_mover());
        self.known
            .iter()
            .any(|it| it.member.is_predicted && (!it.member.is_stepped || is_mover(it)))
    }

    pub(super) fn is_to_be_told(&self, event: &Event) -> bool {
        let ids = || [event.body].into_iter().chain(event.other);
        ids().filter_map(|id| self.find(id)).any(|known| self.predicts(known))
            && !ids().all(|id| self.find(id).is_some_and(|known| known.member.is_stepped))
            && ids().all(|id| self.is_shown(id) || self.is_spent_shot(id, event))
    }

    /// The listed kind of the spent shot in an event that is to be told. The peer has no other way to learn it.
    pub(super) fn spent_kind(&self, event: &Event) -> Option<u8> {
        let shot = [event.body].into_iter().chain(event.other).find(|&id| !self.is_shown(id))?;
        self.histories.graves.find(shot)?.1.listed_kind
    }

    fn find(&self, id: BodyId) -> Option<&KnownBody> {
        self.known.binary_search_by_key(&id, |it| it.id).ok().map(|place| &self.known[place])
    }

    fn predicts(&self, known: &KnownBody) -> bool {
        let member = known.member;
        let is_own_child = || self.histories.of(known).is_some_and(|it| it.parent == self.own);
        // Another's child whose birth is cancelled may have been hidden for all its short life.
        member.is_predicted && (member.is_stepped || !member.is_newborn || is_own_child())
    }

    fn is_shown(&self, id: BodyId) -> bool {
        // While frames are paused, a body can be hidden and come back.
        let is_back =
            |it: &KnownBody| it.member.is_predicted && it.member.is_spoilt && it.index.is_some();
        match self.find(id) {
            Some(known) if known.despawned_at.is_some() => true,
            Some(known) if is_back(known) && self.own != Some(id) => false,
            _ => self.watch.is_visible(id.0),
        }
    }

    /// Whether a child has touched the peer's body in this event, which reveals it, and has ended before any snapshot
    /// could show it. A sensor's overlap reveals nothing.
    fn is_spent_shot(&self, id: BodyId, event: &Event) -> bool {
        is_child(id)
            && !event.kind.is_of_a_sensor()
            && self.histories.world.index_of(id).is_none()
            && self.own.is_some_and(|own| event.body == own || event.other == Some(own))
    }
}
