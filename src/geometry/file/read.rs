//! Reads a level's file, in two passes: one finds how much memory it takes, and the next checks and stores it.

use super::triangles::{LEAF_LEN, LeafReader};
use super::{
    HEAD, Head, MAGIC, PIECES, StoredEffect, StoredForm, StoredGrid, StoredPiece, StoredSurface,
    TREES, VERSION, bulk_checksum,
};
use crate::FormatError;
use crate::dynamics::Material;
use crate::format::Reader;
use crate::geometry::bvh::{ChildRef, Leaves, Nodes};
use crate::geometry::field::FieldRecord;
use crate::geometry::height_field::{Grid, check_cells};
use crate::geometry::layout::Writing;
use crate::geometry::level_size::{LevelSize, PACKETS, SOLIDS};
use crate::geometry::packet::Packet;
use crate::geometry::record::{PlaneRecord, SolidRecord, SurfaceRecord};
use crate::geometry::slot::{Cell, record, records_mut};
use crate::geometry::{
    Aabb, Corners, Hull, Level, LevelError, LevelSlot, Piece, Polytope, Shape, Solid, ZoneEffect,
};
use crate::math::{MAX_COORDINATE, Mat3, Pose, Position, Vec3};
use crate::storage::Storage;

/// A hull's middle may be this far out, in metres, since its own frame may be at the limit.
const FURTHEST_MIDDLE: f32 = 1.02 * MAX_COORDINATE;

#[cfg(feature = "alloc")]
impl Level<'static> {
    /// Reads a file that [`save`](Self::save) wrote, onto the heap. The level has the same digest, and gives the same
    /// results to the bit. Its memory is in proportion to the file's length, whatever the file declares.
    ///
    /// The digest is read, and not worked out again. The checksums find damage, but not forgery.
    ///
    /// # Errors
    /// If the file is not a level's, is of a later version, cut short or damaged, or there is no room.
    ///
    /// ```
    /// use backspin::dynamics::Material;
    /// use backspin::geometry::Level;
    ///
    /// let level = Level::floor(Material::DEFAULT)?;
    /// let mut file = vec![0; level.saved_len()];
    /// level.save(&mut file)?;
    /// assert_eq!(Level::load(&file)?.digest(), level.digest());
    /// # Ok::<(), backspin::geometry::LevelError>(())
    /// ```
    pub fn load(file: &[u8]) -> Result<Self, LevelError> {
        let file = File::open(file)?;
        file.load(Level::allocate(file.level_size.slots())?)
    }
}

impl<'a> Level<'a> {
    /// How many slots [`load_in`](Self::load_in) needs for a file.
    ///
    /// # Errors
    /// If the file is not a level's, is of a later version, or is cut short or damaged before its triangles.
    pub fn slots_to_load(file: &[u8]) -> Result<usize, LevelError> {
        Ok(File::open(file)?.level_size.slots())
    }

    /// As `load`, into the host's memory.
    ///
    /// # Errors
    /// As for `load`, or if there are fewer slots than [`slots_to_load`](Self::slots_to_load).
    pub fn load_in(file: &[u8], slots: &'a mut [LevelSlot]) -> Result<Self, LevelError> {
        let file = File::open(file)?;
        file.load(Level::borrow(slots, file.level_size.slots())?)
    }
}

/// A file whose parts are all there.
struct File<'f> {
    head: Head,
    level_size: LevelSize,
    pieces: Reader<'f>,
    trees: Reader<'f>,
    bulk: Reader<'f>,
    checksum: [u8; 8],
    /// Tells its trees from those of another file with the same pieces.
    tree_mark: u64,
}

impl<'f> File<'f> {
    fn open(bytes: &'f [u8]) -> Result<Self, LevelError> {
        let mut from = Reader::new(bytes);
        from.header(MAGIC, VERSION)?;
        let head: Head = from.chunk(HEAD)?.take_last()?;
        let (pieces, trees) = (from.chunk(PIECES)?, from.chunk(TREES)?);
        let mut level_size = LevelSize { packets: head.leaves as usize, ..LevelSize::default() };
        let (mut list, mut bulk_len) = (pieces.clone(), u64::from(head.leaves) * LEAF_LEN as u64);
        for _ in 0..head.pieces {
            bulk_len = bulk_len.saturating_add(count(&mut list, &mut level_size)?);
        }
        list.finish()?;
        level_size.nodes = trees.rest().len();
        level_size.check()?;
        // Each node has at least two children.
        trees.require(
            level_size.nodes <= level_size.packets + level_size.solids + level_size.zones,
        )?;

        let cut = FormatError::Truncated { offset: from.offset() };
        let bulk = usize::try_from(bulk_len).ok().and_then(|len| from.split(len)).ok_or(cut)?;
        let checksum = from.array().ok_or(cut)?;
        from.finish()?;
        let tree_mark = crate::math::hash(&bytes[..bulk.offset()]) ^ u64::from_le_bytes(checksum);
        Ok(Self { head, level_size, pieces, trees, bulk, checksum, tree_mark })
    }

