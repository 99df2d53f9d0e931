//! One joint in a tick, and the geometry of its rows.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::member::Member;
use super::row::Row;
use crate::math::{Mat3A, Quat, Vec3, Vec3A, atan2, max, min};
use crate::world::Body;
use crate::world::joint::{JointRecord, JointSort, twist};
use crate::world::tolerance::JOINT_GIVE;

/// Any less would drown in the rounding of the factors.
const LEAST_GIVE: f32 = 1e-10;
/// A weld is measured the other way round once it is three quarters of a turn out, where its `w` is this. At half a turn,
/// one that was made there would change its mind at every correction.
const LEAST_W: f32 = -0.7;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tie {
    /// Each side's frame in its body: from the centre of mass, and its rotation.
    arms: [Vec3A; 2],
    rotations: [[f32; 4]; 2],
    /// The owner and the other side, among the assembly's members.
    pub(super) members: [u32; 2],
    /// Where its rows start and end.
    pub(super) rows: [u32; 2],
    /// Its place among its owner's joints.
    pub(super) place: u32,
    /// The first tie that its rows are solved together with.
    pub(super) first_coupled: u32,
    /// Each row yields by this share of what its impulse would do to the two bodies alone.
    pub(super) give: f32,
    /// The length over which it curves, in metres.
    pub(super) reach: f32,
    pub(super) strength: [f32; 2],
    /// Each side's arm, times its inverse inertia across that.
    pub(super) turning: [f32; 2],
    sort: u16,
    has_swing: u8,
    broken: u8,
    /// Nonzero if no row from here on is solved together with any before.
    pub(super) starts_block: u32,
    elastic: u32,
    /// Nonzero if its locked angles are measured by modified Rodrigues parameters.
    uses_rodrigues: u32,
}

/// What one row measures, and how that changes: by `linear . (v - v') + angular[0] . w + angular[1] . w'`.
#[derive(Clone, Copy)]
pub(super) struct Jacobian {
    pub(super) value: f32,
    pub(super) linear: Vec3A,
    pub(super) angular: [Vec3A; 2],
}

impl Jacobian {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn of_angle(value: f32, axis: Vec3A) -> Self {
        Self { value, linear: Vec3A::ZERO, angular: [axis, -axis] }
    }
}

impl Tie {
    /// `heaviest` is the greatest mass in its assembly.
    pub(super) fn open(
        &mut self,
        joint: &JointRecord,
        (owner, other): (&Body, Option<&Body>),
        heaviest: f32,
        has_loops: bool,
    ) {
        let (own, theirs) = joint.frames();
        let their_arm = other.map(|it| theirs.position.to_vec3() - it.mass_properties().center());
        let inverse_mass = |body: &Body| body.mass_properties().inverse_mass();
        let inverse_lightest = max(inverse_mass(owner), other.map_or(0.0, inverse_mass));
        self.arms =
            [own.position - owner.mass_properties().center(), their_arm.unwrap_or_default()]
                .map(Vec3::aligned);
        self.rotations = [own.rotation, theirs.rotation].map(|it| it.renormalized().to_array());
        self.choose_measure(JointSort::of(joint.sort), || {
            let theirs = other.map_or(theirs.rotation, |it| it.pose().rotation * theirs.rotation);
            theirs.inverse() * owner.pose().rotation * own.rotation
        });
        self.elastic = u32::from(has_loops && JointSort::of(joint.sort) != JointSort::Weld);
        let give = JOINT_GIVE[self.elastic as usize];
        self.give = max(give / (heaviest * inverse_lightest), LEAST_GIVE);
        (self.strength, self.sort, self.broken) = (joint.strength, joint.sort, 0);
        self.has_swing = joint.has(JointRecord::HAS_SWING).into();
    }

    /// Whether its assembly has a body of some 100,000 times the mass of one of its own.
    #[inline]
    pub(super) fn is_lopsided(&self) -> bool {
        self.give <= 10.0 * LEAST_GIVE
    }

    /// Decides for the whole tick how its locked angles are measured, from the `relative` rotation of its frames.
    fn choose_measure(&mut self, sort: JointSort, relative: impl FnOnce() -> Quat) {
        self.uses_rodrigues = 0;
        if matches!(sort, JointSort::Ball | JointSort::Distance) {
            return;
        }
        let Quat { y, z, w, .. } = relative();
        // A hinge's axes are then over a quarter turn apart.
        if sort != JointSort::Hinge || y * y + z * z > 0.5 {
            // The sign chooses the shorter way round.
            self.rotations[0] = self.rotations[0].map(|part| part * w.signum());
            self.uses_rodrigues = 1;
        }
    }

    #[inline]
    pub(super) const fn row_range(&self) -> Range<usize> {
        self.rows[0] as usize..self.rows[1] as usize
    }

    pub(super) fn is_weld(&self) -> bool {
        JointSort::of(self.sort) == JointSort::Weld
    }

    pub(super) fn is_distance(&self) -> bool {
        JointSort::of(self.sort) == JointSort::Distance
    }

    /// Whether it may be part of a ring that is pulled straight, which can bear a load only by stretching.
    pub(super) const fn is_elastic(&self) -> bool {
        self.elastic != 0
    }

