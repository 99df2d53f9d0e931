//! The chunks and records of a recording. Every tag and field is spelt out, so that the format does
//! not follow when the types change. `docs/formats.md` describes it.

use core::ops::RangeInclusive;

use serde::de::DeserializeOwned;

use super::spawned::Spawned;
use super::version1;
use crate::FormatError;
use crate::dynamics::Motion;
use crate::format::{Reader, Tag, Writer};
use crate::geometry::ChunkSet;
use crate::math::Vec3;
use crate::world::BodyId;

pub(super) const MAGIC: Tag = *b"BSPR";

/// The versions of the format. [`version1`] reads what is different in the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Version {
    One = 1,
    Two = 2,
}

impl Version {
    /// The one that is written.
    pub(super) const NEWEST: Self = Self::Two;
}

/// The simulation revision of a recording that holds only poses. No simulation has it.
pub(super) const NO_REVISION: u32 = 0;

/// What the format allows, which does not follow what a world allows.
const TICK_RATES: RangeInclusive<u16> = 20..=240;

const HEADER: Tag = *b"HEAD";
/// These two hold the tick at which they start, and then records. A keyframe's first is the state.
pub(super) const KEYFRAME: Tag = *b"KEYF";
pub(super) const PLAY: Tag = *b"PLAY";
/// It is empty, and tells a whole recording from one that was cut between two chunks.
pub(super) const END: Tag = *b"ENDS";

// A record is one of these bytes and a section, so a reader can pass over what it cannot decode.
pub(super) const STATE: u8 = 0;
pub(super) const STEP: u8 = 1;
pub(super) const FRAME: u8 = 2;
const SPAWN: u8 = 3;
const DESPAWN: u8 = 4;
const RELEASE: u8 = 5;
const SHOVE: u8 = 6;
const SET_MOTION: u8 = 7;
const TELEPORT: u8 = 8;
const SET_STATE: u8 = 9;
const SET_SHARED: u8 = 10;
const JOIN: u8 = 11;
const LEAVE: u8 = 12;
const ASSIGN: u8 = 13;
pub(super) const NOTE: u8 = 14;
const BIRTH: u8 = 15;
const SET_KIND: u8 = 16;
const TRIGGER: u8 = 17;
pub(super) const LEVEL: u8 = 18;
pub(super) const CHUNKS: u8 = 19;

/// What a simulation must share with the recorded one to give the same bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    pub(super) version: Version,
    pub(super) revision: u32,
    pub(super) game: u64,
    pub(super) level: u64,
    pub(super) tick_rate: u16,
}

impl Header {
    pub(super) fn write(&self, out: &mut Writer<'_>) {
        out.header(MAGIC, self.version as u16);
        let (revision, game, level) =
            (self.revision.to_le_bytes(), self.game.to_le_bytes(), self.level.to_le_bytes());
        out.chunk(HEADER, |out| out.put(&(revision, game, level, self.tick_rate)));
    }

    pub(super) fn read(input: &mut Reader<'_>) -> Result<Self, FormatError> {
        let version = match input.header(MAGIC, Version::NEWEST as u16)? {
            1 => Version::One,
            _ => Version::Two,
        };
        let payload = input.chunk(HEADER)?;
        let (revision, game, level, tick_rate) = payload.clone().take_last()?;
        payload.require(TICK_RATES.contains(&tick_rate))?;
        let (game, level) = (u64::from_le_bytes(game), u64::from_le_bytes(level));
        Ok(Self { version, revision: u32::from_le_bytes(revision), game, level, tick_rate })
    }
}

/// What a server's host did between two ticks. Players are named by their peers' indices.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Edit {
    /// What [`Spawned`] reads follows it.
    Spawn(BodyId, Motion),
    /// The host did this, or else the rules or the body's lifetime.
    Despawn(BodyId),
    /// The rules spawn this body in the coming step, with the kind in this slot. Only the pose track needs it.
    Birth(BodyId, u32),
    /// What [`Spawned`] reads follows it.
    SetKind(BodyId),
    /// The body lost its driver, and with that its last input.
    Release(BodyId),
    Shove(BodyId, Vec3),
    Trigger(BodyId),
    SetMotion(BodyId, Motion),
    Teleport(BodyId, Motion),
    /// The state follows it.
    SetState(BodyId),
    /// The shared data follow it.
    SetShared,
    Join(u32),
    Leave(u32),
    Assign(u32, Option<BodyId>),
}

