//! The separating axis test, for a solid's core against another's or against a triangle.
//!
//! The axes are the faces of either and the cross products of their edges. It works in the frame of
//! a box, where most terms of those products are zero, and takes three axes at a time, one per lane.

use core::ops::Neg;

use super::triangle::Triangle;
use super::{Proximity, Solid};
use crate::math::{Lanes, Vec3, Vec3A, Vec3x4};

/// Edges are parallel, and give no axis, if the sine of their angle is less than the root of this.
const PARALLEL_SQUARED: f32 = 1e-8;

/// What a test prefers, and when it may stop.
#[derive(Clone, Copy)]
pub(super) struct Preference {
    /// A face of the obstacle wins over any axis that is better by less than this, in metres. A face
    /// of the solid has half as much.
    pub(super) face_bias: f32,
    /// The test gives up once some axis shows a gap of more than this.
    pub(super) margin: f32,
}

/// The kind of axis that wins, and which of its kind.
enum Winner {
    ObstacleFace(usize),
    SolidFace(usize),
    Edges { solid: usize, obstacle: usize },
}

/// The greatest of the first three lanes, and its place. The first wins a tie.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn greatest(gaps: Lanes) -> (f32, usize) {
    let [a, b, c, _] = gaps.to_array();
    let best = if b > a { (b, 1) } else { (a, 0) };
    if c > best.0 { (c, 2) } else { best }
}

impl Preference {
    /// `edges` gives the gaps across each of the solid's three directions and the obstacle's edges.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn choose(
        self,
        [obstacle_faces, solid_faces]: [Lanes; 2],
        edges: impl FnOnce() -> [Lanes; 3],
    ) -> Option<(f32, Winner)> {
        let is_apart = |gaps: Lanes| !gaps.le(Lanes::splat(self.margin)).first_three();
        if is_apart(obstacle_faces.max(solid_faces)) {
            return None;
        }
        let edges = edges();
        let across = edges[0].max(edges[1]).max(edges[2]);
        if is_apart(across) {
            return None;
        }
        let ((theirs, their_face), (ours, our_face)) =
            (greatest(obstacle_faces), greatest(solid_faces));
        let (face, to_beat) = if ours + 0.5 * self.face_bias > theirs + self.face_bias {
            ((ours, Winner::SolidFace(our_face)), ours + 0.5 * self.face_bias)
        } else {
            ((theirs, Winner::ObstacleFace(their_face)), theirs + self.face_bias)
        };
        if across.le(Lanes::splat(to_beat)).first_three() {
            return Some(face);
        }
        let (gap, obstacle) = greatest(across);
        let solid = edges.iter().position(|gaps| gaps.to_array()[obstacle] == gap).unwrap_or(0);
        Some((gap, Winner::Edges { solid, obstacle }))
    }
}

/// The gaps along axes that are not of unit length. Those that are too short give none.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn normalized(gaps: Lanes, lengths_squared: Lanes, least_squared: Lanes) -> Lanes {
    least_squared.lt(lengths_squared).select(gaps / lengths_squared.sqrt(), Lanes::splat(-f32::MAX))
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn facing<V: Neg<Output = V>>(axis: V, side: f32) -> V {
    if side < 0.0 { -axis } else { axis }
}

/// A solid in the frame of a box.
struct BoxPair {
    /// The solid's axes, and its centre.
    axes: [Vec3A; 3],
    center: Vec3A,
    /// The solid's half extents, each in every lane.
    sizes: [Lanes; 3],
    /// The box's half extents.
    obstacle: Lanes,
    radii: Lanes,
}

