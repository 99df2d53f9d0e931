//! The server's process.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use backspin::Tick;
use backspin::net::{Disconnect, PeerId, Server};
use backspin_transport::{Gateway, GatewayEvent, Listener};
use serde_json::json;

use super::schedule::{FRAME, OVERTIME, Schedule};
use super::tokens::{self, Stock};
use crate::Sample;
use crate::cli::console::{print, tell};
use crate::cli::interrupt::Interrupt;
use crate::cli::options::Options;
use crate::cli::record::RecordingFile;
use crate::host::stage::Stage;
use crate::host::{Referee, capacity};

/// Peers beyond the players', for clients that have yet to be admitted or turned away.
const SPARE_PEERS: usize = 16;
/// How often the folder of tokens is looked at.
const REFILL_INTERVAL: Duration = Duration::from_millis(100);

struct Host<'a, G: Sample> {
    gateway: Gateway,
    stock: Stock,
    refilled: Instant,
    server: Server<'static, G>,
    stage: &'a Stage,
    referee: Referee<G>,
    recording: RecordingFile,
    interrupt: Interrupt,
    /// The number on each player's token, in the order of joining.
    joined: Vec<u64>,
    quiet_from: Tick,
    end: Tick,
    departed: usize,
    /// Those that played to the end, and said goodbye.
    finished: usize,
}

/// Runs a match, which starts when its first player joins. Returns whether all who joined finished.
pub(in crate::cli) fn serve<G: Sample>(game: G, stage: &Stage, options: &Options) -> Result<bool> {
    let mut host = Host::new(game, stage, options)?;
    tell(&format!("listening on {}", host.gateway.listener().address()));
    tell(&format!("connect tokens are in {}", host.stock.folder().display()));

    let opened = Instant::now();
    while host.joined.is_empty() {
        ensure!(
            opened.elapsed().as_secs_f64() < options.wait,
            "nobody joined in {} s",
            options.wait
        );
        host.run_frame(Duration::ZERO)?;
    }
    let played = host.play_out(Duration::from_secs_f64(options.seconds) + OVERTIME);
    host.recording.close(&mut host.server, played.is_ok());
    played?;

    let (joined, finished) = (host.joined.len(), host.finished);
    let refused_datagrams = host.gateway.listener().stats().refused;
    let (game, ticks) = (G::NAME, host.server.tick().0);
    print(&if options.output.json {
        json!({ "game": game, "ticks": ticks, "joined": joined, "finished": finished,
                "refused_datagrams": refused_datagrams,
                "recording_failure": host.recording.failure() })
        .to_string()
    } else {
        format!("{game}: {ticks} ticks, {joined} joined, {finished} finished")
    })?;
    Ok(finished == joined)
}

impl<'a, G: Sample> Host<'a, G> {
    fn new(game: G, stage: &'a Stage, options: &Options) -> Result<Self> {
        let address = options.address;
        let listener = Listener::bind(address).with_context(|| format!("cannot bind {address}"))?;
        let (setup, end) = (options.setup(&game), options.end(&game));
        let config = setup.server_config(&game, stage);
        let capacity = capacity(&game, setup.players, setup.enemies + setup.crates);
        let mut server =
            Server::new(game, config, capacity.with_peers(setup.players + SPARE_PEERS))?;
        let referee = Referee::new(&mut server, stage, &setup)?;
        // Each player's body waits for a peer from the gateway.
        referee.peers.iter().try_for_each(|&peer| server.remove_peer(peer))?;
        let (outputs, interrupt) = (options.outputs(stage)?, Interrupt::catch()?);
        let recording =
            RecordingFile::start(outputs.record, &mut server, stage, &referee.streamer, options)?;
        // This shows the server the level that a hello must name.
        server.advance(Duration::ZERO, &referee.streamer.level(stage));
        let folder = tokens::folder(options, listener.address().port())?;
        let lifetime = Duration::from_secs_f64(options.wait + options.seconds);
        Ok(Self {
            stock: Stock::new(folder, listener.issuer().clone(), lifetime)?,
            refilled: Instant::now(),
            gateway: Gateway::new(listener),
            server,
            joined: Vec::new(),
            stage,
            referee,
            recording,
            interrupt,
            quiet_from: setup.quiet_from,
            end,
            departed: 0,
            finished: 0,
        })
    }

    fn play_out(&mut self, limit: Duration) -> Result<()> {
        let started = Instant::now();
        while self.departed < self.joined.len() && started.elapsed() < limit {
            self.run_frame(started.elapsed())?;
        }
        Ok(())
    }

    fn run_frame(&mut self, now: Duration) -> Result<()> {
        self.interrupt.check()?;
        if self.refilled.elapsed() > REFILL_INTERVAL {
            self.refilled = Instant::now();
            // Those who are playing need no tokens, so the match goes on without.
            _ = self.stock.refill();
        }
        self.gateway.deliver(&mut self.server, now);
        while self.server.step_if_due(now, &self.referee.streamer.level(self.stage)) {
            self.referee.review(&mut self.server, self.stage)?;
        }
        self.recording.append(&mut self.server);
        // The last goodbyes go before the news of them can end the match.
        self.gateway.transmit(&mut self.server);
        while let Some(event) = self.gateway.poll_event(&mut self.server) {
            match event {
                GatewayEvent::Joined { player, peer } => self.admit(player, peer)?,
                GatewayEvent::Left { player, cause, .. } => {
                    let place = self.joined.iter().take_while(|&&it| it != player).count();
                    tell(&format!("player {}: {cause}", place + 1));
                    self.departed += 1;
                    let is_over = !self.quiet_from.is_after(self.server.tick());
                    self.finished += usize::from(is_over && cause == Disconnect::ByClient);
                }
            }
        }
        sleep(FRAME);
        Ok(())
    }

    fn admit(&mut self, player: u64, peer: PeerId) -> Result<()> {
        let Some(&body) = self.referee.players().get(self.joined.len()) else {
            self.gateway.turn_away(&mut self.server, peer);
            return Ok(());
        };
        self.joined.push(player);
        if let Some(address) = self.gateway.listener().address_of(player) {
            tell(&format!("player {}: joined from {address}", self.joined.len()));
        }
        self.server.assign(peer, Some(body))?;
        let start = self.server.world().body(body)?.position();
        let (game, quiet_from, end) = (G::NAME.to_owned(), self.quiet_from, self.end);
        let schedule = serde_json::to_vec(&Schedule { game, quiet_from, end, start })?;
        // It fails only if the client has already left, which the next event tells.
        _ = self.server.send_message(peer, &schedule);
        Ok(())
    }
}
