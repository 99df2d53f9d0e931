//! Runs the program as a user does.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// An empty folder to run the program in.
pub struct Desk(pub TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let desk = Self::new();
        fs::write(desk.0.path().join(name), contents).unwrap();
        desk
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    pub fn command(&self, flags: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_arena"));
        command.current_dir(self.0.path()).args(flags.split_whitespace());
        command
    }

    pub fn run(&self, flags: &str) -> Output {
        self.command(flags).output().unwrap()
    }

    /// The report of a match that must converge.
    #[track_caller]
    pub fn play(&self, flags: &str) -> Value {
        let output = self.run(&format!("{flags} --json"));
        assert!(output.status.success(), "{flags}: {output:?}");
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["converged"], true);
        report
    }

    #[track_caller]
    pub fn assert_refuses(&self, flags: &str, cause: &str) {
        let output = self.run(flags);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{flags}: {message}");
        assert!(message.contains(cause) && output.stdout.is_empty(), "{flags}: {message}");
    }

    /// Each body's ticks and positions, by id.
    pub fn paths(&self, name: &str) -> BTreeMap<u32, Vec<(u32, [f64; 3])>> {
        let trace = self.read(name);
        assert_eq!(trace.lines().next(), Some("tick,id,x,y,z"));
        let mut paths = BTreeMap::<_, Vec<_>>::new();
        for row in trace.lines().skip(1) {
            let cells: Vec<f64> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
            let [tick, id, x, y, z] = cells[..] else { panic!("{row}") };
            paths.entry(id as u32).or_default().push((tick as u32, [x, y, z]));
        }
        paths
    }
}
