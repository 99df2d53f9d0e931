//! Crates shoved about a crowded pen, where they slide, tumble and lean on each other.

use backspin::dynamics::Material;
use backspin::geometry::Shape;
use backspin::math::Vec3;

use super::shoved::{Form, Layout, on_grid, pen};

pub const HALF_EXTENTS: Vec3 = Vec3::new(0.4, 0.3, 0.25);
/// Rough enough that the harder shoves tip a crate over.
const MATERIAL: Material = Material::new(0.1, 0.8);
/// In m², of which a crate covers about a fifth.
const FLOOR_PER_CRATE: f32 = 2.25;
const START_HEIGHT: f32 = 1.0;

pub fn layout(crates: u32) -> Layout {
    let side = (FLOOR_PER_CRATE * crates as f32).sqrt();
    Layout {
        side,
        solids: pen(side),
        mesh: None,
        form: Form::Shape(Shape::Cuboid { half_extents: HALF_EXTENTS }),
        material: MATERIAL,
        starts: (0..crates).map(|cell| on_grid(side, cell, crates, START_HEIGHT)).collect(),
        is_shoved: true,
    }
}
