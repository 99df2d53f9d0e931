//! A square of a built-in level that streams.

use backspin::dynamics::Material;
use backspin::geometry::HeightField;
use backspin::math::Vec3;

use crate::Prop;

/// A square of terrain, and the solids on it.
#[derive(Clone, Debug)]
pub struct Chunk {
    /// Its corner of least x and z, from which its heights and props are measured.
    pub corner: Vec3,
    /// The width of a cell, in metres.
    pub spacing: f32,
    /// In rows along x, in metres.
    pub heights: [[f32; Self::CELLS + 1]; Self::CELLS + 1],
    /// Each cell's place in the palette.
    pub cells: [[u8; Self::CELLS]; Self::CELLS],
    /// What the cells are made of.
    pub palette: &'static [Material],
    /// What stands on it.
    pub props: heapless::Vec<Prop, 8>,
}

impl Chunk {
    /// How many cells it has each way.
    pub const CELLS: usize = 32;

    /// Its terrain.
    pub fn field(&self) -> HeightField<'_> {
        HeightField::new(self.heights.as_flattened(), Self::CELLS + 1, [self.spacing; 2])
            .with_cells(self.cells.as_flattened(), self.palette)
    }
}
