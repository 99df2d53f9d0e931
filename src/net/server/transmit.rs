//! The handing out of each peer's datagrams.

use super::peer::Peer;
use super::{PeerId, Server, ServerConfig};
use crate::game::Game;
use crate::net::MAX_DATAGRAM;
use crate::net::transport::envelope::seal;
use crate::net::transport::packet::write_supplement;

/// What a supplement takes besides the bytes of its frames.
const SUPPLEMENT_OVERHEAD: usize = 17;

impl<G: Game> Server<'_, G> {
    /// Writes the next datagram into `buffer`, and says whom to send it to. Call it after each
    /// [`advance`](Self::advance) until it returns `None`.
    ///
    /// A snapshot is of the match as that call left it, so an edit or a message in between goes with the
    /// next. A connected peer gets one datagram for each snapshot, and a few more when many bodies join its
    /// predicted set at once. No snapshot is made for it while the last is still to be polled.
    pub fn poll_transmit<'b>(
        &mut self,
        buffer: &'b mut [u8; MAX_DATAGRAM],
    ) -> Option<(PeerId, &'b [u8])> {
        let config = &self.config;
        let index = self.tables.next_peer(&mut self.next_to_poll, |peer| {
            !peer.outbox.is_empty() || peer.session.has_notice() || peer.has_supplement(config)
        })?;
        let peer = &mut self.tables.peers[index];
        if let len @ 1.. = peer.outbox.len() {
            buffer[..len].copy_from_slice(&peer.outbox);
            peer.outbox.clear();
            return Some((peer.id?, &buffer[..len]));
        }
        let buffer = &mut buffer[..peer.downlink.max_datagram.min(config.max_datagram)];
        let datagram = seal(buffer, |out| {
            if peer.session.has_notice() {
                peer.session.write_notice(&mut peer.mailbox, out);
            } else {
                write_supplement(peer.session.recipient().session, out);
                peer.frames.write_backlog(out);
            }
        })?;
        peer.downlink.spend(datagram.len());
        Some((peer.id?, datagram))
    }
}

impl<Input: Copy> Peer<Input> {
    /// Whether it has frames that no update had room for, and tokens for a datagram of them.
    fn has_supplement(&self, config: &ServerConfig) -> bool {
        let (backlog, link) = (self.frames.backlog(), &self.downlink);
        let len = link.max_datagram.min(backlog + SUPPLEMENT_OVERHEAD);
        backlog > 0 && self.is_connected() && link.pacer.tokens(link.budget(config.budget())) >= len
    }
}
