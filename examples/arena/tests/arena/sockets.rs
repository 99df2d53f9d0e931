//! `serve` and `join` as separate processes, on the loopback address.

use std::fs;
use std::io::Read;
use std::net::UdpSocket;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

/// Every process ends by itself, even if the test fails before it is waited for.
fn start(flags: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
    command.args(flags.split_whitespace()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // The default folder of tokens is under this one.
    command.envs(["HOME", "USERPROFILE"].map(|name| (name, env!("CARGO_TARGET_TMPDIR"))));
    command.spawn().unwrap()
}

/// A server on a port that the system picks, and its address.
fn serve(flags: &str) -> (Child, String) {
    let mut server = start(&format!("serve --address 127.0.0.1:0 --wait 30 --json {flags}"));
    let line = next_line(&mut server);
    assert!(next_line(&mut server).starts_with("connect tokens are in"), "{line}");
    (server, line.trim().strip_prefix("listening on ").expect(&line).to_owned())
}

#[expect(clippy::unbuffered_bytes, reason = "a buffer would swallow the lines after this one")]
fn next_line(process: &mut Child) -> String {
    let bytes = process.stderr.as_mut().unwrap().bytes().map(Result::unwrap);
    String::from_utf8(bytes.take_while(|&byte| byte != b'\n').collect()).unwrap()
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
    assert!(server["refused_datagrams"].as_u64().unwrap() >= 1);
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

#[test]
fn a_token_from_a_file_joins_once_and_a_player_too_many_is_refused_by_name() {
    let folder = tempfile::TempDir::new().unwrap();
    let (tokens, copy) = (folder.path().join("tokens"), folder.path().join("copy"));
    let (mut server, address) =
        serve(&format!("--players 1 --seconds 5 --tokens {}", tokens.display()));
    // As Windows PowerShell saves it.
    let text = fs::read_to_string(tokens.join("arena-1.token")).unwrap().replace('\n', "\r\n");
    let units = format!("\u{feff}{text}");
    fs::write(&copy, units.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();

    let join = format!("join --address {address} --json --token {}", copy.display());
    let player = start(&join);
    assert!(next_line(&mut server).contains("joined"));
    let refusal = complaint(start(&join));
    assert!(refusal.contains("has been used"), "{refusal}");
    fs::rename(tokens.join("arena-2.token"), &copy).unwrap();
    let refusal = complaint(start(&join));
    assert!(refusal.contains("the server is full"), "{refusal}");
    fs::write(&copy, "a shopping list").unwrap();
    let refusal = complaint(start(&join));
    assert!(refusal.contains("not a connect token"), "{refusal}");
    report(player);
    assert_eq!(report(server)["joined"], 1);
    assert!(!tokens.exists());
}

#[test]
fn a_player_may_start_first_and_gets_past_the_tokens_of_a_killed_server() {
    let (mut killed, address) = serve("--players 1");
    killed.kill().unwrap();
    killed.wait().unwrap();
    let player = start(&format!("join --address {address} --json"));
    let (server, _) = serve(&format!("--address {address} --players 1 --seconds 4"));
    assert_eq!(report(player)["converged"], true);
    assert_eq!(report(server)["finished"], 1);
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
