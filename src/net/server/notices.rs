//! The notices in a peer's frames, which keep what it knows in step with what it may see.
//!
//! Notices are made from the difference between the two, whenever a frame has room. So no amount of
//! spawning can overflow a queue, and a body that comes and goes while they are full is never mentioned.

use super::known_body::{Fit, KnownBody};
use super::moment::Moment;
use super::past::details_of;
use super::view::{OWN_DISTANCE, View, put_always_relevant_first};
use crate::Tick;
use crate::format::{NoRoom, Writer};
use crate::game::{Game, Simulation};
use crate::math::max;
use crate::net::replication::frame::Notice;
use crate::net::replication::rank::Rank;
use crate::net::replication::seen::{MAX_DETAILS_LEN, Progress, Sample};

/// The notices of bodies that leave may take this many bytes beyond a frame's room for notices.
const LEAVING_LEN: usize = 512;

impl View<'_> {
    /// Tells the peer of the bodies that have left, and of refits and `newcomers` until `room` bytes are used.
    /// Its last frame was at the tick `previous`.
    pub(super) fn write_notices<G: Game>(
        &mut self,
        moment: &Moment<'_, '_, G>,
        newcomers: &mut [Rank],
        (room, previous): (usize, Option<Tick>),
        out: &mut Writer<'_>,
    ) {
        let (simulation, end) = (moment.simulation, out.len() + room);
        if self.forget(moment.tick(), previous, end + LEAVING_LEN, out).is_err() {
            return;
        }
        put_always_relevant_first(simulation, newcomers);
        // Two long kinds must not keep taking each other's turn.
        let underway = self.state.kind_underway.serial();
        let is_underway =
            |index| underway == Some(simulation.kinds.serial(simulation.actor(index).kind));
        for rank in newcomers.iter_mut() {
            rank.class = u16::from(rank.distance > OWN_DISTANCE && !is_underway(rank.index));
        }
        newcomers.sort_unstable_by(Rank::stronger_first);
        // Nor may one hold up the bodies that need none, such as shots. They get half of the room.
        for rank in newcomers.iter().take_while(|_| underway.is_some()) {
            if self.kinds.find(&simulation.kinds, simulation.actor(rank.index).kind).is_some() {
                let _ = self.introduce(moment, rank.index, end - room / 2, out);
            }
        }
        let (urgent, others) = newcomers.split_at(newcomers.partition_point(|it| it.class == 0));
        let mut write_all = || {
            urgent.iter().try_for_each(|rank| self.introduce(moment, rank.index, end, out))?;
            self.write_refits(moment, is_underway, end, out)?;
            self.write_refits(moment, |_| true, end, out)?;
            others.iter().try_for_each(|rank| self.introduce(moment, rank.index, end, out))
        };
        // What does not fit goes in a later frame.
        let _ = write_all();
    }

    /// Fails if some must wait for the next frame, since `out` has reached `end`.
    fn forget(
        &mut self,
        now: Tick,
        previous: Option<Tick>,
        end: usize,
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        let mut result = Ok(());
        self.retain(|&mut KnownBody { id, index, despawned_at, .. }| {
            if index.is_none() && out.len() < end {
                let age = now.since(despawned_at.or(previous).unwrap_or(now));
                out.put(&Notice::Leave { id, age: u8::try_from(age).unwrap_or(u8::MAX) });
                return false;
            }
            result = result.and(index.map(drop).ok_or(NoRoom));
            true
        });
        result
    }

    /// Tells the peer of a body, unless it knows it by now. There is room for each that is wanted, because all
    /// others have been forgotten.
    fn introduce<G: Game>(
        &mut self,
        moment: &Moment<'_, '_, G>,
        index: usize,
        end: usize,
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        let body = moment.simulation.world.body_at(index);
        let Err(place) = self.place_of(body.id()) else { return Ok(()) };
        let Some(slot) = self.provide_kind(moment, index, end, out)? else { return Ok(()) };
        let age =
            u8::try_from(moment.tick().since(moment.journal.entries[index].history.born)).ok();
        // When an older body was spawned is no business of a peer that could not see it then.
        let age = age.filter(|&age| u32::from(age) <= moment.tick_rate() / 4);
        out.put(&Notice::Enter { id: body.id(), slot, age, sample: Sample::of(body) });
        write_details(moment.simulation, index, out);
        let known = KnownBody {
            index: Some(index as u32),
            distance: max(body.position().distance(self.state.focus) - body.bounding_radius(), 0.0),
            ..KnownBody::new(body.id(), slot, moment.past.samplings.newest)
        };
        self.insert(place, known);
        Ok(())
    }

    /// Sends the new kinds of the refitted bodies whose indices it `is_turn_of`.
    fn write_refits<G: Game>(
        &mut self,
        moment: &Moment<'_, '_, G>,
        is_turn_of: impl Fn(usize) -> bool,
        end: usize,
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        for place in 0..self.state.len {
            let KnownBody { id, kind_slot, index: Some(index), fit: Fit::Outdated, .. } =
                self.bodies[place]
            else {
                continue;
            };
            if !is_turn_of(index as usize) {
                continue;
            }
            let Some(slot) = self.provide_kind(moment, index as usize, end, out)? else {
                // The client has no room for both kinds, so the body must leave and come back.
                self.bodies[place].despawned_at = Some(moment.tick());
                continue;
            };
            out.put(&Notice::Refit { id, slot });
            write_details(moment.simulation, index as usize, out);
            self.kinds.add_users(kind_slot, -1);
            self.kinds.add_users(slot, 1);
            let known = &mut self.bodies[place];
            (known.kind_slot, known.fit, known.progress) = (slot, Fit::Announced, Progress::new(0));
        }
        Ok(())
    }

    /// See [`KnownKinds::provide`]. It also fails if `out` has already reached `end`.
    fn provide_kind<G: Game>(
        &mut self,
        moment: &Moment<'_, '_, G>,
        index: usize,
        end: usize,
        out: &mut Writer<'_>,
    ) -> Result<Option<u32>, NoRoom> {
        (out.len() < end).then_some(()).ok_or(NoRoom)?;
        let kind = (&moment.simulation.kinds, moment.simulation.actor(index).kind);
        self.kinds.provide(kind, &mut self.state.kind_underway, end, out)
    }
}

fn write_details<G: Game>(simulation: &Simulation<'_, G>, index: usize, out: &mut Writer<'_>) {
    let mut buffer = [0; MAX_DETAILS_LEN];
    out.section(|out| out.bytes(details_of(simulation, index, &mut buffer).unwrap_or_default()));
}
