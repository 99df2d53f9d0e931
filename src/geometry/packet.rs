//! Four triangles, one to a lane: a leaf of the tree, whose triangles are culled all at once.

use bytemuck::{Pod, Zeroable};

use super::bvh::{Boxes, SlabTest};
use super::region::CullTest;
use super::triangle::{RayFrame, Triangle};
use super::{DipTest, FAR, Vantage};
use crate::math::{Lanes, Mask, Vec3, Vec3x4};

/// A triangle whose circumcircle is wider than the root of this, in metres, is culled by its box
/// alone. Rounding moves a triangle's plane by about 3e-7 of that width, which must stay well
/// within a search's padding.
const MAX_CULLED_DIAMETER_SQUARED: f32 = 4e4;
/// So is a speck, whose products would underflow. This is in m⁶, as the product of squared edges is.
const LEAST_CULLED_SIZE: f32 = 1e-12;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Packet {
    /// The first, second and third corners, as [`Triangle::ordered`] gives them.
    corners: [Vec3x4; 3],
    /// Which triangle of which mesh is in each lane.
    pub(super) tags: [u32; 4],
}

impl Packet {
    pub(super) const LANES: usize = 4;
    /// The corners of a spare lane, which no search reaches.
    pub(super) const NO_TRIANGLE: [Vec3; 3] = [Vec3::splat(FAR); 3];

    #[inline]
    pub(super) fn new(triangles: [[Vec3; 3]; 4], tags: [u32; 4]) -> Self {
        let [a, b, c, d] = triangles;
        let corner = |i: usize| Vec3x4::new([a[i], b[i], c[i], d[i]]);
        Self { corners: [corner(0), corner(1), corner(2)], tags }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn triangle(&self, lane: usize) -> Triangle {
        let [a, b, c] = self.corners(lane);
        Triangle::of_ordered(a, b, c)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn corners(&self, lane: usize) -> [Vec3; 3] {
        // As plain floats they load straight from memory. A lane of a vector goes by way of the stack.
        let [a, b, c]: &[[[f32; 4]; 3]; 3] = bytemuck::must_cast_ref(&self.corners);
        let corner = |[x, y, z]: &[[f32; 4]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        [corner(a), corner(b), corner(c)]
    }

    /// Whether every coordinate is finite and at most `limit` in size.
    #[inline]
    pub(super) fn is_within(&self, limit: f32) -> bool {
        let is_within = |lanes: Lanes| lanes.abs().le(Lanes::splat(limit));
        let [a, b, c] = self.corners.map(|it| is_within(it.x) & is_within(it.y) & is_within(it.z));
        (a & b & c).all()
    }

    /// The triangles whose area is beyond all doubt from rounding. The others may still have some.
    #[inline]
    pub(super) fn clearly_has_area(&self) -> Mask {
        let [a, b, c] = self.corners;
        let (bc, ca) = (c - b, a - c);
        let normal = bc.cross(&ca);
        let doubt = bc.dot(&bc) * ca.dot(&ca) * Lanes::splat(1e-8) + Lanes::splat(1e-16);
        doubt.lt(normal.dot(&normal))
    }

    /// The tightest box around each triangle.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn boxes(&self) -> Boxes {
        let [a, b, c] = &self.corners;
        let least = |a: Lanes, b, c| a.min(b).min(c);
        let min =
            Vec3x4 { x: least(a.x, b.x, c.x), y: least(a.y, b.y, c.y), z: least(a.z, b.z, c.z) };
        Boxes([min, a.max(b).max(c)])
    }

    /// The triangles that a region may touch, by their planes and edges.
    ///
    /// The gap across a triangle's plane and the gap outward from one of its edges are at right
    /// angles, so the sum of their squares is a lower bound on the squared distance. With `n` the
    /// normal and `e` the edge, neither of unit length, those gaps are `g / |n|` and `h / (|n| |e|)`,
    /// and the region is clear if `h² > (r² n² - g²) e²`. That takes no root and no division.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn near<const N: usize>(&self, region: &CullTest<N>) -> Mask {
        let [a, b, c] = self.corners;
        // The two shorter edges meet at `c`, and their cross product cancels least.
        let (bc, ca, from_c) = (c - b, a - c, region.center - c);
        let normal = bc.cross(&ca);
        let normal_squared = normal.dot(&normal);
        // How far a vector goes across the plane, and outward from each edge: (e × n)·v = e·(n × v).
        // The edges sum to zero, which gives the third.
        let project = |vector: &Vec3x4| {
            let turned = normal.cross(vector);
            let (past_bc, past_ca) = (bc.dot(&turned), ca.dot(&turned));
            [normal.dot(vector), past_bc, past_ca, past_bc + past_ca]
        };
        let [height, past_bc, past_ca, within_ab] = project(&from_c);
        let mut gaps = [height.abs(), past_bc, past_ca, Lanes::ZERO - normal_squared - within_ab];
        let mut narrow = |half_axis: &Vec3x4| {
            for (gap, reach) in gaps.iter_mut().zip(project(half_axis)) {
                *gap -= reach.abs();
            }
        };
        narrow(&region.half_path);
        region.half_axes.iter().flatten().for_each(narrow);

        let squared = |gap: Lanes| gap.max(Lanes::ZERO) * gap;
        let room = region.radius_squared * normal_squared - squared(gaps[0]);
        let lengths = self.squared_edges();
        let reaches = |edge: usize| squared(gaps[edge + 1]).le(room * lengths[edge]);
        (reaches(0) & reaches(1) & reaches(2)) | is_coarse(lengths, normal_squared)
    }

    /// Those of [`Self::near`] whose planes a move may also dip into, if there is a test for that.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn in_the_way<const N: usize>(
        &self,
        region: &CullTest<N>,
        dip: Option<&DipTest<N>>,
    ) -> Mask {
        let Some(dip) = dip else { return self.near(region) };
        let [a, b, c] = self.corners;
        let normal = (c - b).cross(&(a - c));
        let dips = dip.reaches(&c, &normal) | is_coarse(self.squared_edges(), normal.dot(&normal));
        if dips.any() { dips & self.near(region) } else { dips }
    }

