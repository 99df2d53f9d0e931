//! Points to make hulls of.

use std::f32::consts::TAU;

use backspin::math::{Vec3, sin_cos};

use crate::draw::Draw;

/// A cloud, a box, a prism, a cone or a ball of about `size`, with points on its edges and faces or
/// a hair off them. It may be flat, or have too many corners.
pub fn points(draw: &mut Draw, size: f32) -> Vec<Vec3> {
    let (form, count) = (draw.below(5), 3 + draw.pick(&[1, 3, 5, 13, 29, 30, 61, 100]));
    let ring = |turns: f32, radius: f32, y: f32| {
        let (z, x) = sin_cos(TAU * turns);
        Vec3::new(x * radius, y, z * radius)
    };
    let around = |y| (0..count).map(move |index| ring(index as f32 / count as f32, 1.0, y));
    let mut points: Vec<_> = match form {
        0 => (0..8)
            .map(|bits| [1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }).into())
            .collect(),
        1 => (0..count).map(|_| draw.vector(1.0)).collect(),
        2 => around(-1.0).chain(around(1.0)).collect(),
        3 => around(-1.0).chain([Vec3::Y]).collect(),
        _ => (0..count)
            .map(|index| (index as f32, 1.0 - (2 * index + 1) as f32 / count as f32))
            .map(|(index, y)| ring(0.382 * index, (1.0 - y * y).sqrt(), y))
            .collect(),
    };
    for _ in 0..draw.pick(&[0, 0, 1, 4, 24]) {
        let [from, to] = [(); 2].map(|()| draw.pick(&points));
        let hair = draw.vector(1.0) * draw.mostly(0.0, 1e-7, 0.1);
        points.push(from + (to - from) * draw.fraction() + hair);
    }
    let [x, y, z] = [(); 3].map(|()| size * draw.mostly(0.5, 0.01, 10.0));
    let (rotation, offset) = (draw.rotation(), draw.vector(size) * draw.pick(&[0.0, 0.0, 1.0]));
    points.iter().map(|it| offset + rotation * Vec3::new(it.x * x, it.y * y, it.z * z)).collect()
}
