//! Where a level's records lie in its memory.
//!
//! The tables come in this order: packets of triangles, meshes, height fields, planes, solids, zones, the fields'
//! tiles, the cell of each piece's record, conveyors, hulls, the fields' data, and the nodes of four trees, over the
//! packets, the solids, the zones and the tiles.

use core::ops::Range;

use bytemuck::Pod;

use super::bvh::{ChildRef, Nodes};
use super::field::FieldRecord;
use super::level_size::{LevelSize, SOLIDS, TILES};
use super::packet::Packet;
use super::record::{ConveyorRecord, MeshRecord, PlaneRecord, SolidRecord, SurfaceRecord};
use super::slot::{CELLS_PER_SLOT, Cell, cells, cells_of, record, records, records_mut, store};
use super::{Aabb, LevelSlot};
use crate::math::{Lanes, Vec3};

/// A triangle's tag holds its number among all of the level's in this many bits. The bits above
/// hold the highest eight of its mesh's number, which is all of it unless there are over 256 meshes.
const TRIANGLE_BITS: u32 = 24;

/// The directory has this for a mesh with no triangles.
const NO_RECORD: u32 = u32::MAX;

/// Records of one type that lie in a row.
#[derive(Clone, Copy)]
pub(super) struct Table {
    pub(super) first_cell: u32,
    pub(super) count: u32,
}

