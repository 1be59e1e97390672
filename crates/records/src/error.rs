//! What can go wrong between records and the disk.

use std::fmt::Display;
use std::path::Path;

/// A one-line message that names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// The user named a folder or file that cannot serve.
    #[error("{0}")]
    BadInput(String),
    /// Writing failed.
    #[error("{0}")]
    Write(String),
}

impl RecordError {
    pub(crate) fn bad_input(path: &Path, cause: impl Display) -> Self {
        Self::BadInput(format!("{}: {cause}", path.display()))
    }

    pub(crate) fn write(path: &Path, cause: impl Display) -> Self {
        Self::Write(format!("cannot write {}: {cause}", path.display()))
    }
}
