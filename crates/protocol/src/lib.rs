//! The lines that the lab trades with a worker: a [`Hello`], and then a [`Reply`] to each [`Request`].
//!
//! A line is one JSON object. Some of its fields mean the same for every problem, and are defined
//! here. The others are the problem's own instance or answer, which pass through as [`Fields`].
//!
//! Reading and writing JSON is much of a worker's code. It is compiled here, in a crate that depends
//! on no solver, so an edit to a solver leaves it built.
//!
//! This crate is internal to the `tourlab` command, and its Rust API may change in any release.
//!
//! ```
//! use tourlab_protocol::{Fields, Request};
//!
//! let instance = Fields::of(&serde_json::json!({"problem": "sudoku"}))?;
//! let line = Request::new(7, 1, Default::default()).to_line(&instance)?;
//! assert!(line.starts_with(br#"{"problem":"sudoku","seed":7,"#));
//! assert_eq!(Request::from_line(&line)?.problem(), "sudoku");
//! # Ok::<(), serde_json::Error>(())
//! ```

mod fields;
mod hello;
pub mod input;
mod reply;
mod request;

pub use fields::Fields;
pub use hello::{AUTO, Hello, PROTOCOL, SolverCard};
pub use reply::{Audit, Batch, Claim, Pause, Reply, Spent};
pub use request::{Measure, Pace, Request};
