//! Each true event of a predicted body is reported once, and each false one is withdrawn.

use std::array::from_fn;
use std::collections::BTreeMap;

use backspin::dynamics::{Material, Motion};
use backspin::geometry::{Level, Piece, Shape, ZoneEffect};
use backspin::interest::InterestConfig;
use backspin::math::{Pose, Vec3};
use backspin::net::*;
use backspin::world::{BodyId, Event, EventKind, WorldConfig};

use crate::marbles::{Input, Kind};
use crate::rig::*;

/// A floor with a zone that is 10 cm deep, across x = 0.
fn tripwire() -> Level<'static> {
    let floor = Piece::plane(Vec3::ZERO, Vec3::Y).with_material(Material::new(0.0, 1.0));
    let slab = Shape::Cuboid { half_extents: Vec3::new(0.05, 5.0, 50.0) };
    Level::new(&[floor, Piece::zone(slab, Pose::IDENTITY, ZoneEffect::None)]).unwrap()
}

/// How many of each sort there are, for each pair of bodies.
type Tally = BTreeMap<(Option<BodyId>, Option<BodyId>, &'static str), i32>;

fn tally<'e>(events: impl IntoIterator<Item = (&'e Event, i32)>) -> Tally {
    let mut counts = Tally::new();
    for (event, weight) in events {
        let sort = match event.kind {
            EventKind::Hit { .. } => "hit",
            EventKind::Touched => "touched",
            EventKind::Parted => "parted",
            EventKind::Entered(_) => "entered",
            EventKind::Left(_) => "left",
            _ => continue,
        };
        let (one, other) = (Some(event.body), event.other);
        *counts.entry((one.min(other), one.max(other), sort)).or_default() += weight;
    }
    counts.retain(|_, count| *count != 0);
    counts
}

fn forget_events(rig: &mut Rig) {
    rig.true_events.clear();
    for player in &mut rig.players {
        player.events.clear();
        player.withdrawn_events.clear();
    }
}

/// What has been reported, less what has been withdrawn, is what happened.
#[track_caller]
fn assert_balanced(rig: &Rig) {
    let truth = tally(rig.true_events.iter().map(|event| (event, 1)));
    for Player { events, withdrawn_events, .. } in &rig.players {
        let withdrawn = withdrawn_events.iter().map(|event| (event, -1));
        assert_eq!(tally(events.iter().map(|event| (event, 1)).chain(withdrawn)), truth);
    }
}

#[test]
fn a_passage_through_a_zone_that_is_over_before_the_news_comes_is_reported_once() {
    let mut rig = Rig { level: tripwire(), ..Rig::new() };
    rig.join(round_trip(200), Kind::default(), on_floor(-20.0, 9.0));
    let other = rig.join(round_trip(200), Kind::default(), on_floor(-0.7, 0.0));
    rig.run(2.0, idle);
    forget_events(&mut rig);
    rig.server.shove(other, Vec3::X * 50.0).unwrap();
    rig.run(1.0, idle);
    let in_zone = |it: &&Event| matches!(it.kind, EventKind::Entered(_) | EventKind::Left(_));
    let passage: Vec<_> = rig.true_events.iter().filter(in_zone).collect();
    assert!(passage.len() == 2 && passage[1].tick.since(passage[0].tick) <= 2, "{passage:?}");
    for player in &rig.players {
        assert_eq!(player.events.iter().filter(in_zone).collect::<Vec<_>>(), passage);
    }
}

#[test]
fn a_predicted_hit_that_does_not_happen_is_withdrawn() {
    let mut rig = Rig::new();
    let charge = on_floor(-20.0, 0.0).with_velocity(Vec3::X * 10.0).with_spin(Vec3::Z * -20.0);
    rig.join(round_trip(300), Kind::default(), charge);
    let target = rig.spawn(Kind::default(), on_floor(0.0, 0.0));
    let is_hit = |it: &&Event| it.other.is_some() && matches!(it.kind, EventKind::Hit { .. });
    while !rig.players[0].events.iter().any(|it| is_hit(&it)) {
        rig.run_frame(idle);
    }
    rig.server.teleport(target, on_floor(0.0, 9.0)).unwrap();
    rig.run(0.7, idle);
    let Player { events, withdrawn_events, .. } = &rig.players[0];
    assert_eq!(rig.true_events.iter().filter(is_hit).count(), 0);
    let reported: Vec<_> = events.iter().filter(is_hit).collect();
    assert!(reported.len() == 1 && withdrawn_events.iter().filter(is_hit).eq(reported));
}

#[test]
fn in_a_brawl_on_bad_links_the_reports_less_the_withdrawals_are_the_servers_events() {
    let mut rig = Rig { level: room(3.0), ..Rig::with(ServerConfig::new(), Capacity::new()) };
    for x in [-2.0, -0.6, 0.8, 2.2] {
        rig.join(bad_link(), Kind::bouncy(), on_floor(x, 0.0));
    }
    let loose = rig.spawn(Kind::bouncy(), on_floor(0.0, 2.0));
    rig.run(2.0, idle);
    forget_events(&mut rig);
    for _ in 0..6 {
        // An edit makes its island go as state, and its events with it.
        rig.server.shove(loose, Vec3::Z * -4.0).unwrap();
        rig.run(1.0, |player, tick| restless(player, backspin::Tick(tick.0 / 20)));
    }
    for _ in 0..300 {
        rig.server.set_input(loose, Input::braking()).unwrap();
        rig.run_frame(|_, _| Input::braking());
    }
    assert!(rig.true_events.len() > 50 && !rig.players[0].withdrawn_events.is_empty());
    assert_balanced(&rig);
}

