//! Clients act at once and end where the server does.

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::geometry::Aabb;
use backspin::math::{Quat, Vec3};
use backspin::net::{Capacity, ServerConfig};
use backspin::world::{EventKind, WorldConfig};

use crate::marbles::{COOLDOWN, Input, Kind, State};
use crate::rig::*;

#[test]
fn a_lone_player_is_never_corrected_at_any_round_trip() {
    for millis in [0, 1, 17, 50, 100, 133, 250, 400] {
        let mut rig = Rig::new();
        rig.level = room(1.5);
        rig.join(round_trip(millis), Kind::bouncy(), Motion::at(Vec3::Y * 4.0));
        rig.run(4.0, restless);
        rig.assert_predictions_come_true(restless);

        let stats = rig.stats();
        assert_eq!(stats.corrections, 0, "at {millis} ms");
        assert!(stats.approvals > 110, "{stats:?}");
        assert!(rig.players[0].events.len() > 5, "{:?}", rig.players[0].events);
        assert_eq!(rig.peer_stats().inputs_missed, 0);
    }
}

#[test]
fn input_acts_on_the_tick_for_which_it_is_given() {
    let mut rig = Rig::new();
    let ball = rig.join(round_trip(400), Kind::default(), on_floor(0.0, 0.0));
    rig.run(2.0, idle);
    let pressed = rig.client().tick();
    let input = |_, tick| Input::pressed(tick == pressed);
    while rig.client().tick() == pressed {
        rig.run_frame(input);
    }
    assert!(rig.client().world().body(ball).unwrap().velocity().y > 0.5);
    assert_eq!(rig.state(ball).presses, 0);

    rig.run(0.5, input);
    assert_eq!([pressed, pressed + 1].map(|tick| rig.truth[&tick][&ball].1.presses), [0, 1]);
}

#[test]
fn hitting_an_unowned_ball_is_predicted() {
    let mut rig = Rig::new();
    let player = rig.join(round_trip(150), Kind::bouncy(), on_floor(0.0, 0.0));
    let target = rig.spawn(Kind::bouncy(), on_floor(5.0, 0.2));
    rig.run(3.0, |_, _| Input::tilted(1.0, 0.0));
    assert!(rig.state(player).hits > 0);
    assert!(rig.server.world().body(target).unwrap().position().x > 7.0);
    assert_eq!(rig.stats().corrections, 0);
}

#[test]
fn one_shove_costs_one_correction_and_the_replayed_hit_happens_once() {
    let shoves: [fn(Motion) -> Motion; 3] = [
        |motion| Motion { position: motion.position + Vec3::X * 0.5, ..motion },
        |motion| motion.with_rotation(Quat::from_axis_angle(Vec3::Y, 1.0) * motion.rotation),
        |motion| motion.with_spin(motion.spin + Vec3::Y),
    ];
    for (shove, distance) in shoves.into_iter().zip([0.5, 0.0, 0.0]) {
        let mut rig = Rig::new();
        let rolling = on_floor(0.0, 0.0).with_velocity(Vec3::X * 4.0).with_spin(Vec3::Z * -8.0);
        let player = rig.join(round_trip(300), Kind::bouncy(), rolling);
        let target = rig.spawn(Kind::bouncy(), on_floor(7.0, 0.0));
        // The hit is due at 1.5 s, which is within the moves that will be replayed.
        rig.run(1.3, idle);
        let motion = rig.server.world().body(player).unwrap().motion();
        rig.server.set_motion(player, shove(motion)).unwrap();
        while rig.stats().corrections == 0 {
            assert!(rig.now < ms(2000));
            rig.run_frame(idle);
        }
        assert_eq!(rig.client().state(target).unwrap().hits, 1);
        rig.assert_predictions_come_true(idle);

        let stats = rig.stats();
        assert_eq!((stats.corrections, rig.state(target).hits), (1, 1));
        assert!((stats.largest_correction - distance).abs() < 1e-3, "{stats:?}");
        // The first shove makes the hit 125 ms earlier, and it is still the same hit.
        let hits = rig.players[0]
            .events
            .iter()
            .filter(|event| event.other.is_some() && matches!(event.kind, EventKind::Hit { .. }));
        assert_eq!(hits.count(), 1);
    }
}

#[test]
fn a_hit_that_only_the_replay_finds_is_reported_once() {
    let mut rig = Rig::new();
    let player = rig.join(round_trip(300), Kind::bouncy(), on_floor(0.0, 0.0));
    let target = rig.spawn(Kind::bouncy(), on_floor(1.5, 0.0));
    rig.run(1.0, idle);
    rig.server.shove(player, Vec3::X * 8.0).unwrap();
    rig.run(1.0, idle);
    let hits: Vec<_> =
        rig.players[0].events.iter().filter(|hit| hit.other == Some(target)).collect();
    assert_eq!(hits.len(), 1, "{hits:?}");
    assert_eq!(rig.truth[&hits[0].tick][&target].1.hits, 1);
    assert_eq!(rig.truth[&(hits[0].tick - 1)][&target].1.hits, 0);
}

/// Everyone drives at the middle of the room, swerving.
fn brawl(rig: &mut Rig, seconds: u32) {
    for _ in 0..seconds * 10 {
        let aim = |player: &Player| {
            let own = player.client.body().map(|id| player.client.world().body(id).unwrap());
            own.map_or(Vec3::ZERO, |body| -body.position().to_vec3().normalize_or(Vec3::X))
        };
        let aims: Vec<_> = rig.players.iter().map(aim).collect();
        rig.run(0.1, |player, tick| match tick.0 % 7 {
            0 => restless(player, tick),
            _ => Input::tilted(aims[player].x, aims[player].z),
        });
    }
}

