//! The registry. A solver is a module in this folder with a `const ENTRY`, named twice below.

mod atomic;
mod bitmask;
mod exact;
mod frontier;
mod general;
mod hybrid;
mod naive;
mod warnsdorff;

use tourlab_search::{Entry, SolverInfo, SpecError};

pub use self::frontier::suits_frontier;
pub use self::hybrid::reachability;
use crate::Solver;

/// Every tour solver, the baseline first.
pub const SOLVERS: &[Entry<dyn Solver>] = &[
    naive::ENTRY,
    bitmask::ENTRY,
    warnsdorff::ENTRY,
    hybrid::ENTRY,
    atomic::ENTRY,
    exact::ENTRY,
    general::ENTRY,
    frontier::ENTRY,
];

/// Builds the solver that a spec such as `hybrid:weights=0.3,0.7,0.2` names.
pub fn solver(spec: &str) -> Result<(&'static SolverInfo, Box<dyn Solver>), SpecError> {
    Entry::resolve(SOLVERS, spec)
}
