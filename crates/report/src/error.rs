//! What can go wrong while drawing.

use std::fmt::Display;

/// A one-line message that names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("cannot draw {what}: {cause}")]
pub struct ReportError {
    what: String,
    cause: String,
}

impl ReportError {
    pub(crate) fn new(what: &str, cause: impl Display) -> Self {
        Self { what: what.into(), cause: cause.to_string() }
    }
}