fn eight_players() -> Rig {
    let mut rig = Rig::new();
    rig.level = room(6.0);
    for place in [0.0, 1.0, 2.0, 3.0] {
        for side in [-2.0, 2.0] {
            rig.join(bad_link(), Kind::bouncy(), on_floor(place * 2.0 - 3.0, side));
        }
    }
    rig
}

#[test]
fn eight_colliding_players_on_a_bad_link_converge_within_two_seconds() {
    let mut rig = eight_players();
    brawl(&mut rig, 4);
    for (id, player) in rig.server.world().bodies().map(|body| body.id()).zip(&rig.players) {
        assert!(rig.state(id).hits > 0 && player.client.stats().corrections > 0, "body {id}");
    }
    rig.run(2.0, idle);
    rig.assert_converged();
    assert!(rig.players.iter().all(|player| player.client.world().len() == 8));
    rig.assert_predictions_come_true(idle);
}

#[test]
#[ignore = "slow: run in release"]
fn eight_players_blown_into_a_heap_converge() {
    let mut rig = eight_players();
    rig.level = room(3.6);
    rig.server.set_shared(10).unwrap();
    rig.run(3.0, |_, _| Input::tilted(1.0, 0.0));
    rig.run(2.0, idle);
    rig.assert_converged();
}

#[test]
fn a_steady_remote_player_is_predicted_without_replays() {
    let mut rig = Rig::new();
    rig.join(round_trip(200), Kind::default(), on_floor(-20.0, 0.0));
    rig.join(round_trip(200), Kind::default(), on_floor(-20.0, 3.0));
    let forward = |_, _| Input::tilted(0.3, 0.0);
    rig.run(1.5, forward);
    let before = rig.stats();
    rig.run(1.0, forward);
    rig.assert_predictions_come_true(forward);
    assert_eq!(rig.client().world().len(), 2);
    assert_eq!(rig.stats().corrections, before.corrections);
    assert_eq!(rig.stats().ticks_replayed, before.ticks_replayed);
}

#[test]
fn a_mashed_cooldown_survives_a_forced_rewind() {
    let mut rig = Rig::new();
    let ball = rig.join(round_trip(200), Kind::default(), on_floor(0.0, 0.0));
    let mash = |_, tick: Tick| Input::pressed(tick.0.is_multiple_of(6));
    rig.run(3.0, mash);
    rig.server.shove(ball, Vec3::X).unwrap();
    rig.run(3.0, mash);
    rig.assert_predictions_come_true(mash);

    assert_eq!(rig.stats().corrections, 1);
    // The first press after each cooldown hops.
    let State { presses, hops, .. } = *rig.state(ball);
    assert!(presses > 55);
    assert_eq!(hops, presses.div_ceil(u32::from(COOLDOWN).div_ceil(6)));
}

#[test]
fn the_wrap_of_the_tick_is_not_noticed() {
    let play = |first: Tick| {
        let mut rig = Rig::with(ServerConfig::new().with_first_tick(first), Capacity::new());
        let balls = [0.0, 1.5].map(|x| rig.join(bad_link(), Kind::bouncy(), on_floor(x, 0.0)));
        rig.run(4.0, |player, tick| restless(player, Tick(tick.0.wrapping_sub(first.0))));
        let mut stats = rig.stats();
        // Ticks are varints in an acknowledgement.
        stats.bytes_sent = 0;
        let end = &rig.truth[&rig.server.tick()];
        (balls.map(|ball| end[&ball].clone()), stats, rig.players[0].events.len())
    };
    let plain = play(Tick(0));
    assert!(plain.1.corrections > 0 && plain.1.approvals > 0);
    assert_eq!(play(Tick(0) - 100), plain);
    assert_eq!(play(Tick(1 << 31) - 100), plain);
}

#[test]
fn respawning_with_a_new_id_is_never_a_correction() {
    let mut rig = Rig::new();
    let mut ball = rig.join(round_trip(400), Kind::bouncy(), Motion::at(Vec3::Y * 2.0));
    for _ in 0..5 {
        rig.run(1.05, restless);
        assert_eq!(rig.client().body(), Some(ball));
        rig.server.despawn(ball).unwrap();
        ball = rig.spawn(Kind::bouncy(), Motion::at(Vec3::Y * 2.0));
        rig.server.assign(rig.players[0].peer, Some(ball)).unwrap();
    }
    rig.run(1.0, restless);
    rig.assert_predictions_come_true(restless);
    assert_eq!(rig.stats().corrections, 0);
}

#[test]
fn falling_out_of_the_world_is_predicted() {
    let world = WorldConfig::new().with_bounds(Aabb::around(Vec3::Y * 20.0, 10.0));
    let mut rig = Rig::with(ServerConfig::new().with_world(world), Capacity::new());
    rig.client_config = rig.client_config.with_world(world);
    let ball = rig.join(round_trip(100), Kind::default(), Motion::at(Vec3::Y * 15.0));
    rig.run(2.0, restless);
    // A new body forces a rewind to a state that is out of bounds.
    rig.spawn(Kind::default(), Motion::at(Vec3::Y * 15.0));
    rig.run(0.5, restless);
    assert!(rig.client().world().body(ball).unwrap().is_out_of_bounds());
    assert_eq!(rig.stats().corrections, 0);
    let exits = rig.players[0].events.iter().filter(|event| event.kind == EventKind::OutOfBounds);
    assert_eq!(exits.filter(|event| event.body == ball).count(), 1);
}
