//! Each true event of a predicted body is reported once, and each false one is withdrawn.

use std::collections::BTreeMap;

use backspin::dynamics::Material;
use backspin::geometry::{Level, Piece, Shape, ZoneEffect};
use backspin::math::{Pose, Vec3};
use backspin::net::*;
use backspin::world::{BodyId, Event, EventKind};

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
