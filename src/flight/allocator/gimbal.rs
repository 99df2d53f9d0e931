//! A primal simplex with generalised upper bounds, for programs with gimbals at their limits.
//!
//! A gimbal's thrust is any vector in a cone with a round cap, which bounds on variables cannot
//! describe. But it is a blend of *points* on that cap and of the apex, with weights that sum to 1.
//! Any other variable is likewise a blend of zero and its two bounds. So each engine, slack and miss
//! is a *group* of points.
//!
//! One point of each group is its *key*, and has whatever weight the others leave. The basis is six
//! other points, and its columns are the moves from their keys to them. Each step finds the point
//! that gains most at the basis's prices, and moves towards it until some weight reaches zero. Every
//! step is feasible and none is dearer, so the search may stop anywhere.

use core::array;

use super::columns::{Column, Columns};
use super::demand::{Demand, MAX_SLACKS};
use super::inverse::Inverse;
use super::packed::Packed;
use super::plan::Plan;
use super::ratio_test::ENGINE_BLOCKS;
use super::simplex::Shortfall;
use super::wrench::{self, ROWS, Wrench, add_scaled, dot, max, min, scaled};
use crate::flight::engine::MAX_ENGINES;
use crate::math::sin_cos;

/// A cap has points on its axis and on this many rings, each of 32 points.
const RINGS: u8 = 8;
/// The cosines of the multiples of 11.25°. Between two points, a ring is 0.5% short of its radius.
const COSINES: [f64; 9] = [
    1.0,
    0.980_785_280_403_230_4,
    0.923_879_532_511_286_7,
    0.831_469_612_302_545_2,
    core::f64::consts::FRAC_1_SQRT_2,
    0.555_570_233_019_602_2,
    0.382_683_432_365_089_8,
    0.195_090_322_016_128_25,
    0.0,
];
const MAX_GROUPS: usize = MAX_ENGINES + MAX_SLACKS + ROWS;
/// The steps allowed, besides four for each group.
const BASE_STEPS: usize = 128;
/// A move is no gain if it saves less than this much, plus this share of the prices, for each newton.
const LEAST_GAIN: f64 = 1e-6;
const PRICE_ROUNDING: f64 = 1e-14;
/// A weight that falls more slowly than the first of these does so by rounding. A search whose basis is ruined all the same
/// starts again with the next.
const LEAST_PIVOTS: [f64; 3] = [1e-9, 1e-7, 1e-5];
/// A value under this share of the target is rounding.
const VALUE_ROUNDING: f64 = 1e-12;
const LEAST_THROTTLE: f64 = 1e-9;

/// A group's value. For a gimbal it is its axial thrust above the least, and then its lateral ones.
type Point = [f64; 3];

/// The limits of one gimbal's thrust.
#[derive(Clone, Copy)]
pub(super) struct Gimbal {
    /// Its mount.
    pub(super) index: usize,
    /// The least axial thrust, and the greatest thrust in any direction.
    pub(super) least: f64,
    pub(super) most: f64,
    /// Of the cone's angle.
    pub(super) sine: f64,
    pub(super) cosine: f64,
}

/// The sine and the cosine of a cone's angle.
pub(super) fn cone(angle: f32) -> (f64, f64) {
    let (sine, cosine) = sin_cos(angle);
    (sine.into(), max(cosine.into(), 0.0))
}

impl Gimbal {
    pub(super) fn allows(&self, [axial, u, v]: Point) -> bool {
        let (axial, lateral) = (self.least + axial, libm::sqrt(u * u + v * v));
        lateral == 0.0
            || (lateral * self.cosine <= axial * self.sine
                && axial * axial + lateral * lateral <= self.most * self.most)
    }

    fn thrust(&self, [axial, u, v]: Point) -> f64 {
        libm::sqrt((self.least + axial) * (self.least + axial) + u * u + v * v)
    }

