//! Keeps light links under great loads from fluttering.
//!
//! A taut joint resists bending, as a guitar string does. Its load lags a tick behind that bending, so a link that would
//! quiver faster than the tick can follow would quiver ever more. Such a link gets enough inertia to slow it down, as in
//! Andrews, Teichmann and Kry, "Geometric Stiffness for Real-time Constrained Multibody Dynamics" (2017).

use super::assembly::Assembly;
use super::row::Row;
use super::system::impulses;
use crate::math::{Vec3A, max};
use crate::world::step::scene::Scene;
use crate::world::tolerance::{SLOP, TAUT_STIFFNESS};

impl Assembly<'_> {
    /// Finds the square of each member's flutter, in radians a tick, were its rows to have these impulses in a tick of
    /// `dt` seconds. Returns the greatest.
    #[inline]
    pub(super) fn measure_flutter(&mut self, dt: f32, impulse_of: impl Fn(&Row) -> f32) -> f32 {
        self.members.iter_mut().for_each(|member| member.flutter = [0.0; 2]);
        let mut greatest = 0.0;
        for tie in self.ties.iter() {
            let rows = &self.rows[tie.row_range()];
            let pull = impulses(rows, &impulse_of)[0].velocity.length() * dt;
            let sideways = if tie.is_distance() { 2.0 / max(rows[0].value, SLOP) } else { 0.0 };
            for (member, turning) in tie.members.into_iter().zip(tie.turning) {
                let member = &mut self.members[member as usize];
                member.flutter[0] +=
                    pull * sideways * member.inverse_mass.linear.packed().max_element();
                member.flutter[1] += pull * turning;
                greatest = max(max(member.flutter[0], member.flutter[1]), greatest);
            }
        }
        greatest
    }

    /// Finds how readily a pull on each joint turns its two bodies, with the inertia that they now have.
    pub(super) fn measure_levers(&mut self) {
        for tie in self.ties.iter_mut() {
            tie.turning = [0, 1].map(|side| {
                let member = &self.members[tie.members[side] as usize];
                let (arm, inverse) = (tie.arm(side, member), &member.inverse_mass.angular);
                let ([x, y, z], length) = (inverse.columns().map(Vec3A::packed), arm.length());
                0.5 * ((x.x + y.y + z.z) * length - arm.dot(*inverse * arm) / (length + 1e-9))
            });
        }
    }

    /// Gives the members the inertia that the last measurement calls for.
    pub(super) fn calm(&mut self) {
        for member in self.members.iter_mut() {
            for (ease, flutter) in
                member.ease.iter_mut().zip(member.flutter).filter(|it| it.1 > TAUT_STIFFNESS)
            {
                *ease *= max(TAUT_STIFFNESS / flutter, 1e-6);
            }
        }
    }

    /// Damps the bending between calmed members. Their added inertia would make much energy out of a quick wriggle.
    pub(super) fn smooth(&mut self, scene: &mut Scene<'_, '_>) {
        for tie in self.ties.iter().filter(|tie| !tie.is_broken() && !tie.is_elastic()) {
            let [ours, theirs] = tie.members.map(|member| &self.members[member as usize]);
            let bending = ours.twist.spin - theirs.twist.spin;
            let share =
                0.25 * (1.0 - max(ours.ease[1] / ours.ease[0], theirs.ease[1] / theirs.ease[0]));
            for (member, sign) in
                tie.members.into_iter().zip([-share, share]).filter(|_| share > 0.0)
            {
                let member = &mut self.members[member as usize];
                member.change.spin += bending * sign;
                scene.moves[member.slot as usize].end.spin += bending * (sign / member.ease[0]);
            }
        }
    }
}
