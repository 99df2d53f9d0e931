//! The server's end of one connection.

use core::time::Duration;

use super::framing::Framing;
use super::peer_id::PeerId;
use super::session::Session;
use super::touched::Touched;
use super::view::ViewState;
use super::{ServerConfig, ServerEvent};
use crate::Tick;
use crate::interest::InterestStats;
use crate::net::replication::frame::FrameSender;
use crate::net::transport::downlink::Downlink;
use crate::net::transport::mailbox::Mailbox;
use crate::net::transport::packet::{ClientPacket, Hello};
use crate::net::transport::parting::Parting;
use crate::net::transport::report::Report;
use crate::net::transport::uplink::{Arrival, Uplink};
use crate::net::{Disconnect, MAX_DATAGRAM, PacketError};
use crate::world::BodyId;

/// The news of a connection's end waits at most this long for the host to read its last messages.
const TIME_TO_READ: Duration = Duration::from_secs(1);

/// Running totals for one peer, and the state of its link.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PeerStats {
    /// Ticks for which the peer's input was there in time.
    pub inputs_used: u64,
    /// Ticks since its first input for which the server had to guess.
    pub inputs_missed: u64,
    /// Bytes of datagrams to the peer.
    pub bytes_sent: u64,
    /// Bytes of accepted datagrams from the peer.
    pub bytes_received: u64,
    /// When the last of those came.
    pub last_heard: Option<Duration>,
    /// The mean round trip, without the time for which the client held its answer.
    pub ping: Duration,
    /// The mean deviation of the round trip.
    pub jitter: Duration,
    /// The recent share of the peer's datagrams that never came, from 0 to 1.
    pub loss: f32,
    /// Updates of bodies that the peer sees but does not predict.
    pub seen_updates: u64,
    /// The bits that those took, with their ids, states and padding.
    pub seen_bits: u64,
    /// How many bodies the peer may see that its last snapshot left out, because its client has too
    /// few places for bodies or for kinds.
    pub crowded_out: u32,
    /// The game's messages that the client has not acknowledged. Once the connection has ended,
    /// this many of the last ones may not have arrived.
    pub undelivered_messages: u32,
    /// What the peer may be sent now, in kbit/s. It is under the host's budget while its link is congested.
    pub budget: u32,
    /// How often a body has been sent again because the client found its hash wrong.
    pub repairs: u64,
    /// Snapshots that may have lacked events of bodies which the client could not step, because there were
    /// over 128 of its predicted bodies' events in one, or no room for them behind the data that it had yet to acknowledge.
    pub snapshots_short_of_events: u64,
    /// Whether its client has yet to show that it has the server's level, since it joined or the level changed. It
    /// gives no input meanwhile, so a game may keep its body out of play.
    pub is_loading: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PeerState {
    /// For a hello that matches.
    Waiting,
    Connected,
    /// Out of the match, though its last messages may still be on their way.
    Closed,
}

/// The fields that each tick reads come first, so that they share a few cache lines.
#[repr(C)]
pub(super) struct Peer<Input> {
    /// `None` in a free slot.
    pub(super) id: Option<PeerId>,
    pub(super) stage: PeerState,
    pub(super) body: Option<BodyId>,
    pub(super) is_all_seeing: bool,
    pub(super) session: Session,
    pub(super) stats: PeerStats,
    /// Its connection and disconnection, until the host has polled them.
    pub(super) news: [Option<ServerEvent>; 2],
    pub(super) view: ViewState,
    /// What its last look round found, and the rays that it has saved up.
    pub(super) sight: (InterestStats, u32),
    pub(super) framing: Framing,
    pub(super) touched: Touched,
    pub(super) uplink: Uplink<Input>,
    pub(super) downlink: Downlink,
    /// Its last update, until that is polled.
    pub(super) outbox: heapless::Vec<u8, MAX_DATAGRAM>,
    pub(super) frames: FrameSender,
    pub(super) mailbox: Mailbox,
}

impl<Input: Copy> Peer<Input> {
    const NO_STATS: PeerStats = PeerStats {
        inputs_used: 0,
        inputs_missed: 0,
        bytes_sent: 0,
        bytes_received: 0,
        last_heard: None,
        ping: Duration::ZERO,
        jitter: Duration::ZERO,
        loss: 0.0,
        seen_updates: 0,
        seen_bits: 0,
        crowded_out: 0,
        undelivered_messages: 0,
        budget: 0,
        repairs: 0,
        snapshots_short_of_events: 0,
        is_loading: false,
    };

