//! The merge gate: did anything get worse between the old side and the new?
//!
//! This module gathers the measurements, and leaves each decision to `decide`. A *matchup* is one solver on
//! one case. `contest` finds the matchups, and `steps` takes each through the following:
//!
//! 1. For a user's own program, `separation` refuses sides that share a file, `strays` those that use a
//!    stale one, and `same_program` says whether the two are the same.
//! 2. `check` runs both sides in full, and `seeds` runs more seeds where luck has a part.
//! 3. `rounds` times one `pair` after another, each round in new `layouts`.
//! 4. `rows` and `rollup` record the findings by case and by solver, in the sentences of `wording`.
//!    `explain` says where the time went, and `remarks` what the verdict does not cover.
//!
//! Workers that are built for another architecture cannot be timed, and `instructions` judges them.
//! `docs/method.md` gives the reasoning.

mod benchmarks;
mod calibrate;
mod check;
mod contest;
mod counts;
mod explain;
mod gained_lines;
mod globs;
mod installed_copies;
mod instructions;
mod layouts;
mod manifests;
mod matchup;
mod pair;
mod pairing;
mod remarks;
mod revisions;
mod rollup;
mod rounds;
mod rows;
mod same_program;
mod seeds;
mod separation;
mod sets;
mod settings;
mod steps;
mod strays;
#[cfg(test)]
mod tests;
mod wording;

pub use calibrate::{Calibration, CalibrationTrial, Rates};
pub use contest::Contest;
pub use settings::{Settings, Thresholds};
