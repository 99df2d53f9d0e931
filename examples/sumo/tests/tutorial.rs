//! The tutorial gives these files in full, and each step prints what it says.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");

/// The blocks with this tag, each after the last line of text before it.
fn blocks(tag: &str) -> Vec<(&'static str, &'static str)> {
    let parts: Vec<_> = TUTORIAL.split("```").collect();
    let with_tag = |pair: &[&'static str; 2]| {
        Some((pair[0].trim_end().lines().last()?, pair[1].strip_prefix(tag)?.strip_prefix('\n')?))
    };
    parts.as_chunks().0.iter().filter_map(with_tag).collect()
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_block_of_rust_is_the_file_that_it_names() {
    let blocks = blocks("rust");
    assert_eq!(blocks.len(), 6);
    for (line, code) in blocks {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(line.rsplit('`').nth(1).unwrap());
        assert_eq!(fs::read_to_string(file).unwrap(), code);
    }
}

#[test]
fn the_steps_on_a_simulated_clock_print_what_the_tutorial_says() {
    let programs =
        [env!("CARGO_BIN_EXE_drop"), env!("CARGO_BIN_EXE_solo"), env!("CARGO_BIN_EXE_predict")];
    let blocks = blocks("text");
    assert!(blocks.len() >= programs.len());
    for (program, (_, quoted)) in programs.into_iter().zip(blocks) {
        let output = output_of(&mut Command::new(program));
        assert!(output.ends_with(quoted.trim_start_matches("...\n")), "{output}");
    }
}

/// A server must not outlive a test that fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
    }
}

#[test]
fn two_processes_play_a_match() {
    let folder = env!("CARGO_TARGET_TMPDIR");
    let mut server = Command::new(env!("CARGO_BIN_EXE_server"));
    let mut server = Running(server.current_dir(folder).stdout(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(server.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(log.next().unwrap(), "waiting for a player");

    let screens = output_of(Command::new(env!("CARGO_BIN_EXE_client")).current_dir(folder));
    assert!(screens.contains('@') && screens.contains('O'));
    assert!(screens.ends_with("\n0 wrong hashes\n"));
    let (approvals, _) = screens.lines().nth_back(1).unwrap().split_once(" approvals").unwrap();
    assert!(approvals.parse::<u32>().unwrap() > 0);
    let mut players = log.filter(|line| line.starts_with("player"));
    assert_eq!(players.next().unwrap(), "player 1 has joined, as ball 1");
    assert_eq!(players.next().unwrap(), "player 1 has left");
    assert!(server.0.wait().unwrap().success());

    let again = Command::new(env!("CARGO_BIN_EXE_client")).current_dir(folder).output().unwrap();
    assert!(
        !again.status.success()
            && String::from_utf8_lossy(&again.stderr).contains("start the server first")
    );
}
