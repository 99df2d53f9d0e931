//! The server is given another level while players are connected.

use backspin::Tick;
use backspin::geometry::Level;
use backspin::net::{ClientError, ServerEvent};
use backspin::replay::{Playback, Recorder, RecorderConfig, Recording, ReplayError};

use crate::marbles::{Kind, Marbles};
use crate::rig::*;

/// Runs frames in which each client has its own level. Returns each one's errors and its count of inputs.
fn run(rig: &mut Rig, seconds: f64, levels: &[&Level<'_>]) -> Vec<(Vec<ClientError>, u32)> {
    let mut outcomes = vec![(Vec::new(), 0); levels.len()];
    for _ in 0..(seconds * 60.0) as u32 {
        rig.run_server();
        for (index, (player, level)) in rig.players.iter_mut().zip(levels).enumerate() {
            player.receive(rig.now);
            match player.client.advance(player.time(rig.now), level, |tick| restless(index, tick)) {
                Ok(inputs) => outcomes[index].1 += inputs,
                Err(cause) => outcomes[index].0.push(cause),
            }
            player.transmit(rig.now);
            assert_eq!(player.client.poll_desync(), None);
        }
    }
    outcomes
}

fn loading(rig: &Rig) -> Vec<bool> {
    rig.players.iter().map(|it| rig.server.peer_stats(it.peer).unwrap().is_loading).collect()
}

#[test]
fn nobody_is_dropped_the_slow_one_waits_the_wrong_one_is_told_and_the_late_one_learns_the_map() {
    let (old, new, wrong, none) = (room(30.0), room(40.0), room(41.0), Level::empty());
    let mut rig = Rig::new();
    (0..3).for_each(|it| _ = rig.join(bad_link(), Kind::default(), on_floor(8.0 * it as f32, 0.0)));
    run(&mut rig, 2.0, &[&old; 3]);
    assert_eq!(loading(&rig), [false; 3]);

    rig.level = room(40.0);
    run(&mut rig, 1.0, &[&old; 3]);
    rig.server.set_shared(3).unwrap();
    assert!(rig.players.iter().all(|it| it.client.awaited_level() == Some(new.digest())));
    rig.join(bad_link(), Kind::default(), on_floor(-8.0, 0.0));
    // That is longer than a connection's timeout.
    let [quick, slow, mistaken, late] = &run(&mut rig, 12.0, &[&new, &old, &wrong, &none])[..]
    else {
        panic!()
    };
    assert!(quick.0.is_empty() && quick.1 > 700, "{quick:?}");
    assert_eq!([slow, late], [&(Vec::new(), 0); 2]);
    let is_named = matches!(mistaken.0[..], [ClientError::WrongLevel { expected, .. }] if expected == new.digest());
    assert!(is_named && mistaken.1 == 0, "{mistaken:?}");
    assert_eq!(loading(&rig), [false, true, true, true]);
    assert_eq!(*rig.players[1].client.shared(), 3);
    let newcomer = &rig.players[3].client;
    assert_eq!(
        (newcomer.awaited_level(), *newcomer.shared(), newcomer.body()),
        (Some(new.digest()), 3, None)
    );

    assert!(
        run(&mut rig, 2.0, &[&new; 4])
            .iter()
            .all(|(errors, inputs)| errors.is_empty() && *inputs > 100)
    );
    assert_eq!(loading(&rig), [false; 4]);
    rig.run(2.0, idle);
    rig.assert_predictions_come_true(idle);
    assert!(
        rig.players
            .iter()
            .all(|it| it.client.body().is_some() && it.client.disconnection().is_none())
    );
    assert!(rig.server_events().iter().all(|event| matches!(event, ServerEvent::Connected(_))));
}

#[test]
fn a_client_may_change_just_before_the_server_or_join_just_after() {
    let (old, new) = (room(30.0), room(40.0));
    let mut rig = Rig::new();
    rig.join(round_trip(100), Kind::default(), on_floor(0.0, 0.0));
    run(&mut rig, 1.0, &[&old]);
    assert_eq!(run(&mut rig, 1.0, &[&new]), [(Vec::new(), 0)]);
    rig.level = room(40.0);
    rig.join(round_trip(100), Kind::default(), on_floor(9.0, 0.0));
    let outcomes = run(&mut rig, 3.0, &[&new, &old]);
    assert!(outcomes[0].0.is_empty() && outcomes[0].1 > 160, "{outcomes:?}");
    assert_eq!(
        (&outcomes[1], rig.players[1].client.awaited_level()),
        (&(Vec::new(), 0), Some(new.digest()))
    );
}

#[test]
fn a_host_with_its_own_fixed_loop_is_still_asked_to_step_while_it_waits() {
    let mut rig = Rig::new();
    rig.join(round_trip(50), Kind::default(), on_floor(0.0, 0.0));
    let (old, new) = (room(30.0), room(40.0));
    for frame in 0..180 {
        rig.level = room(if frame < 60 { 30.0 } else { 40.0 });
        rig.run_server();
        let player = &mut rig.players[0];
        player.receive(rig.now);
        let now = player.time(rig.now);
        for _ in 0..player.client.ticks_due(now) {
            player
                .client
                .step(now, if frame < 120 { &old } else { &new }, idle(0, Tick(0)))
                .unwrap();
        }
        player.transmit(rig.now);
    }
    assert!(rig.client().body().is_some());
}

#[test]
fn the_recording_goes_on_and_plays_in_each_level() {
    let levels = [room(30.0), room(3.0), room(30.0)];
    let mut rig = Rig::new();
    rig.join(round_trip(0), Kind::bouncy(), on_floor(0.0, 0.0));
    let recorder = Recorder::new(RecorderConfig::new(), rig.server.capacity()).unwrap();
    rig.server.start_recording(recorder, &rig.level).unwrap();
    let mut changes = Vec::new();
    for (level, width) in levels.iter().zip([30.0, 3.0, 30.0]) {
        rig.level = room(width);
        rig.server
            .teleport(rig.server.body_of(rig.players[0].peer).unwrap(), on_floor(1.0, 1.0))
            .unwrap();
        changes.push((rig.server.tick(), level.digest()));
        run(&mut rig, 6.5, &[level]);
    }
    rig.server.stop_recording();
    let file = rig.server.poll_recording().unwrap().unwrap().to_vec();
    let recording = Recording::open(&file[..]).unwrap();
    assert_eq!((Vec::from_iter(recording.levels()), recording.damage()), (changes.clone(), None));

    let mut playback =
        Playback::new(Marbles, recording, &levels[0], rig.server.capacity()).unwrap();
    let pick = |digest| levels.iter().find(|level| level.digest() == digest).unwrap();
    let mut frames_on_the_track = 0;
    while !playback.is_at_end() {
        playback.advance(ms(20), pick(playback.level_digest()));
        frames_on_the_track += u32::from(playback.fallback().is_some());
    }
    assert_eq!((frames_on_the_track, playback.digest()), (2, rig.server.digest()));

    let tick = changes[1].0 + 330;
    playback.seek(tick, &levels[0]).unwrap();
    assert_eq!(playback.fallback(), Some(ReplayError::OtherLevel(levels[1].digest())));
    playback.seek(tick, &levels[1]).unwrap();
    assert_eq!(scene(playback.world(), |id| playback.state(id).unwrap()), rig.truth[&tick]);

    for level in &levels {
        assert_eq!(playback.verify(level, |_| {}), Ok(()));
    }
    assert_eq!(
        playback.verify(&room(5.0), |_| {}),
        Err(ReplayError::OtherLevel(levels[0].digest()))
    );
}
