//! A craft's engines, as the variables of a linear program.

use super::columns::{Column, Columns, LANES};
use super::wrench::{self, Wrench, max, min};
use crate::flight::engine::{Engine, MAX_ENGINES};
use crate::math::{Rng, Vec3, clamp, sqrt};

pub(super) const MIN_LENGTH: f32 = 1e-3;
pub(super) const MAX_LENGTH: f32 = 1e7;
/// Engines' costs differ by up to this much, so that one of several equal answers always wins.
const TIE_BREAK: f64 = 1e-5;
/// No engine costs less than this share of the dearest, or it would be fired for nothing.
const LEAST_COST: f64 = 1e-4;

/// An engine that has thrust, checked and in the craft's frame.
#[derive(Clone, Copy, Debug)]
pub(in crate::flight) struct Mount {
    pub(in crate::flight) engine: Engine,
    /// Its place among the throttles.
    pub(in crate::flight) slot: u16,
}

/// Gives the least and the greatest throttle that a mount may take.
pub(in crate::flight) type Window<'a> = &'a dyn Fn(&Mount) -> (f32, f32);

/// Each variable is an engine's thrust in newtons, or a wheel's torque over the craft's length.
#[derive(Clone, Debug)]
// With the lists side by side, the compiler clears all of the first in order to zero both lengths.
#[repr(C)]
pub(in crate::flight) struct Layout {
    pub(super) throttle_count: usize,
    pub(super) gimbal_count: usize,
    center: Vec3,
    pub(super) mounts: heapless::Vec<Mount, MAX_ENGINES>,
    /// A torque of this many N m counts as much as 1 N.
    length: f32,
    /// The least of the variables' upper bounds, or 1 if there is none.
    pub(super) weakest: f64,
    pub(super) power_limit: f32,
    /// One for each mount, along its own direction.
    pub(super) columns: Columns<{ MAX_ENGINES / LANES }>,
}

impl Layout {
    #[inline]
    pub(in crate::flight) fn new() -> Self {
        Self {
            mounts: heapless::Vec::new(),
            columns: Columns::new(),
            throttle_count: 0,
            gimbal_count: 0,
            center: Vec3::ZERO,
            length: 1.0,
            weakest: 1.0,
            power_limit: f32::INFINITY,
        }
    }

    /// Adds one of up to 128 checked engines, whose throttle is at `slot`. Call [`Self::finish`] after the last.
    #[inline]
    pub(in crate::flight) fn mount(&mut self, slot: usize, engine: Engine) {
        if engine.max_thrust.is_normal() {
            let pushed = self.mounts.push(Mount { engine, slot: slot as u16 });
            debug_assert!(pushed.is_ok(), "the caller has counted the engines");
            self.gimbal_count += usize::from(engine.gimbal > 0.0);
        }
    }

    /// The root-mean-square distance of the thrusters from `center`, as a valid length.
    pub(in crate::flight) fn rms_distance(&self, center: Vec3) -> f32 {
        let thrusters = self.mounts.iter().map(|mount| &mount.engine).filter(|it| !it.is_wheel);
        let (sum, count) = thrusters.fold((0.0, 0.0), |(sum, count), engine| {
            (sum + (engine.position - center).length_squared(), count + 1.0)
        });
        if count > 0.0 { clamp(sqrt(sum / count), MIN_LENGTH, MAX_LENGTH) } else { 1.0 }
    }

    /// Makes the variables, for torques about `center`.
    pub(in crate::flight) fn finish(&mut self, throttle_count: usize, center: Vec3, length: f32) {
        (self.throttle_count, self.center, self.length) = (throttle_count, center, length);
        let dearest = self.mounts.iter().map(|it| self.fuel_cost(&it.engine)).fold(0.0, max);
        let per_dearest = if dearest > 0.0 { 1.0 / dearest } else { 0.0 };
        let mut weakest = f64::INFINITY;
        for Mount { engine, slot } in &self.mounts {
            let high = f64::from(engine.max_thrust) / self.unit(engine);
            let tie_break = 1.0 + TIE_BREAK * f64::from(Rng::new((*slot).into()).unit());
            let column = Column {
                effect: self.effect(engine, engine.direction.to_array().map(f64::from)),
                cost: max(self.fuel_cost(engine) * per_dearest, LEAST_COST) * tie_break,
                low: high * f64::from(engine.min_throttle),
                high,
            };
            self.columns.push(&column);
            weakest = min(weakest, high);
        }
        self.weakest = if self.mounts.is_empty() { 1.0 } else { weakest };
    }

    pub(in crate::flight) fn mounts(&self) -> &[Mount] {
        &self.mounts
    }

    /// The newtons, or a wheel's N m, in one unit of an engine's variable.
    #[inline]
    fn unit(&self, engine: &Engine) -> f64 {
        if engine.is_wheel { self.length.into() } else { 1.0 }
    }

    /// The fuel that one unit of an engine's variable burns.
    #[inline]
    pub(super) fn fuel_cost(&self, engine: &Engine) -> f64 {
        f64::from(engine.fuel_cost) * self.unit(engine)
    }

    /// What one unit of an engine's variable gives along a direction.
    #[inline]
    pub(super) fn effect(&self, engine: &Engine, [x, y, z]: [f64; 3]) -> Wrench {
        if engine.is_wheel {
            return [0.0, 0.0, 0.0, x, y, z];
        }
        let [position, center] = [engine.position, self.center].map(wrench::of_force);
        let [a, b, c] = [0, 1, 2].map(|axis| position[axis] - center[axis]);
        let per_length = 1.0 / f64::from(self.length);
        let torque = [b * z - c * y, c * x - a * z, a * y - b * x].map(|value| value * per_length);
        [x, y, z, torque[0], torque[1], torque[2]]
    }

    #[inline]
    pub(in crate::flight) fn wrench(&self, force: Vec3, torque: Vec3) -> Wrench {
        let ([x, y, z, ..], [a, b, c, ..]) = (wrench::of_force(force), wrench::of_force(torque));
        let per_length = 1.0 / f64::from(self.length);
        [x, y, z, a * per_length, b * per_length, c * per_length]
    }

    #[inline]
    pub(in crate::flight) fn torque(&self, wrench: &Wrench) -> Vec3 {
        Vec3::new(wrench[3] as f32, wrench[4] as f32, wrench[5] as f32) * self.length
    }

    /// The gimballed mounts with their indices, each with two unit vectors across its direction.
    pub(super) fn gimbals(&self) -> impl Iterator<Item = (usize, &Engine, [Vec3; 2])> {
        let engines = self.mounts.iter().map(|mount| &mount.engine).enumerate();
        let gimballed = engines.filter(|(_, engine)| engine.gimbal > 0.0).take(self.gimbal_count);
        gimballed.map(|(index, engine)| (index, engine, engine.direction.perpendiculars().into()))
    }

    /// What one newton gives along each of those two vectors.
    pub(super) fn lateral_effects(&self, engine: &Engine, across: [Vec3; 2]) -> [Wrench; 2] {
        across.map(|direction| self.effect(engine, direction.to_array().map(f64::from)))
    }
}
