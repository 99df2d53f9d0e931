//! Finds the level's colliders in a region, or along a path.

use super::bvh::{self, Boxes, Kind, Link, OverlapTest, SlabTest};
use super::packet::Packet;
use super::record::SolidRecord;
use super::region::CullTest;
use super::slot::{Cell, record};
use super::{Aabb, Collider, Convex, Level, Region, TriangleSink, TriangleSource, Zone};
use crate::math::{Mask, ceil, clamp};

/// A long path asks a [`TriangleSource`] for boxes of about this length, in metres, one at a time.
const SOURCE_STRIDE: f32 = 8.0;
const MAX_SOURCE_STRIDES: f32 = 256.0;
/// Those boxes grow by this much, in metres, so that rounding leaves no gap between them.
const SOURCE_PADDING: f32 = 0.125;

impl Level<'_> {
    /// Visits every collider in the layers of `mask` that may overlap `region`, in no set order.
    #[inline(always)]
    pub(crate) fn overlapping<const N: usize>(
        &self,
        region: &Region<N>,
        mask: u32,
        mut visit: impl FnMut(&Collider),
    ) {
        let cells = self.cells();
        for plane in self.layout.planes(cells) {
            if plane.surface.layers & mask != 0 {
                visit(&plane.collider());
            }
        }
        let (test, mut cull) = (OverlapTest::new(region), None);
        for root in self.layout.roots {
            if root == Link::NOTHING || misses_lone_solid(cells, root, &test) {
                continue;
            }
            bvh::overlapping(
                cells,
                root,
                &test,
                #[inline(always)]
                |leaf| match leaf.kind() {
                    Kind::Packet => {
                        let packet: &Packet = record(cells, leaf.cell());
                        let cull = cull.get_or_insert_with(|| CullTest::new(region));
                        for lane in overlapped(packet, &test, cull).lanes() {
                            self.with_triangle(cells, packet, lane, mask, &mut visit);
                        }
                    }
                    Kind::Solid => {
                        let solid: &SolidRecord = record(cells, leaf.cell());
                        if solid.surface.layers & mask != 0 {
                            visit(&solid.collider());
                        }
                    }
                    Kind::Node | Kind::Nothing => {}
                },
            );
        }
        if let Some(source) = self.source {
            ask(source, region, mask, &mut visit);
        }
    }

    /// Visits every zone in the layers of `mask` that may overlap `region`, in no set order.
    pub(crate) fn zones_overlapping(
        &self,
        region: &Region<0>,
        mask: u32,
        mut visit: impl FnMut(&Zone),
    ) {
        let (cells, root, test) = (self.cells(), self.layout.zone_root, OverlapTest::new(region));
        if misses_lone_solid(cells, root, &test) {
            return;
        }
        bvh::overlapping(cells, root, &test, |leaf| {
            if leaf.kind() == Kind::Solid {
                let zone: &SolidRecord = record(cells, leaf.cell());
                if zone.surface.layers & mask != 0 {
                    visit(&zone.zone());
                }
            }
        });
    }

    /// Visits every collider in the layers of `mask` that `region` may meet, some perhaps twice.
    /// `visit` returns the fraction of the path that is still of interest.
    #[inline]
    pub(crate) fn along<const N: usize>(
        &self,
        region: &Region<N>,
        mask: u32,
        mut visit: impl FnMut(&Collider) -> f32,
    ) {
        self.swept(region, mask, |collider, _| visit(collider));
    }

    /// As [`Self::along`], and `visit` is also given a fraction before which the region cannot meet
    /// the collider. The search passes over a collider once that is past the fraction of interest.
    /// So a hit that is never put earlier is found whatever the order of visiting.
    #[inline(always)]
    pub(super) fn swept<const N: usize>(
        &self,
        region: &Region<N>,
        mask: u32,
        mut visit: impl FnMut(&Collider, f32) -> f32,
    ) {
        if region.is_short() {
            return self.overlapping(region, mask, |collider| _ = visit(collider, 0.0));
        }
        let mut cull = None;
        let near = |packet: &Packet| packet.near(cull.get_or_insert_with(|| CullTest::new(region)));
        self.cast(region, mask, near, visit);
    }

    /// As [`Self::swept`], nearer colliders first, and of the triangles only those that `keep` does.
    #[inline(always)]
    pub(super) fn cast<const N: usize>(
        &self,
        region: &Region<N>,
        mask: u32,
        mut keep: impl FnMut(&Packet) -> Mask,
        mut visit: impl FnMut(&Collider, f32) -> f32,
    ) {
        let (cells, test, mut limit) = (self.cells(), SlabTest::new(region), 1.0);
        for plane in self.layout.planes(cells) {
            if plane.surface.layers & mask != 0 {
                limit = visit(&plane.collider(), 0.0);
            }
        }
        for root in self.layout.roots.into_iter().filter(|&root| root != Link::NOTHING) {
            bvh::along(cells, root, &test, &mut limit, |leaf, mut enter, limit| {
                match leaf.kind() {
                    Kind::Packet => {
                        let packet: &Packet = record(cells, leaf.cell());
                        let is_kept = keep(packet);
                        if !is_kept.any() {
                            return;
                        }
                        let (enter, is_entered) = test.enters(&packet.boxes().padded(), *limit);
                        for lane in (is_kept & is_entered).lanes() {
                            self.with_triangle(cells, packet, lane, mask, |collider| {
                                *limit = visit(collider, enter.to_array()[lane]);
                            });
                        }
                    }
                    Kind::Solid => {
                        let solid: &SolidRecord = record(cells, leaf.cell());
                        if leaf == root {
                            let (fractions, is_entered) = test.enters(&own_box(solid), *limit);
                            if !is_entered.any() {
                                return;
                            }
                            enter = fractions.to_array()[0];
                        }
                        if solid.surface.layers & mask != 0 {
                            *limit = visit(&solid.collider(), enter);
                        }
                    }
                    Kind::Node | Kind::Nothing => {}
                }
            });
        }
        if let Some(source) = self.source {
            ask_along(source, region, mask, limit, &mut keep, &mut visit);
        }
    }

    /// Visits one triangle of a packet, if it is in the layers of `mask`.
    #[inline(always)]
    fn with_triangle(
        &self,
        cells: &[Cell],
        packet: &Packet,
        lane: usize,
        mask: u32,
        visit: impl FnOnce(&Collider),
    ) {
        let (mesh, index) = self.layout.look_up(cells, packet.tags[lane]);
        if mesh.surface.layers & mask != 0 {
            visit(&mesh.surface.collider(Convex::Triangle(packet.triangle(lane)), index));
        }
    }
}

