//! All that a file gives.

use backspin::geometry::{Level, LevelError, Piece};
use backspin::math::{Position, Vec3};

use crate::Mesh;

/// In metres. `f32` has a step of 0.1 mm at this distance.
const ORIGIN_GRID: f64 = 1024.0;

/// The surfaces of a file, in its own axes and units. glTF has y up and counts in metres.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) warnings: Vec<String>,
    pub(crate) buffer_files: Vec<String>,
}

impl Model {
    /// Its meshes, in the file's order. There is at least one.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// What was left out although it may have been meant as a surface. Show these to the user.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The other files that were read, relative to the model's folder. They must be shipped with it.
    pub fn buffer_files(&self) -> &[String] {
        &self.buffer_files
    }

    /// Moves every vertex, in `f64`: to change the unit or the vertical axis, or to bring a far model to the
    /// origin before you take its [pieces](Mesh::piece). Triangles keep the order of their corners.
    ///
    /// ```
    /// use backspin::math::{Position, Vec3};
    ///
    /// let in_centimetres_with_z_up = b"v 0 0 50\nv 100 0 50\nv 0 100 50\nf 1 2 3\n";
    /// let mut model = backspin_import::Importer::new().read(in_centimetres_with_z_up)?;
    /// model.map_positions(|at| Position::new(at.x / 100.0, at.z / 100.0, -at.y / 100.0));
    /// assert_eq!(model.meshes()[0].vertices()[2], Vec3::new(0.0, 0.5, -1.0));
    /// # Ok::<(), backspin_import::ImportError>(())
    /// ```
    pub fn map_positions(&mut self, change: impl Fn(Position) -> Position) {
        self.meshes.iter_mut().for_each(|mesh| mesh.map_positions(&change));
    }

    /// A level with a piece of the default material for each mesh, so a hit's piece is an index into
    /// [`Self::meshes`].
    ///
    /// A model that lies far from the origin, such as a survey, keeps its place and its precision: the level gets an
    /// [origin](Level::with_origin) at the model's middle, and holds the vertices as `f32` about that.
    ///
    /// # Errors
    /// If a vertex is over 1e6 m from that middle on some axis, the middle is beyond a world's range, or memory runs out.
    pub fn level(&self) -> Result<Level<'static>, LevelError> {
        let origin = self.origin();
        if origin == Position::ORIGIN {
            return Level::new(&self.meshes.iter().map(Mesh::piece).collect::<Vec<_>>());
        }
        let about_origin = |mesh: &Mesh| mesh.positions().iter().map(|&it| it - origin).collect();
        let vertices: Vec<Vec<Vec3>> = self.meshes.iter().map(about_origin).collect();
        let pieces =
            self.meshes.iter().zip(&vertices).map(|(mesh, it)| Piece::mesh(it, mesh.triangles()));
        Level::new(&pieces.collect::<Vec<_>>())?.with_origin(origin)
    }

    /// The middle of its bounds, on a grid so coarse that a model near the origin gets that.
    fn origin(&self) -> Position {
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let all = self.meshes.iter().flat_map(Mesh::positions).map(|it| it.to_array()[axis]);
            let [low, high] = all.fold([f64::MAX, f64::MIN], |[low, high], it| {
                [if it < low { it } else { low }, if it > high { it } else { high }]
            });
            (0.5 * (low + high) / ORIGIN_GRID) as i64 as f64 * ORIGIN_GRID
        });
        Position::new(x, y, z)
    }
}
