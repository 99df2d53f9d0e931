//! Which seen bodies a peer is updated on, and against which baselines.
//!
//! A body that the peer does not have as it now is gathers priority with each snapshot, the faster
//! the nearer it is. Those with the most go, and start again from nothing. So none starves.

use super::acks::AckWindow;
use super::past::{Sampling, details_of};
use super::publish::Moment;
use super::view::{Fit, KnownBody, Rank};
use crate::game::Game;
use crate::math::max;
use crate::net::replication::frame::FrameSender;
use crate::net::replication::seen::{
    Delta, MAX_DETAILS_LEN, Sample, SeenWriter, Sighting, TRACK_LEN,
};

/// A body this far away, in metres, gathers priority half as fast as one alongside.
const HALVING_DISTANCE: f32 = 10.0;
/// None gathers it more slowly than this.
const LEAST_WEIGHT: f32 = 1.0 / 12.0;
/// The weight of a body that has just stopped being predicted, since it has only coasted from then.
const NEWCOMER_WEIGHT: f32 = 4.0;
/// A body whose newest sample is on its way gathers this share, in case that is lost.
const REPEAT_SHARE: f32 = 0.25;
/// The share of the room that the first try aims to fill. The code adapts, so lengths are known only
/// once written.
const AIM: f32 = 0.97;
/// A further try leaves out one in this many of the bodies that fitted, since the most urgent ones
/// are not the same bodies, and may be longer.
const BACK_OFF: usize = 16;

/// Until a body's notice has arrived, the client may drop an update of it and still acknowledge that.
#[derive(Clone, Copy, PartialEq)]
enum Entry {
    /// The notice is in the frame that is being written.
    Unwritten,
    /// Its frame ends at this offset.
    Underway(u32),
    Arrived,
}

/// How far the sending of one body to one peer has got.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    entry: Entry,
    /// Bit `n` is set if it was in the update `n` before the last, and the client could keep it.
    sent: u64,
    /// The newest samplings of it that were sent and that the client has applied, or zero.
    last_sent: Sampling,
    last_applied: Sampling,
    priority: f32,
}

impl Progress {
    /// Of a body whose notice carries its sample of `sampling`.
    pub(super) const fn new(sampling: Sampling) -> Self {
        Self {
            entry: Entry::Unwritten,
            sent: 0,
            last_sent: sampling,
            last_applied: sampling,
            priority: 0.0,
        }
    }

    /// Takes in what the peer has acknowledged. `acks` already lists the update being written.
    fn advance(&mut self, acks: &AckWindow, frames: &FrameSender, is_predicted: bool) {
        self.entry = match self.entry {
            Entry::Unwritten => Entry::Underway(frames.end()),
            Entry::Underway(end) if frames.has_delivered(end) => Entry::Arrived,
            entry => entry,
        };
        self.sent <<= 1;
        if is_predicted {
            // The client's track is filling with exact states, which push the baselines out.
            *self = Self { entry: self.entry, ..Self::new(0) };
        } else if self.sent & acks.applied != 0 {
            self.last_applied = acks.sampling((self.sent & acks.applied).trailing_zeros());
        }
    }

    /// The newest sampling that the client has applied and is sure to hold still.
    fn baseline(&self, acks: &AckWindow) -> Option<Sampling> {
        let age = (self.sent & acks.applied).trailing_zeros();
        let since = self.sent & (1u64.checked_shl(age)? - 1);
        ((since.count_ones() as usize) < TRACK_LEN).then_some(self.last_applied)
    }
}

/// What one peer's section of seen bodies is made from.
pub(super) struct SeenBodies<'s, 'm, 'a, G: Game> {
    pub(super) moment: &'s Moment<'m, 'a, G>,
    pub(super) acks: &'s AckWindow,
    pub(super) frames: &'s FrameSender,
}

