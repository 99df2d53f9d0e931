//! Where each known body is drawn.

use core::time::Duration;

use super::prediction::Prediction;
use super::track::{Moments, Track};
use super::{Client, ViewEvent};
use crate::Tick;
use crate::game::{Game, Simulation};
use crate::math::WorldPose;
use crate::net::replication::seen::{Details, Sample};
use crate::net::{Relevance, Smoother, TickTime};
use crate::world::{BodyBuilder, BodyId, Shown, World, between_ticks};

/// What one frame is drawn from.
struct DrawSource<'e, 'a, G: Game> {
    predicted: &'e World<'a>,
    confirmed: &'e Simulation<'a, G>,
    moments: Moments,
}

impl<'a, G: Game> Client<'a, G> {
    /// Where to draw each known body in the frame at `now`, in id order. Any frame rate will do.
    ///
    /// Predicted bodies and movers are drawn in the present, between the last two ticks. So one that rules spawn
    /// is there in the frame of the press, and one that they despawn is gone as promptly. The others
    /// are interpolated between snapshots, in the past, and each from its spawn to its end. Corrections,
    /// and changes from one of those ways to the other, fade out; teleports show at once. Nothing here affects the simulation.
    pub fn poses(&self, now: Duration) -> impl Iterator<Item = (BodyId, WorldPose)> {
        let draw_source = self.draw_source(now);
        self.known_bodies.iter().filter_map(move |(id, track)| {
            Some((id, track.smoothed(draw_source.moments.now, &draw_source.unsmoothed(id, track)?)))
        })
    }

    /// Where the snapshots alone put each known body, at the moment that they cover, in id order.
    ///
    /// This is what a client without prediction or smoothing would draw, so the player's own body
    /// answers over a round trip late. It serves a debug view, or a switch that turns prediction off.
    pub fn reported_poses(&self, now: Duration) -> impl Iterator<Item = (BodyId, WorldPose)> {
        let moments = self.pace.moments(now, self.tick());
        let drawn = self.known_bodies.iter().filter(|(_, track)| track.is_drawn());
        drawn.filter_map(move |(id, track)| Some((id, track.pose(moments.past, &moments)?.pose)))
    }

    /// The newest [redacted](Game::redact) state that the server has sent of a known body. It goes
    /// with [`reported_poses`](Self::reported_poses) as [`state`](Self::state) does with `poses`.
    pub fn reported_state(&self, id: BodyId) -> Option<&G::State> {
        self.known_bodies.get(id)?.state.as_ref()
    }

    /// Changes [`ClientConfig::with_smoothing`](super::ClientConfig::with_smoothing) during a match.
    /// What is left of earlier corrections shows at once.
    pub fn set_smoothing(&mut self, smoothing: Duration) {
        self.known_bodies.set_smoother(Smoother::new(smoothing));
    }

    /// Changes [`ClientConfig::with_extrapolation`](super::ClientConfig::with_extrapolation) during a match.
    /// The seen bodies jump to their new moment.
    pub fn set_extrapolation(&mut self, is_extrapolating: bool) {
        self.pace.is_extrapolating = is_extrapolating;
    }

    /// The moment, in the server's ticks, at which [`poses`](Self::poses) shows the bodies that are
    /// only seen. There is none before the first snapshot.
    pub fn view_time(&self, now: Duration) -> Option<TickTime> {
        self.pace.view_time(now)
    }

    /// How much this client knows of a body.
    pub fn relevance(&self, id: BodyId) -> Relevance {
        match self.known_bodies.get(id) {
            _ if self.world().index_of(id).is_some() => Relevance::Predicted,
            Some(track) if track.is_drawn() => Relevance::Seen,
            _ => Relevance::Hidden,
        }
    }

    /// The next change in the bodies that [`poses`](Self::poses) yields. However rarely it is
    /// polled, the events add up to that set; a body that came and went in between is left out.
    pub fn poll_view_event(&mut self) -> Option<ViewEvent> {
        self.known_bodies.poll_event()
    }

    fn draw_source(&self, now: Duration) -> DrawSource<'_, 'a, G> {
        let moments = self.pace.moments(now, self.tick());
        DrawSource { predicted: self.world(), confirmed: &self.confirmed.simulation, moments }
    }

    /// As [`draw_source`](Self::draw_source) for the present frame, with the tracks to change.
    fn draw_source_and_known_bodies(
        &mut self,
    ) -> (DrawSource<'_, 'a, G>, &mut super::KnownBodies<'a, G::State>) {
        let (predicted, confirmed) =
            (&self.prediction.population.world, &self.confirmed.simulation);
        let moments = self.pace.moments(self.pace.now, predicted.tick());
        (DrawSource { predicted, confirmed, moments }, &mut self.known_bodies)
    }

