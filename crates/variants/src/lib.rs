//! Solvers that exist only as subjects of studies. They have a crate of their own, so that they
//! cost the real solvers' loops nothing, and they join no suite unless it names them.

use tourlab_knight::Solver;
use tourlab_search::Entry;

/// What the name of every variant begins with.
pub const PREFIX: &str = "study-";

/// Every variant.
pub const VARIANTS: &[Entry<dyn Solver>] = &[];