impl Table {
    const fn new(first_cell: usize, count: usize) -> Self {
        Self { first_cell: first_cell as u32, count: count as u32 }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn of<T: Pod>(self, cells: &[Cell]) -> &[T] {
        match self.count {
            0 => &[],
            count => records(cells, self.first_cell as usize, count as usize),
        }
    }

    /// Adds a record at the end, and returns its first cell.
    fn push<T: Pod>(&mut self, cells: &mut [Cell], record: T) -> u32 {
        store(cells, self.first_cell as usize, self.count as usize, record);
        self.count += 1;
        self.first_cell + (self.count - 1) * cells_of::<T>() as u32
    }
}

/// The record of a piece.
#[derive(Clone, Copy)]
pub(super) enum Stored<'c> {
    Mesh(&'c MeshRecord),
    Field(&'c FieldRecord),
    Plane(&'c PlaneRecord),
    Solid(&'c SolidRecord),
    Zone(&'c SolidRecord),
}

impl<'c> Stored<'c> {
    pub(super) const fn surface(self) -> &'c SurfaceRecord {
        match self {
            Self::Mesh(mesh) => &mesh.surface,
            Self::Field(field) => &field.surface,
            Self::Plane(plane) => &plane.surface,
            Self::Solid(solid) | Self::Zone(solid) => &solid.surface,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) packets: Table,
    pub(super) meshes: Table,
    fields: Table,
    planes: Table,
    pub(super) solids: Table,
    pub(super) zones: Table,
    /// For each piece, the first cell of its record, or [`NO_RECORD`].
    directory: Table,
    conveyors: Table,
    /// How many low bits of a mesh's number a tag leaves out.
    mesh_shift: u32,
    pub(super) packet_root: ChildRef,
    pub(super) solid_root: ChildRef,
    pub(super) zone_root: ChildRef,
    pub(super) tile_root: ChildRef,
    /// Around the triangles and solids, and inside out if there are none.
    pub(super) bounds: Aabb,
    /// In a view of chunks, these two speak of those.
    pub(super) has_zones: bool,
    pub(super) has_conveyors: bool,
}

impl Layout {
    pub(super) const EMPTY: Self = Self {
        packets: Table::new(0, 0),
        meshes: Table::new(0, 0),
        fields: Table::new(0, 0),
        planes: Table::new(0, 0),
        solids: Table::new(0, 0),
        zones: Table::new(0, 0),
        directory: Table::new(0, 0),
        conveyors: Table::new(0, 0),
        mesh_shift: 0,
        packet_root: ChildRef::NOTHING,
        solid_root: ChildRef::NOTHING,
        zone_root: ChildRef::NOTHING,
        tile_root: ChildRef::NOTHING,
        bounds: Aabb::NOTHING,
        has_zones: false,
        has_conveyors: false,
    };

    pub(super) const fn piece_count(&self) -> u32 {
        self.directory.count
    }

    /// The box around all its pieces, zones included, or `None` if one is endless.
    pub(super) fn extent(&self, slots: &[LevelSlot]) -> Option<Aabb> {
        let zones = self.zones.of::<SolidRecord>(cells(slots)).iter();
        let bounds = zones.map(|zone| zone.solid(cells(slots)).bounds());
        (self.planes.count == 0).then(|| bounds.fold(self.bounds, |all, it| all.union(&it)))
    }

    /// The first cell of a piece's record, or [`NO_RECORD`].
    fn cell_of(&self, cells: &[Cell], piece: u32) -> u32 {
        let directory: &[u32] =
            bytemuck::must_cast_slice(&cells[self.directory.first_cell as usize..]);
        *directory[..self.directory.count as usize].get(piece as usize).unwrap_or(&NO_RECORD)
    }

    pub(super) fn piece<'c>(&self, cells: &'c [Cell], piece: u32) -> Option<Stored<'c>> {
        let cell = self.cell_of(cells, piece);
        let at = cell as usize;
        match cell {
            NO_RECORD => None,
            _ if cell < self.fields.first_cell => Some(Stored::Mesh(record(cells, at))),
            _ if cell < self.planes.first_cell => Some(Stored::Field(record(cells, at))),
            _ if cell < self.solids.first_cell => Some(Stored::Plane(record(cells, at))),
            _ if cell < self.zones.first_cell => Some(Stored::Solid(record(cells, at))),
            _ => Some(Stored::Zone(record(cells, at))),
        }
    }

    /// The place of a solid or a zone among the leaves of its tree.
    pub(super) fn leaf_of(&self, cells: &[Cell], piece: u32) -> u32 {
        let cell = self.cell_of(cells, piece);
        let table = if cell < self.zones.first_cell { self.solids } else { self.zones };
        (cell - table.first_cell) / SOLIDS.cells as u32
    }

    pub(super) fn packets<'c>(&self, cells: &'c [Cell]) -> &'c [Packet] {
        self.packets.of(cells)
    }

    pub(super) fn conveyors<'c>(&self, cells: &'c [Cell]) -> &'c [ConveyorRecord] {
        self.conveyors.of(cells)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn planes<'c>(&self, cells: &'c [Cell]) -> &'c [PlaneRecord] {
        self.planes.of(cells)
    }

    #[inline]
    pub(super) fn fields<'c>(&self, cells: &'c [Cell]) -> &'c [FieldRecord] {
        self.fields.of(cells)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn mesh<'c>(&self, cells: &'c [Cell], mesh: u32) -> &'c MeshRecord {
        record(cells, self.meshes.first_cell as usize + mesh as usize * cells_of::<MeshRecord>())
    }

    /// What the tags of a mesh's triangles add to their numbers.
    pub(super) const fn tag_of(&self, mesh: u32) -> u32 {
        mesh >> self.mesh_shift << TRIANGLE_BITS
    }

    /// The number among all the level's of the triangle that has `tag`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn number_of(tag: u32) -> u32 {
        tag % (1 << TRIANGLE_BITS)
    }

    /// The numbers of the mesh that has the triangle `number`, if one does, and [`Self::tag_of`] that mesh. `meshes`
    /// are the cells from the first mesh's on.
    pub(super) fn mesh_with(&self, meshes: &[Cell], number: u32) -> Option<(Range<u32>, u32)> {
        let meshes: &[MeshRecord] = Table { first_cell: 0, ..self.meshes }.of(meshes);
        let mesh = meshes.partition_point(|it| it.first_triangle <= number).checked_sub(1)?;
        let MeshRecord { first_triangle: first, triangles, .. } = meshes[mesh];
        Some((first..first + triangles, self.tag_of(mesh as u32)))
            .filter(|it| it.0.contains(&number))
    }

    /// The mesh of the triangle that has `tag`, and the triangle's index in it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn look_up<'c>(&self, cells: &'c [Cell], tag: u32) -> (&'c MeshRecord, u32) {
        let (mut mesh, triangle) = (tag >> TRIANGLE_BITS, Self::number_of(tag));
        // A binary search finds the bits that the tag leaves out.
        for bit in (0..self.mesh_shift).rev() {
            let later = (2 * mesh + 1) << bit;
            let is_later =
                later < self.meshes.count && self.mesh(cells, later).first_triangle <= triangle;
            mesh = 2 * mesh + u32::from(is_later);
        }
        let mesh = self.mesh(cells, mesh);
        (mesh, triangle - mesh.first_triangle)
    }
}

/// A level's memory while it is filled, from pieces or from a file. Records are added in the order of their pieces,
/// and there must be room for them in the counts.
pub(super) struct Writing<'s> {
    pub(super) layout: Layout,
    pub(super) cells: &'s mut [Cell],
    pub(super) nodes: Nodes<'s>,
    tiles: Table,
    /// Where the next hull, and the next field's data, will go.
    next_hull: usize,
    next_data: usize,
    next_triangle: u32,
}

