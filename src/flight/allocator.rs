//! Thruster allocation as one linear program.
//!
//! The variables are the engines' thrusts in newtons, each costing 1 in fuel. A mode adds imaginary
//! engines that make up what the real ones cannot, at a far higher cost:
//!
//! - a *miss* on each of the six axes, which is the error;
//! - a *shortfall* along each part of the demand that may be scaled down.
//!
//! Their costs rank the mode's goals. The ranking is steep but not absolute: an absolute one would
//! run two opposed engines flat out to gain the sliver of force that rounding leaves between them.

use super::simplex::{MAX_PARTS, MAX_STEPS, Simplex, Variable};
use super::wrench::{self, Wrench, add_scaled, dot, max, min, scaled};
use super::{Allocation, Engine, MAX_ENGINES, Mode};
use crate::InvalidValue;
use crate::invalid::Allowed;
use crate::math::{Rng, Vec3, clamp, sqrt};

const LENGTH: Allowed = Allowed(1e-3..=1e7, "from 1e-3 to 1e7 m");

/// How many newtons of one goal are given up for a newton of the goal above it.
const RANK: f64 = 1e4;
/// Likewise below a mode's first goal, which is therefore met to one part in this many.
const FIRST_RANK: f64 = 1e5;
/// Engines' costs differ by up to this much, so that one of several equal answers always wins.
const TIE_BREAK: f64 = 1e-5;

/// The costs of giving up each part of a demand when steering comes first. Holding a ship up
/// against gravity ranks midway between the other two.
pub(super) const FORCE_COST: f64 = RANK;
pub(super) const HOVER_COST: f64 = 1e6;
pub(super) const TORQUE_COST: f64 = RANK * RANK;

/// A part of a demand that may be scaled down, and the cost of each newton given up.
pub(super) type Part = (Wrench, f64);

/// Finds the throttles that give a force and a torque, for one layout of up to 128 engines.
///
/// It keeps nothing between calls, so equal demands give equal bits whatever came before. It
/// occupies 9 kB, and a call uses about 25 kB of stack when optimised.
///
/// ```
/// use backspin::flight::{Allocator, Engine, Mode};
/// use backspin::math::Vec3;
///
/// // The second engine is three times as far from the centre of mass as the first.
/// let engines = [-1.0, 3.0].map(|x| Engine::new(Vec3::X * x, Vec3::Z, 300.0));
/// let allocator = Allocator::new(&engines, Vec3::ZERO)?;
/// let ahead = allocator.allocate(Vec3::Z * 1000.0, Vec3::ZERO, Mode::SteerFirst)?;
/// assert_eq!(ahead.throttles(), [1.0, 1.0 / 3.0]);
/// assert_eq!(ahead.force_shortfall(), Vec3::Z * 600.0);
/// # Ok::<(), backspin::InvalidValue>(())
/// ```
#[derive(Clone, Debug)]
pub struct Allocator {
    /// The engines that have thrust, and the place of each among the `len` throttles.
    engines: heapless::Vec<Variable, MAX_ENGINES>,
    slots: heapless::Vec<u16, MAX_ENGINES>,
    len: usize,
    length: f32,
}

impl Allocator {
    /// An allocator for `engines`, whose torques are taken about `center_of_mass`. Both are in the
    /// craft's frame. The craft's length is the engines' root-mean-square distance from that centre.
    ///
    /// # Errors
    /// If there are over 128 engines, or a value is not finite or is out of range.
    pub fn new(engines: &[Engine], center_of_mass: Vec3) -> Result<Self, InvalidValue> {
        Self::check(engines, center_of_mass)?;
        let length = rms_distance(engines.iter(), center_of_mass);
        Self::new_with_length(engines, center_of_mass, length)
    }

    /// As [`new`](Self::new), but a torque of `length` N m counts as much as a force of 1 N.
    ///
    /// # Errors
    /// As for [`new`](Self::new), or if `length` is not from 1e-3 to 1e7 m.
    pub fn new_with_length(
        engines: &[Engine],
        center_of_mass: Vec3,
        length: f32,
    ) -> Result<Self, InvalidValue> {
        Self::check(engines, center_of_mass)?;
        LENGTH.check("length", length)?;
        let mut allocator = Self::empty(engines.len(), length);
        for (slot, engine) in engines.iter().enumerate() {
            allocator.mount(slot, &engine.checked()?, center_of_mass);
        }
        Ok(allocator)
    }

