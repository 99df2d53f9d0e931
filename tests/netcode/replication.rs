//! Which bodies reach a client, and at what cost.

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::math::{Rng, Vec3};
use backspin::net::{Capacity, ClientError, Relevance, ServerConfig};
use backspin::world::BodyId;

use crate::marbles::{Form, Input, Kind};
use crate::rig::*;

fn ids(rig: &Rig) -> Vec<BodyId> {
    rig.server.world().bodies().map(|body| body.id()).collect()
}

fn laden(seed: u64, len: usize) -> Kind {
    let mut dice = Rng::new(seed);
    Kind { cargo: (0..len).map(|_| dice.next_u64() as u8).collect(), ..Kind::default() }
}

/// One whose clients predict 24 bodies at most.
fn modest() -> Rig {
    Rig { client_capacity: Capacity::new().with_predicted(24), ..Rig::new() }
}

/// Ten rows of ten balls, with ball 55 at the origin.
fn spawn_grid(rig: &mut Rig, spacing: f32, mut velocity: impl FnMut() -> Vec3) {
    for cell in 0..100 {
        let [x, z] = [cell % 10, cell / 10].map(|step| (step - 5) as f32 * spacing);
        rig.spawn(Kind::bouncy(), on_floor(x, z).with_velocity(velocity()));
    }
}

#[test]
fn long_kinds_arrive_whole_under_loss_and_before_their_bodies_are_predicted() {
    let mut rig = Rig::new();
    let kinds = [laden(1, 7980), laden(2, 3000), laden(3, 1200), laden(4, 7980)];
    rig.join(bad_link().with_loss(0.2), kinds[0].clone(), on_floor(0.0, 0.0));
    for (kind, x) in kinds[1..].iter().zip([2.0, 4.0, 6.0]) {
        rig.spawn(kind.clone(), on_floor(x, 0.0));
    }
    for _ in 0..360 {
        rig.run_frame(idle);
        for body in rig.client().world().bodies() {
            assert_eq!(rig.client().kind(body.id()), Some(&kinds[body.id().0 as usize]));
        }
    }
    assert_eq!(rig.client().world().len(), 4);
    assert_eq!((rig.stats().corrections, rig.players[0].down.overflowed()), (0, 0));
}

#[test]
fn an_equal_kind_is_sent_once() {
    let mut rig = Rig::new();
    rig.join(round_trip(0), laden(1, 5000), on_floor(0.0, 0.0));
    rig.run(1.0, idle);
    let before = rig.stats().bytes_received;
    let twin = rig.spawn(laden(1, 5000), on_floor(3.0, 0.0));
    rig.run(1.0, idle);
    assert_eq!(rig.client().kind(twin), Some(&laden(1, 5000)));
    assert!(rig.stats().bytes_received - before < 2500);
}

#[test]
fn churn_never_mixes_bodies_and_leaves_no_ghost() {
    // So few slots for kinds that they are reused all the time.
    let mut rig = Rig::with(ServerConfig::new(), Capacity::new().with_kinds(4).with_bodies(4));
    rig.join(bad_link().with_loss(0.2), Kind::default(), on_floor(0.0, 0.0));
    let place = |id: u32| on_floor(if id.is_multiple_of(2) { 25.0 } else { -25.0 }, 0.0);
    let mut last = rig.spawn(laden(1, 20), place(1));
    let mut sightings = 0;
    for next in 2..300 {
        rig.server.despawn(last).unwrap();
        last = rig.spawn(laden(next.into(), 20), place(next));
        for _ in 0..1 + next % 4 {
            rig.run_frame(idle);
            for (id, pose) in rig.client().poses(rig.client_time()).filter(|(id, _)| id.0 > 0) {
                assert_eq!(pose.position.x, place(id.0).position.x);
                assert_eq!(rig.client().kind(id), Some(&laden(id.0.into(), 20)));
                sightings += 1;
            }
        }
    }
    rig.run(1.5, idle);
    assert!(sightings > 100);
    assert_eq!(rig.players[0].known_bodies(), ids(&rig));
    assert_eq!(rig.stats().corrections, 0);
}

