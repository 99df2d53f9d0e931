//! Measures the gap or overlap between a solid and anything convex, by the cheapest method for the pair.

use super::separating_axis::{self, Preference};
use super::separation::Separation;
use super::triangle::Triangle;
use super::{Convex, Proximity, Solid, gjk};
use crate::math::{Vec3, Vec3A};

/// A core that is nearer than this, in metres, gives no reliable direction.
const LEAST_CORE_DISTANCE: f32 = 1e-4;

impl Convex<'_> {
    /// The greatest gap from the plane of one of its faces to `solid`, and that face's normal. With a hull or a
    /// cylinder it is some plane that has all of this behind it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn best_face(&self, solid: &Solid<'_>) -> (f32, Vec3A) {
        match self {
            Self::Triangle(triangle) => {
                let (gap, normal) = separating_axis::face_of_triangle(triangle, solid);
                (gap, normal.aligned())
            }
            Self::Solid(other) if !(solid.is_rounded_box() && other.is_rounded_box()) => {
                let normal = other.outward_to(solid.middle);
                let reach =
                    other.extent(normal) + other.radius + solid.extent(-normal) + solid.radius;
                ((solid.middle - other.middle).dot(normal) - reach, normal)
            }
            Self::Solid(other) => separating_axis::best_face_of_solid(other, solid),
            &Self::HalfSpace { point, normal } => {
                (solid.lowest(normal) - point.dot(normal), normal.aligned())
            }
        }
    }

    /// Whether its gap to `solid` has no closed form, so that [`gjk`] must find it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn needs_search(&self, solid: &Solid<'_>) -> bool {
        let is_sphere = || matches!(self, Self::Solid(other) if other.is_sphere());
        let is_plane = matches!(self, Self::HalfSpace { .. });
        !(solid.is_rounded_box() && self.is_plain() || is_plane || solid.is_sphere() || is_sphere())
    }

    /// A face of this is preferred to any axis that is better by less than `face_bias` metres.
    #[inline]
    pub(crate) fn separation(&self, solid: &Solid<'_>, face_bias: f32) -> Separation {
        let near = Proximity { distance: f32::MAX, normal: Vec3::Y, is_face: false };
        self.separation_within(solid, face_bias, f32::INFINITY)
            .unwrap_or(Separation { near, point: None })
    }

    /// [`Self::separation`], unless they are further apart than `margin`.
    pub(crate) fn separation_within(
        &self,
        solid: &Solid<'_>,
        face_bias: f32,
        margin: f32,
    ) -> Option<Separation> {
        let from_core =
            |core| Separation::of_round(core, solid.radius, self.proximity(core, Vec3::ZERO));
        let preference = Preference { face_bias, margin };
        let exact = match self {
            _ if solid.is_sphere() => Some(from_core(solid.center())),
            &Self::HalfSpace { point, normal } => {
                let distance = solid.lowest(normal) - point.dot(normal);
                Some(Separation {
                    near: Proximity { distance, normal, is_face: true },
                    point: None,
                })
            }
            _ if self.needs_search(solid) => return gjk::separation(self, solid, preference),
            Self::Triangle(triangle) if solid.is_round() => capsule_from_triangle(triangle, solid),
            Self::Solid(other) if solid.is_round() => {
                let found = from_core(other.nearest_on_segment(solid.ends()));
                (found.near.distance + solid.radius + other.radius > LEAST_CORE_DISTANCE)
                    .then_some(found)
            }
            Self::Solid(other) if other.is_round() => {
                let Separation { near, point } = Convex::Solid(*solid).separation(other, 0.0);
                let point = point.map(|point| point + near.normal * near.distance);
                Some(Separation {
                    near: Proximity { normal: -near.normal, is_face: false, ..near },
                    point,
                })
            }
            Self::Triangle(_) | Self::Solid(_) => None,
        };
        let near = match (exact, self) {
            (None, Self::Triangle(triangle)) => {
                separating_axis::from_triangle(triangle, solid, preference)
            }
            (None, Self::Solid(other)) => separating_axis::from_solid(other, solid, preference),
            _ => return exact.filter(|it| it.near.distance <= margin),
        };
        Some(Separation { near: near?, point: None })
    }
}

/// `None` if the capsule's axis passes through the triangle.
fn capsule_from_triangle(triangle: &Triangle, capsule: &Solid<'_>) -> Option<Separation> {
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
