//! Ships that lose pieces, and ships of the greatest size.

use backspin::dynamics::Motion;
use backspin::flight::{FlightInput, Module};
use backspin::math::{Quat, Vec3};
use backspin::net::*;
use backspin::world::{Body, World};
use glam::{DMat3, DQuat, DVec3};

use crate::battle::*;
use crate::rig::round_trip;

/// The mass, momentum and angular momentum about the origin of some blocks of a body.
fn totals<'m>(body: &Body, blocks: impl Iterator<Item = &'m Module>) -> (f64, DVec3, DVec3) {
    let wide = |vector: Vec3| DVec3::from(vector.to_array().map(f64::from));
    let rotation =
        DMat3::from_quat(DQuat::from_array(body.pose().rotation.to_array().map(f64::from)));
    blocks.fold(Default::default(), |(masses, momenta, angular), block| {
        let place =
            DVec3::from(body.position().to_array()) + rotation * wide(block.pose().position);
        let mass = f64::from(block.mass());
        let momentum = mass * wide(body.velocity_at(body.pose().to_world(block.pose().position)));
        // A unit cube's moment of inertia is a sixth of its mass.
        (
            masses + mass,
            momenta + momentum,
            angular + place.cross(momentum) + mass / 6.0 * wide(body.spin()),
        )
    })
}

#[test]
fn a_severed_wing_is_a_body_on_that_tick_on_the_client_too_and_takes_its_share_of_the_momenta() {
    let mut rig = space(Capacity::new());
    let tumbling = Motion::default()
        .with_velocity(Vec3::new(3.0, -1.0, 2.0))
        .with_spin(Vec3::new(0.4, 1.1, -0.7));
    let (ship, modules) = (rig.join(round_trip(400), fighter(), tumbling), fighter_modules());
    rig.run(2.0, at_ease);
    let before = totals(rig.client().world().body(ship).unwrap(), modules.iter());
    rig.run_frame(|_, _| Input { jettison: 2, ..Input::default() });
    let (tick, wing) = (rig.client().tick(), rig.client().state(ship).unwrap().last_child.unwrap());
    let check = |world: &World| {
        let [hull, piece] = [ship, wing].map(|id| world.body(id).unwrap());
        assert_eq!([hull, piece].map(|it| it.mass_properties().mass()), [510.0, 50.0]);
        let (kept, lost) = (totals(hull, modules[..2].iter()), totals(piece, modules[2..].iter()));
        assert!((kept.1 + lost.1).distance(before.1) < 1e-5 * before.1.length());
        assert!((kept.2 + lost.2).distance(before.2) < 1e-3 * before.2.length());
    };
    check(rig.client().world());
    assert!(rig.drawn(wing).unwrap().position.distance(rig.drawn(ship).unwrap().position) < 0.01);
    assert_eq!(rig.client().kind(wing), Some(&fighter()));
    while rig.server.tick() != tick {
        rig.run_frame(at_ease);
    }
    check(rig.server.world());
    rig.run(1.0, at_ease);
    assert_eq!(rig.stats().corrections, 0);
    assert_replays(&mut rig);
}

#[test]
fn a_shot_severs_the_wing_that_it_hits_in_the_tick_of_the_hit() {
    let mut rig = space(Capacity::new());
    let cruising = |place| Motion::at(place).with_velocity(Vec3::Z * 300.0);
    rig.join(round_trip(400), fighter(), cruising(Vec3::X * 2.0));
    let target = rig.spawn(fighter(), cruising(Vec3::Z * 100.0));
    rig.run(2.0, at_ease);
    rig.run_frame(|_, _| Input::firing(true));
    while rig.players[0].events.is_empty() {
        rig.run_frame(at_ease);
    }
    let (client, tick) = (rig.client(), rig.client().tick());
    let wing = client.state(target).unwrap().last_child.unwrap();
    assert_eq!(rig.players[0].events[0].tick, tick);
    assert_eq!(client.state(wing).unwrap().attached.select(&fighter_modules()).count(), 2);
    let [hull, piece] = [target, wing].map(|id| client.world().body(id).unwrap());
    // The shot of 10 g has lost 1.2 times its 900 m/s, less what the ship's recoil spared it.
    let gained = 510.0 * (hull.velocity().z - 300.0) + 50.0 * (piece.velocity().z - 300.0);
    assert!((gained - 10.8).abs() < 0.05, "{gained}");
    // It is drawn where it was on the ship, which has flown 5 m in that tick.
    assert!(rig.drawn(wing).unwrap().position.distance(rig.drawn(target).unwrap().position) < 1e-3);
    rig.run(1.0, at_ease);
    assert!(rig.truth[&tick].contains_key(&wing) && rig.stats().corrections == 0);
}

