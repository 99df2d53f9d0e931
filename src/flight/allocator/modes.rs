//! The allocator's public face: each [`Mode`] as a ranking of costs.

use super::allocation::{Allocation, Mode};
use super::demand::Demand;
use super::layout::{Layout, MAX_LENGTH, MIN_LENGTH, Window};
use super::plan::Plan;
use super::wrench;
use crate::InvalidValue;
use crate::flight::engine::{Engine, MAX_ENGINES};
use crate::invalid::Allowed;
use crate::math::Vec3;

const LENGTH: Allowed = Allowed(MIN_LENGTH..=MAX_LENGTH, "from 1e-3 to 1e7 m");
const POWER_LIMIT: Allowed = Allowed(0.0..=f32::INFINITY, "at least 0 W");

/// How many newtons of one goal are given up for a newton of the goal above it.
const RANK: f64 = 1e4;
/// Likewise below a mode's first goal, which is therefore met to one part in this many.
const FIRST_RANK: f64 = 1e5;

/// Finds the throttles that give a force and a torque, for one layout of up to 128 engines.
///
/// It keeps nothing between calls, so equal demands give equal bits whatever came before. It
/// occupies 16 kB, and a call uses about 35 kB of stack when optimised.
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
    pub(in crate::flight) layout: Layout,
}

impl Allocator {
    /// An allocator for `engines`, whose torques are taken about `center_of_mass`. Both are in the
    /// craft's frame. The craft's length is the engines' root-mean-square distance from that centre.
    ///
    /// # Errors
    /// If there are over 128 engines, or a value is not finite or is out of range.
    pub fn new(engines: &[Engine], center_of_mass: Vec3) -> Result<Self, InvalidValue> {
        Self::build(engines, center_of_mass, None)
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
        LENGTH.check("length", length)?;
        Self::build(engines, center_of_mass, Some(length))
    }

    fn build(engines: &[Engine], center: Vec3, length: Option<f32>) -> Result<Self, InvalidValue> {
        InvalidValue::require(engines.len() <= MAX_ENGINES, "engines", "at most 128")?;
        center.check_position("centre of mass")?;
        let mut layout = Layout::new();
        for (slot, engine) in engines.iter().enumerate() {
            layout.mount(slot, engine.checked()?);
        }
        layout.finish(engines.len(), center, length.unwrap_or_else(|| layout.rms_distance(center)));
        Ok(Self { layout })
    }

    /// Limits the [`power`](Engine::power) that the engines draw together, in watts. The default is
    /// infinite. A demand that the limit binds takes about ten solves.
    ///
    /// # Errors
    /// If it is negative or NaN.
    pub fn set_power_limit(&mut self, watts: f32) -> Result<(), InvalidValue> {
        POWER_LIMIT.check("power limit", watts)?;
        self.layout.power_limit = watts;
        Ok(())
    }

    /// The throttles that best give `force`, in newtons, and `torque`, in N m about the centre of
    /// mass. Both are in the craft's frame, and are limited to 1e18.
    ///
    /// # Errors
    /// If the force or the torque is not finite.
    #[inline]
    pub fn allocate(
        &self,
        force: Vec3,
        torque: Vec3,
        mode: Mode,
    ) -> Result<Allocation, InvalidValue> {
        let (force, torque) = (force.checked_load("force")?, torque.checked_load("torque")?);
        let mut allocation = Allocation::new(force, torque);
        self.layout.allocate(force, torque, mode, None, &mut allocation);
        Ok(allocation)
    }
}

impl Layout {
    /// Fills in `out`. `window` is that of [`Self::solve`].
    pub(in crate::flight) fn allocate(
        &self,
        force: Vec3,
        torque: Vec3,
        mode: Mode,
        window: Option<Window<'_>>,
        out: &mut Allocation,
    ) {
        let whole = self.wrench(force, torque);
        let mut demand = match mode {
            Mode::Closest => Demand::new(whole, FIRST_RANK, FIRST_RANK),
            Mode::TorqueFirst => Demand::new(whole, RANK, RANK * FIRST_RANK),
            Mode::KeepDirection => Demand::exact(RANK * FIRST_RANK),
            Mode::SteerFirst => Demand::exact(RANK * RANK * FIRST_RANK),
        };
        let parts = match mode {
            Mode::Closest | Mode::TorqueFirst => None,
            Mode::KeepDirection => Some([demand.add_part(&whole, RANK); 2]),
            Mode::SteerFirst => Some([
                demand.add_part(&wrench::of_force(force), RANK),
                demand.add_part(&self.wrench(Vec3::ZERO, torque), RANK * RANK),
            ]),
        };
        let mut plan = Plan::new();
        self.solve(&demand, window, &mut plan);
        out.fill(self, &plan);
        [out.force_scale, out.torque_scale] =
            parts.map_or([1.0; 2], |it| it.map(|part| plan.share(part) as f32));
    }
}
