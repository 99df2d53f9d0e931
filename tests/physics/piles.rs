//! Bodies that rest on and press against each other.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Layers, Level, Piece};
use backspin::math::{Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, World, WorldConfig};

use crate::scene::*;

#[test]
fn a_column_of_five_balls_stands_still() {
    let column = [0.5, 1.5, 2.5, 3.5, 4.5].map(|height| Motion::at(Vec3::Y * height));
    let mut world = world_of(awake(), &BodyBuilder::new(), &column);
    run(&mut world, &floor(), 60);
    let settled = motion(&world, 4).position;
    assert_close(settled, Vec3::Y * 4.5, 0.01);
    run(&mut world, &floor(), 1200);
    assert_close(motion(&world, 4).position, settled, 1e-3);
    assert!(
        world
            .bodies()
            .all(|body| body.velocity().length() < 1e-3 && body.ground() == Some(Vec3::Y))
    );
}

#[test]
fn a_heavy_ball_dropped_on_a_light_one_comes_to_rest_on_it() {
    for mass in [10.0, 100.0] {
        let mut world = lone(&BodyBuilder::new(), Motion::at(Vec3::Y * 0.5));
        world.insert(BodyId(1), BodyBuilder::new().mass(mass), Motion::at(Vec3::Y * 4.0)).unwrap();
        run(&mut world, &floor(), 600);
        assert_near(motion(&world, 1).position.y, 1.5, 0.05);
        assert!(
            world.bodies().all(|body| body.velocity().length() < 0.02 && !body.is_jammed()),
            "{mass} kg"
        );
    }
}

/// The last of the balls lands at 36 m/s, or 0.6 m a tick. No centre may ever get inside another ball.
fn assert_poured_balls_stay_apart(seed: u64) {
    let mut rng = Rng::new(seed);
    let drops =
        (0..60).map(|i| v(rng.range(-1.0, 1.0), 1.0 + 1.1 * i as f32, rng.range(-1.0, 1.0)));
    let motions: Vec<_> = drops.map(Motion::at).collect();
    let mut world = world_of(
        WorldConfig::new(),
        ball(0.5, Material::new(0.3, 0.5)).damping(0.0, 1.0),
        &motions,
    );
    let bin = [Vec3::X, -Vec3::X, Vec3::Z, -Vec3::Z, Vec3::Y]
        .map(|n| Piece::plane(n * v(-1.8, 0.0, -1.8), n));
    let level = Level::new(&bin).unwrap();
    for tick in 0..900 {
        world.step(&level);
        let least = if tick < 500 { 0.5 } else { 0.98 };
        for (place, a) in world.bodies().enumerate() {
            for b in world.bodies().take(place) {
                let distance = a.position().distance(b.position());
                assert!(distance > least, "seed {seed}, tick {tick}: {distance} m apart");
            }
        }
    }
    for a in world.bodies() {
        assert!(
            a.velocity().length() < 0.02 && a.position().y > 0.49 && !a.is_jammed(),
            "{:?}",
            a.motion()
        );
    }
}

#[test]
fn balls_poured_into_a_bin_never_sink_into_each_other() {
    assert_poured_balls_stay_apart(41);
}

#[test]
#[ignore = "slow: run in release"]
fn no_pour_sinks_balls_into_each_other() {
    (0..40).for_each(assert_poured_balls_stay_apart);
}

#[test]
fn a_pushed_row_accelerates_as_one_body() {
    let row = [0.0, 1.0, 2.0].map(|x| Motion::at(v(x, 0.5, 0.0)));
    let (mut world, level) = (world_of(WorldConfig::new(), &ball(0.5, ICE), &row), floor());
    for _ in 0..120 {
        world.body_mut(BALL).unwrap().apply_force(Vec3::X * 6.0).unwrap();
        world.step(&level);
    }
    world.bodies().for_each(|body| assert_close(body.velocity(), Vec3::X * 4.0, 1e-3));
}

#[test]
fn coincident_centres_are_eased_apart_and_not_launched() {
    for (count, config) in [(2, weightless()), (2, WorldConfig::new()), (4, WorldConfig::new())] {
        let mut world =
            world_of(config, &BodyBuilder::new(), &vec![Motion::at(Vec3::Y * 0.5); count]);
        run(&mut world, &floor(), 240);
        for a in world.bodies() {
            assert!(a.velocity().length() < 0.1, "{:?}", a.motion());
            assert!(
                world
                    .bodies()
                    .all(|b| a.id() == b.id() || a.position().distance(b.position()) > 0.99)
            );
        }
    }
}

