//! Writes a run's figures into the manual.

use std::error::Error;
use std::fs;
use std::path::Path;

use crate::{FASTEST, Row, chart, race, selects};

const FASTEST_TIMES: &str =
    "| Key | What is timed | backspin | Box3D | Jolt | Ratio | Work: ours, Box3D's, Jolt's |";
const TIMES: &str = "| Key | What is timed | backspin | Peer | Ratio | Work: ours, the peer's |";
const HEADLINES: &str = "| On one core | backspin | Peer | The peer's time over ours |";
const JOINTS: &str = "| Measure | backspin | Box3D | Jolt |";
const SIZES: &str = "| Measure | backspin | Rapier |";
const MACHINE: &str = "| Processor | Compiler |";

/// The scenes that the README repeats, in its words.
const HEADLINE_SCENES: &[(&str, &str)] = &[
    ("pinball/1", "One ball for one tick, alone"),
    ("pinball/64", "One ball for one tick, among 64"),
    ("terrain-balls/64", "The same on a mesh"),
    ("boxes/64", "One crate for one tick, among 64"),
    ("terrain-crates/64", "The same on a mesh, spread out"),
    ("pyramid/55", "One cube for one tick, in a pyramid of 55"),
    ("hulls/64", "One rock of 16 corners for one tick, among 64"),
    ("chain/20", "One link for one tick, in a chain of 20"),
    ("walker", "A walker for one tick, on a mesh"),
    ("ray", "A ray over 20,000 triangles"),
    ("sweep/sphere", "A sphere swept onto them"),
    ("build", "Building that level"),
    ("allocate/64", "The throttles of 64 engines"),
];

/// Replaces the tables in the README and `docs/benchmarks.md`, and the chart.
pub fn renew(
    root: &Path,
    rows: &[Row],
    joints: &[[String; 4]],
    sizes: &[[String; 3]],
) -> Result<(), Box<dyn Error>> {
    let line = |row: &Row, figures: String| {
        format!("`{}` | {} | {figures} | {}", row.key, row.timed, row.outcome.work.summary)
    };
    let headline = |&(scene, words): &(&str, &str)| {
        worst_row(rows, scene).map(|row| format!("{words} | {}", beside_fastest(row)))
    };
    let (fastest, others): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| selects(FASTEST, row.key));

    let [readme_path, page_path] = ["README.md", "docs/benchmarks.md"].map(|file| root.join(file));
    let readme = read(&readme_path)?;
    let readme = with_table(&readme, HEADLINES, HEADLINE_SCENES.iter().filter_map(headline))?;
    let page = read(&page_path)?;
    let page =
        with_table(&page, FASTEST_TIMES, fastest.iter().map(|row| line(row, beside_all(row))))?;
    let page = with_table(&page, TIMES, others.iter().map(|row| line(row, beside_fastest(row))))?;
    let page = with_table(&page, JOINTS, joints.iter().map(|cells| cells.join(" | ")))?;
    let page = with_table(&page, SIZES, sizes.iter().map(|cells| cells.join(" | ")))?;
    let page = with_table(&page, MACHINE, [machine()].into_iter())?;
    fs::write(root.join("docs/images/ratios.svg"), chart::draw(rows)?)?;
    fs::write(readme_path, readme)?;
    Ok(fs::write(page_path, page)?)
}

/// Of the comparisons on a scene, the one in which we do worst.
fn worst_row<'a>(rows: &'a [Row], scene: &str) -> Option<&'a Row> {
    rows.iter()
        .filter(|row| row.key == scene || row.key == format!("{FASTEST}/{scene}"))
        .min_by(|a, b| a.outcome.ratio().total_cmp(&b.outcome.ratio()))
}

/// The cells for the processor, where Linux names it, and the compiler.
fn machine() -> String {
    let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    format!("{} | {}", name.map_or(std::env::consts::ARCH, |it| it.1), env!("RUSTC_VERSION"))
}

fn read(path: &Path) -> Result<String, String> {
    fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))
}

/// The cells for our time, the fastest peer's and the ratio.
fn beside_fastest(Row { outcome, .. }: &Row) -> String {
    let (name, peer) = outcome.fastest_peer();
    let [ours, peer] = [outcome.ours, peer].map(race::format);
    format!("{ours} | {name} {peer} | {}", race::format_ratio(outcome.ratio()))
}

/// The cells for our time, each peer's and the ratio.
fn beside_all(Row { outcome, .. }: &Row) -> String {
    let peers: Vec<_> = outcome.peers.iter().map(|&(_, time)| race::format(time)).collect();
    let (ours, ratio) = (race::format(outcome.ours), race::format_ratio(outcome.ratio()));
    format!("{ours} | {} | {ratio}", peers.join(" | "))
}

/// The page with other rows in the table that has this header.
fn with_table(
    page: &str,
    header: &str,
    rows: impl Iterator<Item = String>,
) -> Result<String, String> {
    let (before, table) =
        page.split_once(header).ok_or_else(|| format!("the page has no table headed {header}"))?;
    let after = table.find("\n\n").map_or("\n", |end| &table[end..]);
    let rule = "|---".repeat(header.matches('|').count() - 1);
    let rows: String = rows.map(|row| format!("\n| {row} |").replace("|  |", "| |")).collect();
    Ok(format!("{before}{header}\n{rule}|{rows}{after}"))
}
