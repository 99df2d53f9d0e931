//! The bot: it circles the nearest ship by context steering, and leads it with the gun.

use backspin::InvalidValue;
use backspin::control::SteeringState;
use backspin::geometry::Layers;
use backspin::math::{Rng, Vec3, sqrt};
use backspin::world::Body;

use super::layers;
use super::types::{Input, Ships};
use crate::hold::Hold;
use crate::{Bot, Sample, View};

/// It holds its controls from this many ticks to twice as many, which lets clients guess them.
const REACTION_TICKS: u32 = 8;
/// It keeps about this many metres between its ship and its target.
const STANDOFF: f32 = 10.0;
/// The chance at each decision that it makes for another side of its target.
const JINK_CHANCE: f32 = 0.12;
/// It goes back once it is this many metres from home.
const LEASH: f32 = 45.0;
/// It fires at ships within this many metres.
const RANGE: f32 = 45.0;
/// Its aim is off by this much, in radians.
const SCATTER: f32 = 0.04;
/// It fires while the cosine of the angle between its nose and its aim is over this.
const ON_TARGET: f32 = 0.97;

/// A pilot who dogfights.
#[derive(Clone, Debug)]
pub struct Gunner {
    rng: Rng,
    steering: SteeringState,
    /// The side of its target that it makes for.
    side: Vec3,
    held: Hold<Input>,
}

impl Bot for Gunner {
    type Input = Input;

    fn new(seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let (side, steering) = (rng.direction(), SteeringState::default());
        Self { rng, steering, side, held: Hold::default() }
    }

    fn play(&mut self, view: &View) -> Input {
        if self.held.is_over() {
            // Only a body that is leaving the world has values that steering refuses.
            self.held = Hold::new(
                self.decide(view).unwrap_or_default(),
                REACTION_TICKS + self.rng.below(REACTION_TICKS),
            );
        }
        self.held.tick()
    }
}

impl Gunner {
    /// The direction in which a shot from `shooter` meets `target`, if both keep their velocities.
    /// There is none if the target moves faster than a shot, as the shooter sees it.
    pub fn lead(shooter: &Body, target: &Body) -> Option<Vec3> {
        let offset = target.position() - shooter.position();
        let velocity = target.velocity() - shooter.velocity();
        // The t > 0 with |offset + velocity t| = MUZZLE_SPEED t.
        let spare = Ships::MUZZLE_SPEED * Ships::MUZZLE_SPEED - velocity.length_squared();
        let receding = offset.dot(velocity);
        (spare > 0.0).then(|| {
            let time =
                (receding + sqrt(receding * receding + spare * offset.length_squared())) / spare;
            (offset + velocity * time).normalize_or(Vec3::Z)
        })
    }

    fn decide(&mut self, view: &View) -> Result<Input, InvalidValue> {
        let View { level, world, me, .. } = view;
        let distance = |body: &Body| body.position().distance(me.position());
        let others = world.bodies().filter(|it| it.id() != me.id() && it.layers() != layers::SHOT);
        let rivals = others.clone().filter(|it| it.layers() == layers::SHIP);
        let target = rivals.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if self.rng.chance(JINK_CHANCE) {
            self.side = self.rng.direction();
        }

        let mut map = Ships::steering(me).map(me.position(), me.velocity())?;
        match target.filter(|_| me.position().distance(view.origin + view.home) < LEASH) {
            Some(target) => {
                let apart = STANDOFF + me.bounding_radius() + target.bounding_radius();
                map.seek(target.position() + self.side * apart, 1.0)?
            }
            None => map.seek(view.origin + (view.home + self.side * STANDOFF), 1.0)?,
        };
        map.avoid_obstacles(level).avoid_bodies(others);
        let flown = Ships::follow(&map.choose(&mut self.steering), me);

        let Some((target, aim)) = target.and_then(|it| Some((it, Self::lead(me, it)?))) else {
            return Ok(flown);
        };
        let fire = distance(target) <= RANGE
            && aim.dot(me.pose().rotation * Vec3::Z) > ON_TARGET
            && level.cast_ray(me.position(), target.position(), Layers::ALL)?.is_none();
        Ok(Input { flight: flown.flight.with_aim(aim + self.rng.direction() * SCATTER), fire })
    }
}
