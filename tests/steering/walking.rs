//! A walker that follows a course.

use backspin::control::{Steering, SteeringState, WalkerController, WalkerInput, WalkerState};
use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use crate::ground::{floor, pillar};

#[test]
fn a_walker_passes_a_pillar_at_the_courses_speed_and_stops_at_its_goal() {
    let (level, goal) = (Level::new(&[floor(), pillar(5.0, 0.0, 1.0)]).unwrap(), Vec3::X * 10.0);
    let steering = Steering::ring(Vec3::Y).with_radius(0.35).with_top_speed(3.0);
    let (walker, mut walking, id) = (WalkerController::new(), WalkerState::default(), BodyId(0));
    let mut world = World::new(WorldConfig::new(), 1).unwrap();
    let start = Motion::at(Vec3::Y * 0.9);
    world.insert(id, walker.body(&walking, &mut BodyBuilder::new()), start).unwrap();
    let (mut commitment, mut fastest) = (SteeringState::default(), 0.0_f32);
    for _ in 0..420 {
        let me = world.body(id).unwrap();
        fastest = fastest.max(me.velocity().length());
        let mut map = steering.map(me.position() - Vec3::Y * 0.55, me.velocity()).unwrap();
        map.arrive(goal, 1.0).unwrap().avoid_obstacles(&level);
        let input = WalkerInput::following(&map.choose(&mut commitment), &walker);
        let mut view = world.view(id, &level, walker.reach()).unwrap();
        walker.drive(&mut view, &mut walking, input).unwrap();
        world.step(&level);
        assert!(world.events().all(|event| event.tick.0 < 3), "it touched the pillar");
    }
    let me = world.body(id).unwrap();
    assert!((fastest - 3.0).abs() < 0.05, "{fastest}");
    assert!(me.position().distance(goal + Vec3::Y * 0.9) < 0.2 && me.velocity().length() < 0.1);
}
