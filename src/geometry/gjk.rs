//! The gap or overlap between any two convex things, from their furthest points alone. Hulls and cylinders use it.
//!
//! Gilbert, Johnson and Keerthi's method finds the nearest points of two things that are apart. What touches overlaps
//! by a millimetre or so. So the solid is first shrunk about its centre, which keeps the directions of its faces and
//! edges, until they are apart. That gives an axis. At its full size it is then moved out along that axis until they
//! are just apart, which gives a better one, and so on. Each axis is judged by the true gap along it.
//!
//! The simplex is in `f64`, since its nearest point is a small difference of large ones.

use super::separating_axis::Preference;
use super::{Convex, Proximity, Separation, Solid};
use crate::math::{Vec3, Vec3D, max};

/// The solid is shrunk by this much in turn, in metres, and to no less than the second figure of its size.
const INSETS: ([f32; 4], f32) = ([3e-3, 2e-2, 0.15, f32::MAX], 0.1);
/// Two things are moved this far apart, in metres, to find an axis.
const CLEARANCE: f64 = 5e-4;
/// A gap is known to within this, in metres.
const TOLERANCE: f64 = 1e-6;
/// Flat sides take under ten steps. On a cylinder each step halves an angle.
const MAX_STEPS: u32 = 32;
const MAX_MOVES: u32 = 8;
/// A face is worth trying as the axis if their cosine is at least this.
const ALIGNED_COSINE: f32 = 0.98;

/// A point of the solid's core and one of the obstacle's, both from the solid's centre.
#[derive(Clone, Copy, Default)]
struct Vertex {
    ours: Vec3D,
    theirs: Vec3D,
}

/// How the solid has been changed: its size, and then its place.
#[derive(Clone, Copy)]
struct Placing(f64, Vec3D);

struct Search<'s> {
    solid: &'s Solid<'s>,
    obstacle: &'s Convex<'s>,
    /// The search gives up at a gap between the cores of more than this.
    limit: f64,
    /// The best axis so far, towards the solid, and the gap between the cores along it.
    normal: Vec3D,
    gap: f64,
    simplex: [Vertex; 4],
    /// Of the simplex's nearest point. The first `len` are positive.
    weights: [f64; 4],
    len: usize,
}

/// [`Convex::separation_within`], for an obstacle that is no plane.
#[inline(never)]
pub(super) fn separation(
    obstacle: &Convex<'_>,
    solid: &Solid<'_>,
    Preference { face_bias, margin }: Preference,
) -> Option<Separation> {
    let radii = solid.radius + obstacle.rounding();
    let (first_gap, first_axis) = obstacle.best_face(solid);
    if first_gap > margin {
        return None;
    }
    let face = Proximity { distance: first_gap, normal: first_axis.packed(), is_face: true };
    let triangle = if let Convex::Triangle(triangle) = obstacle { Some(triangle) } else { None };
    // On a mesh, the lowest point is mostly over the triangle.
    if triangle.is_some() && first_gap >= -(INSETS.0[0] + face_bias) {
        let lowest = solid.center() + solid.furthest(-first_axis).packed();
        let point = lowest - face.normal * (first_gap + radii);
        if obstacle.proximity(point, face.normal * INSETS.0[0]).is_face {
            return Some(Separation { near: face, point: Some(point) });
        }
    }

    let mut search = Search::new(obstacle, solid, first_axis.wide(), f64::from(margin + radii));
    search.find_axis();
    if search.gap > search.limit {
        return None;
    }
    let (point, normal) = (search.point(), search.normal.narrow().flushed());
    let distance = search.gap as f32 - radii;
    let along = |axis: Option<Vec3>, is_face: bool| {
        let axis = axis.filter(|axis| axis.dot(normal) >= ALIGNED_COSINE)?;
        let gap = search.vertex(axis.wide()).gap_along(axis.wide());
        Some(Proximity { distance: gap as f32 - radii, normal: axis, is_face })
    };
    let slack = 2.0 * TOLERANCE as f32;
    let theirs = match triangle {
        Some(triangle) => Some(Proximity { is_face: !triangle.is_sliver(), ..face }),
        None => along(obstacle.face_towards(normal), true),
    };
    let near = (theirs.filter(|it| it.distance + face_bias + slack >= distance))
        .or_else(|| {
            let ours = along(solid.face_towards(-normal).map(|it| -it), false);
            ours.filter(|it| it.distance + 0.5 * face_bias + slack >= distance)
        })
        .unwrap_or(Proximity { distance, normal, is_face: false });
    Some(Separation { near, point: Some(point + near.normal * obstacle.rounding()) })
}

