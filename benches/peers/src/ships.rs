//! The ships' physics against Rapier, which has no allocator.
//!
//! backspin's controller flies each engine's ships once, off the clock. Each engine is then timed as
//! it repeats its own flight from the recorded forces.

use std::time::Duration;

use backspin::dynamics::Motion;
use backspin::flight::Module;
use rapier3d::prelude::*;

use crate::convert;
use crate::race::{Laps, Outcome, Work, is_near, race};
use crate::scenes::ships::{Backspin, DT, PLATING, Pilots, SHIPS, Space, modules, record, start};
use crate::scenes::shoved::Push;

/// A minute, for the two flights to hold a like number of collisions though their paths part.
const TICKS: u32 = 3600;
const TICKS_PER_LAP: u32 = 60;
/// A ship has been hit when its velocity changes by this many m/s more than its engines explain.
const JOLT: f32 = 0.05;
/// Jolts with no more than this many ticks between them are one collision.
const COLLISION_TICKS: u32 = 30;
/// How far the mean speeds may differ.
const SPEED_TOLERANCE: f64 = 0.1;
/// How far the numbers of collisions may differ. There are only some tens of them.
const COLLISION_TOLERANCE: f64 = 0.3;

/// Each ship is one collider with a compound shape.
struct Rapier {
    world: PhysicsWorld,
    ships: Vec<RigidBodyHandle>,
}

impl Space for Rapier {
    fn new() -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::ZERO;
        let part = |module: &Module| (convert::pose(module.pose()), convert::shape(module.shape()));
        let mass = |module: &Module| {
            let (pose, shape) = part(module);
            let mut mass = shape.mass_properties(1.0);
            mass.set_mass(module.mass(), true);
            mass.transform_by(&pose)
        };
        let insert = |ship| {
            let modules = modules(ship);
            let shape = SharedShape::compound(modules.iter().map(part).collect());
            let collider =
                convert::collider(shape, PLATING).mass_properties(modules.iter().map(mass).sum());
            world.insert(convert::body_at(start(ship)), collider).0
        };
        let ships = (0..SHIPS).map(insert).collect();
        Self { world, ships }
    }

    fn motion(&self, ship: u32) -> Motion {
        convert::motion(&self.world.bodies[self.ships[ship as usize]])
    }

    fn step(&mut self, pushes: &[Push]) {
        for (&handle, &push) in self.ships.iter().zip(pushes) {
            convert::set_push(&mut self.world.bodies[handle], push);
        }
        self.world.step();
    }
}

fn motions(space: &impl Space) -> Vec<Motion> {
    (0..SHIPS).map(|ship| space.motion(ship)).collect()
}

/// The mean speed, and how often a ship was hit.
fn survey<Physics: Space>() -> (f64, u32) {
    let (mut pilots, mut space) = (Pilots::new(), Physics::new());
    let mass = modules(0).iter().map(Module::mass).sum::<f32>();
    let (mut speed, mut hits, mut calm_from) = (0.0, 0, [0; SHIPS as usize]);
    for tick in 0..TICKS {
        let before = motions(&space);
        let pushes = pilots.fly(&mut space);
        for (ship, after) in motions(&space).iter().enumerate() {
            speed += f64::from(after.velocity.length());
            let expected = before[ship].velocity + pushes[ship].force * (DT / mass);
            if after.velocity.distance(expected) > JOLT {
                hits += u32::from(tick >= calm_from[ship]);
                calm_from[ship] = tick + COLLISION_TICKS;
            }
        }
    }
    (speed / f64::from(TICKS * SHIPS), hits)
}

fn trial<Physics: Space>() -> impl FnMut(&mut Laps) {
    let flight = record::<Physics>(TICKS);
    move |laps| {
        let mut space = Physics::new();
        for lap in flight.chunks(TICKS_PER_LAP as usize) {
            laps.lap(|| lap.iter().for_each(|pushes| space.step(pushes)));
        }
    }
}

pub fn moves(time: Duration) -> Outcome {
    let ((our_speed, our_hits), (speed, hits)) = (survey::<Backspin>(), survey::<Rapier>());
    let work = Work {
        summary: format!("{our_speed:.2}, {speed:.2} m/s; {our_hits}, {hits} hits"),
        is_alike: is_near(our_speed, speed, SPEED_TOLERANCE)
            && is_near(our_hits.into(), hits.into(), COLLISION_TOLERANCE),
    };
    let [ours, peer] = race(time, [&mut trial::<Backspin>(), &mut trial::<Rapier>()])
        .map(|total| total / f64::from(TICKS * SHIPS));
    Outcome { ours, peers: vec![("Rapier", peer)], work }
}

/// The seconds that backspin takes to assemble a ship, work its engines and move it.
pub fn whole_tick(time: Duration) -> f64 {
    let mut trial = |laps: &mut Laps| {
        let (mut pilots, mut space) = (Pilots::new(), Backspin::new());
        for _ in 0..TICKS / TICKS_PER_LAP {
            laps.lap(|| (0..TICKS_PER_LAP).for_each(|_| _ = pilots.fly(&mut space)));
        }
    };
    let [total] = race(time, [&mut trial]);
    total / f64::from(TICKS * SHIPS)
}
