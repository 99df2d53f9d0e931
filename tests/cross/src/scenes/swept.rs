//! Swept bodies on a collision that gives only rays and sweeps.

use core::mem::MaybeUninit;

use backspin::dynamics::Motion;
use backspin::geometry::{Collision, Level, LevelSlot, Shape, SurfaceHit};
use backspin::math::{Digest, Position, Rng, Vec3, WorldPose};
use backspin::world::{BodyBuilder, BodyId, Sweeper, SweptBody, WorldConfig};

use super::{Outcome, add_motion, bowl, require};
use crate::bump::Bump;

struct Queries<'a>(Level<'a>);

impl Collision for Queries<'_> {
    fn cast_ray(&self, from: Position, to: Position, mask: u32) -> Option<SurfaceHit> {
        Collision::cast_ray(&self.0, from, to, mask)
    }

    fn sweep(&self, shape: &Shape, from: WorldPose, to: Position, mask: u32) -> Option<SurfaceHit> {
        Collision::sweep(&self.0, shape, from, to, mask)
    }
}

/// A ball, a capsule and a box are shoved about the bowl.
pub fn swept(rng: &mut Rng, digest: &mut Digest) -> Outcome {
    let (mut slots, mut buffer) =
        ([LevelSlot::EMPTY; bowl::SLOTS], [MaybeUninit::uninit(); 96_000]);
    let collision = Queries(bowl::level(&mut slots)?);
    let mut sweeper = Sweeper::new_from(WorldConfig::new(), 3, &mut Bump(&mut buffer))?;
    let body = |id: u32, shape| {
        let start = Motion::at(Vec3::new(1.5 * id as f32 - 1.5, 2.0, -0.5));
        SweptBody::new(BodyId(id), BodyBuilder::<0>::with_room().shape(shape), start)
    };
    let mut bodies = [
        body(0, Shape::Sphere { radius: 0.5 })?,
        body(1, Shape::Capsule { radius: 0.3, half_height: 0.4 })?,
        body(2, Shape::Cuboid { half_extents: Vec3::splat(0.4) })?,
    ];
    let mut hits = [0; 2];
    for _ in 0..300 {
        sweeper.advance(&collision, &mut bodies, |_, view| {
            let inward = view.body().position().to_vec3() * -4.0;
            view.body_mut().apply_force(rng.direction() * 40.0 + inward)
        })?;
        bodies.iter().for_each(|body| add_motion(digest, &body.motion()));
        sweeper.events().for_each(|event| hits[usize::from(event.other.is_some())] += 1);
    }
    require(hits[0] > 0 && hits[1] > 0, "nothing hit the bowl, or no body another")
}
