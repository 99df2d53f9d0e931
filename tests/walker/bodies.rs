//! Crates, crushers, zones, other walkers, planets and ships.

use backspin::control::{WalkerController, WalkerInput, WalkerState};
use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Vec3};
use backspin::world::{Anchor, BodyBuilder, BodyId, EventKind, Joint, Mover, World, WorldConfig};

use crate::yard::*;

#[test]
fn two_walkers_who_meet_in_the_air_keep_their_momentum() {
    let mut world = World::new(WorldConfig::new(), 2).unwrap();
    let mut walkers = [(60.0, 1.0), (120.0, -1.0)]
        .map(|(mass, side)| (DEFAULTS.with_mass(mass), WalkerState::default(), side));
    for (id, (walker, state, side)) in (0..).map(BodyId).zip(&walkers) {
        let start = Motion::at(v(-side, 20.0, 0.0)).with_velocity(Vec3::X * 5.0 * *side);
        world.insert(id, walker.body(state, &mut BodyBuilder::new()), start).unwrap();
    }
    for _ in 0..30 {
        for (id, (walker, state, _)) in (0..).map(BodyId).zip(&mut walkers) {
            walker
                .drive(&mut world.view(id, &flat(), walker.reach()).unwrap(), state, STAND)
                .unwrap();
        }
        world.step(&flat());
    }
    world.bodies().for_each(|body| assert_near(body.velocity().x, (300.0 - 600.0) / 180.0, 0.01));
}

#[test]
fn it_pushes_a_light_crate_but_not_a_heavy_one_and_stands_on_either() {
    for (mass, goes) in [(40.0, true), (2000.0, false)] {
        let mut builder = BodyBuilder::new();
        let body = builder.cuboid(v(0.6, 0.4, 0.6)).mass(mass);
        let mut yard = Yard::new(flat(), Vec3::ZERO);
        let id = yard.add(body, Motion::at(v(0.0, 0.4, 1.5)));
        yard.run(3.0, RUN);
        let moved = yard.world.body(id).unwrap().position().z - 1.5;
        assert!(if goes { moved > 8.0 } else { moved < 0.01 }, "{mass} kg: {moved} m");

        let mut yard = Yard::new(flat(), v(0.2, 1.2, 0.0));
        yard.add(body, Motion::at(Vec3::Y * 0.4));
        yard.run(1.0, STAND);
        yard.assert_settled(STAND, "a crate");
        assert_close(yard.position(), v(0.2, 0.8 + WAIST, 0.0), 5e-3);
    }
}

#[test]
fn a_boost_fires_once_and_a_crusher_does_not_push_it_through_the_floor() {
    let tile = Piece::zone(
        Shape::Cuboid { half_extents: v(5.0, 0.05, 0.5) },
        Pose::at(Vec3::Z * 3.0),
        ZoneEffect::Boost(Vec3::Y * 8.0),
    );
    let (mut yard, mut highest) =
        (Yard::new(Level::new(&[floor(), tile]).unwrap(), Vec3::ZERO), 0.0_f32);
    yard.watch(3.0, RUN, |yard| highest = highest.max(yard.position().y - WAIST));
    assert_near(highest, 64.0 / (2.0 * G), 0.1);
    assert_eq!(yard.events.iter().filter(|&&kind| kind == EventKind::Entered(1)).count(), 1);

    let mut yard = Yard::new(flat(), Vec3::ZERO);
    let path = Mover::crusher(Pose::at(Vec3::Y * 4.0), Vec3::Y * -3.4, 20, 30, 60);
    let id = yard.add(BodyBuilder::new().cuboid(v(2.0, 0.5, 2.0)).mover(&path), Motion::default());
    yard.world.body_mut(id).unwrap().trigger();
    yard.watch(3.0, STAND, |yard| assert!(yard.position().y > RADIUS));
    assert!(yard.events.contains(&EventKind::Crushed));
}

#[test]
fn it_walks_round_a_small_planet() {
    let planet = Piece::solid(Shape::Sphere { radius: 8.0 }, Pose::IDENTITY);
    let mut yard = Yard::new(Level::new(&[planet]).unwrap(), Vec3::Y * 8.0);
    let (mut turned, mut last) = (0.0, Vec3::Y);
    for _ in 0..720 {
        yard.world.body_mut(WALKER).unwrap().set_gravity(last * -G).unwrap();
        yard.tick(WalkerInput::tilted(0.0, 1.0));
        let up = yard.position().normalize_or(last);
        (turned, last) = (turned + up.distance(last), up);
        assert!(yard.state.is_grounded() && yard.position().x.abs() < 0.01);
        assert_close(yard.body().pose().rotation * Vec3::Y, up, 0.03);
        assert_near(yard.position().length(), 8.0 + WAIST, 0.01);
    }
    // It is the middle of its foot that goes at its speed.
    assert_near(turned, 5.0 * 11.9 / (8.0 + RADIUS), 0.1);
}

