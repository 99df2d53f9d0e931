//! Rays and sweeps over rolling ground of 20,000 triangles.

use std::f32::consts::PI;

use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Vec3, cos, sin, sin_cos};

use super::noise;

/// Rays or sweeps in one batch.
pub const QUERIES: u32 = 4096;
pub const SPHERE_RADIUS: f32 = 0.5;
pub const CAPSULE_RADIUS: f32 = 0.4;
pub const CAPSULE_HALF_HEIGHT: f32 = 0.5;
/// How far the ground rises and falls from a height of zero, in metres.
pub const AMPLITUDE: f32 = 1.5;

/// Cells of 1 m along each edge.
const CELLS: u32 = 100;
pub const HALF_SIDE: f32 = CELLS as f32 / 2.0;
/// Queries start this far inside the edge, so that a swept shape is wholly over the ground.
const MARGIN: f32 = 2.0;
const EYE_HEIGHT: f32 = 1.7;
/// A sweep starts this high and sinks as far, like a body that is about to land.
const SWEEP_DROP: f32 = 0.1;
const SWEEP_STRIDE: f32 = 0.2;

/// Vertices and triangles.
pub type Mesh = (Vec<Vec3>, Vec<[u32; 3]>);

/// The path of a ray, or of a swept shape's centre.
#[derive(Clone, Copy)]
pub struct Segment {
    pub from: Vec3,
    pub to: Vec3,
}

/// The point of the ground above or below `x` and `z`.
pub fn ground(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, AMPLITUDE * sin(0.2 * x) * cos(0.15 * z), z)
}

fn random_ground(query: u32, draw: u32) -> Vec3 {
    let reach = HALF_SIDE - MARGIN;
    ground(noise(query, draw) * reach, noise(query, draw + 1) * reach)
}

pub fn mesh() -> Mesh {
    let row = CELLS + 1;
    let vertex = |index| ground((index % row) as f32 - HALF_SIDE, (index / row) as f32 - HALF_SIDE);
    let halves = |cell| {
        let corner = cell / CELLS * row + cell % CELLS;
        [[corner, corner + row, corner + 1], [corner + 1, corner + row, corner + row + 1]]
    };
    ((0..row * row).map(vertex).collect(), (0..CELLS * CELLS).flat_map(halves).collect())
}

/// Lines between the eyes of people who stand at random places.
pub fn sight_lines() -> Vec<Segment> {
    let eye = |query, draw| random_ground(query, draw) + Vec3::Y * EYE_HEIGHT;
    (0..QUERIES).map(|query| Segment { from: eye(query, 0), to: eye(query, 2) }).collect()
}

/// Short moves on random headings, for a shape whose centre is `height` above its lowest point.
pub fn landings(height: f32) -> Vec<Segment> {
    let landing = |query| {
        let from = random_ground(query, 0) + Vec3::Y * (height + SWEEP_DROP);
        let (x, z) = sin_cos(noise(query, 2) * PI);
        Segment { from, to: from + Vec3::new(x * SWEEP_STRIDE, -SWEEP_DROP, z * SWEEP_STRIDE) }
    };
    (0..QUERIES).map(landing).collect()
}

/// An engine that answers the scene's queries, each with the distance to the first hit.
pub trait Terrain {
    /// Builds all that the queries need. This is what `build` times.
    fn new(mesh: &Mesh) -> Self;

    fn ray(&self, path: Segment) -> Option<f32>;

    fn sweep_sphere(&self, path: Segment) -> Option<f32>;

    fn sweep_capsule(&self, path: Segment) -> Option<f32>;
}

/// The scene in backspin.
pub struct Backspin(Level<'static>);

impl Terrain for Backspin {
    fn new((vertices, triangles): &Mesh) -> Self {
        Self(Level::new(&[Piece::mesh(vertices, triangles)]).unwrap())
    }

    fn ray(&self, path: Segment) -> Option<f32> {
        self.0.cast_ray(path.from, path.to, u32::MAX).unwrap().map(|hit| hit.distance)
    }

    fn sweep_sphere(&self, path: Segment) -> Option<f32> {
        self.sweep(&Shape::Sphere { radius: SPHERE_RADIUS }, path)
    }

    fn sweep_capsule(&self, path: Segment) -> Option<f32> {
        self.sweep(
            &Shape::Capsule { radius: CAPSULE_RADIUS, half_height: CAPSULE_HALF_HEIGHT },
            path,
        )
    }
}

impl Backspin {
    fn sweep(&self, shape: &Shape, path: Segment) -> Option<f32> {
        let hit = self.0.sweep(shape, Pose::at(path.from), path.to, u32::MAX).unwrap();
        hit.map(|hit| hit.distance)
    }
}
