//! A recording that is being watched.

use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, ensure};
use arena::crowd::Crowd;
use arena::host::playback_capacity;
use arena::host::stage::Stage;
use arena::party::Party;
use arena::pinball::Pinball;
use arena::race::Race;
use arena::ships::Ships;
use arena::skate::Skate;
use backspin::game::Game;
use backspin::math::WorldPose;
use backspin::replay::{Playback, Recording};
use backspin::world::BodyId;
use serde::Serialize;

use crate::frame::{Figure, Hit, hex};
use crate::games::Playable;
use crate::levels::Levels;
use crate::players::Players;
use crate::scene::{Introductions, Scene};

/// More than `arena` can put in a match, and few enough to fit in a page's memory.
const MOST_BODIES: usize = 4096;

/// A recording of any game. Each method answers the [`Request`](crate::request::Request) of its name.
pub(crate) trait Replay {
    fn opened(&self) -> Opened;
    fn seek(&mut self, time: Duration);
    fn watch(&mut self, elapsed: Duration, speed: f32) -> Result<ReplayFrame>;
    /// The level that it is simulated in, if it can be.
    fn stage(&self) -> &Stage;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Opened {
    scene: Scene,
    /// Its length.
    seconds: f64,
    /// Why it ends early.
    damage: Option<String>,
    /// Whether the scene shows the level that it was played in.
    has_level: bool,
    players: Players,
}

#[derive(Serialize)]
pub(crate) struct ReplayFrame {
    tick: u32,
    digest: String,
    seconds: f64,
    figures: Vec<Figure>,
    hits: Vec<Hit>,
    /// Why it plays from the pose track.
    fallback: Option<String>,
    /// What the game cannot read of this moment.
    losses: Vec<String>,
}

pub(crate) fn open(file: Vec<u8>, levels: &Levels) -> Result<Box<dyn Replay>> {
    let recording = Recording::open(file)?;
    let bodies = recording.most_bodies();
    ensure!(bodies <= MOST_BODIES, "it has {bodies} bodies, and the limit is {MOST_BODIES}");
    Ok(match recording.game_identity() {
        game if game == Skate::CENTRED.identity() => {
            Box::new(Screening::<Skate>::new(recording, levels)?)
        }
        game if game == Race.identity() => Box::new(Screening::<Race>::new(recording, levels)?),
        game if game == Party::CENTRED.identity() => {
            Box::new(Screening::<Party>::new(recording, levels)?)
        }
        game if game == Ships::FIGHTERS.identity() => {
            Box::new(Screening::<Ships>::new(recording, levels)?)
        }
        game if game == Crowd.identity() => Box::new(Screening::<Crowd>::new(recording, levels)?),
        // A game that is none of the samples falls back to its poses, which any rules can play.
        _ => Box::new(Screening::<Pinball>::new(recording, levels)?),
    })
}

struct Screening<G: Playable> {
    stage: Rc<Stage>,
    playback: Playback<'static, G, Vec<u8>>,
    introductions: Introductions,
}

impl<G: Playable> Screening<G> {
    fn new(recording: Recording<Vec<u8>>, levels: &Levels) -> Result<Self> {
        let stage = match levels.played(recording.level_digest()) {
            Some(stage) => stage,
            None => Rc::new(Stage::built_in(&G::RULES, 0)?),
        };
        let capacity = playback_capacity(&G::RULES, recording.most_bodies());
        let playback = Playback::new(G::RULES, recording, &stage.level, capacity)?;
        Ok(Self { stage, playback, introductions: Introductions::default() })
    }
}

impl<G: Playable> Replay for Screening<G> {
    fn opened(&self) -> Opened {
        let recording = self.playback.recording();
        // A recording names its level, but does not hold it.
        let is_its_level = recording.level_digest() == self.stage.level.digest();
        Opened {
            scene: Scene::new::<G>(is_its_level.then_some(&self.stage)),
            seconds: recording.duration().as_secs_f64(),
            damage: recording.damage().map(|cause| cause.to_string()),
            has_level: is_its_level,
            players: Players::of(recording),
        }
    }

    fn stage(&self) -> &Stage {
        &self.stage
    }

    fn seek(&mut self, time: Duration) {
        self.playback.seek_time(time, &self.stage.level);
    }

    fn watch(&mut self, elapsed: Duration, speed: f32) -> Result<ReplayFrame> {
        let Self { stage, playback, introductions } = self;
        let mut hits = Vec::new();
        playback.set_speed(speed)?;
        playback.advance_with(elapsed, &stage.level, |playback| {
            hits.extend(playback.world().events().filter_map(Hit::of));
        });
        let is_its_game = playback.recording().game_identity() == G::RULES.identity();
        introductions.begin_frame();
        let figure = |(id, pose): (BodyId, WorldPose)| {
            let body = playback.kind(id).zip(playback.state(id)).filter(|_| is_its_game);
            Ok(Figure {
                id: id.0,
                look: introductions.look::<G>(id, body)?,
                pose: Some(pose),
                truth: None,
                hidden: None,
                animation: body.and_then(|(kind, state)| G::animation(kind, state)),
            })
        };
        Ok(ReplayFrame {
            tick: playback.tick().0,
            digest: hex(playback.digest()),
            seconds: playback.time().as_secs_f64(),
            figures: playback.poses().map(figure).collect::<Result<_>>()?,
            hits,
            fallback: playback.fallback().map(|cause| cause.to_string()),
            losses: playback.losses().map(|loss| loss.to_string()).collect(),
        })
    }
}
