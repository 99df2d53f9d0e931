//! What a player may not see is never sent.

use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece, Shape};
use backspin::interest::InterestConfig;
use backspin::math::{Pose, Rng, Vec3};
use backspin::net::*;

use crate::marbles::{Input, Kind, State, Veil};
use crate::rig::*;

/// A floor, and a long, high wall at x = 10.
fn walled() -> Rig {
    let mut rig =
        Rig::with(ServerConfig::new().with_interest(InterestConfig::new()), Capacity::new());
    let wall = Shape::Cuboid { half_extents: Vec3::new(0.5, 20.0, 200.0) };
    let pieces = [Piece::plane(Vec3::ZERO, Vec3::Y), Piece::solid(wall, Pose::at(Vec3::X * 10.0))];
    rig.level = Level::new(&pieces).unwrap();
    rig
}

fn of_team(team: u32, veil: Veil) -> Kind {
    Kind { team: Some(team), veil, ..Kind::default() }
}

fn view_events(rig: &mut Rig) -> Vec<ViewEvent> {
    std::iter::from_fn(|| rig.players[0].client.poll_view_event()).collect()
}

#[test]
fn moving_a_hidden_body_leaves_a_players_datagrams_the_same_and_its_team_sees_it() {
    // The stealthed one passes within centimetres of a body that the player predicts.
    for (veil, x) in [(Veil::None, 30.0), (Veil::Stealth, -6.1), (Veil::Riddle, -6.1)] {
        let play = |speed: f32| {
            let mut rig = walled();
            rig.join(bad_link(), of_team(1, Veil::None), on_floor(0.0, 0.0));
            rig.join(bad_link(), of_team(2, Veil::None), on_floor(0.0, 30.0));
            let bystander = rig.spawn(Kind::default(), on_floor(-5.0, 0.0));
            let target =
                rig.spawn(of_team(2, veil), on_floor(x, -3.0).with_velocity(Vec3::Z * speed));
            rig.run(2.5, idle);
            assert_eq!(rig.client().relevance(bystander), Relevance::Predicted);
            assert_eq!(rig.client().relevance(target), Relevance::Hidden);
            assert_eq!(rig.server.relevance(rig.players[0].peer, target), Relevance::Hidden);
            assert_eq!(rig.players[1].known_bodies().contains(&target), veil != Veil::Riddle);
            rig.players.swap_remove(0).sent
        };
        assert!(play(0.0) == play(4.0), "{veil:?}");
    }
}

#[test]
fn a_touch_reveals_a_stealthed_body_for_a_while() {
    let mut rig = Rig::new();
    let rolling = on_floor(0.0, 0.0).with_velocity(Vec3::X * 8.0).with_spin(Vec3::Z * -16.0);
    let own = rig.join(round_trip(100), Kind::bouncy(), rolling);
    let spy = rig.spawn(Kind { veil: Veil::Stealth, ..Kind::bouncy() }, on_floor(8.0, 0.5));
    while rig.state(own).hits == 0 {
        assert_eq!(rig.client().relevance(spy), Relevance::Hidden);
        rig.run_frame(idle);
    }
    assert_eq!(view_events(&mut rig), [ViewEvent::Entered(own)]);
    rig.run(0.15, idle);
    assert_eq!(view_events(&mut rig), [ViewEvent::Entered(spy)]);
    rig.run(1.6, idle);
    assert_eq!(view_events(&mut rig), [ViewEvent::Left(spy)]);
    rig.assert_converged();
}

#[test]
fn the_games_own_rule_and_an_all_seeing_spectator_see_through_a_wall() {
    let mut rig = walled();
    rig.join(round_trip(50), Kind::default(), on_floor(0.0, 0.0));
    let spectator = rig.watch(round_trip(50));
    let target = rig.spawn(of_team(2, Veil::Riddle), on_floor(30.0, 0.0));
    let who_knows = |rig: &Rig| [0, 1].map(|it| rig.players[it].known_bodies().contains(&target));
    rig.run(1.0, idle);
    assert_eq!(who_knows(&rig), [false, false]);
    rig.server.set_all_seeing(spectator, true).unwrap();
    rig.run(0.5, |_, _| Input::pressed(true));
    assert_eq!(who_knows(&rig), [true, true]);
}

#[test]
fn a_body_that_leaves_and_returns_does_not_bring_its_kind_again() {
    let mut rig = walled();
    rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
    let mut dice = Rng::new(1);
    let kind =
        Kind { cargo: (0..6000).map(|_| dice.next_u64() as u8).collect(), ..Kind::default() };
    let wanderer = rig.spawn(kind.clone(), on_floor(-50.0, 0.0));
    rig.run(2.0, idle);
    assert!(view_events(&mut rig).contains(&ViewEvent::Entered(wanderer)));

    let before = rig.stats().bytes_received;
    for (x, event) in [(-150.0, ViewEvent::Left(wanderer)), (-50.0, ViewEvent::Entered(wanderer))] {
        rig.server.teleport(wanderer, Motion::at(Vec3::new(x, 0.5, 0.0))).unwrap();
        rig.run(0.8, idle);
        assert_eq!(view_events(&mut rig), [event]);
    }
    assert_eq!(rig.client().kind(wanderer), Some(&kind));
    assert!(rig.stats().bytes_received - before < 4000);
}

