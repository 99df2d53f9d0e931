//! The level

use std::ffi::c_void;

use backspin::dynamics::Material;
use backspin::geometry::{Aabb, HeightField, Hull, Level, LevelSlot, Piece, ZoneEffect};
use backspin::math::{Pose, Position, Vec3};

use crate::boundary::*;
use crate::parts::hull::BsHull;
use crate::parts::mass::{BsMaterial, BsShape};

/// One of `BS_PIECE_*`.
pub type BsPieceKind = u32;
/// An endless plane through `pose.position`, solid on the side away from `normal`. Use few.
pub const BS_PIECE_PLANE: BsPieceKind = 0;
/// Two-sided triangles, from `vertices` and `indices`.
pub const BS_PIECE_MESH: BsPieceKind = 1;
/// A solid `shape` at `pose`.
pub const BS_PIECE_SOLID: BsPieceKind = 2;
/// A `shape` at `pose` that bodies pass through, and that reports them.
pub const BS_PIECE_ZONE: BsPieceKind = 3;
/// A zone that adds `boost` to the velocity of each body that enters.
pub const BS_PIECE_BOOST: BsPieceKind = 4;
/// A zone in which velocity and spin decay as exp(-drag t).
pub const BS_PIECE_MUD: BsPieceKind = 5;
/// A solid `hull` at `pose`.
pub const BS_PIECE_HULL: BsPieceKind = 6;
/// A grid of `heights` along y, with its first at `pose.position`. Columns run along x, and rows along z.
pub const BS_PIECE_HEIGHT_FIELD: BsPieceKind = 7;

/// In place of the material of a height field's cell: it has no triangles.
pub const BS_HOLE: u32 = 255;

/// A piece of a level, measured from the level's origin. The default is a floor at y = 0. Fields of other kinds are ignored.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BsPiece {
    /// The size of this struct.
    pub size: u32,
    /// Which sort of piece.
    pub kind: BsPieceKind,
    /// Of a mesh, in metres. They need not be welded.
    pub vertices: In<Vec3>,
    /// Of a mesh: three for each triangle, wound either way.
    pub indices: In<u32>,
    /// The number of vertices.
    pub vertex_count: u32,
    /// A third of the number of indices.
    pub triangle_count: u32,
    /// Of a solid or a zone.
    pub shape: BsShape,
    /// Of a plane, a solid, a hull or a zone.
    pub pose: Pose,
    /// Of a plane, in the world frame.
    pub normal: Vec3,
    /// In the world frame, up to 1e4 m/s.
    pub boost: Vec3,
    /// Up to 1e4 per second.
    pub drag: f32,
    /// How its surface bounces and grips.
    pub material: BsMaterial,
    /// For a bumper, the least speed at which anything leaves it, up to 1,000 m/s.
    pub kick: f32,
    /// The layers that it is in, one bit each: the first.
    pub layers: u32,
    /// Of a hull. Many pieces may share one.
    pub hull: Ref<BsHull>,
    /// For a conveyor, the velocity at which its surface runs, in the world frame and up to 300 m/s. Only the part
    /// along a face counts.
    pub conveyor: Vec3,
    /// Of a height field: how many heights there are in a row, and how many rows. There are at least two of each.
    pub columns: u32,
    /// Likewise.
    pub rows: u32,
    /// The distance between columns, from 0.01 to 1e4 m.
    pub column_spacing: f32,
    /// The same between rows.
    pub row_spacing: f32,
    /// The number of materials in `palette`, up to 255.
    pub palette_count: u32,
    /// Whether its heights run along z, and its rows along y.
    pub is_z_up: BsBool,
    /// Whether each cell is split along its other diagonal, and not from its first corner to its last.
    pub has_other_diagonal: BsBool,
    /// Row by row, in metres.
    pub heights: In<f32>,
    /// For each cell, the index of its material in `palette`, or `BS_HOLE`. There is one fewer than heights each way.
    /// If it is null, all have `material`.
    pub cells: In<u8>,
    /// The materials of the cells.
    pub palette: In<BsMaterial>,
    /// Not used.
    pub padding: In<u8>,
}

impl Growable for BsPiece {}

impl Default for BsPiece {
    fn default() -> Self {
        Self {
            size: 0,
            kind: BS_PIECE_PLANE,
            vertices: In::default(),
            indices: In::default(),
            vertex_count: 0,
            triangle_count: 0,
            shape: BsShape::default(),
            pose: Pose::IDENTITY,
            normal: Vec3::Y,
            boost: Vec3::ZERO,
            drag: 0.0,
            material: BsMaterial::default(),
            kick: 0.0,
            layers: 1,
            hull: Ref::default(),
            conveyor: Vec3::ZERO,
            columns: 0,
            rows: 0,
            column_spacing: 1.0,
            row_spacing: 1.0,
            palette_count: 0,
            is_z_up: false.into(),
            has_other_diagonal: false.into(),
            heights: In::default(),
            cells: In::default(),
            palette: In::default(),
            padding: In::default(),
        }
    }
}

