//! What both sides must agree on, and why a connection ends.

use core::fmt;

use crate::SIMULATION_REVISION;
use crate::game::Game;
use crate::world::WorldConfig;

/// The most bytes in one of a game's own messages.
pub const MAX_MESSAGE_LEN: usize = 4000;

/// What a client has that its server does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mismatch {
    /// Another layout of datagrams, from another release of this crate.
    Protocol,
    /// Another [`SIMULATION_REVISION`].
    Revision,
    /// Another [`Game::identity`].
    Game,
    /// Another tick rate.
    TickRate,
    /// Another [`WorldConfig`], at the same tick rate.
    WorldConfig,
    /// Another [`Level::digest`](crate::geometry::Level::digest) as it joins. A client with an empty level, or with the
    /// server's previous one, is let in and [waits](crate::net::Client::awaited_level).
    Level,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self {
            Self::Protocol => "protocols",
            Self::Revision => "simulation revisions",
            Self::Game => "games",
            Self::TickRate => "tick rates",
            Self::WorldConfig => "world settings",
            Self::Level => "levels",
        };
        write!(f, "the client and the server have different {what}")
    }
}

/// Why a connection ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Disconnect {
    /// One side heard nothing for as long as its timeout.
    TimedOut,
    /// The client left.
    ByClient,
    /// The server's host ended it.
    ByServer,
    /// The server would not let the client join.
    Refused(Mismatch),
    /// A new client has taken the place of the peer's own, or the server has given the client's
    /// address a new peer. A peer serves one client, so both must be new to play again.
    Restarted,
}

impl fmt::Display for Disconnect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut => f.write_str("the connection timed out"),
            Self::ByClient => f.write_str("the client left"),
            Self::ByServer => f.write_str("the server ended the connection"),
            Self::Refused(cause) => cause.fmt(f),
            Self::Restarted => f.write_str("one side started again, and the other did not"),
        }
    }
}

impl core::error::Error for Disconnect {}

/// How much a peer knows of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Relevance {
    /// Nothing of it is sent.
    Hidden,
    /// The peer gets its quantised motion and redacted state, and draws it in the past.
    Seen,
    /// The peer has every bit of it that is not private, and simulates it.
    Predicted,
}

/// Why one of a game's own messages was not queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MessageError {
    /// It is longer than [`MAX_MESSAGE_LEN`].
    TooLong,
    /// Too many bytes are unacknowledged, or unread on the other side. Try again later.
    Full,
    /// The connection is ending or has ended, or the server has no such peer.
    Closed,
}

impl fmt::Display for MessageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(f, "the message is over {MAX_MESSAGE_LEN} bytes"),
            Self::Full => f.write_str("the queue of messages is full"),
            Self::Closed => f.write_str("the connection has ended"),
        }
    }
}

impl core::error::Error for MessageError {}

/// All that makes two simulations give the same bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms {
    pub(crate) revision: u32,
    pub(crate) game: u64,
    pub(crate) tick_rate: u16,
    pub(crate) world: u64,
    pub(crate) level: u64,
}

impl Terms {
    pub(crate) fn new(game: &impl Game, world: &WorldConfig, level: u64) -> Self {
        Self {
            revision: SIMULATION_REVISION,
            game: game.identity(),
            tick_rate: world.tick_rate(),
            world: world.digest(),
            level,
        }
    }

    pub(crate) fn check(&self, other: &Self) -> Result<(), Mismatch> {
        let checks = [
            (self.revision == other.revision, Mismatch::Revision),
            (self.game == other.game, Mismatch::Game),
            (self.tick_rate == other.tick_rate, Mismatch::TickRate),
            (self.world == other.world, Mismatch::WorldConfig),
            (self.level == other.level, Mismatch::Level),
        ];
        checks.into_iter().try_for_each(|(holds, cause)| if holds { Ok(()) } else { Err(cause) })
    }
}
