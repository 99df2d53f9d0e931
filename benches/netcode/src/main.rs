//! What the netcode costs a server and a client. `run` prints each measure beside what it is judged against.

// The guard on operations whose bits vary is for simulation code.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod interest;
mod lone;
mod old_pack;
mod pack;
mod server;
mod session;
mod ships;

use std::time::Duration;

use backspin as release;
use clap::{Parser, ValueEnum};

/// Each frame's time is the least of this many runs of the same work, taken in turn with its rivals'.
const RUNS: usize = 5;

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    /// The dearest tick of a server with 1,000 players, on one thread and on two
    Server,
    /// A client's frames in a pack of 32 skaters among 60 crates
    Pack,
    /// Passes of the area of interest alone
    Interest,
    /// The replay of one body in 100
    Lone,
    /// A ship's tick, and how it grows with the ship
    Ship,
    /// A client's rollbacks among eight ships
    Dogfight,
}

#[derive(Parser)]
struct Options {
    /// What to run [default: everything]
    groups: Vec<Group>,
}

fn main() {
    let Options { groups } = Options::parse();
    println!("| Measure | Result | Against |\n|---|---|---|");
    for group in if groups.is_empty() { Group::value_variants() } else { &groups } {
        match group {
            Group::Server => server::print_rows(),
            Group::Pack => pack::print_rows(),
            Group::Interest => interest::print_rows(),
            Group::Lone => lone::print_rows(),
            Group::Ship => ships::print_tick_rows(),
            Group::Dogfight => ships::print_rollback_rows(),
        }
    }
}

/// For each piece of work, the least time that it has reported for each of its frames, the shortest first.
fn race<const N: usize>(works: [&dyn Fn() -> Vec<Duration>; N]) -> [Vec<Duration>; N] {
    let mut best = works.map(|work| work());
    for _ in 1..RUNS {
        for (times, work) in best.iter_mut().zip(works) {
            times.iter_mut().zip(work()).for_each(|(least, time)| *least = time.min(*least));
        }
    }
    best.iter_mut().for_each(|times| times.sort());
    best
}

fn mean(times: &[Duration]) -> Duration {
    times.iter().sum::<Duration>() / times.len() as u32
}

/// Prints a measure beside the time of some other `case`.
fn print_row(measure: &str, [ours, other]: [Duration; 2], case: &str) {
    let ratio = ours.div_duration_f64(other);
    println!("| {measure} | {ours:.2?} | {ratio:.2} times the {other:.2?} {case} |");
}
