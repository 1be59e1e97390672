//! Knight's-tour solvers, side by side behind one trait, and shortest routes. The solver
//! `general` also takes other pieces and plain graphs.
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

mod adjacency;
mod finish;
mod longest;
mod luby;
mod mates;
mod route;
mod solver;
mod solvers;
mod visited;

pub use route::{Route, shortest_route};
pub use solver::{Answer, Beyond, Goal, Outcome, Reason, Solver};
pub use solvers::{SOLVERS, solver};
#[doc(hidden)]
pub use solvers::{reachability, suits_frontier};
