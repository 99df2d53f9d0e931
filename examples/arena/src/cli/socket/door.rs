//! The answer to an address that has no place in the match.

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use anyhow::Result;
use backspin::net::{Capacity, MAX_DATAGRAM, Server};

use super::{FULL, or_lost};
use crate::Sample;
use crate::host::Streamer;
use crate::host::stage::Stage;

/// An empty server on the same terms as the match, so that a stranger takes none of the match's peers.
pub(super) struct Door<G: Sample>(Server<'static, G>);

impl<G: Sample> Door<G> {
    pub(super) fn new(game: G, stage: &Stage) -> Result<Self> {
        let config = game.server_config().with_world(stage.world_config(&game));
        let mut server = Server::new(game, config, Capacity::new().with_peers(1).with_bodies(1))?;
        // This shows the server the level that a hello must name.
        server.advance(Duration::ZERO, &Streamer::new(stage)?.level(stage));
        Ok(Self(server))
    }

    /// Returns whether `datagram` is the hello of a client that can play. A client that cannot, or for
    /// which there is no room, is told why.
    pub(super) fn answer(
        &mut self,
        socket: &UdpSocket,
        sender: SocketAddr,
        datagram: &[u8],
        has_room: bool,
    ) -> Result<bool> {
        let peer = self.0.add_peer()?;
        let can_play = self.0.handle_packet(Duration::ZERO, peer, datagram).is_ok();
        if can_play && !has_room {
            self.0.send_message(peer, FULL)?;
            self.0.disconnect(peer)?;
        }
        // One answer is enough, since a client that misses it asks again.
        if let Some((_, answer)) = self.0.poll_transmit(&mut [0; MAX_DATAGRAM]) {
            or_lost(socket.send_to(answer, sender))?;
        }
        self.0.remove_peer(peer)?;
        Ok(can_play)
    }
}