/// Space between two springy walls, at x = ±`half_width`.
fn corridor(half_width: f32, capacity: Capacity) -> Rig {
    let springy = Material::new(1.0, 0.0);
    let wall = |normal: Vec3| Piece::plane(normal * -half_width, normal).with_material(springy);
    Rig { level: Level::new(&[wall(Vec3::X), wall(-Vec3::X)]).unwrap(), ..Rig::in_space(capacity) }
}

#[test]
fn a_hit_that_a_long_replay_has_brought_forward_is_not_repeated_by_the_old_prediction() {
    let mut rig = corridor(50.0, Capacity::new());
    rig.client_config = rig.client_config.with_replay_rate(4);
    rig.join(round_trip(300), Kind::default(), Motion::at(Vec3::Y * 5.0));
    // From tick 150 on, one of them reaches the wall in each tick.
    let place = |it: u8| Vec3::new(34.45 - 0.1 * f32::from(it), 0.0, 3.0 * f32::from(it));
    let balls: Vec<_> = (0..60)
        .map(|it| rig.spawn(Kind::bouncy(), Motion::at(place(it)).with_velocity(Vec3::X * 6.0)))
        .collect();
    rig.run(2.5, idle);
    for &id in &balls {
        let motion = rig.server.world().body(id).unwrap().motion();
        if motion.position.x < 48.5 {
            let ahead = Motion::at(motion.position + Vec3::X * 0.8).with_velocity(motion.velocity);
            rig.server.set_motion(id, ahead).unwrap();
        }
    }
    rig.run(2.0, idle);
    assert!(rig.true_events.len() >= 60);
    assert_balanced(&rig);
    assert_eq!(rig.players[0].withdrawn_events, []);
}

#[test]
fn more_events_than_there_is_room_for_do_not_hold_up_the_confirmed_world() {
    for period in [2, 4, 6] {
        let mut rig = corridor(0.7, Capacity::new().with_predicted(1));
        let kind = Kind { restitution: 1.0, ..Kind::default() };
        rig.join(round_trip(300), kind, Motion::default().with_velocity(Vec3::X * 22.0));
        let mut longest = 0;
        for frame in 0..600 {
            rig.players[0].is_frozen = frame % period != 0;
            rig.run_frame(idle);
            let lag = rig.server.tick().since(rig.client().confirmed_tick());
            longest = if frame > 120 { longest.max(lag) } else { 0 };
        }
        assert!(rig.true_events.len() > 400, "{}", rig.true_events.len());
        assert!(longest < 30, "{longest} ticks behind, with a frame in {period}");
    }
}

/// A player who bounces along a corridor, on a server with 16 slots and a snapshot a second. Balls at these heights
/// rattle between the same walls, and hit one in nearly every tick.
fn beside_rattling_balls(heights: &[f32]) -> Rig {
    let world = WorldConfig::new().with_gravity(Vec3::ZERO);
    let config = ServerConfig::new().with_world(world).with_snapshot_rate(1).with_budget(4000);
    let config = config.with_interest(InterestConfig::new());
    let mut rig = Rig::with(config, Capacity::new().with_bodies(16));
    (rig.level, rig.client_config) =
        (corridor(0.7, Capacity::new()).level, ClientConfig::new().with_world(world));
    let kind = Kind { restitution: 1.0, ..Kind::default() };
    let own = rig.join(round_trip(100), kind.clone(), Motion::default());
    let balls: Vec<_> =
        heights.iter().map(|&y| rig.spawn(kind.clone(), Motion::at(Vec3::Y * y))).collect();
    rig.run(4.0, idle);
    // An edit keeps the client from stepping a body, so it is sent the body's events.
    for speed in [3.0, 3.0, 3.0, 0.0, 0.0, 0.0] {
        let throws = balls.iter().map(|&id| (id, 7.0 * speed)).chain([(own, speed)]);
        for (id, speed) in throws {
            let position = rig.server.world().body(id).unwrap().motion().position;
            rig.server.set_motion(id, Motion::at(position).with_velocity(Vec3::X * speed)).unwrap();
        }
        rig.run(1.0, idle);
    }
    rig
}

#[test]
fn the_events_of_hidden_bodies_do_not_change_what_a_player_is_sent() {
    let heights: [f32; 15] = from_fn(|it| 3e3 + 2.0 * it as f32);
    let [quiet, busy] = [&[][..], &heights].map(beside_rattling_balls);
    assert!(quiet.true_events.len() > 15 && busy.true_events.len() > 1500);
    assert_balanced(&quiet);
    assert!(quiet.players[0].sent == busy.players[0].sent);
    assert_eq!(busy.peer_stats().snapshots_short_of_events, 0);
}

#[test]
fn no_event_is_withdrawn_once_the_confirmed_world_has_been_150_ms_past_it() {
    let mut rig = Rig { level: room(3.0), ..Rig::new() };
    for x in [-2.0, -0.6, 0.8, 2.2] {
        rig.join(bad_link(), Kind::bouncy(), on_floor(x, 0.0));
    }
    for _ in 0..1200 {
        let before: Vec<_> = rig.players.iter().map(|it| it.client.confirmed_tick()).collect();
        rig.run_frame(|player, tick| restless(player, backspin::Tick(tick.0 / 20)));
        for (player, confirmed) in rig.players.iter().zip(before) {
            for event in player.client.withdrawn_events() {
                assert!(confirmed.since(event.tick) < 9, "{event:?} was certain at {confirmed}");
            }
        }
    }
    assert!(rig.players[0].withdrawn_events.len() > 20);
}
