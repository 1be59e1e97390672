//! Running other programs so that they can neither stall tourlab nor outlive it, seeing which files
//! they touch, and what all such long work shares: its errors, its progress and Ctrl-C.
//!
//! This crate is internal to the `tourlab` command, and its Rust API may change in any release.

mod child;
mod error;
pub mod interrupt;
mod job;
mod progress;
pub mod trace;
mod warden;

pub use child::{Fault, Process, STDERR_KEPT, excerpt, last_words};
pub use error::{Error, Result};
pub use job::{Job, LONGEST_OUTPUT};
pub use progress::{Progress, StepsOnly};
