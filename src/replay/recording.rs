//! The bytes of a recording, checked once.

use core::fmt;
use core::time::Duration;

use super::layout::{END, Header, KEYFRAME, PLAY, Record, Version};
use super::{Edit, ReplayError, track};
use crate::format::{Reader, Tag};
use crate::{FormatError, Tick};

/// A time this near to a tick, in ticks, names it. Times are whole nanoseconds, and one of those is
/// at most 2.4e-7 ticks.
const ON_A_TICK: f64 = 1e-6;

/// A recorded match, in whatever holds its bytes: a slice, a `Vec`, a mapped file. It needs neither
/// the game nor the level, and allocates nothing.
///
/// It holds up to 2³¹ ticks.
#[derive(Clone)]
pub struct Recording<B> {
    bytes: B,
    header: Header,
    /// Where the first keyframe is.
    pub(super) start: usize,
    pub(super) first_tick: Tick,
    sound: Extent,
    damage: Option<FormatError>,
}

/// What some whole chunks add up to.
#[derive(Clone, Copy, Default)]
struct Extent {
    end: usize,
    ticks: u32,
    bodies: usize,
    most_bodies: usize,
    /// The bytes of its longest state record.
    longest_state: usize,
}

impl<B: AsRef<[u8]>> Recording<B> {
    /// Reads through `bytes` once, up to their end or the first [`damage`](Self::damage).
    ///
    /// # Errors
    /// If they are not a recording, or are damaged before the end of the first keyframe.
    pub fn open(bytes: B) -> Result<Self, FormatError> {
        let mut input = Reader::new(bytes.as_ref());
        let header = Header::read(&mut input)?;
        let start = input.offset();
        let first_tick = input.clone().chunk(KEYFRAME)?.take()?;
        let mut sound = Extent::default();
        let damage = sound.grow(input, first_tick, header.version).err();
        match damage {
            Some(cause) if sound.end == 0 => Err(cause),
            _ => Ok(Self { bytes, header, start, first_tick, sound, damage }),
        }
    }

    /// The first thing that is wrong with it, with its offset. All chunks before that play. One that
    /// was never stopped, as after a crash, is [`Truncated`](FormatError::Truncated).
    pub fn damage(&self) -> Option<FormatError> {
        self.damage
    }

    /// The tick at which it starts.
    pub fn first_tick(&self) -> Tick {
        self.first_tick
    }

    /// The tick at which it ends: the one after the last that was run.
    pub fn last_tick(&self) -> Tick {
        self.first_tick + self.sound.ticks
    }

    /// Its ticks in a second.
    pub fn tick_rate(&self) -> u16 {
        self.header.tick_rate
    }

    /// How long it plays.
    pub fn duration(&self) -> Duration {
        self.time_of(self.sound.ticks.into())
    }

    /// The [`SIMULATION_REVISION`](crate::SIMULATION_REVISION) that made it, or zero for a
    /// [lap](super::Ghost::cut), which holds only poses.
    pub fn revision(&self) -> u32 {
        self.header.revision
    }

    /// Its game's [`identity`](crate::game::Game::identity).
    pub fn game_identity(&self) -> u64 {
        self.header.game
    }

    /// The [`digest`](crate::geometry::Level::digest) of the level that it starts in.
    pub fn level_digest(&self) -> u64 {
        self.header.level
    }

    /// The most bodies that it has at one time.
    pub fn most_bodies(&self) -> usize {
        self.sound.most_bodies
    }

    pub(super) fn version(&self) -> Version {
        self.header.version
    }

    pub(super) fn ticks(&self) -> u32 {
        self.sound.ticks
    }

    pub(super) fn longest_state(&self) -> usize {
        self.sound.longest_state
    }

    /// The ticks from its start to `tick`, if it reaches that.
    pub(super) fn ticks_before(&self, tick: Tick) -> Result<u32, ReplayError> {
        let ticks = u32::try_from(tick.since(self.first_tick)).ok();
        ticks.filter(|&ticks| ticks <= self.ticks()).ok_or(ReplayError::NoSuchTick(tick))
    }

