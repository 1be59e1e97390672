//! The problems that tourlab comes with: tours and N-Queens.
//!
//! Each enters the harness through two seams. In the worker it makes jobs, and is listed in
//! [`IN_WORKER`]. In the lab it reads cases and checks answers, and is listed in `in_lab`.
//!
//! This crate is internal to the `tourlab` command, and its Rust API may change in any release.

mod memory;
#[cfg(feature = "lab")]
pub mod picture;
pub mod queens;
pub mod tour;
#[cfg(feature = "lab")]
pub mod tune;

use tourlab_runner::problem::Problem;

/// What a worker serves.
pub const IN_WORKER: &[&dyn Problem] = &[&tour::Jobs, &queens::Jobs];

/// What a suite may pose.
#[cfg(feature = "lab")]
pub fn in_lab() -> Vec<Box<dyn tourlab_lab::Problem>> {
    in_lab_with(tourlab_queens::vector_sets())
}

/// Likewise for a processor that has these `vectors`, in place of this one's.
#[cfg(feature = "lab")]
pub fn in_lab_with(vectors: Vec<&'static str>) -> Vec<Box<dyn tourlab_lab::Problem>> {
    vec![Box::new(tour::Cases::default()), Box::new(queens::Cases { vectors })]
}

/// The pictures of a run's answers, for its report.
#[cfg(feature = "lab")]
pub fn galleries(records: &tourlab_records::Records) -> Vec<tourlab_report::Gallery> {
    vec![tour::gallery(records)]
}
