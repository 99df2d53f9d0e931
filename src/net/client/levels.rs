//! Keeps a client from playing in another level than the server's, and tells it what it lacks.

use core::time::Duration;

use super::{Client, ClientError};
use crate::game::Game;
use crate::geometry::Level;

/// A level is called wrong only after this long. A host may hear of a change in the game's own message, and make it,
/// before the frames tell of it.
const TIME_TO_AGREE: Duration = Duration::from_secs(2);

/// What a client knows of the levels of both sides, by their digests.
#[derive(Default)]
pub(super) struct Levels {
    /// The one that the host last gave.
    pub(super) given: Option<u64>,
    /// The last that both sides had. A host that still gives it is only slow.
    shared: Option<u64>,
    /// The given one and the server's, if the given one seems wrong, and since when unless that has been reported.
    doubt: Option<([u64; 2], Option<Duration>)>,
    /// The chunk that was last reported missing.
    missing_chunk: Option<usize>,
}

impl Levels {
    /// `server` is the server's level, once that is known.
    fn judge(&mut self, server: Option<u64>, now: Duration) -> Option<ClientError> {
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

impl<G: Game> Client<'_, G> {
    /// The [digest](Level::digest) of the server's level, while this client is given another.
    ///
    /// The client then waits: it stays connected, messages and [`shared`](Self::shared) data still come, and it takes
    /// no input and predicts nothing. Go on with the calls of each frame, with the old level or
    /// [`Level::empty`], while the new one loads. Play goes on a round trip after that is given.
    pub fn awaited_level(&self) -> Option<u64> {
        self.confirmed.level.filter(|&server| Some(server) != self.levels.given)
    }

    /// What is wrong with the `level` that has just been given, if that is news.
    pub(super) fn level_fault(&mut self, level: &Level<'_>) -> Option<ClientError> {
        if self.connection.parting.is_some() {
            return None;
        }
        self.levels.judge(self.confirmed.level, self.pace.now).or_else(|| {
            let missing = self.world().awaited_chunks(level).next().map(|(_, chunk)| chunk);
            let reported = core::mem::replace(&mut self.levels.missing_chunk, missing);
            missing.filter(|_| reported != missing).map(|index| ClientError::MissingChunk { index })
        })
    }
}
