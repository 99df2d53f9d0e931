//! A peer's known bodies, as the section of seen bodies takes them.

use super::known_body::{Fit, KnownBody};
use super::moment::Moment;
use super::past::details_of;
use crate::game::Game;
use crate::net::replication::rank::Rank;
use crate::net::replication::seen::{MAX_DETAILS_LEN, Progress, SampleRing, Updates, Watched};
use crate::net::transport::acks::Sampling;
use crate::world::BodyId;

pub(super) struct SeenBodies<'s, 'm, 'a, G: Game> {
    moment: &'s Moment<'m, 'a, G>,
    known: &'s mut [KnownBody],
    details: [u8; MAX_DETAILS_LEN],
}

impl<'s, 'm, 'a, G: Game> SeenBodies<'s, 'm, 'a, G> {
    pub(super) fn new(moment: &'s Moment<'m, 'a, G>, known: &'s mut [KnownBody]) -> Self {
        Self { moment, known, details: [0; MAX_DETAILS_LEN] }
    }

    /// Lets each body gather priority, and returns those that are due. `scratch` has room for all.
    pub(super) fn due<'r>(
        &mut self,
        updates: &Updates<'_>,
        scratch: &'r mut [Rank],
    ) -> &'r mut [Rank] {
        let due = self.known.iter_mut().enumerate().filter_map(|(place, body)| {
            body.progress.advance(updates.acks, updates.frames, body.member.is_predicted);
            if body.fit == Fit::Announced && body.progress.is_announced() {
                body.fit = Fit::Current;
            }
            let index = body.index.filter(|_| !body.member.is_predicted)? as usize;
            let changed = self.moment.past.sample_rings[index].sample_ring.changed;
            updates.gather_priority(
                (index, place),
                &mut body.progress,
                changed,
                (body.distance, 1.0),
            )
        });
        Rank::collect(due, scratch)
    }
}

impl<G: Game> Watched for SeenBodies<'_, '_, '_, G> {
    fn progress(&mut self, place: usize) -> &mut Progress {
        &mut self.known[place].progress
    }

    fn body(&self, index: usize, place: usize) -> Option<(BodyId, &SampleRing)> {
        Some((self.known[place].id, &self.moment.past.sample_rings[index].sample_ring))
    }

    fn details(&mut self, index: usize, place: usize, _known: Sampling) -> Option<&[u8]> {
        (self.known[place].fit == Fit::Current).then_some(())?;
        details_of(self.moment.simulation, index, &mut self.details)
    }
}
