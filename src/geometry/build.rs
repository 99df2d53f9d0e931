//! Turns pieces into a level's records and trees.
//!
//! While a tree is built, its items lie where its leaves will be. A leaf is larger than its items,
//! so writing the last leaf first overwrites only items that are done with.

use super::bvh::{Bounds, ChildRef, Item};
use super::layout::{Layout, Writing};
use super::level_size::{LevelSize, PACKETS, SOLIDS};
use super::packet::Packet;
use super::piece::Role;
use super::record::MeshRecord;
use super::slot::{records, records_mut, store};
use super::triangle::Triangle;
use super::{Aabb, LevelSlot, Piece};

/// Stores pieces that have passed their checks, in at least as many slots as their [`LevelSize`] asks for.
/// Also returns how many slots are then in use.
pub(super) fn build(pieces: &[Piece<'_>], slots: &mut [LevelSlot]) -> (Layout, usize) {
    let mut writing = Writing::new(&LevelSize::of(pieces), slots);
    for (piece, index) in pieces.iter().zip(0..) {
        piece.plane_record(index).into_iter().for_each(|plane| writing.add_plane(plane));
        if let Some((record, field)) = piece.field_record(index) {
            writing.add_field(record).store(field, writing.cells);
        }
        if !piece.belt.is_zero() {
            writing.add_conveyor(index, piece.belt);
        }
    }
    writing.layout.packet_root = store_meshes(pieces, &mut writing);
    writing.layout.solid_root = store_solids(pieces, Role::Solid, &mut writing);
    writing.layout.zone_root = store_solids(pieces, Role::Zone, &mut writing);
    writing.finish()
}

/// Stores the solids or the zones, and returns the root of their tree.
fn store_solids(pieces: &[Piece<'_>], role: Role, writing: &mut Writing<'_>) -> ChildRef {
    let table = if role == Role::Solid { writing.layout.solids } else { writing.layout.zones };
    let (first, count) = (table.first_cell as usize, table.count as usize);
    let ours = pieces.iter().zip(0..).filter(|(piece, _)| piece.role() == role);
    let solids = ours.filter_map(|(piece, index)| Some((piece.solid_record(index)?.0, index)));
    for (place, (solid, index)) in solids.enumerate() {
        store(writing.cells, first, place, Item::new(solid.bounds(), [index, 0]));
    }
    let (root, _) = writing.nodes.add_tree(records_mut(writing.cells, first, count), SOLIDS, first);
    for leaf in (0..count).rev() {
        let [index, _] = records::<Item>(writing.cells, first, count)[leaf].labels();
        let piece = &pieces[index as usize];
        if let Some((solid, bounds)) = piece.solid_record(index) {
            store(writing.cells, first, leaf, solid);
            let bounds = Some(bounds).filter(|_| role == Role::Solid);
            writing.note_solid((table, leaf as u32), piece.hull_cells(), bounds);
        }
    }
    root
}

/// Stores the meshes and their triangles, and returns the root of the triangles' tree.
fn store_meshes(pieces: &[Piece<'_>], writing: &mut Writing<'_>) -> ChildRef {
    let mut count = 0;
    let meshes = pieces.iter().zip(0..).filter(|(piece, _)| piece.triangle_count() > 0);
    for ((piece, index), mesh) in meshes.zip(0..) {
        let (mut bounds, triangles) = (Aabb::NOTHING, piece.triangle_count() as u32);
        for triangle in 0..triangles {
            let Some(tight) = Triangle::new(piece.corners(triangle)).map(|it| it.bounds()) else {
                continue;
            };
            bounds = bounds.union(&tight);
            store(writing.cells, 0, count, Item::new(Bounds::padded(&tight), [mesh, triangle]));
            count += 1;
        }
        writing.add_mesh(piece.surface_record(index), triangles, &bounds);
    }

    let Writing { layout, cells, nodes, .. } = writing;
    let (root, leaves) = nodes.add_tree(records_mut(cells, 0, count), PACKETS, 0);
    layout.packets.count = leaves as u32;
    for leaf in (0..leaves).rev() {
        let (mut triangles, mut tags) = ([Packet::NO_TRIANGLE; 4], [0; 4]);
        let items = records::<Item>(cells, 0, count);
        count = items.iter().rposition(Item::starts_leaf).unwrap_or(0);
        for (lane, item) in items[count..].iter().enumerate() {
            let [mesh, triangle] = item.labels();
            let MeshRecord { surface, first_triangle, .. } = layout.mesh(cells, mesh);
            triangles[lane] = Triangle::ordered(pieces[surface.piece as usize].corners(triangle));
            tags[lane] = layout.tag_of(mesh) | (first_triangle + triangle);
        }
        store(cells, 0, leaf, Packet::new(triangles, tags));
    }
    root
}
