//! The rows of the islands that take one number of sub-steps.
//!
//! A prepared row is a cache. As many are kept as the pool has room for, and the rest are prepared
//! again for every pass, with the same bits.

use bytemuck::Zeroable;

use super::body::SolverBody;
use super::coloring::{Key, Kind};
use super::row::{Row, Setting};
use crate::geometry::Level;
use crate::math::{Lanes, Vec3A};
use crate::world::Body;
use crate::world::step::Move;
use crate::world::step::moves::{Flags, Plan};
use crate::world::step::narrow_phase::Manifold;
use crate::world::step::twist::Twist;
use crate::world::tolerance::CRUSH_ACCELERATION;

/// What rows are prepared from and act on.
pub(super) struct Context<'c> {
    pub(super) level: &'c Level<'c>,
    pub(super) bodies: &'c [Body],
    pub(super) moves: &'c mut [Move],
    pub(super) solver_bodies: &'c mut [SolverBody],
    pub(super) manifolds: &'c mut [Manifold],
    /// The lengths of the tick and of a sub-step, and the middle of the present one, in seconds.
    pub(super) dt: f32,
    pub(super) duration: f32,
    pub(super) time: f32,
}

/// What is done to each row.
#[derive(Clone, Copy)]
pub(super) enum Pass {
    WarmStart,
    /// With this many sub-steps in a second, after which the gaps close for this long.
    Solve {
        rate: f32,
        travel_time: f32,
    },
    Separate(Correction),
}

/// How fast a point must part, given its gap.
#[derive(Clone, Copy)]
pub(super) struct Correction {
    pub(super) tick_rate: f32,
}

/// The manifolds of one kind, in the order of their colours.
struct Run<'r> {
    kind: Kind,
    prepared: &'r mut [Row],
    /// Those for which there was no room.
    rest: &'r [Key],
}

pub(super) struct Rows<'r>([Run<'r>; 4]);

impl<'r> Rows<'r> {
    /// Prepares the manifolds of `keys`, which are sorted and have one effort, in `pool`.
    pub(super) fn prepare(
        mut keys: &'r [Key],
        pool: &'r mut [Lanes],
        context: &Context<'_>,
    ) -> Self {
        let room = size_of_val(pool) / size_of::<Row>();
        let mut rows: &mut [Row] = crate::world::cells::carve(&mut &mut *pool, room);
        Self([Kind::FirstPair, Kind::LaterPair, Kind::Mover, Kind::Level].map(|kind| {
            let mut rest = keys
                .split_off(..keys.partition_point(|key| key.kind() <= kind))
                .unwrap_or_default();
            let mut len = 0;
            // A mover's point changes its velocity through the tick, so those rows do not keep.
            for (row, bundle) in rows.iter_mut().zip(bundles(rest)).filter(|_| kind != Kind::Mover)
            {
                context.prepare(kind, row, bundle);
                (rest, len) = (&rest[bundle.len()..], len + 1);
            }
            Run { kind, prepared: rows.split_off_mut(..len).unwrap_or_default(), rest }
        }))
    }

    /// Goes over every row, and ends with the level's.
    ///
    /// The pairs' colours go down to the first and back up. That makes the iteration symmetric, so it
    /// only ever damps. In one direction alone it would feed a slow whirl of a tall stack.
    pub(super) fn pass(&mut self, pass: Pass, context: &mut Context<'_>) {
        let [first, later, movers, level] = &mut self.0;
        let way_down = match pass {
            Pass::WarmStart => None,
            Pass::Solve { rate, .. } => Some(Pass::Solve { rate, travel_time: 0.0 }),
            Pass::Separate(_) => Some(pass),
        };
        if let Some(pass) = way_down {
            context.apply_unprepared(later.kind, bundles(later.rest).rev(), pass);
            later.prepared.iter_mut().rev().for_each(|row| context.apply::<true>(row, pass));
        }
        for run in [first, later] {
            run.prepared.iter_mut().for_each(|row| context.apply::<true>(row, pass));
            context.apply_unprepared(run.kind, bundles(run.rest), pass);
        }
        for run in [movers, level] {
            run.prepared.iter_mut().for_each(|row| context.apply::<false>(row, pass));
            context.apply_unprepared(run.kind, bundles(run.rest), pass);
        }
    }

    /// Gives the manifolds what the prepared rows hold.
    pub(super) fn store(&self, manifolds: &mut [Manifold]) {
        self.0.iter().flat_map(|run| run.prepared.iter()).for_each(|row| row.store(manifolds));
    }
}

/// Up to four manifolds at a time that can be solved at once.
#[inline]
fn bundles(keys: &[Key]) -> impl DoubleEndedIterator<Item = &[Key]> {
    keys.chunk_by(Key::goes_with).flat_map(|color| color.chunks(4))
}

