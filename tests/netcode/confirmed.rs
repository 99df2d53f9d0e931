//! The confirmed world: many bodies are predicted from inputs alone, and only the mispredicted are replayed.

use backspin::Tick;
use backspin::dynamics::Motion;
use backspin::math::{Rng, Vec3};
use backspin::net::*;
use backspin::world::{BodyId, WorldConfig};

use crate::marbles::{Form, Input, Kind, Marbles, Veil};
use crate::rig::*;

fn grid(count: usize, width: usize, gap: f32) -> impl Iterator<Item = (f32, f32)> {
    let middle = (width - 1) as f32 / 2.0;
    (0..count).map(move |it| ((it / width) as f32 * gap, ((it % width) as f32 - middle) * gap))
}

#[test]
fn a_lone_player_ploughs_through_fifty_awake_crates_without_a_correction() {
    let mut rig = Rig::in_world(WorldConfig::new().with_sleeping(false));
    rig.join(round_trip(400), Kind::default(), on_floor(-12.0, 0.1));
    for (x, z) in grid(50, 5, 0.7) {
        rig.spawn(Kind { form: Form::Crate, ..Kind::default() }, Motion::at(Vec3::new(x, 0.3, z)));
    }
    rig.run(1.5, idle);
    let start = rig.server.tick().into();
    rig.run(5.0, |_, tick| Input::tilted(1.0, (tick.0 % 40) as f32 / 40.0 - 0.5));
    let bodies = rig.server.world().bodies();
    let moved = bodies.filter(|it| it.position().distance(rig.true_position(it.id(), start)) > 0.1);
    assert!(moved.count() > 20);
    assert_eq!((rig.client().world().len(), rig.stats().corrections), (51, 0));
}

/// A player, an AI beside it, and balls that roll apart from both, `count` in all.
fn field(count: usize) -> (Rig, BodyId) {
    let mut rig = Rig { level: room(200.0), ..Rig::new() };
    rig.join(round_trip(200), Kind::default(), on_floor(-40.0, 0.0));
    let ai = rig.spawn(Kind::default(), on_floor(-80.0, 0.0));
    for (x, z) in grid(count - 2, 16, 3.0) {
        rig.spawn(Kind::default(), on_floor(x, z).with_velocity(Vec3::X));
    }
    (rig, ai)
}

#[test]
fn a_client_predicts_256_moving_bodies_on_a_few_kilobits() {
    let (mut rig, _) = field(256);
    rig.run(3.0, restless);
    let before = rig.stats();
    rig.run(1.0, restless);
    assert_eq!((rig.client().world().len(), rig.stats().corrections), (256, 0));
    assert!(rig.stats().bytes_received - before.bytes_received < 30_000 / 8);
    rig.assert_predictions_come_true(restless);
}

#[test]
fn one_mispredicted_body_of_a_hundred_is_replayed_alone() {
    let (mut rig, ai) = field(100);
    rig.run(2.0, idle);
    let before = rig.stats();
    for _ in 0..60 {
        rig.server.set_input(ai, restless(1, rig.server.tick())).unwrap();
        rig.run_frame(idle);
    }
    let after = rig.stats();
    assert!(after.corrections > before.corrections + 20);
    assert_eq!(
        after.moves_replayed - before.moves_replayed,
        after.ticks_replayed - before.ticks_replayed
    );
}

