//! Where each known body is drawn.

use core::time::Duration;

use super::track::Track;
use super::{Client, ViewEvent};
use crate::game::Game;
use crate::math::WorldPose;
use crate::net::snapshot::MAX_PREDICTED;
use crate::net::{Relevance, Smoother, TickTime};
use crate::world::{BodyBuilder, BodyId, Shown, between_ticks};

/// The bodies that a reconciliation may move, as they were drawn before it.
pub(super) type Picture = heapless::Vec<(BodyId, Shown), { 2 * MAX_PREDICTED }>;

impl<G: Game> Client<'_, G> {
    /// Where to draw each known body in the frame at `now`, in id order. Any frame rate will do.
    ///
    /// Predicted bodies and movers are drawn in the present, between the last two ticks. The others
    /// are interpolated between snapshots, in the past. Corrections, and changes from one of those
    /// ways to the other, fade out; teleports show at once. Nothing here affects the simulation.
    pub fn poses(&self, now: Duration) -> impl Iterator<Item = (BodyId, WorldPose)> {
        let now = self.now.max(now);
        let moments = self.moments(now);
        self.roster.iter().filter_map(move |(id, track)| {
            Some((id, track.smoothed(now, &self.unsmoothed(id, track, moments)?)))
        })
    }

    /// Where the snapshots alone put each known body at [`view_time`](Self::view_time), in id order.
    ///
    /// This is what a client without prediction or smoothing would draw, so the player's own body
    /// answers over a round trip late. It serves a debug view, or a switch that turns prediction off.
    pub fn reported_poses(&self, now: Duration) -> impl Iterator<Item = (BodyId, WorldPose)> {
        let ([_, past], dt) = (self.moments(self.now.max(now)), self.world().config().dt());
        self.roster.iter().filter_map(move |(id, track)| Some((id, track.pose(past, dt)?.pose)))
    }

    /// The newest [redacted](Game::redact) state that the server has sent of a known body. It goes
    /// with [`reported_poses`](Self::reported_poses) as [`state`](Self::state) does with `poses`.
    pub fn reported_state(&self, id: BodyId) -> Option<&G::State> {
        self.roster.get(id)?.state.as_ref()
    }

    /// Changes [`ClientConfig::with_smoothing`](super::ClientConfig::with_smoothing) during a match.
    /// What is left of earlier corrections shows at once.
    pub fn set_smoothing(&mut self, smoothing: Duration) {
        self.roster.set_smoother(Smoother::new(smoothing));
    }

    /// The moment, in the server's ticks, at which [`poses`](Self::poses) shows the bodies that are
    /// only seen. There is none before the first snapshot.
    pub fn view_time(&self, now: Duration) -> Option<TickTime> {
        self.timeline.time(self.now.max(now))
    }

    /// How much this client knows of a body.
    pub fn relevance(&self, id: BodyId) -> Relevance {
        match self.roster.get(id) {
            _ if self.world().index_of(id).is_some() => Relevance::Predicted,
            Some(track) if track.has_pose() => Relevance::Seen,
            _ => Relevance::Hidden,
        }
    }

    /// The next change in the bodies that [`poses`](Self::poses) yields. However rarely it is
    /// polled, the events add up to that set; a body that came and went in between is left out.
    pub fn poll_view_event(&mut self) -> Option<ViewEvent> {
        self.roster.poll_event()
    }

    /// The time of the prediction, and that of the seen bodies.
    pub(super) fn moments(&self, now: Duration) -> [TickTime; 2] {
        let present = self.clock.time(now).map(|time| time.shifted(-(self.input_delay as f32)));
        [present, self.timeline.time(now)].map(|time| time.unwrap_or(self.tick().into()))
    }

    pub(super) fn unsmoothed(
        &self,
        id: BodyId,
        track: &Track<G::State>,
        [present, past]: [TickTime; 2],
    ) -> Option<Shown> {
        if let Ok(body) = self.world().body(id) {
            let latest = Shown::of(body);
            let previous = self.prediction.previous(id).unwrap_or(latest);
            return Some(between_ticks(previous, latest, present.ticks_since(self.tick().into())));
        }
        let on_path = track.mover.and_then(|mover| self.on_path(track, mover, present));
        on_path.or_else(|| track.pose(past, self.world().config().dt()))
    }

    /// Where a mover that is only seen would be drawn if it were predicted.
    fn on_path(
        &self,
        track: &Track<G::State>,
        (then, clock): (crate::Tick, u32),
        present: TickTime,
    ) -> Option<Shown> {
        let mut definition = BodyBuilder::new();
        let kind = self.prediction.simulation.kinds.get(track.kind)?;
        self.game().body(kind, track.state.as_ref()?, &mut definition);
        let ticks = present.tick().since(then).max(0) as u32;
        let poses = definition.mover_poses(clock, [ticks.saturating_sub(1), ticks])?;
        let [previous, latest] = poses.map(|pose| Shown { pose, teleports: 0 });
        Some(between_ticks(previous, latest, present.ticks_since(present.tick().into())))
    }

    /// The bodies that are predicted, or will be after the newest snapshot.
    pub(super) fn picture(&self) -> Picture {
        let newest = self.inbox[0].snapshots.newest();
        let coming = newest.into_iter().flat_map(|it| it.records()).map(|(id, _)| id);
        let coming = coming.filter(|&id| self.world().index_of(id).is_none());
        let moments = self.moments(self.now);
        let ids = self.world().bodies().map(|body| body.id()).chain(coming);
        ids.filter_map(|id| Some((id, self.unsmoothed(id, self.roster.get(id)?, moments)?)))
            .collect()
    }

    /// Makes the bodies of `picture` glide from there to where they are now.
    pub(super) fn smooth_from(&mut self, picture: &[(BodyId, Shown)]) {
        let moments = self.moments(self.now);
        for (id, before) in picture {
            let after = self.roster.get(*id).and_then(|track| self.unsmoothed(*id, track, moments));
            if let (Some(after), Some(track)) = (after, self.roster.get_mut(*id)) {
                track.absorb(self.now, before, &after);
            }
        }
    }
}
