//! One side of a comparison: the programs that were built from one revision.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tourlab_builds::Tree;
use tourlab_records::BuildInfo;

use crate::Worker;
use crate::checker::Checker;

/// A worker, programs that run outside one, or both.
#[derive(Clone, Debug, Default)]
pub struct Build {
    /// Which code it is, and how it was built.
    pub info: BuildInfo,
    pub(crate) worker: Option<Worker>,
    /// What the solvers of a project's own worker are given. tourlab's take the cases of suites.
    pub(crate) worker_workload: Option<Arc<Workload>>,
    pub(crate) programs: Vec<Program>,
    /// The built copy of the revision, in which the programs run.
    pub(crate) tree: Option<Tree>,
    /// The checkout that the copy was made from.
    pub(crate) checkout: Option<PathBuf>,
    /// The programs of its own `tourlab.toml` that the working tree's no longer names.
    pub(crate) removed_programs: Vec<String>,
    /// Where the worker's source is now, for showing hot lines.
    pub(crate) source_root: Option<PathBuf>,
    /// Where that source was as it was compiled, if that is elsewhere.
    pub(crate) built_in: Option<PathBuf>,
}

/// A solver that is a process of its own.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub name: String,
    pub kind: Kind,
    /// What `sh` runs.
    pub line: String,
    /// Where it runs.
    pub folder: PathBuf,
    /// Without one, it takes the cases of suites.
    pub workload: Option<Arc<Workload>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    /// It runs once for each solve, and is timed from outside.
    Command,
    /// It answers requests, and reports its own times.
    Exec,
}

/// The inputs of one of a project's solvers, and their check. Both sides share it.
#[derive(Debug)]
pub(crate) struct Workload {
    /// The ids of its cases.
    pub cases: HashSet<String>,
    pub checker: Option<Checker>,
}

impl Build {
    /// A worker alone, whose source is at `source_root`.
    pub fn of_worker(worker: Worker, info: BuildInfo, source_root: Option<PathBuf>) -> Self {
        let mut build = Self { info, source_root, ..Self::default() };
        build.set_worker(worker);
        build
    }

    /// Adds the worker, and what it says of its compiler and flags.
    pub(crate) fn set_worker(&mut self, worker: Worker) {
        let stated = &worker.hello.flags;
        self.info.flags.retain(|flag| !stated.contains(flag));
        self.info.flags.splice(0..0, stated.iter().cloned());
        self.info.compiler.clone_from(&worker.hello.compiler);
        self.info.id.clone_from(&worker.build_id);
        self.worker = Some(worker);
    }

    /// Whether any of its solvers are in a worker that needs no emulator.
    pub fn has_native_worker(&self) -> bool {
        self.worker.as_ref().is_some_and(|worker| worker.emulated_by.is_none())
    }

    /// Whether it holds a solver of this name, for any problem.
    pub fn has_solver(&self, name: &str) -> bool {
        self.program(name).is_some() || self.worker.as_ref().is_some_and(|it| it.has_solver(name))
    }

    pub(crate) fn program(&self, name: &str) -> Option<&Program> {
        self.programs.iter().find(|program| program.name == name)
    }

    /// The solvers that run unless others are named.
    pub fn solver_names(&self) -> Vec<&str> {
        let cards = self.worker.iter().flat_map(|worker| &worker.hello.solvers);
        let programs = self.programs.iter().map(|program| &*program.name);
        cards.map(|card| &*card.name).chain(programs).collect()
    }
}
