//! The built-in level: fenced hills with scattered walls. Lengths are in metres.

use core::f32::consts::{FRAC_PI_2, PI};

use backspin::dynamics::Material;
use backspin::geometry::Shape;
use backspin::math::{Pose, Quat, Rng, Vec3, cos, floor, sin};

use crate::Prop;

/// The ground is square tiles of two triangles, this many each way from the origin.
const TILES: i32 = 66;
const TILE: f32 = 8.0;
/// Players start near the points of a lattice with one to each 1,000 m², this many each way.
const RINGS: i32 = 16;
const PITCH: f32 = 31.623;
const SCATTER: f32 = 5.0;

/// The share of the lattice's squares with a wall in the middle. Each is too short to reach a spawn.
const WALLED_SHARE: f32 = 0.3;
const WALL: Vec3 = Vec3::new(13.0, 6.0, 0.4);
const FENCE: Vec3 = Vec3::new(TILES as f32 * TILE, 12.0, 1.0);
const STONE: Material = Material::new(0.3, 0.5);

/// A corner of a tile. No slope is over 15 degrees.
fn corner(column: i32, row: i32) -> Vec3 {
    let (x, z) = (column as f32 * TILE, row as f32 * TILE);
    Vec3::new(x, 3.5 * sin(0.035 * x) * cos(0.03 * z) + sin(0.07 * x + 0.09 * z), z)
}

fn square(reach: i32) -> impl Iterator<Item = (i32, i32)> {
    (-reach..reach).flat_map(move |column| (-reach..reach).map(move |row| (column, row)))
}

fn dice(column: i32, row: i32, purpose: u64) -> Rng {
    Rng::new(purpose << 32 | u64::from(column as u16) << 16 | u64::from(row as u16))
}

pub(super) fn triangles() -> impl Iterator<Item = [Vec3; 3]> {
    square(TILES).flat_map(|(column, row)| {
        let [a, b, c, d] =
            [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(x, z)| corner(column + x, row + z));
        [[a, b, c], [c, b, d]]
    })
}

/// The point of the triangles at `x` and `z`.
fn ground(x: f32, z: f32) -> Vec3 {
    let (column, row) = (floor(x / TILE), floor(z / TILE));
    let (u, v) = (x / TILE - column, z / TILE - row);
    let at = |x: i32, z: i32| corner(column as i32 + x, row as i32 + z);
    if u + v <= 1.0 {
        at(0, 0) * (1.0 - u - v) + at(1, 0) * u + at(0, 1) * v
    } else {
        at(1, 1) * (u + v - 1.0) + at(0, 1) * (1.0 - u) + at(1, 0) * (1.0 - v)
    }
}

/// Points of the ground, in square rings from the middle outward, so that any number of players
/// stand equally close.
pub(super) fn spots() -> impl Iterator<Item = Vec3> {
    let ring = |ring: i32| square(ring + 1).filter(move |(x, z)| x.abs().max(z.abs()) == ring);
    (0..=RINGS).flat_map(ring).map(|(column, row)| {
        let mut dice = dice(column, row, 0);
        let [x, z] = [column, row].map(|step| step as f32 * PITCH + dice.range(-SCATTER, SCATTER));
        ground(x, z)
    })
}

pub(super) fn walls() -> impl Iterator<Item = Prop> {
    let wall = |half_extents, centre, heading| {
        let pose = Pose::new(centre, Quat::from_axis_angle(Vec3::Y, heading));
        Prop::solid(Shape::Cuboid { half_extents }, pose, STONE)
    };
    let scattered = square(RINGS).filter_map(move |(column, row)| {
        let mut dice = dice(column, row, 1);
        let [x, z] = [column, row].map(|step| (step as f32 + 0.5) * PITCH);
        dice.chance(WALLED_SHARE).then(|| wall(WALL, ground(x, z), dice.range(0.0, PI)))
    });
    let sides = [(Vec3::Z, 0.0), (-Vec3::Z, 0.0), (Vec3::X, FRAC_PI_2), (-Vec3::X, FRAC_PI_2)];
    scattered.chain(sides.map(|(side, heading)| wall(FENCE, side * FENCE.x, heading)))
}
