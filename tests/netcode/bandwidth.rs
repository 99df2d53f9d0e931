//! Bodies that are only seen: how exactly they arrive, how often, and in how many bits.

use std::collections::BTreeMap;
use std::time::Duration;

use backspin::dynamics::Motion;
use backspin::game::{Control, Game};
use backspin::geometry::{Level, Piece};
use backspin::math::{Pose, Rng, Vec3};
use backspin::net::*;
use backspin::world::{BodyBuilder, BodyId};

use crate::marbles::{Kind, State};
use crate::rig::*;

#[allow(dead_code, reason = "only the benchmarks use the rest")]
#[path = "../../benches/scenes/mod.rs"]
mod scenes;
use scenes::pinball::{MATERIAL, Table};
use scenes::shoved::Push;

/// The most that the first player was sent in any one second from `start` on, in kbit.
fn peak_kbit(rig: &Rig, start: Duration) -> f64 {
    let sent = &rig.players[0].sent;
    let within = |from: Duration| {
        let second = sent.iter().filter(move |(at, _)| (from..=from + ms(1000)).contains(at));
        second.map(|(_, bytes)| bytes.len()).sum::<usize>()
    };
    let starts = sent.iter().map(|(at, _)| *at).filter(|&at| at >= start);
    starts.map(within).max().unwrap() as f64 * 8.0 / 1e3
}

fn bouncing_crowd(rig: &mut Rig, count: u32) -> Vec<BodyId> {
    let mut dice = Rng::new(5);
    let ball = |cell: u32| {
        let place = Vec3::new((cell % 6) as f32 * 3.0, 2.0, (cell / 6) as f32 * 3.0);
        let motion = Motion::at(place).with_velocity(dice.direction() * 6.0);
        rig.spawn(Kind::bouncy(), motion.with_spin(dice.direction() * 20.0))
    };
    (0..count).map(ball).collect()
}

#[test]
fn a_spectator_on_a_broken_link_ends_with_the_same_bits_as_one_on_a_clean_link() {
    let mut rig = Rig::aloof();
    let balls = bouncing_crowd(&mut rig, 12);
    rig.watch(round_trip(100));
    rig.watch(round_trip(100));
    rig.server.set_focus(rig.players[0].peer, Vec3::splat(-20.0)).unwrap();
    rig.server.set_focus(rig.players[1].peer, Vec3::splat(-20.0)).unwrap();
    let set_loss = |rig: &mut Rig, down, up| {
        rig.players[0].down.set_config(round_trip(100).with_loss(down)).unwrap();
        rig.players[0].up.set_config(round_trip(100).with_loss(up)).unwrap();
    };
    set_loss(&mut rig, 1.0, 0.0);
    while rig.players[0].sent.len() < 3 {
        rig.run_frame(idle);
    }
    // An error in one delta would be carried into every later one, and would grow.
    let mut errors = Vec::new();
    for (seconds, up) in [(2, 0.0), (3, 1.0), (2, 0.0)] {
        set_loss(&mut rig, 0.3, up);
        for _ in 0..seconds * 60 {
            rig.run_frame(idle);
            let Some(time) = rig.client().view_time(rig.client_time()) else { continue };
            for (id, pose) in rig.client().poses(rig.client_time()).filter(|_| rig.now > ms(500)) {
                errors.push(pose.position.distance(rig.true_position(id, time)));
            }
        }
    }
    errors.sort_by(f32::total_cmp);
    assert!(
        errors.len() > 4000 && errors[errors.len() / 2] < 0.005,
        "{}",
        errors[errors.len() / 2]
    );

    for &ball in &balls {
        let body = rig.server.world().body(ball).unwrap();
        let place = Vec3::new(ball.0 as f32 * 1.2345, 0.5, body.position().to_vec3().z);
        rig.server.set_motion(ball, Motion::at(place).with_rotation(body.pose().rotation)).unwrap();
    }
    rig.run(3.0, idle);
    let [broken, clean] = [0, 1].map(|player| {
        let player = &rig.players[player];
        player.client.poses(player.time(rig.now)).collect::<Vec<_>>()
    });
    assert_eq!((broken.len(), &broken), (12, &clean));
    for (id, pose) in broken {
        let truth = rig.server.world().body(id).unwrap().pose();
        assert!((pose.position - truth.position).abs().max_element() <= 1e-3);
        assert!(pose.rotation.angle_between(truth.rotation).to_degrees() <= 0.3);
    }
}

