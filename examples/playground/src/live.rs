//! A match in which a person takes the first seat.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use arena::crowd::Crowd;
use arena::host::stage::Stage;
use arena::host::{Match, Seat, Setup};
use arena::party::Party;
use arena::pinball::Pinball;
use arena::race::Race;
use arena::ships::Ships;
use arena::skate::Skate;
use backspin::dynamics::Motion;
use backspin::interest::Visibility;
use backspin::math::{Rng, Vec3, WorldPose, sin_cos};
use backspin::net::{ClientStats, LinkConfig};
use backspin::world::BodyId;
use serde::Serialize;

use crate::frame::{Figure, Hiding, Hit, Truth, hex};
use crate::games::Playable;
use crate::levels::Levels;
use crate::recorder::MatchRecorder;
use crate::request::{Controls, GameName, Placement, Settings};
use crate::scene::{Introductions, Scene};

const PERSON: usize = 0;
/// The bots keep a good link, whatever the person's is.
const BOT_LINK: LinkConfig = LinkConfig::new().with_delay(Duration::from_millis(20));
const SMOOTHING: Duration = Duration::from_millis(100);
/// What a shove adds to a body's speed, in m/s.
const SHOVE_SPEED: f32 = 6.0;

/// A match of any game. Each method answers the [`Request`](crate::request::Request) of its name.
pub(crate) trait Live {
    fn scene(&mut self) -> Scene;
    fn configure(&mut self, settings: &Settings) -> Result<()>;
    fn play(&mut self, elapsed: Duration, controls: &Controls) -> Result<LiveFrame>;
    fn shove(&mut self) -> Result<()>;
    fn return_to_start(&mut self) -> Result<()>;
    fn flush(&mut self) -> &[u8];
    /// What has been recorded since the last call.
    fn take_chunks(&mut self) -> Vec<u8>;
    /// Where it is played.
    fn stage(&self) -> &Stage;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LiveFrame {
    /// The server's.
    tick: u32,
    digest: String,
    own: u32,
    figures: Vec<Figure>,
    hits: Vec<Hit>,
    net: Net,
    snapshots: Vec<Snapshot>,
    /// Why the recording has stopped.
    recording_failure: Option<String>,
}

/// One that came to the person's client during the frame.
#[derive(Serialize)]
struct Snapshot {
    /// How many seconds before the frame's end.
    age: f32,
    /// By how many metres it corrected the prediction, if it did.
    correction: Option<f32>,
}

impl Snapshot {
    /// A snapshot that waited for a replay to end corrects later than it came, and is then given again.
    fn between(before: &ClientStats, after: &ClientStats, age: f32) -> Option<Self> {
        let correction =
            (after.corrections > before.corrections).then_some(after.latest_correction);
        (after.snapshots > before.snapshots || correction.is_some())
            .then_some(Self { age, correction })
    }
}

/// The person's [`ClientStats`], with times in seconds.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Net {
    ping: f32,
    jitter: f32,
    loss: f32,
    ticks_ahead: u32,
    /// How many bodies it predicts.
    predicted: usize,
    corrections: u64,
    ticks_replayed: u64,
    bytes_sent: u64,
    bytes_received: u64,
}

impl Net {
    fn new(stats: ClientStats, predicted: usize) -> Self {
        Self {
            ping: stats.ping.as_secs_f32(),
            jitter: stats.jitter.as_secs_f32(),
            loss: stats.loss,
            ticks_ahead: stats.ticks_ahead,
            predicted,
            corrections: stats.corrections,
            ticks_replayed: stats.ticks_replayed,
            bytes_sent: stats.bytes_sent,
            bytes_received: stats.bytes_received,
        }
    }
}

/// What decides a match, besides its game.
pub(crate) struct Start {
    pub(crate) bots: bool,
    pub(crate) seed: u64,
    pub(crate) level: Option<Placement>,
}

pub(crate) fn start(game: GameName, start: &Start, levels: &mut Levels) -> Result<Box<dyn Live>> {
    Ok(match game {
        GameName::Pinball => Box::new(Session::<Pinball>::new(start, levels)?),
        GameName::Skate => Box::new(Session::<Skate>::new(start, levels)?),
        GameName::Race => Box::new(Session::<Race>::new(start, levels)?),
        GameName::Party => Box::new(Session::<Party>::new(start, levels)?),
        GameName::Ships => Box::new(Session::<Ships>::new(start, levels)?),
        GameName::Crowd => Box::new(Session::<Crowd>::new(start, levels)?),
    })
}

struct Session<G: Playable> {
    stage: Rc<Stage>,
    game: Match<G>,
    recorder: MatchRecorder,
    /// The page's time, which is up to a millisecond past the match's last frame.
    now: Duration,
    is_predicting: bool,
    introductions: Introductions,
    rng: Rng,
}

impl<G: Playable> Session<G> {
    fn new(&Start { bots, seed, level }: &Start, levels: &mut Levels) -> Result<Self> {
        let players = if bots { G::PLAYERS } else { 1 };
        let setup = Setup { crates: G::CRATES, seed, link: BOT_LINK, ..Setup::new(players) };
        let stage = levels.stage(&G::RULES, level, setup.bodies())?;
        let mut game = Match::new(G::RULES, &stage, &setup)?;
        let person = game.referee.peers[PERSON].index();
        Ok(Self {
            recorder: MatchRecorder::start(&mut game.server, &stage.level, person)?,
            stage,
            game,
            now: Duration::ZERO,
            is_predicting: true,
            introductions: Introductions::default(),
            rng: Rng::new(seed),
        })
    }