#[test]
fn a_still_crowd_too_large_to_predict_causes_no_correction_and_is_all_seen() {
    // At the closer spacing the balls are 5 cm apart, and the predicted set is cut through them.
    for spacing in [1.05, 3.0] {
        let mut rig = modest();
        spawn_grid(&mut rig, spacing, || Vec3::ZERO);
        let peer = rig.watch(bad_link());
        rig.server.assign(peer, Some(BodyId(55))).unwrap();
        rig.run(3.0, idle);

        assert_eq!(rig.client().world().len(), 24);
        assert!(rig.stats().approvals > 50 && rig.stats().corrections == 0, "{:?}", rig.stats());
        assert_eq!(rig.players[0].known_bodies(), ids(&rig));
        for (id, pose) in rig.client().poses(rig.client_time()) {
            let error = pose.position - rig.server.world().body(id).unwrap().position();
            assert!(error.abs().max_element() <= 1e-3, "body {id} is {error:?} out");
        }
    }
}

#[test]
#[ignore = "slow: run in release"]
fn a_rolling_crowd_too_large_for_a_datagram_causes_no_correction() {
    let mut rig = Rig::new();
    let mut dice = Rng::new(3);
    rig.level = room(21.0);
    spawn_grid(&mut rig, 4.0, || Vec3::new(dice.range(-6.0, 6.0), 0.0, dice.range(-6.0, 6.0)));
    for id in [11, 55, 87].map(BodyId) {
        let peer = rig.watch(round_trip(300).with_jitter(ms(15)).with_loss(0.05));
        rig.server.assign(peer, Some(id)).unwrap();
    }
    rig.run(6.0, idle);
    assert!(ids(&rig).iter().map(|&id| rig.state(id).hits).sum::<u32>() > 200);
    for stats in rig.players.iter().map(|player| player.client.stats()) {
        assert!(stats.approvals > 130 && stats.corrections == 0, "{stats:?}");
    }
}

#[test]
fn a_player_does_not_pass_into_a_crowd_too_large_to_predict() {
    let mut rig = modest();
    spawn_grid(&mut rig, 1.05, || Vec3::ZERO);
    let rolling = on_floor(-20.0, 0.0).with_velocity(Vec3::X * 8.0).with_spin(Vec3::Z * -16.0);
    let own = rig.join(round_trip(400), Kind::bouncy(), rolling);
    // The first ball in its way is at x = -5.25, and the server has not got there yet.
    while rig.client().state(own).is_none_or(|state| state.hits == 0) {
        assert!(rig.server.world().body(own).unwrap().position().x < -7.0);
        rig.run_frame(idle);
    }
    assert!(rig.client().world().body(own).unwrap().position().x < -6.1);
    assert_eq!(rig.stats().corrections, 0);
}

#[test]
fn a_heap_too_large_to_predict_is_cut_around_the_player() {
    let mut rig = modest();
    rig.level = room(2.2);
    for cell in 0..48u8 {
        let place = [cell % 4, cell / 16, cell / 4 % 4].map(f32::from);
        let place = Vec3::from(place) * 1.05 + Vec3::new(-1.6, 0.5, -1.6);
        rig.spawn(Kind::default(), Motion::at(place + Rng::new(cell.into()).direction() * 0.02));
    }
    let (peer, own) = (rig.watch(round_trip(50)), BodyId(5));
    rig.server.assign(peer, Some(own)).unwrap();
    rig.run(0.3, restless);
    for _ in 0..60 {
        rig.run_frame(restless);
        let predicted = rig.client().world().len();
        assert!(rig.client().body() == Some(own) && (4..=24).contains(&predicted), "{predicted}");
    }
    assert_eq!(rig.players[0].known_bodies(), ids(&rig));
    assert!(rig.stats().corrections > 0 && rig.stats().snapshots > 35);
}

#[test]
fn a_small_client_knows_the_nearest_bodies_as_it_travels() {
    let mut rig = Rig::new();
    rig.client_capacity = Capacity::new().with_visible(4);
    let own = rig.join(round_trip(100), Kind::default(), on_floor(-25.0, 0.0));
    let posts: Vec<_> =
        (-5..=5).map(|step| rig.spawn(Kind::default(), on_floor(step as f32 * 5.0, 2.0))).collect();
    rig.run(0.5, idle);
    assert_eq!(rig.players[0].known_bodies(), [&[own], &posts[..3]].concat());

    while rig.server.world().body(own).unwrap().position().x < 25.0 {
        rig.run_frame(|_, _| Input::tilted(1.0, 0.0));
    }
    rig.run(1.0, |_, _| Input::braking());
    assert_eq!(rig.players[0].known_bodies(), [&[own], &posts[8..]].concat());
    assert_eq!(rig.stats().corrections, 0);
}

