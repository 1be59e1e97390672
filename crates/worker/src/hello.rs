//! A worker's first line: what it speaks, how it was built and which solvers it holds.

use serde::{Deserialize, Serialize};
use tourlab_search::SolverInfo;

use crate::{Family, Task};

/// The protocol's version. Workers of old commits stay in use, so fields are only ever added.
pub const PROTOCOL: u32 = 1;

/// A worker's first line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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
#[non_exhaustive]
#[allow(missing_docs, reason = "documented on SolverInfo")]
pub struct SolverCard {
    /// The name of its [`Family`].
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
    /// The greeting of the worker in this program.
    pub fn of_this_build() -> Self {
        let cards = |family: Family| {
            family.solvers().into_iter().map(move |info| SolverCard::new(family, info))
        };
        let variants = tourlab_variants::VARIANTS.iter();
        Self {
            protocol: PROTOCOL,
            compiler: env!("TOURLAB_COMPILER").to_owned(),
            flags: env!("TOURLAB_FLAGS").split('\t').map(String::from).collect(),
            solvers: Family::ALL.into_iter().flat_map(cards).collect(),
            variants: variants.map(|entry| SolverCard::new(Family::Tour, &entry.info)).collect(),
        }
    }

    /// The cards of one family's solvers, the baseline first.
    pub fn cards(&self, family: Family) -> impl Iterator<Item = &SolverCard> {
        self.solvers.iter().filter(move |card| card.problem == family.name())
    }

    /// The card of the solver or variant of this name.
    pub fn card(&self, family: Family, name: &str) -> Option<&SolverCard> {
        let mut all = self.solvers.iter().chain(&self.variants);
        all.find(|card| card.problem == family.name() && card.name == name)
    }
}

impl SolverCard {
    pub(crate) fn new(family: Family, info: &SolverInfo) -> Self {
        Self {
            problem: family.name().to_owned(),
            name: info.name.to_owned(),
            counts: info.counts || family == Family::Queens,
            complete: info.complete,
            threaded: info.threaded,
            seeded: info.seeded && family == Family::Tour,
            any_rules: info.any_rules,
            max_size: info.max_size,
        }
    }

    /// Why this solver cannot take `task`, if it cannot.
    pub fn refusal(&self, task: &Task) -> Option<String> {
        let (name, limit) = (&self.name, self.max_size);
        match task {
            _ if !task.is_standard() && !self.any_rules => {
                Some(format!("{name} takes only the knight's moves on a board"))
            }
            _ if task.counts() && !self.counts => Some(format!("{name} cannot count tours")),
            Task::Tour(problem, _) if problem.size().area() > limit => {
                Some(format!("{name} takes boards of up to {limit} squares"))
            }
            Task::Queens(_) if task.size() > limit => Some(format!("{name} takes n up to {limit}")),
            _ => None,
        }
    }
}
