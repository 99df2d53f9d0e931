//! Four manifolds, prepared for the solver, one to a SIMD lane.
//!
//! ```text
//! t, b, n   the manifold's frame: two tangents, and the normal towards the owner
//! v, w      the owner's velocity at the manifold's middle, and its spin, less the other body's
//! u_i, v_i  the offset of point i along t and b
//! r         the manifold's radius
//! ```
//!
//! A manifold acts on just six numbers. Three say how its points approach, `a = (v.n, w.t, w.b)`: point
//! `i` parts at the speed `j_i . a`, where `j_i = (1, v_i, -u_i)`. The other three are its slip,
//! `s = (v.t, v.b, r w.n)`. A normal load `p_i` at each point and a friction load `f` change them by
//!
//! ```text
//! da = A sum(p_i j_i) + C f        ds = C' sum(p_i j_i) + S f
//! ```
//!
//! where `A`, `C` and `S` are blocks of the pair's 6 x 6 inverse effective mass. So the bodies are read
//! once, the points and the friction are solved on these six numbers, and the bodies are written once.
//!
//! Each point takes the load that stops it closing, `p_i -= j_i . a / (j_i . A j_i)`, but never pulls.
//! Friction takes `f -= s / k`, cut back to `|f| <= mu sum(p_i)`. With one number `k` for all three
//! directions, a sliding manifold settles on friction that exactly opposes its slip. `k` bounds the
//! eigenvalues of `S`, so friction never overshoots. The points go forward before the friction and
//! backward after it, so that none of them is favoured.

use bytemuck::{Pod, Zeroable};

use super::body::SolverBody;
use super::frame::{Frame, Symmetric};
use crate::geometry::FAR;
use crate::math::{Lanes, Vec3A, Vec3x4};
use crate::world::locks::Locks;
use crate::world::step::narrow_phase::{MAX_POINTS, Manifold};
use crate::world::step::twist::Twist;

/// One body of each manifold.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Side {
    slots: [u32; 4],
    lever_arm: Vec3x4,
    /// Along each of the world's axes.
    inverse_mass: Vec3x4,
    inverse_inertia: Symmetric,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Point {
    /// The last two parts of `j`.
    moment_arms: [Lanes; 2],
    /// `A j`.
    response: Vec3x4,
    /// `1 / (j . A j)`.
    effective_mass: Lanes,
    gap: Lanes,
    load: Lanes,
}

/// A spare lane repeats another, so it writes the same values to the same places.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Row {
    frame: Frame,
    /// The owners, and the other bodies if they can be moved.
    sides: [Side; 2],
    /// `a` and `s` as the tick began.
    start: Motion,
    points: [Point; MAX_POINTS],
    /// The columns of `C`.
    coupling: [Vec3x4; 3],
    /// `1 / k`.
    friction_mass: Lanes,
    friction: Lanes,
    radius: Lanes,
    friction_load: Vec3x4,
    /// The greatest load on a point, over its effective mass.
    greatest_push: Lanes,
    /// The manifolds' places in the list.
    pub(super) manifolds: [u32; 4],
    /// The most points in any lane.
    len: u32,
    /// Nonzero if one of those points began with a gap.
    has_gaps: u32,
    padding: [u32; 2],
}

/// The six numbers of a manifold, or the six loads that go with them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Motion {
    approach: Vec3x4,
    slip: Vec3x4,
}

/// What a row is prepared from, besides its manifolds and the solver's bodies.
pub(super) struct Setting {
    /// The twist of each owner as the tick began, and of each other body.
    pub(super) twists: [[Twist; 4]; 2],
    /// Each owner's centre of mass less the other body's.
    pub(super) apart: [Vec3A; 4],
    /// The most that a point may change its speed in a sub-step.
    pub(super) greatest_push: [f32; 4],
}

/// Four twists, one to a lane.
#[derive(Clone, Copy)]
struct Twists {
    velocity: Vec3x4,
    spin: Vec3x4,
}

