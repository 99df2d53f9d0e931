//! The result of a match, as a table or as JSON.

use std::fmt;
use std::time::Duration;

use backspin::net::ClientStats;
use serde::Serialize;

use super::options::{GameName, Options};
use crate::Sample;
use crate::host::stage::Stage;
use crate::host::{Census, Match, Seat, Streamer};

/// A client has converged if snapshots came in this much time at the end, and none corrected it.
const JUDGED_TIME: Duration = Duration::from_millis(500);

#[derive(Serialize)]
pub(super) struct Report {
    pub(super) game: &'static str,
    pub(super) level: String,
    pub(super) origin: [f64; 3],
    pub(super) seed: u64,
    pub(super) rtt_ms: f64,
    pub(super) jitter_ms: f64,
    pub(super) loss_percent: f64,
    pub(super) budget_kbit_s: u32,
    pub(super) seconds: f64,
    pub(super) ticks: u32,
    pub(super) converged: bool,
    /// In hexadecimal, as many JSON readers round numbers above 2⁵³.
    pub(super) digest: String,
    pub(super) corrections: u64,
    pub(super) player_hits: u64,
    pub(super) enemies: u16,
    pub(super) enemy_hits: u64,
    pub(super) shot_hits: u64,
    pub(super) debris: u64,
    /// Of each ship, in the game that has ships.
    pub(super) modules: Option<usize>,
    pub(super) crates: u16,
    pub(super) analog: bool,
    pub(super) respawns: u64,
    pub(super) predicted_share: f64,
    pub(super) wrong_hashes: u64,
    /// In bytes, either way.
    pub(super) largest_datagram: usize,
    /// Of the client that received most.
    pub(super) down_kbit_s: f64,
    /// In a level that streams.
    pub(super) chunks: Option<ChunkReport>,
    pub(super) clients: Vec<ClientReport>,
}

/// How many times a chunk came and went, on the server and on all the clients together.
#[derive(Serialize)]
pub(super) struct ChunkReport {
    server_loaded: u64,
    server_dropped: u64,
    clients_loaded: u64,
    clients_dropped: u64,
}

impl ChunkReport {
    fn new<G: Sample>(game: &Match<G>) -> Self {
        let clients = game.seats.iter().map(|seat| &seat.streamer);
        Self {
            server_loaded: game.referee.streamer.loads(),
            server_dropped: game.referee.streamer.drops(),
            clients_loaded: clients.clone().map(Streamer::loads).sum(),
            clients_dropped: clients.map(Streamer::drops).sum(),
        }
    }
}

#[derive(Serialize)]
pub(super) struct ClientReport {
    pub(super) converged: bool,
    /// No snapshot came in the judged time.
    #[serde(skip)]
    pub(super) is_starved: bool,
    pub(super) ping_ms: f64,
    pub(super) approvals: u64,
    pub(super) corrections: u64,
    pub(super) largest_correction_m: f32,
    pub(super) ticks_replayed: u64,
    pub(super) wrong_hashes: u64,
    pub(super) down_kbit_s: f64,
    pub(super) up_kbit_s: f64,
}

impl ClientReport {
    /// How a client fared in a match that ended at `end`.
    pub(super) fn new(stats: &ClientStats, end: Duration) -> Self {
        let is_late = |time: Option<Duration>| time.is_some_and(|time| time + JUDGED_TIME >= end);
        let kbit_s = |bytes: u64| bytes as f64 * 8.0 / 1e3 / end.as_secs_f64();
        Self {
            converged: is_late(stats.last_snapshot) && !is_late(stats.last_correction),
            is_starved: !is_late(stats.last_snapshot),
            ping_ms: stats.ping.as_secs_f64() * 1e3,
            approvals: stats.approvals,
            corrections: stats.corrections,
            largest_correction_m: stats.largest_correction,
            ticks_replayed: stats.ticks_replayed,
            wrong_hashes: stats.wrong_hashes,
            down_kbit_s: kbit_s(stats.bytes_received),
            up_kbit_s: kbit_s(stats.bytes_sent),
        }
    }
}

