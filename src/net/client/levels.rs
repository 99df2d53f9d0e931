//! Keeps a client from playing in another level than the server's, and tells it what it lacks.

use core::time::Duration;

use super::ClientError;
use crate::geometry::Level;

/// A level is called wrong only after this long. A host may hear of a change in the game's own message, and make it,
/// before the frames tell of it.
const TIME_TO_AGREE: Duration = Duration::from_secs(2);

/// What a client knows of the levels of both sides, by their digests.
#[derive(Default)]
pub(super) struct LevelCheck {
    /// The one that the host last gave.
    pub(super) given: Option<u64>,
    /// The last that both sides had. A host that still gives it is only slow.
    shared: Option<u64>,
    /// The given one and the server's, if the given one seems wrong, and since when unless that has been reported.
    doubt: Option<([u64; 2], Option<Duration>)>,
    /// The chunk that was last reported missing.
    pub(super) missing_chunk: Option<usize>,
}

impl LevelCheck {
    /// `server` is the server's level, once that is known.
    pub(super) fn judge(&mut self, server: Option<u64>, now: Duration) -> Option<ClientError> {
        let given = self.given?;
        let Some(server) = server.filter(|&server| server != given) else {
            (self.shared, self.doubt) = (Some(given), None);
            return None;
        };
        if self.shared == Some(given) || given == Level::empty().digest() {
            self.doubt = None;
            return None;
        }
        self.doubt.take_if(|(pair, _)| *pair != [given, server]);
        let (_, since) = self.doubt.get_or_insert(([given, server], Some(now)));
        since.take_if(|&mut since| now.saturating_sub(since) >= TIME_TO_AGREE)?;
        Some(ClientError::WrongLevel { expected: server })
    }
}
