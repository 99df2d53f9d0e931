//! One player: a bot, its client, and their link to the server.

use std::time::Duration;

use anyhow::Result;
use backspin::Tick;
use backspin::math::Rng;
use backspin::net::{Capacity, Client, ClientConfig, Link, LinkConfig, MAX_DATAGRAM};
use backspin::world::Body;

use super::options::Options;
use super::play::Observer;
use super::report::{ClientReport, JUDGED_TIME};
use super::stage::Stage;
use crate::{Bot, Sample, View};

pub(super) struct Seat<G: Sample> {
    /// To the server.
    pub(super) up: Link<'static>,
    /// From the server.
    pub(super) down: Link<'static>,
    pub(super) client: Client<'static, G>,
    bot: G::Bot,
    player: usize,
    pub(super) quiet_from: Tick,
    corrections_seen: u64,
}

impl<G: Sample> Seat<G> {
    pub(super) fn new(
        game: G,
        player: usize,
        capacity: Capacity,
        quiet_from: Tick,
        options: &Options,
        rng: &mut Rng,
    ) -> Result<Self> {
        let milliseconds = |ms: f64| Duration::from_secs_f64(ms / 1e3);
        let link = LinkConfig::new()
            .with_delay(milliseconds(options.rtt / 2.0))
            .with_jitter(milliseconds(options.jitter))
            .with_loss((options.loss / 100.0) as f32);
        let config = ClientConfig::new().with_world(game.world_config());
        Ok(Self {
            up: Link::new(link.with_seed(rng.next_u64()))?,
            down: Link::new(link.with_seed(rng.next_u64()))?,
            client: Client::new(game, config, capacity)?,
            bot: G::Bot::new(rng.next_u64()),
            player,
            quiet_from,
            corrections_seen: 0,
        })
    }

    pub(super) fn run_frame(
        &mut self,
        now: Duration,
        stage: &Stage,
        observers: &mut [&mut dyn Observer],
    ) -> Result<()> {
        while let Some(datagram) = self.down.receive(now) {
            self.client.handle_packet(now, datagram)?;
        }

        let mut input = G::Input::default();
        if self.client.ticks_due(now) > 0
            && let Some(me) = own_body(&self.client)
        {
            let (level, world) = (&stage.level, self.client.world());
            input = self.bot.play(&View { level, world, me, home: stage.home() });
        }
        let until_quiet =
            |tick| if self.quiet_from.is_after(tick) { input } else { <_>::default() };
        let ticks_run = self.client.advance(now, &stage.level, until_quiet)?;

        let mut buffer = [0; MAX_DATAGRAM];
        while let Some(datagram) = self.client.poll_transmit(&mut buffer) {
            self.up.send(now, datagram);
        }

        let stats = self.client.stats();
        for observer in observers {
            if let Some(body) = own_body(&self.client).filter(|_| ticks_run > 0) {
                observer.client_predicted(self.player, self.client.tick(), body);
            }
            if stats.corrections > self.corrections_seen {
                observer.client_corrected(self.player, now, stats.latest_correction);
            }
        }
        self.corrections_seen = stats.corrections;
        Ok(())
    }

    /// How the client fared in a match that ended at `end`.
    pub(super) fn report(&self, end: Duration) -> ClientReport {
        let stats = self.client.stats();
        let is_late = |time: Option<Duration>| time.is_some_and(|time| time + JUDGED_TIME >= end);
        let kbit_s = |bytes: u64| bytes as f64 * 8.0 / 1e3 / end.as_secs_f64();
        ClientReport {
            converged: is_late(stats.last_snapshot) && !is_late(stats.last_correction),
            is_starved: !is_late(stats.last_snapshot),
            ping_ms: stats.ping.as_secs_f64() * 1e3,
            approvals: stats.approvals,
            corrections: stats.corrections,
            largest_correction_m: stats.largest_correction,
            ticks_replayed: stats.ticks_replayed,
            down_kbit_s: kbit_s(stats.bytes_received),
            up_kbit_s: kbit_s(stats.bytes_sent),
        }
    }
}

fn own_body<'a, G: Sample>(client: &'a Client<G>) -> Option<&'a Body> {
    client.world().body(client.body()?).ok()
}
