//! Plays a recording: by simulating it if that gives the recorded bits, and from its poses if not.

mod checkpoints;
mod memory;
mod salvage;
mod stage;
mod verify;

use core::fmt;
use core::time::Duration;

pub use memory::PlaybackMemory;

use self::checkpoints::Checkpoints;
use self::stage::Stage;
use super::cursor::Cursor;
use super::layout::Record;
use super::{Loss, Recording, ReplayError};
use crate::game::{Game, LastInput};
use crate::geometry::Level;
use crate::invalid::Allowed;
use crate::math::{Vec3, WorldPose};
use crate::world::{BodyId, World};
use crate::{InvalidValue, Tick};

const SPEED: Allowed = Allowed(-1e6..=1e6, "finite and within 1e6");

/// A recorded match that is being watched.
///
/// It simulates the match from its inputs, and checks each tick. If it cannot, it plays the pose
/// track from then on, and [`fallback`](Self::fallback) says why. The same calls serve either way. If all that it
/// lacked was the [right level](Self::level_digest) or a chunk, it simulates again once it is given that.
///
/// Its [`time`](Self::time) need not be on a tick. The world is then at the next tick, or at the
/// pose track's next frame, and [`poses`](Self::poses) lie between that and the one before.
///
/// ```
/// # use backspin::{game::Game, geometry::Level};
/// use backspin::net::Capacity;
/// use backspin::replay::{Playback, Recording, ReplayError};
/// use core::time::Duration;
///
/// # fn watch(game: impl Game + 'static, file: Vec<u8>, level: &Level) -> Result<(), ReplayError> {
/// let mut playback = Playback::new(game, Recording::open(file)?, level, Capacity::new())?;
/// playback.seek_time(Duration::from_secs(90), level);
/// while !playback.is_at_end() {
///     playback.advance(Duration::from_millis(16), level);
///     for (id, pose) in playback.poses() {
///         // Draw the body.
///     }
/// }
/// if let Some(cause) = playback.fallback() {
///     println!("played from the pose track: {cause}");
/// }
/// # Ok(())
/// # }
/// ```
pub struct Playback<'a, G: Game, B> {
    recording: Recording<B>,
    stage: Stage<'a, G>,
    cursor: Cursor,
    checkpoints: Checkpoints<'a>,
    /// In ticks from the start.
    moment: f64,
    speed: f32,
    is_paused: bool,
    fallback: Option<ReplayError>,
    /// The bodies are a keyframe's and not the pose track's, so the track cannot go on from them.
    is_showing_keyframe: bool,
}

impl<'a, G: Game, B: AsRef<[u8]>> Playback<'a, G, B> {
    /// Plays for `elapsed` of the host's time at the present speed, and stops at either end.
    pub fn advance(&mut self, elapsed: Duration, level: &Level<'_>) {
        self.advance_with(elapsed, level, |_| {});
    }

    /// As [`advance`](Self::advance), calling `after_tick` after each tick that is played forward:
    /// the place to read the world's events. A leap of over a second may pass over ticks. On the
    /// pose track it is called for each frame, and there are no events.
    pub fn advance_with(
        &mut self,
        elapsed: Duration,
        level: &Level<'_>,
        after_tick: impl FnMut(&Self),
    ) {
        let second = self.recording.tick_rate();
        let speed = if self.is_paused { 0.0 } else { f64::from(self.speed) };
        let moment = self.moment + elapsed.as_secs_f64() * speed * f64::from(second);
        self.resume(self.recording.within(moment), level);
        self.go_to(self.recording.within(moment), second.into(), level, after_tick);
    }

    /// Goes to the start of `tick`, before that tick's edits. It simulates less than one keyframe
    /// interval, and gives the bits that playing up to there gives.
    ///
    /// # Errors
    /// If the recording does not reach `tick`.
    pub fn seek(&mut self, tick: Tick, level: &Level<'_>) -> Result<(), ReplayError> {
        let moment = self.recording.ticks_before(tick)?.into();
        self.resume(moment, level);
        self.go_to(moment, 0, level, |_| {});
        Ok(())
    }

    /// Goes to the last keyframe at or before `tick`. A recording that was stopped ends with one.
    ///
    /// There, even a playback on the pose track has the [`world`](Self::world) as it was saved and
    /// every [`state`](Self::state) whole, until its next advance or seek. This is how to get a
    /// redacted score, or a world to play on from, out of an earlier release's recording.
    ///
    /// # Errors
    /// If the recording does not reach `tick`.
    pub fn seek_keyframe(&mut self, tick: Tick, level: &Level<'_>) -> Result<(), ReplayError> {
        let mut keyframe = self.recording.keyframe_before(self.recording.ticks_before(tick)?);
        self.moment = keyframe.ticks().into();
        self.resume(self.moment, level);
        self.start_from(keyframe, level);
        if self.fallback.is_some()
            && let Some(Record::State(saved)) = keyframe.next(&self.recording)
        {
            self.stage.salvage_keyframe(saved);
            self.stage.show_simulation();
            self.is_showing_keyframe = true;
        }
        Ok(())
    }

