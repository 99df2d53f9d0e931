//! The point of a simplex that is nearest to the origin, for [GJK](super::gjk).
//!
//! It is in `f64`, since that point is a small difference of large ones.

use crate::math::{Vec3A, Vec3D};

/// A point of the solid's core and one of the obstacle's, each in its own frame. So they still hold when the two move.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub(super) ours: Vec3A,
    pub(super) theirs: Vec3A,
}

pub(super) struct Simplex {
    pub(super) vertices: [Vertex; 4],
    /// From the obstacle's point to the solid's, for each vertex.
    pub(super) points: [Vec3D; 4],
    /// Of its nearest point. The first `len` are positive.
    pub(super) weights: [f64; 4],
    pub(super) len: usize,
}

impl Simplex {
    pub(super) const EMPTY: Self = Self {
        vertices: [Vertex { ours: Vec3A::ZERO, theirs: Vec3A::ZERO }; 4],
        points: [Vec3D::ZERO; 4],
        weights: [0.0; 4],
        len: 0,
    };

    /// It has three vertices at most.
    #[inline]
    pub(super) const fn push(&mut self, vertex: Vertex, point: Vec3D) {
        let place = self.len % 4;
        (self.vertices[place], self.points[place], self.weights[place]) = (vertex, point, 0.0);
        self.len += 1;
    }

    /// Keeps the vertices, at most three, that its nearest point lies between. Returns that point, or zero if the origin
    /// is inside.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn reduce(&mut self) -> Vec3D {
        let [a, b, c, _] = &self.points;
        let nearest = match self.len {
            1 => {
                self.weights[0] = 1.0;
                return *a;
            }
            2 => on_segment(a, b),
            3 => on_triangle(a, b, c),
            _ => match self.drop_far_corner() {
                Some(nearest) => nearest,
                None => {
                    self.len = 3;
                    return Vec3D::ZERO;
                }
            },
        };
        self.weights[..3].copy_from_slice(&nearest.weights);
        for place in (0..3).rev() {
            if place < self.len && self.len > 1 && self.weights[place] <= 0.0 {
                self.remove(place);
            }
        }
        nearest.point
    }

    /// Puts the last vertex in the place of another.
    #[inline]
    const fn remove(&mut self, place: usize) {
        self.len -= 1;
        let last = self.len % 4;
        self.vertices[place] = self.vertices[last];
        (self.points[place], self.weights[place]) = (self.points[last], self.weights[last]);
    }

    /// Makes a tetrahedron into its nearest face, unless the origin is inside. The face opposite the newest corner was
    /// the last simplex. It is kept only if the tetrahedron is so flat that rounding leads to a face that is further off.
    fn drop_far_corner(&mut self) -> Option<Nearest> {
        let [a, b, c, apex] = &self.points;
        let edges = [*a - *apex, *b - *apex, *c - *apex];
        let (across, volume) = (apex.cross(edges[0]), edges[0].cross(edges[1]).dot(edges[2]));
        // The origin's height below the face opposite each corner has the sign of one of these times the volume.
        let sides =
            [apex.cross(edges[1]).dot(edges[2]), -across.dot(edges[2]), across.dot(edges[1])];
        let mut best: Option<(usize, Nearest)> = None;
        for opposite in (0..3).filter(|&it| sides[it] * volume >= 0.0) {
            let mut face = [a, b, c];
            face[opposite] = apex;
            let nearest = on_triangle(face[0], face[1], face[2]);
            if best.as_ref().is_none_or(|(_, best)| nearest.is_nearer_than(best)) {
                best = Some((opposite, nearest));
            }
        }
        let (best, [u, v, w, _]) = (best?, self.weights);
        let last = Nearest { point: *a * u + *b * v + *c * w, weights: [u, v, w] };
        let (opposite, nearest) = if last.is_nearer_than(&best.1) { (3, last) } else { best };
        self.remove(opposite);
        Some(nearest)
    }
}

/// A point, and the weights of the corners that it lies between.
struct Nearest {
    point: Vec3D,
    weights: [f64; 3],
}

impl Nearest {
    #[inline]
    const fn is_nearer_than(&self, other: &Self) -> bool {
        self.point.dot(self.point) < other.point.dot(other.point)
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn on_segment(&a: &Vec3D, &b: &Vec3D) -> Nearest {
    let (ahead, length_squared) = (-a.dot(b - a), (b - a).dot(b - a));
    let far = match ahead > 0.0 {
        true if ahead < length_squared => ahead / length_squared,
        true => 1.0,
        false => 0.0,
    };
    Nearest { point: a + (b - a) * far, weights: [1.0 - far, far, 0.0] }
}

#[inline(never)]
fn on_triangle(a: &Vec3D, b: &Vec3D, c: &Vec3D) -> Nearest {
    let (to_b, to_c) = (*b - *a, *c - *a);
    let normal = to_b.cross(to_c);
    // The areas that the origin's projection makes with each edge, which add up to the whole.
    let (whole, across) = (normal.dot(normal), normal.cross(*a));
    let (at_b, at_c) = (-across.dot(to_c), across.dot(to_b));
    let areas = [whole - at_b - at_c, at_b, at_c];
    if areas.iter().all(|&area| area > 0.0) {
        let weights = areas.map(|area| area * (1.0 / whole));
        return Nearest { point: *a + to_b * weights[1] + to_c * weights[2], weights };
    }
    let mut best = Nearest { point: *a, weights: [1.0, 0.0, 0.0] };
    for (opposite, from, to) in [(0, b, c), (1, c, a), (2, a, b)] {
        if areas[opposite] <= 0.0 {
            let mut nearest = on_segment(from, to);
            let [near, far, _] = nearest.weights;
            nearest.weights = [[0.0, near, far], [far, 0.0, near], [near, far, 0.0]][opposite];
            if nearest.is_nearer_than(&best) {
                best = nearest;
            }
        }
    }
    best
}
