//! Where a level's records lie in its memory, and how pieces become those records.
//!
//! The tables come in this order: packets of triangles, meshes, planes, solids, zones, and the nodes
//! of three trees, over the packets, the solids and the zones. While a tree is built, its items lie
//! where its leaves will be. A leaf is larger than its items, so writing the last leaf first
//! overwrites only items that are done with.

use super::bvh::{Bounds, Builder, Item, Kind, Leaves, Link, Node};
use super::packet::Packet;
use super::piece::Role;
use super::record::{MeshRecord, PlaneRecord, SolidRecord};
use super::slot::{CELLS_PER_SLOT, Cell, cells_of, record, records, records_mut, store};
use super::triangle::Triangle;
use super::{Aabb, Piece};

const PACKETS: Leaves =
    Leaves { kind: Kind::Packet, cells: cells_of::<Packet>(), items: Packet::LANES };
const SOLIDS: Leaves = Leaves { kind: Kind::Solid, cells: cells_of::<SolidRecord>(), items: 1 };

/// A triangle's tag holds its number among all of the level's in this many bits. The bits above
/// hold the highest eight of its mesh's number, which is all of it unless there are over 256 meshes.
const TRIANGLE_BITS: u32 = 24;

/// How many colliders of each kind some pieces can become, and how many of the pieces are meshes.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    triangles: usize,
    meshes: usize,
    planes: usize,
    solids: usize,
    zones: usize,
}

impl Census {
    pub(super) fn of(pieces: &[Piece<'_>]) -> Self {
        let mut census = Self::default();
        for piece in pieces {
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

    /// The cell after each of the five tables that come before the nodes.
    fn table_ends(&self) -> [usize; 5] {
        let mut end = 0_usize;
        [
            (self.triangles.div_ceil(PACKETS.items), PACKETS.cells),
            (self.meshes, cells_of::<MeshRecord>()),
            (self.planes, cells_of::<PlaneRecord>()),
            (self.solids, SOLIDS.cells),
            (self.zones, SOLIDS.cells),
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
        self.table_ends()[4].div_ceil(CELLS_PER_SLOT).saturating_add(nodes)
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

#[derive(Clone, Copy)]
pub(super) struct Layout {
    meshes: Table,
    planes: Table,
    /// How many low bits of a mesh's number a tag leaves out.
    mesh_shift: u32,
    /// The roots of the trees over the solids and the triangles.
    pub(super) roots: [Link; 2],
    pub(super) zone_root: Link,
    /// Around the triangles and solids, and inside out if there are none.
    pub(super) bounds: Aabb,
}

impl Layout {
    pub(super) const EMPTY: Self = Self {
        meshes: Table::new(0, 0),
        planes: Table::new(0, 0),
        mesh_shift: 0,
        roots: [Link::NOTHING; 2],
        zone_root: Link::NOTHING,
        bounds: Aabb::NOTHING,
    };

    /// Stores pieces that have passed their checks, in as many cells as [`Census::slots`] asks for.
    pub(super) fn build(pieces: &[Piece<'_>], cells: &mut [Cell]) -> Self {
        let census = Census::of(pieces);
        let [meshes, planes, solids, zones, end] = census.table_ends();
        let (cells, nodes) = cells.split_at_mut(end.next_multiple_of(CELLS_PER_SLOT));
        let mut builder = Builder::new(bytemuck::cast_slice_mut::<_, Node>(nodes), cells.len());
        let mesh_bits = census.meshes.next_power_of_two().ilog2();
        let mut layout = Self {
            meshes: Table::new(meshes, census.meshes),
            planes: Table::new(planes, census.planes),
            mesh_shift: mesh_bits.saturating_sub(u32::BITS - TRIANGLE_BITS),
            ..Self::EMPTY
        };

        let all_planes = pieces.iter().zip(0..).filter_map(|(piece, at)| piece.plane_record(at));
        all_planes.enumerate().for_each(|(index, plane)| store(cells, planes, index, plane));
        let solid_root = layout.store_solids(pieces, Role::Solid, solids, cells, &mut builder);
        layout.roots = [solid_root, layout.store_meshes(pieces, cells, &mut builder)];
        layout.zone_root = layout.store_solids(pieces, Role::Zone, zones, cells, &mut builder);
        layout
    }

    /// Stores the solids or the zones from the cell `table` on, and returns the root of their tree.
    fn store_solids(
        &mut self,
        pieces: &[Piece<'_>],
        role: Role,
        table: usize,
        cells: &mut [Cell],
        builder: &mut Builder<'_>,
    ) -> Link {
        let mut count = 0;
        for (piece, index) in pieces.iter().zip(0..).filter(|(piece, _)| piece.role() == role) {
            let Some(solid) = piece.solid_record(index) else { continue };
            if role == Role::Solid {
                self.bounds = self.bounds.union(&solid.collider().convex.bounds());
            }
            store(cells, table, count, Item::new(solid.bounds(), [index, 0]));
            count += 1;
        }
        let root = builder.tree(records_mut(cells, table, count), &SOLIDS, table);
        for leaf in (0..count).rev() {
            let [index, _] = records::<Item>(cells, table, count)[leaf].labels();
            if let Some(solid) = pieces[index as usize].solid_record(index) {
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
        builder: &mut Builder<'_>,
    ) -> Link {
        let (mut count, mut first_triangle) = (0, 0);
        let meshes = pieces.iter().zip(0..).filter(|(piece, _)| piece.triangle_count() > 0);
        for ((piece, index), mesh) in meshes.zip(0..) {
            let record = MeshRecord::new(piece.surface_record(index), first_triangle);
            store(cells, self.meshes.first_cell as usize, mesh as usize, record);
            for triangle in 0..piece.triangle_count() as u32 {
                let Some(tight) = Triangle::new(piece.corners(triangle)).map(|it| it.bounds())
                else {
                    continue;
                };
                self.bounds = self.bounds.union(&tight);
                store(cells, 0, count, Item::new(Bounds::padded(&tight), [mesh, triangle]));
                count += 1;
            }
            first_triangle += piece.triangle_count() as u32;
        }

        let root = builder.tree(records_mut(cells, 0, count), &PACKETS, 0);
        for leaf in (0..count.div_ceil(Packet::LANES)).rev() {
            let (mut triangles, mut tags) = ([Packet::NO_TRIANGLE; 4], [0; 4]);
            let items = &records::<Item>(cells, 0, count)[leaf * Packet::LANES..];
            for (lane, item) in items.iter().take(Packet::LANES).enumerate() {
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

    #[inline(always)]
    pub(super) fn planes<'c>(&self, cells: &'c [Cell]) -> &'c [PlaneRecord] {
        match self.planes.count {
            0 => &[],
            count => records(cells, self.planes.first_cell as usize, count as usize),
        }
    }

    #[inline(always)]
    fn mesh<'c>(&self, cells: &'c [Cell], mesh: u32) -> &'c MeshRecord {
        record(cells, self.meshes.first_cell as usize + mesh as usize * cells_of::<MeshRecord>())
    }

    /// The mesh of the triangle that has `tag`, and the triangle's index in it.
    #[inline(always)]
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
