//! Knight's-tour solvers, side by side behind one trait.
//!
//! ```
//! use tourlab_board::{Board, Finish, Problem, Square};
//! use tourlab_knight::{Answer, Goal, solver};
//! use tourlab_search::{Run, Settings};
//!
//! let problem = Problem::new(Board::new("5x5".parse()?, &[])?, Square::A1, Finish::Anywhere)?;
//! let (_, naive) = solver("naive")?;
//! let outcome = naive.solve(&problem, Goal::Count, &Run::new(Settings::default()));
//! assert_eq!(outcome.answer, Answer::Count(304));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod finish;
mod longest;
mod solver;
mod solvers;
mod visited;

pub use solver::{Answer, Goal, Outcome, Reason, Solver};
#[doc(hidden)]
pub use solvers::reachability;
pub use solvers::{SOLVERS, solver};
