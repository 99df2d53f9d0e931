//! Rules that are not deterministic are found, named and repaired. A hidden body is no such fault.

use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::BodyId;

use crate::marbles::{GHOST, Kind, Veil};
use crate::rig::*;

/// A player, a haunted ball, and others that roll.
fn haunted_match(others: u32) -> (Rig, BodyId) {
    let mut rig = Rig { expects_desyncs: true, level: room(200.0), ..Rig::new() };
    rig.join(round_trip(200), Kind::default(), on_floor(-9.0, 0.0));
    let haunted = rig.spawn(Kind { is_haunted: true, ..Kind::default() }, on_floor(-5.0, 0.0));
    for step in 0..others {
        rig.spawn(Kind::default(), on_floor(2.0 * step as f32, 0.0).with_velocity(Vec3::Z));
    }
    rig.run(2.0, idle);
    (rig, haunted)
}

/// A frame in which only the server's rules meet the ghost.
fn haunt(rig: &mut Rig) {
    GHOST.set(1);
    rig.run_server();
    GHOST.set(0);
    rig.run_clients(idle);
}

fn desyncs(rig: &mut Rig) -> Vec<Desync> {
    std::iter::from_fn(|| rig.players[0].client.poll_desync()).collect()
}

#[test]
fn each_wrong_hash_is_counted_named_and_repaired_within_two_round_trips() {
    for others in [0, 60] {
        let (mut rig, haunted) = haunted_match(others);
        for count in 1..=2 {
            let cause = rig.server.tick();
            haunt(&mut rig);
            rig.run(0.4, idle);
            assert_eq!(rig.client().state(haunted).unwrap().hops, count);
            assert!(rig.stats().wrong_hashes >= count.into());
            assert!(others > 0 || rig.stats().wrong_hashes == u64::from(count));

            let reports = desyncs(&mut rig);
            let Some((Desync::Repaired { difference, .. }, earlier)) = reports.split_last() else {
                panic!("{reports:?}");
            };
            assert_eq!(difference.to_string(), format!("state.hops of body {haunted}"));
            assert!(earlier.iter().all(|it| matches!(it, Desync::WrongHash { .. })), "{earlier:?}");
            assert!(earlier.iter().any(|it| {
                matches!(*it, Desync::WrongHash { tick, body, .. }
                    if body == haunted && (1..=2).contains(&tick.since(cause)))
            }));
            rig.run(1.0, idle);
            assert_eq!(desyncs(&mut rig), []);
        }
        assert!(rig.peer_stats().repairs >= 2);
        rig.assert_predictions_come_true(idle);
    }
}

#[test]
fn a_body_that_goes_wrong_in_every_tick_is_sent_as_state_and_spoils_no_other() {
    let (mut rig, haunted) = haunted_match(3);
    (0..120).for_each(|_| haunt(&mut rig));
    let wrong_hashes = rig.stats().wrong_hashes;
    (0..240).for_each(|_| haunt(&mut rig));
    assert!(wrong_hashes > 0 && rig.stats().wrong_hashes == wrong_hashes);
    let then = &rig.truth[&rig.client().confirmed_tick()];
    assert_eq!(rig.client().state(haunted).unwrap().hops, then[&haunted].1.hops);
    assert!(desyncs(&mut rig).iter().all(|it| it.to_string().contains(&format!("body {haunted}"))));
}

/// The rig fails on any wrong hash.
#[test]
fn a_knock_by_a_hidden_body_is_an_ordinary_correction() {
    let mut rig = Rig::new();
    rig.join(round_trip(200), Kind::default(), on_floor(-20.0, 0.0));
    let target = rig.spawn(Kind::bouncy(), on_floor(0.0, 10.0));
    let charge = on_floor(0.0, -10.0).with_velocity(Vec3::Z * 10.0).with_spin(Vec3::X * 20.0);
    let hidden = rig.spawn(Kind { veil: Veil::Stealth, ..Kind::bouncy() }, charge);
    for _ in 0..200 {
        rig.run_frame(idle);
        assert_eq!(rig.client().relevance(hidden), Relevance::Hidden);
    }
    assert!(rig.state(target).hits > 0 && rig.stats().corrections > 0);
    assert_eq!(rig.client().relevance(target), Relevance::Predicted);
    assert!(rig.players[0].events.iter().all(|it| it.body != hidden && it.other != Some(hidden)));
}
