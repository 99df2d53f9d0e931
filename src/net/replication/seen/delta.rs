//! What a sample adds to an older one.
//!
//! Both sides let the baseline coast, and only the error of that guess is sent. An even acceleration
//! that puts a body `e` off after a time `t` has changed its velocity by `2e / t`, so the errors of
//! the pose then give a guess for the velocities. The arithmetic is deterministic, so the two sides
//! guess alike and the coding loses nothing.

use core::array::from_fn;

use super::Sample;
use super::sample::{
    Attitude, POSITION_STEPS, SPIN_STEPS, VELOCITY_STEPS, face_of, ratios, saturated, steps, vector,
};
use crate::math::{Quat, Vec3, sqrt};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Delta {
    /// The ticks back to the baseline, or zero if there is none.
    pub(crate) age: u32,
    /// These are given only where the guess is wrong. A sector comes with the count of teleports.
    pub(super) face: Option<u8>,
    pub(super) teleports: Option<u8>,
    pub(super) sector: Option<[i8; 3]>,
    /// Of the position, rotation, velocity and spin.
    pub(super) errors: [[i32; 3]; 4],
}

/// Where a baseline coasts to.
struct Guess<'a> {
    base: &'a Sample,
    seconds: f32,
    position: [i32; 3],
    /// It is not of unit length.
    rotation: Quat,
}

impl<'a> Guess<'a> {
    #[inline(always)]
    fn new(base: &'a Sample, age: u32, dt: f32) -> Self {
        let seconds = age as f32 * dt;
        let travel = steps(vector(base.velocity) * (seconds * POSITION_STEPS / VELOCITY_STEPS));
        // Two half turns need no trigonometry up to twice the angle.
        let half = Quat::from_scaled_axis(vector(base.spin) * (0.5 * seconds / SPIN_STEPS));
        let turn = half * half;
        Self {
            base,
            seconds,
            position: plus(base.position, travel),
            rotation: turn * base.long_quat(),
        }
    }

    /// The velocity and spin of a body that turned out to have the pose of `actual`.
    #[inline(always)]
    fn velocities(&self, actual: &Sample) -> [[i32; 3]; 2] {
        let rate = if self.seconds > 0.0 { 2.0 / self.seconds } else { 0.0 };
        let miss = Vec3::from(minus(actual.position, self.position).map(|steps| steps as f32));
        // Twice the vector part is the scaled axis of a small turn, and costs no trigonometry.
        let [x, y, z, w] = (actual.long_quat() * self.rotation.inverse()).to_array();
        let turn = Vec3::new(x, y, z) * (2.0 / sqrt(x * x + y * y + z * z + w * w)).copysign(w);
        [
            steps(vector(self.base.velocity) + miss * (rate * VELOCITY_STEPS / POSITION_STEPS)),
            steps(vector(self.base.spin) + turn * (rate * SPIN_STEPS)),
        ]
    }
}

impl Delta {
    /// `base` is `age` ticks of `dt` seconds older than `new`, or is [`Sample::ZERO`] with an age of
    /// zero.
    pub(crate) fn between(base: &Sample, age: u32, new: &Sample, dt: f32) -> Self {
        let guess = Guess::new(base, age, dt);
        let [velocity, spin] = guess.velocities(new);
        let face = new.rotation.face();
        let sector = Some(new.sector).filter(|&sector| sector != base.sector);
        Self {
            age,
            face: Some(face).filter(|&face| face != face_of(guess.rotation)),
            teleports: Some(new.teleports)
                .filter(|&count| count != base.teleports || sector.is_some()),
            sector,
            errors: [
                minus(new.position, guess.position),
                minus(new.rotation.ratios(), ratios(guess.rotation, face)),
                minus(new.velocity.map(i32::from), velocity),
                minus(new.spin.map(i32::from), spin),
            ],
        }
    }

    /// The inverse of [`between`](Self::between).
    pub(crate) fn applied_to(&self, base: &Sample, dt: f32) -> Sample {
        let guess = Guess::new(base, self.age, dt);
        let face = self.face.unwrap_or_else(|| face_of(guess.rotation));
        let mut new = Sample {
            sector: self.sector.unwrap_or(base.sector),
            position: plus(guess.position, self.errors[0]),
            rotation: Attitude::new(face, plus(ratios(guess.rotation, face), self.errors[1])),
            teleports: self.teleports.unwrap_or(base.teleports),
            ..Sample::ZERO
        };
        let [velocity, spin] = guess.velocities(&new);
        new.velocity = plus(velocity, self.errors[2]).map(saturated);
        new.spin = plus(spin, self.errors[3]).map(saturated);
        new
    }
}

fn plus(a: [i32; 3], b: [i32; 3]) -> [i32; 3] {
    from_fn(|axis| a[axis].wrapping_add(b[axis]))
}

fn minus(a: [i32; 3], b: [i32; 3]) -> [i32; 3] {
    from_fn(|axis| a[axis].wrapping_sub(b[axis]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dynamics::Motion;
    use crate::math::{Rng, powf};

    #[test]
    fn any_sample_is_within_its_tolerances_and_comes_back_from_any_baseline() {
        let mut dice = Rng::new(1);
        let mut any = || {
            let mut sized = |most| dice.direction() * powf(10.0, dice.range(-3.0, most));
            let [position, turn, velocity, spin] = [8.6, 1.0, 4.0, 6.0].map(&mut sized);
            let motion = Motion {
                position: position.into(),
                rotation: Quat::from_scaled_axis(turn),
                velocity,
                spin,
            };
            (motion, Sample::new(&motion, dice.below(2) as u8))
        };
        for age in 0..5000 {
            let ((_, base), (motion, new)) = (any(), any());
            let delta = Delta::between(&base, age % 70, &new, 1.0 / 60.0);
            assert_eq!(delta.applied_to(&base, 1.0 / 60.0), new);
            let shown = new.keyframe(crate::Tick(0)).motion;
            assert!((shown.position - motion.position).abs().max_element() <= 1e-3);
            assert!(shown.rotation.angle_between(motion.rotation).to_degrees() <= 0.3);
        }
    }
}
