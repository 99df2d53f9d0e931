//! The layout of each datagram and reliable message, as `docs/wire.md` gives it. Nothing here knows
//! a connection's state.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::channel::Segment;
use super::connection::Terms;
use super::envelope::open;
use super::record::read_input;
use super::wire::{NoRoom, PacketError, Reader, Writer, require};
use super::{Disconnect, Echo, Mismatch, TickTime};
use crate::Tick;
use crate::game::MAX_INPUT_LEN;

const HELLO: u8 = 0;
const REPORT: u8 = 1;
const UPDATE: u8 = 2;
const CLIENT_GOODBYE: u8 = 3;
const SERVER_GOODBYE: u8 = 4;
const REFUSAL: u8 = 5;
/// Added to the type of a server's datagram whose session is followed by a [`Greeting`].
const GREETED: u8 = 0x80;
/// Added to the type of an update that names the server's level.
const WITH_LEVEL: u8 = 0x40;

/// How a server's goodbye or refusal gives each reason.
const REASONS: [(Disconnect, &[u8]); 9] = [
    (Disconnect::TimedOut, &[0]),
    (Disconnect::ByClient, &[1]),
    (Disconnect::ByServer, &[2]),
    (Disconnect::Refused(Mismatch::Revision), &[3, 0]),
    (Disconnect::Refused(Mismatch::Game), &[3, 1]),
    (Disconnect::Refused(Mismatch::TickRate), &[3, 2]),
    (Disconnect::Refused(Mismatch::WorldConfig), &[3, 3]),
    (Disconnect::Refused(Mismatch::Level), &[3, 4]),
    (Disconnect::Restarted, &[4]),
];

/// One update in this many names the level.
const LEVEL_INTERVAL: u32 = 32;
/// A report carries at most this many inputs, which fit a datagram at their longest.
pub(super) const MAX_INPUTS: usize = 30;
/// Steps in a tick of a command's lag: half a millisecond at 60 Hz.
const LAG_STEPS: f32 = 32.0;

/// One tick's input, with the moment at which the player saw the other bodies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Command<Input> {
    pub(super) input: Input,
    /// How long before the input's tick that was.
    lag: u16,
}

impl<Input> Command<Input> {
    pub(super) fn new(input: Input, tick: Tick, shown: TickTime) -> Self {
        Self { input, lag: (TickTime::from(tick).ticks_since(shown) * LAG_STEPS + 0.5) as u16 }
    }

    /// In ticks.
    pub(super) fn lag(&self) -> f32 {
        f32::from(self.lag) / LAG_STEPS
    }
}

/// How many of each thing a client has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Room {
    pub(super) bodies: u32,
    pub(super) kinds: u32,
    pub(super) parts: u32,
}

/// A datagram from a client.
pub(super) enum Upward<'a, Input> {
    Hello(Hello),
    /// With a run of the game's messages.
    Report(Report<Input>, Option<Segment<'a>>),
    /// With its session.
    Goodbye(u16, Goodbye<'a>),
}

/// Names one hello, so that a client can tell the answer to it from an answer to an earlier client.
#[derive(Clone, Copy)]
pub(super) struct Greeting {
    /// The same in all of a client's hellos.
    pub(super) nonce: u32,
    pub(super) stamp: u32,
}

impl Greeting {
    fn write(&self, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        out.u32(self.nonce)?;
        out.u32(self.stamp)
    }

    fn read(from: &mut Reader<'_>) -> Result<Self, PacketError> {
        Ok(Self { nonce: from.u32()?, stamp: from.u32()? })
    }
}

/// Whom a server's update or goodbye is for.
#[derive(Clone, Copy)]
pub(super) struct Recipient {
    pub(super) session: u16,
    /// The hello to which the session is offered, until a client has used it.
    pub(super) greeting: Option<Greeting>,
}

impl Recipient {
    /// Writes the datagram's type too.
    fn write(&self, sort: u8, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        out.u8(if self.greeting.is_some() { sort | GREETED } else { sort })?;
        out.u16(self.session)?;
        self.greeting.map_or(Ok(()), |greeting| greeting.write(out))
    }

    fn read(sort: u8, from: &mut Reader<'_>) -> Result<Self, PacketError> {
        let session = from.u16()?;
        let greeting = (sort & GREETED != 0).then(|| Greeting::read(from)).transpose()?;
        Ok(Self { session, greeting })
    }
}

/// What the goodbyes of both sides have in common.
pub(super) struct Goodbye<'a> {
    /// Its sender waits for nothing more.
    pub(super) is_last: bool,
    /// How much of the other side's messages its sender has, and where its own end.
    pub(super) received: u32,
    pub(super) end: u32,
    pub(super) messages: Option<Segment<'a>>,
}

