//! What the user asks of a tuning run, checked and with its gaps filled.

use std::time::Duration;

use tourlab_records::tuning::{Objective, Sampler, Settings, Weights};

use tourlab_lab::{Error, Result};

const WEIGHTS: &str = "weights";
/// The usual cap of the nodes objective. A tour needs one node for each square.
const NODES_PER_SQUARE: u64 = 500;
/// The usual cap of the timed objectives allows nodes this quick, so the deadline comes first.
const NS_PER_NODE: u64 = 10;
const LONGEST_DEADLINE: Duration = Duration::from_secs(3600);

/// What to tune, and how. The fields are those of [`Settings`], but for the last two.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "documented on Settings")]
pub struct Plan {
    pub solver: String,
    pub objective: Objective,
    pub sampler: Sampler,
    pub seed: u64,
    pub deadline: Duration,
    /// Without one, the cap follows from the objective and the boards.
    pub max_nodes: Option<u64>,
    /// How many trials there are to be in all, the default's included.
    pub trials: usize,
}

impl Plan {
    /// Fails if no boards could make this plan work.
    pub fn check(&self) -> Result<()> {
        if self.deadline.is_zero() || self.deadline > LONGEST_DEADLINE {
            return Err(Error::bad_input("--deadline must be above 0 and at most 1h"));
        }
        self.default_weights().map(drop)
    }

    pub(super) fn default_weights(&self) -> Result<Weights> {
        let mut parts = self.solver.split(':').map(str::trim);
        let name = parts.next().unwrap_or_default();
        if parts.any(|option| option.split('=').next().map(str::trim) == Some(WEIGHTS)) {
            return Err(Error::bad_input("tune chooses the weights; leave them out of --solver"));
        }
        let weighted = tourlab_knight::SOLVERS.iter().filter_map(|entry| {
            let option = entry.info.options.iter().find(|option| option.key == WEIGHTS)?;
            let weights: Vec<f64> = option.default.split(',').flat_map(str::parse).collect();
            Some((entry.info.name, Weights(weights.try_into().ok()?)))
        });
        let found = weighted.clone().find(|&(known, _)| known == name);
        found.map(|(_, weights)| weights).ok_or_else(|| {
            let hint = tourlab_search::suggestion(name, weighted.map(|(name, _)| name));
            Error::bad_input(format!("{name:?} is not a solver with weights to tune; {hint}"))
        })
    }

    /// The settings for boards of up to `squares` squares.
    pub(super) fn settings(&self, squares: usize) -> Settings {
        let deadline_ns = self.deadline.as_nanos() as u64;
        let usual_cap = match self.objective {
            Objective::Nodes => NODES_PER_SQUARE * squares as u64,
            Objective::Time | Objective::Success => deadline_ns.div_ceil(NS_PER_NODE),
        };
        Settings {
            solver: self.solver.clone(),
            objective: self.objective,
            sampler: self.sampler,
            seed: self.seed,
            deadline_ns,
            max_nodes: self.max_nodes.unwrap_or(usual_cap),
        }
    }
}
