//! Nodes, instances, scenes and extensions of glTF.

use backspin_import::ErrorKind::{Invalid, NoSurface, Unsupported};
use backspin_import::Importer;
use glam::{DMat4, DQuat, DVec3};
use serde_json::json;

use crate::exporter::{FLOAT, File, SHORT, TRIANGLE, assert_near, assert_refused};

/// A third of a turn about (1, 1, 1), which takes x to y, y to z and z to x.
const THIRD_TURN: [f64; 4] = [0.5; 4];

#[test]
fn a_node_scales_then_turns_then_moves() {
    let node =
        json!({"mesh": 0, "scale": [2, 3, 4], "rotation": THIRD_TURN, "translation": [10, 20, 30]});
    let expected = [[10.0, 22.0, 30.0], [10.0, 20.0, 36.0], [22.0, 20.0, 30.0]];
    assert_eq!(File::triangle().with("/nodes", json!([node])).triangles(), [expected]);
}

#[test]
fn nested_matrices_and_parts_agree_with_glam() {
    let (scale, turn) =
        (DVec3::new(0.5, 2.0, 3.0), DQuat::from_scaled_axis(DVec3::new(0.3, -1.1, 0.7)));
    let (shift, other) = (DVec3::new(4.0, -5.0, 6.0), DQuat::from_rotation_y(2.0));
    let sheared = DMat4::from_scale(scale) * DMat4::from_rotation_translation(other, -shift);
    let nodes = json!([
        {"children": [2], "scale": scale.to_array(), "rotation": turn.to_array(), "translation": shift.to_array()},
        {"mesh": 0, "rotation": other.to_array()},
        {"children": [1], "matrix": sheared.to_cols_array()},
    ]);
    let whole = DMat4::from_scale_rotation_translation(scale, turn, shift)
        * sheared
        * DMat4::from_quat(other);
    let expected = TRIANGLE.map(|point| whole.transform_point3(point.into()).to_array());
    assert_near(&File::triangle().with("/nodes", nodes).triangles(), &[expected], 1e-12);
}

#[test]
fn a_mirrored_triangle_still_faces_outward_and_two_mirrors_cancel() {
    let nodes = json!([
        {"mesh": 0, "scale": [-1, 1, 1], "children": [1]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]},
    ]);
    let expected = [
        [[-1.0, 0.0, 0.0], [0.0, 0.0, 3.0], [0.0, 2.0, 0.0]],
        [[-1.0, 0.0, 0.0], [0.0, -2.0, 0.0], [0.0, 0.0, 3.0]],
    ];
    assert_eq!(File::triangle().with("/nodes", nodes).triangles(), expected);
}

#[test]
fn a_far_node_keeps_its_millimetres() {
    let file =
        File::triangle().with("/nodes/0/translation", json!([500_000.001, 0, 5_400_000.002]));
    assert_eq!(file.triangles()[0][1], [500_000.001, 2.0, 5_400_000.002]);
}

#[test]
fn each_node_that_shows_a_mesh_gives_a_named_copy() {
    let nodes = json!([
        {"mesh": 0, "name": "gate", "children": [1, 2]},
        {"mesh": 0, "translation": [5, 0, 0]},
        {"mesh": 0, "scale": [0, 0, 0]},
    ]);
    let file = File::triangle()
        .with("/nodes", nodes)
        .with("/meshes/0/name", json!("arch"))
        .with("/meshes/0/primitives/0/material", json!(1))
        .with("/materials", json!([{}, {"name": "stone"}]));
    let model = file.model();
    let names: Vec<_> = model.meshes().iter().map(|it| (it.name(), it.material_name())).collect();
    assert_eq!(names, [("gate", "stone"), ("arch", "stone")]);
    assert_eq!(file.triangles(), [TRIANGLE, TRIANGLE.map(|[x, y, z]| [x + 5.0, y, z])]);
}