    /// Goes to `time` from the start, or to the end if that comes first.
    pub fn seek_time(&mut self, time: Duration, level: &Level<'_>) {
        self.resume(self.recording.ticks_to(time), level);
        self.go_to(self.recording.ticks_to(time), 0, level, |_| {});
    }

    /// Sets how many seconds are played in a second. Below zero it rewinds, and shows what playing
    /// forward does. That simulates about four ticks for each that it shows, with the default
    /// [checkpoints](crate::net::Capacity::with_checkpoints). A frame that passes a keyframe costs a seek.
    ///
    /// # Errors
    /// If the speed is not finite, or is beyond 1e6.
    pub fn set_speed(&mut self, speed: f32) -> Result<(), InvalidValue> {
        SPEED.check("speed", speed).map(|()| self.speed = speed)
    }

    /// Makes [`advance`](Self::advance) stand still, or go on at the speed that it had.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Takes up simulating again on the way to `moment`, if the `level` was all that stood in the way and no longer does.
    fn resume(&mut self, moment: f64, level: &Level<'_>) {
        let keyframe = || self.recording.keyframe_before(moment as u32);
        let is_mended = match self.fallback {
            Some(ReplayError::OtherLevel(_)) => {
                self.recording.level_after(keyframe()) == level.digest()
            }
            Some(ReplayError::MissingChunk(index)) => {
                level.missing_chunks().all(|(it, _)| it != index)
            }
            _ => false,
        };
        if is_mended {
            let is_same_stretch = keyframe().ticks() <= self.moment as u32 && self.moment <= moment;
            (self.fallback, self.moment) =
                (None, if is_same_stretch { self.moment } else { moment });
            self.start_again(level);
        }
    }

    fn go_to(
        &mut self,
        moment: f64,
        patience: u32,
        level: &Level<'_>,
        mut after_tick: impl FnMut(&Self),
    ) {
        let (seen, is_rewinding) = (self.cursor.ticks(), self.cursor.is_past(moment));
        self.moment = moment;
        if !(is_rewinding && self.start_from_checkpoint()) {
            // A keyframe lacks the events of the tick before it, which only a seek does without.
            let goal = if is_rewinding && patience > 0 { moment.next_down() } else { moment };
            if let Some(keyframe) = self.cursor.shortcut(&self.recording, goal, patience) {
                self.start_from(keyframe, level);
            } else if self.is_showing_keyframe {
                self.start_from(self.recording.keyframe_before(seen), level);
            }
        }
        while self.cursor.is_before(moment) {
            self.step(level);
            self.tend_checkpoints(is_rewinding);
            if self.cursor.ticks() > seen {
                after_tick(self);
            }
        }
    }

    fn start_from(&mut self, keyframe: Cursor, level: &Level<'_>) {
        (self.cursor, self.is_showing_keyframe) = (keyframe, false);
        self.checkpoints.restart(&keyframe);
        self.stage.strike();
        self.step(level);
    }

    /// Returns whether there was one before the present moment. If not, the stage is left for a keyframe to set.
    fn start_from_checkpoint(&mut self) -> bool {
        let Some((cursor, saved)) = self.checkpoints.back_to(self.moment) else { return false };
        if self.stage.restore(saved).is_err() {
            return false;
        }
        self.cursor = cursor;
        match self.fallback {
            None => self.stage.show_simulation(),
            Some(_) => self.stage.show_track(self.tick(), 0),
        }
        true
    }

    fn tend_checkpoints(&mut self, is_rewinding: bool) {
        // The keyframe at the end would drop those from which a rewind starts.
        if self.cursor.ticks() < self.recording.ticks()
            && self.checkpoints.is_due(&self.cursor, self.moment, is_rewinding)
            && self.stage.losses().next().is_none()
        {
            self.checkpoints.keep(self.cursor, self.moment, |out| self.stage.save(out));
        }
    }

    /// Reaches the present moment afresh, after a change from simulating to the pose track.
    fn start_again(&mut self, level: &Level<'_>) {
        self.start_from(self.recording.keyframe_before(self.moment as u32), level);
        self.go_to(self.moment, 0, level, |_| {});
    }

