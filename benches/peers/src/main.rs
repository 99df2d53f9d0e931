//! Times backspin and its peers on the same scenes, in turns on one thread, and reports the ratios.

// The guard on operations whose bits vary is for simulation code.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

#[cfg(lp_solve)]
mod allocate;
mod box3d;
mod chain;
mod chart;
mod circuit;
mod convert;
mod heap;
mod joints;
mod jolt;
mod page;
mod parry;
mod race;
mod rapier;
#[allow(dead_code, reason = "the ships among rocks have no peer")]
#[path = "../../scenes/mod.rs"]
mod scenes;
mod ships;
mod shoved;
mod size;
mod skater;
mod survey;
mod terrain;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use race::Outcome;
use scenes::chain::Chain;
use scenes::pinball::Table;
use scenes::shoved::Layout;
use scenes::{boxes, hills, hulls, pyramid};
use shoved::{against_fastest, against_rapier};
use terrain::Query;

/// Runs one comparison for about the given time.
type Comparison = fn(Duration) -> Outcome;

/// The family of keys whose peers are Box3D and Jolt.
const FASTEST: &str = "fastest";

/// Each has a key, and says what one of its times is for.
const COMPARISONS: &[(&str, &str, Comparison)] = &[
    ("fastest/pinball/1", "A move", |time| against_fastest(&pinball(1), time)),
    ("fastest/pinball/64", "A move", |time| against_fastest(&pinball(64), time)),
    ("fastest/terrain-balls/64", "A move", |time| against_fastest(&hills::balls(64), time)),
    ("fastest/boxes/64", "A move", |time| against_fastest(&boxes::layout(64), time)),
    ("fastest/terrain-crates/64", "A move", |time| against_fastest(&hills::crates(64), time)),
    ("fastest/pyramid/55", "A move", |time| against_fastest(&pyramid::layout(10), time)),
    ("fastest/hulls/64", "A move", |time| against_fastest(&hulls::layout(64), time)),
    ("fastest/chain/20", "A move", |time| chain::against_fastest(&Chain::swinging(20), time)),
    ("fastest/walker", "A tick", circuit::walking),
    ("fastest/ray", "A ray", |time| terrain::against_fastest(Query::Ray, time)),
    ("fastest/sweep/sphere", "A sweep", |time| terrain::against_fastest(Query::Sphere, time)),
    ("fastest/sweep/capsule", "A sweep", |time| terrain::against_fastest(Query::Capsule, time)),
    ("fastest/build", "A level", terrain::build),
    ("pinball/1", "A move", |time| against_rapier(&pinball(1), time)),
    ("pinball/8", "A move", |time| against_rapier(&pinball(8), time)),
    ("pinball/64", "A move", |time| against_rapier(&pinball(64), time)),
    ("pinball/640", "A move", |time| against_rapier(&pinball(640), time)),
    ("rollback/8", "A rollback", |time| shoved::rollback(&pinball(8), time)),
    ("boxes/64", "A move", |time| against_rapier(&boxes::layout(64), time)),
    ("ships/8", "A move", ships::moves),
    ("ray", "A ray", |time| terrain::against_parry(Query::Ray, time)),
    ("sweep/sphere", "A sweep", |time| terrain::against_parry(Query::Sphere, time)),
    ("sweep/capsule", "A sweep", |time| terrain::against_parry(Query::Capsule, time)),
    ("skater", "A tick", circuit::skating),
    #[cfg(lp_solve)]
    ("allocate/12", "A solve", |time| allocate::closest("astrobee", 12, time)),
    #[cfg(lp_solve)]
    ("allocate/24", "A solve", |time| allocate::closest("scattered_24", 24, time)),
    #[cfg(lp_solve)]
    ("allocate/64", "A solve", |time| allocate::closest("scattered_64", 64, time)),
];

fn pinball(balls: u32) -> Layout {
    Table { balls }.layout()
}

/// A comparison that has been run.
struct Row {
    key: &'static str,
    timed: &'static str,
    outcome: Outcome,
}

/// The keys that this build cannot run, because lp_solve is not installed.
const LEFT_OUT: &[&str] =
    if cfg!(lp_solve) { &[] } else { &["allocate/12", "allocate/24", "allocate/64"] };