    /// The point that profits most, if a newton earns `earnings` along each axis and costs `cost`.
    fn best_point(&self, [axial, u, v]: Point, cost: f64) -> Point {
        let along = |step: usize| u.abs() * COSINES[step] + v.abs() * COSINES[8 - step];
        let step =
            (1..=8).fold(0, |best, step| if along(step) > along(best) { step } else { best });
        let (lateral, rim) = (along(step), self.sine / (1.0 + self.cosine));
        let (mut best, mut greatest) = ([self.least, 0.0], self.least * (axial - cost));
        for ring in 0..=RINGS {
            // Even steps in the tangent of the half angle give unit vectors without trigonometry.
            let tangent = rim * f64::from(ring) / f64::from(RINGS);
            let [cosine, sine] =
                [1.0 - tangent * tangent, 2.0 * tangent].map(|it| it / (1.0 + tangent * tangent));
            let profit = axial * cosine + lateral * sine - cost;
            let thrust = if profit > 0.0 { self.most } else { self.least / cosine };
            if self.least <= self.most * cosine && thrust * profit > greatest {
                (best, greatest) = ([thrust * cosine, thrust * sine], thrust * profit);
            }
        }
        [
            best[0] - self.least,
            (best[1] * COSINES[step]).copysign(u),
            (best[1] * COSINES[8 - step]).copysign(v),
        ]
    }
}

/// A move from a group's key to another of its points.
#[derive(Clone, Copy)]
struct Move {
    group: usize,
    point: Point,
    /// The distance between the two, in newtons. The rest is for each of those newtons.
    length: f64,
    effect: Wrench,
    cost: f64,
}

/// Its groups are the mounts, the slacks and the misses, in that order.
struct Search<'a> {
    demand: &'a Demand,
    /// The mounts' variables, and then two lateral ones for each gimbal.
    columns: &'a Columns<ENGINE_BLOCKS>,
    gimbals: &'a [Gimbal],
    mount_count: usize,
    /// What stands in for an infinite bound.
    far: f64,
    least_pivot: f64,
    keys: heapless::Vec<Point, MAX_GROUPS>,
    /// The target less the effect of every key.
    remainder: Wrench,
}

/// Replaces `plan`, which is the optimum with a box for each gimbal, by the optimum with cones.
#[inline(never)]
pub(super) fn solve(
    demand: &Demand,
    target: &Wrench,
    columns: &Columns<ENGINE_BLOCKS>,
    gimbals: &[Gimbal],
    plan: &mut Plan,
) {
    let mount_count = columns.len() - 2 * gimbals.len();
    let strength: f64 = (0..columns.len())
        .map(|index| columns.get(index))
        .map(|it| (it.high - it.low) * wrench::size(&it.effect))
        .sum();
    let far = 4.0 * (wrench::size(target) + strength);
    let optimum = LEAST_PIVOTS.into_iter().find_map(|least_pivot| {
        let (keys, remainder) = (heapless::Vec::new(), *target);
        let mut search =
            Search { demand, columns, gimbals, mount_count, far, least_pivot, keys, remainder };
        let mut basis = search.start_near(plan);
        let distances = search.improve(&mut basis)?;
        plan.thrusts.fill(0.0);
        let rounding = VALUE_ROUNDING * wrench::size(target);
        let distances = distances.map(|it| if it > rounding { it } else { 0.0 });
        Some(search.read(&basis, distances, &mut plan.thrusts))
    });
    if optimum.is_none() {
        plan.thrusts.fill(0.0);
    }
    plan.shortfall = optimum;
}

