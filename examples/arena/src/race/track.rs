//! A flat ring between two walls. Lengths are in metres, and angles go from +x towards +z.

use core::f32::consts::TAU;

use backspin::dynamics::Material;
use backspin::geometry::Shape;
use backspin::math::{Pose, Quat, Vec3, sin_cos, tan};

use crate::Prop;

pub(super) const LANES: u32 = 6;
const LANE_WIDTH: f32 = 3.0;
const INNER_RADIUS: f32 = 90.0;
const OUTER_RADIUS: f32 = INNER_RADIUS + LANES as f32 * LANE_WIDTH;
/// Each wall is this many straight pieces.
const PIECES: u8 = 64;
const WALL_HEIGHT: f32 = 3.0;

/// The grid has a row of skaters at each of these steps along the ring.
const ROW_ANGLE: f32 = 3.0 / INNER_RADIUS;
const ROWS: u32 = 180;
/// The crates begin at this row.
const FIRST_CRATE_ROW: u32 = 10;

const CONCRETE: Material = Material::new(0.1, 0.8);

/// The radius of a lane's middle.
pub(super) fn radius_of(lane: u32) -> f32 {
    INNER_RADIUS + (lane as f32 + 0.5) * LANE_WIDTH
}

fn on_ring(angle: f32, radius: f32, height: f32) -> Vec3 {
    let (sin, cos) = sin_cos(angle);
    Vec3::new(radius * cos, height, radius * sin)
}

pub(super) fn props() -> impl Iterator<Item = Prop> {
    let half_extents = Vec3::new(OUTER_RADIUS + 2.0, 0.5, OUTER_RADIUS + 2.0);
    let floor = Prop::solid(Shape::Cuboid { half_extents }, Pose::at(Vec3::Y * -0.5), CONCRETE);
    let wall = |radius: f32| {
        (0..PIECES).map(move |piece| {
            let (step, height) = (TAU / f32::from(PIECES), WALL_HEIGHT / 2.0);
            let angle = step * f32::from(piece);
            let half_extents = Vec3::new(0.5, height, (radius + 0.5) * tan(step / 2.0));
            let turn = Quat::from_axis_angle(Vec3::Y, -angle);
            let pose = Pose::new(on_ring(angle, radius, height), turn);
            Prop::solid(Shape::Cuboid { half_extents }, pose, CONCRETE)
        })
    };
    [floor].into_iter().chain(wall(INNER_RADIUS - 0.75)).chain(wall(OUTER_RADIUS + 0.5))
}

/// A crate in each row, in one lane after another, and round again. None is in the way of another.
pub(super) fn crate_spots(height: f32) -> impl Iterator<Item = Vec3> {
    const LANE_ORDER: [u32; LANES as usize] = [2, 5, 0, 3, 1, 4];
    let place = move |lap: u32, row: u32| {
        let lane = LANE_ORDER[((row + lap) % LANES) as usize];
        on_ring((row as f32 + 0.5) * ROW_ANGLE, radius_of(lane), height)
    };
    (0..LANES).flat_map(move |lap| (FIRST_CRATE_ROW..ROWS).map(move |row| place(lap, row)))
}

/// The starting grid, from its last row forward.
pub(super) fn grid(height: f32) -> impl Iterator<Item = Vec3> {
    let place = move |row: u32, lane| on_ring(row as f32 * ROW_ANGLE, radius_of(lane), height);
    (0..ROWS).flat_map(move |row| (0..LANES).map(move |lane| place(row, lane)))
}
