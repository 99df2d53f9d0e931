//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use backspin::Tick;
use backspin::math::Position;
use backspin::net::{LinkConfig, MAX_DATAGRAM};
use clap::builder::TypedValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum};

use super::origin;
use super::outputs::{OutputOptions, Outputs};
use crate::Sample;
use crate::host::Setup;
use crate::host::stage::{Stage, Up};
use crate::ships::Blueprint;
use crate::ships::Ships;

/// For this long at the end, nobody gives input and nobody respawns.
pub(super) const QUIET_SECONDS: u32 = 2;
const MAX_PLAYERS: u16 = 1000;
/// Of enemies, and of crates.
const MAX_OTHERS: u16 = 1000;
pub(super) const MAX_SECONDS: f64 = 3600.0;
/// In milliseconds. On a slower link, the quiet end of a match is too short to tell anything.
const MAX_RTT: f64 = 1000.0;
const MAX_JITTER: f64 = 500.0;
/// In kbit/s: the least that a server takes.
const MIN_BUDGET: u32 = 16;
/// In bytes: the least that a server takes.
const MIN_MTU: usize = 512;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum GameName {
    Pinball,
    Ships,
    Skate,
    Race,
    Party,
    Crowd,
    Open,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum Side {
    /// Run the server, which starts the match when the first player joins
    Serve,
    /// Play one bot, with the server's --game, --origin and level
    Join,
}

/// Plays a match between bots across a simulated network, and checks that every client ends bit
/// for bit where the server does.
#[derive(Clone, Debug, Parser)]
#[command(name = "arena", allow_negative_numbers = true, args_override_self = true)]
#[command(after_help = "Exits with 0 if the match converged, 1 if it did not, and 2 on an error.")]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub(super) struct Options {
    #[command(subcommand)]
    pub(super) command: Option<Command>,
    /// Be one side of a match over UDP, in place of simulating all of it
    #[arg(value_enum, conflicts_with_all = ["rtt", "jitter", "loss", "plot", "trace"])]
    pub(super) side: Option<Side>,
    /// The game to play
    #[arg(long, value_enum, ignore_case = true, default_value_t = GameName::Pinball)]
    pub(super) game: GameName,
    /// How many bots play, each on its own client
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = players)]
    pub(super) players: u16,
    /// How many AI enemies the server drives at the players
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = others)]
    pub(super) enemies: u16,
    /// How many loose crates lie about, in pinball, skate or race; in party, more barrels
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = others)]
    pub(super) crates: u16,
    /// How many modules each ship has, in ships: from 14 to 512 [default: 14]
    #[arg(long = "modules", value_name = "N", value_parser = ships)]
    pub(super) ships: Option<Ships>,
    /// Move both axes of each bot's stick on every tick, as a thumb does
    #[arg(long)]
    pub(super) analog: bool,
    /// The length of the match in simulated time; nobody gives input in the last 2 s
    #[arg(long, value_name = "S", default_value_t = 20.0, value_parser = seconds())]
    pub(super) seconds: f64,
    /// Decides the bots' choices and the network's faults
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = seed)]
    pub(super) seed: u64,
    /// Hold the whole match at this place, in metres from the world's origin
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = origin::parse)]
    #[arg(allow_hyphen_values = true)]
    pub(super) origin: Position,

    /// The mean round trip
    #[arg(long, value_name = "MS", default_value_t = 200.0, help_heading = "Network")]
    #[arg(value_parser = milliseconds(MAX_RTT))]
    pub(super) rtt: f64,
    /// Each datagram is early or late by up to this much
    #[arg(long, value_name = "MS", default_value_t = 10.0, help_heading = "Network")]
    #[arg(value_parser = milliseconds(MAX_JITTER))]
    pub(super) jitter: f64,
    /// The share of datagrams lost in each direction
    #[arg(long, value_name = "PERCENT", default_value_t = 2.0, help_heading = "Network")]
    #[arg(value_parser = percent())]
    pub(super) loss: f64,
    /// The most that the server sends each client
    #[arg(long, value_name = "KBIT_S", default_value_t = 256, help_heading = "Network")]
    #[arg(value_parser = budget)]
    pub(super) budget: u32,
    /// The longest datagram that the transport carries
    #[arg(long, value_name = "BYTES", default_value_t = MAX_DATAGRAM, help_heading = "Network")]
    #[arg(value_parser = mtu)]
    pub(super) mtu: usize,

    /// The server's address; with port 0, serve takes any that is free
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:47800")]
    #[arg(requires = "side", help_heading = "Serve and join")]
    pub(super) address: SocketAddr,
    /// How long to wait for the first player, or for the server's answer
    #[arg(long, value_name = "S", default_value_t = 60.0, value_parser = wait())]
    #[arg(requires = "side", help_heading = "Serve and join")]
    pub(super) wait: f64,
    /// Where serve keeps connect tokens, and join takes one [default: ~/.backspin/arena-PORT]
    #[arg(long, value_name = "FOLDER", requires = "side", help_heading = "Serve and join")]
    pub(super) tokens: Option<PathBuf>,
    /// For join on another machine: one of the files from the server's folder of tokens
    #[arg(long, value_name = "FILE", conflicts_with = "tokens")]
    #[arg(requires = "side", help_heading = "Serve and join")]
    pub(super) token: Option<PathBuf>,

    #[command(flatten)]
    pub(super) level: LevelOptions,
    #[command(flatten)]
    pub(super) output: OutputOptions,
    /// Record the match, for `arena replay`
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub(super) record: Option<PathBuf>,
}

