//! The shoved balls and crates in Rapier.

use backspin::dynamics::Motion;
use rapier3d::prelude::*;

use crate::convert;
use crate::scenes::shoved::{Layout, MASS, PUSH_TICKS, Push, Rewound, Shoved};
use crate::survey::Observed;

/// The scene in Rapier.
pub struct Rapier {
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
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

impl Shoved for Rapier {
    fn new(layout: &Layout) -> Self {
        assert!(
            layout.is_shoved && layout.mesh.is_none(),
            "Rapier runs only the flat, shoved scenes"
        );
        let collider = |shape| convert::collider(shape, layout.material);
        let mut world = PhysicsWorld::new();
        for &(shape, centre) in &layout.solids {
            world
                .colliders
                .insert(collider(convert::shape(shape)).translation(convert::vector(centre)));
        }
        let insert = |&start| {
            world
                .insert(convert::body_at(start), collider(convert::form(&layout.form)).mass(MASS))
                .0
        };
        let bodies = layout.starts.iter().map(insert).collect();
        Self { world, bodies, tick: 0 }
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            // Rapier keeps forces from step to step, so they are set only when they change.
            if self.tick.is_multiple_of(PUSH_TICKS) {
                for (id, &handle) in (0..).zip(&self.bodies) {
                    convert::set_push(&mut self.world.bodies[handle], Push::on(id, self.tick));
                }
            }
            self.world.step();
            self.tick += 1;
        }
    }
}

impl Rewound for Rapier {
    type Saved = RapierState;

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

impl Observed for Rapier {
    const NAME: &str = "Rapier";

    fn motions(&self) -> Vec<Motion> {
        self.bodies.iter().map(|&handle| convert::motion(&self.world.bodies[handle])).collect()
    }
}
