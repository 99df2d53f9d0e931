//! Cutting a face into triangles.

use std::array;

use earcut::Earcut;

use crate::error::{ErrorKind, Result};
use crate::point::{Point, area_vector, dot};

/// Clipping ears takes more than linear time, so only a limit keeps a file's cost in proportion to its size.
const MAX_CONCAVE_CORNERS: usize = 4096;

/// Adds triangles that cover an outline of three or more of the vertices, which need not be convex or flat.
pub(super) fn triangulate(
    outline: &[u32],
    vertices: &[Point],
    out: &mut Vec<[u32; 3]>,
) -> Result<()> {
    let point = |corner: u32| vertices[corner as usize];
    let area = |triangle: [u32; 3]| area_vector(triangle.map(point));
    let fan = outline[1..].windows(2).map(|edge| [outline[0], edge[0], edge[1]]);
    let normal: Point = array::from_fn(|axis| fan.clone().map(|part| area(part)[axis]).sum());
    let is_folded = |triangle: [u32; 3]| dot(area(triangle), normal) < 0.0;

    // Where a fan does not fold over, it is the cut that other tools show for a face that is not flat.
    if !fan.clone().any(is_folded) {
        out.extend(fan);
        return Ok(());
    }
    if outline.len() > MAX_CONCAVE_CORNERS {
        return Err(ErrorKind::TooLarge.because(format!(
            "a concave face has {} corners, but the limit is {MAX_CONCAVE_CORNERS}; export triangles",
            outline.len()
        )));
    }

    // Clip ears in the view along the normal's main axis, about the first corner to keep precision.
    let depth = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs())).unwrap_or(0);
    let first = point(outline[0]);
    let flatten = |&corner| [1, 2].map(|n| (depth + n) % 3).map(|i| point(corner)[i] - first[i]);
    let mut ears: Vec<usize> = Vec::new();
    Earcut::new().earcut(outline.iter().map(flatten), &[], &mut ears);
    out.extend(ears.as_chunks().0.iter().map(|ear: &[usize; 3]| {
        let [a, b, c] = ear.map(|corner| outline[corner]);
        if is_folded([a, b, c]) { [a, c, b] } else { [a, b, c] }
    }));
    Ok(())
}
