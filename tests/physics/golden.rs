//! What must not change between releases: stored bytes, and bits within a simulation revision.
//! These pin determinism only. The other modules show that the results are right.

use backspin::geometry::Shape;
use backspin::math::Vec3;
use backspin::world::{BodyId, World, WorldConfig};
use backspin::{SIMULATION_REVISION, Tick};

use crate::scene::*;
use crate::state::{bowl, busy, digests, fresh, saved};

/// The busy scene after 150 ticks: every shape, compounds, movers, zones and queued pushes.
const WORLD_V1: &[u8] = include_bytes!("../fixtures/world-v1.bin");

#[test]
fn a_world_saved_in_version_1_opens_whole() {
    let mut world = World::new_with_parts(weightless(), 24, 64).unwrap();
    world.restore(WORLD_V1).unwrap();
    assert_eq!((world.tick(), world.len(), *world.config()), (Tick(150), 24, WorldConfig::new()));

    let (crusher, hammer_id) = (world.body(BodyId(1)).unwrap(), BodyId(7));
    assert!(crusher.is_mover());
    assert_eq!(crusher.shape(), Some(Shape::Cuboid { half_extents: Vec3::splat(0.5) }));
    assert_eq!(
        world.parts(hammer_id).unwrap().map(|part| part.mass).collect::<Vec<_>>(),
        [0.5, 0.5, 2.0]
    );

    let mut again = World::new_with_parts(weightless(), 24, 64).unwrap();
    again.restore(&saved(&world)).unwrap();
    assert_eq!(again.digest(), world.digest());
}

#[test]
fn the_busy_scene_gives_the_bits_of_its_revision() {
    let last = digests(&mut busy(fresh(24), 0..24), &bowl(), 150).pop();
    assert_eq!((SIMULATION_REVISION, last), (2, Some(0x9f16_8ebc_3afa_051b)));
}
