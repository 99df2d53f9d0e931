//! The shoved scenes with bodies that the host keeps, moved by a sweeper.

use backspin::dynamics::Motion;
use backspin::geometry::{Collision, Level, Shape, SurfaceHit};
use backspin::math::{Position, WorldPose};
use backspin::world::{BodyId, Sweeper, SweptBody, WorldConfig};

use super::shoved::{Layout, Pushes, Rewound, Shoved};

/// With `ONLY_QUERIES`, the level is seen as an engine's collision is: through rays and sweeps alone.
pub struct Swept<const ONLY_QUERIES: bool> {
    sweeper: Sweeper<'static>,
    level: Hosted<ONLY_QUERIES>,
    bodies: Vec<SweptBody>,
    pushes: Pushes,
    tick: u32,
}

struct Hosted<const ONLY_QUERIES: bool>(Level<'static>);

impl<const ONLY_QUERIES: bool> Collision for Hosted<ONLY_QUERIES> {
    fn cast_ray(&self, from: Position, to: Position, mask: u32) -> Option<SurfaceHit> {
        Collision::cast_ray(&self.0, from, to, mask)
    }

    fn sweep(&self, shape: &Shape, from: WorldPose, to: Position, mask: u32) -> Option<SurfaceHit> {
        Collision::sweep(&self.0, shape, from, to, mask)
    }

    fn as_level(&self) -> Option<&Level<'_>> {
        (!ONLY_QUERIES).then_some(&self.0)
    }
}

impl<const ONLY_QUERIES: bool> Shoved for Swept<ONLY_QUERIES> {
    fn new(layout: &Layout) -> Self {
        let body = |(id, &start)| SweptBody::new(BodyId(id), &layout.body(), Motion::at(start));
        Self {
            sweeper: Sweeper::new(WorldConfig::new(), layout.starts.len()).unwrap(),
            level: Hosted(layout.level()),
            bodies: (0..).zip(&layout.starts).map(body).collect::<Result<_, _>>().unwrap(),
            pushes: Pushes::new(layout),
            tick: 0,
        }
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            let pushes = self.pushes.at(self.tick);
            let moved = self.sweeper.advance(&self.level, &mut self.bodies, |index, view| {
                view.body_mut().apply_force(pushes[index].force)?;
                view.body_mut().apply_torque(pushes[index].torque)
            });
            moved.unwrap();
            self.tick += 1;
        }
    }
}

impl<const ONLY_QUERIES: bool> Rewound for Swept<ONLY_QUERIES> {
    type Saved = (Vec<SweptBody>, u32);

    fn save(&self) -> Self::Saved {
        (self.bodies.clone(), self.tick)
    }

    fn restore(&mut self, saved: &Self::Saved) {
        (self.bodies, self.tick) = saved.clone();
    }
}