impl<'s> Writing<'s> {
    /// There are at least as many `slots` as the size asks for.
    pub(super) fn new(level_size: &LevelSize, slots: &'s mut [LevelSlot]) -> Self {
        let [meshes, fields, planes, solids, zones, tiles, directory, conveyors, hulls, data, end] =
            level_size.table_ends();
        let first_node = end.div_ceil(CELLS_PER_SLOT);
        let (cells, nodes) = slots.split_at_mut(first_node);
        let cells: &mut [Cell] = bytemuck::must_cast_slice_mut(cells);
        bytemuck::fill_zeroes(&mut cells[solids..tiles]);
        bytemuck::cast_slice_mut(&mut cells[directory..conveyors]).fill(NO_RECORD);
        let mesh_bits = level_size.meshes.next_power_of_two().ilog2();
        let layout = Layout {
            packets: Table::new(0, level_size.packets),
            meshes: Table::new(meshes, 0),
            fields: Table::new(fields, 0),
            planes: Table::new(planes, 0),
            solids: Table::new(solids, level_size.solids),
            zones: Table::new(zones, level_size.zones),
            directory: Table::new(directory, level_size.pieces),
            conveyors: Table::new(conveyors, 0),
            mesh_shift: mesh_bits.saturating_sub(u32::BITS - TRIANGLE_BITS),
            has_zones: level_size.zones > 0,
            has_conveyors: level_size.conveyors > 0,
            ..Layout::EMPTY
        };
        let (nodes, tiles) =
            (Nodes::new(bytemuck::cast_slice_mut(nodes), first_node), Table::new(tiles, 0));
        Self { layout, cells, nodes, tiles, next_hull: hulls, next_data: data, next_triangle: 0 }
    }

    fn list(&mut self, piece: u32, cell: u32) {
        let directory = &mut self.cells[self.layout.directory.first_cell as usize..];
        bytemuck::must_cast_slice_mut::<_, u32>(directory)[piece as usize] = cell;
    }

    pub(super) fn add_mesh(&mut self, surface: SurfaceRecord, triangles: u32, bounds: &Aabb) {
        let (min, max, first_triangle) =
            (bounds.min.to_array(), bounds.max.to_array(), self.next_triangle);
        let record = MeshRecord { surface, first_triangle, triangles, min, max, padding: [0; 3] };
        let cell = self.layout.meshes.push(self.cells, record);
        self.list(surface.piece, cell);
        self.layout.bounds = self.layout.bounds.union(bounds);
        self.next_triangle += triangles;
    }

    /// Returns the record as it is stored. Its data is still to be filled in.
    pub(super) fn add_field(&mut self, field: FieldRecord) -> FieldRecord {
        let field = FieldRecord { data: self.next_data as u32, ..field };
        let cell = self.layout.fields.push(self.cells, field);
        self.list(field.surface.piece, cell);
        self.next_data += field.data_cells();
        field
    }

    pub(super) fn add_plane(&mut self, plane: PlaneRecord) {
        let cell = self.layout.planes.push(self.cells, plane);
        self.list(plane.surface.piece, cell);
    }

    pub(super) fn add_conveyor(&mut self, piece: u32, velocity: Vec3) {
        self.layout
            .conveyors
            .push(self.cells, ConveyorRecord { piece, velocity: velocity.flushed() });
    }

    /// Lists the solid or zone that has been put at `leaf` of a table, and stores the cells of its hull. A solid
    /// gives the box that fits it.
    pub(super) fn note_solid(
        &mut self,
        (table, leaf): (Table, u32),
        hull: &[Lanes],
        bounds: Option<Aabb>,
    ) {
        let cell = table.first_cell + leaf * SOLIDS.cells as u32;
        let record = &mut records_mut::<SolidRecord>(self.cells, cell as usize, 1)[0];
        record.hull = self.next_hull as u32;
        let piece = record.surface.piece;
        self.list(piece, cell);
        records_mut(self.cells, self.next_hull, hull.len()).copy_from_slice(hull);
        self.next_hull += hull.len();
        self.layout.bounds = self.layout.bounds.union(&bounds.unwrap_or(Aabb::NOTHING));
    }

    /// Builds the last tree, over the fields' tiles. Also returns how many slots are in use.
    pub(super) fn finish(mut self) -> (Layout, usize) {
        for number in 0..self.layout.fields.count {
            let field = self.layout.fields(self.cells)[number as usize];
            for tile in 0..field.tile_count() as u32 {
                let tight = field.tile_bounds(self.cells, tile);
                self.layout.bounds = self.layout.bounds.union(&tight);
                self.tiles.push(self.cells, FieldRecord::tile_item(&tight, [number, tile]));
            }
        }
        let (first, count) = (self.tiles.first_cell as usize, self.tiles.count as usize);
        self.layout.tile_root =
            self.nodes.add_tree(records_mut(self.cells, first, count), TILES, first).0;
        (self.layout, self.nodes.end())
    }
}
