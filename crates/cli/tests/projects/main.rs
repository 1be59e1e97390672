//! Gating programs that are not tourlab's: commands alone, and projects with a `tourlab.toml`.

#[path = "../common/mod.rs"]
mod common;

mod arm64;
mod benches;
mod commands;
mod copies;
mod example;
mod history;
mod hooks;
mod init;
mod limits;
mod reuse;
mod revisions;
mod separation;
mod state;

use std::fs;
use std::process::Command;

use common::{Ran, Row, Scratch};

/// The gate's first look is enough for the gross changes of these tests.
const QUICK: &str = "--no-profile --runs 1 --max-time 0s";
const SLOW: &str = "sleep 0.05";
const ONE_SCRIPT: &str = "[[command]]\nname = 'it'\nrun = './it'\n";

/// A repository in `repo`. The cache and the runs lie beside it.
struct Repository(Scratch);

impl std::ops::Deref for Repository {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl Repository {
    fn new(project_file: &str) -> Self {
        let repository = Self(Scratch::new());
        repository.put("repo/tourlab.toml", project_file);
        repository.git("init --quiet --initial-branch=main");
        repository
    }

    /// One whose only program is a shell script of these `lines`, committed.
    fn of_script(lines: &str) -> Self {
        let repository = Self::new(ONE_SCRIPT);
        repository.put_script("repo/it", lines);
        repository.commit("first");
        repository
    }

    fn put(&self, name: &str, contents: &str) -> &Self {
        self.0.put(name, contents);
        self
    }

    /// Replaces `old` in a file of the repository.
    #[track_caller]
    fn edit(&self, file: &str, old: &str, new: &str) {
        let (file, text) = (format!("repo/{file}"), self.read(&format!("repo/{file}")));
        assert!(text.contains(old), "{file} has no {old}");
        self.put(&file, &text.replace(old, new));
    }

    fn git(&self, line: &str) -> String {
        common::git(&self.path("repo"), line)
    }

    /// Runs a program in the checkout, as its user might have before the gate.
    fn by_hand(&self, program: &str, arguments: &[&str]) {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.path("repo"));
        Ran::from(command.output().unwrap()).exits(0);
    }

    fn compile_by_hand(&self, program: &str) {
        self.put("repo/it.c", "int main(void) { return 0; }");
        self.by_hand("cc", &["it.c", "-o", program]);
    }

    /// Commits all files under a `subject` of one word, and returns the commit.
    fn commit(&self, subject: &str) -> String {
        self.git("add --all");
        self.git(&format!("commit --quiet --allow-empty --message={subject}"));
        self.git("rev-parse HEAD").trim().to_owned()
    }

    fn tourlab(&self, line: &str) -> Command {
        let mut command = self.command(line);
        command.current_dir(self.path("repo")).env("TOURLAB_CACHE", self.path("cache"));
        command
    }

    fn in_repo(&self, line: &str) -> Ran {
        self.tourlab(line).output().unwrap().into()
    }

    /// The working tree against the last commit.
    fn gate(&self) -> Ran {
        self.in_repo(&format!("bench --against HEAD {QUICK} --out ../run"))
    }

    fn compared(&self) -> Row {
        self.rows("run/comparison.csv").remove(0)
    }
}

/// A repository whose script `it` runs `line`, and whose edited file `source` has become slow.
/// In both lines, OUTSIDE stands for a folder beside the checkout, and CHECKOUT for the checkout.
fn slowed(build: &str, line: &str) -> Repository {
    let repo = Repository::new("");
    fs::create_dir(repo.path("outside")).unwrap();
    let fill = |line: &str| {
        let line = line.replace("OUTSIDE", repo.path("outside").to_str().unwrap());
        line.replace("CHECKOUT", repo.path("repo").to_str().unwrap())
    };
    repo.put("repo/tourlab.toml", &format!("build = '{}'\n{ONE_SCRIPT}", fill(build)));
    repo.put("repo/.gitignore", "ignored\n").put_script("repo/it", &fill(line));
    repo.put_script("repo/source", ":");
    repo.commit("first");
    repo.put_script("repo/source", SLOW);
    repo
}