#[test]
#[ignore = "slow: run in release"]
fn every_budget_is_held_and_still_lets_the_player_join() {
    for budget in [32, 64, 256, 10_000] {
        let mut rig = Rig::with(ServerConfig::new().with_budget(budget), Capacity::new());
        let balls = bouncing_crowd(&mut rig, 36);
        let own = rig.join(round_trip(100), Kind::bouncy(), on_floor(-20.0, -20.0));
        rig.run(3.5, restless);
        // Its own body may overrun a small budget by one datagram's excess.
        let excess = if budget < 64 { 1.0 } else { 0.0 };
        assert!(peak_kbit(&rig, ms(0)) <= f64::from(budget) + excess, "{budget}");
        assert_eq!(rig.players[0].known_bodies(), [&balls[..], &[own]].concat(), "{budget}");
        assert_eq!(rig.client().body(), Some(own));
    }
}

#[test]
#[ignore = "slow: run in release"]
fn nine_hundred_bodies_share_the_budget_by_distance_and_cost_little_asleep() {
    let capacity = Capacity::new().with_bodies(901).with_visible(901);
    let mut rig = Rig::with(ServerConfig::new(), capacity);
    rig.level = room(500.0);
    let rolling = |x, z| on_floor(x, z).with_velocity(Vec3::X).with_spin(Vec3::Z * -2.0);
    let place = |cell: u32| [cell % 30, cell / 30].map(|step| (step as f32 - 14.5) * 3.5);
    let balls: Vec<_> =
        (0..900).map(place).map(|[x, z]| rig.spawn(Kind::default(), rolling(x, z))).collect();
    rig.join(round_trip(100).with_loss(0.02), Kind::default(), rolling(0.0, 0.0));
    rig.run(5.0, idle);

    // Each body's state carries the frame's number, so a change on the client is an update.
    let mut updates = BTreeMap::<BodyId, (u32, u32)>::new();
    for frame in 1..=360 {
        for &ball in &balls {
            rig.server.set_state(ball, State { hops: frame, ..State::default() }).unwrap();
        }
        rig.run_frame(idle);
        rig.truth.clear();
        for &ball in balls.iter().filter(|&&id| rig.client().relevance(id) == Relevance::Seen) {
            let (last, count) = updates.entry(ball).or_default();
            let hops = rig.client().state(ball).unwrap().hops;
            *count += u32::from(std::mem::replace(last, hops) != hops);
        }
    }
    let mean_within = |range: std::ops::Range<f32>| {
        let is_in =
            |id: &BodyId| range.contains(&Vec3::new(place(id.0)[0], 0.0, place(id.0)[1]).length());
        let counts: Vec<_> =
            updates.iter().filter(|(id, _)| is_in(id)).map(|(_, it)| it.1).collect();
        f64::from(counts.iter().sum::<u32>()) / counts.len() as f64
    };
    let starved = updates.values().filter(|&&(_, count)| count == 0).count();
    assert!(updates.len() >= 876 && starved == 0, "{starved} of {}", updates.len());
    assert!(mean_within(12.0..20.0) > 2.0 * mean_within(55.0..80.0));
    assert!((230.0..=256.0).contains(&peak_kbit(&rig, ms(0))), "{}", peak_kbit(&rig, ms(0)));

    for id in (0..=900).map(BodyId) {
        let position = rig.server.world().body(id).unwrap().position();
        rig.server.set_motion(id, Motion::at(position)).unwrap();
    }
    rig.run(5.0, idle);
    assert!(rig.server.world().bodies().all(|body| body.is_asleep()));
    assert!(peak_kbit(&rig, rig.now - ms(2000)) < 20.0, "{}", peak_kbit(&rig, rig.now - ms(2000)));
}

#[test]
fn a_seen_body_shows_only_its_redacted_state() {
    let mut rig = Rig::aloof();
    rig.join(bad_link(), Kind::default(), on_floor(0.0, 0.0));
    let far = rig.spawn(Kind::default(), on_floor(20.0, 0.0));
    let secret = 0x0abc_def1;
    for hops in 1..4 {
        rig.server.set_state(far, State { hops, presses: secret, ..State::default() }).unwrap();
        rig.run(1.0, idle);
        assert_eq!(rig.client().state(far), Some(&State { hops, ..State::default() }));
    }
}