    fn check(engines: &[Engine], center_of_mass: Vec3) -> Result<(), InvalidValue> {
        InvalidValue::require(engines.len() <= MAX_ENGINES, "engines", "at most 128")?;
        center_of_mass.check_position("centre of mass")
    }

    /// An allocator that gives `len` throttles, at most 512, and has no engine yet.
    pub(super) const fn empty(len: usize, length: f32) -> Self {
        Self { engines: heapless::Vec::new(), slots: heapless::Vec::new(), len, length }
    }

    /// Adds a checked engine, whose throttle is at `slot`.
    pub(super) fn mount(&mut self, slot: usize, engine: &Engine, center_of_mass: Vec3) {
        if !engine.max_thrust.is_normal() {
            return;
        }
        let [position, center, [x, y, z]] =
            [engine.position, center_of_mass, engine.direction].map(widened);
        let [a, b, c] = [0, 1, 2].map(|axis| position[axis] - center[axis]);
        let per_length = 1.0 / f64::from(self.length);
        let torque = [b * z - c * y, c * x - a * z, a * y - b * x].map(|value| value * per_length);
        let high = f64::from(engine.max_thrust);
        let variable = Variable {
            effect: [x, y, z, torque[0], torque[1], torque[2]],
            cost: 1.0 + TIE_BREAK * f64::from(Rng::new(slot as u64).unit()),
            low: high * f64::from(engine.min_throttle),
            high,
        };
        let has_room = self.engines.push(variable).is_ok() && self.slots.push(slot as u16).is_ok();
        debug_assert!(has_room && slot < self.len);
    }

    /// The throttles that best give `force`, in newtons, and `torque`, in N m about the centre of
    /// mass. Both are in the craft's frame, and are limited to 1e18.
    ///
    /// # Errors
    /// If the force or the torque is not finite.
    pub fn allocate(
        &self,
        force: Vec3,
        torque: Vec3,
        mode: Mode,
    ) -> Result<Allocation, InvalidValue> {
        let (force, torque) = (force.checked_load("force")?, torque.checked_load("torque")?);
        Ok(self.allocate_within(MAX_STEPS, force, torque, mode))
    }

    pub(super) fn allocate_within(
        &self,
        max_steps: u32,
        force: Vec3,
        torque: Vec3,
        mode: Mode,
    ) -> Allocation {
        let target = self.wrench(force, torque);
        let mut out = self.idle(force, torque);
        match mode {
            Mode::Closest => {
                self.solve(&target, [FIRST_RANK; 2], &[], max_steps, &mut out);
            }
            Mode::TorqueFirst => {
                self.solve(&target, [RANK, RANK * FIRST_RANK], &[], max_steps, &mut out);
            }
            Mode::KeepDirection => {
                let [scale] = self.solve_exactly(&[(target, RANK)], max_steps, &mut out);
                (out.force_scale, out.torque_scale) = (scale, scale);
            }
            Mode::SteerFirst => {
                let push = (self.wrench(force, Vec3::ZERO), FORCE_COST);
                let turn = (self.wrench(Vec3::ZERO, torque), TORQUE_COST);
                [out.force_scale, out.torque_scale] =
                    self.solve_exactly(&[push, turn], max_steps, &mut out);
            }
        }
        out
    }

    /// The answer to a demand with every engine off.
    pub(super) const fn idle(&self, wanted_force: Vec3, wanted_torque: Vec3) -> Allocation {
        Allocation {
            throttles: [0.0; super::MAX_MODULES],
            len: self.len,
            force: Vec3::ZERO,
            torque: Vec3::ZERO,
            wanted_force,
            wanted_torque,
            force_scale: 1.0,
            torque_scale: 1.0,
            fuel: 0.0,
            is_optimal: true,
        }
    }

    /// Meets the greatest shares of `parts`, which are in order of rising cost, and returns them.
    pub(super) fn solve_exactly<const N: usize>(
        &self,
        parts: &[Part; N],
        max_steps: u32,
        out: &mut Allocation,
    ) -> [f32; N] {
        const { assert!(N > 0 && N <= MAX_PARTS) };
        let mut target = wrench::ZERO;
        for (part, _) in parts {
            add_scaled(&mut target, part, 1.0);
        }
        let shares = self.solve(&target, [parts[N - 1].1 * FIRST_RANK; 2], parts, max_steps, out);
        core::array::from_fn(|part| shares[part])
    }