impl Search<'_> {
    /// Takes the points nearest to `plan` as the keys, and gives the basis of misses that fits them.
    fn start_near(&mut self, plan: &Plan) -> [Move; ROWS] {
        let first_miss = self.mount_count + self.demand.slacks.len();
        self.keys.extend((0..first_miss + ROWS).map(|_| [0.0; 3]));
        for group in 0..first_miss {
            let value = match group.checked_sub(self.mount_count) {
                None => plan.thrusts[group],
                Some(slack) => plan.shortfall.as_ref().map_or(0.0, |it| it.slacks[slack]),
            };
            let column = self.column(group);
            let bound = if value > 0.0 { column.high } else { column.low };
            if value.abs() > 0.5 * bound.abs() {
                self.set_key(group, [bound, 0.0, 0.0]);
            }
        }
        array::from_fn(|row| {
            self.move_to(first_miss + row, [self.far.copysign(self.remainder[row]), 0.0, 0.0])
        })
    }

    /// Steps until nothing gains, and gives how far each move of the basis is made. `None` if
    /// rounding has ruined the basis.
    fn improve(&mut self, basis: &mut [Move; ROWS]) -> Option<Wrench> {
        let mut steps_left = BASE_STEPS + 4 * self.keys.len();
        loop {
            let inverse = Inverse::of(&basis.map(|it| it.effect))?;
            let distances =
                inverse.times(Packed::new(self.remainder)).rows().map(|it| max(it, 0.0));
            let prices = *inverse.rows_times(Packed::new(basis.map(|it| it.cost))).rows();
            let Some(entering) = self.best_move(&prices, basis).filter(|_| steps_left > 0) else {
                return Some(distances);
            };
            self.exchange(
                basis,
                &distances,
                entering,
                inverse.times(Packed::new(entering.effect)).rows(),
            );
            steps_left -= 1;
        }
    }

    fn best_move(&self, prices: &Wrench, basis: &[Move; ROWS]) -> Option<Move> {
        let (mut best, mut greatest) = (None, LEAST_GAIN + PRICE_ROUNDING * wrench::size(prices));
        for (group, key) in self.keys.iter().enumerate() {
            let column = self.column(group);
            let earnings = dot(prices, &column.effect);
            let point = match self.gimbal(group) {
                Some((gimbal, [u, v])) => {
                    gimbal.best_point([earnings, dot(prices, &u), dot(prices, &v)], column.cost)
                }
                None if earnings.abs() <= column.cost => [0.0; 3],
                None => [if earnings > 0.0 { column.high } else { column.low }, 0.0, 0.0],
            };
            if point == *key || basis.iter().any(|it| it.group == group && it.point == point) {
                continue;
            }
            let candidate = self.move_to(group, point);
            let gain = dot(prices, &candidate.effect) - candidate.cost;
            if gain > greatest {
                (best, greatest) = (Some(candidate), gain);
            }
        }
        best
    }

    /// The ratio test. Each newton of `entering` shortens the basis's moves by `rates`.
    fn exchange(
        &mut self,
        basis: &mut [Move; ROWS],
        distances: &Wrench,
        entering: Move,
        rates: &Wrench,
    ) {
        // How far `entering` can go before the key of a group has no weight left.
        let key_limit = |group: usize| {
            let own = if group == entering.group { 1.0 / entering.length } else { 0.0 };
            let (mut weight, mut rate, mut scale) = (1.0, own, own);
            for row in (0..ROWS).filter(|&row| basis[row].group == group) {
                weight -= distances[row] / basis[row].length;
                rate -= rates[row] / basis[row].length;
                scale += max(rates[row].abs(), 1.0) / basis[row].length;
            }
            // The points of a ring share a plane. Moving among them takes nothing from the key.
            if rate > self.least_pivot * scale { max(weight, 0.0) / rate } else { f64::INFINITY }
        };
        let (mut nearest, mut leaving) = (key_limit(entering.group), None);
        for row in 0..ROWS {
            let group = basis[row].group;
            let own = if rates[row] > self.least_pivot {
                distances[row] / rates[row]
            } else {
                f64::INFINITY
            };
            let key = if rates[row] < -self.least_pivot && group != entering.group {
                key_limit(group)
            } else {
                f64::INFINITY
            };
            let is_firmer =
                leaving.is_some_and(|(other, _): (usize, _)| rates[row].abs() > rates[other].abs());
            if min(own, key) < nearest || (min(own, key) == nearest && is_firmer) {
                (nearest, leaving) = (min(own, key), Some((row, key < own)));
            }
        }
        let rekeyed = match leaving {
            None => Some(entering),
            Some((row, is_key)) => {
                Some(core::mem::replace(&mut basis[row], entering)).filter(|_| is_key)
            }
        };
        if let Some(Move { group, point, .. }) = rekeyed {
            self.set_key(group, point);
            basis
                .iter_mut()
                .filter(|it| it.group == group)
                .for_each(|it| *it = self.move_to(group, it.point));
        }
    }

    /// Writes the mounts' thrusts, and gives the values of the other groups.
    fn read(&self, basis: &[Move; ROWS], distances: Wrench, thrusts: &mut [f64]) -> Shortfall {
        let mut shortfall =
            Shortfall { misses: wrench::ZERO, slacks: [0.0; MAX_SLACKS], torque_prices: [0.0; 3] };
        let mut gimbals = self.gimbals.iter().zip((self.mount_count..).step_by(2)).peekable();
        for (group, key) in self.keys.iter().enumerate() {
            let weights: Wrench = array::from_fn(|row| {
                if basis[row].group == group { distances[row] / basis[row].length } else { 0.0 }
            });
            let scale = 1.0 / max(wrench::size(&weights), 1.0);
            let [value, u, v] = [0, 1, 2].map(|axis| {
                key[axis] + scale * dot(&weights, &basis.map(|it| it.point[axis] - key[axis]))
            });
            match group.checked_sub(self.mount_count) {
                None => thrusts[group] = value,
                Some(slack) if slack < self.demand.slacks.len() => shortfall.slacks[slack] = value,
                Some(beyond) => shortfall.misses[beyond - self.demand.slacks.len()] = value,
            }
            if let Some((gimbal, lateral)) = gimbals.next_if(|(gimbal, _)| gimbal.index == group) {
                // What rounding leaves of a key that has lost all its weight could point any way.
                let is_lit = gimbal.thrust([value, u, v]) > LEAST_THROTTLE * gimbal.most;
                [thrusts[group], thrusts[lateral], thrusts[lateral + 1]] =
                    if is_lit { [value, u, v] } else { [0.0; 3] };
            }
        }
        shortfall
    }

    fn set_key(&mut self, group: usize, point: Point) {
        let shift = self.move_to(group, point);
        add_scaled(&mut self.remainder, &shift.effect, -shift.length);
        self.keys[group] = point;
    }

    fn move_to(&self, group: usize, point: Point) -> Move {
        let (column, key) = (self.column(group), self.keys[group]);
        let [axial, u, v] = [0, 1, 2].map(|axis| point[axis] - key[axis]);
        let (mut effect, mut thrust) =
            (scaled(&column.effect, axial), point[0].abs() - key[0].abs());
        if let Some((gimbal, laterals)) = self.gimbal(group) {
            add_scaled(&mut effect, &laterals[0], u);
            add_scaled(&mut effect, &laterals[1], v);
            thrust = gimbal.thrust(point) - gimbal.thrust(key);
        }
        let length = max(libm::sqrt(axial * axial + u * u + v * v), f64::MIN_POSITIVE);
        Move {
            group,
            point,
            length,
            effect: scaled(&effect, 1.0 / length),
            cost: column.cost * thrust / length,
        }
    }

    #[inline]
    fn column(&self, group: usize) -> Column {
        let Some(slack) = group.checked_sub(self.mount_count) else {
            return self.columns.get(group);
        };
        let column = match slack.checked_sub(self.demand.slacks.len()) {
            None => self.demand.slacks.get(slack),
            Some(row) => self.demand.miss(row),
        };
        Column {
            low: max(column.low, -self.far),
            high: if column.high.is_finite() { column.high } else { self.far },
            ..column
        }
    }

    /// A group's gimbal, and the effects of its two lateral thrusts.
    #[inline]
    fn gimbal(&self, group: usize) -> Option<(&Gimbal, [Wrench; 2])> {
        let at = self.gimbals.binary_search_by_key(&group, |gimbal| gimbal.index).ok()?;
        Some((
            &self.gimbals[at],
            [0, 1].map(|axis| self.columns.get(self.mount_count + 2 * at + axis).effect),
        ))
    }
}