    /// Goes to the cursor's next stop.
    fn step(&mut self, level: &Level<'_>) {
        if self.fallback.is_none() {
            let outcome = self.check_terms().and_then(|()| {
                self.cursor.run_to_stop(&self.recording, true, |record, cursor| {
                    self.stage.simulate(record, (level, cursor.setting(&self.recording)))
                })
            });
            self.fallback = outcome.err();
            return if outcome.is_ok() {
                self.stage.show_simulation()
            } else {
                self.start_again(level)
            };
        }
        self.cursor.run_to_frame(&self.recording, |record| self.stage.follow(record));
        self.stage.show_track(self.tick(), self.cursor.stride());
    }

    /// Why it plays from the pose track, or `None` while it simulates.
    ///
    /// On the track, positions are within 0.5 mm on each axis and rotations within 0.12° at each
    /// frame, velocities are means between frames, states are as [`Game::redact`] left them, and there
    /// are no events. What this game cannot read is listed in [`losses`](Self::losses).
    pub fn fallback(&self) -> Option<ReplayError> {
        self.fallback
    }

    /// What the recording holds for this moment and the game cannot use, because its types or its
    /// bodies have changed since. While it simulates there is nothing.
    pub fn losses(&self) -> impl Iterator<Item = Loss> {
        self.stage.losses()
    }

    /// The [digest](Level::digest) of the level that the match is in at this moment. Where a recording spans a change
    /// of map, give it that level.
    pub fn level_digest(&self) -> u64 {
        self.cursor.setting(&self.recording).digest
    }

    /// How far it is from the start.
    pub fn time(&self) -> Duration {
        self.recording.time_of(self.moment)
    }

    /// The tick that the world is at.
    pub fn tick(&self) -> Tick {
        self.recording.first_tick() + self.cursor.ticks()
    }

    /// Whether it has reached the end.
    pub fn is_at_end(&self) -> bool {
        self.moment >= self.recording.ticks().into()
    }

    /// Where to draw every body, in id order.
    pub fn poses(&self) -> impl Iterator<Item = (BodyId, WorldPose)> {
        let fraction = self.cursor.fraction(self.moment);
        let slots = self.stage.track_table.slots().iter();
        slots.filter_map(move |slot| Some((slot.id, slot.last_poses.pose(fraction)?)))
    }

    /// Where to draw a body, if it is in the match now.
    pub fn pose(&self, id: BodyId) -> Option<WorldPose> {
        self.stage.track_table.get(id)?.last_poses.pose(self.cursor.fraction(self.moment))
    }

    /// Where to put a camera to watch from a body: its pose, moved to the eye of its
    /// [`Game::sight`].
    pub fn eye(&self, id: BodyId) -> Option<WorldPose> {
        let (pose, actor) = (self.pose(id)?, self.kind(id).zip(self.state(id)));
        let eye = actor.map_or(Vec3::ZERO, |(kind, state)| self.game().sight(kind, state).eye);
        Some(WorldPose::new(pose.position + eye, pose.rotation))
    }

    /// The input that drove a body in the tick before [`tick`](Self::tick), for showing where its
    /// player aimed and what it pressed. The pose track stops only at its frames, and
    /// [`Recording::inputs`] has the ticks between them too.
    pub fn input(&self, id: BodyId) -> Option<G::Input> {
        let is_lost = self.stage.track_table.get(id).is_some_and(|slot| slot.is_input_lost);
        let index = self.world().index_of(id).filter(|_| !is_lost)?;
        let last_input = self.stage.simulation.actor(index).last_input;
        Some(LastInput::input_at(last_input, self.game(), self.tick() - 1))
    }

    /// A body's game state.
    pub fn state(&self, id: BodyId) -> Option<&G::State> {
        self.stage.simulation.state(id)
    }

    /// A body's kind.
    pub fn kind(&self, id: BodyId) -> Option<&G::Kind> {
        self.stage.simulation.kind(id)
    }

    /// The data of the whole match.
    pub fn shared(&self) -> &G::Shared {
        &self.stage.simulation.shared
    }

    /// The world, with the events of the last tick that was simulated.
    pub fn world(&self) -> &World<'a> {
        &self.stage.simulation.world
    }

    /// The rules.
    pub fn game(&self) -> &G {
        &self.stage.simulation.game
    }

    /// While it simulates, what [`Server::digest`](crate::net::Server::digest) was at this tick.
    pub fn digest(&self) -> u64 {
        self.stage.simulation.digest()
    }

    /// What it plays.
    pub fn recording(&self) -> &Recording<B> {
        &self.recording
    }
}

impl<G: Game, B> fmt::Debug for Playback<'_, G, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut playback = f.debug_struct("Playback");
        playback.field("recording", &self.recording).field("moment", &self.moment);
        playback.field("fallback", &self.fallback).finish_non_exhaustive()
    }
}