    /// Notes where the bodies are drawn that are predicted, or are about to be.
    pub(super) fn remember_picture(&mut self) {
        let (draw_source, known_bodies) = self.draw_source_and_known_bodies();
        known_bodies.for_each_mut(|id, track| {
            let is_predicted = draw_source.predicted.index_of(id).is_some();
            let may_jump = is_predicted || draw_source.confirmed.world.index_of(id).is_some();
            // One that has never been drawn has nowhere to glide from.
            let before =
                (may_jump && track.has_been_drawn).then(|| draw_source.unsmoothed(id, track));
            track.before = before.flatten().map(|shown| (shown, is_predicted));
        });
    }

    /// Makes the bodies of the remembered picture glide from there to where they are now.
    pub(super) fn glide_from_picture(&mut self) {
        let (draw_source, known_bodies) = self.draw_source_and_known_bodies();
        known_bodies.for_each_mut(|id, track| {
            let Some((before, was_predicted)) = track.before.take() else { return };
            if was_predicted && draw_source.predicted.index_of(id).is_none() {
                track.fall_behind(&draw_source.moments);
            }
            draw_source
                .unsmoothed(id, track)
                .inspect(|after| track.absorb(draw_source.moments.now, &before, after));
        });
    }

    /// Starts and ends the drawing of the bodies that the prediction has spawned and despawned.
    pub(super) fn follow_cast(&mut self) {
        let Prediction { population, members, has_new_cast, .. } = &mut self.prediction;
        if core::mem::take(has_new_cast) {
            self.known_bodies.follow_cast(population, |id| members.place_of(id).is_ok());
        }
    }

    /// Starts and ends the drawing of bodies, as the picture reaches their spawns and their ends.
    pub(super) fn keep_up_picture(&mut self) {
        let (draw_source, known_bodies) = self.draw_source_and_known_bodies();
        known_bodies
            .keep_up(&draw_source.moments, |id| draw_source.predicted.index_of(id).is_some());
    }

    /// Adds a seen body's sample, without a jump in its picture.
    pub(super) fn extend_track(
        &mut self,
        id: BodyId,
        tick: Tick,
        sample: Sample,
        details: Option<Details<G::State>>,
    ) {
        let (draw_source, known_bodies) = self.draw_source_and_known_bodies();
        let Some(track) = known_bodies.get_mut(id) else { return };
        // A new sample moves only a body that has run past its newest, or that follows a path.
        let time = track.time(&draw_source.moments);
        let is_covered = track.newest().is_some_and(|newest| newest.is_after(time.tick()));
        let may_jump = !is_covered && draw_source.predicted.index_of(id).is_none();
        let before = may_jump.then(|| draw_source.unsmoothed(id, track)).flatten();
        track.push(tick, sample, details);
        if let Some((before, after)) =
            before.and_then(|it| Some((it, draw_source.unsmoothed(id, track)?)))
        {
            track.absorb(draw_source.moments.now, &before, &after);
        }
    }
}

impl<G: Game> DrawSource<'_, '_, G> {
    fn unsmoothed(&self, id: BodyId, track: &Track<G::State>) -> Option<Shown> {
        if let Ok(body) = self.predicted.body(id) {
            let fraction = self.moments.present.ticks_since((self.predicted.tick() - 1).into());
            return Some(between_ticks(Shown::before(body), Shown::of(body), fraction));
        }
        track.is_drawn().then_some(())?;
        let on_path = track.mover.and_then(|mover| self.on_path(track, mover));
        on_path.or_else(|| track.pose(track.time(&self.moments), &self.moments))
    }

    /// Where a mover that is only seen would be drawn if it were predicted.
    fn on_path(&self, track: &Track<G::State>, (then, clock): (Tick, u32)) -> Option<Shown> {
        let present = self.moments.present;
        let mut definition = BodyBuilder::new();
        let kind = self.confirmed.kinds.get(track.kind)?;
        self.confirmed.game.body(kind, track.state.as_ref()?, &mut definition);
        let ticks = (present.tick() + 1).since(then).max(0) as u32;
        let poses = definition.mover_poses(clock, [ticks.saturating_sub(1), ticks])?;
        let [previous, latest] = poses.map(|pose| Shown { pose, teleports: 0 });
        Some(between_ticks(previous, latest, present.ticks_since(present.tick().into())))
    }
}
