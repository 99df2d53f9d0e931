//! The level

use backspin::geometry::{Aabb, Hull, Level, LevelSlot, Piece, ZoneEffect};
use backspin::math::{Pose, Vec3};

use crate::boundary::*;
use crate::parts::hull::BsHull;
use crate::parts::mass::{BsMaterial, BsShape};

/// One of `BS_PIECE_*`.
pub type BsPieceKind = u32;
/// An endless plane through `pose.position`, solid on the side away from `normal`. Use few.
pub const BS_PIECE_PLANE: BsPieceKind = 0;
/// Two-sided triangles, from `vertices` in world coordinates and `indices`.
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

/// A piece of a level. The default is a floor at y = 0. Fields of other kinds are ignored.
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
    /// Not used.
    pub padding: u32,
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
            padding: 0,
        }
    }
}

impl BsPiece {
    /// A piece borrows its hull for longer than the handle is locked, so `keep` is given a copy.
    pub(crate) fn to_rust<'call>(
        self,
        keep: impl FnOnce(Hull) -> Outcome<&'call Hull>,
    ) -> Outcome<Piece<'call>> {
        let zone = |effect| self.shape.to_rust().map(|shape| Piece::zone(shape, self.pose, effect));
        let piece = match self.kind {
            BS_PIECE_PLANE => Piece::plane(self.pose.position, self.normal),
            BS_PIECE_MESH => {
                let indices = narrow(3 * u64::from(self.triangle_count), "the triangle count")?;
                let (triangles, _) = self.indices.slice(indices)?.as_chunks();
                Piece::mesh(self.vertices.slice(self.vertex_count)?, triangles)
            }
            BS_PIECE_SOLID => Piece::solid(self.shape.to_rust()?, self.pose),
            BS_PIECE_HULL => Piece::hull(keep(Hull::clone(&*self.hull.read()?))?, self.pose),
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
}

/// The static world. It never changes, so any number of worlds and threads can share one.
pub struct BsLevel;

impl Handle for BsLevel {
    type Object = Level<'static>;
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
    create(memory, level, |pool| build(pieces, count, memory, pool))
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
        *slot = piece?.to_rust(|hull| Ok(scratch.keep(hull)?))?;
    }
    let slots = pool.slots(Level::slots_needed(converted), LevelSlot::default)?;
    Ok(Level::new_in(converted, slots)?)
}

/// Frees a level. No other handle keeps hold of one.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_destroy(level: Mut<BsLevel>) -> BsStatus {
    level.destroy()
}

/// A hash of the pieces, to check that two machines have the same level.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_digest(level: Ref<BsLevel>, digest: Out<u64>) -> BsStatus {
    guard(|| digest.fill(|| Ok(level.read()?.digest())))
}

/// The box around the meshes and solids, or `BS_NONE` if there are none.
#[unsafe(no_mangle)]
pub extern "C" fn bs_level_bounds(level: Ref<BsLevel>, bounds: Out<Aabb>) -> BsStatus {
    guard(|| bounds.fill(|| found(level.read()?.bounds())))
}
