//! Random worlds from the whole of every allowed range.

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Part, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Rng, Vec3};
use backspin::world::{BodyBuilder, BodyId, Mover, World, WorldConfig};

use crate::scene::*;

/// Spread evenly over the powers of ten from `low` to `high`.
fn decades(rng: &mut Rng, low: f32, high: f32) -> f32 {
    10.0_f32.powf(rng.range(low, high))
}

fn shape(rng: &mut Rng, scale: f32) -> Shape {
    let [a, b, c] = [(); 3].map(|()| (scale * decades(rng, -1.5, 0.5)).clamp(0.01, 1e4));
    match rng.below(3) {
        0 => Shape::Sphere { radius: a },
        1 => Shape::Capsule { radius: a, half_height: b },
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

fn body(rng: &mut Rng, scale: f32) -> BodyBuilder {
    let mut body = BodyBuilder::new();
    body.shape(shape(rng, scale)).mass(decades(rng, -4.0, 9.0)).material(material(rng));
    match rng.below(8) {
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
        _ => body.damping(decades(rng, -3.0, 4.0), 0.0),
    };
    body
}

fn level(rng: &mut Rng, scale: f32) -> Level<'static> {
    let mut mesh = Mesh::default();
    (0..8).for_each(|_| mesh.triangle([(); 3].map(|()| pose(rng, 4.0 * scale).position)));
    let pieces = [
        mesh.piece().with_material(material(rng)),
        Piece::plane(Vec3::Y * -scale, Vec3::Y),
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
    let mut world = World::new_with_parts(config, 6, 64).unwrap();
    for id in (0..6).map(BodyId) {
        let Pose { position, rotation } = pose(rng, 2.0 * scale);
        // A needle's inertia may be refused, which is as it should be.
        let _ = world.insert(id, &body(rng, scale), Motion::at(position).with_rotation(rotation));
    }
    let mut bytes = [0; 8192];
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
        let mut twin = World::new_with_parts(config, 7, 65).unwrap();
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
