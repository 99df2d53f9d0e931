//! One number that a joint holds or drives: a distance or an angle.

use core::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};

use super::member::Member;
use crate::math::{Vec3A, clamp};
use crate::world::joint::{JointRecord, JointSort};
use crate::world::step::twist::Twist;
use crate::world::tolerance::SLOP;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It keeps the value at `low`.
    Lock,
    /// It keeps the value from `low` to `high`.
    Limit,
    /// Its settings are the speed and the most force.
    Motor,
    /// It rests at `low`. Its settings are the stiffness and the damping.
    Spring,
}

/// The solver finds the `load`, from `least` to `most`, for which the members' changes give the value the speed
/// `target - compliance * load`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Row {
    /// As in a [`Jacobian`](super::tie::Jacobian).
    pub(super) linear: Vec3A,
    pub(super) angular: [Vec3A; 2],
    pub(super) value: f32,
    pub(super) low: f32,
    pub(super) high: f32,
    pub(super) settings: [f32; 2],
    /// The speed of its value as the stage began, and what turning will add to that by the end of the tick.
    pub(super) speed: f32,
    pub(super) swerve: f32,
    pub(super) target: f32,
    pub(super) compliance: f32,
    /// Impulses, in N s or N m s.
    pub(super) load: f32,
    pub(super) least: f32,
    pub(super) most: f32,
    /// What is about to be added to the load.
    pub(super) step: f32,
    /// Its loads in the whole tick, and the part of those that came too late to show in the moves.
    pub(super) total: f32,
    pub(super) late: f32,
    /// How far it may still be out at the end of the tick.
    pub(super) leeway: f32,
    /// For a spring: the weight of the end of a sub-step against its start, and the last speed.
    pub(super) damping_state: [f32; 2],
    /// Where its factors start in the band, and how far apart they lie, which is the length of its panel.
    pub(super) offset: u32,
    pub(super) stride: u8,
    role: u8,
    /// Nonzero if it is an angle that goes round.
    wraps: u8,
    /// Bit 0 says that its load is between its bounds, and bit 1 says so of the factors.
    freedom: u8,
}

impl Row {
    /// Writes the rows of a joint, and returns how many they are. The locks come first.
    pub(super) fn lay_out(joint: &JointRecord, rows: &mut [Self]) -> u32 {
        let (sort, mut len) = (JointSort::of(joint.sort), 0);
        let mut add = |role: Role, [low, high]: [f32; 2], settings, wraps: bool| {
            let (role, wraps) = (role as u8, wraps.into());
            rows[len] = Self { role, low, high, settings, wraps, ..Self::zeroed() };
            len += 1;
        };
        let locks = match sort {
            JointSort::Weld => 6,
            JointSort::Hinge | JointSort::Slider => 5,
            JointSort::Ball => 3,
            JointSort::Distance => 0,
        };
        (0..locks).for_each(|_| add(Role::Lock, [0.0; 2], [0.0; 2], false));
        let wraps = matches!(sort, JointSort::Ball | JointSort::Hinge);
        if joint.has(JointRecord::HAS_SWING) {
            add(Role::Limit, [-PI, joint.swing], [0.0; 2], false);
        }
        if joint.has(JointRecord::HAS_LIMITS) || sort == JointSort::Distance {
            let [low, high] = joint.limits;
            // A rope has no lower limit, where it would have no direction.
            let low = if sort == JointSort::Distance && low == 0.0 { -high - 1.0 } else { low };
            add(
                if high - low < 0.1 * SLOP { Role::Lock } else { Role::Limit },
                [low, high],
                [0.0; 2],
                wraps,
            );
        }
        if joint.has(JointRecord::HAS_MOTOR) {
            add(Role::Motor, [0.0; 2], joint.motor, wraps);
        }
        let [rest, stiffness, damping] = joint.spring;
        if joint.has(JointRecord::HAS_SPRING) && stiffness + damping > 1e-9 {
            add(Role::Spring, [rest; 2], [stiffness, damping], wraps);
        }
        len as u32
    }

    #[inline]
    pub(super) const fn role(&self) -> Role {
        [Role::Lock, Role::Limit, Role::Motor, Role::Spring][self.role as usize % 4]
    }

    #[inline]
    pub(super) fn is_lock(&self) -> bool {
        self.role() == Role::Lock
    }

    pub(super) fn holds_position(&self) -> bool {
        matches!(self.role(), Role::Lock | Role::Limit)
    }

    pub(super) fn is_driving(&self) -> bool {
        self.role() == Role::Motor && self.settings[0] != 0.0 && self.settings[1] > 0.0
    }

    pub(super) const fn wraps(&self) -> bool {
        self.wraps != 0
    }

    /// Of the angles that a `value` stands for, the one nearest to its range.
    #[inline]
    pub(super) fn unwrapped(&self, value: f32) -> f32 {
        if !self.wraps() {
            return value;
        }
        match value - 0.5 * (self.low + self.high) {
            beyond if beyond > PI => value - TAU,
            beyond if beyond < -PI => value + TAU,
            _ => value,
        }
    }

    /// How far a `value` is beyond its range.
    #[inline]
    pub(super) fn excess(&self, value: f32) -> f32 {
        value - clamp(value, self.low, self.high)
    }

    /// The sign of the loads of the limit that a `value` is nearer to, and that limit.
    #[inline]
    pub(super) fn side_of(&self, value: f32) -> (f32, f32) {
        if value - self.low < self.high - value { (1.0, self.low) } else { (-1.0, self.high) }
    }

    /// The speed that the members' twists give its value.
    #[inline]
    pub(super) fn speed_with(&self, [ours, theirs]: [&Twist; 2]) -> f32 {
        let product = |a: Vec3A, b: Vec3A| a.lanes() * b.lanes();
        let terms = product(self.linear, ours.velocity - theirs.velocity)
            + (product(self.angular[0], ours.spin) + product(self.angular[1], theirs.spin));
        let [x, y, z, _] = terms.to_array();
        x + y + z
    }

    /// How much faster its value should change.
    #[inline]
    pub(super) fn shortfall(&self, [ours, theirs]: [&Member; 2]) -> f32 {
        self.target - self.compliance * self.load - self.speed_with([&ours.change, &theirs.change])
    }

    #[inline]
    pub(super) const fn is_free(&self) -> bool {
        self.freedom & 1 == 1
    }

    #[inline]
    pub(super) const fn set_free(&mut self, is_free: bool) {
        self.freedom = self.freedom & 2 | is_free as u8;
    }

    /// Whether the factors have it as free as it is.
    #[inline]
    pub(super) const fn is_as_factored(&self) -> bool {
        matches!(self.freedom, 0 | 3)
    }

    #[inline]
    pub(super) const fn note_factored(&mut self) {
        self.freedom = 3 * (self.freedom & 1);
    }

    /// Lets its load be anything.
    #[inline]
    pub(super) const fn unbind(&mut self) {
        (self.least, self.most) = (f32::NEG_INFINITY, f32::INFINITY);
        self.set_free(true);
    }

    /// Lets its load be anything beyond `bound`, on the side of `sign`.
    #[inline]
    pub(super) fn bind(&mut self, sign: f32, bound: f32) {
        (self.least, self.most) =
            if sign > 0.0 { (bound, f32::INFINITY) } else { (f32::NEG_INFINITY, bound) };
    }

    /// Takes it out of the solving, with this load.
    #[inline]
    pub(super) const fn fix(&mut self, load: f32) {
        (self.least, self.most) = (load, load);
        self.set_free(false);
    }
}
