//! Tours, by the knight's rules or any others.

mod job;
mod task;
mod wire;

pub use job::{Jobs, check_spec, is_swept, solve};
pub use task::{Task, is_sequence};
pub use wire::Answer;

#[cfg(feature = "lab")]
mod cases;
#[cfg(feature = "lab")]
mod check;
#[cfg(feature = "lab")]
mod gallery;
#[cfg(feature = "lab")]
pub mod input;
#[cfg(feature = "lab")]
mod oracle;
#[cfg(feature = "lab")]
mod stored;

#[cfg(feature = "lab")]
pub use {
    cases::Cases,
    check::{problem_of, usual_id},
    gallery::gallery,
    oracle::{ask_oracle, solvable_boards},
};

/// The problem's name in greetings and records.
pub const NAME: &str = "tour";
