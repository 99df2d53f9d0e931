//! Bad input is named and changes nothing, and extreme input harms no other body.

use backspin::FormatError;
use backspin::dynamics::{
    Contact, Forces, MassProperties, Material, Motion, integrate, predict, resolve_static_contact,
};
use backspin::geometry::{Aabb, Level, Part, Shape};
use backspin::math::{Mat3, Pose, Quat, Rng, Vec3};
use backspin::world::{
    BodyBuilder, BodyId, Easing, EventKind, Mover, World, WorldConfig, WorldError,
};

use crate::scene::*;
use crate::state::saved;

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

fn stacked() -> World<'static> {
    let column = [0.5, 1.5].map(|height| Motion::at(Vec3::Y * height));
    let mut world = world_of(WorldConfig::new(), &BodyBuilder::new(), &column);
    run(&mut world, &floor(), 5);
    world.body_mut(BALL).unwrap().apply_force(Vec3::X).unwrap();
    world
}

/// A world with one of everything that can be saved.
fn assorted() -> World<'static> {
    let mut world = world_of(
        WorldConfig::new(),
        &hammer(),
        &[Motion::at(Vec3::Y * 0.9), Motion::at(v(0.3, 1.0, 0.1))],
    );
    world
        .insert(
            BodyId(2),
            cube().mover(&Mover::lift(Pose::at(Vec3::Y * -0.2), Vec3::Y, 9, 0)),
            Motion::default(),
        )
        .unwrap();
    run(&mut world, &floor(), 5);
    world
}

#[track_caller]
fn assert_refused(cause: &str, call: impl FnOnce(&mut World<'static>) -> Result<(), WorldError>) {
    let mut world = stacked();
    let message = call(&mut world).unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} does not name {cause:?}");
    assert_eq!(world.digest(), stacked().digest());
}

#[test]
fn a_bad_definition_is_refused_by_name() {
    let refused = |cause, body: &BodyBuilder| {
        assert_refused(cause, |world| world.insert(BodyId(9), body, Motion::default()));
        assert_refused(cause, |world| world.redefine(BALL, body));
    };
    for bad in NOT_FINITE.into_iter().chain([0.0, -1.0, 1e30]) {
        refused("mass", BodyBuilder::new().mass(bad));
        refused("radius", BodyBuilder::new().sphere(bad));
    }
    for bad in NOT_FINITE.into_iter().chain([-200.0, 1e30]) {
        refused("restitution", BodyBuilder::new().material(Material::new(bad, 0.5)));
        refused("friction", BodyBuilder::new().material(Material::new(0.5, bad)));
        refused("linear damping", BodyBuilder::new().damping(bad, 0.0));
        refused("angular damping", BodyBuilder::new().damping(0.0, bad));
        refused("gravity scale", BodyBuilder::new().gravity_scale(bad));
    }
}

#[test]
fn bad_shapes_compounds_and_movers_are_refused_by_name() {
    let refused = |cause, body: &BodyBuilder| {
        assert_refused(cause, |world| world.insert(BodyId(9), body, Motion::default()));
        assert_refused(cause, |world| world.redefine(BALL, body));
    };
    let part = Part::new(Shape::Sphere { radius: 0.5 }, Pose::IDENTITY, 1.0);
    refused("half extent", &block(v(1.0, 0.0, 1.0)));
    refused("half height", BodyBuilder::new().capsule(0.5, f32::NAN));
    refused("from 1 to 512", BodyBuilder::new().compound([]));
    refused("from 1 to 512", BodyBuilder::new().compound(std::iter::repeat(part)));
    refused("mass", BodyBuilder::new().compound([part, Part::new(part.shape, part.pose, -1.0)]));
    refused(
        "position",
        BodyBuilder::new().compound([Part::new(
            part.shape,
            Pose::at(Vec3::splat(f32::NAN)),
            part.mass,
        )]),
    );

    let (here, there) = (Pose::IDENTITY, Pose::at(Vec3::X * 100.0));
    for (cause, mover) in [
        ("1 to 32 legs", Mover::path(here)),
        ("1 to 32 legs", (0..33).fold(Mover::path(here), |path, _| path.wait(1))),
        ("back at its start", Mover::path(here).to(there, 60, Easing::Steady)),
        ("ticks", Mover::lift(here, Vec3::Y, 0, 10)),
        ("ticks", Mover::turntable(here, Vec3::Y, 3)),
        ("speed", Mover::lift(here, there.position, 1, 10)),
        ("rotation", Mover::flipper(here, Vec3::ZERO, 1.0, 5, 5)),
        ("position", Mover::crusher(here, Vec3::splat(f32::INFINITY), 5, 5, 5)),
    ] {
        refused(cause, cube().mover(&mover));
    }
}