#[derive(Clone, Debug, Subcommand)]
pub(super) enum Command {
    /// Simulate a recording again, and check that every tick gives the recorded bits
    #[command(allow_negative_numbers = true, args_override_self = true)]
    #[command(
        after_help = "The mesh's --up and --scale are taken from the recording, unless given.\n\
        Exits with 0 if it is verified, 1 if it is damaged or does not match, and 2 on an error."
    )]
    Replay(ReplayOptions),
}

#[derive(Clone, Debug, Args)]
pub(super) struct ReplayOptions {
    /// What --record wrote
    pub(super) file: PathBuf,
    #[command(flatten)]
    pub(super) level: LevelOptions,
    #[command(flatten)]
    pub(super) output: OutputOptions,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Level")]
pub(super) struct LevelOptions {
    /// A glTF, GLB or OBJ file to play on, in place of the game's built-in level
    #[arg(id = "level", long, value_name = "FILE")]
    pub(super) path: Option<PathBuf>,
    /// The mesh's vertical axis; with z, (x, y, z) becomes (x, z, -y) [default: y]
    #[arg(long, value_enum, ignore_case = true, requires = "level")]
    pub(super) up: Option<Up>,
    /// Metres per unit of the mesh, such as 0.01 for centimetres [default: 1]
    #[arg(long, value_name = "F", requires = "level", value_parser = scale())]
    pub(super) scale: Option<f64>,
}

impl LevelOptions {
    /// The level, with room for `players`.
    pub(super) fn stage<G: Sample>(&self, game: &G, players: usize) -> anyhow::Result<Stage> {
        let Some(path) = &self.path else { return Stage::built_in(game, players) };
        let is_streamed = game.chunks().next().is_some();
        ensure!(
            !is_streamed,
            "{} streams its own level, and takes no --level; try --game crowd",
            G::NAME
        );
        let (up, scale) = (self.up.unwrap_or(Up::Y), self.scale.unwrap_or(1.0));
        Stage::load(path, up, scale, game.player_radius(), players)
            .with_context(|| format!("cannot play on {}", path.display()))
    }
}

impl Options {
    /// Checks the files that the match will write.
    pub(super) fn outputs(&self, stage: &Stage) -> anyhow::Result<Outputs> {
        Outputs::check(
            &[("--level", self.level.path.as_ref())],
            stage,
            &self.output,
            self.record.as_ref(),
        )
    }

    /// The tick at which the match ends.
    pub(super) fn end(&self, game: &impl Sample) -> Tick {
        Tick((self.seconds * f64::from(game.world_config().tick_rate())).round() as u32)
    }

