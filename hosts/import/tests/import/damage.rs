//! Files that are broken.

use backspin::math::Rng;
use backspin_import::ErrorKind::Invalid;
use backspin_import::Importer;
use serde_json::{Value, json};

use crate::accessors::sparse_triangle;
use crate::deformed::skinned_triangle;
use crate::exporter::{FLOAT, File, UNSIGNED_BYTE, assert_refused};

#[test]
fn a_broken_part_is_named_with_its_cause() {
    let row_order = json!([1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    for (pointer, value, cause) in [
        ("/scene", json!(1), "there is no scene 1, as the file has 1"),
        ("/scene", json!("one"), "the JSON is not valid glTF at `scene`: invalid type"),
        ("/nodes/0/mesh", json!(0.5), "at `nodes[0].mesh`: invalid type"),
        ("/nodes/0/children", json!([7]), "there is no node 7"),
        ("/nodes/0/mesh", json!(3), "node 0 (`a\\u{1b}b`): there is no mesh 3"),
        ("/nodes/0/rotation", json!([0, 0, 0, 0]), "its rotation is all zeros"),
        ("/nodes/0/matrix", row_order, "not in column order"),
        ("/nodes/0/scale", json!([1, 1e308, 1]), "a vertex is not finite"),
        ("/meshes/0/primitives/0/mode", json!(7), "mode is not one of glTF's"),
        ("/meshes/0/primitives/0/material", json!(0), "there is no material 0"),
        ("/accessors/0/type", json!("VEC2"), "accessor 0: its type must be VEC3"),
        ("/accessors/0/count", json!(2), "a triangle uses vertex 2, but its primitive has 2"),
        ("/accessors/0/byteOffset", json!(4), "its 3 elements run past the end of buffer view 0"),
        ("/accessors/0/bufferView", json!(null), "accessor 0 has no data"),
        ("/accessors/1/count", json!(2), "2 corners do not make a whole number of triangles"),
        ("/accessors/1/componentType", json!(5120), "indices must be unsigned integers"),
        ("/bufferViews/0/byteStride", json!(8), "a stride of 8 bytes, but an element takes 12"),
        ("/bufferViews/0/byteLength", json!(41), "past the end of buffer 0, which has 40 bytes"),
    ] {
        let file = File::triangle().indexed(UNSIGNED_BYTE, &[0, 1, 2]);
        file.with("/nodes/0/name", json!("a\x1bb"))
            .with(pointer, value)
            .assert_refused(Invalid, cause);
    }
    File::of(&[[f64::NAN; 3]; 3]).assert_refused(Invalid, "a vertex is not finite");
}

#[test]
fn a_glb_file_that_is_cut_anywhere_says_so() {
    let mut glb = File::triangle().glb();
    for length in 4..glb.len() {
        assert_refused(Importer::new().read(&glb[..length]), Invalid, "cut short");
    }
    glb[8..12].fill(0);
    assert_refused(Importer::new().read(&glb), Invalid, "its header says otherwise");
}

/// The JSON pointers of all the numbers in a value.
fn numbers(value: &Value, path: &str) -> Vec<String> {
    match value {
        Value::Number(_) => vec![path.to_owned()],
        Value::Array(items) => {
            (0..).zip(items).flat_map(|(at, item)| numbers(item, &format!("{path}/{at}"))).collect()
        }
        Value::Object(members) => {
            members.iter().flat_map(|(key, item)| numbers(item, &format!("{path}/{key}"))).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether the bytes were read. If so, the model must be whole.
fn is_read(bytes: &[u8]) -> bool {
    let Ok(model) = Importer::new().read(bytes) else { return false };
    for mesh in model.meshes() {
        assert!(mesh.positions().iter().all(|position| position.is_finite()));
        assert!(
            mesh.triangles().as_flattened().iter().all(|&at| (at as usize) < mesh.vertices().len())
        );
    }
    true
}

#[test]
fn any_one_wrong_number_gives_a_whole_model_or_an_error() {
    let mut instanced = sparse_triangle([0.0, 2.0]).indexed(UNSIGNED_BYTE, &[0, 1, 2]);
    let instancing = json!({"attributes": {"SCALE": instanced.accessor(FLOAT, &[[1.0; 3]; 2])}});
    let instanced = instanced
        .with("/nodes/0/extensions", json!({"EXT_mesh_gpu_instancing": instancing}))
        .with("/bufferViews/0/byteStride", json!(12))
        .with("/meshes/0/primitives/0/targets", json!([{"POSITION": 0}]))
        .with("/meshes/0/primitives/0/mode", json!(5))
        .with("/meshes/0/weights", json!([1]));
    let wrong = json!([0, 1, 2, 3, 4, 6, 255, 5121, 5125, u32::MAX, u64::MAX, -1, 1e300]);
    let mut outcomes = [0, 0];
    for file in [instanced, skinned_triangle()] {
        for pointer in numbers(&file.json, "") {
            for number in wrong.as_array().unwrap() {
                let mut file = file.clone();
                *file.json.pointer_mut(&pointer).unwrap() = number.clone();
                outcomes[usize::from(is_read(&file.glb()))] += 1;
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn tangled_faces_of_any_size_give_a_whole_model_or_an_error() {
    let (mut rng, mut read) = (Rng::new(1), 0);
    for size in [1e-320, 1e-160, 1.0, 1e150, 1e308] {
        for corners in 4..120 {
            let mut number = || size * f64::from(rng.range(-1.5, 1.5));
            let vertices: String = (0..corners)
                .map(|_| format!("v {:e} {:e} {:e}\n", number(), number(), number()))
                .collect();
            let face: String = (1..=corners).map(|corner| format!(" {corner}")).collect();
            read += u32::from(is_read(format!("{vertices}f{face}\n").as_bytes()));
        }
    }
    assert!(read > 100, "{read}");
}
