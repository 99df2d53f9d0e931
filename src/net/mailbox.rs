//! One end of the reliable stream of a game's own messages.
//!
//! It is apart from the roster's stream, so that messages which the host leaves unread hold up only
//! further messages.

use super::channel::{Receiver, Segment, Sender};
use super::{MAX_MESSAGE_LEN, MessageError, PacketError};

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

    /// Fails if a datagram's acknowledgement or segment cannot come from the other end.
    pub(super) fn check(
        &self,
        received: u32,
        run: Option<&Segment<'_>>,
    ) -> Result<(), PacketError> {
        self.outgoing.check_acknowledgement(received)?;
        run.map_or(Ok(()), |segment| self.incoming.check(segment))
    }

    pub(super) fn accept(&mut self, received: u32, run: Option<&Segment<'_>>) {
        self.outgoing.acknowledge(received);
        if let Some(segment) = run {
            self.incoming.accept(segment);
        }
    }
}
