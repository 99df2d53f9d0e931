//! The manual's links lead somewhere, and its index has every page.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{files_under, root};

fn pages() -> Vec<PathBuf> {
    let mut pages = files_under(root().join("docs"));
    pages.retain(|page| page.extension().is_some_and(|it| it == "md"));
    pages
}

/// A page without its blocks of code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// Each file that a page links to, with the anchor, which may be empty.
fn links(page: &Path) -> Vec<(PathBuf, String)> {
    let text = prose(page);
    let targets = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
    let resolved = targets.filter(|it| !it.contains("://")).map(|target| {
        let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
        (if file.is_empty() { page.into() } else { page.with_file_name(file) }, anchor.into())
    });
    resolved.collect()
}

fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let others = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md"].map(|it| root().join(it));
    let mut broken = Vec::new();
    for page in pages().into_iter().chain(others) {
        for (file, anchor) in links(&page) {
            if !file.exists() || !(anchor.is_empty() || anchors(&file).contains(&anchor)) {
                broken.push(format!("{}: {}#{anchor}", page.display(), file.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let listed = links(&root().join("README.md"));
    let mut missing = pages();
    missing.retain(|page| listed.iter().all(|(file, _)| file != page));
    assert!(missing.is_empty(), "{missing:#?}");
}