impl<'a> Goodbye<'a> {
    /// A section with a run of the game's messages must follow.
    pub(super) fn write_header(
        is_last: bool,
        received: u32,
        end: u32,
        out: &mut Writer<'_>,
    ) -> Result<(), NoRoom> {
        out.value(&(is_last, received, end))
    }

    fn read(from: &mut Reader<'a>) -> Result<Self, PacketError> {
        let (is_last, received, end) = from.value("goodbye")?;
        Ok(Self { is_last, received, end, messages: Segment::read(from.section()?)? })
    }
}

/// A server's answer to a client that has no connection with it. It is shorter than the question.
#[derive(Clone, Copy)]
pub(super) enum Refusal {
    /// To a datagram of another protocol.
    Protocol,
    Hello(Greeting, Disconnect),
    /// To a report of this session.
    Session(u16),
}

impl Refusal {
    pub(super) fn write(&self, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        match *self {
            // The empty envelope says it.
            Self::Protocol => Ok(()),
            Self::Hello(greeting, reason) => {
                out.u8(REFUSAL)?;
                greeting.write(out)?;
                write_reason(reason, out)
            }
            Self::Session(session) => {
                let recipient = Recipient { session, greeting: None };
                write_server_goodbye(recipient, Disconnect::Restarted, out)?;
                Goodbye::write_header(true, 0, 0, out)?;
                out.section(|_| Ok(()))
            }
        }
    }
}

/// What a client sends until the server answers.
pub(super) struct Hello {
    pub(super) greeting: Greeting,
    pub(super) terms: Terms,
    pub(super) room: Room,
    /// A session that the client has heard the server use with another client.
    pub(super) foreign_session: Option<u16>,
}

/// Which updates a client has applied.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Acknowledgement {
    pub(super) newest: u32,
    /// Bit `n` is set if it has not applied the update numbered `newest - n`.
    pub(super) missing: u32,
    /// The microseconds since the newest came.
    pub(super) held: u32,
}

/// What a client sends from then on. Every field may be applied twice or out of order.
pub(super) struct Report<Input> {
    pub(super) session: u16,
    pub(super) stamp: u32,
    pub(super) number: u32,
    pub(super) roster_received: u32,
    pub(super) messages_received: u32,
    pub(super) updates: Acknowledgement,
    /// The tick of the first of `commands`. Each later one is for the tick before.
    pub(super) newest_input: Tick,
    pub(super) commands: heapless::Vec<Command<Input>, MAX_INPUTS>,
}

impl Hello {
    pub(super) fn write(&self, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        let Terms { revision, game, tick_rate, world, level } = self.terms;
        out.u8(HELLO)?;
        out.u32(self.greeting.stamp)?;
        out.value(&(revision, tick_rate, [game, world, level].map(u64::to_le_bytes), self.room))?;
        out.u32(self.greeting.nonce)?;
        out.value(&self.foreign_session)
    }

