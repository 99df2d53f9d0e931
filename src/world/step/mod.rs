//! One tick of the world.
//!
//! Contacts hold together what already touches, and gaps are left to continuous collision. So each
//! body first gets a straight move for the tick that respects its contacts. The moves are then swept
//! against the level and each other, and every impact gives its bodies new moves for the time left.
//! `docs/architecture.md` gives the reasons.

mod ball;
mod context;
mod continuous;
mod crush;
mod finish;
mod forces;
mod island;
mod joints;
mod moves;
mod narrow_phase;
mod pairs;
mod scene;
mod sensors;
mod sleep;
mod solver;
mod swamped;
mod touches;
mod twist;
mod waiting;
mod zones;

pub(crate) use island::Cause;
pub(super) use moves::Move;

use super::event_log::LogWriter;
use super::{SLOP, World};
use crate::geometry::{Level, LevelCache};
use crate::math::max;
use context::Step;
use island::{EffectSink, Links};
use joints::Joints;
use scene::{List, Scene};

impl World<'_> {
    /// Advances every body by one tick, and uses up the pushes that were queued. It cannot fail.
    ///
    /// No body passes through the level, at any speed. Nor does it pass through another body, unless
    /// it is crushed, was spawned inside a heap, or has used up its impacts in a crowd.
    pub fn step(&mut self, level: &Level<'_>) {
        self.step_with_links(level, None);
    }

    /// As [`Self::step`]. `link` is given the index of each body that another has an effect on, and
    /// that other, perhaps more than once.
    pub(crate) fn step_with_links(&mut self, level: &Level<'_>, link: Option<EffectSink<'_>>) {
        if self.cached_level.replace(level.tree_key()) != Some(level.tree_key()) {
            self.level_caches.fill(LevelCache::EMPTY);
        }
        let is_any_waiting = level.lacks_chunks() && self.begin_waiting(level);
        self.step_in(level, &[], link);
        if is_any_waiting {
            self.end_waiting();
        }
    }

    fn allows_sleep(&self, level: &Level<'_>) -> bool {
        self.config.sleeping && !level.has_source()
    }

    /// As [`Self::step`], with a level for each of the bodies that were inserted first, and none for the others.
    pub(super) fn step_in_own_levels(&mut self, levels: &[Level<'_>]) {
        self.cached_level = None;
        self.level_caches[..self.bodies.len()].fill(LevelCache::EMPTY);
        self.step_in(&Level::empty(), levels, None);
    }

    fn step_in(
        &mut self,
        level: &Level<'_>,
        own_levels: &[Level<'_>],
        link: Option<EffectSink<'_>>,
    ) {
        let (config, allows_sleep) = (&self.config, self.allows_sleep(level));
        let bounce_speed = max(config.bounce_threshold, 2.0 * SLOP * f32::from(config.tick_rate));
        let (joint_count, (parts, joint_cells), dt) =
            (self.pool.joints, self.pool.split(), config.dt());
        let step = &Step { config, level, own_levels, parts, dt, bounce_speed, allows_sleep };
        let (bodies, order) = self.bodies.split();
        let (moves, busy) =
            (&mut self.moves[..bodies.len()], List { slots: &mut self.busy, len: 0 });
        let level_caches = &mut self.level_caches[..bodies.len()];
        let scene = &mut Scene {
            bodies,
            moves,
            level_caches,
            order,
            broad_phase: &mut self.broad_phase,
            busy,
            links: Links(link.map(|link| (link as EffectSink<'_>, order))),
            has_sensors: self.may_have_sensors,
        };
        let (records, pool) = self.scratch.split();

        forces::plan_free_moves(scene, step);
        if scene.has_sensors {
            sensors::begin(scene, step);
            self.may_have_sensors = scene.has_sensors;
        }
        pairs::find(scene, records, step);
        let joints = &mut match joint_count {
            0 => Joints::default(),
            count => Joints::find(scene, (count, joint_cells), step),
        };
        let (mut notes, mut has_broken) = (0, false);
        if scene.busy.len > 0 || !joints.is_empty() {
            sleep::wake_touched(scene, joints, step);
            let manifolds = narrow_phase::collide(scene, records, pool, step);
            solver::solve(scene, joints, records, manifolds, step);
            let mut log = LogWriter::in_pool(pool);
            touches::report(scene, records, &mut log);
            continuous::resolve_impacts(scene, joints, records, &mut log, step);
            notes = log.len();
            has_broken = !joints.is_empty() && joints::break_overloaded(scene, joints);
        }
        let mut log = LogWriter::resume(&mut self.scratch, notes);
        if scene.has_sensors {
            sensors::cross_all(scene, step);
        }
        finish::end_moves(scene, has_broken.then_some(joints), &mut log, step);
        if !joints.is_empty() {
            joints::finish(scene, joints, step);
        }
        if scene.has_sensors {
            sensors::conclude(scene, &mut log, step);
        }
        sleep::settle_islands(scene, step);

        (self.log_len, self.covers_spheres) = (log.finish(), false);
        self.tick += 1;
    }
}