    /// The squared lengths of the edges opposite each corner.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn squared_edges(&self) -> [Lanes; 3] {
        let [a, b, c] = self.corners;
        let (bc, ca, ab) = (c - b, a - c, b - a);
        [bc.dot(&bc), ca.dot(&ca), ab.dot(&ab)]
    }

    /// The triangles that a ray's line may cross. It rounds as [`Triangle::cross_ray`] does, so it
    /// leaves out none that that would hit.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn across(&self, ray: &RayFrame, start: Vantage) -> Mask {
        let [a, b, c] = &self.corners;
        let project = |corners| ray.project(&start.see(corners));
        let (a, b, c) = (project(a), project(b), project(c));
        let area = |from: [Lanes; 2], to: [Lanes; 2]| from[0] * to[1] - from[1] * to[0];
        let (ab, bc, ca) = (area(a, b), area(b, c), area(c, a));
        Lanes::ZERO.le(ab.min(bc).min(ca)) | ab.max(bc).max(ca).le(Lanes::ZERO)
    }
}

/// The triangles whose planes are too uncertain in `f32` to cull by.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn is_coarse(squared_edges: [Lanes; 3], normal_squared: Lanes) -> Mask {
    // The circumcircle's diameter is the product of the edges over |n|.
    let [a, b, c] = squared_edges;
    let size = a * b * c + Lanes::splat(LEAST_CULLED_SIZE);
    (Lanes::splat(MAX_CULLED_DIAMETER_SQUARED) * normal_squared).le(size)
}

/// Chooses among four triangles.
pub(super) type Keep<'k> = &'k mut dyn FnMut(&Packet, Vantage) -> Mask;

/// Visits each of a packet's triangles that `is_kept`, and whose box a path enters by `limit`: its lane, and the
/// fraction at which that is.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn for_each_entered(
    (packet, is_kept): (&Packet, Mask),
    test: &SlabTest,
    limit: &mut f32,
    mut visit: impl FnMut(usize, f32, &mut f32),
) {
    if is_kept.any() {
        let (enter, is_entered) = test.enters(&packet.boxes().padded(), *limit);
        for lane in (is_kept & is_entered).lanes() {
            let enter = enter.to_array()[lane];
            if enter <= *limit {
                visit(lane, enter, limit);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Region;
    use crate::math::Rng;

    #[test]
    fn a_triangle_is_never_clear_of_a_region_that_holds_one_of_its_points() {
        let mut rng = Rng::new(2);
        let (mut tried, mut clear_of_smaller) = (0, 0);
        for case in 0..30_000 {
            let place = rng.direction() * [1.0, 5e3, 9e5][case % 3];
            let sizes = [[1.0, 1.0], [60.0, 1e-3], [0.01, 0.01], [5e3, 5e3], [90.0, 70.0]];
            let [u, v] = sizes[case % 5].map(|size| rng.direction() * size);
            let corners = [place, place + u, place + v];
            let Some(triangle) = Triangle::new(corners) else { continue };
            let packet = Packet::new([triangle.corners(); 4], [0; 4]);

            // Each region just reaches a point of the triangle, from the far end of its path.
            let (path, radius) = (rng.direction() * rng.unit(), rng.range(0.0, 2.0));
            let half_axes = [(); 3].map(|()| rng.direction() * rng.range(0.0, 0.2));
            let tip = half_axes.iter().fold(path + rng.direction() * radius, |sum, &it| sum + it);
            let [from, to] = [0, 1].map(|next| corners[(case / 15 + next) % 3]);
            let origin = from.lerp(to, if case % 2 == 0 { 0.0 } else { rng.unit() }) - tip;
            let region = Region { origin, path, half_axes, radius };
            assert!(packet.near(&CullTest::new(&region)).all(), "{corners:?} {region:?}");
            tried += 1;
            clear_of_smaller +=
                u32::from(!packet.near(&CullTest::new(&Region::around(origin, 0.0))).any());
        }
        assert!(clear_of_smaller > tried / 2, "only {clear_of_smaller} of {tried} are passed over");
    }
}
