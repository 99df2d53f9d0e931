//! The making of each peer's datagrams.

use super::islands::find_islands;
use super::selection::Selection;
use super::view::View;
use super::{PeerId, Server};
use crate::game::Game;
use crate::math::clamp;
use crate::net::packet::{MAX_POSE_LEN, Update, write_pose};
use crate::net::record::write_record;
use crate::net::snapshot::{Cost, Snapshot};
use crate::net::wire::{MAX_DATAGRAM, NoRoom, Writer, seal};
use crate::world::BodyId;

/// Islands stay closed for this many snapshot intervals, so that a few snapshots may be lost.
const HORIZON_SNAPSHOTS: u32 = 4;
/// A peer is taken to predict at most this far ahead, in seconds.
const LONGEST_LEAD: f32 = 1.0;

impl<G: Game> Server<'_, G> {
    /// Writes the next datagram into `buffer`, and says whom to send it to. Call it after each
    /// [`advance`](Self::advance) until it returns `None`.
    ///
    /// A peer gets one datagram for each snapshot, and at most one more each tick while it has
    /// reliable messages outstanding. It gets none before it has been heard from.
    pub fn poll_transmit<'b>(
        &mut self,
        buffer: &'b mut [u8; MAX_DATAGRAM],
    ) -> Option<(PeerId, &'b [u8])> {
        let count = self.tables.peers.len();
        let mut in_turn = (0..count).map(|turn| (self.next_to_poll + turn) % count);
        let id = in_turn.find_map(|index| self.peer_with_news(index))?;
        self.next_to_poll = id.index;
        let datagram = seal(buffer, |out| self.write_update(id, out)).ok()?;
        self.tables.peers[id.index].stats.bytes_sent += datagram.len() as u64;
        Some((id, datagram))
    }

    fn peer_with_news(&self, index: usize) -> Option<PeerId> {
        let peer = &self.tables.peers[index];
        let has_news = peer.is_snapshot_due || (peer.may_stream && peer.stream.is_due(self.now));
        peer.id.filter(|_| has_news && peer.stats.last_heard.is_some())
    }

    fn write_update(&mut self, id: PeerId, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        let now = self.now;
        let peer = &mut self.tables.peers[id.index];
        Update::write_header(id.session(), &peer.echo(now).ok_or(NoRoom)?, out)?;
        if !core::mem::take(&mut peer.is_snapshot_due) {
            peer.may_stream = false;
            out.section(|_| Ok(()))?;
            return out.section(|out| peer.stream.write_segment(now, out.room(), out));
        }
        let snapshot = self.take_snapshot(id.index)?;
        let peer = &mut self.tables.peers[id.index];
        out.section(|out| snapshot.write(peer.baseline(), out))?;
        // Half of what is left, so that a long message cannot starve the poses.
        out.section(|out| peer.stream.write_segment(now, out.room() / 2, out))?;
        self.write_poses(id.index, &snapshot, out)?;
        self.tables.peers[id.index].sent.push(snapshot);
        Ok(())
    }

    /// Updates what a peer knows, chooses what it predicts, and records that.
    fn take_snapshot(&mut self, peer: usize) -> Result<Snapshot, NoRoom> {
        let dt = self.simulation.world.config().dt();
        if !core::mem::replace(&mut self.are_islands_fresh, true) {
            let horizon = (HORIZON_SNAPSHOTS * self.snapshot_interval) as f32 * dt;
            find_islands(&mut self.simulation, horizon, &mut self.tables.islands);
        }
        let (simulation, tables) = (&self.simulation, &mut self.tables);
        let share = tables.share_of(peer);
        let peer = &mut tables.peers[peer];
        let tick = simulation.world.tick();
        let own = peer.body.and_then(|id| simulation.world.index_of(id));
        let mut view = View {
            state: &mut peer.view,
            bodies: &mut tables.known_bodies[share.clone()],
            kinds: &mut tables.known_kinds[share],
        };
        let nearest = view.update(simulation, own, &mut peer.stream, &mut tables.ranks);

        let mut snapshot = Snapshot::new(tick, peer.body);
        snapshot.push(BodyId(0), |out| out.value(&simulation.shared))?;
        // The age of the last acknowledged snapshot is about a round trip, as is a client's lead.
        let age = peer.acknowledged.map_or(LONGEST_LEAD, |then| tick.since(then) as f32 * dt);
        let lead = clamp(age, 0.0, LONGEST_LEAD);
        let baseline = peer.baseline();
        let selection = Selection { simulation, islands: &tables.islands, baseline, own, lead };
        let spent = Cost::of(snapshot.shared(), baseline.map_or(&[], Snapshot::shared));
        for index in selection.choose(nearest, spent) {
            let id = simulation.world.body_at(index).id();
            snapshot.push(id, |out| write_record(simulation, index, out))?;
        }
        Ok(snapshot)
    }

    /// Fills the datagram with the poses of known bodies that are not predicted, each in its turn.
    fn write_poses(
        &mut self,
        peer: usize,
        snapshot: &Snapshot,
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        let share = self.tables.share_of(peer);
        let bodies = &self.tables.known_bodies[share];
        let mut in_turn = self.tables.peers[peer].view.in_turn(bodies);
        while out.room() >= MAX_POSE_LEN
            && let Some(id) = in_turn.next()
        {
            if let (None, Ok(body)) = (snapshot.record(id), self.simulation.world.body(id)) {
                write_pose(id, &body.pose(), out)?;
            }
        }
        Ok(())
    }
}