    pub(super) const FREE: Self = Self {
        id: None,
        stage: PeerState::Waiting,
        body: None,
        is_all_seeing: false,
        session: Session::NEW,
        stats: Self::NO_STATS,
        news: [None; 2],
        view: ViewState::NEW,
        sight: (InterestStats::NONE, u32::MAX),
        framing: Framing::NEW,
        touched: Touched::NONE,
        uplink: Uplink::NEW,
        downlink: Downlink::NEW,
        outbox: heapless::Vec::new(),
        frames: FrameSender::NEW,
        mailbox: Mailbox::NEW,
    };

    /// Starts a connection in this slot, field by field so that no whole peer is on the stack.
    pub(super) fn open(&mut self, new_id: PeerId) {
        let Self {
            id,
            stage,
            body,
            is_all_seeing,
            session,
            stats,
            news,
            view,
            sight,
            framing,
            touched,
            uplink,
            downlink,
            outbox,
            frames,
            mailbox,
        } = self;
        (*id, *stage, *body, *is_all_seeing) = (Some(new_id), PeerState::Waiting, None, false);
        (*session, *stats, *news) = (Session::NEW, Self::NO_STATS, [None; 2]);
        (*view, *sight, *framing) = (ViewState::NEW, (InterestStats::NONE, u32::MAX), Framing::NEW);
        (*touched, *uplink, *downlink) = (Touched::NONE, Uplink::NEW, Downlink::NEW);
        outbox.clear();
        frames.reset();
        mailbox.reset();
    }

    pub(super) fn wants_snapshot(&self) -> bool {
        self.is_connected() && self.downlink.is_snapshot_due && self.outbox.is_empty()
    }

    pub(super) fn is_connected(&self) -> bool {
        self.id.is_some() && self.stage == PeerState::Connected
    }

    /// Takes the peer out of the match. Returns false if it was out already.
    pub(super) fn close(&mut self, reason: Disconnect) -> bool {
        let Some(id) = self.id.filter(|_| self.stage != PeerState::Closed) else { return false };
        let has_something_to_say = self.is_connected() || self.mailbox.outgoing.len() > 0;
        let is_orderly = matches!(reason, Disconnect::ByClient | Disconnect::ByServer);
        let mut parting = if has_something_to_say && is_orderly {
            Parting::begin(reason, &mut self.mailbox)
        } else {
            Parting::done(reason)
        };
        if self.is_connected() {
            parting.answer();
        }
        self.session.parting = Some(parting);
        self.news[1] = Some(ServerEvent::Disconnected(id, reason));
        (self.stage, self.view.len, self.sight.0) = (PeerState::Closed, 0, InterestStats::NONE);
        true
    }

    /// The event that the host may have now. The host removes a peer when it hears of its end, so that
    /// waits for the last messages to arrive, and for the host to read them.
    pub(super) fn ripe_news(&mut self) -> Option<&mut Option<ServerEvent>> {
        let is_over = self.session.parting.is_some_and(|parting| {
            parting.has_been_done_for(TIME_TO_READ)
                || (parting.is_done() && !self.mailbox.incoming.has_message())
        });
        self.news[..1 + usize::from(is_over)].iter_mut().find(|event| event.is_some())
    }

    /// Fails if `packet` cannot come from this peer's client.
    pub(super) fn check(&self, packet: &ClientPacket<'_, Input>) -> Result<(), PacketError> {
        match packet {
            ClientPacket::Hello(_) => Ok(()),
            ClientPacket::Goodbye(session, goodbye) => {
                self.session.check(*session)?;
                self.mailbox.check_goodbye(goodbye)
            }
            ClientPacket::Report(report, messages) => {
                self.session.check(report.session)?;
                self.downlink.acks.check(&report.updates)?;
                self.frames.check_acknowledgement(report.frames_received)?;
                self.mailbox.check(report.messages_received, messages)
            }
        }
    }

