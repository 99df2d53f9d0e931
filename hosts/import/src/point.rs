//! Vector arithmetic in `f64`, of operations that give the same bits on every CPU.

use std::array;

pub(crate) type Point = [f64; 3];

pub(crate) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn cross(a: Point, b: Point) -> Point {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub(crate) fn add_scaled(sum: Point, term: Point, weight: f64) -> Point {
    array::from_fn(|axis| sum[axis] + term[axis] * weight)
}

/// Twice the triangle's area, along the normal of its front.
pub(crate) fn area_vector([a, b, c]: [Point; 3]) -> Point {
    cross(add_scaled(b, a, -1.0), add_scaled(c, a, -1.0))
}
