//! `serve` and `join` as separate processes, on the loopback address.

use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

/// Every process ends by itself, even if the test fails before it is waited for.
fn start(flags: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
    command.args(flags.split_whitespace()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

/// A server on a port that the system picks, and its address.
fn serve(flags: &str) -> (Child, String) {
    let mut server = start(&format!("serve --address 127.0.0.1:0 --wait 30 --json {flags}"));
    let mut line = String::new();
    BufReader::new(server.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    (server, line.trim().strip_prefix("listening on ").expect(&line).to_owned())
}

#[track_caller]
fn report(process: Child) -> Value {
    let output = process.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn complaint(process: Child) -> String {
    let output = process.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn two_processes_join_a_third_and_converge_after_strangers_are_turned_away() {
    let folder = tempfile::TempDir::new().unwrap();
    let file = folder.path().join("match").display().to_string();
    let (server, address) = serve(&format!("--players 2 --seconds 5 --record {file}"));
    UdpSocket::bind("127.0.0.1:0").unwrap().send_to(b"not a datagram of ours", &address).unwrap();
    let refusal = complaint(start(&format!("join --address {address} --game skate")));
    assert!(refusal.contains("level") || refusal.contains("game"), "{refusal}");

    let players =
        [1, 2].map(|seed| start(&format!("join --address {address} --seed {seed} --json")));
    for client in players.map(report) {
        assert_eq!(client["converged"], true);
        assert!(client["approvals"].as_u64().unwrap() > 10, "{client}");
    }
    let server = report(server);
    assert_eq!((&server["joined"], &server["finished"]), (&2.into(), &2.into()));
    assert!(server["refused_datagrams"].as_u64().unwrap() >= 2);
    assert_eq!(report(start(&format!("replay {file} --json")))["ticks"], server["ticks"]);
}

#[test]
fn players_stream_a_level_far_out_and_one_with_another_origin_is_refused() {
    let flags = "--game open --origin -2e8,1e7,0.1";
    let (server, address) = serve(&format!("{flags} --players 2 --seconds 5"));
    let refusal = complaint(start(&format!("join --address {address} --game open")));
    assert!(refusal.contains("level") || refusal.contains("world"), "{refusal}");
    let join = |seed| start(&format!("join --address {address} {flags} --seed {seed} --json"));
    for client in [1, 2].map(join).map(report) {
        assert_eq!((&client["converged"], &client["wrong_hashes"]), (&true.into(), &0.into()));
    }
    assert_eq!(report(server)["finished"], 2);
}

#[test]
#[ignore = "slow: run in release"]
fn players_who_are_not_told_the_size_of_the_ships_join_a_battle_of_the_largest() {
    let (server, address) = serve("--game ships --modules 512 --players 2 --seconds 10");
    let join = |seed| start(&format!("join --address {address} --game ships --seed {seed} --json"));
    for client in [1, 2].map(join).map(report) {
        assert_eq!((&client["converged"], &client["wrong_hashes"]), (&true.into(), &0.into()));
        // Only a client that predicts the other ship has its guesses to replay.
        assert!(client["ticks_replayed"].as_u64() > Some(0), "{client}");
    }
    assert_eq!(report(server)["finished"], 2);
}

/// Sends `address` a datagram of protocol 2, and returns the answer after its checksum.
fn answer_to_another_protocol(address: &str) -> Vec<u8> {
    let (socket, mut answer) = (UdpSocket::bind("127.0.0.1:0").unwrap(), [0; 64]);
    socket.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    socket.send_to(&[0x49, 0xdc, 0xa6, 0x8c, 2, 0, 0, 0, 0, 0], address).unwrap();
    let len = socket.recv(&mut answer).unwrap();
    answer[4..len].to_vec()
}

#[test]
fn another_protocol_and_a_player_too_many_are_refused_by_name() {
    let (mut server, address) = serve("--players 1 --seconds 5");
    let refusal = answer_to_another_protocol(&address);
    assert!(matches!(refusal[..], [protocol] if protocol > 2), "{refusal:?}");

    let player = start(&format!("join --address {address} --json"));
    let mut line = String::new();
    BufReader::new(server.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line.contains("joined"), "{line}");
    assert_eq!(answer_to_another_protocol(&address), refusal);
    let refusal = complaint(start(&format!("join --address {address}")));
    assert!(refusal.contains("the server is full"), "{refusal}");
    report(player);
    assert_eq!(report(server)["joined"], 1);
}

#[test]
fn neither_side_waits_for_ever() {
    let alone = complaint(start("serve --address 127.0.0.1:0 --wait 0.1"));
    assert!(alone.contains("nobody joined"), "{alone}");

    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    assert!(
        complaint(start(&format!("join --address {address} --wait 0.1"))).contains("no answer")
    );
    assert!(complaint(start(&format!("serve --address {address}"))).contains("cannot bind"));
    let recorder = complaint(start(&format!("join --address {address} --record unused")));
    assert!(recorder.contains("only the server"), "{recorder}");
}
