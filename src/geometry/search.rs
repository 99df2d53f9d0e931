//! Finds the level's colliders in a region, or along a path.
//!
//! A search is made from a position, and its region is given about that. So is all that it finds, which keeps
//! full precision however far from the world's origin that is.

use super::bvh::{self, Boxes, ChildRef, OverlapTest, SlabTest};
use super::packet::{Keep, Packet, for_each_entered};
use super::record::SolidRecord;
use super::region::CullTest;
use super::slot::cells;
use super::{
    Collider, Convex, DipTest, Level, LevelCache, LevelSlot, Region, Vantage, Zone, source,
};
use crate::math::{Mask, Position, Vec3};

/// Makes the test of a move against the planes of triangles, for the frame of a level or a chunk.
pub(super) type Dip<'d, const N: usize> = Option<&'d dyn Fn(Vantage) -> DipTest<N>>;

impl Level<'_> {
    /// Visits every collider in the layers of `mask` that may overlap `region`, in no set order.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn overlapping<const N: usize>(
        &self,
        (from, region): (Position, &Region<N>),
        mask: u32,
        visit: impl FnMut(&Collider<'_>),
    ) {
        self.search(None, (from, region), None::<fn(_) -> _>, mask, visit);
    }

    /// As [`Self::overlapping`], and it visits the same colliders. It is quicker if `cache` was last
    /// used nearby, in this level.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn overlapping_cached<const N: usize>(
        &self,
        cache: &mut LevelCache,
        (from, region): (Position, &Region<N>),
        mask: u32,
        visit: impl FnMut(&Collider<'_>),
    ) {
        self.search(Some(cache), (from, region), None::<fn(_) -> _>, mask, visit);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn search<const N: usize>(
        &self,
        cache: Option<&mut LevelCache>,
        (from, around): (Position, &Region<N>),
        dip: Option<impl Fn(Vantage) -> DipTest<N>>,
        mask: u32,
        mut visit: impl FnMut(&Collider<'_>),
    ) {
        let (slots, layout, vantage) = (self.slots(), &self.layout, self.vantage(from));
        let region = &vantage.place(around);
        let mut parents = cache.and_then(|cache| cache.parents(self, region));
        for plane in layout.planes(cells(slots)) {
            if plane.surface.layers & mask != 0 {
                visit(&self.plane_collider(plane, from));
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
            |solid| visit(&self.solid_collider(slots, solid, vantage)),
        );
        if layout.packet_root != ChildRef::NOTHING {
            let (cull, dip) = (CullTest::new(region), dip.as_ref().map(|dip| dip(vantage)));
            bvh::overlapping(
                slots,
                layout.packet_root,
                &test,
                parents.as_mut(),
                #[cfg_attr(not(target_os = "none"), inline(always))]
                |packet: &Packet| {
                    let is_near = packet.in_the_way(&cull, dip.as_ref());
                    if is_near.any() {
                        for lane in (is_near & test.reaches(&packet.boxes())).lanes() {
                            self.with_triangle(slots, (packet, lane), vantage, mask, &mut visit);
                        }
                    }
                },
            );
        }
        if self.has_extras {
            self.search_extras((from, *around), dip.as_ref().map(|it| it as _), mask, &mut visit);
        }
    }

    /// [`Self::search`] for height fields, the host's triangles and chunks. It takes a copy of the region, so
    /// that the caller's can stay in registers.
    #[inline(never)]
    fn search_extras<const N: usize>(
        &self,
        (from, around): (Position, Region<N>),
        dip: Dip<'_, N>,
        mask: u32,
        visit: &mut dyn FnMut(&Collider<'_>),
    ) {
        if let Some(chunks) = &self.chunks {
            chunks.overlapping((from, &around), |chunk| match chunk.level() {
                Some(level) => level.search(None, (from, &around), dip, mask, &mut *visit),
                None if mask != 0 => visit(&chunk.stand_in(from)),
                None => {}
            });
        }
        if self.layout.tile_root != ChildRef::NOTHING || self.source.is_some() {
            let vantage = self.vantage(from);
            let (region, dip) = (vantage.place(&around), dip.map(|dip| dip(vantage)));
            let (test, cull) = (OverlapTest::new(&region), CullTest::new(&region));
            let is_near = |packet: &Packet| {
                packet.in_the_way(&cull, dip.as_ref()) & test.reaches(&packet.boxes())
            };
            self.fields_overlapping((vantage, &region), (None, mask), &is_near, visit);
            if let Some(source) = self.source {
                source::overlapping(source, (vantage, region.bounds()), mask, &is_near, visit);
            }
        }
    }

    /// Visits every zone in the layers of `mask` that may overlap `region`, in no set order.
    pub(crate) fn zones_overlapping(
        &self,
        (from, region): (Position, &Region<0>),
        mask: u32,
        visit: &mut dyn FnMut(&Zone<'_>),
    ) {
        if let Some(chunks) = &self.chunks {
            return chunks.overlapping((from, region), |chunk| {
                chunk.level().inspect(|it| it.zones_overlapping((from, region), mask, visit));
            });
        }
        let (slots, vantage) = (self.slots(), self.vantage(from));
        let test = OverlapTest::new(&vantage.place(region));
        solids_overlapping(slots, self.layout.zone_root, &test, None, mask, |record| {
            let Collider { convex, surface, .. } = self.solid_collider(slots, record, vantage);
            let (convex, effect) = (convex.seen_from(vantage), record.effect());
            visit(&Zone { convex, effect, piece: surface.piece })
        });
    }

    /// Visits every collider in the layers of `mask` that `region` may meet, some perhaps twice.
    /// It leaves out the triangles whose planes the move of `dip` stays clear of. `visit` returns
    /// the fraction of the path that is still of interest.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn along<const N: usize>(
        &self,
        cache: &mut LevelCache,
        (from, region): (Position, &Region<N>),
        dip: impl Fn(Vantage) -> DipTest<N>,
        mask: u32,
        mut visit: impl FnMut(&Collider<'_>) -> f32,
    ) {
        if region.is_short() {
            self.search(Some(cache), (from, region), Some(dip), mask, |it| _ = visit(it));
        } else {
            let mut tests = PerFrame::NONE;
            let keep = |packet: &Packet, vantage: Vantage| {
                let (cull, dip) =
                    tests.get(vantage, || (CullTest::new(&vantage.place(region)), dip(vantage)));
                packet.in_the_way(cull, Some(dip))
            };
            self.cast((from, region), mask, keep, |collider, _| visit(collider));
        }
    }

    /// As [`Self::along`], with no triangle left out. `visit` is also given a fraction before which
    /// the region cannot meet the collider. The search passes over a collider once that is past the fraction of interest.
    /// So a hit that is never put earlier is found whatever the order of visiting.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn swept<const N: usize>(
        &self,
        (from, region): (Position, &Region<N>),
        mask: u32,
        mut visit: impl FnMut(&Collider<'_>, f32) -> f32,
    ) {
        if region.is_short() {
            return self.overlapping((from, region), mask, |collider| _ = visit(collider, 0.0));
        }
        let mut cull = PerFrame::NONE;
        let near = |packet: &Packet, vantage: Vantage| {
            packet.near(cull.get(vantage, || CullTest::new(&vantage.place(region))))
        };
        self.cast((from, region), mask, near, visit);
    }

    /// As [`Self::swept`], nearer colliders first, and of the triangles only those that `keep` does.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn cast<const N: usize>(
        &self,
        (from, region): (Position, &Region<N>),
        mask: u32,
        keep: impl FnMut(&Packet, Vantage) -> Mask,
        visit: impl FnMut(&Collider<'_>, f32) -> f32,
    ) {
        self.cast_until((from, region), (mask, 1.0), keep, visit);
    }

    /// `limit` is the fraction of interest. Returns what that has become.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn cast_until<const N: usize>(
        &self,
        (from, around): (Position, &Region<N>),
        (mask, mut limit): (u32, f32),
        mut keep: impl FnMut(&Packet, Vantage) -> Mask,
        mut visit: impl FnMut(&Collider<'_>, f32) -> f32,
    ) -> f32 {
        let (slots, layout, vantage) = (self.slots(), &self.layout, self.vantage(from));
        let test = SlabTest::new(&vantage.place(around));
        for plane in layout.planes(cells(slots)) {
            if plane.surface.layers & mask != 0 {
                limit = visit(&self.plane_collider(plane, from), 0.0);
            }
        }
        if layout.solid_root != ChildRef::NOTHING {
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
                        *limit = visit(&self.solid_collider(slots, solid, vantage), enter);
                    }
                },
            );
        }
        bvh::along(slots, layout.packet_root, &test, &mut limit, |packet: &Packet, _, limit| {
            for_each_entered(
                (packet, keep(packet, vantage)),
                &test,
                limit,
                |lane, enter, limit| {
                    self.with_triangle(slots, (packet, lane), vantage, mask, |collider| {
                        *limit = visit(collider, enter);
                    });
                },
            );
        });
        if self.has_extras {
            limit = self.cast_at_extras((from, *around), (mask, limit), &mut keep, &mut visit);
        }
        limit
    }

    /// [`Self::cast_until`] for height fields, the host's triangles and chunks.
    #[inline(never)]
    fn cast_at_extras<const N: usize>(
        &self,
        (from, around): (Position, Region<N>),
        (mask, mut limit): (u32, f32),
        keep: Keep<'_>,
        visit: &mut dyn FnMut(&Collider<'_>, f32) -> f32,
    ) -> f32 {
        if let Some(chunks) = &self.chunks {
            chunks.along((from, &around), &mut limit, |chunk, limit| match chunk.level() {
                Some(level) => {
                    *limit =
                        level.cast_until((from, &around), (mask, *limit), &mut *keep, &mut *visit)
                }
                None if mask != 0 => *limit = visit(&chunk.stand_in(from), 0.0),
                None => {}
            });
        }
        let vantage = self.vantage(from);
        let region = vantage.place(&around);
        self.fields_along((vantage, &region), (mask, &mut limit), keep, visit);
        if let Some(source) = self.source {
            source::along(source, (vantage, &region), (mask, &mut limit), keep, visit);
        }
        limit
    }

    /// Whether one box in the layers of `mask` stands across all the `lines`, each given by its ends.
    pub(crate) fn has_box_across(&self, lines: &[[Position; 2]; 4], mask: u32) -> bool {
        let ([origin, end], mut is_found) = (lines[0], false);
        let line = Region::along(Vec3::ZERO, end - origin, 0.0);
        if let Some(chunks) = &self.chunks {
            chunks.along((origin, &line), &mut 1.0, |chunk, limit| {
                if chunk.level().is_some_and(|level| level.has_box_across(lines, mask)) {
                    (is_found, *limit) = (true, -1.0);
                }
            });
            return is_found;
        }
        let (slots, vantage) = (self.slots(), self.vantage(origin));
        let visit = |solid: &SolidRecord, _, limit: &mut f32| {
            if solid.surface.layers & mask != 0
                && let Convex::Solid(solid) = self.solid_collider(slots, solid, vantage).convex()
                && lines.iter().all(|&[from, to]| solid.has_core_across(from - origin, to - origin))
            {
                (is_found, *limit) = (true, -1.0);
            }
        };
        let test = SlabTest::new(&vantage.place(&line));
        bvh::along(slots, self.layout.solid_root, &test, &mut 1.0, visit);
        is_found
    }

    /// Visits one triangle of a packet, if it is in the layers of `mask`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn with_triangle(
        &self,
        slots: &[LevelSlot],
        (packet, lane): (&Packet, usize),
        vantage: Vantage,
        mask: u32,
        visit: impl FnOnce(&Collider<'_>),
    ) {
        let (mesh, triangle) = self.layout.look_up(cells(slots), packet.tags[lane]);
        if mesh.surface.layers & mask != 0 {
            let (convex, surface) =
                (Convex::Triangle(packet.triangle(lane)), mesh.surface.of(self.first_piece));
            visit(&Collider { convex, vantage, surface, triangle });
        }
    }
}

/// Tests that are made when they are first needed, and again for each chunk's frame.
struct PerFrame<T>(Option<(Vec3, Vec3, T)>);

impl<T> PerFrame<T> {
    const NONE: Self = Self(None);

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn get(&mut self, Vantage { nearest, rest }: Vantage, make: impl FnOnce() -> T) -> &T {
        self.0.take_if(|(old_nearest, old_rest, _)| (*old_nearest, *old_rest) != (nearest, rest));
        &self.0.get_or_insert_with(|| (nearest, rest, make())).2
    }
}

/// Visits the solids or zones under `root` that are in the layers of `mask`, and that `test` reaches.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn solids_overlapping(
    slots: &[LevelSlot],
    root: ChildRef,
    test: &OverlapTest,
    parents: Option<&mut bvh::Parents>,
    mask: u32,
    mut visit: impl FnMut(&SolidRecord),
) {
    if root == ChildRef::NOTHING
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