    fn own(&self) -> BodyId {
        self.game.referee.players()[PERSON]
    }

    /// Every body that the server has or the person's client draws, with what each makes of it.
    fn figures(&mut self) -> Result<Vec<Figure>> {
        let (server, client) = (&self.game.server, &self.game.seats[PERSON].client);
        let truths: BTreeMap<BodyId, WorldPose> = server.poses(self.now).collect();
        let drawn: BTreeMap<BodyId, WorldPose> = if self.is_predicting {
            client.poses(self.now).collect()
        } else {
            client.reported_poses(self.now).collect()
        };
        let observer = self.game.referee.peers[PERSON].index();
        let animation = |(kind, state)| G::animation(kind, state);
        self.introductions.begin_frame();
        let figure = |id: BodyId| {
            let state =
                if self.is_predicting { client.state(id) } else { client.reported_state(id) };
            let (known, served) =
                (client.kind(id).zip(state), server.kind(id).zip(server.state(id)));
            let Some(body) = known.or(served) else { return Ok(None) };
            let hidden = match server.interest().visibility(observer, id.0) {
                _ if drawn.contains_key(&id) => None,
                Visibility::Occluded => Some(Hiding::Cover),
                Visibility::Stealthed => Some(Hiding::Stealth),
                Visibility::OutOfRange => Some(Hiding::Range),
                _ => None,
            };
            let truth = |&pose| Truth { pose, animation: served.and_then(animation) };
            Ok(Some(Figure {
                id: id.0,
                look: self.introductions.look::<G>(id, Some(body))?,
                pose: drawn.get(&id).copied(),
                truth: truths.get(&id).map(truth),
                hidden,
                animation: known.and_then(animation),
            }))
        };
        let ids: BTreeSet<_> = truths.keys().chain(drawn.keys()).copied().collect();
        ids.into_iter().map(figure).filter_map(Result::transpose).collect()
    }
}

impl<G: Playable> Live for Session<G> {
    fn scene(&mut self) -> Scene {
        self.introductions = Introductions::default();
        Scene::new::<G>(Some(&self.stage))
    }

    fn configure(&mut self, settings: &Settings) -> Result<()> {
        let link = LinkConfig::new()
            .with_delay(Duration::from_millis(settings.round_trip_ms.into()) / 2)
            .with_jitter(Duration::from_millis(settings.jitter_ms.into()))
            .with_loss(settings.loss_percent / 100.0);
        let Seat { up, down, client, .. } = &mut self.game.seats[PERSON];
        up.set_config(link)?;
        down.set_config(link)?;
        client.set_smoothing(if settings.smoothing { SMOOTHING } else { Duration::ZERO });
        self.is_predicting = settings.prediction;
        Ok(())
    }

    fn play(&mut self, elapsed: Duration, controls: &Controls) -> Result<LiveFrame> {
        self.game.seats[PERSON].controls = Some(G::input(controls));
        self.now += elapsed;
        let (mut hits, mut snapshots) = (Vec::new(), Vec::new());
        while self.game.now() <= self.now {
            let age = (self.now - self.game.now()).as_secs_f32();
            let before = self.game.seats[PERSON].client.stats();
            self.game.run_frame(&self.stage, &mut [])?;
            snapshots.extend(Snapshot::between(
                &before,
                &self.game.seats[PERSON].client.stats(),
                age,
            ));
            self.recorder.poll(&mut self.game.server);
            if self.is_predicting {
                hits.extend(self.game.seats[PERSON].client.events().filter_map(Hit::of));
            }
        }
        let client = &self.game.seats[PERSON].client;
        let net = Net::new(client.stats(), client.world().len());
        Ok(LiveFrame {
            tick: self.game.server.tick().0,
            digest: hex(self.game.server.digest()),
            own: self.own().0,
            figures: self.figures()?,
            hits,
            net,
            snapshots,
            recording_failure: self.recorder.failure().map(|cause| cause.to_string()),
        })
    }

    fn shove(&mut self) -> Result<()> {
        let (own, server) = (self.own(), &mut self.game.server);
        let (x, z) = sin_cos(self.rng.range(0.0, std::f32::consts::TAU));
        let mass = server.world().body(own)?.mass_properties().mass();
        Ok(server.shove(own, Vec3::new(x, 0.0, z) * (mass * SHOVE_SPEED))?)
    }

    fn return_to_start(&mut self) -> Result<()> {
        let (own, server) = (self.own(), &mut self.game.server);
        let spawn = self.stage.free_spawn(server.world()).context("every spawn is taken")?;
        let (_, whole) = G::RULES.new_player(&mut self.rng);
        server.set_state(own, whole)?;
        Ok(server.teleport(own, Motion::at(spawn))?)
    }

    fn flush(&mut self) -> &[u8] {
        self.game.server.flush_recording();
        self.recorder.poll(&mut self.game.server);
        self.recorder.end_mark()
    }

    fn take_chunks(&mut self) -> Vec<u8> {
        self.recorder.take_chunks()
    }

    fn stage(&self) -> &Stage {
        &self.stage
    }
}
