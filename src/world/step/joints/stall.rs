//! What an assembly loses when its bodies do not get as far as their velocities would take them.
//!
//! Its forces have been spent for the whole tick, so one that stayed stuck would gather any speed where it stands.

use super::assembly::Assembly;
use super::member::Member;
use crate::math::{Vec3A, max, sqrt};
use crate::world::step::context::Step;
use crate::world::step::scene::Scene;
use crate::world::step::twist::Twist;

/// A whole tick's stall also takes this share of the speed, so an assembly that stays stuck soon rests. It goes with the
/// fourth power of the stall, so one of half a tick takes 3%.
const STALL_LOSS: f32 = 0.5;

impl Assembly<'_> {
    /// Notes that its bodies do not make this `share` of the tick's motion.
    pub(in crate::world::step) fn stall(&mut self, share: f32) {
        self.outline.stall = self.outline.stall.max((share * 255.0) as u8);
    }

    /// Takes the work that its forces did not do out of the velocities at the end of the tick. The bodies keep the motion
    /// of what they hang from, or else their common velocity, unless that was stopped too.
    #[cold]
    pub(super) fn slow_down(&mut self, scene: &Scene<'_, '_>, step: &Step<'_>) {
        let anchor = self.members.iter().find(|it| !it.is_free()).copied();
        let drift = match self.common_velocity(scene).0.is_within(0.0) {
            true => Vec3A::ZERO,
            false => self.mean_velocity(scene, |it| (it.twist + it.change).velocity).0,
        };
        let carried = |member: &Member| match &anchor {
            Some(anchor) => {
                let arm = (member.center - anchor.center).narrow().aligned();
                Twist { velocity: anchor.twist.at(arm), spin: anchor.twist.spin }
            }
            None => Twist { velocity: drift, spin: Vec3A::ZERO },
        };
        let own = |member: &Member| member.twist + member.change - carried(member);

        let (mut energy, mut power) = (0.0, 0.0);
        for member in self.members.iter().filter(|it| it.is_free()) {
            let (body, twist) = (&scene.bodies[member.slot as usize], own(member));
            energy += body.energy_with(twist);
            power += body.mass_properties().mass() * body.acceleration(step).dot(twist.velocity);
        }
        let share = f32::from(self.outline.stall) / 255.0;
        let work = max(power, 0.0) * share * step.dt;
        let kept = 1.0 - STALL_LOSS * (share * share) * (share * share);
        let left = kept * kept * energy - work;
        let kept = if left > 0.0 { sqrt(left / energy) } else { 0.0 };
        for member in self.members.iter_mut().filter(|it| it.is_free()) {
            (member.twist, member.change) = (carried(member), own(member) * kept);
        }
    }
}
