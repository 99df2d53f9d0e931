//! A height field as a level stores it.

use bytemuck::{Pod, Zeroable};

use super::bvh::{Bounds, Item};
use super::height_field::Grid;
use super::packet::Packet;
use super::record::SurfaceRecord;
use super::region::RELATIVE_PADDING;
use super::slot::Cell;
use super::triangle::Triangle;
use super::{Aabb, HeightField, Region};
use crate::math::{Vec3, clamp, max, min};

/// The cells along each side of a tile. The tree then takes half a byte a cell.
const TILE: u32 = 16;

/// A field's heights, its palette and its cells' bytes follow each other from the cell `data` on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FieldRecord {
    pub(super) surface: SurfaceRecord,
    pub(super) grid: Grid,
    /// The length of its palette, and whether it has a byte for each cell.
    pub(super) materials: u32,
    pub(super) has_cells: u32,
    pub(super) data: u32,
}

/// A field's data, each part as long as its record says.
pub(super) struct FieldData<Heights, Palette, Bytes> {
    pub(super) heights: Heights,
    /// Each material's restitution and friction.
    pub(super) palette: Palette,
    pub(super) cells: Bytes,
}

impl FieldRecord {
    pub(super) fn new(field: &HeightField<'_>, surface: SurfaceRecord) -> Self {
        let (materials, has_cells) = (field.palette.len() as u32, !field.cells.is_empty());
        Self { surface, grid: field.grid, materials, has_cells: has_cells.into(), data: 0 }
    }

    /// How many floats its heights and its palette take, and how many bytes follow them.
    pub(super) fn lengths(&self) -> [usize; 3] {
        let bytes = if self.has_cells == 0 { 0 } else { self.grid.cell_count() };
        [self.grid.height_count(), 2 * self.materials as usize, bytes]
    }

    /// How many of a level's cells its data fills.
    pub(super) fn data_cells(&self) -> usize {
        let [heights, palette, bytes] = self.lengths();
        heights.saturating_add(palette).saturating_add(bytes.div_ceil(4)).div_ceil(4)
    }

