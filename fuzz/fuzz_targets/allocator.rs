//! The thruster allocator against microlp.
//!
//! microlp meets a mode's goals strictly in turn, and its own tolerances let it gain on a later goal
//! by missing an earlier one by a hair. So its optimum is not taken on trust. Its thrusts are a
//! witness: both answers are priced as `docs/flight.md` says, and the allocator's must not be dearer.
//! On craft made of whole numbers, where nothing is a hair's breadth, each goal must also match.

#![no_main]

use std::array::from_fn;
use std::ops::Range;

use backspin::flight::{Allocation, Allocator, Engine, Mode};
use backspin::math::Vec3;
use backspin_fuzz::draw::Draw;
use backspin_fuzz::{craft, show};
use glam::DVec3;
use microlp::{ComparisonOp, OptimizationDirection, Problem};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&mut Draw::new(bytes)));

/// A force, and a torque over the craft's length.
type Wrench = [f64; 6];

/// The relative error of a throttle or a share, which is an `f32`.
const ROUNDING: f64 = f32::EPSILON as f64;
/// Where engines line up to 1e-7, the solver can fall a few millionths short of the best price.
const GOAL_TOLERANCE: f64 = 1e-5;

fn check(draw: &mut Draw) {
    let mode =
        draw.pick(&[Mode::SteerFirst, Mode::KeepDirection, Mode::TorqueFirst, Mode::Closest]);
    if draw.one_in(4) {
        return check_fittings(draw, mode);
    }
    let is_whole = draw.one_in(3);
    let craft = if is_whole { Craft::whole(draw) } else { Craft::awkward(draw) };
    let (force, torque) = if is_whole { whole_demand(draw) } else { craft.demand(draw) };
    show(&(mode, &craft, force, torque));

    let allocator = Allocator::new_with_length(&craft.engines, Vec3::ZERO, craft.length).unwrap();
    let answer = allocator.allocate(force, torque, mode).unwrap();
    assert!(answer.is_optimal(), "the solver ran out of steps");
    for (engine, throttle) in craft.engines.iter().zip(answer.throttles()) {
        assert!((engine.min_throttle..=1.0).contains(throttle), "throttle {throttle}");
    }

    let task = Task { target: craft.wrench(wide(force), wide(torque)), craft, goals: goals(mode) };
    let ours = task.plan_of(&answer);
    let (our_values, our_price) = (task.values(&ours, 0.0), task.price(&ours, ROUNDING));
    let mut held = Vec::new();
    // Where microlp gives up there is nothing more to compare with.
    while let Some((best, witness)) = task.minimise(&held) {
        let magnitude = size(&task.target) + size(&witness.thrusts);
        let price = task.price(&witness, 0.0);
        assert!(
            our_price <= price * (1.0 + GOAL_TOLERANCE) + 1e-4 * magnitude,
            "{ours:?} costs {our_price}, and {witness:?} only {price}"
        );
        let (goal, value) = (&task.goals[held.len()].0, our_values[held.len()]);
        assert!(
            !is_whole || (value - best).abs() <= 1e-4 * magnitude,
            "{goal:?} is {value}, not {best}"
        );
        held.push(best);
    }
}

/// Gimbals, wheels, fuel costs and shared power must keep their limits.
fn check_fittings(draw: &mut Draw, mode: Mode) {
    let (limit, force, torque) = (craft::power_limit(draw), draw.vector(5e3), draw.vector(5e3));
    let most = draw.pick(&[4, 12, 32, 128]);
    let engines = draw.list(most, craft::engine);
    show(&(mode, &engines, limit, force, torque));
    let mut allocator = Allocator::new(&engines, Vec3::ZERO).unwrap();
    allocator.set_power_limit(limit).unwrap();
    let answer = allocator.allocate(force, torque, mode).unwrap();
    craft::check_answer(&engines, &answer);
    assert!(answer.power() <= limit * 1.0001 + 1e-3, "it draws {}", answer.power());
}

fn wide(vector: Vec3) -> DVec3 {
    DVec3::from(vector.to_array().map(f64::from))
}

fn size(values: &[f64]) -> f64 {
    values.iter().map(|value| value.abs()).sum()
}

fn whole_vector(draw: &mut Draw) -> Vec3 {
    Vec3::from([(); 3].map(|()| draw.pick(&[0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0])))
}

fn whole_demand(draw: &mut Draw) -> (Vec3, Vec3) {
    let mut part = || whole_vector(draw) * draw.pick(&[1000.0, 100.0, 1e4]);
    (part(), part())
}