#[test]
fn parts_fill_their_pool_and_are_given_back() {
    let mut world = World::new_with_parts(WorldConfig::new(), 4, 7).unwrap();
    let insert = |world: &mut World<'_>, id| world.insert(BodyId(id), &hammer(), Motion::default());
    [0, 1].into_iter().for_each(|id| insert(&mut world, id).unwrap());
    let (digest, bytes) = (world.digest(), saved(&world));
    assert_eq!(insert(&mut world, 2), Err(WorldError::PartsFull { needed: 9, capacity: 7 }));
    assert_eq!(world.digest(), digest);
    let refusal = World::new(WorldConfig::new(), 4).unwrap().restore(&bytes);
    assert_eq!(refusal, Err(WorldError::PartsFull { needed: 6, capacity: 0 }));

    let parts: Vec<_> = world.parts(BodyId(1)).unwrap().collect();
    world.redefine(BALL, BodyBuilder::new().compound([parts[1]])).unwrap();
    insert(&mut world, 2).unwrap();
    assert_eq!(world.parts(BodyId(1)).unwrap().collect::<Vec<_>>(), parts);
}

#[test]
fn a_bad_motion_or_push_is_refused_by_name() {
    let refused = |cause, motion| {
        assert_refused(cause, |world| world.insert(BodyId(9), &BodyBuilder::new(), motion));
        assert_refused(cause, |world| world.set_motion(BALL, motion));
        assert_refused(cause, |world| world.teleport(BALL, motion));
    };
    refused("bounds", Motion::at(Vec3::X * 2e4));
    refused("rotation", Motion::default().with_rotation(Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)));
    for bad in NOT_FINITE.map(|bad| v(0.0, bad, 0.0)) {
        refused("position", Motion::at(bad));
        refused("velocity", Motion::default().with_velocity(bad));
        refused("spin", Motion::default().with_spin(bad));
        refused("rotation", Motion::default().with_rotation(Quat::from_xyzw(0.0, bad.y, 0.0, 1.0)));
        assert_refused("force", |world| Ok(world.body_mut(BALL)?.apply_force(bad)?));
        assert_refused("torque", |world| Ok(world.body_mut(BALL)?.apply_torque(bad)?));
        assert_refused("impulse", |world| Ok(world.body_mut(BALL)?.apply_impulse(bad)?));
        assert_refused("point", |world| {
            Ok(world.body_mut(BALL)?.apply_impulse_at(Vec3::X, bad)?)
        });
    }
}

#[test]
fn stale_ids_full_worlds_and_short_buffers_are_refused() {
    assert_refused("no body 7", |world| world.remove(BodyId(7)));
    assert_refused("no body 7", |world| world.body_mut(BodyId(7)).map(drop));
    assert_refused("already a body 1", |world| {
        world.insert(BodyId(1), &BodyBuilder::new(), Motion::default())
    });
    let needed = stacked().saved_len();
    assert_eq!(
        stacked().save(&mut vec![0; needed - 1]),
        Err(WorldError::BufferTooShort { needed })
    );

    let mut tiny = World::new(WorldConfig::new(), 1).unwrap();
    tiny.insert(BodyId(5), &BodyBuilder::new(), Motion::default()).unwrap();
    let (digest, full) = (tiny.digest(), Err(WorldError::Full { capacity: 1 }));
    assert_eq!(tiny.insert(BALL, &BodyBuilder::new(), Motion::default()), full);
    assert_eq!(tiny.restore(&saved(&stacked())), full);
    assert_eq!(tiny.digest(), digest);
}

#[test]
fn bad_settings_are_refused_by_name() {
    let config = WorldConfig::new();
    for (cause, config) in [
        ("tick rate", config.with_tick_rate(0)),
        ("tick rate", config.with_tick_rate(241)),
        ("gravity", config.with_gravity(Vec3::splat(f32::NAN))),
        ("up", config.with_up(Vec3::ZERO)),
        ("bounds", config.with_bounds(Aabb::new(Vec3::X, Vec3::ZERO))),
        ("bounce threshold", config.with_bounce_threshold(-1.0)),
    ] {
        assert!(
            matches!(World::new(config, 1), Err(WorldError::Invalid(invalid)) if invalid.name() == cause)
        );
    }
    assert!(World::new(config, usize::MAX).unwrap_err().to_string().contains("capacity"));
}

