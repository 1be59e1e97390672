//! The registry. A solver is a module in this folder with a `const ENTRY`, and a line below.

use tourlab_search::{Entry, SolverInfo, SpecError};

pub use self::hybrid::reachability;
use crate::Solver;

macro_rules! register {
    ($($module:ident,)*) => {
        $(mod $module;)*

        /// Every tour solver, the baseline first.
        pub const SOLVERS: &[Entry<dyn Solver>] = &[$($module::ENTRY),*];
    };
}

register! {
    naive,
    bitmask,
    warnsdorff,
    hybrid,
    atomic,
    exact,
}

/// Builds the solver that a spec such as `hybrid:weights=0.3,0.7,0.2` names.
pub fn solver(spec: &str) -> Result<(&'static SolverInfo, Box<dyn Solver>), SpecError> {
    Entry::resolve(SOLVERS, spec)
}