#[derive(Debug)]
struct Craft {
    engines: Vec<Engine>,
    length: f32,
}

impl Craft {
    /// Engines on whole-metre points and along the axes, which makes many ties.
    fn whole(draw: &mut Draw) -> Self {
        let most = draw.pick(&[8, 16, 32, 128]);
        let engines = draw.list(most, |draw| {
            let direction = draw.pick(&[Vec3::X, Vec3::Y, Vec3::Z]) * draw.pick(&[1.0, -1.0]);
            Engine::new(whole_vector(draw), direction, draw.pick(&[1000.0, 2000.0, 8000.0]))
                .with_min_throttle(draw.pick(&[0.0, 0.0, -0.5, -1.0]))
        });
        Self { engines, length: 2.0 }
    }

    /// Such a craft turned, scaled and misaligned, with some engines anywhere and of any strength.
    fn awkward(draw: &mut Draw) -> Self {
        let (turn, scale) = (draw.rotation(), draw.mostly(1.0, 1e-3, 1e3));
        let (misalignment, strength) = (draw.mostly(0.0, 1e-8, 1e-2), draw.mostly(1.0, 1e-6, 1e5));
        let mut craft = Self::whole(draw);
        for engine in &mut craft.engines {
            if draw.one_in(4) {
                (engine.position, engine.direction) = (draw.vector(5.0), draw.direction());
            }
            engine.position = turn * engine.position * scale;
            engine.direction =
                (turn * engine.direction + draw.vector(misalignment)).normalize_or(Vec3::X);
            engine.max_thrust *= strength * draw.mostly(1.0, 1e-3, 1e3);
        }
        Self { length: 3.5 * scale, ..craft }
    }

    /// Anything, or just what some setting of the throttles gives, which is often on an edge.
    fn demand(&self, draw: &mut Draw) -> (Vec3, Vec3) {
        if draw.one_in(2) {
            let thrust = |engine: &Engine| {
                f64::from(engine.max_thrust * draw.pick(&[0.0, 1.0, 0.3, 1e-4, 4.0]))
            };
            let thrusts: Vec<_> = self.engines.iter().map(thrust).collect();
            let [x, y, z, a, b, c] = self.effect(&thrusts).map(|value| value as f32);
            return (Vec3::new(x, y, z), Vec3::new(a, b, c) * self.length);
        }
        let total: f32 = self.engines.iter().map(|engine| engine.max_thrust).sum();
        let mut part = || draw.vector(total.max(1e-3)) * draw.decades(1e-4, 10.0);
        (part(), part() * self.length)
    }

    fn wrench(&self, force: DVec3, torque: DVec3) -> Wrench {
        let torque = torque / f64::from(self.length);
        [force.x, force.y, force.z, torque.x, torque.y, torque.z]
    }

    /// What one newton from an engine gives.
    fn column(&self, engine: &Engine) -> Wrench {
        self.wrench(wide(engine.direction), wide(engine.position).cross(wide(engine.direction)))
    }

    fn effect(&self, thrusts: &[f64]) -> Wrench {
        self.engines.iter().zip(thrusts).fold([0.0; 6], |sum, (engine, thrust)| {
            let column = self.column(engine);
            from_fn(|row| sum[row] + thrust * column[row])
        })
    }
}

/// A quantity to minimise, in newtons.
#[derive(Debug)]
enum Goal {
    Error(Range<usize>),
    /// How much of these rows of the target is given up, in order to meet the rest exactly.
    Shortfall(Range<usize>),
    Fuel,
}

/// A mode's goals in order, each with its price in newtons of fuel.
fn goals(mode: Mode) -> Vec<(Goal, f64)> {
    use Goal::*;
    match mode {
        Mode::Closest => vec![(Error(0..6), 1e5), (Fuel, 1.0)],
        Mode::KeepDirection => vec![(Shortfall(0..6), 1e4), (Fuel, 1.0)],
        Mode::TorqueFirst => vec![(Error(3..6), 1e9), (Error(0..3), 1e4), (Fuel, 1.0)],
        _ => vec![(Shortfall(3..6), 1e8), (Shortfall(0..3), 1e4), (Fuel, 1.0)],
    }
}

/// An answer: each engine's thrust, and the share of each row of the target that it aims for.
#[derive(Debug)]
struct Plan {
    thrusts: Vec<f64>,
    shares: Wrench,
}

struct Task {
    craft: Craft,
    target: Wrench,
    goals: Vec<(Goal, f64)>,
}

