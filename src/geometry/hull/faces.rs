//! Merges the triangles of a wrapping into flat faces, so that a hull rests on the whole of one.

use super::wrap::{MAX_TRIANGLES, MAX_VERTICES, Wrapping, distance_to_segment};
use crate::math::Vec3D;

/// A face that a hull rests on is flat to within this, in metres. That covers a file that gives four decimals, and is a
/// fifth of the step's slop.
pub(super) const FLATNESS: f64 = 2e-4;
/// A point that stands out from a face or an edge by less than this share of the greatest coordinate is no corner.
/// One point can be lost to both, and to the wrapping's leeway. Together those stay under 2e-6.
const STRAIGHTNESS: f64 = 8e-7;

type Outline = heapless::Vec<u8, MAX_VERTICES>;

/// Visits each face's unit normal and vertices, which go anticlockwise. The largest triangles found faces first,
/// since rounding tilts them least.
pub(super) fn for_each(
    wrapping: &Wrapping<'_>,
    flatness: f64,
    mut visit: impl FnMut(Vec3D, &[u8]),
) {
    let with_area = |it: [u8; 3]| (wrapping.normal_of(it).length() as f32, it);
    let mut left: heapless::Vec<_, MAX_TRIANGLES> = wrapping.triangles().map(with_area).collect();
    let flatness = flatness + STRAIGHTNESS * wrapping.reach();
    while let Some(&(_, seed)) = left.iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
        let (normal, origin) = (wrapping.normal_of(seed), wrapping.position_of(seed[0]));
        let normal = normal * (1.0 / normal.length());
        let is_on_face = |&it: &u8| (wrapping.position_of(it) - origin).dot(normal) >= -flatness;
        let mut vertices = Outline::new();
        left.retain(|(_, triangle)| {
            let joins = *triangle == seed || triangle.iter().all(is_on_face);
            for &vertex in triangle.iter().filter(|_| joins) {
                if !vertices.contains(&vertex) {
                    let _ = vertices.push(vertex);
                }
            }
            !joins
        });
        let merged = (vertices.len() > 3).then(|| outline(wrapping, &vertices, normal));
        visit(normal, merged.as_deref().filter(|it| it.len() >= 3).unwrap_or(&seed));
    }
}

/// The convex outline of some vertices as seen from along `normal`, by gift wrapping.
fn outline(wrapping: &Wrapping<'_>, vertices: &[u8], normal: Vec3D) -> Outline {
    let at = |vertex| wrapping.position_of(vertex);
    let distance = |vertex: u8| (at(vertex) - at(vertices[0])).length();
    let furthest = vertices.iter().max_by(|&&a, &&b| distance(a).total_cmp(&distance(b)));
    let (mut outline, mut next) = (Outline::new(), furthest.copied());
    while let Some(last) = next.filter(|it| !outline.contains(it)) {
        let _ = outline.push(last);
        next = vertices.iter().copied().filter(|&it| it != last).reduce(|best, rival| {
            let (ahead, other) = (at(best) - at(last), at(rival) - at(last));
            let (outward, is_further) =
                (other.cross(ahead).dot(normal), other.dot(other) > ahead.dot(ahead));
            if outward > 0.0 || (outward == 0.0 && is_further) { rival } else { best }
        });
    }
    straightened(wrapping, &outline)
}

/// An outline without the vertices that lie on its edges.
fn straightened(wrapping: &Wrapping<'_>, outline: &[u8]) -> Outline {
    let at = |place: usize| wrapping.position_of(outline[place % outline.len()]);
    let is_straight = |from: usize, to: usize| {
        let (start, edge) = (at(from), at(to) - at(from));
        (from + 1..to).all(|place| {
            distance_to_segment(at(place) - start, edge) <= STRAIGHTNESS * wrapping.reach()
        })
    };
    let (mut kept, mut from) = (Outline::new(), 0);
    while from < outline.len() {
        let _ = kept.push(outline[from]);
        from = (from + 1..outline.len())
            .find(|&to| !is_straight(from, to + 1))
            .unwrap_or(outline.len());
    }
    kept
}
