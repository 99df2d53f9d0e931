//! Fast bodies: which are predicted, and where the rest are drawn.

use std::collections::{BTreeMap, VecDeque};

use backspin::dynamics::Motion;
use backspin::math::Vec3;
use backspin::net::*;
use backspin::world::BodyId;

use crate::marbles::{Input, Kind};
use crate::rig::*;

const CRUISE: Vec3 = Vec3::new(0.0, 0.0, 300.0);

fn cruising(x: f32) -> Motion {
    Motion::at(Vec3::X * x).with_velocity(CRUISE)
}

/// How far a body is drawn behind the first player's, in metres.
fn astern(rig: &Rig, id: BodyId) -> Option<f32> {
    Some((rig.drawn(rig.client().body()?)?.position - rig.drawn(id)?.position).z)
}

/// A shot from above a ship, which flies ahead of it and climbs.
fn fire(rig: &mut Rig, ship: BodyId, kind: Kind) -> BodyId {
    let muzzle = rig.server.world().body(ship).unwrap().position() + Vec3::new(0.0, 2.0, 0.0);
    rig.spawn(kind, Motion::at(muzzle).with_velocity(CRUISE + Vec3::new(0.0, 12.0, 40.0)))
}

#[test]
fn a_formation_stays_predicted_and_abeam_while_its_shots_outnumber_the_places() {
    let mut rig = Rig::in_space(Capacity::new().with_predicted(40));
    let own = rig.join(round_trip(250), Kind::default(), cruising(0.0));
    let ships: Vec<_> =
        (1..16).map(|it| rig.spawn(Kind::default(), cruising(25.0 * it as f32))).collect();
    let (mut shots, mut joined) = (VecDeque::new(), BTreeMap::new());
    let (mut most_seen, mut departures) = (0, 0);
    for frame in 0..480 {
        ships.iter().for_each(|&id| rig.server.set_input(id, Input::default()).unwrap());
        if frame > 90 && frame % 6 == 0 {
            shots.extend([own, ships[0]].map(|ship| fire(&mut rig, ship, Kind::bouncy())));
            let spent = shots.len().saturating_sub(60);
            shots.drain(..spent).for_each(|id| rig.server.despawn(id).unwrap());
        }
        rig.run_frame(idle);
        let client = rig.client();
        for &id in ships.iter().filter(|_| frame > 90) {
            assert_eq!(client.relevance(id), Relevance::Predicted);
            assert!(astern(&rig, id).unwrap().abs() < 0.01);
        }
        for &id in &shots {
            if client.relevance(id) == Relevance::Predicted {
                joined.entry(id).or_insert(client.confirmed_tick());
            } else if let Some(then) = joined.remove(&id) {
                assert!(client.confirmed_tick().since(then) >= 60, "{id} left too soon");
                departures += 1;
            }
        }
        let seen = shots.iter().filter(|&&id| client.relevance(id) == Relevance::Seen);
        most_seen = most_seen.max(seen.count());
    }
    assert!(most_seen > 25 && departures > 20, "{most_seen} seen, {departures} left");
}

#[test]
fn the_games_priority_outranks_players_and_nearness() {
    let mut rig = Rig::in_space(Capacity::new().with_predicted(3));
    let own = rig.join(round_trip(100), Kind::default(), cruising(0.0));
    let ranked = |priority| Kind { priority: Some(priority), ..Kind::default() };
    rig.spawn(Kind::default(), cruising(30.0));
    rig.join(round_trip(100), ranked(-1), cruising(60.0));
    let rival = rig.join(round_trip(100), Kind::default(), cruising(90.0));
    let flag = rig.spawn(ranked(2), cruising(900.0));
    rig.run(3.0, idle);
    let predicted: Vec<_> = rig.client().world().bodies().map(|body| body.id()).collect();
    assert_eq!(predicted, [own, rival, flag]);
}

#[test]
fn a_fast_spawn_is_first_drawn_at_its_predicted_place() {
    let mut rig = Rig::in_space(Capacity::new());
    let own = rig.join(round_trip(400), Kind::default(), cruising(0.0));
    rig.run(2.0, idle);
    let abeam = rig.server.world().body(own).unwrap().position() + Vec3::X * 50.0;
    let new = rig.spawn(Kind::default(), Motion::at(abeam).with_velocity(CRUISE));
    let mut drawn = Vec::new();
    for _ in 0..60 {
        rig.run_frame(idle);
        drawn.extend(astern(&rig, new));
    }
    assert!(drawn.len() > 30 && drawn.iter().all(|gap| gap.abs() < 0.01), "{drawn:?}");
}

#[test]
fn a_seen_body_that_lives_six_ticks_is_drawn_from_its_spawn_to_its_end() {
    for phase in 0..2 {
        let mut rig = Rig::in_space(Capacity::new().with_predicted(1));
        rig.frame = ms(1000) / 240;
        rig.join(round_trip(200), Kind::default(), Motion::default());
        rig.run(2.0 + f64::from(phase) / 60.0, idle);
        let (shot, end) = (rig.spawn(Kind::default(), cruising(50.0)), rig.server.tick() + 6);
        while rig.server.tick() != end {
            rig.run_frame(idle);
        }
        rig.server.despawn(shot).unwrap();
        let mut path = Vec::new();
        for _ in 0..240 {
            rig.run_frame(idle);
            path.extend(rig.drawn(shot).map(|pose| pose.position.z));
        }
        // It flies 30 m, and 1.25 m in a frame.
        let (first, last) = (path[0], path[path.len() - 1]);
        assert!((-0.01..1.3).contains(&first) && (28.7..30.01).contains(&last), "{path:?}");
        assert!(path.is_sorted());
    }
}

#[test]
fn extrapolation_draws_the_bodies_that_are_only_seen_in_the_present() {
    let mut rig = Rig::in_space(Capacity::new().with_predicted(1));
    rig.join(round_trip(300), Kind::default(), cruising(0.0));
    let seen = rig.spawn(Kind::default(), cruising(50.0));
    rig.run(2.0, idle);
    assert!(astern(&rig, seen).unwrap() > 300.0 * 0.3);
    rig.players[0].client.set_extrapolation(true);
    rig.run(0.1, idle);
    assert_eq!(rig.client().relevance(seen), Relevance::Seen);
    assert!(astern(&rig, seen).unwrap().abs() < 0.05, "{:?}", astern(&rig, seen));
}

#[test]
fn a_body_that_joins_or_leaves_the_predicted_set_is_never_drawn_moving_backward() {
    for is_extrapolating in [false, true] {
        let mut rig = Rig::in_space(Capacity::new().with_predicted(3));
        rig.client_config = rig.client_config.with_extrapolation(is_extrapolating);
        rig.join(round_trip(300).with_jitter(ms(10)), Kind::default(), cruising(0.0));
        // They overtake in a file, so each in turn is among the nearest.
        for step in 0..8 {
            let place = Vec3::new(30.0, 0.0, -60.0 * step as f32);
            rig.spawn(Kind::default(), Motion::at(place).with_velocity(CRUISE * 1.15));
        }
        let (mut last, mut changes) = (BTreeMap::new(), 0);
        for _ in 0..600 {
            rig.run_frame(idle);
            for (id, pose) in rig.client().poses(rig.client_time()) {
                let now = (pose.position.z, rig.client().relevance(id));
                let (z, relevance) = last.insert(id, now).unwrap_or(now);
                assert!(now.0 >= z, "body {id} went back by {} m", z - now.0);
                changes += u32::from(relevance != now.1);
            }
        }
        assert!(changes >= 10, "{changes}");
    }
}
