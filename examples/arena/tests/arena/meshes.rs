//! Levels for the tests.

use std::fmt::Write;
use std::path::PathBuf;

use arena::host::stage::{Point, Stage, Up};
use backspin_import::Importer;

pub const RADIUS: f32 = 0.5;

/// A public level mesh, from the folder that `BACKSPIN_DATA` names.
pub fn public_level(name: &str) -> PathBuf {
    let data = std::env::var_os("BACKSPIN_DATA").expect("BACKSPIN_DATA is not set");
    // Cargo runs tests in their package, but a relative path is meant from the workspace.
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..").join(data).join("levels").join(name)
}

/// Quads, wound anticlockwise as seen from the front.
#[derive(Clone, Default)]
pub struct Mesh(Vec<[Point; 4]>);

impl Mesh {
    /// A square sheet about the origin that faces up.
    pub fn terrain(side: f64, cells: u32, height: impl Fn(f64, f64) -> f64) -> Self {
        let corner = |column: u32, row: u32| {
            let [x, z] = [column, row].map(|i| (f64::from(i) / f64::from(cells) - 0.5) * side);
            [x, height(x, z), z]
        };
        let quad = |i, j| [corner(i, j), corner(i, j + 1), corner(i + 1, j + 1), corner(i + 1, j)];
        Self((0..cells * cells).map(|cell| quad(cell % cells, cell / cells)).collect())
    }

    pub fn floor(side: f64) -> Self {
        Self::terrain(side, 1, |_, _| 0.0)
    }

    /// A closed box that faces outward.
    pub fn block(low: Point, high: Point) -> Self {
        let corner = |bits: usize| [0, 1, 2].map(|axis| [low, high][bits >> axis & 1][axis]);
        let faces =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        Self(faces.map(|face| face.map(corner)).to_vec())
    }

    /// A closed box that faces inward, with its floor about the origin.
    pub fn room(side: f64, height: f64) -> Self {
        Self::block([-side / 2.0, 0.0, -side / 2.0], [side / 2.0, height, side / 2.0]).flipped()
    }

    pub fn flipped(mut self) -> Self {
        self.0.iter_mut().for_each(|quad| quad.reverse());
        self
    }

    pub fn map(self, change: impl Fn(Point) -> Point) -> Self {
        Self(self.0.into_iter().map(|quad| quad.map(&change)).collect())
    }

    pub fn moved(self, by: Point) -> Self {
        self.map(|[x, y, z]| [x + by[0], y + by[1], z + by[2]])
    }

    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn to_obj(&self) -> String {
        let mut text = String::new();
        for quad in &self.0 {
            quad.iter().for_each(|[x, y, z]| writeln!(text, "v {x} {y} {z}").unwrap());
            text.push_str("f -4 -3 -2 -1\n");
        }
        text
    }

    pub fn stage(&self, players: usize) -> anyhow::Result<Stage> {
        Stage::from_model(
            &Importer::new().read(self.to_obj().as_bytes())?,
            Up::Y,
            1.0,
            RADIUS,
            players,
        )
    }
}
