//! A client's datagrams, in and out.

use core::time::Duration;

use super::Client;
use crate::game::Game;
use crate::math::Pose;
use crate::net::clock::stamp;
use crate::net::packet::{Hello, MAX_INPUTS, Report, Update, Upward};
use crate::net::record::Record;
use crate::net::snapshot::{MAX_PREDICTED, Snapshot};
use crate::net::wire::{MAX_DATAGRAM, PacketError, Reader, seal};
use crate::world::BodyId;

/// With no new input, a client still sends this often: to join, to acknowledge and to keep time.
const IDLE_INTERVAL: Duration = Duration::from_millis(50);
/// An input is repeated until it would land this many ticks late, in case the link is quicker than
/// its mean.
const LATE_REPEATS: u32 = 3;

impl<G: Game> Client<'_, G> {
    /// Takes in a datagram from the server. It acts on the prediction at the next advance. One that
    /// is late or repeated is accepted, and does no harm.
    ///
    /// # Errors
    /// If the datagram is refused, which changes nothing.
    pub fn handle_packet(&mut self, now: Duration, datagram: &[u8]) -> Result<(), PacketError> {
        let update = Update::read(datagram)?;
        if self.session.is_some_and(|session| session != update.session) {
            return Err(PacketError::WrongSession);
        }
        let inbox = &mut self.inbox[0];
        update.segment.iter().try_for_each(|segment| inbox.stream.check(segment))?;
        let snapshot = Snapshot::read(update.snapshot.clone(), &inbox.snapshots)?;
        let exact_poses = snapshot.as_ref().map(check_entries::<G>).transpose()?;

        self.now = self.now.max(now);
        self.session = Some(update.session);
        self.clock.observe(self.now, &update.echo);
        self.stats.bytes_received += datagram.len() as u64;
        update.segment.iter().for_each(|segment| inbox.stream.accept(segment));
        if let Some(snapshot) = snapshot {
            inbox.snapshots.push(snapshot);
            self.stats.snapshots += 1;
            for (id, pose) in exact_poses.into_iter().flatten().chain(update.poses()) {
                self.roster.set_pose(id, pose);
            }
        }
        Ok(())
    }

    /// Writes the next datagram for the server into `buffer`. Call it after each
    /// [`advance`](Self::advance) until it returns `None`.
    ///
    /// There is one for each advance that took input, and otherwise one every 50 ms.
    pub fn poll_transmit<'b>(&mut self, buffer: &'b mut [u8; MAX_DATAGRAM]) -> Option<&'b [u8]> {
        // Before the first advance the time is unknown, and a stamp would mislead the clock.
        let is_idle_due = self.clock.has_started()
            && self.last_sent.is_none_or(|then| self.now.saturating_sub(then) >= IDLE_INTERVAL);
        if !core::mem::take(&mut self.has_new_input) && !is_idle_due {
            return None;
        }
        let packet = match self.session {
            Some(session) => Upward::Report(self.report(session)),
            None => Upward::Hello(self.hello()),
        };
        let datagram = seal(buffer, |out| packet.write(out)).ok()?;
        self.last_sent = Some(self.now);
        self.stats.bytes_sent += datagram.len() as u64;
        Some(datagram)
    }

    fn hello(&self) -> Hello {
        let count = |capacity: usize| u32::try_from(capacity).unwrap_or(u32::MAX);
        Hello {
            stamp: stamp(self.now),
            visible: count(self.roster.capacity()),
            kinds: count(self.prediction.simulation.kinds.capacity()),
        }
    }

    /// Each report repeats every input that could still be in time, so none is ever asked for again.
    fn report(&self, session: u16) -> Report<G::Input> {
        let oldest = self.clock.schedule().map_or(self.tick(), |now| now.landing - LATE_REPEATS);
        let useful = self.moves.iter().rev().take_while(|pending| !oldest.is_after(pending.tick));
        let inbox = &self.inbox[0];
        Report {
            session,
            stamp: stamp(self.now),
            stream_received: inbox.stream.acknowledgement(),
            newest_snapshot: inbox.snapshots.newest().map(|snapshot| snapshot.tick),
            newest_input: self.tick() - 1,
            inputs: useful.map_while(|pending| pending.input).take(MAX_INPUTS).collect(),
        }
    }
}

/// Checks that every entry of a snapshot decodes, and returns the bodies' poses.
fn check_entries<G: Game>(
    snapshot: &Snapshot,
) -> Result<heapless::Vec<(BodyId, Pose), MAX_PREDICTED>, PacketError> {
    let mut shared = Reader::new(snapshot.shared());
    shared.value::<G::Shared>("shared data")?;
    shared.finish()?;
    let pose =
        |(id, bytes)| Ok((id, Record::<G>::read(bytes, snapshot.tick)?.physics.motion().pose()));
    snapshot.records().map(pose).collect()
}
