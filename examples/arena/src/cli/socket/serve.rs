//! The server's process.

use std::net::{SocketAddr, UdpSocket};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use backspin::Tick;
use backspin::net::{Disconnect, MAX_DATAGRAM, Server, ServerEvent};
use serde_json::json;

use super::door::Door;
use super::{FRAME, OVERTIME, Schedule, or_lost, receive};
use crate::Sample;
use crate::cli::interrupt::Interrupt;
use crate::cli::options::Options;
use crate::cli::record::RecordingFile;
use crate::cli::{print, tell};
use crate::host::stage::Stage;
use crate::host::{Referee, capacity};

struct Host<'a, G: Sample> {
    socket: UdpSocket,
    server: Server<'static, G>,
    door: Door<G>,
    stage: &'a Stage,
    referee: Referee<G>,
    recording: RecordingFile,
    interrupt: Interrupt,
    /// Each player's address, once it has joined.
    addresses: Vec<Option<SocketAddr>>,
    quiet_from: Tick,
    end: Tick,
    departed: usize,
    /// Those that left of their own accord.
    finished: usize,
    refused_datagrams: u64,
}

/// Runs a match, which starts when its first player joins. Returns whether all who joined finished.
pub(in crate::cli) fn serve<G: Sample>(game: G, stage: &Stage, options: &Options) -> Result<bool> {
    let mut host = Host::new(game, stage, options)?;
    tell(&format!("listening on {}", host.socket.local_addr()?));

    let opened = Instant::now();
    while host.joined() == 0 {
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

    let (joined, Host { finished, refused_datagrams, .. }) = (host.joined(), &host);
    let (game, ticks) = (G::NAME, host.server.tick().0);
    print(&if options.output.json {
        json!({ "game": game, "ticks": ticks, "joined": joined, "finished": finished,
                "refused_datagrams": refused_datagrams,
                "recording_failure": host.recording.failure() })
        .to_string()
    } else {
        format!("{game}: {ticks} ticks, {joined} joined, {finished} finished")
    })?;
    Ok(*finished == joined)
}

impl<'a, G: Sample> Host<'a, G> {
    fn new(game: G, stage: &'a Stage, options: &Options) -> Result<Self> {
        let address = options.address;
        let socket = UdpSocket::bind(address).with_context(|| format!("cannot bind {address}"))?;
        socket.set_nonblocking(true)?;
        let (setup, end) = (options.setup(&game), options.end(&game));
        // A place is kept for the whole match, so that its player can join late.
        let timeout = Duration::from_secs_f64(options.seconds) + OVERTIME;
        let config = setup.server_config(&game, stage).with_timeout(timeout);
        let capacity = capacity(&game, setup.players, setup.enemies + setup.crates);
        let door = Door::new(game.clone(), stage)?;
        let mut server = Server::new(game, config, capacity)?;
        let referee = Referee::new(&mut server, stage, &setup)?;
        let (outputs, interrupt) = (options.outputs(stage)?, Interrupt::catch()?);
        let recording =
            RecordingFile::start(outputs.record, &mut server, stage, &referee.streamer, options)?;
        // This shows the server the level that a hello must name.
        server.advance(Duration::ZERO, &referee.streamer.level(stage));
        Ok(Self {
            socket,
            server,
            door,
            addresses: vec![None; referee.peers.len()],
            stage,
            referee,
            recording,
            interrupt,
            quiet_from: setup.quiet_from,
            end,
            departed: 0,
            finished: 0,
            refused_datagrams: 0,
        })
    }

    fn joined(&self) -> usize {
        self.addresses.iter().flatten().count()
    }

    fn play_out(&mut self, limit: Duration) -> Result<()> {
        let started = Instant::now();
        while self.departed < self.joined() && started.elapsed() < limit {
            self.run_frame(started.elapsed())?;
        }
        Ok(())
    }

    fn run_frame(&mut self, now: Duration) -> Result<()> {
        self.interrupt.check()?;
        receive(&self.socket.try_clone()?, |sender, datagram| self.take(now, sender, datagram))?;
        while self.server.step_if_due(now, &self.referee.streamer.level(self.stage)) {
            self.referee.review(&mut self.server, self.stage)?;
        }
        self.recording.append(&mut self.server);
        // The last goodbyes go before the news of them can end the match.
        self.transmit()?;
        while let Some(event) = self.server.poll_event() {
            if let ServerEvent::Disconnected(peer, cause) = event
                && self.addresses[peer.index()].is_some()
            {
                tell(&format!("player {}: {cause}", peer.index() + 1));
                if cause == Disconnect::Restarted {
                    self.replace_peer(peer.index())?;
                } else {
                    self.departed += 1;
                    self.finished += usize::from(cause == Disconnect::ByClient);
                }
            }
        }
        sleep(FRAME);
        Ok(())
    }

    fn take(&mut self, now: Duration, sender: SocketAddr, datagram: &[u8]) -> Result<()> {
        let place_of = |wanted| self.addresses.iter().position(|&address| address == wanted);
        let (known, free) = (place_of(Some(sender)), place_of(None));
        let player = match (known, free) {
            (Some(player), _) => player,
            (None, _) => {
                let may_enter = self.door.answer(&self.socket, sender, datagram, free.is_some())?;
                let Some(player) = free.filter(|_| may_enter) else {
                    self.refused_datagrams += 1;
                    return Ok(());
                };
                tell(&format!("player {}: joined from {sender}", player + 1));
                self.addresses[player] = Some(sender);
                self.send_schedule(player)?;
                player
            }
        };
        let outcome = self.server.handle_packet(now, self.referee.peers[player], datagram);
        self.refused_datagrams += u64::from(outcome.is_err());
        Ok(())
    }

    /// Gives a player's body to the new client at its address.
    fn replace_peer(&mut self, player: usize) -> Result<()> {
        self.server.remove_peer(self.referee.peers[player])?;
        let peer = self.server.add_peer()?;
        self.server.assign(peer, Some(self.referee.players()[player]))?;
        self.referee.peers[player] = peer;
        self.send_schedule(player)
    }

    fn send_schedule(&mut self, player: usize) -> Result<()> {
        let start = self.server.world().body(self.referee.players()[player])?.position();
        let (game, quiet_from, end) = (G::NAME.to_owned(), self.quiet_from, self.end);
        let schedule = serde_json::to_vec(&Schedule { game, quiet_from, end, start })?;
        Ok(self.server.send_message(self.referee.peers[player], &schedule)?)
    }

    fn transmit(&mut self) -> Result<()> {
        let mut buffer = [0; MAX_DATAGRAM];
        while let Some((peer, datagram)) = self.server.poll_transmit(&mut buffer) {
            if let Some(address) = self.addresses[peer.index()] {
                or_lost(self.socket.send_to(datagram, address))?;
            }
        }
        Ok(())
    }
}
