//! A whole match on a simulated clock: one server, and a seat for each player.

use std::time::Duration;

use anyhow::{Context, Result};
use backspin::Tick;
use backspin::math::Rng;
use backspin::net::{Capacity, MAX_DATAGRAM, Server, ServerConfig};
use backspin::world::{Body, BodyId, World};

use super::options::Options;
use super::plot::Outlook;
use super::referee::Referee;
use super::report::Report;
use super::seat::Seat;
use super::stage::Stage;
use crate::Sample;

/// For this long at the end, nobody gives input and nothing spawns or despawns.
pub(super) const QUIET_SECONDS: u32 = 2;
/// Datagrams wait for the next frame, so a short one keeps the delay close to what was asked for.
const FRAME: Duration = Duration::from_millis(1);
/// No body of a sample game has more parts and legs than this.
pub(super) const PARTS_PER_BODY: usize = 16;
/// Where the view is limited, a client has room for this many bodies.
const MOST_IN_VIEW: usize = 128;

/// The ticks at which a match goes quiet and ends.
pub(super) fn schedule(game: &impl Sample, options: &Options) -> (Tick, Tick) {
    let rate = game.world_config().tick_rate();
    let end = Tick((options.seconds * f64::from(rate)).round() as u32);
    (end - QUIET_SECONDS * u32::from(rate), end)
}

pub(super) fn capacity<G: Sample>(game: &G, players: usize, enemies: usize) -> Capacity {
    // A client may hear of a respawned body before it has dropped the old one.
    let bodies = 2 * (players + enemies + game.fixtures().count());
    let visible = G::VIEW_DISTANCE.map_or(bodies, |_| bodies.min(MOST_IN_VIEW));
    let capacity = Capacity::new().with_peers(players).with_bodies(bodies).with_visible(visible);
    capacity.with_kinds(visible).with_parts(PARTS_PER_BODY * visible)
}

pub(super) fn server_config(game: &impl Sample, options: &Options) -> ServerConfig {
    game.server_config().with_budget(options.budget)
}

/// Something that follows a match. Players are numbered from 0.
pub(super) trait Observer {
    /// The server has run a tick, with `players` as each player's body.
    fn server_ticked(&mut self, world: &World, players: &[BodyId]) -> Result<()>;

    /// The enemies' bodies after that tick.
    fn enemies_moved(&mut self, _world: &World, _enemies: &[BodyId]) {}

    /// A client has predicted its own body for a new tick.
    fn client_predicted(&mut self, _player: usize, _tick: Tick, _body: &Body) {}

    /// A client has been corrected by `distance` metres.
    fn client_corrected(&mut self, _player: usize, _now: Duration, _distance: f32) {}
}

pub(super) struct Match<'a, G: Sample> {
    server: Server<'static, G>,
    referee: Referee<'a, G>,
    seats: Vec<Seat<G>>,
    options: &'a Options,
    now: Duration,
    ticks: u32,
}

impl<'a, G: Sample> Match<'a, G> {
    pub(super) fn new(game: G, stage: &'a Stage, options: &'a Options) -> Result<Self> {
        let players = usize::from(options.players);
        let (quiet_from, Tick(ticks)) = schedule(&game, options);
        let capacity = capacity(&game, players, options.enemies.into());
        let mut server = Server::new(game.clone(), server_config(&game, options), capacity)?;

        let mut rng = Rng::new(options.seed);
        let referee = Referee::new(&mut server, stage, options, quiet_from, rng.next_u64())?;
        let mut seats = Vec::new();
        for player in 0..players {
            seats.push(Seat::new(game.clone(), player, capacity, quiet_from, options, &mut rng)?);
        }
        Ok(Self { server, referee, seats, options, now: Duration::ZERO, ticks })
    }

    /// The length of the match.
    pub(super) fn ticks(&self) -> u32 {
        self.ticks
    }

    pub(super) fn tick(&self) -> u32 {
        self.server.tick().0
    }

    pub(super) fn is_over(&self) -> bool {
        self.tick() >= self.ticks
    }

    pub(super) fn run_frame(&mut self, observers: &mut [&mut dyn Observer]) -> Result<()> {
        self.run_server(observers)?;
        for (player, seat) in self.seats.iter_mut().enumerate() {
            let frame = seat.run_frame(self.now, self.referee.stage, observers);
            frame.with_context(|| format!("client {} failed at {:.3?}", player + 1, self.now))?;
        }
        self.now += FRAME;
        Ok(())
    }

    fn run_server(&mut self, observers: &mut [&mut dyn Observer]) -> Result<()> {
        let Self { server, referee, seats, now, .. } = self;
        for (seat, &peer) in seats.iter_mut().zip(&referee.peers) {
            while let Some(datagram) = seat.up.receive(*now) {
                server
                    .handle_packet(*now, peer, datagram)
                    .context("the server refused a datagram")?;
            }
        }
        // A frame is shorter than a tick, so no tick goes unseen.
        if server.advance(*now, &referee.stage.level) > 0 {
            for observer in observers {
                observer.server_ticked(server.world(), referee.players())?;
                observer.enemies_moved(server.world(), referee.enemies());
            }
            referee.review(server)?;
        }
        let mut buffer = [0; MAX_DATAGRAM];
        while let Some((peer, datagram)) = server.poll_transmit(&mut buffer) {
            seats[peer.index()].down.send(*now, datagram);
        }
        Ok(())
    }

    /// The first player's view of the others, if the game limits it.
    pub(super) fn outlook(&self) -> Option<Outlook> {
        let (world, own) = (self.server.world(), self.referee.players()[0]);
        let visibility = |id: BodyId| self.server.interest().visibility(0, id.0);
        let others = world.bodies().filter(|body| body.id() != own);
        Some(Outlook {
            view_distance: G::VIEW_DISTANCE?,
            eye: world.body(own).ok()?.position(),
            others: others.map(|body| (body.position(), visibility(body.id()))).collect(),
        })
    }

    pub(super) fn report(&self) -> Report {
        let clients: Vec<_> = self.seats.iter().map(|seat| seat.report(self.now)).collect();
        let Options { seed, rtt, jitter, loss, .. } = *self.options;
        Report {
            game: G::NAME,
            level: self.referee.stage.name.clone(),
            seed,
            rtt_ms: rtt,
            jitter_ms: jitter,
            loss_percent: loss,
            budget_kbit_s: self.options.budget,
            seconds: self.options.seconds,
            ticks: self.tick(),
            converged: clients.iter().all(|client| client.converged),
            digest: format!("{:016x}", self.server.digest()),
            corrections: clients.iter().map(|client| client.corrections).sum(),
            player_hits: self.referee.player_hits,
            enemies: self.options.enemies,
            enemy_hits: self.referee.enemy_hits,
            respawns: self.referee.respawns,
            down_kbit_s: clients.iter().map(|client| client.down_kbit_s).fold(0.0, f64::max),
            clients,
        }
    }
}
