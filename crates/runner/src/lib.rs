//! Makes a Rust program a tourlab worker, which times, counts and profiles solvers from inside.
//!
//! A solver is a function from a parsed input to an answer. Only that function is measured: reading
//! the input and writing the answer are not.
//!
//! ```no_run
//! #[global_allocator]
//! static ALLOCATOR: tourlab_runner::Allocator = tourlab_runner::Allocator;
//!
//! fn least_factor(&number: &u64) -> Option<u64> {
//!     (2..=number).find(|factor| number % factor == 0)
//! }
//!
//! fn main() -> std::io::Result<()> {
//!     tourlab_runner::Solvers::new(|text| text.trim().parse(), |answer| format!("{answer:?}"))
//!         .plain("trial-division", least_factor)
//!         .serve()
//! }
//! ```
//!
//! Later releases keep [`Solvers`], [`Meter`] and [`Allocator`].

mod counting;
mod instruments;
mod job;
mod scatter;
mod serving;
mod solvers;
mod stopwatch;
mod tally;
mod timing;

pub use solvers::Solvers;
/// A worker installs this as its global allocator. Without it, the heap is not audited.
pub use tourlab_probe::memory::CountingAllocator as Allocator;
pub use tourlab_search::Meter;

/// How a problem enters a worker. [`Solvers`] is one such problem, and tours and queens are others.
///
/// This module is internal to the `tourlab` command, and may change in any release.
#[doc(hidden)]
pub mod problem {
    pub use crate::job::{Job, Measured, Outcome};
    pub use crate::serving::{Answered, Asked, Problem, serve};
    pub use crate::stopwatch::Stopwatch;
}
