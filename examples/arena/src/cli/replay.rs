//! `arena replay`: verifies a recording, and draws or traces it.

use std::collections::{BTreeMap, BTreeSet};
use std::{fmt, fs};

use anyhow::{Context, Result, bail};
use backspin::game::Game;
use backspin::geometry::Level;
use backspin::replay::{Mark, Playback, Recording, ReplayError};
use backspin::world::BodyId;
use serde::Serialize;

use super::console::{print, tell};
use super::history::{Fix, History};
use super::interrupt::Interrupt;
use super::options::{LevelOptions, ReplayOptions};
use super::outputs::Outputs;
use super::plot;
use super::record::LevelNote;
use super::report::counted;
use super::trace::Trace;
use crate::Sample;
use crate::crowd::Crowd;
use crate::host::stage::Stage;
use crate::host::{Streamer, playback_capacity};
use crate::open::Open;
use crate::party::Party;
use crate::pinball::Pinball;
use crate::race::Race;
use crate::ships::Ships;
use crate::skate::Skate;

/// The table lists only this many differences. JSON has them all.
const LISTED_DIFFERENCES: usize = 20;
/// Bodies that rules spawn have ids from this one up.
const FIRST_CHILD: BodyId = BodyId(1 << 31);

#[derive(Serialize)]
struct Verdict {
    game: &'static str,
    level: String,
    players: usize,
    ticks: i32,
    seconds: f64,
    verified: bool,
    /// Why not.
    cause: Option<String>,
    /// Of the last tick, if the simulation came that far.
    digest: Option<String>,
    from_pose_track: bool,
    diverged_at_tick: Option<u32>,
    /// At the first keyframe after that.
    differences: Vec<String>,
}

/// Returns whether the recording is whole, and simulates bit for bit.
pub(super) fn run(options: &ReplayOptions) -> Result<bool> {
    let failure = || format!("cannot replay {}", options.file.display());
    let bytes = fs::read(&options.file).with_context(failure)?;
    let recording = Recording::open(bytes).with_context(failure)?;
    match recording.game_identity() {
        game if game == Pinball::CENTRED.identity() => replay(Pinball::CENTRED, recording, options),
        game if game == Ships::FIGHTERS.identity() => {
            let ships = LevelNote::of(&recording).modules.and_then(Ships::with_modules);
            replay(ships.unwrap_or(Ships::FIGHTERS), recording, options)
        }
        game if game == Skate::CENTRED.identity() => replay(Skate::CENTRED, recording, options),
        game if game == Race.identity() => replay(Race, recording, options),
        game if game == Party::CENTRED.identity() => replay(Party::CENTRED, recording, options),
        game if game == Crowd.identity() => replay(Crowd, recording, options),
        game if game == Open.identity() => replay(Open, recording, options),
        other => bail!("{}: {}", failure(), ReplayError::OtherGame(other)),
    }
}

fn replay<G: Sample>(
    game: G,
    recording: Recording<Vec<u8>>,
    options: &ReplayOptions,
) -> Result<bool> {
    let (note, bodies) = (LevelNote::of(&recording), recording.most_bodies());
    let (up, scale) = (options.level.up.or(note.up), options.level.scale.or(note.scale));
    // Where a mesh is put depends on how many must find room on it, which is no more than it has bodies.
    let spawns = note.spawns.map_or(bodies, |spawns| spawns.min(bodies));
    let room = if options.level.path.is_some() { spawns.max(1) } else { 1 };
    let stage = LevelOptions { up, scale, ..options.level.clone() }.stage(&game, room)?;
    let origin = note.origin()?;
    let (game, stage) = (game.moved_to(origin), stage.moved_to(origin)?);
    let inputs = [("the recording", Some(&options.file)), ("--level", options.level.path.as_ref())];
    let outputs = Outputs::check(&inputs, &stage, &options.output, None)?;

    // A recording is verified in one call, so all that any tick needs is loaded at once.
    let streamer = Streamer::whole(&stage)?;
    let (level, capacity) = (&streamer.level(&stage), playback_capacity(&game, bodies));
    let mut playback = Playback::new(game, recording, level, capacity)?;
    let mut differences = Vec::new();
    let fault = playback.verify(level, |it| differences.push(it.to_string())).err();
    let recording = playback.recording();
    let players = recording.marks().filter_map(|(_, mark)| match mark {
        Mark::Joined(player) => Some(player + 1),
        _ => None,
    });
    let verdict = Verdict {
        game: G::NAME,
        level: note.mesh.clone().unwrap_or_else(|| stage.name.clone()),
        players: players.max().unwrap_or(0),
        ticks: recording.last_tick().since(recording.first_tick()),
        seconds: recording.duration().as_secs_f64(),
        verified: fault.is_none(),
        cause: fault.map(|fault| explained(fault, recording, &note)),
        digest: playback.fallback().is_none().then(|| format!("{:016x}", playback.digest())),
        from_pose_track: playback.fallback().is_some(),
        diverged_at_tick: match fault {
            Some(ReplayError::Diverged { tick, .. }) => Some(tick.0),
            _ => None,
        },
        differences,
    };

    let mut losses: BTreeSet<_> = playback.losses().map(|loss| loss.to_string()).collect();
    let interrupt = Interrupt::catch()?;
    let mut trace = outputs.trace.map(|file| Trace::new(file, &stage)).transpose()?;
    let mut history = outputs.plot.is_some().then(|| History::new(origin));
    if trace.is_some() || history.is_some() {
        losses.extend(watch(&mut playback, &stage, level, (&mut trace, &mut history), &interrupt)?);
    }
    trace.map(Trace::finish).transpose()?;
    if let (Some(file), Some(history)) = (outputs.plot, history) {
        let header = plot::Header {
            title: verdict.title(),
            subtitle: verdict.outcome(),
            players: verdict.players,
        };
        file.write(plot::draw_paths(&stage, &history, &header)?.as_bytes())?;
    }
    losses.iter().for_each(|loss| tell(&format!("warning: {loss}")));
    verdict.cause.iter().for_each(|cause| tell(&format!("error: {cause}")));
    print(&if options.output.json {
        serde_json::to_string(&verdict)?
    } else {
        verdict.to_string()
    })?;
    Ok(verdict.verified)
}

