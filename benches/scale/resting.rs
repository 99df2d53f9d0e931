//! What a box at rest on a flat mesh costs, against the number of triangles under it.

use std::f32::consts::TAU;
use std::time::Duration;

use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece};
use backspin::math::{Quat, Vec3, sin_cos};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use crate::timing::{print_row, race, time};

const HALF_EXTENTS: Vec3 = Vec3::new(2.0, 0.5, 1.0);
/// In radians, so that the box's edges do not follow the mesh's.
const YAW: f32 = 0.4;
/// Each mesh reaches this far from the box's centre, in metres.
const REACH: f32 = 3.0;
const WARM_UP_TICKS: u32 = 30;
const TIMED_TICKS: u32 = 30;

/// Square cells, of a size that puts this many triangles under the box.
fn grid(triangles_under: u32) -> Level<'static> {
    let footprint = 4.0 * HALF_EXTENTS.x * HALF_EXTENTS.z;
    let cell = (2.0 * footprint / triangles_under as f32).sqrt();
    let cells = (2.0 * REACH / cell) as u32 + 1;
    let row = cells + 1;
    let along = |index: u32| index as f32 * cell - REACH;
    let vertices: Vec<_> = (0..row * row)
        .map(|index| Vec3::new(along(index % row), 0.0, along(index / row)))
        .collect();
    let halves = |cell| {
        let corner = cell / cells * row + cell % cells;
        [[corner, corner + row, corner + 1], [corner + 1, corner + row, corner + row + 1]]
    };
    let triangles: Vec<_> = (0..cells * cells).flat_map(halves).collect();
    Level::new(&[Piece::mesh(&vertices, &triangles)]).unwrap()
}

/// Slices of a disc, which all meet under the box's centre.
fn fan(slices: u32) -> Level<'static> {
    let on_rim = |slice: u32| {
        let (x, z) = sin_cos(TAU * slice as f32 / slices as f32);
        Vec3::new(x, 0.0, z) * REACH
    };
    let vertices: Vec<_> = (0..slices).map(on_rim).chain([Vec3::ZERO]).collect();
    let triangles: Vec<_> =
        (0..slices).map(|slice| [slices, slice, (slice + 1) % slices]).collect();
    Level::new(&[Piece::mesh(&vertices, &triangles)]).unwrap()
}

fn tick(level: &Level<'_>) -> Duration {
    let mut world = World::new(WorldConfig::new().with_sleeping(false), 1).unwrap();
    let mut body = BodyBuilder::new();
    body.cuboid(HALF_EXTENTS).mass(10.0);
    let start = Vec3::Y * HALF_EXTENTS.y;
    let motion = Motion::at(start).with_rotation(Quat::from_axis_angle(Vec3::Y, YAW));
    world.insert(BodyId(0), &body, motion).unwrap();
    let mut run = |ticks| (0..ticks).for_each(|_| world.step(level));
    run(WARM_UP_TICKS);
    let total = time(|| run(TIMED_TICKS));
    let moved = world.body(BodyId(0)).unwrap().position().distance(start);
    assert!(moved < HALF_EXTENTS.y / 2.0, "the box must stay on the mesh");
    total / TIMED_TICKS
}

/// Each row has ten times the triangles of its usual case.
pub fn print_rows(most_triangles: u32) {
    for (name, mesh) in [("grid", grid as fn(u32) -> Level<'static>), ("fan", fan)] {
        for triangles in [most_triangles / 10, most_triangles] {
            let (fine, coarse) = (mesh(triangles), mesh(triangles / 10));
            let measure = format!("A tick of a box at rest on {triangles} triangles of a {name}");
            let usual = format!("on {}", triangles / 10);
            print_row(&measure, race(|| tick(&fine), || tick(&coarse)), &usual);
        }
    }
}
