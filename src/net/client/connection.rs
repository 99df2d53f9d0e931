//! A client's end of the connection: how it stands, and how it ends.

use core::time::Duration;

use crate::Tick;
use crate::math::hash;
use crate::net::parts::time::stamp;
use crate::net::replication::frame::FrameReceiver;
use crate::net::transport::mailbox::Mailbox;
use crate::net::transport::packet::{Greeting, Recipient};
use crate::net::transport::parting::Parting;
use crate::net::transport::receipts::Receipts;
use crate::net::{Disconnect, Echo, MAX_DATAGRAM, PacketError};

/// A longer pause between two calls is a stall of the client's own, and not the server's silence.
const LONGEST_FRAME: Duration = Duration::from_millis(250);
/// The most bytes of messages that goodbyes carry in a second, which is about what reports do.
const PARTING_RATE: u32 = 32_000;
/// Answers to an earlier client can pass for this one's only this soon after its first hello.
const TIME_OF_DOUBT: Duration = Duration::from_secs(1);

pub(super) struct Connection {
    /// Known once the server has answered.
    pub(super) session: Option<u16>,
    /// When the first hello was sent.
    first_hello: Option<Duration>,
    /// A session that the server was heard to use with another client at this address.
    pub(super) foreign_session: Option<u16>,
    /// Set once either side has begun to end the connection.
    pub(super) parting: Option<Parting>,
    /// The updates that have come, and those that came in order and so were applied.
    pub(super) updates: Receipts,
    pub(super) applied: Receipts,
    /// When the newest of those came.
    pub(super) updated_at: Duration,
    /// The share of the reports that the server says it misses.
    pub(super) uplink_loss: f32,
    pub(super) max_datagram: usize,
    pub(super) last_sent: Option<Duration>,
    pub(super) silence: Duration,
    last_called: Option<Duration>,
    timeout: Duration,
}

impl Connection {
    pub(super) const fn new(timeout: Duration, max_datagram: usize) -> Self {
        Self {
            session: None,
            first_hello: None,
            foreign_session: None,
            parting: None,
            updates: Receipts::NEW,
            applied: Receipts::NEW,
            updated_at: Duration::ZERO,
            uplink_loss: 0.0,
            max_datagram,
            last_sent: None,
            silence: Duration::ZERO,
            last_called: None,
            timeout,
        }
    }

    pub(super) fn wait_until(&mut self, now: Duration, mailbox: &Mailbox) {
        let elapsed = now.saturating_sub(self.last_called.replace(now).unwrap_or(now));
        let elapsed = elapsed.min(LONGEST_FRAME);
        self.silence = self.silence.saturating_add(elapsed);
        if let Some(parting) = &mut self.parting {
            parting.wait(elapsed, mailbox, PARTING_RATE);
        } else if self.silence > self.timeout {
            self.end(Disconnect::TimedOut);
        }
    }

    /// Ends the connection without waiting for the server.
    pub(super) fn end(&mut self, reason: Disconnect) {
        self.parting.get_or_insert(Parting::done(reason)).give_up();
    }

    /// Names the hello that is sent at `now`.
    pub(super) fn greet(&mut self, now: Duration) -> Greeting {
        Greeting { nonce: nonce(*self.first_hello.get_or_insert(now)), stamp: stamp(now) }
    }

    /// Whether this client is still saying hello, and can have sent that one. An earlier client whose
    /// clock began at the same reading has the same nonce, but its stamps lie in this one's future.
    pub(super) fn has_sent(&self, greeting: Greeting) -> bool {
        let times = self.first_hello.zip(self.last_sent).filter(|_| self.session.is_none());
        times.is_some_and(|(first, last)| {
            let age = Duration::from_micros(stamp(last).wrapping_sub(greeting.stamp).into());
            greeting.nonce == nonce(first) && age <= last - first + Duration::from_micros(1)
        })
    }

    /// Whether an answer came too soon to be for this client, although it names one of its hellos.
    pub(super) fn doubts(&self, now: Duration, echo: &Echo) -> bool {
        let is_young = self.first_hello.is_some_and(|it| now.saturating_sub(it) < TIME_OF_DOUBT);
        self.session.is_none() && is_young && echo.is_premature(now)
    }

    /// Whether a datagram for `recipient` is this client's. If it is of a session that an earlier
    /// client has used, the next hellos say so, which tells the server that that client is gone.
    pub(super) fn claim(&mut self, recipient: Recipient) -> Result<bool, PacketError> {
        let is_ours = match (self.session, recipient.greeting) {
            (Some(ours), _) => ours == recipient.session,
            (None, Some(greeting)) => self.has_sent(greeting),
            (None, None) => {
                self.foreign_session = Some(recipient.session);
                return Ok(false);
            }
        };
        if is_ours { Ok(true) } else { Err(PacketError::WrongSession) }
    }
}

/// The time of its first hello is all that sets a client apart, since it has no source of randomness.
fn nonce(first_hello: Duration) -> u32 {
    hash(&first_hello.as_nanos().to_le_bytes()) as u32
}

/// The large buffers of the connection.
pub(super) struct Inbox {
    pub(super) frames: FrameReceiver,
    pub(super) mailbox: Mailbox,
    /// The tick and the forecast of the newest update.
    pub(super) forecast: (Tick, heapless::Vec<u8, MAX_DATAGRAM>),
}

impl Inbox {
    pub(super) const EMPTY: Self = Self {
        frames: FrameReceiver::NEW,
        mailbox: Mailbox::NEW,
        forecast: (Tick(0), heapless::Vec::new()),
    };
}
