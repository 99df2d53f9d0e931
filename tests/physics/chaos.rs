//! Random worlds from the whole of every allowed range.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Part, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{Anchor, BodyBuilder, BodyId, Joint, Mover, World, WorldConfig};

use crate::scene::*;

/// Spread evenly over the powers of ten from `low` to `high`.
fn decades(rng: &mut Rng, low: f32, high: f32) -> f32 {
    10.0_f32.powf(rng.range(low, high))
}

fn shape(rng: &mut Rng, scale: f32) -> Shape {
    let [a, b, c] = [(); 3].map(|()| (scale * decades(rng, -1.5, 0.5)).clamp(0.01, 1e4));
    match rng.below(4) {
        0 => Shape::Sphere { radius: a },
        1 => Shape::Capsule { radius: a, half_height: b },
        2 => Shape::Cylinder { radius: a, half_height: b },
        _ => Shape::Cuboid { half_extents: v(a, b, c) },
    }
}

fn pose(rng: &mut Rng, reach: f32) -> Pose {
    // Exact coincidences are where geometry divides by zero.
    if rng.chance(0.3) {
        Pose::IDENTITY
    } else {
        Pose::new(point_within(rng, reach), rotation(rng))
    }
}

fn material(rng: &mut Rng) -> Material {
    Material::new(rng.range(-0.5, 1.5).clamp(0.0, 1.0), decades(rng, -2.0, 2.0))
}

fn joint(rng: &mut Rng, scale: f32) -> Joint {
    let (own, theirs, axis) = (pose(rng, scale), pose(rng, scale), rng.direction());
    let other = if rng.chance(0.2) {
        Anchor::Level(theirs.into())
    } else {
        Anchor::Body(BodyId(rng.below(7)), theirs)
    };
    let [a, b] = [(); 2].map(|()| decades(rng, -3.0, 14.0));
    let joint = match rng.below(7) {
        0 => Joint::weld(own, other),
        1 => Joint::ball(own, other, axis).with_swing_limit(1.0).with_limits(0.0, rng.unit()),
        2 => Joint::hinge(own, other, axis)
            .with_motor(decades(rng, -2.0, 4.0), a)
            .with_limits(-1.0, 2.0),
        3 => Joint::hinge(own, other, axis).with_spring(1.0, a, b),
        4 => Joint::slider(own, other, axis).with_motor(scale, a).with_spring(0.0, b, 0.0),
        5 => Joint::distance(own, other, 0.0, scale),
        _ => Joint::distance(own, other, scale, 2.0 * scale).with_spring(0.0, a, b),
    };
    let joint = joint.with_collision(rng.chance(0.5));
    if rng.chance(0.3) { joint.with_breaking(b, a) } else { joint }
}

fn body(rng: &mut Rng, scale: f32) -> BodyBuilder {
    let mut body = BodyBuilder::new();
    body.shape(shape(rng, scale)).mass(decades(rng, -4.0, 9.0)).material(material(rng));
    match rng.below(11) {
        0 | 1 => body.compound(
            (0..3).map(|_| Part::new(shape(rng, scale), pose(rng, scale), decades(rng, -1.0, 3.0))),
        ),
        2 => body.lock_rotation([(); 3].map(|()| rng.chance(0.5))),
        3 => body.mover(&Mover::turntable(pose(rng, scale), rng.direction(), 4 + rng.below(60))),
        4 => body.mover(&Mover::lift(
            pose(rng, scale),
            point_within(rng, scale.min(10.0)),
            1 + rng.below(9),
            3,
        )),
        5 | 6 => body.hull(&rock(rng, 12, scale.max(0.1))),
        7 => body.lock_translation([(); 3].map(|()| rng.chance(0.5))),
        _ => body.damping(decades(rng, -3.0, 4.0), 0.0),
    };
    while rng.chance(0.35) {
        body.joint(joint(rng, scale));
    }
    body
}

fn level(rng: &mut Rng, scale: f32) -> Level<'static> {
    let mut mesh = Mesh::default();
    (0..8).for_each(|_| mesh.triangle([(); 3].map(|()| pose(rng, 4.0 * scale).position)));
    let pieces = [
        mesh.piece().with_material(material(rng)),
        Piece::plane(Vec3::Y * -scale, Vec3::Y)
            .with_conveyor(Vec3::X * 299.0 * rng.below(2) as f32),
        Piece::solid(shape(rng, scale), pose(rng, 2.0 * scale)).with_kick(decades(rng, -3.0, 3.0)),
        Piece::zone(shape(rng, scale), pose(rng, scale), ZoneEffect::Boost(rng.direction() * 9e3)),
    ];
    Level::new(&pieces).unwrap()
}

pub fn assert_stays_valid_and_exact(seed: u64) {
    let rng = &mut Rng::new(seed);
    let scale = decades(rng, -1.5, 3.0);
    let (level, config) =
        (level(rng, scale), WorldConfig::new().with_tick_rate(20 + rng.below(221) as u16));
    let mut world = World::new_with_parts(config, 6, 1600).unwrap();
    for id in (0..6).map(BodyId) {
        let Pose { position, rotation } = pose(rng, 2.0 * scale);
        // A needle's inertia may be refused, which is as it should be.
        let _ = world.insert(id, &body(rng, scale), Motion::at(position).with_rotation(rotation));
    }
    let mut bytes = [0; 16_384];
    for tick in 0..40 {
        if let Ok(mut body) = world.body_mut(BodyId(rng.below(24))) {
            let (push, point) =
                (rng.direction() * decades(rng, -5.0, 20.0), body.position().lerp(Vec3::ZERO, 0.5));
            [body.apply_impulse_at(push, point), body.apply_torque(push), body.shift(push * 1e-9)]
                .into_iter()
                .for_each(Result::unwrap);
        }
        // Restoring checks that every value is finite and in range.
        let len = world.save(&mut bytes).unwrap();
        let mut twin = World::new_with_parts(config, 7, 1601).unwrap();
        twin.restore(&bytes[..len])
            .unwrap_or_else(|error| panic!("seed {seed}, tick {tick}: {error}"));
        world.step(&level);
        twin.step(&level);
        assert_eq!(world.digest(), twin.digest(), "seed {seed}, tick {tick}");
    }
}

#[test]
fn extreme_worlds_stay_finite_and_restore_exactly() {
    (1..4).for_each(assert_stays_valid_and_exact);
}

#[test]
#[ignore = "slow: run in release"]
fn a_hundred_extreme_worlds_stay_finite_and_restore_exactly() {
    (0..100).for_each(assert_stays_valid_and_exact);
}

#[test]
fn a_small_box_buried_deep_in_the_level_is_eased_out_gently() {
    let rng = &mut Rng::new(6);
    for case in 0..300 {
        let (normal, depth) = (rng.direction(), decades(rng, 1.0, 5.9));
        let ground = Piece::plane(normal * depth, normal).with_material(material(rng));
        let level = Level::new(&[ground]).unwrap();
        let start = Motion::default().with_rotation(rotation(rng)).with_velocity(rng.direction());
        let mut world = world_of(weightless(), &block(Vec3::splat(0.01)), &[start]);
        run(&mut world, &level, 3);
        // Its own 1 m/s and the easing's 2 m/s take it no more than 15 cm in three ticks.
        let end = motion(&world, 0);
        assert!(
            end.position.to_vec3().length() < 0.16 && end.velocity.length() < 1.01,
            "{case}: {end:?}"
        );
    }
}