/// Between surprises every guess is right, so the prediction must be the truth. That includes each body that a
/// replay has left alone, or has caught up with halfway.
#[test]
fn a_replay_of_some_bodies_comes_to_the_same_bits_as_the_server() {
    let (mut checked, mut moves, mut all_moves) = (0, 0, 0);
    for seed in 0..12 {
        let (mut rig, mut dice) = (Rig { level: room(9.0), ..Rig::new() }, Rng::new(seed));
        rig.client_config = ClientConfig::new().with_replay_rate([4, u32::MAX][seed as usize % 2]);
        rig.join(round_trip(250), Kind::bouncy(), on_floor(-8.0, -8.0));
        let mut ais = Vec::new();
        for (x, z) in grid(30, 6, 2.6) {
            let form = [Form::Ball, Form::Ball, Form::Crate, Form::Row(2)][dice.below(4) as usize];
            let kind = Kind { form, reach: dice.below(3) as f32 * 0.4, ..Kind::bouncy() };
            let drift = Vec3::new(dice.range(-3.0, 3.0), 0.0, dice.range(-3.0, 3.0));
            let id = rig.spawn(kind, on_floor(x - 5.0, z).with_velocity(drift));
            ais.extend((form == Form::Ball).then_some((id, Input::default())));
        }
        let (mut surprised_at, mut predictions) = (Tick(0), Vec::new());
        for frame in 0..360 {
            let tick = rig.server.tick();
            if frame % 45 == 0 {
                let place = dice.below(ais.len() as u32) as usize;
                ais[place].1 = Input::tilted(dice.range(-1.0, 1.0), dice.range(-1.0, 1.0));
                surprised_at = tick;
                predictions.retain(|(end, _)| !Tick::is_after(*end, tick));
            }
            ais.iter().for_each(|&(id, input)| rig.server.set_input(id, input).unwrap());
            rig.run_frame(|_, tick| Input { press: tick.0 % 25 == 0, ..restless(0, tick) });
            let client = rig.client();
            // A large replay takes a few frames, during which the confirmed world stands still.
            if frame > 90 && client.confirmed_tick().is_after(surprised_at + 2) {
                let predicted = scene(client.world(), |id| client.state(id).unwrap());
                predictions.push((client.tick(), predicted));
            }
        }
        for (tick, predicted) in predictions.iter().filter(|(it, _)| rig.truth.contains_key(it)) {
            assert!(*predicted == rig.truth[tick], "seed {seed}, tick {tick}");
            checked += 1;
        }
        moves += rig.stats().moves_replayed;
        all_moves += rig.stats().ticks_replayed * 31;
    }
    assert!(checked > 200 && moves < all_moves * 9 / 10, "{checked}, {moves} of {all_moves}");
}

/// The rig fails on any wrong hash.
#[test]
fn no_edit_secret_or_shortage_gives_a_wrong_hash() {
    for seed in 0..12 {
        let mut dice = Rng::new(seed);
        let config = ServerConfig::new().with_budget([40, 100, 256][seed as usize % 3]);
        let mut rig = Rig { level: room(5.0), ..Rig::with(config, Capacity::new()) };
        rig.client_capacity = Capacity::new().with_predicted([5, 256][seed as usize % 2]);
        let spot = |dice: &mut Rng| on_floor(dice.range(-4.0, 4.0), dice.range(-4.0, 3.0));
        for _ in 0..2 {
            rig.join(bad_link(), Kind { reach: 1.0, ..Kind::bouncy() }, spot(&mut dice));
        }
        let mut others = Vec::new();
        for _ in 0..240 {
            let other = others.get(dice.below(14) as usize).copied();
            match (dice.below(12), other) {
                (0..3, None) => {
                    let veil = [Veil::None, Veil::None, Veil::Stealth][dice.below(3) as usize];
                    let form = [Form::Ball, Form::Crate, Form::Row(2)][dice.below(3) as usize];
                    let kind = Kind { veil, form, reach: dice.below(2) as f32, ..Kind::bouncy() };
                    others.push(rig.spawn(kind, spot(&mut dice)));
                }
                (0, Some(id)) => {
                    rig.server.despawn(id).unwrap();
                    others.retain(|&it| it != id);
                }
                (1, Some(id)) => rig.server.teleport(id, spot(&mut dice)).unwrap(),
                (2, Some(id)) => rig.server.shove(id, Vec3::X * 0.3).unwrap(),
                (3, Some(_)) => rig.server.set_shared(dice.below(2) as i8).unwrap(),
                (4.., Some(id)) => {
                    let input = Input { press: dice.chance(0.2), stow: 1, ..restless(2, Tick(0)) };
                    rig.server.set_input(id, input).unwrap();
                }
                _ => {}
            }
            rig.run_frame(|player, tick| Input {
                press: tick.0 % 30 == 0,
                stow: (tick.0 % 45 == 0).into(),
                ..restless(player, tick)
            });
        }
        assert!(rig.players.iter().all(|player| player.client.stats().approvals > 0), "{seed}");
    }
}