#[test]
fn a_damaged_save_is_refused() {
    let good = saved(&stacked());
    let mut world = lone(&BodyBuilder::new(), Motion::default());
    let digest = world.digest();
    for index in 0..good.len() {
        let cut = world.restore(&good[..index]);
        assert!(matches!(cut, Err(WorldError::Format(FormatError::Truncated { .. }))), "{cut:?}");
        let mut flipped = good.clone();
        flipped[index] ^= 0x10;
        assert!(matches!(world.restore(&flipped), Err(WorldError::Format(_))));
    }
    assert!(world.restore(&[&good[..], &[0]].concat()).is_err());
    assert_eq!(world.digest(), digest);
}

#[test]
fn nonsense_with_a_right_checksum_is_refused_or_steps_safely() {
    [stacked(), assorted()].iter().for_each(|world| assert_nonsense_is_safe(&saved(world)));
}

fn find(bytes: &[u8], what: &[u8]) -> usize {
    bytes.windows(what.len()).position(|it| it == what).unwrap()
}

/// Renews the checksum of a saved world's bodies.
fn reseal(bytes: &mut [u8]) {
    let bodies = find(bytes, b"BODY");
    let (covered, checksum) = bytes[bodies..].split_last_chunk_mut().unwrap();
    *checksum = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI).checksum(covered).to_le_bytes();
}

fn assert_nonsense_is_safe(good: &[u8]) {
    let level = room(3.0, Material::DEFAULT);
    let bodies = find(good, b"BODY");
    let mut rng = Rng::new(61);
    for _ in 0..1500 {
        let (mut bytes, end) = (good.to_vec(), good.len() - 4);
        for _ in 0..=rng.below(3) {
            bytes[bodies + 8 + rng.below((end - bodies - 8) as u32) as usize] =
                rng.next_u64() as u8;
        }
        reseal(&mut bytes);
        let mut world = World::new_with_parts(WorldConfig::new(), 3, 16).unwrap();
        if world.restore(&bytes).is_ok() {
            run(&mut world, &level, 2);
            world.restore(&saved(&world)).unwrap();
        } else {
            assert!(world.is_empty());
        }
    }
}

/// Normals that came from such a rotation would be too far from unit length to be read back.
#[test]
fn a_saved_rotation_that_no_step_could_leave_is_refused() {
    let mut world = World::new(WorldConfig::new(), 1).unwrap();
    let turned = Motion::default().with_rotation(Quat::from_xyzw(0.0, 0.6, 0.0, 0.8));
    world.insert(BodyId(0), &BodyBuilder::new(), turned).unwrap();
    let original = saved(&world);
    let w = find(&original, &0.8_f32.to_le_bytes());

    // The squared lengths are 1 + 1.6e-5, 1 - 4.8e-4 and 1 + 3.2e-3.
    for (value, is_accepted) in [(0.80001_f32, true), (0.7997, false), (0.802, false)] {
        let mut bytes = original.clone();
        bytes[w..w + 4].copy_from_slice(&value.to_le_bytes());
        reseal(&mut bytes);
        assert_eq!(world.restore(&bytes).is_ok(), is_accepted, "{value}");
    }
}

/// Only a sleeper's mark of the level is saved, so a mover that kept one as it moved would hide it from a rollback.
#[test]
fn a_mover_that_is_loaded_with_a_sleepers_mark_rolls_back_exactly() {
    let lift = Mover::lift(Pose::at(Vec3::X * 1.375), Vec3::Y, 3, 3);
    let mut world = lone(cube().mover(&lift), Motion::default());
    world.step(&Level::empty());
    assert!(world.body(BodyId(0)).unwrap().is_asleep());
    let mut bytes = saved(&world);
    // The motion and two counters come before the mark.
    let mark = bytes.windows(8).rposition(|it| it == 1.375_f64.to_le_bytes()).unwrap() + 66;
    bytes[mark] = 1;
    reseal(&mut bytes);
    world.restore(&bytes).unwrap();
    for _ in 0..12 {
        let mut twin = restored(&world);
        [&mut world, &mut twin].into_iter().for_each(|it| it.step(&Level::empty()));
        assert_eq!(world.digest(), twin.digest());
    }
}

