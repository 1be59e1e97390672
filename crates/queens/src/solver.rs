//! What an N-Queens solver is asked, and what it says.

use tourlab_search::{Run, SolverInfo};

use crate::{Plan, Size};

/// A way to count solutions. It keeps nothing from one count to the next.
pub trait Solver: Send + Sync {
    /// Counts every solution, unless `run` tells it to stop first.
    fn count(&self, size: Size, run: &Run) -> Outcome {
        self.plan(size).count(run)
    }

    /// Cuts the count into numbered units that can be counted apart.
    fn plan(&self, size: Size) -> Plan;

    /// The solver that does the work in this one's place at this size, if another does. The nodes
    /// are then in that solver's unit.
    fn stand_in(&self, _size: Size) -> Option<&'static SolverInfo> {
        None
    }
}

/// A count and the work it took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The number of solutions, or `None` if the run ended first. 32! is below 2^118, so no
    /// count overflows.
    pub count: Option<u128>,
    /// The work done, in the solver's node unit. The empty board is not a node.
    pub nodes: u64,
}

impl Outcome {
    /// A count reached, or given up, after `nodes` nodes.
    pub fn new(count: Option<u128>, nodes: u64) -> Self {
        Self { count, nodes }
    }
}