    /// The ticks from its start to `time`, or to its end if that comes first.
    pub(super) fn ticks_to(&self, time: Duration) -> f64 {
        let ticks = time.as_secs_f64() * f64::from(self.tick_rate());

        let nearest = f64::from((ticks + 0.5) as u32);
        self.within(if (ticks - nearest).abs() < ON_A_TICK { nearest } else { ticks })
    }

    pub(super) fn within(&self, ticks: f64) -> f64 {
        let end = f64::from(self.sound.ticks);
        if ticks > end {
            end
        } else if ticks > 0.0 {
            ticks
        } else {
            0.0
        }
    }

    pub(super) fn time_of(&self, ticks: f64) -> Duration {
        Duration::from_secs_f64(ticks / f64::from(self.tick_rate()))
    }

    /// Reads the sound chunks from `offset` on.
    pub(super) fn reader_at(&self, offset: usize) -> Reader<'_> {
        Reader::at(self.bytes.as_ref().get(..self.sound.end).unwrap_or_default(), offset)
    }
}

impl Extent {
    /// Takes in chunks up to the end mark, or up to the first that is wrong.
    fn grow(
        &mut self,
        mut input: Reader<'_>,
        first_tick: Tick,
        version: Version,
    ) -> Result<(), FormatError> {
        loop {
            let misplaced = input.malformed();
            match input.any_chunk()? {
                (END, payload) => return payload.finish().and_then(|()| input.finish()),
                (tag @ (KEYFRAME | PLAY), payload) => {
                    let grown = self.with(tag, payload, first_tick, version)?;
                    *self = Self { end: input.offset(), ..grown };
                }
                _ => return Err(misplaced),
            }
        }
    }

    /// Checks all of a chunk that the pose track needs.
    fn with(
        mut self,
        tag: Tag,
        mut input: Reader<'_>,
        first: Tick,
        version: Version,
    ) -> Result<Self, FormatError> {
        let tick: Tick = input.take()?;
        input.require(tick == first + self.ticks && !input.is_empty())?;
        let (is_keyframe, mut is_first) = (tag == KEYFRAME, true);
        while !input.is_empty() {
            let misplaced = input.malformed();
            let record = Record::read(&mut input, version)?;
            // A keyframe is its state, its players, its level and its frame. No other chunk has a state.
            let belongs = match (&record, is_keyframe) {
                (Record::State(_), _) => is_keyframe && is_first && !input.is_empty(),
                (Record::Frame(_), true) => !is_first && input.is_empty(),
                (Record::Edit(Edit::Join(_) | Edit::Assign(..), _), true) => {
                    !is_first && !input.is_empty()
                }
                (Record::Level(_), _) => is_keyframe && !is_first && !input.is_empty(),
                _ => !is_keyframe,
            };
            match record {
                Record::State(state) => {
                    self.longest_state = self.longest_state.max(state.rest().len());
                }
                Record::Step(..) => self.ticks += 1,
                Record::Frame(frame) => {
                    let count = track::entries(frame).try_fold(0, |n, it| it.map(|_| n + 1))?;
                    self.bodies = if is_keyframe { count } else { self.bodies };
                }
                Record::Edit(Edit::Spawn(..) | Edit::Birth(..), _) => self.bodies += 1,
                Record::Edit(Edit::Despawn(_), _) => self.bodies = self.bodies.saturating_sub(1),
                _ => {}
            }
            if !belongs || i32::try_from(self.ticks).is_err() {
                return Err(misplaced);
            }
            (self.most_bodies, is_first) = (self.most_bodies.max(self.bodies), false);
        }
        Ok(self)
    }
}

impl<B> fmt::Debug for Recording<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut recording = f.debug_struct("Recording");
        recording.field("first_tick", &self.first_tick).field("ticks", &self.sound.ticks);
        recording.field("damage", &self.damage).finish_non_exhaustive()
    }
}