impl Twists {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn gather(twists: [&Twist; 4]) -> Self {
        Self {
            velocity: Vec3x4::gather(twists.map(|twist| twist.velocity)),
            spin: Vec3x4::gather(twists.map(|twist| twist.spin)),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn at(&self, lever_arm: &Vec3x4) -> Self {
        Self { velocity: self.velocity + self.spin.cross(lever_arm), spin: self.spin }
    }
}

impl Side {
    /// Returns the inverse masses along a free axis, and whether any body has another.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn prepare(
        &mut self,
        slots: [u32; 4],
        lever_arm: Vec3x4,
        bodies: &[SolverBody],
    ) -> (Lanes, bool) {
        let bodies = slots.map(|slot| &bodies[slot as usize]);
        let [xx, yy, zz, inverse_mass] = Lanes::transpose(bodies.map(|body| body.inverse_diagonal));
        let [xy, xz, yz, locks] = Lanes::transpose(bodies.map(|body| body.inverse_products));
        *self = Self {
            slots,
            lever_arm,
            inverse_mass: Vec3x4 { x: inverse_mass, y: inverse_mass, z: inverse_mass },
            inverse_inertia: Symmetric { xx, yy, zz, xy, xz, yz },
        };
        let has_locks = Lanes::ZERO.lt(locks).any();
        if has_locks {
            let along = |lane: usize| {
                Locks::along_axes(locks.to_array()[lane] as u8, inverse_mass.to_array()[lane])
            };
            self.inverse_mass = Vec3x4::gather([0, 1, 2, 3].map(along));
        }
        (inverse_mass, has_locks)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn read(&self, bodies: &[SolverBody]) -> Twists {
        Twists::gather(self.slots.map(|slot| &bodies[slot as usize].change))
    }

    /// Writes the twists that were read, after a force at the manifold's middle and a torque.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn write(&self, bodies: &mut [SolverBody], read: &Twists, force: Vec3x4, torque: Vec3x4) {
        let Vec3x4 { x, y, z } = self.inverse_mass;
        let velocities =
            (read.velocity + Vec3x4 { x: force.x * x, y: force.y * y, z: force.z * z }).scatter();
        let spins = (read.spin
            + self.inverse_inertia.mul(&(self.lever_arm.cross(&force) + torque)))
        .scatter();
        for lane in 0..4 {
            bodies[self.slots[lane] as usize].change =
                Twist { velocity: velocities[lane], spin: spins[lane] };
        }
    }

    /// Its share of the inverse effective mass, in `frame`: how a force changes the velocity of the
    /// manifold's middle, how each of its parts changes the spin, and how a torque changes the spin.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn blocks(
        &self,
        frame: &Frame,
        (inverse_mass, has_locks): (Lanes, bool),
    ) -> (Symmetric, [Vec3x4; 3], Symmetric) {
        let (inertia, r) = (self.inverse_inertia.seen_in(frame), frame.in_local(&self.lever_arm));
        let [x, y, z] = inertia.columns();
        // A unit force along each axis has the torque r x axis.
        let turns = [y * r.z - z * r.y, z * r.x - x * r.z, x * r.y - y * r.x];
        let mut linear = Symmetric {
            xx: inverse_mass + (turns[0].y * r.z - turns[0].z * r.y).max(Lanes::ZERO),
            yy: inverse_mass + (turns[1].z * r.x - turns[1].x * r.z).max(Lanes::ZERO),
            zz: inverse_mass + (turns[2].x * r.y - turns[2].y * r.x).max(Lanes::ZERO),
            xy: turns[1].y * r.z - turns[1].z * r.y,
            xz: turns[2].y * r.z - turns[2].z * r.y,
            yz: turns[2].z * r.x - turns[2].x * r.z,
        };
        if has_locks {
            linear = linear + self.lost_to_locks(frame, inverse_mass);
        }
        (linear, turns, inertia)
    }