impl Context<'_> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn apply<const IS_PAIR: bool>(&mut self, row: &mut Row, pass: Pass) {
        match pass {
            Pass::WarmStart => row.warm_start::<IS_PAIR>(self.solver_bodies),
            Pass::Solve { rate, travel_time } => {
                row.solve::<IS_PAIR>(self.solver_bodies, rate, travel_time)
            }
            Pass::Separate(correction) => {
                row.separate::<IS_PAIR>(self.solver_bodies, |gap| correction.least_speed(gap));
            }
        }
    }

    #[inline]
    fn apply_unprepared<'k>(
        &mut self,
        kind: Kind,
        bundles: impl Iterator<Item = &'k [Key]>,
        pass: Pass,
    ) {
        let mut row = None;
        for bundle in bundles {
            self.apply_afresh(kind, row.get_or_insert_with(Row::zeroed), bundle, pass);
        }
    }

    fn apply_afresh(&mut self, kind: Kind, row: &mut Row, bundle: &[Key], pass: Pass) {
        self.prepare(kind, row, bundle);
        if kind.is_pair() {
            self.apply::<true>(row, pass)
        } else {
            self.apply::<false>(row, pass)
        }
        if matches!(pass, Pass::Solve { .. }) {
            row.store(self.manifolds);
        }
    }

    fn prepare(&self, kind: Kind, row: &mut Row, bundle: &[Key]) {
        let places = [0, 1, 2, 3].map(|lane| bundle[lane.min(bundle.len() - 1)].place());
        let mut setting = Setting {
            twists: [[Twist::ZERO; 4]; 2],
            apart: [Vec3A::ZERO; 4],
            greatest_push: [f32::INFINITY; 4],
        };
        for (lane, place) in places.into_iter().enumerate() {
            let manifold = &self.manifolds[place as usize];
            let [owner, other] = [manifold.owner, manifold.other].map(|slot| slot as usize);
            setting.twists[0][lane] = self.bodies[owner].twist();
            if kind == Kind::Level {
                let belt = self.level.belt_of(manifold.piece());
                if !belt.is_zero() {
                    setting.twists[1][lane].velocity = belt.reject_from(manifold.normal).aligned();
                }
                continue;
            }
            let mut apart = (self.bodies[owner].position() - self.bodies[other].position())
                .aligned()
                + self.bodies[owner].center_offset().aligned();
            let mut theirs = self.bodies[other].twist();
            if kind.is_pair() {
                apart -= self.bodies[other].center_offset().aligned();
            } else {
                theirs.velocity += self.swerve(&theirs, &setting.twists[0][lane], apart, manifold);
                if let Plan::Kinematic { acceleration } = self.moves[other].plan {
                    theirs.velocity += acceleration.aligned() * (self.time - 0.5 * self.dt);
                }
                if self.moves[owner].is(Flags::PINCHED) {
                    setting.greatest_push[lane] = CRUSH_ACCELERATION * self.duration;
                }
            }
            (setting.twists[1][lane], setting.apart[lane]) = (theirs, apart);
        }
        if kind.is_pair() {
            row.prepare::<true>(places, self.manifolds, self.solver_bodies, &setting);
        } else {
            row.prepare::<false>(places, self.manifolds, self.solver_bodies, &setting);
        }
    }

    /// How the mean velocity of the point at `radius` on a turning mover, over the present sub-step,
    /// differs from its velocity at the start of the tick.
    ///
    /// Without the centripetal terms a rider would spiral off a turntable. Without the Coriolis term
    /// a flipper would cut into a ball that slides along it.
    fn swerve(&self, mover: &Twist, rider: &Twist, radius: Vec3A, manifold: &Manifold) -> Vec3A {
        let (spin, normal, time) = (mover.spin, manifold.normal.aligned(), self.time);
        let centripetal = spin.cross(spin.cross(radius));
        let coriolis = normal * (2.0 * spin.cross(rider.velocity - mover.at(radius)).dot(normal));
        let half_time_squared = 0.5 * time * time + self.duration * self.duration / 24.0;
        (centripetal + coriolis) * time + spin.cross(centripetal) * half_time_squared
    }
}

impl Correction {
    /// A point with a gap may close it in the tick. One that is too deep comes part of the way out.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn least_speed(self, gap: Lanes) -> Lanes {
        use crate::world::tolerance::{CORRECTED_SLOPS, CORRECTION_RATE, PUSH_OUT_SPEED, SLOP};
        let excess = (-gap - Lanes::splat(CORRECTED_SLOPS[1] * SLOP)).max(Lanes::ZERO);
        let speed = (excess * Lanes::splat(CORRECTION_RATE) - gap.max(Lanes::ZERO))
            * Lanes::splat(self.tick_rate);
        speed.min(Lanes::splat(PUSH_OUT_SPEED))
    }
}
