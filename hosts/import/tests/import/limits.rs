//! Small files that ask for much.

use backspin_import::ErrorKind::{Invalid, TooLarge};
use backspin_import::Importer;
use serde_json::{Value, json};

use crate::exporter::{FLOAT, File, TRIANGLE, UNSIGNED_INT, assert_refused};

/// The most memory that reading the file holds at once, in bytes for each of the file's.
fn memory_ratio(file: &File, read: impl FnOnce(&[u8])) -> u64 {
    let bytes = file.glb();
    allocation_counter::measure(|| read(&bytes)).bytes_max / bytes.len() as u64
}

#[track_caller]
fn assert_refused_cheaply(file: &File, cause: &str) {
    let read = |bytes: &[u8]| assert_refused(Importer::new().read(bytes), TooLarge, cause);
    assert!(memory_ratio(file, read) < 100);
}

fn with_copies(file: File, copies: usize) -> File {
    file.with("/nodes", vec![json!({"mesh": 0}); copies].into())
        .with("/scenes/0/nodes", (0..copies).collect())
}

#[test]
fn nodes_must_form_a_tree() {
    let cause = "it is part of a cycle, or has two parents";
    let with_nodes = |nodes: Value| File::triangle().with("/nodes", nodes);
    with_nodes(json!([{"children": [0]}])).assert_refused(Invalid, cause);
    with_nodes(json!([{"children": [1]}, {"children": [0]}])).assert_refused(Invalid, cause);
    // As a tree, this would have 2⁶⁰ leaves.
    let doubling = (1..=60).map(|next| json!({"children": [next, next]}));
    with_nodes(doubling.chain([json!({"mesh": 0})]).collect()).assert_refused(Invalid, cause);
}

#[test]
fn a_very_deep_chain_of_nodes_is_read() {
    let chain = (1..=50_000).map(|next| json!({"children": [next], "translation": [1, 0, 0]}));
    let file = File::triangle().with("/nodes", chain.chain([json!({"mesh": 0})]).collect());
    assert_eq!(file.triangles(), [TRIANGLE.map(|[x, y, z]| [x + 50_000.0, y, z])]);
}

#[test]
fn huge_counts_are_refused_before_memory_is_taken() {
    let counted = |count: u64| File::triangle().with("/accessors/0/count", count.into());
    for count in [(3 << 24) + 3, 3 << 32, u64::MAX] {
        assert_refused_cheaply(&counted(count), "but the limit is 50331648");
    }
    let read = |bytes: &[u8]| assert_refused(Importer::new().read(bytes), Invalid, "past the end");
    assert!(memory_ratio(&counted(3 << 24), read) < 100);
}

#[test]
fn too_many_instances_are_refused_before_memory_is_taken() {
    let cause = "more triangles than the limit of 16777216";
    assert_refused_cheaply(&with_copies(File::of(&TRIANGLE.repeat(4096)), 4097), cause);

    let mut file = File::triangle();
    let zeros = json!({"componentType": FLOAT, "type": "VEC3", "count": (1 << 24) + 1});
    let instancing = json!({"attributes": {"TRANSLATION": file.push("accessors", zeros)}});
    let file = file.with("/nodes/0/extensions", json!({"EXT_mesh_gpu_instancing": instancing}));
    assert_refused_cheaply(&file, cause);

    let primitives = vec![json!({"attributes": {"POSITION": 0}}); 1024];
    let file = with_copies(File::triangle().with("/meshes/0/primitives", primitives.into()), 1025);
    assert_refused_cheaply(&file, "the nodes show 1049600 primitives, but the limit is 1048576");
}

#[test]
fn too_many_morph_targets_are_refused_before_they_are_applied() {
    let file = File::of(&TRIANGLE.repeat(3000))
        .with("/meshes/0/primitives/0/targets", vec![json!({"POSITION": 0}); 8000].into())
        .with("/meshes/0/weights", vec![1; 8000].into());
    assert_refused_cheaply(&file, "more values than the limit of 67108864");
}

#[test]
fn primitives_that_share_many_vertices_pay_only_for_their_own() {
    let file = File::of(&TRIANGLE.repeat(10_000)).indexed(UNSIGNED_INT, &[29_997, 1, 2]);
    let read = |bytes: &[u8]| assert_eq!(Importer::new().read(bytes).unwrap().meshes().len(), 1000);
    assert!(memory_ratio(&with_copies(file, 1000), read) < 10);
}

#[test]
fn a_host_can_lower_the_limit_on_triangles() {
    let obj = b"v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nf 1 2 3\nf 1 2 3 4\n".to_vec();
    for bytes in [with_copies(File::triangle(), 3).glb(), obj] {
        assert!(Importer::new().with_max_triangles(3).read(&bytes).is_ok());
        assert_refused(Importer::new().with_max_triangles(2).read(&bytes), TooLarge, "limit of 2");
    }
}

#[test]
fn only_a_concave_face_has_a_limit_on_its_corners() {
    let star = |corners: u32, inner_radius: f64| {
        let vertex = |corner: u32| {
            let (x, z) = (std::f64::consts::TAU * f64::from(corner) / f64::from(corners)).sin_cos();
            let radius = if corner.is_multiple_of(2) { 1.0 } else { inner_radius };
            format!("v {} 0 {}\n", radius * x, radius * z)
        };
        let face: String = (1..=corners).map(|corner| format!(" {corner}")).collect();
        let vertices: String = (0..corners).map(vertex).collect();
        Importer::new().read(format!("{vertices}f{face}\n").as_bytes())
    };
    assert_eq!(star(5000, 1.0).unwrap().meshes()[0].triangles().len(), 4998);
    assert_eq!(star(4096, 0.9).unwrap().meshes()[0].triangles().len(), 4094);
    assert_refused(star(4098, 0.9), TooLarge, "4098 corners, but the limit is 4096");
}
