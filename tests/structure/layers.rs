//! The folders of `src/` depend one way only, in the order that `docs/architecture.md` gives.

use std::fs;

use crate::{entries, files_under, root};

/// The first column of the manual's table of folders, lowest first.
fn documented_folders() -> Vec<String> {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Folder"));
    let rows = table.take_while(|line| line.starts_with('|'));
    rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next()).map(Into::into).collect()
}

/// The names that a file takes from the crate's root, which is `depth` modules above it. Comments
/// may link to anything.
fn names_from_root(source: &str, depth: usize) -> Vec<String> {
    let lines: Vec<_> = source.lines().filter_map(|line| line.split("//").next()).collect();
    let code = lines.join(" ").replace(&"super::".repeat(depth), "crate::");
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        let mut open_braces = 0;
        let is_past_the_path = |letter: char| {
            open_braces += i32::from(letter == '{') - i32::from(letter == '}');
            open_braces <= 0 && !is_in_a_name(letter)
        };
        let path = &path[..path.find(is_past_the_path).unwrap_or(path.len())];
        let words = path.split(|letter| !is_in_a_name(letter)).filter(|word| !word.is_empty());
        names.extend(words.map(String::from));
    }
    names
}

fn is_in_a_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

#[test]
fn the_manual_lists_every_folder() {
    let folders = entries(&root().join("src")).filter(|path| path.is_dir());
    let mut found: Vec<_> = folders.map(|path| path.file_name().unwrap().to_owned()).collect();
    let mut documented = documented_folders();
    found.sort();
    documented.sort();
    assert_eq!(found, documented.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn each_folder_uses_only_those_listed_before_it() {
    let (src, folders) = (root().join("src"), documented_folders());
    let mut faults = Vec::new();
    for file in files_under(src.clone()).iter().filter(|file| !file.ends_with("src/lib.rs")) {
        let path = file.strip_prefix(&src).unwrap();
        // The loose files beside `lib.rs` lie below every folder.
        let allowed = folders.iter().position(|it| path.starts_with(it)).map_or(0, |own| own + 1);
        let depth = path.components().count() - usize::from(path.ends_with("mod.rs"));
        for name in names_from_root(&fs::read_to_string(file).unwrap(), depth) {
            if folders[allowed..].contains(&name) {
                faults.push(format!("src/{} uses `{name}`", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_way_of_naming_a_folder_is_noticed() {
    let source = "
        /// [`crate::replay`]
        use crate::{math::{Quat},
            net};
        use super::sibling;
        fn f() { crate::game::run(super::super::world::X) }";
    assert_eq!(names_from_root(source, 2), ["math", "Quat", "net", "game", "world"]);
}
