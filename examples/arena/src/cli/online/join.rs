//! A player's process.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use backspin::Tick;
use backspin::math::Rng;
use backspin::net::LinkConfig;
use backspin_transport::{Connection, Ending};

use super::schedule::{FRAME, OVERTIME, Schedule};
use super::tokens;
use crate::Sample;
use crate::cli::console::print;
use crate::cli::options::{MAX_SECONDS, Options};
use crate::cli::report::ClientReport;
use crate::host::stage::Stage;
use crate::host::{Seat, Setup, capacity};

/// The client has room for this many players, enemies and crates, since it is not told how many there are,
/// nor how large.
const ROOM: usize = 256;

/// Plays a bot until the end of the server's match. Returns whether its client converged.
pub(in crate::cli) fn join<G: Sample>(game: G, stage: &Stage, options: &Options) -> Result<bool> {
    play(game, stage, options).with_context(|| format!("cannot play at {}", options.address))
}

/// Waits for a token and for a server that answers to it, so the two programs may start in either order.
fn connect(options: &Options) -> Result<Connection> {
    let (started, wait) = (Instant::now(), options.wait);
    let is_patient = || started.elapsed().as_secs_f64() < wait;
    let read = |file: &PathBuf| tokens::read(file).with_context(|| file.display().to_string());
    let mut token = options.token.as_ref().map(read).transpose()?;
    loop {
        let Some(held) = &token else {
            let folder = tokens::folder(options, options.address.port())?;
            let place = folder.display();
            token = tokens::take(&folder)
                .with_context(|| format!("cannot take a token from {place}"))?;
            ensure!(
                token.is_some() || is_patient(),
                "no answer in {wait} s: no server has put a token in {place}; for one on another machine, give --token"
            );
            sleep(10 * FRAME);
            continue;
        };
        let mut connection = Connection::open(options.address, held)?;
        while connection.ending().is_none() && !connection.has_presented_token() {
            ensure!(is_patient(), "no answer in {wait} s");
            connection.receive().for_each(drop);
            sleep(FRAME);
        }
        match connection.ending() {
            None => return Ok(connection),
            Some(Ending::TimedOut) => {}
            // A server that was killed has left its tokens behind.
            Some(Ending::OtherServer) if options.token.is_none() && is_patient() => token = None,
            Some(ending) => bail!(ending),
        }
    }
}

fn play<G: Sample>(game: G, stage: &Stage, options: &Options) -> Result<bool> {
    // The real link brings its own delay and loss.
    let plain = Setup { link: LinkConfig::new(), quiet_from: Tick(0), ..options.setup(&game) };
    let capacity = capacity(&game, ROOM, 0).with_parts(2 * ROOM * G::MAX_PARTS);
    let mut rng = Rng::new(options.seed);
    let mut seat = Seat::new(game, stage, 0, capacity, &plain, &mut rng)?;
    let connection = &mut connect(options)?;

    let (started, limit) = (Instant::now(), Duration::from_secs_f64(MAX_SECONDS) + OVERTIME);
    let mut end = None;
    while !end.is_some_and(|end| seat.client.tick().is_after(end)) {
        let now = started.elapsed();
        ensure!(
            end.is_some() || now.as_secs_f64() < options.wait,
            "no answer in {} s",
            options.wait
        );
        ensure!(now < limit, "the match did not end");
        connection.deliver(&mut seat.client, now);
        if let Some(message) = seat.client.poll_message(&mut [0; backspin::net::MAX_MESSAGE_LEN]) {
            let schedule: Schedule = serde_json::from_slice(message).context("a bad schedule")?;
            ensure!(schedule.game == G::NAME, "the server plays {:?}", schedule.game);
            (seat.quiet_from, end) = (schedule.quiet_from, Some(schedule.end));
            seat.streamer.follow(stage, [schedule.start])?;
        }
        if let Some(cause) = seat.client.disconnection() {
            bail!(cause);
        }
        if let Some(ending) = connection.ending() {
            bail!(ending);
        }
        run_frame(&mut seat, now, stage, connection)?;
    }

    let report = ClientReport::new(&seat.client.stats(), started.elapsed());
    seat.client.disconnect();
    while seat.client.disconnection().is_none() && connection.ending().is_none() {
        let now = started.elapsed();
        connection.deliver(&mut seat.client, now);
        run_frame(&mut seat, now, stage, connection)?;
    }
    print(&if options.output.json {
        serde_json::to_string(&report)?
    } else {
        let verdict = if report.converged { "converged" } else { "NOT converged" };
        let (ping, corrections, down) = (report.ping_ms, report.corrections, report.down_kbit_s);
        format!("{verdict}: {ping:.0} ms ping, {corrections} corrections, {down:.1} kbit/s down")
    })?;
    Ok(report.converged)
}

fn run_frame<G: Sample>(
    seat: &mut Seat<G>,
    now: Duration,
    stage: &Stage,
    connection: &mut Connection,
) -> Result<()> {
    seat.run_frame(now, stage, &mut [])?;
    while let Some(datagram) = seat.up.receive(now) {
        connection.send(datagram)?;
    }
    sleep(FRAME);
    Ok(())
}
