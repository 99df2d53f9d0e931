//! The making of each peer's datagrams.

use super::neighbours::find_neighbours;
use super::selection::{CANDIDATES, Selection};
use super::sightings::Sightings;
use super::view::View;
use super::{PeerId, Server};
use crate::game::Game;
use crate::math::clamp;
use crate::net::envelope::{MAX_DATAGRAM, seal};
use crate::net::packet::UpdateHeader;
use crate::net::snapshot::Snapshot;
use crate::net::wire::{NoRoom, Writer};
use crate::world::BodyId;

/// Islands stay closed for this many snapshot intervals, so that a few snapshots may be lost.
const HORIZON_SNAPSHOTS: u32 = 4;
/// A peer is taken to predict at most this far ahead, in seconds.
const LONGEST_LEAD: f32 = 1.0;
/// Streams and seen bodies always have this many bytes, so that a tight budget cannot stall them.
const LEAST_ROOM: usize = 64;
/// The lengths of the two streams' sections.
const STREAM_OVERHEAD: usize = 4;

/// A datagram that was written before it was polled.
pub(super) struct Outbox {
    bytes: [u8; MAX_DATAGRAM],
    len: usize,
}

impl Outbox {
    pub(super) const EMPTY: Self = Self { bytes: [0; MAX_DATAGRAM], len: 0 };
}

