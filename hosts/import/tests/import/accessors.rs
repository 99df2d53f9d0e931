//! The ways in which glTF stores vertices and triangles.

use backspin_import::ErrorKind::{Invalid, NoSurface};
use serde_json::json;

use crate::exporter::*;

/// A ladder in the plane z = 0.
const LADDER: [Point; 5] =
    [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.5, 0.0], [-1.0, 2.0, 0.0]];

fn of_ladder(triangles: &[[usize; 3]]) -> Vec<[Point; 3]> {
    triangles.iter().map(|corners| corners.map(|corner| LADDER[corner])).collect()
}

#[test]
fn indices_of_every_size_are_read() {
    for component in [UNSIGNED_BYTE, UNSIGNED_SHORT, UNSIGNED_INT] {
        let file = File::of(&LADDER).indexed(component, &[4, 2, 3, 3, 2, 1]);
        assert_eq!(file.triangles(), of_ladder(&[[4, 2, 3], [3, 2, 1]]));
        assert_eq!(file.model().meshes()[0].vertices().len(), 4, "vertex 0 is not used");
    }
}

#[test]
fn strips_and_fans_keep_one_winding() {
    let with_mode = |file: File, mode: u32| file.with("/meshes/0/primitives/0/mode", mode.into());
    let strip = with_mode(File::of(&LADDER), 5);
    assert_eq!(strip.triangles(), of_ladder(&[[0, 1, 2], [1, 3, 2], [2, 3, 4]]));
    let stitched = strip.indexed(UNSIGNED_BYTE, &[0, 1, 2, 2, 2, 3, 4]);
    assert_eq!(stitched.triangles(), of_ladder(&[[0, 1, 2], [2, 3, 4]]));
    let fan = with_mode(File::of(&LADDER).indexed(UNSIGNED_BYTE, &[0, 1, 3, 2, 4]), 6);
    assert_eq!(fan.triangles(), of_ladder(&[[1, 3, 0], [3, 2, 0], [2, 4, 0]]));
}

#[test]
fn points_and_lines_are_skipped() {
    for mode in 0..4 {
        let (lines, faces) = (
            json!({"attributes": {"POSITION": 0}, "mode": mode}),
            json!({"attributes": {"POSITION": 0}}),
        );
        let of = |primitives| File::triangle().with("/meshes/0/primitives", primitives);
        assert_eq!(of(json!([lines, {"attributes": {}}, faces])).triangles(), [TRIANGLE]);
        of(json!([lines])).assert_refused(NoSurface, "points and lines are skipped");
    }
}

#[test]
fn an_interleaved_view_is_read_by_its_stride() {
    let mut file = File::triangle();
    let rows = TRIANGLE.map(|[x, y, z]| [9.0, 9.0, x, y, z, 9.0]);
    // The view may end with the last position.
    let view = file.view(FLOAT, &rows.as_flattened()[..17]);
    let file = file
        .with("/accessors/0/bufferView", view.into())
        .with("/accessors/0/byteOffset", json!(8))
        .with("/bufferViews/1/byteStride", json!(24));
    assert_eq!(file.triangles(), [TRIANGLE]);
}

#[test]
fn quantised_positions_are_read_plain_or_normalised() {
    for (component, low, high) in [
        (BYTE, -128.0, 127.0),
        (UNSIGNED_BYTE, 0.0, 255.0),
        (SHORT, -32768.0, 32767.0),
        (UNSIGNED_SHORT, 0.0, 65535.0),
    ] {
        let stored = [[high, 0.0, 0.0], [low, high, 0.0], [0.0, 0.0, 51.0]];
        let mut file =
            File::triangle().with("/extensionsRequired", json!(["KHR_mesh_quantization"]));
        let positions = file.accessor(component, &stored);
        file.primitive()["attributes"]["POSITION"] = positions.into();
        assert_eq!(file.triangles(), [stored]);
        let least = if low < 0.0 { -1.0 } else { 0.0 };
        let expected = [[1.0, 0.0, 0.0], [least, 1.0, 0.0], [0.0, 0.0, 51.0 / high]];
        assert_eq!(file.with("/accessors/1/normalized", json!(true)).triangles(), [expected]);
    }
}

pub fn sparse_triangle(indices: [f64; 2]) -> File {
    let mut file = File::triangle();
    let sparse = json!({
        "count": 2,
        "indices": {"bufferView": file.view(UNSIGNED_SHORT, &indices), "componentType": UNSIGNED_SHORT},
        "values": {"bufferView": file.view(FLOAT, &[0.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]), "byteOffset": 4},
    });
    file.with("/accessors/0/sparse", sparse)
}

#[test]
fn sparse_elements_replace_stored_ones_or_zeros() {
    let file = sparse_triangle([0.0, 2.0]);
    assert_eq!(file.triangles(), [[[4.0, 5.0, 6.0], TRIANGLE[1], [7.0, 8.0, 9.0]]]);
    let over_zeros = file.with("/accessors/0/bufferView", json!(null));
    assert_eq!(over_zeros.triangles(), [[[4.0, 5.0, 6.0], [0.0; 3], [7.0, 8.0, 9.0]]]);
    for indices in [[2.0, 0.0], [1.0, 1.0], [0.0, 3.0]] {
        sparse_triangle(indices)
            .assert_refused(Invalid, "sparse indices must increase, and stay below");
    }
}
