//! What a client knows of one body, predicted or not.

use core::time::Duration;

use crate::Tick;
use crate::math::{WorldPose, max};
use crate::net::replication::seen::{Details, History, Sample};
use crate::net::{Smoother, TickTime};
use crate::world::Shown;

/// A body that stops being predicted is drawn this much slower than it moves, until it is as far in the
/// past as the others. To jump there, however smoothly, would be to move backward.
const FALLING_BEHIND: f32 = 0.5;

/// The moments that one frame shows.
#[derive(Clone, Copy)]
pub(super) struct Moments {
    pub(super) now: Duration,
    /// That of the prediction, and that which the snapshots cover.
    pub(super) present: TickTime,
    pub(super) past: TickTime,
    /// Whichever of those the seen bodies are drawn at.
    pub(super) seen: TickTime,
    pub(super) dt: f32,
}

pub(super) struct Track<State> {
    /// A slot of the simulation's kinds.
    pub(super) kind: usize,
    pub(super) samples: History,
    /// The newest redacted state.
    pub(super) state: Option<State>,
    /// For a mover, a tick and its clock then.
    pub(super) mover: Option<(Tick, u32)>,
    /// The tick of its spawn, until the picture has got there. It is not drawn before.
    pub(super) unborn_until: Option<Tick>,
    /// Only the prediction has spawned it, so the server does not count it among the known bodies.
    pub(super) is_unconfirmed: bool,
    /// The prediction has despawned it, and the server has yet to.
    pub(super) is_foreseen_gone: bool,
    /// An advance has ended with it in the picture.
    pub(super) has_been_drawn: bool,
    /// The tick at which it left, until the picture has got there.
    pub(super) left_at: Option<Tick>,
    /// When it stopped being predicted, and how many ticks ahead of the seen bodies it then was.
    lead: (Duration, f32),
    /// Where it was drawn, and whether it was predicted, before a change that it must glide over.
    pub(super) before: Option<(Shown, bool)>,
    pub(super) smoother: Smoother,
    /// The smoother's offset belongs to poses with this count of teleports.
    teleports: u8,
}

impl<State> Track<State> {
    pub(super) const EMPTY: Self = Self::new(0, Smoother::new(Duration::ZERO));

    pub(super) const fn new(kind: usize, smoother: Smoother) -> Self {
        Self {
            kind,
            samples: History::new(),
            state: None,
            mover: None,
            unborn_until: None,
            is_unconfirmed: false,
            is_foreseen_gone: false,
            has_been_drawn: false,
            left_at: None,
            lead: (Duration::ZERO, 0.0),
            before: None,
            smoother,
            teleports: 0,
        }
    }

    pub(super) fn is_drawn(&self) -> bool {
        self.unborn_until.is_none() && !self.is_foreseen_gone
    }

    /// Whether the server takes the client to know it.
    pub(super) fn is_known(&self) -> bool {
        !self.has_left() && !self.is_unconfirmed
    }

    pub(super) fn has_left(&self) -> bool {
        self.left_at.is_some()
    }

    pub(super) fn newest(&self) -> Option<Tick> {
        self.samples.newest().map(|&(tick, _)| tick)
    }

    /// A sample that is no later than the newest is ignored.
    pub(super) fn push(&mut self, tick: Tick, sample: Sample, details: Option<Details<State>>) {
        if self.samples.push(tick, sample) && details.is_some() {
            self.set_details(tick, details);
        }
    }

    pub(super) fn set_details(&mut self, tick: Tick, details: Option<Details<State>>) {
        let (clock, state) = details.unzip();
        (self.mover, self.state) = (clock.flatten().map(|clock| (tick, clock)), state);
    }

    /// Notes that it has been drawn in the present until now.
    pub(super) fn fall_behind(&mut self, moments: &Moments) {
        self.lead = (moments.now, moments.present.ticks_since(moments.seen));
    }

    /// The moment at which it is drawn while it is only seen.
    pub(super) fn time(&self, moments: &Moments) -> TickTime {
        let (since, ticks) = self.lead;
        let lost = FALLING_BEHIND * moments.now.saturating_sub(since).as_secs_f32() / moments.dt;
        if self.mover.is_some() {
            moments.present
        } else {
            moments.seen.shifted(max(ticks - lost, 0.0))
        }
    }

    /// Where its samples put it at `time`.
    pub(super) fn pose(&self, time: TickTime, moments: &Moments) -> Option<Shown> {
        let ahead = max(time.ticks_since(moments.past), 0.0) * moments.dt;
        let end = self.left_at.map(TickTime::from).filter(|&end| time.ticks_since(end) > 0.0);
        self.samples.motion_at((end.unwrap_or(time), ahead), moments.dt).map(|(shown, _)| shown)
    }

    /// Hides a jump of the body's pose at `now`, unless it is a teleport.
    pub(super) fn absorb(&mut self, now: Duration, before: &Shown, after: &Shown) {
        if core::mem::replace(&mut self.teleports, after.teleports) != after.teleports {
            self.smoother.clear();
        }
        if before.teleports == after.teleports && before.pose != after.pose {
            self.smoother.absorb(now, &before.pose, &after.pose);
        }
    }

    pub(super) fn smoothed(&self, now: Duration, shown: &Shown) -> WorldPose {
        let is_ours = shown.teleports == self.teleports;
        if is_ours { self.smoother.apply(now, &shown.pose) } else { shown.pose }
    }
}
