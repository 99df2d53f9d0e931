//! A bare world at an uneven frame rate.

use std::time::Duration;

use backspin::control::{BallController, BallInput, BallState};
use backspin::dynamics::{Material, Motion};
use backspin::geometry::Level;
use backspin::math::{Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};
use backspin_bevy::{Follows, Map, Physics, Step, WorldPlugin};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;

const BALLS: u32 = 8;

#[derive(Component, Default)]
struct Ball(BallState);

fn scene() -> Result<(World<'static>, Level<'static>)> {
    let mut world = World::new(WorldConfig::new(), BALLS as usize)?;
    for id in 0..BALLS {
        let start = Vec3::new(2.0 * id as f32 - 7.0, 0.5, (id % 3) as f32);
        world.insert(BodyId(id), BodyBuilder::new().sphere(0.5), Motion::at(start))?;
    }
    Ok((world, Level::floor(Material::new(0.2, 2.0))?))
}

/// Steers a ball towards the middle, where it meets the others.
fn drive(world: &mut World, id: BodyId, state: &mut BallState) -> Result {
    let position = world.body(id)?.position().to_vec3();
    let input = BallInput::tilted(-position.x, -position.z);
    Ok(BallController::new().drive(&mut world.body_mut(id)?, state, input)?)
}

/// Pushes are queued until the step, so the order in which Bevy visits the balls does not matter.
fn drive_balls(mut physics: ResMut<Physics>, balls: Query<(&Follows, &mut Ball)>) -> Result {
    for (Follows(id), mut ball) in balls {
        drive(&mut physics, *id, &mut ball.0)?;
    }
    Ok(())
}

fn headless_app((world, level): (World<'static>, Level<'static>)) -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin, WorldPlugin));
    app.insert_resource(Physics(world)).insert_resource(Map(level));
    app
}

/// Runs one frame of 1 to 50 ms, so of none to three ticks, and returns how long it was.
fn run_frame(app: &mut App, rng: &mut Rng) -> Duration {
    let frame = Duration::from_micros(1_000 + u64::from(rng.below(49_000)));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(frame)).update();
    frame
}

#[test]
fn balls_that_collide_end_on_the_same_bits_as_in_a_plain_loop() -> Result {
    let mut app = headless_app(scene()?);
    app.add_systems(FixedUpdate, drive_balls.before(Step));
    for id in (0..BALLS).rev() {
        app.world_mut().spawn((Follows(BodyId(id)), Ball::default()));
    }
    let mut rng = Rng::new(1);
    for _ in 0..400 {
        run_frame(&mut app, &mut rng);
    }
    let hosted = &app.world().resource::<Physics>().0;

    let (mut world, level) = scene()?;
    let (mut states, mut hits) = ([BallState::default(); BALLS as usize], 0);
    while world.tick() != hosted.tick() {
        for (id, state) in (0..).zip(&mut states) {
            drive(&mut world, BodyId(id), state)?;
        }
        world.step(&level);
        hits += world.events().filter(|event| event.other.is_some()).count();
    }
    assert!(hits > 0, "the balls should collide");
    assert_eq!(hosted.digest(), world.digest(), "Bevy should match the plain loop");
    Ok(())
}

#[test]
fn a_steady_body_is_drawn_one_tick_behind_at_any_frame_rate() -> Result {
    let mut world = World::new(WorldConfig::new().with_gravity(Vec3::ZERO), 1)?;
    let motion = Motion::at(Vec3::ZERO).with_velocity(Vec3::X * 3.0).with_spin(Vec3::Z * 2.0);
    world.insert(BodyId(0), &BodyBuilder::new(), motion)?;
    let mut app = headless_app((world, Level::empty()));
    let entity = app.world_mut().spawn(Follows(BodyId(0))).id();

    // Bevy's first frame only starts its clock.
    let (mut rng, mut now) = (Rng::new(2), Duration::ZERO);
    run_frame(&mut app, &mut rng);
    for _ in 0..100 {
        now += run_frame(&mut app, &mut rng);
        let time = now.saturating_sub(Duration::from_secs(1) / 60).as_secs_f32();
        let drawn = app.world().get::<GlobalTransform>(entity).ok_or("no transform")?;
        let (sine, cosine) = backspin::math::sin_cos(2.0 * time);
        let rim = Vec3::from(drawn.transform_point(Vec3::X.into()));
        assert!(rim.distance(Vec3::new(3.0 * time + cosine, sine, 0.0)) < 1e-4, "at {now:?}");
    }
    Ok(())
}
