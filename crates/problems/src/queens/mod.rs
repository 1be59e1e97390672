//! N-Queens.

mod job;

pub use job::Jobs;

#[cfg(feature = "lab")]
mod cases;
#[cfg(feature = "lab")]
pub mod files;
#[cfg(feature = "lab")]
mod listing;
#[cfg(feature = "lab")]
mod planning;
#[cfg(feature = "lab")]
pub mod published;

#[cfg(feature = "lab")]
pub use {
    cases::{Cases, case},
    listing::ListingChecker,
    planning::Planned,
};

/// The problem's name in requests, greetings and records.
pub const NAME: &str = "queens";
