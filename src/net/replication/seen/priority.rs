//! Which seen bodies a peer is updated on, and against which baselines.
//!
//! A body that the peer does not have as it now is gathers priority with each snapshot, the faster
//! the nearer it is. Those with the most go, and start again from nothing. So none starves.

use super::history::HISTORY_LEN;
use super::{Delta, Sample, SampleRing, Samplings, SeenUpdate, SeenWriter};
use crate::math::max;
use crate::net::replication::frame::FrameSender;
use crate::net::replication::rank::Rank;
use crate::net::transport::acks::{AckWindow, Sampling};
use crate::world::BodyId;

/// The bytes that an update of a seen body is taken to need, until one has been written.
const FIRST_UPDATE_LEN: f32 = 16.0;
/// The most bytes that one takes besides its details.
const LONGEST_BARE_UPDATE: usize = 72;
/// After this many datagrams in a row with no room for the most urgent body, the next keeps room for it.
const MOST_MISSES: u8 = 3;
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
enum NoticeState {
    /// The notice is in the frame that is being written.
    Unwritten,
    /// Its frame ends at this offset.
    Underway(u32),
    Arrived,
}

/// How far the sending of one body to one peer has got.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    entry: NoticeState,
    /// Bit `n` is set if it was in the update `n` before the last, and the client could keep it.
    sent: u64,
    /// The newest samplings of it that were sent and that the client has applied, or zero.
    last_sent: Sampling,
    last_applied: Sampling,
    priority: f32,
}

impl Progress {
    /// Of a body whose notice carries its sample of `sampling`.
    pub(crate) const fn new(sampling: Sampling) -> Self {
        Self {
            entry: NoticeState::Unwritten,
            sent: 0,
            last_sent: sampling,
            last_applied: sampling,
            priority: 0.0,
        }
    }

    /// Takes in what the peer has acknowledged. `acks` already lists the update being written.
    #[inline]
    pub(crate) fn advance(&mut self, acks: &AckWindow, frames: &FrameSender, is_predicted: bool) {
        self.entry = match self.entry {
            NoticeState::Unwritten => NoticeState::Underway(frames.end()),
            NoticeState::Underway(end) if frames.has_delivered(end) => NoticeState::Arrived,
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

    /// Whether the client has had the body's notice.
    pub(crate) fn is_announced(&self) -> bool {
        self.entry == NoticeState::Arrived
    }

    /// The newest sampling that the client has applied and is sure to hold still.
    fn baseline(&self, acks: &AckWindow) -> Option<Sampling> {
        let age = (self.sent & acks.applied).trailing_zeros();
        let since = self.sent & (1u64.checked_shl(age)? - 1);
        ((since.count_ones() as usize) < HISTORY_LEN).then_some(self.last_applied)
    }
}

/// How one peer's updates have lately fitted its datagrams.
pub(crate) struct Packing {
    /// The mean bytes of a body in the last section that had any.
    usual_len: f32,
    misses: u8,
}

impl Packing {
    pub(crate) const NEW: Self = Self { usual_len: FIRST_UPDATE_LEN, misses: 0 };

    /// How much of the next datagram may be filled before its section, where a body's details take up to `details_len`.
    pub(crate) const fn room_before(&self, max_datagram: usize, details_len: usize) -> usize {
        if self.misses < MOST_MISSES {
            max_datagram
        } else {
            max_datagram - details_len - LONGEST_BARE_UPDATE
        }
    }
}

/// The bodies that one peer knows, each named by its [`Rank`]. Their ids rise with the ranks' indices.
pub(crate) trait Watched {
    fn progress(&mut self, place: usize) -> &mut Progress;

    /// A body's id on the wire, and its samples.
    fn body(&self, index: usize, place: usize) -> Option<(BodyId, &SampleRing)>;

    /// What a peer that has applied the sampling `known` lacks of a body's details, unless they must be withheld.
    fn details(&mut self, index: usize, place: usize, known: Sampling) -> Option<&[u8]>;
}

/// What one peer's section of seen bodies is made from.
pub(crate) struct Updates<'u> {
    pub(crate) samplings: &'u Samplings,
    pub(crate) acks: &'u AckWindow,
    pub(crate) frames: &'u FrameSender,
    pub(crate) dt: f32,
}

impl Updates<'_> {
    /// Adds to the priority of a body that is `distance` metres away, and returns its rank if it is due. Its
    /// `progress` has been [advanced](Progress::advance).
    #[inline]
    pub(crate) fn gather_priority(
        &self,
        (index, place): (usize, usize),
        progress: &mut Progress,
        changed: Sampling,
        (distance, importance): (f32, f32),
    ) -> Option<Rank> {
        let is_unsent =
            matches!(progress.entry, NoticeState::Underway(end) if !self.frames.has_sent(end));
        if is_unsent || progress.last_applied >= changed {
            return None;
        }
        let weight = HALVING_DISTANCE / (HALVING_DISTANCE + max(distance, 0.0));
        let share = match progress.last_sent {
            0 => NEWCOMER_WEIGHT,
            sent if sent >= changed => REPEAT_SHARE,
            _ => 1.0,
        };
        progress.priority += max(weight, LEAST_WEIGHT) * share * importance;
        Some(Rank { index, place: Some(place), class: 0, distance: -progress.priority })
    }

