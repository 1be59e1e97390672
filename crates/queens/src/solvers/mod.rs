//! The registry. A solver is a module in this folder with a `const ENTRY`, named twice below.

mod bitmask;
mod join;
mod naive;
mod simd;
mod symmetric;

use tourlab_search::{Entry, SolverInfo, SpecError};

use crate::{Size, Solver};

/// Every N-Queens solver, the baseline first.
pub const SOLVERS: &[Entry<dyn Solver>] =
    &[naive::ENTRY, bitmask::ENTRY, symmetric::ENTRY, simd::ENTRY, join::ENTRY];

/// Builds the solver that a spec such as `simd:vectors=avx2` names.
pub fn solver(spec: &str) -> Result<(&'static SolverInfo, Box<dyn Solver>), SpecError> {
    Entry::resolve(SOLVERS, spec)
}

/// The spec of the solver that counts this size fastest, which is what `auto` stands for.
pub fn fastest_counter(size: Size) -> &'static str {
    match size.get() {
        // Each solver takes over where its set-up begins to pay.
        ..=6 => "bitmask",
        7..=8 => "symmetric",
        9..=13 => "simd",
        14..=23 => "join",
        // The tables of `join` no longer fit its default memory.
        24.. => "simd",
    }
}