    fn load<'a>(&self, mut slots: Storage<'a, LevelSlot>) -> Result<Level<'a>, LevelError> {
        if bulk_checksum(self.bulk.rest()) != self.checksum {
            return Err(FormatError::Corrupt { offset: self.bulk.offset() }.into());
        }
        let mut bulk = self.bulk.clone();
        let leaves = bulk.split(self.level_size.packets * LEAF_LEN).ok_or(bulk.malformed())?;
        let mut writing = Writing::new(&self.level_size, &mut slots);
        let mut list = self.pieces.clone();
        for piece in 0..self.head.pieces {
            let malformed = list.malformed();
            store(piece, (&mut list, &mut bulk), &mut writing).ok_or(malformed)?;
        }
        self.store_trees(leaves, &mut writing)?;
        let digest = u64::from_le_bytes(self.head.digest);
        let level = Level::of_layout(writing.finish().0, slots, digest, self.tree_mark);
        level.with_origin(Position::from(self.head.origin))
    }

    fn store_trees(
        &self,
        leaves: Reader<'_>,
        writing: &mut Writing<'_>,
    ) -> Result<(), FormatError> {
        let (Writing { layout, cells, nodes, .. }, mut shapes) = (writing, self.trees.clone());
        let (packets, tables) = cells.split_at_mut(layout.meshes.first_cell as usize);
        let packets: &mut [Packet] = bytemuck::cast_slice_mut(packets);
        let (stored, mut reader) = (leaves.rest().as_chunks().0, LeafReader::new(layout));
        let packet_root = nodes.read_tree(&mut shapes, (PACKETS, 0, stored.len()), |leaf| {
            let offset = leaves.offset() + leaf * LEAF_LEN;
            let read = reader.read(&stored[leaf], tables);
            let (packet, bounds) = read.ok_or(FormatError::Malformed { offset })?;
            packets[leaf] = packet;
            Ok(bounds)
        })?;
        let mut tree = |first_cell: u32, count| {
            read_solids(nodes, &mut shapes, (SOLIDS, first_cell as usize, count), cells)
        };
        layout.solid_root = tree(layout.solids.first_cell, self.level_size.solids)?;
        layout.zone_root = tree(layout.zones.first_cell, self.level_size.zones)?;
        layout.packet_root = packet_root;
        shapes.finish()
    }
}

fn read_solids(
    nodes: &mut Nodes<'_>,
    shapes: &mut Reader<'_>,
    table @ (leaves, first_cell, _): (Leaves, usize, usize),
    cells: &[Cell],
) -> Result<ChildRef, FormatError> {
    let solid = |leaf| record::<SolidRecord>(cells, first_cell + leaf * leaves.cells);
    nodes.read_tree(shapes, table, |leaf| Ok(solid(leaf).bounds()))
}

/// Adds the next piece to the counts, and returns how many bytes of the bulk it has.
fn count(list: &mut Reader<'_>, level_size: &mut LevelSize) -> Result<u64, FormatError> {
    let (mut floats, mut bulk) = (0, 0);
    level_size.pieces += 1;
    let surface = match list.take()? {
        StoredPiece::Nothing => return Ok(0),
        StoredPiece::Mesh { surface, triangles, .. } => {
            list.require(triangles > 0)?;
            level_size.add_mesh(triangles as usize);
            surface
        }
        StoredPiece::Field { surface, grid, materials, has_cells } => {
            let field = field_record(bytemuck::Zeroable::zeroed(), grid, (materials, has_cells));
            level_size.add_field(&field);
            let [heights, palette, cells] = field.lengths();
            floats = palette;
            bulk = (heights as u64).saturating_mul(4).saturating_add(cells as u64);
            surface
        }
        StoredPiece::Plane { surface, .. } => {
            level_size.planes += 1;
            surface
        }
        StoredPiece::Solid { surface, form, effect, .. } => {
            *if effect.is_some() { &mut level_size.zones } else { &mut level_size.solids } += 1;
            if let StoredForm::Hull { corners } = form {
                floats = 3 * usize::from(corners);
                level_size.add_hull(Polytope::cells_for(corners.into()));
            }
            surface
        }
    };
    level_size.conveyors += usize::from(surface.belt.is_some());
    list.split(4 * floats).map(|_| bulk).ok_or(list.malformed())
}

