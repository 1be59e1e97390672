//! The harness: it reads suites, runs solvers in processes of their own, checks every answer, and
//! turns samples into records and verdicts. It prints nothing.
//!
//! This crate serves the `tourlab` command, which is the way to use it.
//!
//! This crate is internal to the `tourlab` command, and its Rust API may change in any release.
//!
//! ```
//! let suite = tourlab_lab::Suite::load("minimal")?;
//! assert_eq!(suite.cases[2].id, "8x8-no-e4");
//! # Ok::<(), tourlab_lab::Error>(())
//! ```

mod bench;
pub mod build;
mod case;
mod contender;
mod cores;
mod error;
mod fresh_copy;
pub mod gate;
pub mod input;
pub mod instruments;
pub mod interrupt;
mod judge;
mod lineup;
mod outsider;
mod process;
mod progress;
mod run_info;
mod session;
mod sides;
mod stats;
pub mod study;
mod suite;
mod summary;
mod truth;
pub mod tune;
mod worker;

pub use bench::{measure, summarise};
pub use case::{Case, Expect};
pub use contender::Contender;
pub use error::{Error, Result};
pub use judge::{Trial, judge};
pub use lineup::SolverChoice;
pub use progress::Progress;
pub use run_info::describe_run;
pub use session::Session;
pub use suite::Suite;
pub use truth::{ask_oracle, published_queens, solvable_boards};
pub use worker::Worker;
