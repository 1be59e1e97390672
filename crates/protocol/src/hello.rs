//! A worker's first line: what it speaks, how it was built and which solvers it holds.

use serde::{Deserialize, Serialize};
use tourlab_search::SolverInfo;

use crate::Fields;

/// The protocol's version. Workers of old commits stay in use, so fields are only ever added.
pub const PROTOCOL: u32 = 1;

/// The solver spec that stands for the best solver for the task.
pub const AUTO: &str = "auto";

/// A worker's first line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    /// See [`PROTOCOL`].
    pub protocol: u32,
    /// What `rustc --version` printed.
    pub compiler: String,
    /// The target and the flags that Cargo shows to a build script.
    pub flags: Vec<String>,
    /// Its solvers.
    pub solvers: Vec<SolverCard>,
    /// The solvers that run only where they are named, as in studies.
    #[serde(default)]
    pub variants: Vec<SolverCard>,
}

/// What one solver can take. The fields are those of [`SolverInfo`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "documented on SolverInfo")]
pub struct SolverCard {
    /// The name of its problem.
    pub problem: String,
    pub name: String,
    pub counts: bool,
    #[serde(default)]
    pub for_counting: bool,
    pub complete: bool,
    pub threaded: bool,
    pub seeded: bool,
    #[serde(default)]
    pub any_rules: bool,
    pub max_size: usize,
}

impl SolverCard {
    /// The card of a solver of `problem`.
    pub fn new(problem: &str, info: &SolverInfo) -> Self {
        Self {
            problem: problem.to_owned(),
            name: info.name.to_owned(),
            counts: info.counts,
            for_counting: info.for_counting,
            complete: info.complete,
            threaded: info.threaded,
            seeded: info.seeded,
            any_rules: info.any_rules,
            max_size: info.max_size,
        }
    }
}

impl Hello {
    /// The greeting as a worker writes it.
    pub fn to_line(&self) -> serde_json::Result<Vec<u8>> {
        Ok(Fields::line(&[&Fields::of(self)?]))
    }

    /// The card of the solver or variant of this name.
    pub fn card(&self, problem: &str, name: &str) -> Option<&SolverCard> {
        let mut all = self.solvers.iter().chain(&self.variants);
        all.find(|card| card.problem == problem && card.name == name)
    }
}
