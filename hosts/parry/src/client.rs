//! The engine's client: it predicts every ball, hides its corrections, and draws the drones between snapshots.

use std::time::Duration;

use backspin::control::BallInput;
use backspin::math::{Vec3, WorldPose, max};
use backspin::net::{
    MAX_DATAGRAM, PredictionConfig, Predictor, Replica, ReplicationConfig, Route, Smoother,
};

use crate::game::{PLAYERS, Result, Rules, State, log_refusal};

/// A thumb takes about half a second to push a stick all the way: this much a tick.
const THUMB_SPEED: f32 = 1.0 / 30.0;

pub struct Player {
    index: usize,
    rules: Rules,
    pub predictor: Predictor<'static, BallInput, State>,
    pub replica: Replica<'static, String, u8>,
    smoothers: [Smoother; PLAYERS + 1],
    stick: Vec3,
    pub corrections: u32,
    /// The furthest that one correction has moved any ball, in metres.
    pub largest_correction: f32,
}

impl Player {
    pub fn new(index: usize) -> Result<Self> {
        Ok(Self {
            index,
            rules: Rules::new()?,
            predictor: Predictor::new(PredictionConfig::new())?,
            replica: Replica::new(ReplicationConfig::new())?,
            smoothers: [Smoother::new(Duration::from_millis(100)); PLAYERS + 1],
            stick: Vec3::ZERO,
            corrections: 0,
            largest_correction: 0.0,
        })
    }

    pub fn receive(&mut self, now: Duration, datagram: &[u8]) {
        let outcome = match Route::of(datagram) {
            // An engine would make and destroy its models on these events.
            Some(Route::Entities) => self.replica.handle_packet(now, datagram, |_| {}),
            _ => self.predictor.handle_packet(now, datagram),
        };
        outcome.unwrap_or_else(log_refusal);
    }

    /// While it `is_playing`, the player rams the other and backs off by turns. Otherwise it lets go.
    pub fn frame(
        &mut self,
        now: Duration,
        is_playing: bool,
        mut send: impl FnMut(&[u8]),
    ) -> Result {
        let wish = self.predictor.state().filter(|_| is_playing).map_or(Vec3::ZERO, |state| {
            let (own, rival) = (&state.balls[self.index], &state.balls[1 - self.index]);
            let corner = Vec3::new(if self.index == 0 { -3.0 } else { 3.0 }, 0.0, 0.0);
            let is_charging = now.as_secs() % 4 < 2;
            let goal = if is_charging { rival.position() } else { corner.into() };
            // It aims off for its own speed, so that it does not circle its goal.
            (goal - own.position() - own.velocity() * 0.3).reject_from(Vec3::Y).clamp_length(1.0)
        });
        let input = |_| {
            self.stick += (wish - self.stick).clamp_length(THUMB_SPEED);
            BallInput::tilted(self.stick.x, self.stick.z)
        };
        self.predictor.advance(now, input, |state, own, _| {
            // The rival is taken to hold its stick where the last verdict had it.
            let mut inputs = state.inputs;
            inputs[self.index] = *own;
            self.rules.tick(state, inputs)
        })?;

        if let Some((before, after)) = self.predictor.correction() {
            self.corrections += 1;
            for ((before, after), smoother) in
                before.balls.iter().zip(&after.balls).zip(&mut self.smoothers)
            {
                smoother.absorb(now, &before.pose(), &after.pose());
                let jump = before.position().distance(after.position());
                self.largest_correction = max(self.largest_correction, jump);
            }
        }
        let mut buffer = [0; MAX_DATAGRAM];
        while let Some(datagram) = self.predictor.poll_transmit(&mut buffer) {
            send(datagram);
        }
        self.replica.poll_transmit(now, &mut buffer).into_iter().for_each(send);
        Ok(())
    }

    /// Where a frame at `now` shows each ball.
    pub fn drawn_balls(&self, now: Duration) -> Option<[WorldPose; PLAYERS + 1]> {
        let (_, state, fraction) = self.predictor.between_ticks(now)?;
        let pose = |ball: usize| state.balls[ball].interpolated_pose(fraction);
        Some(std::array::from_fn(|ball| self.smoothers[ball].apply(now, &pose(ball))))
    }
}
