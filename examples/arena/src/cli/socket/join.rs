//! A player's process.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use backspin::Tick;
use backspin::math::Rng;
use backspin::net::LinkConfig;

use super::{FRAME, FULL, OVERTIME, Schedule, or_lost, receive};
use crate::Sample;
use crate::cli::options::{MAX_SECONDS, Options};
use crate::cli::print;
use crate::cli::report::ClientReport;
use crate::host::stage::Stage;
use crate::host::{Seat, Setup, capacity};

/// The client has room for this many players, enemies and crates, since it is not told how many there are,
/// nor how large.
const ROOM: usize = 256;

/// Plays a bot until the end of the server's match. Returns whether its client converged.
pub(in crate::cli) fn join<G: Sample>(game: G, stage: &Stage, options: &Options) -> Result<bool> {
    let socket = connect(options.address).context("cannot open a socket")?;
    let played = play(game, stage, options, &socket);
    played.with_context(|| format!("cannot play at {}", options.address))
}

fn connect(server: SocketAddr) -> Result<UdpSocket> {
    let local: IpAddr = match server.ip() {
        ip if ip.is_loopback() => ip,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((local, 0))?;
    socket.connect(server)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

fn play<G: Sample>(game: G, stage: &Stage, options: &Options, socket: &UdpSocket) -> Result<bool> {
    // The real link brings its own delay and loss.
    let plain = Setup { link: LinkConfig::new(), quiet_from: Tick(0), ..options.setup(&game) };
    let capacity = capacity(&game, ROOM, 0).with_parts(2 * ROOM * G::MAX_PARTS);
    let mut rng = Rng::new(options.seed);
    let mut seat = Seat::new(game, stage, 0, capacity, &plain, &mut rng)?;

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
        // A refused datagram changes nothing, so it counts as lost.
        receive(socket, |_, datagram| Ok(_ = seat.client.handle_packet(now, datagram)))?;
        if let Some(message) = seat.client.poll_message(&mut [0; backspin::net::MAX_MESSAGE_LEN]) {
            ensure!(message != FULL, "the server is full");
            let schedule: Schedule = serde_json::from_slice(message).context("a bad schedule")?;
            ensure!(schedule.game == G::NAME, "the server plays {:?}", schedule.game);
            (seat.quiet_from, end) = (schedule.quiet_from, Some(schedule.end));
            seat.streamer.follow(stage, [schedule.start])?;
        }
        if let Some(cause) = seat.client.disconnection() {
            bail!(cause);
        }
        run_frame(&mut seat, now, stage, socket)?;
    }

    let report = ClientReport::new(&seat.client.stats(), started.elapsed());
    seat.client.disconnect();
    while seat.client.disconnection().is_none() {
        let now = started.elapsed();
        receive(socket, |_, datagram| Ok(_ = seat.client.handle_packet(now, datagram)))?;
        run_frame(&mut seat, now, stage, socket)?;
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
    socket: &UdpSocket,
) -> Result<()> {
    seat.run_frame(now, stage, &mut [])?;
    while let Some(datagram) = seat.up.receive(now) {
        or_lost(socket.send(datagram))?;
    }
    sleep(FRAME);
    Ok(())
}