#[test]
fn gpu_instances_are_placed_within_their_node() {
    let mut file = File::triangle();
    let attributes = json!({
        "TRANSLATION": file.accessor(FLOAT, &[[1.0, 0.0, 0.0], [0.0, 0.0, 0.0]]),
        "ROTATION": file.accessor(SHORT, &[[16384.0; 4], [0.0, 0.0, 0.0, 32767.0]]),
        "SCALE": file.accessor(FLOAT, &[[2.0, 1.0, 1.0], [-1.0, 1.0, 1.0]]),
    });
    let file = file
        .with("/accessors/2/normalized", json!(true))
        .with("/extensionsRequired", json!(["EXT_mesh_gpu_instancing"]))
        .with("/nodes/0/scale", json!([10, 10, 10]))
        .with(
            "/nodes/0/extensions",
            json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}}),
        );
    let expected = [
        [[10.0, 20.0, 0.0], [10.0, 0.0, 20.0], [40.0, 0.0, 0.0]],
        [[-10.0, 0.0, 0.0], [0.0, 0.0, 30.0], [0.0, 20.0, 0.0]],
    ];
    assert_near(&file.triangles(), &expected, 1e-12);
    let uneven = file.with("/accessors/3/count", json!(1));
    uneven.assert_refused(Invalid, "accessor 3 has 1 elements, but 2 are needed");
}

#[test]
fn only_the_default_scene_is_read() {
    let file = File::triangle()
        .with("/nodes", json!([{"mesh": 0, "name": "a"}, {"mesh": 0, "name": "b"}, {"mesh": 9}]))
        .with("/scenes", json!([{"nodes": [0]}, {"nodes": [1]}, {"name": "empty"}]));
    let chosen = file.clone().with("/scene", json!(1)).model();
    assert_eq!((chosen.meshes().len(), chosen.meshes()[0].name()), (1, "b"));
    assert!(chosen.warnings().is_empty());

    assert_eq!(file.model().meshes()[0].name(), "a");
    assert_eq!(file.model().warnings(), ["took the first of 3 scenes, as none is the default"]);
    file.clone().with("/scene", json!(2)).assert_refused(NoSurface, "scene 2 has no triangle");
    file.with("/scenes", json!([])).assert_refused(NoSurface, "no scene");
}

#[test]
fn what_concerns_only_looks_does_not_stop_a_load() {
    let required = json!([
        "KHR_texture_transform",
        "KHR_texture_basisu",
        "EXT_texture_webp",
        "KHR_materials_unlit",
        "KHR_lights_punctual",
        "KHR_animation_pointer",
        "KHR_node_visibility",
    ]);
    let pointer =
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/a"}}});
    let mut file = File::triangle()
        .with("/extensionsRequired", required)
        .with("/extensionsUsed", json!(["ACME_unheard_of", "KHR_draco_mesh_compression"]))
        .with("/images", json!([{"uri": "../absent.png"}]))
        .with("/textures", json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}]))
        .with("/animations", json!([{"channels": [{"sampler": 0, "target": pointer}]}]))
        .with("/nodes/0/extensions", json!({"KHR_node_visibility": {"visible": false}}))
        .with("/meshes/0/primitives/0/attributes/_CUSTOM", json!(0));
    file.push("buffers", json!({"uri": "absent images.bin", "byteLength": 4}));
    assert_eq!(file.triangles(), [TRIANGLE]);
}

#[test]
fn what_is_not_supported_is_named() {
    for (extension, name) in [
        ("KHR_draco_mesh_compression", "Draco"),
        ("EXT_meshopt_compression", "meshopt"),
        ("KHR_meshopt_compression", "meshopt"),
        ("CESIUM_RTC", "`CESIUM_RTC`"),
    ] {
        let required = json!(["KHR_texture_transform", extension]);
        File::triangle().with("/extensionsRequired", required).assert_refused(Unsupported, name);
    }
    File::triangle()
        .with("/extensionsUsed", json!(["KHR_draco_mesh_compression"]))
        .with("/accessors/0/bufferView", json!(null))
        .assert_refused(Unsupported, "Draco");
    let old = br#"{"asset": {"version": "1.0"}, "meshes": {"box": {}}}"#;
    assert_refused(Importer::new().read(old), Unsupported, "glTF version `1.0`");
}
