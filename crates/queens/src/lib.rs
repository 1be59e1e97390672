//! N-Queens solvers, side by side behind one trait, and a lister.
//!
//! A solution is the column of each row's queen, counted from 0.
//!
//! ```
//! use tourlab_queens::{Size, fastest_counter, solver};
//! use tourlab_search::{Run, Settings};
//!
//! let size = Size::new(8)?;
//! let (_, counter) = solver(fastest_counter(size))?;
//! assert_eq!(counter.count(size, &Run::new(Settings::default())).count, Some(92));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod fingerprint;
mod list;
mod plan;
mod size;
mod solver;
mod solvers;
mod symmetry;
mod tree;
mod vector;

pub use check::is_solution;
pub use list::{ListOptions, Listed, list, list_lines};
pub use plan::{Finished, Plan, UnitError};
pub use size::{Size, SizeError};
pub use solver::{Outcome, Solver};
pub use solvers::{SOLVERS, fastest_counter, solver};
pub use symmetry::count_unique;
pub use vector::vector_sets;