    /// Why `packet`, which passed [`check`](Self::check), ends the connection, if it does.
    pub(super) fn end_in(&self, packet: &ClientPacket<'_, Input>) -> Option<Disconnect> {
        let is_from_successor = match packet {
            ClientPacket::Goodbye(..) => return Some(Disconnect::ByClient),
            ClientPacket::Hello(hello) => self.session.is_from_successor(hello),
            ClientPacket::Report(report, _) => self.is_connected() && self.takes_back(report),
        };
        is_from_successor.then_some(Disconnect::Restarted)
    }

    /// Whether the newest report lacks what an earlier one acknowledged. Then two clients with the
    /// same clock have taken the same session, and the second can never have those bytes.
    fn takes_back(&self, report: &Report<Input>) -> bool {
        self.uplink
            .reports
            .newest
            .is_some_and(|newest| report.moves.number.wrapping_sub(newest) as i32 > 0)
            && (self.frames.has_delivered_past(report.frames_received)
                || self.mailbox.outgoing.has_delivered_past(report.messages_received))
    }

    /// Applies a packet that passed [`check`](Self::check).
    pub(super) fn accept(
        &mut self,
        packet: &ClientPacket<'_, Input>,
        arrival: Arrival,
        config: &ServerConfig,
    ) {
        match packet {
            ClientPacket::Goodbye(_, goodbye) => {
                self.session.confirm();
                if let Some(parting) = &mut self.session.parting {
                    parting.accept(goodbye, &mut self.mailbox);
                }
                return;
            }
            ClientPacket::Hello(hello) if self.greet(hello, config) => {
                self.uplink.hear(hello.greeting.stamp, arrival);
            }
            ClientPacket::Hello(_) => return,
            ClientPacket::Report(report, messages) => {
                self.session.confirm();
                if let Some(parting) = self.session.parting.as_mut().filter(|it| it.is_done()) {
                    return parting.answer();
                }
                self.downlink.acknowledge(&report.updates, arrival.now, config.budget());
                self.mailbox.accept(report.messages_received, messages);
                let is_newest =
                    self.uplink.accept(&report.moves, arrival, self.downlink.view_delay());
                if is_newest {
                    self.uplink.input_delay = report.input_delay;
                }
                if let Some(offset) = report.broken_at.filter(|_| is_newest) {
                    self.framing.note_break(offset);
                }
                self.framing.acknowledge(&mut self.frames, report.frames_received, arrival.now);
                if is_newest && (report.lacks_level || !self.framing.is_restarting()) {
                    self.stats.is_loading = report.lacks_level;
                }
            }
        }
        self.stats.last_heard = Some(arrival.now);
    }

    /// Returns whether `hello` is taken for that of the peer's client.
    fn greet(&mut self, hello: &Hello, config: &ServerConfig) -> bool {
        let is_taken = self.id.is_some_and(|id| self.session.offer(id, hello));
        if is_taken && self.stage == PeerState::Waiting {
            (self.stage, self.view.room) = (PeerState::Connected, hello.room);
            self.stats.is_loading = true;
            self.downlink.max_datagram = config.max_datagram.min(hello.room.datagram.into());
            self.news[0] = self.id.map(ServerEvent::Connected);
        }
        is_taken
    }

    /// The peer's input for `tick`, if it came in time.
    pub(super) fn take_input(&mut self, tick: Tick) -> Option<Input> {
        let input = self.uplink.take(tick);
        self.stats.inputs_used += u64::from(input.is_some());
        self.stats.inputs_missed += u64::from(input.is_none() && self.stats.inputs_used > 0);
        input
    }

    pub(super) fn stats(&self, config: &ServerConfig) -> PeerStats {
        let ping = &self.downlink.acks.ping;
        let budget = (self.downlink.budget(config.budget()).second * 8e-3 + 0.5) as u32;
        PeerStats {
            bytes_sent: self.downlink.bytes_sent,
            ping: ping.mean(),
            jitter: ping.jitter(),
            loss: self.uplink.reports.loss.share,
            crowded_out: self.view.crowded_out,
            undelivered_messages: self.mailbox.outgoing.message_count(),
            budget: if self.is_connected() { budget } else { 0 },
            snapshots_short_of_events: self.framing.short_of_events,
            is_loading: self.stats.is_loading && self.is_connected(),
            ..self.stats
        }
    }
}