    /// Fills in `out`, which is idle, and returns the share of each part that it meets.
    fn solve(
        &self,
        target: &Wrench,
        [force_miss, torque_miss]: [f64; 2],
        parts: &[Part],
        max_steps: u32,
        out: &mut Allocation,
    ) -> [f32; MAX_PARTS] {
        let mut simplex = Simplex::new();
        let miss_costs =
            [force_miss, force_miss, force_miss, torque_miss, torque_miss, torque_miss];
        simplex.set_target(target, &miss_costs);
        for (part, cost) in parts {
            let high = wrench::size(part);
            let effect = if high > 0.0 { scaled(part, 1.0 / high) } else { wrench::ZERO };
            simplex.add(&[Variable { effect, cost: *cost, low: 0.0, high }]);
        }
        simplex.add(&self.engines);
        if !simplex.solve(max_steps) {
            // A dual method is infeasible until it ends, so its throttles could push any way at all.
            out.is_optimal = false;
            return [0.0; MAX_PARTS];
        }

        let (mut shares, mut achieved, mut fuel) = ([1.0; MAX_PARTS], wrench::ZERO, 0.0);
        simplex.for_each_value(|position, value| match position.checked_sub(parts.len()) {
            None => shares[position] = (1.0 - value / wrench::size(&parts[position].0)) as f32,
            Some(index) => {
                let engine = &self.engines[index];
                out.throttles[usize::from(self.slots[index])] = (value / engine.high) as f32;
                add_scaled(&mut achieved, &engine.effect, value);
                fuel += value.abs();
            }
        });
        let [x, y, z, a, b, c] = achieved.map(|value| value as f32);
        out.force = Vec3::new(x, y, z);
        out.torque = Vec3::new(a, b, c) * self.length;
        out.fuel = fuel as f32;
        shares
    }

    pub(super) fn wrench(&self, force: Vec3, torque: Vec3) -> Wrench {
        let ([x, y, z], [a, b, c]) = (widened(force), widened(torque));
        let per_length = 1.0 / f64::from(self.length);
        [x, y, z, a * per_length, b * per_length, c * per_length]
    }

    /// The multiple of `wrench` that the engines would give along it if nothing else mattered.
    /// No exact multiple is greater.
    pub(super) fn upper_bound(&self, wrench: &Wrench) -> f64 {
        let along = self.engines.iter().fold(0.0, |sum, engine| {
            let rate = dot(&engine.effect, wrench);
            sum + max(rate * engine.high, rate * engine.low)
        });
        if along > 0.0 { along / dot(wrench, wrench) } else { 0.0 }
    }

    /// The thrust of the weakest engine, in newtons, or 1 if there is none.
    pub(super) fn weakest_thrust(&self) -> f64 {
        self.engines.iter().map(|engine| engine.high).reduce(min).unwrap_or(1.0)
    }
}

fn widened(vector: Vec3) -> [f64; 3] {
    vector.to_array().map(f64::from)
}

/// The root-mean-square distance from `center` of the engines that have thrust, as a valid length.
pub(super) fn rms_distance<'a>(engines: impl Iterator<Item = &'a Engine>, center: Vec3) -> f32 {
    let (sum, count) = engines
        .filter(|engine| engine.max_thrust > 0.0)
        .fold((0.0, 0.0), |(sum, count), engine| {
            (sum + (engine.position - center).length_squared(), count + 1.0)
        });
    clamp(sqrt(sum / count), *LENGTH.0.start(), *LENGTH.0.end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_steps_turns_every_engine_off() {
        let engines = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| Engine::new(Vec3::ZERO, axis, 1.0));
        let allocator = Allocator::new(&engines, Vec3::ZERO).unwrap();
        let force = Vec3::splat(0.5);
        let cut_short = allocator.allocate_within(2, force, Vec3::ZERO, Mode::SteerFirst);
        assert!(!cut_short.is_optimal());
        assert_eq!(cut_short.throttles(), [0.0; 3]);
        assert_eq!((cut_short.force_scale(), cut_short.force_shortfall()), (0.0, force));
    }
}
