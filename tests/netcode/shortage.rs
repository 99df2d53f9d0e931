//! A client with too little room keeps what matters most, and both sides are told.

use backspin::net::*;
use backspin::world::BodyId;

use crate::marbles::{Kind, Marbles, Veil};
use crate::rig::*;

fn cramped(client_capacity: Capacity) -> (Rig, BodyId) {
    let mut rig = Rig { client_capacity, ..Rig::new() };
    let own = rig.join(round_trip(50), Kind::default(), on_floor(0.0, 0.0));
    (rig, own)
}

fn flag() -> Kind {
    Kind { veil: Veil::Beacon, ..Kind::default() }
}

fn assert_knows(rig: &mut Rig, bodies: &[BodyId], crowded_out: u32) {
    rig.run(1.0, idle);
    assert_eq!(rig.players[0].known_bodies(), bodies);
    assert_eq!([rig.stats().crowded_out, rig.peer_stats().crowded_out], [crowded_out; 2]);
}

#[test]
fn the_always_relevant_keep_their_places_and_then_the_nearest() {
    let (mut rig, own) = cramped(Capacity::new().with_visible(4));
    let row = [2.0, 4.0, 6.0, 8.0, 10.0].map(|x| rig.spawn(Kind::default(), on_floor(x, 0.0)));
    assert_knows(&mut rig, &[own, row[0], row[1], row[2]], 2);
    let flag = rig.spawn(flag(), on_floor(-25.0, 0.0));
    assert_knows(&mut rig, &[own, row[0], row[1], flag], 3);
    row[1..].iter().for_each(|&id| rig.server.despawn(id).unwrap());
    assert_knows(&mut rig, &[own, row[0], flag], 0);
}

#[test]
fn a_near_or_always_relevant_kind_takes_the_place_of_a_far_one() {
    let (mut rig, own) = cramped(Capacity::new().with_kinds(3));
    let of_team = |team| Kind { team: Some(team), ..Kind::default() };
    let far = [(1, 10.0), (2, 20.0)].map(|(team, x)| rig.spawn(of_team(team), on_floor(x, 0.0)));
    let furthest = rig.spawn(Kind::default(), on_floor(28.0, 0.0));
    assert_knows(&mut rig, &[own, far[0], far[1], furthest], 0);
    let near = rig.spawn(of_team(3), on_floor(1.5, 0.0));
    assert_knows(&mut rig, &[own, far[0], furthest, near], 1);
    let flag = rig.spawn(flag(), on_floor(-25.0, 0.0));
    assert_knows(&mut rig, &[own, furthest, near, flag], 2);
}

#[test]
fn a_further_body_gives_way_to_a_new_body_of_the_players_own() {
    let (mut rig, old) = cramped(Capacity::new().with_kinds(2));
    let far = rig.spawn(Kind::bouncy(), on_floor(20.0, 0.0));
    assert_knows(&mut rig, &[old, far], 0);
    let new = rig.spawn(Kind { reach: 1.0, ..Kind::default() }, on_floor(3.0, 0.0));
    rig.server.assign(rig.players[0].peer, Some(new)).unwrap();
    assert_knows(&mut rig, &[old, new], 1);
    assert_eq!(rig.client().body(), Some(new));
}

#[test]
fn a_capacity_with_no_place_for_a_body_or_a_kind_is_refused_by_name() {
    let cases =
        [(Capacity::new().with_visible(0), "visible"), (Capacity::new().with_kinds(0), "kinds")];
    for (capacity, name) in cases {
        let client = Client::new(Marbles, ClientConfig::new(), capacity).unwrap_err();
        let server = Server::new(Marbles, ServerConfig::new(), capacity).unwrap_err();
        assert!(client.to_string().contains(name) && server.to_string().contains(name));
    }
}

#[test]
fn a_redacted_state_that_is_too_long_to_send_is_reported_by_name() {
    let (mut rig, _) = cramped(Capacity::new());
    let smoke = rig.spawn(Kind { veil: Veil::Smoke, ..Kind::default() }, on_floor(9.0, 0.0));
    rig.run(0.2, idle);
    let (body, cause) = rig.server.last_undone_change().unwrap();
    assert!(body == smoke && cause.to_string().contains("redacted state"), "{body}: {cause}");
}
