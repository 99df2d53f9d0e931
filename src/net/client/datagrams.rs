//! A client's datagrams, in and out.

use core::time::Duration;

use super::Client;
use crate::format::{Reader, Writer};
use crate::game::Game;
use crate::net::parts::time::stamp;
use crate::net::replication::seen::{Details, SeenReader, SeenUpdate};
use crate::net::transport::channel::{Conditions, Room, Segment};
use crate::net::transport::commands::IDLE_INTERVAL;
use crate::net::transport::connection::Terms;
use crate::net::transport::envelope::{LEAST_LIMIT, MAX_DATAGRAM, is_refusal, seal};
use crate::net::transport::packet::{
    ClientRoom, Goodbye, Hello, ServerPacket, Update, write_client_goodbye, write_report,
};
use crate::net::transport::parting::Parting;
use crate::net::transport::report::{Acknowledgement, REPORT_OVERHEAD, Report};
use crate::net::{Disconnect, Mismatch, PacketError};

/// The bytes of the game's own messages in one report, which keeps a long one from swamping the link.
const MESSAGE_ROOM: usize = 512;
/// The server acknowledges with its next snapshot, and either side's frame adds about this much.
const ACKNOWLEDGEMENT_DELAY: Duration = Duration::from_millis(30);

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
        let session = match ServerPacket::read(datagram, self.connection.max_datagram)? {
            ServerPacket::Refusal(greeting, reason) if self.connection.has_sent(greeting) => {
                self.connection.end(reason);
                return Ok(());
            }
            ServerPacket::Refusal(..) => return Err(PacketError::WrongSession),
            // Until an update has offered a session, nothing says whose it is. It will come again.
            ServerPacket::Supplement(..) if self.connection.session.is_none() => return Ok(()),
            ServerPacket::Supplement(session, frames) => self.accept_supplement(session, &frames),
            ServerPacket::Update(to, _) | ServerPacket::Goodbye(to, ..)
                if !self.connection.claim(to)? =>
            {
                return Ok(());
            }
            ServerPacket::Update(..) if self.disconnection().is_some() => return Ok(()),
            ServerPacket::Update(_, Update { header, .. })
                if self.connection.doubts(self.pace.now.max(now), &header.echo) =>
            {
                return Ok(());
            }
            ServerPacket::Update(to, update) => {
                self.accept_update(now, &update).map(|()| to.session)
            }
            ServerPacket::Goodbye(to, reason, goodbye) => {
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

    fn accept_supplement(
        &mut self,
        session: u16,
        frames: &Segment<'_>,
    ) -> Result<u16, PacketError> {
        (self.connection.session == Some(session))
            .then_some(())
            .ok_or(PacketError::WrongSession)?;
        self.inbox[0].frames.check(frames)?;
        self.inbox[0].frames.accept(frames);
        Ok(session)
    }

    fn accept_update(&mut self, now: Duration, update: &Update<'_>) -> Result<(), PacketError> {
        let (header, inbox) = (&update.header, &mut self.inbox[0]);
        inbox.frames.check(&update.frames)?;
        inbox.mailbox.check(header.messages_received, &update.messages)?;
        let mut seen = <SeenReader<'_>>::new(update.seen)?;
        while let Some(seen_update) = seen.read()? {
            seen_update.details.map(details::<G>).transpose()?;
        }

        self.pace.now = self.pace.now.max(now);
        inbox.mailbox.accept(header.messages_received, &update.messages);
        if self.connection.parting.is_none() {
            inbox.frames.accept(&update.frames);
            self.pace.clock.observe(self.pace.now, &header.echo);
            self.pace.clock.observe_slowest(Duration::from_millis(header.slowest.into()));
            if self.connection.updates.record(header.number) {
                self.accept_snapshot(update);
            }
        }
        Ok(())
    }

    /// Takes in the parts of an update that count only if it is the newest.
    fn accept_snapshot(&mut self, Update { header, forecast, seen, .. }: &Update<'_>) {
        let (connection, pace, tick) = (&mut self.connection, &mut self.pace, header.tick);
        self.stats.snapshots += 1;
        connection.applied.record(header.number);
        (connection.updated_at, connection.uplink_loss) =
            (pace.now, f32::from(header.loss) / 255.0);
        pace.clock.set_loss(connection.uplink_loss);
        pace.timeline.observe(pace.now, tick);
        pace.newest_snapshot = Some(tick);
        self.inbox[0].forecast = (tick, heapless::Vec::from_slice(forecast).unwrap_or_default());

        let dt = self.world().config().dt();
        let Ok(mut seen) = <SeenReader<'_>>::new(seen) else { return };
        while let Ok(Some(SeenUpdate { id, delta, details: bytes })) = seen.read() {
            if let Some(sample) =
                self.known_bodies.get(id).and_then(|it| it.samples.decode(tick, &delta, dt))
            {
                self.extend_track(id, tick, sample, bytes.and_then(|it| details::<G>(it).ok()));
            }
        }
    }

    /// Writes the next datagram for the server into `buffer`. Call it after each
    /// [`advance`](Self::advance) until it returns `None`.
    ///
    /// There is one for each advance that took input, or more if those do not fit one, and otherwise one
    /// every 50 ms.
    pub fn poll_transmit<'b>(&mut self, buffer: &'b mut [u8; MAX_DATAGRAM]) -> Option<&'b [u8]> {
        // Until the server has said what it takes, it may take no more than the least.
        let agreed = usize::from(self.confirmed.settings.max_datagram).max(LEAST_LIMIT);
        let connection = &mut self.connection;
        let buffer = &mut buffer[..agreed.min(connection.max_datagram)];
        let datagram = if let Some((parting, session)) =
            connection.parting.as_mut().zip(connection.session)
        {
            parting.is_goodbye_due().then_some(())?;
            seal(buffer, |out| {
                write_client_goodbye(session, out);
                parting.write_goodbye(&mut self.inbox[0].mailbox, out);
            })
        } else {
            // Before the first advance the level is unknown, and a stamp would mislead the clock.
            let level = self.levels.given?;
            let idle = connection.last_sent.map(|then| self.pace.now.saturating_sub(then));
            let is_due = self.commands.has_unsent() || idle.is_none_or(|it| it >= IDLE_INTERVAL);
            if !is_due || connection.parting.is_some_and(|parting| parting.is_done()) {
                return None;
            }
            connection.last_sent = Some(self.pace.now);
            match connection.session.zip(connection.updates.newest) {
                Some((session, newest)) => {
                    seal(buffer, |out| self.write_report(session, newest, out))
                }
                None => seal(buffer, |out| self.hello(level).write(out)),
            }
        };
        datagram.inspect(|datagram| self.stats.bytes_sent += datagram.len() as u64)
    }

    fn hello(&mut self, level: u64) -> Hello {
        let (world, kinds) = (self.world(), self.confirmed.simulation.kinds.capacity());
        let [bodies, predicted, kinds, parts] =
            [self.known_bodies.capacity(), world.capacity(), kinds, world.part_capacity()]
                .map(|capacity| u32::try_from(capacity).unwrap_or(u32::MAX));
        let terms = Terms::new(self.game(), self.world().config(), level);
        Hello {
            greeting: self.connection.greet(self.pace.now),
            terms,
            room: ClientRoom {
                bodies,
                predicted,
                kinds,
                parts,
                datagram: self.connection.max_datagram as u16,
            },
            foreign_session: self.connection.foreign_session,
        }
    }

    fn write_report(&mut self, session: u16, newest: u32, out: &mut Writer<'_>) {
        let (now, clock) = (self.pace.now, &self.pace.clock);
        let landing = clock.schedule().map_or(self.tick(), |schedule| schedule.landing);
        let moves = self.commands.take_moves(now, landing, out.room() - REPORT_OVERHEAD);
        let lacks_level = self.awaited_level().is_some();
        let (connection, mailbox) = (&mut self.connection, &mut self.inbox[0].mailbox);
        let updates = Acknowledgement {
            newest,
            missing: connection.applied.missing as u32,
            held: stamp(now.saturating_sub(connection.updated_at)),
            loss: connection.updates.loss.to_byte(),
        };
        let report = Report {
            session,
            frames_received: self.confirmed.acknowledged,
            messages_received: mailbox.incoming.acknowledgement(),
            updates,
            // A restart would be of no use yet.
            broken_at: self.confirmed.broken_at.filter(|_| !lacks_level),
            lacks_level,
            input_delay: self.pace.input_delay as u8,
            suspects: self.confirmed.audit.next_suspects(),
            moves,
        };
        write_report(&report, out);
        let patience = clock.ping() + self.pace.timeline.delay() + ACKNOWLEDGEMENT_DELAY;
        let link = Conditions { now, patience, loss: connection.uplink_loss };
        mailbox.outgoing.write_segment(link, Room::of(MESSAGE_ROOM), out);
    }
}

fn details<G: Game>(bytes: &[u8]) -> Result<Details<G::State>, PacketError> {
    Reader::new(bytes).only_value("game state")
}