#[test]
fn ships_of_512_modules_fly_collide_replicate_and_record() {
    let mut rig = space(Capacity::new());
    let mut other = freighter_modules(512);
    other[511] = block(7.0, 7.0, -7.0, 99.0);
    let kinds = [freighter_modules(512), other].map(Kind::Ship);
    let back =
        Motion::at(Vec3::new(7.0, 0.0, 6.0)).with_rotation(Quat::from_scaled_axis(Vec3::Y * 3.1));
    let ships = [0, 1]
        .map(|it| rig.join(round_trip(200), kinds[it].clone(), [Motion::default(), back][it]));
    while rig.players.iter().any(|player| player.client.world().len() < 2) {
        rig.run_frame(at_ease);
        assert!(rig.server.tick().0 < 360);
    }
    let ahead = Input { flight: FlightInput::default().with_stick(Vec3::Z), ..Input::default() };
    rig.run(1.5, |_, _| ahead);
    assert!(rig.true_events.iter().any(|event| event.other.is_some()));
    rig.run(0.5, at_ease);
    rig.assert_predictions_come_true(at_ease);
    for (id, kind) in ships.into_iter().zip(&kinds) {
        assert_eq!(rig.client().kind(id), Some(kind));
        assert_eq!(rig.client().world().parts(id).unwrap().count(), 512);
    }
    assert_replays(&mut rig);
}

#[test]
fn a_ship_of_513_modules_is_refused_by_name() {
    let mut server = space(Capacity::new()).server;
    let refusal =
        server.spawn(Kind::Ship(freighter_modules(513)), State::default(), Motion::default());
    assert!(refusal.unwrap_err().to_string().contains("512") && server.world().is_empty());
}

#[test]
fn long_kinds_do_not_hold_up_the_confirmed_world_on_a_lossy_link() {
    let mut rig = space(Capacity::new().with_parts(8192));
    (0..3).for_each(|it| {
        _ = rig.join(
            round_trip(400).with_loss(0.15),
            fighter(),
            Motion::at(Vec3::Y * 9.0 * it as f32),
        )
    });
    rig.run(2.0, at_ease);
    for count in 509..=512 {
        let place = Vec3::X * 20.0 * (count - 507) as f32;
        rig.spawn(Kind::Ship(freighter_modules(count)), Motion::at(place));
    }
    let mut longest = 0;
    for _ in 0..900 {
        rig.run_frame(|_, _| Input::firing(true));
        let lags = rig.players.iter().map(|it| rig.server.tick().since(it.client.confirmed_tick()));
        longest = lags.fold(longest, i32::max);
    }
    // Half a round trip, and two more for a piece whose repair is lost too.
    assert!(longest < 12 + 2 * 24 + 12, "{longest}");
}

#[test]
fn shots_enter_a_view_while_a_long_kind_is_on_its_way() {
    let mut rig = space(Capacity::new());
    rig.join(round_trip(100), fighter(), Motion::default());
    rig.run(1.0, at_ease);
    let giant = rig.spawn(Kind::Ship(freighter_modules(512)), Motion::at(Vec3::X * 50.0));
    rig.run(0.2, at_ease);
    let shot = rig.spawn(Kind::Shot, Motion::at(Vec3::X * 500.0));
    rig.run(0.3, at_ease);
    assert_eq!([shot, giant].map(|id| rig.drawn(id).is_some()), [true, false]);
    rig.run(3.0, at_ease);
    assert!(rig.drawn(giant).is_some());
}
