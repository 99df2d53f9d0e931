//! One end of the reliable stream of a game's own messages.
//!
//! It is apart from the stream of frames, so that messages which the host leaves unread hold up only
//! further messages.

use super::channel::{Receiver, Segment, Sender};
use super::packet::Goodbye;
use crate::net::{MAX_MESSAGE_LEN, MessageError, PacketError};

/// The least power of two that holds the longest message with its length.
const WINDOW: usize = 4096;

pub(crate) struct Mailbox {
    pub(crate) outgoing: Sender<WINDOW>,
    pub(crate) incoming: Receiver<WINDOW, { WINDOW / 8 }>,
}

impl Mailbox {
    pub(crate) const NEW: Self = Self { outgoing: Sender::NEW, incoming: Receiver::NEW };

    pub(crate) fn reset(&mut self) {
        self.outgoing.reset();
        self.incoming.reset();
    }

    pub(crate) fn send(&mut self, message: &[u8]) -> Result<(), MessageError> {
        if message.len() > MAX_MESSAGE_LEN {
            return Err(MessageError::TooLong);
        }
        self.outgoing.push(|out| out.bytes(message)).or(Err(MessageError::Full))
    }

    /// The next message, if it is whole. No honest sender writes one that is longer than `buffer`,
    /// and such a one is dropped.
    pub(crate) fn receive<'b>(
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
    pub(crate) fn check(&self, received: u32, segment: &Segment<'_>) -> Result<(), PacketError> {
        self.outgoing.check_acknowledgement(received)?;
        self.incoming.check(segment)
    }

    /// As [`check`](Self::check), but a last goodbye ends a connection whatever it acknowledges.
    pub(crate) fn check_goodbye(&self, goodbye: &Goodbye<'_>) -> Result<(), PacketError> {
        if goodbye.is_last { Ok(()) } else { self.check(goodbye.received, &goodbye.messages) }
    }

    pub(crate) fn accept(&mut self, received: u32, segment: &Segment<'_>) {
        self.outgoing.acknowledge(received);
        self.incoming.accept(segment);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{Reader, Writer};

    #[test]
    fn a_message_over_the_limit_is_dropped_and_the_next_arrives() {
        let (mut theirs, mut ours, mut bytes) = (Mailbox::NEW, Mailbox::NEW, [0; 2 * WINDOW]);
        theirs.outgoing.push(|out| out.bytes(&[7; MAX_MESSAGE_LEN + 1])).unwrap();
        theirs.send(b"next").unwrap();
        let mut out = Writer::new(&mut bytes);
        theirs.outgoing.write_backlog(&mut out);
        ours.accept(0, &Segment::read(&mut Reader::new(out.written())).unwrap());
        assert_eq!(ours.receive(&mut [0; MAX_MESSAGE_LEN]), Some(&b"next"[..]));
    }
}