impl Report {
    pub(super) fn new<G: Sample>(game: &Match<G>, stage: &Stage, options: &Options) -> Self {
        let fare = |seat: &Seat<G>| ClientReport::new(&seat.client.stats(), game.now());
        let clients: Vec<_> = game.seats.iter().map(fare).collect();
        Self {
            game: G::NAME,
            level: stage.name.clone(),
            origin: options.origin.to_array(),
            seed: options.seed,
            rtt_ms: options.rtt,
            jitter_ms: options.jitter,
            loss_percent: options.loss,
            budget_kbit_s: options.budget,
            seconds: options.seconds,
            ticks: game.server.tick().0,
            converged: clients.iter().all(|client| client.converged),
            digest: format!("{:016x}", game.server.digest()),
            corrections: clients.iter().map(|client| client.corrections).sum(),
            player_hits: game.referee.player_hits,
            enemies: options.enemies,
            enemy_hits: game.referee.enemy_hits,
            shot_hits: game.referee.shot_hits,
            debris: game.referee.debris,
            modules: matches!(options.game, GameName::Ships)
                .then(|| game.server.game().player_parts()),
            crates: options.crates,
            analog: options.analog,
            respawns: game.referee.respawns,
            predicted_share: game.census.predicted_share(),
            wrong_hashes: clients.iter().map(|client| client.wrong_hashes).sum(),
            largest_datagram: game.seats.iter().map(|it| it.largest_datagram).max().unwrap_or(0),
            down_kbit_s: clients.iter().map(|client| client.down_kbit_s).fold(0.0, f64::max),
            chunks: stage.is_streamed().then(|| ChunkReport::new(game)),
            clients,
        }
    }

    pub(super) fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }

    /// Who played what, and where.
    pub(super) fn title(&self) -> String {
        let players = counted(self.clients.len() as u64, "player");
        let enemies = match self.enemies {
            0 => String::new(),
            1 => " and 1 enemy".to_owned(),
            many => format!(" and {many} enemies"),
        };
        format!("{} on {}: {players}{enemies} for {} s", self.game, self.level, self.seconds)
    }

    /// What decided the course of the match.
    pub(super) fn conditions(&self) -> String {
        let Self { rtt_ms, jitter_ms, loss_percent, seed, .. } = self;
        format!("{rtt_ms} ms round trip, {jitter_ms} ms jitter, {loss_percent}% loss, seed {seed}")
    }

    fn verdict(&self) -> String {
        if self.converged {
            return "converged: in the last half second every client matched the server bit for bit"
                .to_owned();
        }
        let failed = self.clients.iter().filter(|client| !client.converged);
        let starved = failed.clone().filter(|client| client.is_starved).count();
        let causes = [(failed.count() - starved, "had a correction"), (starved, "got no snapshot")];
        let causes = causes.iter().filter(|(clients, _)| *clients > 0);
        let causes: Vec<_> =
            causes.map(|(n, cause)| format!("{} {cause}", counted(*n as u64, "client"))).collect();
        format!("NOT converged: in the last half second {}", causes.join(" and "))
    }
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}\n", self.title(), self.conditions())?;
        writeln!(
            f,
            "          ping                             largest      ticks     down       up"
        )?;
        writeln!(
            f,
            "client      ms  approvals  corrections  correction   replayed   kbit/s   kbit/s"
        )?;
        for (number, client) in (1..).zip(&self.clients) {
            writeln!(
                f,
                "{number:>6} {:>7.0} {:>10} {:>12} {:>9.3} m {:>10} {:>8.1} {:>8.1}{}",
                client.ping_ms,
                client.approvals,
                client.corrections,
                client.largest_correction_m,
                client.ticks_replayed,
                client.down_kbit_s,
                client.up_kbit_s,
                if client.converged { "" } else { "  not converged" },
            )?;
        }
        let (hits, respawns) =
            (counted(self.player_hits, "hit"), counted(self.respawns, "respawn"));
        let Self { ticks, digest, .. } = self;
        write!(f, "\n{ticks} ticks, {hits} between players, ")?;
        if self.enemies > 0 {
            write!(f, "{} with enemies, ", self.enemy_hits)?;
        }
        if self.modules.is_some() {
            write!(
                f,
                "{} by shots, {} of debris, ",
                self.shot_hits,
                counted(self.debris, "piece")
            )?;
        }
        writeln!(f, "{respawns}, digest {digest}")?;
        let (share, range) = (100.0 * self.predicted_share, Census::RANGE);
        let Self { wrong_hashes, largest_datagram, .. } = self;
        writeln!(
            f,
            "{share:.1}% predicted within {range} m, {wrong_hashes} wrong hashes, \
             datagrams of up to {largest_datagram} bytes"
        )?;
        if let Some(chunks) = &self.chunks {
            writeln!(
                f,
                "the server loaded {} chunks and dropped {}; the clients loaded {} and dropped {}",
                chunks.server_loaded,
                chunks.server_dropped,
                chunks.clients_loaded,
                chunks.clients_dropped
            )?;
        }
        f.write_str(&self.verdict())
    }
}
