//! Peers coming and going, and what they send.

use core::time::Duration;

use super::event::ServerEvent;
use super::peer::PeerState;
use super::{PeerId, PeerStats, Server, ServerError};
use crate::game::Game;
use crate::geometry::Level;
use crate::net::replication::kinds::KnownKind;
use crate::net::transport::connection::Terms;
use crate::net::transport::envelope::is_refusal;
use crate::net::transport::packet::{ClientPacket, Refusal};
use crate::net::transport::uplink::Arrival;
use crate::net::{Disconnect, MAX_MESSAGE_LEN, MessageError, PacketError};
use crate::replay::Edit;

impl<G: Game> Server<'_, G> {
    /// Admits a connection that the host's transport has accepted. Each peer serves one
    /// [`Client`](crate::net::Client) for its life. If another starts at the same address, the
    /// connection ends with [`Disconnect::Restarted`]. The new client joins if the host replaces the
    /// peer within a second, and is otherwise refused for that reason.
    ///
    /// # Errors
    /// If every peer slot is in use.
    pub fn add_peer(&mut self) -> Result<PeerId, ServerError> {
        let free = self.tables.peers.iter().position(|peer| peer.id.is_none());
        let id = PeerId { index: free.ok_or(ServerError::TooManyPeers)?, serial: self.peers_added };
        self.peers_added += 1;
        self.open_peer(id);
        self.note(Edit::Join(id.index as u32));
        Ok(id)
    }

    pub(super) fn open_peer(&mut self, id: PeerId) {
        self.tables.peers[id.index].open(id);
        let share = self.tables.share_of(id.index);
        self.tables.known_kinds[share].fill(KnownKind::EMPTY);
        self.tables.former_bodies[id.index] = None;
    }

    /// Takes a peer out of the match at once: its inputs no longer count, and it gets no snapshots.
    ///
    /// The messages that either side has queued are still delivered. [`ServerEvent::Disconnected`]
    /// follows when they have been, or after 5 s. [`PeerStats::undelivered_messages`] then says which.
    ///
    /// # Errors
    /// If there is no such peer.
    pub fn disconnect(&mut self, peer: PeerId) -> Result<(), ServerError> {
        self.peer(peer)?;
        self.close(peer.index, Disconnect::ByServer);
        Ok(())
    }

    /// Frees a peer's slot at once, with any messages from it or for it, and without a word to its
    /// client. Its body stays, and gets no input. To part in order, [`disconnect`](Self::disconnect)
    /// first and wait for the event.
    ///
    /// # Errors
    /// If there is no such peer.
    pub fn remove_peer(&mut self, peer: PeerId) -> Result<(), ServerError> {
        self.assign(peer, None)?;
        self.close(peer.index, Disconnect::ByServer);
        self.tables.peers[peer.index].id = None;
        self.note(Edit::Leave(peer.index as u32));
        Ok(())
    }

    /// The next change in a connection. Each peer has at most two in its life, so none is ever lost.
    pub fn poll_event(&mut self) -> Option<ServerEvent> {
        let index = self.tables.next_peer(&mut self.next_event, |it| it.ripe_news().is_some())?;
        self.tables.peers[index].ripe_news()?.take()
    }

    /// Queues one of the game's own messages for a peer. Messages arrive once and in order. They go
    /// with the snapshots, within the budget.
    ///
    /// # Errors
    /// If it is too long, about 4 kB are already waiting, or the connection has ended.
    pub fn send_message(&mut self, peer: PeerId, message: &[u8]) -> Result<(), MessageError> {
        let is_open = self.peer(peer).is_ok_and(|peer| peer.stage != PeerState::Closed);
        is_open.then_some(()).ok_or(MessageError::Closed)?;
        self.tables.peers[peer.index].mailbox.send(message)
    }

    /// Copies the next of the game's own messages into `buffer`, and says who sent it. Its contents
    /// are untrusted. Call it until it returns `None`, which frees their room.
    pub fn poll_message<'b>(
        &mut self,
        buffer: &'b mut [u8; MAX_MESSAGE_LEN],
    ) -> Option<(PeerId, &'b [u8])> {
        loop {
            let turn = &mut self.next_message;
            let index = self.tables.next_peer(turn, |peer| peer.mailbox.incoming.has_message())?;
            let peer = &mut self.tables.peers[index];
            if let Some(len) = peer.mailbox.receive(buffer).map(<[u8]>::len) {
                return Some((peer.id?, &buffer[..len]));
            }
        }
    }

    /// Takes in a datagram from `peer`. One that is late or repeated is accepted, and does no harm.
    ///
    /// # Errors
    /// If the datagram is refused, which changes nothing. But a client that cannot join, for a
    /// [`Mismatch`](crate::net::Mismatch) or for its session, is told why in a shorter datagram.
    pub fn handle_packet(
        &mut self,
        now: Duration,
        peer: PeerId,
        datagram: &[u8],
    ) -> Result<(), PacketError> {
        let tick = self.tick();
        self.peer(peer).or(Err(PacketError::UnknownPeer))?;
        let sender = &mut self.tables.peers[peer.index];
        let packet =
            ClientPacket::read(datagram, self.config.max_datagram).inspect_err(|cause| {
                let is_foreign = matches!(cause, PacketError::Protocol(_)) && !is_refusal(datagram);
                if is_foreign && !sender.is_connected() {
                    sender.session.refusal = Some(Refusal::Protocol);
                }
            })?;
        sender.check(&packet).inspect_err(|cause| {
            if let (PacketError::WrongSession, ClientPacket::Report(report, _)) = (cause, &packet)
                && !sender.session.is_confirmed()
            {
                sender.session.refusal = Some(Refusal::Session(report.session));
            }
        })?;
        if let ClientPacket::Hello(hello) = &packet {
            // Before its first advance the server has not seen its level. The hello will come again.
            let Some([present, previous]) = self.levels else { return Ok(()) };
            // A client that has no level yet, or has just missed a change, is told which to load.
            let can_wait = [previous, Level::empty().digest()].contains(&hello.terms.level);
            let level = if can_wait { hello.terms.level } else { present };
            let ours = Terms::new(&self.simulation.game, &self.config.world, level);
            if let Err(cause) = ours.check(&hello.terms) {
                let reason = Disconnect::Refused(cause);
                sender.session.refusal = Some(Refusal::Hello(hello.greeting, reason));
                return Err(PacketError::Mismatch(cause));
            }
        }
        if let Some(reason) = sender.end_in(&packet) {
            self.close(peer.index, reason);
        }

        self.now = self.now.max(now);
        let sender = &mut self.tables.peers[peer.index];
        let (time, tick_rate) =
            (self.clock.time(self.now, tick), self.config.world.tick_rate().into());
        sender.accept(&packet, Arrival { now: self.now, time, tick, tick_rate }, &self.config);
        sender.stats.bytes_received += datagram.len() as u64;
        if let ClientPacket::Report(report, _) = &packet {
            for &(id, wrong_at) in &report.suspects {
                let known = self.tables.known_body(peer.index, id);
                let is_news = known.is_some_and(|known| known.member.suspect(wrong_at, tick));
                self.tables.peers[peer.index].stats.repairs += u64::from(is_news);
            }
        }
        Ok(())
    }

    /// A peer's running totals and the state of its link, if there is such a peer.
    pub fn peer_stats(&self, peer: PeerId) -> Option<PeerStats> {
        Some(self.peer(peer).ok()?.stats(&self.config))
    }

    /// Does for each peer what follows a tick: it notes touches, counts silence, and schedules snapshots.
    pub(super) fn tend_peers(&mut self) {
        let (patience, interval) =
            (self.config.ticks_in(self.config.timeout), self.config.snapshot_interval());
        let tick_time = Duration::from_secs(1) / self.config.world.tick_rate().into();
        self.ticks_since_snapshot = (self.ticks_since_snapshot + 1) % interval;
        for index in 0..self.tables.peers.len() {
            let peer = &mut self.tables.peers[index];
            if peer.id.is_none() {
                continue;
            }
            if let Some(own) = peer.body.and_then(|id| self.simulation.world.index_of(id)) {
                peer.touched.note_tick(&self.simulation, own);
            }
            // Every other peer is half an interval late, so that no tick has all the snapshots.
            if self.ticks_since_snapshot == index as u32 % 2 * (interval / 2) {
                peer.downlink.schedule_snapshot(self.config.budget());
            }
            if let Some(parting) = &mut peer.session.parting {
                parting.wait(tick_time, &peer.mailbox, self.config.budget().second as u32);
                continue;
            }
            peer.uplink.silent_ticks = peer.uplink.silent_ticks.saturating_add(1);
            if peer.uplink.silent_ticks as f32 > patience {
                self.close(index, Disconnect::TimedOut);
            }
        }
    }

    fn close(&mut self, index: usize, reason: Disconnect) {
        let peer = &mut self.tables.peers[index];
        if peer.close(reason) {
            self.tables.interest.remove_observer(index);
        } else if let (Disconnect::Restarted, Some(parting)) = (reason, &mut peer.session.parting) {
            // The client that it was waiting for is gone.
            parting.give_up();
        }
    }
}
