//! A server is saved, and its clients come back to the one that restores it.

use std::time::Duration;

use backspin::Tick;
use backspin::interest::InterestConfig;
use backspin::net::*;
use backspin::replay::{Playback, Recorder, RecorderConfig, Recording};

use crate::fort::*;
use crate::rig::*;

fn firing(_: usize, _: Tick) -> Input {
    Input { push: 2, fire: true }
}

fn resting(_: usize, _: Tick) -> Input {
    Input::default()
}

/// Puts a server that has only the file in the place of the rig's, as a new process would.
fn restart_server(rig: &mut Rig<Fort>, file: &[u8], config: ServerConfig) {
    rig.server = Server::new(Fort::default(), config, CAPACITY).unwrap();
    rig.server.restore(&SavedServer::open(file).unwrap(), &rig.level).unwrap();
    rig.players.iter_mut().for_each(|player| player.expects_strays = true);
}

#[test]
fn running_clients_are_told_of_the_restart_and_their_successors_get_their_bodies_back() {
    let config = ServerConfig::new().with_first_tick(Tick(u32::MAX - 100));
    let mut rig = Rig::<Fort> { level: floor(), ..Rig::of(config, CAPACITY) };
    furnish(&mut rig.server);
    for (link, gunner) in [round_trip(100), bad_link()].into_iter().zip(GUNNERS) {
        let peer = rig.watch(link);
        rig.server.assign(peer, Some(gunner)).unwrap();
    }
    rig.server.set_shared(41).unwrap();
    rig.run(2.5, firing);
    rig.server.trigger(DOOR).unwrap();
    rig.run(0.5, firing);
    let (file, digest) = (saved(&rig.server, &rig.level), rig.server.digest());
    let shots = GUNNERS.map(|id| *rig.state(id));

    restart_server(&mut rig, &file, ServerConfig::new());
    assert_eq!(rig.server.digest(), digest);
    let recorder = Recorder::new(RecorderConfig::new(), CAPACITY).unwrap();
    rig.server.start_recording(recorder, &rig.level).unwrap();
    rig.run(0.6, resting);
    for player in &mut rig.players {
        assert_eq!(player.client.disconnection(), Some(Disconnect::Restarted));
        player.client = Client::new(Fort::default(), rig.client_config, CAPACITY).unwrap();
    }
    rig.run(3.0, firing);

    let mut events = rig.server_events();
    events.sort_by_key(|event| format!("{event:?}"));
    assert!(events.into_iter().eq(rig.players.iter().map(|it| ServerEvent::Connected(it.peer))));
    for (place, player) in rig.players.iter().enumerate() {
        assert_eq!((player.client.body(), *player.client.shared()), (Some(GUNNERS[place]), 41));
        assert!(*rig.state(GUNNERS[place]) > shots[place] + 10);
        assert_eq!(player.client.stats().wrong_hashes, 0);
    }
    rig.run(3.0, resting);
    rig.assert_predictions_come_true(resting);

    rig.server.stop_recording();
    let recording =
        Recording::open(rig.server.poll_recording().unwrap().unwrap().to_vec()).unwrap();
    let mut playback = Playback::new(Fort::default(), recording, &rig.level, CAPACITY).unwrap();
    assert_eq!(playback.verify(&rig.level, |it| panic!("{it}")), Ok(()));
}

/// The match of `under_way`, restored, with a new client for each of its peers.
fn rejoined(config: ServerConfig) -> Rig<Fort> {
    let mut rig = Rig::<Fort> { level: floor(), ..Rig::of(config, CAPACITY) };
    let (first, peers) = under_way();
    for peer in peers {
        rig.watch(round_trip(0));
        rig.players.last_mut().unwrap().peer = peer;
    }
    restart_server(&mut rig, &saved(&first, &floor()), config);
    rig.run(0.5, resting);
    rig
}

#[test]
fn each_peer_sees_what_it_was_allowed_to_and_one_who_was_dropped_stays_out() {
    let rig = rejoined(ServerConfig::new());
    // The flag is hidden from the other team, and from any spectator who is not all-seeing.
    let knows_flag = [0, 1, 2].map(|it| rig.players[it].known_bodies().contains(&FLAG));
    assert_eq!(knows_flag, [false, true, true]);
    assert!(rig.players[0].known_bodies().contains(&CRATE));
    assert_eq!(rig.players[3].client.disconnection(), Some(Disconnect::ByServer));
    assert_eq!(rig.players[3].known_bodies(), []);

    // The crate's bounding sphere is 7.8 m from the spectator's focus, and 8.1 m from the origin.
    let near = InterestConfig::new().with_view_distance(8.0, 8.0);
    let mut rig = rejoined(ServerConfig::new().with_interest(near));
    rig.server.set_all_seeing(rig.players[2].peer, false).unwrap();
    rig.run(0.2, resting);
    assert_eq!([1, 2].map(|it| rig.players[it].known_bodies().contains(&CRATE)), [false, true]);
}

#[test]
fn a_player_who_does_not_come_back_times_out_and_its_body_waits() {
    let (first, peers) = under_way();
    let (config, level) = (ServerConfig::new().with_timeout(Duration::from_secs(1)), floor());
    let mut server = Server::new(Fort::default(), config, CAPACITY).unwrap();
    server.restore(&SavedServer::open(&saved(&first, &level)).unwrap(), &level).unwrap();
    // The new process has a clock of its own, which is behind the old one's.
    let ticks: u32 = (0..=90).map(|frame| server.advance(ms(frame * 50 / 3), &level)).sum();
    assert_eq!(ticks, 90);
    let events: Vec<_> = std::iter::from_fn(|| server.poll_event()).collect();
    assert!(events.contains(&ServerEvent::Disconnected(peers[0], Disconnect::TimedOut)));
    assert_eq!(server.body_of(peers[0]), Some(GUNNERS[1]));
}
