//! Bodies that are given another kind.

use std::collections::BTreeMap;

use backspin::dynamics::Motion;
use backspin::geometry::Level;
use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::WorldConfig;

use crate::battle::*;
use crate::rig::{Rig, bad_link, round_trip};

/// The fighter, with so many more blocks behind it.
fn extended(count: usize) -> Kind {
    let behind = (0..count).map(|it| block((it % 4) as f32, 0.0, -1.0 - (it / 4) as f32, 0.1));
    Kind::Ship(fighter_modules().into_iter().chain(behind).collect())
}

#[test]
fn a_refitted_ship_keeps_its_id_and_pilot_and_is_drawn_in_every_frame() {
    for (added, link) in [(2, round_trip(400)), (100, round_trip(400)), (500, bad_link())] {
        let mut rig = space(Capacity::new());
        let cruising = |x| Motion::at(Vec3::X * x).with_velocity(Vec3::Z * 300.0);
        let ship = rig.join(link, fighter(), cruising(0.0).with_spin(Vec3::Z * 0.3));
        let escort = rig.join(link, fighter(), cruising(20.0));
        rig.client_capacity = Capacity::new().with_predicted(1);
        rig.join(link, fighter(), cruising(40.0));
        rig.run(2.0, at_ease);
        rig.players
            .iter_mut()
            .for_each(|player| while player.client.poll_view_event().is_some() {});

        let tip = |server: &Server<Battle>| {
            let body = server.world().body(ship).unwrap();
            let place = body.pose().to_world(Vec3::X * 3.0);
            (place, body.velocity_at(place))
        };
        let (before, new) = (tip(&rig.server), State { coins: 7, ..State::default() });
        rig.server.set_kind(ship, extended(added), new.clone()).unwrap();
        assert!(tip(&rig.server).0 == before.0 && tip(&rig.server).1.distance(before.1) < 1e-4);
        assert_eq!(rig.server.world().parts(ship).unwrap().count(), 4 + added);

        let mut is_refitted = [false; 3];
        for _ in 0..420 {
            rig.run_frame(at_ease);
            for (index, player) in rig.players.iter_mut().enumerate() {
                while let Some(event) = player.client.poll_view_event() {
                    assert!(event == ViewEvent::Refitted(ship) && !is_refitted[index], "{event:?}");
                    is_refitted[index] = true;
                }
                // A kind and a state are only ever given together with each other.
                let expected =
                    if is_refitted[index] { (&extended(added), 7) } else { (&fighter(), 0) };
                assert!(
                    (player.client.kind(ship).unwrap(), player.client.state(ship).unwrap().coins)
                        == expected
                );
                assert!(player.known_bodies().contains(&ship));
            }
            assert_eq!(rig.client().body(), Some(ship));
            let gap = rig.drawn(escort).unwrap().position - rig.drawn(ship).unwrap().position;
            assert!(gap.z.abs() < 0.05, "{gap:?}");
        }
        assert_eq!(is_refitted, [true; 3]);
        rig.run(0.5, |player, _| Input::firing(player == 0));
        assert!(rig.state(ship).spawned > 0);
        rig.run(1.5, at_ease);
        rig.assert_predictions_come_true(at_ease);
        assert_eq!(assert_replays(&mut rig).kind(ship), Some(&extended(added)));
    }
}

#[test]
fn a_client_with_no_slot_for_a_second_kind_gets_the_refitted_body_anew() {
    let mut rig = space(Capacity::new());
    rig.client_capacity = Capacity::new().with_kinds(4);
    let ship = rig.join(round_trip(100), fighter(), Motion::default());
    rig.run(1.0, at_ease);
    rig.server.set_kind(ship, extended(1), State::default()).unwrap();
    rig.run(1.0, at_ease);
    assert_eq!((rig.client().body(), rig.client().kind(ship)), (Some(ship), Some(&extended(1))));
}

