//! The `arena` program.

// The guard on operations whose bits vary is for simulation code.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod console;
mod history;
mod interrupt;
mod online;
mod options;
mod origin;
mod output_file;
mod outputs;
mod plot;
mod record;
mod replay;
mod report;
mod trace;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use backspin::Tick;
use clap::Parser;

use crate::Sample;
use crate::crowd::Crowd;
use crate::host::stage::Stage;
use crate::host::{Match, Observer};
use crate::open::Open;
use crate::party::Party;
use crate::pinball::Pinball;
use crate::race::Race;
use crate::ships::Ships;
use crate::skate::Skate;
use console::{print, tell};
use history::History;
use indicatif::{ProgressBar, ProgressStyle};
use interrupt::{Interrupt, Interrupted};
use options::{Command, GameName, Options, Side};
use plot::Outlook;
use record::RecordingFile;
use report::Report;
use trace::Trace;

/// A match did not converge, or a recording was not verified.
const NOT_SOUND: u8 = 1;
/// The same as for a bad flag.
const FAILED: u8 = 2;
/// A match that is over sooner than this shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    let options = Options::parse();
    let is_sound = match (&options.command, options.game) {
        (Some(Command::Replay(options)), _) => replay::run(options),
        (None, GameName::Pinball) => run(Pinball::CENTRED, &options),
        (None, GameName::Ships) => run(options.ships.unwrap_or(Ships::FIGHTERS), &options),
        (None, GameName::Skate) => run(Skate::CENTRED, &options),
        (None, GameName::Race) => run(Race, &options),
        (None, GameName::Party) => run(Party::CENTRED, &options),
        (None, GameName::Crowd) => run(Crowd, &options),
        (None, GameName::Open) => run(Open, &options),
    };
    match is_sound {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(NOT_SOUND),
        Err(error) => {
            tell(&format!("error: {error:#}"));
            if let Some(interrupted) = error.downcast_ref::<Interrupted>() {
                interrupted.pass_on();
            }
            ExitCode::from(FAILED)
        }
    }
}

/// Plays one match, and returns whether it converged.
fn run<G: Sample>(game: G, options: &Options) -> Result<bool> {
    let is_client = matches!(options.side, Some(Side::Join));
    ensure!(!is_client || options.record.is_none(), "only the server can --record");
    ensure!(is_client || options.token.is_none(), "--token is for join; serve takes --tokens");
    let has_crates = game.new_crate().is_some();
    ensure!(has_crates || options.crates == 0, "{} has no --crates; try --game skate", G::NAME);
    let is_ships = matches!(options.game, GameName::Ships);
    ensure!(is_ships || options.ships.is_none(), "{} has no --modules; try --game ships", G::NAME);
    let stage = options.level.stage(&game, options.setup(&game).bodies())?;
    let (game, stage) = (game.moved_to(options.origin), stage.moved_to(options.origin)?);
    stage.warnings.iter().for_each(|warning| tell(&format!("warning: {warning}")));

    match options.side {
        Some(Side::Serve) => online::serve(game, &stage, options),
        Some(Side::Join) => online::join(game, &stage, options),
        None => simulate(game, &stage, options),
    }
}

fn simulate<G: Sample>(game: G, stage: &Stage, options: &Options) -> Result<bool> {
    let (setup, end) = (options.setup(&game), options.end(&game));
    let mut game = Match::new(game, stage, &setup)?;
    let outputs = options.outputs(stage)?;
    let interrupt = Interrupt::catch()?;
    let mut trace = outputs.trace.map(|file| Trace::new(file, stage)).transpose()?;
    let mut history = outputs.plot.is_some().then(|| History::new(stage.origin()));
    let (server, streamer) = (&mut game.server, &game.referee.streamer);
    let mut recording = RecordingFile::start(outputs.record, server, stage, streamer, options)?;

    let mut observers = observers(&mut trace, &mut history);
    let played = play_out(&mut game, stage, end, &mut observers, &mut recording, &interrupt);
    recording.close(&mut game.server, played.is_ok());
    played?;

    let report = Report::new(&game, stage, options);
    trace.map(Trace::finish).transpose()?;
    if let (Some(file), Some(history)) = (outputs.plot, history) {
        let picture = match Outlook::of(&game, stage) {
            Some(outlook) => plot::draw_view(stage, &outlook, &report)?,
            None => plot::draw(stage, &history, &report)?,
        };
        file.write(picture.as_bytes())?;
    }
    print(&if options.output.json { report.to_json()? } else { report.to_string() })?;
    if let Some(cause) = recording.failure() {
        bail!("the match was not recorded to its end: {cause}");
    }
    Ok(report.converged)
}

fn observers<'a>(
    trace: &'a mut Option<Trace>,
    history: &'a mut Option<History>,
) -> Vec<&'a mut dyn Observer> {
    let trace = trace.iter_mut().map(|trace| trace as &mut dyn Observer);
    trace.chain(history.iter_mut().map(|history| history as &mut dyn Observer)).collect()
}

/// Runs a match to its end, with a progress bar if it is long and standard error is a terminal.
fn play_out<G: Sample>(
    game: &mut Match<G>,
    stage: &Stage,
    end: Tick,
    observers: &mut [&mut dyn Observer],
    recording: &mut RecordingFile,
    interrupt: &Interrupt,
) -> Result<()> {
    let style = ProgressStyle::with_template("{wide_bar} tick {pos} of {len}, {eta} left")?;
    let progress = ProgressBar::new(end.0.into()).with_style(style);
    while end.is_after(game.server.tick()) {
        interrupt.check()?;
        game.run_frame(stage, observers)?;
        recording.append(&mut game.server);
        let tick = u64::from(game.server.tick().0);
        if tick != progress.position() && progress.elapsed() > PROGRESS_DELAY {
            progress.set_position(tick);
        }
    }
    progress.finish_and_clear();
    Ok(())
}