#[test]
fn the_parts_refuse_bad_input_by_name() {
    let (mass, still) = (MassProperties::sphere(1.0, 1.0).unwrap(), Motion::default());
    let name = |result: Result<Motion, backspin::InvalidValue>| result.unwrap_err().name();
    assert_eq!(name(integrate(&still, &mass, &Forces::NONE, 0.0)), "time step");
    assert_eq!(
        name(integrate(&still, &mass, &Forces::NONE.with_torque(Vec3::splat(f32::NAN)), DT)),
        "torque"
    );
    assert_eq!(name(predict(&still, &mass, &Forces::NONE, DT, u32::MAX)), "ticks");
    let no_normal = Contact::new(Vec3::ZERO, Vec3::ZERO, Material::DEFAULT);
    assert_eq!(
        resolve_static_contact(&mut { still }, &mass, &no_normal).unwrap_err().name(),
        "contact normal"
    );

    let indefinite = Mat3::from_cols(v(1.0, 2.0, 0.0), v(2.0, 1.0, 0.0), Vec3::Z);
    let lopsided = Mat3::from_cols(v(1.0, 0.5, 0.0), Vec3::Y, Vec3::Z);
    for inertia in [Mat3::ZERO, indefinite, lopsided, Mat3::IDENTITY * f32::NAN] {
        assert_eq!(MassProperties::new(1.0, Vec3::ZERO, inertia).unwrap_err().name(), "inertia");
    }
}

fn assert_one_falls_out_alone(ticks: u32) {
    let ledge = Level::new(&[cuboid(Vec3::Y * -1.0, Vec3::splat(1.0))]).unwrap();
    let bouncing = Motion::at(Vec3::Y * 2.0);
    let mut alone = lone(&ball(0.5, ELASTIC), bouncing);
    let mut both =
        world_of(WorldConfig::new(), &ball(0.5, ELASTIC), &[bouncing, Motion::at(Vec3::X * 5.0)]);
    let mut reports = 0;
    for _ in 0..ticks {
        alone.step(&ledge);
        both.step(&ledge);
        reports += both.events().filter(|event| event.kind == EventKind::OutOfBounds).count();
    }
    assert_eq!((reports, motion(&both, 0)), (1, motion(&alone, 0)));
    assert_near(motion(&both, 1).position.y, -1e4, 10.0);

    both.teleport(BodyId(1), Motion::at(Vec3::X * 5.0)).unwrap();
    both.step(&ledge);
    assert_near(motion(&both, 1).velocity.y, -G * DT, 1e-6);
}

#[test]
fn a_body_that_falls_out_is_reported_once_and_affects_no_other() {
    assert_one_falls_out_alone(4000);
}

#[test]
#[ignore = "slow: run in release"]
fn a_body_that_falls_for_a_million_ticks_is_reported_once() {
    assert_one_falls_out_alone(1_000_000);
}

#[test]
fn the_greatest_finite_pushes_are_limited_for_any_size_and_mass() {
    let mut rng = Rng::new(62);
    for (radius, mass) in [(0.01, 1e-4), (0.01, 1e9), (0.5, 1.0), (900.0, 1e-4), (900.0, 1e9)] {
        let level = room(radius * 4.0, Material::new(1.0, 100.0));
        let far = Motion::at(Vec3::splat(9000.0));
        let mut world = world_of(
            weightless(),
            ball(0.5, ICE).layers(backspin::geometry::Layers::new(1, 0)),
            &[far],
        );
        world
            .insert(
                BodyId(1),
                ball(radius, Material::new(1.0, 100.0)).mass(mass),
                Motion::at(Vec3::Y * radius),
            )
            .unwrap();
        for _ in 0..50 {
            let mut body = world.body_mut(BodyId(1)).unwrap();
            for _ in 0..3 {
                body.apply_force(rng.direction() * 1e38).unwrap();
                body.apply_torque(rng.direction() * 3e38).unwrap();
                body.apply_impulse_at(rng.direction() * 1e38, Vec3::splat(1e6)).unwrap();
            }
            world.step(&level);
            // Restoring checks that every value is finite and in range.
            world.restore(&saved(&world)).unwrap();
        }
        assert_eq!(motion(&world, 0), far);
        assert!(motion(&world, 1).position.distance(Vec3::Y * radius * 4.0) < 7.0 * radius);
    }
}