    #[inline]
    pub(super) fn data<'c>(&self, cells: &'c [Cell]) -> FieldData<&'c [f32], &'c [f32], &'c [u8]> {
        let [heights, palette, bytes] = self.lengths();
        let floats: &[f32] = bytemuck::must_cast_slice(&cells[self.data as usize..]);
        let (heights, rest) = floats.split_at(heights);
        let (palette, rest) = rest.split_at(palette);
        FieldData { heights, palette, cells: &bytemuck::must_cast_slice(rest)[..bytes] }
    }

    pub(super) fn data_mut<'c>(
        &self,
        cells: &'c mut [Cell],
    ) -> FieldData<&'c mut [f32], &'c mut [f32], &'c mut [u8]> {
        let [heights, palette, bytes] = self.lengths();
        let floats: &mut [f32] = bytemuck::must_cast_slice_mut(&mut cells[self.data as usize..]);
        let (heights, rest) = floats.split_at_mut(heights);
        let (palette, rest) = rest.split_at_mut(palette);
        FieldData { heights, palette, cells: &mut bytemuck::must_cast_slice_mut(rest)[..bytes] }
    }

    /// Copies in the data of the field that this was made from.
    pub(super) fn store(&self, field: &HeightField<'_>, cells: &mut [Cell]) {
        let data = self.data_mut(cells);
        data.heights.copy_from_slice(field.heights);
        for (stored, material) in data.palette.chunks_mut(2).zip(field.palette) {
            stored.copy_from_slice(&[material.restitution(), material.friction()]);
        }
        data.cells.copy_from_slice(field.cells);
    }

    pub(super) fn tile_count(&self) -> usize {
        let [across, along] = self.grid.cells().map(|cells| cells.div_ceil(TILE) as usize);
        across.saturating_mul(along)
    }

    /// The first cell of a tile, and the one after its last.
    #[inline]
    fn span_of(&self, tile: u32) -> [[u32; 2]; 2] {
        let [columns, rows] = self.grid.cells();
        let across = columns.div_ceil(TILE);
        let [column, row] = [tile % across * TILE, tile / across * TILE];
        [[column, row], [columns.min(column + TILE), rows.min(row + TILE)]]
    }

    /// The tightest box around a tile's heights.
    pub(super) fn tile_bounds(&self, cells: &[Cell], tile: u32) -> Aabb {
        let ([first, last], heights) = (self.span_of(tile), self.data(cells).heights);
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for row in first[1]..=last[1] {
            let start = (row * self.grid.size[0]) as usize;
            for &height in &heights[start + first[0] as usize..=start + last[0] as usize] {
                (lowest, highest) = (min(lowest, height), max(highest, height));
            }
        }
        Aabb::new(self.grid.vertex(first, lowest), self.grid.vertex(last, highest))
    }

    /// What the tree holds for a tile of the field that is number `field` in its level.
    pub(super) fn tile_item(tight: &Aabb, [field, tile]: [u32; 2]) -> Item {
        Item::new(Bounds::padded(tight), [field, tile])
    }

    /// Visits the triangles of each cell of a tile that `region` may meet, four at a time. Their tags are their numbers.
    pub(super) fn packets<const N: usize>(
        &self,
        (cells, tile): (&[Cell], &Item),
        region: &Region<N>,
        visit: &mut dyn FnMut(&Packet),
    ) {
        let (grid, data) = (&self.grid, self.data(cells));
        let [first, end] = self.span_of(tile.labels()[1]);
        let furthest = grid.corner.abs().max_element() + tile.furthest();
        // A triangle's own box is padded as well as the region.
        let padding = 2.0 * (region.padded_radius().to_array()[0] - region.radius)
            + RELATIVE_PADDING * furthest;
        let [start, path, reach] =
            [region.origin - grid.corner, region.path, region.reach() + Vec3::splat(padding)]
                .map(|vector| grid.swapped(vector));
        let under = |axis: usize, least: f32, greatest: f32| {
            let cell = |metres: f32| (metres / grid.spacing[axis]) as u32;
            let after = if greatest < 0.0 { 0 } else { cell(greatest).saturating_add(1) };
            cell(least).max(first[axis])..after.min(end[axis])
        };
        let between = |[from, to]: [f32; 2]| {
            let (from, to) = (start + path * from, start + path * to);
            (from.min(to) - reach, from.max(to) + reach)
        };

        let (mut batch, mut tags, mut len) = ([Packet::NO_TRIANGLE; 4], [0; 4], 0);
        let (least, greatest) = between([0.0, 1.0]);
        for row in under(1, least.z, greatest.z) {
            let (least, greatest) = if path.z.abs() > reach.z {
                let edges = [(row, -reach.z), (row + 1, reach.z)];
                between(edges.map(|(row, reach)| {
                    clamp((row as f32 * grid.spacing[1] + reach - start.z) / path.z, 0.0, 1.0)
                }))
            } else {
                (least, greatest)
            };
            for column in under(0, least.x, greatest.x) {
                let heights @ [a, b, c, d] = grid.heights_at(data.heights, [column, row]);
                let cell = row * grid.cells()[0] + column;
                if max(max(a, b), max(c, d)) < least.y
                    || min(min(a, b), min(c, d)) > greatest.y
                    || data.cells.get(cell as usize) == Some(&HeightField::HOLE)
                {
                    continue;
                }
                for (half, corners) in (0..).zip(grid.halves([column, row], heights)) {
                    (batch[len], tags[len]) = (Triangle::ordered(corners), 2 * cell + half);
                    len += 1;
                }
                if len == Packet::LANES {
                    visit(&Packet::new(batch, tags));
                    len = 0;
                }
            }
        }
        if len > 0 {
            batch[len..].fill(Packet::NO_TRIANGLE);
            visit(&Packet::new(batch, tags));
        }
    }
}
