//! What a client sends once it has joined.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::wire::{PacketError, require};
use crate::Tick;
use crate::format::{Reader, Writer};
use crate::game::{MAX_INPUT_LEN, check_len, have_same_bytes};
use crate::math::min;
use crate::net::TickTime;
use crate::world::BodyId;

/// A report carries at most this many inputs, and names at most this many suspects.
pub(crate) const MAX_INPUTS: usize = 30;
pub(crate) const MAX_SUSPECTS: usize = 16;
/// The most bytes of a datagram with a report, besides its inputs and the game's messages.
pub(crate) const REPORT_OVERHEAD: usize = 65 + MAX_SUSPECTS * 10;
/// The most bytes of a datagram that has nothing but moves, besides their commands.
pub(crate) const MOVES_OVERHEAD: usize = 28;
/// The most bytes of a command, besides its input.
pub(crate) const COMMAND_OVERHEAD: usize = 4;
/// These flags are added to the count of suspects.
const LACKS_LEVEL: u8 = 0x80;
const HAS_INPUT_DELAY: u8 = 0x40;
/// Steps in a tick of a command's lag: half a millisecond at 60 Hz.
const LAG_STEPS: f32 = 32.0;

/// One tick's input, with the moment at which the player saw the other bodies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Command<Input> {
    pub(crate) input: Input,
    /// How long before the input's tick that was.
    lag: u16,
}

impl<Input> Command<Input> {
    pub(crate) fn new(input: Input, tick: Tick, shown: TickTime) -> Self {
        Self { input, lag: (TickTime::from(tick).ticks_since(shown) * LAG_STEPS + 0.5) as u16 }
    }

    /// In ticks.
    pub(crate) fn lag(&self) -> f32 {
        f32::from(self.lag) / LAG_STEPS
    }

    pub(crate) fn with_lag_within(self, ticks: f32) -> Self {
        Self { lag: (min(self.lag(), ticks) * LAG_STEPS) as u16, ..self }
    }
}

/// Which updates a client has applied.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Acknowledgement {
    pub(crate) newest: u32,
    /// Bit `n` is set if it has not applied the update numbered `newest - n`.
    pub(crate) missing: u32,
    /// The microseconds since the newest came.
    pub(crate) held: u32,
    /// The share of the updates that never come, in 255ths.
    pub(crate) loss: u8,
}

/// Every field may be applied twice or out of order.
pub(crate) struct Report<Input> {
    pub(crate) session: u16,
    pub(crate) frames_received: u32,
    pub(crate) messages_received: u32,
    pub(crate) updates: Acknowledgement,
    /// The offset of a frame that the client could not follow, until the frames restart.
    pub(crate) broken_at: Option<u32>,
    /// The client has another level than the last restart named.
    pub(crate) lacks_level: bool,
    /// How many ticks its predicted world stands behind its inputs.
    pub(crate) input_delay: u8,
    /// Bodies whose hashes were wrong, each with the first such tick.
    pub(crate) suspects: heapless::Vec<(BodyId, Tick), MAX_SUSPECTS>,
    pub(crate) moves: Moves<Input>,
}

/// The inputs that one datagram carries, and when it was sent.
pub(crate) struct Moves<Input> {
    pub(crate) stamp: u32,
    pub(crate) number: u32,
    /// How often the client's clock has gone back, which withdraws the inputs that it had given.
    pub(crate) rewinds: u8,
    /// The tick of the first of `commands`. Each later one is for the tick before.
    pub(crate) newest_input: Tick,
    pub(crate) commands: heapless::Vec<Command<Input>, MAX_INPUTS>,
}

impl<Input: Copy + Serialize + DeserializeOwned> Report<Input> {
    pub(super) fn write(&self, out: &mut Writer<'_>) {
        out.u16(self.session);
        self.moves.write::<MAX_INPUT_LEN>(out);
        out.put(&(self.frames_received, self.messages_received, self.updates));
        let flags = (LACKS_LEVEL * u8::from(self.lacks_level))
            | (HAS_INPUT_DELAY * u8::from(self.input_delay > 0));
        out.put(&(self.broken_at, self.suspects.len() as u8 | flags));
        if self.input_delay > 0 {
            out.put(&self.input_delay);
        }
        for (id, tick) in &self.suspects {
            out.put(&(id, self.moves.newest_input.since(*tick)));
        }
    }

    pub(super) fn read(from: &mut Reader<'_>) -> Result<Self, PacketError> {
        let mut report = Self {
            session: from.u16()?,
            // An input must be short enough to be passed on to other clients.
            moves: Moves::read::<MAX_INPUT_LEN>(from)?,
            frames_received: from.value("stream acknowledgement")?,
            messages_received: from.value("stream acknowledgement")?,
            updates: from.value("snapshot acknowledgement")?,
            broken_at: from.value("stream offset")?,
            lacks_level: false,
            input_delay: 0,
            suspects: heapless::Vec::new(),
        };
        let count = from.u8()?;
        report.lacks_level = count & LACKS_LEVEL != 0;
        if count & HAS_INPUT_DELAY != 0 {
            report.input_delay = from.u8()?;
        }
        for _ in 0..count & !(LACKS_LEVEL | HAS_INPUT_DELAY) {
            let (id, age): (_, i32) = from.value("suspect")?;
            let suspect = (id, report.moves.newest_input - age as u32);
            require(report.suspects.push(suspect).is_ok(), "suspect")?;
        }
        Ok(report)
    }
}

/// No input takes more than `LIMIT` bytes.
impl<Input: Copy + Serialize + DeserializeOwned> Moves<Input> {
    pub(crate) fn write<const LIMIT: usize>(&self, out: &mut Writer<'_>) {
        out.u32(self.stamp);
        out.u32(self.newest_input.0);
        out.put(&(self.number, self.rewinds, self.commands.len() as u8));
        let mut last_lag = 0u16;
        for run in self.commands.chunk_by(|a, b| have_same_bytes::<_, LIMIT>(&a.input, &b.input)) {
            out.put(&(run.len() as u8, run[0].input));
            for command in run {
                out.put(&(command.lag.wrapping_sub(last_lag) as i16));
                last_lag = command.lag;
            }
        }
    }

    pub(crate) fn read<const LIMIT: usize>(from: &mut Reader<'_>) -> Result<Self, PacketError> {
        let mut moves = Self {
            stamp: from.u32()?,
            newest_input: from.tick()?,
            number: from.value("number")?,
            rewinds: from.u8()?,
            commands: heapless::Vec::new(),
        };
        let (count, mut lag) = (usize::from(from.u8()?), 0u16);
        while moves.commands.len() < count {
            let (run, input) = (usize::from(from.u8()?), from.value("input")?);
            require(check_len(&input, LIMIT, "input", "short enough").is_ok(), "input")?;
            require((1..=count - moves.commands.len()).contains(&run), "input count")?;
            for _ in 0..run {
                lag = lag.wrapping_add_signed(from.value("view time")?);
                require(moves.commands.push(Command { input, lag }).is_ok(), "input count")?;
            }
        }
        Ok(moves)
    }
}
