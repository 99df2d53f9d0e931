//! Wraps points in triangles.
//!
//! It starts with a tetrahedron, and adds the point that is furthest above a triangle until there is none. The
//! points are put on a grid that is finer than their rounding, where the side of a plane that a point is on is an
//! exact sum of integers. So the triangles are always closed and convex, however degenerate the points are.

use crate::InvalidValue;
use crate::math::{Vec3, Vec3D, clamp, max};

pub(super) const FLAT: InvalidValue =
    InvalidValue::new("a hull", "at least 1 cm thick, and not flat");
pub(super) const TOO_MANY_CORNERS: InvalidValue =
    InvalidValue::new("a hull's corners", "at most 64");
/// Rounding makes corners of some points that lie on a face, so there is room for more than a hull keeps.
pub(super) const MAX_VERTICES: usize = 96;
pub(super) const MAX_TRIANGLES: usize = 2 * MAX_VERTICES - 4;
/// The greatest coordinate is this many steps of the grid. A cross product of two edges then fits an `i64`.
const STEPS: f64 = (1 << 29) as f64;
/// A point that is no more than this many steps above a triangle is there by its rounding in `f32`.
const ROUNDING: f64 = 128.0;

type GridPoint = [i64; 3];

#[derive(Clone, Copy)]
struct Triangle {
    /// Anticlockwise as seen from outside.
    vertices: [u8; 3],
    /// No point is above it.
    is_final: bool,
}

struct Plane {
    origin: GridPoint,
    normal: GridPoint,
}

pub(super) struct Wrapping<'p> {
    points: &'p [Vec3],
    steps_per_metre: f64,
    /// Each one's place among the points.
    vertices: heapless::Vec<u32, MAX_VERTICES>,
    triangles: heapless::Vec<Triangle, MAX_TRIANGLES>,
}

impl Plane {
    fn through([origin, b, c]: [GridPoint; 3]) -> Self {
        let ([a, b, c], [x, y, z]) = (apart(b, origin), apart(c, origin));
        Self { origin, normal: [b * z - c * y, c * x - a * z, a * y - b * x] }
    }

    /// How far a point is above it, times the length of its normal.
    fn height(&self, point: GridPoint) -> i128 {
        let terms = self.normal.into_iter().zip(apart(point, self.origin));
        terms.map(|(a, b)| i128::from(a) * i128::from(b)).sum()
    }

    fn wide_normal(&self) -> Vec3D {
        Vec3D(self.normal.map(|part| part as f64))
    }
}

