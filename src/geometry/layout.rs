//! Where a level's records lie in its memory, and how pieces become those records.
//!
//! The tables come in this order: packets of triangles, meshes, planes, solids, zones, the cell of
//! each piece's record, conveyors, hulls, and the nodes of three trees, over the packets, the solids and the zones.
//!
//! While a tree is built, its items lie where its leaves will be. A leaf is larger than its items,
//! so writing the last leaf first overwrites only items that are done with.

use core::ops::Range;

use bytemuck::Pod;

use super::bvh::{Bounds, Item, Leaves, Link, MAX_COLLIDERS, Nodes};
use super::conveyor::ConveyorRecord;
use super::packet::Packet;
use super::piece::Role;
use super::record::{MeshRecord, PlaneRecord, SolidRecord};
use super::slot::{CELLS_PER_SLOT, Cell, cells_of, record, records, records_mut, store};
use super::triangle::Triangle;
use super::{Aabb, Piece};

const PACKETS: Leaves = Leaves { cells: cells_of::<Packet>(), items: Packet::LANES };
const SOLIDS: Leaves = Leaves { cells: cells_of::<SolidRecord>(), items: 1 };

/// A triangle's tag holds its number among all of the level's in this many bits. The bits above
/// hold the highest eight of its mesh's number, which is all of it unless there are over 256 meshes.
const TRIANGLE_BITS: u32 = 24;

/// The directory has this for a zone, and for a mesh with no triangles.
const NO_RECORD: u32 = u32::MAX;

/// How many colliders of each kind some pieces can become, and how many of the pieces are meshes.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    triangles: usize,
    meshes: usize,
    planes: usize,
    solids: usize,
    zones: usize,
    pieces: usize,
    conveyors: usize,
    hull_cells: usize,
}

