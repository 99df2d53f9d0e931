//! What becomes of the files that the program writes, and of earlier ones, when something goes wrong.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use backspin::replay::Recording;
use serde_json::Value;
use signal_hook::consts::{SIGINT, SIGKILL, SIGTERM};

use crate::desk::Desk;
use crate::meshes::Mesh;

const EARLIER: &str = "an earlier file";
const NAMES: [&str; 3] = ["match", "p.svg", "t.csv"];
const ALL_OUTPUTS: &str = "--record match --plot p.svg --trace t.csv";
const SHORT: &str = "--players 1 --rtt 20 --seconds 3";
const SERVE: &str = "serve --address 127.0.0.1:0 --players 1 --json --record match";

impl Desk {
    fn with_earlier_files() -> Self {
        let desk = Self::new();
        NAMES.iter().for_each(|name| desk.write(name, EARLIER));
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn draft_of(&self, name: &str) -> Option<String> {
        self.names().into_iter().find(|it| it.starts_with(name) && it.ends_with(".partial"))
    }

    #[track_caller]
    fn assert_earlier_files_stand(&self) {
        assert_eq!(NAMES.map(|name| self.read(name)), [EARLIER; 3]);
    }

    /// The program on a disk that is full once a file has this many blocks of 512 bytes.
    fn cramped(&self, blocks: u32, flags: &str) -> Command {
        let mut shell = Command::new("sh");
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {flags}");
        shell.current_dir(self.0.path()).args(["-c", &script, env!("CARGO_BIN_EXE_arena")]);
        shell
    }

    /// Waits until the draft of `match` holds a second, and returns its ticks.
    fn await_recording(&self, process: &mut Running) -> u64 {
        process.wait_for(|| {
            let bytes = fs::read(self.path(&self.draft_of("match")?)).ok()?;
            Some(u64::from(Recording::open(bytes).ok()?.last_tick().0)).filter(|&ticks| ticks >= 60)
        })
    }

    /// Whether a recording is whole, and how many of its ticks give the recorded bits.
    fn played(&self, name: &str) -> (bool, u64) {
        let (_, report, said) = self.replay(name);
        assert_eq!(report["from_pose_track"], false, "{said}");
        (report["verified"] == true, report["ticks"].as_u64().unwrap())
    }
}

/// A process that does not outlive its test.
struct Running(Child);

impl Running {
    fn start(mut command: Command) -> Self {
        Self(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    /// The flags of a player for this server.
    fn invitation(&mut self) -> String {
        let mut line = String::new();
        // Byte by byte, so that what follows the line stays in the pipe.
        BufReader::with_capacity(1, self.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        format!("join --address {}", line.strip_prefix("listening on ").expect(&line))
    }

    fn wait_for<T>(&mut self, mut look: impl FnMut() -> Option<T>) -> T {
        loop {
            if let Some(found) = look() {
                return found;
            }
            assert_eq!(self.0.try_wait().unwrap(), None, "the program has ended");
            sleep(Duration::from_millis(1));
        }
    }

    fn signal(&self, signal: i32) {
        let kill = format!("kill -{signal} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Ends it by `signal`, and returns what it said.
    fn interrupt(mut self, signal: i32) -> String {
        self.signal(signal);
        let said = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        assert_eq!(self.0.wait().unwrap().signal(), Some(signal), "{said}");
        said
    }

    /// Its exit status, its report and what it said.
    fn finish(mut self) -> (Option<i32>, String, String) {
        let said = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        let report = std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap();
        (self.0.wait().unwrap().code(), report, said)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn a_finished_match_replaces_earlier_files_and_keeps_their_links_and_permissions() {
    let desk = Desk::with_earlier_files();
    symlink("t.csv", desk.path("link")).unwrap();
    fs::set_permissions(desk.path("match"), Permissions::from_mode(0o640)).unwrap();
    desk.play(&format!("{SHORT} --record match --plot new.svg --trace link"));
    assert_eq!(desk.names(), ["link", "match", "new.svg", "p.svg", "t.csv"]);
    assert_eq!(desk.played("match"), (true, 180));
    assert!(desk.path("link").is_symlink() && desk.paths("t.csv")[&2].len() == 180);
    let mode = |name| desk.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("match"), mode("new.svg")), (0o640, mode("p.svg")));
}

#[test]
fn an_interrupted_match_replaces_nothing_and_its_recording_plays() {
    for signal in [SIGINT, SIGTERM, SIGKILL] {
        let desk = Desk::with_earlier_files();
        let mut arena = Running::start(desk.command(&format!("--seconds 3600 {ALL_OUTPUTS}")));
        let ticks_seen = desk.await_recording(&mut arena);
        let said = arena.interrupt(signal);
        desk.assert_earlier_files_stand();

        let kept = desk.draft_of("match").unwrap();
        let (is_whole, ticks) = desk.played(&kept);
        assert!(ticks >= ticks_seen && is_whole == (signal != SIGKILL), "{ticks} ticks: {said}");
        if signal != SIGKILL {
            assert!(said.contains(&kept) && said.contains("interrupted"), "{said}");
            assert_eq!(desk.names(), ["match", &kept, "p.svg", "t.csv"]);
        }
    }
}

#[test]
fn an_interrupted_server_leaves_a_whole_recording_under_its_name_if_that_is_free() {
    let desk = Desk::new();
    let mut server = Running::start(desk.command(&format!("{SERVE} --seconds 600")));
    let _player = Running::start(desk.command(&server.invitation()));
    let ticks_seen = desk.await_recording(&mut server);
    server.interrupt(SIGINT);
    assert_eq!(desk.names(), ["match"]);
    let (is_whole, ticks) = desk.played("match");
    assert!(is_whole && ticks >= ticks_seen);
}

#[test]
fn an_interrupted_replay_replaces_nothing() {
    let desk = Desk::with_earlier_files();
    desk.play("--players 1 --rtt 20 --seconds 30 --record long");
    // The trace is longer than a pipe holds, so the replay cannot end before it is read.
    let mut replay = Running::start(desk.command("replay long --plot p.svg --trace /dev/stdout"));
    let mut trace = BufReader::new(replay.0.stdout.take().unwrap());
    trace.read_line(&mut String::new()).unwrap();
    replay.signal(SIGINT);
    std::io::read_to_string(trace).unwrap();
    assert_eq!(replay.0.wait().unwrap().signal(), Some(SIGINT));
    desk.assert_earlier_files_stand();
    assert_eq!(desk.names().len(), 4);
}

#[test]
fn a_server_that_nobody_joins_changes_no_file() {
    for desk in [Desk::new(), Desk::with("match", EARLIER)] {
        let before = desk.names();
        desk.assert_refuses(&format!("{SERVE} --wait 0.05"), "nobody joined");
        let mut server = Running::start(desk.command(SERVE));
        server.invitation();
        server.interrupt(SIGINT);
        assert_eq!(desk.names(), before);
        assert!(before.iter().all(|name| desk.read(name) == EARLIER));
    }
}

#[test]
fn a_full_disk_is_named_and_replaces_nothing() {
    let desk = Desk::with_earlier_files();
    desk.play(&format!("{SHORT} --record input"));
    for (blocks, run, output) in [
        (0, SHORT, "--record match"),
        (2, SHORT, "--plot p.svg"),
        (2, SHORT, "--trace t.csv"),
        (2, "replay input", "--plot p.svg"),
        (2, "replay input", "--trace t.csv"),
    ] {
        let (status, _, said) =
            Running::start(desk.cramped(blocks, &format!("{run} {output}"))).finish();
        let cause = format!("cannot write the {}: File too large", output.replace(' ', " file "));
        assert!(status == Some(2) && said.contains(&cause), "{run} {output}: {said}");
        desk.assert_earlier_files_stand();
        assert_eq!(desk.names(), ["input", "match", "p.svg", "t.csv"]);
    }
}

#[test]
fn a_match_outlasts_its_recording_and_what_fitted_on_the_disk_plays() {
    let desk = Desk::with_earlier_files();
    let flags = "--players 1 --rtt 20 --seconds 10 --json --record match";
    let (status, report, said) = Running::start(desk.cramped(12, flags)).finish();
    assert_eq!(serde_json::from_str::<Value>(&report).unwrap()["ticks"], 600);
    let kept = desk.draft_of("match").unwrap();
    assert!(status == Some(2) && said.contains(&kept), "{said}");
    assert!(matches!(desk.played(&kept), (false, 60..600)));
    desk.assert_earlier_files_stand();
}

#[test]
fn a_recording_outlasts_a_trace_that_fills_the_disk() {
    let desk = Desk::new();
    let flags = "--players 1 --rtt 20 --seconds 60 --record match --trace t.csv";
    let (status, _, said) = Running::start(desk.cramped(24, flags)).finish();
    assert!(status == Some(2) && said.contains("cannot write the --trace file"), "{said}");
    assert_eq!(desk.names(), ["match"]);
    assert!(desk.played("match").1 >= 60);
}

#[test]
fn a_server_that_cannot_record_warns_and_plays_on() {
    let desk = Desk::with_earlier_files();
    let mut server = Running::start(desk.cramped(4, &format!("{SERVE} --seconds 3")));
    desk.play(&server.invitation());
    let (status, report, said) = server.finish();
    let cause = "cannot write the --record file match: File too large";
    assert_eq!(status, Some(0), "{said}");
    assert_eq!(said.matches(&format!("warning: the recording has stopped: {cause}")).count(), 1);
    let report: Value = serde_json::from_str(&report).unwrap();
    assert!(report["recording_failure"].as_str().unwrap().starts_with(cause));
    assert_eq!(report["finished"], 1);
    desk.assert_earlier_files_stand();
}

#[test]
fn an_output_that_is_an_input_or_another_output_under_any_name_is_refused() {
    let level = Mesh::floor(10.0).to_obj();
    let desk = Desk::with("a.obj", &level);
    desk.play(&format!("{SHORT} --record match"));
    let recording = desk.bytes("match");
    for name in ["a.obj", "match"] {
        fs::hard_link(desk.path(name), desk.path(&format!("hard-{name}"))).unwrap();
        symlink(name, desk.path(&format!("soft-{name}"))).unwrap();
    }
    symlink("new", desk.path("dangling")).unwrap();
    let before = desk.names();
    for link in ["hard", "soft"] {
        for (flags, cause) in [
            ("--level a.obj --plot LINK-a.obj", "--plot and --level"),
            ("--level a.obj --trace LINK-a.obj", "--trace and --level"),
            ("--level a.obj --record LINK-a.obj", "--record and --level"),
            (
                "serve --address 127.0.0.1:0 --level a.obj --record LINK-a.obj",
                "--record and --level",
            ),
            ("replay match --level a.obj --plot LINK-a.obj", "--plot and --level"),
            ("replay match --trace LINK-match", "--trace and the recording"),
            ("--plot match --record LINK-match", "--record and --plot"),
        ] {
            desk.assert_refuses(&flags.replace("LINK", link), &format!("{cause} both name"));
        }
    }
    desk.assert_refuses("--plot dangling --trace new", "--trace and --plot both name");
    assert!(desk.read("a.obj") == level && desk.bytes("match") == recording);
    assert_eq!(desk.names(), before);
}

#[test]
fn an_output_may_share_a_pipe_with_the_report_but_not_a_file() {
    let desk = Desk::new();
    let piped = desk.run(&format!("{SHORT} --trace /dev/stdout"));
    assert!(piped.status.success() && piped.stdout.starts_with(b"tick,id,x,y,z\n1,"));

    let report = File::create(desk.path("out")).unwrap();
    let shared = desk.command(&format!("{SHORT} --trace out")).stdout(report).output().unwrap();
    let said = String::from_utf8(shared.stderr).unwrap();
    assert!(said.contains("--trace and standard output both name out"), "{said}");
    assert_eq!(shared.status.code(), Some(2));
}
