//! Cuts one body's stretch of a pose track out, as a recording of its own.

use core::ops::Range;

use super::layout::{
    END, FRAME, Header, IdRun, KEYFRAME, NO_REVISION, PLAY, STATE, STEP, Version, write_record,
};
use super::quantised::Trace;
use super::{Edit, Ghost, ReplayError};
use crate::format::Writer;
use crate::math::WorldPose;
use crate::world::Shown;
use crate::{InvalidValue, Tick};

/// The seconds between a lap's keyframes. A ghost that goes backward reads on from one.
const KEYFRAME_SECONDS: u32 = 5;

impl<B: AsRef<[u8]>> Ghost<B> {
    /// How many bytes [`cut`](Self::cut) would write for this `lap`: about 700 for each second.
    ///
    /// # Errors
    /// As for `cut`, but for the buffer.
    pub fn cut_len(&mut self, lap: Range<Tick>) -> Result<usize, ReplayError> {
        let mut counter = Writer::new(&mut []);
        self.write_lap(lap, &mut counter).map(|()| counter.len())
    }

    /// Writes a recording of this body alone, from the start of one tick to the start of another, and returns how
    /// many bytes of `buffer` that took. Its ghost has the same id, and its time starts with the `lap`.
    ///
    /// It holds poses and nothing more: no other body, and no input, state, kind or note. So it can be handed to
    /// any player. It keeps the game's identity and the level's digest, by which a host can tell its track.
    ///
    /// ```
    /// use backspin::replay::{Ghost, Recording};
    /// use backspin::{Tick, world::BodyId};
    ///
    /// # fn keep(race: &[u8], car: BodyId) -> Result<(), backspin::replay::ReplayError> {
    /// let (mut ghost, lap) = (Ghost::new(Recording::open(race)?, car)?, Tick(3600)..Tick(7155));
    /// let mut file = vec![0; ghost.cut_len(lap.clone())?];
    /// ghost.cut(lap, &mut file)?;
    /// let best_lap = Ghost::new(Recording::open(file)?, car)?;
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    /// If the recording does not reach either tick, the lap ends before it starts, the body is in none of it, or
    /// the buffer is too short. What that holds is then unspecified.
    pub fn cut(&mut self, lap: Range<Tick>, buffer: &mut [u8]) -> Result<usize, ReplayError> {
        let mut out = Writer::new(buffer);
        self.write_lap(lap, &mut out)?;
        out.fitted().or(Err(ReplayError::BufferTooShort { needed: out.len() }))
    }

    fn write_lap(&mut self, lap: Range<Tick>, out: &mut Writer<'_>) -> Result<(), ReplayError> {
        let source = self.recording();
        let (start, end) = (source.ticks_before(lap.start)?, source.ticks_before(lap.end)?);
        InvalidValue::require(start <= end, "a lap's end", "no earlier than its start")?;
        let (game, level, tick_rate) = (
            source.game_identity(),
            source.level_after(source.keyframe_before(start)),
            source.tick_rate(),
        );
        Header { version: Version::NEWEST, revision: NO_REVISION, game, level, tick_rate }
            .write(out);

        let (mut trace, mut ticks, mut was_there) = (Trace::NEW, start, false);
        loop {
            let (tick, mut pose) = (lap.start + (ticks - start), self.pose_at(ticks.into()));
            trace.restart();
            out.chunk(KEYFRAME, |out| {
                out.put(&tick);
                write_record(out, STATE, |_| {});
                self.write_frame((ticks, pose), &mut trace, out);
            });
            was_there |= pose.is_some();
            if ticks == end {
                break;
            }
            let due = end.min(ticks + KEYFRAME_SECONDS * u32::from(tick_rate));
            out.chunk(PLAY, |out| {
                out.put(&tick);
                while ticks < due {
                    (ticks, pose) = self.write_steps((ticks, pose), end, out);
                    // The next keyframe has the last frame.
                    if ticks < due {
                        self.write_frame((ticks, pose), &mut trace, out);
                    }
                    was_there |= pose.is_some();
                }
            });
        }
        out.chunk(END, |_| {});
        was_there.then_some(()).ok_or(ReplayError::NoSuchBody(self.body))
    }

    /// Goes on from one stop to the track's next frame, or to `end` if that comes first, and returns that stop.
    fn write_steps(&mut self, (ticks, pose): Stop, end: u32, out: &mut Writer<'_>) -> Stop {
        self.pose_at((ticks + 1).into());
        let next = self.cursor.ticks().min(end);
        let next_pose = self.pose_at(next.into());
        match (pose, next_pose) {
            (None, Some(_)) => Edit::Birth(self.body, 0).write(out, |_| {}),
            (Some(_), None) => Edit::Despawn(self.body).write(out, |_| {}),
            _ => {}
        }
        (ticks..next).for_each(|_| write_record(out, STEP, |out| out.bytes(&[0; 4])));
        (next, next_pose)
    }

    /// Writes the stop that it stands at. Only a lap's two ends can lie between the track's frames.
    fn write_frame(&self, (ticks, pose): Stop, trace: &mut Trace, out: &mut Writer<'_>) {
        write_record(out, FRAME, |out| match pose.zip(self.trace.shown()) {
            None => *trace = Trace::NEW,
            Some(_) if ticks == self.cursor.ticks() => {
                trace.write_copy(self.body, &self.trace, out)
            }
            Some((pose, next)) => {
                let between = (self.body, Shown { pose, ..next });
                trace.write_entry(between, None, &mut IdRun::default(), out);
            }
        });
    }
}

/// The ticks from the source's start, and the body's pose there.
type Stop = (u32, Option<WorldPose>);
