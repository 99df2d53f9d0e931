//! An engine with its own entities and parry's collision, which takes only backspin's parts.
//!
//! Two players ram each other across a bad link, while an AI patrols between pillars and drones circle. The server's
//! recording is then played again. `docs/own-engine.md` goes through it.

mod client;
mod collision;
mod game;
mod server;

use std::process::ExitCode;
use std::time::Duration;

use backspin::math::{WorldPose, max};
use backspin::net::{Link, LinkConfig};
use backspin::replay::{Recording, StatePlayback};
use clap::Parser;
use serde::Serialize;

use client::Player;
use game::{IDENTITY, PLAYERS, Result, Rules, State, drone};
use server::Host;

const FRAME: Duration = Duration::from_micros(6944);
/// After the match the players let go for this long, so that nothing is left to guess.
const SETTLING: Duration = Duration::from_secs(4);

/// Plays a match of two players and an AI on parry's collision, across a simulated link.
#[derive(Parser)]
struct Options {
    /// The round trip, in milliseconds.
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u64).range(..=1000))]
    rtt: u64,
    /// The percentage of datagrams that is lost each way.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(..=50))]
    loss: u8,
    /// How long the players play.
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u64).range(..=3600))]
    seconds: u64,
    /// Chooses which datagrams are lost.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Prints the result as JSON.
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    /// Each client's last prediction was the server's state to the bit, and so was the end of the replay.
    converged: bool,
    player_hits: u32,
    corrections: u32,
    /// Of any ball on either client, before it is smoothed.
    largest_correction_m: f32,
    /// The furthest that a ball was drawn from where the frame before had drawn it.
    largest_drawn_step_m: f32,
    /// The furthest that a drone was drawn from its true path.
    largest_interpolation_error_m: f32,
    recording_bytes: usize,
}

fn play(options: &Options) -> Result<Report> {
    let link = |number: usize| {
        let config = LinkConfig::new().with_delay(Duration::from_millis(options.rtt) / 2);
        let seed = options.seed.wrapping_mul(4).wrapping_add(number as u64);
        Link::new(config.with_loss(f32::from(options.loss) / 100.0).with_seed(seed))
    };
    let (mut up, mut down) = ([link(0)?, link(1)?], [link(2)?, link(3)?]);
    let (mut host, mut players) = (Host::new()?, [Player::new(0)?, Player::new(1)?]);
    let (mut report, mut drawn) = (Report::default(), [None; PLAYERS]);
    let (whistle, mut now) = (Duration::from_secs(options.seconds), Duration::ZERO);
    let mut predictions = [None, None];
    while now < whistle + SETTLING {
        for (index, link) in up.iter_mut().enumerate() {
            while let Some(datagram) = link.receive(now) {
                host.receive(now, index, datagram);
            }
        }
        host.frame(now, |index, datagram| down[index].send(now, datagram))?;
        for (index, player) in players.iter_mut().enumerate() {
            while let Some(datagram) = down[index].receive(now) {
                player.receive(now, datagram);
            }
            player.frame(now, now < whistle, |datagram| up[index].send(now, datagram))?;
            report.watch(player, now, &mut drawn[index]);
            if now < whistle + SETTLING / 2 {
                predictions[index] = player.predictor.tick().zip(player.predictor.state().cloned());
            }
        }
        now += FRAME;
    }

    let (last, recording) = (host.state.clone(), host.finish()?);
    report.recording_bytes = recording.len();
    let (mut playback, mut rules) =
        (StatePlayback::new(Recording::open(recording)?, IDENTITY)?, Rules::new()?);
    let mut true_predictions = 0;
    // A tick that fails leaves another state than the recorded one, which the playback reports.
    while playback.step(|state: &mut State, inputs, _| _ = rules.tick(state, *inputs))? {
        let is_true =
            |(tick, state): &&(_, State)| *tick == playback.tick() && state == playback.state();
        true_predictions += predictions.iter().flatten().filter(is_true).count();
    }
    report.converged = true_predictions == PLAYERS && *playback.state() == last;
    report.player_hits = last.player_hits;
    for player in &players {
        report.corrections += player.corrections;
        report.largest_correction_m = max(report.largest_correction_m, player.largest_correction);
    }
    Ok(report)
}

impl Report {
    /// Measures what a player's frame shows. `last` is where the one before showed the balls.
    fn watch(
        &mut self,
        player: &Player,
        now: Duration,
        last: &mut Option<[WorldPose; PLAYERS + 1]>,
    ) {
        let balls = player.drawn_balls(now);
        for (old, new) in last.iter().flatten().zip(balls.iter().flatten()) {
            self.largest_drawn_step_m =
                max(self.largest_drawn_step_m, old.position.distance(new.position));
        }
        *last = balls;
        // A drone that has only just entered stands still until the picture has caught up with it.
        let is_moving =
            |&id: &u32| player.replica.velocity(id, now).is_some_and(|it| it.length() > 0.0);
        for id in player.replica.entities().filter(is_moving) {
            if let Some((time, pose)) =
                player.replica.timeline().time(now).zip(player.replica.pose(id, now))
            {
                let [from, to] = [0, 1].map(|ahead| drone(id, time.tick() + ahead).position);
                let error =
                    pose.position.distance(from.lerp(to, time.ticks_since(time.tick().into())));
                self.largest_interpolation_error_m = max(self.largest_interpolation_error_m, error);
            }
        }
    }
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let report = play(&options)?;
    if options.json {
        println!("{}", serde_json::to_string_pretty(&report)?);
    } else {
        let Report { player_hits, corrections, largest_correction_m: largest, .. } = report;
        let outcome = if report.converged { "converged" } else { "did not converge" };
        println!(
            "parry: {outcome}; {player_hits} hits; {corrections} corrections, of at most {largest:.3} m"
        );
    }
    Ok(if report.converged { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[test]
fn a_short_match_converges_with_hits_and_small_corrections() -> Result {
    let report = play(&Options::parse_from(["parry-host", "--seconds", "3"]))?;
    assert!(report.converged && report.player_hits > 0 && report.largest_correction_m < 0.1);
    assert!(report.largest_interpolation_error_m < 0.02 && report.largest_drawn_step_m < 0.1);
    Ok(())
}
