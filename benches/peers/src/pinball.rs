//! The pinball table against Rapier.

use std::time::Duration;

use backspin::geometry::Shape;
use backspin::math::Vec3;
use rapier3d::prelude::*;

use crate::race::{Laps, Outcome, Work, race};
use crate::scenes::pinball::{
    BALL_MASS, BALL_RADIUS, Backspin, MATERIAL, PUSH_TICKS, Pinball, Push, TIMED_TICKS, Table,
};

/// The engines' paths part within seconds, so a few balls need longer than the timed run for their
/// mean speed to settle.
const MIN_MOVES_FOR_MEAN: u32 = 64 * TIMED_TICKS;
/// How far the mean speeds may differ. Rapier's rebounds are off by about this much.
const SPEED_TOLERANCE: f64 = 0.15;
/// Rollbacks in one trial, so that most find the caches as a busy client leaves them.
const ROLLBACKS: u32 = 8;

fn vector(vector: Vec3) -> Vector {
    vector.to_array().into()
}

/// Rapier with continuous collision on, sleeping off, and otherwise its defaults.
pub struct Rapier {
    world: PhysicsWorld,
    balls: Vec<RigidBodyHandle>,
    tick: u32,
}

/// The parts of a Rapier world that change in this scene. The rest is workspace, or empty.
pub struct RapierState {
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    narrow_phase: NarrowPhase,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    tick: u32,
}

impl Pinball for Rapier {
    type Saved = RapierState;

    fn new(table: Table) -> Self {
        let coated = |collider: ColliderBuilder| {
            collider.restitution(MATERIAL.restitution()).friction(MATERIAL.friction())
        };
        let mut world = PhysicsWorld::new();
        for (shape, centre) in table.solids() {
            let collider = match shape {
                Shape::Cuboid { half_extents: Vec3 { x, y, z } } => {
                    ColliderBuilder::cuboid(x, y, z)
                }
                Shape::Capsule { radius, half_height } => {
                    ColliderBuilder::capsule_y(half_height, radius)
                }
                _ => unreachable!("the table is made of boxes and capsules"),
            };
            world.colliders.insert(coated(collider).translation(vector(centre)));
        }
        let insert = |ball| {
            let body = RigidBodyBuilder::dynamic().translation(vector(table.start(ball)));
            let collider = coated(ColliderBuilder::ball(BALL_RADIUS)).mass(BALL_MASS);
            world.insert(body.can_sleep(false).ccd_enabled(true), collider).0
        };
        let balls = (0..table.balls).map(insert).collect();
        Self { world, balls, tick: 0 }
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            // Rapier keeps forces from step to step, so it pays to set them only when they change.
            if self.tick.is_multiple_of(PUSH_TICKS) {
                for (ball, &handle) in (0..).zip(&self.balls) {
                    let (body, push) = (&mut self.world.bodies[handle], Push::on(ball, self.tick));
                    body.reset_forces(false);
                    body.reset_torques(false);
                    body.add_force(vector(push.force), false);
                    body.add_torque(vector(push.torque), false);
                }
            }
            self.world.step();
            self.tick += 1;
        }
    }

    fn save(&self) -> RapierState {
        RapierState {
            islands: self.world.islands.clone(),
            broad_phase: self.world.broad_phase.clone(),
            narrow_phase: self.world.narrow_phase.clone(),
            bodies: self.world.bodies.clone(),
            colliders: self.world.colliders.clone(),
            tick: self.tick,
        }
    }

    fn restore(&mut self, saved: &RapierState) {
        self.world.islands.clone_from(&saved.islands);
        self.world.broad_phase.clone_from(&saved.broad_phase);
        self.world.narrow_phase.clone_from(&saved.narrow_phase);
        self.world.bodies.clone_from(&saved.bodies);
        self.world.colliders.clone_from(&saved.colliders);
        self.tick = saved.tick;
    }
}

/// An engine whose work can be checked.
trait Observed: Pinball {
    /// Each ball's position and speed.
    fn balls(&self) -> Vec<(Vec3, f32)>;
}

