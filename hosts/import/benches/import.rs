//! The CPU time and the peak memory that it takes to import a hilly square of land, and to make a level of it.

use std::fmt::Write;
use std::hint::black_box;

use backspin::math::sin;
use backspin_import::Importer;
use cpu_time::ThreadTime;
use gltf::binary::{Glb, Header};
use serde_json::json;

const RUNS: usize = 5;

struct Land {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl Land {
    fn new(columns: u32, rows: u32) -> Self {
        let vertex = |index: u32| {
            let [x, z] = [index % (columns + 1), index / (columns + 1)].map(|steps| steps as f32);
            [x, 3.0 * sin(0.1 * x) * sin(0.07 * z), z]
        };
        let cell = |index: u32| {
            let near = index + index / columns;
            let far = near + columns + 1;
            [[near, far, far + 1], [near, far + 1, near + 1]]
        };
        Self {
            vertices: (0..(columns + 1) * (rows + 1)).map(vertex).collect(),
            triangles: (0..columns * rows).flat_map(cell).collect(),
        }
    }

    fn glb(&self) -> Vec<u8> {
        let (coordinates, corners) = (self.vertices.as_flattened(), self.triangles.as_flattened());
        let (first, second) = (size_of_val(coordinates), size_of_val(corners));
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": self.vertices.len()},
                {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": corners.len()},
            ],
            "bufferViews": [
                {"buffer": 0, "byteLength": first},
                {"buffer": 0, "byteLength": second, "byteOffset": first},
            ],
            "buffers": [{"byteLength": first + second}],
        });
        let words = coordinates.iter().map(|value| value.to_bits()).chain(corners.iter().copied());
        let bin = Some(words.flat_map(u32::to_le_bytes).collect());
        let header = Header { magic: *b"glTF", version: 2, length: 0 };
        Glb { header, json: json.to_string().into_bytes().into(), bin }.to_vec().unwrap()
    }

    fn obj(&self) -> Vec<u8> {
        let mut text = String::new();
        for [x, y, z] in &self.vertices {
            writeln!(text, "v {x:.6} {y:.6} {z:.6}").unwrap();
        }
        for [a, b, c] in &self.triangles {
            writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1).unwrap();
        }
        text.into_bytes()
    }
}

/// The least of several runs in milliseconds of CPU, and the most megabytes that are allocated at once.
fn measure<T>(work: impl Fn() -> T) -> (f64, f64) {
    let time = |_| {
        let start = ThreadTime::now();
        black_box(work());
        start.elapsed()
    };
    let least = (0..RUNS).map(time).min().unwrap();
    let peak = allocation_counter::measure(|| drop(black_box(work()))).bytes_max;
    (least.as_secs_f64() * 1e3, peak as f64 / 1e6)
}

fn main() {
    println!("| File | Triangles | Size | To a model | To a level |\n|---|---|---|---|---|");
    let lands = [Land::new(250, 200), Land::new(1000, 500)];
    for (format, write) in [("GLB", Land::glb as fn(&Land) -> _), ("OBJ", Land::obj)] {
        for land in &lands {
            let (file, count) = (write(land), land.triangles.len());
            let read = || Importer::new().read(&file).unwrap();
            assert_eq!(read().meshes()[0].triangles().len(), count);
            let [model, level] = [measure(read), measure(|| read().level().unwrap())]
                .map(|(time, peak)| format!("{time:.1} ms, {peak:.1} MB"));
            println!(
                "| {format} | {count} | {:.1} MB | {model} | {level} |",
                file.len() as f64 / 1e6
            );
        }
    }
}
