//! A worker's first line: what it speaks, how it was built and which solvers it holds.

use serde::{Deserialize, Serialize};

/// The protocol's version. Workers of old commits stay in use, so fields are only ever added.
pub const PROTOCOL: u32 = 1;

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

/// What one solver can take. The fields are those of [`SolverInfo`](tourlab_search::SolverInfo).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "documented on SolverInfo")]
pub struct SolverCard {
    /// `tour` or `queens`.
    pub problem: String,
    pub name: String,
    pub counts: bool,
    pub complete: bool,
    pub threaded: bool,
    pub seeded: bool,
    #[serde(default)]
    pub any_rules: bool,
    pub max_size: usize,
}

impl Hello {
    /// The greeting as a worker writes it.
    pub fn to_line(&self) -> std::io::Result<Vec<u8>> {
        crate::line_of(self)
    }

    /// The cards of one problem's solvers, the baseline first.
    pub fn cards(&self, problem: &str) -> impl Iterator<Item = &SolverCard> {
        self.solvers.iter().filter(move |card| card.problem == problem)
    }

    /// The card of the solver or variant of this name.
    pub fn card(&self, problem: &str, name: &str) -> Option<&SolverCard> {
        let mut all = self.solvers.iter().chain(&self.variants);
        all.find(|card| card.problem == problem && card.name == name)
    }
}