impl Vertex {
    #[inline]
    fn gap_along(&self, normal: Vec3D) -> f64 {
        (self.ours - self.theirs).dot(normal)
    }

    #[inline]
    fn placed(&self, Placing(scale, shift): Placing) -> Vec3D {
        self.ours * scale + shift - self.theirs
    }
}

impl<'s> Search<'s> {
    fn new(obstacle: &'s Convex<'s>, solid: &'s Solid<'s>, normal: Vec3D, limit: f64) -> Self {
        let (simplex, weights) = ([Vertex::default(); 4], [1.0, 0.0, 0.0, 0.0]);
        let mut search =
            Self { solid, obstacle, limit, normal, gap: 0.0, simplex, weights, len: 1 };
        search.simplex[0] = search.vertex(normal);
        search.gap = search.simplex[0].gap_along(normal);
        search
    }

    /// The points of the two that are nearest to each other along `normal`.
    #[inline]
    fn vertex(&self, normal: Vec3D) -> Vertex {
        let direction = normal.narrow().aligned();
        let theirs = self.obstacle.furthest(direction) - self.solid.middle.wide();
        Vertex { ours: self.solid.furthest(-direction).wide(), theirs }
    }

    fn find_axis(&mut self) {
        let thickness = self.solid.inner_radius() - self.solid.radius;
        for inset in INSETS.0.into_iter().filter(|_| thickness > 0.0) {
            let scale = max(1.0 - inset / thickness, INSETS.1);
            if self.run(Placing(scale.into(), Vec3D::ZERO)) || scale == INSETS.1 {
                break;
            }
        }
        if thickness <= 0.0 && self.run(Placing(1.0, Vec3D::ZERO)) {
            return;
        }
        for _ in 0..MAX_MOVES {
            let (before, lift) = (self.gap, CLEARANCE - self.gap);
            if before > self.limit {
                return;
            }
            self.run(Placing(1.0, if lift > 0.0 { self.normal * lift } else { Vec3D::ZERO }));
            if lift <= 0.0 || self.gap <= before + TOLERANCE {
                return;
            }
        }
    }

    /// Goes on from the last simplex to the nearest points. Returns false if the two overlap.
    fn run(&mut self, placing: Placing) -> bool {
        let mut last = f64::INFINITY;
        for step in 0..=MAX_STEPS {
            let nearest = self.reduce(placing);
            let distance = nearest.length();
            if distance <= TOLERANCE {
                return false;
            }
            let normal = nearest * (1.0 / distance);
            let vertex = self.vertex(normal);
            if vertex.gap_along(normal) > self.gap {
                (self.normal, self.gap) = (normal, vertex.gap_along(normal));
            }
            let is_known = distance - vertex.placed(placing).dot(normal) <= TOLERANCE;
            if is_known || distance >= last || self.gap > self.limit || step == MAX_STEPS {
                break;
            }
            (self.simplex[self.len], last) = (vertex, distance);
            self.len += 1;
        }
        true
    }

