//! The registry. A solver is a module in this folder with a `const ENTRY`, and a line below.

use tourlab_search::{Entry, SolverInfo, SpecError};

use crate::{Size, Solver};

macro_rules! register {
    ($($module:ident,)*) => {
        $(mod $module;)*

        /// Every N-Queens solver, the baseline first.
        pub const SOLVERS: &[Entry<dyn Solver>] = &[$($module::ENTRY),*];
    };
}

register! {
    naive,
    bitmask,
}

/// Builds the solver that a spec such as `bitmask` names.
pub fn solver(spec: &str) -> Result<(&'static SolverInfo, Box<dyn Solver>), SpecError> {
    Entry::resolve(SOLVERS, spec)
}

/// The spec of the solver that counts this size fastest, which is what `auto` stands for.
pub fn fastest_counter(_size: Size) -> &'static str {
    "bitmask"
}
