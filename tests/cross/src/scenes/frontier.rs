//! Bodies on chunks of height field 100,000 km out, which come from files and are loaded late.

use core::mem::MaybeUninit;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{
    Aabb, ChunkEntry, ChunkedLevel, HeightField, Level, LevelSlot, Piece, Shape,
};
use backspin::math::{Digest, Position, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig, WorldMemory};

use super::{Outcome, require};
use crate::bump::Bump;

const ORIGIN: Position = Position::new(0.25, 1e8, -3e7);
const SLOTS: usize = 16;

/// Writes the file of a chunk: 8 by 8 cells that slope down along x, and a ramp.
fn bake<'f>(index: usize, rng: &mut Rng, file: &'f mut [u8]) -> Outcome<&'f [u8]> {
    let heights: [f32; 81] =
        core::array::from_fn(|it| rng.range(0.0, 0.05) - 0.25 * (it % 9) as f32);
    let cells: [u8; 64] = core::array::from_fn(|it| (it % 3 == 0).into());
    let palette = [Material::new(0.1, 0.1), Material::new(0.3, 0.2)];
    let field = HeightField::new(&heights, 9, [1.0; 2]).with_cells(&cells, &palette);
    let ramp = [Vec3::new(3.0, -0.8, 3.0), Vec3::new(3.0, -0.8, 5.0), Vec3::new(5.0, -1.0, 4.0)];
    let pieces = [Piece::height_field(&field), Piece::mesh(&ramp, &[[0, 1, 2]])];
    let mut slots = [LevelSlot::EMPTY; SLOTS];
    let origin = ORIGIN + Vec3::new(8.0, -2.0, 0.0) * index as f32;
    let len = Level::new_in(&pieces, &mut slots)?.with_origin(origin)?.save(file)?;
    Ok(&file[..len])
}

/// A ball and a box go down the first chunk, wait for the second, and go on.
pub fn frontier(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let ([mut upper, mut lower], mut file) = ([[LevelSlot::EMPTY; SLOTS]; 2], [0; 1024]);
    let mut load = |index, slots| -> Outcome<Level<'_>> {
        let file = bake(index, rng, &mut file)?;
        digest.write_bytes(file);
        Ok(Level::load_in(file, slots)?)
    };
    let (upper, lower) = (load(0, &mut upper[..])?, load(1, &mut lower[..])?);
    let mut buffer = [MaybeUninit::uninit(); 2048];
    let manifest = [&upper, &lower].map(ChunkEntry::of);
    let mut chunks = ChunkedLevel::new_from(&manifest, &mut Bump(&mut buffer))?;
    chunks.load(0, upper.borrowed())?;

    let mut memory = WorldMemory::<2, 0>::new();
    let config = WorldConfig::new().with_bounds(Aabb::around(Vec3::ZERO, 2e8));
    let mut world = World::new_in(config, &mut memory)?;
    let shapes = [Shape::Sphere { radius: 0.4 }, Shape::Cuboid { half_extents: Vec3::splat(0.3) }];
    for (shape, id) in shapes.into_iter().zip(0..) {
        let start = Motion::at(ORIGIN + Vec3::new(1.0, 0.3, 4.0 - 1.5 * id as f32));
        let body = BodyBuilder::<0>::with_room().shape(shape).clone();
        world.insert(BodyId(id), &body, start.with_velocity(Vec3::X * 5.0))?;
    }
    for tick in 0..180 {
        if tick == 140 {
            require(world.awaited_chunks(&chunks.level()).count() == 2, "a body did not wait")?;
            chunks.load(1, lower.borrowed())?;
        }
        world.step(&chunks.level());
        digest.write_u64(world.digest());
    }
    require((world.body(BodyId(0))?.position() - ORIGIN).x > 8.5, "the ball did not go on")
}
