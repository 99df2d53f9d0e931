//! What goes to one peer: how much may, and what its link is like.

use core::time::Duration;

use super::acks::AckWindow;
use crate::net::MAX_DATAGRAM;
use crate::net::transport::channel::Conditions;
use crate::net::transport::congestion::Congestion;
use crate::net::transport::pacer::{Budget, LEAST_DATAGRAM, Pacer};
use crate::net::transport::report::Acknowledgement;

/// An idle client acknowledges this late, and either side's frame adds to that.
const ACKNOWLEDGEMENT_DELAY: Duration = Duration::from_millis(80);
/// A client draws seen bodies behind the snapshots by at most this many of their gaps, and this long.
const GAPS_BEHIND: f32 = 3.0;
const VIEW_SLACK: f32 = 0.05;
/// The server has stalled if an update is this many seconds later than a second gap would make it.
const LEAST_STALL: f32 = 0.1;
/// The weight of one gap in their mean.
const GAP_GAIN: f32 = 0.125;

pub(crate) struct Downlink {
    pub(crate) acks: AckWindow,
    pub(crate) pacer: Pacer,
    congestion: Congestion,
    /// The share of the updates that the client says it misses.
    loss: f32,
    /// When the last update was written, and the mean seconds from one to the next.
    sent_at: Option<Duration>,
    gap: f32,
    pub(crate) is_snapshot_due: bool,
    /// The longest datagram that both sides take.
    pub(crate) max_datagram: usize,
    pub(crate) bytes_sent: u64,
}

impl Downlink {
    pub(crate) const NEW: Self = Self {
        acks: AckWindow::NEW,
        pacer: Pacer::FULL,
        congestion: Congestion::NEW,
        loss: 0.0,
        sent_at: None,
        gap: 0.0,
        is_snapshot_due: false,
        max_datagram: MAX_DATAGRAM,
        bytes_sent: 0,
    };

    /// The host's budget, or less on a congested link.
    pub(crate) fn budget(&self, allowed: Budget) -> Budget {
        Budget { second: allowed.second * self.congestion.share, ..allowed }
    }

    /// Makes a snapshot due, unless the budget has yet to make up for earlier ones.
    pub(crate) fn schedule_snapshot(&mut self, allowed: Budget) {
        let budget = self.budget(allowed);
        self.pacer.refill(budget);
        self.is_snapshot_due = self.pacer.tokens(budget) >= LEAST_DATAGRAM;
    }

    /// Uses up the snapshot that is due, if there is one, and returns its usual and its greatest length.
    pub(crate) fn take_turn(&mut self, allowed: Budget) -> Option<(usize, usize)> {
        let budget = self.budget(allowed);
        let tokens = self.pacer.tokens(budget);
        // Since it fell due, other datagrams may have gone or the budget been cut.
        (core::mem::take(&mut self.is_snapshot_due) && tokens >= LEAST_DATAGRAM).then_some(())?;
        // Sending less than the allowance lets the bucket fill again after a burst.
        let usual =
            if self.pacer.is_full() { budget.allowance() } else { budget.allowance() * 3 / 4 };
        let most = tokens.min(self.max_datagram);
        Some((usual.max(LEAST_DATAGRAM).min(most), most))
    }

    pub(crate) fn note_update(&mut self, now: Duration) {
        let gap = self.sent_at.replace(now).map(|then| now.saturating_sub(then).as_secs_f32());
        let gain = if self.gap == 0.0 { 1.0 } else { GAP_GAIN };
        self.gap += gap.map_or(0.0, |gap| gain * (gap - self.gap));
    }

    pub(crate) fn spend(&mut self, bytes: usize) {
        self.pacer.spend(bytes);
        self.bytes_sent += bytes as u64;
    }

    pub(crate) fn acknowledge(
        &mut self,
        updates: &Acknowledgement,
        now: Duration,
        allowed: Budget,
    ) {
        // What has waited for a stalled server says nothing about the link.
        let idle = self.sent_at.map_or(0.0, |then| now.saturating_sub(then).as_secs_f32());
        let has_stalled = self.gap > 0.0 && idle > 2.0 * self.gap + LEAST_STALL;
        let round_trip = self.acks.acknowledge(updates, now);
        if has_stalled {
            self.congestion.skip_span();
        } else if let Some(round_trip) = round_trip {
            self.acks.ping.observe(round_trip);
            self.loss = f32::from(updates.loss) / 255.0;
            let traffic = (allowed.second, self.bytes_sent, self.loss);
            self.congestion.observe(now, round_trip, traffic);
        }
    }

    pub(crate) fn conditions(&self, now: Duration) -> Conditions {
        Conditions { now, patience: self.round_trip() + ACKNOWLEDGEMENT_DELAY, loss: self.loss }
    }

    /// The most seconds by which an honest client's picture is older than the arrival of its report.
    pub(crate) fn view_delay(&self) -> f32 {
        self.round_trip().as_secs_f32() + GAPS_BEHIND * self.gap + VIEW_SLACK
    }

    /// Nearly every round trip is shorter.
    fn round_trip(&self) -> Duration {
        self.acks.ping.mean() + self.acks.ping.jitter() * 4
    }
}