    /// Writes the most urgent of the bodies that are due, as many as fit `room` bytes, and returns how many bodies
    /// and bytes that is. One alone may take all of `buffer`, or a long state would block the rest for ever. While frames are
    /// waiting, it takes turns with them.
    pub(crate) fn write(
        &self,
        known: &mut impl Watched,
        mut chosen: &mut [Rank],
        Packing { usual_len, misses }: &mut Packing,
        (buffer, room): (&mut [u8], usize),
    ) -> (usize, usize) {
        let mut count = (room as f32 * AIM / *usual_len) as usize + usize::from(room > 0);
        *misses = if chosen.is_empty() { 0 } else { misses.saturating_add(1) };
        let must_wait = self.frames.backlog() > 0 && *misses <= MOST_MISSES;
        let room_alone = if must_wait { room.max(LONGEST_BARE_UPDATE) } else { buffer.len() };
        while count > 0 && !chosen.is_empty() {
            chosen = Rank::nearest(chosen, count);
            chosen.sort_unstable_by_key(|rank| rank.index);
            let room = if chosen.len() == 1 { room_alone } else { room }.min(buffer.len());
            match self.write_all(known, chosen, &mut buffer[..room]) {
                Ok(len) => {
                    (*usual_len, *misses) = (len as f32 / chosen.len() as f32, 0);
                    for place in chosen.iter().filter_map(|rank| rank.place) {
                        let progress = known.progress(place);
                        progress.sent |= u64::from(progress.entry == NoticeState::Arrived);
                        (progress.last_sent, progress.priority) = (self.samplings.newest, 0.0);
                    }
                    return (chosen.len(), len);
                }
                // At least one is tried, so that the most urgent goes whenever it fits alone.
                Err(fitted) => count = (fitted - fitted / BACK_OFF).max(1).min(chosen.len() - 1),
            }
        }
        (0, 0)
    }

    /// Returns the length in bytes, or else how many bodies fitted.
    fn write_all(
        &self,
        known: &mut impl Watched,
        chosen: &[Rank],
        buffer: &mut [u8],
    ) -> Result<usize, usize> {
        let mut out = SeenWriter::new(buffer, chosen.len()).or(Err(0usize))?;
        for (count, &Rank { index, place, .. }) in chosen.iter().enumerate() {
            let place = place.ok_or(count)?;
            let progress = known.progress(place);
            let (baseline, applied) = (progress.baseline(self.acks), progress.last_applied);
            let (id, sample_ring) = known.body(index, place).ok_or(count)?;
            let (tick, new) =
                self.samplings.sample(sample_ring, self.samplings.newest).ok_or(count)?;
            let base = baseline.and_then(|it| self.samplings.sample(sample_ring, it));
            let (then, base) = base.unwrap_or((tick, &Sample::ZERO));
            let delta = Delta::between(base, tick.0.wrapping_sub(then.0), new, self.dt);
            let is_new = applied < sample_ring.details_changed;
            let details = if is_new { known.details(index, place, applied) } else { None };
            out.write(&SeenUpdate { id, delta, details }).or(Err(count))?;
        }
        Ok(out.len())
    }
}
