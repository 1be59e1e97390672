//! Which programs the gate builds and times, tried on a worker that stands in for the real one.

#[path = "../common/mod.rs"]
mod common;

mod evidence;
mod harness;
mod programs;
mod surroundings;
mod verdicts;

use std::process::Command;

use common::{Ran, Row, Scratch};

const SOURCE: &str = "repo/crates/worker/src/main.rs";
const STAND_IN: &str = include_str!("stand_in.rs");
/// The time and heap of the stand-in's solver `edited`.
const COST: &str = "(100, 64_000)";

/// A repository in `repo`, with the stand-in as its one commit. The cache and runs lie beside it.
struct Project(Scratch);

impl std::ops::Deref for Project {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl Project {
    fn new() -> Self {
        let project = Self(Scratch::new());
        let package = "[package]\nname = 'tourlab-worker'\nedition = '2024'\n";
        project
            .put("repo/Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['crates/worker']\n");
        project.put("repo/crates/worker/Cargo.toml", package).put(SOURCE, STAND_IN);
        project.put("repo/.gitignore", "/reports\n/target\n");
        project.put("suite.toml", "runs = 1\n[[case]]\nqueens = 8\n");
        project.git("init --quiet --initial-branch=main");
        project.commit();
        project
    }

    fn set_cost(&self, cost: &str) {
        self.put(SOURCE, &STAND_IN.replace(COST, cost));
    }

    fn git(&self, line: &str) -> String {
        common::git(&self.path("repo"), line)
    }

    fn commit(&self) {
        self.git("add --all");
        self.git("commit --quiet --allow-empty --message=commit");
    }

    /// `tourlab` in the repository, on the one case that the stand-in answers.
    fn tourlab(&self, line: &str) -> Command {
        let mut command = self.command(&format!("{line} --suite ../suite.toml --out ../run"));
        command.current_dir(self.path("repo")).env("TOURLAB_CACHE", self.path("store/cache"));
        // Flags in the environment would outrank those of the configuration that some tests write.
        command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
        command
    }

    fn bench_with(&self, flags: &str, variables: &[(&str, &str)]) -> Ran {
        let mut command = self.tourlab(&format!("bench --no-profile {flags}"));
        command.envs(variables.iter().copied()).output().unwrap().into()
    }

    fn bench(&self, flags: &str) -> Ran {
        self.bench_with(flags, &[])
    }

    fn row(&self, file: &str, solver: &str) -> Row {
        let rows = self.rows(&format!("run/{file}"));
        rows.into_iter().find(|row| row["solver"] == solver).unwrap()
    }

    #[track_caller]
    fn assert_ratio(&self, solver: &str, expected: f64) {
        let ratio: f64 = self.row("comparison.csv", solver)["ratio"].parse().unwrap();
        assert!((ratio - expected).abs() < 1e-9, "{ratio}");
    }

    fn comparison(&self) -> serde_json::Value {
        self.json("run/comparison.json")
    }
}