/// One record, with readers of the parts that only the game's types or another module can decode.
pub(super) enum Record<'b> {
    /// The whole match. What follows is coded against nothing before it.
    State(Reader<'b>),
    /// One tick: the check of its result, and its inputs.
    Step(u32, Reader<'b>),
    /// The poses at the present tick.
    Frame(Reader<'b>),
    Edit(Edit, Reader<'b>),
    /// The host's own bytes.
    Note(&'b [u8]),
    /// In a keyframe, the digest of the level from here on, if that is not the header's.
    Level(u64),
    /// Which of the level's chunks the server has loaded, up to the next keyframe. `None` stands for all.
    Chunks(Option<ChunkSet<'b>>),
}

impl<'b> Spawned<'b> {
    pub(super) fn read<Kind: DeserializeOwned>(
        mut input: Reader<'b>,
        version: Version,
    ) -> Result<Self, FormatError> {
        if version == Version::One {
            return version1::spawned::<Kind>(input);
        }
        let (slot, has_kind): (u32, bool) = input.take()?;
        let kind = has_kind.then(|| input.section()).transpose()?;
        Ok(Self {
            slot,
            kind,
            seed: input.take::<Option<_>>()?.map(u64::from_le_bytes),
            state: input,
        })
    }
}

pub(super) fn write_record(out: &mut Writer<'_>, tag: u8, contents: impl FnOnce(&mut Writer<'_>)) {
    out.put(&tag);
    out.section(contents);
}

impl Edit {
    /// Writes its record, which ends with whatever `rest` writes.
    pub(super) fn write(self, out: &mut Writer<'_>, rest: impl FnOnce(&mut Writer<'_>)) {
        fn record(
            out: &mut Writer<'_>,
            tag: u8,
            fields: impl serde::Serialize,
            rest: impl FnOnce(&mut Writer<'_>),
        ) {
            write_record(out, tag, |out| {
                out.put(&fields);
                rest(out);
            });
        }
        let placed =
            |id, it: Motion| (id, it.position.to_array(), it.rotation, it.velocity, it.spin);
        match self {
            Self::Spawn(id, motion) => record(out, SPAWN, placed(id, motion), rest),
            Self::Despawn(id) => record(out, DESPAWN, id, rest),
            Self::Birth(id, slot) => record(out, BIRTH, (id, slot), rest),
            Self::SetKind(id) => record(out, SET_KIND, id, rest),
            Self::Release(id) => record(out, RELEASE, id, rest),
            Self::Shove(id, impulse) => record(out, SHOVE, (id, impulse), rest),
            Self::Trigger(id) => record(out, TRIGGER, id, rest),
            Self::SetMotion(id, motion) => record(out, SET_MOTION, placed(id, motion), rest),
            Self::Teleport(id, motion) => record(out, TELEPORT, placed(id, motion), rest),
            Self::SetState(id) => record(out, SET_STATE, id, rest),
            Self::SetShared => record(out, SET_SHARED, (), rest),
            Self::Join(player) => record(out, JOIN, player, rest),
            Self::Leave(player) => record(out, LEAVE, player, rest),
            Self::Assign(player, body) => record(out, ASSIGN, (player, body), rest),
        }
    }
}

impl<'b> Record<'b> {
    pub(super) fn read(input: &mut Reader<'b>, version: Version) -> Result<Self, FormatError> {
        let read_motion = match version {
            Version::One => version1::motion,
            Version::Two => read_motion,
        };
        let unknown = input.malformed();
        let (tag, mut rest) = (input.take::<u8>()?, input.section()?);
        let edit = match tag {
            STATE => return Ok(Self::State(rest)),
            STEP => return Ok(Self::Step(u32::from_le_bytes(rest.take()?), rest)),
            FRAME => return Ok(Self::Frame(rest)),
            NOTE => return Ok(Self::Note(rest.rest())),
            LEVEL if version != Version::One => {
                return Ok(Self::Level(u64::from_le_bytes(rest.take_last()?)));
            }
            CHUNKS if version != Version::One => {
                let (has_all, (edges, odd)): (bool, _) = (rest.take()?, rest.rest().as_chunks());
                rest.require(odd.is_empty())?;
                return Ok(Self::Chunks((!has_all).then_some(ChunkSet(edges))));
            }
            SPAWN => Edit::Spawn(rest.take()?, read_motion(&mut rest)?),
            DESPAWN => Edit::Despawn(rest.take()?),
            RELEASE => Edit::Release(rest.take()?),
            SHOVE => Edit::Shove(rest.take()?, rest.take()?),
            SET_MOTION => Edit::SetMotion(rest.take()?, read_motion(&mut rest)?),
            TELEPORT => Edit::Teleport(rest.take()?, read_motion(&mut rest)?),
            SET_STATE => Edit::SetState(rest.take()?),
            SET_SHARED => Edit::SetShared,
            JOIN => Edit::Join(rest.take()?),
            LEAVE => Edit::Leave(rest.take()?),
            ASSIGN => Edit::Assign(rest.take()?, rest.take()?),
            BIRTH if version != Version::One => Edit::Birth(rest.take()?, rest.take()?),
            SET_KIND if version != Version::One => Edit::SetKind(rest.take()?),
            TRIGGER if version != Version::One => Edit::Trigger(rest.take()?),
            _ => return Err(unknown),
        };
        Ok(Self::Edit(edit, rest))
    }
}

fn read_motion(input: &mut Reader<'_>) -> Result<Motion, FormatError> {
    let (position, rotation, velocity, spin): ([f64; 3], _, _, _) = input.take()?;
    Ok(Motion { position: position.into(), rotation, velocity, spin })
}

/// A step's check is the low half of the match's digest. One tick in four billion hides a
/// divergence, and the next tick shows it.
pub(super) const fn check_of(digest: u64) -> u32 {
    digest as u32
}

/// Codes a rising run of ids by the gaps between them.
#[derive(Default)]
pub(super) struct IdRun {
    next: u64,
}

impl IdRun {
    pub(super) fn write(&mut self, id: BodyId, out: &mut Writer<'_>) {
        out.put(&((u64::from(id.0) - self.next) as u32));
        self.next = u64::from(id.0) + 1;
    }

    pub(super) fn read(&mut self, input: &mut Reader<'_>) -> Result<BodyId, FormatError> {
        let id = self.next + u64::from(input.take::<u32>()?);
        self.next = id + 1;
        u32::try_from(id).map(BodyId).or(Err(input.malformed()))
    }
}
