//! Reports the contacts between bodies that began or ended, by comparing this tick's with the last's.

use bytemuck::{Pod, Zeroable};

use super::moves::Flags;
use super::scene::Scene;
use crate::math::Lanes;
use crate::world::cells::carve;
use crate::world::event_log::{LogWriter, Topic};
use crate::world::tolerance::MAX_CONTACTS;
use crate::world::{Body, BodyId};

/// The bodies with which one held contacts in the last tick.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Partners {
    ids: [u32; MAX_CONTACTS],
    len: u32,
}

impl Partners {
    /// A pair with several manifolds is listed once.
    #[inline]
    pub(super) fn of(body: &Body) -> Self {
        let mut partners = Self::zeroed();
        for BodyId(id) in body.state.partners() {
            if !partners.ids().contains(&id) {
                partners.ids[partners.len as usize] = id;
                partners.len += 1;
            }
        }
        partners
    }

    #[inline]
    fn ids(&self) -> &[u32] {
        &self.ids[..self.len as usize]
    }
}

/// A pair's contact can pass from one of its bodies to the other, so both are asked.
pub(super) fn report(
    scene: &mut Scene<'_, '_>,
    mut records: &mut [Lanes],
    log: &mut LogWriter<'_>,
) {
    let Scene { bodies, moves, order, busy, links, .. } = scene;
    let old = &*carve::<Partners>(&mut records, bodies.len());
    let held = |slot: usize, id: BodyId| {
        if moves[slot].is(Flags::HAS_OLD_PARTNERS) {
            old[slot].ids().contains(&id.0)
        } else {
            bodies[slot].state.touches(id)
        }
    };
    for slot in busy.iter().filter(|&slot| moves[slot].is(Flags::HAS_OLD_PARTNERS)) {
        let (body, new) = (&bodies[slot], Partners::of(&bodies[slot]));
        let changes = |from: &Partners, to: &Partners| {
            let missing = from.ids().iter().filter(|id| !to.ids().contains(id));
            let slots = missing.filter_map(|&id| order.slot_of(BodyId(id)));
            slots.collect::<heapless::Vec<_, MAX_CONTACTS>>()
        };
        if new.ids() != old[slot].ids() {
            for other in changes(&old[slot], &new) {
                let partner = &bodies[other];
                links.note(body, partner);
                // A state from elsewhere may list a pair on both sides, and then one reports it.
                let is_left_to_partner = partner.id < body.id && held(other, body.id);
                if !partner.state.touches(body.id) && !is_left_to_partner {
                    log.note(body.id, Topic::Parted, partner.id.0);
                }
            }
            for other in changes(&new, &old[slot]).into_iter().filter(|&it| !held(it, body.id)) {
                log.note(body.id, Topic::Touched, bodies[other].id.0);
            }
        }
        if moves[slot].is(Flags::NEWLY_CRUSHED) {
            let is_mover = |id: &BodyId| order.slot_of(*id).is_some_and(|it| bodies[it].is_mover());
            let movers =
                body.state.contacts.iter().filter(|it| it.other().as_ref().is_some_and(is_mover));
            let force = |it: &&crate::world::state::Contact| it.force.length_squared();
            let hardest = movers.max_by(|a, b| force(a).total_cmp(&force(b)));
            if let Some(crusher) = hardest.and_then(|contact| contact.other()) {
                log.note(body.id, Topic::Crushed, crusher.0);
            }
        }
    }
}