#[test]
fn a_state_too_long_for_the_budget_does_not_block_other_bodies() {
    let config = ServerConfig::new().with_budget(32).with_prediction_range(0.0);
    let mut rig = Rig::with(config, Capacity::new());
    rig.watch(round_trip(100));
    let long = State { banner: vec![7; 200], ..State::default() };
    let near = rig.server.spawn(Kind::default(), long.clone(), on_floor(5.0, 0.0)).unwrap();
    let far = rig.spawn(Kind::default(), on_floor(25.0, 0.0));
    rig.run(2.0, idle);
    assert_eq!(
        (rig.players[0].known_bodies(), rig.client().state(near)),
        (vec![near, far], Some(&long))
    );
}

/// A match at 16 kbit/s that has settled, with the player's body and one that it only sees.
fn narrow_match() -> (Rig, BodyId, BodyId) {
    let config = ServerConfig::new().with_budget(16).with_prediction_range(0.0);
    let mut rig = Rig::with(config, Capacity::new());
    let own = rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
    let far = rig.spawn(Kind::default(), on_floor(15.0, 0.0));
    rig.run(2.0, idle);
    (rig, own, far)
}

fn long_state(byte: u8) -> State {
    State { banner: vec![byte; 200], ..State::default() }
}

#[test]
fn a_players_own_state_in_every_frame_starves_neither_seen_bodies_nor_a_new_kind() {
    let (mut rig, own, far) = narrow_match();
    let laden = Kind { cargo: vec![7; 900], ..Kind::default() };
    rig.server.set_kind(own, laden.clone(), State::default()).unwrap();
    let end = rig.now + ms(20_000);
    for frame in 0.. {
        // An edit makes the server send the whole state.
        rig.server.set_state(own, long_state(frame as u8)).unwrap();
        if frame == 300 {
            rig.server.teleport(far, on_floor(15.0, 5.0)).unwrap();
        }
        rig.run_frame(idle);
        if rig.now > end {
            break;
        }
    }
    assert!(rig.client().kind(own) == Some(&laden));
    assert!(rig.drawn(far).unwrap().position.distance(Vec3::new(15.0, 0.5, 5.0)) < 0.01);
}

#[test]
fn a_seen_bodys_long_state_gets_its_turn_in_short_datagrams_that_are_full_of_frames() {
    let config = ServerConfig::new().with_max_datagram(512).with_prediction_range(0.0);
    let mut rig = Rig::with(config, Capacity::new());
    let own = rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
    let far = [15.0, -15.0].map(|x| rig.spawn(Kind::default(), on_floor(x, 0.0)));
    for frame in 0..240 {
        rig.server.set_state(own, long_state(frame)).unwrap();
        if frame == 120 {
            rig.server.set_state(far[0], long_state(7)).unwrap();
        } else if frame == 150 {
            rig.server.teleport(far[1], on_floor(-15.0, 5.0)).unwrap();
        }
        rig.run_frame(idle);
    }
    assert_eq!(rig.client().state(far[0]).unwrap().banner, [7; 200]);
    assert!(rig.drawn(far[1]).unwrap().position.distance(Vec3::new(-15.0, 0.5, 5.0)) < 0.01);
    assert!(rig.server.tick().since(rig.client().confirmed_tick()) < 10);
}

#[test]
fn a_seen_bodys_restless_long_state_takes_turns_with_the_frames_on_a_narrow_link() {
    let (mut rig, own, far) = narrow_match();
    for frame in 0..1200 {
        for id in [own, far] {
            rig.server.set_state(id, long_state(frame as u8)).unwrap();
        }
        rig.run_frame(idle);
    }
    let lag = rig.server.tick().since(rig.client().confirmed_tick());
    assert!(lag < 120, "{lag} ticks behind");
    assert_eq!(rig.client().state(far).unwrap().banner.len(), 200);
}

#[test]
fn a_narrow_link_on_which_every_frame_is_a_restart_still_tells_of_a_new_body() {
    let (mut rig, own, _) = narrow_match();
    let (levels, mut newcomer) = ([room(40.0), room(41.0)], None);
    for frame in 0..900 {
        // Each change of level restarts the frames.
        rig.level = room(40.0 + (frame % 2) as f32);
        rig.server.set_state(own, long_state(frame as u8)).unwrap();
        if frame == 300 {
            newcomer = Some(rig.spawn(Kind::default(), on_floor(-15.0, 0.0)));
        }
        rig.run_server();
        let player = &mut rig.players[0];
        player.receive(rig.now);
        let level = &levels[usize::from(player.client.awaited_level() == Some(levels[1].digest()))];
        let result = player.client.advance(player.time(rig.now), level, |tick| idle(0, tick));
        assert!(matches!(result, Ok(_) | Err(ClientError::RoundTripTooLong { .. })));
        player.transmit(rig.now);
    }
    assert!(rig.client().kind(newcomer.unwrap()).is_some());
}

