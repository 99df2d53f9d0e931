//! A client's datagrams, in and out.

use core::time::Duration;

use super::Client;
use crate::Tick;
use crate::game::Game;
use crate::net::connection::Terms;
use crate::net::envelope::{MAX_DATAGRAM, is_refusal, seal};
use crate::net::packet::{
    Acknowledgement, Downward, Goodbye, Hello, MAX_INPUTS, Report, Room, Update,
    write_client_goodbye,
};
use crate::net::parting::Parting;
use crate::net::record::Record;
use crate::net::seen::{Details, Sample, SeenReader, Sighting};
use crate::net::snapshot::Snapshot;
use crate::net::time::stamp;
use crate::net::wire::{NoRoom, PacketError, Reader, Writer};
use crate::net::{Disconnect, Mismatch};
use crate::world::BodyId;

/// With no new input, a client still sends this often: to join, to acknowledge and to keep time.
const IDLE_INTERVAL: Duration = Duration::from_millis(50);
/// An input is repeated until it would land this many ticks late, in case the link is quicker than
/// its mean.
const LATE_REPEATS: u32 = 3;
/// The bytes of the game's own messages in one report, which keeps a long one from swamping the link.
const MESSAGE_ROOM: usize = 512;

impl<G: Game> Client<'_, G> {
    /// Takes in a datagram from the server. It acts on the prediction at the next advance. One that
    /// is late or repeated is accepted, and does no harm. One for an earlier client at this address is
    /// ignored or refused.
    ///
    /// # Errors
    /// If the datagram is refused, which changes nothing.
    pub fn handle_packet(&mut self, now: Duration, datagram: &[u8]) -> Result<(), PacketError> {
        if self.connection.session.is_none() && is_refusal(datagram) {
            self.connection.end(Disconnect::Refused(Mismatch::Protocol));
            return Ok(());
        }
        let session = match Downward::read(datagram)? {
            Downward::Refusal(greeting, reason) if self.connection.has_sent(greeting) => {
                self.connection.end(reason);
                return Ok(());
            }
            Downward::Refusal(..) => return Err(PacketError::WrongSession),
            Downward::Update(to, _) | Downward::Goodbye(to, ..)
                if !self.connection.claim(to)? =>
            {
                return Ok(());
            }
            Downward::Update(..) if self.disconnection().is_some() => return Ok(()),
            Downward::Update(_, Update { header, .. })
                if self.connection.doubts(self.now.max(now), &header.echo) =>
            {
                return Ok(());
            }
            Downward::Update(to, update) => self.accept_update(now, &update).map(|()| to.session),
            Downward::Goodbye(to, reason, goodbye) => {
                self.accept_goodbye(reason, &goodbye).map(|()| to.session)
            }
        };
        (self.connection.session, self.connection.silence) = (Some(session?), Duration::ZERO);
        self.stats.bytes_received += datagram.len() as u64;
        Ok(())
    }

    fn accept_goodbye(
        &mut self,
        reason: Disconnect,
        goodbye: &Goodbye<'_>,
    ) -> Result<(), PacketError> {
        let mailbox = &mut self.inbox[0].mailbox;
        mailbox.check_goodbye(goodbye)?;
        let parting =
            self.connection.parting.get_or_insert_with(|| Parting::begin(reason, mailbox));
        parting.accept(goodbye, mailbox);
        Ok(())
    }

    fn accept_update(&mut self, now: Duration, update: &Update<'_>) -> Result<(), PacketError> {
        let snapshot = self.check(update)?;
        self.now = self.now.max(now);
        self.inbox[0].mailbox.accept(update.header.messages_received, update.messages.as_ref());
        if self.connection.parting.is_none() {
            self.clock.observe(self.now, &update.header.echo);
            self.accept_roster(update);
            if let Some(snapshot) = snapshot {
                self.accept_snapshot(update, snapshot);
            }
        }
        Ok(())
    }

    /// Checks all of an update, and returns its snapshot unless a later one has come.
    fn check(&self, update: &Update<'_>) -> Result<Option<Snapshot>, PacketError> {
        let inbox = &self.inbox[0];
        update.roster.iter().try_for_each(|segment| inbox.roster.check(segment))?;
        inbox.mailbox.check(update.header.messages_received, update.messages.as_ref())?;
        let mut seen = SeenReader::new(update.seen)?;
        while let Some(sighting) = seen.read()? {
            sighting.details.map(whole::<Details<G::State>>("game state")).transpose()?;
        }
        let snapshot = Snapshot::read(update.snapshot.clone(), &inbox.snapshots)?;
        if let Some(snapshot) = &snapshot {
            whole::<G::Shared>("shared data")(snapshot.shared())?;
            for (_, bytes) in snapshot.records() {
                Record::<G>::read(bytes, snapshot.tick)?;
            }
        }
        Ok(snapshot)
    }

    /// The roster's messages are applied at once: the server takes an acknowledged body as known.
    fn accept_roster(&mut self, update: &Update<'_>) {
        let inbox = &mut self.inbox[0];
        update.roster.iter().for_each(|segment| inbox.roster.accept(segment));
        while let Some(message) = inbox.roster.take_message() {
            let applied = self.roster.apply(message, &mut self.prediction.simulation);
            self.fault = self.fault.or(applied.err());
        }
    }

    fn accept_snapshot(&mut self, update: &Update<'_>, snapshot: Snapshot) {
        let (header, tick) = (&update.header, snapshot.tick);
        self.stats.snapshots += 1;
        self.stats.crowded_out = header.crowded_out;
        self.connection.updates.record(header.number);
        self.connection.updated_at = self.now;
        self.clock.set_loss(f32::from(header.loss) / 255.0);
        self.timeline.observe(self.now, tick);
        self.parts_needed = self.parts_needed.max(header.parts_needed as usize);
        if let Some((theirs, ours)) = header.level.zip(self.connection.level) {
            self.stats.is_level_different = theirs != ours as u32;
        }

        // A predicted body keeps a track too, to be drawn from when it stops being predicted.
        for (id, bytes) in snapshot.records() {
            let Ok(Record { physics, state, .. }) = Record::<G>::read(bytes, tick) else {
                continue;
            };
            let simulation = &self.prediction.simulation;
            let kind = self.roster.get(id).and_then(|track| simulation.kinds.get(track.kind));
            let is_mover = simulation.world.body(id).is_ok_and(|body| body.is_mover());
            let clock = is_mover.then_some(physics.clock());
            let details = kind.map(|kind| (clock, simulation.game.redact(kind, &state)));
            self.extend_track(
                id,
                tick,
                Sample::new(physics.motion(), physics.teleports()),
                details,
            );
        }
        self.inbox[0].snapshots.push(snapshot);

        let dt = self.world().config().dt();
        let Ok(mut seen) = SeenReader::new(update.seen) else { return };
        while let Ok(Some(Sighting { id, delta, details })) = seen.read() {
            if let Some(sample) = self.roster.get(id).and_then(|it| it.decode(tick, &delta, dt)) {
                let details = details.and_then(|bytes| whole("game state")(bytes).ok());
                self.extend_track(id, tick, sample, details);
            }
        }
    }

    fn extend_track(
        &mut self,
        id: BodyId,
        tick: Tick,
        sample: Sample,
        details: Option<Details<G::State>>,
    ) {
        let Some(track) = self.roster.get(id) else { return };
        let moments = self.moments(self.now);
        // A new sample moves only a body that has run past its newest, or that follows a path.
        let is_covered = track.newest().is_some_and(|newest| newest.is_after(moments[1].tick()));
        let may_jump =
            (!is_covered || track.mover.is_some()) && self.world().index_of(id).is_none();
        let before = may_jump.then(|| self.unsmoothed(id, track, moments)).flatten();

        let Some(track) = self.roster.get_mut(id) else { return };
        track.push(tick, sample);
        if let Some((clock, state)) = details {
            (track.mover, track.state) = (clock.map(|clock| (tick, clock)), Some(state));
        }
        self.smooth_from(before.map(|before| (id, before)).as_slice());
    }

    /// Writes the next datagram for the server into `buffer`. Call it after each
    /// [`advance`](Self::advance) until it returns `None`.
    ///
    /// There is one for each advance that took input, or more if it took over 30, and otherwise one
    /// every 50 ms.
    pub fn poll_transmit<'b>(&mut self, buffer: &'b mut [u8; MAX_DATAGRAM]) -> Option<&'b [u8]> {
        let connection = &mut self.connection;
        let datagram =
            if let Some((parting, session)) = connection.parting.as_mut().zip(connection.session) {
                parting.is_goodbye_due().then_some(())?;
                seal(buffer, |out| {
                    write_client_goodbye(session, out)?;
                    parting.write_goodbye(&mut self.inbox[0].mailbox, out)
                })
            } else {
                // Before the first advance the level is unknown, and a stamp would mislead the clock.
                let level = connection.level?;
                let idle = connection.last_sent.map(|then| self.now.saturating_sub(then));
                let is_due = self.unsent_inputs > 0 || idle.is_none_or(|it| it >= IDLE_INTERVAL);
                if !is_due || connection.parting.is_some_and(|parting| parting.is_done()) {
                    return None;
                }
                connection.last_sent = Some(self.now);
                match connection.session.zip(connection.updates.newest) {
                    Some((session, newest)) => {
                        seal(buffer, |out| self.write_report(session, newest, out))
                    }
                    None => seal(buffer, |out| self.hello(level).write(out)),
                }
            };
        datagram.ok().inspect(|datagram| self.stats.bytes_sent += datagram.len() as u64)
    }

    fn hello(&mut self, level: u64) -> Hello {
        let kinds = self.prediction.simulation.kinds.capacity();
        let [bodies, kinds, parts] = [self.roster.capacity(), kinds, self.world().part_capacity()]
            .map(|capacity| u32::try_from(capacity).unwrap_or(u32::MAX));
        let terms = Terms::new(self.game(), self.world().config(), level);
        Hello {
            greeting: self.connection.greet(self.now),
            terms,
            room: Room { bodies, kinds, parts },
            foreign_session: self.connection.foreign_session,
        }
    }

    /// Each report repeats every input that could still be in time, so none is ever asked for again.
    fn write_report(
        &mut self,
        session: u16,
        newest: u32,
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        let (now, tick) = (self.now, self.tick());
        let oldest = self.clock.schedule().map_or(tick, |now| now.landing - LATE_REPEATS);
        // The oldest go first, if the new inputs are more than one report holds.
        let skipped = self.unsent_inputs.min(self.commands.back_to(oldest).count());
        let skipped = skipped.saturating_sub(MAX_INPUTS);
        self.unsent_inputs = skipped;
        let (connection, inbox) = (&mut self.connection, &mut self.inbox[0]);
        let held = stamp(now.saturating_sub(connection.updated_at));
        let report = Report {
            session,
            stamp: stamp(now),
            number: connection.next_report,
            roster_received: inbox.roster.acknowledgement(),
            messages_received: inbox.mailbox.incoming.acknowledgement(),
            updates: Acknowledgement { newest, missing: connection.updates.missing, held },
            newest_input: self.commands.newest().unwrap_or(tick) - skipped as u32,
            commands: self.commands.back_to(oldest).skip(skipped).take(MAX_INPUTS).collect(),
        };
        connection.next_report = connection.next_report.wrapping_add(1);
        report.write(out)?;
        inbox.mailbox.outgoing.write_segment(now, MESSAGE_ROOM, out)
    }
}

/// A decoder of bytes that hold exactly one value. `field` names it in an error.
fn whole<T: serde::de::DeserializeOwned>(
    field: &'static str,
) -> impl Fn(&[u8]) -> Result<T, PacketError> {
    move |bytes| {
        let mut from = Reader::new(bytes);
        let value = from.value(field)?;
        from.finish().map(|()| value)
    }
}
