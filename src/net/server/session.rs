//! Which client a peer serves.
//!
//! A datagram of an earlier client at the same address can come at any time, so a hello proves
//! nothing. Until a client has used the session that it was offered, the newest hello is taken for
//! the client's. After that only the session counts.

use core::time::Duration;

use super::PeerId;
use crate::format::Writer;
use crate::net::transport::mailbox::Mailbox;
use crate::net::transport::packet::{
    ClientRoom, Greeting, Hello, Recipient, Refusal, write_server_goodbye,
};
use crate::net::transport::parting::Parting;
use crate::net::{Disconnect, PacketError};

/// The host has this long after a connection's end to replace its peer. A new client at the same
/// address is left to say hello meanwhile, and is then refused.
const TIME_TO_REPLACE: Duration = Duration::from_secs(1);

pub(super) struct Session {
    /// What both sides put in each datagram, to tell it from those of another connection.
    number: u16,
    /// From the newest hello that was taken.
    client: Option<(Greeting, ClientRoom)>,
    is_confirmed: bool,
    /// An answer that is waiting to be sent to a client which has no connection here.
    pub(super) refusal: Option<Refusal>,
    pub(super) parting: Option<Parting>,
}

impl Session {
    pub(super) const NEW: Self =
        Self { number: 0, client: None, is_confirmed: false, refusal: None, parting: None };

    /// Whether a client has used the session.
    pub(super) fn is_confirmed(&self) -> bool {
        self.is_confirmed
    }

    pub(super) fn confirm(&mut self) {
        self.is_confirmed = true;
    }

    pub(super) fn recipient(&self) -> Recipient {
        let greeting = self.client.filter(|_| !self.is_confirmed).map(|(greeting, _)| greeting);
        Recipient { session: self.number, greeting }
    }

    /// Fails unless `session` is the one that was offered last.
    pub(super) fn check(&self, session: u16) -> Result<(), PacketError> {
        let is_ours = self.client.is_some() && self.number == session;
        is_ours.then_some(()).ok_or(PacketError::WrongSession)
    }

    /// Whether `hello` is surely from a client that cannot go on with what has been sent so far.
    pub(super) fn is_from_successor(&self, hello: &Hello) -> bool {
        if self.is_confirmed {
            hello.foreign_session == Some(self.number)
        } else {
            self.client.is_some_and(|(_, room)| room != hello.room)
        }
    }

    /// Offers the session to the sender of `hello`, and returns whether it was still to be had. Once
    /// the connection is done, the sender is refused instead.
    pub(super) fn offer(&mut self, peer: PeerId, hello: &Hello) -> bool {
        if let Some(parting) = self.parting.filter(Parting::is_done) {
            let is_another = self.is_confirmed || parting.reason == Disconnect::Restarted;
            if !is_another || parting.has_been_done_for(TIME_TO_REPLACE) {
                let reason = if is_another { Disconnect::Restarted } else { parting.reason };
                self.refusal = Some(Refusal::Hello(hello.greeting, reason));
            }
            return false;
        }
        if !self.is_confirmed {
            self.number = (peer.serial as u16).wrapping_add(hello.greeting.nonce as u16);
            (self.client, self.refusal) = (Some((hello.greeting, hello.room)), None);
        }
        !self.is_confirmed
    }

    /// Whether there is a refusal or a goodbye to send. An address that has never been heard from is
    /// sent nothing.
    pub(super) fn has_notice(&self) -> bool {
        self.refusal.is_some()
            || (self.client.is_some() && self.parting.is_some_and(|it| it.is_goodbye_due()))
    }

    pub(super) fn write_notice(&mut self, mailbox: &mut Mailbox, out: &mut Writer<'_>) {
        if let Some(refusal) = self.refusal.take() {
            return refusal.write(out);
        }
        let recipient = self.recipient();
        let Some(parting) = self.parting.as_mut() else { return };
        write_server_goodbye(recipient, parting.reason, out);
        parting.write_goodbye(mailbox, out)
    }
}
