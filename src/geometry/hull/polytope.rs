//! A hull as collision reads it: one run of plain cells, which a level, a world's pool or a [`Hull`](super::Hull)
//! holds.
//!
//! After the header come the corners and then the faces' planes, each four to a group of lanes, with copies
//! in any spare ones. Last are the faces' outlines, and where each of those ends.

use bytemuck::{Pod, Zeroable};

use super::faces;
use super::wrap::{FLAT, Wrapping};
use crate::InvalidValue;
use crate::math::{Lanes, Mat3, Vec3, Vec3A, Vec3D, Vec3x4, max, min, set_bits};

const HEADER_CELLS: usize = size_of::<Header>() / size_of::<Lanes>();
/// A corner that is this near to the furthest in some direction, in metres, may touch when that does.
const NEARLY_FURTHEST: f32 = 5e-3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// Its centroid, about which all else here is measured.
    center: Vec3A,
    half_extents: Vec3A,
    /// The inertia tensor of a kilogram: its diagonal, and then `xy`, `xz` and `yz`.
    gyration: [Vec3; 2],
    inner_radius: f32,
    outer_radius: f32,
    corner_count: u32,
    face_count: u32,
    padding: [u32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Planes {
    normals: Vec3x4,
    /// From the centre.
    distances: Lanes,
}

/// The cells that start with a hull's. Its corners are in its own frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Polytope<'c>(&'c [Lanes]);

/// Where the planes, the outlines and their ends start, and where all ends, for so many corners. They close at most
/// `2 V - 4` triangles.
const fn sections(corners: usize) -> [usize; 4] {
    let faces = 2 * corners.saturating_sub(2);
    let planes = HEADER_CELLS + 3 * corners.div_ceil(4);
    let outlines = planes + faces.next_multiple_of(4);
    let ends = outlines + (3 * faces).div_ceil(size_of::<Lanes>());
    [planes, outlines, ends, ends + (faces + 1).div_ceil(size_of::<Lanes>() / 2)]
}

impl<'c> Polytope<'c> {
    pub(crate) const fn cells_for(corners: usize) -> usize {
        sections(corners)[3]
    }

    /// `cells` start with what [`Self::lay_out`] wrote.
    #[inline]
    pub(crate) const fn new(cells: &'c [Lanes]) -> Self {
        Self(cells)
    }

    /// Writes the hull of up to 64 finite `corners` to the front of `cells`.
    pub(crate) fn lay_out(corners: &[Vec3], cells: &mut [Lanes]) -> Result<(), InvalidValue> {
        Self::lay_out_wrapped(&Wrapping::new(corners)?, cells)
    }

    /// The same, for corners that are already wrapped.
    pub(super) fn lay_out_wrapped(
        wrapping: &Wrapping<'_>,
        cells: &mut [Lanes],
    ) -> Result<(), InvalidValue> {
        let corners = wrapping.points();
        let (center, gyration) = moments(wrapping).ok_or(FLAT)?;
        let [planes, outlines, ends, len] = sections(corners.len());
        cells[..len].fill(Lanes::ZERO);
        let (cells, ends) = cells[..len].split_at_mut(ends);
        let (cells, outlines) = cells.split_at_mut(outlines);
        let (cells, planes) = cells.split_at_mut(planes);
        let (header, groups) = cells.split_at_mut(HEADER_CELLS);

        for (group, first) in groups.chunks_exact_mut(3).zip((0..).step_by(4)) {
            let corner = |lane: usize| *corners.get(first + lane).unwrap_or(&corners[0]);
            let Vec3x4 { x, y, z } = Vec3x4::new([0, 1, 2, 3].map(corner));
            group.copy_from_slice(&[x, y, z]);
        }
        let planes: &mut [[[f32; 4]; 4]] = bytemuck::cast_slice_mut(planes);
        let outlines: &mut [u8] = bytemuck::must_cast_slice_mut(outlines);
        let ends: &mut [u16] = bytemuck::must_cast_slice_mut(ends);
        let (mut face, mut inner_radius) = (0, f32::MAX);
        faces::for_each(wrapping, faces::FLATNESS, |normal, outline| {
            let normal = normal.narrow().flushed();
            let height = |it: &Vec3| (it.wide() - center.wide()).dot(normal.wide()) as f32;
            let distance = corners.iter().map(height).fold(f32::MIN, max);
            for (row, value) in [normal.x, normal.y, normal.z, distance].into_iter().enumerate() {
                planes[face / 4][row][face % 4..].fill(value);
            }
            for (place, &vertex) in outlines[ends[face].into()..].iter_mut().zip(outline) {
                *place = wrapping.place_of(vertex) as u8;
            }
            ends[face + 1] = ends[face] + outline.len() as u16;
            (face, inner_radius) = (face + 1, min(distance, inner_radius));
        });

        let arms = corners.iter().map(|&corner| corner - center);
        let filled = Header {
            center: center.aligned(),
            half_extents: arms.clone().map(Vec3::abs).fold(Vec3::ZERO, Vec3::max).aligned(),
            gyration,
            inner_radius,
            outer_radius: arms.map(Vec3::length).fold(0.0, max),
            corner_count: corners.len() as u32,
            face_count: face as u32,
            padding: [0; 2],
        };
        header.copy_from_slice(&bytemuck::must_cast::<_, [Lanes; HEADER_CELLS]>(filled));
        Ok(())
    }

    #[inline]
    fn header(self) -> &'c Header {
        &bytemuck::cast_slice(&self.0[..HEADER_CELLS])[0]
    }

    /// All its cells.
    pub(crate) fn cells(self) -> &'c [Lanes] {
        &self.0[..Self::cells_for(self.corner_count())]
    }

    #[inline]
    pub(crate) fn center(self) -> Vec3A {
        self.header().center
    }

    /// Of a box about its centre that holds it.
    #[inline]
    pub(crate) fn half_extents(self) -> Vec3A {
        self.header().half_extents
    }

    #[inline]
    pub(crate) fn inner_radius(self) -> f32 {
        self.header().inner_radius
    }

    #[inline]
    pub(crate) fn outer_radius(self) -> f32 {
        self.header().outer_radius
    }

    pub(super) fn gyration(self) -> Mat3 {
        let [Vec3 { x, y, z }, Vec3 { x: xy, y: xz, z: yz }] = self.header().gyration;
        Mat3::from_cols(Vec3::new(x, xy, xz), Vec3::new(xy, y, yz), Vec3::new(xz, yz, z))
    }

    #[inline]
    pub(crate) fn corner_count(self) -> usize {
        self.header().corner_count as usize
    }

    #[inline]
    pub(super) fn face_count(self) -> usize {
        self.header().face_count as usize
    }

    #[inline]
    fn corner_groups(self) -> impl Iterator<Item = Vec3x4> + use<'c> {
        let groups = self.0[HEADER_CELLS..sections(self.corner_count())[0]].as_chunks().0;
        groups.iter().map(|&[x, y, z]| Vec3x4 { x, y, z })
    }

    #[inline]
    fn plane_groups(self) -> impl Iterator<Item = Planes> + use<'c> {
        let cells = &self.0[sections(self.corner_count())[0]..];
        let groups = &cells.as_chunks::<4>().0[..self.face_count().div_ceil(4)];
        groups.iter().map(|&group| bytemuck::must_cast(group))
    }

    /// One lane of some cells in a row.
    #[inline]
    fn column(self, cell: usize, lane: usize) -> Vec3 {
        let numbers: &[f32] = bytemuck::must_cast_slice(&self.0[cell..cell + 3]);
        Vec3::new(numbers[lane % 4], numbers[4 + lane % 4], numbers[8 + lane % 4])
    }

    #[inline]
    pub(crate) fn corner(self, index: usize) -> Vec3 {
        self.column(HEADER_CELLS + index / 4 * 3, index)
    }

    pub(crate) fn corners(self) -> impl ExactSizeIterator<Item = Vec3> + Clone + use<'c> {
        (0..self.corner_count()).map(move |index| self.corner(index))
    }

    #[inline]
    pub(crate) fn normal(self, face: usize) -> Vec3 {
        self.column(sections(self.corner_count())[0] + face / 4 * 4, face)
    }

    /// The indices of a face's corners, anticlockwise.
    #[inline]
    pub(crate) fn outline(self, face: usize) -> &'c [u8] {
        let [_, outlines, ends, _] = sections(self.corner_count());
        let ends: &[u16] = bytemuck::must_cast_slice(&self.0[ends..]);
        &bytemuck::must_cast_slice(&self.0[outlines..])[ends[face].into()..ends[face + 1].into()]
    }

    /// The greatest `direction . x` over its corners, and a corner that has it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn furthest(self, direction: Vec3A) -> (f32, usize) {
        let direction = Vec3x4::spread(direction.lanes());
        greatest(self.corner_groups().map(|corners| corners.dot(&direction)))
    }

    /// The greatest height of a point above the plane of a face, and that face. The point is from the centre.
    #[inline]
    pub(crate) fn highest(self, point: Vec3A) -> (f32, usize) {
        let point = Vec3x4::spread(point.lanes());
        greatest(self.plane_groups().map(|it| it.normals.dot(&point) - it.distances))
    }

    /// The face whose normal is most like `direction`.
    #[inline]
    pub(crate) fn face_towards(self, direction: Vec3A) -> usize {
        let direction = Vec3x4::spread(direction.lanes());
        greatest(self.plane_groups().map(|planes| planes.normals.dot(&direction))).1
    }

    /// The face by which it touches what lies in a unit `direction`. That has the most of the furthest corners. The
    /// best aligned face nearly always does, but beside a sharp edge it may have none. Also gives a bit for each
    /// such corner that the face lacks.
    pub(crate) fn touching_face(self, direction: Vec3A) -> (usize, u64) {
        let ((height, furthest), along) =
            (self.furthest(direction), Vec3x4::spread(direction.lanes()));
        let least = Lanes::splat(height - NEARLY_FURTHEST);
        let is_near = |(corners, shift): (Vec3x4, u32)| {
            u64::from(least.le(corners.dot(&along)).bits()) << shift
        };
        let near = self.corner_groups().zip((0..).step_by(4)).map(is_near).fold(0, |a, b| a | b);
        let near = near & (u64::MAX >> (64 - self.corner_count()));
        let corners = |face| self.outline(face).iter().fold(0_u64, |all, it| all | 1 << it);
        let mut best = self.face_towards(direction);
        if near & !corners(best) == 0 {
            return (best, 0);
        }
        let mut best_score = (false, 0, f32::MIN);
        for (planes, first) in self.plane_groups().zip((0..).step_by(4)) {
            let cosines = planes.normals.dot(&along);
            for lane in set_bits(Lanes::ZERO.lt(cosines).bits()) {
                let face = (first + lane).min(self.face_count() - 1);
                let shared = corners(face) & near;
                let score =
                    (shared >> furthest & 1 == 1, shared.count_ones(), cosines.to_array()[lane]);
                if score > best_score {
                    (best, best_score) = (face, score);
                }
            }
        }
        (best, near & !corners(best))
    }
}

