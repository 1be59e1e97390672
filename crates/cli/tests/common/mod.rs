//! Running the `tourlab` program as a user does, in a scratch folder.

#![allow(dead_code, reason = "each test file uses its own part")]

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use rustix::process::{Pid, Signal, kill_process};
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

    /// Writes a file, and the folders that it needs.
    pub fn put(&self, name: &str, contents: &str) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.write(name, contents);
        self
    }

    pub fn put_script(&self, name: &str, lines: &str) {
        self.put(name, &format!("#!/bin/sh\n{lines}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Compiles `source` with these words before it, as in `-o mine -DSIZE=4`.
    pub fn compile_c(&self, source: &str, words: &str) {
        self.write("source.c", source);
        let mut compiler = Command::new("cc");
        compiler.args(["-O1", "-g", "source.c"]).args(words.split(' ')).current_dir(self.path(""));
        Ran::from(compiler.output().unwrap()).exits(0);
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

    /// Starts a command, whose output [`finish`] collects.
    pub fn start(&self, line: &str) -> Child {
        self.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Waits for a running command to make a file, and returns what is in it.
    #[track_caller]
    pub fn await_file(&self, name: &str, command: &mut Child) -> String {
        while !self.path(name).exists() {
            assert_eq!(command.try_wait().unwrap(), None, "it ended without making {name}");
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        self.read(name)
    }

    /// The names in a folder, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        let mut names: Vec<_> =
            entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The contents of every file in and under a folder, by its path from there.
    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, String> {
        let mut files = BTreeMap::new();
        for name in self.list(folder) {
            let (path, name) = (format!("{folder}/{name}"), PathBuf::from(name));
            if self.path(&path).is_dir() {
                files.extend(
                    self.files(&path).into_iter().map(|(inner, text)| (name.join(inner), text)),
                );
            } else {
                files.insert(name, self.read(&path));
            }
        }
        files
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }
}

/// What git prints for `line`, run in `folder`.
#[track_caller]
pub fn git(folder: &Path, line: &str) -> String {
    let mut git = Command::new("git");
    for setting in ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"] {
        git.args(["-c", setting]);
    }
    Ran::from(git.args(line.split(' ')).current_dir(folder).output().unwrap()).exits(0).stdout
}

pub fn finish(command: Child) -> Ran {
    command.wait_with_output().unwrap().into()
}

/// Signals a command, and it alone, and waits for its end.
pub fn signal(command: Child, signal: Signal) -> Ran {
    kill_process(Pid::from_child(&command), signal).unwrap();
    finish(command)
}

/// `command` as the last arguments of another.
pub fn under(wrapper: &[&str], command: &Command) -> Command {
    let mut outer = Command::new(wrapper[0]);
    outer.args(&wrapper[1..]).arg(command.get_program()).args(command.get_args());
    outer.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    outer.current_dir(command.get_current_dir().unwrap()).stdin(Stdio::null());
    outer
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

    /// Asserts that `words` are among its results or diagnostics, even if a line breaks in them.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let unbroken = Vec::from_iter(self.stdout.split_whitespace()).join(" ");
        assert!(
            [&self.stdout, &self.stderr, &unbroken].iter().any(|text| text.contains(words)),
            "no {words:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Asserts exit status 2, with no results and one line that holds `cause`, besides any on how a graph was read.
    #[track_caller]
    pub fn refuses(self, cause: &str) {
        let ran = self.exits(2).says(cause);
        let lines = ran.stderr.lines().filter(|line| !line.contains(": read as "));
        assert_eq!((&*ran.stdout, lines.count()), ("", 1), "{}", ran.stderr);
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
