//! The description of terrain as a grid of heights.

use crate::InvalidValue;
use crate::dynamics::Material;
use crate::invalid::Allowed;
use crate::math::{Digest, Vec3};

/// The most heights in all the fields of a level or a chunk: two fields of 8,192 by 8,192.
pub(super) const MAX_HEIGHTS: usize = 1 << 27;
const SPACING: Allowed = Allowed(0.01..=1e4, "from 0.01 to 1e4 m");

/// Terrain as a grid of heights, for [`Piece::height_field`](super::Piece::height_field). It collides exactly as its
/// [`triangles`](Self::triangles) would in a mesh, in a twentieth of the memory: under 6 bytes a cell.
///
/// Heights are along y. Columns run along x, and rows along z.
///
/// ```
/// use backspin::dynamics::Material;
/// use backspin::geometry::{HeightField, Layers, Level, Piece};
/// use backspin::math::Vec3;
///
/// // Three cells in a row, 2 m wide, up a slope: grass, ice and a hole.
/// let heights = [0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0];
/// let (grass, ice) = (Material::new(0.2, 0.8), Material::new(0.1, 0.02));
/// let palette = [grass, ice];
/// let field = HeightField::new(&heights, 4, [2.0, 2.0]).with_cells(&[0, 1, HeightField::HOLE], &palette);
/// let level = Level::new(&[Piece::height_field(&field)])?;
///
/// let under = |x| level.cast_ray(Vec3::new(x, 9.0, 1.0), Vec3::new(x, -9.0, 1.0), Layers::ALL);
/// assert!(under(3.0)?.is_some_and(|hit| (hit.distance - 7.5).abs() < 1e-5 && hit.material == ice));
/// assert_eq!(under(5.0)?, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct HeightField<'a> {
    pub(super) heights: &'a [f32],
    pub(super) grid: Grid,
    /// For each cell, a place in the palette or a hole. It is empty if all have the piece's material.
    pub(super) cells: &'a [u8],
    pub(super) palette: &'a [Material],
}

/// Where a field's heights stand.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Grid {
    pub(super) corner: Vec3,
    pub(super) spacing: [f32; 2],
    /// How many heights there are in a row, and in a column.
    pub(super) size: [u32; 2],
    pub(super) flags: u32,
}

impl<'a> HeightField<'a> {
    /// In place of a cell's material: it has no triangles.
    pub const HOLE: u8 = u8::MAX;

    /// A field of `heights`, given row by row with `columns` in each row. There are at least two of both. `spacing` is
    /// the distance between columns and between rows, each from 0.01 to 1e4 m.
    pub const fn new(heights: &'a [f32], columns: usize, spacing: [f32; 2]) -> Self {
        let is_sane = columns > 0 && columns <= heights.len() && heights.len() <= MAX_HEIGHTS;
        let size =
            if is_sane { [columns as u32, (heights.len() / columns) as u32] } else { [0; 2] };
        let grid = Grid { corner: Vec3::ZERO, spacing, size, flags: 0 };
        Self { heights, grid, cells: &[], palette: &[] }
    }

    /// Puts the first column of the first row at `corner`, from which heights then count.
    #[must_use]
    pub const fn with_corner(self, corner: Vec3) -> Self {
        Self { grid: Grid { corner: corner.const_flushed(), ..self.grid }, ..self }
    }

    /// Gives each cell, row by row, the index of its material in `palette`, or [`HOLE`](Self::HOLE). There is one cell
    /// fewer than heights each way, and up to 255 materials. They take the place of the piece's own.
    #[must_use]
    pub const fn with_cells(self, cells: &'a [u8], palette: &'a [Material]) -> Self {
        Self { cells, palette, ..self }
    }

    /// Makes heights run along z, and rows along y.
    #[must_use]
    pub const fn with_z_up(self) -> Self {
        self.with_flag(Grid::IS_Z_UP)
    }

    /// Splits each cell along its other diagonal. By default it is split from its first corner to its last.
    #[must_use]
    pub const fn with_other_diagonal(self) -> Self {
        self.with_flag(Grid::HAS_OTHER_DIAGONAL)
    }

    const fn with_flag(self, flag: u32) -> Self {
        Self { grid: Grid { flags: self.grid.flags | flag, ..self.grid }, ..self }
    }