    fn read(from: &mut Reader<'_>) -> Result<Self, PacketError> {
        let stamp = from.u32()?;
        let (revision, tick_rate, digests, room): (_, _, [_; 3], _) = from.value("hello")?;
        let [game, world, level] = digests.map(u64::from_le_bytes);
        Ok(Self {
            greeting: Greeting { nonce: from.u32()?, stamp },
            terms: Terms { revision, game, tick_rate, world, level },
            room,
            foreign_session: from.value("hello")?,
        })
    }
}

impl<Input: Copy + Serialize + DeserializeOwned> Report<Input> {
    /// A section with a run of the game's messages must follow.
    pub(super) fn write(&self, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        out.u8(REPORT)?;
        out.u16(self.session)?;
        out.u32(self.stamp)?;
        out.value(&(self.number, self.roster_received, self.messages_received, self.updates))?;
        out.u32(self.newest_input.0)?;
        out.u8(self.commands.len() as u8)?;
        let mut last_lag = 0u16;
        for run in self.commands.chunk_by(|a, b| same_bytes(&a.input, &b.input)) {
            out.value(&(run.len() as u8, run[0].input))?;
            for command in run {
                out.value(&(command.lag.wrapping_sub(last_lag) as i16))?;
                last_lag = command.lag;
            }
        }
        Ok(())
    }

    fn read(from: &mut Reader<'_>) -> Result<Self, PacketError> {
        let mut report = Self {
            session: from.u16()?,
            stamp: from.u32()?,
            number: from.value("number")?,
            roster_received: from.value("stream acknowledgement")?,
            messages_received: from.value("stream acknowledgement")?,
            updates: from.value("snapshot acknowledgement")?,
            newest_input: from.tick()?,
            commands: heapless::Vec::new(),
        };
        let (count, mut lag) = (usize::from(from.u8()?), 0u16);
        while report.commands.len() < count {
            let (run, input) = (usize::from(from.u8()?), read_input(from)?);
            require((1..=count - report.commands.len()).contains(&run), "input count")?;
            for _ in 0..run {
                lag = lag.wrapping_add_signed(from.value("view time")?);
                require(report.commands.push(Command { input, lag }).is_ok(), "input count")?;
            }
        }
        Ok(report)
    }
}

impl<'a, Input: Copy + Serialize + DeserializeOwned> Upward<'a, Input> {
    pub(super) fn read(datagram: &'a [u8]) -> Result<Self, PacketError> {
        let mut from = open(datagram)?;
        let packet = match from.u8()? {
            HELLO => Self::Hello(Hello::read(&mut from)?),
            REPORT => Self::Report(Report::read(&mut from)?, Segment::read(from.section()?)?),
            CLIENT_GOODBYE => Self::Goodbye(from.u16()?, Goodbye::read(&mut from)?),
            _ => return Err(PacketError::Malformed("type")),
        };
        from.finish()?;
        Ok(packet)
    }
}

/// A [`Goodbye`] must follow.
pub(super) fn write_client_goodbye(session: u16, out: &mut Writer<'_>) -> Result<(), NoRoom> {
    out.u8(CLIENT_GOODBYE)?;
    out.u16(session)
}

/// A [`Goodbye`] must follow.
pub(super) fn write_server_goodbye(
    recipient: Recipient,
    reason: Disconnect,
    out: &mut Writer<'_>,
) -> Result<(), NoRoom> {
    recipient.write(SERVER_GOODBYE, out)?;
    write_reason(reason, out)
}

fn write_reason(reason: Disconnect, out: &mut Writer<'_>) -> Result<(), NoRoom> {
    out.bytes(REASONS.iter().find(|(known, _)| *known == reason).ok_or(NoRoom)?.1)
}

fn read_reason(from: &mut Reader<'_>) -> Result<Disconnect, PacketError> {
    let known = REASONS.iter().find(|(_, code)| from.rest().starts_with(code));
    let &(reason, code) = known.ok_or(PacketError::Malformed("reason"))?;
    from.bytes(code.len()).map(|_| reason)
}