    /// It is zero for a body that has no locks, whose result so does not depend on the other lanes.
    #[cold]
    fn lost_to_locks(&self, frame: &Frame, free: Lanes) -> Symmetric {
        let Vec3x4 { x, y, z } = self.inverse_mass;
        Symmetric { xx: x - free, yy: y - free, zz: z - free, ..Symmetric::zeroed() }.seen_in(frame)
    }
}

impl Row {
    /// `IS_PAIR` says that the other bodies can be moved. It is the same for every call on one row.
    pub(super) fn prepare<const IS_PAIR: bool>(
        &mut self,
        places: [u32; 4],
        list: &[Manifold],
        bodies: &[SolverBody],
        setting: &Setting,
    ) {
        let manifolds = places.map(|place| &list[place as usize]);
        let columns = |of: &dyn Fn(&Manifold) -> [f32; 4]| {
            Lanes::transpose(manifolds.map(|it| Lanes::new(of(it))))
        };
        let [x, y, z, friction] =
            columns(&|it| [it.normal.x, it.normal.y, it.normal.z, it.friction]);
        let frame = Frame::about(Vec3x4 { x, y, z });
        let [x, y, z, radius] =
            columns(&|it| [it.lever_arm.x, it.lever_arm.y, it.lever_arm.z, it.radius]);
        let lever_arms = [Vec3x4 { x, y, z }, Vec3x4 { x, y, z } + Vec3x4::gather(setting.apart)];
        (self.frame, self.friction, self.radius, self.manifolds) =
            (frame, friction, radius, places);
        self.friction_load = Vec3x4::new(manifolds.map(|it| it.friction_loads));
        self.greatest_push = Lanes::new(setting.greatest_push);

        let [ours, theirs] = [0, 1]
            .map(|side| Twists::gather(setting.twists[side].each_ref()).at(&lever_arms[side]));
        self.start = self.motion(&(ours.velocity - theirs.velocity), &(ours.spin - theirs.spin));

        let ours = self.sides[0].prepare(manifolds.map(|it| it.owner), lever_arms[0], bodies);
        let (mut linear, mut turns, mut angular) = self.sides[0].blocks(&frame, ours);
        let mut inverse_mass = ours.0;
        if IS_PAIR {
            let others = self.sides[1].prepare(manifolds.map(|it| it.other), lever_arms[1], bodies);
            let theirs = self.sides[1].blocks(&frame, others);
            (linear, angular) = (linear + theirs.0, angular + theirs.2);
            turns = [0, 1, 2].map(|axis| turns[axis] + theirs.1[axis]);
            inverse_mass += others.0;
        }
        let (xx, yy, zz) = (linear.zz, angular.xx, angular.yy);
        let approach_block =
            Symmetric { xx, yy, zz, xy: turns[2].x, xz: turns[2].y, yz: angular.xy }.columns();
        self.coupling = [
            Vec3x4 { x: linear.xz, y: turns[0].x, z: turns[0].y },
            Vec3x4 { x: linear.yz, y: turns[1].x, z: turns[1].y },
            Vec3x4 { x: turns[2].z, y: angular.xz, z: angular.yz } * radius,
        ];
        // Gershgorin's bound: the greatest sum of magnitudes in a row of S.
        let [xy, xw, yw] = [linear.xy, turns[0].z * radius, turns[1].z * radius].map(Lanes::abs);
        let twist = angular.zz * radius * radius + xw + yw;
        self.friction_mass =
            Lanes::splat(1.0) / (linear.xx + xy + xw).max(linear.yy + xy + yw).max(twist);

        let (along, across) = (columns(&|it| it.offsets[0]), columns(&|it| it.offsets[1]));
        let (gaps, loads) = (columns(&|it| it.gaps), columns(&|it| it.loads));
        let len = gaps.iter().take_while(|gap| gap.lt(Lanes::splat(0.5 * FAR)).any()).count();
        let is_open = |gap: &Lanes| Lanes::ZERO.lt(*gap).any();
        (self.len, self.has_gaps) = (len as u32, gaps[..len].iter().any(is_open).into());
        for (place, point) in self.points.iter_mut().enumerate() {
            (point.gap, point.load) = (gaps[place], loads[place]);
            if place < len {
                point.moment_arms = [across[place], -along[place]];
                let [x, y, z] = approach_block;
                point.response = x + y * across[place] - z * along[place];
                let compliance = point.speed(&point.response);
                point.effective_mass = Lanes::splat(1.0) / compliance.max(inverse_mass);
            }
        }
    }