#[test]
fn a_ball_that_starts_inside_a_solid_is_eased_out() {
    let level = Level::new(&[cuboid(Vec3::Y * -1.0, v(5.0, 1.0, 5.0))]).unwrap();
    let mut world = lone(&ball(0.5, ELASTIC), Motion::at(Vec3::Y * -0.4));
    for _ in 0..60 {
        world.step(&level);
        assert!(motion(&world, 0).position.y < 0.501);
    }
    assert_close(motion(&world, 0).position, Vec3::Y * 0.5, 1e-4);
}

#[test]
fn layers_choose_what_collides() {
    let shelf = cuboid(Vec3::Y * 3.0, v(5.0, 0.1, 5.0)).with_layers(0b100);
    let level = Level::new(&[Piece::plane(Vec3::ZERO, Vec3::Y), shelf]).unwrap();
    let mut world = backspin::world::World::new(WorldConfig::new(), 3).unwrap();
    let filters = [Layers::DEFAULT, Layers::new(0b10, 0b01), Layers::new(0b10, 0b01)];
    for (layers, (id, at)) in
        filters.into_iter().zip([(0, v(2.0, 5.0, 0.0)), (1, Vec3::Y * 5.0), (2, Vec3::Y * 7.0)])
    {
        world.insert(BodyId(id), BodyBuilder::new().layers(layers), Motion::at(at)).unwrap();
    }
    run(&mut world, &level, 120);
    assert_near(motion(&world, 0).position.y, 3.6, 1e-3);
    assert_close(motion(&world, 1).position, Vec3::Y * 0.5, 1e-3);
    assert_close(motion(&world, 2).position, Vec3::Y * 0.5, 1e-3);
}

/// At a low tick rate, one tick's gravity alone is over the speed at which things bounce.
#[test]
fn a_stack_of_balls_sleeps_at_any_tick_rate_and_weight() {
    for (rate, gravity_scale) in [(20, 1.0), (20, 4.0), (30, 1.0), (30, 4.0), (60, 2.0), (60, 8.0)]
    {
        for (count, restitution) in (2..7).flat_map(|count| [0.0, 0.3, 0.6].map(|it| (count, it))) {
            let drop = |i: u32| Motion::at(Vec3::Y * (1.4 + 1.5 * i as f32));
            let mut world = world_of(
                WorldConfig::new().with_tick_rate(rate),
                ball(0.8, Material::new(restitution, 0.8))
                    .damping(0.1, 1.0)
                    .gravity_scale(gravity_scale),
                &(0..count).map(drop).collect::<Vec<_>>(),
            );
            run(&mut world, &floor(), 6 * u32::from(rate));
            for (body, place) in world.bodies().zip(0..) {
                assert!(
                    body.is_asleep(),
                    "{count} at {rate} Hz, {gravity_scale} g, e = {restitution}"
                );
                assert_near(body.position().y, 0.8 + 1.6 * f64::from(place), 0.01);
            }
        }
    }
}

#[test]
fn a_heavy_ball_that_lands_squarely_on_another_comes_to_rest_at_low_tick_rates() {
    let (dull, mut rng) = (Material::new(0.3, 0.5), Rng::new(1));
    let level = Level::floor(dull).unwrap();
    for case in 0..80 {
        let (rate, mass) = ([20, 30][case % 2], [5.0, 30.0][case / 2 % 2]);
        let mut ball = BodyBuilder::new();
        let mut world = World::new(WorldConfig::new().with_tick_rate(rate), 2).unwrap();
        world.insert(BodyId(0), ball.material(dull), Motion::at(Vec3::Y * 0.5)).unwrap();
        let above = Motion::at(Vec3::Y * rng.range(1.5, 4.5));
        world.insert(BodyId(1), ball.mass(mass), above).unwrap();
        run(&mut world, &level, 200);
        assert!(world.bodies().all(|body| body.is_asleep()), "case {case}");
        assert_close(motion(&world, 1).position, Vec3::Y * 1.5, 0.005);
    }
}