#[test]
fn a_refit_that_is_refused_changes_nothing() {
    let mut rig = space(Capacity::new().with_parts(30));
    let ship = rig.spawn(fighter(), Motion::default());
    rig.server.set_input(ship, Input::firing(true)).unwrap();
    rig.run(0.05, at_ease);
    let (digest, shot) = (rig.server.digest(), rig.state(ship).last_child.unwrap());
    for (id, kind, name) in [
        (ship, extended(7), "33 part slots"),
        (ship, Kind::Ship(vec![]), "parts"),
        (shot, Kind::Mine, "host's"),
    ] {
        let refusal = rig.server.set_kind(id, kind, State::default()).unwrap_err().to_string();
        assert!(refusal.contains(name), "{refusal}");
    }
    assert_eq!((rig.server.digest(), rig.server.kind(ship)), (digest, Some(&fighter())));
    rig.server.set_kind(ship, extended(6), State::default()).unwrap();
    assert_replays(&mut rig);
}

#[test]
fn a_new_kind_arrives_while_the_states_of_the_refitted_ship_fill_the_line() {
    let world = WorldConfig::new().with_gravity(Vec3::ZERO);
    let config = ServerConfig::new().with_world(world).with_budget(16);
    let mut rig = Rig::<Battle>::of(config, Capacity::new());
    (rig.level, rig.client_config) = (Level::empty(), ClientConfig::new().with_world(world));
    let tumbling = Motion::default().with_velocity(Vec3::splat(3.0)).with_spin(Vec3::splat(0.3));
    let ship = rig.join(round_trip(100), fighter(), tumbling);
    rig.run(3.0, at_ease);
    rig.server.set_kind(ship, extended(20), State::default()).unwrap();
    rig.run(6.0, at_ease);
    assert!(rig.client().kind(ship) == Some(&extended(20)));
}

#[test]
fn a_new_kind_is_not_starved_behind_endless_corrections_on_a_small_budget() {
    for is_own in [false, true] {
        let world = WorldConfig::new().with_gravity(Vec3::ZERO);
        let config = ServerConfig::new().with_world(world).with_budget(16).with_snapshot_rate(60);
        let mut rig = Rig::<Battle>::of(config, Capacity::new());
        (rig.level, rig.client_config) = (Level::empty(), ClientConfig::new().with_world(world));
        let start =
            |place: usize| Motion::at(Vec3::Y * 3.0 * place as f32).with_spin(Vec3::splat(0.3));
        let mut ships = vec![rig.join(round_trip(100), fighter(), start(0))];
        ships.extend((1..4).map(|place| rig.spawn(fighter(), start(place))));
        let far = rig.spawn(fighter(), Motion::at(Vec3::X * 60.0));
        let refitted = if is_own { ships[0] } else { far };
        rig.run(5.0, at_ease);
        for tick in 0..1200 {
            if tick == 60 {
                rig.server.set_kind(refitted, extended(20), State::default()).unwrap();
            }
            let drift = Vec3::splat(0.01 * (tick % 7) as f32);
            for (place, &ship) in ships.iter().enumerate() {
                rig.server.set_motion(ship, start(place).with_velocity(drift)).unwrap();
            }
            rig.run(1.0 / 60.0, at_ease);
        }
        assert!(rig.client().kind(refitted) == Some(&extended(20)), "its own: {is_own}");
    }
}

#[test]
fn the_host_is_told_when_a_predicted_piece_turns_out_to_be_of_a_refitted_ship() {
    for frames_to_refit in 0..14 {
        let mut rig = space(Capacity::new());
        let ship = rig.join(round_trip(400), fighter(), Motion::default());
        rig.run(2.0, at_ease);
        let mut models = BTreeMap::new();
        for frame in 0..150 {
            if frame == frames_to_refit {
                rig.server.set_kind(ship, extended(2), State::default()).unwrap();
            }
            rig.run_frame(|_, _| Input { jettison: u16::from(frame < 2), ..Input::default() });
            let client = &mut rig.players[0].client;
            while let Some(event) = client.poll_view_event() {
                match event {
                    ViewEvent::Entered(id) | ViewEvent::Refitted(id) => {
                        models.insert(id, client.kind(id).unwrap().clone())
                    }
                    ViewEvent::Left(id) => models.remove(&id),
                    _ => panic!("{event:?}"),
                };
            }
            assert!(
                models.iter().all(|(&id, kind)| client.kind(id) == Some(kind)),
                "frame {frame}"
            );
        }
        assert!(
            models.len() > 1 && models.iter().all(|(&id, kind)| rig.server.kind(id) == Some(kind))
        );
    }
}