impl Task {
    fn plan_of(&self, answer: &Allocation) -> Plan {
        let throttles = self.craft.engines.iter().zip(answer.throttles());
        let thrust =
            |(engine, &throttle): (&Engine, _)| f64::from(engine.max_thrust) * f64::from(throttle);
        let share = |row| if row < 3 { answer.force_scale() } else { answer.torque_scale() };
        Plan { thrusts: throttles.map(thrust).collect(), shares: from_fn(|row| share(row).into()) }
    }

    /// By how much a plan misses its aim on each row, beyond what a relative error explains.
    fn misses(&self, plan: &Plan, error: f64) -> Wrench {
        let effect = self.craft.effect(&plan.thrusts);
        from_fn(|row| {
            let (aim, engines) = (self.target[row] * plan.shares[row], self.craft.engines.iter());
            let terms = engines
                .zip(&plan.thrusts)
                .map(|(engine, x)| (self.craft.column(engine)[row] * x).abs());
            ((effect[row] - aim).abs() - error * (terms.sum::<f64>() + size(&self.target))).max(0.0)
        })
    }

    /// The value of each goal, likewise.
    fn values(&self, plan: &Plan, error: f64) -> Vec<f64> {
        let value = |(goal, _): &(Goal, f64)| match goal {
            Goal::Error(rows) => size(&self.misses(plan, error)[rows.clone()]),
            Goal::Shortfall(rows) => {
                let lost = size(&self.target[rows.clone()]) * (1.0 - plan.shares[rows.start]);
                (lost - error * size(&self.target)).max(0.0)
            }
            Goal::Fuel => size(&plan.thrusts),
        };
        self.goals.iter().map(value).collect()
    }

    fn price(&self, plan: &Plan, error: f64) -> f64 {
        let values = self.values(plan, error).into_iter().zip(&self.goals);
        let stray = match self.goals[0] {
            (Goal::Shortfall(_), price) => 1e5 * price * size(&self.misses(plan, error)),
            _ => 0.0,
        };
        stray + values.map(|(value, (_, price))| value * price).sum::<f64>()
    }

    /// The least value of the goal after those that are `held` at given values, and its plan.
    fn minimise(&self, held: &[f64]) -> Option<(f64, Plan)> {
        self.goals.get(held.len())?;
        // microlp's tolerances are absolute, so the target is brought to a fixed size.
        let unit = size(&self.target).max(1e-30) / 1e3;
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let (mut rows, mut sums) = (vec![Vec::new(); 6], vec![Vec::new(); self.goals.len()]);
        let mut add = |goal: usize, column: Wrench, most: f64| {
            let variable = problem.add_var(f64::from(goal == held.len()), (0.0, most / unit));
            (0..6).for_each(|row| rows[row].push((variable, column[row])));
            sums[goal].push((variable, 1.0));
            (variable, most)
        };
        let (mut engines, mut shortfalls) = (Vec::new(), [None; 6]);
        for (index, (goal, _)) in self.goals.iter().enumerate() {
            match goal {
                Goal::Error(span) => {
                    for (row, sign) in span.clone().flat_map(|row| [(row, 1.0), (row, -1.0)]) {
                        add(index, from_fn(|k| sign * f64::from(k == row)), f64::INFINITY);
                    }
                }
                Goal::Shortfall(span) => {
                    let most = size(&self.target[span.clone()]);
                    if most > 0.0 {
                        let column =
                            from_fn(|k| f64::from(span.contains(&k)) * self.target[k] / most);
                        shortfalls[span.clone()].fill(Some(add(index, column, most)));
                    }
                }
                Goal::Fuel => engines.extend(self.craft.engines.iter().map(|engine| {
                    let (column, thrust) =
                        (self.craft.column(engine), f64::from(engine.max_thrust));
                    let reverse = thrust * f64::from(-engine.min_throttle);
                    (add(index, column, thrust), add(index, column.map(|value| -value), reverse))
                })),
            }
        }
        for (row, target) in rows.iter().zip(self.target) {
            problem.add_constraint(row, ComparisonOp::Eq, target / unit);
        }
        for (sum, value) in sums.iter().zip(held) {
            problem.add_constraint(sum, ComparisonOp::Le, value / unit + 1e-9);
        }
        let solution = problem.solve().ok()?.into_solution().ok()?;
        let value = |(variable, most)| f64::clamp(solution[variable] * unit, 0.0, most);
        let plan = Plan {
            thrusts: engines.iter().map(|&(ahead, astern)| value(ahead) - value(astern)).collect(),
            shares: shortfalls.map(|lost| lost.map_or(1.0, |lost| 1.0 - value(lost) / lost.1)),
        };
        Some((solution.objective() * unit, plan))
    }
}
