//! Morph targets and skins.

use backspin_import::ErrorKind::Invalid;
use glam::{DMat4, DVec3};
use serde_json::json;

use crate::exporter::{FLOAT, File, TRIANGLE, UNSIGNED_BYTE, assert_near};

#[test]
fn morph_targets_count_by_the_nodes_weights_or_else_the_meshs() {
    let mut file = File::triangle();
    let targets = [[4.0, 0.0, 0.0], [0.0, 8.0, 0.0]]
        .map(|shift| json!({"POSITION": file.accessor(FLOAT, &[shift; 3])}));
    file.primitive()["targets"] = json!(targets);
    assert_eq!(file.triangles(), [TRIANGLE]);
    let file = file.with("/meshes/0/weights", json!([0.5, 0.25]));
    assert_eq!(file.triangles(), [TRIANGLE.map(|[x, y, z]| [x + 2.0, y + 2.0, z])]);
    let file =
        file.with("/nodes/0/weights", json!([0, -1])).with("/nodes/0/scale", json!([1, 2, 1]));
    assert_eq!(file.triangles(), [TRIANGLE.map(|[x, y, z]| [x, 2.0 * (y - 8.0), z])]);
}

/// The first joint has risen by 10 since it was bound, and the second has doubled in size about x = 1.
pub fn skinned_triangle() -> File {
    let mut file = File::triangle();
    let bind = |x: f64| DMat4::from_translation(DVec3::X * -x).to_cols_array();
    let binds = file.accessor(FLOAT, &[bind(0.0), bind(1.0)]);
    let attributes = json!({
        "POSITION": 0,
        "JOINTS_0": file.accessor(UNSIGNED_BYTE, &[[0.0, 1.0, 0.0, 0.0]; 3]),
        "WEIGHTS_0": file.accessor(FLOAT, &[[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.25, 0.0, 0.0, 0.0]]),
        "JOINTS_1": file.accessor(UNSIGNED_BYTE, &[[9.0, 9.0, 9.0, 1.0]; 3]),
        "WEIGHTS_1": file.accessor(FLOAT, &[[0.0; 4], [0.0; 4], [0.0, 0.0, 0.0, 0.75]]),
    });
    let nodes = json!([
        {"mesh": 0, "skin": 0, "translation": [99, 99, 99]},
        {"translation": [0, 10, 0], "children": [2]},
        {"translation": [1, -10, 0], "scale": [2, 2, 2]},
    ]);
    file.with("/meshes/0/primitives/0/attributes", attributes)
        .with("/nodes", nodes)
        .with("/scenes/0/nodes", json!([0, 1]))
        .with("/skins", json!([{"joints": [1, 2], "inverseBindMatrices": binds}]))
}

#[test]
fn a_skinned_mesh_is_placed_by_its_joints_and_not_by_its_node() {
    let expected = [[1.0, 10.0, 0.0], [-1.0, 4.0, 0.0], [-0.75, 2.5, 0.25 * 3.0 + 0.75 * 6.0]];
    assert_near(&skinned_triangle().triangles(), &[expected], 1e-12);
}

#[test]
fn a_broken_skin_is_named() {
    for (pointer, value, cause) in [
        ("/scenes/0/nodes", json!([0]), "skin 0: node 1 is not in the scene"),
        ("/skins/0/joints", json!([1]), "there is no skin joint 1"),
        ("/skins/0/joints", json!([1, 2, 0]), "fewer inverse bind matrices"),
        ("/meshes/0/primitives/0/attributes", json!({"POSITION": 0}), "no joint with a weight"),
    ] {
        skinned_triangle().with(pointer, value).assert_refused(Invalid, cause);
    }
}
