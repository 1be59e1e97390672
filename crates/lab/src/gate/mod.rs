//! The merge gate: did anything get worse between the old side and the new?
//!
//! A *cell* is one solver on one case. `contest` finds the cells, and sets aside those whose
//! machine code is the same on both sides. Each of the others goes through these steps:
//!
//! 1. `check` runs both sides in full, and `seeds` runs more seeds where the search changed.
//!    For a user's own program, `separation` first refuses sides that share a file, and
//!    `same_program` says whether the two are the same.
//! 2. `heap` compares their peak heaps, and `success` the runs that only one side solves.
//! 3. `plan` decides what a timed sample is, and `pair` times one in two fresh processes.
//! 4. `sampling` asks for pairs, each round in new `layouts`, until `sequential` has a verdict.
//! 5. `rollup` judges each solver, `explain` says where the time went, and `remarks` says what
//!    the verdict does not cover.
//!
//! Workers that are built for another architecture cannot be timed, and `instructions` judges them.
//! `docs/method.md` gives the reasoning.

mod acceptance;
mod calibrate;
mod cell;
mod check;
mod contest;
mod explain;
mod heap;
mod installed_copies;
mod instructions;
mod layouts;
mod mean;
mod pair;
mod plan;
mod remarks;
mod rollup;
mod same_program;
mod sampling;
mod seeds;
mod separation;
mod sequential;
mod sessions;
mod settings;
mod steps;
mod success;
#[cfg(test)]
mod tests;

pub use calibrate::{Calibration, CalibrationTrial, Rates};
pub use contest::Contest;
pub use settings::{Settings, Thresholds};
