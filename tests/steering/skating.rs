//! The same behaviours, driving a skater.

use backspin::control::{SkaterController, SkaterInput, SkaterState, Steering, SteeringState};
use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::world::{BodyBuilder, BodyId, EventKind, World, WorldConfig};

use crate::ground::{floor, pillar, slab};

/// Skates from the origin, facing +z, to a stop at `goal`, without a fall or a bump, and returns the
/// seconds until it first came within half a metre.
fn skate_to(level: &Level, goal: Vec3, top_speed: f32) -> f32 {
    let steering = Steering::ring(Vec3::Y).with_radius(0.4).with_top_speed(top_speed);
    let (skater, id) = (SkaterController::new(), BodyId(0));
    let mut world = World::new(WorldConfig::new(), 1).unwrap();
    world.insert(id, skater.body(&mut BodyBuilder::new()), Motion::at(Vec3::Y * 0.9)).unwrap();
    let (mut commitment, mut skating) = (SteeringState::default(), SkaterState::default());
    let mut arrival = None;
    for tick in 0..900 {
        let me = world.body(id).unwrap();
        assert!(me.position().y > 0.89, "fell at {:?}", me.position());
        if me.position().to_vec3().reject_from(Vec3::Y).distance(goal) < 0.5 {
            let arrived = *arrival.get_or_insert(tick);
            if tick > arrived + 60 && me.velocity().length() < 0.05 {
                return arrived as f32 / 60.0;
            }
        }
        let mut map = steering.map(me.position() - Vec3::Y * 0.5, me.velocity()).unwrap();
        map.arrive(goal, 1.0).unwrap().avoid_obstacles(level).avoid_ledges(level);
        let input = SkaterInput::following(&map.choose(&mut commitment));
        let mut view = world.view(id, level, skater.reach()).unwrap();
        skater.drive(&mut view, &mut skating, input).unwrap();
        world.step(level);
        assert!(!world.events().any(|event| matches!(event.kind, EventKind::Hit { .. })));
    }
    panic!("arrived at tick {arrival:?}, and ended as {:?}", world.body(id).unwrap().motion());
}

#[test]
fn a_skater_passes_a_pillar_and_stops_at_its_goal() {
    for way in [Vec3::Z, Vec3::X, -Vec3::Z] {
        let level = Level::new(&[floor(), pillar(5.0 * way.x, 5.0 * way.z, 1.0)]).unwrap();
        assert!(skate_to(&level, way * 10.0, 3.0) < 6.0);
    }
}

#[test]
fn a_fast_skater_takes_the_corner_of_a_walkway() {
    let level = Level::new(&[slab([-2.0, 2.0], [-2.0, 18.0]), slab([2.0, 14.0], [14.0, 18.0])]);
    let goal = Vec3::new(12.0, 0.0, 16.0);
    assert!(skate_to(&level.unwrap(), goal, 7.0) < 3.0 * goal.length() / 7.0);
}