#[test]
fn a_narrow_link_that_is_full_of_new_frames_still_repairs_the_lost_ones() {
    let config =
        ServerConfig::new().with_budget(16).with_prediction_range(0.0).with_timeout(ms(60_000));
    let mut rig = Rig::with(config, Capacity::new());
    let own = rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
    rig.spawn(Kind::default(), on_floor(15.0, 0.0));
    rig.run(1.0, idle);
    let outage = ms(1000)..ms(5000);
    rig.players[0].down_gate.set(move |_, now| (!outage.contains(&now)).then_some(now));
    for frame in 0.. {
        rig.server.set_state(own, long_state(frame as u8)).unwrap();
        rig.run_server();
        let player = &mut rig.players[0];
        player.receive(rig.now);
        let result = player.client.advance(player.time(rig.now), &rig.level, |tick| idle(0, tick));
        assert!(matches!(result, Ok(_) | Err(ClientError::RoundTripTooLong { .. })));
        player.transmit(rig.now);
        if rig.now > ms(25_000) {
            break;
        }
    }
    let lag = rig.server.tick().since(rig.client().confirmed_tick());
    assert!(lag < 120, "{lag} ticks behind");
}

/// The benchmarks' pinball scene.
struct Pinball;

impl Game for Pinball {
    type Input = ();
    type State = ();
    type Kind = ();
    type Shared = ();

    fn body(&self, _: &(), _: &(), out: &mut BodyBuilder) {
        out.sphere(0.5).mass(1.0).material(MATERIAL);
    }

    fn control(&self, cx: &mut Control<Self>, _: &(), _: &mut (), _: ()) {
        let push = Push::on(cx.body().id().0, cx.tick().0);
        cx.body_mut().apply_force(push.force).unwrap();
        cx.body_mut().apply_torque(push.torque).unwrap();
    }
}

#[test]
fn an_update_of_a_seen_pinball_takes_at_most_72_bits() {
    let table = Table { balls: 64 };
    let piece = |(shape, centre)| Piece::solid(shape, Pose::at(centre)).with_material(MATERIAL);
    let level = Level::new(&table.solids().into_iter().map(piece).collect::<Vec<_>>()).unwrap();
    let config = ServerConfig::new().with_prediction_range(0.0);
    let mut server = Server::new(Pinball, config, Capacity::new()).unwrap();
    let mut client = Client::new(Pinball, ClientConfig::new(), Capacity::new()).unwrap();
    for ball in 0..table.balls {
        server.spawn((), (), Motion::at(table.start(ball))).unwrap();
    }
    let peer = server.add_peer().unwrap();
    server.set_focus(peer, Vec3::Y * 30.0).unwrap();
    let [mut up, mut down] = [(); 2].map(|()| Link::new(round_trip(100)).unwrap());
    let (mut buffer, mut warmed_up) = ([0; MAX_DATAGRAM], PeerStats::default());
    for frame in 0..900 {
        let now = Duration::from_nanos(16_666_667) * frame;
        while let Some(bytes) = up.receive(now) {
            server.handle_packet(now, peer, bytes).unwrap();
        }
        server.advance(now, &level);
        while let Some((_, bytes)) = server.poll_transmit(&mut buffer) {
            down.send(now, bytes);
        }
        while let Some(bytes) = down.receive(now) {
            client.handle_packet(now, bytes).unwrap();
        }
        client.advance(now, &level, |_| ()).unwrap();
        while let Some(bytes) = client.poll_transmit(&mut buffer) {
            up.send(now, bytes);
        }
        if frame == 299 {
            warmed_up = server.peer_stats(peer).unwrap();
        }
    }
    let stats = server.peer_stats(peer).unwrap();
    let updates = stats.seen_updates - warmed_up.seen_updates;
    let bits = (stats.seen_bits - warmed_up.seen_bits) as f64 / updates as f64;
    println!("{bits:.1} bits an update");
    // A ball that is shoved into a corner can stand still, and then needs no update.
    assert!((64 * 299..=64 * 300).contains(&updates), "{updates}");
    assert!(bits <= 72.0, "{bits}");
}