    /// Gives the manifolds their loads and gaps back.
    pub(super) fn store(&self, list: &mut [Manifold]) {
        let gaps = Lanes::transpose(self.points.map(|point| point.gap));
        let loads = Lanes::transpose(self.points.map(|point| point.load));
        let friction_loads = self.friction_load.scatter();
        for lane in 0..4 {
            let manifold = &mut list[self.manifolds[lane] as usize];
            (manifold.gaps, manifold.loads) = (gaps[lane].to_array(), loads[lane].to_array());
            manifold.friction_loads = friction_loads[lane].packed();
        }
    }

    /// Applies the loads that it has for one sub-step.
    pub(super) fn warm_start<const IS_PAIR: bool>(&self, bodies: &mut [SolverBody]) {
        let mut approach = Vec3x4::zeroed();
        for point in self.used_points() {
            approach = approach + point.loads(point.load);
        }
        let read = self.read::<IS_PAIR>(bodies).0;
        self.write::<IS_PAIR>(bodies, &read, &Motion { approach, slip: self.friction_load });
    }

    /// Corrects the loads, taking all other manifolds as they stand. `rate` is the number of sub-steps
    /// in a second. The gaps then close for `travel_time`, which is zero if the row comes again in this one.
    pub(super) fn solve<const IS_PAIR: bool>(
        &mut self,
        bodies: &mut [SolverBody],
        rate: f32,
        travel_time: f32,
    ) {
        let (read, change) = self.read::<IS_PAIR>(bodies);
        let mut approach = self.start.approach + change.approach;
        let mut added = Vec3x4::zeroed();
        let (greatest_push, rate) = (self.greatest_push, Lanes::splat(rate));
        let relax = |point: &mut Point, approach: &mut Vec3x4, added: &mut Vec3x4| {
            // A point with a gap may close it in this sub-step.
            let shortfall = -(point.speed(approach) + point.gap.max(Lanes::ZERO) * rate);
            let mut load = (point.load + shortfall * point.effective_mass).max(Lanes::ZERO);
            if !IS_PAIR {
                load = load.min(greatest_push * point.effective_mass);
            }
            let more = load - core::mem::replace(&mut point.load, load);
            *approach = *approach + point.response * more;
            *added = *added + point.loads(more);
        };

        let len = (self.len as usize).min(MAX_POINTS);
        let mut pressure = Lanes::ZERO;
        for point in &mut self.points[..len] {
            relax(point, &mut approach, &mut added);
            pressure += point.load;
        }

        let [x, y, z] = self.coupling.map(|column| column.dot(&added));
        let slip = self.start.slip + change.slip + Vec3x4 { x, y, z };
        let wanted = self.friction_load - slip * self.friction_mass;
        let (needed, most) = (wanted.dot(&wanted), self.friction * pressure);
        let is_sliding = (most * most).lt(needed);
        let load = if is_sliding.any() {
            wanted * is_sliding.select(most / needed.sqrt(), Lanes::splat(1.0))
        } else {
            wanted
        };
        let more = load - core::mem::replace(&mut self.friction_load, load);
        let [x, y, z] = self.coupling;
        approach = approach + x * more.x + y * more.y + z * more.z;

        for point in self.points[..len].iter_mut().rev() {
            relax(point, &mut approach, &mut added);
        }
        let closing = if self.has_gaps != 0 && travel_time > 0.0 { len } else { 0 };
        for point in &mut self.points[..closing] {
            let closed =
                (point.gap + point.speed(&approach) * Lanes::splat(travel_time)).max(Lanes::ZERO);
            point.gap = Lanes::ZERO.lt(point.gap).select(closed, point.gap);
        }
        self.write::<IS_PAIR>(bodies, &read, &Motion { approach: added, slip: more });
    }