impl<G: Game> SeenBodies<'_, '_, '_, G> {
    /// Writes the most urgent bodies that fit `room` bytes, and returns how many bodies and bytes that
    /// is. One alone may take all of `buffer`, or a long state would block the rest for ever.
    ///
    /// `usual_len` is the mean bytes of an update so far. `scratch` has room for every body.
    pub(super) fn write(
        &self,
        known: &mut [KnownBody],
        usual_len: &mut f32,
        buffer: &mut [u8],
        room: usize,
        scratch: &mut [Rank],
    ) -> (usize, usize) {
        let due = known.iter_mut().enumerate().filter_map(|(place, body)| {
            let index = self.gather_priority(body)?;
            Some(Rank { index, place: Some(place), class: 0, distance: -body.progress.priority })
        });
        let mut chosen = Rank::collect(due, scratch);

        let mut count = (room as f32 * AIM / *usual_len) as usize + usize::from(room > 0);
        while count > 0 && !chosen.is_empty() {
            chosen = Rank::nearest(chosen, count);
            chosen.sort_unstable_by_key(|rank| rank.index);
            let room = if chosen.len() == 1 { buffer.len() } else { room.min(buffer.len()) };
            match self.write_all(known, chosen, &mut buffer[..room]) {
                Ok(len) => {
                    *usual_len = len as f32 / chosen.len() as f32;
                    for place in chosen.iter().filter_map(|rank| rank.place) {
                        let progress = &mut known[place].progress;
                        progress.sent |= u64::from(progress.entry == Entry::Arrived);
                        (progress.last_sent, progress.priority) = (self.moment.past.newest, 0.0);
                    }
                    return (chosen.len(), len);
                }
                // At least one is tried, so that the most urgent goes whenever it fits alone.
                Err(fitted) => count = (fitted - fitted / BACK_OFF).max(1).min(chosen.len() - 1),
            }
        }
        (0, 0)
    }

    /// Returns the body's index if it is due.
    fn gather_priority(&self, body: &mut KnownBody) -> Option<usize> {
        let progress = &mut body.progress;
        progress.advance(self.acks, self.frames, body.member.is_predicted);
        if body.fit == Fit::Announced && progress.entry == Entry::Arrived {
            body.fit = Fit::Current;
        }
        let index = body.index.filter(|_| !body.member.is_predicted)? as usize;
        let changed = self.moment.past.trails[index].changed;
        let is_announced =
            !matches!(progress.entry, Entry::Underway(end) if !self.frames.has_sent(end));
        if !is_announced || progress.last_applied >= changed {
            return None;
        }
        let weight = HALVING_DISTANCE / (HALVING_DISTANCE + max(body.distance, 0.0));
        let share = match progress.last_sent {
            0 => NEWCOMER_WEIGHT,
            sent if sent >= changed => REPEAT_SHARE,
            _ => 1.0,
        };
        progress.priority += max(weight, LEAST_WEIGHT) * share;
        Some(index)
    }

    /// Returns the length in bytes, or else how many bodies fitted.
    fn write_all(
        &self,
        known: &[KnownBody],
        chosen: &[Rank],
        buffer: &mut [u8],
    ) -> Result<usize, usize> {
        let mut out = SeenWriter::new(buffer, chosen.len()).or(Err(0usize))?;
        let (dt, mut details) = (self.moment.simulation.world.config().dt(), [0; MAX_DETAILS_LEN]);
        for (count, &Rank { index, place, .. }) in chosen.iter().enumerate() {
            let KnownBody { id, progress, fit, .. } =
                place.map(|place| &known[place]).ok_or(count)?;
            let (tick, new) =
                self.moment.past.sample(index, self.moment.past.newest).ok_or(count)?;
            let base =
                progress.baseline(self.acks).and_then(|it| self.moment.past.sample(index, it));
            let (then, base) = base.unwrap_or((tick, &Sample::ZERO));
            let delta = Delta::between(base, tick.0.wrapping_sub(then.0), new, dt);
            let is_new = progress.last_applied < self.moment.past.trails[index].details_changed;
            let details = if is_new && *fit == Fit::Current {
                details_of(self.moment.simulation, index, &mut details)
            } else {
                None
            };
            out.write(&Sighting { id: *id, delta, details }).or(Err(count))?;
        }
        Ok(out.len())
    }
}
