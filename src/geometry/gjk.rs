//! The gap or overlap between any two convex things, from their furthest points alone. Hulls and cylinders use it.
//!
//! Gilbert, Johnson and Keerthi's method finds the nearest points of two things that are apart. What touches overlaps
//! by a millimetre or so. So the solid is first shrunk about its centre, which keeps the directions of its faces and
//! edges, until they are apart. That gives an axis. At its full size it is then moved out along that axis until they
//! are just apart, which gives a better one, and so on. Each axis is judged by the true gap along it.

use super::separating_axis::Preference;
use super::simplex::{Simplex, Vertex};
use super::{Convex, Proximity, Separation, Solid};
use crate::math::{Vec3, Vec3A, Vec3D, max};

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
/// Taking a face as the axis slides the point over a round obstacle, perhaps past that face's edge. Unless faces are
/// preferred, it may slide this far, in metres.
const MAX_SLIDE: f32 = 1e-3;

/// Two unit axes are the same but for rounding if their cosine is at least this.
const SAME_COSINE: f64 = 1.0 - 1e-14;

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
    simplex: &'s mut Simplex,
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
    if let Some(point) = point_on_face(obstacle, solid, &face, face_bias) {
        return Some(Separation { near: face, point: Some(point) });
    }

    let mut simplex = Simplex::EMPTY;
    let mut search = Search::new(obstacle, solid, margin, &mut simplex);
    search.find_axis(first_axis.wide());
    if search.gap > search.limit {
        return None;
    }
    let (point, normal) = (search.point(), search.normal.narrow().flushed());
    let distance = search.gap as f32 - radii;
    let along = |axis: Option<Vec3>, is_face: bool| {
        let axis = axis.filter(|axis| axis.dot(normal) >= ALIGNED_COSINE)?;
        if face_bias == 0.0 && axis.distance(normal) * obstacle.rounding() > MAX_SLIDE {
            return None;
        }
        let [ours, theirs] = search.support(axis.wide()).1;
        let distance = (ours - theirs).dot(axis.wide()) as f32 - radii;
        Some(Proximity { distance, normal: axis, is_face })
    };
    let slack = 2.0 * TOLERANCE as f32;
    let theirs = match obstacle {
        Convex::Triangle(triangle) => Some(Proximity { is_face: !triangle.is_sliver(), ..face }),
        _ => along(obstacle.face_towards(normal), true),
    };
    let near = (theirs.filter(|it| it.distance + face_bias + slack >= distance))
        .or_else(|| {
            let ours = along(solid.face_towards(-normal).map(|it| -it), false);
            ours.filter(|it| it.distance + 0.5 * face_bias + slack >= distance)
        })
        .unwrap_or(Proximity { distance, normal, is_face: false });
    Some(Separation { near, point: Some(point + near.normal * obstacle.rounding()) })
}

/// What a sweep's search keeps from one moment to the next.
pub(super) struct Progress {
    simplex: Simplex,
    axis: Vec3D,
}

impl Progress {
    pub(super) const NONE: Self = Self { simplex: Simplex::EMPTY, axis: Vec3D::ZERO };

    /// The gap between the two where they now are, and its axis. `face` is their [`Convex::best_face`], if that is known.
    #[inline(never)]
    pub(super) fn gap(
        &mut self,
        obstacle: &Convex<'_>,
        solid: &Solid<'_>,
        face: Option<(f32, Vec3A)>,
    ) -> (f32, Vec3A) {
        if self.simplex.len == 0 || obstacle.is_plain() {
            let (distance, normal) = face.unwrap_or_else(|| obstacle.best_face(solid));
            let face = Proximity { distance, normal: normal.packed(), is_face: true };
            if point_on_face(obstacle, solid, &face, 0.0).is_some() {
                return (distance, normal);
            }
            self.axis = normal.wide();
        }
        let mut search = Search::new(obstacle, solid, f32::INFINITY, &mut self.simplex);
        search.find_axis(self.axis);
        self.axis = search.normal;
        let gap = search.gap as f32 - (solid.radius + obstacle.rounding());
        (gap, search.normal.narrow().flushed().aligned())
    }
}

/// Where the solid's lowest point is over a `face` of a triangle or a box, if it is. On a floor it mostly is, and no other
/// axis is then better.
#[inline]
fn point_on_face(
    obstacle: &Convex<'_>,
    solid: &Solid<'_>,
    face: &Proximity,
    face_bias: f32,
) -> Option<Vec3> {
    let lowest = || solid.center() + solid.furthest(-face.normal.aligned()).packed();
    let dropped = |point: Vec3| point - face.normal * (face.distance + solid.radius);
    match obstacle {
        Convex::Triangle(_) if face.distance >= -(INSETS.0[0] + face_bias) => {
            Some(dropped(lowest()))
                .filter(|&it| obstacle.proximity(it, face.normal * INSETS.0[0]).is_face)
        }
        Convex::Solid(other) if other.is_rounded_box() && !other.is_round() => {
            let point = lowest();
            let near = other.proximity(point, Vec3::ZERO);
            (near.is_face && near.normal == face.normal).then(|| dropped(point))
        }
        _ => None,
    }
}