impl BoxPair {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn new(obstacle: &Solid<'_>, solid: &Solid<'_>) -> Self {
        let rows = obstacle.rows();
        let local = |it: Vec3A| Vec3A::from_lanes(rows.dot(&Vec3x4::spread(it.lanes())));
        let Vec3x4 { x, y, z } = Vec3x4::spread(solid.sizes.lanes());
        Self {
            axes: solid.frame.columns().map(local),
            center: local(solid.middle - obstacle.middle),
            sizes: [x, y, z],
            obstacle: obstacle.sizes.lanes(),
            radii: Lanes::splat(solid.radius + obstacle.radius),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn obstacle_faces(&self) -> Lanes {
        let [x, y, z] = [0, 1, 2].map(|axis| self.axes[axis].lanes().abs() * self.sizes[axis]);
        self.center.lanes().abs() - self.obstacle - (x + y + z) - self.radii
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn solid_faces(&self, solid: &Solid<'_>) -> Lanes {
        let [x, y, z] = self.axes;
        let Vec3x4 { x, y, z } = Vec3x4::gather([x, y, z, x]);
        let weigh = |[x, y, z]: [Lanes; 3], by: Lanes| {
            x * by.spread::<0>() + y * by.spread::<1>() + z * by.spread::<2>()
        };
        weigh([x, y, z], self.center.lanes()).abs()
            - weigh([x, y, z].map(Lanes::abs), self.obstacle)
            - solid.sizes.lanes()
            - self.radii
    }

    /// With `e` one of the box's axes and `a` one of the solid's, `(e x a) . v = e . (a x v)`. So one
    /// cross product measures `v` along three axes. Those of the solid's own axes are worked out,
    /// since taking each to be the third axis would be wrong by far too much for edges near parallel.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn edges(&self) -> [Lanes; 3] {
        let crossed =
            [0, 1, 2].map(|at| self.axes[at].cross(self.axes[(at + 1) % 3]).lanes().abs());
        let (next_size, last_size) = (self.obstacle.cycled(), self.obstacle.cycled().cycled());
        [0, 1, 2].map(|at| {
            let next = self.axes[at].lanes().abs().cycled();
            let last = next.cycled();
            let reach = (next_size * last + last_size * next)
                + (crossed[at] * self.sizes[(at + 1) % 3]
                    + crossed[(at + 2) % 3] * self.sizes[(at + 2) % 3]);
            let gaps = self.axes[at].cross(self.center).lanes().abs() - reach;
            normalized(gaps, next * next + last * last, Lanes::splat(PARALLEL_SQUARED)) - self.radii
        })
    }
}

/// The greatest gap from the plane of one of `obstacle`'s faces to `solid`, and that face's normal.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn best_face_of_solid(obstacle: &Solid<'_>, solid: &Solid<'_>) -> (f32, Vec3A) {
    let pair = BoxPair::new(obstacle, solid);
    let (gap, face) = greatest(pair.obstacle_faces());
    (gap, facing(obstacle.frame.columns()[face], pair.center.lanes().to_array()[face]))
}

/// The axis along which `solid` is furthest from `obstacle`.
#[inline]
pub(super) fn from_solid(
    obstacle: &Solid<'_>,
    solid: &Solid<'_>,
    preference: Preference,
) -> Option<Proximity> {
    let pair = BoxPair::new(obstacle, solid);
    let (distance, winner) =
        preference.choose([pair.obstacle_faces(), pair.solid_faces(solid)], || pair.edges())?;
    let (axis, is_face) = match winner {
        Winner::ObstacleFace(face) => (obstacle.frame.columns()[face], !obstacle.is_round()),
        Winner::SolidFace(face) => (solid.frame.columns()[face], false),
        Winner::Edges { solid: ours, obstacle: theirs } => {
            let local = [Vec3::X, Vec3::Y, Vec3::Z][theirs].aligned().cross(pair.axes[ours]);
            (obstacle.frame * (local / local.length()), false)
        }
    };
    Some(Proximity {
        distance,
        normal: facing(axis, axis.dot(solid.middle - obstacle.middle)).packed(),
        is_face,
    })
}

/// The gap from a triangle's plane to `solid`, and the normal on its side.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn face_of_triangle(triangle: &Triangle, solid: &Solid<'_>) -> (f32, Vec3) {
    let normal = triangle.normal();
    let heights =
        (triangle.corner_lanes() - Vec3x4::splat(solid.center())).dot(&Vec3x4::splat(normal));
    let (above, below) = (greatest(heights).0, greatest(-heights).0);
    if !solid.is_rounded_box() {
        let (height, normal) = if above <= below { (above, normal) } else { (below, -normal) };
        return (-height - solid.extent(-normal.aligned()), normal);
    }
    let reach = Vec3A::from_lanes(solid.rows().dot(&Vec3x4::splat(normal)).abs()).dot(solid.sizes)
        + solid.radius;
    if above <= below { (-above - reach, normal) } else { (-below - reach, -normal) }
}

/// The axis along which `solid` is furthest from `triangle`.
#[inline]
pub(super) fn from_triangle(
    triangle: &Triangle,
    solid: &Solid<'_>,
    preference: Preference,
) -> Option<Proximity> {
    let (face_gap, face_normal) = face_of_triangle(triangle, solid);
    let corners = triangle.corner_lanes() - Vec3x4::splat(solid.center());
    let corners = solid.directions().map(|axis| corners.dot(&Vec3x4::splat(axis)));
    let (sizes, radius) =
        (solid.half_extents().to_array().map(Lanes::splat), Lanes::splat(solid.radius));

    let [a, b, c, _] = Lanes::transpose([corners[0], corners[1], corners[2], corners[0]]);
    let (least, most) = (a.min(b).min(c), a.max(b).max(c));
    let solid_faces = least.max(-most) - solid.sizes.lanes() - radius;

    let edges = corners.map(|it| it.cycled() - it);
    // The least and greatest height of the corners, along each edge's cross product with one axis.
    let across = |axis: usize| {
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        let height = |at_u: Lanes, at_v: Lanes| edges[u] * at_v - edges[v] * at_u;
        let on_edge = height(corners[u], corners[v]);
        let opposite = height(corners[u].cycled().cycled(), corners[v].cycled().cycled());
        (on_edge.min(opposite), on_edge.max(opposite))
    };
    let edge_gaps = || {
        let squares = edges.map(|it| it * it);
        let too_short = (squares[0] + squares[1] + squares[2]) * Lanes::splat(PARALLEL_SQUARED)
            + Lanes::splat(f32::MIN_POSITIVE);
        [0, 1, 2].map(|axis| {
            let ((least, most), u, v) = (across(axis), (axis + 1) % 3, (axis + 2) % 3);
            let reach = edges[u].abs() * sizes[v] + edges[v].abs() * sizes[u];
            normalized(least.max(-most) - reach, squares[u] + squares[v], too_short) - radius
        })
    };

    let (distance, winner) = preference.choose([Lanes::splat(face_gap), solid_faces], edge_gaps)?;
    let (normal, is_face) = match winner {
        Winner::ObstacleFace(_) => (face_normal, !triangle.is_sliver()),
        Winner::SolidFace(face) => {
            (facing(solid.directions()[face], -(least + most).to_array()[face]), false)
        }
        Winner::Edges { solid: axis, obstacle: edge } => {
            let ((least, most), u, v) = (across(axis), (axis + 1) % 3, (axis + 2) % 3);
            let directions = solid.directions();
            let normal = directions[v] * edges[u].to_array()[edge]
                - directions[u] * edges[v].to_array()[edge];
            (facing(normal / normal.length(), -(least + most).to_array()[edge]), false)
        }
    };
    Some(Proximity { distance, normal, is_face })
}
