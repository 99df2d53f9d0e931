//! The end of a connection, which is the same on both sides.
//!
//! From the first goodbye on, only goodbyes are sent. Each carries what is left of its sender's
//! messages, and acknowledges the other side's. A side is done once both streams are whole. Its
//! goodbyes then say that they are the last, and those are never answered.

use core::time::Duration;

use super::mailbox::Mailbox;
use super::packet::Goodbye;
use crate::format::Writer;
use crate::net::{Disconnect, MAX_DATAGRAM};

/// A side waits this long for the other, and then ends the connection alone.
const PATIENCE: Duration = Duration::from_secs(5);
/// The least pause between two rounds of goodbyes.
const PAUSE: Duration = Duration::from_millis(100);
/// The first and the last round go this many times, since the host may not call again.
const COPIES: u8 = 3;
/// But more bytes of messages than this go once at a time.
const MOST_COPIED_LEN: usize = 256;

#[derive(Clone, Copy)]
pub(crate) struct Parting {
    pub(crate) reason: Disconnect,
    /// How long it has taken so far, and when it was done.
    age: Duration,
    done_at: Option<Duration>,
    /// A round is as many goodbyes as it takes to hold every unacknowledged byte.
    rounds_due: u8,
    last_round: Duration,
}

impl Parting {
    /// Starts to deliver what is left in `mailbox`.
    pub(crate) fn begin(reason: Disconnect, mailbox: &mut Mailbox) -> Self {
        mailbox.outgoing.rewind();
        let rounds_due = if mailbox.outgoing.len() <= MOST_COPIED_LEN { COPIES } else { 1 };
        Self { done_at: None, rounds_due, ..Self::done(reason) }
    }

    /// An end that waits for nothing.
    pub(crate) const fn done(reason: Disconnect) -> Self {
        let age = Duration::ZERO;
        Self { reason, age, done_at: Some(age), rounds_due: 0, last_round: age }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.done_at.is_some()
    }

    /// Whether it has been done for at least `time`.
    pub(crate) fn has_been_done_for(&self, time: Duration) -> bool {
        self.done_at.is_some_and(|then| self.age - then >= time)
    }

    /// Stops waiting for the other side.
    pub(crate) fn give_up(&mut self) {
        self.done_at.get_or_insert(self.age);
    }

    /// Lets time pass. Rounds are spaced so that they take at most `bytes_a_second`.
    pub(crate) fn wait(&mut self, elapsed: Duration, mailbox: &Mailbox, bytes_a_second: u32) {
        self.age = self.age.saturating_add(elapsed);
        if self.age >= PATIENCE {
            self.give_up();
        }
        let pause = Duration::from_secs(mailbox.outgoing.len() as u64) / bytes_a_second.max(1);
        if !self.is_done() && self.age - self.last_round >= pause.max(PAUSE) {
            self.last_round = self.age;
            self.rounds_due = self.rounds_due.max(1);
        }
    }

    /// Takes in a goodbye that has passed [`Mailbox::check_goodbye`].
    pub(crate) fn accept(&mut self, goodbye: &Goodbye<'_>, mailbox: &mut Mailbox) {
        // A last goodbye may come from a side that never had this connection.
        if mailbox.check(goodbye.received, &goodbye.messages).is_ok() {
            mailbox.accept(goodbye.received, &goodbye.messages);
        }
        let is_whole =
            mailbox.outgoing.len() == 0 && mailbox.incoming.acknowledgement() == goodbye.end;
        if goodbye.is_last {
            self.give_up();
            self.rounds_due = 0;
        } else if self.is_done() {
            self.answer();
        } else if is_whole {
            self.give_up();
            self.rounds_due = COPIES;
        }
    }

    /// Says once more that it is done, if it is.
    pub(crate) fn answer(&mut self) {
        self.rounds_due = self.rounds_due.max(self.is_done().into());
    }

    pub(crate) fn is_goodbye_due(&self) -> bool {
        self.rounds_due > 0
    }

    /// Writes what the goodbyes of both sides have in common.
    pub(crate) fn write_goodbye(&mut self, mailbox: &mut Mailbox, out: &mut Writer<'_>) {
        let (received, end) = (mailbox.incoming.acknowledgement(), mailbox.outgoing.end());
        Goodbye::write_header(self.is_done(), received, end, out);
        mailbox.outgoing.write_next(if self.is_done() { 0 } else { MAX_DATAGRAM }, out);
        if self.is_done() || mailbox.outgoing.is_drained() {
            self.rounds_due = self.rounds_due.saturating_sub(1);
            mailbox.outgoing.rewind();
        }
    }
}
