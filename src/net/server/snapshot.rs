//! One peer's snapshot: what it may see, its frame, and the update that carries them.

use super::batch::Seat;
use super::framing::{FrameWriter, Supply};
use super::known_body::KnownBody;
use super::moment::{Moment, Scratch};
use super::peer::Peer;
use super::peer_histories::Histories;
use super::seen::SeenBodies;
use super::view::View;
use crate::format::Writer;
use crate::game::Game;
use crate::net::replication::kinds::KnownKinds;
use crate::net::replication::seen::{MAX_DETAILS_LEN, Updates};
use crate::net::transport::channel::Room;
use crate::net::transport::envelope::seal;
use crate::net::transport::packet::UpdateHeader;
use crate::net::{Echo, MAX_DATAGRAM};

/// The lengths of the sections that follow a stream's.
const LATER_SECTIONS: usize = 4;
/// Seen bodies may always have this many bytes of a datagram that is full of frames.
const LEAST_SEEN_ROOM: usize = 16;
/// But they leave this many for frames that are sent again, or messages could hold those up for good.
const LEAST_REPEAT_ROOM: usize = 48;
/// A repair of more than this many seconds of the budget gets as much room as new frames, or it would never catch them up.
const LONG_REPAIR: f32 = 0.5;

impl<G: Game> Seat<'_, G> {
    /// Puts the peer's update in its outbox.
    pub(super) fn make_snapshot(mut self, moment: &Moment<'_, '_, G>, scratch: &mut Scratch<'_>) {
        let Some(lengths) = self.peer.downlink.take_turn(moment.config.budget()) else { return };
        let budget = self.peer.downlink.budget(moment.config.budget());
        let tokens = self.peer.downlink.pacer.tokens(budget);
        let Some((echo, slowest)) = self.peer.uplink.echo(moment.now) else { return };
        self.look_around(moment, &mut scratch.scan);

        let Self { peer, bodies, kinds, graves, watch, .. } = self;
        let downlink = &peer.downlink;
        let supply = Supply {
            budget,
            tokens,
            is_bucket_full: downlink.pacer.is_full(),
            link: downlink.conditions(moment.now),
            ping: downlink.acks.ping.mean(),
            max_datagram: downlink.max_datagram,
        };
        let kinds = KnownKinds::new(kinds, &moment.simulation.kinds, peer.view.room.kinds);
        let mut view = View { state: &mut peer.view, bodies, kinds };
        let newcomers = view.update(moment, &watch, peer.body, scratch.ranks);
        let (framing, own) = (&mut peer.framing, peer.body);
        let histories =
            &Histories { world: &moment.simulation.world, journal: moment.journal, graves };
        let frame =
            FrameWriter { moment, histories, framing, view: &mut view, watch: &watch, own, supply };
        let has_frame = frame.write(&mut peer.frames, newcomers, scratch);
        if has_frame {
            graves.clear();
        }

        let known = &mut bodies[..peer.view.len];
        let update = Update { moment, supply, lengths, echo, slowest, has_frame };
        let mut bytes = [0; MAX_DATAGRAM];
        let datagram =
            seal(&mut bytes[..supply.max_datagram], |out| update.write(peer, known, scratch, out));
        if let Some(datagram) = datagram {
            peer.downlink.spend(datagram.len());
            // It is empty, or no snapshot would have been made.
            let _ = peer.outbox.extend_from_slice(datagram);
        }
    }
}

struct Update<'u, 'm, 'a, G: Game> {
    moment: &'u Moment<'m, 'a, G>,
    supply: Supply,
    /// Its usual and its greatest length.
    lengths: (usize, usize),
    echo: Echo,
    slowest: u8,
    /// Whether a frame has been queued for this tick.
    has_frame: bool,
}

impl<G: Game> Update<'_, '_, '_, G> {
    /// The game's messages may take half of the usual length. Frames go next, and seen bodies fill what the
    /// forecast leaves. Only new frames, a long repair and the least room of seen bodies may dip into the bucket.
    fn write(
        &self,
        peer: &mut Peer<G::Input>,
        known: &mut [KnownBody],
        scratch: &mut Scratch<'_>,
        out: &mut Writer<'_>,
    ) {
        let (moment, link) = (self.moment, self.supply.link);
        let limit = peer.view.packing.room_before(self.supply.max_datagram, MAX_DETAILS_LEN);
        let (usual, most) = (self.lengths.0.min(limit), self.lengths.1.min(limit));
        let header = UpdateHeader {
            echo: self.echo,
            slowest: self.slowest,
            tick: moment.tick(),
            number: peer.downlink.acks.next,
            messages_received: peer.mailbox.incoming.acknowledgement(),
            loss: peer.uplink.reports.loss.to_byte(),
        };
        header.write(peer.session.recipient(), out);
        peer.downlink.acks.note_sent(moment.past.samplings.newest, moment.now);
        peer.downlink.note_update(moment.now);

        let left = |size: usize, out: &Writer<'_>| size.saturating_sub(out.len() + LATER_SECTIONS);
        peer.mailbox.outgoing.write_segment(link, Room::of(left(usual, out) / 2), out);

        // Copies of frames leave seen bodies about what the selection has reserved for them.
        let has_seen = known.iter().any(|known| !known.member.is_predicted);
        let kept = if has_seen { (usual * 2 / 5).max(LEAST_SEEN_ROOM) } else { 0 };
        let repeated = left(usual - kept, out).max(left(usual, out).min(LEAST_REPEAT_ROOM));
        // A player's own long state, if it is sent in every frame, must not starve them either.
        let least_seen = if has_seen { LEAST_SEEN_ROOM } else { 0 };
        let new = left(most - least_seen, out).max(repeated);
        let is_far_behind = peer.frames.overdue() > self.supply.budget.within(LONG_REPAIR);
        let room = Room { new, repeated: if is_far_behind { new } else { repeated } };
        peer.frames.write_segment(link, room, out);

        let room = if self.has_frame { left(usual - kept, out) } else { 0 };
        out.section(|out| {
            out.fill(|bytes| moment.write_forecast(known, peer.body, &mut bytes[..room]))
        });
        self.write_seen(peer, known, scratch, least_seen, out);
    }

    /// Fills the usual length with seen bodies. They get `least_room` bytes even past it, within the greatest length.
    fn write_seen(
        &self,
        peer: &mut Peer<G::Input>,
        known: &mut [KnownBody],
        scratch: &mut Scratch<'_>,
        least_room: usize,
        out: &mut Writer<'_>,
    ) {
        let (moment, (usual, most)) = (self.moment, self.lengths);
        let (samplings, dt) = (&moment.past.samplings, moment.simulation.world.config().dt());
        let updates = Updates { samplings, acks: &peer.downlink.acks, frames: &peer.frames, dt };
        let (mut seen, room) = (
            SeenBodies::new(moment, known),
            usual.saturating_sub(out.len()).max(least_room.min(most.saturating_sub(out.len()))),
        );
        let due = seen.due(&updates, scratch.ranks);
        out.fill(|buffer| {
            let (count, len) =
                updates.write(&mut seen, due, &mut peer.view.packing, (buffer, room));
            peer.stats.seen_updates += count as u64;
            peer.stats.seen_bits += 8 * len as u64;
            len
        });
    }
}
