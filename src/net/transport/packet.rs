//! The layout of each datagram, as `docs/wire.md` gives it. Nothing here knows a connection's state.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::channel::Segment;
use super::connection::{Disconnect, Mismatch, Terms};
use super::envelope::{check_limit, open};
use super::report::Report;
use super::wire::{PacketError, require};
use crate::Tick;
use crate::format::{Reader, Writer};
use crate::net::Echo;

const HELLO: u8 = 0;
const REPORT: u8 = 1;
const UPDATE: u8 = 2;
const CLIENT_GOODBYE: u8 = 3;
const SERVER_GOODBYE: u8 = 4;
const REFUSAL: u8 = 5;
const SUPPLEMENT: u8 = 6;
/// Added to the type of a server's datagram whose session is followed by a [`Greeting`].
const GREETED: u8 = 0x80;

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

/// How many of each thing a client has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ClientRoom {
    pub(crate) bodies: u32,
    pub(crate) predicted: u32,
    pub(crate) kinds: u32,
    pub(crate) parts: u32,
    /// The bytes of a datagram.
    pub(crate) datagram: u16,
}

/// A datagram from a client.
pub(crate) enum ClientPacket<'a, Input> {
    Hello(Hello),
    /// With a segment of the game's messages.
    Report(Report<Input>, Segment<'a>),
    /// With its session.
    Goodbye(u16, Goodbye<'a>),
}

/// Names one hello, so that a client can tell the answer to it from an answer to an earlier client.
#[derive(Clone, Copy)]
pub(crate) struct Greeting {
    /// The same in all of a client's hellos.
    pub(crate) nonce: u32,
    pub(crate) stamp: u32,
}

impl Greeting {
    fn write(&self, out: &mut Writer<'_>) {
        out.u32(self.nonce);
        out.u32(self.stamp);
    }

    fn read(from: &mut Reader<'_>) -> Result<Self, PacketError> {
        Ok(Self { nonce: from.u32()?, stamp: from.u32()? })
    }
}

/// Whom a server's update or goodbye is for.
#[derive(Clone, Copy)]
pub(crate) struct Recipient {
    pub(crate) session: u16,
    /// The hello to which the session is offered, until a client has used it.
    pub(crate) greeting: Option<Greeting>,
}

impl Recipient {
    /// Writes the datagram's type too.
    fn write(&self, sort: u8, out: &mut Writer<'_>) {
        out.put(&(if self.greeting.is_some() { sort | GREETED } else { sort }));
        out.u16(self.session);
        self.greeting.inspect(|greeting| greeting.write(out));
    }

    fn read(sort: u8, from: &mut Reader<'_>) -> Result<Self, PacketError> {
        let session = from.u16()?;
        let greeting = (sort & GREETED != 0).then(|| Greeting::read(from)).transpose()?;
        Ok(Self { session, greeting })
    }
}

/// What the goodbyes of both sides have in common.
pub(crate) struct Goodbye<'a> {
    /// Its sender waits for nothing more.
    pub(crate) is_last: bool,
    /// How much of the other side's messages its sender has, and where its own end.
    pub(crate) received: u32,
    pub(crate) end: u32,
    pub(crate) messages: Segment<'a>,
}

impl<'a> Goodbye<'a> {
    /// A segment of the game's messages must follow.
    pub(crate) fn write_header(is_last: bool, received: u32, end: u32, out: &mut Writer<'_>) {
        out.put(&(is_last, received, end));
    }

    fn read(from: &mut Reader<'a>) -> Result<Self, PacketError> {
        let (is_last, received, end) = from.value("goodbye")?;
        Ok(Self { is_last, received, end, messages: Segment::read(from)? })
    }
}

/// A server's answer to a client that has no connection with it. It is shorter than the question.
#[derive(Clone, Copy)]
pub(crate) enum Refusal {
    /// To a datagram of another protocol.
    Protocol,
    Hello(Greeting, Disconnect),
    /// To a report of this session.
    Session(u16),
}

impl Refusal {
    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        match *self {
            // The empty envelope says it.
            Self::Protocol => {}
            Self::Hello(greeting, reason) => {
                out.put(&REFUSAL);
                greeting.write(out);
                write_reason(reason, out);
            }
            Self::Session(session) => {
                let recipient = Recipient { session, greeting: None };
                write_server_goodbye(recipient, Disconnect::Restarted, out);
                Goodbye::write_header(true, 0, 0, out);
                out.section(|_| {});
            }
        }
    }
}

/// What a client sends until the server answers.
pub(crate) struct Hello {
    pub(crate) greeting: Greeting,
    pub(crate) terms: Terms,
    pub(crate) room: ClientRoom,
    /// A session that the client has heard the server use with another client.
    pub(crate) foreign_session: Option<u16>,
}

impl Hello {
    pub(crate) fn write(&self, out: &mut Writer<'_>) {
        let Terms { revision, game, tick_rate, world, level } = self.terms;
        out.put(&HELLO);
        out.u32(self.greeting.stamp);
        out.put(&(revision, tick_rate, [game, world, level].map(u64::to_le_bytes), self.room));
        out.u32(self.greeting.nonce);
        out.put(&self.foreign_session);
    }

    fn read(from: &mut Reader<'_>) -> Result<Self, PacketError> {
        let stamp = from.u32()?;
        let (revision, tick_rate, digests, room): (_, _, [_; 3], ClientRoom) =
            from.value("hello")?;
        let [game, world, level] = digests.map(u64::from_le_bytes);
        require(check_limit(room.datagram.into()).is_ok(), "hello")?;
        Ok(Self {
            greeting: Greeting { nonce: from.u32()?, stamp },
            terms: Terms { revision, game, tick_rate, world, level },
            room,
            foreign_session: from.value("hello")?,
        })
    }
}