/// Checks and stores the next piece, which has been [counted](count).
fn store(
    piece: u32,
    (list, bulk): (&mut Reader<'_>, &mut Reader<'_>),
    writing: &mut Writing<'_>,
) -> Option<()> {
    let is_near = |point: [f32; 3], limit| Vec3::from(point).is_within(limit).then_some(point);
    match list.take().ok()? {
        StoredPiece::Nothing => {}
        StoredPiece::Mesh { surface, triangles, min, max } => {
            let (surface, bounds) =
                (surface.store(piece, writing)?, Aabb::new(min.into(), max.into()));
            if bounds != Aabb::NOTHING {
                is_near(min, MAX_COORDINATE).and(is_near(max, MAX_COORDINATE))?;
            }
            writing.add_mesh(surface, triangles, &bounds);
        }
        StoredPiece::Field { surface, grid, materials, has_cells } => {
            let field = field_record(surface.store(piece, writing)?, grid, (materials, has_cells));
            let data = writing.add_field(field).data_mut(writing.cells);
            let heights = bulk.split(4 * data.heights.len())?.rest().as_chunks().0;
            data.heights.iter_mut().zip(heights).for_each(|(to, &it)| *to = f32::from_le_bytes(it));
            data.cells.copy_from_slice(bulk.split(data.cells.len())?.rest());
            for values in data.palette.chunks_mut(2) {
                let [restitution, friction] = list.take().ok()?;
                Material::new(restitution, friction).check().ok()?;
                values.copy_from_slice(&[restitution, friction]);
            }
            field.grid.check(data.heights).and(check_cells(data.cells, materials.into())).ok()?;
        }
        StoredPiece::Plane { surface, point, normal } => {
            let (point, normal) = (is_near(point, MAX_COORDINATE)?.into(), Vec3::from(normal));
            let surface = surface.store(piece, writing).filter(|_| normal.is_unit())?;
            writing.add_plane(PlaneRecord::new(point, normal, surface));
        }
        StoredPiece::Solid { surface, leaf, center, axes, form, effect } => {
            let surface = surface.store(piece, writing)?;
            let (shape, hull) = (form.shape(), form.hull(list)?);
            let mut solid = match &hull {
                Some(hull) => Solid::of_hull(hull.polytope(), &Pose::IDENTITY),
                None => Solid::new(&shape.filter(|it| it.check().is_ok())?, &Pose::IDENTITY),
            };
            solid.middle = Vec3::from(is_near(center, FURTHEST_MIDDLE)?).aligned();
            solid.frame = rotation(axes)?.aligned();
            let table = if effect.is_some() { writing.layout.zones } else { writing.layout.solids };
            let places = records_mut::<SolidRecord>(
                writing.cells,
                table.first_cell as usize,
                table.count as usize,
            );
            let place = places.get_mut(leaf as usize).filter(|place| place.is_vacant())?;
            let zone_effect = effect.map_or(ZoneEffect::None, StoredEffect::effect);
            *place =
                SolidRecord::new(&solid, surface, zone_effect.check().ok().map(|()| zone_effect)?);
            let cells = hull.as_ref().map_or(&[][..], |hull| hull.polytope().cells());
            writing.note_solid((table, leaf), cells, effect.is_none().then(|| solid.bounds()));
        }
    }
    Some(())
}

fn field_record(
    surface: SurfaceRecord,
    StoredGrid { corner, spacing, size, flags }: StoredGrid,
    (materials, has_cells): (u8, bool),
) -> FieldRecord {
    let grid = Grid { corner: corner.into(), spacing, size, flags: flags.into() };
    FieldRecord { surface, grid, materials: materials.into(), has_cells: has_cells.into(), data: 0 }
}

/// `None` unless the axes are of unit length, at right angles and right-handed.
fn rotation(axes: [[f32; 3]; 3]) -> Option<Mat3> {
    let [x, y, z] = axes.map(Vec3::from);
    let errors =
        [x.length_squared() - 1.0, y.length_squared() - 1.0, x.dot(y), x.cross(y).distance(z)];
    errors.iter().all(|error| error.abs() <= 1e-4).then_some(Mat3::from_cols(x, y, z))
}

impl StoredSurface {
    /// Checks it as a piece's, and stores its conveyor.
    fn store(self, piece: u32, writing: &mut Writing<'_>) -> Option<SurfaceRecord> {
        let described = Piece::mesh(&[], &[])
            .with_material(Material::new(self.restitution, self.friction))
            .with_kick(self.kick)
            .with_layers(self.layers)
            .with_conveyor(self.belt.unwrap_or_default().into());
        described.check(0).ok()?;
        self.belt.inspect(|&belt| writing.add_conveyor(piece, belt.into()));
        Some(described.surface_record(piece))
    }
}

impl StoredForm {
    fn shape(self) -> Option<Shape> {
        Some(match self {
            Self::Sphere { radius } => Shape::Sphere { radius },
            Self::Capsule { radius, half_height } => Shape::Capsule { radius, half_height },
            Self::Cuboid { half_extents } => Shape::Cuboid { half_extents: half_extents.into() },
            Self::Cylinder { radius, half_height } => Shape::Cylinder { radius, half_height },
            Self::Hull { .. } => return None,
        })
    }

    /// Reads a hull's corners, if it is one. The outer `None` is a failure.
    fn hull(self, list: &mut Reader<'_>) -> Option<Option<Hull>> {
        let Self::Hull { corners: count } = self else { return Some(None) };
        let mut corners = Corners::new();
        for _ in 0..count {
            corners.push(list.take::<[f32; 3]>().ok()?.into()).ok()?;
        }
        Hull::of_corners(&corners).ok().map(Some)
    }
}

impl StoredEffect {
    fn effect(self) -> ZoneEffect {
        match self {
            Self::None => ZoneEffect::None,
            Self::Boost(gain) => ZoneEffect::Boost(gain.into()),
            Self::Mud(rate) => ZoneEffect::Mud(rate),
        }
    }
}
