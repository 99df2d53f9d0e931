//! The engine's server: it runs the true match, tells each player what it needs, and records.

use std::time::Duration;

use backspin::control::BallInput;
use backspin::interest::{Entity, Interest, InterestConfig, Observer};
use backspin::math::WorldPose;
use backspin::net::{
    MAX_DATAGRAM, MoveAuthority, PredictionConfig, ReplicationConfig, Replicator, Route,
};
use backspin::replay::{RecorderConfig, StateLimits, StateRecorder};
use backspin::world::BodyId;

use crate::game::{IDENTITY, PLAYERS, Result, Rules, State, drone, log_refusal};

const DRONES: u32 = 4;

pub struct Host {
    pub state: State,
    rules: Rules,
    authority: MoveAuthority<'static, BallInput>,
    interest: Interest<'static>,
    /// A drone's kind is its name, and its one field is its charge.
    replicator: Replicator<'static, String, u8>,
    recorder: StateRecorder<'static>,
    recording: Vec<u8>,
}

impl Host {
    pub fn new() -> Result<Self> {
        let mut authority = MoveAuthority::new(PredictionConfig::new(), PLAYERS)?;
        let mut replicator = Replicator::new(ReplicationConfig::new(), PLAYERS)?;
        for player in 0..PLAYERS {
            authority.connect(player)?;
            replicator.connect(player)?;
        }
        for id in 0..DRONES {
            replicator.spawn(id, "camera drone".into(), drone(id, authority.tick()), &u8::MAX)?;
        }
        let interest =
            Interest::new(InterestConfig::new(), DRONES as usize, PLAYERS, DRONES as usize)?;
        let (state, mut recorder) =
            (State::new()?, StateRecorder::new(RecorderConfig::new(), StateLimits::new())?);
        let recording =
            recorder.start(IDENTITY, 60, authority.tick(), &state, poses(&state))?.to_vec();
        Ok(Self {
            state,
            rules: Rules::new()?,
            authority,
            interest,
            replicator,
            recorder,
            recording,
        })
    }

    pub fn receive(&mut self, now: Duration, player: usize, datagram: &[u8]) {
        let outcome = match Route::of(datagram) {
            Some(Route::Entities) => self.replicator.handle_packet(now, player, datagram),
            _ => self.authority.handle_packet(now, player, datagram),
        };
        outcome.unwrap_or_else(log_refusal);
    }

    pub fn frame(&mut self, now: Duration, mut send: impl FnMut(usize, &[u8])) -> Result {
        while let Some(tick) = self.authority.next_tick(now) {
            let inputs = std::array::from_fn(|player| self.authority.input(player));
            self.rules.tick(&mut self.state, inputs)?;
            self.recording.extend(self.recorder.record(
                tick,
                &inputs,
                &self.state,
                poses(&self.state),
            )?);
        }
        self.look_around(now)?;
        let (tick, mut buffer) = (self.authority.tick(), [0; MAX_DATAGRAM]);
        for player in 0..PLAYERS {
            if let Some(datagram) =
                self.authority.write_verdict(now, player, &self.state, &mut buffer)?
            {
                send(player, datagram);
            }
            let view = (self.state.balls[player].position(), self.interest.visible(player));
            if let Some(datagram) =
                self.replicator.write_snapshot(now, tick, player, view, &mut buffer)?
            {
                send(player, datagram);
            }
        }
        Ok(())
    }

    /// Flies the drones, and finds who can see which.
    fn look_around(&mut self, now: Duration) -> Result {
        let tick = self.authority.tick();
        for id in 0..DRONES {
            let (motion, charge) = (drone(id, tick), u8::MAX - (tick.0 / 600).min(255) as u8);
            self.replicator.update(id, motion, &charge)?;
            let entity = Entity::new(id, motion.position).with_velocity(motion.velocity);
            self.interest.set_entity(entity.with_radius(0.3))?;
        }
        for (player, ball) in self.state.balls[..PLAYERS].iter().enumerate() {
            self.interest.set_observer(
                player,
                Observer::new(ball.position()).with_velocity(ball.velocity()),
            )?;
        }
        let stats = self.interest.update(now, &self.rules.colliders, |_| {});
        stats.fault.map_or(Ok(()), |fault| Err(fault.into()))
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.recording.extend(self.recorder.stop(&self.state)?);
        Ok(self.recording)
    }
}

fn poses(state: &State) -> impl Iterator<Item = (BodyId, WorldPose, u8)> {
    state.balls.iter().map(|ball| (ball.id(), ball.pose(), ball.teleports()))
}
