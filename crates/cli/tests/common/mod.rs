//! Running the `tourlab` program as a user does, in a scratch folder.

#![allow(dead_code, reason = "each test file uses its own part")]

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

pub type Row = HashMap<String, String>;

pub struct Scratch(TempDir);

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The root of the checkout.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_reader(self.read(name).as_bytes())
            .deserialize()
            .map(Result::unwrap)
            .collect()
    }

    /// `tourlab` in this folder, under the emulator if the tests are. `line` is split as by a shell.
    pub fn command(&self, line: &str) -> Command {
        let runner = std::env::var("TOURLAB_WORKER_RUNNER").unwrap_or_default();
        let mut words = runner.split_whitespace().chain([env!("CARGO_BIN_EXE_tourlab")]);
        let mut command = Command::new(words.next().unwrap());
        command
            .args(words)
            .args(shlex::split(line).unwrap())
            .current_dir(self.0.path())
            .stdin(Stdio::null());
        // No test may take the checkout that its scratch folder happens to lie in for its own.
        command.env("GIT_CEILING_DIRECTORIES", self.0.path().parent().unwrap());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that `words` are among its results or diagnostics.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no {words:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Asserts exit status 2, with no results and one line that holds `cause`.
    #[track_caller]
    pub fn refuses(self, cause: &str) {
        let ran = self.exits(2).says(cause);
        assert_eq!((&*ran.stdout, ran.stderr.lines().count()), ("", 1), "{}", ran.stderr);
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// Asserts that the process has ended, or does within moments of its kill signal.
#[track_caller]
pub fn assert_gone(pid: &str) {
    let is_running = || {
        let status = fs::read_to_string(format!("/proc/{}/status", pid.trim()));
        status.is_ok_and(|status| !status.contains("(zombie)"))
    };
    let mut polls = (0..500).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
    assert!(polls.any(|_| !is_running()), "process {pid} was left behind");
}
