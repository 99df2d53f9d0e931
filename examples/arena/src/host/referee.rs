//! The server's part of a match.

use anyhow::{Context, Result};
use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::math::{Position, Rng};
use backspin::net::{PeerId, Server};
use backspin::world::{Body, BodyId, EventKind};

use super::setup::Setup;
use super::stage::Stage;
use super::streamer::Streamer;
use crate::{Bot, Hunter, Sample, View};

/// Hands out bodies, drives the enemies, and keeps count.
pub struct Referee<G: Sample> {
    /// The peer that each player starts with.
    pub peers: Vec<PeerId>,
    /// Impacts between two players.
    pub player_hits: u64,
    /// Impacts between a player and an enemy.
    pub enemy_hits: u64,
    /// Shots that hit a player or an enemy.
    pub shot_hits: u64,
    /// Pieces that have come off players and enemies.
    pub debris: u64,
    /// Players and enemies who fell out and came back.
    pub respawns: u64,
    /// The server's level.
    pub streamer: Streamer,
    /// The players' bodies, and then the enemies'.
    bodies: Vec<BodyId>,
    /// The debris of the last tick, in id order.
    adrift: Vec<BodyId>,
    hunters: Vec<Hunter<G>>,
    quiet_from: Tick,
    rng: Rng,
}

impl<G: Sample> Referee<G> {
    /// Fills an empty server with the fixtures, the players, the enemies and the crates, in that order.
    pub fn new(server: &mut Server<G>, stage: &Stage, setup: &Setup) -> Result<Self> {
        let game = server.game().clone();
        let mut unclaimed = stage.spawns().iter().skip(setup.bodies());
        for (kind, state, mut motion) in game.fixtures() {
            if stage.is_built_in {
                motion.position = stage.origin() + motion.position.to_vec3();
                server.spawn(kind, state, motion)?;
            } else if G::is_portable(&kind)
                && let Some(&spot) = unclaimed.next()
            {
                server.spawn(kind, state, Motion::at(stage.origin() + spot))?;
            }
        }
        let mut rng = Rng::new(setup.seed);
        let mut referee = Self {
            peers: (0..setup.players).map(|_| server.add_peer()).collect::<Result<_, _>>()?,
            player_hits: 0,
            enemy_hits: 0,
            shot_hits: 0,
            debris: 0,
            respawns: 0,
            streamer: Streamer::new(stage)?,
            adrift: Vec::new(),
            bodies: Vec::new(),
            hunters: (0..setup.enemies).map(|_| Hunter::new(rng.next_u64())).collect(),
            quiet_from: setup.quiet_from,
            rng,
        };
        for index in 0..setup.players + setup.enemies {
            let peer = referee.peers.get(index).copied();
            let body = referee.spawn(server, peer, stage.origin() + stage.spawns()[index])?;
            referee.bodies.push(body);
        }
        let spare = stage.spawns()[referee.bodies.len()..].iter().copied();
        let spots = game.crate_spots().take_while(|_| stage.is_built_in).chain(spare);
        for spot in spots.take(setup.crates) {
            let body = game.new_crate();
            let (kind, state) = body.with_context(|| format!("{} has no crates", G::NAME))?;
            server.spawn(kind, state, Motion::at(stage.origin() + spot))?;
        }
        referee.stream(server, stage)?;
        Ok(referee)
    }

    /// Each player's present body.
    pub fn players(&self) -> &[BodyId] {
        &self.bodies[..self.peers.len()]
    }

    /// Each enemy's present body.
    pub fn enemies(&self) -> &[BodyId] {
        &self.bodies[self.peers.len()..]
    }

    /// Answers the tick that the server has just run, and prepares the next.
    pub fn review(&mut self, server: &mut Server<G>, stage: &Stage) -> Result<()> {
        self.count_hits(server);
        self.count_debris(server);
        if self.quiet_from.is_after(server.tick()) {
            self.bring_back_the_fallen(server, stage)?;
            self.drive_enemies(server, stage)?;
        } else {
            // With no input at all, the last would be held for a while.
            self.enemies().iter().try_for_each(|&id| server.set_input(id, <_>::default()))?;
        }
        self.stream(server, stage)
    }

    /// Keeps the ground loaded about the players, the enemies, and whatever else is awake.
    fn stream(&mut self, server: &Server<G>, stage: &Stage) -> Result<()> {
        let needs_ground = |body: &&Body| !body.is_asleep() || self.bodies.contains(&body.id());
        self.streamer
            .follow(stage, server.world().bodies().filter(needs_ground).map(Body::position))
    }

    /// A body for a player, or for an enemy.
    fn spawn(
        &mut self,
        server: &mut Server<G>,
        peer: Option<PeerId>,
        at: Position,
    ) -> Result<BodyId> {
        let (kind, state) = server.game().new_player(&mut self.rng);
        let body = server.spawn(kind, state, Motion::at(at))?;
        if let Some(peer) = peer {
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
                let is_shot = |id| server.kind(id).is_some_and(G::is_shot);
                match (among(self.players()), among(self.enemies())) {
                    (1, 0) | (0, 1) if is_shot(event.body) || is_shot(other) => self.shot_hits += 1,
                    (2, _) => self.player_hits += 1,
                    (1, 1) => self.enemy_hits += 1,
                    _ => {}
                }
            }
        }
    }

    fn count_debris(&mut self, server: &Server<G>) {
        let is_debris = |&id: &BodyId| {
            server.spawner_of(id).is_some() && !server.kind(id).is_some_and(G::is_shot)
        };
        let adrift: Vec<_> = server.world().bodies().map(Body::id).filter(is_debris).collect();
        self.debris +=
            adrift.iter().filter(|id| self.adrift.binary_search(id).is_err()).count() as u64;
        self.adrift = adrift;
    }

    fn bring_back_the_fallen(&mut self, server: &mut Server<G>, stage: &Stage) -> Result<()> {
        for index in 0..self.bodies.len() {
            if stage.has_lost(server.world(), server.world().body(self.bodies[index])?)
                && let Some(spot) = stage.free_spawn(server.world())
            {
                let peer = server.peer_of(self.bodies[index]);
                server.despawn(self.bodies[index])?;
                self.bodies[index] = self.spawn(server, peer, stage.origin() + spot)?;
                self.respawns += 1;
            }
        }
        Ok(())
    }

    fn drive_enemies(&mut self, server: &mut Server<G>, stage: &Stage) -> Result<()> {
        let (players, enemies) = self.bodies.split_at(self.peers.len());
        let level = &self.streamer.level(stage);
        for (hunter, &id) in self.hunters.iter_mut().zip(enemies) {
            let (world, origin) = (server.world(), stage.origin());
            let view = View { level, world, me: world.body(id)?, origin, home: stage.home() };
            let input = hunter.hunt(&view, players);
            server.set_input(id, input)?;
        }
        Ok(())
    }
}
