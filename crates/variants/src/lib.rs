//! Solvers that exist only as subjects of studies. They have a crate of their own, so that they
//! cost the real solvers' loops nothing, and they join no suite unless it names them.
//!
//! Their answers are checked like any others. One that gives up returns the path that it was on.
//!
//! This crate is internal to the `tourlab` command, and its Rust API may change in any release.
//!
//! ```
//! use tourlab_search::Entry;
//!
//! let (info, _) = Entry::resolve(tourlab_variants::VARIANTS, "study-plain:order=shuffled")?;
//! assert!(info.name.starts_with(tourlab_variants::PREFIX));
//! # Ok::<(), tourlab_search::SpecError>(())
//! ```

mod clock;
mod gamble;
mod mask;
mod plain;
mod warnsdorff;

use tourlab_board::{Problem, check_tour};
use tourlab_knight::Solver;
use tourlab_search::Entry;

/// What the name of every variant begins with.
pub const PREFIX: &str = "study-";

/// Every variant.
pub const VARIANTS: &[Entry<dyn Solver>] =
    &[plain::ENTRY, warnsdorff::ENTRY, mask::ENTRY, clock::ENTRY, gamble::ENTRY];

/// Whether a legal path is a tour. Only a full one needs the checker's time.
fn is_tour(problem: &Problem, path: &[u32]) -> bool {
    path.len() == problem.board().free_count()
        && (problem.finish() == tourlab_board::Finish::Anywhere
            || check_tour(problem, path.iter().map(|&index| problem.size().square(index))).is_ok())
}
