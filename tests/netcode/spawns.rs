//! Bodies that rules spawn and despawn: what a client predicts, draws and is sent.

use std::collections::{BTreeMap, BTreeSet};

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::geometry::{Level, Piece};
use backspin::math::{Position, Quat, Rng, Vec3};
use backspin::net::*;
use backspin::replay::{Playback, SelfCheck};
use backspin::world::{BodyId, EventKind};

use crate::battle::*;
use crate::rig::{Player, Rig, bad_link, ms, round_trip};

fn cruising(x: f32) -> Motion {
    Motion::at(Vec3::X * x).with_velocity(Vec3::Z * 300.0)
}

/// A ship that faces the origin from this far along z.
fn facing_back(z: f32) -> Motion {
    Motion::at(Vec3::Z * z).with_rotation(Quat::from_scaled_axis(Vec3::Y * std::f32::consts::PI))
}

fn open_fire(_: usize, _: Tick) -> Input {
    Input::firing(true)
}

/// Keeps the set that a player's view events add up to, and checks that it is what is drawn.
#[track_caller]
fn follow_view(player: &mut Player<Battle>, view: &mut BTreeSet<BodyId>) {
    while let Some(event) = player.client.poll_view_event() {
        match event {
            ViewEvent::Entered(id) => assert!(view.insert(id) && player.client.kind(id).is_some()),
            ViewEvent::Left(id) => assert!(view.remove(&id)),
            _ => panic!("{event:?}"),
        }
    }
    assert!(view.iter().copied().eq(player.known_bodies()));
}

#[test]
fn a_shot_is_drawn_at_the_muzzle_in_the_frame_of_the_press_and_keeps_its_id() {
    let mut rig = space(Capacity::new());
    let ship = rig.join(round_trip(400), fighter(), cruising(0.0));
    rig.run(2.0, at_ease);
    let (mut predicted, mut view) = (BTreeMap::new(), BTreeSet::new());
    for _ in 0..180 {
        rig.run_frame(open_fire);
        follow_view(&mut rig.players[0], &mut view);
        let (client, tick) = (rig.client(), rig.client().tick());
        let shot = client.state(ship).unwrap().last_child.unwrap();
        let fired = *predicted.entry(shot).or_insert(tick);
        // Bodies are drawn between their last two ticks.
        let ahead = rig.drawn(shot).unwrap().position - rig.drawn(ship).unwrap().position - MUZZLE;
        let ticks_flown = ahead.z / MUZZLE_SPEED * 60.0 - tick.since(fired) as f32;
        assert!((-0.01..1.01).contains(&ticks_flown) && ahead.x == 0.0, "{ticks_flown}");
        let alive = predicted.iter().filter(|&(_, &fired)| tick.since(fired) < SHOT_LIFE as i32);
        assert!(view.iter().skip(1).eq(alive.map(|(id, _)| id)));
    }
    rig.run(2.0, at_ease);
    assert_eq!(predicted.len(), 30);
    for (id, tick) in predicted {
        assert!(rig.truth[&tick].contains_key(&id) && !rig.truth[&(tick - 1)].contains_key(&id));
    }
    assert_eq!((rig.stats().corrections, rig.players[0].known_bodies()), (0, vec![ship]));
    assert_replays(&mut rig);
}

