//! The registry. A solver is a module in this folder with a `const ENTRY`, and a line below.

use tourlab_search::{Entry, SolverInfo, SpecError, register};

pub use self::hybrid::reachability;
use crate::Solver;

register! {
    /// Every tour solver, the baseline first.
    SOLVERS: dyn Solver;
    naive,
    bitmask,
    warnsdorff,
    hybrid,
    atomic,
    exact,
    general,
}

/// Builds the solver that a spec such as `hybrid:weights=0.3,0.7,0.2` names.
pub fn solver(spec: &str) -> Result<(&'static SolverInfo, Box<dyn Solver>), SpecError> {
    Entry::resolve(SOLVERS, spec)
}
