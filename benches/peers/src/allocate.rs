//! Thruster allocation against lp_solve 5.5, for the least error and then the least fuel.

use std::ffi::{c_int, c_uchar, c_void};
use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use backspin::flight::{Allocation, Engine};
use backspin::math::Vec3;
use serde_json::Value;

use crate::race::{self, Laps, Outcome, Work, race};
use crate::scenes::craft::{self, Craft, TARGETS, Target};

const TARGETS_PER_LAP: usize = 50;
/// The peer minimises fuel plus this much per newton of error.
const ERROR_COST: f64 = 1e4;
/// How far the two sides' mean objectives may differ.
const OBJECTIVE_TOLERANCE: f64 = 1e-4;

/// A force, then a torque over the craft's length.
type Wrench = [f64; 6];

impl Craft {
    /// The craft called `name` in `$BACKSPIN_DATA`, if it is there.
    fn load(name: &str) -> Option<Self> {
        let path = Path::new(&std::env::var_os("BACKSPIN_DATA")?).join("allocation/cases.jsonl");
        let text = std::fs::read_to_string(path).ok()?;
        let mut all = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let craft = all.find(|craft| craft["name"] == name)?;
        let number = |value: &Value| value.as_f64().map(|it| it as f32);
        let vector = |value: &Value| serde_json::from_value::<Vec3>(value.clone()).ok();
        let engine = |it: &Value| {
            let (position, direction) = (vector(&it["position"])?, vector(&it["direction"])?);
            Some(Engine::new(position, direction, number(&it["max_thrust"])?))
        };
        Some(Self {
            engines: craft["thrusters"].as_array()?.iter().map(engine).collect::<Option<_>>()?,
            center: vector(&craft["center_of_mass"])?,
            length: number(&craft["length"])?,
        })
    }

    fn wrench(&self, force: Vec3, torque: Vec3) -> Wrench {
        let ([x, y, z], [a, b, c]) = (force.to_array(), (torque / self.length).to_array());
        [x, y, z, a, b, c].map(f64::from)
    }

    fn error(&self, answer: &Allocation) -> f64 {
        let miss = self.wrench(answer.force_shortfall(), answer.torque_shortfall());
        miss.iter().map(|value| value.abs()).sum()
    }
}

unsafe extern "C" {
    fn make_lp(rows: c_int, columns: c_int) -> *mut c_void;
    fn delete_lp(lp: *mut c_void);
    fn set_verbose(lp: *mut c_void, level: c_int);
    fn set_constr_type(lp: *mut c_void, row: c_int, kind: c_int) -> c_uchar;
    fn add_column(lp: *mut c_void, cost_and_column: *mut f64) -> c_uchar;
    fn set_upbo(lp: *mut c_void, column: c_int, bound: f64) -> c_uchar;
    fn set_rh(lp: *mut c_void, row: c_int, value: f64) -> c_uchar;
    fn default_basis(lp: *mut c_void);
    fn solve(lp: *mut c_void) -> c_int;
    fn get_objective(lp: *mut c_void) -> f64;
    #[cfg(target_env = "gnu")]
    safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
}

/// A model that is built once, and solved for one target after another.
struct LpSolve(*mut c_void);

impl LpSolve {
    fn new(craft: &Craft) -> Self {
        const EQUAL: c_int = 3;
        // Without higher thresholds for trimming and mapping, lp_solve spends its time in `brk`.
        #[cfg(target_env = "gnu")]
        for (parameter, bytes) in [(-1, 1 << 30), (-3, 1 << 24)] {
            mallopt(parameter, bytes);
        }
        // SAFETY: the model is not null, rows and columns count from 1, and a column has 7 entries.
        unsafe {
            let lp = make_lp(6, 0);
            assert!(!lp.is_null());
            set_verbose(lp, 0);
            let add = |cost, [x, y, z, a, b, c]: Wrench| {
                assert_ne!(add_column(lp, [cost, x, y, z, a, b, c].as_mut_ptr()), 0);
            };
            for (column, engine) in (1..).zip(&craft.engines) {
                let torque = (engine.position - craft.center).cross(engine.direction);
                add(1.0, craft.wrench(engine.direction, torque));
                set_upbo(lp, column, engine.max_thrust.into());
            }
            for row in 0..6 {
                set_constr_type(lp, row as c_int + 1, EQUAL);
                for sign in [1.0, -1.0] {
                    add(ERROR_COST, std::array::from_fn(|k| if k == row { sign } else { 0.0 }));
                }
            }
            Self(lp)
        }
    }

    /// The least objective, or NaN if lp_solve fails.
    fn minimise(&mut self, target: &Wrench, is_cold: bool) -> f64 {
        // SAFETY: the model is live and has six rows.
        unsafe {
            for (row, &value) in (1..).zip(target) {
                set_rh(self.0, row, value);
            }
            if is_cold {
                default_basis(self.0);
            }
            if solve(self.0) == 0 { get_objective(self.0) } else { f64::NAN }
        }
    }
}

impl Drop for LpSolve {
    fn drop(&mut self) {
        // SAFETY: the model is live, and this is its only owner.
        unsafe { delete_lp(self.0) }
    }
}

fn in_laps<T, R>(laps: &mut Laps, targets: &[T], mut solve: impl FnMut(&T) -> R) {
    for lap in targets.chunks(TARGETS_PER_LAP) {
        laps.lap(|| {
            for target in lap {
                black_box(&solve(black_box(target)));
            }
        });
    }
}

/// Times the craft called `name`, or without the data a seeded one of as many `engines`.
pub fn closest(name: &str, engines: usize, time: Duration) -> Outcome {
    let (craft, name) =
        Craft::load(name).map_or_else(|| (Craft::seeded(engines), "seeded"), |it| (it, name));
    let (allocator, targets) = (craft.allocator(), craft.half_reachable_targets());
    let wrenches: Vec<_> = targets.iter().map(|target| craft.wrench(target.0, target.1)).collect();
    let allocate = |target: &Target| craft::closest(&allocator, target);
    let mut model = LpSolve::new(&craft);

    let mut race_peer = |is_cold, time| {
        let mut ours = |laps: &mut Laps| in_laps(laps, &targets, allocate);
        let mut peer = |laps: &mut Laps| in_laps(laps, &wrenches, |it| model.minimise(it, is_cold));
        race(time, [&mut ours, &mut peer]).map(|seconds| seconds / TARGETS as f64)
    };
    let [ours, peer] = race_peer(true, time);
    let [_, warm] = race_peer(false, time / 4);

    let objective = |it: Allocation| f64::from(it.fuel()) + ERROR_COST * craft.error(&it);
    let our_mean = targets.iter().map(|it| objective(allocate(it))).sum::<f64>();
    let peer_mean = wrenches.iter().map(|it| model.minimise(it, true)).sum::<f64>();
    let [our_mean, peer_mean] = [our_mean, peer_mean].map(|sum| sum / TARGETS as f64);
    let warm = race::format(warm);
    let work = Work {
        summary: format!(
            "objective {our_mean:.4e}, {peer_mean:.4e}; {name} craft; peer warm {warm}"
        ),
        is_alike: (our_mean - peer_mean).abs() <= OBJECTIVE_TOLERANCE * peer_mean,
    };
    Outcome { ours, peers: vec![("lp_solve", peer)], work }
}