/// The greatest value in some groups of lanes, and the place of one that has it. That is never a copy in a spare lane,
/// since the first lane wins a tie.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn greatest(groups: impl Iterator<Item = Lanes>) -> (f32, usize) {
    // From here on a float's low bits count whole numbers, so they need no conversion.
    const WHOLE: f32 = (1 << 23) as f32;
    let mut here = Lanes::splat(WHOLE);
    let (mut best, mut found_in) = (Lanes::splat(f32::MIN), here);
    for values in groups {
        found_in = found_in.max(best.lt(values).select(here, Lanes::ZERO));
        (best, here) = (values.max(best), here + Lanes::splat(1.0));
    }
    let pairs = best.max(best.rotated());
    let most = pairs.max(pairs.rotated().rotated());
    let lane = most.le(best).bits().trailing_zeros() as usize % 4;
    (most.to_array()[0], usize::from(found_in.to_array()[lane].to_bits() as u8) * 4 + lane)
}

/// The centroid, and the inertia tensor of a kilogram about it. They are summed over the tetrahedra from one vertex
/// to each triangle. One with corners `0, a, b, c` has the second moments `V (aaᵀ + bbᵀ + ccᵀ + ssᵀ) / 20`, where
/// `s = a + b + c`.
fn moments(wrapping: &Wrapping<'_>) -> Option<(Vec3, [Vec3; 2])> {
    let origin = wrapping.position_of(0);
    let products = |Vec3D([x, y, z])| [Vec3D([x * x, y * y, z * z]), Vec3D([x * y, x * z, y * z])];
    let (mut volume, mut first, mut second) = (0.0, Vec3D::ZERO, [Vec3D::ZERO; 2]);
    for triangle in wrapping.triangles() {
        let [a, b, c] = triangle.map(|vertex| wrapping.position_of(vertex) - origin);
        let (weight, sum) = (a.cross(b).dot(c), a + b + c);
        (volume, first) = (volume + weight, first + sum * (weight / 4.0));
        for terms in [a, b, c, sum].map(products) {
            second = [0, 1].map(|row| second[row] + terms[row] * (weight / 20.0));
        }
    }
    let center = first * (1.0 / volume);
    let [Vec3D([xx, yy, zz]), mixed] =
        [0, 1].map(|row| second[row] * (1.0 / volume) - products(center)[row]);
    let gyration = [Vec3D([yy + zz, xx + zz, xx + yy]), -mixed].map(|it| it.narrow().flushed());
    let center = (origin + center).narrow().flushed();
    (volume > 0.0 && center.is_finite()).then_some((center, gyration))
}
