//! The harness: it reads suites and projects, runs solvers in processes of their own, has every
//! answer checked, and turns samples into records and verdicts. It prints nothing.
//!
//! It knows no problem. Each comes in as a [`Problem`], which reads cases, and as their [`Task`]s,
//! which check answers.
//!
//! This crate is internal to the `tourlab` command, and its Rust API may change in any release.

mod baseline;
mod bench;
mod benches;
mod built;
mod case;
mod checker;
mod command_line;
mod contender;
mod cores;
mod cross_check;
mod decide;
mod driver;
mod executable;
mod fresh_copy;
pub mod gate;
mod harness;
pub mod history;
pub mod input;
mod input_task;
pub mod instruments;
mod judge;
mod kind;
pub mod launcher;
mod lineup;
mod metrics;
mod originals;
mod outsider;
mod parameters;
mod problem;
pub mod project;
mod ranking;
mod rehearsal;
mod roster;
mod run_info;
mod schedule;
mod shared_files;
mod sides;
pub mod stats;
pub mod study;
mod suite;
mod summary;
mod task;
mod thresholds;
mod trial;
pub mod tune;
mod worker;

pub use baseline::Baselines;
pub use bench::{Campaign, conditions, measure, summarise};
pub use built::Build;
pub use case::{Case, Expect};
pub use contender::Contender;
pub use cores::Cores;
pub use driver::Session;
pub use judge::judge;
pub use lineup::SolverChoice;
pub use problem::{Files, Problem, Table};
pub use roster::{contender, roster};
pub use run_info::describe_run;
pub use suite::Suite;
pub use task::{Answer, Flaw, Task};
use tourlab_process::StepsOnly;
pub use tourlab_process::{Error, Progress, Result, interrupt};
pub use trial::Trial;
pub use worker::Worker;
