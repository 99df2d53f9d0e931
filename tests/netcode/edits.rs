//! The server's edits, and what both sides refuse.

use backspin::dynamics::Motion;
use backspin::math::{Rng, Vec3};
use backspin::net::*;
use backspin::world::{BodyId, WorldConfig, WorldError};

use crate::marbles::{Form, Input, Kind, Marbles, State, Veil};
use crate::rig::*;

#[test]
fn each_edit_reaches_the_client_in_one_correction() {
    type Edit = fn(&mut Server<'_, Marbles>, BodyId) -> Result<(), ServerError>;
    let edits: [Edit; 4] = [
        |server, id| server.shove(id, Vec3::X),
        |server, id| server.teleport(id, on_floor(9.0, 9.0)),
        |server, id| server.set_state(id, State { grown: 20, ..State::default() }),
        |server, _| server.set_shared(3),
    ];
    for edit in edits {
        let mut rig = Rig::new();
        let ball = rig.join(round_trip(200), Kind::default(), on_floor(0.0, 0.0));
        rig.run(1.0, restless);
        let digest = rig.server.digest();
        edit(&mut rig.server, ball).unwrap();
        assert_ne!(rig.server.digest(), digest);
        rig.run(0.3, restless);
        rig.assert_predictions_come_true(restless);
        assert_eq!((rig.stats().corrections, rig.client().shared()), (1, rig.server.shared()));
    }
}

#[test]
fn a_teleport_is_not_counted_as_an_error_of_position() {
    let mut rig = Rig::new();
    let ball = rig.join(round_trip(200), Kind::default(), on_floor(0.0, 0.0));
    rig.run(1.0, idle);
    rig.server.teleport(ball, on_floor(9.0, 0.0)).unwrap();
    rig.run(0.5, idle);
    assert_eq!((rig.stats().corrections, rig.stats().largest_correction), (1, 0.0));
    rig.server.set_motion(ball, on_floor(9.0, 2.0)).unwrap();
    rig.run(0.5, idle);
    assert_eq!((rig.stats().corrections, rig.stats().largest_correction), (2, 2.0));
}

#[test]
fn a_player_can_change_bodies() {
    let mut rig = Rig::new();
    let first = rig.join(round_trip(200), Kind::default(), on_floor(0.0, 0.0));
    let second = rig.spawn(Kind::default(), on_floor(0.0, 9.0));
    rig.run(1.0, restless);
    rig.server.assign(rig.players[0].peer, Some(second)).unwrap();
    let (driven, tick) = (rig.state(first).driven, rig.server.tick());
    rig.run(0.3, restless);
    rig.assert_predictions_come_true(restless);
    assert_eq!((rig.client().body(), rig.stats().corrections), (Some(second), 1));
    assert_eq!(rig.state(first).driven, driven);
    assert_eq!(rig.state(second).driven as i32, rig.server.tick().since(tick));
}

fn edit_at_random(rig: &mut Rig, dice: &mut Rng, rarity: u32) {
    let ids: Vec<_> = rig.server.world().bodies().map(|body| body.id()).collect();
    let id = ids[dice.below(ids.len() as u32) as usize];
    let place = Vec3::new(dice.range(-2.0, 2.0), dice.range(0.5, 1.5), dice.range(-2.0, 2.0));
    let (server, motion) = (&mut rig.server, Motion::at(place));
    let state = server.state(id).unwrap().clone();
    // Some are refused, such as a body that another peer drives.
    let _ = match dice.below(rarity) {
        0 | 1 if ids.len() < 16 => {
            let forms = [Form::Ball, Form::Crate, Form::Crate, Form::Row(2), Form::Sack];
            let kind = Kind {
                form: forms[dice.below(5) as usize],
                reach: if dice.chance(0.2) { 0.5 } else { 0.0 },
                veil: if dice.chance(0.1) { Veil::Riddle } else { Veil::None },
                ..Kind::default()
            };
            server.spawn(kind, State::default(), motion).map(drop)
        }
        2 if ids.len() > 6 => server.despawn(id),
        3 => {
            server.assign(rig.players[dice.below(2) as usize].peer, dice.chance(0.7).then_some(id))
        }
        4 => server.shove(id, place * 0.1),
        5 => server.teleport(id, motion),
        6 => server.set_motion(id, motion),
        7 => server.set_state(id, State { grown: dice.below(20) as i32, ..state }),
        8 => server.set_state(id, State { pocket: vec![1; dice.below(3) as usize], ..state }),
        9 => server.set_shared(dice.chance(0.1).into()),
        10..13 => {
            let (stow, grow) = ([0, 1, u8::MAX][dice.below(3) as usize], dice.below(3) as i8 - 1);
            server.set_input(id, Input { stow, grow, ..Input::pressed(dice.chance(0.3)) })
        }
        _ => Ok(()),
    };
}

#[test]
fn no_order_of_edits_and_late_frames_gives_a_wrong_hash() {
    for seed in 0..12 {
        let (mut dice, rarity) = (Rng::new(seed), [20, 150, 600][seed as usize % 3]);
        let config = ServerConfig::new().with_snapshot_rate([30, 60, 10, 20][seed as usize % 4]);
        let mut rig = Rig { level: room(3.0), ..Rig::with(config, Capacity::new()) };
        rig.join(round_trip(50), Kind::default(), on_floor(-2.0, -2.0));
        rig.join(bad_link(), Kind::default(), on_floor(2.0, 2.0));
        rig.spawn(Kind { form: Form::Lift(10.0), ..Kind::default() }, on_floor(10.0, 0.0));
        for step in 0..9 {
            let place = Vec3::new((step / 3) as f32 * 0.6, 0.3 + (step % 3) as f32 * 0.6, 0.0);
            rig.spawn(Kind { form: Form::Crate, ..Kind::default() }, Motion::at(place));
        }
        for _ in 0..300 {
            rig.frame = ms(5 + u64::from(dice.below(60)));
            edit_at_random(&mut rig, &mut dice, rarity);
            while dice.chance(0.6) && rig.server.step_if_due(rig.now + rig.frame, &rig.level) {
                edit_at_random(&mut rig, &mut dice, rarity);
            }
            rig.run_frame(if seed % 5 == 0 { restless } else { idle });
        }
    }
}

#[track_caller]
fn assert_invalid<T: std::fmt::Debug>(result: Result<T, ServerError>, name: &str) {
    let is_named = matches!(&result, Err(ServerError::Invalid(cause)) if cause.name() == name);
    assert!(is_named, "{result:?}");
}

#[test]
fn a_refused_edit_names_its_cause_and_changes_nothing() {
    let capacity = Capacity::new().with_bodies(3).with_kinds(2).with_peers(1);
    let mut server = Server::new(Marbles, ServerConfig::new(), capacity).unwrap();
    let (kind, state, here) = (Kind::default, State::default, on_floor(0.0, 0.0));
    let ball = server.spawn(kind(), state(), here).unwrap();
    let (digest, absent) = (server.digest(), BodyId(9));

    let long_kind = Kind { cargo: vec![0; 64_000], ..kind() };
    let long_state = || State { neighbours: vec![0; 256], ..state() };
    let nowhere = Motion::at(Vec3::splat(f32::NAN));
    assert_invalid(server.spawn(long_kind, state(), here), "kind");
    assert_invalid(server.spawn(kind(), long_state(), here), "state");
    assert_invalid(server.spawn(Kind { reach: 1.0, ..kind() }, state(), nowhere), "position");
    assert_invalid(server.spawn(Kind { restitution: 2.0, ..kind() }, state(), here), "restitution");
    assert_invalid(server.set_state(ball, long_state()), "state");
    assert_invalid(server.set_state(ball, State { grown: -50, ..state() }), "radius");
    assert_invalid(server.shove(ball, nowhere.position.to_vec3()), "impulse");
    assert_invalid(server.teleport(ball, nowhere), "position");
    let no_body = Err(ServerError::World(WorldError::NoSuchBody(absent)));
    let peer = server.add_peer().unwrap();
    assert_eq!(server.despawn(absent), no_body);
    assert_eq!(server.assign(peer, Some(absent)), no_body);
    assert_eq!(server.set_input(absent, Default::default()), no_body);
    assert_eq!(server.add_peer(), Err(ServerError::TooManyPeers));
    assert_eq!(server.digest(), digest);

    assert_eq!(server.spawn(Kind::bouncy(), state(), here), Ok(BodyId(1)));
    let third = Kind { reach: 1.0, ..kind() };
    assert_eq!(server.spawn(third, state(), here), Err(ServerError::TooManyKinds));
    assert_eq!(server.spawn(kind(), state(), here), Ok(BodyId(2)));
    let full = ServerError::World(WorldError::Full { capacity: 3 });
    assert_eq!(server.spawn(kind(), state(), here), Err(full));

    server.remove_peer(peer).unwrap();
    assert_ne!(server.add_peer().unwrap(), peer);
    assert_eq!(server.assign(peer, Some(ball)), Err(ServerError::UnknownPeer));
    assert_eq!(server.handle_packet(ms(0), peer, &[]), Err(PacketError::UnknownPeer));
}

#[test]
fn bad_settings_are_named() {
    let server = |config, capacity| Server::new(Marbles, config, capacity);
    let still = WorldConfig::new().with_tick_rate(0);
    assert_invalid(server(ServerConfig::new().with_world(still), Capacity::new()), "tick rate");
    assert_invalid(
        server(ServerConfig::new().with_snapshot_rate(0), Capacity::new()),
        "snapshot rate",
    );
    let endless = Capacity::new().with_peers(usize::MAX).with_visible(usize::MAX);
    assert_eq!(server(ServerConfig::new(), endless).unwrap_err(), ServerError::OutOfMemory);

    let client = |config, capacity| Client::new(Marbles, config, capacity).unwrap_err().to_string();
    assert_eq!(
        client(ClientConfig::new().with_input_margin(0), Capacity::new()),
        "input margin must be from 1 to 16 ticks"
    );
    assert!(client(ClientConfig::new().with_world(still), Capacity::new()).contains("tick rate"));
    assert!(client(ClientConfig::new(), endless).contains("memory"));
}

#[test]
fn capacities_of_zero_make_an_empty_match() {
    let none = Capacity::new().with_bodies(0).with_visible(0).with_kinds(0);
    let mut rig = Rig { client_capacity: Capacity::new(), ..Rig::with(ServerConfig::new(), none) };
    rig.watch(round_trip(50));
    rig.run(1.0, restless);
    rig.assert_converged();

    let mut rig = Rig::with(ServerConfig::new(), none.with_peers(0));
    rig.run(1.0, idle);
    assert_eq!(rig.server.add_peer(), Err(ServerError::TooManyPeers));
}

/// An owned server and client can move between threads.
const _: () = {
    const fn assert_shareable<T: Send + Sync + 'static>() {}
    assert_shareable::<(Server<'static, Marbles>, Client<'static, Marbles>)>();
};
