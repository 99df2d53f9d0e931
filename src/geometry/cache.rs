//! What one body remembers of its last search of the level.

use super::bvh::{OverlapTest, Parents};
use super::region::greatest;
use super::{Level, Region};
use crate::math::{Lanes, Vec3, clamp};

/// The cube is larger than the region by from the first to the second of these times its size.
const LEAST_MARGIN: f32 = 0.5;
const MOST_MARGIN: f32 = 8.0;
/// The margin doubles after a cube that held no more nodes than this, and halves after a crowded one.
const FEW_NODES: u32 = 2;
/// The cube leads a moving region by at most this share of the margin.
const LEAD: f32 = 0.75;
/// It would lead by this many paths, if the margin allowed.
const LEAD_PATHS: f32 = 16.0;
/// In place of the nodes, when there are too many to hold. No list of nodes has the top bit set.
const CROWDED: [u64; 2] = [u64::MAX; 2];

/// A cube, and the lowest nodes of the tree that lie in it. While a body's searches stay in the
/// cube, they start at those nodes. That changes their cost and order, but never what they visit.
///
/// Its owner empties it for a level with another [`tree_key`](Level::tree_key).
#[derive(Clone, Copy, Debug)]
pub(crate) struct LevelCache {
    /// [`Parents`], in a form that needs less alignment.
    nodes: [u64; 2],
    center: Vec3,
    half_size: f32,
}

impl LevelCache {
    pub(crate) const EMPTY: Self = Self { nodes: [0; 2], center: Vec3::ZERO, half_size: 0.0 };

    /// Where a search of `region` can start, or `None` for the roots.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn parents<const N: usize>(
        &mut self,
        level: &Level<'_>,
        region: &Region<N>,
    ) -> Option<Parents> {
        let ([min, max], radius) = (region.core_corners(), region.padded_radius());
        let center = self.center.lanes();
        let furthest = (max - center).max(center - min) + radius;
        if furthest.le(Lanes::splat(self.half_size)).first_three() {
            self.stored()
        } else {
            self.refill(level, [min - radius, max + radius], region.path.lanes())
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn stored(&self) -> Option<Parents> {
        (self.nodes[1] != CROWDED[1]).then(|| Parents(bytemuck::must_cast(self.nodes)))
    }

    /// Moves the cube to hold the box between `min` and `max`, whose next move is about `path`.
    #[inline(never)]
    fn refill(
        &mut self,
        level: &Level<'_>,
        [min, max]: [Lanes; 2],
        path: Lanes,
    ) -> Option<Parents> {
        let size = 0.5 * greatest(max - min).to_array()[0];
        let growth = self.stored().map_or(0.5, |it| if it.len() <= FEW_NODES { 2.0 } else { 1.0 });
        let margin =
            clamp((self.half_size - size) * growth, LEAST_MARGIN * size, MOST_MARGIN * size);
        // A region that would leave within two moves is cheaper to find from the roots.
        if 2.0 * greatest(path.abs()).to_array()[0] > margin {
            return None;
        }
        let most = Lanes::splat(LEAD * margin);
        let lead = (path * Lanes::splat(LEAD_PATHS)).max(-most).min(most);
        let [x, y, z, _] = ((min + max) * Lanes::splat(0.5) + lead).to_array();
        let (center, half_size) = (Vec3::new(x, y, z), size + margin);

        // The test's own padding covers the rounding of the check that a region is in the cube.
        let half_axes = [Vec3::splat(half_size)];
        let test =
            OverlapTest::new(&Region { origin: center, path: Vec3::ZERO, half_axes, radius: 0.0 });
        let roots = [level.layout.packet_root, level.layout.solid_root];
        let add = |parents: Parents, root| parents.with_tree(level.slots(), root, &test);
        let parents = roots.into_iter().try_fold(Parents::NONE, add);
        let nodes = parents.map_or(CROWDED, |parents| bytemuck::must_cast(parents.0));
        *self = Self { nodes, center, half_size };
        parents
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use alloc::vec::Vec;

    use super::*;
    use crate::geometry::{Collider, Piece, Shape};
    use crate::math::{Pose, Position, Rng, sin};

    /// Hills of `tiles` by `tiles` squares, with solids among them in two layers.
    fn hills(tiles: u32, solids: u32, place: Vec3, rng: &mut Rng) -> Level<'static> {
        let row = tiles + 1;
        let vertex = |index: u32| {
            let [x, z] = [index % row, index / row].map(|step| step as f32 - 0.5 * tiles as f32);
            place + Vec3::new(x, sin(0.4 * x) * sin(0.3 * z), z)
        };
        let halves = |tile| {
            let corner = tile / tiles * row + tile % tiles;
            [[corner, corner + row, corner + 1], [corner + 1, corner + row, corner + row + 1]]
        };
        let vertices: Vec<_> = (0..row * row).map(vertex).collect();
        let triangles: Vec<_> = (0..tiles * tiles).flat_map(halves).collect();
        let solid = |index: u32| {
            let shape = Shape::Sphere { radius: rng.range(0.2, 2.0) };
            let pose = Pose::at(place + rng.direction() * rng.range(0.0, 9.0));
            Piece::solid(shape, pose).with_layers(1 << (index % 2))
        };
        let pieces: Vec<_> =
            (0..solids).map(solid).chain([Piece::mesh(&vertices, &triangles)]).collect();
        Level::new(&pieces).unwrap()
    }

    #[test]
    fn a_cached_search_visits_what_a_plain_one_does() {
        const { assert!(size_of::<LevelCache>() <= 32) };
        let mut rng = Rng::new(9);
        let (mut searches, mut from_cache, mut visits) = (0, 0, 0);
        for place in [Vec3::ZERO, Vec3::new(5e3, 0.0, -5e3), Vec3::splat(9e5)] {
            let levels = [(24, 20), (17, 1), (1, 30), (0, 0)]
                .map(|(tiles, solids)| hills(tiles, solids, place, &mut rng));
            let mut offset = Vec3::ZERO;
            for _ in 0..300 {
                let (level, mask) = (&levels[rng.below(4) as usize], 1 + rng.below(3));
                let mut cache = LevelCache::EMPTY;
                let path =
                    (rng.direction() - offset * Vec3::new(0.1, 1.0, 0.1)) * rng.range(0.0, 0.1);
                let half_axes = [rng.direction() * rng.range(0.0, 0.4)];
                let radius = rng.range(0.0, 0.8);
                for _ in 0..20 {
                    let region = Region { origin: place + offset, path, half_axes, radius };
                    let name = |collider: &Collider| (collider.surface.piece, collider.triangle);
                    let (mut plain, mut cached) = (Vec::new(), Vec::new());
                    level.overlapping((Position::ORIGIN, &region), mask, |it| plain.push(name(it)));
                    let before = cache;
                    level.overlapping_cached(&mut cache, (Position::ORIGIN, &region), mask, |it| {
                        cached.push(name(it))
                    });
                    plain.sort_unstable();
                    cached.sort_unstable();
                    assert_eq!(plain, cached, "{region:?} {before:?}");
                    let is_kept = before.center == cache.center;
                    from_cache += u32::from(is_kept && cache.stored().is_some());
                    (searches, visits, offset) =
                        (searches + 1, visits + plain.len(), offset + path);
                }
            }
        }
        assert!(
            from_cache > searches / 3 && visits > 10_000,
            "{from_cache} of {searches}, {visits}"
        );
    }
}