impl Census {
    pub(super) fn of(pieces: &[Piece<'_>]) -> Self {
        let mut census = Self { pieces: pieces.len(), ..Self::default() };
        for piece in pieces {
            census.conveyors += usize::from(!piece.belt.is_zero());
            census.hull_cells = census.hull_cells.saturating_add(piece.hull_cells().len());
            match piece.role() {
                Role::Mesh => {
                    census.meshes += usize::from(piece.triangle_count() > 0);
                    census.triangles = census.triangles.saturating_add(piece.triangle_count());
                }
                Role::Plane => census.planes += 1,
                Role::Solid => census.solids += 1,
                Role::Zone => census.zones += 1,
            }
        }
        census
    }

    pub(super) const fn colliders(&self) -> usize {
        self.triangles.saturating_add(self.planes + self.solids + self.zones)
    }

    /// Hulls may take as many cells as the most solids do.
    pub(super) const fn has_too_many_hulls(&self) -> bool {
        self.hull_cells > (MAX_COLLIDERS - self.solids) * SOLIDS.cells
    }

    /// The cell after each of the tables that come before the nodes.
    fn table_ends(&self) -> [usize; 8] {
        let mut end = 0_usize;
        [
            (PACKETS.most(self.triangles), PACKETS.cells),
            (self.meshes, cells_of::<MeshRecord>()),
            (self.planes, cells_of::<PlaneRecord>()),
            (self.solids, SOLIDS.cells),
            (self.zones, SOLIDS.cells),
            (self.pieces.div_ceil(size_of::<Cell>() / size_of::<u32>()), 1),
            (self.conveyors, cells_of::<ConveyorRecord>()),
            (self.hull_cells, 1),
        ]
        .map(|(count, cells)| {
            end = end.saturating_add(count.saturating_mul(cells));
            end
        })
    }

    /// A node fills one slot.
    pub(super) fn slots(&self) -> usize {
        let nodes = PACKETS.most_nodes(self.triangles)
            + SOLIDS.most_nodes(self.solids)
            + SOLIDS.most_nodes(self.zones);
        self.table_ends()[7].div_ceil(CELLS_PER_SLOT).saturating_add(nodes)
    }
}

/// Records of one type that lie in a row.
#[derive(Clone, Copy)]
struct Table {
    first_cell: u32,
    count: u32,
}

impl Table {
    const fn new(first_cell: usize, count: usize) -> Self {
        Self { first_cell: first_cell as u32, count: count as u32 }
    }
}

/// The record of a piece that bodies collide with.
pub(super) enum Stored<'c> {
    Mesh(&'c MeshRecord),
    Plane(&'c PlaneRecord),
    Solid(&'c SolidRecord),
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    meshes: Table,
    planes: Table,
    /// For each piece, the first cell of its record, or [`NO_RECORD`].
    directory: Table,
    conveyors: Table,
    /// How many low bits of a mesh's number a tag leaves out.
    mesh_shift: u32,
    pub(super) packet_root: Link,
    pub(super) solid_root: Link,
    pub(super) zone_root: Link,
    /// Around the triangles and solids, and inside out if there are none.
    pub(super) bounds: Aabb,
}

impl Layout {
    pub(super) const EMPTY: Self = Self {
        meshes: Table::new(0, 0),
        planes: Table::new(0, 0),
        directory: Table::new(0, 0),
        conveyors: Table::new(0, 0),
        mesh_shift: 0,
        packet_root: Link::NOTHING,
        solid_root: Link::NOTHING,
        zone_root: Link::NOTHING,
        bounds: Aabb::NOTHING,
    };

    /// Stores pieces that have passed their checks, in as many cells as [`Census::slots`] asks for.
    /// Also returns how many slots are then in use.
    pub(super) fn build(pieces: &[Piece<'_>], cells: &mut [Cell]) -> (Self, usize) {
        let census = Census::of(pieces);
        let [meshes, planes, solids, zones, directory, conveyors, hulls, end] = census.table_ends();
        let (cells, nodes) = cells.split_at_mut(end.next_multiple_of(CELLS_PER_SLOT));
        let mut nodes = Nodes::new(bytemuck::cast_slice_mut(nodes), cells.len() / CELLS_PER_SLOT);
        let mesh_bits = census.meshes.next_power_of_two().ilog2();
        let mut layout = Self {
            meshes: Table::new(meshes, census.meshes),
            planes: Table::new(planes, census.planes),
            directory: Table::new(directory, pieces.len()),
            conveyors: Table::new(conveyors, census.conveyors),
            mesh_shift: mesh_bits.saturating_sub(u32::BITS - TRIANGLE_BITS),
            ..Self::EMPTY
        };

        let all_planes = pieces.iter().zip(0..).filter_map(|(piece, at)| piece.plane_record(at));
        all_planes.enumerate().for_each(|(index, plane)| store(cells, planes, index, plane));
        layout.packet_root = layout.store_meshes(pieces, cells, &mut nodes);
        layout.solid_root = layout.store_solids(pieces, Role::Solid, solids, cells, &mut nodes);
        layout.zone_root = layout.store_solids(pieces, Role::Zone, zones, cells, &mut nodes);

        bytemuck::cast_slice_mut(&mut cells[directory..conveyors]).fill(NO_RECORD);
        layout.list(cells, meshes..planes, |it: &MeshRecord| it.surface.piece);
        layout.list(cells, planes..solids, |it: &PlaneRecord| it.surface.piece);
        layout.list(cells, solids..zones, |it: &SolidRecord| it.surface.piece);
        layout.store_extras(pieces, hulls, cells);
        (layout, nodes.end())
    }

    /// Stores the conveyors, and the hulls from the cell `hull` on.
    fn store_extras(&self, pieces: &[Piece<'_>], mut hull: usize, cells: &mut [Cell]) {
        let belts = pieces.iter().zip(0..).filter(|(piece, _)| !piece.belt.is_zero());
        for (place, (it, piece)) in belts.enumerate() {
            let record = ConveyorRecord { piece, velocity: it.belt.flushed() };
            store(cells, self.conveyors.first_cell as usize, place, record);
        }
        for (piece, index) in pieces.iter().zip(0..).filter(|it| !it.0.hull_cells().is_empty()) {
            let (record, len) = (self.cell_of(cells, index), piece.hull_cells().len());
            records_mut::<SolidRecord>(cells, record as usize, 1)[0].hull = hull as u32;
            records_mut(cells, hull, len).copy_from_slice(piece.hull_cells());
            hull += len;
        }
    }

    /// Enters the records that fill the cells of `table` in the directory.
    fn list<T: Pod>(&self, cells: &mut [Cell], table: Range<usize>, piece_of: fn(&T) -> u32) {
        let (tables, directory) = cells.split_at_mut(self.directory.first_cell as usize);
        let directory: &mut [u32] = bytemuck::must_cast_slice_mut(directory);
        for cell in table.step_by(cells_of::<T>()) {
            directory[piece_of(record(tables, cell)) as usize] = cell as u32;
        }
    }

    /// Stores the solids or the zones from the cell `table` on, and returns the root of their tree.
    fn store_solids(
        &mut self,
        pieces: &[Piece<'_>],
        role: Role,
        table: usize,
        cells: &mut [Cell],
        nodes: &mut Nodes<'_>,
    ) -> Link {
        let mut count = 0;
        for (piece, index) in pieces.iter().zip(0..).filter(|(piece, _)| piece.role() == role) {
            let Some((solid, bounds)) = piece.solid_record(index) else { continue };
            if role == Role::Solid {
                self.bounds = self.bounds.union(&bounds);
            }
            store(cells, table, count, Item::new(solid.bounds(), [index, 0]));
            count += 1;
        }
        let (root, _) = nodes.add_tree(records_mut(cells, table, count), SOLIDS, table);
        for leaf in (0..count).rev() {
            let [index, _] = records::<Item>(cells, table, count)[leaf].labels();
            if let Some((solid, _)) = pieces[index as usize].solid_record(index) {
                store(cells, table, leaf, solid);
            }
        }
        root
    }

    /// Stores the meshes and their triangles, and returns the root of the triangles' tree.
    fn store_meshes(
        &mut self,
        pieces: &[Piece<'_>],
        cells: &mut [Cell],
        nodes: &mut Nodes<'_>,
    ) -> Link {
        let (mut count, mut first_triangle) = (0, 0);
        let meshes = pieces.iter().zip(0..).filter(|(piece, _)| piece.triangle_count() > 0);
        for ((piece, index), mesh) in meshes.zip(0..) {
            let mut bounds = Aabb::NOTHING;
            for triangle in 0..piece.triangle_count() as u32 {
                let Some(tight) = Triangle::new(piece.corners(triangle)).map(|it| it.bounds())
                else {
                    continue;
                };
                bounds = bounds.union(&tight);
                store(cells, 0, count, Item::new(Bounds::padded(&tight), [mesh, triangle]));
                count += 1;
            }
            let (min, max) = (bounds.min.to_array(), bounds.max.to_array());
            let record =
                MeshRecord { surface: piece.surface_record(index), first_triangle, min, max };
            store(cells, self.meshes.first_cell as usize, mesh as usize, record);
            self.bounds = self.bounds.union(&bounds);
            first_triangle += piece.triangle_count() as u32;
        }

        let (root, leaves) = nodes.add_tree(records_mut(cells, 0, count), PACKETS, 0);
        for leaf in (0..leaves).rev() {
            let (mut triangles, mut tags) = ([Packet::NO_TRIANGLE; 4], [0; 4]);
            let items = records::<Item>(cells, 0, count);
            count = items.iter().rposition(Item::starts_leaf).unwrap_or(0);
            for (lane, item) in items[count..].iter().enumerate() {
                let [mesh, triangle] = item.labels();
                let MeshRecord { surface, first_triangle, .. } = self.mesh(cells, mesh);
                triangles[lane] =
                    Triangle::ordered(pieces[surface.piece as usize].corners(triangle));
                tags[lane] =
                    (mesh >> self.mesh_shift << TRIANGLE_BITS) | (first_triangle + triangle);
            }
            store(cells, 0, leaf, Packet::new(triangles, tags));
        }
        root
    }

    pub(super) const fn piece_count(&self) -> u32 {
        self.directory.count
    }

    /// The first cell of a piece's record, or [`NO_RECORD`].
    fn cell_of(&self, cells: &[Cell], piece: u32) -> u32 {
        let directory: &[u32] =
            bytemuck::must_cast_slice(&cells[self.directory.first_cell as usize..]);
        *directory[..self.directory.count as usize].get(piece as usize).unwrap_or(&NO_RECORD)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) const fn has_conveyors(&self) -> bool {
        self.conveyors.count > 0
    }

    pub(super) fn conveyors<'c>(&self, cells: &'c [Cell]) -> &'c [ConveyorRecord] {
        records(cells, self.conveyors.first_cell as usize, self.conveyors.count as usize)
    }

    pub(super) fn piece<'c>(&self, cells: &'c [Cell], piece: u32) -> Option<Stored<'c>> {
        let cell = self.cell_of(cells, piece);
        let solids = self.planes.first_cell + self.planes.count * cells_of::<PlaneRecord>() as u32;
        match cell {
            NO_RECORD => None,
            _ if cell < self.planes.first_cell => Some(Stored::Mesh(record(cells, cell as usize))),
            _ if cell < solids => Some(Stored::Plane(record(cells, cell as usize))),
            _ => Some(Stored::Solid(record(cells, cell as usize))),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn planes<'c>(&self, cells: &'c [Cell]) -> &'c [PlaneRecord] {
        match self.planes.count {
            0 => &[],
            count => records(cells, self.planes.first_cell as usize, count as usize),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn mesh<'c>(&self, cells: &'c [Cell], mesh: u32) -> &'c MeshRecord {
        record(cells, self.meshes.first_cell as usize + mesh as usize * cells_of::<MeshRecord>())
    }

    /// The mesh of the triangle that has `tag`, and the triangle's index in it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn look_up<'c>(&self, cells: &'c [Cell], tag: u32) -> (&'c MeshRecord, u32) {
        let (mut mesh, triangle) = (tag >> TRIANGLE_BITS, tag % (1 << TRIANGLE_BITS));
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
