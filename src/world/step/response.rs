//! The impulses of one impact, at any number of points.
//!
//! A patch of points is pushed as one, at its centre of pressure. So a box that lands flat bounces
//! flat, and since each push is the public two-body impulse, no impact can add energy.

use super::path::Twist;
use crate::dynamics::{Material, contact_impulse};
use crate::math::{Vec3, Vec3A, max};
use crate::world::mobility::Mobility;
use crate::world::tolerance::{IMPACT_ROUNDS, MAX_CONTACTS, PATCH_COSINE, PRESSURE_PASSES};

/// Points that close more slowly than this, in m/s, are left alone.
const NEGLIGIBLE_CLOSING: f32 = 1e-4;

/// A point of an impact. Its normal points towards the first side.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    /// From each side's centre of mass.
    pub(super) arms: [Vec3; 2],
    pub(super) normal: Vec3,
    pub(super) material: Material,
}

pub(super) type Spots = heapless::Vec<Spot, MAX_CONTACTS, u8>;

/// The first and hardest push of an impact.
#[derive(Clone, Copy)]
pub(super) struct Blow {
    pub(super) spot: Spot,
    /// The index of the spot that closed fastest.
    pub(super) leader: usize,
    pub(super) speed: f32,
    pub(super) impulse: f32,
}

/// The two things in an impact.
pub(super) struct Sides {
    pub(super) mobilities: [Mobility; 2],
    pub(super) twists: [Twist; 2],
}

impl Sides {
    /// Pushes until no spot is closing. The first push bounces, if it is faster than `bounce_speed`.
    pub(super) fn resolve(&mut self, spots: &[Spot], bounce_speed: f32) -> Option<Blow> {
        let mut first = None;
        for _ in 0..if spots.len() == 1 { 1 } else { IMPACT_ROUNDS } {
            let closing = spots.iter().map(|spot| self.closing_speed(spot)).enumerate();
            let (leader, speed) = closing.max_by(|a, b| a.1.total_cmp(&b.1))?;
            if speed <= NEGLIGIBLE_CLOSING {
                break;
            }
            let spot = self.center_of_pressure(spots, &spots[leader]);
            let material = if first.is_none() && speed > bounce_speed {
                spot.material
            } else {
                spot.material.inelastic()
            };
            let compliance = |impulse: Vec3| self.response(&spot, impulse.aligned()).packed();
            let velocity = self.velocity(&spot).packed();
            let impulse = contact_impulse(&compliance, velocity, spot.normal, material);
            self.push(&spot, impulse.along(spot.normal).aligned());
            first = first.or(Some(Blow { spot, leader, speed, impulse: impulse.normal }));
        }
        first
    }

    /// Where one push does what the patch around `leader` would, were it stopped without friction.
    fn center_of_pressure(&self, spots: &[Spot], leader: &Spot) -> Spot {
        let patch = || spots.iter().filter(|spot| spot.normal.dot(leader.normal) >= PATCH_COSINE);
        if patch().count() <= 1 {
            return *leader;
        }
        let mut trial = Self { ..*self };
        let mut shares = [(0.0, 0.0); MAX_CONTACTS];
        for (spot, (_, mass)) in patch().zip(&mut shares) {
            *mass = 1.0 / self.response(spot, spot.normal.aligned()).dot(spot.normal.aligned());
        }
        for _ in 0..PRESSURE_PASSES {
            for (spot, (push, mass)) in patch().zip(&mut shares) {
                let total = max(*push + trial.closing_speed(spot) * *mass, 0.0);
                trial.push(spot, spot.normal.aligned() * (total - *push));
                *push = total;
            }
        }
        let total: f32 = shares.iter().map(|(push, _)| push).sum();
        if total <= 0.0 {
            return *leader;
        }
        let mean = |of: &dyn Fn(&Spot) -> Vec3| {
            patch()
                .zip(shares)
                .fold(Vec3::ZERO, |sum, (spot, (push, _))| sum + of(spot) * (push / total))
        };
        let arms = [0, 1].map(|side| mean(&|spot| spot.arms[side]));
        Spot { arms, normal: mean(&|spot| spot.normal).normalize_or(leader.normal), ..*leader }
    }

    #[inline]
    pub(super) fn closing_speed(&self, spot: &Spot) -> f32 {
        -self.velocity(spot).dot(spot.normal.aligned())
    }

    #[inline]
    fn velocity(&self, spot: &Spot) -> Vec3A {
        self.twists[0].at(spot.arms[0].aligned()) - self.twists[1].at(spot.arms[1].aligned())
    }

    #[inline]
    fn response(&self, spot: &Spot, impulse: Vec3A) -> Vec3A {
        self.mobilities[0].response(spot.arms[0].aligned(), impulse)
            + self.mobilities[1].response(spot.arms[1].aligned(), impulse)
    }

    #[inline]
    fn push(&mut self, spot: &Spot, impulse: Vec3A) {
        self.twists[0].push(&self.mobilities[0], spot.arms[0].aligned(), impulse);
        self.twists[1].push(&self.mobilities[1], spot.arms[1].aligned(), -impulse);
    }
}
