//! Why a connection ends, and how the other side is told.

use std::fmt;

use quinn_proto::{ConnectionError, TransportErrorCode, VarInt};

/// Why a connection has ended, or could not begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// One side closed it.
    Closed,
    /// The server has not issued this token, or it expired over ten minutes ago.
    TokenUnknown,
    /// The token's lifetime had passed.
    TokenExpired,
    /// The token has made a connection before.
    TokenUsed,
    /// The server that answered is not the one that issued the token. Each run of a server is another one.
    OtherServer,
    /// The server has no room for another player.
    Full,
    /// The same player has connected again, with another token.
    Replaced,
    /// Nothing came from the other side for 30 s.
    TimedOut,
    /// The other side does not speak this protocol, or has lost the connection's state.
    Broken,
}

impl Ending {
    /// The index of each is its application error code in QUIC, so add to the end.
    const SENT: [Self; 6] = [
        Self::Closed,
        Self::TokenUnknown,
        Self::TokenExpired,
        Self::TokenUsed,
        Self::Full,
        Self::Replaced,
    ];

    pub(crate) fn code(self) -> VarInt {
        let index = Self::SENT.iter().position(|&sent| sent == self);
        VarInt::from_u32(index.unwrap_or_default() as u32)
    }

    pub(crate) fn of(error: &ConnectionError) -> Self {
        // `bad_certificate`, `unknown_ca` and `decrypt_error`, of RFC 8446.
        let untrusted = [42, 48, 51].map(TransportErrorCode::crypto);
        match error {
            ConnectionError::ApplicationClosed(close) => {
                let sent = Self::SENT.into_iter().find(|sent| sent.code() == close.error_code);
                sent.unwrap_or(Self::Closed)
            }
            ConnectionError::TransportError(error) if untrusted.contains(&error.code) => {
                Self::OtherServer
            }
            // Until the handshake is confirmed, QUIC withholds the application's code.
            ConnectionError::ConnectionClosed(close)
                if close.error_code == TransportErrorCode::APPLICATION_ERROR =>
            {
                Self::Closed
            }
            ConnectionError::TimedOut => Self::TimedOut,
            _ => Self::Broken,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Closed => "the connection was closed",
            Self::TokenUnknown => "the server does not know this connect token",
            Self::TokenExpired => "the connect token has expired",
            Self::TokenUsed => "the connect token has been used already",
            Self::OtherServer => {
                "the connect token is for another server, or an earlier run of this one"
            }
            Self::Full => "the server is full",
            Self::Replaced => "the same player has connected from elsewhere",
            Self::TimedOut => "no answer came for 30 s",
            Self::Broken => {
                "the other side does not follow backspin's transport protocol, or has restarted"
            }
        })
    }
}

impl std::error::Error for Ending {}
