//! What a server keeps of one body that one peer knows.

use super::graves::Grave;
use super::history::BodyHistory;
use crate::Tick;
use crate::net::replication::seen::Progress;
use crate::net::transport::acks::Sampling;
use crate::world::BodyId;

/// A body that has been repaired this often, each within this many seconds of the last, is not stepped for
/// that many. Its rules are not deterministic, and its state is cheaper than its repairs.
const REPAIRS_TO_DISTRUST: u8 = 3;
const REPAIR_MEMORY: u32 = 15;
const DISTRUST_SECONDS: u32 = 10;

/// A body that the peer has been told of.
#[derive(Clone, Copy)]
pub(super) struct KnownBody {
    pub(super) id: BodyId,
    pub(super) kind_slot: u32,
    pub(super) fit: Fit,
    /// Its index in the world at the last update, unless it is only waiting to be forgotten.
    pub(super) index: Option<u32>,
    /// From the peer's focus to its surface, in metres.
    pub(super) distance: f32,
    pub(super) despawned_at: Option<Tick>,
    /// Once it has been despawned, where its history is, if the peer was predicting it and had room.
    pub(super) grave: Option<Grave>,
    pub(super) member: Member,
    pub(super) choice: Choice,
    pub(super) progress: Progress,
}

impl KnownBody {
    pub(super) const EMPTY: Self = Self::new(BodyId(0), 0, 0);

    /// One that the peer learns of in the frame that is being written, as it is in this `sampling`.
    pub(super) const fn new(id: BodyId, kind_slot: u32, sampling: Sampling) -> Self {
        Self {
            id,
            kind_slot,
            fit: Fit::Current,
            index: None,
            distance: 0.0,
            despawned_at: None,
            grave: None,
            member: Member::NEW,
            choice: Choice::Open,
            progress: Progress::new(sampling),
        }
    }

    /// Whether it was in view at the last update, or can be stepped up to its end.
    pub(super) const fn has_history(&self) -> bool {
        self.index.is_some() || self.grave.is_some()
    }

    /// The most part slots that it takes on the client.
    pub(super) fn parts(&self, history: &BodyHistory) -> usize {
        let former = if self.fit == Fit::Outdated { history.former_parts } else { 0 };
        history.parts.max(former) as usize
    }
}

/// Whether a peer has the kind of a body that it knows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    Current,
    /// The body has been given another. Its new states are withheld, since they would not go with the old one.
    Outdated,
    /// The new kind is in a frame that has yet to arrive.
    Announced,
}

/// Where a known body stands while the choice is made.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Choice {
    Open,
    /// It is in the island that is being weighed.
    OnTrial,
    Refused,
    Chosen,
}

/// How one known body stands with a peer's confirmed world.
#[derive(Clone, Copy)]
pub(super) struct Member {
    /// That world holds it, as of the last frame.
    pub(super) is_predicted: bool,
    /// When that last changed, for a second or so.
    pub(super) changed_at: Option<Tick>,
    /// These three are of the frame that is being written.
    pub(super) is_newborn: bool,
    pub(super) is_stepped: bool,
    pub(super) needs_repair: bool,
    /// Bit `n` is set if it was left out of the `n`th last frame.
    pub(super) left_out: u8,
    /// It has been hidden since its last state, so what it did meanwhile must not be sent. Or it is the
    /// peer's own, and the host has changed its secrets.
    pub(super) is_spoilt: bool,
    /// The tick of its last state.
    state_at: Tick,
    /// The tick at which the client found its hash wrong, until it has been sent a state.
    pub(super) wrong_at: Option<Tick>,
    /// How many repairs it has had lately, and the tick of the last.
    repairs: (u8, Tick),
}

impl Member {
    pub(super) const NEW: Self = Self {
        is_predicted: false,
        changed_at: None,
        is_newborn: false,
        is_stepped: false,
        needs_repair: false,
        left_out: 0,
        is_spoilt: false,
        state_at: Tick(0),
        wrong_at: None,
        repairs: (0, Tick(0)),
    };

    /// Notes the client's report, at `now`, of a wrong hash at `tick`. Returns whether that is news.
    pub(super) fn suspect(&mut self, tick: Tick, now: Tick) -> bool {
        let is_unanswered = tick.is_after(self.state_at) && !tick.is_after(now);
        let is_news = self.is_predicted && is_unanswered && self.wrong_at.is_none();
        if is_news {
            (self.wrong_at, self.repairs) = (Some(tick), (self.repairs.0.saturating_add(1), now));
        }
        is_news
    }

    /// Notes that the peer will spawn it at `tick`, if it can step its parent.
    pub(super) fn note_birth(&mut self, tick: Tick) {
        (self.is_predicted, self.is_newborn, self.state_at) = (true, true, tick);
    }

    pub(super) fn note_state(&mut self, tick: Tick) {
        (self.state_at, self.wrong_at, self.is_spoilt) = (tick, None, false);
    }

    pub(super) fn is_distrusted(&self, now: Tick, tick_rate: u32) -> bool {
        let (count, last) = self.repairs;
        count >= REPAIRS_TO_DISTRUST && (last + DISTRUST_SECONDS * tick_rate).is_after(now)
    }

    /// Forgets what is old, long before its tick could wrap.
    pub(super) fn age(&mut self, now: Tick, tick_rate: u32) {
        let forgotten = now - REPAIR_MEMORY * tick_rate;
        self.state_at = self.state_at.later(forgotten);
        self.wrong_at = self.wrong_at.filter(|_| self.is_predicted);
        self.changed_at.take_if(|&mut then| now.since(then) >= tick_rate as i32);
        if !self.repairs.1.is_after(forgotten) {
            self.repairs = (0, now);
        }
    }
}
