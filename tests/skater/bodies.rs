//! Crushers, zones, crates and other skaters.

use backspin::control::SkaterState;
use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Vec3};
use backspin::world::{BodyBuilder, BodyId, EventKind, Mover, World, WorldConfig};

use crate::rink::*;

pub fn crusher() -> BodyBuilder {
    let path = Mover::crusher(Pose::at(Vec3::Y * 4.0), Vec3::Y * -3.4, 20, 30, 60);
    BodyBuilder::new().cuboid(v(2.0, 0.5, 2.0)).mover(&path).clone()
}

/// A floor with a zone on it, from z = 0 to `length`.
pub fn strip(length: f32, effect: ZoneEffect) -> Level<'static> {
    let shape = Shape::Cuboid { half_extents: v(5.0, 0.05, 0.5 * length) };
    Level::new(&[floor(), Piece::zone(shape, Pose::at(Vec3::Z * (0.5 * length)), effect)]).unwrap()
}

#[test]
fn a_boost_tile_crossed_within_a_tick_fires_once() {
    for lead in [3.0, 3.4, 3.8, 4.2] {
        let level = strip(1.0, ZoneEffect::Boost(Vec3::Z * 10.0));
        let mut rink = Rink::new(NO_DRAG, level, rolling(-lead, 100.0));
        rink.run(0.5, COAST);
        assert_close(rink.velocity(), Vec3::Z * 110.0, 1e-3);
        assert_eq!(rink.events.iter().filter(|&&kind| kind == EventKind::Entered(1)).count(), 1);
    }
}

#[test]
fn mud_slows_it_and_it_can_push_through() {
    let mut rink = Rink::new(NO_DRAG, strip(12.0, ZoneEffect::Mud(2.0)), rolling(1.0, 10.0));
    rink.run(1.0, COAST);
    assert_near(rink.velocity().z, 10.0 * (-2.0_f32).exp(), 0.01);
    rink.run_until(PUSH, |rink| rink.position().z > 13.0);
}

#[test]
fn a_crusher_is_reported_and_pushes_nothing_through_the_floor() {
    for level in [flat(), extruded(&[(-20.0, 0.0), (0.0, 0.0), (20.0, 0.0)])] {
        let mut rink = Rink::new(DEFAULTS, level, rolling(0.0, 0.0));
        let id = rink.add(&crusher(), Motion::default());
        rink.run(1.0, BRAKE);
        rink.world.body_mut(id).unwrap().trigger();
        rink.watch(3.0, BRAKE, |rink| {
            let foot = rink.position() - rink.axis() * 0.5;
            assert!(foot.y > 0.5 * RADIUS, "{:?}", rink.body().motion());
        });
        assert!(rink.events.contains(&EventKind::Crushed));
        rink.run(2.0, PUSH);
        assert!(rink.velocity().length() > 10.0 && !rink.body().is_crushed());
    }
}

#[test]
fn colliding_skaters_are_both_pushed_and_keep_their_momentum() {
    let masses = [60.0, 120.0];
    let skaters = masses.map(|mass| NO_DRAG.with_mass(mass));
    for speed in [0.0, 4.0] {
        let starts = [rolling(-2.0, 6.0), standing(Vec3::Z, Vec3::Y, -Vec3::Z, speed)];
        let (level, mut world) = (flat(), World::new(WorldConfig::new(), 2).unwrap());
        let (ids, mut states) = ([BodyId(0), BodyId(1)], [SkaterState::default(); 2]);
        for i in 0..2 {
            world.insert(ids[i], skaters[i].body(&mut BodyBuilder::new()), starts[i]).unwrap();
        }
        let momentum = Vec3::Z * (60.0 * 6.0 - 120.0 * speed);
        for _ in 0..90 {
            for i in 0..2 {
                let mut view = world.view(ids[i], &level, skaters[i].reach()).unwrap();
                skaters[i].drive(&mut view, &mut states[i], COAST).unwrap();
            }
            world.step(&level);
            let [light, heavy] = ids.map(|id| world.body(id).unwrap().velocity());
            assert_near((light * masses[0] + heavy * masses[1]).z, momentum.z, 0.1);
        }
        world.bodies().for_each(|body| assert_close(body.velocity(), momentum / 180.0, 0.01));
    }
}

#[test]
fn it_shoves_a_crate_and_kicks_a_small_ball() {
    let shapes = [Shape::Cuboid { half_extents: Vec3::splat(0.5) }, Shape::Sphere { radius: 0.15 }];
    for (shape, height, mass) in [(shapes[0], 0.5, 20.0), (shapes[1], 0.15, 0.4)] {
        let mut rink = Rink::new(DEFAULTS, flat(), rolling(-2.0, 0.0));
        let id = rink.add(BodyBuilder::new().shape(shape).mass(mass), Motion::at(Vec3::Y * height));
        rink.run(1.5, PUSH);
        assert!(rink.world.body(id).unwrap().position().z > 2.0, "{shape:?}");
    }
}

#[test]
fn pushing_off_a_raft_sends_it_the_other_way() {
    let ice = Level::floor(backspin::dynamics::Material::new(0.0, 0.0)).unwrap();
    let mut rink = Rink::new(DEFAULTS, ice, standing(Vec3::Y * 0.5, Vec3::Y, Vec3::Z, 0.0));
    let raft = BodyBuilder::new().cuboid(v(3.0, 0.25, 9.0)).mass(300.0).clone();
    let id = rink.add(&raft, Motion::at(Vec3::Y * 0.25));
    rink.run(1.0, PUSH);
    assert!(rink.velocity().z > 6.0);
    assert_near(rink.world.body(id).unwrap().velocity().z, -0.25 * rink.velocity().z, 0.01);
}

#[test]
fn it_stands_on_a_light_crate_and_jumps_off() {
    let mut rink = Rink::new(DEFAULTS, flat(), standing(Vec3::Y, Vec3::Y, Vec3::Z, 0.0));
    let id =
        rink.add(BodyBuilder::new().cuboid(Vec3::splat(0.5)).mass(15.0), Motion::at(Vec3::Y * 0.5));
    rink.run(3.0, BRAKE);
    assert_close(rink.position(), Vec3::Y * (1.0 + WAIST), 0.01);
    rink.run(0.5, JUMP);
    assert_near(rink.position().y, 1.0 + WAIST + 25.0 / (2.0 * G), 0.03);
    assert_close(rink.world.body(id).unwrap().position(), Vec3::Y * 0.5, 0.01);
}
