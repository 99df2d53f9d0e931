//! A frame: all that a client's confirmed world needs to get from one snapshot's tick to the next's.
//!
//! Frames go in a reliable stream. So the server knows just what that world holds at each of them, sends
//! each state once, and keeps no baselines. `docs/wire.md` gives the layout.

use serde::{Deserialize, Serialize};

use super::seen::Sample;
use crate::Tick;
use crate::format::{Reader, Writer};
use crate::net::transport::channel::{Receiver, Sender};
use crate::net::transport::wire::{PacketError, require};
use crate::world::BodyId;

/// The bytes of frames that may be unacknowledged, and so the longest frame.
pub(crate) const FRAME_WINDOW: usize = 1 << 15;
/// A frame steps at most this many ticks. After a longer gap the frames restart.
pub(crate) const MAX_STEPS: u32 = 63;

/// It is added to a frame's count of ticks.
const HAS_BIRTH_HASH: u8 = 64;

pub(crate) type FrameSender = Sender<FRAME_WINDOW>;
pub(crate) type FrameReceiver = Receiver<FRAME_WINDOW, { FRAME_WINDOW / 8 }>;

/// How a frame follows on from the one before.
#[derive(Clone, Copy)]
pub(crate) enum Span {
    /// By this many ticks, from 1 up.
    Steps { ticks: u32, has_birth_hash: bool },
    /// The confirmed world is emptied, and stands at this tick in the level with this digest.
    Restart { tick: Tick, level: u64 },
}

/// A frame, cut into its parts. They apply in this order.
pub(crate) struct Frame<'b> {
    pub(crate) span: Span,
    /// The bodies that are left out, any hash of births and ends, changes of the shared data, inputs, hashes, and events. A
    /// restart has only the shared data.
    pub(crate) steps: Reader<'b>,
    /// A series of [`Notice`]s.
    pub(crate) notices: Reader<'b>,
    /// New settings, the bodies that are dropped, and records.
    pub(crate) states: Reader<'b>,
}

impl Span {
    pub(crate) fn write(self, out: &mut Writer<'_>) {
        match self {
            Self::Steps { ticks, has_birth_hash } => {
                out.put(&(ticks as u8 | if has_birth_hash { HAS_BIRTH_HASH } else { 0 }))
            }
            Self::Restart { tick, level } => {
                out.put(&(0u8, tick.0.to_le_bytes(), level.to_le_bytes()))
            }
        }
    }
}

impl<'b> Frame<'b> {
    pub(crate) fn read(bytes: &'b [u8]) -> Result<Self, PacketError> {
        let mut from = Reader::new(bytes);
        let span = match from.u8()? {
            0 => Span::Restart {
                tick: from.tick()?,
                level: u64::from_le_bytes(from.value("level")?),
            },
            byte => {
                let (ticks, has_birth_hash) =
                    (u32::from(byte & !HAS_BIRTH_HASH), byte & HAS_BIRTH_HASH != 0);
                require((1..=MAX_STEPS).contains(&ticks), "frame")?;
                Span::Steps { ticks, has_birth_hash }
            }
        };
        Ok(Self { span, steps: from.part()?, notices: from.part()?, states: from })
    }
}

/// What seldom changes. A frame has it only when it does.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// The body that the peer's inputs drive.
    pub(crate) own: Option<BodyId>,
    /// How many part slots the server can give the predicted bodies in all, if it is short of them.
    pub(crate) part_limit: Option<u32>,
    /// The part slots that the client would need for the bodies in its way, or zero if it has them.
    pub(crate) parts_needed: u32,
    /// How many bodies the client may see, and has no room for.
    pub(crate) crowded_out: u32,
    /// The longest datagram that both sides take.
    pub(crate) max_datagram: u16,
}

/// A change in which bodies a peer knows. A slot is a place in the client's pool of kinds, which the
/// server manages. Ages are in ticks before the frame's. The order of the variants is part of the format.
#[derive(Serialize, Deserialize)]
pub(crate) enum Notice {
    /// A section follows with the bytes of a kind from `offset` on. The last piece has its `slot`.
    Kind {
        offset: u32,
        slot: Option<u32>,
    },
    /// A section follows with its details, unless they are too long. It has an `age` if it is new.
    Enter {
        id: BodyId,
        slot: u32,
        age: Option<u8>,
        sample: Sample,
    },
    Leave {
        id: BodyId,
        age: u8,
    },
    /// A known body has another kind. A section follows with its details, unless they are too long.
    Refit {
        id: BodyId,
        slot: u32,
    },
}

impl Notice {
    /// A notice, and the bytes that go with it.
    pub(crate) fn read<'b>(from: &mut Reader<'b>) -> Result<(Self, &'b [u8]), PacketError> {
        let notice = from.value("notice")?;
        let bytes = if matches!(notice, Self::Leave { .. }) { &[] } else { from.part()?.rest() };
        Ok((notice, bytes))
    }
}

/// Codes rising ids, each as one more than the count that it skips. A zero ends them.
#[derive(Default)]
pub(crate) struct IdList {
    last: Option<BodyId>,
}

impl IdList {
    pub(crate) fn write(&mut self, id: BodyId, out: &mut Writer<'_>) {
        let least = self.last.replace(id).map_or(0, |last| last.0 + 1);
        out.put(&(u64::from(id.0 - least) + 1));
    }

    pub(crate) fn end(self, out: &mut Writer<'_>) {
        out.put(&0u8);
    }

    pub(crate) fn write_all(ids: impl Iterator<Item = BodyId>, out: &mut Writer<'_>) {
        let mut list = Self::default();
        ids.for_each(|id| list.write(id, out));
        list.end(out);
    }

    pub(crate) fn read(&mut self, from: &mut Reader<'_>) -> Result<Option<BodyId>, PacketError> {
        let Some(skipped) = from.value::<u64>("body id")?.checked_sub(1) else { return Ok(None) };
        let id = skipped.saturating_add(self.last.map_or(0, |last| u64::from(last.0) + 1));
        self.last = Some(BodyId(u32::try_from(id).or(Err(PacketError::Malformed("body id")))?));
        Ok(self.last)
    }
}