fn apart(to: GridPoint, from: GridPoint) -> GridPoint {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

/// From a triangle with these corners, which go anticlockwise about `normal`.
fn distance_to_origin([a, b, c]: [Vec3D; 3], normal: Vec3D) -> f64 {
    let edges = [(a, b), (b, c), (c, a)];
    if edges.iter().all(|&(from, to)| from.cross(to).dot(normal) >= 0.0) {
        return a.dot(normal).abs() / normal.length();
    }
    edges.into_iter().fold(f64::INFINITY, |least, (from, to)| {
        let distance = distance_to_segment(from * -1.0, to - from);
        if distance < least { distance } else { least }
    })
}

/// From a `point` to the segment from the origin to `end`.
pub(super) fn distance_to_segment(point: Vec3D, end: Vec3D) -> f64 {
    let share = clamp((point.dot(end) / end.dot(end)) as f32, 0.0, 1.0);
    (point - end * f64::from(share)).length()
}

impl<'p> Wrapping<'p> {
    /// The `points` are finite.
    pub(super) fn new(points: &'p [Vec3]) -> Result<Self, InvalidValue> {
        Self::within(points, 0.0)
    }

    /// As [`Self::new`], but if rounding makes too many corners of a dense cloud, it leaves out those that barely stand out.
    pub(super) fn of_cloud(points: &'p [Vec3]) -> Result<Self, InvalidValue> {
        Self::new(points).or_else(|_| {
            let mut wrapping = Self::within(points, ROUNDING)?;
            // Beside a sharp edge, a point that is barely above a triangle may be far beyond it.
            for place in 0..points.len() as u32 {
                if wrapping.is_beyond(place, 2.0 * ROUNDING) {
                    wrapping.add(place)?;
                }
            }
            Ok(wrapping)
        })
    }

    /// Whether a point is outside, by more than so many steps. Its nearest place is on a triangle that it is above.
    fn is_beyond(&self, place: u32, steps: f64) -> bool {
        let (point, position) = (self.on_grid(place), self.points[place as usize].wide());
        let mut below = self.triangles().filter(|&it| self.plane(it).height(point) > 0).peekable();
        let is_far = |triangle: [u8; 3]| {
            let corners = triangle.map(|vertex| self.position_of(vertex) - position);
            distance_to_origin(corners, self.normal_of(triangle)) * self.steps_per_metre > steps
        };
        below.peek().is_some() && below.all(is_far)
    }

    fn within(points: &'p [Vec3], leeway: f64) -> Result<Self, InvalidValue> {
        let reach = points.iter().fold(1e-3, |most, it| max(it.abs().max_element(), most));
        let (vertices, triangles) = (heapless::Vec::new(), heapless::Vec::new());
        let mut wrapping =
            Self { points, steps_per_metre: STEPS / f64::from(reach), vertices, triangles };
        wrapping.start()?;
        while let Some(open) = wrapping.triangles.iter().position(|it| !it.is_final) {
            let plane = wrapping.plane(wrapping.triangles[open].vertices);
            let (height, place) = wrapping.furthest(|point| plane.height(point));
            if height > (leeway * plane.wide_normal().length()) as i128 {
                wrapping.add(place)?;
            } else {
                wrapping.triangles[open].is_final = true;
            }
        }
        Ok(wrapping)
    }

    fn start(&mut self) -> Result<(), InvalidValue> {
        if self.points.len() < 4 {
            return Err(FLAT);
        }
        let a = self.furthest(|_| 0).1;
        let from_a = |point| Vec3D(apart(point, self.on_grid(a)).map(|part| part as f64));
        let b = self.furthest(|point| from_a(point).length() as i128).1;
        let along = from_a(self.on_grid(b));
        let c = self.furthest(|point| from_a(point).cross(along).length() as i128).1;
        let base = Plane::through([a, b, c].map(|place| self.on_grid(place)));
        let (height, d) = self.furthest(|point| base.height(point).abs());
        if height == 0 {
            return Err(FLAT);
        }
        self.vertices.extend(if base.height(self.on_grid(d)) < 0 {
            [a, b, c, d]
        } else {
            [b, a, c, d]
        });
        let faces = [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]];
        self.triangles.extend(faces.map(|vertices| Triangle { vertices, is_final: false }));
        Ok(())
    }

    /// Replaces the triangles that a point is above with a cone from their rim.
    fn add(&mut self, place: u32) -> Result<(), InvalidValue> {
        let (apex, point) = (self.vertices.len() as u8, self.on_grid(place));
        self.vertices.push(place).map_err(|_| TOO_MANY_CORNERS)?;
        let mut rim = heapless::Vec::<[u8; 2], { 3 * MAX_TRIANGLES }>::new();
        for index in (0..self.triangles.len()).rev() {
            let [a, b, c] = self.triangles[index].vertices;
            if self.plane([a, b, c]).height(point) > 0 {
                self.triangles.swap_remove(index);
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    match rim.iter().position(|&edge| edge == [to, from]) {
                        Some(twin) => _ = rim.swap_remove(twin),
                        None => _ = rim.push([from, to]),
                    }
                }
            }
        }
        rim.into_iter().try_for_each(|[from, to]| {
            let triangle = Triangle { vertices: [from, to, apex], is_final: false };
            self.triangles.push(triangle).map_err(|_| TOO_MANY_CORNERS)
        })
    }

    /// The greatest `measure` of a point, and its place. Ties go by the coordinates, so that a corner wins.
    fn furthest(&self, measure: impl Fn(GridPoint) -> i128) -> (i128, u32) {
        let mut best = (i128::MIN, [0; 3], 0);
        for place in 0..self.points.len() as u32 {
            let point = self.on_grid(place);
            let measured = measure(point);
            if measured > best.0 || (measured == best.0 && point > best.1) {
                best = (measured, point, place);
            }
        }
        (best.0, best.2)
    }

    fn on_grid(&self, place: u32) -> GridPoint {
        (self.points[place as usize].wide() * self.steps_per_metre).0.map(|part| part as i64)
    }

    fn plane(&self, vertices: [u8; 3]) -> Plane {
        Plane::through(vertices.map(|vertex| self.on_grid(self.place_of(vertex))))
    }

    pub(super) const fn points(&self) -> &'p [Vec3] {
        self.points
    }

    pub(super) fn place_of(&self, vertex: u8) -> u32 {
        self.vertices[usize::from(vertex)]
    }

    pub(super) fn position_of(&self, vertex: u8) -> Vec3D {
        self.points[self.place_of(vertex) as usize].wide()
    }

    /// The greatest coordinate of any point, in metres.
    pub(super) fn reach(&self) -> f64 {
        STEPS / self.steps_per_metre
    }

    pub(super) fn triangles(&self) -> impl Iterator<Item = [u8; 3]> + Clone {
        self.triangles.iter().map(|triangle| triangle.vertices)
    }

    /// Points outward, and its length goes with the triangle's area. It is never zero.
    pub(super) fn normal_of(&self, triangle: [u8; 3]) -> Vec3D {
        self.plane(triangle).wide_normal()
    }
}