fn explained(fault: ReplayError, recording: &Recording<Vec<u8>>, note: &LevelNote) -> String {
    let mut text = match (fault, &note.mesh) {
        (ReplayError::OtherLevel(_), Some(mesh)) => {
            format!("{fault}: give --level {mesh} as it was")
        }
        (ReplayError::OtherLevel(_), None) => format!("{fault}: the built-in one, as it was then"),
        _ => fault.to_string(),
    };
    if let Some(damage) = recording.damage().map(ReplayError::Format).filter(|it| *it != fault) {
        text += &format!("; {damage}");
    }
    text
}

/// Plays from start to end, tracing and noting each tick, or each frame of the pose track.
/// Returns what the game could not read at some moment. Such a body still has its position.
fn watch<G: Sample>(
    playback: &mut Playback<G, Vec<u8>>,
    stage: &Stage,
    level: &Level,
    (trace, history): (&mut Option<Trace>, &mut Option<History>),
    interrupt: &Interrupt,
) -> Result<BTreeSet<String>> {
    let mut losses = BTreeSet::new();
    let marks: Vec<_> = playback.recording().marks().collect();
    let (mut marks, mut seats) = (marks.into_iter().peekable(), BTreeMap::new());
    playback.seek(playback.recording().first_tick(), level)?;
    while !playback.is_at_end() && playback.tick() != playback.recording().last_tick() {
        interrupt.check()?;
        playback.seek(playback.tick() + 1, level)?;
        // The pose track may have gone on to its next frame, and the poses should be of that.
        playback.seek(playback.tick(), level)?;
        losses.extend(playback.losses().map(|loss| loss.to_string()));
        while let Some((_, mark)) = marks.next_if(|(tick, _)| playback.tick().is_after(*tick)) {
            if let Mark::Assigned(player, Some(body)) = mark {
                seats.insert(player, body);
            }
        }
        let positions = playback.poses().map(|(id, pose)| (id, pose.position));
        trace.as_mut().map(|trace| trace.write(playback.tick(), positions)).transpose()?;
        if let Some(history) = history {
            note_paths(history, playback, stage, seats.values().copied().collect())?;
        }
    }
    Ok(losses)
}

/// Adds the present tick to the paths of the `players` and of the enemies.
fn note_paths<G: Sample>(
    history: &mut History,
    playback: &Playback<G, Vec<u8>>,
    stage: &Stage,
    players: Vec<BodyId>,
) -> Result<()> {
    let (game, tick) = (playback.game(), playback.tick());
    let fix = |id: BodyId| match playback.world().body(id) {
        Ok(body) => Some(Fix::of(body, tick, stage.origin())),
        Err(_) => {
            let (position, radius) =
                (playback.pose(id)?.position - stage.origin(), game.player_radius());
            Some(Fix { tick: tick.0, body: id, position, radius })
        }
    };
    // Fixtures are spawned before the first player. What else the host spawned is a crate, a portable
    // fixture or an enemy.
    let fixtures = if stage.is_built_in { game.fixtures().count() } else { 0 };
    let loose = game.new_crate().map(|(kind, _)| kind);
    let is_crate = |id| {
        playback.kind(id).is_some_and(|kind| Some(kind) == loose.as_ref() || G::is_portable(kind))
    };
    let hosted = playback.poses().map(|(id, _)| id).filter(|&id| id < FIRST_CHILD);
    let enemies = hosted.skip(fixtures).filter(|&id| !players.contains(&id) && !is_crate(id));
    history.note_fixtures(playback.world(), &players)?;
    history.note_players(players.iter().copied().filter_map(fix));
    history.note_enemies(enemies.filter_map(fix));
    Ok(())
}

impl Verdict {
    fn title(&self) -> String {
        let players = counted(self.players as u64, "player");
        format!("{} on {}: {players} for {:.1} s", self.game, self.level, self.seconds)
    }

    fn outcome(&self) -> String {
        let ticks = self.ticks;
        match &self.digest {
            Some(digest) if self.verified => format!("verified: {ticks} ticks, digest {digest}"),
            Some(digest) => format!("NOT whole: the first {ticks} ticks are true, digest {digest}"),
            None => format!("NOT verified: {ticks} ticks play from the pose track"),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.title(), self.outcome())?;
        for difference in self.differences.iter().take(LISTED_DIFFERENCES) {
            write!(f, "\n  {difference} differs at the next keyframe")?;
        }
        match self.differences.len().saturating_sub(LISTED_DIFFERENCES) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}