#[test]
fn a_shot_that_ends_before_its_birth_is_confirmed_is_not_drawn_again() {
    let mut rig = space(Capacity::new());
    let ship = rig.join(round_trip(400), fighter(), Motion::default());
    rig.spawn(fighter(), facing_back(100.0));
    rig.run(2.0, at_ease);
    rig.run_frame(open_fire);
    let shot = rig.client().state(ship).unwrap().last_child.unwrap();
    let frames = (0..60).filter(|_| {
        rig.run_frame(at_ease);
        rig.drawn(shot).is_some()
    });
    // It flies 97.5 m, at 15 m a tick.
    assert_eq!(frames.collect::<Vec<_>>(), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn shots_and_their_hits_cost_next_to_no_bytes() {
    let bytes_with = |fire| {
        let mut rig = space(Capacity::new());
        rig.join(round_trip(200), fighter(), Motion::default());
        let target = rig.spawn(fighter(), facing_back(100.0));
        rig.run(2.0, |_, _| Input::firing(fire));
        let (before, states) = (rig.players[0].sent.len(), rig.stats().corrections);
        rig.run(3.0, |_, _| Input::firing(fire));
        assert_eq!((rig.state(target).hits >= 40, rig.stats().corrections), (fire, states));
        rig.players[0].sent[before..].iter().map(|(_, bytes)| bytes.len()).sum::<usize>()
    };
    // Each frame is sent twice. One with a birth or an end has 3 bytes more, and each has the moving bodies' hashes.
    let extra = bytes_with(true) - bytes_with(false);
    assert!(extra < 2 * (60 * 3 + 90 * 4), "{extra} bytes for 30 shots");
}

#[test]
fn a_shot_that_the_server_never_fires_is_withdrawn_with_its_hit_and_leaves_its_id_unused() {
    let mut rig = space(Capacity::new());
    let ship = rig.join(round_trip(400), fighter(), Motion::default());
    let target = rig.spawn(fighter(), facing_back(200.0));
    rig.run(2.0, at_ease);
    rig.players[0].up.set_config(round_trip(400).with_loss(1.0)).unwrap();
    rig.run_frame(open_fire);
    let false_shot = rig.client().state(ship).unwrap().last_child.unwrap();
    assert!(rig.drawn(false_shot).is_some());
    rig.run(0.15, at_ease);
    rig.players[0].up.set_config(round_trip(400)).unwrap();
    rig.run(1.0, at_ease);
    assert_eq!(rig.players[0].known_bodies(), [ship, target]);
    assert_eq!(rig.client().state(target).unwrap().hits, 0);
    let Player { events, withdrawn_events, .. } = &rig.players[0];
    assert!(events.len() == 1 && events == withdrawn_events, "{events:?} {withdrawn_events:?}");

    rig.run(0.5, open_fire);
    rig.run(1.0, at_ease);
    assert!(rig.state(target).hits > 0);
    assert!(rig.truth.values().all(|scene| !scene.contains_key(&false_shot)));
}

#[test]
fn another_players_shot_is_first_drawn_at_its_true_place() {
    let mut rig = space(Capacity::new());
    rig.join(round_trip(400), fighter(), cruising(0.0));
    let rival = rig.join(round_trip(400), fighter(), cruising(30.0));
    rig.run(2.0, at_ease);
    rig.run_frame(|player, _| Input::firing(player == 1));
    let shot = rig.players[1].client.state(rival).unwrap().last_child.unwrap();
    let fired = rig.players[1].client.tick();
    while rig.drawn(shot).is_none() {
        rig.run_frame(at_ease);
        assert!(rig.client().tick().since(fired) < 40);
    }
    let ahead = rig.drawn(shot).unwrap().position - rig.drawn(rival).unwrap().position - MUZZLE;
    let ticks_flown = ahead.z / MUZZLE_SPEED * 60.0 - rig.client().tick().since(fired) as f32;
    assert!((-0.01..1.01).contains(&ticks_flown), "{ticks_flown}");
}

/// Presses that come and go, the same for all players on some ticks.
fn skirmish(seed: u64) -> impl FnMut(usize, Tick) -> Input {
    move |player, tick| {
        let mut dice = Rng::new(seed << 40 | u64::from(tick.0 / 9) << 8 | player as u64);
        let fire = tick.0 % 50 == 0 || dice.chance(0.5);
        let jettison = if dice.chance(0.02) { 1 + dice.below(3) as u16 } else { 0 };
        Input {
            fire,
            shell: dice.chance(0.1),
            mine: dice.chance(0.02),
            jettison,
            ..Input::default()
        }
    }
}

#[test]
fn under_heavy_loss_no_id_passes_to_another_body_and_nothing_is_left_over() {
    // A client's places for predicted and visible bodies, and how fast it may replay.
    for (seed, (predicted, visible, rate)) in
        (0..).zip([(256, 256, u32::MAX), (256, 256, 4), (24, 256, 4), (6, 14, 4), (1, 256, 4)])
    {
        let mut rig = space(Capacity::new());
        rig.client_capacity = Capacity::new().with_predicted(predicted).with_visible(visible);
        rig.client_config = rig.client_config.with_replay_rate(rate);
        let link = bad_link().with_loss(0.2);
        let motions =
            [Motion::default(), facing_back(12.0), Motion::at(Vec3::X * 9.0), facing_back(300.0)];
        let ships = motions.map(|motion| rig.join(link, fighter(), motion));
        rig.server.start_self_check(SelfCheck::new(1, rig.server.capacity()).unwrap());
        let (mut views, mut identities) = ([const { BTreeSet::new() }; 4], BTreeMap::new());
        for frame in 0..700 {
            let mut input = skirmish(seed);
            rig.run_frame(
                |player, tick| if frame < 330 { input(player, tick) } else { Input::default() },
            );
            for (player, view) in rig.players.iter_mut().zip(&mut views) {
                follow_view(player, view);
                for &id in view.iter() {
                    let kind = player.client.kind(id).unwrap();
                    assert_eq!(identities.entry(id).or_insert_with(|| kind.clone()), kind);
                }
                // Whoever is taken to have spawned a body, at whichever tick, it is always the same.
                for ship in ships {
                    let child = player.client.state(ship).and_then(|state| state.last_child);
                    let spawner = child.and_then(|id| rig.server.spawner_of(id));
                    assert!(spawner.is_none_or(|spawner| spawner == ship));
                }
            }
        }
        rig.server.self_check().unwrap();
        assert!(ships.iter().all(|&id| rig.state(id).spawned > 20));
        assert!(ships.iter().any(|&id| rig.state(id).hits > 5));
        let left: Vec<_> = rig.server.world().bodies().map(|body| body.id()).collect();
        assert_eq!(left.len(), 4 + all_of(&rig, &Kind::Mine).len());
        for view in views {
            assert!(
                view.iter().all(|id| left.contains(id))
                    && (visible < 256 || view.len() == left.len())
            );
        }
        rig.assert_predictions_come_true(at_ease);
        assert_replays(&mut rig);
    }
}

#[test]
fn replaying_only_the_wrong_bodies_gives_the_births_and_ends_of_replaying_all() {
    let mut rig = space(Capacity::new());
    rig.client_config = rig.client_config.with_replay_rate(u32::MAX);
    let motions =
        [Motion::default(), facing_back(40.0), Motion::at(Vec3::X * 9.0), facing_back(300.0)];
    for motion in motions {
        rig.join(round_trip(300), fighter(), motion);
    }
    // Once the others have stopped, each guess is right, however wrong those before it were.
    for round in 0..8 {
        rig.run(0.7, skirmish(round));
        rig.run(0.4, |player, _| Input::firing(player != 2));
        rig.assert_predictions_come_true(|player, _| Input::firing(player != 2));
    }
}

#[test]
fn a_shell_bursts_into_shots_that_its_owner_predicts() {
    let mut rig = space(Capacity::new());
    let ship = rig.join(round_trip(400), fighter(), Motion::default());
    rig.run(2.0, at_ease);
    rig.run_frame(|_, _| Input { shell: true, ..Input::default() });
    rig.run(f64::from(SHELL_LIFE + 1) / 60.0, at_ease);
    let kinds = |rig: &Rig<Battle>| {
        let children = rig.players[0].known_bodies().into_iter().filter(|&id| id != ship);
        children.map(|id| rig.client().kind(id).unwrap().clone()).collect::<Vec<_>>()
    };
    assert_eq!(kinds(&rig), [Kind::Shot, Kind::Shot]);
    rig.assert_predictions_come_true(at_ease);
    rig.run(1.0, at_ease);
    assert_eq!((kinds(&rig), rig.stats().corrections), (vec![], 0));
}

#[test]
fn the_hit_of_a_shot_that_is_gone_by_the_end_of_the_frame_is_still_reported() {
    let mut rig = space(Capacity::new());
    rig.level = Level::new(&[Piece::plane(Vec3::Z * 20.0, -Vec3::Z)]).unwrap();
    let ship = rig.spawn(fighter(), Motion::default());
    rig.server.advance(ms(0), &rig.level);
    rig.server.set_input(ship, Input::firing(true)).unwrap();
    assert_eq!(rig.server.advance(ms(90), &rig.level), 5);
    let (shot, world) = (rig.state(ship).last_child.unwrap(), rig.server.world());
    let hits: Vec<_> =
        world.events().filter(|it| matches!(it.kind, EventKind::Hit { .. })).collect();
    assert!(world.len() == 1 && hits.len() == 1 && hits[0].body == shot, "{hits:?}");
}

#[test]
fn a_hidden_shooters_shots_are_seen_and_felt_and_their_ids_do_not_give_it_away() {
    let ids_with = |delay| {
        let mut rig = space(Capacity::new());
        let own = rig.join(round_trip(100), fighter(), Motion::default());
        // The host's clock is the secret.
        rig.now += delay;
        rig.run_frame(at_ease);
        let cloaked = State { is_cloaked: true, ..State::default() };
        let snipers = [8.0, 600.0]
            .map(|z| rig.server.spawn(fighter(), cloaked.clone(), facing_back(z)).unwrap());
        let mut seen = BTreeSet::new();
        for frame in 0..240 {
            let sniper = snipers[usize::from(frame > 120)];
            rig.server.set_input(sniper, Input::firing(frame > 60 && frame < 180)).unwrap();
            rig.run_frame(at_ease);
            seen.extend(rig.players[0].known_bodies().into_iter().filter(|&id| id != own));
        }
        assert!(seen.len() >= 9 && seen.is_disjoint(&snipers.into()), "{seen:?}");
        rig.run(0.5, at_ease);
        let is_felt = |it: &&backspin::world::Event| it.body == own || it.other == Some(own);
        let felt = rig.players[0].events.iter().filter(is_felt).count()
            - rig.players[0].withdrawn_events.len();
        assert!(felt >= 10 && felt == rig.state(own).hits as usize, "{felt}");
        seen
    };
    let ids = ids_with(ms(0));
    assert!(ids.is_disjoint(&ids_with(std::time::Duration::from_nanos(1))));
    assert!(ids.iter().zip(ids.iter().skip(1)).all(|(a, b)| b.0 - a.0 > 1000));
}

#[test]
fn a_shot_that_depends_on_a_secret_is_sent_to_the_others_and_predicted_by_its_owner() {
    let mut rig = space(Capacity::new());
    let ship = rig.join(round_trip(200), fighter(), Motion::default());
    rig.watch(round_trip(200));
    rig.server.set_state(ship, State { boosts: 3, ..State::default() }).unwrap();
    rig.run(2.0, at_ease);
    rig.run(0.5, open_fire);
    rig.run(0.3, at_ease);
    let speeds = |client: &Client<Battle>| {
        client
            .world()
            .bodies()
            .map(|it| it.velocity().z)
            .filter(|&it| it == 2.0 * MUZZLE_SPEED)
            .count()
    };
    assert_eq!([0, 1].map(|player| speeds(&rig.players[player].client)), [3, 3]);
    assert_eq!(rig.stats().corrections, 0);
}

#[test]
fn rules_that_spawn_otherwise_on_a_client_are_reported_and_the_match_goes_on() {
    let mut rig = space(Capacity::new());
    rig.expects_desyncs = true;
    let ship = rig.join(round_trip(100), fighter(), Motion::default());
    let target = rig.spawn(fighter(), facing_back(400.0));
    rig.run(1.0, at_ease);
    for frame in 0..120 {
        JAMMED.set(frame % 40 < 10);
        rig.run_server();
        JAMMED.set(frame % 40 > 30);
        rig.run_clients(open_fire);
    }
    JAMMED.set(false);
    let mut desyncs = std::iter::from_fn(|| rig.players[0].client.poll_desync());
    assert!(desyncs.any(|desync| matches!(desync, Desync::WrongBodies { .. })));
    rig.run(1.5, open_fire);
    rig.assert_predictions_come_true(open_fire);
    rig.run(2.0, at_ease);
    assert_eq!(rig.players[0].known_bodies(), [ship, target]);
}

#[test]
fn a_player_whose_rules_despawn_it_is_left_without_a_body_and_its_shots_fly_on() {
    let mut rig = space(Capacity::new());
    let ship = rig.join(round_trip(200), fighter(), Motion::default());
    rig.run(1.5, at_ease);
    rig.run_frame(|_, _| Input { fire: true, scuttle: true, ..Input::default() });
    let shot = rig.client().state(ship).unwrap().last_child.unwrap();
    rig.run(0.05, at_ease);
    assert_eq!(rig.players[0].known_bodies(), [shot]);
    rig.run(0.5, at_ease);
    assert_eq!((rig.server.body_of(rig.players[0].peer), rig.client().body()), (None, None));
    assert_eq!(
        (rig.players[0].known_bodies(), rig.server.spawner_of(shot)),
        (vec![shot], Some(ship))
    );
    assert_replays(&mut rig);
}

#[test]
fn the_pose_track_has_each_shot_with_its_kind_from_its_birth_to_its_end() {
    let mut rig = space(Capacity::new());
    let ship = rig.join(round_trip(100), fighter(), Motion::default());
    rig.spawn(fighter(), facing_back(400.0));
    rig.run(6.0, skirmish(1));
    assert!(rig.state(ship).spawned > 20);
    // With another level it cannot simulate.
    let level = Level::new(&[Piece::plane(Vec3::Y * -1e3, Vec3::Y)]).unwrap();
    let mut playback = Playback::new(Battle, recording(&mut rig), &level, Capacity::new()).unwrap();
    for tick in (2..358).step_by(2).map(Tick) {
        playback.seek(tick, &level).unwrap();
        assert!(playback.fallback().is_some() && playback.losses().next().is_none());
        assert!(playback.poses().map(|(id, _)| id).eq(rig.truth[&tick].keys().copied()), "{tick}");
        for (id, pose) in playback.poses() {
            let truth = std::array::from_fn(|axis| f64::from_bits(rig.truth[&tick][&id].0[axis]));
            assert!(pose.position.distance(Position::from(truth)) < 1e-3);
            assert!(playback.kind(id).is_some());
        }
    }
}

#[test]
fn a_server_can_credit_every_hit_of_a_shot_that_has_ended_at_any_frame_rate() {
    for frame in [10, 17, 50, 240] {
        let mut rig = space(Capacity::new().with_bodies(128));
        let ship = rig.spawn(fighter(), Motion::default());
        let target = rig.spawn(fighter(), facing_back(100.0));
        let (server, mut credited) = (&mut rig.server, 0);
        for now in (0..3000).step_by(frame) {
            server.set_input(ship, Input::firing(true)).unwrap();
            server.advance(ms(now), &rig.level);
            for shot in server.world().events_of(target).filter_map(|event| event.other) {
                assert!(server.kind(shot) == Some(&Kind::Shot) && server.state(shot).is_some());
                credited += u32::from(server.spawner_of(shot) == Some(ship));
            }
        }
        assert!(credited > 20 && credited == rig.state(target).hits, "{credited} at {frame} ms");
    }
}

#[test]
fn a_client_knows_the_kind_of_each_body_in_its_events() {
    for (link, frame) in [(round_trip(300), 10), (round_trip(120), 50), (bad_link(), 33)] {
        let mut rig = space(Capacity::new());
        rig.frame = ms(frame);
        rig.join(link, fighter(), Motion::default());
        rig.join(link.with_seed(9), fighter(), facing_back(40.0));
        let mut with_a_shot = 0;
        while rig.now < ms(8000) {
            // Each burst is a surprise to the other side, whose replay has the shots' whole lives.
            rig.run_frame(|player, tick| Input::firing((tick.0 + 11 * player as u32) % 50 < 8));
            for Player { client, .. } in &rig.players {
                for event in client.events().chain(client.withdrawn_events()) {
                    let kinds: Vec<_> =
                        event.sides().map(|it| client.kind(it.body).unwrap()).collect();
                    with_a_shot += u32::from(kinds.contains(&&Kind::Shot));
                }
            }
        }
        assert!(with_a_shot > 40, "{with_a_shot}");
    }
}

#[test]
fn a_client_knows_the_kind_of_a_hidden_ships_shot_that_hit_it_between_two_snapshots() {
    let mut rig = space(Capacity::new());
    rig.join(round_trip(100), fighter(), Motion::default());
    let cloaked = State { is_cloaked: true, ..State::default() };
    let sniper = rig.server.spawn(fighter(), cloaked, facing_back(10.0)).unwrap();
    rig.run(1.0, at_ease);
    let mut hits = 0;
    while rig.now < ms(4000) {
        // An odd period puts the shots at each place between the snapshots.
        rig.server
            .set_input(sniper, Input::firing(rig.server.world().tick().0.is_multiple_of(7)))
            .unwrap();
        rig.run_frame(at_ease);
        let client = rig.client();
        for side in client.events().flat_map(|event| event.sides()) {
            let kind = client.kind(side.body).unwrap();
            hits += u32::from(*kind == Kind::Shot && matches!(side.kind, EventKind::Hit { .. }));
        }
    }
    assert!(hits > 10, "{hits}");
}
