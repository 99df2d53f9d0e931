//! Cubes at rest in a pyramid, each on two of the row below.

use backspin::dynamics::Material;
use backspin::geometry::Shape;
use backspin::math::Vec3;

use super::shoved::{Form, Layout, pen};

const EDGE: f32 = 1.0;
/// From one cube's centre to the next in its row.
const SPACING: f32 = 1.05;
const MATERIAL: Material = Material::new(0.0, 0.6);

/// Ten rows make 55 cubes.
pub fn layout(rows: u32) -> Layout {
    let row = |row: u32| {
        let cubes = rows - row;
        let x = move |cube: u32| (cube as f32 - (cubes - 1) as f32 / 2.0) * SPACING;
        (0..cubes).map(move |cube| Vec3::new(x(cube), (row as f32 + 0.5) * EDGE, 0.0))
    };
    let side = 4.0 * rows as f32 * EDGE;
    Layout {
        side,
        solids: pen(side),
        mesh: None,
        form: Form::Shape(Shape::Cuboid { half_extents: Vec3::splat(EDGE / 2.0) }),
        material: MATERIAL,
        starts: (0..rows).flat_map(row).collect(),
        is_shoved: false,
    }
}
