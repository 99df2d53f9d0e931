//! The gap or overlap between a solid and anything convex.
//!
//! A sphere is a point with a radius and a capsule is a segment with one, so their gaps are exact
//! distances from that core. A box, or a core that is inside the other thing, has no such nearest
//! point. There we take the axis along which the two are furthest apart. That is exact for overlaps
//! and for faces and edges, and otherwise a lower bound, which is all that a sweep needs.

use super::triangle::Triangle;
use super::{Convex, Proximity, Solid};
use crate::math::{Lanes, Mask, Vec3, Vec3x4, sqrt};

/// Edges whose cross product is shorter than the root of this are parallel, and give no axis.
const PARALLEL_SQUARED: f32 = 1e-8;
/// A core that is nearer than this, in metres, gives no reliable direction.
const LEAST_CORE_DISTANCE: f32 = 1e-4;

/// Where something convex is, as seen from a solid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// The distance is between their surfaces, and the normal points towards the solid.
    pub(crate) near: Proximity,
    /// The nearest point of the other thing's surface, where there is just one.
    pub(crate) point: Option<Vec3>,
}

impl Separation {
    /// For a round solid whose core is nearest at `core`, from where the other thing is `near`.
    #[inline]
    fn of_round(core: Vec3, radius: f32, near: Proximity) -> Self {
        let point = Some(core - near.normal * near.distance);
        Self { near: Proximity { distance: near.distance - radius, ..near }, point }
    }
}

impl Convex {
    /// The greatest gap from the plane of one of its faces to `solid`, and that face's normal.
    #[inline]
    pub(super) fn best_face(&self, solid: &Solid) -> (f32, Vec3) {
        let axes = match self {
            Self::Triangle(triangle) => Vec3x4::splat(triangle.normal()),
            Self::Solid(other) => Vec3x4::of_three(other.directions()),
            &Self::HalfSpace { point, normal } => {
                return (solid.lowest(normal) - point.dot(normal), normal);
            }
        };
        let (theirs, ours) = (self.shadows(&axes), solid.shadows(&axes));
        let (above, below) = (ours.0 - theirs.1, theirs.0 - ours.1);
        let gaps = below.max(above).to_array();
        let lane = (1..3).fold(0, |best, lane| if gaps[lane] > gaps[best] { lane } else { best });
        (gaps[lane], if below.le(above).test(lane) { axes.lane(lane) } else { -axes.lane(lane) })
    }

    /// [`Self::separation`], unless they are further apart than `margin`.
    #[inline]
    pub(crate) fn separation_within(
        &self,
        solid: &Solid,
        face_bias: f32,
        margin: f32,
    ) -> Option<Separation> {
        Some(self.separation(solid, face_bias)).filter(|it| it.near.distance <= margin)
    }

    /// A face of this is preferred to any axis that is better by less than `face_bias` metres.
    pub(crate) fn separation(&self, solid: &Solid, face_bias: f32) -> Separation {
        let from_core =
            |core| Separation::of_round(core, solid.radius, self.proximity(core, Vec3::ZERO));
        let exact = match self {
            _ if solid.is_sphere() => Some(from_core(solid.center)),
            &Self::HalfSpace { point, normal } => {
                let distance = solid.lowest(normal) - point.dot(normal);
                Some(Separation {
                    near: Proximity { distance, normal, is_face: true },
                    point: None,
                })
            }
            Self::Triangle(triangle) if solid.is_round() => capsule_from_triangle(triangle, solid),
            Self::Solid(other) if solid.is_round() => {
                let found = from_core(other.nearest_on_segment(solid.ends()));
                (found.near.distance + solid.radius + other.radius > LEAST_CORE_DISTANCE)
                    .then_some(found)
            }
            Self::Solid(other) if other.is_round() => {
                let Separation { near, point } = Self::Solid(*solid).separation(other, 0.0);
                let point = point.map(|point| point + near.normal * near.distance);
                Some(Separation {
                    near: Proximity { normal: -near.normal, is_face: false, ..near },
                    point,
                })
            }
            Self::Triangle(_) | Self::Solid(_) => None,
        };
        exact.unwrap_or_else(|| Separation { near: self.best_axis(solid, face_bias), point: None })
    }

