//! Writes glTF files for the tests, and flattens what is read back.

use backspin_import::{ErrorKind, ImportError, Importer, Mesh, Model};
use gltf::binary::{Glb, Header};
use serde_json::{Value, json};

pub type Point = [f64; 3];

pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const SHORT: u32 = 5122;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;

/// It faces away from the origin.
pub const TRIANGLE: [Point; 3] = [[1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]];

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl File {
    /// One node with one primitive, whose positions are accessor 0 and have no indices.
    pub fn of(positions: &[Point]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [], "bufferViews": [], "buffers": [{"byteLength": 0}],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.accessor(FLOAT, positions);
        file
    }

    pub fn triangle() -> Self {
        Self::of(&TRIANGLE)
    }

    /// Sets or adds the member that a JSON pointer names.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        self.json.pointer_mut(parent).unwrap()[key] = value;
        self
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds a buffer view, and returns its index.
    pub fn view(&mut self, component: u32, numbers: &[f64]) -> usize {
        let start = self.buffer.len();
        for &number in numbers {
            match component {
                BYTE | UNSIGNED_BYTE => self.buffer.push(number as i64 as u8),
                SHORT | UNSIGNED_SHORT => self.buffer.extend((number as i64 as u16).to_le_bytes()),
                UNSIGNED_INT => self.buffer.extend((number as u32).to_le_bytes()),
                _ => self.buffer.extend((number as f32).to_le_bytes()),
            }
        }
        let length = self.buffer.len() - start;
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.buffer.len().into();
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": start, "byteLength": length}))
    }

    /// Adds an accessor with a view of its own, and returns its index.
    pub fn accessor<const N: usize>(&mut self, component: u32, elements: &[[f64; N]]) -> usize {
        let view = self.view(component, elements.as_flattened());
        let shape = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        let count = elements.len();
        let accessor =
            json!({"bufferView": view, "componentType": component, "count": count, "type": shape});
        self.push("accessors", accessor)
    }

    pub fn indexed(mut self, component: u32, indices: &[u32]) -> Self {
        let indices: Vec<_> = indices.iter().map(|&index| [f64::from(index)]).collect();
        let accessor = self.accessor(component, &indices);
        self.primitive()["indices"] = accessor.into();
        self
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn glb(&self) -> Vec<u8> {
        let header = Header { magic: *b"glTF", version: 2, length: 0 };
        let json = self.json.to_string().into_bytes().into();
        Glb { header, json, bin: Some(self.buffer.as_slice().into()) }.to_vec().unwrap()
    }

    /// The JSON alone, with the buffer at `uri`.
    pub fn gltf(&self, uri: &str) -> String {
        format!("{:#}", self.clone().with("/buffers/0/uri", uri.into()).json)
    }

    #[track_caller]
    pub fn model(&self) -> Model {
        Importer::new().read(&self.glb()).unwrap()
    }

    #[track_caller]
    pub fn triangles(&self) -> Vec<[Point; 3]> {
        triangles(&self.model())
    }

    #[track_caller]
    pub fn assert_refused(&self, kind: ErrorKind, cause: &str) {
        assert_refused(Importer::new().read(&self.glb()), kind, cause);
    }
}

pub fn corners(mesh: &Mesh) -> impl Iterator<Item = [Point; 3]> {
    let point = |vertex: u32| mesh.positions()[vertex as usize].to_array();
    mesh.triangles().iter().map(move |triangle| triangle.map(point))
}

pub fn triangles(model: &Model) -> Vec<[Point; 3]> {
    model.meshes().iter().flat_map(corners).collect()
}

#[track_caller]
pub fn assert_refused(outcome: Result<Model, ImportError>, kind: ErrorKind, cause: &str) {
    let Err(error) = outcome else { panic!("it was read, in spite of: {cause}") };
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?} is not: {cause}");
}

#[track_caller]
pub fn assert_near(found: &[[Point; 3]], expected: &[[Point; 3]], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        let mut pairs = found.as_flattened().iter().zip(expected.as_flattened());
        assert!(pairs.all(|(a, b)| (a - b).abs() <= tolerance), "{found:?} is not {expected:?}");
    }
}