    pub(super) fn setup(&self, game: &impl Sample) -> Setup {
        let milliseconds = |ms: f64| Duration::from_secs_f64(ms / 1e3);
        let link = LinkConfig::new()
            .with_delay(milliseconds(self.rtt / 2.0))
            .with_jitter(milliseconds(self.jitter))
            .with_loss((self.loss / 100.0) as f32);
        Setup {
            players: self.players.into(),
            enemies: self.enemies.into(),
            crates: self.crates.into(),
            is_analog: self.analog,
            seed: self.seed,
            link,
            budget: self.budget,
            max_datagram: self.mtu,
            quiet_from: self.end(game) - QUIET_SECONDS * u32::from(game.world_config().tick_rate()),
        }
    }
}

fn players(text: &str) -> Result<u16, String> {
    let count = text.parse().ok().filter(|count| (1..=MAX_PLAYERS).contains(count));
    count.ok_or_else(|| format!("must be a whole number from 1 to {MAX_PLAYERS}"))
}

fn others(text: &str) -> Result<u16, String> {
    let count = text.parse().ok().filter(|&count| count <= MAX_OTHERS);
    count.ok_or_else(|| format!("must be a whole number from 0 to {MAX_OTHERS}"))
}

fn ships(text: &str) -> Result<Ships, String> {
    let ships = text.parse().ok().and_then(Ships::with_modules);
    let (least, most) = (Blueprint::MIN_MODULES, Blueprint::MAX_MODULES);
    ships
        .ok_or_else(|| format!("a ship must have a whole number of modules from {least} to {most}"))
}

/// No datagram is longer than [`MAX_DATAGRAM`], so a transport that carries more changes nothing.
fn mtu(text: &str) -> Result<usize, String> {
    let bytes = text.parse().ok().filter(|&bytes: &usize| bytes >= MIN_MTU);
    let bytes =
        bytes.ok_or_else(|| format!("must be a whole number of bytes from {MIN_MTU} up"))?;
    Ok(bytes.min(MAX_DATAGRAM))
}

fn budget(text: &str) -> Result<u32, String> {
    let kbit_s = text.parse().ok().filter(|&kbit_s| kbit_s >= MIN_BUDGET);
    kbit_s.ok_or_else(|| {
        format!("must be a whole number of kbit/s from {MIN_BUDGET} to {}", u32::MAX)
    })
}

fn wait() -> impl TypedValueParser<Value = f64> {
    let requirement = format!("of seconds above 0 and at most {MAX_SECONDS}");
    number("s", requirement, |seconds| seconds > 0.0 && seconds <= MAX_SECONDS)
}

fn seed(text: &str) -> Result<u64, String> {
    text.parse().map_err(|_| format!("must be a whole number from 0 to {}", u64::MAX))
}

/// Accepts a finite number that is `allowed`, with or without its `unit`.
fn number(
    unit: &'static str,
    requirement: String,
    allowed: impl Fn(f64) -> bool + Clone + Send + Sync + 'static,
) -> impl TypedValueParser<Value = f64> {
    move |text: &str| {
        let value = text.strip_suffix(unit).unwrap_or(text).trim().parse::<f64>().ok();
        let value = value.filter(|&value| value.is_finite() && allowed(value));
        // Adding zero turns -0 into 0.
        value.map(|value| value + 0.0).ok_or_else(|| format!("must be a number {requirement}"))
    }
}

fn seconds() -> impl TypedValueParser<Value = f64> {
    let requirement = format!(
        "of seconds above {QUIET_SECONDS} and at most {MAX_SECONDS}, \
         as nobody plays in the last {QUIET_SECONDS}"
    );
    number("s", requirement, |seconds| seconds > QUIET_SECONDS.into() && seconds <= MAX_SECONDS)
}

fn milliseconds(max: f64) -> impl TypedValueParser<Value = f64> {
    number("ms", format!("of milliseconds from 0 to {max}"), move |ms| (0.0..=max).contains(&ms))
}

fn percent() -> impl TypedValueParser<Value = f64> {
    let requirement = "from 0 to below 100, at which no datagram would arrive";
    number("%", requirement.to_owned(), |percent| (0.0..100.0).contains(&percent))
}

fn scale() -> impl TypedValueParser<Value = f64> {
    number("", "above 0".to_owned(), |scale| scale > 0.0)
}