    /// Pushes the bodies, without friction, until each point parts at least at the speed that
    /// `least_speed` gives for its gap. It never takes back the push of an earlier call.
    pub(super) fn separate<const IS_PAIR: bool>(
        &self,
        bodies: &mut [SolverBody],
        least_speed: impl Fn(Lanes) -> Lanes,
    ) {
        let (read, Motion { mut approach, .. }) = self.read::<IS_PAIR>(bodies);
        let (mut added, mut loads) = (Vec3x4::zeroed(), [Lanes::ZERO; MAX_POINTS]);
        let len = self.used_points().len();
        for place in (0..len).chain((0..len).rev()) {
            let point = &self.points[place];
            let shortfall = least_speed(point.gap) - point.speed(&approach);
            let load = (loads[place] + shortfall * point.effective_mass).max(Lanes::ZERO);
            let more = load - core::mem::replace(&mut loads[place], load);
            approach = approach + point.response * more;
            added = added + point.loads(more);
        }
        self.write::<IS_PAIR>(bodies, &read, &Motion { approach: added, slip: Vec3x4::zeroed() });
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn used_points(&self) -> &[Point] {
        &self.points[..(self.len as usize).min(MAX_POINTS)]
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn motion(&self, velocity: &Vec3x4, spin: &Vec3x4) -> Motion {
        let (v, w) = (self.frame.in_local(velocity), self.frame.in_local(spin));
        Motion {
            approach: Vec3x4 { x: v.z, y: w.x, z: w.y },
            slip: Vec3x4 { x: v.x, y: v.y, z: w.z * self.radius },
        }
    }

    /// Each side's change of twist so far, and what those do to the six numbers.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn read<const IS_PAIR: bool>(&self, bodies: &[SolverBody]) -> ([Twists; 2], Motion) {
        let ours = self.sides[0].read(bodies);
        let Twists { velocity, spin } = ours.at(&self.sides[0].lever_arm);
        if !IS_PAIR {
            return ([ours; 2], self.motion(&velocity, &spin));
        }
        let theirs = self.sides[1].read(bodies);
        let at_point = theirs.at(&self.sides[1].lever_arm);
        ([ours, theirs], self.motion(&(velocity - at_point.velocity), &(spin - at_point.spin)))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn write<const IS_PAIR: bool>(
        &self,
        bodies: &mut [SolverBody],
        read: &[Twists; 2],
        loads: &Motion,
    ) {
        let Motion { approach, slip } = loads;
        let force = self.frame.in_world(&Vec3x4 { x: slip.x, y: slip.y, z: approach.x });
        let torque =
            self.frame.in_world(&Vec3x4 { x: approach.y, y: approach.z, z: slip.z * self.radius });
        self.sides[0].write(bodies, &read[0], force, torque);
        if IS_PAIR {
            self.sides[1].write(bodies, &read[1], -force, -torque);
        }
    }
}

impl Point {
    /// `j . approach`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn speed(&self, approach: &Vec3x4) -> Lanes {
        approach.x + (approach.y * self.moment_arms[0] + approach.z * self.moment_arms[1])
    }

    /// `load j`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn loads(&self, load: Lanes) -> Vec3x4 {
        Vec3x4 { x: load, y: load * self.moment_arms[0], z: load * self.moment_arms[1] }
    }
}
