//! Ending a client's connection, and the game's own messages.

use super::Client;
use crate::game::Game;
use crate::net::transport::parting::Parting;
use crate::net::{Disconnect, MAX_MESSAGE_LEN, MessageError};

impl<G: Game> Client<'_, G> {
    /// Leaves the match, and stops predicting at once.
    ///
    /// The messages that either side has queued are still delivered. Go on with the calls of each
    /// frame until [`disconnection`](Self::disconnection) gives the reason, which takes a round trip
    /// on a clean link and at most 5 s.
    /// [`undelivered_messages`](super::ClientStats::undelivered_messages) is then zero if all arrived.
    pub fn disconnect(&mut self) {
        let (connection, mailbox) = (&mut self.connection, &mut self.inbox[0].mailbox);
        if connection.session.is_none() && mailbox.outgoing.len() == 0 {
            connection.end(Disconnect::ByClient);
        }
        connection.parting.get_or_insert_with(|| Parting::begin(Disconnect::ByClient, mailbox));
    }

    /// Why the connection has ended, if it has. The server's last messages are there for
    /// [`poll_message`](Self::poll_message) by then. To play again, make a new client.
    pub fn disconnection(&self) -> Option<Disconnect> {
        self.connection.parting.filter(Parting::is_done).map(|parting| parting.reason)
    }

    /// Queues one of the game's own messages for the server. Messages arrive once and in order.
    ///
    /// # Errors
    /// If it is too long, about 4 kB are already waiting, or the connection has ended.
    pub fn send_message(&mut self, message: &[u8]) -> Result<(), MessageError> {
        match self.connection.parting {
            None => self.inbox[0].mailbox.send(message),
            Some(_) => Err(MessageError::Closed),
        }
    }

    /// Copies the next of the game's own messages from the server into `buffer`. Call it until it
    /// returns `None`, which frees their room.
    pub fn poll_message<'b>(&mut self, buffer: &'b mut [u8; MAX_MESSAGE_LEN]) -> Option<&'b [u8]> {
        self.inbox[0].mailbox.receive(buffer)
    }
}
