//! A contact manifold, as the narrow phase hands it to the solver.
//!
//! The solver starts from the last tick's load. That is kept for the whole manifold, as one force and
//! one torque, and is shared out again among whatever points there now are. So nothing has to match
//! points from tick to tick, which on a mesh come and go with every triangle.

use bytemuck::{Pod, Zeroable};

use super::Patch;
use super::patch::MAX_POINTS;
use crate::geometry::FAR;
use crate::math::{Lanes, Mask, Vec3, Vec3x4, max, min, sqrt};
use crate::world::BodyId;
use crate::world::state::Contact;
use crate::world::tolerance::{CLOSED_GAP, NO_PUSH, SLOP};

/// Keeps the sharing of a load well defined when the points lie on a line.
const REGULARIZATION: f32 = 1e-5;

/// Its frame is the normal, and the two tangents that [`Vec3::perpendiculars`] gives.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::world::step) struct Manifold {
    /// Towards the owner.
    pub(in crate::world::step) normal: Vec3,
    pub(in crate::world::step) friction: f32,
    /// From the owner's centre of mass to the middle of the touching points, where friction acts.
    pub(in crate::world::step) lever_arm: Vec3,
    /// The root mean square distance of those points from there.
    pub(in crate::world::step) radius: f32,
    /// Each point's offset from there, along the two tangents.
    pub(in crate::world::step) offsets: [[f32; MAX_POINTS]; 2],
    /// Negative where they overlap. A place with no point has a gap that nothing can close.
    pub(in crate::world::step) gaps: [f32; MAX_POINTS],
    /// The normal force at each point, in newtons.
    pub(in crate::world::step) loads: [f32; MAX_POINTS],
    /// The friction force along each tangent, and the torque about the normal over the radius.
    pub(in crate::world::step) friction_loads: Vec3,
    pub(in crate::world::step) owner: u32,
    /// A slot, or [`Self::PIECE`] with a piece of the level.
    pub(in crate::world::step) other: u32,
}

/// A force on a body, and its torque about the centre of mass.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub(super) force: Vec3,
    pub(super) torque: Vec3,
}

impl Manifold {
    /// No slot has this bit, and [`LEVEL`](crate::world::step::LEVEL) and the lack of a piece do.
    pub(super) const PIECE: u32 = 1 << 31;

    #[inline]
    pub(in crate::world::step) const fn is_with_level(&self) -> bool {
        self.other & Self::PIECE != 0
    }

    #[inline]
    pub(in crate::world::step) const fn piece(&self) -> u32 {
        self.other & !Self::PIECE
    }

    /// `center` is the owner's centre of mass, in the frame of the patch's points.
    #[inline]
    pub(super) fn new(patch: &Patch, center: Vec3, [owner, other]: [u32; 2]) -> Self {
        let [x, y, z, gaps] = patch.columns();
        let is_used = Lanes::new([0.0, 1.0, 2.0, 3.0]).lt(Lanes::splat(patch.len() as f32));
        let open = (gaps - Lanes::splat(CLOSED_GAP)).max(Lanes::ZERO) + gaps.min(Lanes::ZERO);
        let mut manifold = Self {
            normal: patch.normal,
            friction: patch.surface.friction,
            gaps: is_used.select(open, Lanes::splat(FAR)).to_array(),
            owner,
            other,
            ..Self::zeroed()
        };
        let points = Vec3x4 { x, y, z } - Vec3x4::splat(center);
        if patch.len() == 1 {
            manifold.lever_arm = points.lane(0);
            return manifold;
        }
        let weights = shares(is_used & gaps.le(Lanes::splat(SLOP)));
        let mean = |values: Lanes| (values * weights).sum();
        manifold.lever_arm = Vec3::new(mean(points.x), mean(points.y), mean(points.z));
        let points = points - Vec3x4::splat(manifold.lever_arm);
        let [u, v] = <[Vec3; 2]>::from(patch.normal.perpendiculars())
            .map(|tangent| is_used.select(points.dot(&Vec3x4::splat(tangent)), Lanes::ZERO));
        (manifold.offsets, manifold.radius) =
            ([u, v].map(Lanes::to_array), sqrt(mean(u * u + v * v)));
        manifold
    }

    /// How far the deepest point penetrates.
    #[inline]
    pub(in crate::world::step) fn depth(&self) -> f32 {
        let [a, b, c, d] = self.gaps;
        -min(min(a, b), min(c, d))
    }

    /// The whole normal force, in newtons.
    #[inline]
    pub(in crate::world::step) fn normal_load(&self) -> f32 {
        Lanes::new(self.loads).sum()
    }

