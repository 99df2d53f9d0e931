//! The server's end of one connection.

use core::time::Duration;

use super::inputs::InputBuffer;
use super::view::ViewState;
use crate::Tick;
use crate::net::channel::Sender;
use crate::net::clock::{Echo, TickTime};
use crate::net::packet::Upward;
use crate::net::snapshot::{History, Snapshot};
use crate::net::wire::{PacketError, require};
use crate::world::BodyId;

/// Names one connection to a [`Server`](super::Server). It is never valid again once removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PeerId {
    pub(super) index: usize,
    pub(super) serial: u64,
}

impl PeerId {
    /// A number below the server's peer capacity, for the host's own table of addresses. A new peer
    /// takes the lowest that is free.
    pub const fn index(self) -> usize {
        self.index
    }

    /// What both sides put in each datagram, to tell it from those of an earlier connection.
    pub(super) const fn session(self) -> u16 {
        self.serial as u16
    }
}

/// Running totals for one peer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    /// When the last of those came, for the host's timeout.
    pub last_heard: Option<Duration>,
}

pub(super) struct Peer<Input> {
    /// `None` in a free slot.
    pub(super) id: Option<PeerId>,
    pub(super) body: Option<BodyId>,
    pub(super) inputs: InputBuffer<Input>,
    pub(super) stream: Sender,
    pub(super) sent: History,
    pub(super) acknowledged: Option<Tick>,
    pub(super) view: ViewState,
    /// The stamp and arrival of its last datagram. Nothing is sent to a peer without one.
    last_datagram: Option<(u32, TickTime)>,
    pub(super) is_snapshot_due: bool,
    /// A datagram of stream alone may go once a tick, which bounds the rate of a long message.
    pub(super) may_stream: bool,
    pub(super) stats: PeerStats,
}

impl<Input: Copy> Peer<Input> {
    const NO_STATS: PeerStats = PeerStats {
        inputs_used: 0,
        inputs_missed: 0,
        bytes_sent: 0,
        bytes_received: 0,
        last_heard: None,
    };

    pub(super) const FREE: Self = Self {
        id: None,
        body: None,
        inputs: InputBuffer::NEW,
        stream: Sender::NEW,
        sent: History::NEW,
        acknowledged: None,
        view: ViewState::NEW,
        last_datagram: None,
        is_snapshot_due: false,
        may_stream: false,
        stats: Self::NO_STATS,
    };

    /// Starts a connection in this slot, field by field so that no whole peer is on the stack.
    pub(super) fn open(&mut self, id: PeerId) {
        let Self {
            id: own_id,
            body,
            inputs,
            stream,
            sent,
            acknowledged,
            view,
            last_datagram,
            is_snapshot_due,
            may_stream,
            stats,
        } = self;
        (*own_id, *body, *acknowledged, *last_datagram) = (Some(id), None, None, None);
        (*inputs, *view, *stats) = (InputBuffer::NEW, ViewState::NEW, Self::NO_STATS);
        (*is_snapshot_due, *may_stream) = (true, true);
        stream.reset();
        sent.clear();
    }

    /// Fails if `packet` cannot come from this peer's client, with the server at `tick`.
    pub(super) fn check(&self, packet: &Upward<Input>, tick: Tick) -> Result<(), PacketError> {
        let Upward::Report(report) = packet else { return Ok(()) };
        if self.last_datagram.is_none() || self.id.map(PeerId::session) != Some(report.session) {
            return Err(PacketError::WrongSession);
        }
        let is_future = report.newest_snapshot.is_some_and(|newest| newest.is_after(tick));
        require(!is_future, "snapshot acknowledgement")?;
        self.stream.check_acknowledgement(report.stream_received)
    }

    /// Applies a packet that passed [`check`](Self::check).
    pub(super) fn accept(&mut self, packet: &Upward<Input>, tick: Tick, arrival: TickTime) {
        let stamp = match packet {
            Upward::Hello(hello) => {
                if self.last_datagram.is_none() {
                    self.view.limit_to(hello.visible, hello.kinds);
                }
                hello.stamp
            }
            Upward::Report(report) => {
                self.stream.acknowledge(report.stream_received);
                if let Some(newest) = report.newest_snapshot {
                    self.acknowledged = Some(self.acknowledged.unwrap_or(newest).later(newest));
                }
                for (age, &input) in (0..).zip(&report.inputs) {
                    self.inputs.offer(tick, report.newest_input - age, input);
                }
                report.stamp
            }
        };
        self.last_datagram = Some((stamp, arrival));
    }

    /// The peer's input for `tick`, if it came in time.
    pub(super) fn take_input(&mut self, tick: Tick) -> Option<Input> {
        let input = self.inputs.take(tick);
        match input {
            Some(_) => self.stats.inputs_used += 1,
            None if self.stats.inputs_used > 0 => self.stats.inputs_missed += 1,
            None => {}
        }
        input
    }

    /// The newest snapshot that both sides hold.
    pub(super) fn baseline(&self) -> Option<&Snapshot> {
        self.sent.find(self.acknowledged?)
    }

    pub(super) fn echo(&self, now: Duration) -> Option<Echo> {
        let (stamp, arrival) = self.last_datagram?;
        Some(Echo { stamp, arrival, held: now.saturating_sub(self.stats.last_heard?) })
    }
}
