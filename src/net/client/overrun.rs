//! Tells a link that is too slow for the client's moves from a passing outage.

use core::time::Duration;

/// Every snapshot must come too late for this long. After an outage or a stall only the first few do.
const PATIENCE: Duration = Duration::from_secs(2);
/// And this many must, since a single long frame proves nothing.
const LEAST_SNAPSHOTS: u32 = 4;

#[derive(Default)]
pub(super) struct Overrun {
    /// When the present run of late snapshots began, and how many it has.
    run: Option<(Duration, u32)>,
    is_reported: bool,
}

impl Overrun {
    /// Notes a new snapshot, and whether the moves had run out before it came.
    pub(super) fn observe(&mut self, now: Duration, is_late: bool) {
        if is_late {
            let (_, count) = self.run.get_or_insert((now, 0));
            *count = count.saturating_add(1);
        } else {
            *self = Self::default();
        }
    }

    /// Whether the host should be told now. It is told once in each run.
    pub(super) fn take_report(&mut self, now: Duration) -> bool {
        let has_lasted = self.run.is_some_and(|(start, count)| {
            count >= LEAST_SNAPSHOTS && now.saturating_sub(start) >= PATIENCE
        });
        has_lasted && !core::mem::replace(&mut self.is_reported, true)
    }
}
