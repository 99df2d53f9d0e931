//! The server's list of the tokens that it has given out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, io};

use quinn_proto::rustls::pki_types::CertificateDer;

use crate::token::Secret;
use crate::{Ending, Token};

/// A token is remembered for this long after it expires, so that its refusal can name the cause.
const MEMORY: Duration = Duration::from_secs(600);

/// Makes the [`Token`]s of one [`Listener`](crate::Listener). Its clones share one list, and may go to other threads.
#[derive(Clone)]
pub struct Issuer {
    certificate: CertificateDer<'static>,
    grants: Arc<Mutex<HashMap<Secret, Grant>>>,
}

struct Grant {
    player: u64,
    issued: Instant,
    lifetime: Duration,
    is_used: bool,
}

impl Grant {
    fn check(&self) -> Result<(), Ending> {
        if self.is_used {
            Err(Ending::TokenUsed)
        } else if self.issued.elapsed() >= self.lifetime {
            Err(Ending::TokenExpired)
        } else {
            Ok(())
        }
    }
}

impl Issuer {
    pub(crate) fn new(certificate: CertificateDer<'static>) -> Self {
        Self { certificate, grants: Arc::default() }
    }

    /// A token that connects `player` once, within `lifetime`. The connection may then last for any time.
    ///
    /// `player` is the game's own number, such as an account's. The listener knows the connection by it.
    ///
    /// # Errors
    /// If the system has no random numbers to give.
    pub fn issue(&self, player: u64, lifetime: Duration) -> io::Result<Token> {
        let mut secret = Secret::default();
        getrandom::fill(&mut secret)?;
        let mut grants = self.grants();
        // Sweeping only when the table would grow keeps the mean cost of a token constant.
        if grants.len() == grants.capacity() {
            grants.retain(|_, it| it.issued.elapsed() < it.lifetime.saturating_add(MEMORY));
            let kept = grants.len();
            grants.reserve(kept);
        }
        grants.insert(secret, Grant { player, issued: Instant::now(), lifetime, is_used: false });
        Ok(Token { secret, certificate: self.certificate.clone() })
    }

    /// Whether `token` is one of these, and is neither used nor expired.
    pub fn is_valid(&self, token: &Token) -> bool {
        self.grants().get(&token.secret).is_some_and(|grant| grant.check().is_ok())
    }

    /// Uses up the token with this secret, and returns its player.
    pub(crate) fn redeem(&self, secret: &[u8]) -> Result<u64, Ending> {
        let mut grants = self.grants();
        let grant = grants.get_mut(secret).ok_or(Ending::TokenUnknown)?;
        grant.check()?;
        grant.is_used = true;
        Ok(grant.player)
    }

    fn grants(&self) -> MutexGuard<'_, HashMap<Secret, Grant>> {
        self.grants.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Issuer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Issuer").finish_non_exhaustive()
    }
}
