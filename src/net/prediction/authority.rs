//! The server's end of the loop.

use core::fmt;
use core::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::held::Held;
use super::verdict::{VERDICT_OVERHEAD, VerdictHeader};
use super::{MAX_MOVE_INPUT_LEN, PredictionConfig};
use crate::Tick;
use crate::game::check_len;
use crate::net::peer_table::PeerTable;
use crate::net::transport::envelope::seal;
use crate::net::transport::pacer::snapshot_interval;
use crate::net::transport::report::Moves;
use crate::net::transport::route::{MOVES, open_as};
use crate::net::transport::session::Session;
use crate::net::transport::uplink::{Arrival, Uplink};
use crate::net::{MAX_DATAGRAM, PartError, ServerClock};
use crate::storage::Source;

/// The server's end of the loop of moves and verdicts. It keeps the time, and gives each peer one input a tick
/// however many it sends. In each frame:
///
/// 1. [`handle_packet`](Self::handle_packet) for every datagram that has come in,
/// 2. while there is a [`next_tick`](Self::next_tick), simulate it with each peer's [`input`](Self::input),
/// 3. [`write_verdict`](Self::write_verdict) for each peer.
///
/// [`Predictor`](super::Predictor) has an example of the two together.
pub struct MoveAuthority<'a, Input> {
    config: PredictionConfig,
    clock: ServerClock,
    tick: Tick,
    seats: PeerTable<'a, Player<Input>>,
}

struct Player<Input> {
    uplink: Uplink<Input>,
    held: Held<Input>,
    /// How many ticks have run since its last verdict.
    ticks_untold: u32,
}

#[cfg(feature = "alloc")]
impl<Input> MoveAuthority<'static, Input> {
    /// An authority for up to `peers` peers, which is at most 65,536. It holds 128 inputs for each.
    ///
    /// # Errors
    /// If a setting is out of range, or there is not enough memory.
    pub fn new(config: PredictionConfig, peers: usize) -> Result<Self, PartError> {
        Self::from_source(config, peers, &mut crate::storage::Heap)
    }
}

impl<'a, Input> MoveAuthority<'a, Input> {
    /// As [`MoveAuthority::new`], with memory from a lender.
    ///
    /// # Errors
    /// If a setting is out of range, or the lender has no room.
    pub fn new_from(
        config: PredictionConfig,
        peers: usize,
        lender: &mut impl crate::Lender<'a>,
    ) -> Result<Self, PartError> {
        Self::from_source(config, peers, lender)
    }

    fn from_source(
        config: PredictionConfig,
        peers: usize,
        source: &mut impl Source<'a>,
    ) -> Result<Self, PartError> {
        config.check()?;
        let (clock, seats) = (ServerClock::new(config.tick_rate)?, PeerTable::new(peers, source)?);
        Ok(Self { config, clock, tick: config.first_tick, seats })
    }
}

impl<Input: Copy + Default + Serialize + DeserializeOwned> MoveAuthority<'_, Input> {
    /// Starts a connection, in place of any that had the index `peer`. A predictor that was in use starts afresh.
    ///
    /// # Errors
    /// If the index is not under the number of peers.
    pub fn connect(&mut self, peer: usize) -> Result<(), PartError> {
        self.seats
            .connect(peer, Player { uplink: Uplink::NEW, held: Held(None), ticks_untold: u32::MAX })
    }

    /// Ends a connection, and says whether there was one.
    pub fn disconnect(&mut self, peer: usize) -> bool {
        self.seats.disconnect(peer)
    }

    /// Takes in a datagram from a peer. One that is late or repeated is accepted, and does no harm.
    ///
    /// # Errors
    /// If the peer is not connected or the datagram is refused, which changes nothing.
    pub fn handle_packet(
        &mut self,
        now: Duration,
        peer: usize,
        datagram: &[u8],
    ) -> Result<(), PartError> {
        let own = self.seats.session(peer, now)?;
        let mut from = open_as(MOVES, datagram, self.config.max_datagram)?;
        let session = Session::read(&mut from)?;
        let moves = Moves::read::<MAX_MOVE_INPUT_LEN>(&mut from)?;
        from.end()?;
        let (time, tick_rate) = (self.clock.time(now, self.tick), self.config.tick_rate.into());
        let arrival = Arrival { now, time, tick: self.tick, tick_rate };
        if own.is_offered() && session != own.taken() {
            // The verdict that answers it makes the offer.
            self.seats.get_mut(peer)?.uplink.hear(moves.stamp, arrival);
        } else if session != Session::NONE {
            self.seats.claim(peer, session, now)?.uplink.accept(&moves, arrival, 0.0);
        }
        Ok(())
    }

    /// The next tick to be run.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Starts the next tick if it is due at `now`, and returns it. One that has fallen over a quarter of a second
    /// behind gives up the rest.
    pub fn next_tick(&mut self, now: Duration) -> Option<Tick> {
        let tick = self.tick;
        (self.clock.ticks_due(now, tick) > 0).then_some(())?;
        for seat in self.seats.iter_mut() {
            if let Some(input) = seat.uplink.take(tick) {
                seat.held = Held(Some((tick, input)));
            }
            seat.ticks_untold = seat.ticks_untold.saturating_add(1);
        }
        self.tick += 1;
        Some(tick)
    }

    /// A peer's input for the tick that was last started. If none came in time it is the last that did, for a
    /// quarter of a second, and then the default. A client can send any value, so limit it as you simulate.
    pub fn input(&self, peer: usize) -> Input {
        let held = self.seats.get(peer).map_or(Held(None), |seat| seat.held);
        held.input_at(self.tick - 1, self.config.tick_rate)
    }

    /// A peer's input for the tick that is this many after the next, if it has already come. Other players who are
    /// sent it need not guess it.
    pub fn coming_input(&self, peer: usize, ticks_ahead: u8) -> Option<Input> {
        let seat = self.seats.get(peer).filter(|_| i8::try_from(ticks_ahead).is_ok())?;
        seat.uplink.peek(self.tick + u32::from(ticks_ahead))
    }

    /// Writes a peer's verdict into `buffer`, if one is due. `state` is all that its predictor simulates, as the last
    /// tick left it.
    ///
    /// # Errors
    /// If the peer is not connected, or the state is too long for a datagram.
    pub fn write_verdict<'b>(
        &mut self,
        now: Duration,
        peer: usize,
        state: &impl Serialize,
        buffer: &'b mut [u8; MAX_DATAGRAM],
    ) -> Result<Option<&'b [u8]>, PartError> {
        let session = self.seats.session(peer, now)?;
        let (config, seat) = (&self.config, self.seats.get_mut(peer)?);
        if seat.ticks_untold < snapshot_interval(config.tick_rate, config.verdict_rate) {
            return Ok(None);
        }
        let rule = "at most the longest datagram, less 40 bytes, in postcard";
        check_len(state, config.max_datagram - VERDICT_OVERHEAD, "a predicted state", rule)?;
        let Some((echo, slowest)) = seat.uplink.echo(now) else { return Ok(None) };
        let loss = seat.uplink.reports.loss.to_byte();
        let header = VerdictHeader { session, echo, slowest, tick: self.tick, loss };
        seat.ticks_untold = 0;
        Ok(seal(&mut buffer[..config.max_datagram], |out| header.write(config, state, out)))
    }
}

impl<Input> fmt::Debug for MoveAuthority<'_, Input> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MoveAuthority").field("tick", &self.tick).finish_non_exhaustive()
    }
}