#[test]
fn view_events_add_up_to_the_drawn_bodies_however_rarely_they_are_polled() {
    let mut rig =
        Rig::with(ServerConfig::new().with_prediction_range(8.0), Capacity::new().with_visible(5));
    rig.join(bad_link().with_loss(0.2), Kind::default(), on_floor(0.0, 0.0));
    let (mut dice, mut shown, mut alive) = (Rng::new(4), Vec::new(), Vec::new());
    let place = |id: u32| {
        let side = if id.is_multiple_of(2) { -25.0 } else { 3.0 };
        on_floor((id % 20) as f32 * 1.25 + 2.0, (id / 20) as f32 * 1.5 + side)
    };
    for next in 1..300 {
        alive.push(rig.spawn(Kind::default(), place(next)));
        if alive.len() > 8 {
            rig.server.despawn(alive.swap_remove(dice.below(9) as usize)).unwrap();
        }
        rig.run(0.03, idle);
        for (id, pose) in rig.client().poses(rig.client_time()).filter(|(id, _)| id.0 > 0) {
            assert!(pose.position.distance(place(id.0).position) < 0.01, "{id} at {pose:?}");
        }
        if dice.chance(0.1) {
            for event in view_events(&mut rig) {
                match event {
                    ViewEvent::Entered(id) => shown.push(id),
                    ViewEvent::Left(id) => {
                        assert_eq!(shown.remove(shown.binary_search(&id).unwrap()), id)
                    }
                    _ => unreachable!(),
                }
                shown.sort();
            }
            assert_eq!(shown, rig.players[0].known_bodies());
        }
    }
    rig.run(1.5, idle);
    let view: Vec<_> = rig
        .server
        .world()
        .bodies()
        .map(|body| body.id())
        .filter(|&id| rig.server.relevance(rig.players[0].peer, id) != Relevance::Hidden)
        .collect();
    assert_eq!((view.len(), &view), (5, &rig.players[0].known_bodies()));
}

#[test]
fn what_the_game_hides_stays_hidden_from_the_dead_and_from_spectators() {
    let mut rig = Rig::new();
    let own = rig.join(round_trip(50), Kind::default(), on_floor(0.0, 0.0));
    let spectator = rig.watch(round_trip(50));
    // It would be shown to a viewer like itself, so only the player's own body says to hide it.
    let state = State { presses: 1, ..State::default() };
    let riddle = rig.server.spawn(of_team(2, Veil::Riddle), state, on_floor(9.0, 0.0)).unwrap();
    let who_knows = |rig: &Rig| [0, 1].map(|it| rig.players[it].known_bodies().contains(&riddle));
    rig.run(0.5, idle);
    assert_eq!(who_knows(&rig), [false, false]);

    rig.server.despawn(own).unwrap();
    rig.server.set_all_seeing(spectator, true).unwrap();
    rig.run(0.5, idle);
    assert_eq!(who_knows(&rig), [false, true]);
}

#[test]
fn a_body_that_bumps_the_player_and_is_teleported_behind_a_wall_is_not_sent_there() {
    // The shorter hop is one that running could explain.
    for x in [11.5, 50.0] {
        let mut rig = walled();
        let own = rig.join(round_trip(50), Kind::bouncy(), on_floor(7.5, 0.0));
        rig.run(0.5, idle);
        let rolling = on_floor(8.9, 0.0).with_velocity(Vec3::X * -2.0).with_spin(Vec3::Z * 4.0);
        let enemy = rig.spawn(Kind::bouncy(), rolling);
        while rig.state(own).hits == 0 {
            rig.run_frame(idle);
        }
        rig.server.teleport(enemy, on_floor(x, 0.0)).unwrap();
        for _ in 0..60 {
            rig.run_frame(idle);
            assert!(rig.drawn(enemy).is_none_or(|pose| pose.position.x < 10.0), "at {x} m");
        }
        assert_eq!(rig.client().relevance(enemy), Relevance::Hidden);
    }
}

#[test]
fn a_body_within_reach_is_shown_only_once_it_pushes_and_never_against_the_games_rule() {
    for (veil, is_shown_by_a_push) in [(Veil::Stealth, true), (Veil::Riddle, false)] {
        let mut rig = Rig::new();
        let own =
            rig.join(round_trip(50), Kind { reach: 20.0, ..Kind::default() }, on_floor(0.0, 0.0));
        let mine = rig.spawn(Kind { reach: 20.0, veil, ..Kind::default() }, on_floor(-19.0, 0.0));
        rig.run(1.0, idle);
        assert_eq!(view_events(&mut rig), [ViewEvent::Entered(own)]);

        rig.server.set_input(mine, Input::pressed(true)).unwrap();
        rig.run(0.5, idle);
        assert!(rig.server.world().body(own).unwrap().position().x > 0.1);
        assert_eq!(rig.players[0].known_bodies().contains(&mine), is_shown_by_a_push, "{veil:?}");
        rig.run(1.0, idle);
        assert_eq!(rig.client().relevance(mine), Relevance::Hidden);
    }
}

#[test]
fn a_crowd_behind_a_wall_takes_no_place_from_a_body_in_plain_view() {
    let config = ServerConfig::new().with_interest(InterestConfig::new());
    let mut rig =
        Rig { level: walled().level, ..Rig::with(config, Capacity::new().with_visible(3)) };
    let own = rig.join(round_trip(50), Kind::default(), on_floor(5.0, 0.0));
    (0..5).for_each(|z| _ = rig.spawn(Kind::default(), on_floor(15.0, 2.0 * z as f32)));
    let far = rig.spawn(Kind::default(), on_floor(-60.0, 0.0));
    rig.run(0.5, idle);
    assert_eq!(rig.players[0].known_bodies(), [own, far]);
    assert_eq!(rig.server.interest_stats().crowded_out, 0);
}
