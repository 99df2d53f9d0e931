//! One end of the reliable stream of a game's own messages.
//!
//! It is apart from the roster's stream, so that messages which the host leaves unread hold up only
//! further messages.

use super::channel::{Receiver, Segment, Sender};
use super::packet::Goodbye;
use super::{MAX_MESSAGE_LEN, MessageError, PacketError};

/// The least power of two that holds the longest message with its length.
const WINDOW: usize = 4096;

pub(super) struct Mailbox {
    pub(super) outgoing: Sender<WINDOW>,
    pub(super) incoming: Receiver<WINDOW>,
}

impl Mailbox {
    pub(super) const NEW: Self = Self { outgoing: Sender::NEW, incoming: Receiver::NEW };

    pub(super) fn reset(&mut self) {
        self.outgoing.reset();
        self.incoming.reset();
    }

    pub(super) fn send(&mut self, message: &[u8]) -> Result<(), MessageError> {
        if message.len() > MAX_MESSAGE_LEN {
            return Err(MessageError::TooLong);
        }
        self.outgoing.push(|out| out.bytes(message)).or(Err(MessageError::Full))
    }

    /// The next message, if it is whole. No honest sender writes one that is longer than `buffer`,
    /// and such a one is dropped.
    pub(super) fn receive<'b>(
        &mut self,
        buffer: &'b mut [u8; MAX_MESSAGE_LEN],
    ) -> Option<&'b [u8]> {
        loop {
            let message = self.incoming.take_message()?;
            if let Some(place) = buffer.get_mut(..message.len()) {
                place.copy_from_slice(message);
                return Some(&buffer[..message.len()]);
            }
        }
    }

    /// Fails if a datagram's acknowledgement or segment cannot come from the other end.
    pub(super) fn check(
        &self,
        received: u32,
        run: Option<&Segment<'_>>,
    ) -> Result<(), PacketError> {
        self.outgoing.check_acknowledgement(received)?;
        run.map_or(Ok(()), |segment| self.incoming.check(segment))
    }

    /// As [`check`](Self::check), but a last goodbye ends a connection whatever it acknowledges.
    pub(super) fn check_goodbye(&self, goodbye: &Goodbye<'_>) -> Result<(), PacketError> {
        if goodbye.is_last {
            Ok(())
        } else {
            self.check(goodbye.received, goodbye.messages.as_ref())
        }
    }

    pub(super) fn accept(&mut self, received: u32, run: Option<&Segment<'_>>) {
        self.outgoing.acknowledge(received);
        if let Some(segment) = run {
            self.incoming.accept(segment);
        }
    }
}

#[cfg(test)]
mod tests {
    use core::time::Duration;

    use super::*;
    use crate::net::wire::{Reader, Writer};

    #[test]
    fn a_message_over_the_limit_is_dropped_and_the_next_arrives() {
        let (mut theirs, mut ours, mut bytes) = (Mailbox::NEW, Mailbox::NEW, [0; 2 * WINDOW]);
        theirs.outgoing.push(|out| out.bytes(&[7; MAX_MESSAGE_LEN + 1])).unwrap();
        theirs.send(b"next").unwrap();
        let mut out = Writer::new(&mut bytes);
        theirs.outgoing.write_segment(Duration::ZERO, usize::MAX, &mut out).unwrap();
        let segment = Segment::read(Reader::new(out.written()).section().unwrap()).unwrap();
        ours.accept(0, segment.as_ref());
        assert_eq!(ours.receive(&mut [0; MAX_MESSAGE_LEN]), Some(&b"next"[..]));
    }
}
