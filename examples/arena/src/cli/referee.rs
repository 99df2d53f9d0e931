//! The server's part of a match: it hands out bodies, drives the enemies, and keeps count.

use anyhow::Result;
use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::math::{Rng, Vec3};
use backspin::net::{PeerId, Server};
use backspin::world::{BodyId, EventKind};

use super::options::Options;
use super::stage::Stage;
use crate::{Bot, Hunter, Sample, View};

pub(super) struct Referee<'a, G: Sample> {
    pub(super) stage: &'a Stage,
    /// One for each player.
    pub(super) peers: Vec<PeerId>,
    pub(super) player_hits: u64,
    pub(super) enemy_hits: u64,
    pub(super) respawns: u64,
    /// The players' bodies, and then the enemies'.
    bodies: Vec<BodyId>,
    hunters: Vec<Hunter<G>>,
    quiet_from: Tick,
    rng: Rng,
}

impl<'a, G: Sample> Referee<'a, G> {
    /// Fills an empty server with the fixtures, the players and the enemies, in that order.
    pub(super) fn new(
        server: &mut Server<G>,
        stage: &'a Stage,
        options: &Options,
        quiet_from: Tick,
        seed: u64,
    ) -> Result<Self> {
        if options.level.is_none() {
            for (kind, state, motion) in server.game().clone().fixtures() {
                server.spawn(kind, state, motion)?;
            }
        }
        let mut rng = Rng::new(seed);
        let mut referee = Self {
            stage,
            peers: (0..options.players).map(|_| server.add_peer()).collect::<Result<_, _>>()?,
            player_hits: 0,
            enemy_hits: 0,
            respawns: 0,
            bodies: Vec::new(),
            hunters: (0..options.enemies).map(|_| Hunter::new(rng.next_u64())).collect(),
            quiet_from,
            rng,
        };
        for index in 0..usize::from(options.players + options.enemies) {
            let body = referee.spawn(server, index, stage.spawns()[index])?;
            referee.bodies.push(body);
        }
        Ok(referee)
    }

    pub(super) fn players(&self) -> &[BodyId] {
        &self.bodies[..self.peers.len()]
    }

    pub(super) fn enemies(&self) -> &[BodyId] {
        &self.bodies[self.peers.len()..]
    }

    /// Answers the tick that the server has just run, and prepares the next.
    pub(super) fn review(&mut self, server: &mut Server<G>) -> Result<()> {
        self.count_hits(server);
        if self.quiet_from.is_after(server.tick()) {
            self.bring_back_the_fallen(server)?;
            self.drive_enemies(server)
        } else {
            // With no input at all, the last would be held for a while.
            Ok(self.enemies().iter().try_for_each(|&id| server.set_input(id, <_>::default()))?)
        }
    }

    /// A body for the one at `index` of [`Self::bodies`].
    fn spawn(&mut self, server: &mut Server<G>, index: usize, at: Vec3) -> Result<BodyId> {
        let (kind, state) = server.game().new_player(&mut self.rng);
        let body = server.spawn(kind, state, Motion::at(at))?;
        if let Some(&peer) = self.peers.get(index) {
            server.assign(peer, Some(body))?;
        }
        Ok(body)
    }

    fn count_hits(&mut self, server: &Server<G>) {
        for event in server.world().events() {
            if let (EventKind::Hit { .. }, Some(other)) = (event.kind, event.other) {
                let among = |ids: &[BodyId]| {
                    [event.body, other].iter().filter(|id| ids.contains(id)).count()
                };
                match (among(self.players()), among(self.enemies())) {
                    (2, _) => self.player_hits += 1,
                    (1, 1) => self.enemy_hits += 1,
                    _ => {}
                }
            }
        }
    }

    fn bring_back_the_fallen(&mut self, server: &mut Server<G>) -> Result<()> {
        for index in 0..self.bodies.len() {
            if self.stage.has_lost(server.world().body(self.bodies[index])?)
                && let Some(spot) = self.stage.free_spawn(server.world())
            {
                server.despawn(self.bodies[index])?;
                self.bodies[index] = self.spawn(server, index, spot)?;
                self.respawns += 1;
            }
        }
        Ok(())
    }

    fn drive_enemies(&mut self, server: &mut Server<G>) -> Result<()> {
        let (players, enemies) = self.bodies.split_at(self.peers.len());
        for (hunter, &id) in self.hunters.iter_mut().zip(enemies) {
            let (level, world) = (&self.stage.level, server.world());
            let view = View { level, world, me: world.body(id)?, home: self.stage.home() };
            let input = hunter.hunt(&view, players);
            server.set_input(id, input)?;
        }
        Ok(())
    }
}
