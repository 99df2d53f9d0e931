//! A whole match on a simulated clock: one server, and a seat for each player.

use std::time::Duration;

use anyhow::{Context, Result};
use backspin::math::Rng;
use backspin::net::{MAX_DATAGRAM, Server};

use super::census::Census;
use super::observer::Observer;
use super::referee::Referee;
use super::seat::Seat;
use super::setup::{Setup, capacity};
use super::stage::Stage;
use crate::Sample;

/// Datagrams wait for the next frame, so a short one keeps the delay close to what was asked for.
const FRAME: Duration = Duration::from_millis(1);

/// A server, its referee and a seat for each player, on a simulated clock.
pub struct Match<G: Sample> {
    /// The server.
    pub server: Server<'static, G>,
    /// What hands out its bodies.
    pub referee: Referee<G>,
    /// One for each player.
    pub seats: Vec<Seat<G>>,
    /// How much they have predicted.
    pub census: Census,
    now: Duration,
}

impl<G: Sample> Match<G> {
    /// A match at its start. The stage must have a spawn for every player, enemy and crate.
    pub fn new(game: G, stage: &Stage, setup: &Setup) -> Result<Self> {
        let capacity = capacity(&game, setup.players, setup.enemies + setup.crates);
        let config = setup.server_config(&game, stage);
        let mut server = Server::new(game.clone(), config, capacity)?;

        let mut rng = Rng::new(setup.seed);
        let referee = Referee::new(&mut server, stage, &Setup { seed: rng.next_u64(), ..*setup })?;
        let mut seats = Vec::new();
        for player in 0..setup.players {
            seats.push(Seat::new(game.clone(), stage, player, capacity, setup, &mut rng)?);
        }
        Ok(Self { server, referee, seats, census: Census::default(), now: Duration::ZERO })
    }

    /// The time of the next frame, since the start.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Runs the server and every client for a millisecond.
    pub fn run_frame(&mut self, stage: &Stage, observers: &mut [&mut dyn Observer]) -> Result<()> {
        self.run_server(stage, observers)?;
        for (player, seat) in self.seats.iter_mut().enumerate() {
            let frame = seat.run_frame(self.now, stage, observers);
            frame.with_context(|| format!("client {} failed at {:.3?}", player + 1, self.now))?;
        }
        self.now += FRAME;
        Ok(())
    }

    fn run_server(&mut self, stage: &Stage, observers: &mut [&mut dyn Observer]) -> Result<()> {
        let Self { server, referee, seats, census, now } = self;
        for (seat, &peer) in seats.iter_mut().zip(&referee.peers) {
            while let Some(datagram) = seat.up.receive(*now) {
                server
                    .handle_packet(*now, peer, datagram)
                    .context("the server refused a datagram")?;
            }
        }
        // A frame is shorter than a tick, so no tick goes unseen.
        if server.advance(*now, &referee.streamer.level(stage)) > 0 {
            for observer in observers {
                observer.server_ticked(server.world(), referee.players())?;
                observer.enemies_moved(server.world(), referee.enemies());
            }
            for (seat, &player) in seats.iter().zip(referee.players()) {
                census.count(server.world(), player, &seat.client);
            }
            referee.review(server, stage)?;
        }
        let mut buffer = [0; MAX_DATAGRAM];
        while let Some((peer, datagram)) = server.poll_transmit(&mut buffer) {
            let seat = &mut seats[peer.index()];
            seat.largest_datagram = seat.largest_datagram.max(datagram.len());
            seat.down.send(*now, datagram);
        }
        Ok(())
    }
}
