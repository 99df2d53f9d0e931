//! No files of a crate import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::{files_under, root};

const CRATES: [&str; 8] = [
    "src",
    "ffi/src",
    "examples/arena/src",
    "examples/playground/src",
    "hosts/bevy/src",
    "hosts/godot/src",
    "hosts/import/src",
    "hosts/transport/src",
];
/// The imports that close a circle of types which really contain each other. A level has chunks, which are levels. A
/// game's rules are given a context, which is generic over the game.
const RECURSIVE: [[&str; 2]; 2] =
    [["geometry::level", "geometry::chunks::view"], ["game::rules", "game::context"]];

/// Each module's imports, as whole paths from the crate's root, and whether it passes each on.
type Modules = BTreeMap<String, Vec<(String, bool)>>;

/// The paths of a `use` tree that has no spaces.
fn paths(tree: &str) -> Vec<String> {
    let Some((head, rest)) = tree.split_once('{') else { return vec![tree.replace("::self", "")] };
    let mut depth = 0;
    let branches = rest[..rest.len() - 1].split(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == ',' && depth == 0
    });
    branches.filter(|it| !it.is_empty()).flat_map(|it| paths(&format!("{head}{it}"))).collect()
}

fn absolute(module: &str, path: &str) -> String {
    let mut names: Vec<_> = module.split("::").filter(|it| !it.is_empty()).collect();
    for name in path.split("::") {
        match name {
            "crate" => names.clear(),
            "super" => _ = names.pop(),
            name => names.push(name),
        }
    }
    names.join("::")
}

fn imports(module: &str, source: &str) -> Vec<(String, bool)> {
    let code = source.split("#[cfg(test)]\nmod").next().unwrap();
    let statements = code.match_indices("use ").filter_map(|(at, _)| {
        let before = code[..at].rsplit('\n').next()?;
        let tree: String = code[at + 4..].split(';').next()?.split_whitespace().collect();
        (before.is_empty() || before.starts_with("pub")).then_some((tree, !before.is_empty()))
    });
    let each = |(tree, is_public): (String, bool)| {
        paths(&tree).into_iter().map(move |path| (absolute(module, &path), is_public))
    };
    statements.flat_map(each).collect()
}

/// The module that defines what `path` names, unless that is of another crate.
fn definer<'m>(modules: &'m Modules, path: &str) -> Option<&'m str> {
    if let Some((module, _)) = modules.get_key_value(path) {
        return Some(module);
    }
    let (parent, name) = path.rsplit_once("::").unwrap_or(("", path));
    let (module, imports) = modules.get_key_value(parent)?;
    let source = imports.iter().find(|(it, _)| it != path && it.rsplit("::").next() == Some(name));
    source.map_or(Some(module), |(source, _)| definer(modules, source))
}

/// The modules that are in a circle, or that import from one.
fn tangled(modules: &Modules) -> Vec<&str> {
    let needs = |module: &str| -> BTreeSet<&str> {
        let own = modules[module].iter().filter(|(_, is_public)| !is_public);
        let others = own.filter_map(|(path, _)| definer(modules, path));
        others.filter(|&other| other != module && !RECURSIVE.contains(&[module, other])).collect()
    };
    let mut left: BTreeMap<_, _> = modules.keys().map(|it| (it.as_str(), needs(it))).collect();
    while let Some((&leaf, _)) =
        left.iter().find(|(_, needs)| needs.iter().all(|it| !left.contains_key(it)))
    {
        left.remove(leaf);
    }
    left.into_keys().collect()
}

#[test]
fn no_files_import_each_other() {
    for folder in CRATES.map(|it| root().join(it)) {
        let mut modules = Modules::new();
        for file in files_under(folder.clone()) {
            let path = file.strip_prefix(&folder).unwrap().with_extension("");
            let names =
                path.iter().filter_map(|it| it.to_str()).filter(|it| !["mod", "lib"].contains(it));
            let module = names.collect::<Vec<_>>().join("::");
            let imports = imports(&module, &fs::read_to_string(&file).unwrap().replace('\r', ""));
            modules.insert(module, imports);
        }
        assert_eq!(tangled(&modules), [""; 0], "in {}", folder.display());
    }
}

#[test]
fn a_circle_through_a_parents_export_is_noticed() {
    let of = |body: &str| -> Modules {
        let files = [
            ("world", "pub use body::Body;\npub use joint::{Anchor, Joint};\n"),
            ("world::body", body),
            ("world::joint", "use core::fmt;\nuse super::Body;\n"),
        ];
        files.map(|(module, source)| (module.into(), imports(module, source))).into()
    };
    assert_eq!(tangled(&of("use core::fmt;")), [""; 0]);
    assert_eq!(
        tangled(&of("use crate::{math, world::{\n    Joint,\n}};")),
        ["world::body", "world::joint"]
    );
}
