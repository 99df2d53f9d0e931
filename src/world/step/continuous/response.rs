//! The impulses of one impact, at any number of points.
//!
//! A patch of points is pushed as one, at its centre of pressure. So a box that lands flat bounces
//! flat, and since each push is the public two-body impulse, no impact can add energy.

use crate::dynamics::{Material, contact_impulse};
use crate::math::{Vec3, Vec3A, max};
use crate::world::inverse_mass::InverseMass;
use crate::world::step::narrow_phase::{MAX_POINTS, Patch};
use crate::world::step::twist::Twist;
use crate::world::tolerance::{IMPACT_ROUNDS, PRESSURE_PASSES};

/// Points that close more slowly than this, in m/s, are left alone.
const NEGLIGIBLE_CLOSING: f32 = 1e-4;
pub(super) const NEVER: Bounce = Bounce { speed: f32::MAX, early_gain: 0.0 };

/// When an impact bounces.
#[derive(Clone, Copy)]
pub(super) struct Bounce {
    /// The least closing speed that does, in m/s.
    pub(super) speed: f32,
    /// How much of the closing speed its forces should only have given after the impact.
    pub(super) early_gain: f32,
}

impl Bounce {
    #[inline]
    pub(super) fn happens_at(&self, closing_speed: f32) -> bool {
        closing_speed - self.early_gain > self.speed
    }

    /// `material`, with the restitution that leaves the right speed at the end of the tick. With `g`
    /// the early gain, that speed is `e (v - g) - g`.
    #[inline]
    pub(super) fn applied_to(&self, material: Material, closing_speed: f32) -> Material {
        if !self.happens_at(closing_speed) {
            return material.inelastic();
        }
        let restitution = material.restitution();
        let loss = (1.0 + restitution) * self.early_gain / closing_speed;
        Material::new(max(restitution - loss, 0.0), material.friction())
    }
}

/// The first and hardest push of an impact.
#[derive(Clone, Copy)]
pub(super) struct ImpactResult {
    /// Which patch, and where in it.
    pub(super) patch: usize,
    pub(super) point: Vec3,
    pub(super) closing_speed: f32,
    pub(super) impulse: f32,
}

/// What a unit impulse along each axis, and a unit moment about each, do to the twists of two bodies. They act at the
/// centre of the first, and their opposites on the second.
pub(super) type PairInverseMass = [[Twist; 2]; 6];

/// The two things in an impact. The patches' normals point towards the first.
#[derive(Clone, Copy)]
pub(super) struct BodyPair<'m> {
    pub(super) inverse_masses: [InverseMass; 2],
    /// The centres of mass, in the frame of the patches' points.
    pub(super) centers: [Vec3A; 2],
    pub(super) twists: [Twist; 2],
    /// If either is joined, what stands for the inverse masses, and the impulse and the moment so far.
    pub(super) joined: Option<&'m PairInverseMass>,
    pub(super) impulse: Twist,
}