#[test]
fn long_replays_outlast_stalls_despawns_and_new_kinds() {
    for seed in 0..6 {
        let (mut rig, mut dice) = (Rig { level: room(6.0), ..Rig::new() }, Rng::new(seed));
        rig.client_config =
            ClientConfig::new().with_replay_rate(4).with_input_delay(seed as u32 % 3);
        let spot = |dice: &mut Rng| on_floor(dice.range(-5.0, 5.0), dice.range(-5.0, 4.0));
        let spawn = |rig: &mut Rig, dice: &mut Rng| {
            let form = [Form::Ball, Form::Crate, Form::Row(2)][dice.below(3) as usize];
            let cargo = vec![dice.below(200) as u8];
            let kind = Kind { form, cargo, reach: dice.below(2) as f32, ..Kind::bouncy() };
            rig.spawn(kind, spot(dice))
        };
        rig.join(bad_link(), Kind::bouncy(), spot(&mut dice));
        let mut others: Vec<_> = (0..24).map(|_| spawn(&mut rig, &mut dice)).collect();
        for frame in 0..400 {
            let place = dice.below(24) as usize;
            rig.server.set_input(others[place], restless(place, rig.server.tick())).unwrap();
            if dice.chance(0.1) {
                rig.server.despawn(others[place]).unwrap();
                others[place] = spawn(&mut rig, &mut dice);
            }
            for _ in 0..if frame % 130 == 100 { 45 } else { 0 } {
                rig.now += rig.frame;
                rig.run_clients(restless);
            }
            rig.players[0].is_frozen = frame % 170 > 150;
            rig.run_frame(restless);
        }
        rig.players[0].set_link(round_trip(300));
        rig.run(3.0, restless);
        rig.assert_predictions_come_true(restless);
    }
}

#[test]
fn the_highest_replay_rate_spreads_nothing_even_if_no_time_has_passed() {
    let (mut rig, _) = field(2);
    rig.players[0].client =
        Client::new(Marbles, ClientConfig::new().with_replay_rate(u32::MAX), Capacity::new())
            .unwrap();
    grid(60, 8, 3.0)
        .for_each(|(x, z)| _ = rig.spawn(Kind::default(), on_floor(x, z).with_velocity(Vec3::X)));
    rig.run(2.0, idle);
    for wind in 0..20 {
        rig.server.set_shared(wind).unwrap();
        rig.run_server();
        let (time, before) = (rig.client_time(), rig.stats());
        rig.players[0].client.advance(time, &rig.level, |_| Input::default()).unwrap();
        rig.run_clients(idle);
        let after = rig.stats();
        let ticks = after.ticks_replayed - before.ticks_replayed;
        assert_eq!(after.moves_replayed - before.moves_replayed, 62 * ticks);
    }
    assert!(*rig.client().shared() > 0);
}

#[test]
fn a_driven_body_can_join_the_prediction_half_way_round_the_ticks() {
    let first = Tick(i32::MAX as u32 - 130);
    let mut rig = Rig::with(ServerConfig::new().with_first_tick(first), Capacity::new());
    rig.join(round_trip(300), Kind::default(), on_floor(0.0, 0.0));
    rig.run(2.0, idle);
    let ai = rig.spawn(Kind::default(), on_floor(5.0, 0.0));
    rig.server.set_input(ai, Input::default()).unwrap();
    rig.run(1.0, idle);
    assert_eq!(rig.client().relevance(ai), Relevance::Predicted);
}
