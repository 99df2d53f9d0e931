//! A player's ticket to one server.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use quinn_proto::rustls::RootCertStore;
use quinn_proto::rustls::pki_types::CertificateDer;

/// It names the format and its version.
const PREFIX: &str = "backspin1-";
/// A token is about 450 characters.
const MAX_TEXT_LEN: usize = 4096;

/// Random bytes, which the server has noted.
pub(crate) type Secret = [u8; 32];

/// Lets one player connect to one [`Listener`](crate::Listener), once, and proves to the player that the server is that one.
///
/// As text it is one word of about 450 characters, which is safe in a URL. Whoever holds it can take the player's place,
/// so send it as you would a password.
#[derive(Clone)]
pub struct Token {
    pub(crate) secret: Secret,
    pub(crate) certificate: CertificateDer<'static>,
}

impl Token {
    /// The server's certificate, as the only one that the client trusts.
    pub(crate) fn trusted(&self) -> Result<RootCertStore, TokenError> {
        let mut trusted = RootCertStore::empty();
        trusted.add(self.certificate.clone()).or(Err(TokenError::Damaged))?;
        Ok(trusted)
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = [&self.secret[..], &self.certificate].concat();
        write!(f, "{PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(bytes))
    }
}

/// Leaves out the secret, so that a log does not give it away.
impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Token").finish_non_exhaustive()
    }
}

/// White space is ignored, since mail and terminals break long lines.
impl FromStr for Token {
    type Err = TokenError;

    fn from_str(text: &str) -> Result<Self, TokenError> {
        let word = text.trim_start().strip_prefix(PREFIX).filter(|it| it.len() <= MAX_TEXT_LEN);
        let word: String = word.ok_or(TokenError::NotAToken)?.split_whitespace().collect();
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(word).or(Err(TokenError::Damaged))?;
        let (&secret, certificate) = bytes.split_first_chunk().ok_or(TokenError::Damaged)?;
        let token = Self { secret, certificate: certificate.to_vec().into() };
        token.trusted().map(|_| token)
    }
}

/// Why a text is not a [`Token`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TokenError {
    /// It does not start as a token does, or is far too long.
    NotAToken,
    /// It is cut short, or has been changed.
    Damaged,
}

impl fmt::Display for TokenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAToken => {
                write!(f, "not a connect token, which is one word that starts with {PREFIX}")
            }
            Self::Damaged => f.write_str("the connect token is cut short or damaged"),
        }
    }
}

impl std::error::Error for TokenError {}
