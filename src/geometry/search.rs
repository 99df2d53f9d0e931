//! Finds the level's colliders in a region, or along a path.

use super::bvh::{self, Boxes, Link, OverlapTest, Parents, SlabTest};
use super::packet::Packet;
use super::record::SolidRecord;
use super::region::CullTest;
use super::slot::cells;
use super::{
    Aabb, Collider, Convex, DipTest, Level, LevelCache, LevelSlot, Region, TriangleSink,
    TriangleSource, Zone,
};
use crate::math::{Mask, Position, ceil, clamp};

/// A long path asks a [`TriangleSource`] for boxes of about this length, in metres, one at a time.
const SOURCE_STRIDE: f32 = 8.0;
const MAX_SOURCE_STRIDES: f32 = 256.0;
/// Those boxes grow by this much, in metres, so that rounding leaves no gap between them.
const SOURCE_PADDING: f32 = 0.125;

impl Level<'_> {
    /// Visits every collider in the layers of `mask` that may overlap `region`, in no set order.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn overlapping<const N: usize>(
        &self,
        region: &Region<N>,
        mask: u32,
        visit: impl FnMut(&Collider<'_>),
    ) {
        self.search(None, (region, None), mask, visit);
    }

    /// As [`Self::overlapping`], and it visits the same colliders. It is quicker if `cache` was last
    /// used nearby, in this level.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn overlapping_cached<const N: usize>(
        &self,
        cache: &mut LevelCache,
        region: &Region<N>,
        mask: u32,
        visit: impl FnMut(&Collider<'_>),
    ) {
        self.search(cache.parents(self, region), (region, None), mask, visit);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn search<const N: usize>(
        &self,
        mut parents: Option<Parents>,
        (region, dip): (&Region<N>, Option<&DipTest<N>>),
        mask: u32,
        mut visit: impl FnMut(&Collider<'_>),
    ) {
        let (slots, layout) = (self.slots(), &self.layout);
        for plane in layout.planes(cells(slots)) {
            if plane.surface.layers & mask != 0 {
                visit(&plane.collider());
            }
        }
        let test = OverlapTest::new(region);
        solids_overlapping(
            slots,
            layout.solid_root,
            &test,
            parents.as_mut(),
            mask,
            #[cfg_attr(not(target_os = "none"), inline(always))]
            |solid| visit(&solid.collider(cells(slots))),
        );
        if layout.packet_root != Link::NOTHING {
            let cull = CullTest::new(region);
            bvh::overlapping(
                slots,
                layout.packet_root,
                &test,
                parents.as_mut(),
                #[cfg_attr(not(target_os = "none"), inline(always))]
                |packet: &Packet| {
                    let is_near = packet.in_the_way(&cull, dip);
                    if is_near.any() {
                        for lane in (is_near & test.reaches(&packet.boxes())).lanes() {
                            self.with_triangle(slots, packet, lane, mask, &mut visit);
                        }
                    }
                },
            );
        }
        if let Some(source) = self.source {
            ask(source, (*region, dip), mask, &mut visit);
        }
    }

    /// Visits every zone in the layers of `mask` that may overlap `region`, in no set order.
    pub(crate) fn zones_overlapping(
        &self,
        region: &Region<0>,
        mask: u32,
        mut visit: impl FnMut(&Zone<'_>),
    ) {
        let (root, test) = (self.layout.zone_root, OverlapTest::new(region));
        solids_overlapping(self.slots(), root, &test, None, mask, |zone| {
            visit(&zone.zone(cells(self.slots())))
        });
    }

    /// Visits every collider in the layers of `mask` that `region` may meet, some perhaps twice.
    /// It leaves out the triangles whose planes the move of `dip` stays clear of. `visit` returns
    /// the fraction of the path that is still of interest.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn along<const N: usize>(
        &self,
        cache: &mut LevelCache,
        (region, dip): (&Region<N>, impl FnOnce() -> DipTest<N>),
        mask: u32,
        mut visit: impl FnMut(&Collider<'_>) -> f32,
    ) {
        let has_triangles = self.layout.packet_root != Link::NOTHING || self.source.is_some();
        let dip = has_triangles.then(dip);
        if region.is_short() {
            let parents = cache.parents(self, region);
            self.search(parents, (region, dip.as_ref()), mask, |collider| _ = visit(collider));
        } else {
            let cull = CullTest::new(region);
            let keep = |packet: &Packet| packet.in_the_way(&cull, dip.as_ref());
            self.cast(region, mask, keep, |collider, _| visit(collider));
        }
    }

    /// As [`Self::along`], with no triangle left out. `visit` is also given a fraction before which
    /// the region cannot meet the collider. The search passes over a collider once that is past the fraction of interest.
    /// So a hit that is never put earlier is found whatever the order of visiting.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn swept<const N: usize>(
        &self,
        region: &Region<N>,
        mask: u32,
        mut visit: impl FnMut(&Collider<'_>, f32) -> f32,
    ) {
        if region.is_short() {
            return self.overlapping(region, mask, |collider| _ = visit(collider, 0.0));
        }
        let mut cull = None;
        let near = |packet: &Packet| packet.near(cull.get_or_insert_with(|| CullTest::new(region)));
        self.cast(region, mask, near, visit);
    }

    /// As [`Self::swept`], nearer colliders first, and of the triangles only those that `keep` does.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn cast<const N: usize>(
        &self,
        region: &Region<N>,
        mask: u32,
        mut keep: impl FnMut(&Packet) -> Mask,
        mut visit: impl FnMut(&Collider<'_>, f32) -> f32,
    ) {
        let (slots, layout) = (self.slots(), &self.layout);
        let (test, mut limit) = (SlabTest::new(region), 1.0);
        for plane in layout.planes(cells(slots)) {
            if plane.surface.layers & mask != 0 {
                limit = visit(&plane.collider(), 0.0);
            }
        }
        if layout.solid_root != Link::NOTHING {
            let is_lone = layout.solid_root.leaf::<SolidRecord>(slots).is_some();
            bvh::along(
                slots,
                layout.solid_root,
                &test,
                &mut limit,
                |solid: &SolidRecord, mut enter, limit| {
                    if is_lone {
                        let (fractions, is_entered) = test.enters(&own_box(solid), *limit);
                        if !is_entered.any() {
                            return;
                        }
                        enter = fractions.to_array()[0];
                    }
                    if solid.surface.layers & mask != 0 {
                        *limit = visit(&solid.collider(cells(slots)), enter);
                    }
                },
            );
        }
        bvh::along(slots, layout.packet_root, &test, &mut limit, |packet: &Packet, _, limit| {
            let is_kept = keep(packet);
            if is_kept.any() {
                let (enter, is_entered) = test.enters(&packet.boxes().padded(), *limit);
                for lane in (is_kept & is_entered).lanes() {
                    let enter = enter.to_array()[lane];
                    if enter <= *limit {
                        self.with_triangle(slots, packet, lane, mask, |collider| {
                            *limit = visit(collider, enter);
                        });
                    }
                }
            }
        });
        if let Some(source) = self.source {
            ask_along(source, *region, mask, limit, &mut keep, &mut visit);
        }
    }

    /// Whether one box in the layers of `mask` stands across all the `lines`, each given by its ends.
    pub(crate) fn has_box_across(&self, lines: &[[Position; 2]; 4], mask: u32) -> bool {
        let ([origin, end], mut is_found) = (lines[0], false);
        let test = SlabTest::new(&Region::along(origin.to_vec3(), end - origin, 0.0));
        let visit = |solid: &SolidRecord, _, limit: &mut f32| {
            if solid.surface.layers & mask != 0
                && let Convex::Solid(solid) =
                    solid.collider(cells(self.slots())).convex.seen_from(origin)
                && lines.iter().all(|&[from, to]| solid.has_core_across(from - origin, to - origin))
            {
                (is_found, *limit) = (true, -1.0);
            }
        };
        bvh::along(self.slots(), self.layout.solid_root, &test, &mut 1.0, visit);
        is_found
    }

    /// Visits one triangle of a packet, if it is in the layers of `mask`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn with_triangle(
        &self,
        slots: &[LevelSlot],
        packet: &Packet,
        lane: usize,
        mask: u32,
        visit: impl FnOnce(&Collider<'_>),
    ) {
        let (mesh, index) = self.layout.look_up(cells(slots), packet.tags[lane]);
        if mesh.surface.layers & mask != 0 {
            visit(&mesh.surface.collider(Convex::Triangle(packet.triangle(lane)), index));
        }
    }
}

/// Visits the solids or zones under `root` that are in the layers of `mask`, and that `test` reaches.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn solids_overlapping(
    slots: &[LevelSlot],
    root: Link,
    test: &OverlapTest,
    parents: Option<&mut Parents>,
    mask: u32,
    mut visit: impl FnMut(&SolidRecord),
) {
    if root == Link::NOTHING
        || root.leaf(slots).is_some_and(|lone| !test.reaches(&own_box(lone)).any())
    {
        return;
    }
    bvh::overlapping(
        slots,
        root,
        test,
        parents,
        #[cfg_attr(not(target_os = "none"), inline(always))]
        |solid: &SolidRecord| {
            if solid.surface.layers & mask != 0 {
                visit(solid);
            }
        },
    );
}

/// A solid's box in every lane. A tree of one solid has no node to hold it.
#[inline(never)]
pub(super) fn own_box(solid: &SolidRecord) -> Boxes {
    Boxes::new([solid.bounds(); 4])
}

/// Asks the host for its triangles in `bounds`. Each comes in every lane of a packet as well, so
/// that it can be put to the tests that it would meet in the tree.
fn host_triangles(
    source: &dyn TriangleSource,
    bounds: Aabb,
    mask: u32,
    mut visit: impl FnMut(&Packet, &Collider<'_>),
) {
    let visit = &mut |collider: &Collider<'_>| {
        if let Convex::Triangle(triangle) = &collider.convex {
            visit(&Packet::new([triangle.corners(); 4], [0; 4]), collider);
        }
    };
    source.triangles(&bounds, &mut TriangleSink { bounds, mask, visit });
}

/// [`Level::overlapping`] for the host's triangles. It takes a copy of the region, so that the
/// caller's can stay in registers.
#[inline(never)]
pub(super) fn ask<const N: usize>(
    source: &dyn TriangleSource,
    (region, dip): (Region<N>, Option<&DipTest<N>>),
    mask: u32,
    visit: &mut dyn FnMut(&Collider<'_>),
) {
    let (test, cull) = (OverlapTest::new(&region), CullTest::new(&region));
    host_triangles(source, region.bounds(), mask, |packet, collider| {
        if (packet.in_the_way(&cull, dip) & test.reaches(&packet.boxes())).any() {
            visit(collider);
        }
    });
}

/// [`Level::cast`] for the host's triangles.
#[inline(never)]
fn ask_along<const N: usize>(
    source: &dyn TriangleSource,
    region: Region<N>,
    mask: u32,
    mut limit: f32,
    keep: &mut dyn FnMut(&Packet) -> Mask,
    visit: &mut dyn FnMut(&Collider<'_>, f32) -> f32,
) {
    let (origin, path, reach) = (region.origin, region.path, region.reach());
    let test = SlabTest::new(&region);
    let strides = clamp(ceil(path.length() / SOURCE_STRIDE), 1.0, MAX_SOURCE_STRIDES);
    let fraction = |stride: u32| stride as f32 / strides;
    for stride in 0..strides as u32 {
        if fraction(stride) > limit {
            return;
        }
        let [from, to] = [stride, stride + 1].map(|end| origin + path * fraction(end));
        let line = Aabb::between(from, to).grown(SOURCE_PADDING);
        let bounds = Aabb::new(line.min - reach, line.max + reach);
        host_triangles(source, bounds, mask, |packet, collider| {
            let (enter, is_entered) = test.enters(&packet.boxes().padded(), limit);
            if is_entered.any() && keep(packet).any() {
                limit = visit(collider, enter.to_array()[0]);
            }
        });
    }
}
