//! A sweep whose shape starts out touching something.
//!
//! A shape that rests on a floor must be free to slide along it and to leave it. Skipping what it
//! touches is not enough: it lies a little way into the floor, so it would catch on the internal
//! edge of the next triangle. So each surface that it rests on, and does not move into, gives a
//! plane, and the sweep ignores all that lies wholly behind one of those planes.

use super::{Convex, Proximity, Separation, Solid};
use crate::math::{Vec3, Vec3x4, max, min};

/// A shape that is no further than this from a surface, in metres, touches it.
pub(super) const TOUCHING: f32 = 1e-4;
/// A shape rests on a surface if it is no deeper in it than this, in metres, or than that share of
/// its inner radius. One that is deeper is stuck, and hits the surface whichever way it moves.
const RESTING_DEPTH: f32 = 0.02;
const RESTING_SHARE: f32 = 0.1;
/// A path runs along a surface if it sinks by no more than this slope, and that many metres in all.
const LEVEL_SLOPE: f32 = 1e-4;
const MOST_SINKING: f32 = 1e-3;
/// What stands out from a plane by no more than this, in metres, is behind it.
const FLUSH: f32 = 5e-4;
/// A hit at a shallower slope than this may be on the surface that the shape rests on.
const GRAZING_SLOPE: f32 = 0.01;
/// Any further surfaces that the shape touches stop it.
const MOST_PLANES: usize = 8;

/// The planes of the surfaces that a shape rests on and does not move into, each as its normal and
/// its height along that. All is as seen from the shape's centre.
pub(crate) struct Supports(heapless::Vec<(Vec3, f32), MOST_PLANES>);

/// A surface that stops a shape at the start of its sweep.
pub(crate) struct Obstacle<T> {
    pub(crate) label: T,
    pub(crate) point: Vec3,
    pub(crate) normal: Vec3,
}

impl Supports {
    /// Whether a sweep's first hit may be one that it should ignore. Few are, so most sweeps never
    /// look for their supports.
    #[inline]
    pub(crate) fn may_explain(distance: f32, normal: Vec3, path: Vec3) -> bool {
        distance <= TOUCHING || -normal.dot(path) < GRAZING_SLOPE * path.length()
    }

    /// What `solid` rests on as it starts along `path`, or else what stops it there. `nearby` visits
    /// all that it may touch, each with a label, whose `order` breaks ties.
    #[inline(never)]
    pub(crate) fn find<T: Copy, K: Ord>(
        solid: &Solid<'_>,
        path: Vec3,
        nearby: impl Fn(&mut dyn FnMut(&Convex<'_>, T)),
        order: impl Fn(&T) -> K,
    ) -> Result<Self, Obstacle<T>> {
        let resting_depth = max(RESTING_DEPTH, RESTING_SHARE * solid.inner_radius());
        let most_sinking = min(LEVEL_SLOPE * path.length(), MOST_SINKING);
        let is_free = |near: &Proximity| {
            path.has_direction()
                && near.distance >= -resting_depth
                && near.normal.dot(path) >= -most_sinking
        };
        // Faces come first, since an edge may be internal to them, and first of all those that leave
        // the shape free, since the others may be buried under them. Then the shallowest face is the
        // one that the shape came by, and the deepest edge is the one that is really there.
        let precedes = |(a, label_a): (&Proximity, &T), (b, label_b): (&Proximity, &T)| {
            let kind = |near: &Proximity| (near.is_face, near.is_face && is_free(near));
            let rank = |near: &Proximity| if near.is_face { -near.distance } else { near.distance };
            let by_depth = kind(b).cmp(&kind(a)).then(rank(a).total_cmp(&rank(b)));
            let by_value =
                || (order(label_a), a.normal.to_bits()).cmp(&(order(label_b), b.normal.to_bits()));
            by_depth.then_with(by_value).is_lt()
        };
        let mut supports = Self(heapless::Vec::new());
        loop {
            let mut first: Option<(Proximity, T, f32, Vec3)> = None;
            nearby(&mut |convex, label| {
                if !supports.hide(convex)
                    && let Some(found) = contact(convex, solid, resting_depth)
                    && first
                        .as_ref()
                        .is_none_or(|it| precedes((&found.near, &label), (&it.0, &it.1)))
                {
                    let Separation { near, point } = found;
                    // Only what stops the shape needs a point.
                    let deepest = || convex.deepest_point(solid, near);
                    let is_passed = is_free(&near) && !supports.0.is_full();
                    let point = if is_passed { Vec3::ZERO } else { point.unwrap_or_else(deepest) };
                    first = Some((near, label, height(convex, near.normal), point));
                }
            });
            let Some((near, label, height, point)) = first else {
                return Ok(supports);
            };
            let normal = near.normal;
            if !is_free(&near) || supports.0.push((normal, height)).is_err() {
                return Err(Obstacle { label, point, normal });
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `convex` lies wholly behind one of the planes.
    pub(crate) fn hide(&self, convex: &Convex<'_>) -> bool {
        self.0.iter().any(|&(normal, plane)| height(convex, normal) <= plane + FLUSH)
    }
}

/// How far `convex` reaches along a unit `direction`.
fn height(convex: &Convex<'_>, direction: Vec3) -> f32 {
    match *convex {
        Convex::HalfSpace { point, normal } if normal == direction => point.dot(normal),
        _ => convex.projections(&Vec3x4::splat(direction)).1.to_array()[0],
    }
}

/// Where `convex` touches `solid`, if it does.
fn contact(convex: &Convex<'_>, solid: &Solid<'_>, resting_depth: f32) -> Option<Separation> {
    let found = convex.separation(solid, TOUCHING);
    if found.near.distance > TOUCHING {
        return None;
    }
    // A corner that has sunk into a face beside an internal edge is nearest to a way out through
    // that edge. It came in through the face, though.
    if let Convex::Triangle(triangle) = convex
        && !found.near.is_face
    {
        let side = if triangle.height(solid.center()) < 0.0 { -1.0 } else { 1.0 };
        let normal = triangle.normal() * side;
        let corner = solid.center() + solid.furthest(-normal.aligned()).packed();
        let above = side * triangle.height(corner);
        let (distance, point) = (above - solid.radius, corner - normal * above);
        if distance >= -resting_depth && triangle.proximity(point, normal * resting_depth).is_face {
            let near = Proximity { distance, normal, is_face: true };
            return Some(Separation { near, point: Some(point) });
        }
    }
    Some(found)
}
