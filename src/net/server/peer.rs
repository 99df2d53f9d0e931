//! The server's end of one connection.

use core::time::Duration;

use super::ServerEvent;
use super::inputs::InputBuffer;
use super::ledger::Ledger;
use super::session::Session;
use super::touched::Touched;
use super::view::ViewState;
use crate::Tick;
use crate::net::channel::Sender;
use crate::net::mailbox::Mailbox;
use crate::net::packet::{Command, Hello, Report, Upward};
use crate::net::parting::Parting;
use crate::net::receipts::Receipts;
use crate::net::snapshot::{History, Snapshot};
use crate::net::{Disconnect, Echo, PacketError, TickTime};
use crate::world::BodyId;

/// The bytes that an update of a seen body is taken to need, until one has been written.
const FIRST_UPDATE_LEN: f32 = 16.0;
/// The news of a connection's end waits at most this long for the host to read its last messages.
const TIME_TO_READ: Duration = Duration::from_secs(1);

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

    /// Which of the server's connections it is. With the index, it is the whole id.
    pub const fn serial(self) -> u64 {
        self.serial
    }

    /// An id from its [`index`](Self::index) and [`serial`](Self::serial), for a host that keeps
    /// ids as plain numbers. A server refuses one that it did not issue.
    pub const fn from_parts(index: usize, serial: u64) -> Self {
        Self { index, serial }
    }
}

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
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// For a hello that matches.
    Waiting,
    Connected,
    /// Out of the match, though its last messages may still be on their way.
    Closed,
}

pub(super) struct Peer<Input> {
    /// `None` in a free slot.
    pub(super) id: Option<PeerId>,
    pub(super) stage: Stage,
    /// Its connection and disconnection, until the host has polled them.
    pub(super) news: [Option<ServerEvent>; 2],
    pub(super) session: Session,
    pub(super) silent_ticks: u32,
    /// The stamp and arrival of its last datagram.
    last_datagram: Option<(u32, TickTime)>,
    pub(super) reports: Receipts,

    pub(super) body: Option<BodyId>,
    inputs: InputBuffer<Command<Input>>,
    /// How many ticks before its last input the player saw the other bodies.
    pub(super) lag: f32,
    pub(super) is_all_seeing: bool,
    pub(super) touched: Touched,
    pub(super) view: ViewState,

