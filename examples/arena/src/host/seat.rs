//! A player's part of a match.

use std::time::Duration;

use anyhow::Result;
use backspin::Tick;
use backspin::math::Rng;
use backspin::net::{Capacity, Client, ClientConfig, ClientError, Link, MAX_DATAGRAM};
use backspin::world::Body;

use super::observer::Observer;
use super::setup::Setup;
use super::stage::Stage;
use super::streamer::Streamer;
use super::thumb::Thumb;
use crate::{Bot, Sample, View};

/// One player: a bot or a person, a client, and their link to the server.
pub struct Seat<G: Sample> {
    /// To the server.
    pub up: Link<'static>,
    /// From the server.
    pub down: Link<'static>,
    /// What predicts for the player.
    pub client: Client<'static, G>,
    /// The client's level.
    pub streamer: Streamer,
    /// A person's controls. While there are any, the bot rests.
    pub controls: Option<G::Input>,
    /// The longest datagram that has been sent either way, in bytes.
    pub largest_datagram: usize,
    bot: G::Bot,
    thumb: Option<Thumb>,
    player: usize,
    /// From this tick on, no input is given.
    pub quiet_from: Tick,
    corrections_seen: u64,
}

impl<G: Sample> Seat<G> {
    /// A bot's seat, for the player with this number from 0.
    pub fn new(
        game: G,
        stage: &Stage,
        player: usize,
        capacity: Capacity,
        setup: &Setup,
        rng: &mut Rng,
    ) -> Result<Self> {
        let config = ClientConfig::new().with_world(stage.world_config(&game));
        let config = config.with_max_datagram(setup.max_datagram);
        let mut streamer = Streamer::new(stage)?;
        streamer.follow(stage, [stage.origin() + stage.spawns()[player]])?;
        Ok(Self {
            up: Link::new(setup.link.with_seed(rng.next_u64()))?,
            down: Link::new(setup.link.with_seed(rng.next_u64()))?,
            client: Client::new(game, config, capacity)?,
            streamer,
            controls: None,
            bot: G::Bot::new(rng.next_u64()),
            thumb: setup.is_analog.then(|| Thumb::new(rng.next_u64())),
            largest_datagram: 0,
            player,
            quiet_from: setup.quiet_from,
            corrections_seen: 0,
        })
    }

    /// Hands the client what has arrived by `now`, advances it, and sends what it has to say.
    pub fn run_frame(
        &mut self,
        now: Duration,
        stage: &Stage,
        observers: &mut [&mut dyn Observer],
    ) -> Result<()> {
        while let Some(datagram) = self.down.receive(now) {
            self.client.handle_packet(now, datagram)?;
        }

        let level = self.streamer.level(stage);
        let mut input = self.controls.unwrap_or_default();
        if self.controls.is_none()
            && self.client.ticks_due(now) > 0
            && let Some(me) = own_body(&self.client)
        {
            let (world, origin) = (self.client.world(), stage.origin());
            input = self.bot.play(&View { level: &level, world, me, origin, home: stage.home() });
        }
        let until_quiet = |tick| match &mut self.thumb {
            _ if !self.quiet_from.is_after(tick) => <_>::default(),
            Some(thumb) if self.controls.is_none() => G::move_stick(input, thumb.tremble()),
            _ => input,
        };
        let has_ticked = match self.client.advance(now, &level, until_quiet) {
            // The player is not where it was expected, as after a respawn. It waits there for its ground.
            Err(ClientError::MissingChunk { .. }) => true,
            ticks_run => ticks_run? > 0,
        };
        if let Some(me) = own_body(&self.client).filter(|_| has_ticked) {
            self.streamer.follow(stage, [me.position()])?;
        }

        let mut buffer = [0; MAX_DATAGRAM];
        while let Some(datagram) = self.client.poll_transmit(&mut buffer) {
            self.largest_datagram = self.largest_datagram.max(datagram.len());
            self.up.send(now, datagram);
        }

        let stats = self.client.stats();
        for observer in observers {
            if let Some(body) = own_body(&self.client).filter(|_| has_ticked) {
                observer.client_predicted(self.player, self.client.tick(), body);
            }
            if stats.corrections > self.corrections_seen {
                observer.client_corrected(self.player, now, stats.latest_correction);
            }
        }
        self.corrections_seen = stats.corrections;
        Ok(())
    }
}

fn own_body<'a, G: Sample>(client: &'a Client<G>) -> Option<&'a Body> {
    client.world().body(client.body()?).ok()
}