/// The triangles of a packet that a region may overlap.
#[inline(always)]
fn overlapped<const N: usize>(packet: &Packet, test: &OverlapTest, cull: &CullTest<N>) -> Mask {
    packet.near(cull) & test.reaches(&packet.boxes())
}

/// A tree of one solid has no node to hold its box, so it is tested here.
#[inline(always)]
fn misses_lone_solid(cells: &[Cell], root: Link, test: &OverlapTest) -> bool {
    root.kind() == Kind::Solid && !test.reaches(&own_box(record(cells, root.cell()))).any()
}

#[inline(never)]
fn own_box(solid: &SolidRecord) -> Boxes {
    Boxes::new([solid.bounds(); 4])
}

/// Asks the host for its triangles in `bounds`. Each comes in every lane of a packet as well, so
/// that it can be put to the tests that it would meet in the tree.
fn host_triangles(
    source: &dyn TriangleSource,
    bounds: Aabb,
    mask: u32,
    mut visit: impl FnMut(&Packet, &Collider),
) {
    let visit = &mut |collider: &Collider| {
        if let Convex::Triangle(triangle) = &collider.convex {
            visit(&Packet::new([triangle.corners(); 4], [0; 4]), collider);
        }
    };
    source.triangles(&bounds, &mut TriangleSink { bounds, mask, visit });
}

/// [`Level::overlapping`] for the host's triangles.
#[inline(never)]
fn ask<const N: usize>(
    source: &dyn TriangleSource,
    region: &Region<N>,
    mask: u32,
    visit: &mut dyn FnMut(&Collider),
) {
    let (test, cull) = (OverlapTest::new(region), CullTest::new(region));
    host_triangles(
        source,
        region.core_bounds().grown(region.padded_radius()),
        mask,
        |packet, collider| {
            if overlapped(packet, &test, &cull).any() {
                visit(collider);
            }
        },
    );
}

/// [`Level::cast`] for the host's triangles.
#[inline(never)]
fn ask_along<const N: usize>(
    source: &dyn TriangleSource,
    region: &Region<N>,
    mask: u32,
    mut limit: f32,
    keep: &mut dyn FnMut(&Packet) -> Mask,
    visit: &mut dyn FnMut(&Collider, f32) -> f32,
) {
    let (origin, path, reach) = (region.origin, region.path, region.reach());
    let test = SlabTest::new(region);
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