impl Observed for Backspin {
    fn balls(&self) -> Vec<(Vec3, f32)> {
        self.world.bodies().map(|body| (body.position(), body.velocity().length())).collect()
    }
}

impl Observed for Rapier {
    fn balls(&self) -> Vec<(Vec3, f32)> {
        let bodies = self.balls.iter().map(|&handle| &self.world.bodies[handle]);
        bodies.map(|body| (body.translation().to_array().into(), body.linvel().length())).collect()
    }
}

/// The mean speed, and how many balls end off the table.
fn observe<Engine: Observed>(table: Table) -> (f64, usize) {
    let mut scene = Engine::warmed_up(table);
    let ticks = TIMED_TICKS.max(MIN_MOVES_FOR_MEAN / table.balls);
    let mut total = 0.0;
    for _ in 0..ticks {
        scene.run(1);
        total += scene.balls().iter().map(|&(_, speed)| f64::from(speed)).sum::<f64>();
    }
    let is_on_table = |at: Vec3| at.y > 0.0 && at.x.abs().max(at.z.abs()) < table.side() / 2.0;
    let lost = scene.balls().iter().filter(|&&(position, _)| !is_on_table(position)).count();
    (total / f64::from(ticks * table.balls), lost)
}

fn compare_work(table: Table) -> Work {
    let (our_speed, our_lost) = observe::<Backspin>(table);
    let (peer_speed, peer_lost) = observe::<Rapier>(table);
    Work {
        summary: format!("{our_speed:.2}, {peer_speed:.2} m/s; {our_lost}, {peer_lost} balls lost"),
        is_alike: (our_speed / peer_speed - 1.0).abs() <= SPEED_TOLERANCE
            && our_lost + peer_lost == 0,
    }
}

/// One timed run of the table, from a fresh start.
pub fn time_moves<Engine: Pinball>(table: Table, laps: &mut Laps) {
    let mut scene = Engine::warmed_up(table);
    for _ in 0..TIMED_TICKS / PUSH_TICKS {
        laps.lap(|| scene.run(PUSH_TICKS));
    }
}

pub fn moves(balls: u32, time: Duration) -> Outcome {
    let table = Table { balls };
    let mut ours = |laps: &mut Laps| time_moves::<Backspin>(table, laps);
    let mut peer = |laps: &mut Laps| time_moves::<Rapier>(table, laps);
    let [ours, peer] =
        race(time, [&mut ours, &mut peer]).map(|total| total / f64::from(balls * TIMED_TICKS));
    Outcome { unit: "a move", peer_name: "Rapier", ours, peer, work: compare_work(table) }
}

fn rollback_trial<Engine: Pinball>(table: Table) -> impl FnMut(&mut Laps) {
    let mut scene = Engine::warmed_up(table);
    let saved = scene.save();
    move |laps| (0..ROLLBACKS).for_each(|_| laps.lap(|| scene.roll_back(&saved)))
}

/// Whether a rollback really returns to the saved state, and ends where the first run did.
fn replays_exactly<Engine: Observed>(table: Table) -> bool {
    let mut scene = Engine::warmed_up(table);
    let saved = scene.save();
    scene.roll_back(&saved);
    let first = scene.balls();
    scene.roll_back(&saved);
    scene.balls() == first
}

pub fn rollback(balls: u32, time: Duration) -> Outcome {
    let table = Table { balls };
    let (mut ours, mut peer) = (rollback_trial::<Backspin>(table), rollback_trial::<Rapier>(table));
    let [ours, peer] = race(time, [&mut ours, &mut peer]).map(|total| total / f64::from(ROLLBACKS));
    let exact = [replays_exactly::<Backspin>(table), replays_exactly::<Rapier>(table)];
    let [our_replay, peer_replay] = exact.map(|exact| if exact { "exact" } else { "inexact" });
    let work = Work {
        summary: format!("{our_replay}, {peer_replay} replay"),
        is_alike: exact == [true; 2] && compare_work(table).is_alike,
    };
    Outcome { unit: "each", peer_name: "Rapier", ours, peer, work }
}