/// Whether two inputs are the same to the bit, which `==` does not say of floats.
pub(super) fn same_bytes<Input: Serialize>(a: &Input, b: &Input) -> bool {
    let [mut first, mut second] = [[0; MAX_INPUT_LEN]; 2];
    postcard::to_slice(a, &mut first).ok() == postcard::to_slice(b, &mut second).ok()
}

/// A datagram from the server.
pub(super) enum Downward<'a> {
    Update(Recipient, Update<'a>),
    Goodbye(Recipient, Disconnect, Goodbye<'a>),
    Refusal(Greeting, Disconnect),
}

/// A header, three sections, and then the seen bodies.
pub(super) struct Update<'a> {
    pub(super) header: UpdateHeader,
    pub(super) snapshot: Reader<'a>,
    pub(super) messages: Option<Segment<'a>>,
    pub(super) roster: Option<Segment<'a>>,
    pub(super) seen: &'a [u8],
}

pub(super) struct UpdateHeader {
    pub(super) echo: Echo,
    pub(super) number: u32,
    pub(super) messages_received: u32,
    /// The share of the client's datagrams that the server misses, in 255ths.
    pub(super) loss: u8,
    /// The part slots that the client would need for the bodies in its way, or zero if it has them.
    pub(super) parts_needed: u32,
    /// How many bodies the client may see, and has no room for.
    pub(super) crowded_out: u32,
    /// The low half of the digest of the server's level. Only some updates carry it.
    pub(super) level: Option<u32>,
}

impl UpdateHeader {
    pub(super) fn write(&self, to: Recipient, out: &mut Writer<'_>) -> Result<(), NoRoom> {
        let level = self.level.filter(|_| self.number % LEVEL_INTERVAL == LEVEL_INTERVAL - 1);
        to.write(if level.is_some() { UPDATE | WITH_LEVEL } else { UPDATE }, out)?;
        level.map_or(Ok(()), |level| out.u32(level))?;
        self.echo.write(out)?;
        out.value(&(self.number, self.messages_received, self.loss, self.parts_needed))?;
        out.value(&self.crowded_out)
    }

    fn read(sort: u8, from: &mut Reader<'_>) -> Result<Self, PacketError> {
        let level = (sort & WITH_LEVEL != 0).then(|| from.u32()).transpose()?;
        let echo = Echo::read(from)?;
        let (number, messages_received, loss, parts_needed) = from.value("header")?;
        let crowded_out = from.value("header")?;
        Ok(Self { echo, number, messages_received, loss, parts_needed, crowded_out, level })
    }
}

impl<'a> Downward<'a> {
    /// The snapshot and the seen bodies are left unread.
    pub(super) fn read(datagram: &'a [u8]) -> Result<Self, PacketError> {
        let mut from = open(datagram)?;
        let sort = from.u8()?;
        if sort & !(GREETED | WITH_LEVEL) == UPDATE {
            let recipient = Recipient::read(sort, &mut from)?;
            let update = Update {
                header: UpdateHeader::read(sort, &mut from)?,
                snapshot: from.section()?,
                messages: Segment::read(from.section()?)?,
                roster: Segment::read(from.section()?)?,
                seen: from.rest(),
            };
            return Ok(Self::Update(recipient, update));
        }
        let packet = if sort == REFUSAL {
            Self::Refusal(Greeting::read(&mut from)?, read_reason(&mut from)?)
        } else {
            require(sort & !GREETED == SERVER_GOODBYE, "type")?;
            let recipient = Recipient::read(sort, &mut from)?;
            Self::Goodbye(recipient, read_reason(&mut from)?, Goodbye::read(&mut from)?)
        };
        from.finish().map(|()| packet)
    }
}

/// A reliable message about which bodies a peer knows. A slot is a place in the client's pool of
/// kinds, which the server manages. The order of the variants is part of the format.
#[derive(Serialize, Deserialize)]
pub(super) enum RosterMessage<Kind> {
    Kind { slot: u32, kind: Kind },
    Enter { id: u32, slot: u32 },
    Leave { id: u32 },
}
