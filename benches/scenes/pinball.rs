//! Balls shoved at random about a walled table with bumpers.

use backspin::dynamics::Material;
use backspin::geometry::Shape;
use backspin::math::Vec3;

use super::shoved::{Form, Layout, on_grid, pen};

pub const BALL_RADIUS: f32 = 0.5;
pub const MATERIAL: Material = Material::new(0.6, 0.5);

const START_HEIGHT: f32 = 2.1;
const BUMPERS: u32 = 32;

/// The floor grows with the number of balls.
#[derive(Clone, Copy)]
pub struct Table {
    pub balls: u32,
}

impl Table {
    pub fn layout(self) -> Layout {
        Layout {
            side: self.side(),
            solids: self.solids(),
            mesh: None,
            form: Form::Shape(Shape::Sphere { radius: BALL_RADIUS }),
            material: MATERIAL,
            starts: (0..self.balls).map(|ball| self.start(ball)).collect(),
            is_shoved: true,
        }
    }

    /// The floor, walls and bumpers, each with its centre.
    pub fn solids(self) -> Vec<(Shape, Vec3)> {
        let bumper = Shape::Capsule { radius: 0.5, half_height: 0.5 };
        let bumpers = (0..BUMPERS).map(|cell| (bumper, on_grid(self.side(), cell, BUMPERS, 0.5)));
        pen(self.side()).into_iter().chain(bumpers).collect()
    }

    /// Where a ball starts.
    pub fn start(self, ball: u32) -> Vec3 {
        on_grid(self.side(), ball, self.balls, START_HEIGHT)
    }

    fn side(self) -> f32 {
        (400.0 + 25.0 * self.balls as f32).sqrt()
    }
}