    pub(super) roster: Sender,
    pub(super) mailbox: Mailbox,
    pub(super) sent: History,
    pub(super) ledger: Ledger,
    pub(super) is_snapshot_due: bool,
    /// Its outbox holds a datagram that is yet to be polled.
    pub(super) has_mail: bool,
    /// The bytes by which it is over its budget.
    pub(super) debt: usize,
    /// Whether its last snapshot left any known body unpredicted.
    pub(super) has_seen_bodies: bool,
    /// The mean bytes of a seen body in the last update that had any.
    pub(super) usual_len: f32,
    pub(super) stats: PeerStats,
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
    };

    pub(super) const FREE: Self = Self {
        id: None,
        stage: Stage::Waiting,
        news: [None; 2],
        session: Session::NEW,
        silent_ticks: 0,
        last_datagram: None,
        reports: Receipts::NEW,
        body: None,
        inputs: InputBuffer::NEW,
        lag: 0.0,
        is_all_seeing: false,
        touched: Touched::NONE,
        view: ViewState::NEW,
        roster: Sender::NEW,
        mailbox: Mailbox::NEW,
        sent: History::NEW,
        ledger: Ledger::NEW,
        is_snapshot_due: false,
        has_mail: false,
        debt: 0,
        has_seen_bodies: false,
        usual_len: FIRST_UPDATE_LEN,
        stats: Self::NO_STATS,
    };

    /// Starts a connection in this slot, field by field so that no whole peer is on the stack.
    pub(super) fn open(&mut self, new_id: PeerId) {
        let Self {
            id,
            stage,
            news,
            session,
            silent_ticks,
            last_datagram,
            reports,
            body,
            inputs,
            lag,
            is_all_seeing,
            touched,
            view,
            roster,
            mailbox,
            sent,
            ledger,
            is_snapshot_due,
            has_mail,
            debt,
            has_seen_bodies,
            usual_len,
            stats,
        } = self;
        (*id, *stage, *news, *session) = (Some(new_id), Stage::Waiting, [None; 2], Session::NEW);
        (*silent_ticks, *last_datagram, *reports) = (0, None, Receipts::NEW);
        (*body, *inputs, *lag) = (None, InputBuffer::NEW, 0.0);
        (*is_all_seeing, *touched, *view) = (false, Touched::NONE, ViewState::NEW);
        (*ledger, *is_snapshot_due, *debt) = (Ledger::NEW, false, 0);
        (*has_seen_bodies, *usual_len, *stats) = (false, FIRST_UPDATE_LEN, Self::NO_STATS);
        *has_mail = false;
        roster.reset();
        mailbox.reset();
        sent.clear();
    }

    pub(super) fn is_connected(&self) -> bool {
        self.id.is_some() && self.stage == Stage::Connected
    }

    /// Takes the peer out of the match. Returns false if it was out already.
    pub(super) fn close(&mut self, reason: Disconnect) -> bool {
        let Some(id) = self.id.filter(|_| self.stage != Stage::Closed) else { return false };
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
        (self.stage, self.is_snapshot_due) = (Stage::Closed, false);
        (self.inputs, self.view.len) = (InputBuffer::NEW, 0);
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
    pub(super) fn check(&self, packet: &Upward<'_, Input>) -> Result<(), PacketError> {
        match packet {
            Upward::Hello(_) => Ok(()),
            Upward::Goodbye(session, goodbye) => {
                self.session.check(*session)?;
                self.mailbox.check_goodbye(goodbye)
            }
            Upward::Report(report, messages) => {
                self.session.check(report.session)?;
                self.ledger.check(&report.updates)?;
                self.roster.check_acknowledgement(report.roster_received)?;
                self.mailbox.check(report.messages_received, messages.as_ref())
            }
        }
    }

    /// Why `packet`, which passed [`check`](Self::check), ends the connection, if it does.
    pub(super) fn end_in(&self, packet: &Upward<'_, Input>) -> Option<Disconnect> {
        let is_from_successor = match packet {
            Upward::Goodbye(..) => return Some(Disconnect::ByClient),
            Upward::Hello(hello) => self.session.is_from_successor(hello),
            Upward::Report(report, _) => self.is_connected() && self.takes_back(report),
        };
        is_from_successor.then_some(Disconnect::Restarted)
    }

    /// Whether the newest report lacks what an earlier one acknowledged. Then two clients with the
    /// same clock have taken the same session, and the second can never have those bytes.
    fn takes_back(&self, report: &Report<Input>) -> bool {
        self.reports.newest.is_some_and(|newest| report.number.wrapping_sub(newest) as i32 > 0)
            && (self.roster.has_delivered_past(report.roster_received)
                || self.mailbox.outgoing.has_delivered_past(report.messages_received))
    }

    /// Applies a packet that passed [`check`](Self::check), with the server about to run `tick`.
    pub(super) fn accept(
        &mut self,
        packet: &Upward<'_, Input>,
        now: Duration,
        tick: Tick,
        arrival: TickTime,
    ) {
        let stamp = match packet {
            Upward::Goodbye(_, goodbye) => {
                self.session.confirm();
                if let Some(parting) = &mut self.session.parting {
                    parting.accept(goodbye, &mut self.mailbox);
                }
                return;
            }
            Upward::Hello(hello) if self.greet(hello) => hello.greeting.stamp,
            Upward::Hello(_) => return,
            Upward::Report(report, messages) => {
                self.session.confirm();
                if let Some(parting) = self.session.parting.as_mut().filter(|it| it.is_done()) {
                    return parting.answer();
                }
                self.reports.record(report.number);
                self.ledger.acknowledge(&report.updates, now);
                self.roster.acknowledge(report.roster_received);
                self.mailbox.accept(report.messages_received, messages.as_ref());
                for (age, &command) in (0..).zip(&report.commands) {
                    self.inputs.offer(tick, report.newest_input - age, command);
                }
                report.stamp
            }
        };
        (self.last_datagram, self.stats.last_heard) = (Some((stamp, arrival)), Some(now));
        self.silent_ticks = 0;
    }

    /// Returns whether `hello` is taken for that of the peer's client.
    fn greet(&mut self, hello: &Hello) -> bool {
        let is_taken = self.id.is_some_and(|id| self.session.offer(id, hello));
        if is_taken && self.stage == Stage::Waiting {
            (self.stage, self.view.room) = (Stage::Connected, hello.room);
            self.news[0] = self.id.map(ServerEvent::Connected);
        }
        is_taken
    }

    /// The peer's input for `tick`, if it came in time.
    pub(super) fn take_input(&mut self, tick: Tick) -> Option<Input> {
        let Some(command) = self.inputs.take(tick) else {
            self.stats.inputs_missed += u64::from(self.stats.inputs_used > 0);
            return None;
        };
        self.stats.inputs_used += 1;
        self.lag = command.lag();
        Some(command.input)
    }

    /// Makes a snapshot due, unless its `allowance` of bytes must go to pay off a debt.
    pub(super) fn schedule_snapshot(&mut self, allowance: usize) {
        self.is_snapshot_due = self.is_connected() && self.debt == 0;
        self.debt = self.debt.saturating_sub(allowance);
    }

    /// The newest snapshot that both sides hold.
    pub(super) fn baseline(&self) -> Option<&Snapshot> {
        self.sent.find(self.ledger.acknowledged?)
    }

    pub(super) fn echo(&self, now: Duration) -> Option<Echo> {
        let (stamp, arrival) = self.last_datagram?;
        Some(Echo::new(stamp, arrival, now.saturating_sub(self.stats.last_heard?)))
    }
}
