//! How a glTF file is saved, and which other files it may name.

use std::cell::RefCell;
use std::fs;

use backspin_import::ErrorKind::{Invalid, Unreadable};
use backspin_import::{ImportError, Importer, Model};
use serde_json::json;
use tempfile::TempDir;

use crate::exporter::{File, TRIANGLE, assert_refused, triangles};

/// The triangle's nine floats, from Python's `struct` and `base64`.
const DATA_URI: &str =
    "data:application/octet-stream;base64,AACAPwAAAAAAAAAAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAEBA";

/// A folder `level`, with copies of the triangle's buffer in it, under it and outside it.
fn folder() -> TempDir {
    let root = TempDir::new().unwrap();
    fs::create_dir_all(root.path().join("level/data")).unwrap();
    for name in ["outside.bin", "level/my würfel.bin", "level/100%.bin", "level/data/a.bin"] {
        fs::write(root.path().join(name), File::triangle().buffer).unwrap();
    }
    root
}

fn open(root: &TempDir, uri: &str) -> Result<Model, ImportError> {
    let path = root.path().join("level/LEVEL.GLTF");
    fs::write(&path, File::triangle().gltf(uri)).unwrap();
    Importer::new().open(path)
}

#[test]
fn json_reads_the_same_however_it_was_saved() {
    let plain = File::triangle().with("/nodes/0/name", json!("床")).gltf(DATA_URI);
    let marked = format!("\u{feff}\r\n{}", plain.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    let padded = format!("{plain}\0\0").into_bytes();
    for bytes in [padded, utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.clone().into()] {
        let model = Importer::new().read(&bytes).unwrap();
        assert_eq!((triangles(&model), model.meshes()[0].name()), (vec![TRIANGLE], "床"));
    }
    let damaged = File::triangle().gltf(&DATA_URI.replace("AACA", "A!CA"));
    assert_refused(Importer::new().read(damaged.as_bytes()), Invalid, "not base64");
}

#[test]
fn an_integer_may_be_written_with_a_point_or_an_exponent() {
    let plain = File::triangle().gltf(DATA_URI);
    let json = plain.replace(": 0", ": 0.0").replace(": 36", ": 3.6e1").replace("5126", "5126.0");
    assert_eq!(triangles(&Importer::new().read(json.as_bytes()).unwrap()), [TRIANGLE]);
}

#[test]
fn a_buffer_is_found_beside_the_file_or_under_its_folder() {
    let root = folder();
    for (uri, name) in [
        ("my%20w%C3%BCrfel.bin", "my würfel.bin"),
        ("my würfel.bin", "my würfel.bin"),
        ("100%.bin", "100%.bin"),
        ("./data/a.bin", "data/a.bin"),
        ("data\\a.bin", "data/a.bin"),
    ] {
        let model = open(&root, uri).unwrap();
        assert_eq!(triangles(&model), [TRIANGLE]);
        assert_eq!(model.buffer_files(), [name]);
    }
    assert_refused(open(&root, "absent.bin"), Unreadable, "cannot read `absent.bin`");
    assert_refused(open(&root, "data"), Unreadable, "not a regular file");
}

#[test]
fn no_name_leads_out_of_the_folder() {
    let root = folder();
    let absolute = root.path().join("outside.bin").display().to_string();
    for uri in [
        "../outside.bin",
        "data/../../outside.bin",
        "%2e%2E%2foutside.bin",
        "..\\outside.bin",
        &absolute,
        &format!("file://{absolute}"),
        "C:outside.bin",
        "\\\\server\\outside.bin",
        "https://example.invalid/outside.bin",
    ] {
        assert_refused(open(&root, uri), Unreadable, "is not beside the glTF file");
    }
}

#[test]
#[cfg(unix)]
fn a_link_is_followed_only_within_the_folder() {
    let root = folder();
    let link = |target, name| std::os::unix::fs::symlink(target, root.path().join(name)).unwrap();
    link("data/a.bin", "level/in.bin");
    link("../outside.bin", "level/out.bin");
    link("..", "level/up");
    assert_eq!(triangles(&open(&root, "in.bin").unwrap()), [TRIANGLE]);
    for uri in ["out.bin", "up/outside.bin"] {
        assert_refused(open(&root, uri), Unreadable, "a link leads out");
    }
}

#[test]
fn a_host_without_files_is_asked_once_for_each() {
    let mut file = File::triangle().indexed(crate::exporter::UNSIGNED_BYTE, &[0, 1, 2]);
    file.push("buffers", json!({"uri": "./a%20b.bin", "byteLength": 40}));
    let file = file.with("/bufferViews/1/buffer", json!(1));
    let (json, asked) = (file.gltf("a b.bin"), RefCell::new(Vec::new()));
    let model = Importer::new().read_with(json.as_bytes(), |name| {
        asked.borrow_mut().push(name.to_owned());
        Ok(file.buffer.clone())
    });
    assert_eq!(triangles(&model.unwrap()), [TRIANGLE]);
    assert_eq!(asked.into_inner(), ["a b.bin"]);
    assert_refused(Importer::new().read(json.as_bytes()), Unreadable, "cannot read `a b.bin`");
}
