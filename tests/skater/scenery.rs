//! What the levels for a skater or a walker are built from.

use backspin::dynamics::Material;
use backspin::geometry::{Level, Piece, Shape};
use backspin::math::{Pose, Position, Vec3};
use backspin::world::{BodyBuilder, Mover};

pub const G: f32 = 9.81;
pub const DT: f32 = 1.0 / 60.0;

pub fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

pub fn floor() -> Piece<'static> {
    Piece::plane(Vec3::ZERO, Vec3::Y)
}

pub fn flat() -> Level<'static> {
    Level::floor(Material::DEFAULT).unwrap()
}

pub fn block(center: Vec3, half_extents: Vec3) -> Piece<'static> {
    Piece::solid(Shape::Cuboid { half_extents }, Pose::at(center))
}

/// The vertices and triangles of a profile of (z, y) points, drawn out 40 m each way along x.
pub fn extrusion(profile: &[(f32, f32)]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    const COLUMNS: u32 = 21;
    let row = |&(z, y): &(f32, f32)| (0..COLUMNS).map(move |i| v(4.0 * i as f32 - 40.1, y, z));
    let corners = (0..(profile.len() as u32 - 1) * COLUMNS).filter(|i| (i + 1) % COLUMNS != 0);
    let halves = |i| [[i, i + COLUMNS, i + 1], [i + 1, i + COLUMNS, i + COLUMNS + 1]];
    (profile.iter().flat_map(row).collect(), corners.flat_map(halves).collect())
}

pub fn extruded(profile: &[(f32, f32)]) -> Level<'static> {
    let (vertices, triangles) = extrusion(profile);
    Level::new(&[Piece::mesh(&vertices, &triangles)]).unwrap()
}

/// These pieces, and a triangle for each three corners.
pub fn with_triangles(pieces: &[Piece<'_>], corners: &[Vec3]) -> Level<'static> {
    let triangles: Vec<_> =
        (0..corners.len() as u32).step_by(3).map(|i| [i, i + 1, i + 2]).collect();
    Level::new(&[pieces, &[Piece::mesh(corners, &triangles)]].concat()).unwrap()
}

/// A slab whose top starts at y = 0.
pub fn platform(mover: &Mover) -> BodyBuilder {
    BodyBuilder::new().cuboid(v(4.0, 0.25, 4.0)).mover(mover).clone()
}

/// One that peaks at 2 m/s each way, a lift, and a turntable.
pub fn rides() -> [Mover; 3] {
    let start = Pose::at(Vec3::Y * -0.25);
    [
        Mover::lift(start, v(1.6, 0.0, 1.2), 90, 0),
        Mover::lift(start, Vec3::Y * 4.0, 120, 20),
        Mover::turntable(start, Vec3::Y, 240),
    ]
}

#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: impl Into<f64>, tolerance: f32) {
    let (actual, expected, tolerance) = (actual.into(), expected.into(), f64::from(tolerance));
    let is_near = (actual - expected).abs() <= tolerance;
    assert!(is_near, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_close(actual: impl Into<Position>, expected: impl Into<Position>, tolerance: f32) {
    let (actual, expected) = (actual.into(), expected.into());
    let is_close = actual.distance(expected) <= tolerance;
    assert!(is_close, "{actual:?} is not within {tolerance} of {expected:?}");
}