impl BsPiece {
    /// What a piece borrows is kept in `scratch`. A hull is copied, since its handle is not locked for so long.
    pub(crate) fn to_rust<'call>(self, scratch: &mut Pool) -> Outcome<Piece<'call>> {
        let zone = |effect| self.shape.to_rust().map(|shape| Piece::zone(shape, self.pose, effect));
        let piece = match self.kind {
            BS_PIECE_PLANE => Piece::plane(self.pose.position, self.normal),
            BS_PIECE_MESH => {
                let indices = narrow(3 * u64::from(self.triangle_count), "the triangle count")?;
                let (triangles, _) = self.indices.slice(indices)?.as_chunks();
                Piece::mesh(self.vertices.slice(self.vertex_count)?, triangles)
            }
            BS_PIECE_SOLID => Piece::solid(self.shape.to_rust()?, self.pose),
            BS_PIECE_HULL => {
                Piece::hull(scratch.keep(Hull::clone(&*self.hull.read()?))?, self.pose)
            }
            BS_PIECE_HEIGHT_FIELD => {
                let field = self.height_field(scratch)?;
                Piece::height_field(scratch.keep(field)?)
            }
            BS_PIECE_ZONE => zone(ZoneEffect::None)?,
            BS_PIECE_BOOST => zone(ZoneEffect::Boost(self.boost))?,
            BS_PIECE_MUD => zone(ZoneEffect::Mud(self.drag))?,
            kind => return Err(unknown("BsPieceKind", kind)),
        };
        Ok(piece
            .with_material(self.material.to_rust())
            .with_kick(self.kick)
            .with_conveyor(self.conveyor)
            .with_layers(self.layers))
    }

    fn height_field<'call>(self, scratch: &mut Pool) -> Outcome<HeightField<'call>> {
        let area = |less: u32| {
            let [columns, rows] =
                [self.columns, self.rows].map(|it| u64::from(it.saturating_sub(less)));
            narrow(columns * rows, "the number of heights")
        };
        let (heights, spacing) =
            (self.heights.slice(area(0)?)?, [self.column_spacing, self.row_spacing]);
        let mut field = HeightField::new(heights, self.columns as usize, spacing)
            .with_corner(self.pose.position);
        if !self.cells.is_null() {
            let given = self.palette.slice(self.palette_count)?;
            let palette = scratch.slots(given.len(), || Material::DEFAULT)?;
            palette.iter_mut().zip(given).for_each(|(ours, given)| *ours = given.to_rust());
            field = field.with_cells(self.cells.slice(area(1)?)?, palette);
        }
        field = if self.is_z_up != 0 { field.with_z_up() } else { field };
        Ok(if self.has_other_diagonal != 0 { field.with_other_diagonal() } else { field })
    }
}

/// The static world. Steps and queries only read it, so any number of worlds and threads can share one.
pub struct BsLevel;

impl Handle for BsLevel {
    type Object = LevelObject;
}

/// Sets the defaults.
#[unsafe(export_name = "bs_piece_init_abi2")]
pub extern "C" fn bs_piece_init(piece: Out<BsPiece>, size: u32) -> BsStatus {
    piece.init(size)
}

/// Builds a level from a copy of `pieces`, at about 64 bytes a triangle. Hits and events name a piece
/// by its index here. Until it returns, each piece that is a hull takes a further block of 3 kB.
#[unsafe(export_name = "bs_level_create_abi2")]
pub extern "C" fn bs_level_create(
    pieces: In<BsPiece>,
    count: u32,
    memory: In<BsMemory>,
    level: Out<Mut<BsLevel>>,
) -> BsStatus {
    create(memory, level, |pool| LevelObject::new(build(pieces, count, memory, pool)?, pool))
}

pub(super) fn build(
    pieces: In<BsPiece>,
    count: u32,
    memory: In<BsMemory>,
    pool: &mut Pool,
) -> Outcome<Level<'static>> {
    let mut scratch = Pool::new(memory)?;
    let converted = scratch.slots(count as usize, || Piece::mesh(&[], &[]))?;
    for (slot, piece) in converted.iter_mut().zip(pieces.read_each(count)) {
        *slot = piece?.to_rust(&mut scratch)?;
    }
    let slots = pool.slots(Level::slots_needed(converted), LevelSlot::default)?;
    Ok(Level::new_in(converted, slots)?)
}

/// Reads a file that `bs_level_save` wrote. That is far quicker than building the level, and gives the same digest.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_load(
    file: In<c_void>,
    len: u32,
    memory: In<BsMemory>,
    level: Out<Mut<BsLevel>>,
) -> BsStatus {
    create(memory, level, |pool| {
        let file = file.bytes(len, "level file")?;
        let slots = pool.slots(Level::slots_to_load(file)?, LevelSlot::default)?;
        LevelObject::new(Level::load_in(file, slots)?, pool)
    })
}

/// Writes a level that is made of pieces alone as a file, at about 42 bytes a triangle.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_save(
    level: Ref<BsLevel>,
    buffer: Out<c_void>,
    capacity: u32,
    len: Out<u32>,
) -> BsStatus {
    guard(|| {
        let level = level.read()?;
        let needed = level.saved_len();
        len.fill(|| narrow(needed, "the level's file"))?;
        Ok(level.save(buffer.buffer(capacity, needed)?).map(drop)?)
    })
}

/// Frees a level. No other handle keeps hold of one, but for a level that it is loaded in as a chunk.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_destroy(level: Mut<BsLevel>) -> BsStatus {
    level.destroy_if(LevelObject::check_not_lent)
}

/// Puts the level's origin at this place in the world. Its pieces are as precise there as they would be anywhere.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_set_origin(level: Mut<BsLevel>, origin: Position) -> BsStatus {
    guard(|| level.write()?.set_origin(origin))
}

/// The place in the world from which its pieces are measured.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_origin(level: Ref<BsLevel>, origin: Out<Position>) -> BsStatus {
    guard(|| origin.fill(|| Ok(level.read()?.origin())))
}

/// A hash of the pieces and the origin, to check that two machines have the same level.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_digest(level: Ref<BsLevel>, digest: Out<u64>) -> BsStatus {
    guard(|| digest.fill(|| Ok(level.read()?.digest())))
}

/// The box around the meshes, height fields and solids, measured from the origin, or `BS_NONE` if there are none.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_bounds(level: Ref<BsLevel>, bounds: Out<Aabb>) -> BsStatus {
    guard(|| bounds.fill(|| found(level.read()?.bounds())))
}