#[test]
fn a_client_with_room_for_few_kinds_knows_the_nearest_that_fit() {
    let mut rig = Rig::new();
    rig.client_capacity = Capacity::new().with_kinds(2);
    let own = rig.join(round_trip(100), laden(0, 4), on_floor(0.0, 0.0));
    let [_, near, twin] = [(2, 9.0), (1, 3.0), (1, 20.0)]
        .map(|(seed, x)| rig.spawn(laden(seed, 4), on_floor(x, 0.0)));
    rig.run(1.0, idle);
    assert_eq!(rig.players[0].known_bodies(), [own, near, twin]);
}

#[test]
fn unchanged_bodies_cost_two_bytes_a_snapshot_between_them() {
    let snapshot_len = |bystanders: u8| {
        let mut rig = Rig::new();
        rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
        for step in 1..=bystanders {
            rig.spawn(Kind::default(), on_floor(f32::from(step) * 2.0, 0.0));
        }
        rig.run(2.0, idle);
        let before = rig.stats();
        rig.run(1.0, idle);
        assert_eq!(rig.client().world().len(), usize::from(bystanders) + 1);
        let after = rig.stats();
        (after.bytes_received - before.bytes_received) / (after.snapshots - before.snapshots)
    };
    assert!(snapshot_len(10) - snapshot_len(0) <= 2);
}

#[test]
fn snapshots_still_decode_when_acknowledgements_stop() {
    let mut rig = Rig::new();
    rig.join(round_trip(100), Kind::bouncy(), on_floor(0.0, 0.0).with_velocity(Vec3::splat(5.0)));
    rig.run(1.0, idle);
    rig.players[0].up.set_config(round_trip(100).with_loss(1.0)).unwrap();
    rig.players[0].down.set_config(round_trip(100).with_loss(0.3)).unwrap();
    rig.run(3.0, idle);
    rig.assert_converged();
    rig.assert_predictions_come_true(idle);
}

#[test]
fn a_late_joiner_in_a_used_slot_and_a_spectator_see_the_match() {
    let mut rig = Rig::new();
    rig.join(round_trip(100), laden(1, 50), on_floor(0.0, 0.0));
    rig.run(1.0, restless);
    let gone = rig.players.remove(0).peer;
    rig.server.remove_peer(gone).unwrap();

    rig.join(round_trip(100), Kind::bouncy(), on_floor(-9.0, 9.0));
    rig.watch(round_trip(100));
    assert_eq!(rig.players[0].peer.index(), gone.index());
    let input = |player, tick: Tick| if player == 1 { restless(1, tick) } else { idle(0, tick) };
    rig.run(1.0, input);
    rig.assert_predictions_come_true(input);
    for player in &rig.players {
        assert_eq!((player.known_bodies(), player.client.stats().corrections), (ids(&rig), 0));
    }
    assert_eq!(rig.players[1].client.body(), None);
}

#[test]
fn a_player_in_a_sleeping_heap_too_large_to_predict_is_not_corrected() {
    let mut rig = modest();
    // The room is a little too small, so that each ball presses on its neighbours.
    rig.level = room(2.999);
    for cell in 0..36u8 {
        let [x, z] = [cell % 6, cell / 6].map(|step| (f32::from(step) - 2.5) * 0.9996);
        rig.spawn(Kind::default(), on_floor(x, z));
    }
    let peer = rig.watch(round_trip(100));
    rig.server.assign(peer, Some(BodyId(14))).unwrap();
    rig.run(3.0, idle);
    assert!(rig.server.world().bodies().all(|body| body.is_asleep()));
    assert!((5..=24).contains(&rig.client().world().len()));
    rig.assert_converged();
    // They do touch: without one of them, all wake.
    rig.server.despawn(BodyId(35)).unwrap();
    rig.run(0.05, idle);
    assert!(rig.server.world().bodies().all(|body| !body.is_asleep()));
}

#[test]
fn a_client_with_too_few_part_slots_says_so_once_and_still_draws_the_body() {
    let mut rig = Rig::new();
    rig.client_capacity = Capacity::new().with_parts(2);
    let own = rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
    let row = rig.spawn(Kind { form: Form::Row(3), ..Kind::default() }, on_floor(2.0, 0.0));
    let mut errors = Vec::new();
    for _ in 0..90 {
        rig.run_server();
        let (time, player) = (rig.client_time(), &mut rig.players[0]);
        player.receive(rig.now);
        errors.extend(player.client.advance(time, &rig.level, |_| Input::default()).err());
        player.transmit(rig.now);
    }
    assert!(
        matches!(errors[..], [ClientError::TooFewParts { needed: 3, capacity: 2, .. }]),
        "{errors:?}"
    );
    assert_eq!(
        [own, row].map(|id| rig.client().relevance(id)),
        [Relevance::Predicted, Relevance::Seen]
    );
    rig.assert_converged();
}
