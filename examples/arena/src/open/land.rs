//! The built-in level: 8 x 8 km of fenced hills, with a meeting place in each square kilometre. Lengths are in
//! metres.

use core::array;
use core::f32::consts::TAU;

use backspin::dynamics::Material;
use backspin::geometry::Shape;
use backspin::math::{Pose, Rng, Vec3, clamp, cos, floor, sin, sin_cos};

use crate::{Chunk, Prop};

const HALF_WIDTH: f32 = 4000.0;
/// Each way.
const CHUNKS: u8 = 32;
const CHUNK_WIDTH: f32 = 2.0 * HALF_WIDTH / CHUNKS as f32;
/// It is exact in binary, so neighbours agree on the heights of their common edge.
const SPACING: f32 = CHUNK_WIDTH / Chunk::CELLS as f32;

/// Meeting places lie on a lattice with this many each way.
const PLACES: u8 = 8;
pub(super) const PITCH: f32 = 2.0 * HALF_WIDTH / PLACES as f32;
/// Players start on rings about the meeting places, this many to a ring.
const PARTY: u8 = 8;
const RINGS: [f32; 4] = [150.0, 165.0, 180.0, 195.0];
/// No pillar stands this near to a meeting place, so none is on a spawn.
const CLEARING: f32 = 210.0;

const PILLARS_PER_CHUNK: usize = 4;
const PILLAR: Shape = Shape::Cylinder { radius: 2.5, half_height: 8.0 };
const FENCE_HEIGHTS: [f32; 2] = [-30.0, 50.0];

const STONE: Material = Material::new(0.3, 0.9);
/// Sand lies below the first of these heights, grass between them, and bare stone above.
const STRATA: [f32; 2] = [-12.0, 14.0];
const PALETTE: [Material; 3] = [Material::new(0.0, 0.7), Material::new(0.1, 1.2), STONE];

/// No slope is over 10 degrees.
fn height(x: f32, z: f32) -> f32 {
    20.0 * sin(0.004 * x) * cos(0.0033 * z) + 4.0 * sin(0.011 * x + 0.014 * z)
}

/// The point of the hills over or under `at`. The height field is within 3 cm of it.
fn ground(at: Vec3) -> Vec3 {
    Vec3 { y: height(at.x, at.z), ..at }
}

fn square(side: u8) -> impl Iterator<Item = [u8; 2]> {
    (0..side).flat_map(move |row| (0..side).map(move |column| [column, row]))
}

fn meeting_place(steps: [f32; 2]) -> Vec3 {
    let [x, z] = steps.map(|step| (step + 0.5) * PITCH - HALF_WIDTH);
    Vec3::new(x, 0.0, z)
}

fn meeting_places() -> impl Iterator<Item = Vec3> {
    square(PLACES).map(|steps| meeting_place(steps.map(f32::from)))
}

/// It is at height 0.
pub(super) fn nearest_meeting_place(to: Vec3) -> Vec3 {
    let step = |along: f32| clamp(floor((along + HALF_WIDTH) / PITCH), 0.0, f32::from(PLACES - 1));
    meeting_place([to.x, to.z].map(step))
}

/// Points of the ground, a whole party at a time.
pub(super) fn spots() -> impl Iterator<Item = Vec3> {
    let party = |place: Vec3, radius: f32| {
        (0..PARTY).map(move |member| {
            let (x, z) = sin_cos(TAU * f32::from(member) / f32::from(PARTY));
            ground(place + Vec3::new(x, 0.0, z) * radius)
        })
    };
    RINGS.into_iter().flat_map(move |radius| meeting_places().flat_map(move |at| party(at, radius)))
}

/// Two points of the ground at each meeting place, where a crate lies flat on one triangle.
pub(super) fn crate_spots() -> impl Iterator<Item = Vec3> {
    meeting_places().flat_map(|place| [-3.0, 3.0].map(|x| ground(place + Vec3::new(x, 0.0, 1.5))))
}

pub(super) fn chunks() -> impl Iterator<Item = Chunk> {
    square(CHUNKS).map(|index| {
        let [x, z] = index.map(|step| f32::from(step) * CHUNK_WIDTH - HALF_WIDTH);
        let heights: [[f32; Chunk::CELLS + 1]; Chunk::CELLS + 1] = array::from_fn(|row| {
            array::from_fn(|column| height(x + column as f32 * SPACING, z + row as f32 * SPACING))
        });
        let stratum = |height| STRATA.iter().filter(|&&top| top < height).count() as u8;
        let cells = array::from_fn(|row| array::from_fn(|column| stratum(heights[row][column])));
        let corner = Vec3::new(x, 0.0, z);
        let props = pillars(index, corner).chain(fences(index)).collect();
        Chunk { corner, spacing: SPACING, heights, cells, palette: &PALETTE, props }
    })
}

fn pillars(index: [u8; 2], corner: Vec3) -> impl Iterator<Item = Prop> {
    let mut rng = Rng::new(u16::from_le_bytes(index).into());
    let spots = (0..PILLARS_PER_CHUNK).map(move |_| {
        let [x, z] = [(); 2].map(|()| rng.range(SPACING, CHUNK_WIDTH - SPACING));
        corner + Vec3::new(x, 0.0, z)
    });
    let spots = spots.filter(|&at| at.distance(nearest_meeting_place(at)) > CLEARING);
    spots.map(move |at| Prop::solid(PILLAR, Pose::at(ground(at) - corner), STONE))
}

/// Along those of a chunk's edges that are the level's.
fn fences([column, row]: [u8; 2]) -> impl Iterator<Item = Prop> {
    let edge = |step| match step {
        0 => Some([-1.0, 0.0]),
        _ => (step == CHUNKS - 1).then_some([CHUNK_WIDTH, CHUNK_WIDTH + 1.0]),
    };
    let whole = [0.0, CHUNK_WIDTH];
    let sides = [edge(column).map(|x| (x, whole)), edge(row).map(|z| (whole, z))];
    sides.into_iter().flatten().map(|(x, z)| Prop::block(x, FENCE_HEIGHTS, z, STONE))
}