#[derive(Parser)]
#[command(about)]
struct Options {
    /// What to run: keys (`fastest/boxes/64`) or their families (`fastest`, `joints`, `size`) [default: everything]
    #[arg(value_parser = known_filter)]
    keys: Vec<String>,
    /// Print one object that maps each key to the fastest peer's time over ours
    #[arg(long)]
    json: bool,
    /// Also rewrite the tables and the chart in the manual of the checkout at ROOT
    #[arg(long, value_name = "ROOT", conflicts_with = "keys")]
    renew: Option<PathBuf>,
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
    key.strip_prefix(filter).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn known_filter(filter: &str) -> Result<String, String> {
    let (sizes, joints) = (size::MEASURES.iter(), joints::MEASURES.iter());
    let measures = sizes.map(|&(key, ..)| key).chain(joints.map(|&(key, ..)| key));
    let keys: Vec<_> = COMPARISONS.iter().map(|&(key, ..)| key).chain(measures).collect();
    if keys.iter().chain(LEFT_OUT).any(|key| selects(filter, key)) {
        Ok(filter.to_owned())
    } else {
        Err(format!("the keys are {}", keys.join(", ")))
    }
}

fn compare(options: &Options, time: Duration, out: &mut impl Write) -> io::Result<Vec<Row>> {
    for key in LEFT_OUT.iter().filter(|key| options.wants(key)) {
        eprintln!("note: {key} is left out, as it needs lp_solve (Debian's liblpsolve55-dev)");
    }
    let mut rows = Vec::new();
    for &(key, timed, compare) in COMPARISONS.iter().filter(|(key, ..)| options.wants(key)) {
        if rows.is_empty() {
            let (ours, ratio) = ("backspin", "ratio");
            writeln!(out, "{:<34}{ours:>9}{:>33}{ratio:>8}   work (ours first)", "", "peers")?;
        }
        let outcome = compare(time);
        let name = format!("{key}, {}", timed.to_lowercase());
        let peer = |&(name, time): &(&str, f64)| format!("{name} {:>7}", race::format(time));
        let peers = race::listed(outcome.peers.iter().map(peer));
        let (ours, ratio) = (race::format(outcome.ours), race::format_ratio(outcome.ratio()));
        writeln!(out, "{name:<34}{ours:>9}{peers:>33}{ratio:>8}   {}", outcome.work.summary)?;
        rows.push(Row { key, timed, outcome });
    }
    Ok(rows)
}

/// Each row is a measure, our figure, and Rapier's if it has one.
fn measure(
    options: &Options,
    time: Duration,
    out: &mut impl Write,
) -> io::Result<Vec<[String; 3]>> {
    let mut rows = Vec::new();
    for &(_, name, measure) in size::MEASURES.iter().filter(|(key, ..)| options.wants(key)) {
        if rows.is_empty() {
            writeln!(out, "\n{:<42}{:<30}Rapier", "", "backspin")?;
        }
        let [ours, peer] = measure(time);
        writeln!(out, "{}", format!("{name:<42}{ours:<30}{peer}").trim_end())?;
        rows.push([name.to_owned(), ours, peer]);
    }
    Ok(rows)
}

/// Each row is a measure, and each engine's figure.
fn measure_joints(options: &Options, out: &mut impl Write) -> io::Result<Vec<[String; 4]>> {
    let mut rows = Vec::new();
    for &(_, name, measure) in joints::MEASURES.iter().filter(|(key, ..)| options.wants(key)) {
        if rows.is_empty() {
            writeln!(out, "\n{:<42}{:<15}{:<15}Jolt", "", "backspin", "Box3D")?;
        }
        let [ours, box3d, jolt] = measure();
        writeln!(out, "{name:<42}{ours:<15}{box3d:<15}{jolt}")?;
        rows.push([name.to_owned(), ours, box3d, jolt]);
    }
    Ok(rows)
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let needs_box3d =
        COMPARISONS.iter().any(|(key, ..)| selects(FASTEST, key) && options.wants(key));
    if needs_box3d && !box3d::is_optimised() {
        return Err(
            "Box3D was built without HOST_CFLAGS=\"-O3 -DNDEBUG\", which is unfair to it. \
            Run cargo inside the repository, where .cargo/config.toml sets that."
                .into(),
        );
    }
    let time = Duration::from_secs(options.seconds);
    let mut tables: Box<dyn Write> =
        if options.json { Box::new(io::sink()) } else { Box::new(io::stdout()) };
    let (rows, unlike): (Vec<_>, Vec<_>) =
        compare(options, time, &mut tables)?.into_iter().partition(|row| row.outcome.work.is_alike);
    if options.json {
        let ratio = |row: &Row| ((row.outcome.ratio() * 100.0).round() / 100.0).into();
        let ratios = rows.iter().map(|row| (row.key.to_owned(), ratio(row)));
        writeln!(io::stdout(), "{}", serde_json::Value::Object(ratios.collect()))?;
    }

    // Joints and sizes have no ratios, and so no place in the JSON.
    let (joints, sizes) = if options.renew.is_some() || !options.json {
        (measure_joints(options, &mut tables)?, measure(options, time, &mut tables)?)
    } else {
        Default::default()
    };

    if !unlike.is_empty() {
        let work = |row: &Row| format!("{} ({})", row.key, row.outcome.work.summary);
        let keys: Vec<_> = unlike.iter().map(work).collect();
        return Err(format!("the work differs, so no ratio is fair, in {}", keys.join(", ")).into());
    }
    options.renew.as_ref().map_or(Ok(()), |root| page::renew(root, &rows, &joints, &sizes))
}

fn main() -> ExitCode {
    if cfg!(debug_assertions) {
        eprintln!("warning: these times mean nothing without --release");
    }
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