    /// Keeps the vertices, at most three, that the simplex's nearest point to the origin lies between. Returns that
    /// point, or zero if the origin is inside.
    fn reduce(&mut self, placing: Placing) -> Vec3D {
        let mut points = [Vec3D::ZERO; 4];
        for (point, vertex) in points.iter_mut().zip(&self.simplex[..self.len]) {
            *point = vertex.placed(placing);
        }
        let [a, b, c, _] = points;
        let weights = match self.len {
            1 => Some([1.0, 0.0, 0.0, 0.0]),
            2 => Some(on_segment(a, b)).map(|far| [1.0 - far, far, 0.0, 0.0]),
            3 => Some(on_triangle([a, b, c])).map(|[a, b, c]| [a, b, c, 0.0]),
            _ => on_tetrahedron(points),
        };
        let Some(weights) = weights else {
            self.len = 3;
            return Vec3D::ZERO;
        };
        let (mut len, mut nearest) = (0, Vec3D::ZERO);
        for place in (0..4).filter(|&place| weights[place] > 0.0) {
            (self.simplex[len], self.weights[len]) = (self.simplex[place], weights[place]);
            (len, nearest) = (len + 1, nearest + points[place] * weights[place]);
        }
        self.len = len.max(1);
        nearest
    }

    /// The nearest point of the obstacle's core.
    fn point(&self) -> Vec3 {
        let terms = self.simplex[..self.len].iter().zip(self.weights);
        terms.fold(self.solid.middle.wide(), |sum, (it, weight)| sum + it.theirs * weight).narrow()
    }
}

/// The fraction of the way from `a` to `b` that is nearest to the origin.
#[inline]
fn on_segment(a: Vec3D, b: Vec3D) -> f64 {
    let (ahead, length_squared) = (a.dot(a - b), (b - a).dot(b - a));
    match ahead > 0.0 {
        true if ahead < length_squared => ahead / length_squared,
        true => 1.0,
        false => 0.0,
    }
}

/// The weights of a triangle's corners at its nearest point to the origin.
fn on_triangle(corners: [Vec3D; 3]) -> [f64; 3] {
    let [a, b, c] = corners;
    let normal = (b - a).cross(c - a);
    let areas = [b.cross(c - b), c.cross(a - c), a.cross(b - a)].map(|it| it.dot(normal));
    if areas.iter().all(|&area| area > 0.0) {
        let scale = 1.0 / (areas[0] + areas[1] + areas[2]);
        return areas.map(|area| area * scale);
    }
    let mut best = (f64::INFINITY, [1.0, 0.0, 0.0]);
    for opposite in (0..3).filter(|&corner| areas[corner] <= 0.0) {
        let (from, to) = ((opposite + 1) % 3, (opposite + 2) % 3);
        let far = on_segment(corners[from], corners[to]);
        let point = corners[from] + (corners[to] - corners[from]) * far;
        if point.dot(point) < best.0 {
            best = (point.dot(point), [0.0; 3]);
            (best.1[from], best.1[to]) = (1.0 - far, far);
        }
    }
    best.1
}

/// The same for a tetrahedron whose last corner is the newest, unless the origin is inside. The face opposite that
/// corner was the last simplex, so the nearest point is not on it.
fn on_tetrahedron(corners: [Vec3D; 4]) -> Option<[f64; 4]> {
    let (apex, mut best) = (corners[3], (f64::INFINITY, None));
    for opposite in 0..3 {
        let (first, second) = ((opposite + 1) % 3, (opposite + 2) % 3);
        let (a, b) = (corners[first], corners[second]);
        let normal = (a - apex).cross(b - apex);
        if apex.dot(normal) * (corners[opposite] - apex).dot(normal) >= 0.0 {
            let [u, v, w] = on_triangle([a, b, apex]);
            let point = a * u + b * v + apex * w;
            if point.dot(point) < best.0 {
                let mut weights = [0.0, 0.0, 0.0, w];
                (weights[first], weights[second]) = (u, v);
                best = (point.dot(point), Some(weights));
            }
        }
    }
    best.1
}