    /// Shares `load` among the points that are within the slop of the deepest, or of touching.
    #[inline]
    pub(super) fn take_over(&mut self, load: &Load) {
        let (tangent, bitangent) = self.normal.perpendiculars();
        let pressure = max(load.force.dot(self.normal), 0.0);
        if pressure <= NO_PUSH {
            return;
        }
        let torque = load.torque - self.lever_arm.cross(load.force);
        let twist = if self.radius > 0.0 { torque.dot(self.normal) / self.radius } else { 0.0 };
        let friction = Vec3::new(load.force.dot(tangent), load.force.dot(bitangent), twist);
        self.friction_loads = friction.clamp_length(self.friction * pressure);

        let reach = max(-self.depth(), 0.5 * SLOP);
        let is_closed = Lanes::new(self.gaps).le(Lanes::splat(reach));
        let center_of_pressure =
            [-torque.dot(bitangent) / pressure, torque.dot(tangent) / pressure];
        let offsets = self.offsets.map(Lanes::new);
        self.loads =
            (share_out(offsets, is_closed, center_of_pressure) * Lanes::splat(pressure)).to_array();
    }

    /// What the owner keeps of it until the next tick.
    #[inline]
    pub(in crate::world::step) fn to_contact(self, other: Option<BodyId>) -> Contact {
        let (tangent, bitangent) = self.normal.perpendiculars();
        let (loads, [u, v]) = (Lanes::new(self.loads), self.offsets.map(Lanes::new));
        let Vec3 { x: along, y: across, z: twist } = self.friction_loads;
        let force = self.normal * loads.sum() + tangent * along + bitangent * across;
        // One point takes all the load wherever it is, so its torque would only cost bytes.
        let torque = if self.gaps[1] >= 0.5 * FAR {
            Vec3::ZERO
        } else {
            let tilt = tangent * (loads * v).sum() - bitangent * (loads * u).sum();
            self.lever_arm.cross(force) + tilt + self.normal * (twist * self.radius)
        };
        Contact::new(other, self.normal, force.limited_load(), torque.limited_load())
    }
}

/// Equal weights that add up to one, in the true lanes.
#[inline]
fn shares(lanes: Mask) -> Lanes {
    const RECIPROCALS: [f32; 16] = {
        let (mut table, mut bits) = ([0.0; 16], 1_usize);
        while bits < 16 {
            table[bits] = 1.0 / bits.count_ones() as f32;
            bits += 1;
        }
        table
    };
    lanes.select(Lanes::splat(RECIPROCALS[lanes.bits() as usize % 16]), Lanes::ZERO)
}

/// The most even weights that add up to one, are not negative, and have their mean near `target`.
///
/// The least-squares weights are linear in the points' offsets. A point that they would pull on is
/// left out, and the rest are weighed again.
fn share_out([u, v]: [Lanes; 2], mut is_used: Mask, target: [f32; 2]) -> Lanes {
    loop {
        let even = shares(is_used);
        if is_used.bits().is_power_of_two() {
            return even;
        }
        let mean = |values: Lanes| (values * even).sum();
        let center = [mean(u), mean(v)];
        let (du, dv) = (u - Lanes::splat(center[0]), v - Lanes::splat(center[1]));
        let (uu, uv, vv) = (mean(du * du), mean(du * dv), mean(dv * dv));
        let scale = 1.0 / (uu + vv);
        let (uu, uv, vv) = (uu * scale + REGULARIZATION, uv * scale, vv * scale + REGULARIZATION);
        let (ahead, aside) = (target[0] - center[0], target[1] - center[1]);
        let scale = scale / (uu * vv - uv * uv);
        let slopes = [(vv * ahead - uv * aside) * scale, (uu * aside - uv * ahead) * scale];
        let weights = even + even * (du * Lanes::splat(slopes[0]) + dv * Lanes::splat(slopes[1]));

        let [a, b, c, d] = weights.to_array();
        let least = min(min(a, b), min(c, d));
        if Lanes::ZERO.le(weights).all() {
            return weights;
        }
        let rest = is_used & Lanes::splat(least).lt(weights);
        if !rest.any() || rest.bits() == is_used.bits() {
            return even;
        }
        is_used = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rng;

    #[test]
    fn a_shared_load_has_the_centre_of_pressure_that_it_was_given() {
        let mut rng = Rng::new(4);
        for _ in 0..2000 {
            let corners = [[1.0, -1.0, -1.0, 1.0], [1.0, 1.0, -1.0, -1.0]];
            let offsets = corners.map(|signs| Lanes::new(signs.map(|it| it * rng.range(0.7, 1.0))));
            let mix = Lanes::new([(); 4].map(|()| rng.unit() * rng.unit() * rng.unit() + 1e-3));
            let target = offsets.map(|offsets| (offsets * mix).sum() / mix.sum());

            let weights = share_out(offsets, Lanes::ZERO.le(Lanes::ZERO), target);
            assert!(Lanes::ZERO.le(weights).all() && (weights.sum() - 1.0).abs() < 1e-5);
            for (offsets, target) in offsets.into_iter().zip(target) {
                assert!(((offsets * weights).sum() - target).abs() < 1e-3, "{weights:?}");
            }
        }
    }
}
