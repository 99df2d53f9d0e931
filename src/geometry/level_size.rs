//! How much of each sort a level holds, and so how much memory it takes.

use super::bvh::{Item, Leaves, MAX_COLLIDERS};
use super::field::FieldRecord;
use super::height_field::MAX_HEIGHTS;
use super::packet::Packet;
use super::piece::Role;
use super::record::{ConveyorRecord, MeshRecord, PlaneRecord, SolidRecord};
use super::slot::{CELLS_PER_SLOT, Cell, cells_of};
use super::{LevelError, Piece};

pub(super) const PACKETS: Leaves = Leaves { cells: cells_of::<Packet>(), items: Packet::LANES };
pub(super) const SOLIDS: Leaves = Leaves { cells: cells_of::<SolidRecord>(), items: 1 };
pub(super) const TILES: Leaves = Leaves { cells: cells_of::<Item>(), items: 1 };

#[derive(Clone, Copy, Default)]
pub(super) struct LevelSize {
    pub(super) pieces: usize,
    pub(super) triangles: usize,
    /// Room for so many leaves of triangles, and for so many nodes over them, the solids and the zones.
    pub(super) packets: usize,
    pub(super) nodes: usize,
    /// Those that have triangles.
    pub(super) meshes: usize,
    pub(super) fields: usize,
    pub(super) heights: usize,
    pub(super) tiles: usize,
    pub(super) field_cells: usize,
    pub(super) planes: usize,
    pub(super) solids: usize,
    pub(super) zones: usize,
    pub(super) conveyors: usize,
    pub(super) hull_cells: usize,
}

impl LevelSize {
    /// The most that some pieces can become.
    pub(super) fn of(pieces: &[Piece<'_>]) -> Self {
        let mut level_size = Self { pieces: pieces.len(), ..Self::default() };
        for piece in pieces {
            level_size.conveyors += usize::from(!piece.belt.is_zero());
            level_size.add_hull(piece.hull_cells().len());
            match piece.role() {
                Role::Mesh => level_size.add_mesh(piece.triangle_count()),
                Role::Field => {
                    piece.field_record(0).iter().for_each(|it| level_size.add_field(&it.0))
                }
                Role::Plane => level_size.planes += 1,
                Role::Solid => level_size.solids += 1,
                Role::Zone => level_size.zones += 1,
            }
        }
        level_size.packets = PACKETS.most(level_size.triangles);
        level_size.nodes = PACKETS.most_nodes(level_size.triangles)
            + SOLIDS.most_nodes(level_size.solids)
            + SOLIDS.most_nodes(level_size.zones);
        level_size
    }

    pub(super) fn add_mesh(&mut self, triangles: usize) {
        self.meshes += usize::from(triangles > 0);
        self.triangles = self.triangles.saturating_add(triangles);
    }

    pub(super) fn add_field(&mut self, field: &FieldRecord) {
        self.fields += 1;
        self.heights = self.heights.saturating_add(field.grid.height_count());
        self.tiles = self.tiles.saturating_add(field.tile_count());
        self.field_cells = self.field_cells.saturating_add(field.data_cells());
    }

    pub(super) const fn add_hull(&mut self, cells: usize) {
        self.hull_cells = self.hull_cells.saturating_add(cells);
    }

    /// Fails if it is past a limit. Hulls, and the palettes of fields, may take as many cells as the most solids do.
    pub(super) fn check(&self) -> Result<(), LevelError> {
        let sum =
            |counts: &[usize]| counts.iter().fold(0, |sum: usize, &it| sum.saturating_add(it));
        let colliders = sum(&[self.triangles, self.tiles, self.planes, self.solids, self.zones]);
        let is_within = colliders.max(self.pieces).max(self.packets).max(self.nodes)
            <= MAX_COLLIDERS
            && self.heights <= MAX_HEIGHTS
            && sum(&[self.hull_cells, self.field_cells])
                <= (MAX_COLLIDERS - self.solids) * SOLIDS.cells;
        if is_within { Ok(()) } else { Err(LevelError::TooLarge) }
    }

    /// The cell after each of the tables that come before the nodes.
    pub(super) fn table_ends(&self) -> [usize; 11] {
        let mut end = 0_usize;
        [
            (self.packets, PACKETS.cells),
            (self.meshes, cells_of::<MeshRecord>()),
            (self.fields, cells_of::<FieldRecord>()),
            (self.planes, cells_of::<PlaneRecord>()),
            (self.solids, SOLIDS.cells),
            (self.zones, SOLIDS.cells),
            (self.tiles, TILES.cells),
            (self.pieces.div_ceil(size_of::<Cell>() / size_of::<u32>()), 1),
            (self.conveyors, cells_of::<ConveyorRecord>()),
            (self.hull_cells, 1),
            (self.field_cells, 1),
        ]
        .map(|(count, cells)| {
            end = end.saturating_add(count.saturating_mul(cells));
            end
        })
    }

    /// A node fills one slot.
    pub(super) fn slots(&self) -> usize {
        let [.., end] = self.table_ends();
        let nodes = self.nodes.saturating_add(TILES.most_nodes(self.tiles));
        end.div_ceil(CELLS_PER_SLOT).saturating_add(nodes)
    }
}