impl<'a, Input: Copy + Serialize + DeserializeOwned> ClientPacket<'a, Input> {
    pub(crate) fn read(datagram: &'a [u8], limit: usize) -> Result<Self, PacketError> {
        let mut from = open(datagram, limit)?;
        let packet = match from.u8()? {
            HELLO => Self::Hello(Hello::read(&mut from)?),
            REPORT => Self::Report(Report::read(&mut from)?, Segment::read(&mut from)?),
            CLIENT_GOODBYE => Self::Goodbye(from.u16()?, Goodbye::read(&mut from)?),
            _ => return Err(PacketError::Malformed("type")),
        };
        from.end()?;
        Ok(packet)
    }
}

/// A segment of the game's messages must follow.
pub(crate) fn write_report<Input>(report: &Report<Input>, out: &mut Writer<'_>)
where
    Input: Copy + Serialize + DeserializeOwned,
{
    out.put(&REPORT);
    report.write(out);
}

/// A segment of the frames must follow.
pub(crate) fn write_supplement(session: u16, out: &mut Writer<'_>) {
    out.put(&SUPPLEMENT);
    out.u16(session);
}

/// A [`Goodbye`] must follow.
pub(crate) fn write_client_goodbye(session: u16, out: &mut Writer<'_>) {
    out.put(&CLIENT_GOODBYE);
    out.u16(session);
}

/// A [`Goodbye`] must follow.
pub(crate) fn write_server_goodbye(recipient: Recipient, reason: Disconnect, out: &mut Writer<'_>) {
    recipient.write(SERVER_GOODBYE, out);
    write_reason(reason, out);
}

fn write_reason(reason: Disconnect, out: &mut Writer<'_>) {
    REASONS.iter().filter(|(known, _)| *known == reason).for_each(|(_, code)| out.bytes(code));
}

fn read_reason(from: &mut Reader<'_>) -> Result<Disconnect, PacketError> {
    let known = REASONS.iter().find(|(_, code)| from.rest().starts_with(code));
    let &(reason, code) = known.ok_or(PacketError::Malformed("reason"))?;
    from.split(code.len()).map(|_| reason).ok_or(PacketError::Truncated)
}

/// A datagram from the server.
pub(crate) enum ServerPacket<'a> {
    Update(Recipient, Update<'a>),
    /// A session, and more of the frames than its update had room for.
    Supplement(u16, Segment<'a>),
    Goodbye(Recipient, Disconnect, Goodbye<'a>),
    Refusal(Greeting, Disconnect),
}

/// The one datagram that each snapshot has.
pub(crate) struct Update<'a> {
    pub(crate) header: UpdateHeader,
    pub(crate) messages: Segment<'a>,
    pub(crate) frames: Segment<'a>,
    /// The inputs that the server holds for the ticks after this one.
    pub(crate) forecast: &'a [u8],
    pub(crate) seen: &'a [u8],
}

pub(crate) struct UpdateHeader {
    pub(crate) echo: Echo,
    /// How many milliseconds longer than the echoed datagram the slowest since the last echo took.
    pub(crate) slowest: u8,
    pub(crate) tick: Tick,
    pub(crate) number: u32,
    pub(crate) messages_received: u32,
    /// The share of the client's datagrams that the server misses, in 255ths.
    pub(crate) loss: u8,
}

impl UpdateHeader {
    pub(crate) fn write(&self, to: Recipient, out: &mut Writer<'_>) {
        to.write(UPDATE, out);
        self.echo.write(out);
        let ticks = self.tick.since(self.echo.tick());
        out.put(&(self.slowest, ticks, self.number, self.messages_received, self.loss));
    }

    fn read(from: &mut Reader<'_>) -> Result<Self, PacketError> {
        let echo = Echo::read(from)?;
        let (slowest, ticks, number, messages_received, loss): (_, i32, _, _, _) =
            from.value("header")?;
        let tick = echo.tick() + ticks as u32;
        Ok(Self { echo, slowest, tick, number, messages_received, loss })
    }
}

impl<'a> ServerPacket<'a> {
    /// The forecast and the seen bodies are left unread.
    pub(crate) fn read(datagram: &'a [u8], limit: usize) -> Result<Self, PacketError> {
        let mut from = open(datagram, limit)?;
        let sort = from.u8()?;
        if sort & !GREETED == UPDATE {
            let recipient = Recipient::read(sort, &mut from)?;
            let update = Update {
                header: UpdateHeader::read(&mut from)?,
                messages: Segment::read(&mut from)?,
                frames: Segment::read(&mut from)?,
                forecast: from.part()?.rest(),
                seen: from.rest(),
            };
            return Ok(Self::Update(recipient, update));
        }
        let packet = match sort {
            REFUSAL => Self::Refusal(Greeting::read(&mut from)?, read_reason(&mut from)?),
            SUPPLEMENT => Self::Supplement(from.u16()?, Segment::read(&mut from)?),
            _ => {
                require(sort & !GREETED == SERVER_GOODBYE, "type")?;
                let recipient = Recipient::read(sort, &mut from)?;
                Self::Goodbye(recipient, read_reason(&mut from)?, Goodbye::read(&mut from)?)
            }
        };
        from.end().map(|()| packet)
    }
}