impl Placing {
    #[inline]
    fn apart(self, [ours, theirs]: [Vec3D; 2]) -> Vec3D {
        ours * self.0 + self.1 - theirs
    }
}

impl<'s> Search<'s> {
    #[inline]
    fn new(
        obstacle: &'s Convex<'s>,
        solid: &'s Solid<'s>,
        margin: f32,
        simplex: &'s mut Simplex,
    ) -> Self {
        let limit = f64::from(margin + solid.radius + obstacle.rounding());
        let (normal, gap) = (Vec3D::ZERO, f64::NEG_INFINITY);
        Self { solid, obstacle, limit, normal, gap, simplex }
    }

    /// The points of the two that are nearest to each other along `normal`, and their places.
    #[inline(never)]
    fn support(&self, normal: Vec3D) -> (Vertex, [Vec3D; 2]) {
        let direction = normal.narrow().aligned();
        let (ours, theirs) = (self.solid.support(-direction), self.obstacle.support(direction));
        (Vertex { ours, theirs }, self.places(&Vertex { ours, theirs }))
    }

    /// Both are from the solid's centre.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn places(&self, vertex: &Vertex) -> [Vec3D; 2] {
        let theirs = self.obstacle.place(vertex.theirs) - self.solid.middle.wide();
        [(self.solid.frame * vertex.ours).wide(), theirs]
    }

    /// Takes an axis if it is the best so far. `places` are the nearest points along it.
    #[inline]
    fn judge(&mut self, normal: Vec3D, [ours, theirs]: [Vec3D; 2]) {
        let gap = (ours - theirs).dot(normal);
        if gap > self.gap {
            (self.normal, self.gap) = (normal, gap);
        }
    }

    fn find_axis(&mut self, first_axis: Vec3D) {
        let (vertex, places) = self.support(first_axis);
        self.judge(first_axis, places);
        if self.simplex.len == 0 {
            self.simplex.push(vertex, Vec3D::ZERO);
        }
        let thickness = self.solid.inner_radius() - self.solid.radius;
        if thickness <= 0.0 && self.run(Placing(1.0, Vec3D::ZERO)) {
            return;
        }
        for inset in INSETS.0.into_iter().filter(|_| thickness > 0.0) {
            let scale = max(1.0 - inset / thickness, INSETS.1);
            if self.gap > 0.0 || self.run(Placing(scale.into(), Vec3D::ZERO)) || scale == INSETS.1 {
                break;
            }
        }
        for _ in 0..MAX_MOVES {
            let (before, lift) = (self.gap, CLEARANCE - self.gap);
            self.run(Placing(1.0, if lift > 0.0 { self.normal * lift } else { Vec3D::ZERO }));
            if lift <= 0.0 || self.gap <= before + TOLERANCE {
                return;
            }
        }
    }

    /// Goes on from the last simplex to the nearest points. Returns false if the two overlap. A solid is shrunk only
    /// until it is known to be clear at its full size.
    #[inline(never)]
    fn run(&mut self, placing: Placing) -> bool {
        if self.gap > self.limit {
            return true;
        }
        for place in 0..self.simplex.len {
            self.simplex.points[place] = placing.apart(self.places(&self.simplex.vertices[place]));
        }
        let (mut last, is_shrunk) = (f64::INFINITY, placing.0 < 1.0);
        for step in 0..=MAX_STEPS {
            let nearest = self.simplex.reduce();
            let distance = nearest.length();
            if distance <= TOLERANCE {
                return false;
            }
            let normal = nearest * (1.0 / distance);
            // Flat sides give the same axis again at another size or place, and its gap is known.
            if step == 0
                && normal.dot(self.normal) >= SAME_COSINE
                && distance - (self.gap + placing.1.dot(normal)) <= TOLERANCE
            {
                break;
            }
            let (vertex, places) = self.support(normal);
            self.judge(normal, places);
            let point = placing.apart(places);
            let is_known = distance - point.dot(normal) <= TOLERANCE;
            let is_moot = self.gap > self.limit || (is_shrunk && self.gap > 0.0);
            if is_known || is_moot || distance >= last || step == MAX_STEPS {
                break;
            }
            self.simplex.push(vertex, point);
            last = distance;
        }
        true
    }

    /// The nearest point of the obstacle's core.
    fn point(&self) -> Vec3 {
        let terms = self.simplex.vertices[..self.simplex.len].iter().zip(self.simplex.weights);
        let weighted = terms.map(|(it, weight)| self.obstacle.place(it.theirs) * weight);
        weighted.fold(Vec3D::ZERO, |sum, it| sum + it).narrow()
    }
}