    /// The separating axis test: faces of either, and the cross products of their edges. It takes
    /// three axes at a time, one per lane.
    fn best_axis(&self, solid: &Solid, face_bias: f32) -> Proximity {
        let gaps = |axes: &Vec3x4| {
            let (theirs, ours) = (self.shadows(axes), solid.shadows(axes));
            let (above, below) = (ours.0 - theirs.1, theirs.0 - ours.1);
            (below.max(above).to_array(), below.le(above))
        };
        let mut best = Proximity { distance: -f32::MAX, normal: Vec3::Y, is_face: false };
        let mut to_beat = -f32::MAX;
        let mut offer =
            |axes: &Vec3x4, (gaps, is_above): &([f32; 4], Mask), lane, is_face, bias| {
                let distance: f32 = gaps[lane];
                if distance + bias > to_beat {
                    let normal =
                        if is_above.test(lane) { axes.lane(lane) } else { -axes.lane(lane) };
                    (best, to_beat) = (Proximity { distance, normal, is_face }, distance + bias);
                }
            };
        let (faces, face_count, is_face, edges) = match self {
            Self::Triangle(triangle) => {
                let edges = triangle.edges().map(|edge| edge.normalize_or(Vec3::ZERO));
                (
                    Vec3x4::splat(triangle.normal()),
                    1,
                    !triangle.is_sliver(),
                    Vec3x4::of_three(edges),
                )
            }
            Self::Solid(other) => {
                let directions = Vec3x4::of_three(other.directions());
                (directions, 3, !other.is_round(), directions)
            }
            Self::HalfSpace { .. } => return best,
        };
        let at_faces = gaps(&faces);
        (0..face_count).for_each(|lane| offer(&faces, &at_faces, lane, is_face, face_bias));

        let ours = Vec3x4::of_three(solid.directions());
        let at_ours = gaps(&ours);
        for (lane, direction) in solid.directions().into_iter().enumerate() {
            offer(&ours, &at_ours, lane, false, 0.5 * face_bias);
            let across = Vec3x4::splat(direction).cross(&edges);
            let [a, b, c, _] = across.dot(&across).to_array();
            let axes = across / Lanes::new([sqrt(a), sqrt(b), sqrt(c), 1.0]);
            let at_edges = gaps(&axes);
            for (lane, squared) in [a, b, c].into_iter().enumerate() {
                if squared > PARALLEL_SQUARED {
                    offer(&axes, &at_edges, lane, false, 0.0);
                }
            }
        }
        best
    }
}

/// `None` if the capsule's axis passes through the triangle.
fn capsule_from_triangle(triangle: &Triangle, capsule: &Solid) -> Option<Separation> {
    let [a, b] = capsule.ends();
    let (height_a, height_b) = (triangle.height(a), triangle.height(b));
    let from = |core| (core, triangle.proximity(core, Vec3::ZERO));
    let (lower, upper) = if height_a.abs() <= height_b.abs() { (a, b) } else { (b, a) };
    let mut best = from(lower);
    // Distance is convex along the axis, so an end from which it rises is the nearest point.
    if best.1.distance > LEAST_CORE_DISTANCE && best.1.normal.dot(upper - lower) > 0.0 {
        return Some(Separation::of_round(best.0, capsule.radius, best.1));
    }
    if (height_a < 0.0) != (height_b < 0.0) {
        let crossing = from(a.lerp(b, height_a / (height_a - height_b)));
        if crossing.1.distance <= LEAST_CORE_DISTANCE {
            return None;
        }
    } else if best.1.is_face {
        return Some(Separation::of_round(best.0, capsule.radius, best.1));
    }
    for other in [from(upper), from(triangle.nearest_to_edges([a, b]))] {
        if other.1.distance < best.1.distance {
            best = other;
        }
    }
    (best.1.distance > LEAST_CORE_DISTANCE)
        .then(|| Separation::of_round(best.0, capsule.radius, best.1))
}