    /// The number and the corners of each triangle, for drawing. Cell `n` has the triangles `2n` and `2n + 1`, and a
    /// hit gives that number.
    pub fn triangles(&self) -> impl Iterator<Item = (u32, [Vec3; 3])> + use<'a> {
        let (Self { heights, grid, cells, .. }, [columns, _]) = (*self, self.grid.cells());
        let solid = (0..grid.cell_count() as u32)
            .filter(move |&cell| cells.get(cell as usize) != Some(&Self::HOLE));
        solid.flat_map(move |cell| {
            let place = [cell % columns, cell / columns];
            let [first, second] = grid.halves(place, grid.heights_at(heights, place));
            [(2 * cell, first), (2 * cell + 1, second)]
        })
    }

    pub(super) fn check(&self) -> Result<(), InvalidValue> {
        let require = InvalidValue::require;
        require(self.heights.len() <= MAX_HEIGHTS, "a field's heights", "at most 134,217,728")?;
        require(self.grid.height_count() == self.heights.len(), "a field's heights", WHOLE_ROWS)?;
        self.grid.check(self.heights)?;
        let is_whole = self.cells.len() == self.grid.cell_count() || self.is_plain();
        require(is_whole, "a field's cells", "one fewer than its heights each way")?;
        require(self.palette.len() <= 255, "a field's palette", "at most 255 materials")?;
        self.palette.iter().try_for_each(Material::check)?;
        check_cells(self.cells, self.palette.len())
    }

    const fn is_plain(&self) -> bool {
        self.cells.is_empty() && self.palette.is_empty()
    }

    pub(super) fn hash(&self, digest: &mut Digest) {
        let Grid { corner, spacing: [across, along], size: [columns, rows], flags } = self.grid;
        digest.write_vec3(corner).write_f32(across).write_f32(along);
        digest.write_u32(columns).write_u32(rows).write_u32(flags);
        self.heights.iter().for_each(|&height| _ = digest.write_f32(height));
        digest.write_bytes(self.cells);
        for material in self.palette {
            digest.write_f32(material.restitution()).write_f32(material.friction());
        }
    }
}

const WHOLE_ROWS: &str = "at least two whole rows, of at least two columns";

pub(super) fn check_cells(cells: &[u8], materials: usize) -> Result<(), InvalidValue> {
    // A hole wraps round to zero.
    let greatest = cells.iter().map(|cell| cell.wrapping_add(1)).max().unwrap_or(0);
    let are_known = usize::from(greatest) <= materials;
    InvalidValue::require(are_known, "a field's cell", "a hole, or an index into its palette")
}

impl Grid {
    const IS_Z_UP: u32 = 1;
    const HAS_OTHER_DIAGONAL: u32 = 2;

    /// How many cells there are in a row, and in a column.
    pub(super) fn cells(&self) -> [u32; 2] {
        self.size.map(|heights| heights.saturating_sub(1))
    }

    pub(super) fn cell_count(&self) -> usize {
        (self.cells()[0] as usize).saturating_mul(self.cells()[1] as usize)
    }

    pub(super) const fn height_count(&self) -> usize {
        (self.size[0] as usize).saturating_mul(self.size[1] as usize)
    }

    pub(super) fn check(&self, heights: &[f32]) -> Result<(), InvalidValue> {
        InvalidValue::require(self.cell_count() > 0, "a field's heights", WHOLE_ROWS)?;
        InvalidValue::require(self.flags <= 3, "a field's flags", "known")?;
        self.spacing.iter().try_for_each(|&it| SPACING.check("a field's spacing", it))?;
        // The bits of magnitudes order as their values do, and those of NaN come last.
        let tallest = heights.iter().map(|height| height.abs().to_bits()).max().unwrap_or(0);
        InvalidValue::require(tallest <= 1e5_f32.to_bits(), "a height", "finite and within 1e5 m")?;
        self.corner.check_position("a field's corner")?;
        self.vertex(self.cells(), 0.0).check_position("a field's far corner")
    }

    /// Turns a vector's x, y and z into its parts across the columns, upward and along the rows, and back.
    #[inline]
    pub(super) const fn swapped(&self, vector: Vec3) -> Vec3 {
        if self.flags & Self::IS_Z_UP == 0 {
            vector
        } else {
            Vec3::new(vector.x, vector.z, vector.y)
        }
    }

    /// The point at `height` over a column and a row.
    #[inline]
    pub(super) fn vertex(&self, [column, row]: [u32; 2], height: f32) -> Vec3 {
        let [across, along] = self.spacing;
        self.corner + self.swapped(Vec3::new(column as f32 * across, height, row as f32 * along))
    }

    /// The heights at a cell's corners: two of its own row, and then two of the next.
    #[inline]
    pub(super) fn heights_at(&self, heights: &[f32], [column, row]: [u32; 2]) -> [f32; 4] {
        let (first, columns) = ((row * self.size[0] + column) as usize, self.size[0] as usize);
        [first, first + 1, first + columns, first + columns + 1].map(|place| heights[place])
    }

    /// A cell's two triangles.
    #[inline]
    pub(super) fn halves(&self, [column, row]: [u32; 2], heights: [f32; 4]) -> [[Vec3; 3]; 2] {
        let corner = |it: u32| self.vertex([column + it % 2, row + it / 2], heights[it as usize]);
        let (a, b, c, d) = (corner(0), corner(1), corner(2), corner(3));
        if self.flags & Self::HAS_OTHER_DIAGONAL == 0 {
            [[a, c, d], [a, d, b]]
        } else {
            [[a, c, b], [b, c, d]]
        }
    }
}
