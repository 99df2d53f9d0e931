//! Times backspin and a peer on the same scenes, in turns on one thread, and reports the ratios.

// The guard on operations whose bits vary is for simulation code.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

#[cfg(lp_solve)]
mod allocate;
mod heap;
mod pinball;
mod race;
#[path = "../../scenes/mod.rs"]
mod scenes;
mod size;
mod skater;
mod terrain;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use race::Outcome;

/// Runs one comparison for about the given time.
type Comparison = fn(Duration) -> Outcome;

const COMPARISONS: &[(&str, Comparison)] = &[
    ("pinball/1", |time| pinball::moves(1, time)),
    ("pinball/8", |time| pinball::moves(8, time)),
    ("pinball/64", |time| pinball::moves(64, time)),
    ("pinball/640", |time| pinball::moves(640, time)),
    ("rollback/8", |time| pinball::rollback(8, time)),
    ("ray", terrain::rays),
    ("sweep/sphere", terrain::sphere_sweeps),
    ("sweep/capsule", terrain::capsule_sweeps),
    ("skater", skater::ticks),
    #[cfg(lp_solve)]
    ("allocate/12", |time| allocate::closest("astrobee", 12, time)),
    #[cfg(lp_solve)]
    ("allocate/24", |time| allocate::closest("scattered_24", 24, time)),
    #[cfg(lp_solve)]
    ("allocate/64", |time| allocate::closest("scattered_64", 64, time)),
];

/// The keys that this build cannot run, because lp_solve is not installed.
const LEFT_OUT: &[&str] =
    if cfg!(lp_solve) { &[] } else { &["allocate/12", "allocate/24", "allocate/64"] };

/// Selects the table of sizes and growth, which has no ratios and so no place in the JSON.
const SIZE_KEY: &str = "size";

#[derive(Parser)]
#[command(about)]
struct Options {
    /// What to run: a key (`pinball/64`), a family (`pinball`) or `size` [default: everything]
    #[arg(value_parser = known_filter)]
    keys: Vec<String>,
    /// Print one object that maps each key to the peer's time over ours
    #[arg(long)]
    json: bool,
    /// Time spent on each key; more is steadier on a busy machine
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u64).range(0..=3600))]
    seconds: u64,
}

impl Options {
    fn wants(&self, key: &str) -> bool {
        self.keys.is_empty() || self.keys.iter().any(|filter| selects(filter, key))
    }
}

fn selects(filter: &str, key: &str) -> bool {
    key == filter || key.split('/').next() == Some(filter)
}

fn known_filter(filter: &str) -> Result<String, String> {
    let keys: Vec<_> = COMPARISONS.iter().map(|&(key, _)| key).chain([SIZE_KEY]).collect();
    if keys.iter().chain(LEFT_OUT).any(|key| selects(filter, key)) {
        Ok(filter.to_owned())
    } else {
        Err(format!("the keys are {}", keys.join(", ")))
    }
}

/// Returns whether both sides did like work in every comparison.
fn run(options: &Options, out: &mut impl Write) -> io::Result<bool> {
    let time = Duration::from_secs(options.seconds);
    for key in LEFT_OUT.iter().filter(|key| options.wants(key)) {
        eprintln!("note: {key} is left out, as it needs lp_solve (Debian's liblpsolve55-dev)");
    }
    let chosen: Vec<_> = COMPARISONS.iter().filter(|(key, _)| options.wants(key)).collect();
    if !options.json && !chosen.is_empty() {
        let (ours, ratio) = ("backspin", "ratio");
        writeln!(out, "{:<24}{ours:>11}{:>20}{ratio:>8}   work (ours, peer's)", "", "peer")?;
    }
    let mut ratios = serde_json::Map::new();
    let mut all_alike = true;
    for &(key, compare) in chosen {
        let Outcome { unit, peer_name, ours, peer, work } = compare(time);
        let ratio = peer / ours;
        if work.is_alike {
            ratios.insert(key.to_owned(), ((ratio * 100.0).round() / 100.0).into());
        } else {
            eprintln!("error: {key} has no fair ratio, as the work differs: {}", work.summary);
            all_alike = false;
        }
        if !options.json {
            let name = format!("{key}, {unit}");
            let (ours, peer) =
                (race::format(ours), format!("{peer_name} {:>9}", race::format(peer)));
            writeln!(out, "{name:<24}{ours:>11}{peer:>20}{ratio:>7.1}x   {}", work.summary)?;
        }
    }
    if options.json {
        writeln!(out, "{}", serde_json::Value::Object(ratios))?;
    } else if options.wants(SIZE_KEY) {
        size::report(time, out)?;
    }
    Ok(all_alike)
}

fn main() -> ExitCode {
    if cfg!(debug_assertions) {
        eprintln!("warning: these times mean nothing without --release");
    }
    match run(&Options::parse(), &mut io::stdout()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: cannot write the results: {error}");
            ExitCode::FAILURE
        }
    }
}
