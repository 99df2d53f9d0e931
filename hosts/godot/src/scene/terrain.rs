//! A `HeightMapShape3D`'s grid.

use backspin::dynamics::Material;
use backspin::geometry::HeightField;
use backspin::math::Vec3;
use godot::prelude::*;

use crate::convert::{vec3, vector3};

pub struct Terrain {
    heights: Vec<f32>,
    columns: usize,
    /// For each cell, the first material or a hole.
    cells: Vec<u8>,
    spacing: [f32; 2],
    corner: Vec3,
}

impl Terrain {
    /// As Godot lays it out: a metre apart, and centred on the origin. Each cell that touches a NaN is a hole.
    pub fn new(mut heights: Vec<f32>, columns: usize) -> Self {
        let rows = heights.len() / columns;
        let cell = |first: usize| {
            let is_hole =
                [0, 1, columns, columns + 1].iter().any(|step| heights[first + step].is_nan());
            if is_hole { HeightField::HOLE } else { 0 }
        };
        let cells = (0..rows - 1)
            .flat_map(|row| (0..columns - 1).map(move |column| row * columns + column));
        let cells = cells.map(cell).collect();
        heights.iter_mut().filter(|height| height.is_nan()).for_each(|height| *height = 0.0);
        let corner = Vec3::new((columns - 1) as f32, 0.0, (rows - 1) as f32) * -0.5;
        Self { heights, columns, cells, spacing: [1.0; 2], corner }
    }

    /// Under a `transform` that only scales by `scale` and shifts.
    pub fn placed(mut self, scale: Vector3, transform: Transform3D) -> Self {
        self.heights.iter_mut().for_each(|height| *height *= scale.y);
        Self { spacing: [scale.x, scale.z], corner: vec3(transform * vector3(self.corner)), ..self }
    }

    pub fn field<'a>(&'a self, palette: &'a [Material]) -> HeightField<'a> {
        let field =
            HeightField::new(&self.heights, self.columns, self.spacing).with_corner(self.corner);
        field.with_cells(&self.cells, palette).with_other_diagonal()
    }
}