#[test]
fn it_keeps_its_place_on_the_deck_of_a_ship_that_speeds_up_and_turns() {
    let space = WorldConfig::new().with_gravity(Vec3::ZERO);
    let mut yard = Yard::with(space, Level::empty(), Motion::at(v(2.0, WAIST, 3.0)));
    let ship = yard
        .add(BodyBuilder::new().cuboid(v(6.0, 0.5, 12.0)).mass(5e4), Motion::at(Vec3::Y * -0.5));
    let mut fly = |input, tick: u32| {
        let deck = yard.world.body(ship).unwrap().pose();
        let mut body = yard.world.body_mut(ship).unwrap();
        body.apply_force(deck.rotation * Vec3::Z * 5e4 * if tick % 300 < 200 { 6.0 } else { -4.0 })
            .unwrap();
        body.add_spin(v(0.1, 0.2, 0.15) * DT * f32::from(tick < 120)).unwrap();
        yard.world.body_mut(WALKER).unwrap().set_gravity(deck.rotation * Vec3::Y * -G).unwrap();
        yard.tick(input);
        assert!(yard.state.is_grounded(), "tick {tick}");
        yard.world.body(ship).unwrap().pose().to_local(yard.body().position())
    };
    (0..900).for_each(|tick| assert_close(fly(STAND, tick), v(2.0, 0.5 + WAIST, 3.0), 0.03));
    let end = (900..960).map(|tick| fly(WalkerInput::tilted(0.0, -1.0), tick)).last().unwrap();
    assert_close(end, v(2.0, 0.5 + WAIST, 3.0 - 4.5), 0.3);
}

#[test]
fn a_bad_setting_is_named_and_changes_nothing() {
    let mut yard = Yard::new(flat(), Vec3::ZERO);
    let before = yard.world.digest();
    let cases: [(WalkerController, _); 4] = [
        (DEFAULTS.with_top_speed(f32::NAN), "top speed"),
        (DEFAULTS.with_braking(-1.0), "braking"),
        (DEFAULTS.with_crouch_height(f32::INFINITY), "crouch height"),
        (DEFAULTS.with_height(30.0), "reach"),
    ];
    for (walker, name) in cases {
        let mut view = yard.world.view(WALKER, &yard.level, DEFAULTS.reach()).unwrap();
        assert_eq!(walker.drive(&mut view, &mut yard.state, RUN).unwrap_err().name(), name);
    }
    assert_eq!((yard.world.digest(), yard.state), (before, WalkerState::default()));
}

#[test]
fn it_stands_up_under_a_load_that_it_is_joined_to() {
    let mut yard = Yard::new(flat(), Vec3::ZERO);
    let grip = Joint::weld(Pose::IDENTITY, Anchor::Body(WALKER, Pose::at(Vec3::Y * 1.3)));
    yard.add(
        BodyBuilder::new().cylinder(0.3, 0.35).mass(10.0).joint(grip),
        Motion::at(Vec3::Y * (WAIST + 1.3)),
    );
    yard.run(1.0, CROUCH);
    assert_near(yard.position().y, 0.55, 2e-3);
    yard.run(1.0, STAND);
    assert_near(yard.position().y, WAIST, 2e-3);
}

#[test]
fn it_climbs_a_kerb_with_a_load_in_its_arms_or_in_tow() {
    let (hands, sled) = (v(0.0, 1.3, 0.0), v(0.0, 0.1 - WAIST, -3.0));
    let carried = Joint::weld(Pose::IDENTITY, Anchor::Body(WALKER, Pose::at(hands)));
    let towed = Joint::distance(Pose::IDENTITY, Anchor::Body(WALKER, Pose::IDENTITY), 0.0, 3.2);
    for (joint, place) in [(carried, hands), (towed, sled)] {
        let kerb = block(v(0.0, 0.14, 12.0), v(5.0, 0.14, 10.0));
        let mut yard = Yard::new(Level::new(&[floor(), kerb]).unwrap(), Vec3::ZERO);
        yard.add(
            BodyBuilder::new().cuboid(v(0.3, 0.1, 0.3)).mass(30.0).joint(joint),
            Motion::at(place + Vec3::Y * WAIST),
        );
        yard.watch(0.9, RUN, |yard| assert!(yard.state.is_grounded(), "{:?}", yard.position()));
        assert!(yard.position().z > 3.0, "{:?}", yard.position());
        assert_near(yard.position().y, WAIST + 0.28, 3e-3);
    }
}