impl BodyPair<'_> {
    #[inline]
    pub(super) const fn new(
        inverse_masses: [InverseMass; 2],
        centers: [Vec3A; 2],
        twists: [Twist; 2],
    ) -> Self {
        Self { inverse_masses, centers, twists, joined: None, impulse: Twist::ZERO }
    }

    /// Pushes until no point is closing. Only the first push may bounce.
    pub(super) fn resolve(&mut self, patches: &[Patch], bounce: Bounce) -> Option<ImpactResult> {
        let mut first = None;
        let is_one_point = matches!(patches, [only] if only.len() == 1);
        for _ in 0..if is_one_point { 1 } else { IMPACT_ROUNDS } {
            let (place, fastest, closing_speed) = self.fastest(patches)?;
            if closing_speed <= NEGLIGIBLE_CLOSING {
                break;
            }
            let patch = &patches[place];
            let point = self.center_of_pressure(patch).unwrap_or(fastest);
            let bounce = if first.is_none() { bounce } else { NEVER };
            let material = bounce.applied_to(patch.surface.material(), closing_speed);
            let compliance = |impulse: Vec3| self.response(point, impulse.aligned()).packed();
            let impulse =
                contact_impulse(&compliance, self.velocity(point).packed(), patch.normal, material);
            if !impulse.along(patch.normal).is_finite() {
                break;
            }
            self.push(point, impulse.along(patch.normal).aligned());
            let (point, impulse) = (point.packed(), impulse.normal);
            first = first.or(Some(ImpactResult { patch: place, point, closing_speed, impulse }));
        }
        first
    }

    /// The point that closes fastest: its patch, its position and its speed.
    #[inline]
    pub(super) fn fastest(&self, patches: &[Patch]) -> Option<(usize, Vec3A, f32)> {
        let mut fastest: Option<(usize, Vec3A, f32)> = None;
        for (place, patch) in patches.iter().enumerate() {
            for (point, _) in patch.points() {
                let speed = -self.velocity(point).dot(patch.normal.aligned());
                if fastest.is_none_or(|(_, _, best)| speed > best) {
                    fastest = Some((place, point, speed));
                }
            }
        }
        fastest
    }

    /// Where one push does what the patch's points would, were they stopped without friction.
    fn center_of_pressure(&self, patch: &Patch) -> Option<Vec3A> {
        if patch.len() == 1 {
            return None;
        }
        // Row i says how a push at point i changes each point's closing speed.
        let normal = patch.normal.aligned();
        let (mut closing, mut pushes) = ([0.0; MAX_POINTS], [0.0; MAX_POINTS]);
        let mut compliance = [[0.0; MAX_POINTS]; MAX_POINTS];
        for (row, (point, _)) in patch.points().enumerate() {
            closing[row] = -self.velocity(point).dot(normal);
            let mut trial = Self { twists: [Twist::ZERO; 2], ..*self };
            trial.push(point, normal);
            for (column, (other, _)) in patch.points().enumerate() {
                compliance[row][column] = trial.velocity(other).dot(normal);
            }
        }
        for _ in 0..PRESSURE_PASSES {
            let mut largest_change = 0.0;
            for row in 0..patch.len() {
                let total = max(pushes[row] + closing[row] / compliance[row][row], 0.0);
                let more = total - core::mem::replace(&mut pushes[row], total);
                closing =
                    core::array::from_fn(|column| closing[column] - compliance[row][column] * more);
                largest_change = max((more * compliance[row][row]).abs(), largest_change);
            }
            if largest_change < 0.1 * NEGLIGIBLE_CLOSING {
                break;
            }
        }
        let total: f32 = pushes.iter().sum();
        let weighted = patch.points().zip(pushes).map(|((point, _), push)| point * (push / total));
        // Locks and joints can leave a point that no push moves.
        (total > 0.0 && total.is_finite())
            .then(|| weighted.fold(Vec3A::ZERO, |sum, point| sum + point))
    }

    /// That of the first body's `point`, less the second's.
    #[inline]
    pub(super) fn velocity(&self, point: Vec3A) -> Vec3A {
        self.twists[0].at(point - self.centers[0]) - self.twists[1].at(point - self.centers[1])
    }

    #[inline]
    fn response(&self, point: Vec3A, impulse: Vec3A) -> Vec3A {
        if let Some(pair_inverse_mass) = self.joined {
            let mut trial = Self { twists: [Twist::ZERO; 2], ..*self };
            trial.push_joined(pair_inverse_mass, point, impulse);
            return trial.velocity(point);
        }
        self.inverse_masses[0].response(point - self.centers[0], impulse)
            + self.inverse_masses[1].response(point - self.centers[1], impulse)
    }

    #[inline]
    fn push(&mut self, point: Vec3A, impulse: Vec3A) {
        if let Some(pair_inverse_mass) = self.joined {
            return self.push_joined(pair_inverse_mass, point, impulse);
        }
        self.twists[0].push(&self.inverse_masses[0], point - self.centers[0], impulse);
        self.twists[1].push(&self.inverse_masses[1], point - self.centers[1], -impulse);
    }

    #[inline(never)]
    fn push_joined(&mut self, pair_inverse_mass: &PairInverseMass, point: Vec3A, impulse: Vec3A) {
        let moment = (point - self.centers[0]).cross(impulse);
        self.impulse = self.impulse + Twist { velocity: impulse, spin: moment };
        for (changes, part) in pair_inverse_mass
            .iter()
            .zip([impulse, moment].map(|it| it.packed().to_array()).as_flattened())
        {
            self.twists = [0, 1].map(|side| self.twists[side] + changes[side] * *part);
        }
    }

    /// Forces may press two things together again before the tick is over. This bends their new moves,
    /// each given as its mean and its end, as a resting contact would.
    pub(super) fn keep_apart(&self, patches: &[Patch], [means, ends]: [&mut [Twist; 2]; 2]) {
        let mut pair = Self { twists: *ends, ..*self };
        pair.resolve(patches, NEVER);
        let bent = [0, 1].map(|side| means[side] + (pair.twists[side] - ends[side]) * 0.5);
        *ends = core::mem::replace(&mut pair.twists, bent);
        // Easing out of another overlap, or tumbling, can still leave the chords closing.
        pair.resolve(patches, NEVER);
        *means = pair.twists;
    }
}