    pub(super) fn can_break(&self) -> bool {
        min(self.strength[0], self.strength[1]) < f32::INFINITY
    }

    pub(super) const fn is_broken(&self) -> bool {
        self.broken != 0
    }

    pub(super) const fn sever(&mut self) {
        self.broken = 1;
    }

    /// From a side's centre of mass to its frame, as the stage began.
    pub(super) fn arm(&self, side: usize, member: &Member) -> Vec3A {
        member.placements[0].rotation() * self.arms[side]
    }

    pub(super) fn linearize(&mut self, at: (&[Member], usize), rows: &mut [Row]) {
        self.reach = self.jacobian(at, rows, |row, Jacobian { value, linear, angular }| {
            (row.value, row.linear, row.angular) = (row.unwrapped(value), linear, angular);
        });
    }

    /// Gives `visit` each row's value at the end of the members' moves.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn measure(
        &self,
        members: &[Member],
        rows: &mut [Row],
        mut visit: impl FnMut(&mut Row, f32),
    ) {
        self.jacobian((members, 1), rows, |row, jacobian| {
            visit(row, row.unwrapped(jacobian.value))
        });
    }

    /// Visits its rows in the order of [`Row::lay_out`], and returns its reach.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn jacobian(
        &self,
        (members, placement): (&[Member], usize),
        rows: &mut [Row],
        mut visit: impl FnMut(&mut Row, Jacobian),
    ) -> f32 {
        let [ours, theirs] = self.members.map(|member| &members[member as usize]);
        let placed = [&ours.placements[placement], &theirs.placements[placement]];
        let arms = [0, 1].map(|side| placed[side].rotation() * self.arms[side]);
        let centers = (ours.center - theirs.center).narrow().aligned()
            + (placed[0].offset - placed[1].offset);
        let apart = centers + (arms[0] - arms[1]);
        let along = |axis: Vec3A, their_arm: Vec3A| Jacobian {
            value: apart.dot(axis),
            linear: axis,
            angular: [arms[0].cross(axis), axis.cross(their_arm)],
        };
        let (sort, mut rows) = (JointSort::of(self.sort), rows.iter_mut());
        let mut emit = |jacobian| rows.next().into_iter().for_each(|row| visit(row, jacobian));
        let units = [Vec3::X, Vec3::Y, Vec3::Z].map(Vec3::aligned);
        if matches!(sort, JointSort::Weld | JointSort::Ball | JointSort::Hinge) {
            units.into_iter().for_each(|axis| emit(along(axis, arms[1])));
        }
        let reach = arms[0].length() + arms[1].length() + apart.length();
        if sort == JointSort::Ball && self.rows[1] - self.rows[0] == 3 {
            return reach;
        }

        let [own, other] = [0, 1].map(|side| {
            let [x, y, z, w] = self.rotations[side];
            placed[side].rotation() * Quat::from_xyzw(x, y, z, w)
        });
        let (relative, [x, y, z]) = (other.inverse() * own, Mat3A::from_quat(other).columns());
        let axis = own * units[0];
        if self.uses_rodrigues != 0 {
            // Modified Rodrigues parameters, times four so that they are the angle while that is small. The vector part
            // of the quaternion alone would stop changing at half a turn, where the solver would then ask for any spin.
            let [i, j, k, w] = relative.to_array().map(|it| it * (relative.w - LEAST_W).signum());
            let (vector, scale) = (other * Vec3::new(i, j, k).aligned(), 2.0 / (1.0 + w));
            let parts = [(i * scale, x), (j * scale, y), (k * scale, z)];
            for &(part, unit) in &parts[usize::from(sort == JointSort::Hinge)..] {
                let gradient = unit * w + vector.cross(unit) + vector * (0.5 * part);
                emit(Jacobian::of_angle(2.0 * part, gradient * scale));
            }
        }
        match sort {
            JointSort::Hinge if self.uses_rodrigues == 0 => {
                // The stereographic projection of its axis. Unlike those parameters, it is the same at any angle of the hinge.
                let scale = 2.0 / max(1.0 + axis.dot(x), 0.1);
                for unit in [y, z] {
                    let value = axis.dot(unit) * scale;
                    emit(Jacobian::of_angle(value, axis.cross(unit - x * (0.5 * value)) * scale));
                }
            }
            JointSort::Slider => [y, z].into_iter().for_each(|it| emit(along(it, arms[1] + apart))),
            JointSort::Ball if self.has_swing != 0 => {
                let hinge = x.cross(axis);
                let unit = hinge.packed().normalize_or(y.packed()).aligned();
                emit(Jacobian::of_angle(atan2(hinge.length(), axis.dot(x)), unit));
            }
            _ => {}
        }
        if rows.len() > 0 {
            let coordinate = match sort {
                JointSort::Slider => along(x, arms[1] + apart),
                JointSort::Distance => {
                    along(apart.packed().normalize_or(x.packed()).aligned(), arms[1])
                }
                _ => Jacobian::of_angle(twist(relative), (axis + x) / max(1.0 + axis.dot(x), 0.1)),
            };
            rows.for_each(|row| visit(row, coordinate));
        }
        reach
    }
}