impl<G: Game> Server<'_, G> {
    /// Writes the next datagram into `buffer`, and says whom to send it to. Call it after each
    /// [`advance`](Self::advance) until it returns `None`.
    ///
    /// A snapshot is of the match as that call left it, so an edit in between goes with the next.
    /// A connected peer gets one datagram for each snapshot. If one body alone overruns the
    /// budget, it goes without the next snapshots until that is made up.
    pub fn poll_transmit<'b>(
        &mut self,
        buffer: &'b mut [u8; MAX_DATAGRAM],
    ) -> Option<(PeerId, &'b [u8])> {
        let is_published = self.is_published();
        let index = self.tables.next_peer(&mut self.next_to_poll, |peer| {
            peer.has_mail || peer.session.has_notice() || (peer.is_snapshot_due && is_published)
        })?;
        let peer = &mut self.tables.peers[index];
        let id = peer.id?;
        let datagram = if core::mem::take(&mut peer.has_mail) {
            let Outbox { bytes, len } = &self.tables.outboxes[index];
            *buffer = *bytes;
            &buffer[..*len]
        } else if peer.session.has_notice() {
            let notice =
                seal(buffer, |out| peer.session.write_notice(&mut peer.mailbox, out)).ok()?;
            peer.debt += notice.len().saturating_sub(self.config.allowance());
            notice
        } else {
            self.seal_update(id, buffer)?
        };
        self.tables.peers[index].stats.bytes_sent += datagram.len() as u64;
        Some((id, datagram))
    }

    /// Writes the snapshots that are waiting to be polled, before an edit changes what they are of.
    ///
    /// What each peer may see was decided for the match as it stands. Sent with any later state, that
    /// could show a body in a place, or with a state, that is meant to be hidden.
    pub(super) fn freeze_snapshots(&mut self) {
        if !self.is_published() || !core::mem::take(&mut self.has_unwritten_snapshots) {
            return;
        }
        for index in 0..self.tables.peers.len() {
            let (peer, mut bytes) = (&self.tables.peers[index], [0; MAX_DATAGRAM]);
            if let Some(id) = peer.id.filter(|_| peer.is_snapshot_due)
                && let Some(len) = self.seal_update(id, &mut bytes).map(<[u8]>::len)
            {
                self.tables.outboxes[index] = Outbox { bytes, len };
                self.tables.peers[index].has_mail = true;
            }
        }
    }

    /// Between calls of `step_if_due` the world may be past the newest frame.
    fn is_published(&self) -> bool {
        self.tables.past.tick() == self.tick()
    }

    fn seal_update<'b>(
        &mut self,
        id: PeerId,
        buffer: &'b mut [u8; MAX_DATAGRAM],
    ) -> Option<&'b [u8]> {
        let datagram = seal(buffer, |out| self.write_update(id, out)).ok()?;
        self.tables.peers[id.index].debt += datagram.len().saturating_sub(self.config.allowance());
        Some(datagram)
    }

    fn write_update(&mut self, id: PeerId, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        self.tables.peers[id.index].is_snapshot_due = false;
        let (snapshot, parts_needed) = self.take_snapshot(id.index)?;
        let (now, allowance, tables) = (self.now, self.config.allowance(), &mut self.tables);
        let share = tables.share_of(id.index);
        let peer = &mut tables.peers[id.index];
        let header = UpdateHeader {
            echo: peer.echo(now).ok_or(NoRoom)?,
            number: peer.ledger.next,
            messages_received: peer.mailbox.incoming.acknowledgement(),
            loss: (peer.reports.loss * 255.0) as u8,
            parts_needed: parts_needed as u32,
            crowded_out: peer.stats.crowded_out,
            level: self.level.map(|digest| digest as u32),
        };
        header.write(peer.session.recipient(), out)?;
        out.section(|out| snapshot.write(peer.baseline(), out))?;
        peer.ledger.note_sent(tables.past.newest, snapshot.tick, now);
        peer.sent.push(snapshot);

        // Each stream takes a share of what is left, so that a long message starves nothing.
        let known = &mut tables.known_bodies[share][..peer.view.len];
        let unused =
            MAX_DATAGRAM.saturating_sub(allowance).min(out.room().saturating_sub(LEAST_ROOM));
        let room = |out: &Writer<'_>| out.room().saturating_sub(unused + STREAM_OVERHEAD);
        peer.mailbox.outgoing.write_segment(now, room(out) / 2, out)?;
        let roster_room = if peer.has_seen_bodies { room(out) / 2 } else { room(out) };
        peer.roster.write_segment(now, roster_room, out)?;

        let sightings = Sightings {
            simulation: &self.simulation,
            past: &tables.past,
            ledger: &peer.ledger,
            stream: &peer.roster,
        };
        out.fill(|buffer| {
            let room = buffer.len().saturating_sub(unused);
            let (count, len) =
                sightings.write(known, &mut peer.usual_len, buffer, room, &mut tables.ranks);
            peer.stats.seen_updates += count as u64;
            peer.stats.seen_bits += 8 * len as u64;
            len
        });
        peer.has_seen_bodies = known.iter().any(|known| !known.is_predicted);
        Ok(())
    }

    /// Updates what a peer knows, chooses what it predicts, and records that. Also returns what
    /// [`Selection::fill`] does.
    fn take_snapshot(&mut self, index: usize) -> Result<(Snapshot, usize), NoRoom> {
        self.refresh_neighbours();
        let (simulation, tables) = (&self.simulation, &mut self.tables);
        let share = tables.share_of(index);
        let peer = &mut tables.peers[index];
        let (tick, dt) = (simulation.world.tick(), simulation.world.config().dt());
        let own = peer.body.and_then(|id| simulation.world.index_of(id));
        let part_limit = peer.view.room.parts as usize;
        let mut view = View {
            state: &mut peer.view,
            bodies: &mut tables.known_bodies[share.clone()],
            kinds: &mut tables.known_kinds[share],
        };
        let visible = tables.interest.visible(index).map(BodyId);
        peer.stats.crowded_out =
            view.update(simulation, visible, own, &mut peer.roster, &mut tables.ranks);

        let mut snapshot = Snapshot::new(tick, peer.body);
        snapshot.push(BodyId(0), |out| out.value(&simulation.shared))?;
        // The age of the last acknowledged snapshot is about a round trip, as is a client's lead.
        let acknowledged = peer.ledger.acknowledged;
        let age = acknowledged.map_or(LONGEST_LEAD, |then| tick.since(then) as f32 * dt);
        let selection = Selection {
            simulation,
            neighbours: &tables.neighbours,
            interest: &tables.interest,
            peer: index,
            baseline: acknowledged.and_then(|then| peer.sent.find(then)),
            candidates: view.nearest(CANDIDATES, &mut tables.ranks),
            own,
            lead: clamp(age, 0.0, LONGEST_LEAD),
            range: self.config.prediction_range,
            allowance: self.config.allowance(),
            known: view.state.len,
            part_limit,
        };
        let parts_needed = selection.fill(&mut snapshot)?;
        let mut predicted = snapshot.records().peekable();
        for known in view.known_mut() {
            known.is_predicted = predicted.next_if(|&(id, _)| id == known.id).is_some();
        }
        drop(predicted);
        snapshot.part_limit = view.part_limit(simulation);
        Ok((snapshot, parts_needed))
    }

    pub(super) fn refresh_neighbours(&mut self) {
        if !core::mem::replace(&mut self.are_neighbours_fresh, true) {
            let ticks = HORIZON_SNAPSHOTS * self.config.snapshot_interval();
            let horizon = ticks as f32 * self.simulation.world.config().dt();
            find_neighbours(&mut self.simulation, horizon, &mut self.tables.neighbours);
        }
    }
}
